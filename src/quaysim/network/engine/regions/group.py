"""The cores of a group: an entrance that gives each item a token, and exits that take it back."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import Link
from quaysim.resources.engine.causes import Inquiry
from quaysim.resources.engine.pools import PoolCore


@final
class Group(Holder):
    """Measures a region. It holds the tokens of the items inside, and is on no channel itself."""

    def __init__(self, items: Items, label: str, capacity: i64) -> None:
        super().__init__(items, label, capacity)
        self.entrance: Link = self

    def give_token(self, item: i64) -> None:
        self.admit(self.items.give_token(item, self.address))
        if self.watched:
            self.notify("enter", item)

    def reclaim(self, item: i64, lost: bool) -> None:
        items = self.items
        now = self.calendar.now
        token = items.drop_token(item)
        if self.level.value == self.capacity:
            self.calendar.defer(self.entrance)
        self.level.change(now, -1)
        if self.is_consulted:
            self.cause.changed()
        if lost:
            self.lost += 1
        else:
            self.times.record(now - items.since[token])
        items.retire(token)
        if self.watched:
            self.notify("lose" if lost else "leave", item)

    def is_claimed_by(self, item: i64) -> bool:
        token = self.items.token[item]
        while token != NO_ITEM and self.items.place[token] != self.address:
            token = self.items.token[token]
        return token != NO_ITEM


@final
class Entrance(Link):
    def __init__(self, group: Group) -> None:
        super().__init__(group.items, group.label)
        self.group: Final = group

    def accepts(self, item: i64, value: object) -> bool:
        return self.group.level.value < self.group.capacity and self.next.accepts(item, value)

    def put(self, item: i64) -> None:
        self.group.give_token(item)
        self.next.put(item)

    def catch_up(self) -> None:
        self.prev.opened()
        if self.wants_waiting:
            self.next.waiting(NO_ITEM, None)

    def hinder(self, item: i64, inquiry: Inquiry) -> None:
        if self.conditions:
            inquiry.note(self.group.cause, self.group.is_closed())

    def survey(self) -> None:
        self.inherit(self.next)
        self.always_open = self.always_open and self.group.capacity == UNLIMITED
        if self.group.capacity != UNLIMITED:
            self.conditions.append(self.group.cause)


@final
class Exit(Link):
    """Where items give back the tokens of one link, if they hold any. Those made inside do not."""

    def __init__(self, lender: Link) -> None:
        super().__init__(lender.items, lender.label)
        self.lender: Final = lender
        # Set if every item gives back this amount of one pool, and has no token to show for it.
        self.pool: PoolCore | None = None
        self.amount: i64 = 0

    def put(self, item: i64) -> None:
        items = self.items
        if self.pool is not None:
            self.pool.take_units_back(self.amount, max(items.since[item], 0), False)
        elif items.has_cargo:
            self._take_back(item)
        elif (token := items.token[item]) != NO_ITEM and items.place[token] == self.lender.address:
            self.lender.reclaim(item, False)
        self.next.put(item)

    def _take_back(self, item: i64) -> None:
        if self._is_borrower(item):
            self.return_token(item, False)
        if self.items.has_cargo and item in self.items.cargo:
            for member in self.items.cargo[item]:
                self._take_back(member)

    def _is_borrower(self, item: i64) -> bool:
        token = self.items.token[item]
        return token != NO_ITEM and self.items.lender_of(token) == self.lender.address
