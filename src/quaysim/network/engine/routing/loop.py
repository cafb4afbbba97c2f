"""The core of a connection. Every loop has one, so this is where loops that take no time are caught."""

from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import InstantCounter
from quaysim.kernel.errors import listing
from quaysim.network.engine.items import Items
from quaysim.network.engine.link import Link

_MOST_PASSES: Final[i64] = 100_000
_MORE_PER_ITEM: Final[i64] = 100
# How long the loop is watched, to learn which nodes are on it.
_PASSES_WATCHED: Final[i64] = 1_000


@final
class LoopGuard(Link):
    def __init__(self, items: Items, label: str, departures: Callable[[], dict[str, int]]) -> None:
        super().__init__(items, label)
        self._departures: Final = departures
        self._passes: Final = InstantCounter()
        self._arrived: i64 = 0
        self._allowed: i64 = 0
        self._departed: dict[str, int] = {}

    def put(self, item: i64) -> None:
        if self._passes.add(self.calendar.now) >= _MOST_PASSES:
            self._check()
        self.count(item)
        self.next.put(item)

    def _check(self) -> None:
        passes = self._passes.count
        if passes == _MOST_PASSES:
            self._arrived = self.items.arrived
            self._allowed = _MOST_PASSES + _MORE_PER_ITEM * self.items.alive + 2 * self.items.counted
        elif self.items.arrived != self._arrived:  # a loop would have kept new items from coming
            self._passes.count = 0
        elif passes == self._allowed:
            self._departed = self._departures()
        elif passes == self._allowed + _PASSES_WATCHED:
            on_loop = [label for label, count in self._departures().items() if count > self._departed[label]]
            raise self.failure(
                f"items keep going round a loop that takes no time, through {listing(on_loop)}. Give one of its"
                " nodes a time above zero, or let the items leave it."
            )
