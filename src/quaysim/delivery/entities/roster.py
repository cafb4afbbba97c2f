"""Which parcels, vehicles and depots are registered, and the state that each parcel is in."""

from quaysim.delivery.entities.containers import Container, VehicleBase
from quaysim.delivery.entities.parcels import Parcel
from quaysim.delivery.entities.records import Hold, Order
from quaysim.delivery.entities.states import ParcelState
from quaysim.kernel.errors import ModelError


class Roster:
    def __init__(self) -> None:
        self.orders: dict[ParcelState, dict[Order, None]] = {state: {} for state in ParcelState}
        """For each state, in the order in which they came to it."""
        self.vehicles: dict[Hold, VehicleBase] = {}
        self.depots: dict[Hold, Container] = {}

    def set_state(self, order: Order, state: ParcelState) -> None:
        del self.orders[order.state][order]
        order.state = state
        self.orders[state][order] = None

    def order_of(self, parcel: Parcel) -> Order:
        order = parcel._order if isinstance(parcel, Parcel) else None
        if order is None or order not in self.orders[order.state]:
            raise _unknown(parcel, Parcel)
        return order

    def hold_of(self, container: Container, kind: type[Container]) -> Hold:
        hold = container._hold if isinstance(container, kind) else None
        if hold is None or not (hold in self.vehicles or hold in self.depots):
            raise _unknown(container, kind)
        return hold


def _unknown(entity: object, kind: type) -> ModelError:
    name = type(entity).__name__
    if isinstance(entity, kind):
        return ModelError(f"This {name} is not registered with this simulator. Register it first.")
    wanted = {Container: "Vehicle or qs.Depot", VehicleBase: "Vehicle", Parcel: "Parcel"}[kind]
    return ModelError(f"A qs.{wanted} is needed here, not a {name}. Check the order of the arguments.")
