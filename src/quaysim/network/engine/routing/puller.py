"""An input that takes items when it wants them."""

from mypy_extensions import i64

from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import Link
from quaysim.resources.engine.causes import Cause, Inquiry


class Puller(Link):
    def __init__(self, items: Items, label: str) -> None:
        super().__init__(items, label)
        self.is_looking = False
        # The item that was last seen, as it would arrive. Only a puller that depends on the item keeps it.
        self.seen: object = None
        self._caught: i64 = NO_ITEM
        self.conditions.append(Cause(self, label))

    def look(self, chosen: i64) -> i64:
        """The item that `take` would get, or `NO_ITEM`."""
        if self.is_looking:
            return NO_ITEM
        self.is_looking = True
        item = self.prev.offer(chosen, False)
        self.is_looking = False
        return item

    def take(self, chosen: i64) -> i64:
        if self.is_looking:
            return NO_ITEM
        self.is_looking = True
        self._caught = NO_ITEM
        self.prev.offer(chosen, True)
        self.is_looking = False
        return self._caught

    def accepts(self, item: i64, value: object) -> bool:
        if not self.is_looking:
            return self.wants_unasked(item, value)
        if self.depends_on_item:
            self.seen = self.items.shown(item, value)
            return self.suits(self.seen)
        return True

    def explain(self, item: i64, inquiry: Inquiry) -> None:
        inquiry.note(self.conditions[0], True)

    def put(self, item: i64) -> None:
        if self.is_looking:
            self.is_looking = False
            self._caught = item
        else:
            self.take_unasked(item)

    def suits(self, value: object) -> bool:
        return True

    def wants_unasked(self, item: i64, value: object) -> bool:
        return False

    def take_unasked(self, item: i64) -> None:
        raise self.failure("an item was sent to an input that pulls.")
