"""The cores of an arrival node."""

from collections.abc import Callable, Iterator
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import ARRIVAL, MOST_AT_ONE_INSTANT, Handler, InstantCounter
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import ClosedChannelError, ModelError
from quaysim.kernel.randomness.variates import BAD_TIME, Answers, Durations, Stream
from quaysim.network.engine.holding.delay import is_function, time_from
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import Link, first_obstacle
from quaysim.resources.sources import PlannedArrivals

_END: Final = object()


class Arrival(Link):
    def __init__(self, items: Items, label: str, limit: i64, loses: bool) -> None:
        super().__init__(items, label)
        self.limit: Final = limit
        self.emitted: i64 = 0
        self.is_exhausted = False
        # Once it is exhausted: when its last item came.
        self.ended_at: i64 = 0
        # Makes the value of an item. Without it, the item is its serial number.
        self.make: Callable[[], object] | None = None
        # What a timetable gave with the time of the next item.
        self.given: object = None
        self._loses: Final = loses
        self._way_is_clear = False
        self._at_once: Final = InstantCounter()

    def fire(self, token: i64) -> None:
        self.emit()
        self._schedule()

    def emit(self) -> None:
        items = self.items
        item = items.create(self.address, self.emitted)
        self.emitted += 1
        items.arrived += 1
        self.fill(item)
        if self.watched:
            self.notify("emit", item)
        if self._way_is_clear or self.is_way_open(item):
            self.passed += 1
            if self.watched:
                self.notify("leave", item)
            self.next.put(item)
        else:
            self._refuse(item)

    def fill(self, item: i64) -> None:
        if self.make is not None:
            self.items.set_value(item, self.produce(self.make))

    def next_time(self, last: i64) -> i64:
        """When the item after the one at `last` comes, or `BAD_TIME` if none does."""
        return BAD_TIME

    def following(self, last: i64) -> i64:
        """`next_time`, within the limit."""
        time = self.next_time(last) if self.emitted < self.limit else BAD_TIME
        if time == BAD_TIME:
            self.is_exhausted = True
            self.ended_at = last
        elif time == last and self.limit == UNLIMITED and self._at_once.add(time) > MOST_AT_ONE_INSTANT:
            raise self.failure(
                "over a million items have come at this one instant, so time cannot move on. Give gaps above zero,"
                " or a limit= if this is meant."
            )
        return time

    def fail_at(self, time: i64, problem: str) -> None:
        """Fail if the run gets that far."""
        failure = _LaterFailure(self, problem)
        self.calendar.add(failure)
        self.calendar.schedule(max(time, self.calendar.now), ARRIVAL, failure.address, 0)

    def produce(self, function: Callable[[], object]) -> object:
        try:
            return function()
        except BaseException as error:
            self.blame(error)
            raise

    def opened(self) -> None:
        pass

    def offer(self, chosen: i64, send: bool) -> i64:
        return NO_ITEM

    def is_stop(self) -> bool:
        return True

    def survey(self) -> None:
        pass

    def start(self) -> None:
        self._way_is_clear = self.next.always_open
        self.begin()

    def begin(self) -> None:
        self._schedule()

    def _schedule(self) -> None:
        time = self.following(self.calendar.now)
        if time != BAD_TIME:
            self.calendar.schedule(time, ARRIVAL, self.address, 0)

    def _refuse(self, item: i64) -> None:
        if self.next.dead_end:
            raise self.dead_end_failure(self.next.dead_end)
        if not self._loses:
            raise self.failure(
                f"an item has come, but {first_obstacle(self.next)!r} is closed. Put a queue with room after"
                ' the arrivals, or pass when_blocked="lose" to count such items as lost.',
                ClosedChannelError,
            )
        self.lost += 1
        if self.watched:
            self.notify("lose", item)
        self.end(item, True)


@final
class _LaterFailure(Handler):
    def __init__(self, link: Link, problem: str) -> None:
        super().__init__()
        self._link: Final = link
        self._problem: Final = problem

    def fire(self, token: i64) -> None:
        raise self._link.failure(self._problem)


@final
class GapArrival(Arrival):
    """Items come one gap after another."""

    def __init__(self, items: Items, label: str, limit: i64, loses: bool, gap: Any, stream: Stream) -> None:
        super().__init__(items, label, limit, loses)
        self._answers: Final = Answers(stream, items.calendar.scale)
        self._function: Final[Callable[[], object] | None] = gap if is_function(gap) else None
        self._gaps: Final = Durations(0 if is_function(gap) else gap, stream, items.calendar.scale)
        self._last: i64 = 0

    def next_time(self, last: i64) -> i64:
        if self._function is not None:
            return last + time_from(self, self.produce(self._function), self._answers, NO_ITEM)
        gap = self._gaps.next()
        if gap == BAD_TIME:
            raise self.failure(self._gaps.complaint())
        self._last = last
        return last + gap

    def redraw(self) -> None:
        now = self.calendar.now
        for due, _ in self.calendar.withdraw(self.address):
            self.calendar.schedule(now + self._gaps.rest_after(now - self._last, due - now), ARRIVAL, self.address, 0)


@final
class ListedArrival(Arrival):
    """Items come as an iterator says, which is read one step ahead. It gives times, or (time, value) pairs."""

    def __init__(self, items: Items, label: str, limit: i64, loses: bool, listed: Iterator[Any], pairs: bool) -> None:
        super().__init__(items, label, limit, loses)
        # Turns the value of a pair into the item.
        self.convert: Callable[[Any], object] | None = None
        self._listed: Final = listed
        self.has_items: Final = pairs

    def fill(self, item: i64) -> None:
        if self.convert is not None:
            self.items.set_value(item, self.call(self.convert, self.given))
        elif self.make is None and self.has_items:
            self.items.set_value(item, self.given)
        else:
            super().fill(item)

    def redraw(self) -> None:
        listed: Any = self._listed
        if isinstance(listed, PlannedArrivals) and self.calendar.withdraw(self.address):
            listed.take_back()
            self._schedule()

    def next_time(self, last: i64) -> i64:
        when: Any = self.call_with_two(next, self._listed, _END)
        if when is _END:
            return BAD_TIME
        if self.has_items:
            if not isinstance(when, (tuple, list)) or len(when) != 2:
                raise self.failure(f"source= gave {when!r:.200}, but it must give (time, item) pairs.")
            self.given = when[1]
            when = when[0]
        try:
            time = self.calendar.scale.moment(when)
        except ModelError as error:
            raise self.failure(f"the time of arrival {self.emitted + 1:,} cannot be used: {error}") from None
        if time < last:
            raise self.failure(
                f"arrival {self.emitted + 1:,} is at {when}, before the one in front of it. Sort the times first."
            )
        return time
