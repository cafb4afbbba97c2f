"""When one machine fails, and when it is repaired."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.kernel.calendar import CALLBACK
from quaysim.kernel.randomness.variates import BAD_TIME, Durations
from quaysim.network.engine.link import Link
from quaysim.network.engine.routine import Routine


class Machine:
    def failed(self) -> None:
        """It is down now. This may be called from `Wear.stop_work`."""

    def repaired(self) -> None:
        pass


@final
class Wear(Routine):
    """It starts idle. A failure or a repair ends a spell of work only in that it stops the wear."""

    def __init__(self, owner: Link, machine: Machine, every: Durations, repair: Durations, by_clock: bool) -> None:
        super().__init__(owner.items, CALLBACK)
        self.is_down = False
        self._owner: Final = owner
        self._machine: Final = machine
        self._every: Final = every
        self._repair: Final = repair
        self._by_clock: Final = by_clock
        self._is_working = False
        # The time to the next failure as it stood at `_since`.
        self._left: i64 = 0
        self._since: i64 = 0
        # Idling puts a failure off, so the one planned event may come too early. Then it plans another.
        self._is_planned = False
        self._renew()

    def start_work(self) -> None:
        if not (self._by_clock or self._is_working):
            self._is_working, self._since = True, self.calendar.now
            self._look_ahead()

    def stop_work(self) -> None:
        if self._is_working:
            self._wear()
            self._is_working = False
            if self._left == 0 and not self.is_down:
                self._fail()

    def act(self) -> None:
        self._is_planned = False
        self._wear()
        if self._left > 0:
            self._look_ahead()
        elif self.is_down:
            self._renew()
            self._machine.repaired()
        else:
            self._fail()

    def _is_counting(self) -> bool:
        """While it is down, `_left` counts down to the repair."""
        return self._by_clock or self._is_working or self.is_down

    def _wear(self) -> None:
        if self._is_counting():
            self._left -= self.calendar.now - self._since
        self._since = self.calendar.now

    def _look_ahead(self) -> None:
        if self._is_counting() and not self._is_planned:
            self._is_planned = True
            self.plan(self._since + self._left)

    def _fail(self) -> None:
        self.is_down, self._left = True, self._draw(self._repair)
        self._look_ahead()
        self._machine.failed()

    def _renew(self) -> None:
        self.is_down, self._left, self._since = False, max(self._draw(self._every), 1), self.calendar.now
        self._look_ahead()

    def _draw(self, durations: Durations) -> i64:
        time = durations.next()
        if time == BAD_TIME:
            raise self._owner.failure(f"its breakdowns: {durations.complaint()}")
        return time
