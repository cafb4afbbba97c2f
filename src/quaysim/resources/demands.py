"""The base of the resources that are claimed, and what a step asks of one for each of its items."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

from quaysim.kernel.errors import RunError
from quaysim.resources.engine.amounts import UNIT, Duty
from quaysim.resources.engine.claims import Need, ResourceCore
from quaysim.resources.engine.process_claims import ProcessClaim, make_joint_claim
from quaysim.resources.model import Resource
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures
from quaysim.stats.parts import Crowd, Unread
from quaysim.stats.readings import read_amount, read_share, read_times, total_time
from quaysim.stats.traits import Trait

T = TypeVar("T")


class Lender(Resource):
    """A resource that grants claims."""

    _traits = Trait.SHARED | Trait.LENDS
    # Whether what a claim holds may break down, or be taken by a more urgent step. Set before the run.
    _breaks_down = False
    _is_preempted = False

    def __init__(self, label: str, unit: str = "") -> None:
        super().__init__(label)
        self.unit = unit
        self._core: ResourceCore | None = None

    def _running(self) -> ResourceCore:
        if self._core is None:
            raise RunError(
                f"{self.label!r} is not part of a run yet. Add it with sim.add, and use it once the run is on."
            )
        return self._core

    def _claim(self, wish: object, priority: object = None, amount: float = 1) -> ProcessClaim:
        """For the `claim` method of a kind of resource: a claim that a process can yield."""
        return make_joint_claim([(self._running(), amount, wish)], priority)

    def _need_held_by(self, claimant: object) -> Need:
        """The granted need of this item. Of equal items, the one is meant that the user's function was called for."""
        held = [cast(Need, entry) for entry in self._running().holders.listed()]
        needs = [need for need in held if need.claimant().subject() is claimant]
        needs = needs or [need for need in held if (need.claimant().subject() == claimant) is True]
        if len(needs) > 1:
            needs = [need for need in needs if need.claimant().is_at_hand()] or needs
        if not needs:
            raise RunError(f"{claimant!r:.200} holds nothing of {self.label!r}. Ask within the step that needs it.")
        return needs[-1]

    def _can_be_read_later(self) -> bool:
        """Whether it has one row of figures, which only the clock and claims can change."""
        return False

    def _report_unread(self) -> Iterable[Figures | Unread]:
        return self._unread or super()._report_unread()

    @cached_property
    def _unread(self) -> tuple[Unread, ...]:
        is_built_in = type(self).__module__.startswith("quaysim.")  # a user's subclass may report anything
        if is_built_in and self._can_be_read_later():
            return (Unread(self.label, self._traits, self, type(self)._crowd, type(self)._figures),)
        return ()

    def _crowd(self) -> Crowd:
        core = self._running()
        return int(core.inside), self._most_in_use(), int(core.times.count + core.lost + core.inside)

    def _most_in_use(self) -> float:
        return math.inf

    def _lending(self, duty: Duty, has_size: bool, **more: Any) -> Figures:
        """The figures that all lenders have."""
        core = self._running()
        now, unit = core.calendar.now, core.calendar.scale.unit
        in_use, on_hand = duty.at_work.meter(), duty.on_duty.meter()
        if has_size and duty.has_had_limit:
            more |= {"utilization": utilization_of(duty), "duty_time": total_time(on_hand, now)}
        return Figures(
            self.label,
            self._kind,
            entered=core.times.count + core.lost + core.inside,
            left=core.times.count,
            lost=core.lost,
            inside=core.inside,
            time=read_times(core.times, unit),
            wait=read_times(core.waits, unit),
            occupancy=read_amount(in_use, now),
            unit=self.unit,
            busy_time=total_time(in_use, now),
            traits=self._traits,
            **more,
        )


def utilization_of(duty: Duty) -> Estimate:
    """It is missing for what has ever had no limit."""
    if not duty.has_had_limit:
        return Estimate()
    return read_share(duty.at_work.meter(), duty.on_duty.meter(), duty.calendar.now)


@dataclass(frozen=True, eq=False)
class Demand(Generic[T]):
    """What each item needs of one resource, for `needs=`. Methods such as `pool.one` make it."""

    resource: Lender
    amount: int | Callable[[T], float] = UNIT
    """In millionths, or a function of the item that gives units."""
    wish: Callable[[T], object] | None = None
    """Gives what else the resource must know of the item."""
    is_selective: bool = False
    """Whether an item may be served while one before it in the same queue cannot be."""
