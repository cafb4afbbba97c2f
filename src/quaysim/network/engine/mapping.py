"""The cores of a map and a split, which change an item as it passes."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import Link
from quaysim.resources.engine.causes import Inquiry


@final
class MapCore(Link):
    def __init__(self, items: Items, label: str, function: Callable[[Any], object]) -> None:
        super().__init__(items, label)
        self._function: Final = function

    def compute(self, item: i64, value: object) -> object:
        outcome = self.call(self._function, self.items.shown(item, value))
        return value if outcome is None else outcome

    def accepts(self, item: i64, value: object) -> bool:
        return self.next.accepts(item, self.answer(item, value) if self.depends_on_item else None)

    def put(self, item: i64) -> None:
        self.passed += 1
        if self.watched:
            self.notify("enter", item)
        self.items.set_value(item, self.last_answer(item))
        if self.watched:
            self.notify("leave", item)
        self.next.put(item)

    def waiting(self, item: i64, value: object) -> None:
        if self.indexes and item != NO_ITEM:
            self.next.waiting(item, self.answer(item, value))
        else:
            self.next.waiting(NO_ITEM, None)


@final
class Split(Link):
    def __init__(self, items: Items, label: str, function: Callable[[Any], object]) -> None:
        super().__init__(items, label)
        self._function: Final = function
        # The `SplitOutlet`, set when it has been made.
        self.side: Link = self.next

    def compute(self, item: i64, value: object) -> object:
        parts = self.call(self._function, self.items.shown(item, value))
        if not isinstance(parts, (tuple, list)) or len(parts) != 2:
            raise self.failure(f"its function gave {parts!r:.200}, but it must give a pair: (main item, side item).")
        return parts

    def accepts(self, item: i64, value: object) -> bool:
        main, side = self.next, self.side.next
        if not (
            (main.depends_on_item or main.accepts(NO_ITEM, None))
            and (side.depends_on_item or side.accepts(NO_ITEM, None))
        ):
            return False
        if not self.depends_on_item:
            return True
        parts: Any = self.answer(item, value)
        return (not main.depends_on_item or main.accepts(item, parts[0])) and (
            not side.depends_on_item or side.accepts(item, parts[1])
        )

    def put(self, item: i64) -> None:
        items = self.items
        if self.watched:
            self.notify("enter", item)
        parts: Any = self.last_answer(item)
        extra = items.create(self.address, self.passed)
        self.passed += 1
        items.set_value(item, parts[0])
        items.set_value(extra, parts[1])
        # The side item had no row while its way was asked about, so the answers were noted on the main item.
        items.notes[extra] = items.notes[item]
        items.since[extra] = items.since[item]
        if self.watched:
            self.notify("split", item, extra)
            self.notify("leave", item)
        if self.depends_on_item:
            items.doubt_claims(item)
        self.next.put(item)
        self.side.next.put(extra)

    def waiting(self, item: i64, value: object) -> None:
        if self.indexes and item != NO_ITEM:
            parts: Any = self.answer(item, value)
            self.next.waiting(item, parts[0])
        else:
            self.remind(self.next)
        self.remind(self.side.next)

    def hinder(self, item: i64, inquiry: Inquiry) -> None:
        self.side.next.explain(item, inquiry)

    def opened(self) -> None:
        self.prev.opened()
        self.remind(self.side.next)

    def remind(self, way: Link) -> None:
        """One way has opened, so what waits before the split may now be had along the other."""
        if way.wants_waiting:
            way.waiting(NO_ITEM, None)

    def ways_on(self) -> list[Link]:
        return [self.next, self.side]

    def survey_senders(self) -> None:
        self.listens = True

    def survey(self) -> None:
        super().survey()
        side = self.side
        self.always_open = self.always_open and side.always_open
        self.depends_on_item = self.depends_on_item or side.depends_on_item
        self.selects = self.selects or side.selects
        self.wants_waiting = self.wants_waiting or side.wants_waiting
        self.dead_end = self.dead_end or side.dead_end


@final
class SplitOutlet(Link):
    """Where calls up the chain from the side of a split come in. Items go past it."""

    def __init__(self, split: Split) -> None:
        super().__init__(split.items, split.label)
        self.split: Final = split
        self.prev = split

    def hinder(self, item: i64, inquiry: Inquiry) -> None:
        self.split.next.explain(item, inquiry)

    def opened(self) -> None:
        self.split.prev.opened()
        self.split.remind(self.split.next)
