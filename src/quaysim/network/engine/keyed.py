"""The core of a match that pairs equal keys."""

from collections.abc import Callable
from heapq import heapify, heappop, heappush
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items
from quaysim.network.engine.link import NEXT
from quaysim.network.engine.match import Match
from quaysim.network.engine.stores import Keys

# A waiting item: its rank in its queue, its ticket, and the item. The entry is stale once the ticket has changed.
Entry = Any

_FIRST_PURGE: Final[i64] = 1024


@final
class KeyIndex(Keys):
    """The items that wait at one input, by key."""

    def __init__(self, items: Items, label: str, key: Callable[[Any], object]) -> None:
        super().__init__(items, label, key, False)
        self._heaps: dict[object, list[Entry]] = {}
        self._until_purge: i64 = _FIRST_PURGE

    def add(self, item: i64) -> object:
        """List a waiting item, and return its key."""
        key = self.answer(item, False)
        entry = self.link_at(self.items.place[item]).rank(item), self.items.ticket[item], item
        heappush(self._heaps.setdefault(key, []), entry)
        self._until_purge -= 1
        if self._until_purge == 0:
            self._purge()
        return key

    def first(self, key: object) -> Entry:
        """The entry of the first item that waits with this key, or None."""
        heap = self._heaps.get(key)
        if heap is None:
            return None
        while heap:
            if self._is_current(heap[0]):
                return heap[0]
            heappop(heap)
        del self._heaps[key]
        return None

    def others(self, key: object) -> list[Entry]:
        return sorted([entry for entry in self._heaps[key][1:] if self._is_current(entry)])

    def forget(self, item: i64) -> None:
        note = self.items.recall(item, self.address)
        if note is not None:
            note.owner = NOWHERE

    def _is_current(self, entry: Entry) -> bool:
        ticket: i64 = entry[1]
        item: i64 = entry[2]
        return self.items.ticket[item] == ticket

    def _purge(self) -> None:
        """Drop the entries of items that have left, whose keys may never be asked for again."""
        kept: dict[object, list[Entry]] = {}
        self._until_purge = _FIRST_PURGE
        for key, heap in self._heaps.items():
            current = [entry for entry in heap if self._is_current(entry)]
            if current:
                heapify(current)
                kept[key] = current
                self._until_purge += len(current)
        self._heaps = kept


@final
class KeyedMatch(Match):
    def __init__(
        self, items: Items, label: str, combine: Callable[[Any, Any], object] | None, mains: KeyIndex, sides: KeyIndex
    ) -> None:
        super().__init__(items, label, combine)
        self._mains: Final = mains
        self._sides: Final = sides
        # For each key at which items wait on both sides, the first main item's entry and the key.
        self._ready: Final[list[Any]] = []
        self._listed: Final[dict[object, Any]] = {}

    def find_partner(self, item: i64, take: bool) -> i64:
        key = self._mains.answer(item, False)
        first = self._sides.first(key)
        if first is None:
            return NO_ITEM
        partner = self.fetch(first[2], take)
        if partner == NO_ITEM:  # its own way here is closed
            for entry in self._sides.others(key):
                partner = self.fetch(entry[2], take)
                if partner != NO_ITEM:
                    break
        return partner

    def choose_main(self, partner: i64) -> i64:
        first = self._mains.first(self._sides.answer(partner, False))
        return NEXT if first is None else i64(first[2])

    def fits_offered(self, item: i64) -> bool:
        return bool(self._mains.answer(item, False) == self._sides.answer(self.offered, False))

    def unite(self, item: i64, partner: i64) -> None:
        self._mains.forget(item)
        super().unite(item, partner)

    def waiting(self, item: i64) -> None:
        if item != NO_ITEM:
            self._list(self._mains.add(item))
        self.calendar.defer(self)
        super().waiting(item)

    def side_waiting(self, item: i64) -> None:
        if item != NO_ITEM:
            self._list(self._sides.add(item))
        self.wake_main()

    def opened(self) -> None:
        self._pass_ready()
        super().opened()

    def catch_up(self) -> None:
        self._pass_ready()
        super().catch_up()

    def offer(self, chosen: i64, send: bool) -> i64:
        if chosen < 0:
            ready = self._first_ready()
            chosen = chosen if ready == NO_ITEM else ready
        return self.prev.offer(chosen, send)

    def is_keyed(self) -> bool:
        return True

    def survey(self) -> None:
        super().survey()
        self.picky = self.heeds = self.overtakes = self.indexes = True
        self.single_file = False

    def _pass_ready(self) -> None:
        while True:
            item = self._first_ready()
            if item == NO_ITEM or self.prev.offer(item, True) == NO_ITEM:
                return

    def _list(self, key: object) -> None:
        first = self._mains.first(key)
        if first is None or self._sides.first(key) is None:
            return
        listed = self._listed.get(key)
        if listed is None or listed[0] is not first:
            listed = [first, key]  # a tuple would be copied when compiled, and its identity matters
            self._listed[key] = listed
            heappush(self._ready, listed)

    def _first_ready(self) -> i64:
        """The first main item that has a partner and can pass, or `NO_ITEM`."""
        if not self._ready or not (self.next.picky or self.next.accepts(NO_ITEM)):
            return NO_ITEM
        refused = []
        found = NO_ITEM
        while self._ready and found == NO_ITEM:
            listed = self._ready[0]
            first, key = listed[0], listed[1]
            if self._listed.get(key) is not listed:
                heappop(self._ready)
            elif self._mains.first(key) is not first or self._sides.first(key) is None:
                heappop(self._ready)
                del self._listed[key]
                self._list(key)
            elif self.prev.offer(first[2], False) == NO_ITEM:
                refused.append(heappop(self._ready))
            else:
                found = first[2]
        for listed in refused:
            heappush(self._ready, listed)
        return found
