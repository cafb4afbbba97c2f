"""Finding processes that wait for each other for good.

Whoever may yet go on is live, and so is whoever waits only for the live. The rest wait in a circle. Where the future is
unknown, as for a trigger that anybody may fire, a wait counts as live.
"""

import gc
from collections import defaultdict
from collections.abc import Iterable
from typing import cast

from quaysim.kernel.errors import DeadlockError
from quaysim.processes.engine.combinations import Combination
from quaysim.processes.engine.process import Process
from quaysim.processes.engine.scheduler import Scheduler
from quaysim.processes.generators import delegation_chain, place_of
from quaysim.resources.engine.claims import Need, ResourceCore
from quaysim.resources.engine.process_claims import Grant, ProcessClaim
from quaysim.resources.engine.waits import Wait

# With more processes than this, a search during the run starts only from those that hold what others wait for.
_MOST_SEARCHED_WHOLE = 500
_MOST_NAMED = 8


class ProcessDeadlockWatch:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler, self._calendar = scheduler, scheduler.calendar
        self._is_spent = False
        self._suspects: set[tuple[Process, int]] = set()

    def check(self, final: bool) -> None:
        """During a run, a circle must have stood since the last check, as an interrupt may yet break it."""
        if not self._scheduler.processes:
            return
        self._is_spent = final and self._calendar.is_spent()
        stuck, before = self._stuck(), self._suspects
        self._suspects = {(each, each.since) for each in stuck if isinstance(each, Process)}
        if not (self._suspects if final else self._suspects & before):
            return
        if not self._is_spent:
            claims = tuple(each for each in stuck if isinstance(each, ProcessClaim) and not each.is_in_with)
            stuck.clear()  # or it would count as one that knows of them
            mark_shared(claims)
        if stuck := self._stuck():
            self._calendar.broken = True
            raise DeadlockError(self._wording(_circle_in(stuck)))

    def _roots(self) -> Iterable[object]:
        scheduler = self._scheduler
        if self._is_spent or len(scheduler.processes) <= _MOST_SEARCHED_WHOLE:
            return (process for process in scheduler.processes if process is not None and process.target is not None)
        return scheduler.contested()

    def _stuck(self) -> dict[object, list[object]]:
        """All that is not live, each with what it waits for."""
        awaited: dict[object, list[object]] = {}
        waiters: dict[object, list[object]] = defaultdict(list)
        pending = list(self._roots())
        for thing in pending:
            if thing not in awaited:
                awaited[thing] = awaited_by(thing, self._is_spent)
                pending += awaited[thing]
                for other in awaited[thing]:
                    waiters[other].append(thing)
        lacking = {thing: len(others) if needs_all(thing) else min(len(others), 1) for thing, others in awaited.items()}
        live = [thing for thing, count in lacking.items() if count == 0]
        for thing in live:
            for waiter in waiters[thing]:
                lacking[waiter] -= 1
                if lacking[waiter] == 0:
                    live.append(waiter)
        return {thing: others for thing, others in awaited.items() if lacking[thing] > 0}

    def _wording(self, circle: list[object]) -> str:
        processes = [each for each in circle if isinstance(each, Process)]
        first = circle.index(min(processes, key=lambda process: process.slot))
        steps: list[str] = []
        for thing in (*circle[first:], *circle[:first]):
            if isinstance(thing, Process):
                steps.append(with_place(thing))
            elif isinstance(thing, ResourceCore):
                steps.append(repr(thing.label))
        steps = [*steps[:_MOST_NAMED], *["..."] * (len(steps) > _MOST_NAMED), repr(circle[first])]
        advice = (
            "Claim resources in the same order everywhere, or give up after a time with qs.any_of([claim, time])."
            if any(isinstance(thing, ResourceCore) for thing in circle)
            else "One of them must end without waiting for the others."
        )
        since = self._calendar.scale.describe(max(process.since for process in processes))
        return f"Deadlock since {since}: processes wait for each other in the cycle {' -> '.join(steps)}. {advice}"


def awaited_by(thing: object, is_spent: bool) -> list[object]:
    """Nothing, if it is known to be live. `is_spent` says that nothing is left to happen."""
    if isinstance(thing, Process):
        may_be_freed = thing.kind.group.has_been_interrupted and not is_spent
        return [] if thing.target is None or thing.is_ready or may_be_freed else [thing.target]
    if isinstance(thing, Combination):
        return [wait for wait in thing.waits if not wait.is_over]
    if isinstance(thing, Grant):
        return [need.resource for need in thing.lacking() if is_spent or not _may_come(need)]
    if isinstance(thing, ResourceCore):
        are_all_known = thing.holders.length >= thing.inside
        return [cast(Need, entry).claim for entry in thing.holders.listed()] if are_all_known else []
    if isinstance(thing, ProcessClaim) and thing.owner is not None:
        return [] if thing.is_shared and not is_spent else [thing.owner]
    return []


def needs_all(thing: object) -> bool:
    return isinstance(thing, Grant) or (isinstance(thing, Combination) and thing.needs_all)


def _may_come(need: Need) -> bool:
    """Whether it may be granted although no holder gives anything back."""
    return need.resource.may_ease() or need.resource.rules_out(need) or need.resource.fits(need)


def with_place(process: Process) -> str:
    return f"{process!r} ({place_of(process.generator)})"


def _circle_in(stuck: dict[object, list[object]]) -> list[object]:
    path: dict[object, None] = {}
    thing = next(iter(stuck))
    while thing not in path:
        path[thing] = None
        thing = next(other for other in stuck[thing] if other in stuck)
    return list(path)[list(path).index(thing) :]


def mark_shared(claims: tuple[ProcessClaim, ...]) -> None:
    """Mark those that code other than their owner's could give back, as after `sim.after(5, claim.release)`."""
    for referrer in gc.get_referrers(*claims) if claims else ():
        is_ours = isinstance(referrer, Need | Wait | ProcessClaim) or referrer is claims
        for held in () if is_ours else gc.get_referents(referrer):
            if isinstance(held, ProcessClaim) and not _is_frame_of(held.owner, referrer):
                held.is_shared = True


def _is_frame_of(process: object, thing: object) -> bool:
    if not isinstance(process, Process) or process.is_over:
        return False
    outermost = (*(process.callers or ()), process.generator)
    return any(thing is generator for each in outermost for generator in delegation_chain(each))
