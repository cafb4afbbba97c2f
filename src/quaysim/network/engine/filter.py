"""The base of the links that let only some items pass, which may then overtake the others."""

from mypy_extensions import i64

from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import ANY, NEXT, Link


class Filter(Link):
    def __init__(self, items: Items, label: str) -> None:
        super().__init__(items, label)
        # Whether it takes any waiting item that suits it, and not only the head of the queue.
        self.sifts = False
        # Items that have begun to wait, each followed by its ticket. Often only they need be tried.
        self._fresh: list[int] = []
        self._owes_look = False
        self._owes_all = False

    def waiting(self, item: i64, value: object) -> None:
        if item == NO_ITEM or not self.sifts:
            self._owes_look = True
        else:
            self._fresh.append(item)
            self._fresh.append(self.items.ticket[item])
        self.calendar.defer(self)
        if self.next.wants_waiting:
            self.next.waiting(item, value)

    def opened(self) -> None:
        self.prev.opened()
        while self.sifts and self.offer(ANY, True) != NO_ITEM:
            self.prev.opened()

    def offer(self, chosen: i64, send: bool) -> i64:
        if not (self.next.depends_on_item or self.next.accepts(NO_ITEM, None)):
            return NO_ITEM
        return self.prev.offer(ANY if self.sifts and chosen < 0 else chosen, send)

    def catch_up(self) -> None:
        owes_look, self._owes_look = self._owes_look, False
        # Look without sending, as `opened` may lead to another call of `waiting` and so back here for ever.
        if self._owes_all or (owes_look and self.offer(NEXT, False) != NO_ITEM):
            self._owes_all = False
            self._fresh.clear()
            self.opened()
        elif self._fresh:
            fresh, self._fresh = self._fresh, []
            for position in range(0, len(fresh), 2):
                if self.items.ticket[fresh[position]] == fresh[position + 1]:
                    self.try_fresh(fresh[position])

    def try_fresh(self, item: i64) -> None:
        self.offer(item, True)

    def reopen(self) -> None:
        """Its own condition may have eased. Those that pull from it must hear of that too."""
        self._owes_all = True
        self.calendar.defer(self)
        if self.next.wants_waiting:
            self.next.waiting(NO_ITEM, None)

    def survey(self) -> None:
        self.inherit(self.next)
        self.always_open = False
        if self.sifts:
            self.depends_on_item = self.selects = self.wants_waiting = self.overtakes = True
