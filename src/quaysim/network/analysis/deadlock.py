"""Finding items that block each other for good.

A deadlock never clears, so it is enough to look now and then between events, which costs the engine nothing. A holder
is live if it may yet let an item go. Liveness spreads from those with work in hand; a cycle of blocked holders that it
never reaches is a deadlock. Where the future is unknown, as behind a user's node, it counts as live.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from quaysim.kernel.errors import DeadlockError, listing
from quaysim.network.builder.context import BuildContext
from quaysim.network.engine.arrival import Arrival
from quaysim.network.engine.cargo import Batch
from quaysim.network.engine.claim import Claim
from quaysim.network.engine.ends import DeadEnd
from quaysim.network.engine.fork import FixedFork, Fork
from quaysim.network.engine.group import Entrance, Group
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.items import NO_ITEM
from quaysim.network.engine.link import Link
from quaysim.network.engine.mapping import Split
from quaysim.network.engine.match import Match, MatchSide
from quaysim.network.engine.pool import Pool
from quaysim.network.engine.queue import Queue
from quaysim.network.engine.scripted import Script, ScriptOutlet
from quaysim.network.engine.spread import Spread
from quaysim.network.engine.stores import Fifo, Tokens
from quaysim.network.engine.transport import Bay, Carrying, Hiring
from quaysim.network.engine.tray import Tray
from quaysim.network.engine.waiting import WaitingRoom
from quaysim.network.engine.worker import Worker
from quaysim.network.nodes.compound import CompoundNode
from quaysim.network.nodes.node import Node

# In a larger network the check is made less often, so that its share of the time stays the same.
_HOLDERS_PER_CHECK = 25


class DeadlockWatch:
    def __init__(self, nodes: Sequence[Node], site: BuildContext) -> None:
        self._holders = [link for link in site.links if isinstance(link, Queue | Worker) and not _counts_tokens(link)]
        # For what takes tokens back (a group, a pool, an item that waits for its parts), who may hold them.
        self._regions: dict[Link, list[Holder]] = defaultdict(list)
        for node in nodes:
            inner = [holder for other in getattr(node, "nodes", ()) for holder in other._wiring.holders]
            for lender in node._lenders if isinstance(node, CompoundNode) else (node._wiring.core, *_claims(node)):
                if isinstance(lender, Claim):
                    for pool in lender.pools:
                        self._regions[pool] += inner or node._wiring.holders
                elif isinstance(lender, Group):
                    self._regions[lender] += inner
                elif isinstance(lender, Spread):
                    self._regions[lender] += [lender.parts, *inner]
        for bay in (link for link in site.links if isinstance(link, Bay)):
            for pool in bay.claim.pools:
                self._regions[pool].append(bay.hoist)
        # Members of a batch hold their claims while it is in a node that only knows the batch.
        for link in site.links:
            if isinstance(link, Batch):
                for holders in self._regions.values():
                    holders += [link] if link.members in holders else []
        self._left: dict[Holder, int] = {}
        self._calls = 0

    @staticmethod
    def is_needed(nodes: Iterable[Node]) -> bool:
        return any(node._kind in ("connection", "match", "unload", "transport") or _claims(node) for node in nodes)

    def check(self, final: bool) -> None:
        self._calls += 1
        if not final and self._calls % (1 + len(self._holders) // _HOLDERS_PER_CHECK):
            return
        before, self._left = (
            self._left,
            {holder: holder.times.count for holder in self._holders if holder.has_blocked()},
        )
        stalled = [holder for holder, left in self._left.items() if final or before.get(holder) == left]
        if cycle := stalled and _Liveness(self._regions).cycle_among(stalled):
            raise self._failure(cycle)

    def _failure(self, cycle: list[Holder]) -> DeadlockError:
        items, calendar = cycle[0].items, cycle[0].calendar
        since = max(
            (items.finished if isinstance(holder, Worker) else items.since)[item]
            for holder in cycle
            for item in (holder.blocked.listed() if isinstance(holder, Worker) else _listed(holder))
        )
        first = min(range(len(cycle)), key=lambda position: cycle[position].address)
        labels = [repr(holder.label) for holder in (*cycle[first:], *cycle[: first + 1])]
        calendar.broken = True
        advice = (
            "Give one of these nodes more room, or let fewer items into the cycle, for instance with"
            " then_subnetwork(capacity=)."
        )
        if pools := [pool.label for pool in self._regions if isinstance(pool, Pool) and pool.line.holds_up(cycle)]:
            advice = (
                f"They wait for units of {listing(pools)} that only they can give back. Claim all that an item needs"
                " at once, put a queue with room after a step that holds units, or make the pool larger."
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


def _claims(node: Node) -> list[Claim]:
    return [port.link for port in node.inputs if isinstance(port.link, Claim)]


def _listed(holder: Holder) -> list[int]:
    assert isinstance(holder, Queue)
    return holder.store.listed()


def _counts_tokens(holder: Link) -> bool:
    return isinstance(holder, Queue) and isinstance(holder.store, Tokens)


class _Liveness:
    def __init__(self, regions: dict[Link, list[Holder]]) -> None:
        self._regions = regions
        self._live: set[Holder] = set()
        # For each holder that is not known to be live, those that it waits for.
        self._waits_for: dict[Holder, list[Holder]] = {}
        self._consulted: list[Holder] = []
        # Pairs (supplier, waiter) where the way between leads through a match, and the holders that starve that match.
        self._starved_by: dict[tuple[Holder, Holder], set[Holder]] = {}
        self._current: Holder | None = None

    def cycle_among(self, stalled: list[Holder]) -> list[Holder]:
        self._spread(stalled)
        blocked = [holder for holder in self._waits_for if holder.has_blocked() and not _counts_tokens(holder)]
        try:
            TopologicalSorter({holder: self._blockers(holder) for holder in blocked}).prepare()
        except CycleError as error:
            return list(reversed(error.args[1][1:]))
        return []

    def _spread(self, pending: list[Holder]) -> None:
        waiters: dict[Holder, list[Holder]] = defaultdict(list)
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

    def _blockers(self, holder: Holder) -> list[Holder]:
        """The holders with blocked items that this one waits for, directly or through empty ones."""
        pending = list(self._waits_for[holder])
        direct, seen, found = set(pending), set(pending), []
        for other in pending:
            if other.has_blocked() and not _counts_tokens(other):
                found.append(other)
                continue
            for further in self._waits_for.get(other, []):
                # Those who wait for the same side items are rivals. Where none are left, nobody is to blame.
                is_rival = not direct.isdisjoint(self._starved_by.get((further, other), ()))
                if further not in seen and not is_rival:
                    seen.add(further)
                    pending.append(further)
        return found

    def _is_live(self, holder: Holder) -> bool:
        if holder in self._live:
            return True
        self._consulted.append(holder)
        return False

    def _may_release(self, holder: Holder) -> bool:
        if isinstance(holder, Script) or (isinstance(holder.next, ScriptOutlet) and not holder.has_blocked()):
            return True
        if isinstance(holder, WaitingRoom) and holder.level.value > 0 and holder.can_be_left():
            return True
        if isinstance(holder, Spread) and holder.level.value > len(blocked := holder.blocked.listed()):
            return self._may_return(holder) or (bool(blocked) and self._may_open(holder.next, blocked[0]))
        if isinstance(holder, Carrying) and holder.is_stalled():
            may_leave = any(self._may_open(holder.next, item) for item in holder.blocked.listed())
            others = (other for other in (*holder.bays, *holder.sharers) if other is not holder and other.level.value)
            return may_leave or any(self._is_live(other) for other in others)
        if holder in self._regions and not isinstance(holder, Spread):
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

    def _may_return(self, lender: Link) -> bool:
        inner = (other for other in self._regions[lender] if other.level.value and not isinstance(other, Group))
        return any(self._is_live(other) for other in inner) or (isinstance(lender, Spread) and lender.is_finishing())

    def _may_grant(self, claim: Claim, item: int) -> bool:
        """Anything that moves among the claims on its pools may change whose turn it is."""
        line = claim.pools[0].line
        if not claim.is_holding_up(item):
            return True
        waiting = [ask.place for ask in line.asks if not ask.has_lapsed() and isinstance(ask.place, Holder)]
        held_back = claim.has_one_that_fits()
        return any(self._is_live(holder) for holder in (*line.pools, *(waiting if held_back else ())))

    def _may_open(self, link: Link, item: int) -> bool:
        if isinstance(link, Tray):
            return (link.level.value == 0 or self._is_live(link)) and self._may_open(link.next, item)
        if isinstance(link, Holder):
            return link.level.value < link.most or self._is_live(link)
        if link.is_stop():
            return not isinstance(link, DeadEnd)
        if isinstance(link, FixedFork) and (lane := _noted_lane(link, item)) is not None:
            return self._may_open(link.targets[lane], item)
        if isinstance(link, Fork):
            return any(self._may_open(way, item) for lane, way in enumerate(link.targets) if link.lanes.is_usable(lane))
        if isinstance(link, MatchSide):
            return self._may_supply(link.match.prev) and self._may_open(link.match.next, NO_ITEM)
        if isinstance(link, Match | Entrance) and not self._may_have_side(link):
            return False
        if isinstance(link, Claim) and not self._may_grant(link, item):
            return False
        if isinstance(link, Hiring) and link.lacks_vehicles(item):
            assert isinstance(link.next, Carrying)
            if not any(self._is_live(other) for other in link.next.sharers if other.level.value):
                return False
        if isinstance(link, Split) and not self._may_open(link.side.next, NO_ITEM):
            return False
        return self._may_open(link.next, item)

    def _may_have_side(self, link: Match | Entrance) -> bool:
        """A side item, or a place in the group."""
        return self._may_supply(link.side.prev) if isinstance(link, Match) else self._may_open(link.group, NO_ITEM)

    def _may_supply(self, link: Link, only_new: bool = False) -> bool:
        """Whether an item is or may come on offer at this link's output. With `only_new`: whether one may move."""
        if isinstance(link, Arrival):
            return not link.is_exhausted
        if isinstance(link, Holder) and not (isinstance(link, Tray) and link.level.value == 0):
            return (link.level.value > 0 and not only_new) or self._is_live(link)
        if isinstance(link, Match | Entrance):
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
