"""Rules that choose the job as well as the vehicle, in place of the order of the fleet's line."""

from collections.abc import Callable, Iterable
from typing import Any, Final, cast, final

from mypy_extensions import i64

from quaysim.fleets.engine.dispatch import Dispatch
from quaysim.fleets.engine.jobs import FleetJob
from quaysim.fleets.engine.nearby import Member, PlaceIndex
from quaysim.fleets.engine.vehicles import VehicleCore
from quaysim.fleets.motion.controller import MotionController, body_of
from quaysim.kernel.errors import RunError
from quaysim.resources.engine.claims import WAITING, Need, ResourceCore
from quaysim.resources.engine.wait_list import Entry, WaitList
from quaysim.roads.motion.legs import Place


class Assignment:
    """A job fits only while it is offered a vehicle."""

    def __init__(self, fleet: ResourceCore, dispatch: Dispatch) -> None:
        self.fleet: Final = fleet
        self.dispatch: Final = dispatch
        self.job: FleetJob | None = None
        self.vehicle: VehicleCore | None = None

    def joined(self, job: FleetJob) -> None:
        """It has begun to wait."""

    def left(self, job: FleetJob) -> None:
        """It waits no longer."""

    def review(self) -> None:
        """There are waiting jobs and free vehicles."""
        raise NotImplementedError

    def offer(self, job: FleetJob, vehicle: VehicleCore) -> None:
        need = job.need
        if need is not None and need.state == WAITING and vehicle.in_order is not None:
            self.job, self.vehicle = job, vehicle
            need.claimant().offer(self.fleet.calendar.new_ticket())
            self.job = self.vehicle = None


@final
class JobIndex(PlaceIndex):
    def __init__(self, fleet: ResourceCore, controller: MotionController) -> None:
        super().__init__(fleet, controller.space)
        self._fleet: Final = fleet
        self._controller: Final = controller
        # Who is looking, and the job that is first in line.
        self.vehicle: VehicleCore | None = None
        self.first: Need | None = None

    def place_of(self, member: Member) -> Place:
        return cast(FleetJob, member.subject).origin_place()

    def time_for(self, member: Member) -> float:
        assert self.vehicle is not None
        return self._controller.time_to(self.vehicle, self.place_of(member))

    def first_in(self, members: WaitList) -> Member | None:
        assert self.first is not None
        entry = members.first
        while entry is not None and not members.is_more_urgent(self.first, entry):
            need = cast(FleetJob, cast(Member, entry).subject).need
            if need is not None and need.claimant().stands(self._fleet):
                return cast(Member, entry)
            entry = entry.after
        return None


@final
class NearestJob(Assignment):
    """Of the most urgent jobs, a vehicle takes the nearest. With vehicles to spare, the jobs choose instead."""

    def __init__(self, fleet: ResourceCore, dispatch: Dispatch, controller: MotionController) -> None:
        super().__init__(fleet, dispatch)
        self._controller: Final = controller
        self._index: Final = JobIndex(fleet, controller)

    def joined(self, job: FleetJob) -> None:
        assert job.need is not None
        member = job.nearby = Member(job, job.need.priority, job.need.ticket)
        self._index.add(member)

    def left(self, job: FleetJob) -> None:
        assert job.nearby is not None
        self._index.remove(job.nearby)
        job.nearby = None

    def review(self) -> None:
        fleet, free = self.fleet, self.dispatch.free
        while fleet.room() > 0:
            first = _standing(fleet, fleet.line.first)
            if first is None:
                return
            if fleet.line.length < free.length:
                job = cast(FleetJob, first.wish)
                self.offer(job, self.dispatch.choose(job))
            else:
                vehicle = self._index.vehicle = self.dispatch.first()
                self._index.first = first
                nearest = self._index.nearest(self._controller.place_of(vehicle).point, body_of(vehicle).speed)
                self.offer(cast(FleetJob, cast(Member, nearest).subject), vehicle)


@final
class UserAssignment(Assignment):
    def __init__(self, fleet: ResourceCore, dispatch: Dispatch, function: Callable[[Any, Any], object]) -> None:
        super().__init__(fleet, dispatch)
        self._function: Final = function
        # What it has left over. It is not asked about just those again.
        self._jobs: list[FleetJob] = []
        self._version: i64 = -1

    def review(self) -> None:
        jobs: list[FleetJob] = []
        need = _standing(self.fleet, self.fleet.line.first)
        while need is not None:
            jobs.append(cast(FleetJob, need.wish))
            need = _standing(self.fleet, need.after)
        free = self.dispatch.free
        if not jobs or (free.version == self._version and jobs == self._jobs):
            return
        vehicles, version = self.dispatch.listed(), free.version
        answer = self.fleet.call_with_two(self._function, list(jobs), [vehicle.entity for vehicle in vehicles])
        for job, vehicle in self._checked(answer, jobs, vehicles):
            self.offer(job, vehicle)
            version += i64(job.vehicle >= 0)
        self._jobs, self._version = [job for job in jobs if job.vehicle < 0], version

    def _checked(
        self, answer: Any, jobs: list[FleetJob], vehicles: list[VehicleCore]
    ) -> list[tuple[FleetJob, VehicleCore]]:
        if not isinstance(answer, Iterable):
            raise self._misuse(answer)
        waiting, free = set(jobs), {id(vehicle.entity): vehicle for vehicle in vehicles}
        pairs: list[tuple[FleetJob, VehicleCore]] = []
        given: Any = self.fleet.call(list, answer.items() if isinstance(answer, dict) else answer)
        for pair in given:
            if not (isinstance(pair, (tuple, list)) and len(pair) == 2 and isinstance(pair[0], FleetJob)):
                raise self._misuse(pair)
            if pair[0] not in waiting or id(pair[1]) not in free:
                raise self._misuse(pair)
            waiting.remove(pair[0])
            pairs.append((pair[0], free.pop(id(pair[1]))))
        return pairs

    def _misuse(self, answer: object) -> RunError:
        return self.fleet.failure(
            f"assign= gave {answer!r:.200}, but it must give a list of (job, vehicle) pairs, which may be empty, with"
            " each job and each vehicle of its two lists at most once."
        )


def _standing(fleet: ResourceCore, entry: Entry | None) -> Need | None:
    """The first need from this one on whose item would come if it were given a vehicle."""
    while entry is not None and not cast(Need, entry).claimant().stands(fleet):
        entry = entry.after
    return cast(Need | None, entry)
