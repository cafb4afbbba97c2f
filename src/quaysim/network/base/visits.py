"""The items that a node written in Python holds."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from quaysim.kernel.errors import RunError
from quaysim.network.engine.scripted import Script

T = TypeVar("T")


class Visit(Generic[T]):
    """One item's stay in a node. It keeps items apart that are equal, and carries their identity and age along."""

    __slots__ = ("_held", "_item", "is_offered", "row", "since")

    def __init__(self, held: "HeldItems", row: int) -> None:
        self._held = held
        self._item: T = held.script.items.value(row)  # type: ignore[assignment]
        self.row = row
        self.is_offered = False
        self.since: float = held.script.calendar.scale.number(held.script.calendar.now)
        """When the item entered the node."""

    @property
    def item(self) -> T:
        """The item. Set it to send something else on in its place."""
        return self._item

    @item.setter
    def item(self, item: Any) -> None:
        self._held.script.items.set_value(self._held.row_of(self), item)
        self._item = item

    def __repr__(self) -> str:
        return f"Visit({self._item!r}, since={self.since})"


class HeldItems:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.visits: dict[int, Visit[Any]] = {}
        self.on_departure: list[Callable[[], object]] = []

    def begin(self, row: int, event: str = "enter") -> Visit[Any]:
        visit: Visit[Any] = Visit(self, row)
        self.visits[row] = visit
        if self.script.watched:
            self.script.notify(event, row)
        return visit

    def end(self, row: int) -> Visit[Any]:
        for function in self.on_departure:
            function()
        return self.visits.pop(row)

    def create(self, item: object) -> Visit[Any]:
        return self.begin(self.script.create(item), "emit")

    def discard(self, visit: Visit[Any], lost: bool) -> None:
        row = self.row_of(visit)
        self.end(row)
        self.script.discard(row, bool(lost))

    def row_of(self, visit: Visit[Any]) -> int:
        """The row of an item that is still in this node's hands."""
        if not isinstance(visit, Visit):
            raise RunError(f"{self.script.where()}: {visit!r:.200} is not a visit. Pass the visit, not its item.")
        if self.visits.get(visit.row) is not visit or visit.is_offered:
            raise RunError(
                f"{self.script.where()}: {visit!r:.200} is not in this node's hands. Send, offer or discard each"
                " visit once, from the node that received it."
            )
        return visit.row
