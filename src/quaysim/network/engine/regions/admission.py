"""The link before a step or a region that needs resources. An `Exit` after it gives them back.

An item makes its claim when it is first asked about, and stays where it is. When the claim's turn has come, the item is
asked for again, and it takes the resources as it passes.
"""

from collections.abc import Callable
from typing import Any, Final, cast, final

from mypy_extensions import i64

from quaysim.network.engine.holder import Holder
from quaysim.network.engine.holding.queue import Queue
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import ANY, Link, links_before
from quaysim.network.engine.mapping import Split
from quaysim.network.engine.regions.group import Exit
from quaysim.network.engine.regions.item_claims import OF_A_CLAIM, Door, ItemClaim, Work, claim_of, claims_held
from quaysim.network.engine.regions.queue_head import QueueHead
from quaysim.network.engine.regions.shortage import Shortage
from quaysim.network.engine.stores import Fifo, priority_of
from quaysim.resources.engine.amounts import NO_AMOUNT, in_units, millionths
from quaysim.resources.engine.causes import Inquiry
from quaysim.resources.engine.claims import HELD, WAITING, Need, ResourceCore
from quaysim.resources.engine.pools import PoolCore
from quaysim.resources.engine.units import UnitPool


@final
class Requirement:
    """What each item needs of one resource. The amount is in millionths, or a user's function."""

    def __init__(
        self, resource: ResourceCore, amount: Any, wish: Callable[[Any], object] | None, is_late: bool = False
    ) -> None:
        self.resource: Final = resource
        self.amount: Final = amount
        self.wish: Final = None if is_late else wish
        # A wish that has no say in whether a claim fits is asked for only when that is granted.
        self.late_wish: Final = wish if is_late else None
        self.varies: Final = self.wish is not None or callable(amount)


