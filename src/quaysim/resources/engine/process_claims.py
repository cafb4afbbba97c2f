"""The claim that a process makes."""

from typing import Any, Final, cast, final

from mypy_extensions import i64

from quaysim.kernel.checks import check_option
from quaysim.kernel.errors import ModelError, located
from quaysim.resources.engine.amounts import NO_AMOUNT, UNIT, millionths
from quaysim.resources.engine.claims import HELD, PREEMPTION, Claim, Need, ResourceCore
from quaysim.resources.engine.own_kinds import HoldingRecord
from quaysim.resources.engine.units import Unit
from quaysim.resources.engine.waits import Actor, Wait
from quaysim.resources.interruptions import Disruption, Interrupted

# Only so many of a process's latest claims are searched for what it holds.
_MOST_SEARCHED: Final[i64] = 16


@final
class ProcessClaim(Claim):
    """Yield it to wait until it is granted. `release()`, or the end of its `with`, gives it back or withdraws it."""

    def __init__(self, need: Need) -> None:
        super().__init__(need.resource.calendar, need)
        self.need: Final = need
        self.is_granted = False
        self.is_released = False
        self.is_in_with = False
        # The process that a breakdown or a pre-emption affects, and its claims before and after this one.
        self.owner: Actor | None = None
        self.earlier: ProcessClaim | None = None
        self.later: ProcessClaim | None = None
        # Others than its owner have been seen to know of it, and so may give it back.
        self.is_shared = False
        self.on_shift_end = "finish"
        self.on_breakdown = "resume"
        self._unit: object = None
        self._wait: Grant | None = None
        self._is_pausing = False

    @property
    def unit(self) -> Any:
        """What it was granted: of a pool's own units, the first; or what a `Claimable` has given. Else None."""
        if self.is_waiting() and not self.need.is_suspended:
            raise self.need.resource.failure("this claim has not been granted yet. Yield it before you ask for that.")
        return self._unit

    @property
    def units(self) -> list[Any]:
        """All of the pool's own units that it holds, the most preferred first."""
        units: list[Any] = []
        unit = self.need.grant if self.need.state == HELD else None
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
        if self.owner is not None and self.owner.is_traced:
            self.owner.write_row(self.need.resource.label, "release" if self.is_granted else "withdraw")
        self._give_up(lost)
        self.hand_to(None)

    def __enter__(self) -> "ProcessClaim":
        self.is_in_with = True
        if self.calendar.actor is not self.owner and not self.is_released:
            self.hand_to(cast(Actor | None, self.calendar.actor))
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        # Python closes an unfinished process when it clears the simulator away. That is no part of the run.
        if kind is None or self.calendar.actor is not None or kind is not GeneratorExit:
            self.release()

    def __repr__(self) -> str:
        return f"a claim on {self.need.resource.label!r}"

    # For processes.

    def hand_to(self, owner: Actor | None) -> None:
        before, earlier, later, was_pausing = self.owner, self.earlier, self.later, self._is_pausing
        if was_pausing:
            self._set_pausing(False)
        if earlier is not None:
            earlier.later = later
        if later is not None:
            later.earlier = earlier
        elif before is not None:
            before.last_claim = earlier
        self.owner, self.earlier, self.later = owner, None, None
        if owner is not None:
            self.earlier = earlier = cast(ProcessClaim | None, owner.last_claim)
            if earlier is not None:
                earlier.later = self
            owner.last_claim = self
            owner.uses(self.need.resource.address)
        if was_pausing:
            self._set_pausing(True)

    def wait(self) -> Wait:
        if self.is_released or not (self.is_granted or self.is_waiting()):
            raise ModelError(f"{self!r} that has been released or taken away cannot be waited for. Make a new claim.")
        if self._wait is None:
            self._wait = Grant(self)
        wait = self._wait
        if self.is_granted:
            self._end_wait()
        return wait

    # As a claim.

    def subject(self) -> object:
        return self.owner

    def proceed(self) -> None:
        self.take()
        self.granted()

    def granted(self) -> None:
        self.is_granted = True
        grant = self.need.grant
        if isinstance(grant, Unit):
            self._unit = grant.entity if grant.partner is None else self.units[0]
        elif grant is not None:
            self._unit = grant.grant if isinstance(grant, HoldingRecord) else grant
        if self.owner is not None and self.owner.is_traced:
            self.owner.write_row(self.need.resource.label, "acquire")
        if self._is_pausing:
            self._set_pausing(False)
        if self._wait is not None:
            self._end_wait()

    def is_holder(self) -> bool:
        return self.earlier is not None or self.later is not None

    def holds(self, resource: ResourceCore) -> bool:
        claim = None if self.owner is None else cast(ProcessClaim | None, self.owner.last_claim)
        searched: i64 = 0
        while claim is not None and searched < _MOST_SEARCHED:
            need = claim.need_of(resource)
            if need is not None and need.state == HELD and claim is not self:
                return True
            claim, searched = claim.earlier, searched + 1
        return False

    def pause(self) -> None:
        if self.on_breakdown == "resume":
            self._set_pausing(True)
        elif self.owner is not None:
            self.owner.disturb(self._disruption("breakdown"), self)

    def resume(self) -> None:
        self._set_pausing(False)

    def gives_way(self, reason: i64) -> bool:
        owner = self.owner
        if owner is None or owner.is_over or owner is self.calendar.actor:
            return False
        return reason == PREEMPTION or self.on_shift_end != "finish"

    def displace(self, need: Need, reason: i64) -> None:
        owner = self.owner
        assert owner is not None
        if owner.is_traced:
            owner.write_row(need.resource.label, "release")
        if reason != PREEMPTION and self.on_shift_end == "resume":
            self.is_granted = False
            self.suspend(need)
            self._set_pausing(True)
            return
        cause = self._disruption("preemption" if reason == PREEMPTION else "shift end")
        self._give_up(True)
        owner.disturb(cause, self)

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
class Grant(Wait):
    def __init__(self, claim: ProcessClaim) -> None:
        super().__init__(claim.need.resource.label)
        self.claim: Final = claim


