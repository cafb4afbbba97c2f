"""The order in which claims on pools are served.

An item that a `Claim` refuses leaves an `Ask` in the line of its pools. Nobody says when an ask lapses, so it is
checked whenever it would hold up another item.
"""

from typing import TYPE_CHECKING, Final, cast, final

from mypy_extensions import i64

from quaysim.kernel.calendar import Handler
from quaysim.kernel.core import UNLIMITED
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items
from quaysim.network.engine.link import Link
from quaysim.network.engine.queue import Queue
from quaysim.network.engine.spread import Spread

if TYPE_CHECKING:
    from quaysim.network.engine.claim import Claim
    from quaysim.network.engine.pool import Pool


@final
class Ask:
    def __init__(self, claim: "Claim", item: i64, amounts: list[int]) -> None:
        items = claim.items
        self.claim: Final = claim
        self.item: Final = item
        self.ticket: Final = items.ticket[item]
        self.place: Final = claim.link_at(items.place[item])
        self.amounts: Final = amounts
        self.priority: Final = claim.priority_of(item)
        self.is_withdrawn = False
        # On its way here, its item would give back units that count towards these, and leave so many to be found.
        self.has_credit = False
        self.lacking = amounts
        # Checked in the middle of another item's asking, it may seem to stand although it does not.
        self.doubts: i64 = 0
        self.doubted_at: i64 = -1

    def precedes(self, priority: object, ticket: i64) -> bool:
        """Whether it goes before another. Those with no priority, which is None, come after all that have one."""
        if priority is not self.priority:
            if priority is None or self.priority is None:
                return priority is None
            if self.claim.is_lower(self.priority, priority):
                return True
            if self.claim.is_lower(priority, self.priority):
                return False
        return self.ticket < ticket

    def has_lapsed(self) -> bool:
        return self.is_withdrawn or self.claim.items.ticket[self.item] != self.ticket

    def stands(self) -> bool:
        """Whether the item would go on now, if only it got its units."""
        place, claim, items = self.place, self.claim, self.claim.items
        if self.has_lapsed() or (is_single_line(place) and cast(Queue, place).store.head() != self.item):
            return False
        was_comparing, items.is_comparing = items.is_comparing, True
        items.probe, claim.was_reached = claim.address, False
        place.next.accepts(self.item)
        items.probe, items.is_comparing = NOWHERE, was_comparing
        return claim.was_reached


def is_single_line(place: Link) -> bool:
    return isinstance(place, Queue) and not place.next.overtakes


