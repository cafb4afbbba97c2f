"""Brings a schedule up to date with a world that has moved on since its snapshot."""

from collections import Counter
from collections.abc import Sequence

from quaysim.delivery.solvers.evaluator import evaluate_schedule
from quaysim.delivery.solvers.snapshot import FleetSnapshot, ParcelView, Schedule, VehicleView
from quaysim.delivery.solvers.validator import InvalidScheduleError, validate_schedule


def repaired(schedule: Schedule, now: FleetSnapshot) -> Schedule | None:
    """The schedule without the stops that have been served, and with committed stops first. None if that won't do."""
    if len(schedule) != len(now.vehicles):
        return None
    stops_left = Counter([*now.parcels, *now.waiting])
    routes = [_catch_up(route, vehicle, stops_left) for route, vehicle in zip(schedule, now.vehicles, strict=True)]
    try:
        validate_schedule(now, routes)
    except InvalidScheduleError:
        return None
    return None if _breaks_hard_windows(routes, now) else routes


def _catch_up(route: Sequence[ParcelView], vehicle: VehicleView, stops_left: Counter[ParcelView]) -> list[ParcelView]:
    stops = list(route)
    for parcel in (Counter(route) - stops_left).elements():
        stops.remove(parcel)
    if vehicle.committed_stop in stops:
        stops.insert(0, stops.pop(stops.index(vehicle.committed_stop)))
    return stops


def _breaks_hard_windows(schedule: Schedule, now: FleetSnapshot) -> bool:
    """Whether it is late, where the present routes serve every parcel on time."""
    if not now.hard_windows or now.unassigned or evaluate_schedule(now, schedule).is_on_time:
        return False
    return evaluate_schedule(now, [vehicle.route for vehicle in now.vehicles]).is_on_time
