"""Durations as members of `any_of` and `all_of`."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import CALLBACK, Calendar, Handler
from quaysim.kernel.randomness.variates import Answers
from quaysim.resources.engine.waits import Wait


@final
class Alarms(Handler):
    """They ring after all work that ends at that instant, so what comes just in time is not missed."""

    def __init__(self, calendar: Calendar) -> None:
        super().__init__()
        self.calendar: Final = calendar
        self.pending: Final[dict[int, Alarm]] = {}
        calendar.add(self)

    def fire(self, token: i64) -> None:
        self.pending.pop(token).finish()

    def redraw(self) -> None:
        for alarm in self.pending.values():
            alarm.redraw()


@final
class Alarm(Wait):
    def __init__(self, alarms: Alarms, micros: i64, given: object, durations: Answers) -> None:
        super().__init__()
        calendar = alarms.calendar
        self._alarms: Final = alarms
        self._given: Final = given
        self._durations: Final = durations
        self._since: Final[i64] = calendar.now
        self._number: Final[i64] = calendar.new_ticket() & 2**38 - 1
        self._timer: i64 = calendar.set_timer(calendar.now + micros, CALLBACK, alarms.address, self._number)
        alarms.pending[self._number] = self

    def redraw(self) -> None:
        calendar = self._alarms.calendar
        before = calendar.timers.due(self._timer) - calendar.now
        left = self._durations.rest_after(self._given, calendar.now - self._since, before)
        if left != before:
            calendar.cancel(self._timer)
            self._timer = calendar.set_timer(calendar.now + left, CALLBACK, self._alarms.address, self._number)

    def abandon(self) -> None:
        self._alarms.calendar.cancel(self._timer)
        self._alarms.pending.pop(self._number, None)
