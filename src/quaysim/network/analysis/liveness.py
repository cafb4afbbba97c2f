"""Which holders may yet let an item go, and the cycles among those that never will.

Liveness spreads from the holders with work in hand. Where the future is unknown, as behind a user's node, it counts as
live. So does a wait for a level or a bulk store, which the model's own code may change, until the run is over.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any, cast

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.network.analysis.held_up import counts_tokens, is_held_up, loans_awaited, needs_of, starved
from quaysim.network.base.node import Node
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.holding.barrier import Barrier
from quaysim.network.engine.holding.cargo import Batch, Load, LoadSide
from quaysim.network.engine.holding.outbox import Handoff
from quaysim.network.engine.holding.queue import Queue
from quaysim.network.engine.holding.unbatcher import Unbatcher
from quaysim.network.engine.holding.waiting import WaitingRoom
from quaysim.network.engine.items import NO_ITEM
from quaysim.network.engine.jobs.conveyor import Conveyor
from quaysim.network.engine.jobs.process_step import ProcessStep
from quaysim.network.engine.jobs.station import Station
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
from quaysim.network.engine.stores import Fifo
from quaysim.network.engine.worker import Worker
from quaysim.network.nodes.queues import Gate
from quaysim.network.nodes.subnetwork import Subnetwork
from quaysim.processes.deadlock import awaited_by, needs_all
from quaysim.resources.bulk import Bulk
from quaysim.resources.engine.bulk import BulkCore
from quaysim.resources.engine.claims import Need, ResourceCore
from quaysim.resources.engine.pools import PoolCore
from quaysim.resources.engine.process_claims import ProcessClaim
from quaysim.resources.engine.units import UnitPool
from quaysim.resources.engine.waits import Wait

# While the run goes on, a longer line whose items may overtake is judged only by what all of them need.
_MOST_EXAMINED = 32


@dataclass(frozen=True)
class _Newcomers:
    """Live if more items may yet enter the holder, although none of those in it leaves."""

    holder: Holder


# What can be waited for. A resource is live if some of it may yet be given back.
Party = Holder | ResourceCore | Wait | ProcessClaim | _Newcomers


class Dependencies:
    """Who can end a wait, as the layout of a network has it."""

    def __init__(self, nodes: Sequence[Node], links: Sequence[Link]) -> None:
        # For what takes tokens back (a group, a pool, an item that waits for its parts), who may hold them.
        self.regions: dict[Party, list[Holder]] = defaultdict(list)
        # The members of a batch are only measured where they seem to be. It is the batch that waits and leaves.
        batches: dict[Holder, Holder] = {link.members: link for link in links if isinstance(link, Batch)}
        for node in nodes:
            inner = [batches.get(each, each) for other in getattr(node, "nodes", ()) for each in other._wiring.holders]
            for lender in node._lenders if isinstance(node, Subnetwork) else (node._wiring.core, *admissions(node)):
                if isinstance(lender, Admission):
                    for resource in lender.resources:
                        self.regions[resource] += inner or node._wiring.holders
                elif isinstance(lender, Group):
                    self.regions[lender] += inner
                elif isinstance(lender, Unbatcher):
                    self.regions[lender] += [lender.parts, *inner]
        self._conveyors = [link for link in links if isinstance(link, Conveyor)]
        self._gates = {node._wiring.core: node for node in nodes if isinstance(node, Gate)}

    def conveyors_awaited(self, holder: Holder) -> list[Conveyor]:
        """The fills or draws that the holder's items wait for."""
        if isinstance(holder, Conveyor):
            wanted = [(holder.store, not holder.is_fill)]
        else:
            wanted = list(_moves_awaited(self._gates[holder], holder)) if holder in self._gates else []
        return [other for other in self._conveyors if (other.store, other.is_fill) in wanted]


def admissions(node: Node) -> list[Admission]:
    return [port.link for port in node.inputs if isinstance(port.link, Admission)]


def _moves_awaited(gate: Gate[Any], queue: Holder) -> Iterator[tuple[BulkCore, bool]]:
    """If no item passes the test now: each store that would let one pass when full (True) or when empty (False)."""
    barrier, test = gate.output.link, gate._test
    if not (isinstance(barrier, Barrier) and test and any(isinstance(source, Bulk) for source in gate._sources)):
        return
    values = [variable.value for variable in barrier.variables]
    waiting = [queue.items.value(item) for item in queue.waiting_items(UNLIMITED)]

    def lets_one_go(values: list[Any]) -> bool:
        # The run may never come to these values, so a test that fails on them is no fault.
        with suppress(Exception):
            return any(test(item, *values) for item in waiting)
        return False

    for position, source in enumerate([] if lets_one_go(values) else gate._sources):
        if isinstance(source, Bulk) and source._core is not None:
            for amount in (source.capacity, 0):
                if lets_one_go([*values[:position], amount, *values[position + 1 :]]):
                    yield source._core, amount > 0


