"""Events that come round by themselves, such as changes of shift. They alone do not keep a run going."""

from typing import Final

from mypy_extensions import i64

from quaysim.kernel.calendar import Handler
from quaysim.network.engine.items import Items
from quaysim.network.engine.link import Link

# After so many events in which nothing else happens, or fewer that take so long, nothing ever will.
_MOST_IN_VAIN: Final[i64] = 1_000_000
_FEWEST_IN_VAIN: Final[i64] = 1_000
_TWO_YEARS: Final[i64] = 730 * 86_400 * 10**6


class Routine(Handler):
    def __init__(self, items: Items, priority: i64) -> None:
        super().__init__()
        self.items: Final = items
        self.calendar: Final = items.calendar
        self._priority: Final = priority
        self._in_vain: i64 = 0
        self._in_vain_since: i64 = 0
        self._moves: i64 = -1
        self.calendar.add(self)

    def plan(self, time: i64) -> None:
        self.calendar.needless += 1
        self.calendar.schedule(time, self._priority, self.address, 0)

    def act(self) -> None:
        """Do what was planned for now."""

    def fire(self, token: i64) -> None:
        calendar = self.calendar
        calendar.needless -= 1
        if calendar.is_open_ended and calendar.has_only_needless():
            waiting = calendar.waiting_dependant()
            if waiting is None:  # the run is over, though a later one may go on from here
                self.plan(calendar.now)
                calendar.disregard()
                calendar.budget = 0
                return
            if isinstance(waiting, Link):
                self._check_progress(waiting)
        self.act()

    def _check_progress(self, waiting: Link) -> None:
        now, moves = self.calendar.now, self.items.arrived << 32 ^ self.items.alive
        if moves != self._moves:
            self._moves, self._in_vain, self._in_vain_since = moves, 0, now
        self._in_vain += 1
        has_been_long = now - self._in_vain_since > max(_TWO_YEARS, 3 * self.calendar.period)
        if self._in_vain > (_FEWEST_IN_VAIN if has_been_long else _MOST_IN_VAIN):
            raise waiting.failure(
                f"items have waited here since {self.calendar.scale.describe(self._in_vain_since)}, and no change of"
                " a schedule lets them go on, so the run would never end. Check the schedule, or give until=."
            )
