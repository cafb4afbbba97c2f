"""Takes snapshots of a live fleet, and hands schedules back to it."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any

from quaysim.delivery.arguments import as_window
from quaysim.delivery.model import PickupDelivery
from quaysim.delivery.records import Order, Stop
from quaysim.delivery.routes import RouteVehicle
from quaysim.delivery.solvers.legs import Legs
from quaysim.delivery.solvers.snapshot import FleetSnapshot, ParcelView, Schedule, StopView, VehicleView
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError
from quaysim.kernel.units import END_OF_TIME
from quaysim.roads.model import RoadModel


class Fleet:
    """The `RouteVehicle`s of a simulator, and the parcels that they can serve."""

    def __init__(self, clock: TimeModel, roads: RoadModel, delivery: PickupDelivery, hard_windows: bool) -> None:
        self._clock, self._roads, self._delivery, self._hard_windows = clock, roads, delivery, hard_windows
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
        waiting = {order: self._view(order, self._roads.position(order.parcel)) for order in oldest_first}
        vehicles = self.vehicles
        # A parcel that is on several routes stays with a vehicle that is committed to it, or else with the first.
        owners = {order: vehicle for vehicle in reversed(vehicles) for order in vehicle._stops}
        owners |= {vehicle._stops[0]: vehicle for vehicle in reversed(vehicles) if vehicle.committed_stop is not None}
        views = tuple(
            self._vehicle_view(
                vehicle, {order: view for order, view in waiting.items() if owners.get(order) is vehicle}
            )
            for vehicle in vehicles
        )
        now = self._time(self._clock.ticker.present())
        snapshot = FleetSnapshot(now, views, tuple(waiting.values()), self._hard_windows, seed, self._current_legs())
        snapshot.legs.keep_only(snapshot.places)
        return snapshot

    def follow(self, schedule: Schedule) -> None:
        """Set the routes from a schedule that is valid for the latest snapshot."""
        for vehicle, route in zip(self.vehicles, schedule, strict=True):
            vehicle._reroute([self._orders[parcel.name] for parcel in route])

    def _vehicle_view(self, vehicle: RouteVehicle, assigned: dict[Order, ParcelView]) -> VehicleView:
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
        )

    def _view(self, order: Order, position: Any) -> ParcelView:
        self._orders[order.name] = order
        pickup, delivery = self._stop(position, order.pickup), self._stop(order.destination, order.delivery)
        return ParcelView(order.name, order.size, pickup, delivery)

    def _stop(self, position: Any, stop: Stop) -> StopView:
        return StopView(position, self._time(stop.opens), self._time(stop.closes), self._time(stop.duration))

    def _time(self, micros: int) -> float:
        return math.inf if micros >= END_OF_TIME else self._clock.scale.number(micros)

    def _current_legs(self) -> Legs:
        version = getattr(getattr(self._roads, "graph", None), "version", None)
        if self._legs is None or version != self._graph_version:
            self._legs, self._graph_version = Legs(replace(self._roads.snapshot(), positions=())), version
        return self._legs
