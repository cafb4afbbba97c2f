"""Works out what driving a schedule would give."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from quaysim.delivery.engine.tours import Tour
from quaysim.delivery.solvers.numbering import Numbering
from quaysim.delivery.solvers.snapshot import FleetSnapshot, ParcelView, RoutePlan, Schedule, VehicleView
from quaysim.delivery.solvers.validator import valid_plan


class PlannedStop(NamedTuple):
    """A stop of a route. `arrival` is the earliest, and the service runs from `start` to `end`."""

    parcel: ParcelView
    kind: str
    arrival: float
    start: float
    end: float
    tardiness: float


@dataclass(frozen=True)
class RouteEvaluation:
    """One vehicle's stops, and its totals with the trip home. `home_at` is the earliest that it can be back."""

    stops: tuple[PlannedStop, ...]
    home_at: float
    distance: float
    driving_time: float
    tardiness: float
    overtime: float


@dataclass(frozen=True)
class Evaluation:
    """The totals of a schedule from the snapshot's time on. `vehicles` counts the routes that have a stop."""

    routes: tuple[RouteEvaluation, ...]
    vehicles: int
    distance: float
    driving_time: float
    tardiness: float
    overtime: float
    cost: float
    """Driving time, tardiness and overtime, each times its weight, and the price of the rejected orders."""

    @property
    def is_on_time(self) -> bool:
        """Whether it keeps every window, and brings every vehicle home in time."""
        return self.tardiness == self.overtime == 0


def evaluate_schedule(snapshot: FleetSnapshot, schedule: Schedule | RoutePlan) -> Evaluation:
    """The times and totals of a schedule, which must be valid. Each leg is rounded up to the microsecond."""
    numbering = Numbering(snapshot)
    plan = valid_plan(snapshot, schedule)
    tours = numbering.tours(plan.routes)
    routes = tuple(_evaluate(numbering, *pair) for pair in zip(snapshot.vehicles, tours, strict=True))
    driving_time = sum(route.driving_time for route in routes)
    tardiness, overtime = sum(route.tardiness for route in routes), sum(route.overtime for route in routes)
    cost = sum(w * time for w, time in zip(snapshot.weights, (driving_time, tardiness, overtime), strict=True))
    price = math.inf if snapshot.rejection_cost is None else snapshot.rejection_cost
    return Evaluation(
        routes,
        vehicles=sum(bool(route.stops) for route in routes),
        distance=sum(route.distance for route in routes),
        driving_time=driving_time,
        tardiness=tardiness,
        overtime=overtime,
        cost=cost + sum(price for _ in plan.rejected),
    )


def _evaluate(numbering: Numbering, vehicle: VehicleView, tour: Tour) -> RouteEvaluation:
    snapshot, terms, unit = numbering.snapshot, numbering.terms, numbering.snapshot.legs.unit
    stops = []
    for k, stop in enumerate(tour.stops, start=1):
        start = terms.start(stop, tour.arrival[k])
        times = (tour.arrival[k], start, tour.departure[k], max(start - terms.due[stop], 0))
        kind = "delivery" if stop % 2 else "pickup"
        stops.append(PlannedStop(numbering.parcels[stop // 2], kind, *(time / unit for time in times)))
    path = [*(numbering.positions[place] for place in tour.place), vehicle.home]
    legs = [snapshot.leg(start, end, vehicle.speed) for start, end in pairwise(path)]
    return RouteEvaluation(
        tuple(stops),
        home_at=tour.departure[tour.size] / unit + legs[-1].time,
        distance=sum(leg.length for leg in legs),
        driving_time=sum(leg.time for leg in legs),
        tardiness=sum(stop.tardiness for stop in stops),
        overtime=max(tour.vehicle.overtime(tour.place[tour.size], tour.departure[tour.size]), 0) / unit,
    )
