"""What all links that hold items have in common: a capacity, meters, and sending."""

from typing import Final

from mypy_extensions import i64

from quaysim.kernel.core import UNLIMITED
from quaysim.kernel.errors import ClosedChannelError
from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items
from quaysim.network.engine.link import NEXT, Link
from quaysim.stats.meters import LevelMeter, TimeMeter


class Holder(Link):
    def __init__(self, items: Items, label: str, capacity: i64) -> None:
        super().__init__(items, label)
        self.capacity: i64 = capacity
        # The most that the capacity will ever be, and whether it may be below what is held.
        self.most: i64 = capacity
        self.is_elastic = False
        self.level: Final = LevelMeter(items.calendar)
        self.times: Final = TimeMeter(items.calendar)
        self.way_is_clear = False
        self.owes_opening = False
        # A link that all its items must pass, and that can spare it asking about the rest once one is refused.
        self.shutter: Link = self

    def accepts(self, item: i64) -> bool:
        return self.level.value < self.capacity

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

    def send(self, item: i64) -> None:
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

    def depart(self, item: i64) -> None:
        now = self.calendar.now
        self.level.change(now, -1)
        self.times.record(now - self.items.since[item])
        if self.watched:
            self.items.place[item] = NOWHERE
            self.notify("leave", item)

    def lose(self, item: i64) -> None:
        """End an item that is no longer in the store."""
        self.lost += 1
        self.level.change(self.calendar.now, -1)
        if self.watched:
            self.notify("lose", item)
        self.end(item, True)

    def report_waiting(self, item: i64) -> None:
        """Say that an item cannot leave."""
        if self.next.dead_end:
            raise self.dead_end_failure(self.next.dead_end)
        if self.next.heeds:
            self.next.waiting(item)

    def is_closed(self) -> bool:
        return self.level.value >= self.capacity

    def is_stop(self) -> bool:
        return True

    def survey_senders(self) -> None:
        pass

    def survey(self) -> None:
        self.always_open = self.capacity == UNLIMITED and not self.is_elastic

    def start(self) -> None:
        self.way_is_clear = self.next.always_open
        way = self.next
        while way.picky and not (way.is_stop() or way.can_shut() or way.may_free_units()) and len(way.ways_on()) == 1:
            way = way.ways_on()[0]
        if way.can_shut():
            self.shutter = way

    def is_shut_out(self, item: i64) -> bool:
        """Just after a refusal of this item: whether all others would be refused too."""
        is_shut, self.shutter.shut_for = self.shutter.shut_for == item, NO_ITEM
        return is_shut
