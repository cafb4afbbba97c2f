"""The core of a match that pairs equal keys."""

from collections.abc import Callable
from heapq import heappop, heappush
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items
from quaysim.network.engine.link import NEXT
from quaysim.network.engine.routing.match import MatchCore
from quaysim.network.engine.stores import Keys
from quaysim.network.engine.wait_index import WaitIndex
from quaysim.resources.engine.causes import Inquiry


@final
class KeyIndex(Keys):
    """The items that wait at one input, by key."""

    def __init__(self, items: Items, label: str, key: Callable[[Any], object]) -> None:
        super().__init__(items, label, key, False)
        self.index: Final = WaitIndex(self)

    def add(self, item: i64, value: object) -> object:
        """List a waiting item, and return its key."""
        key = self.answer(item, value)
        self.index.add(item, key)
        return key

    def forget(self, item: i64) -> None:
        note = self.items.recall(item, self.items.values[item], self.address)
        if note is not None:
            note.owner = NOWHERE


@final
class KeyedMatch(MatchCore):
    def __init__(
        self, items: Items, label: str, combine: Callable[[Any, Any], object] | None, mains: KeyIndex, sides: KeyIndex
    ) -> None:
        super().__init__(items, label, combine)
        self._mains: Final = mains
        self._sides: Final = sides
        # For each key at which items wait on both sides, the first main item's entry and the key.
        self._ready: Final[list[Any]] = []
        self._listed: Final[dict[object, Any]] = {}

    def find_partner(self, item: i64, value: object, take: bool) -> i64:
        key = self._mains.answer(item, value)
        first = self._sides.index.first(key)
        if first is None:
            return NO_ITEM
        partner = self.fetch(first[2], take)
        if partner == NO_ITEM:  # its own way here is closed
            for entry in self._sides.index.others(key):
                partner = self.fetch(entry[2], take)
                if partner != NO_ITEM:
                    break
        return partner

    def choose_main(self, partner: i64) -> i64:
        first = self._mains.index.first(self._sides.answer(partner, self.offered_value))
        return NEXT if first is None else i64(first[2])

    def fits_offered(self, item: i64, value: object) -> bool:
        return bool(self._mains.answer(item, value) == self._sides.answer(self.offered, self.offered_value))

    def hinder(self, item: i64, inquiry: Inquiry) -> None:
        note = self.items.noted(item, self._mains.address)
        inquiry.note(self.cause, note is not None and self._sides.index.first(note.answer) is None)
        inquiry.suspect = self.cause

    def state(self) -> i64:
        return self.passed + self._sides.index.added

    def unite(self, item: i64, partner: i64) -> None:
        self._mains.forget(item)
        self.cause.changed()
        super().unite(item, partner)

    def waiting(self, item: i64, value: object) -> None:
        if item != NO_ITEM:
            self._list(self._mains.add(item, value))
        self.calendar.defer(self)
        super().waiting(item, value)

    def side_waiting(self, item: i64, value: object) -> None:
        if item != NO_ITEM:
            self._list(self._sides.add(item, value))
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
        self.depends_on_item = self.selects = self.wants_waiting = self.overtakes = self.indexes = True
        self.single_file = False

    def _pass_ready(self) -> None:
        while True:
            item = self._first_ready()
            if item == NO_ITEM or self.prev.offer(item, True) == NO_ITEM:
                return

    def _list(self, key: object) -> None:
        first = self._mains.index.first(key)
        if first is None or self._sides.index.first(key) is None:
            return
        listed = self._listed.get(key)
        if listed is None or listed[0] is not first:
            listed = [first, key]  # a tuple would be copied when compiled, and its identity matters
            self._listed[key] = listed
            heappush(self._ready, listed)

    def _first_ready(self) -> i64:
        """The first main item that has a partner and can pass, or `NO_ITEM`."""
        if not self._ready or not (self.next.depends_on_item or self.next.accepts(NO_ITEM, None)):
            return NO_ITEM
        refused = []
        found = NO_ITEM
        while self._ready and found == NO_ITEM:
            listed = self._ready[0]
            first, key = listed[0], listed[1]
            if self._listed.get(key) is not listed:
                heappop(self._ready)
            elif self._mains.index.first(key) is not first or self._sides.index.first(key) is None:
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
