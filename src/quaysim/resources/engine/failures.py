"""When one machine fails, and when it is repaired."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import CALLBACK, Handler
from quaysim.kernel.engine.core import Core
from quaysim.kernel.engine.timers import NO_TIMER
from quaysim.kernel.randomness.variates import BAD_TIME, Durations


class Machine:
    def failed(self) -> None:
        """It is down now. This may be called from `FailureProcess.stop_work`."""

    def repaired(self) -> None:
        pass


@final
class FailureProcess(Handler):
    """The machine starts idle. Unless it fails `by_clock`, only its time at work brings a failure nearer."""

    def __init__(self, owner: Core, machine: Machine, every: Durations, repair: Durations, by_clock: bool) -> None:
        super().__init__()
        self.is_down = False
        self._calendar: Final = owner.calendar
        self._owner: Final = owner
        self._machine: Final = machine
        self._every: Final = every
        self._repair: Final = repair
        self._by_clock: Final = by_clock
        self._is_working = False
        # The time to the next failure or repair as it stood at `_since`.
        self._left: i64 = 0
        self._since: i64 = 0
        self._drawn: i64 = 0
        # Idling only puts a failure off, so the timer is left to run. If it fires too early, it is set again.
        self._timer: i64 = NO_TIMER
        self._calendar.add(self)
        self._renew()

    def start_work(self) -> None:
        if not (self._by_clock or self._is_working):
            self._count_down()
            self._is_working = True
            self._set_timer()

    def stop_work(self) -> None:
        if self._is_working:
            self._count_down()
            self._is_working = False
            if self._left == 0 and not self.is_down:
                self._fail()

    def is_worn_out(self) -> bool:
        """Whether it is at work, and fails at this instant even if it stops."""
        return self._is_working and self._left == self._calendar.now - self._since

    def fire(self, token: i64) -> None:
        self._timer = NO_TIMER
        self._count_down()
        if self._left > 0:
            self._set_timer()
        elif self.is_down:
            self._renew()
            self._machine.repaired()
        else:
            self._fail()

    def redraw(self) -> None:
        self._count_down()
        passed = self._drawn - self._left
        self._left = (self._repair if self.is_down else self._every).rest_after(passed, self._left)
        self._drawn = passed + self._left
        self._calendar.cancel(self._timer)
        self._timer = NO_TIMER
        self._set_timer()

    def _is_counting(self) -> bool:
        return self._by_clock or self._is_working or self.is_down

    def _count_down(self) -> None:
        if self._is_counting():
            self._left -= self._calendar.now - self._since
        self._since = self._calendar.now

    def _set_timer(self) -> None:
        if self._is_counting() and self._timer == NO_TIMER:
            self._timer = self._calendar.set_timer(self._since + self._left, CALLBACK, self.address, 0, True)

    def _fail(self) -> None:
        self.is_down, self._left = True, self._draw(self._repair)
        self._set_timer()
        self._machine.failed()

    def _renew(self) -> None:
        self.is_down, self._left, self._since = False, max(self._draw(self._every), 1), self._calendar.now
        self._set_timer()

    def _draw(self, durations: Durations) -> i64:
        time = durations.next()
        if time == BAD_TIME:
            raise self._owner.failure(f"its breakdowns: {durations.complaint()}")
        self._drawn = time
        return time
