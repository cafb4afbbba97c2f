"""The claim that a process makes."""

from typing import Any, Final, cast, final

from mypy_extensions import i64, mypyc_attr

from quaysim.kernel.checks import check_option
from quaysim.kernel.errors import ModelError
from quaysim.resources.engine.amounts import NO_AMOUNT, UNIT, millionths
from quaysim.resources.engine.causes import CauseTotals
from quaysim.resources.engine.claims import PREEMPTION, WAITING, Claim, Need, ResourceCore
from quaysim.resources.engine.own_kinds import HoldingRecord
from quaysim.resources.engine.shortfalls import Shortfall, ShortfallWatch
from quaysim.resources.engine.units import Selection, Unit
from quaysim.resources.engine.waits import Actor, Wait
from quaysim.resources.interruptions import Disruption, Interrupted

# Only so many of a resource's holders are searched for another claim of the same process.
_MOST_SEARCHED: Final[i64] = 256
_ONE: Final[object] = 1

# What its process does at the end of a shift or at a breakdown.
_FINISH: Final[i64] = 0
_RESUME: Final[i64] = 1
_INTERRUPT: Final[i64] = 2
_REACTIONS: Final = ("finish", "resume", "interrupt")


@final
@mypyc_attr(free_list_len=1)
class ProcessClaim(Claim):
    """Yield it to wait until it is granted. `release()`, or the end of its `with`, gives it back or withdraws it."""

    def __init__(self, need: Need) -> None:
        super().__init__(need.resource.calendar, need)
        # Once it is released, a later claim may have this need.
        self.need: Final = need
        self.is_granted = False
        self.is_released = False
        self.is_in_with = False
        self.was_yielded = False
        # The process that a breakdown or a pre-emption affects.
        self.owner: Actor | None = None
        # Others than its owner have been seen to know of it, and so may give it back.
        self.is_shared = False
        self.on_shift_end: i64 = _FINISH
        self.on_breakdown: i64 = _RESUME
        self.has_unit = False
        # Only for a claim on several resources that has had to wait.
        self.shortfall: Shortfall | None = None
        self._unit: object = None
        self._wait: Grant | None = None
        self._is_pausing = False

    @property
    def unit(self) -> Any:
        """What it was granted: of a pool's own units, the first; or what a `Claimable` has given. Else None."""
        if not self.is_released and self.is_waiting() and not self.need.is_suspended:
            raise self.need.resource.failure("this claim has not been granted yet. Yield it before you ask for that.")
        return self._unit

    @property
    def units(self) -> list[Any]:
        """All of the pool's own units that it holds, the most preferred first."""
        units: list[Any] = []
        unit = self.need.grant if self.is_granted else None
        while isinstance(unit, Unit):
            units.append(unit.entity)
            unit = unit.partner
        units.reverse()
        return units

    def release(self, lost: bool = False) -> None:
        """Give it back, or withdraw it from the line. A second release does nothing."""
        if self.is_released:
            return
        self.is_released = True
        need, owner = self.need, self.owner
        if owner is not None and owner.is_traced:
            owner.write_row(need.resource.label, "release" if self.is_granted else "withdraw")
        self._give_up(lost)
        if owner is not None:
            self._count_for(owner, -1)
        if isinstance(need.grant, Unit):
            need.grant = None
        if need.wish is None and need.grant is None and need.sibling is None and not need.preempts:
            need.after, need.resource.spare = need.resource.spare, need

    def __enter__(self) -> "ProcessClaim":
        if not (self.is_in_with or self.is_released):
            if self.calendar.actor is not self.owner:
                self.hand_to(cast(Actor | None, self.calendar.actor))
            if self.owner is not None:
                self.owner.loose_claims -= 1
            self.is_in_with = True
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if not self.was_yielded and kind is None:
            self._note_if_ignored()
        # Python closes an unfinished process when it clears the simulator away. That is no part of the run.
        if kind is None or self.calendar.actor is not None or kind is not GeneratorExit:
            self.release()

    def __repr__(self) -> str:
        return f"a claim on {self.need.resource.label!r}"

    # For processes.

    def place(self, priority: object) -> None:
        """It is granted at once, or else joins the line."""
        owner = self.calendar.actor
        if owner is not None:
            self.owner = actor = cast(Actor, owner)
            self._count_for(actor, 1)
            self._introduce(actor)
            if actor.is_traced:
                actor.write_row(self.need.resource.label, "claim")
        if self.request(priority):
            self.granted()

    def hand_to(self, owner: Actor | None) -> None:
        was_pausing = self._is_pausing
        if was_pausing:
            self._set_pausing(False)
        if self.owner is not None:
            self._count_for(self.owner, -1)
        self.owner = owner
        if owner is not None:
            self._count_for(owner, 1)
            self._introduce(owner)
            if self.is_granted:
                owner.granted_marks |= self._marks()
        if was_pausing:
            self._set_pausing(True)

    def wait(self) -> Wait:
        if self.is_released or not (self.is_granted or self.is_waiting()):
            raise ModelError(f"{self!r} that has been released or taken away cannot be waited for. Make a new claim.")
        self.was_yielded = True
        if self._wait is None:
            self._wait = Grant(self)
        wait = self._wait
        if self.shortfall is not None:
            wait.lacked_before = self.shortfall.micros_by_label(self.calendar.now)
        if self.is_granted:
            self._end_wait()
        return wait

    # As a claim.

    def subject(self) -> object:
        return self.owner

    def waited_for(self, resource: ResourceCore) -> i64:
        if self.shortfall is None:
            return self.calendar.now - self.since
        return i64(self.shortfall.micros_by_label(self.calendar.now).get(resource.label, 0.0) + 0.5)

    def proceed(self) -> None:
        self.take()
        self.granted()

    def granted(self) -> None:
        self.is_granted = True
        owner = self.owner
        if self.need.grant is not None:
            self._note_grant(self.need.grant)
        if owner is not None:
            owner.granted_marks |= self._marks()
            if owner.is_traced:
                owner.write_row(self.need.resource.label, "acquire")
        if self._is_pausing:
            self._set_pausing(False)
        if self._wait is not None:
            self._end_wait()

    def is_holder(self) -> bool:
        return self.owner is not None and (self.owner.granted_marks != 0 or self.owner.carrier is not None)

    def holds(self, resource: ResourceCore) -> bool:
        carrier = None if self.owner is None else self.owner.carrier
        if carrier is not None and cast(Claim, carrier).holds(resource):
            return True
        if self.owner is None or self.owner.granted_marks & _mark_of(resource) == 0:
            return False
        entry = resource.holders.last
        for _ in range(min(resource.holders.length, _MOST_SEARCHED)):
            holder = cast(Need, entry)
            if isinstance(holder.claim, ProcessClaim) and holder.claim.owner is self.owner:
                return True
            entry = holder.before
        return False

    def pause(self) -> None:
        if self.on_breakdown == _RESUME:
            self._set_pausing(True)
        elif self.owner is not None:
            self.owner.disturb(self._disruption("breakdown"), self)

    def resume(self) -> None:
        self._set_pausing(False)

    def gives_way(self, reason: i64) -> bool:
        owner = self.owner
        if owner is None or owner.is_over or owner is self.calendar.actor:
            return False
        return reason == PREEMPTION or self.on_shift_end != _FINISH

    def displace(self, need: Need, reason: i64) -> None:
        owner = self.owner
        assert owner is not None
        if owner.is_traced:
            owner.write_row(need.resource.label, "release")
        if reason != PREEMPTION and self.on_shift_end == _RESUME:
            self.is_granted = False
            self.suspend(need)
            self._set_pausing(True)
            return
        cause = self._disruption("preemption" if reason == PREEMPTION else "shift end")
        self._give_up(True)
        owner.disturb(cause, self)

    def _note_if_ignored(self) -> None:
        if self.owner is not None and not self.is_released:
            lacked_until = self.need.granted_at if self.is_granted else self.calendar.now
            if lacked_until > self.since:
                self.owner.went_on_without(self.need.resource.address)

    def _note_grant(self, grant: object) -> None:
        if isinstance(grant, Unit):
            self._unit = grant.entity if grant.partner is None else self.units[0]
        else:
            self._unit = grant.grant if isinstance(grant, HoldingRecord) else grant
        self.has_unit = self._unit is not None

    def _introduce(self, owner: Actor) -> None:
        need = self.first
        while need is not None:
            owner.uses(need.resource.address)
            need = need.sibling

    def _marks(self) -> i64:
        marks: i64 = 0
        need = self.first
        while need is not None:
            marks |= _mark_of(need.resource)
            need = need.sibling
        return marks

    def _count_for(self, owner: Actor, change: i64) -> None:
        owner.claims += change
        if not self.is_in_with:
            owner.loose_claims += change
        if owner.claims == 0:
            owner.granted_marks = 0

    def _disruption(self, reason: str) -> Disruption:
        return Disruption(reason, self.need.resource.label, self.calendar.scale.number(self.need.granted_at))

    def _give_up(self, lost: bool) -> None:
        self.is_granted = False
        super().release(lost)
        if self._is_pausing:
            self._set_pausing(False)
        wait = self._wait
        if wait is not None:
            self._wait = None
            if wait.is_awaited():
                wait.fail(Interrupted(self._disruption("withdrawal")))

    def _end_wait(self) -> None:
        wait, self._wait = self._wait, None
        if wait is not None:
            wait.finish(self._unit)

    def _set_pausing(self, is_pausing: bool) -> None:
        if is_pausing != self._is_pausing:
            self._is_pausing = is_pausing
            if self.owner is not None and is_pausing:
                self.owner.pause()
            elif self.owner is not None:
                self.owner.resume(self.need.resource.label)


