"""What all links that hold items have in common: a capacity, meters, and sending."""

from typing import Final

from mypy_extensions import i64

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import ClosedChannelError
from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items
from quaysim.network.engine.ledger import Ledger, share_out
from quaysim.network.engine.link import NEXT, Link
from quaysim.resources.engine.causes import Cause, Inquiry
from quaysim.stats.engine.meters import LevelMeter, TimeMeter


class Holder(Link):
    def __init__(self, items: Items, label: str, capacity: i64) -> None:
        super().__init__(items, label)
        self.capacity: i64 = capacity
        # For a capacity that follows a schedule: its greatest value, and that it may fall below the number inside.
        self.most: i64 = capacity
        self.is_elastic = False
        self.level: Final = LevelMeter(items.calendar)
        self.times: Final = TimeMeter(items.calendar)
        self.way_is_clear = False
        self.owes_opening = False
        self.cause: Final = Cause(self, label)
        # Why its items wait: always for the same causes, or else as its ledger says.
        self.fixed_causes: list[Cause] | None = None
        self.ledger: Ledger | None = None

    def accepts(self, item: i64, value: object) -> bool:
        return self.level.value < self.capacity

    def hinder(self, item: i64, inquiry: Inquiry) -> None:
        if self.conditions:
            inquiry.note(self.cause, self.is_closed())

    def state(self) -> i64:
        return 2 * i64(self.is_closed()) + i64(self.has_blocked())

    def opened(self) -> None:
        while self.level.value > 0:
            item = self.find(NEXT)
            if item == NO_ITEM:
                return
            self.send(item)

    def offer(self, chosen: i64, send: bool) -> i64:
        if self.level.value == 0:
            return NO_ITEM
        item = self.find(chosen)
        if send and item != NO_ITEM:
            self.send(item)
            if self.level.value > 0:  # the next item may have another way on
                self.calendar.defer(self)
        return item

    def catch_up(self) -> None:
        self.opened()
        if self.owes_opening:
            self.owes_opening = False
            self.prev.opened()

    def find(self, chosen: i64) -> i64:
        """An item that may leave and is accepted, or `NO_ITEM`. It sets `offered_ticket`. The link is not empty."""
        return NO_ITEM

    def release(self, item: i64) -> None:
        """Take a found item out of the store."""

    def waiting_items(self, most: i64) -> list[int]:
        """Some of those that are ready to leave. The first is the one whose turn it is."""
        return []

    def ready_since(self, item: i64) -> i64:
        return self.items.since[item]

    def waited(self) -> float:
        """For how long, in all, the items that have left were ready to."""
        return self.times.total

    def add_waits(self, totals: dict[str, float]) -> None:
        """Add the microseconds for which they have waited, by cause."""
        if self.ledger is None:
            share_out(self.waited(), self.fixed_causes or [], totals)
        else:
            self.ledger.add_waits(totals)

    def send(self, item: i64) -> None:
        if self.ledger is not None:
            self.ledger.settle(item, self.ready_since(item))
        if self.level.value >= self.capacity:
            self.owes_opening = True
            self.calendar.defer(self)
        self.release(item)
        self.items.ticket[item] = 0
        self.depart(item)
        self.next.put(item)

    def admit(self, item: i64) -> None:
        if self.level.value >= self.capacity and not self.is_elastic:
            raise self.failure(
                "it filled up while an item was on its way in. A hook or a function has sent another item there at"
                " the same moment; have it use sim.after(0, ...) to do that.",
                ClosedChannelError,
            )
        self.level.change(self.calendar.now, 1)
        self.items.place[item] = self.address
        if self.is_consulted:
            self.cause.changed()

    def depart(self, item: i64) -> None:
        now = self.calendar.now
        self.level.change(now, -1)
        if self.is_consulted:
            self.cause.changed()
        self.times.record(now - self.items.since[item])
        if self.watched:
            self.items.place[item] = NOWHERE
            self.notify("leave", item)

    def lose(self, item: i64) -> None:
        """End an item that is no longer in the store."""
        self.lost += 1
        self.level.change(self.calendar.now, -1)
        if self.is_consulted:
            self.cause.changed()
        if self.watched:
            self.notify("lose", item)
        self.end(item, True)

    def report_waiting(self, item: i64) -> None:
        """Say that an item cannot leave."""
        if self.next.dead_end and not self.may_fill_up():
            raise self.dead_end_failure(self.next.dead_end)
        if self.next.wants_waiting:
            self.next.waiting(item, None if item == NO_ITEM else self.items.values[item])

    def may_fill_up(self) -> bool:
        """Whether items may stay here for good, which then closes it to others."""
        return False

    def is_closed(self) -> bool:
        return self.level.value >= self.capacity

    def is_stop(self) -> bool:
        return True

    def survey_senders(self) -> None:
        pass

    def survey(self) -> None:
        self.always_open = self.capacity == UNLIMITED and not self.is_elastic
        if not self.always_open:
            self.conditions.append(self.cause)

    def start(self) -> None:
        self.way_is_clear = self.next.always_open
