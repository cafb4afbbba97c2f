"""Building the cores of transports and drives, and checking at once whatever is known of their places."""

from collections.abc import Iterable
from itertools import product
from typing import Any

from quaysim.fleets.engine.choices import Places, Values, look_up
from quaysim.fleets.engine.fleet import FleetCore
from quaysim.fleets.engine.transport import TransportCore
from quaysim.fleets.engine.trips import Trips
from quaysim.fleets.motion.controller import MotionController
from quaysim.fleets.vehicles import DrivingItem
from quaysim.kernel.errors import ModelError
from quaysim.kernel.randomness.distribution import Discrete
from quaysim.network.base.context import BuildContext
from quaysim.network.engine.jobs.transport import Handling
from quaysim.network.engine.regions.admission import Admission, Requirement
from quaysim.resources.engine.amounts import UNIT
from quaysim.roads.graphs.roadway import positive
from quaysim.roads.motion.legs import Place
from quaysim.roads.routing.routes import NoRouteError

# Of longer lists of places, one that cannot be reached fails when it is drawn.
_MOST_PLACES_TRIED = 30


def build_transport(
    fleet: FleetCore,
    context: BuildContext,
    path: str,
    origin: Any,
    destination: Any,
    load: Handling,
    unload: Handling,
) -> tuple[Admission, TransportCore]:
    origins, destinations = _ends(fleet.controller, context, path, origin, destination)
    homes = [vehicle.home for vehicle in fleet.vehicles if vehicle.home is not None]
    if homes and origins.fixed is not None and not _is_reached(fleet.controller, homes, origins.fixed):
        raise ModelError(
            f"no vehicle of {fleet.label!r} can reach its origin {origin!r}, as there is no route from"
            f" {homes[0].position!r}. Add the missing edges, or start the vehicles elsewhere."
        )
    core = TransportCore(context.items, path, fleet, origins, destinations, load, unload)
    admission = Admission(context.items, path, [Requirement(fleet, UNIT, core.job_for, not fleet.chooses)])
    # An item that goes straight from one job to the next keeps its vehicle, whatever has become of that.
    admission.sifts, admission.settles_late = fleet.chooses, False
    return admission, core


def check_chargers_reached(fleet: FleetCore) -> None:
    homes = [vehicle.home for vehicle in fleet.vehicles if vehicle.home is not None]
    for chargers in fleet.errands.sites if homes else ():
        for place in chargers.places[:_MOST_PLACES_TRIED]:
            if not _is_reached(fleet.controller, homes, place):
                raise ModelError(
                    f"no vehicle can reach {chargers.label!r} at {place.position!r}. Add the missing edges; each is"
                    " one-way unless two_way=True."
                )


def build_trips(
    controller: MotionController, context: BuildContext, path: str, origin: Any, destination: Any, speed: Any
) -> Trips:
    speeds = Values(speed, context.stream(path, "speeds"))
    if speeds.is_constant():
        positive("speed", speed)
    return Trips(
        context.items, path, controller, *_ends(controller, context, path, origin, destination), speeds, DrivingItem
    )


def _ends(
    controller: MotionController, context: BuildContext, path: str, origin: Any, destination: Any
) -> tuple[Places, Places]:
    origins = Places("origin", origin, context.stream(path, "origins"), controller)
    destinations = Places("destination", destination, context.stream(path, "destinations"), controller)
    starts, ends = (
        _known(controller, "origin", origin, origins),
        _known(controller, "destination", destination, destinations),
    )
    for start, end in product(starts[:_MOST_PLACES_TRIED], ends[:_MOST_PLACES_TRIED]):
        if not _is_reached(controller, [start], end):
            raise ModelError(
                f"its destination {end.position!r} cannot be reached from its origin {start.position!r}. Add the"
                " missing edges; each is one-way unless two_way=True."
            )
    return origins, destinations


def _known(controller: MotionController, name: str, given: Any, places: Places) -> list[Place]:
    """The places that it is known to give."""
    if isinstance(given, Discrete):
        positions = [position for position in given.values if not hasattr(position, "_body")]
        return list(dict.fromkeys(look_up(controller, f"its {name}", position) for position in positions))
    return [] if places.fixed is None else [places.fixed]


def _is_reached(controller: MotionController, starts: Iterable[Place], end: Place) -> bool:
    for start in dict.fromkeys(starts):
        try:
            controller.space.leg(start, end, 1.0)
        except NoRouteError:
            continue
        return True
    return False
