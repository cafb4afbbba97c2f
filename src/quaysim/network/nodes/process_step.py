"""The node that holds each item for as long as a process runs."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from quaysim.kernel.checks import check_function, check_option
from quaysim.kernel.errors import located
from quaysim.network.base.context import BuildContext
from quaysim.network.base.node import design_of
from quaysim.network.engine.jobs.process_step import ProcessStep
from quaysim.network.engine.worker import Worker
from quaysim.network.nodes.services import StepNode
from quaysim.stats.traits import Trait

In = TypeVar("In")


class ProcessNode(StepNode[In]):
    _kind = "process"
    _traits = Trait.VISITED

    def __init__(self, label: str, function: Callable[[In], object], servers: Any, **settings: Any) -> None:
        super().__init__(label, servers, **settings)
        with located(repr(label)):
            check_function("its process, which gets the item,", function, arguments=1)
            check_option("on_shift_end", self._on_shift_end, ("finish", "resume"))
        self._function = function
        if servers is not None:
            self._traits |= Trait.SERVES

    def _core(self, context: BuildContext) -> Worker:
        return ProcessStep(context.items, self.path, self._server_pool(context), context.scheduler, self._function)

    def _design(self) -> Hashable:
        return super()._design(), design_of(self._function)
