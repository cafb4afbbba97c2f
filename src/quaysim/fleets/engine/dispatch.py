"""The free vehicles of a fleet, and the rules for which of them gets a job."""

from collections.abc import Callable
from typing import Any, Final, cast, final

from quaysim.fleets.engine.jobs import FleetJob
from quaysim.fleets.engine.nearby import Member, PlaceIndex
from quaysim.fleets.engine.vehicles import VehicleCore
from quaysim.fleets.motion.controller import MotionController, body_of
from quaysim.kernel.engine.core import Core
from quaysim.resources.engine.wait_list import WaitList
from quaysim.roads.motion.legs import Place


class Dispatch:
    """It chooses the one that has been free longest."""

    def __init__(self, fleet: Core) -> None:
        self.fleet: Final = fleet
        self.free: Final = WaitList(fleet)

    def add(self, vehicle: VehicleCore) -> None:
        vehicle.in_order = member = Member(vehicle, None, self.fleet.calendar.new_ticket())
        self.free.add(member)

    def remove(self, vehicle: VehicleCore) -> None:
        assert vehicle.in_order is not None
        self.free.remove(vehicle.in_order)
        vehicle.in_order = None

    def choose(self, job: FleetJob) -> VehicleCore:
        return self.first()

    def first(self) -> VehicleCore:
        return _vehicle(cast(Member, self.free.first))

    def listed(self) -> list[VehicleCore]:
        return [_vehicle(cast(Member, entry)) for entry in self.free.listed()]


@final
class VehicleIndex(PlaceIndex):
    def __init__(self, fleet: Core, controller: MotionController) -> None:
        super().__init__(fleet, controller.space)
        self._controller: Final = controller
        self.origin: Place | None = None

    def place_of(self, member: Member) -> Place | None:
        vehicle = _vehicle(member)
        return vehicle.place if body_of(vehicle).speed == vehicle.speed else None

    def time_for(self, member: Member) -> float:
        assert self.origin is not None
        return self._controller.time_to(_vehicle(member), self.origin)


@final
class Nearest(Dispatch):
    """The one that would be there soonest, and of those the one that has been free longest."""

    def __init__(self, fleet: Core, controller: MotionController) -> None:
        super().__init__(fleet)
        self._index: Final = VehicleIndex(fleet, controller)

    def add(self, vehicle: VehicleCore) -> None:
        super().add(vehicle)
        vehicle.nearby = member = Member(vehicle, None, self.fleet.calendar.new_ticket())
        self._index.add(member)

    def remove(self, vehicle: VehicleCore) -> None:
        super().remove(vehicle)
        assert vehicle.nearby is not None
        self._index.remove(vehicle.nearby)
        vehicle.nearby = None

    def choose(self, job: FleetJob) -> VehicleCore:
        first = self.first()
        origin = self._index.origin = job.origin_place()
        if self.free.length == 1 or first.place is origin:
            return first
        return _vehicle(cast(Member, self._index.nearest(origin.point, first.speed)))


@final
class UserDispatch(Dispatch):
    def __init__(self, fleet: Core, function: Callable[[Any, Any], object]) -> None:
        super().__init__(fleet)
        self._function: Final = function

    def choose(self, job: FleetJob) -> VehicleCore:
        free = self.listed()
        chosen = job.client.call_with_two(self._function, job.item, [vehicle.entity for vehicle in free])
        for vehicle in free:
            if vehicle.entity is chosen:
                return vehicle
        raise job.client.failure(
            f"dispatch= gave {chosen!r:.200}, but it must give one of the idle vehicles in its list."
        )


def _vehicle(member: Member) -> VehicleCore:
    return cast(VehicleCore, member.subject)
