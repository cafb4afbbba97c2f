"""The cores of a group: a match that gives each item a token, and splits that take it back."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.network.engine.holder import UNLIMITED, Holder
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import Link
from quaysim.network.engine.match import Match
from quaysim.network.engine.queue import Queue


@final
class Group(Holder):
    """Measures a region. It holds the tokens of the items inside, and is on no channel itself."""

    def __init__(self, items: Items, label: str, size: i64, tokens: Queue) -> None:
        super().__init__(items, label, UNLIMITED)
        self.size: Final = size
        self.tokens: Final = tokens

    def claim(self, item: i64, token: i64) -> None:
        self.items.add_claim(item, token)
        self.items.since[token] = self.calendar.now
        self.admit(token)
        if self.watched:
            self.notify("enter", item)

    def unclaim(self, item: i64, lost: bool) -> i64:
        """Take the token from an item that has this group's as its innermost."""
        items = self.items
        now = self.calendar.now
        token = items.drop_claim(item)
        self.level.change(now, -1)
        if lost:
            self.lost += 1
        else:
            self.times.record(now - items.since[token])
        if self.watched:
            self.notify("lose" if lost else "leave", item)
        return token

    def reclaim(self, item: i64, lost: bool) -> None:
        self.tokens.put(self.unclaim(item, lost))

    def is_claimed_by(self, item: i64) -> bool:
        token = self.items.claim[item]
        while token != NO_ITEM and self.items.place[token] != self.address:
            token = self.items.claim[token]
        return token != NO_ITEM


@final
class Entrance(Match):
    def __init__(self, group: Group) -> None:
        super().__init__(group.items, group.label, None)
        self.group: Final = group

    def accepts(self, item: i64) -> bool:
        if self.group.tokens.level.value == 0 and not self.is_offered:
            self.is_starved = True
            return False
        return self.next.accepts(item)

    def unite(self, item: i64, partner: i64) -> None:
        self.group.claim(item, partner)

    def waiting(self, item: i64) -> None:
        self.next.waiting(item)

    def survey(self) -> None:
        self.inherit(self.next)
        self.always_open = self.always_open and self.group.size == UNLIMITED


@final
class Exit(Link):
    """Where items give back the tokens of one link, if they hold any. Those made inside do not."""

    def __init__(self, lender: Link) -> None:
        super().__init__(lender.items, lender.label)
        self.lender: Final = lender

    def accepts(self, item: i64) -> bool:
        if not (self.picky and self._is_borrower(item)):
            return self.next.accepts(item)
        token = self.items.drop_claim(item)
        self.lender.forecast(token, False)
        accepted = self.next.accepts(item)
        self.lender.forecast(token, True)
        self.items.add_claim(item, token)
        return accepted

    def put(self, item: i64) -> None:
        self._take_back(item)
        self.next.put(item)

    def _take_back(self, item: i64) -> None:
        if self._is_borrower(item):
            self.lender.reclaim(item, False)
        if self.items.has_cargo and item in self.items.cargo:
            for member in self.items.cargo[item]:
                self._take_back(member)

    def _is_borrower(self, item: i64) -> bool:
        token = self.items.claim[item]
        return token != NO_ITEM and self.items.place[token] == self.lender.address
