"""Brings a plan up to date with a world that has moved on since its snapshot."""

from collections import Counter
from collections.abc import Sequence

from quaysim.delivery.solvers.evaluator import evaluate_schedule
from quaysim.delivery.solvers.snapshot import FleetSnapshot, ParcelView, RoutePlan, VehicleView
from quaysim.delivery.solvers.validator import InvalidScheduleError, valid_plan


def repaired(plan: RoutePlan, now: FleetSnapshot) -> RoutePlan | None:
    """The plan without the stops that have been served, and with committed stops first. None if that won't do.

    Parcels that have come since are postponed.
    """
    if len(plan.routes) != len(now.vehicles):
        return None
    stops_left = Counter([*now.parcels, *now.waiting])
    routes = [_catch_up(route, vehicle, stops_left) for route, vehicle in zip(plan.routes, now.vehicles, strict=True)]
    rejected = [parcel for parcel in plan.rejected if parcel in stops_left]
    settled = {parcel for route in (*routes, rejected) for parcel in route}
    postponed = [parcel for parcel in now.waiting if parcel not in settled]
    try:
        usable = valid_plan(now, RoutePlan(routes, rejected=rejected, postponed=postponed, retry_at=plan.retry_at))
    except InvalidScheduleError:
        return None
    return None if _breaks_hard_windows(usable, now) else usable


def _catch_up(route: Sequence[ParcelView], vehicle: VehicleView, stops_left: Counter[ParcelView]) -> list[ParcelView]:
    stops = list(route)
    for parcel in (Counter(route) - stops_left).elements():
        stops.remove(parcel)
    if vehicle.committed_stop in stops:
        stops.insert(0, stops.pop(stops.index(vehicle.committed_stop)))
    return stops


def _breaks_hard_windows(plan: RoutePlan, now: FleetSnapshot) -> bool:
    """Whether it is late, where the present routes serve every parcel on time."""
    if not now.hard_windows or now.unassigned or evaluate_schedule(now, plan).is_on_time:
        return False
    return evaluate_schedule(now, [vehicle.route for vehicle in now.vehicles]).is_on_time
