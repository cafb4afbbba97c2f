"""Reasons why the figures of a model with processes may mislead."""

from collections.abc import Iterator
from typing import cast

from quaysim.kernel.engine.core import Core
from quaysim.kernel.errors import listing
from quaysim.processes.deadlock import mark_shared
from quaysim.processes.engine.process import Process
from quaysim.processes.engine.scheduler import Scheduler
from quaysim.resources.engine.buffers import Intake, Transfer
from quaysim.resources.engine.claims import Need, ResourceCore
from quaysim.resources.engine.process_claims import Grant, ProcessClaim
from quaysim.stats.diagnosis.reasons import are_many
from quaysim.stats.warnings import ResultWarning, WarningCategory


def warnings_about(scheduler: Scheduler) -> Iterator[ResultWarning]:
    if scheduler.calendar.now:
        yield from _unused_labels(scheduler)
        yield from _ignored_claims(scheduler)
        if scheduler.processes and scheduler.calendar.is_spent():
            yield from _stranded(scheduler)
        elif scheduler.processes:
            yield from _forgotten_claims(scheduler)
            yield from _unseen_lines(scheduler)


def _unused_labels(scheduler: Scheduler) -> Iterator[ResultWarning]:
    if unused := [group.label for group in scheduler.groups.values() if group.is_measured and group.started == 0]:
        yield ResultWarning(
            f"No part is labelled {listing(unused)}, and no process has been so far.",
            "Check the spelling where the model names it, as in a key figure.",
            WarningCategory.INPUT,
            unused,
        )


def _ignored_claims(scheduler: Scheduler) -> Iterator[ResultWarning]:
    for group in scheduler.all_groups():
        if labels := [cast(Core, scheduler.calendar.handler(address)).label for address in group.ignored()]:
            yield ResultWarning(
                f"The processes {group.label!r} never yield their claims on {listing(labels)}, so they went on without"
                " having them.",
                "Write `with pool.claim() as turn:`, and then `yield turn`.",
                WarningCategory.INPUT,
                labels,
            )


def _forgotten_claims(scheduler: Scheduler) -> Iterator[ResultWarning]:
    """Those that hold up others, though their processes have ended and no other code could release them."""
    held = (cast(Need, entry).claim for core in scheduler.contested() for entry in core.holders.listed())
    claims = tuple(claim for claim in held if isinstance(claim, ProcessClaim) and _is_orphan(claim))
    mark_shared(claims)
    if forgotten := [claim for claim in claims if not claim.is_shared]:
        labels = list(dict.fromkeys(claim.need.resource.label for claim in forgotten))
        yield ResultWarning(
            f"The process {forgotten[0].owner!r} has ended without releasing its claim, and others wait for"
            f" {listing(labels)}.",
            "Write `with pool.claim() as turn:`, or call `turn.release()`.",
            WarningCategory.STUCK,
            labels,
        )


def _is_orphan(claim: ProcessClaim) -> bool:
    return claim.owner is not None and claim.owner.is_over and not claim.is_shared


def _unseen_lines(scheduler: Scheduler) -> Iterator[ResultWarning]:
    """Processes without a label have no figures in which a growing line would show."""
    used = {address: None for group in scheduler.groups.values() if not group.is_measured for address in group.used}
    for core in map(scheduler.calendar.handler, used):
        if not (isinstance(core, ResourceCore) and are_many(core.line.length, core.waits.count + core.line.length)):
            continue
        claimants = (cast(Need, entry).claimant().subject() for entry in core.line.listed())
        unseen = sum(isinstance(each, Process) and not each.kind.group.counts_causes for each in claimants)
        if are_many(unseen, claims := core.waits.count + core.line.length):
            yield ResultWarning(
                f"{unseen:,} of the {claims:,} claims on {core.label!r} still wait. Its wait leaves them out.",
                "To see whether their line keeps growing, give the processes a label: sim.process(..., label).",
                WarningCategory.STILL_INSIDE,
                [core.label],
            )


def _stranded(scheduler: Scheduler) -> Iterator[ResultWarning]:
    if stranded := [each for each in scheduler.processes if each is not None and _is_stranded(each)]:
        labels = dict.fromkeys(process.label for process in stranded)
        causes = dict.fromkeys(cause for each in stranded if each.target for cause in each.target.causes())
        yield ResultWarning(
            f"Nothing is left to happen, yet {len(stranded):,} of the processes {listing(labels)} still wait"
            f"{' for ' * bool(causes)}{listing(causes)}. Times leave them out.",
            "Check that every claim is released, best by `with`, and that every wait can end.",
            WarningCategory.STUCK,
            [group.label for group in scheduler.groups.values() if group.is_measured and group.label in labels],
        )


def _is_stranded(process: Process) -> bool:
    """One that serves others waits for its next task at the end of any run. It is not counted, or waits at a buffer."""
    target = process.target
    if isinstance(target, Transfer):
        return isinstance(target.side, Intake)
    return isinstance(target, Grant) or (target is not None and process.kind.group.is_measured)
