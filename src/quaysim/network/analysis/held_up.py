"""What the items in one holder are waiting for, as far as that could be part of a deadlock."""

from collections.abc import Iterator

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.engine.timers import NO_TIMER
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.holding.cargo import Batch, Load
from quaysim.network.engine.holding.queue import Queue
from quaysim.network.engine.jobs.conveyor import Conveyor
from quaysim.network.engine.jobs.process_step import ProcessStep
from quaysim.network.engine.jobs.station import Station
from quaysim.network.engine.jobs.transport import Carrying
from quaysim.network.engine.link import Link
from quaysim.network.engine.regions.admission import Admission
from quaysim.network.engine.regions.item_claims import ItemClaim
from quaysim.network.engine.stores import Tokens
from quaysim.processes.engine.process import Process
from quaysim.resources.engine.claims import WAITING, Need
from quaysim.resources.engine.process_claims import Grant


def is_held_up(holder: object) -> bool:
    return (
        isinstance(holder, Holder)
        and not counts_tokens(holder)
        and (holder.has_blocked() or bool(loans_awaited(holder) or _claiming(holder) or starved(holder)))
    )


def counts_tokens(holder: Link) -> bool:
    return isinstance(holder, Queue) and isinstance(holder.store, Tokens)


def loans_awaited(holder: Holder) -> list[ItemClaim]:
    """The claims of the items that wait on their vehicles to be loaded or unloaded, or whose jobs have lost units."""
    if isinstance(holder, Station) and holder.has_loans:
        return [job.loan for job in holder.jobs if job.loan is not None and job.loan.is_waiting()]
    return [work.loan for work in holder.awaited if work.loan is not None] if isinstance(holder, Carrying) else []


def starved(holder: Holder) -> list[int]:
    """The items that wait, with no deadline, for more to come: to their batch or carrier, or to a bulk store."""
    if isinstance(holder, Conveyor):
        side = holder.store.intake if holder.is_fill else holder.store.outlet
        lacks_store = side.line.first is not None or any(movement.limit for movement in side.flowing)
        return [job.item for job in holder.jobs if lacks_store and job.is_running and not job.server.is_working]
    unfilled = list(holder.growing.values()) if isinstance(holder, Batch) else []
    if isinstance(holder, Load) and holder.is_collecting:
        unfilled = [holder.current]
    return [item for item in unfilled if holder.items.finished[item] == NO_TIMER]


def waiting_since(holder: Holder) -> Iterator[int]:
    """Those who join a queue that has room have no part in closing a cycle."""
    blocked = sorted(map(holder.ready_since, holder.waiting_items(UNLIMITED)))
    yield from blocked[:1] if isinstance(holder, Queue) and not holder.is_closed() else blocked
    yield from (loan.since for loan in loans_awaited(holder))
    yield from (process.since for process in _claiming(holder))
    for item in starved(holder):
        members = holder.items.cargo[item] if isinstance(holder, Batch) else [item]
        yield from (holder.items.since[member] for member in members)


def needs_of(claim: ItemClaim) -> Iterator[Need]:
    need = claim.first
    while need is not None:
        if need.state == WAITING:
            yield need
        need = need.sibling


def unmet_needs(holder: Holder) -> Iterator[Need]:
    claims = loans_awaited(holder)
    for item in holder.waiting_items(UNLIMITED):
        claim = holder.items.pending[item]
        while isinstance(claim, ItemClaim):
            claims.append(claim)
            claim = claim.next_pending
        if isinstance(holder.next, Admission) and (claim := holder.next.pending_claim(item)) is not None:
            claims.append(claim)
    return (
        need
        for claim in claims
        for need in needs_of(claim)
        if not (need.resource.fits(need) or need.resource.rules_out(need))
    )


def _claiming(holder: Holder) -> list[Process]:
    """Those of its processes that wait for a claim."""
    running = holder.running.values() if isinstance(holder, ProcessStep) else ()
    return [process for process in running if isinstance(process.target, Grant)]
