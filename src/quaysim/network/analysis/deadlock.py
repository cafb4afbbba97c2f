"""Finding items that block each other for good.

A deadlock never clears, so it is enough to look now and then between events, which costs the engine nothing. A holder
is live if it may yet let an item go. Liveness spreads from those with work in hand; a cycle of blocked holders that it
never reaches is a deadlock. Where the future is unknown, as behind a user's node, it counts as live.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import cast

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import DeadlockError, listing
from quaysim.network.base.context import BuildContext
from quaysim.network.base.node import Node
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.holding.cargo import Batch
from quaysim.network.engine.holding.outbox import Handoff
from quaysim.network.engine.holding.queue import Queue
from quaysim.network.engine.holding.unbatcher import Unbatcher
from quaysim.network.engine.holding.waiting import WaitingRoom
from quaysim.network.engine.items import NO_ITEM
from quaysim.network.engine.jobs.process_step import ProcessStep
from quaysim.network.engine.jobs.transport import Carrying
from quaysim.network.engine.link import Link
from quaysim.network.engine.mapping import Split
from quaysim.network.engine.regions.admission import Admission
from quaysim.network.engine.regions.group import Entrance, Group
from quaysim.network.engine.regions.item_claims import ItemClaim
from quaysim.network.engine.routing.ends import DeadEndCore
from quaysim.network.engine.routing.fork import FixedFork, ForkCore
from quaysim.network.engine.routing.match import MatchCore, MatchSide
from quaysim.network.engine.scripted import Script, ScriptOutlet
from quaysim.network.engine.sources.arrival import Arrival
from quaysim.network.engine.stores import Fifo, Tokens
from quaysim.network.engine.worker import Worker
from quaysim.network.nodes.subnetwork import Subnetwork
from quaysim.processes.deadlock import awaited_by, mark_shared, needs_all, with_place
from quaysim.processes.engine.process import Process
from quaysim.resources.engine.claims import WAITING, Need, ResourceCore
from quaysim.resources.engine.pools import PoolCore
from quaysim.resources.engine.process_claims import Grant, ProcessClaim
from quaysim.resources.engine.waits import Wait

# In a larger network the check is made less often, so that its share of the time stays the same.
_HOLDERS_PER_CHECK = 25
_MOST_NAMED = 3

# What can be waited for. A resource is live if some of it may yet be given back.
Party = Holder | ResourceCore | Wait | ProcessClaim


class DeadlockWatch:
    def __init__(self, nodes: Sequence[Node], context: BuildContext) -> None:
        self._holders = [
            link for link in context.links if isinstance(link, Queue | Worker) and not _counts_tokens(link)
        ]
        # For what takes tokens back (a group, a pool, an item that waits for its parts), who may hold them.
        self._regions: dict[Party, list[Holder]] = defaultdict(list)
        for node in nodes:
            inner = [holder for other in getattr(node, "nodes", ()) for holder in other._wiring.holders]
            for lender in node._lenders if isinstance(node, Subnetwork) else (node._wiring.core, *_claims(node)):
                if isinstance(lender, Admission):
                    for resource in lender.resources:
                        self._regions[resource] += inner or node._wiring.holders
                elif isinstance(lender, Group):
                    self._regions[lender] += inner
                elif isinstance(lender, Unbatcher):
                    self._regions[lender] += [lender.parts, *inner]
        # Members of a batch hold their claims while it is in a node that only knows the batch.
        for link in context.links:
            if isinstance(link, Batch):
                for holders in self._regions.values():
                    holders += [link] if link.members in holders else []
        self._left: dict[Holder, int] = {}
        self._calls = 0

    @staticmethod
    def is_needed(nodes: Iterable[Node]) -> bool:
        return any(node._may_deadlock or _claims(node) for node in nodes)

    def check(self, final: bool) -> None:
        self._calls += 1
        if not final and self._calls % (1 + len(self._holders) // _HOLDERS_PER_CHECK):
            return
        before, self._left = (
            self._left,
            {holder: holder.times.count for holder in self._holders if _is_held_up(holder)},
        )
        stalled = [holder for holder, left in self._left.items() if final or before.get(holder) == left]
        is_spent = bool(stalled) and final and stalled[0].calendar.is_spent()
        liveness = _Liveness(self._regions, is_spent)
        cycle = liveness.cycle_among(stalled)
        claims = tuple(each for each in liveness.stuck() if isinstance(each, ProcessClaim) and not each.is_in_with)
        if cycle and claims and not is_spent:
            liveness = _Liveness(self._regions, is_spent)
            mark_shared(claims)
            cycle = liveness.cycle_among(stalled)
        if cycle:
            raise self._failure(cycle, [each for each in liveness.stuck() if isinstance(each, Process)])

    def _failure(self, cycle: list[Holder], processes: list[Process]) -> DeadlockError:
        calendar = cycle[0].calendar
        since = max(time for holder in cycle for time in _waiting_since(holder))
        first = min(range(len(cycle)), key=lambda position: cycle[position].address)
        labels = [repr(holder.label) for holder in (*cycle[first:], *cycle[: first + 1])]
        calendar.broken = True
        advice = (
            "Give one of these nodes more room, or let fewer items into the cycle, for instance with"
            " then_subnetwork(capacity=)."
        )
        pools = list(dict.fromkeys(need.resource.label for holder in cycle for need in _unmet_needs(holder)))
        if processes:
            awaited = dict.fromkeys(cause for each in processes if each.target for cause in each.target.causes())
            since = max(since, *(process.since for process in processes))
            advice = (
                f"They wait for {listing(dict.fromkeys(pools) | awaited)} together with processes:"
                f" {', '.join(map(with_place, processes[:_MOST_NAMED]))}. Claim resources in the same order everywhere."
            )
        elif pools:
            advice = (
                f"They wait for units of {listing(pools)} that only they can give back. Claim all that an item needs"
                " at once, put a queue with room after a step that holds units, or make the pool larger."
            )
        elif not all(map(_is_held_up, cycle)):
            advice = (
                "No side item can come until one has been matched. Give its queue some to start with, with initial=."
            )
        elif not any(holder.level.value >= holder.most for holder in cycle):
            advice = (
                "They wait for side items or places that only they can free. Take these in the same order everywhere,"
                " and put a queue on the main flow between a split and a match that needs its side item."
            )
        return DeadlockError(
            f"Deadlock since {calendar.scale.describe(since)}: items wait for each other in the cycle"
            f" {' -> '.join(labels)}. {advice}"
        )


def _claims(node: Node) -> list[Admission]:
    return [port.link for port in node.inputs if isinstance(port.link, Admission)]


def _loans_awaited(holder: Party) -> list[ItemClaim]:
    """The claims of the items that wait on their vehicles to be loaded or unloaded."""
    return [work.loan for work in holder.awaited if work.loan is not None] if isinstance(holder, Carrying) else []


def _claiming(holder: Holder) -> list[Process]:
    """Those of its processes that wait for a claim."""
    running = holder.running.values() if isinstance(holder, ProcessStep) else ()
    return [process for process in running if isinstance(process.target, Grant)]


def _is_for_handling(claim: ItemClaim) -> bool:
    return claim.door.next is claim.door


def _is_held_up(holder: Party) -> bool:
    return (
        isinstance(holder, Holder)
        and not _counts_tokens(holder)
        and (holder.has_blocked() or bool(_loans_awaited(holder)) or bool(_claiming(holder)))
    )


def _waiting_since(holder: Holder) -> Iterator[int]:
    yield from map(holder.ready_since, holder.waiting_items(UNLIMITED))
    yield from (loan.since for loan in _loans_awaited(holder))
    yield from (process.since for process in _claiming(holder))


def _needs_of(claim: ItemClaim) -> Iterator[Need]:
    need = claim.first
    while need is not None:
        if need.state == WAITING:
            yield need
        need = need.sibling


def _unmet_needs(holder: Holder) -> Iterator[Need]:
    claims = _loans_awaited(holder)
    for item in holder.waiting_items(UNLIMITED):
        claim = holder.items.pending[item]
        while isinstance(claim, ItemClaim):
            claims.append(claim)
            claim = claim.next_pending
        if isinstance(holder.next, Admission) and (claim := holder.next.pending_claim(item)) is not None:
            claims.append(claim)
    return (need for claim in claims for need in _needs_of(claim) if not need.resource.fits(need))


def _may_fit_as_it_is_held(need: Need) -> bool:
    """Whether it may come to fit although no holder gives anything back."""
    resource = need.resource
    if isinstance(resource, PoolCore) and not resource.is_selective:
        return resource.used + need.amount - need.credit <= resource.largest
    return resource.holders.first is None or resource.may_ease() or resource.fits(need)


def _counts_tokens(holder: Link) -> bool:
    return isinstance(holder, Queue) and isinstance(holder.store, Tokens)


class _Liveness:
    def __init__(self, regions: dict[Party, list[Holder]], is_spent: bool) -> None:
        self._regions, self._is_spent = regions, is_spent
        self._live: set[Party] = set()
        # For each holder that is not known to be live, those that it waits for.
        self._waits_for: dict[Party, list[Party]] = {}
        self._consulted: list[Party] = []
        # Pairs (supplier, waiter) where the way between leads through a match, and the holders that starve that match.
        self._starved_by: dict[tuple[Party, Party], set[Party]] = {}
        self._current: Party | None = None

    def cycle_among(self, stalled: list[Holder]) -> list[Holder]:
        self._spread([*stalled])
        blocked = [holder for holder in self._waits_for if isinstance(holder, Holder) and _is_held_up(holder)]
        try:
            TopologicalSorter({holder: self._blockers(holder) for holder in blocked}).prepare()
        except CycleError as error:
            return list(reversed(error.args[1][1:]))
        return next(filter(None, map(self._unprimed_loop, blocked)), [])

    def stuck(self) -> list[Party]:
        return list(self._waits_for)

    def _unprimed_loop(self, holder: Holder) -> list[Holder]:
        """The holder and a queue of side items for which it waits, if only their match could ever fill that."""
        for supply in self._waits_for[holder]:
            if isinstance(supply, Queue) and supply.level.value == supply.times.count == 0:
                reached = list(self._waits_for.get(supply, []))
                for other in reached:
                    reached += [further for further in self._waits_for.get(other, []) if further not in reached]
                if supply in reached:
                    return [holder, supply]
        return []

    def _spread(self, pending: list[Party]) -> None:
        waiters: dict[Party, list[Party]] = defaultdict(list)
        seen = set(pending)
        while pending:
            holder = pending.pop()
            if holder in self._live:
                continue
            self._current, self._consulted = holder, []
            if self._may_release(holder):
                self._live.add(holder)
                self._waits_for.pop(holder, None)
                pending += waiters.pop(holder, [])
                continue
            self._waits_for[holder] = self._consulted
            for other in self._consulted:
                waiters[other].append(holder)
                if other not in seen:
                    seen.add(other)
                    pending.append(other)

    def _blockers(self, holder: Party) -> list[Holder]:
        """The holders with blocked items that this one waits for, directly or through empty ones."""
        pending = list(self._waits_for[holder])
        direct, seen, found = set(pending), set(pending), []
        for other in pending:
            if isinstance(other, Holder) and _is_held_up(other):
                found.append(other)
                continue
            for further in self._waits_for.get(other, []):
                # Two holders that wait for the same side items do not wait for each other: a stock that has run out is
                # no deadlock.
                is_rival = not direct.isdisjoint(self._starved_by.get((further, other), ()))
                if further not in seen and not is_rival:
                    seen.add(further)
                    pending.append(further)
        return found

    def _is_live(self, holder: Party) -> bool:
        if holder in self._live:
            return True
        self._consulted.append(holder)
        return False

    def _may_release(self, holder: Party) -> bool:
        if isinstance(holder, ResourceCore):
            claims = [cast(Need, entry).claim for entry in holder.holders.listed()]
            of_processes = [claim for claim in claims if isinstance(claim, ProcessClaim)]
            others = (claim for claim in claims if not isinstance(claim, ProcessClaim))
            is_unknown = any(not isinstance(claim, ItemClaim) or _is_for_handling(claim) for claim in others)
            return is_unknown or any(map(self._is_live, of_processes)) or self._may_return(holder)
        if not isinstance(holder, Holder):
            awaited = cast(list[Party], awaited_by(holder, self._is_spent))
            return not awaited or (all if needs_all(holder) else any)(map(self._is_live, awaited))
        if isinstance(holder, ProcessStep) and holder.running:
            blocked = holder.blocked.listed()
            may_leave = any(self._may_open(holder.next, item) for item in blocked)
            return may_leave or any(map(self._is_live, holder.running.values()))
        if isinstance(holder, Script) or (isinstance(holder.next, ScriptOutlet) and not holder.has_blocked()):
            return True
        if isinstance(holder, WaitingRoom) and holder.level.value > 0 and holder.can_be_left():
            return True
        if isinstance(holder, Unbatcher) and holder.level.value > len(blocked := holder.blocked.listed()):
            return self._may_return(holder) or (bool(blocked) and self._may_open(holder.next, blocked[0]))
        if isinstance(holder, Carrying) and (loans := _loans_awaited(holder)):
            blocked, fleet = holder.blocked.listed(), holder.vehicles
            if holder.level.value > len(loans) + len(blocked) or fleet.used < fleet.largest or self._is_live(fleet):
                return True
            return any(map(self._may_get, loans)) or any(self._may_open(holder.next, item) for item in blocked)
        if holder in self._regions and not isinstance(holder, Unbatcher):
            return self._may_return(holder)
        if not holder.has_blocked():
            return holder.level.value > 0 or any(self._may_supply(way, only_new=True) for way in holder.ways_in())
        # Where an item may overtake the blocked ones, its way on is unknown.
        if isinstance(holder, Worker):
            blocked = holder.blocked.listed() if holder.side_by_side else [holder.blocked.first]
            if holder.side_by_side and holder.level.value > len(blocked):
                return True
            may_overtake = holder.side_by_side and holder.level.value < holder.most
        else:
            assert isinstance(holder, Queue)
            in_order = isinstance(holder.store, Fifo) and not holder.next.overtakes
            blocked, may_overtake = ([holder.store.head()], False) if in_order else ([], True)
        return any(self._may_open(holder.next, item) for item in ([NO_ITEM] if may_overtake else blocked))

    def _may_return(self, lender: Party) -> bool:
        inner = (other for other in self._regions[lender] if other.level.value and not isinstance(other, Group))
        return any(self._is_live(other) for other in inner) or (isinstance(lender, Unbatcher) and lender.is_finishing())

    def _may_grant(self, admission: Admission, item: int) -> bool:
        claim = None if item == NO_ITEM else admission.pending_claim(item)
        if claim is not None:
            return not claim.is_enrolled or self._may_get(claim)
        wanted = [Need(each.resource, each.amount) for each in admission.requirements if not each.varies]
        pooled = [need for need in wanted if isinstance(need.resource, PoolCore) and not admission.has_credit]
        return all(_may_fit_as_it_is_held(need) or self._is_live(need.resource) for need in pooled)

    def _may_get(self, claim: ItemClaim) -> bool:
        return all(self._may_meet(claim, need) for need in _needs_of(claim))

    def _may_meet(self, claim: ItemClaim, need: Need) -> bool:
        if not _may_fit_as_it_is_held(need):
            return self._is_live(need.resource)
        ahead = claim.blocker(need) if need.resource.fits(need) else None
        rival = None if ahead is None else ahead.claim
        if not (isinstance(rival, ItemClaim) and cast(Admission, rival.door).is_unconditional(rival)):
            return True
        place = rival.door.link_at(rival.items.place[rival.item])
        return self._may_get(rival) or not isinstance(place, Holder) or self._is_live(place)

    def _may_open(self, link: Link, item: int) -> bool:
        if isinstance(link, Handoff):
            return (link.level.value == 0 or self._is_live(link)) and self._may_open(link.next, item)
        if isinstance(link, Holder):
            return link.level.value < link.most or self._is_live(link)
        if link.is_stop():
            return not isinstance(link, DeadEndCore)
        if isinstance(link, FixedFork) and (lane := _noted_lane(link, item)) is not None:
            return self._may_open(link.targets[lane], item)
        if isinstance(link, ForkCore):
            return any(self._may_open(way, item) for lane, way in enumerate(link.targets) if link.lanes.is_usable(lane))
        if isinstance(link, MatchSide):
            return self._may_supply(link.match.prev) and self._may_open(link.match.next, NO_ITEM)
        if isinstance(link, MatchCore | Entrance) and not self._may_have_side(link):
            return False
        if isinstance(link, Admission) and not self._may_grant(link, item):
            return False
        if isinstance(link, Split) and not self._may_open(link.side.next, NO_ITEM):
            return False
        return self._may_open(link.next, item)

    def _may_have_side(self, link: MatchCore | Entrance) -> bool:
        """A side item, or a place in the group."""
        return self._may_supply(link.side.prev) if isinstance(link, MatchCore) else self._may_open(link.group, NO_ITEM)

    def _may_supply(self, link: Link, only_new: bool = False) -> bool:
        """Whether an item is or may come on offer at this link's output. With `only_new`: whether one may move."""
        if isinstance(link, Arrival):
            return not link.is_exhausted
        if isinstance(link, Holder) and not (isinstance(link, Handoff) and link.level.value == 0):
            return (link.level.value > 0 and not only_new) or self._is_live(link)
        if isinstance(link, MatchCore | Entrance):
            first = len(self._consulted)
            has_side = self._may_have_side(link)
            middle = len(self._consulted)
            has_main = self._may_supply(link.prev, only_new)
            if not has_side and self._current is not None:
                for supplier in self._consulted[middle:]:
                    self._starved_by[supplier, self._current] = set(self._consulted[first:middle])
            return has_side and has_main
        return any(self._may_supply(sender, only_new) for sender in link.ways_in())


def _noted_lane(fork: FixedFork, item: int) -> int | None:
    note = None if item == NO_ITEM else fork.items.noted(item, fork.address)
    if note is None:
        return None
    assert isinstance(note.answer, int)
    return note.answer