def make_claim(
    resource: ResourceCore,
    amount: object,
    wish: object,
    priority: object,
    preempt: object,
    on_shift_end: object,
    on_breakdown: object,
) -> ProcessClaim:
    """It is granted at once, or else joins the line."""
    need = _new_need(resource, amount, wish)
    claim = ProcessClaim(need)
    if preempt is not False and preempt:
        if priority is None:
            raise ModelError(f"{resource.label!r}: preempt=True needs a priority=, to say who is less urgent.")
        need.preempts = True
    if on_shift_end is not None or on_breakdown is not None:
        with located(repr(resource.label)):
            claim.on_shift_end = _option("on_shift_end", on_shift_end, ("finish", "resume", "interrupt"))
            claim.on_breakdown = _option("on_breakdown", on_breakdown, ("resume", "interrupt"))
    return _request(claim, priority)


def make_joint_claim(wanted: list[tuple[ResourceCore, Any, Any]], priority: object) -> ProcessClaim:
    """All of these or none. Each is a resource, an amount and a wish."""
    needs = [_new_need(resource, amount, wish) for resource, amount, wish in wanted]
    for number in range(1, len(needs)):
        needs[number - 1].sibling = needs[number]
    return _request(ProcessClaim(needs[0]), priority)


def _new_need(resource: ResourceCore, amount: object, wish: object) -> Need:
    need = Need(resource, UNIT if type(amount) is int and amount == 1 else millionths(amount))
    if need.amount == NO_AMOUNT:
        raise ModelError(f"{resource.label!r}: a claim takes a finite amount of 0 or more, not {amount!r:.200}.")
    need.wish = wish
    resource.prepare(need)
    return need


def _request(claim: ProcessClaim, priority: object) -> ProcessClaim:
    resource = claim.need.resource
    owner = cast(Actor | None, resource.calendar.actor)
    if owner is not None:
        claim.hand_to(owner)
        if owner.is_traced:
            owner.write_row(resource.label, "claim")
    if claim.request(priority):
        claim.granted()
    return claim


def _option(name: str, value: object, options: tuple[str, ...]) -> str:
    if value is None:
        return options[0]
    check_option(name, value, options)
    return str(value)
