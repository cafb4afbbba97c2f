"""The level of the water over time, and when it crosses a mark. Times are readings of the clock."""

import math
from bisect import bisect_right
from collections.abc import Callable
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.kernel.engine.calendar import CHANGE, Calendar
from quaysim.kernel.engine.core import Core
from quaysim.kernel.engine.timers import NO_TIMER
from quaysim.resources.engine.variables import Variable, first_time

NO_WINDOW: Final[i64] = -1
FOR_EVER: Final[i64] = 2**60
# Levels that should be equal, such as a draught less a depth and a low water, are so only to within rounding.
SLACK: Final = 1e-9
# A window is followed for so long beyond what is asked for. One that is still open then is looked at again.
_LOOK_AHEAD: Final[i64] = 3 * 86_400 * 10**6
_STEPS_IN_A_TIDE: Final[i64] = 36


@final
class TideCurve:
    """Points joined by half cosines, or else by straight lines. With a period, the last point is the first again."""

    def __init__(self, times: list[int], levels: list[float], is_curved: bool, repeats: bool) -> None:
        self.first: Final[i64] = times[0]
        self.end: Final[i64] = FOR_EVER if repeats else times[-1]
        self.period: Final[i64] = times[-1] - times[0] if repeats else 0
        self.lowest: Final[float] = min(levels)
        self.highest: Final[float] = max(levels)
        self._listed: Final = times
        self._times: Final = vec[i64](times)
        self._levels: Final = vec[float](levels)
        self._is_curved: Final = is_curved

    def level(self, time: i64) -> float:
        time -= self._shift(time)
        leg = self._leg(time)
        start, low, high = self._times[leg], self._levels[leg], self._levels[leg + 1]
        share = min(float(time - start) / float(self._times[leg + 1] - start), 1.0)
        return low + (high - low) * ((1.0 - math.cos(math.pi * share)) / 2.0 if self._is_curved else share)

    def next_step(self, time: i64) -> i64:
        """A little later. Until then, the water only rises or only falls."""
        shift = self._shift(time)
        leg = self._leg(time - shift)
        start, end = self._times[leg] + shift, self._times[leg + 1] + shift
        step = (end - start) // _STEPS_IN_A_TIDE + 1 if self._is_curved else end - start
        return min(start + ((time - start) // step + 1) * step, end)

    def window(self, level: float, lasting: i64, since: i64) -> tuple[i64, i64]:
        """The first span from `since` on in which a time can start that has this level throughout.

        Both ends are `NO_WINDOW` if there is none.
        """
        if level <= self.lowest + SLACK:
            return (since, self.end - lasting) if since + lasting <= self.end else (NO_WINDOW, NO_WINDOW)
        if since >= self.end or level > self.highest:
            return NO_WINDOW, NO_WINDOW
        shift = self._shift(since)
        leg = self._leg(since - shift)
        # The start of the span above the level, which may lie in the past.
        rose: i64 = since if self._levels[leg] >= level - SLACK else NO_WINDOW
        while self.period == 0 or self._times[leg] + shift <= since + 2 * self.period:
            is_high_at_end = self._levels[leg + 1] >= level - SLACK
            if rose == NO_WINDOW and is_high_at_end:
                rose = max(self._crossing(leg, level) + shift, since)
            if rose != NO_WINDOW:
                until = (self._times[leg + 1] if is_high_at_end else self._crossing(leg, level)) + shift
                is_over = not is_high_at_end or until == self.end
                if until - rose >= lasting and (is_over or until - rose >= lasting + _LOOK_AHEAD):
                    return rose, until - lasting
                rose = NO_WINDOW if is_over else rose
            leg += 1
            if leg == len(self._times) - 1:
                if self.period == 0:
                    break
                leg, shift = 0, shift + self.period
        return NO_WINDOW, NO_WINDOW

    def _shift(self, time: i64) -> i64:
        return 0 if self.period == 0 else (time - self.first) // self.period * self.period

    def _leg(self, time: i64) -> i64:
        return min(max(bisect_right(self._listed, time), 1), len(self._times) - 1) - 1

    def _crossing(self, leg: i64, level: float) -> i64:
        """The first or the last microsecond of the leg at which the water is at the level or above."""
        before, after = self._levels[leg], self._levels[leg + 1]
        share = min(max((level - before) / (after - before), 0.0), 1.0)
        if self._is_curved:
            share = math.acos(1.0 - 2.0 * share) / math.pi
        return self._times[leg] + i64(share * float(self._times[leg + 1] - self._times[leg]) + 0.5)


@final
class TideGauge(Core):
    """Keeps a variable at the level of the water: in small steps, and at each instant at which a test of it turns."""

    def __init__(self, calendar: Calendar, label: str, curve: TideCurve, variable: Variable, why_over: str) -> None:
        super().__init__(calendar, label)
        self._curve: Final = curve
        self._variable: Final = variable
        self._why_over: Final = why_over
        self._timer: i64 = NO_TIMER
        variable.is_scheduled = True
        calendar.add(self)
        self.fire(0)

    def fire(self, token: i64) -> None:
        now = self.calendar.now
        if now > self._curve.end:
            raise self.failure(self._why_over)
        self._set_timer(max(self._curve.next_step(now), now + 1))
        self._variable.set(self._curve.level(now))

    def answer(self, test: Callable[[float], Any]) -> Any:
        """What the test says of the level now. If that changes before the next step, the variable is set just then."""
        low, high = self.calendar.now, self.calendar.timers.due(self._timer)
        answer = test(self._curve.level(low))
        # What changes all the time, such as a rate that follows the level, has no crossing to look for.
        if isinstance(answer, float) or high <= low or test(self._curve.level(high)) == answer:
            return answer
        self._set_timer(first_time(lambda time: bool(test(self._curve.level(time)) != answer), low, high))
        return answer

    def _set_timer(self, time: i64) -> None:
        self.calendar.cancel(self._timer)
        self._timer = self.calendar.set_timer(time, CHANGE, self.address, 0, True)


@final
class TideFollower(Core):
    """Keeps a variable at a function of the level."""

    def __init__(self, gauge: TideGauge, function: Callable[[float], Any], variable: Variable) -> None:
        super().__init__(gauge.calendar, gauge.label)
        self._gauge: Final = gauge
        self._function: Final = function
        self._variable: Final = variable
        variable.is_scheduled = True

    def signalled(self) -> None:
        value = self.call(self._gauge.answer, self._function)
        if value != self._variable.value:
            self._variable.set(value)
