"""State that the model changes and that nodes can follow."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

import numpy as np

from quaysim.kernel.checks import check_function, is_number
from quaysim.kernel.engine.calendar import Calendar
from quaysim.kernel.errors import ModelError
from quaysim.resources.engine.conditions import Until
from quaysim.resources.engine.variables import Variable
from quaysim.resources.engine.waits import Wait
from quaysim.resources.model import Resources, VaryingResource
from quaysim.scene.live import Status
from quaysim.stats.engine.meters import LevelMeter
from quaysim.stats.figures import SHARE_OF, Figures, Measure
from quaysim.stats.own import Gauge
from quaysim.stats.readings import read_level
from quaysim.stats.traits import Trait

T = TypeVar("T")

MOST_STATES = 100


class Level(VaryingResource, Generic[T]):
    """A number, such as the tonnes on a stockpile, or one of a few names, such as the direction of a channel.

    It serves wherever a schedule does. The result has a number as `result[label].value`, weighted by time, and the
    share of the time that each name has had in `result[label].measures`. `sim.level` makes one that is measured
    whether or not there is a network.
    """

    _kind = "level"
    _traits = Trait.VALUE

    def __init__(self, label: str, initial: T, unit: str = "") -> None:
        super().__init__(label)
        self.unit = unit
        self._is_named = isinstance(initial, str)
        self._variable = Variable(f"the level {label!r}", self._checked(initial))
        self._calendar: Calendar | None = None
        self._gauge: Gauge | None = None
        self._states: dict[str, LevelMeter] = {}

    @property
    def value(self) -> T:
        """The level now."""
        value: T = self._variable.value
        return value

    def set(self, value: T) -> None:
        """Change the level. Whatever waits for that goes on at this same instant."""
        before = self._variable.value
        if self._checked(value) == before:
            return
        if self._gauge is not None:
            self._gauge.set(float(value))  # type: ignore[arg-type]
        elif self._calendar is not None:
            self._count(before, -1)
            self._count(value, 1)
        self._variable.set(value)

    def add(self, amount: float) -> None:
        """Raise the level, or lower it by a negative amount."""
        if self._is_named or not is_number(amount):
            raise ModelError(f"{amount!r} cannot be added to {self.label!r}, which is at {self.value!r}. Use set.")
        self.set(self._variable.value + amount)

    def until(self, test: Callable[[T], object]) -> Wait:
        """For a process to yield: it waits until `test(value)` holds, and gets that value."""
        check_function(f"{self.label!r}: until's test", test)
        return Until(self, self.label, test)

    def measure_on(self, calendar: Calendar) -> None:
        if self._calendar is calendar:
            return
        if self._calendar is not None:
            raise ModelError(f"The level {self.label!r} is part of another run. Make it inside the scenario.")
        self._calendar = calendar
        if self._is_named:
            self._count(self._variable.value, 1)
        else:
            self._gauge = Gauge(self.label, self.unit, calendar, float(self._variable.value))

    def figures(self) -> Figures | None:
        # One that nodes follow is reported with the other resources.
        return self._figures() if self._resources is None else None

    def __bool__(self) -> bool:
        raise ModelError(f"{self} is neither true nor false. Read its value, as in level.value > 0.")

    def _checked(self, value: Any) -> Any:
        if self._is_named:
            if not isinstance(value, str):
                raise ModelError(f"The level {self.label!r} began as text, so it cannot be {value!r}.")
        elif not ((isinstance(value, int | float | np.bool_) or is_number(value)) and -1e100 < value < 1e100):
            raise ModelError(f"The level {self.label!r} takes finite numbers, or else only text, not {value!r}.")
        return value

    def _count(self, state: Any, change: int) -> None:
        calendar = self._calendar
        assert calendar is not None
        if state not in self._states:
            if len(self._states) == MOST_STATES:
                raise ModelError(f"The level {self.label!r} has had over {MOST_STATES} names. Use fewer, or numbers.")
            self._states[state] = LevelMeter(calendar)
        self._states[state].change(calendar.now, change)

    def _build(self, resources: Resources) -> None:
        self.measure_on(resources.clock.calendar)

    def _live(self) -> Iterator[Status]:
        value = self._variable.value
        is_word = isinstance(value, str | bool)
        yield Status(self.label, None if is_word else value, None, str(value) if is_word else self.unit)

    def _figures(self) -> Figures:
        if self._gauge is not None:
            return self._gauge.figures()
        assert self._calendar is not None
        now = self._calendar.now
        shares = {
            f"{SHARE_OF}{state}": Measure(read_level(meter, now, with_series=False).mean, is_total=False)
            for state, meter in self._states.items()
        }
        return Figures(self.label, self._kind, measures=shares, traits=self._traits)
