"""An item's claim on the resources that a step or a region needs, and what the item holds already."""

from typing import Final, cast, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import Calendar
from quaysim.network.engine.filter import Filter
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.holding.unbatcher import Unbatcher
from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items, PendingClaim, SharedToken
from quaysim.network.engine.link import Link
from quaysim.resources.engine.causes import NOBODY
from quaysim.resources.engine.claims import HELD, WAITING, Claim, Need, ResourceCore

# In place of a time, it marks a token whose value is an `ItemClaim`.
OF_A_CLAIM: Final[i64] = -1


class Work(Claim):
    """What is done with an item's claim and can pause, such as a job at a server. It may be a claim too."""

    def __init__(self, calendar: Calendar, first: Need | None) -> None:
        super().__init__(calendar, first)
        self.loan: ItemClaim | None = None

    def advance(self) -> None:
        """Something that it needs has come or gone: go on, or stop."""
        raise NotImplementedError

    def lets_loan_go(self, reason: i64) -> bool:
        return False

    def lose_loan(self, reason: i64) -> None:
        """Units of its loan are being taken from it."""

    def has_loan(self) -> bool:
        loan = self.loan
        return loan is None or (loan.down == 0 and not loan.is_waiting())


class Door(Filter):
    """What a claim needs of the link that has made it."""

    def __init__(self, items: Items, label: str) -> None:
        super().__init__(items, label)
        # Where units are only counted, tokens have no claim of their own. This one stands for any of them.
        self.typical: ItemClaim | None = None
        # Whether an item may come to it that holds some of its resources already.
        self.may_nest = False

    def is_way_closed(self) -> bool:
        """Whether the way on is known to be closed to all items."""
        way = self.next
        return not (way.always_open or way.depends_on_item or way.wants_waiting or way.accepts(NO_ITEM, None))

    def invite(self, claim: "ItemClaim") -> None:
        """Have the item come, as its claim can be granted."""
        raise NotImplementedError

    def would_come(self, claim: "ItemClaim", resource: ResourceCore) -> bool:
        raise NotImplementedError

    def goes_by_line(self, claim: "ItemClaim", need: Need, earlier: Need) -> bool:
        """Whether the line decides between two claims that were both made here."""
        raise NotImplementedError

    def forget(self, claim: "ItemClaim") -> None:
        raise NotImplementedError


