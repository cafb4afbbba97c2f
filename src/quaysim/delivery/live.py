"""How parcels, vehicles and depots look on the map."""

from collections.abc import Iterable, Iterator

from quaysim.delivery.entities.containers import Container, VehicleBase
from quaysim.delivery.entities.records import Order
from quaysim.delivery.entities.states import ParcelState, VehicleState
from quaysim.scene.live import Look


def looks(waiting: Iterable[Order], vehicles: Iterable[VehicleBase], depots: Iterable[Container]) -> Iterator[Look]:
    for order in waiting:
        if body := order.parcel._body:
            yield Look(body.order, "square", str(order.state), order.state is ParcelState.AVAILABLE)
    for vehicle in vehicles:
        if body := vehicle._body:
            is_loaded = bool(vehicle._hold and vehicle._hold.cargo)
            if vehicle.state is VehicleState.IDLE:
                yield Look(body.order, "arrow", "loaded" if is_loaded else "empty", is_loaded)
            else:
                yield Look(body.order, "circle", str(vehicle.state), is_loaded)
    for depot in depots:
        if body := depot._body:
            yield Look(body.order, "house")
