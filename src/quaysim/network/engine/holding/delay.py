"""The core of a delay and of a plain service, and the times that they take."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.errors import ModelError
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.kernel.randomness.variates import BAD_TIME, Answers, Durations, Stream
from quaysim.kernel.time.units import as_date
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import Link
from quaysim.network.engine.worker import Worker

NOT_KNOWN: Final[i64] = -1


@final
class Times:
    """A time for each item: a constant, a distribution, or a function of the item that gives either."""

    def __init__(self, items: Items, time: Any, stream: Stream, takes_dates: bool = False) -> None:
        # A function may also give the date until which the item waits.
        self.takes_dates: Final = takes_dates
        self.answers: Final = Answers(stream, items.calendar.scale)
        self.function: Final[Callable[[Any], object] | None] = time if is_function(time) else None
        self.is_drawn: Final = as_distribution(time) is not None
        self._durations: Final = Durations(0 if is_function(time) else time, stream, items.calendar.scale)

    def draw(self, link: Link, item: i64) -> i64:
        time = BAD_TIME if self.function is not None else self._durations.next()
        return time if time != BAD_TIME else self._ask(link, item)

    def rest_after(self, passed: i64, rest: i64) -> i64:
        """What is left of a time, drawn anew. It stays `rest` unless the times come from a distribution."""
        return self._durations.rest_after(passed, rest)

    def left_of(self, worker: Worker, item: i64, given: i64) -> i64:
        """For an item that came in before time 0."""
        if given != NOT_KNOWN:
            worker.known_ends[worker.items.identity[item]] = None
            return given
        passed = -worker.items.since[item]
        return self.rest_after(passed, max(self.draw(worker, item) - passed, 0))

    def _ask(self, link: Link, item: i64) -> i64:
        if self.function is None:
            raise link.failure(self._durations.complaint())
        return self.time_for(link, item, link.call(self.function, link.items.value(item)))

    def time_for(self, link: Link, item: i64, answer: object) -> i64:
        date = as_date(answer) if self.takes_dates and not isinstance(answer, (float, int)) else None
        if date is None:
            return time_from(link, answer, self.answers, item)
        try:
            return max(link.calendar.scale.moment(date) - link.calendar.now, 0)
        except ModelError as error:
            raise link.failure(f"for {link.items.value(item)!r:.200}, {error}") from None


@final
class Delay(Worker):
    def __init__(self, items: Items, label: str, servers: i64, is_service: bool, times: Times) -> None:
        super().__init__(items, label, servers, is_service)
        self._times: Final = times

    def put(self, item: i64) -> None:
        self.begin(item)
        self.finish_after(self._times.draw(self, item), item)

    def put_begun(self, item: i64, since: i64, left: i64) -> None:
        self.begin(item)
        self.items.since[item] = since
        self.finish_after(self._times.left_of(self, item, left), item)

    def redraw(self) -> None:
        if self.level.value == 0 or not self._times.is_drawn:
            return
        now, items = self.calendar.now, self.items
        for due, item in self.calendar.withdraw(self.address):
            is_known = items.identity[item] in self.known_ends
            self.finish_after(
                due - now if is_known else self._times.rest_after(now - items.since[item], due - now), item
            )


def is_function(time: object) -> bool:
    # A distribution can be called too, with a seed.
    return callable(time) and not hasattr(time, "draw_micros") and not hasattr(time, "rvs")


def time_from(link: Link, answer: object, answers: Answers, item: i64) -> i64:
    """Microseconds for what a user's function gave as a time."""
    try:
        return answers.micros(answer)
    except ModelError as error:
        about = "" if item == NO_ITEM else f" for {link.items.value(item)!r:.200}"
        raise link.failure(f"its function gave no usable time{about}: {error}") from None
