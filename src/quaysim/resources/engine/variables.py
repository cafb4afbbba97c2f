"""A value that changes during a run, by a schedule or by the model's hand, and tells the cores that depend on it."""

import math
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.checks import whole_number
from quaysim.kernel.engine.backlog import NEVER
from quaysim.kernel.engine.calendar import CHANGE, Calendar, Handler
from quaysim.kernel.engine.core import UNLIMITED, Core
from quaysim.kernel.errors import ModelError

# A test may hold for a range of values only, so it is tried at so many points of a slide.
_SAMPLES: Final[i64] = 8


@final
class Variable:
    def __init__(self, name: str, value: object) -> None:
        self.name: Final = name
        self.value: Any = value
        # It follows a schedule, which has yet to make its last change.
        self.is_scheduled = False
        # It will never change again.
        self.is_final = False
        # For one that moves steadily: when it was at `value`, and what it will have come to when.
        self.is_sliding = False
        self.slides_until: i64 = 0
        self._since: i64 = 0
        self._end_value = 0.0
        self._listeners: Final[list[Core]] = []

    def listen(self, core: Core) -> None:
        self._listeners.append(core)

    def set(self, value: object) -> None:
        self.value = value
        for core in self._listeners:
            core.signalled()

    def slide(self, value: float, now: i64, end_value: float, until: i64) -> None:
        is_same = not self.is_sliding and value == end_value == self.value
        self.is_sliding, self.slides_until, self._since, self._end_value = end_value != value, until, now, end_value
        if not is_same:
            self.set(value)

    def at(self, time: i64) -> Any:
        """Its value now or, if it is sliding, at a later time."""
        if not self.is_sliding:
            return self.value
        if time >= self.slides_until:
            return self._end_value
        start: float = self.value
        return start + (self._end_value - start) * float(time - self._since) / float(self.slides_until - self._since)

    def count(self, core: Core, setting: str, most: i64) -> i64:
        """The value as a number of servers or places."""
        if most == UNLIMITED and (self.value is None or self.value == math.inf):
            return UNLIMITED
        try:
            return whole_number(f"{setting}, which follows {self.name},", self.value, 0, most)
        except ModelError as error:
            raise core.failure(str(error)) from None


def first_time(holds: Callable[[int], bool], now: i64, until: i64) -> i64:
    """When a test on sliding values, which fails now, comes to hold. It is `NEVER` if that is not by `until`."""
    for step in range(1, _SAMPLES + 1):
        low, high = now + (until - now) // _SAMPLES * (step - 1), until - (until - now) // _SAMPLES * (_SAMPLES - step)
        if high > now and holds(high):
            while high - low > 1:
                middle = low + (high - low) // 2
                if holds(middle):
                    high = middle
                else:
                    low = middle
            return high
    return NEVER


@final
class Timekeeper(Handler):
    """Sets all variables that follow schedules. Those due at one instant change together, before anything else."""

    def __init__(self, calendar: Calendar) -> None:
        super().__init__()
        self._calendar: Final = calendar
        # For each variable: the time of its next change, its number, the value, itself, and its later changes.
        self._due: Final[list[Any]] = []
        self._variables = 0
        calendar.add(self)

    def follow(self, name: str, changes: Iterator[Any]) -> Variable:
        variable = Variable(name, next(changes)[1])
        self._variables += 1
        self._await_next(self._variables, variable, changes)
        return variable

    def fire(self, token: i64) -> None:
        while self._due and self._due[0][0] == self._calendar.now:
            _, number, value, variable, changes = heappop(self._due)
            self._await_next(number, variable, changes)
            variable.set(value)

    def _await_next(self, number: int, variable: Variable, changes: Iterator[Any]) -> None:
        try:
            change = next(changes, None)
            while change is not None and change[0] < self._calendar.now:  # it was first used in the middle of the run
                variable.value, change = change[1], next(changes, None)
        except BaseException:
            self._calendar.broken = True
            raise
        variable.is_final, variable.is_scheduled = change is None, change is not None
        if change is not None:
            heappush(self._due, (change[0], number, change[1], variable, changes))
            self._calendar.set_timer(change[0], CHANGE, self.address, 0, True)
