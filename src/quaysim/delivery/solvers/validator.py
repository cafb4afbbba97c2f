"""The rules that every schedule must keep."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from quaysim.delivery.entities.records import with_allowance
from quaysim.delivery.solvers.snapshot import FleetSnapshot, ParcelView, RoutePlan, VehicleView
from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import RunError


class SolverError(RunError):
    """A solver has failed, or a schedule is invalid."""


class InvalidScheduleError(SolverError):
    """A schedule cannot be driven."""


def validate_schedule(snapshot: FleetSnapshot, schedule: Any) -> list[list[ParcelView]]:
    """The schedule as lists, if it can be driven. Lateness does not make it invalid.

    Every waiting parcel is twice in exactly one route, unless a `RoutePlan` rejects or postpones it. Every carried
    parcel is once in its carrier's, a committed stop comes first, no vehicle is overloaded or has a parcel that it is
    barred from, and there is nothing else.
    """
    return [list(route) for route in valid_plan(snapshot, schedule).routes]


def valid_plan(snapshot: FleetSnapshot, answer: Any) -> RoutePlan:
    """A solver's answer in either form, checked, as a plan of lists."""
    plan = answer if isinstance(answer, RoutePlan) else RoutePlan(answer)
    routes = [_as_list("A route", "parcels", route) for route in _as_list("A schedule", "routes", plan.routes)]
    rejected = _as_list("rejected=", "parcels", plan.rejected)
    postponed = _as_list("postponed=", "parcels", plan.postponed)
    if not (plan.retry_at is None or (is_number(plan.retry_at) and 0 <= plan.retry_at < math.inf)):
        raise InvalidScheduleError(f"retry_at= must be a time in {snapshot.time_unit}, not {plan.retry_at!r}.")
    if len(routes) != len(snapshot.vehicles):
        raise InvalidScheduleError(
            f"The schedule has {len(routes)} routes for {len(snapshot.vehicles)} vehicles. Give each vehicle one,"
            " which may be empty."
        )
    owners = {parcel: vehicle.name for vehicle in snapshot.vehicles for parcel in vehicle.cargo}
    known = set(snapshot.parcels)
    for vehicle, route in zip(snapshot.vehicles, routes, strict=True):
        if fault := _stranger(route, known) or _miscount(vehicle, route, owners) or _misorder(vehicle, route):
            raise InvalidScheduleError(f"The route of {vehicle.name} {fault}.")
    _check_left_out(snapshot, [*rejected, *postponed], owners)
    return RoutePlan(routes, rejected=rejected, postponed=postponed, retry_at=plan.retry_at)


def _check_left_out(snapshot: FleetSnapshot, left_out: list[Any], owners: dict[ParcelView, str]) -> None:
    unrouted = {parcel: None for parcel in snapshot.waiting if parcel not in owners}
    for parcel in left_out:
        if not (isinstance(parcel, ParcelView) and parcel in unrouted):
            raise InvalidScheduleError(
                f"{parcel!r} cannot be rejected or postponed. List only waiting parcels on no route, once each."
            )
        del unrouted[parcel]
    for parcel in unrouted:
        raise InvalidScheduleError(
            f"{parcel} is waiting but on no route. List it twice in one vehicle's route, or return a qs.RoutePlan that"
            " rejects or postpones it."
        )


def room_in(vehicle: VehicleView) -> float:
    return with_allowance(vehicle.capacity) - sum(parcel.size for parcel in vehicle.cargo)


def _as_list(what: str, of: str, value: object) -> list[Any]:
    if not isinstance(value, Iterable) or isinstance(value, str | Mapping):
        raise InvalidScheduleError(f"{what} must be a list of {of}, not {value!r}.")
    return list(value)


def _stranger(route: list[Any], known: set[ParcelView]) -> str | None:
    for stop in route:
        if not (isinstance(stop, ParcelView) and stop in known):
            return f"has {stop!r}, which is not in the snapshot. Use only its waiting parcels and the vehicle's cargo"
    return None


def _miscount(vehicle: VehicleView, route: list[ParcelView], owners: dict[ParcelView, str]) -> str | None:
    mentions = Counter(route)
    for parcel in (*vehicle.cargo, *mentions):
        owner = owners.setdefault(parcel, vehicle.name)
        if owner != vehicle.name:
            return f"has {parcel}, which {owner} has too. Leave it to one vehicle"
        if parcel in vehicle.cargo and mentions[parcel] != 1:
            return f"has {mentions[parcel]} mentions of {parcel}, which it carries. List that once, for its delivery"
        if parcel not in vehicle.cargo and mentions[parcel] != 2:
            return f"must list {parcel} twice, for its pickup and its delivery, but the count is {mentions[parcel]}"
    return None


def _misorder(vehicle: VehicleView, route: list[ParcelView]) -> str | None:
    if vehicle.committed_stop is not None and route[:1] != [vehicle.committed_stop]:
        return f"must begin with {vehicle.committed_stop}, its committed stop"
    room, aboard = room_in(vehicle), set(vehicle.cargo)
    for parcel in route:
        if parcel in vehicle.barred:
            return f"has {parcel}, whose can_be_picked_up() refuses it. Look at each vehicle's `barred` parcels"
        room += parcel.size if parcel in aboard else -parcel.size
        aboard.add(parcel)
        if room < 0:
            return f"exceeds its capacity of {vehicle.capacity:g} at the pickup of {parcel}. Deliver something first"
    return None
