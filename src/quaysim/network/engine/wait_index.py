"""Waiting items by a key, so that the first with some key is found without looking at the others."""

from heapq import heapify, heappop, heappush
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.network.engine.link import Link

# A waiting item: its rank in its queue, its ticket, and the item. The entry is stale once the ticket has changed.
Listing = Any

_FIRST_PURGE: Final[i64] = 1024


@final
class WaitIndex:
    def __init__(self, owner: Link) -> None:
        self.added: i64 = 0
        self._owner: Final = owner
        self._items: Final = owner.items
        self._heaps: dict[object, list[Listing]] = {}
        self._until_purge: i64 = _FIRST_PURGE

    def add(self, item: i64, key: object) -> None:
        items = self._items
        entry = self._owner.link_at(items.place[item]).rank(item), items.ticket[item], item
        heappush(self._heaps.setdefault(key, []), entry)
        self.added += 1
        self._until_purge -= 1
        if self._until_purge == 0:
            self._purge()

    def first(self, key: object) -> Listing:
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

    def drop_first(self, key: object) -> None:
        heappop(self._heaps[key])

    def others(self, key: object) -> list[Listing]:
        return sorted([entry for entry in self._heaps[key][1:] if self._is_current(entry)])

    def firsts(self) -> list[int]:
        """The first item of each key, in their order."""
        entries = [self.first(key) for key in list(self._heaps)]
        return [entry[2] for entry in sorted([entry for entry in entries if entry is not None])]

    def count(self, key: object) -> i64:
        return len({entry[2] for entry in self._heaps.get(key, []) if self._is_current(entry)})

    def clear(self) -> None:
        self._heaps.clear()

    def _is_current(self, entry: Listing) -> bool:
        ticket: i64 = entry[1]
        item: i64 = entry[2]
        return self._items.ticket[item] == ticket

    def _purge(self) -> None:
        """Drop the entries of items that have left, whose keys may never be asked for again."""
        kept: dict[object, list[Listing]] = {}
        self._until_purge = _FIRST_PURGE
        for key, heap in self._heaps.items():
            current = [entry for entry in heap if self._is_current(entry)]
            if current:
                heapify(current)
                kept[key] = current
                self._until_purge += len(current)
        self._heaps = kept
