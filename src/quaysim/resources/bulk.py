"""A stockpile, silo or tank."""

import math
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from quaysim.kernel.checks import check_function, is_number
from quaysim.kernel.errors import ModelError, RunError, located
from quaysim.kernel.time.units import Duration
from quaysim.resources.engine.bulk import BulkCore
from quaysim.resources.engine.bulk_waits import MovementWait
from quaysim.resources.engine.conditions import Until
from quaysim.resources.engine.variables import Variable
from quaysim.resources.engine.waits import Wait
from quaysim.resources.model import Resources, VaryingResource
from quaysim.resources.settings import Varying, known_values, period_of, varies
from quaysim.scene.live import Status
from quaysim.scene.marks import StockpileMark
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import SHARE_OF, Figures, Measure
from quaysim.stats.readings import read_level, read_values
from quaysim.stats.traits import Trait

LARGEST_CAPACITY = 1e15


class Bulk(VaryingResource):
    """A stockpile, silo or tank, whose amount never leaves 0 to `capacity`.

    Items fill it with `then_fill` and draw on it with `then_draw`, and a gate with a test can wait for an amount. In
    the result, its `value` is the amount over time. `at` is where it is drawn on the site plan.
    """

    _kind = "bulk"
    _traits = Trait.STORES | Trait.STOCKS | Trait.SHARED | Trait.LENDS
    _slides = True

    def __init__(self, label: str, capacity: float, initial: float = 0, unit: str = "", *, at: Hashable = None) -> None:
        super().__init__(label)
        if not (is_number(capacity) and 0 < capacity <= LARGEST_CAPACITY):
            raise ModelError(f"{label!r}: its capacity must be a number above zero, up to 1e15, not {capacity!r:.200}.")
        if not (is_number(initial) and 0 <= initial <= capacity):
            raise ModelError(f"{label!r}: initial must be a number from 0 to its capacity, not {initial!r:.200}.")
        self.capacity, self.unit, self._at = capacity, unit, at
        self._variable = Variable(f"the amount in {label!r}", float(initial))
        self._core: BulkCore | None = None

    @property
    def amount(self) -> float:
        """How much is in it now."""
        return float(self._variable.value) if self._core is None else self._core.amount()

    @property
    def room(self) -> float:
        """How much more it can take now."""
        return self.capacity - self.amount

    def fill(self, amount: float, rate: float | Varying | None = None, per: Duration | None = None) -> Wait:
        """For a process to yield: it waits until the amount has gone in, at once or at `rate` per `per`."""
        return self._move(True, amount, rate, per)

    def draw(self, amount: float, rate: float | Varying | None = None, per: Duration | None = None) -> Wait:
        """For a process to yield: it waits until the amount has come out, at once or at `rate` per `per`."""
        return self._move(False, amount, rate, per)

    def until(self, test: Callable[[float], object]) -> Wait:
        """For a process to yield: it waits until `test(amount)` holds, and gets that amount."""
        check_function(f"{self.label!r}: until's test", test)
        return Until(self, self.label, test)

    def _move(self, is_fill: bool, amount: float, rate: Any, per: Duration | None) -> Wait:
        if self._core is None or self._resources is None:
            raise RunError(f"{self.label!r} is not part of a run yet. Add it with sim.add, and use it from a process.")
        with located(f"{self.label!r}, {'fill' if is_fill else 'draw'}"):
            check_rate(rate)
            moved, period = (
                self._checked(amount, rate is None),
                self._core.calendar.scale.duration(period_of(rate, per)),
            )
            pace = None if rate is None else self._resources.variable(rate)
        wait = MovementWait(self._core, is_fill, moved, pace, period)
        wait.start()
        return wait

    def _checked(self, amount: Any, at_once: bool) -> float:
        if not (is_number(amount) and 0 <= amount < math.inf):
            raise ModelError(f"the amount must be a finite number of at least 0, not {amount!r:.200}.")
        if at_once and amount > self.capacity:
            raise ModelError(
                f"{amount:,g} cannot move at once, as {self.label!r} holds only {self.capacity:,g}. Give a rate=, or"
                " make it larger."
            )
        return float(amount)

    def _build(self, resources: Resources) -> None:
        self._core = BulkCore(resources.clock.calendar, self.label, float(self.capacity), self._variable)

    def _figures(self) -> Figures:
        core = self._core
        assert core is not None
        amount, now = read_values(core.meter()), core.calendar.now
        measures = {
            "filled": Measure(core.moved(core.intake), self.unit),
            "drawn": Measure(core.moved(core.outlet), self.unit),
        }
        for state, meter in (("full", core.full), ("empty", core.empty)):
            measures[SHARE_OF + state] = Measure(read_level(meter, now, with_series=False).mean, is_total=False)
        mean, low, high = (
            None if each is None else each / self.capacity for each in (amount.mean, amount.low, amount.high)
        )
        return Figures(
            self.label,
            self._kind,
            value=amount,
            occupancy=amount,
            utilization=Estimate(mean, low=low, high=high, reason=amount.reason),
            unit=self.unit,
            measures=measures,
            traits=self._traits,
        )

    def _live(self) -> Iterator[Status]:
        yield Status(self.label, round(self.amount, 3), self.capacity, self.unit or "in store")

    def _site_plan(self) -> Iterator[StockpileMark]:
        yield StockpileMark(self.label, self.amount, self.capacity, self.unit, self._at)


def check_rate(rate: Any) -> None:
    """A constant must be above 0. A schedule or a level may be 0 at times."""
    for value in () if rate is None else known_values(rate):
        if not (is_number(value) and 0 <= value < math.inf and (value > 0 or varies(rate))):
            raise ModelError(f"rate must be a finite number above 0, a schedule or a level, not {value!r:.200}.")
