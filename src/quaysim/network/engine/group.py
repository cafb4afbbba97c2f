"""The cores of a group: an entrance that gives each item a token, and exits that take it back."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.kernel.core import UNLIMITED
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import Link


@final
class Group(Holder):
    """Measures a region. It holds the tokens of the items inside, and is on no channel itself."""

    def __init__(self, items: Items, label: str, capacity: i64) -> None:
        super().__init__(items, label, capacity)
        self.entrance: Link = self

    def claim(self, item: i64) -> None:
        items = self.items
        token = items.create(self.address, 0)
        items.add_claim(item, token)
        items.since[token] = self.calendar.now
        self.admit(token)
        if self.watched:
            self.notify("enter", item)

    def reclaim(self, item: i64, lost: bool) -> None:
        items = self.items
        now = self.calendar.now
        token = items.drop_claim(item)
        if self.level.value == self.capacity:
            self.calendar.defer(self.entrance)
        self.level.change(now, -1)
        if lost:
            self.lost += 1
        else:
            self.times.record(now - items.since[token])
        items.retire(token)
        if self.watched:
            self.notify("lose" if lost else "leave", item)

    def is_claimed_by(self, item: i64) -> bool:
        token = self.items.claim[item]
        while token != NO_ITEM and self.items.place[token] != self.address:
            token = self.items.claim[token]
        return token != NO_ITEM


@final
class Entrance(Link):
    def __init__(self, group: Group) -> None:
        super().__init__(group.items, group.label)
        self.group: Final = group

    def accepts(self, item: i64) -> bool:
        return self.group.level.value < self.group.capacity and self.next.accepts(item)

    def put(self, item: i64) -> None:
        self.group.claim(item)
        self.next.put(item)

    def catch_up(self) -> None:
        self.prev.opened()
        if self.heeds:
            self.next.waiting(NO_ITEM)

    def has_condition(self) -> bool:
        return True

    def survey(self) -> None:
        self.inherit(self.next)
        self.always_open = self.always_open and self.group.capacity == UNLIMITED


@final
class Exit(Link):
    """Where items give back the tokens of one link, if they hold any. Those made inside do not."""

    def __init__(self, lender: Link) -> None:
        super().__init__(lender.items, lender.label)
        self.lender: Final = lender

    def accepts(self, item: i64) -> bool:
        if not (self.picky and self.items.has_pools):
            return self.next.accepts(item)
        items = self.items
        dropped: list[int] = []
        self._pretend(item, item, dropped)
        is_passing = len(dropped) == 0
        if is_passing:  # it may be going through the whole region in no time
            self.lender.forecast(item, NO_ITEM, False)
        accepted = self.next.accepts(item)
        if is_passing:
            self.lender.forecast(item, NO_ITEM, True)
        while dropped:
            token: i64 = dropped.pop()
            items.add_claim(dropped.pop(), token)
            shared = items.shared_claim(token)
            if shared is None:
                self.lender.forecast(item, token, True)
            else:
                shared.members += 1
        return accepted

    def put(self, item: i64) -> None:
        self._take_back(item)
        self.next.put(item)

    def may_free_units(self) -> bool:
        return self.lender.has_condition()

    def _take_back(self, item: i64) -> None:
        if self._is_borrower(item):
            self.return_token(item, False)
        if self.items.has_cargo and item in self.items.cargo:
            for member in self.items.cargo[item]:
                self._take_back(member)

    def _pretend(self, asker: i64, item: i64, dropped: list[int]) -> None:
        """Do what `_take_back` would, in a way that can be undone. It lists each item, followed by its token."""
        items = self.items
        if self._is_borrower(item):
            token = items.drop_claim(item)
            dropped.append(item)
            dropped.append(token)
            shared = items.shared_claim(token)
            if shared is None:
                self.lender.forecast(asker, token, False)
            else:
                shared.members -= 1
                if shared.members == 0:
                    self._pretend(asker, shared.batch, dropped)
        if items.has_cargo and item in items.cargo:
            for member in items.cargo[item]:
                self._pretend(asker, member, dropped)

    def _is_borrower(self, item: i64) -> bool:
        token = self.items.claim[item]
        return token != NO_ITEM and self.items.lender_of(token) == self.lender.address