@final
@mypyc_attr(free_list_len=1)
class Grant(Wait):
    def __init__(self, claim: ProcessClaim) -> None:
        super().__init__(claim.need.resource.label if claim.need.sibling is None else "")
        self.claim: Final = claim
        # What its claim's shortfall had come to when it was yielded.
        self.lacked_before: dict[str, float] | None = None

    def lacking(self) -> list[Need]:
        """The needs that do not fit. If all do, the first, which has to wait its turn."""
        needs: list[Need] = []
        need = self.claim.first
        while need is not None:
            if need.state == WAITING and not need.resource.fits(need):
                needs.append(need)
            need = need.sibling
        return needs or [self.claim.need]

    def causes(self) -> list[str]:
        shortfall = self.claim.shortfall
        if shortfall is None:
            return [self.claim.need.resource.label]
        return list(shortfall.micros_by_label(self.claim.calendar.now)) or shortfall.lacking

    def add_waits(self, totals: CauseTotals) -> bool:
        shortfall, before = self.claim.shortfall, self.lacked_before
        if shortfall is None or before is None:
            return False
        for label, micros in shortfall.micros_by_label(self.claim.calendar.now).items():
            totals.add_to(label, micros - before.get(label, 0.0))
        return True


@final
class Claimer:
    """Makes the claims of processes on one resource. Its `claim` stands in for a pool's, as Python's is slower."""

    def __init__(self, resource: ResourceCore, has_own_units: bool) -> None:
        self._resource: Final = resource
        self._has_own_units: Final = has_own_units

    def claim(
        self,
        amount: object = 1,
        priority: object = None,
        preempt: object = False,
        where: Any = None,
        prefer: Any = None,
        on_shift_end: object = None,
        on_breakdown: object = None,
    ) -> ProcessClaim:
        resource = self._resource
        wish = None if where is None and prefer is None else self._wish(where, prefer)
        claim = ProcessClaim(_new_need(resource, amount, wish))
        if preempt is not False and preempt:
            if priority is None:
                raise ModelError(f"{resource.label!r}: preempt=True needs a priority=, to say who is less urgent.")
            claim.need.preempts = True
        if on_shift_end is not None:
            claim.on_shift_end = self._reaction("on_shift_end", on_shift_end, _FINISH)
        if on_breakdown is not None:
            claim.on_breakdown = self._reaction("on_breakdown", on_breakdown, _RESUME)
        claim.place(priority)
        return claim

    def _wish(self, where: Any, prefer: Any) -> Selection:
        if not self._has_own_units:
            raise ModelError(f"{self._resource.label!r} has no units to choose from. Give it units=[...].")
        if not ((where is None or callable(where)) and (prefer is None or callable(prefer))):
            raise ModelError(f"{self._resource.label!r}: where= and prefer= take functions of the unit.")
        return Selection(where, prefer)

    def _reaction(self, name: str, given: object, first: i64) -> i64:
        check_option(f"{self._resource.label!r}: {name}", given, list(_REACTIONS)[first:])
        return list(_REACTIONS).index(str(given))


