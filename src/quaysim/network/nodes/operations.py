"""Nodes in which a resource works for each item, as a yard stacks and retrieves."""

from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar, runtime_checkable

from quaysim.kernel.checks import check_function
from quaysim.network.base.containers import WorkerNode
from quaysim.network.base.context import BuildContext
from quaysim.network.engine.holding.operations import OperationCore
from quaysim.resources.operations import OperationSpec
from quaysim.stats.traits import Trait

In = TypeVar("In")


@runtime_checkable
class Stacks(Protocol):
    """A yard, as the network sees it."""

    def stacking(self, box: Callable[[Any], Any] | None = None, priority: Any = None) -> OperationSpec: ...

    def retrieval(self, key: Callable[[Any], Any] | None = None, priority: Any = None) -> OperationSpec: ...


class OperationNode(WorkerNode[In, Any]):
    """Holds any number of items, each until its work is done."""

    _traits = Trait.VISITED

    def __init__(
        self, label: str, kind: str, work: OperationSpec, combine: Callable[[In, Any], Any] | None = None
    ) -> None:
        super().__init__(label)
        if combine is not None:
            check_function(f"{label!r}: combine", combine, arguments=2)
        self._kind, self._work, self._combine = kind, work, combine
        self._depend_on(work.resource)

    def _build(self, context: BuildContext) -> None:
        core = context.add(
            OperationCore(context.items, self.path, self._work.operator(context.resources), self._combine)
        )
        self._use_for_all(core, core)

    def _figures(self) -> dict[str, Any]:
        core = self._wiring.core
        assert isinstance(core, OperationCore)
        return super()._figures() | {"waited_for": core.causes.means(core.times.count)}

    def _design(self) -> Hashable:
        return self._work.resource.label
