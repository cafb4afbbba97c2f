"""Chargers, a vehicle's claim on one, and the tasks of charging."""

import math
from collections.abc import Callable
from typing import Final, cast, final

from mypy_extensions import i64

from quaysim.fleets.engine.tasks import DriveTask
from quaysim.fleets.engine.timesheet import CHARGING, TO_CHARGER, WAITING_TO_CHARGE
from quaysim.fleets.engine.vehicles import Task, VehicleCore
from quaysim.kernel.engine.calendar import Calendar
from quaysim.kernel.errors import RunError
from quaysim.kernel.time.units import END_OF_TIME
from quaysim.resources.engine.amounts import UNIT
from quaysim.resources.engine.claims import HELD, Claim, Need
from quaysim.resources.engine.units import Unit, UnitPool
from quaysim.roads.motion.legs import Place
from quaysim.stats.engine.meters import LevelMeter

MICROS_IN_AN_HOUR: Final = 3.6e9


@final
class ChargersCore(UnitPool):
    def __init__(self, calendar: Calendar, label: str, largest: i64, places: list[Place], kw: float) -> None:
        super().__init__(calendar, label, largest, False)
        # One for all chargers, or one for each.
        self.places: Final = places
        self.kw: Final = kw
        self.plugged_in: Final = LevelMeter(calendar)
        self.listeners: Final[list[Callable[[], object]]] = []

    def load(self) -> float:
        return float(self.plugged_in.value) * self.kw

    def plug(self, change: i64) -> None:
        self.plugged_in.change(self.calendar.now, change)
        for listener in self.listeners:
            listener()

    def choose(self, need: Need) -> Unit:
        if len(self.places) == 1:
            return super().choose(need)
        vehicle = cast(ChargerClaim, need.claimant()).vehicle
        return self.free[_nearest(vehicle, [self.places[unit.number] for unit in self.free])]

    def awaits_background(self) -> bool:
        """Only a fleet knows whether any work waits for its vehicles."""
        return False


class ChargerClaim(Claim):
    def __init__(self, vehicle: VehicleCore, chargers: ChargersCore, preempts: bool) -> None:
        need = Need(chargers, UNIT)
        super().__init__(chargers.calendar, need)
        need.preempts = preempts
        self.need: Final = need
        self.vehicle: Final = vehicle
        self.chargers: Final = chargers

    def subject(self) -> object:
        return self.vehicle.entity

    def proceed(self) -> None:
        self.take()
        self.vehicle.arrived()

    def place(self) -> Place:
        """That of its charger or, until it has one, of the nearest."""
        places = self.chargers.places
        if len(places) > 1 and self.need.state == HELD:
            return places[cast(Unit, self.need.grant).number]
        return places[_nearest(self.vehicle, places)]


def nearest_chargers(vehicle: VehicleCore, sites: list[ChargersCore]) -> ChargersCore:
    if len(sites) == 1:
        return sites[0]
    return sites[_nearest(vehicle, [site.places[_nearest(vehicle, site.places)] for site in sites])]


def _nearest(vehicle: VehicleCore, places: list[Place]) -> int:
    best, least = 0, math.inf
    if len(places) > 1:
        for index, place in enumerate(places):
            time = vehicle.context.controller.time_to(vehicle, place)
            if time < least:
                best, least = index, time
    return best


@final
class DriveToCharger(DriveTask):
    def __init__(self) -> None:
        super().__init__(TO_CHARGER)

    def target(self, vehicle: VehicleCore) -> Place:
        return _claim_of(vehicle).place()

    def failure(self, vehicle: VehicleCore, error: Exception) -> RunError:
        label = _claim_of(vehicle).chargers.label
        return vehicle.context.fleet.failure(f"{vehicle.entity!r} cannot get to {label!r}. {error}")


@final
class AwaitCharger(Task):
    def begin(self, vehicle: VehicleCore) -> bool:
        vehicle.change(WAITING_TO_CHARGE)
        return _claim_of(vehicle).request(0)


@final
class Charge(Task):
    """A breakdown does not stop it. It keeps a run going only while jobs wait."""

    def begin(self, vehicle: VehicleCore) -> bool:
        chargers, consumption = _claim_of(vehicle).chargers, vehicle.context.consumption
        assert consumption is not None
        vehicle.change(CHARGING)
        vehicle.inflow = chargers.kw / MICROS_IN_AN_HOUR
        time = max(consumption.charge_to - vehicle.account.charge, 0.0) / vehicle.inflow
        vehicle.wake_after(i64(min(time, float(END_OF_TIME - chargers.calendar.now)) + 0.5), True)
        chargers.plug(1)
        return False

    def end(self, vehicle: VehicleCore) -> None:
        vehicle.change(CHARGING)
        vehicle.inflow = 0.0
        _claim_of(vehicle).chargers.plug(-1)

    def call_off(self, vehicle: VehicleCore) -> None:
        vehicle.stop_work()
        self.end(vehicle)


def _claim_of(vehicle: VehicleCore) -> ChargerClaim:
    return cast(ChargerClaim, vehicle.charger)