@final
class Line(Handler):
    """The asks on a set of pools that claims tie together, by priority and then by when their items began to wait."""

    def __init__(self, items: Items, pool: "Pool") -> None:
        super().__init__()
        self.pools: Final[list[Pool]] = [pool]
        self.asks: list[Ask] = []
        self._purge_at: i64 = 0
        # Claims that have refused an item which left no ask, as it was not waiting anywhere.
        self.owed: list[Claim] = []
        self.has_seen_credit = False
        self._items: Final = items
        # The asks that have held up an item since the last review.
        self._obstacles: Final[list[Ask]] = []
        self._lookout: Lookout | None = None
        self._rounds: i64 = 0
        items.calendar.add(self)

    def absorb(self, other: "Line") -> None:
        if other is not self:
            for pool in other.pools:
                pool.line = self
            self.pools.extend(other.pools)

    def add(self, ask: Ask) -> None:
        position = len(self.asks)
        while position > 0 and ask.precedes(self.asks[position - 1].priority, self.asks[position - 1].ticket):
            position -= 1
        self.asks.insert(position, ask)
        if len(self.asks) > 2 * self._purge_at + 1024:
            self.review()

    def review(self) -> None:
        if self.asks or self.owed:
            self._items.calendar.defer(self)

    def note_grant(self) -> None:
        if self._obstacles:
            self.review()

    def catch_up(self) -> None:
        self._obstacles.clear()
        self._rounds += 1
        this_round = self._rounds
        self._purge()
        position = 0
        while position < len(self.asks) and self._has_units():  # asks may be added on the way
            ask = self.asks[position]
            position += 1
            claim = ask.claim
            if claim.round != this_round and not ask.has_lapsed() and (ask.has_credit or claim.fits(ask.amounts)):
                claim.round = this_round
                claim.retry()
        if self.owed and self._has_units():
            owed, self.owed = self.owed, []
            for claim in owed:
                claim.settle_debt()

    def is_turn_of(self, claim: "Claim", item: i64, amounts: list[int]) -> bool:
        """Whether no earlier ask goes first. One that cannot be met until this item has moved on does not."""
        priority, ticket = claim.priority_of(item), self._items.ticket[item] or UNLIMITED
        is_holder = self._is_holder(item)
        self._rounds += 1
        mark = self._rounds
        for ask in self.asks:
            if not ask.precedes(priority, ticket):
                break
            if ask.item == item or ask.has_lapsed() or (ask.doubts > 2 and ask.doubted_at == self._items.calendar.now):
                continue
            if is_holder and self._waits_for(ask, item, mark):
                for pool in ask.claim.pools:
                    pool.mark = mark
            elif claim.yields_to(ask, amounts) and ask.stands():
                self._watch(ask)
                return False
        return True

    def is_anyone_waiting(self) -> bool:
        return any(not ask.has_lapsed() for ask in self.asks)

    def holds_up(self, places: list[Holder]) -> bool:
        return any(ask.place in places and not (ask.has_lapsed() or ask.claim.fits(ask.amounts)) for ask in self.asks)

    def is_behind_an_obstacle(self, ask: Ask) -> bool:
        stuck = [other for other in self._obstacles if not other.claim.fits(other.amounts, True)]
        return any(
            other.precedes(ask.priority, ask.ticket) and ask.claim.yields_to(other, ask.amounts) for other in stuck
        )

    def check_obstacles(self) -> None:
        for ask in self._obstacles:
            if not ask.stands():
                now = self._items.calendar.now
                ask.doubts, ask.doubted_at = ask.doubts + 1 if ask.doubted_at == now else 1, now
                self._obstacles.clear()
                self.review()
                return

    def _purge(self) -> None:
        lapsed = 0
        while lapsed < len(self.asks) and self.asks[lapsed].has_lapsed():
            lapsed += 1
        if len(self.asks) - lapsed > self._purge_at:
            self.asks = [ask for ask in self.asks if not ask.has_lapsed()]
            self._purge_at = 2 * len(self.asks) + 16
        elif lapsed > 0:
            del self.asks[:lapsed]

    def _has_units(self) -> bool:
        """False only if no ask can be met, as every one would need a unit."""
        return len(self.pools) > 1 or self.pools[0].used < self.pools[0].size or self.has_seen_credit

    def _is_holder(self, item: i64) -> bool:
        for pool in self.pools:  # noqa: SIM110 - mypyc compiles a loop better
            if pool.credit(item) > 0 or self._holds(item, pool):
                return True
        return False

    def _waits_for(self, ask: Ask, item: i64, mark: i64) -> bool:
        pools = ask.claim.pools
        for position in range(len(pools)):
            pool = pools[position]
            if pool.used + ask.amounts[position] > pool.size and (pool.credit(item) > 0 or self._holds(item, pool)):
                return True
            if pool.mark == mark and not (ask.has_credit or self._is_holder(ask.item)):
                return True
        return False

    def _holds(self, item: i64, pool: "Pool") -> bool:
        """Whether units of the pool come back only once this item has moved on."""
        items = self._items
        token = items.claim[item]
        while token != NO_ITEM:
            shared = items.shared_claim(token)
            lender = pool.link_at(items.lender_of(token))
            if shared is not None:
                is_held = self._holds(shared.batch, pool)
            elif isinstance(lender, Spread):
                is_held = self._holds(items.leader[token], pool)
            else:
                is_held = lender.lent(token, pool) > 0
            if is_held:
                return True
            token = items.claim[token]
        return items.has_cargo and any(self._holds(member, pool) for member in items.cargo.get(item, []))

    def _watch(self, ask: Ask) -> None:
        if ask not in self._obstacles:
            self._obstacles.append(ask)
        if self._lookout is None:
            self._lookout = Lookout(self)
            self._items.calendar.poll(self._lookout)


@final
class Lookout(Handler):
    """An ask may cease to stand by any event, and those that it held up must then go on."""

    def __init__(self, line: Line) -> None:
        super().__init__()
        self._line: Final = line

    def catch_up(self) -> None:
        self._line.check_obstacles()
