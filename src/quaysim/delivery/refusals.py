"""The conditions of each service. Each function says why the service cannot start, or gives None if it can."""

import math

from quaysim.delivery.entities.containers import Container, VehicleBase
from quaysim.delivery.entities.records import Hold, Order, ServiceKind, Stop
from quaysim.delivery.entities.states import ParcelState
from quaysim.delivery.policies import Policy
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.units import END_OF_TIME

_OFF_THE_ROAD = "the vehicle is not on the road. Put it back with roads.add()"


class VetoError(ModelError):
    """A parcel's own test has refused a service."""


def against_service(kind: ServiceKind, vehicle: VehicleBase, hold: Hold, order: Order) -> str | None:
    if vehicle._service is not None:
        return f'the vehicle is still {vehicle.state}. Wait until its state is "idle"'
    if vehicle.position is None:
        return _OFF_THE_ROAD
    if vehicle.is_driving:
        return "the vehicle is driving. Start the service from the `then` of drive_to, or stop() first"
    if kind == "pickup":
        return _against_pickup(vehicle, hold, order)
    if order.hold is not hold:
        return f"the vehicle does not carry it: it is {state_in_words(order)}"
    return _against_place(vehicle, "its destination", order.destination) if kind == "delivery" else None


def against_time(kind: ServiceKind, order: Order, micros: int, policy: Policy, scale: Timescale) -> str | None:
    if kind == "drop":
        return None
    stop: Stop = getattr(order, kind)
    time, begin = scale.number(micros), scale.number(stop.opens)
    end = math.inf if stop.closes == END_OF_TIME else scale.number(stop.closes)
    if not policy(time, begin, end):
        return f"the policy forbids it, as the window is from {begin:,.10g} to {end:,.10g} {scale.symbol}"
    return None


def veto(kind: ServiceKind, vehicle: VehicleBase, order: Order, time: float) -> str | None:
    if kind == "drop":
        return None
    hook = "can_be_picked_up" if kind == "pickup" else "can_be_delivered"
    return None if getattr(order.parcel, hook)(vehicle, time) else f"the parcel's {hook}() says no"


def against_putting_in(container: Container, hold: Hold, order: Order) -> str | None:
    if order.state is not ParcelState.AVAILABLE:
        return f"it is {state_in_words(order)}, and must be available"
    if order.parcel.position is not None:
        return "it is on the road. Take it off with roads.remove() first"
    if container.position is None:
        return "the container is not on the road. Put it back with roads.add()"
    service = container._service if isinstance(container, VehicleBase) else None
    coming = service.order.size if service is not None and service.kind == "pickup" else 0.0
    return _against_size(hold, order, coming)


def state_in_words(order: Order) -> str:
    return f"{order.state} ({order.hold.name})" if order.hold else str(order.state)


def _against_pickup(vehicle: VehicleBase, hold: Hold, order: Order) -> str | None:
    if order.state not in (ParcelState.ANNOUNCED, ParcelState.AVAILABLE):
        return f"it is {state_in_words(order)}, and must be announced or available"
    position = order.parcel.position
    if position is None:
        return "it is not on the road. Put it back with roads.add(), or use put_in()"
    return _against_place(vehicle, "the parcel", position) or _against_size(hold, order, 0.0)


def _against_place(vehicle: VehicleBase, what: str, place: object) -> str | None:
    position = vehicle.position
    return None if position == place else f"the vehicle is at {position} and {what} at {place}. Drive there first"


def _against_size(hold: Hold, order: Order, coming: float) -> str | None:
    if hold.has_room(coming + order.size):
        return None
    return f"its size is {order.size:g}, and {hold.load + coming:g} of the capacity of {hold.capacity:g} is taken"
