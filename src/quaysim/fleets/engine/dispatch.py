"""Which of the idle vehicles gets a job."""

import math
from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.fleets.engine.vehicles import VehicleCore
from quaysim.fleets.motion.controller import MotionController, body_of
from quaysim.network.engine.link import Link
from quaysim.roads.motion.legs import Place


class Dispatch:
    """The one that has been idle longest."""

    def choose(self, idle: list[VehicleCore], origin: Place, link: Link, item: i64) -> i64:
        """A position in `idle`, which is in the order in which they became idle."""
        return 0


@final
class Nearest(Dispatch):
    """The one that would be there soonest, and of those the one that has been idle longest."""

    def __init__(self, controller: MotionController) -> None:
        self._controller: Final = controller

    def choose(self, idle: list[VehicleCore], origin: Place, link: Link, item: i64) -> i64:
        if len(idle) == 1 or idle[0].place is origin:
            return 0
        # Routes are only found for those that are not too far away even as the crow flies.
        pace = self._controller.space.directness() * (1.0 - 1e-9) / self._controller.space.per_micro
        best: i64 = 0
        least = math.inf
        for position in range(len(idle)):
            bound = pace * _flight(idle[position], origin)
            if bound < least:
                best, least = position, bound
        first = best
        least = self._controller.time_to(idle[first], origin)
        for position in range(len(idle)):
            vehicle = idle[position]
            if (
                position != first
                and pace * _flight(vehicle, origin) <= least
                and not _stand_together(vehicle, idle[best])
            ):
                time = self._controller.time_to(vehicle, origin)
                if time < least or (time == least and position < best):
                    best, least = position, time
        return best


def _flight(vehicle: VehicleCore, place: Place) -> float:
    """The straight distance over its speed, or 0 if that is not known."""
    # Under traffic control, a body's own coordinates are those of the last time that somebody looked.
    point, here, body = place.point, None if vehicle.place is None else vehicle.place.point, body_of(vehicle)
    if point is None or here is None or body.speed == 0.0:
        return 0.0
    across, up = point.x - here.x, point.y - here.y
    return math.sqrt(across * across + up * up) / body.speed


def _stand_together(vehicle: VehicleCore, other: VehicleCore) -> bool:
    return vehicle.place is not None and vehicle.place is other.place and body_of(vehicle).speed == body_of(other).speed


@final
class UserDispatch(Dispatch):
    def __init__(self, function: Callable[[Any, Any], object]) -> None:
        self._function: Final = function

    def choose(self, idle: list[VehicleCore], origin: Place, link: Link, item: i64) -> i64:
        chosen = link.call_with_two(self._function, link.items.value(item), [vehicle.entity for vehicle in idle])
        for position in range(len(idle)):
            if idle[position].entity is chosen:
                return position
        raise link.failure(f"dispatch= gave {chosen!r:.200}, but it must give one of the idle vehicles in its list.")
