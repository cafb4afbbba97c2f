"""The link before a step or a region that needs units of pools. An `Exit` after it gives them back."""

from collections.abc import Callable
from typing import Any, Final, cast, final

from mypy_extensions import i64

from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items
from quaysim.network.engine.line import Ask, is_single_line
from quaysim.network.engine.link import Link
from quaysim.network.engine.pool import Pool, millionths
from quaysim.network.engine.sieve import Sieve
from quaysim.network.engine.stores import Keys


@final
class Claim(Sieve):
    """Lets an item pass once it can have its amount of each pool. An amount is in millionths, or a user's function."""

    def __init__(self, items: Items, label: str, pools: list[Pool], amounts: list[Any]) -> None:
        super().__init__(items, label)
        self.pools: Final = pools
        self.priorities: Keys | None = None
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

    def priority_of(self, item: i64) -> object:
        return None if self.priorities is None else self.priorities.answer(item, False)

    def accepts(self, item: i64) -> bool:
        amounts = self._wanted(item, False)
        probe = self.items.probe
        if probe == self.address:
            self.was_reached = self._next_accepts(item, amounts)
            return True
        fits = self.fits(amounts, False, item)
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
        if self.priorities is not None:
            self.priorities.answer(item, True)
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
        amounts = self._amounts_of(token)
        for position in range(len(amounts)):
            if amounts[position] > 0:
                self.pools[position].give_back(amounts[position], self.items.since[token], lost)
        self.items.retire(token)
        self.pools[0].line.review()

    def forecast(self, item: i64, token: i64, is_over: bool) -> None:
        amounts = self._passing if token == NO_ITEM else self._amounts_of(token)
        if amounts is None:
            return
        if is_over:
            self._undo_credit()
        else:
            self._add_credit(item, amounts, 1)

    def fits(self, amounts: list[int], at_best: bool = False, item: i64 = NO_ITEM) -> bool:
        for position in range(len(amounts)):
            pool = self.pools[position]
            amount: i64 = amounts[position]
            if amount > 0 and pool.used + amount > (pool.largest if at_best else pool.size) + pool.credit(item):
                return False
        return True

    def yields_to(self, ask: Ask, amounts: list[int]) -> bool:
        """Whether a claim for these amounts must wait behind an earlier ask."""
        for position in range(len(amounts)):
            pool = self.pools[position]
            other = ask.claim.amount_of(pool, ask.amounts)
            # Among items that come to one claim, the nodes before it decide, unless that could starve a larger one.
            is_rival = amounts[position] > 0 and other > (
                amounts[position] if ask.claim is self and self.priorities is None else 0
            )
            if is_rival and (not pool.overtake or ask.claim.fits(ask.amounts)):
                return True
        return False

    def _amounts_of(self, token: i64) -> list[int]:
        return cast(list[int], self.items.values[token] if self._varies else self._amounts)

    def lent(self, token: i64, pool: Link) -> i64:
        return self.amount_of(pool, self._amounts_of(token))

    def amount_of(self, pool: Link, amounts: list[int]) -> i64:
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
        return not self._varies and self.priorities is None

    def is_holding_up(self, item: i64) -> bool:
        """Whether this item is known to be refused here, for lack of units or behind an ask that lacks them."""
        line = self.pools[0].line
        for ask in self._asks.values():
            if ask.item == item and not ask.has_lapsed():
                return not self.fits(ask.lacking, True) or (not ask.has_credit and line.is_behind_an_obstacle(ask))
        return not (self._varies or self.fits(self._amounts, True) or self._may_get_credit())

    def has_one_that_fits(self) -> bool:
        return any(self.fits(ask.lacking, True) for ask in self._asks.values() if not ask.has_lapsed())

    def is_closed(self) -> bool:
        return any(not ask.has_lapsed() for ask in self._asks.values())

    def survey(self) -> None:
        super().survey()
        self.picky = self.heeds = True
        self.asks_early = self.priorities is not None

    def _may_get_credit(self) -> bool:
        return any(link.may_free_units() for link in self.links_before())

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
        self._add_credit(item, amounts, -1)
        outer, self._passing = self._passing, amounts
        accepted = self.next.accepts(item)
        self._passing = outer
        self._undo_credit()
        return accepted

    def _add_credit(self, item: i64, amounts: list[int], sign: i64) -> None:
        for position in range(len(amounts)):
            self.pools[position].add_credit(item, sign * amounts[position])

    def _undo_credit(self) -> None:
        for pool in self.pools:
            pool.undo_credit()

    def _key(self, item: i64) -> i64:
        place = self.items.place[item]
        return ~place if is_single_line(self.link_at(place)) else item

    def _check_can_ever_fit(self, item: i64, amounts: list[int]) -> None:
        items = self.items
        for position in range(len(amounts)):
            pool = self.pools[position]
            needed: i64 = amounts[position] + max(-pool.credit(item), 0)
            token = items.claim[item]
            while token != NO_ITEM:
                if items.shared_claim(token) is None:
                    needed += self.link_at(items.place[token]).lent(token, pool)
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
            if pool.credit(item) > 0:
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
        if has_credit:
            ask.has_credit = True
            ask.lacking = [amounts[position] - self.pools[position].credit(item) for position in range(len(amounts))]
        line.add(ask)