@final
class Admission(Door):
    def __init__(self, items: Items, label: str, requirements: list[Requirement]) -> None:
        super().__init__(items, label)
        self.requirements: Final = requirements
        self.resources: Final = [requirement.resource for requirement in requirements]
        self.priority: Callable[[Any], object] | None = None
        self.preempts = False
        # Whether an item may be served while one before it cannot be, such as a ship that needs less water.
        self.is_selective = False
        # Whether the step after it can pause, and so can wait inside for what has been lost on the way in.
        self.can_wait_inside = False
        # The admissions of the regions around it. An item gives back all else that it holds on its way here.
        self.enclosing: list[Link] = []
        # Whether items give back or take units of the same resources on their way here, as between two steps that need
        # one crane. A claim then counts those units in its `credit`.
        self.has_credit = False
        self._owes_recount = False
        # Whether every item that waits before it is announced by name, and is not held up by anything between.
        self.hears_all = False
        self.conditions.extend([resource.cause for resource in self.resources])
        self._varies = any(requirement.varies for requirement in requirements)
        # Where all items need the same amount of one plain pool, that pool and that amount.
        self._pool: PoolCore | None = None
        self._amount: i64 = 0
        # Whether nobody will ask who holds what it grants, or take that away. It then only counts the units.
        self.is_anonymous = False
        # Whether items hold its units for just as long as they are in the step after it, and so need no token.
        self._is_timed_by_step = False
        self._head: QueueHead | None = None
        self.shortage: Shortage | None = None
        # Whether what an item is granted depends on the moment, so that it is settled as the item passes.
        self.settles_late = any(type(resource) is not PoolCore for resource in self.resources)
        self._has_late_wishes = any(requirement.late_wish is not None for requirement in requirements)
        self._way_is_clear = False
        self._spare: ItemClaim | None = None
        self._pending: i64 = 0
        self._latest: ItemClaim | None = None
        # For each holder before it, the links between that have conditions.
        self._ways: dict[int, list[Link]] = {}
        items.has_claims = True

    def compute(self, item: i64, value: object) -> object:
        """The priority, and then the amount and the wish for each resource."""
        value = self.items.shown(item, value)
        answers: list[object] = [None]
        for requirement in self.requirements:
            amount = requirement.amount
            answers.append(self._amount_for(requirement, value) if callable(amount) else amount)
            answers.append(None if requirement.wish is None else self.call(requirement.wish, value))
        if self.priority is not None:
            answers[0] = priority_of(self, self.priority, value)
        return answers

    def accepts(self, item: i64, value: object) -> bool:
        if self._head is not None:
            return self._head.may_go(item)
        pool = self._pool
        is_plain = pool is not None and pool.line.first is None and pool.size - pool.used >= self._amount
        if is_plain and (self._way_is_clear or self.next.accepts(item, value)):
            return True
        if item == NO_ITEM:
            return self.next.accepts(item, value)
        claim = self.pending_claim(item) or self._attach(self._new_claim(item))
        claim.is_doubted = False
        if self._varies:
            self._fill(claim, self.answer(item, value))
        if self.has_credit:
            self._count_credit(claim)
        is_open = self._way_is_clear or not self.is_way_closed()
        if is_open and claim.is_grantable() and (self._way_is_clear or self.next.accepts(item, value)):
            return True
        if not claim.is_enrolled:
            claim.is_enrolled, claim.since = True, self._ready_since(item)
            claim.enrol()
            if self.may_nest:
                self._check_can_ever_fit(claim)
        return False

    def put(self, item: i64) -> None:
        if not self.is_anonymous:
            self._grant(item)
        else:
            if self._head is None:
                self._lend_units(item)
            else:
                self._head.go(item)
            if not self._is_timed_by_step:
                self.items.give_token(item, self.address)
        self.next.put(item)

    def _lend_units(self, item: i64) -> None:
        items, pool = self.items, self._pool
        assert pool is not None
        waited: i64 = 0
        if items.since[item] != self.calendar.now:
            waited = pool.cause.use_up_wait(items.identity[item])
        pool.lend_units(self._amount, waited)
        claim = None if self._pending == 0 else self.pending_claim(item)
        if claim is not None:
            self.forget(claim)

    def _grant(self, item: i64) -> None:
        claim = self._claim_to_take(item)
        if not self.settles_late or claim.fits_in_turn():
            claim.take()
            claim.use_up_waits()
        elif self.can_wait_inside:
            claim.since = self.calendar.now
            claim.enrol()
        else:
            raise self.failure(
                "what an item needs was taken while it was on its way in. A hook or a function has changed it at the"
                " same moment; have it use sim.after(0, ...) to do that."
            )
        self.items.add_token(item, claim.token)

    def reclaim(self, item: i64, lost: bool) -> None:
        items, pool = self.items, self._pool
        token = items.drop_token(item)
        if pool is None or items.since[token] == OF_A_CLAIM:
            self.give_back(cast(ItemClaim, items.values[token]), lost)
        else:
            pool.take_units_back(self._amount, items.since[token], lost)
            items.retire(token)

    def hinder(self, item: i64, inquiry: Inquiry) -> None:
        claim = self.pending_claim(item)
        if self.shortage is not None:
            self.shortage.explain(inquiry)
        elif claim is not None:
            claim.explain(inquiry)
        # A link before this one has refused the item, so it has no claim yet.
        elif not self._varies:
            claim = self._new_claim(item)
            if self.has_credit:
                self._count_credit(claim)
            claim.explain(inquiry)
            self._recycle(claim)
        inquiry.suspect = inquiry.suspect or self.conditions[0]

    # For an item that is inside a node already.

    def admit_initial(self, item: i64, units: dict[ResourceCore, list[Any]]) -> bool:
        """Grant an item that starts in the region what it needs, with these of pools' own units, if that fits."""
        if self._pool is not None and self._is_timed_by_step:
            self._pool.lend_units(self._amount, 0)
            return self._pool.room() >= 0
        claim = self._claim_to_take(item)
        pools = [pool for pool in self.resources if isinstance(pool, UnitPool) and pool in units]
        if not claim.fits():
            return False
        for pool in pools:
            pool.earmarked = [unit for unit in pool.free if unit.entity in units[pool]]
            if len(pool.earmarked) < len(units[pool]):
                return False
        claim.take()
        self.items.add_token(item, claim.token)
        return not any(pool.earmarked for pool in pools)

    def lend(self, item: i64, work: Work) -> None:
        """Make a claim for work on an item that stays where it is. `work.has_loan()` says whether it was granted."""
        claim = work.loan = self._claim_to_take(item)
        claim.work = work
        if not claim.request(None if claim.first is None else claim.first.priority):
            self._check_can_ever_fit(claim)

    def give_back(self, claim: ItemClaim, lost: bool) -> None:
        claim.work = None
        claim.release(lost)
        self._recycle(claim)

    # For its claims.

    def invite(self, claim: ItemClaim) -> None:
        if not (self.sifts and self._is_sent_out_of_turn(claim.item)):
            invited, self.items.invited = self.items.invited, claim.item
            self.prev.opened()
            self.items.invited = invited
        if self.next.wants_waiting:
            self.next.waiting(NO_ITEM, None)

    def _is_sent_out_of_turn(self, item: i64) -> bool:
        chosen = item if self._waits_in_order(item) or self.resources[0].chooses else ANY
        return self.items.ticket[item] != 0 and self.prev.offer(chosen, True) != NO_ITEM

    def would_come(self, claim: ItemClaim, resource: ResourceCore) -> bool:
        item = claim.item
        if claim.is_doubted or self.items.ticket[item] == 0:
            return False
        way = self._way_from(self.items.place[item])
        if self._way_is_clear and not way:
            return True
        inquiry = Inquiry(resource, False)
        for link in way:
            link.hinder(item, inquiry)
        self.next.explain(item, inquiry)
        return len(inquiry.lacking) == 0

    def is_unconditional(self, claim: ItemClaim) -> bool:
        """Whether nothing but this claim can keep its item from coming."""
        return claim.work is not None or (self._way_is_clear and not self._way_from(self.items.place[claim.item]))

    def goes_by_line(self, claim: ItemClaim, need: Need, earlier: Need) -> bool:
        """The nodes before it decide among its items, unless that could starve a larger claim."""
        if self.priority is not None:
            return True
        if self.sifts:
            return self._waits_in_order(claim.item)
        return earlier.amount > need.amount or need.wish is not None

    def forget(self, claim: ItemClaim) -> None:
        self._detach(claim)
        claim.release()
        self._recycle(claim)

    def pending_claim(self, item: i64) -> ItemClaim | None:
        if self._pending == 0:
            return None if self._head is None else self._head.claim_of(item)
        latest = self._latest
        if latest is not None and latest.item == item and latest.is_pending:
            return latest
        claim = self.items.pending[item]
        while claim is not None and cast(ItemClaim, claim).door is not self:
            claim = claim.next_pending
        return cast(ItemClaim | None, claim)

    # As a link.

    def lacks_only_units(self) -> bool:
        """For one whose items all need the same: whether they lack that, while the way on is open."""
        for requirement in self.requirements:
            if requirement.resource.room() < requirement.amount:
                return self.next.accepts(NO_ITEM, None)
        return False

    def waiting(self, item: i64, value: object) -> None:
        if self.sifts and not (item == NO_ITEM and self.hears_all):
            super().waiting(item, value)
        elif self.next.wants_waiting:
            self.next.waiting(item, value)

    def try_fresh(self, item: i64) -> None:
        self.prev.offer(item, True)

    def opened(self) -> None:
        if self.sifts and not self.hears_all:
            super().opened()
            return
        self.prev.opened()
        if not self.sifts:
            return
        # Reviewing the lines for an invitation would lead to that same invitation again, for ever.
        if self.items.invited == NO_ITEM:
            for resource in self.resources:
                resource.changed()
        elif self.pending_claim(self.items.invited) is not None:
            self._is_sent_out_of_turn(self.items.invited)

    def credit_changed(self) -> None:
        self._owes_recount = True
        self.calendar.defer(self)

    def catch_up(self) -> None:
        if self._owes_recount:
            self._owes_recount = False
            self.prev.opened()
        super().catch_up()

    def is_closed(self) -> bool:
        return self._pending > 0 and self.prev.has_blocked()

    def survey(self) -> None:
        super().survey()
        self._varies = self._varies or self.priority is not None
        self.depends_on_item, self.takes_any_order = True, self.takes_any_order or self.is_selective
        self.selects = self.selects or self._varies or self.has_credit
        self._way_is_clear = self.next.always_open
        if (
            len(self.requirements) == 1
            and not (self._varies or self.has_credit)
            and type(self.resources[0]) is PoolCore
        ):
            self._pool, self._amount = self.resources[0], self.requirements[0].amount
        self.is_anonymous = self.is_anonymous and self._amount > 0 and not self.can_wait_inside
        if self.is_anonymous:
            self.typical = ItemClaim(self, Need(self.resources[0], self._amount))
            cast(Need, self.typical.first).state = HELD
        around = [resource for door in self.enclosing for resource in cast(Admission, door).resources]
        self.may_nest = self.has_credit or self.next is self or any(each in around for each in self.resources)

    def serve_head_of(self, queue: Queue) -> None:
        """Its pool is all that items in this queue can wait for. If they all need the same, that is done cheaply."""
        store, pool, way = queue.store, self._pool, self.next
        is_plain = self.is_anonymous and not (self.may_nest or way.depends_on_item or way.wants_waiting)
        if is_plain and pool is not None and isinstance(store, Fifo):
            self._head = QueueHead(self, store, pool, self._amount)
            self.depends_on_item, queue.gives_tickets = False, True

    def time_by_step(self, way_out: Exit) -> None:
        """Its items never wait, or are lost, between here and there."""
        if self.is_anonymous:
            self._is_timed_by_step, way_out.pool, way_out.amount = True, self._pool, self._amount

    # Claims.

    def _new_claim(self, item: i64) -> ItemClaim:
        claim = self._spare
        if claim is None:
            claim = ItemClaim(self, self._new_needs())
        else:
            self._spare, claim.next_spare = claim.next_spare, None
        claim.item = item
        if self.settles_late:
            holder = None if self.items.ticket[item] == 0 else self.link_at(self.items.place[item])
            claim.ready_since = holder.ready_since(item) if isinstance(holder, Holder) else self.calendar.now
        ticket = self.items.ticket[item] or self.calendar.new_ticket()
        need = claim.first
        while need is not None:
            need.ticket, need.preempts = ticket, self.preempts
            need = need.sibling
        return claim

    def _new_needs(self) -> Need:
        first: Need | None = None
        for requirement in reversed(self.requirements):
            need = Need(requirement.resource, 0 if callable(requirement.amount) else requirement.amount)
            need.sibling, first = first, need
        assert first is not None
        return first

    def _recycle(self, claim: ItemClaim) -> None:
        claim.is_enrolled = False
        if self._varies:
            claim.answers = None
        claim.next_spare, self._spare = self._spare, claim

    def _attach(self, claim: ItemClaim) -> ItemClaim:
        pending = self.items.pending
        claim.next_pending, claim.is_pending = pending[claim.item], True
        pending[claim.item] = self._latest = claim
        self._pending += 1
        return claim

    def _detach(self, claim: ItemClaim) -> None:
        other = self.items.pending[claim.item]
        if other is claim:
            self.items.pending[claim.item] = claim.next_pending
        else:
            while other is not None and other.next_pending is not claim:
                other = other.next_pending
            assert other is not None
            other.next_pending = claim.next_pending
        claim.next_pending, claim.is_pending, claim.is_doubted = None, False, False
        self._pending -= 1

    def _claim_to_take(self, item: i64) -> ItemClaim:
        claim = self.pending_claim(item)
        if claim is None:
            claim = self._new_claim(item)
        else:
            self._detach(claim)
        if self._varies or self.priority is not None:
            self._fill(claim, self.last_answer(item))
        if self._has_late_wishes:
            self._wish_late(claim)
        need = claim.first if self.has_credit else None
        while need is not None:  # it has given back by now what it was going to
            need.credit, need.returning = 0, None
            need = need.sibling
        return claim

    def _wish_late(self, claim: ItemClaim) -> None:
        for requirement in self.requirements:
            need = claim.need_of(requirement.resource)
            if requirement.late_wish is not None and need is not None:
                need.wish = self.call(requirement.late_wish, self.items.value(claim.item))

    def _fill(self, claim: ItemClaim, answers: Any) -> None:
        if claim.answers is answers:
            return
        claim.answers = answers
        need, position = claim.first, 1
        while need is not None:
            if need.state == WAITING:
                claim.leave_line(need)
            need.priority, need.amount, need.wish = answers[0], answers[position], answers[position + 1]
            if need.wish is not None:
                need.resource.prepare(need)
            need, position = need.sibling, position + 2
        if claim.is_enrolled:
            claim.refile()

    def _amount_for(self, requirement: Requirement, value: object) -> i64:
        answer = self.call(requirement.amount, value)
        amount = millionths(answer)
        if amount == NO_AMOUNT:
            label = requirement.resource.label
            raise self.failure(f"{value!r:.200} needs {answer!r:.200} of {label!r}. Give a number of at least 0.")
        return amount

    def _count_credit(self, claim: ItemClaim) -> None:
        held: list[ItemClaim] = []
        claims_held(self.items, claim.item, held, {})
        taken = [cast(Admission, door).pending_claim(claim.item) for door in self.enclosing]
        # An item that has a pending claim on an enclosing region is on a loop: it leaves that region before it comes in
        # again.
        staying = [door for door, outer in zip(self.enclosing, taken, strict=True) if outer is None]
        need, has_changed = claim.first, False
        while need is not None:
            found = [other.held_need(need.resource) for other in held if other.door not in staying]
            returning = [other for other in found if other is not None]
            credit: i64 = sum([other.amount for other in returning])
            for outer in taken:
                before = None if outer is None else outer.need_of(need.resource)
                credit -= 0 if before is None else before.amount
            has_changed = has_changed or credit != need.credit
            need.credit, need.returning = credit, returning or None
            need = need.sibling
        if has_changed and claim.is_enrolled:
            claim.refile()

    def _check_can_ever_fit(self, claim: ItemClaim) -> None:
        items, need = self.items, claim.first
        while need is not None:
            pool = need.resource
            needed, token = need.amount - need.credit, items.token[claim.item]
            while token != NO_ITEM:
                other = claim_of(items, token)
                held = None if other is None else other.held_need(pool)
                needed, token = needed + (0 if held is None else held.amount), items.token[token]
            if isinstance(pool, PoolCore) and 0 < need.amount <= pool.largest < needed:
                raise claim.refusal(
                    pool,
                    f"needs {in_units(needed):g} of {pool.label!r}, with what it holds for the subnetworks around, but"
                    f" there are never more than {in_units(pool.largest):g}. Make the pool larger, or claim less.",
                )
            need = need.sibling

    def _ready_since(self, item: i64) -> i64:
        is_waiting = self.items.ticket[item] != 0
        return cast(Holder, self.link_at(self.items.place[item])).ready_since(item) if is_waiting else self.calendar.now

    def _waits_in_order(self, item: i64) -> bool:
        holder = self.link_at(self.items.place[item]) if self.items.ticket[item] != 0 else None
        return not isinstance(holder, Queue) or isinstance(holder.store, Fifo)

    def _way_from(self, place: i64) -> list[Link]:
        way = self._ways.get(place)
        if way is None:
            way = self._ways[place] = []
            onward = links_before(self)
            link = onward.get(self.link_at(place), self)
            while link is not self:
                if isinstance(link, Split):  # its other way must be open too
                    way.append(link if onward[link] is link.next else link.side)
                elif link.conditions:
                    way.append(link)
                link = onward[link]
        return way
