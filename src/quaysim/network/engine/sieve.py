"""Links that let only some items pass, which may then overtake the others; and the one that makes a queue a gate."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import ANY, NEXT, Link
from quaysim.resources.engine.variables import Variable


class Sieve(Link):
    def __init__(self, items: Items, label: str) -> None:
        super().__init__(items, label)
        # It looks past the head of a queue.
        self.sifts = False
        # It wants to know of the items that wait even while its way on is closed.
        self.asks_early = False
        # Items that have begun to wait, each followed by its ticket. Often only they need be tried.
        self._fresh: list[int] = []
        self._owes_look = False
        self._owes_all = False

    def waiting(self, item: i64) -> None:
        if item == NO_ITEM or not self.sifts:
            self._owes_look = True
        else:
            self._fresh.append(item)
            self._fresh.append(self.items.ticket[item])
        self.calendar.defer(self)
        if self.next.heeds:
            self.next.waiting(item)

    def opened(self) -> None:
        self.prev.opened()
        while self.sifts and self.offer(ANY, True) != NO_ITEM:
            self.prev.opened()

    def offer(self, chosen: i64, send: bool) -> i64:
        if not (self.asks_early or self.next.picky or self.next.accepts(NO_ITEM)):
            return NO_ITEM
        return self.prev.offer(ANY if self.sifts and chosen < 0 else chosen, send)

    def catch_up(self) -> None:
        owes_look, self._owes_look = self._owes_look, False
        # It only looks at first, as `opened` may itself lead to another call of `waiting`.
        if self._owes_all or (owes_look and self.offer(NEXT, False) != NO_ITEM):
            self._owes_all = False
            self._fresh.clear()
            self.opened()
        elif self._fresh:
            fresh, self._fresh = self._fresh, []
            for position in range(0, len(fresh), 2):
                if self.items.ticket[fresh[position]] == fresh[position + 1]:
                    self.offer(fresh[position], True)

    def reopen(self) -> None:
        """Its own condition may have eased. Those that pull from it must hear of that too."""
        self._owes_all = True
        self.calendar.defer(self)
        if self.next.heeds:
            self.next.waiting(NO_ITEM)

    def has_condition(self) -> bool:
        return True

    def survey(self) -> None:
        self.inherit(self.next)
        self.always_open = False
        if self.sifts:
            self.picky = self.heeds = self.overtakes = True


@final
class Barrier(Sieve):
    """Open while all its signals are true or, with a test, for the items that pass it."""

    def __init__(self, items: Items, label: str, signals: list[Variable], test: Callable[..., Any] | None) -> None:
        super().__init__(items, label)
        self.sifts = test is not None
        self._signals: Final = signals
        self._test: Final = test
        self._has_refused = False
        self._has_changed = False

    def accepts(self, item: i64) -> bool:
        if self.is_closed() if self._test is None else not self._passes(item):
            self._has_refused = True
            return False
        return self.next.accepts(item)

    def put(self, item: i64) -> None:
        self.next.put(item)
        if self.sifts and self.prev.has_blocked():  # the test may look at what this item has changed
            self.signalled()

    def signalled(self) -> None:
        self._has_changed = True
        self.calendar.defer(self)

    def catch_up(self) -> None:
        if self._has_changed:
            self._has_changed = False
            if self._has_refused and self.prev.has_blocked():
                self._has_refused = False
                self.reopen()
        super().catch_up()

    def is_closed(self) -> bool:
        return self._test is None and not all(signal.value for signal in self._signals)

    def awaits_background(self) -> bool:
        return self._has_refused and self.prev.has_blocked()

    def start(self) -> None:
        for signal in self._signals:
            signal.listen(self)

    def _passes(self, item: i64) -> bool:
        assert self._test is not None
        try:
            return bool(self._test(self.items.value(item), *[signal.value for signal in self._signals]))
        except BaseException as error:
            self.blame(error)
            raise
