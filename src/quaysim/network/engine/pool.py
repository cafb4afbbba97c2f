"""The cores of pools, and of the claims that items make on them.

A `Claim` stands before a step or a region, and an `Exit` after it. An item that it refuses leaves an `Ask` in the line
of its pools. Nobody says when an ask lapses, so it is checked whenever it would hold up another item.
"""

from collections.abc import Callable
from typing import Any, Final, cast, final

from mypy_extensions import i64

from quaysim.kernel.calendar import Handler
from quaysim.kernel.checks import is_number
from quaysim.network.engine.holder import UNLIMITED, Holder
from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items
from quaysim.network.engine.link import Link
from quaysim.network.engine.queue import Queue
from quaysim.network.engine.sieve import Sieve
from quaysim.network.engine.signal import Signal
from quaysim.network.engine.spread import Spread
from quaysim.stats.meters import ValueMeter

# Amounts are counted in millionths, so that giving back what was taken leaves no rounding error.
UNIT: Final[i64] = 1_000_000
LARGEST_SIZE: Final = 1e12


def millionths(amount: Any) -> i64:
    """An amount as it is counted, or -1 if it cannot be one."""
    if not ((isinstance(amount, (int, float)) or is_number(amount)) and 0 <= amount <= LARGEST_SIZE):
        return -1
    return i64(float(amount) * 1e6 + 0.5)


@final
class Pool(Holder):
    """Its level and times are those of the claims that it has granted. It is on no channel itself."""

    def __init__(self, items: Items, label: str, size: Signal, most: i64, overtake: bool) -> None:
        super().__init__(items, label, UNLIMITED)
        self.overtake: Final = overtake
        self.size: i64 = 0
        self.largest: i64 = most
        self.used: i64 = 0
        # What the item that is being asked about would have given back, less what it would have taken, by then.
        self.credit: i64 = 0
        self.in_use: Final = ValueMeter(items.calendar, True)
        # The size, or what is in use if that is more.
        self.on_hand: Final = ValueMeter(items.calendar, True)
        self.line = Line(items, self)
        self.mark: i64 = 0
        items.has_pools = True
        self._signal: Final = size
        size.listen(self)
        self.signalled()

    def signalled(self) -> None:
        size = millionths(self._signal.value)
        if size < 0:
            raise self.failure(f"its size follows {self._signal.name}, and cannot be {self._signal.value!r}.")
        if self._signal.is_final:
            self.largest = size
        self.resize(size)

    def resize(self, size: i64) -> None:
        """Set the size, in millionths. Claims that it has granted stand."""
        self.size = size
        self._meter()
        self.line.review()

    def take(self, amount: i64) -> None:
        self.used += amount
        self.level.change(self.calendar.now, 1)
        self._meter()

    def give_back(self, amount: i64, since: i64, lost: bool) -> None:
        self.used -= amount
        self.level.change(self.calendar.now, -1)
        if lost:
            self.lost += 1
        else:
            self.times.record(self.calendar.now - since)
        self._meter()

    def is_waiting_for_routine(self) -> bool:
        return self.size < self.largest and self.line.is_anyone_waiting()

    def _meter(self) -> None:
        self.in_use.record(float(self.used) / 1e6)
        on_hand = float(max(self.size, self.used)) / 1e6
        if on_hand != self.on_hand.level:
            self.on_hand.record(on_hand)


@final
class Ask:
    def __init__(self, claim: "Claim", item: i64, amounts: list[int]) -> None:
        items = claim.items
        self.claim: Final = claim
        self.item: Final = item
        self.ticket: Final = items.ticket[item]
        self.place: Final = claim.link_at(items.place[item])
        self.amounts: Final = amounts
        self.is_withdrawn = False
        # On its way here, its item would give back units that count towards these.
        self.has_credit = False
        # Checked in the middle of another item's asking, it may seem to stand although it does not.
        self.doubts: i64 = 0
        self.doubted_at: i64 = -1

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
    """The asks on a set of pools that claims tie together, in the order in which their items began to wait."""

    def __init__(self, items: Items, pool: Pool) -> None:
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
        while position > 0 and self.asks[position - 1].ticket > ask.ticket:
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
        ticket = self._items.ticket[item] or UNLIMITED
        is_holder = self._is_holder(item, True)
        self._rounds += 1
        mark = self._rounds
        for ask in self.asks:
            if ask.ticket >= ticket:
                break
            if ask.has_lapsed() or (ask.doubts > 2 and ask.doubted_at == self._items.calendar.now):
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
        return any(other.ticket < ask.ticket and ask.claim.yields_to(other, ask.amounts) for other in stuck)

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

    def _is_holder(self, item: i64, with_credit: bool) -> bool:
        for pool in self.pools:  # noqa: SIM110 - mypyc compiles a loop better
            if (with_credit and pool.credit > 0) or self._holds(item, pool):
                return True
        return False

    def _waits_for(self, ask: Ask, item: i64, mark: i64) -> bool:
        pools = ask.claim.pools
        for position in range(len(pools)):
            pool = pools[position]
            if pool.used + ask.amounts[position] > pool.size and (pool.credit > 0 or self._holds(item, pool)):
                return True
            if pool.mark == mark and not (ask.has_credit or self._is_holder(ask.item, False)):
                return True
        return False

    def _holds(self, item: i64, pool: Pool) -> bool:
        """Whether units of the pool come back only once this item has moved on."""
        items = self._items
        token = items.claim[item]
        while token != NO_ITEM:
            shared = items.shared_claim(token)
            lender = pool.link_at(items.lender_of(token))
            if shared is not None:
                is_held = self._holds(shared.batch, pool)
            elif isinstance(lender, Claim):
                is_held = lender.amount_of(pool, lender.amounts_of(token)) > 0
            else:
                is_held = isinstance(lender, Spread) and self._holds(items.leader[token], pool)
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


