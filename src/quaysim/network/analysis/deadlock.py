"""Finding items that block each other for good.

A deadlock never clears, so it is enough to look now and then between events, which costs the engine nothing. It is a
cycle of holders that wait for each other, and of which none is live.
"""

from collections.abc import Iterable, Sequence

from quaysim.kernel.errors import DeadlockError, listing
from quaysim.network.analysis.held_up import counts_tokens, is_held_up, starved, unmet_needs, waiting_since
from quaysim.network.analysis.liveness import Dependencies, Liveness, admissions
from quaysim.network.base.context import BuildContext
from quaysim.network.base.node import Node
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.holding.cargo import Collector
from quaysim.network.engine.holding.queue import Queue
from quaysim.network.engine.worker import Worker
from quaysim.processes.deadlock import mark_shared, with_place
from quaysim.processes.engine.process import Process
from quaysim.resources.engine.pools import PoolCore
from quaysim.resources.engine.process_claims import ProcessClaim

# In a larger network the check is made less often, so that its share of the time stays the same.
_HOLDERS_PER_CHECK = 25
_MOST_NAMED = 3


class DeadlockWatch:
    def __init__(self, nodes: Sequence[Node], context: BuildContext) -> None:
        self._holders = [link for link in context.links if isinstance(link, Queue | Worker) and not counts_tokens(link)]
        self._dependencies = Dependencies(nodes, context.links)
        self._left: dict[Holder, int] = {}
        self._calls = 0

    @staticmethod
    def is_needed(nodes: Iterable[Node]) -> bool:
        return any(node._may_deadlock or admissions(node) for node in nodes)

    def check(self, final: bool) -> None:
        self._calls += 1
        if not final and self._calls % (1 + len(self._holders) // _HOLDERS_PER_CHECK):
            return
        before, self._left = (
            self._left,
            {holder: holder.times.count for holder in self._holders if is_held_up(holder)},
        )
        stalled = [holder for holder, left in self._left.items() if final or before.get(holder) == left]
        is_spent = bool(stalled) and final and stalled[0].calendar.is_spent()
        is_over = is_spent and stalled[0].calendar.is_open_ended
        liveness = Liveness(self._dependencies, is_spent, is_over)
        cycle = liveness.cycle_among(stalled)
        claims = tuple(each for each in liveness.stuck() if isinstance(each, ProcessClaim) and not each.is_in_with)
        if cycle and claims and not is_spent:
            liveness = Liveness(self._dependencies, is_spent, is_over)
            mark_shared(claims)
            cycle = liveness.cycle_among(stalled)
        if cycle:
            raise self._failure(cycle, [each for each in liveness.stuck() if isinstance(each, Process)])

    def presumed_cycle(self) -> str:
        """With nothing left to happen: the cycle that only a change from outside, before the next run, could break."""
        cycle = Liveness(self._dependencies, True, True).cycle_among(list(filter(is_held_up, self._holders)))
        return _path_of(cycle) if cycle else ""

    def _failure(self, cycle: list[Holder], processes: list[Process]) -> DeadlockError:
        calendar = cycle[0].calendar
        since = max(time for holder in cycle for time in waiting_since(holder))
        calendar.broken = True
        advice = _advice(cycle, self._dependencies)
        if processes:
            pools = dict.fromkeys(need.resource.label for holder in cycle for need in unmet_needs(holder))
            awaited = dict.fromkeys(cause for each in processes if each.target for cause in each.target.causes())
            since = max(since, *(process.since for process in processes))
            advice = (
                f"They wait for {listing(pools | awaited)} together with processes:"
                f" {', '.join(map(with_place, processes[:_MOST_NAMED]))}. Claim resources in the same order everywhere."
            )
        return DeadlockError(
            f"Deadlock since {calendar.scale.describe(since)}: items wait for each other in the cycle"
            f" {_path_of(cycle)}. {advice}"
        )


def _path_of(cycle: list[Holder]) -> str:
    first = min(range(len(cycle)), key=lambda position: cycle[position].address)
    return " -> ".join(repr(holder.label) for holder in (*cycle[first:], *cycle[: first + 1]))


def _advice(cycle: list[Holder], dependencies: Dependencies) -> str:
    if unfilled := [holder.label for holder in cycle if isinstance(holder, Collector) and starved(holder)]:
        return (
            f"What {listing(unfilled)} needs to be full cannot come until it has left. Give a batch a timeout= and a"
            " load a finite until=, or let more items in."
        )
    awaiting = (holder for holder in cycle if starved(holder) or not any(unmet_needs(holder)))
    if stores := dict.fromkeys(
        each.store.label for holder in awaiting for each in dependencies.conveyors_awaited(holder)
    ):
        return (
            f"Some wait for the amount in {listing(stores)} to change, and hold up those that would change it. Have"
            " them wait at a gate before they take anything else, or give the amounts a rate=."
        )
    if resources := dict.fromkeys(need.resource for holder in cycle for need in unmet_needs(holder)):
        labels = listing(resource.label for resource in resources)
        if all(isinstance(resource, PoolCore) for resource in resources):
            return (
                f"They wait for units of {labels} that only they can give back. Claim all that an item needs at once,"
                " put a queue with room after a step that holds units, or make the pool larger."
            )
        return (
            f"They wait for {labels}, which only they can free. Have an item first claim the place that it is going to,"
            " as a ship does its berth in a subnetwork that it then sails into, or put a queue with room between."
        )
    if not all(map(is_held_up, cycle)):
        return "No side item can come until one has been matched. Give its queue some to start with, with initial=."
    if not any(holder.is_closed() for holder in cycle):
        return (
            "They wait for side items or places that only they can free. Take these in the same order everywhere, and"
            " put a queue on the main flow between a split and a match that needs its side item."
        )
    return (
        "Give one of these nodes more room, or let fewer items into the cycle, for instance with"
        " then_subnetwork(capacity=)."
    )
