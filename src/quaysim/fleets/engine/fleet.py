"""The core of a fleet: a pool whose units are vehicles. The line, shifts and breakdowns are the pool's.

A client claims one unit with a `FleetJob` as the `wish` of its need. Once it has taken the claim it calls `begin`, and
once the job is `delivered`, or no longer wanted, it releases the claim.
"""

from collections.abc import Callable
from typing import Any, Final, cast, final

from mypy_extensions import i64

from quaysim.fleets.engine.assignment import Assignment
from quaysim.fleets.engine.dispatch import Dispatch
from quaysim.fleets.engine.energy import Consumption
from quaysim.fleets.engine.errands import Errands
from quaysim.fleets.engine.jobs import FleetJob
from quaysim.fleets.engine.tasks import tasks_of_a_job
from quaysim.fleets.engine.timesheet import BLOCKED, IDLE, OFF_DUTY
from quaysim.fleets.motion.controller import MotionController
from quaysim.kernel.errors import ModelError
from quaysim.resources.engine.amounts import UNIT
from quaysim.resources.engine.claims import Need
from quaysim.resources.engine.units import Unit, UnitPool
from quaysim.stats.engine.meters import LevelMeter, TimeMeter


@final
class FleetCore(UnitPool):
    def __init__(self, label: str, controller: MotionController, most: i64, consumption: Consumption | None) -> None:
        super().__init__(controller.calendar, label, most * UNIT, False)
        self.counted_as, self.most_counted, self.counts_work = "size", most, True
        self.controller: Final = controller
        self.errands: Final = Errands(self, controller, consumption)
        self.vehicles: Final = self.errands.vehicles
        self.dispatch = Dispatch(self)
        self.assignment: Assignment | None = None
        # Puts the vehicle with a number on the road.
        self.make_vehicle: Callable[[int], Any] | None = None
        # From a job's beginning to wait until its vehicle is there.
        self.pickups: Final = TimeMeter(self.calendar)
        self.jobs: Final = LevelMeter(self.calendar)
        self._tasks: Final = tasks_of_a_job(self.pickups)
        self._last_freed: Unit | None = None

    # For a client.

    def begin(self, job: FleetJob) -> None:
        vehicle = self.vehicles[job.vehicle]
        if vehicle.account.is_down and job.need is not None:
            job.need.claimant().set_working(False)
        vehicle.start(self._tasks)

    def go_on(self, job: FleetJob) -> None:
        """The handling that it has waited for can begin."""
        self.vehicles[job.vehicle].arrived()

    # As a pool.

    def hire(self) -> Unit:
        if len(self.units) == len(self.vehicles):
            assert self.make_vehicle is not None
            try:
                self.vehicles.append(self.make_vehicle(len(self.vehicles)))
            except ModelError as error:
                raise self.failure(str(error)) from None
        return super().hire()

    def prepare(self, need: Need) -> None:
        pass

    def fits(self, need: Need) -> bool:
        assignment = self.assignment
        if assignment is not None and need.credit <= 0 and need.wish is not assignment.job:
            return False
        return need.amount - need.credit <= self.room()

    def choose(self, need: Need) -> Unit:
        assignment, job = self.assignment, cast(FleetJob, need.wish)
        if assignment is not None and job is assignment.job and assignment.vehicle is not None:
            return self.units[assignment.vehicle.number]
        return self.units[self.dispatch.choose(job).number]

    def take(self, need: Need) -> None:
        job = cast(FleetJob, need.wish)
        job.need, job.since = need, self.calendar.now - need.claimant().waited_for(self)
        if len(self.free) > 0:
            super().take(need)
        else:
            # An item goes straight from one job to the next, and its vehicle has to, though it is low or down.
            assert self._last_freed is not None
            need.grant = None
            self.lend(self._last_freed, need)
        job.vehicle = cast(Unit, need.grant).number
        vehicle = self.vehicles[job.vehicle]
        vehicle.job = job
        self.jobs.change(self.calendar.now, 1)
        if vehicle.task is not None or vehicle.charger is not None or self.errands.withheld > 0:
            self.errands.call_off(vehicle)

    def give_back(self, need: Need) -> None:
        job = cast(FleetJob, need.wish)
        vehicle = self.vehicles[job.vehicle]
        vehicle.call_off()
        vehicle.job = job.need = None
        self.jobs.change(self.calendar.now, -1)
        self._last_freed = self.units[job.vehicle]
        self.errands.after_job(vehicle)
        super().give_back(need)

    def unit_changed(self, unit: Unit) -> None:
        vehicle = self.vehicles[unit.number]
        state = vehicle.account.state
        if unit.is_down != vehicle.account.is_down:
            vehicle.set_down(unit.is_down)
            if unit.holder is not None and state != BLOCKED:
                unit.holder.claimant().set_working(not unit.is_down)
        if state == (OFF_DUTY if unit.is_present else IDLE):
            vehicle.change(IDLE if unit.is_present else OFF_DUTY)
        if unit.position >= 0 and vehicle.in_order is None:
            self.dispatch.add(vehicle)
        elif unit.position < 0 and vehicle.in_order is not None:
            self.dispatch.remove(vehicle)

    def line_changed(self, need: Need, has_joined: bool) -> None:
        job = cast(FleetJob, need.wish)
        assert self.assignment is not None
        if has_joined:
            job.need, job.since = need, need.claimant().since
            self.assignment.joined(job)
        else:
            self.assignment.left(job)
            job.need = None

    def catch_up(self) -> None:
        if self.assignment is None or self.line.sizeless > 0:
            super().catch_up()
        if self.assignment is not None and self.line.first is not None and self.room() > 0:
            self.assignment.review()

    def may_ease(self) -> bool:
        return self.errands.withheld > 0 or super().may_ease()

    def expects_more(self) -> bool:
        return self.errands.withheld > 0 or super().expects_more()