def make_joint_claim(
    wanted: list[tuple[ResourceCore, Any, Any]], priority: object, watch: ShortfallWatch | None = None
) -> ProcessClaim:
    """All of these or none. Each is a resource, an amount and a wish. A `watch` splits the wait among them."""
    needs = [_new_need(resource, amount, wish) for resource, amount, wish in wanted]
    for number in range(1, len(needs)):
        needs[number - 1].sibling = needs[number]
    claim = ProcessClaim(needs[0])
    claim.place(priority)
    if watch is not None and len(needs) > 1 and not claim.is_granted:
        claim.shortfall = watch.follow(claim)
    return claim


def _new_need(resource: ResourceCore, amount: object, wish: object) -> Need:
    counted = UNIT if amount is _ONE else millionths(amount)
    if counted == NO_AMOUNT:
        raise ModelError(f"{resource.label!r}: a claim takes a finite amount of 0 or more, not {amount!r:.200}.")
    spare = resource.spare
    if spare is None:
        need = Need(resource, counted)
    else:
        need, resource.spare, spare.after = cast(Need, spare), spare.after, None
        need.amount = counted
    if wish is not None:
        need.wish = wish
    resource.prepare(need)
    return need


def _mark_of(resource: ResourceCore) -> i64:
    return i64(1) << (resource.address & 31)
