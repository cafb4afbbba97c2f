"""Arrivals by appointment: each wish to come is moved to the first slot with room."""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import ARRIVAL
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.engine.timers import NO_TIMER
from quaysim.kernel.errors import ModelError, RunError
from quaysim.kernel.randomness.variates import BAD_TIME, Durations, Stream
from quaysim.kernel.time.units import END_OF_TIME
from quaysim.network.engine.sources.arrival import Arrival
from quaysim.network.engine.sources.rates import LevelArrival
from quaysim.stats.engine.meters import TimeMeter

_MOST_CHANGES_BETWEEN_SLOTS: Final[i64] = 100_000
_NEVER: Final[i64] = 2**61


@final
class Slots:
    """Hands out places in order of time, so it needs to know only the slot that is being filled."""

    def __init__(
        self,
        length: i64,
        first_start: i64,
        quotas: Iterator[tuple[int, Any]],
        slot_at: Callable[[int], tuple[int, int]] | None,
    ) -> None:
        """`slot_at` gives the start and end of a time's slot, if changes of the clocks make some differ in length."""
        self.length: Final = length
        self.start: i64 = first_start
        self._end: i64 = 0
        self._slot_at: Final = slot_at
        self.booked: i64 = 0
        # The bookings since a place last went unused.
        self.booked_in_a_row: i64 = 0
        self._taken: i64 = 0
        self._quotas: Final = quotas
        self._quota: i64 = 0
        self.next_change: i64 = 0
        self._next_quota: i64 = 0
        self._read_change()
        self._open(self._start_of(0))

    def book(self, wish: i64) -> i64:
        """By how many whole slots' time the wish is moved, or `BAD_TIME` if no slot will ever have room."""
        wished = self._start_of(wish)
        if wished > self.start:
            if self._taken < self._quota or wished > self._end:
                self.booked_in_a_row = 0
            self._open(wished)
        if self._quota > 0 and self._taken == self._quota:
            self._open(self._end)
        skipped: i64 = 0
        while self._quota == 0 and self.next_change != _NEVER:
            self._open(self._end_of(self.next_change - 1))
            skipped += 1
            if skipped > _MOST_CHANGES_BETWEEN_SLOTS:
                raise ModelError("no slot starts while the quota is above zero. Use shorter slots, or longer spans.")
        if self._quota == 0 or self.start > END_OF_TIME:
            return BAD_TIME
        self._taken += 1
        self.booked += 1
        self.booked_in_a_row += 1
        return min(self.start - wished, self._end - 1 - wish)

    def _start_of(self, time: i64) -> i64:
        return time - (time - self.start) % self.length if self._slot_at is None else i64(self._slot_at(time)[0])

    def _end_of(self, time: i64) -> i64:
        return self._start_of(time) + self.length if self._slot_at is None else i64(self._slot_at(time)[1])

    def _open(self, start: i64) -> None:
        self.start, self._end, self._taken = start, self._end_of(start), 0
        while self.next_change <= max(start, 0):
            self._quota = self._next_quota
            self._read_change()

    def _read_change(self) -> None:
        time, quota = next(self._quotas, (int(_NEVER), 0))
        self.next_change, self._next_quota = time, quota


@final
class Punctuality:
    """How people keep their appointments. Nobody is earlier than `lead`."""

    def __init__(self, no_show: float, shows: Stream, early: Durations, late: Durations, lead: i64) -> None:
        self.no_show: Final = no_show
        self.shows: Final = shows
        self.early: Final = early
        self.late: Final = late
        self.lead: Final = lead


@final
class BookedArrival(Arrival):
    """Reads the wishes of another core only as far as the next arrival needs, so a backlog takes no memory."""

    def __init__(self, wishes: Arrival, loses: bool, slots: Slots, punctuality: Punctuality) -> None:
        super().__init__(wishes.items, wishes.label, UNLIMITED, loses)
        self.slots: Final = slots
        self.no_shows: i64 = 0
        self.moved: i64 = 0
        self.moves: Final = TimeMeter(self.calendar)
        self.latest_move: i64 = 0
        # The first wish for which no slot was left.
        self.unmet: i64 = BAD_TIME
        self._wishes: Final = wishes
        self._punctuality: Final = punctuality
        self._timer: i64 = NO_TIMER
        # A heap of (time, number, move, whether it shows up, what the timetable gave).
        self._expected: Final[list[Any]] = []
        self._last_wish: i64 = 0
        self._can_read = not isinstance(wishes, LevelArrival)

    def begin(self) -> None:
        if isinstance(self._wishes, LevelArrival):
            self._wishes.hand_over = self._wish_now
            self._wishes.begin()
        self._prepare()

    def fire(self, token: i64) -> None:
        booking = heappop(self._expected)
        if booking[3]:
            self.latest_move = booking[2]
            self.moves.record(self.latest_move)
            if self.latest_move > 0:
                self.moved += 1
            self.given = booking[4]
            self.emit()
        else:
            self.no_shows += 1
        self._prepare()

    def fill(self, item: i64) -> None:
        self._wishes.given = self.given
        self._wishes.fill(item)

    def _wish_now(self) -> None:
        self._book(self.calendar.now)
        self._prepare()

    def _prepare(self) -> None:
        expected = self._expected
        while self._can_read:
            # No later wish can lead to an arrival before this.
            earliest = max(self._last_wish, self.slots.start) - self._punctuality.lead
            if expected and expected[0][0] <= max(earliest, self.calendar.now):
                break
            self._last_wish = self._wishes.following(self._last_wish)
            self._can_read = self._last_wish != BAD_TIME and self._book(self._last_wish)
        self.calendar.cancel(self._timer)
        if expected:
            self._timer = self.calendar.set_timer(expected[0][0], ARRIVAL, self.address, 0)
        self.is_exhausted = not expected and (self._wishes.is_exhausted or self.unmet != BAD_TIME)
        self.ended_at = self.calendar.now

    def _book(self, wish: i64) -> bool:
        self._wishes.emitted += 1
        if self.unmet != BAD_TIME:
            return False
        try:
            move = self.slots.book(wish)
        except ModelError as error:
            raise self.failure(str(error)) from None
        except RunError as error:  # The table of quotas ends, perhaps after the run does.
            self.fail_at(self.slots.next_change, str(error))
            move = BAD_TIME
        if move == BAD_TIME:
            self.unmet = wish
            return False
        punctuality = self._punctuality
        # All three are drawn for everybody, so that changing one leaves the others as they were.
        shows = punctuality.shows.uniform() >= punctuality.no_show
        time = wish + move - min(self._draw(punctuality.early), punctuality.lead) + self._draw(punctuality.late)
        booking = [max(time, self.calendar.now), self.slots.booked, move, shows, self._wishes.given]
        heappush(self._expected, booking)
        return True

    def _draw(self, durations: Durations) -> i64:
        time = durations.next()
        if time == BAD_TIME:
            raise self.failure(durations.complaint())
        return time
