"""The core of a delay and of a service."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.calendar import ENDING
from quaysim.kernel.errors import ModelError
from quaysim.kernel.variates import BAD_TIME, Answers, Durations, Stream
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import Link
from quaysim.network.engine.stores import Fifo
from quaysim.stats.meters import LevelMeter, TimeMeter


@final
class Delay(Holder):
    def __init__(self, items: Items, label: str, servers: i64, is_service: bool, time: Any, stream: Stream) -> None:
        super().__init__(items, label, servers)
        self._is_service: Final = is_service
        # Servers stand side by side, so each blocks on its own. In a delay, finished items form a line.
        self.side_by_side = False
        self.blocked: Final = Fifo(items)
        self.blocked_times: Final = TimeMeter(items.calendar)
        # Only kept where it can differ from `level`.
        self.working: Final = LevelMeter(items.calendar)
        self.meters_work = False
        self._answers: Final = Answers(stream, items.calendar.scale)
        self._function: Final[Callable[[Any], object] | None] = time if is_function(time) else None
        self._durations: Final = Durations(0 if is_function(time) else time, stream, items.calendar.scale)

    def put(self, item: i64) -> None:
        now = self.calendar.now
        self.admit(item)
        self.items.since[item] = now
        if self.meters_work:
            self.working.change(now, 1)
        if self.watched:
            self.notify("enter", item)
        if self._function is None:
            time = self._durations.next()
            if time == BAD_TIME:
                raise self.failure(self._durations.complaint())
        else:
            time = time_from(self, self.call(self._function, self.items.value(item)), self._answers, item)
        self.calendar.schedule(now + time, ENDING, self.address, item)

    def fire(self, token: i64) -> None:
        item = token
        if not self.way_is_clear:
            if self.meters_work:
                self.working.change(self.calendar.now, -1)
            if not ((self.side_by_side or self.blocked.first == NO_ITEM) and self.next.accepts(item)):
                self._block(item)
                return
        was_full = self.level.value == self.capacity
        self.depart(item)
        self.next.put(item)
        if was_full:
            self.prev.opened()

    def find(self, chosen: i64) -> i64:
        item = self.blocked.first
        while item != NO_ITEM:
            if (chosen < 0 or item == chosen) and item != self.items.disguised and self.next.accepts(item):
                self.items.offered_ticket = self.items.ticket[item]
                return item
            if not (self.side_by_side and self.next.picky):
                break
            item = self.items.follower[item]
        return NO_ITEM

    def release(self, item: i64) -> None:
        self.blocked.remove(item)
        self.blocked_times.record(self.calendar.now - self.items.finished[item])

    def send(self, item: i64) -> None:
        super().send(item)
        if not self.side_by_side and self.blocked.first != NO_ITEM:
            self.report_waiting(self.blocked.first)

    def has_blocked(self) -> bool:
        return self.blocked.first != NO_ITEM

    def start(self) -> None:
        super().start()
        self.meters_work = self._is_service and not self.way_is_clear
        self.side_by_side = self._is_service and not self.next.single_file

    def _block(self, item: i64) -> None:
        self.items.finished[item] = self.calendar.now
        self.items.ticket[item] = self.items.new_ticket()
        self.blocked.add(item)
        if self.watched:
            self.notify("block", item)
        if self.side_by_side or self.blocked.first == item:
            self.report_waiting(item)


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
