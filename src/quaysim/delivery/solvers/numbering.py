"""Translates between a snapshot and the numbers that the engine works with."""

import math
from collections.abc import Sequence

from quaysim.delivery.engine.tours import Costs, Stops, Tour, VehicleTerms
from quaysim.delivery.engine.travel import TravelTimes
from quaysim.delivery.solvers.snapshot import FleetSnapshot, ParcelView, Schedule, StopView
from quaysim.delivery.solvers.validator import room_in
from quaysim.kernel.time.units import END_OF_TIME


class Numbering:
    def __init__(self, snapshot: FleetSnapshot) -> None:
        self.snapshot = snapshot
        self.parcels = snapshot.parcels
        self.numbers = {parcel: number for number, parcel in enumerate(self.parcels)}
        places = snapshot.places
        self.positions = list(places)
        stops = [stop for parcel in self.parcels for stop in (parcel.pickup, parcel.delivery)]
        self.terms = Stops(
            [places[stop.position] for stop in stops],
            [self.micros(stop.opens) for stop in stops],
            [self._latest_start(stop) for stop in stops],
            [self.micros(stop.duration) for stop in stops],
            [load for parcel in self.parcels for load in (parcel.size, -parcel.size)],
            Costs(snapshot.weights, snapshot.hard_windows),
        )
        speeds = {vehicle.speed for vehicle in snapshot.vehicles}
        times = {speed: TravelTimes(len(places), snapshot.legs.ruler(self.positions, speed)) for speed in speeds}
        self.vehicles = [
            VehicleTerms(
                self.terms,
                times[vehicle.speed],
                places[vehicle.position],
                self.micros(snapshot.time) + self.micros(vehicle.service_left),
                places[vehicle.home],
                self.micros(vehicle.due_home),
                room_in(vehicle),
                vehicle.committed_stop is not None,
                {self.numbers[parcel] for parcel in vehicle.barred if parcel in self.numbers},
            )
            for vehicle in snapshot.vehicles
        ]

    def micros(self, time: float) -> int:
        return END_OF_TIME if time == math.inf else round(time * self.snapshot.legs.unit)

    def tours(self, schedule: Schedule) -> list[Tour]:
        return [Tour(vehicle, self._stops(route)) for vehicle, route in zip(self.vehicles, schedule, strict=True)]

    def present_tours(self) -> list[Tour]:
        return self.tours([vehicle.route for vehicle in self.snapshot.vehicles])

    def schedule(self, tours: list[Tour]) -> list[list[ParcelView]]:
        return [[self.parcels[stop // 2] for stop in tour.stops] for tour in tours]

    def _stops(self, route: Sequence[ParcelView]) -> list[int]:
        deliveries = {parcel: index for index, parcel in enumerate(route)}
        return [2 * self.numbers[parcel] + (deliveries[parcel] == index) for index, parcel in enumerate(route)]

    def _latest_start(self, stop: StopView) -> int:
        # A hard window bounds the start of service, up to its last microsecond. A soft one bounds the end.
        return self.micros(stop.closes) - (1 if self.snapshot.hard_windows else self.micros(stop.duration))
