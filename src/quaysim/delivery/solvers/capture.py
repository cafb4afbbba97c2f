"""Takes snapshots of a live fleet, and hands schedules back to it."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any

from quaysim.delivery.entities.arguments import as_window
from quaysim.delivery.entities.parcels import Parcel
from quaysim.delivery.entities.records import Order, Stop, with_allowance
from quaysim.delivery.model import PickupDelivery
from quaysim.delivery.objective import Objective
from quaysim.delivery.routes import RouteVehicle
from quaysim.delivery.solvers.attributes import own_attributes
from quaysim.delivery.solvers.legs import Legs
from quaysim.delivery.solvers.snapshot import FleetSnapshot, ParcelView, RoutePlan, StopView, VehicleView
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.units import END_OF_TIME, unit_micros
from quaysim.roads.model import RoadModel


class DispatchedFleet:
    """The `RouteVehicle`s of a simulator, and the parcels that they can serve."""

    def __init__(
        self,
        clock: TimeModel,
        roads: RoadModel,
        delivery: PickupDelivery,
        objective: Objective,
        copies_attributes: bool,
    ) -> None:
        self._copies_attributes = copies_attributes
        self._clock, self._roads, self._delivery, self._objective = clock, roads, delivery, objective
        # Waiting parcels that refuse every vehicle with room for them. No snapshot has them until that changes.
        self._withheld: list[Order] = []
        self._legs: Legs | None = None
        self._graph_version: object = None
        self._orders: dict[str, Order] = {}

    @property
    def vehicles(self) -> list[RouteVehicle]:
        return [vehicle for vehicle in self._delivery.vehicles if isinstance(vehicle, RouteVehicle)]

    def snapshot(self, seed: int) -> FleetSnapshot:
        self._orders = {}
        on_road = (parcel for parcel in self._delivery.parcels("announced", "available") if parcel in self._roads)
        oldest_first = sorted((parcel._order for parcel in on_road), key=lambda order: order.registered_at)
        vehicles = self.vehicles
        refused = {order: self._refused_by(order, vehicles) for order in oldest_first}
        self._withheld = [order for order in oldest_first if _is_withheld(order, refused[order], vehicles)]
        for order in self._withheld:
            del refused[order]
        waiting = {order: self._view(order, self._roads.position(order.parcel)) for order in refused}
        # A parcel that is on several routes stays with a vehicle that is committed to it, or else with the first.
        owners = {order: vehicle for vehicle in reversed(vehicles) for order in vehicle._stops}
        owners |= {vehicle._stops[0]: vehicle for vehicle in reversed(vehicles) if vehicle.committed_stop is not None}
        views = []
        for number, vehicle in enumerate(vehicles):
            barred = frozenset(view for order, view in waiting.items() if number in refused[order])
            own = {order: view for order, view in waiting.items() if owners.get(order) is vehicle}
            views.append(
                self._vehicle_view(vehicle, {o: view for o, view in own.items() if view not in barred}, barred)
            )
        now = self._time(self._clock.ticker.present())
        is_hard, weights, price = self._objective
        snapshot = FleetSnapshot(
            now,
            tuple(views),
            tuple(waiting.values()),
            is_hard,
            seed,
            self._current_legs(),
            weights,
            None if price is None else price * unit_micros("min") / int(self._clock.scale.unit),
        )
        snapshot.legs.keep_only(snapshot.places)
        return snapshot

    def follow(self, plan: RoutePlan) -> None:
        """Carry out a plan that is valid for the latest snapshot."""
        for vehicle, route in zip(self.vehicles, plan.routes, strict=True):
            vehicle._reroute([self._orders[parcel.name] for parcel in route])
        for parcel in plan.rejected:
            self._delivery.reject(self._orders[parcel.name].parcel)

    def withheld(self) -> list[Order]:
        """The parcels that the latest snapshot left out, and that still wait."""
        return [order for order in self._withheld if order.is_registered and order.parcel in self._roads]

    def has_released_parcel(self) -> bool:
        """Whether one of those would now let itself be picked up."""
        if not self._withheld:
            return False
        vehicles = self.vehicles
        return not all(_is_withheld(order, self._refused_by(order, vehicles), vehicles) for order in self.withheld())

    def _refused_by(self, order: Order, vehicles: list[RouteVehicle]) -> set[int]:
        """The numbers of the vehicles that it refuses. One that is committed to it is asked again when it is there."""
        ask = order.parcel.can_be_picked_up
        if getattr(ask, "__func__", None) is Parcel.can_be_picked_up:
            return set()
        time = self._time(max(self._clock.ticker.present(), order.pickup.opens))
        return {
            number
            for number, vehicle in enumerate(vehicles)
            if vehicle.committed_stop is not order.parcel and not ask(vehicle, time)
        }

    def _vehicle_view(
        self, vehicle: RouteVehicle, assigned: dict[Order, ParcelView], barred: frozenset[ParcelView]
    ) -> VehicleView:
        assert vehicle._hold is not None
        if not vehicle.speed > 0:
            raise ModelError(f"{vehicle._name} cannot be given a route, as its speed is 0. Give it a speed.")
        position, service = self._roads.position(vehicle), vehicle._service
        aboard = dict(vehicle._hold.cargo)
        if service is not None and service.kind != "pickup":
            aboard.pop(service.order, None)
        elif service is not None and service.order.is_registered:
            aboard[service.order] = None
        cargo = {order: self._view(order, position) for order in aboard}
        views = cargo | assigned
        stops = list(vehicle._stops)[vehicle.activity == "serving" :]
        route = [views[order] for order in stops if order in views]
        route += (Counter([*views.values(), *assigned.values()]) - Counter(route)).elements()
        is_committed = vehicle.committed_stop is not None and service is None
        _, due_home = as_window("availability", vehicle.availability).in_micros(self._clock.scale)
        return VehicleView(
            name=vehicle._name,
            speed=float(vehicle.speed),
            capacity=vehicle._hold.capacity,
            position=position,
            home=vehicle._home(),
            due_home=self._time(due_home),
            service_left=vehicle.service_left,
            cargo=tuple(cargo.values()),
            committed_stop=views.get(stops[0]) if is_committed else None,
            route=tuple(route),
            barred=barred,
            attributes=self._attributes(vehicle, RouteVehicle),
        )

    def _view(self, order: Order, position: Any) -> ParcelView:
        self._orders[order.name] = order
        pickup, delivery = self._stop(position, order.pickup), self._stop(order.destination, order.delivery)
        return ParcelView(order.name, order.size, pickup, delivery, attributes=self._attributes(order.parcel, Parcel))

    def _attributes(self, entity: object, base: type) -> dict[str, Any]:
        return own_attributes(entity, base) if self._copies_attributes else {}

    def _stop(self, position: Any, stop: Stop) -> StopView:
        return StopView(position, self._time(stop.opens), self._time(stop.closes), self._time(stop.duration))

    def _time(self, micros: int) -> float:
        return math.inf if micros >= END_OF_TIME else self._clock.scale.number(micros)

    def _current_legs(self) -> Legs:
        version = getattr(getattr(self._roads, "graph", None), "version", None)
        if self._legs is None or version != self._graph_version:
            self._legs, self._graph_version = Legs(replace(self._roads.snapshot(), positions=())), version
        return self._legs


def _is_withheld(order: Order, refused: set[int], vehicles: list[RouteVehicle]) -> bool:
    return bool(refused) and all(
        number in refused or order.size > with_allowance(vehicle.capacity) for number, vehicle in enumerate(vehicles)
    )