class Liveness:
    def __init__(self, dependencies: Dependencies, is_spent: bool, is_over: bool) -> None:
        """`is_spent` says that nothing is left to happen, and `is_over` that the run was to go on until then."""
        self._dependencies, self._is_spent, self._is_over = dependencies, is_spent, is_over
        self._live: set[Party] = set()
        # For each holder that is not known to be live, those that it waits for.
        self._waits_for: dict[Party, list[Party]] = {}
        self._consulted: list[Party] = []
        # Pairs (supplier, waiter) where the way between leads through a match, and the holders that starve that match.
        self._starved_by: dict[tuple[Party, Party], set[Party]] = {}
        self._current: Party | None = None
        # Those that have looked for items at a source which has no more, and those that wait for items to come.
        self._dry: set[Party | None] = set()
        self._starving: set[Party] = set()

    def cycle_among(self, stalled: list[Holder]) -> list[Holder]:
        self._spread([*stalled])
        blocked = [holder for holder in self._waits_for if isinstance(holder, Holder) and is_held_up(holder)]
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
            if isinstance(other, Holder) and is_held_up(other):
                found.append(other)
                continue
            for further in [] if isinstance(other, _Newcomers) else self._waits_for.get(other, []):
                # Two holders that wait for the same side items do not wait for each other: a stock that has run out is
                # no deadlock.
                is_rival = not direct.isdisjoint(self._starved_by.get((further, other), ()))
                if further not in seen and not is_rival:
                    seen.add(further)
                    pending.append(further)
        # A batch that is left over when the arrivals end is no deadlock either, though a loop may lead back to it.
        is_left_over = holder in self._starving and self._has_run_dry(holder)
        return [other for other in found if not (is_left_over and other in self._starving)]

    def _has_run_dry(self, holder: Party) -> bool:
        pending, seen = [holder], {holder}
        for other in pending:
            further = [each for each in self._waits_for.get(other, []) if each not in seen and not is_held_up(each)]
            seen.update(further)
            pending += further
        return not self._dry.isdisjoint(seen)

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
        if isinstance(holder, _Newcomers):
            return self._has_room(holder.holder) and self._may_be_fed(holder.holder)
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
        if holder in self._dependencies.regions and not isinstance(holder, Unbatcher):
            return self._may_return(holder)
        if holder.level.value == 0:
            return self._may_be_fed(holder)
        if isinstance(holder, Worker):
            return self._may_finish(holder) or (holder.has_blocked() and self._may_pass_on(holder))
        if self._is_over and (conveyors := self._dependencies.conveyors_awaited(holder)):
            self._starving.add(holder)
            return any(map(self._is_live, conveyors))
        return not holder.has_blocked() or self._may_pass_on(holder)

    def _may_finish(self, holder: Worker) -> bool:
        """Whether one of its unfinished items may come to be finished, and need not wait behind a blocked one."""
        if holder.has_blocked() and not holder.side_by_side and not isinstance(holder, Carrying):
            return False
        loans, hungry = loans_awaited(holder), starved(holder)
        if holder.level.value > len(loans) + len(hungry) + len(holder.blocked.listed()):
            return not holder.has_blocked() or holder.side_by_side or bool(loans)
        if isinstance(holder, Carrying) and loans:
            fleet = holder.vehicles
            if fleet.used < fleet.largest or self._is_live(fleet):
                return True
        return any(map(self._may_get, loans)) or (bool(hungry) and self._may_be_satisfied(holder))

    def _may_be_satisfied(self, holder: Worker) -> bool:
        self._starving.add(holder)
        if isinstance(holder, Conveyor):
            return not self._is_over or any(map(self._is_live, self._dependencies.conveyors_awaited(holder)))
        return self._may_supply(holder.side.prev) if isinstance(holder, Load) else self._may_be_fed(holder)

    def _may_pass_on(self, holder: Holder) -> bool:
        """Whether one of its blocked items may leave, or a later item may overtake them."""
        if isinstance(holder, Worker):
            in_order = is_head_fixed = not (holder.side_by_side or loans_awaited(holder))
        else:
            assert isinstance(holder, Queue)
            is_head_fixed = holder.store.is_ranked and not holder.next.overtakes
            in_order = is_head_fixed and isinstance(holder.store, Fifo)
        blocked = holder.waiting_items(1 if is_head_fixed else UNLIMITED if self._is_spent else _MOST_EXAMINED + 1)
        if counts_tokens(holder) or (len(blocked) > _MOST_EXAMINED and not self._is_spent and self._has_room(holder)):
            return self._may_open(holder.next, NO_ITEM)
        if len(blocked) > _MOST_EXAMINED:
            blocked = holder.waiting_items(UNLIMITED)
        if any(self._may_open(holder.next, item) for item in blocked):
            return True
        return not in_order and self._is_live(_Newcomers(holder)) and self._may_open(holder.next, NO_ITEM)

    def _may_be_fed(self, holder: Holder) -> bool:
        return self._may_supply_any(holder.ways_in(), only_new=True)

    def _has_room(self, holder: Holder) -> bool:
        """Whether it has room, or may get some, although no item leaves it."""
        if not holder.is_closed():
            return True
        if self._is_over and holder.level.value > 0:
            return False
        return holder.level.value - len(loans_awaited(holder) if isinstance(holder, Station) else []) < holder.most

    def _may_return(self, lender: Party) -> bool:
        inner = (
            other for other in self._dependencies.regions[lender] if other.level.value and not isinstance(other, Group)
        )
        return any(self._is_live(other) for other in inner) or (isinstance(lender, Unbatcher) and lender.is_finishing())

    def _may_grant(self, admission: Admission, item: int) -> bool:
        claim = None if item == NO_ITEM else admission.pending_claim(item)
        if claim is not None:
            return not claim.is_enrolled or self._may_get(claim)
        # An item that is choosy about its unit needs at least that there is a free one.
        known = (each for each in admission.requirements if not each.varies or type(each.resource) is UnitPool)
        wanted = [Need(each.resource, each.amount) for each in known if not callable(each.amount)]
        pooled = [need for need in wanted if isinstance(need.resource, PoolCore) and not admission.has_credit]
        return all(self._may_fit_as_it_is_held(need) or self._is_live(need.resource) for need in pooled)

    def _may_fit_as_it_is_held(self, need: Need) -> bool:
        """Whether it may come to fit although no holder gives anything back."""
        resource = need.resource
        if isinstance(resource, PoolCore) and not resource.is_selective:
            most = resource.size if self._is_over and need.amount <= resource.size else resource.largest
            return resource.used + need.amount - need.credit <= most
        return resource.holders.first is None or (resource.may_ease() and not self._is_over) or resource.fits(need)

    def _may_get(self, claim: ItemClaim) -> bool:
        return all(self._may_meet(claim, need) for need in needs_of(claim))

    def _may_meet(self, claim: ItemClaim, need: Need) -> bool:
        if not self._may_fit_as_it_is_held(need):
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
            return self._has_room(link) or self._is_live(link)
        if isinstance(link, LoadSide):
            return link.load.is_collecting or self._is_live(link.load)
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
        if isinstance(link, Arrival) and not link.is_exhausted:
            return True
        if isinstance(link, Holder) and not (isinstance(link, Handoff) and link.level.value == 0):
            if (link.level.value > 0 and not only_new) or self._is_live(link):
                return True
            # These work on each item by itself, so a later one may get through although all in them are stuck.
            is_passable = isinstance(link, Unbatcher | Station | Carrying) and link.level.value > 0
            return is_passable and self._is_live(_Newcomers(link))
        if isinstance(link, Entrance):
            return self._may_supply(link.prev, only_new) and self._may_have_side(link)
        if isinstance(link, Admission):
            return self._may_supply(link.prev, only_new) and (not only_new or self._may_grant(link, NO_ITEM))
        if isinstance(link, MatchCore):
            first = len(self._consulted)
            has_side = self._may_have_side(link)
            middle = len(self._consulted)
            has_main = self._may_supply(link.prev, only_new)
            if not has_side and self._current is not None:
                for supplier in self._consulted[middle:]:
                    self._starved_by[supplier, self._current] = set(self._consulted[first:middle])
            return has_side and has_main
        return self._may_supply_any(link.ways_in(), only_new)

    def _may_supply_any(self, senders: list[Link], only_new: bool) -> bool:
        if not senders:
            self._dry.add(self._current)
        return any(self._may_supply(sender, only_new) for sender in senders)


def _noted_lane(fork: FixedFork, item: int) -> int | None:
    note = None if item == NO_ITEM else fork.items.noted(item, fork.address)
    if note is None:
        return None
    assert isinstance(note.answer, int)
    return note.answer


def _is_for_handling(claim: ItemClaim) -> bool:
    return claim.door.next is claim.door