@final
class Claim(Sieve):
    """Lets an item pass once it can have its amount of each pool. An amount is in millionths, or a user's function."""

    def __init__(self, items: Items, label: str, pools: list[Pool], amounts: list[Any]) -> None:
        super().__init__(items, label)
        self.pools: Final = pools
        self.round: i64 = 0
        # The least of each pool that an item which left no ask was refused, if there was one.
        self._owed: list[int] | None = None
        self.was_reached = False
        # The amounts of the item about which the way on is being asked.
        self._passing: list[int] | None = None
        self._amounts: Final = amounts
        self._varies: Final = any(callable(amount) for amount in amounts)
        self.sifts = self._varies and all(pool.overtake for pool in pools)
        # By item or, for a queue of which only the head may leave, by the complement of its address.
        self._asks: Final[dict[int, Ask]] = {}
        for pool in pools:
            pools[0].line.absorb(pool.line)

    def compute(self, item: i64) -> object:
        amounts: list[int] = []
        for pool, wanted in zip(self.pools, self._amounts):  # noqa: B905 - mypyc makes only a plain zip fast
            amounts.append(self._amount(pool, wanted, item) if callable(wanted) else wanted)
        return amounts

    def accepts(self, item: i64) -> bool:
        amounts = self._wanted(item, False)
        probe = self.items.probe
        if probe == self.address:
            self.was_reached = self._next_accepts(item, amounts)
            return True
        fits = self.fits(amounts)
        accepted = fits and self._next_accepts(item, amounts)
        if probe != NOWHERE:
            return accepted
        line = self.pools[0].line
        if accepted and (len(line.asks) == 0 or line.is_turn_of(self, item, amounts)):
            return True
        if not fits:
            self._check_can_ever_fit(item, amounts)
            self.shut_for = item
        self._note_refusal(item, amounts)
        return False

    def put(self, item: i64) -> None:
        self._grant(item)
        self.next.put(item)

    def grant_if_it_fits(self, item: i64) -> bool:
        fits = self.fits(self._wanted(item, False))
        if fits:
            self._grant(item)
        return fits

    def _grant(self, item: i64) -> None:
        items = self.items
        amounts = self._wanted(item, True)
        token = items.create(self.address, 0)
        items.place[token], items.since[token] = self.address, self.calendar.now
        if self._varies:
            items.set_value(token, amounts)
        items.add_claim(item, token)
        for position in range(len(amounts)):
            if amounts[position] > 0:
                self.pools[position].take(amounts[position])
        self.pools[0].line.note_grant()

    def reclaim(self, item: i64, lost: bool) -> None:
        token = self.items.drop_claim(item)
        amounts = self.amounts_of(token)
        for position in range(len(amounts)):
            if amounts[position] > 0:
                self.pools[position].give_back(amounts[position], self.items.since[token], lost)
        self.items.retire(token)
        self.pools[0].line.review()

    def forecast(self, token: i64, is_over: bool) -> None:
        amounts = self._passing if token == NO_ITEM else self.amounts_of(token)
        if amounts is not None:
            self._credit(amounts, -1 if is_over else 1)

    def fits(self, amounts: list[int], at_best: bool = False) -> bool:
        for position in range(len(amounts)):
            pool = self.pools[position]
            amount: i64 = amounts[position]
            if amount > 0 and pool.used + amount > (pool.largest if at_best else pool.size) + pool.credit:
                return False
        return True

    def yields_to(self, ask: Ask, amounts: list[int]) -> bool:
        """Whether a claim for these amounts must wait behind an earlier ask."""
        for position in range(len(amounts)):
            pool = self.pools[position]
            other = ask.claim.amount_of(pool, ask.amounts)
            # Among items that come to one claim, the nodes before it decide, unless that could starve a larger one.
            is_rival = amounts[position] > 0 and other > (amounts[position] if ask.claim is self else 0)
            if is_rival and (not pool.overtake or ask.claim.fits(ask.amounts)):
                return True
        return False

    def amounts_of(self, token: i64) -> list[int]:
        return cast(list[int], self.items.values[token] if self._varies else self._amounts)

    def amount_of(self, pool: Pool, amounts: list[int]) -> i64:
        for position in range(len(amounts)):
            if self.pools[position] is pool:
                return amounts[position]
        return 0

    def retry(self) -> None:
        if self.next.picky or self.next.heeds or self.next.accepts(NO_ITEM):
            self.opened()
            if self.next.heeds:
                self.next.waiting(NO_ITEM)

    def settle_debt(self) -> None:
        line, owed = self.pools[0].line, self._owed
        if owed is not None and (line.has_seen_credit or self.fits(owed)):
            self._owed = None
            self.retry()
        else:
            line.owed.append(self)

    def can_shut(self) -> bool:
        return not self._varies

    def is_holding_up(self, item: i64) -> bool:
        """Whether this item is known to be refused here, for lack of units or behind an ask that lacks them."""
        for ask in self._asks.values():
            if ask.item == item and not (ask.has_lapsed() or ask.has_credit):
                return not self.fits(ask.amounts, True) or self.pools[0].line.is_behind_an_obstacle(ask)
        return False

    def has_one_that_fits(self) -> bool:
        return any(self.fits(ask.amounts, True) for ask in self._asks.values() if not ask.has_lapsed())

    def is_closed(self) -> bool:
        return any(not ask.has_lapsed() for ask in self._asks.values())

    def survey(self) -> None:
        super().survey()
        self.picky = self.heeds = True

    def _wanted(self, item: i64, leaving: bool) -> list[int]:
        return cast(list[int], self.answer(item, leaving) if self._varies else self._amounts)

    def _amount(self, pool: Pool, function: Callable[[Any], object], item: i64) -> i64:
        value = self.items.value(item)
        answer = self.call(function, value)
        amount = millionths(answer)
        if amount < 0:
            raise self.failure(f"{value!r:.200} needs {answer!r:.200} of {pool.label!r}. Give a number of at least 0.")
        if amount > pool.largest:
            raise self.failure(
                f"{value!r:.200} needs {answer} of {pool.label!r}, which never has more than"
                f" {float(pool.largest) / 1e6:g}. Make the pool larger, or send such items another way."
            )
        return amount

    def _next_accepts(self, item: i64, amounts: list[int]) -> bool:
        if not self.next.picky:
            return self.next.accepts(item)
        self._credit(amounts, -1)
        outer, self._passing = self._passing, amounts
        accepted = self.next.accepts(item)
        self._passing = outer
        self._credit(amounts, 1)
        return accepted

    def _credit(self, amounts: list[int], sign: i64) -> None:
        for position in range(len(amounts)):
            self.pools[position].credit += sign * amounts[position]

    def _key(self, item: i64) -> i64:
        place = self.items.place[item]
        return ~place if is_single_line(self.link_at(place)) else item

    def _check_can_ever_fit(self, item: i64, amounts: list[int]) -> None:
        items = self.items
        for position in range(len(amounts)):
            pool = self.pools[position]
            needed: i64 = amounts[position] + max(-pool.credit, 0)
            token = items.claim[item]
            while token != NO_ITEM:
                lender = self.link_at(items.lender_of(token))
                if isinstance(lender, Claim) and items.shared_claim(token) is None:
                    needed += lender.amount_of(pool, lender.amounts_of(token))
                token = items.claim[token]
            if needed > max(pool.largest, amounts[position]) and pool.largest > 0 and amounts[position] > 0:
                raise self.failure(
                    f"{items.value(item)!r:.200} needs {float(needed) / 1e6:g} of {pool.label!r}, with what it holds"
                    f" for the subnetworks around, but there are never more than {float(pool.largest) / 1e6:g}. Make"
                    " the pool larger, or claim less."
                )

    def _note_refusal(self, item: i64, amounts: list[int]) -> None:
        line = self.pools[0].line
        has_credit = False
        for pool in self.pools:
            if pool.credit > 0:
                has_credit = line.has_seen_credit = True
        if self.items.ticket[item] == 0:  # if it is going to wait, it will be asked about again
            owed = self._owed
            if owed is None:
                line.owed.append(self)
            self._owed = list(map(min, owed, amounts)) if owed is not None and self._varies else amounts
            return
        key = self._key(item)
        older = self._asks.get(key)
        if older is not None:
            if older.ticket == self.items.ticket[item]:
                return
            older.is_withdrawn = True
        self._asks[key] = ask = Ask(self, item, amounts)
        ask.has_credit = has_credit
        line.add(ask)
