"""What all links have in common that hold an item until it is finished, and then until its way on is open."""

from typing import Final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import ENDING
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import Link
from quaysim.network.engine.stores import Fifo
from quaysim.network.engine.wait_index import WaitIndex
from quaysim.stats.engine.meters import LevelMeter, TimeMeter


class Worker(Holder):
    """A subclass's `put` calls `begin`. An event whose token is the item then says that it is finished."""

    def __init__(self, items: Items, label: str, capacity: i64, has_servers: bool) -> None:
        super().__init__(items, label, capacity)
        self.has_servers: Final = has_servers
        # Servers stand side by side, so each blocks on its own. Otherwise, finished items form a line.
        self.side_by_side = False
        self._asks_each = False
        self.blocked: Final = Fifo(items)
        self.blocked_times: Final = TimeMeter(items.calendar)
        # The items that are not finished yet. It is kept only if finished items can be blocked, as it equals `level`
        # otherwise.
        self.working: Final = LevelMeter(items.calendar)
        self.meters_work = False
        # A fork just after it that gives each item its lane, and the blocked items by those lanes.
        self.sorter: Link | None = None
        self._by_lane: WaitIndex | None = None
        # The identities of the items whose ends were given, and not drawn.
        self.known_ends: Final[dict[int, None]] = {}

    def begin(self, item: i64) -> None:
        now = self.calendar.now
        self.admit(item)
        self.items.since[item] = now
        if self.meters_work:
            self.working.change(now, 1)
        if self.watched:
            self.notify("enter", item)

    def put_begun(self, item: i64, since: i64, left: i64) -> None:
        """As `put`, for an item that came in before time 0. What is `left` of its time may be `NOT_KNOWN`."""
        raise NotImplementedError

    def finish_after(self, time: i64, item: i64) -> None:
        self.calendar.schedule(self.calendar.now + time, ENDING, self.address, item)

    def fire(self, token: i64) -> None:
        item = token
        if not self.way_is_clear:
            if self.meters_work:
                self.working.change(self.calendar.now, -1)
            if not self.may_leave(item):
                self.block(item)
                return
        was_full = self.level.value == self.capacity
        self.depart(item)
        self.next.put(item)
        if was_full:
            self.prev.opened()

    def may_leave(self, item: i64) -> bool:
        return (self._asks_each or self.blocked.first == NO_ITEM) and self.is_way_open(item)

    def block(self, item: i64) -> None:
        self.items.finished[item] = self.calendar.now
        self.items.ticket[item] = self.calendar.new_ticket()
        self.blocked.add(item)
        self.cause.changed()
        if self.ledger is not None:
            self.ledger.note_waiting()
        if self._by_lane is not None and self.sorter is not None:
            self._by_lane.add(item, self.sorter.answer(item, self.items.values[item]))
        if self.watched:
            self.notify("block", item)
        if self.side_by_side or self.blocked.first == item:
            self.report_waiting(item)

    def find(self, chosen: i64) -> i64:
        items, item = self.items, self.blocked.first
        if chosen >= 0:
            is_blocked = items.place[chosen] == self.address and items.ticket[chosen] != 0
            return (
                chosen if is_blocked and (self.side_by_side or chosen == item) and self._is_taken(chosen) else NO_ITEM
            )
        if self._by_lane is not None:
            for first in self._by_lane.firsts():
                if self._is_taken(first):
                    return first
            return NO_ITEM
        while item != NO_ITEM and not self._is_taken(item):
            item = items.follower[item] if self.side_by_side and self.next.selects else NO_ITEM
        return item

    def _is_taken(self, item: i64) -> bool:
        is_open = self.is_way_open(item)
        self.items.offered_ticket = self.items.ticket[item]
        return is_open

    def waiting_items(self, most: i64) -> list[int]:
        return self.blocked.some(most)

    def waited(self) -> float:
        return self.blocked_times.total

    def ready_since(self, item: i64) -> i64:
        return self.items.finished[item]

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
        self.meters_work = self.has_servers and not self.way_is_clear
        self.side_by_side = (self.has_servers or self.next.takes_any_order) and not self.next.single_file
        # If all items make the same claim, a later one cannot succeed where the first blocked one has failed.
        self._asks_each = self.side_by_side and (self.next.selects or not self.next.depends_on_item)
        if self.side_by_side and self.sorter is not None:
            self._by_lane = WaitIndex(self)
