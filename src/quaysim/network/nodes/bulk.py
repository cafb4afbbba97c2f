"""The node that fills a bulk store or draws on it."""

from collections.abc import Hashable
from typing import Any, TypeVar

from quaysim.kernel.checks import check_function, check_kind, check_option
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.network.base.context import BuildContext
from quaysim.network.base.node import design_of
from quaysim.network.engine.holding.delay import is_function
from quaysim.network.engine.jobs.conveyor import Conveyor
from quaysim.network.engine.worker import Worker
from quaysim.network.nodes.services import StepNode
from quaysim.resources.bulk import Bulk, check_rate
from quaysim.resources.engine.variables import Variable
from quaysim.resources.settings import period_of
from quaysim.stats.figures import Measure
from quaysim.stats.traits import Trait

In = TypeVar("In")


class BulkStep(StepNode[In]):
    """Holds each item until its amount has moved."""

    _traits = Trait.SERVES | Trait.VISITED
    _may_deadlock = True

    def __init__(
        self, label: str, is_fill: bool, bulk: Bulk, amount: Any, rate: Any, per: Any, **settings: Any
    ) -> None:
        super().__init__(label, **settings)
        self._kind = "fill" if is_fill else "draw"
        self._is_fill, self._amount, self._rate = is_fill, amount, rate
        with located(repr(label)):
            check_kind("its second argument", bulk, Bulk, "a qs.Bulk")
            check_option("on_shift_end", self._on_shift_end, ("finish", "resume"))
            if self._on_preemption == "restart":
                raise ModelError("what has moved stays moved, so it cannot restart. Give preempt=True.")
            if rate is None and per is not None:
                raise ModelError("per= goes with rate=.")
            self._per = period_of(rate, per)
            if is_function(amount):
                check_function("amount", amount, arguments=1)
            elif as_distribution(amount) is None:
                bulk._checked(amount, rate is None)
            if is_function(rate):
                check_function("rate", rate, arguments=1)
            elif as_distribution(rate) is None:
                check_rate(rate)
        self._bulk, self._rate = self._depend_on(bulk), self._depend_on(rate)

    def _core(self, context: BuildContext) -> Worker:
        resources, bulk = context.resources, self._bulk
        amount = context.function_of_item(self._amount, self.path, "amounts")
        rate = context.function_of_item(self._rate, self.path, "rates")
        pace = None if rate is None or callable(rate) else resources.variable(rate)

        def terms(item: Any) -> tuple[float, Variable | None]:
            given = amount(item) if callable(amount) else amount
            own_rate = rate(item) if callable(rate) else None
            try:
                if callable(rate):
                    check_rate(0 if own_rate is None else own_rate)
                return bulk._checked(given, rate is None), resources.variable(own_rate) if callable(rate) else pace
            except ModelError as error:
                raise core.failure(f"for {item!r:.200}, {error}") from None

        store, period = resources.add(bulk)._core, context.clock.scale.duration(self._per)
        assert store is not None
        core = Conveyor(context.items, self.path, self._server_pool(context), store, self._is_fill, terms, period)
        return core

    def _figures(self) -> dict[str, Any]:
        core, figures = self._wiring.core, super()._figures()
        assert isinstance(core, Conveyor)
        return figures | {"measures": figures["measures"] | {"moved": Measure(core.moved, self._bulk.unit)}}

    def _design(self) -> Hashable:
        return super()._design(), self._bulk.label, design_of(self._amount), design_of(self._rate)