@final
class ItemClaim(PendingClaim):
    """It is used again for one item after another. While it is granted, the item has its `token`, whose value it is."""

    def __init__(self, door: Door, first: Need) -> None:
        super().__init__(door.calendar, first)
        self.door: Final = door
        self.items: Final = door.items
        self.item: i64 = NO_ITEM
        self.token: Final = door.items.create(door.address, 0)
        self.items.alive -= 1
        self.items.place[self.token], self.items.values[self.token] = door.address, self
        self.items.since[self.token] = OF_A_CLAIM
        # What the user's functions have said of the item.
        self.answers: object = None
        # Since when the item has been ready to come. It is kept only for resources other than plain pools.
        self.ready_since: i64 = 0
        self.is_pending = False
        self.is_enrolled = False
        # Set once the item is inside the step, if that can pause.
        self.work: Work | None = None
        self.next_spare: ItemClaim | None = None

    def subject(self) -> object:
        at_hand = self.items.at_hand
        value = self.items.value(self.item)
        self.items.at_hand = at_hand
        return value

    def identity(self) -> object:
        return self.items.identity[self.item]

    def asked_at(self) -> i64:
        return self.ready_since

    def followers(self, most: i64) -> list[tuple[object, object, int]]:
        items, at_hand = self.items, self.items.at_hand
        holder = self.door.link_at(items.place[self.item]) if self.work is None else None
        found: list[tuple[object, object, int]] = []
        if isinstance(holder, Holder):
            for item in holder.waiting_items(most):
                if items.pending[item] is None:
                    found.append((items.value(item), items.identity[item], holder.ready_since(item)))
        items.at_hand = at_hand
        return found

    def is_at_hand(self) -> bool:
        return self.items.at_hand == self.item

    def refusal(self, resource: ResourceCore, problem: str) -> Exception:
        return self.door.failure(f"{self.subject()!r:.200} {problem}")

    def withdraw(self) -> None:
        self.door.forget(self)

    def proceed(self) -> None:
        if self.work is None:
            self.door.invite(self)
        else:
            self.take()
            self.work.advance()

    def is_ready(self, resource: ResourceCore) -> bool:
        return self.work is not None or self.door.would_come(self, resource)

    def is_shut_out(self) -> bool:
        return self.work is None and self.door.is_way_closed()

    def yields_to(self, need: Need, earlier: Need) -> bool:
        other = earlier.claim
        if not isinstance(other, ItemClaim):
            return True
        if other.door is not self.door or other.work is not None or self.work is not None:
            return other.item != self.item
        return self.door.goes_by_line(self, need, earlier)

    def is_holder(self) -> bool:
        return self.items.token[self.item] != NO_ITEM or self.items.has_cargo

    def holds(self, resource: ResourceCore) -> bool:
        return is_held_by_item(self.door, self.item, resource)

    def holds_own(self, resource: ResourceCore) -> bool:
        return (self.door.may_nest or self.items.has_cargo) and self.holds(resource)

    def waited_for(self, resource: ResourceCore) -> i64:
        """The ledger of the node that the item has just left has put that on the cause."""
        if self.work is not None:
            return self.calendar.now - self.since
        cause = resource.cause
        return cause.waited if cause.waiter == self.items.identity[self.item] else i64(0)

    def use_up_waits(self) -> None:
        need = self.first
        while need is not None:
            need.resource.cause.use_up_wait(NOBODY)
            need = need.sibling

    def pause(self) -> None:
        if self.work is not None:
            self.work.advance()

    def resume(self) -> None:
        if self.work is not None:
            self.work.advance()

    def is_finished(self) -> bool:
        return self.work is not None and self.work.is_finished()

    def gives_way(self, reason: i64) -> bool:
        return self.work is not None and self.work.lets_loan_go(reason)

    def displace(self, need: Need, reason: i64) -> None:
        assert self.work is not None
        self.suspend(need)
        self.work.lose_loan(reason)

    def refile(self) -> None:
        """Its amounts or credits have changed while it was being asked about, which nobody else need hear of."""
        need = self.first
        while need is not None:
            if need.state == WAITING:
                self.leave_line(need)
            if need.amount > 0:
                self.join_line(need)
            need = need.sibling

    def fits_in_turn(self) -> bool:
        """Settle what it is granted as it passes. If it can, it leaves to earlier claims what they could use."""
        return self.is_grantable() or self.fits()

    def held_need(self, resource: ResourceCore) -> Need | None:
        need = self.need_of(resource)
        return need if need is not None and need.state == HELD else None


def is_held_by_item(link: Link, item: i64, resource: ResourceCore) -> bool:
    """Whether some of the resource comes back only once this item has moved on."""
    items = link.items
    token = items.token[item]
    while token != NO_ITEM:
        shared, claim = items.shared_token(token), claim_of(items, token)
        if shared is not None:
            is_held = is_held_by_item(link, shared.batch, resource)
        elif claim is not None:
            is_held = claim.held_need(resource) is not None
        else:  # a part holds what its whole does
            is_held = isinstance(link.link_at(items.place[token]), Unbatcher) and is_held_by_item(
                link, items.leader[token], resource
            )
        if is_held:
            return True
        token = items.token[token]
    return items.has_cargo and any(is_held_by_item(link, member, resource) for member in items.cargo.get(item, []))


def claim_of(items: Items, token: i64) -> ItemClaim | None:
    if items.since[token] == OF_A_CLAIM:
        return cast(ItemClaim, items.values[token])
    lender = None if items.place[token] == NOWHERE else items.calendar.handler(items.place[token])
    return lender.typical if isinstance(lender, Door) else None


def claims_held(items: Items, item: i64, found: list[ItemClaim], shares: dict[SharedToken, int]) -> None:
    """List the claims that the item and its cargo hold, and that nobody else has a share in."""
    token = items.token[item]
    while token != NO_ITEM:
        shared = items.shared_token(token)
        claim = claim_of(items, token if shared is None else shared.token)
        if shared is not None:
            shares[shared] = shares.get(shared, 0) + 1
        while shared is not None and shares[shared] == shared.members:  # it may stand for a share in turn
            shared = items.shared_token(shared.token)
            if shared is not None:
                shares[shared], claim = shares.get(shared, 0) + 1, claim_of(items, shared.token)
        if shared is None and claim is not None:
            found.append(claim)
        token = items.token[token]
    for member in items.cargo.get(item, []) if items.has_cargo else []:
        claims_held(items, member, found, shares)
