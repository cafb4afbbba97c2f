"""What a vehicle does between jobs: it charges if it must, tops up if it may, and goes to where it is to wait."""

from collections.abc import Callable
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.fleets.engine.chargers import (
    AwaitCharger,
    Charge,
    ChargerClaim,
    ChargersCore,
    DriveToCharger,
    nearest_chargers,
)
from quaysim.fleets.engine.choices import Places
from quaysim.fleets.engine.energy import Consumption
from quaysim.fleets.engine.tasks import DriveTask
from quaysim.fleets.engine.timesheet import IDLE, OFF_DUTY, TO_PARKING
from quaysim.fleets.engine.vehicles import FleetContext, Task, VehicleCore
from quaysim.fleets.motion.controller import MotionController
from quaysim.kernel.engine.calendar import ARRIVAL, Handler
from quaysim.kernel.errors import RunError
from quaysim.resources.engine.claims import PREEMPTION, Need
from quaysim.resources.engine.units import UnitPool
from quaysim.roads.motion.legs import Place


@final
class Errands(FleetContext):
    def __init__(self, fleet: UnitPool, controller: MotionController, consumption: Consumption | None) -> None:
        super().__init__(fleet, controller, consumption)
        self.sites: Final[list[ChargersCore]] = []
        self.parking: Places | None = None
        # How many vehicles take no job until they have charged.
        self.withheld: i64 = 0
        # Called after each job, for the chart.
        self.on_job_done: Callable[[], object] | None = None
        self._pool: Final = fleet
        self._break: Final = Break(self)
        self._topping_up: Final = vec[Task]([DriveToCharger(), Charge(), Rest(self, True)])
        # Where vehicles block each other, a queue at the chargers would block the road. So they wait where they are.
        approach: list[Task] = [] if controller.space.has_collisions else [DriveToCharger()]
        charging = [*approach, AwaitCharger(), *list(self._topping_up)]
        self._charging: Final = vec[Task](charging)
        self._parking: Final = vec[Task]([Park(self), Rest(self, False)])

    def after_job(self, vehicle: VehicleCore) -> None:
        self.stand_by(vehicle)
        if self.sites or self.parking is not None:
            self._withhold(vehicle, vehicle.is_low())
            self._break.begin(vehicle)
        if self.on_job_done is not None:
            self.on_job_done()

    def after_charge(self, vehicle: VehicleCore) -> None:
        self.call_off(vehicle)
        if self.parking is not None:
            self._break.begin(vehicle)

    def stand_by(self, vehicle: VehicleCore) -> None:
        vehicle.task = None
        vehicle.change(IDLE if self._pool.units[vehicle.number].is_present else OFF_DUTY)
        self.controller.release(vehicle)

    def call_off(self, vehicle: VehicleCore) -> None:
        """It has a job, must charge, or has lost its charger."""
        vehicle.call_off()
        charger, vehicle.charger = vehicle.charger, None
        if charger is not None:
            charger.release()
        self._withhold(vehicle, False)

    def choose_errand(self, vehicle: VehicleCore) -> None:
        if vehicle.job is not None or vehicle.task is not None:
            return
        consumption = self.consumption
        if vehicle.is_low():
            self.ran_low(vehicle)
        elif consumption is not None and vehicle.account.charge < consumption.top_up_below and self._top_up(vehicle):
            self.top_up(vehicle)
        else:
            self.park(vehicle)

    def ran_low(self, vehicle: VehicleCore) -> None:
        self.call_off(vehicle)
        self._withhold(vehicle, True)
        vehicle.charger = ChargerClaim(vehicle, nearest_chargers(vehicle, self.sites), True)
        vehicle.start(self._charging)

    def top_up(self, vehicle: VehicleCore) -> None:
        vehicle.call_off()
        vehicle.start(self._topping_up)

    def park(self, vehicle: VehicleCore) -> None:
        if self.parking is not None:
            vehicle.start(self._parking)

    def _top_up(self, vehicle: VehicleCore) -> bool:
        """Whether it gets a charger at once."""
        if vehicle.charger is not None:
            return False
        claim = vehicle.charger = TopUp(self, vehicle)
        return claim.request(None)

    def _withhold(self, vehicle: VehicleCore, is_withheld: bool) -> None:
        unit = self._pool.units[vehicle.number]
        if unit.is_withheld != is_withheld:
            self.withheld += 1 if is_withheld else -1
            self._pool.withhold(unit, is_withheld)


@final
class Break(Handler):
    """Errands are chosen late in the instant, so that a vehicle with another job does not first set off elsewhere."""

    def __init__(self, errands: Errands) -> None:
        super().__init__()
        self._errands: Final = errands
        errands.calendar.add(self)

    def begin(self, vehicle: VehicleCore) -> None:
        calendar = self._errands.calendar
        calendar.schedule(calendar.now, ARRIVAL, self.address, vehicle.number)

    def fire(self, token: i64) -> None:
        self._errands.choose_errand(self._errands.vehicles[token])


@final
class TopUp(ChargerClaim):
    """The vehicle stays free for jobs, and gives way to one that must charge."""

    def __init__(self, errands: Errands, vehicle: VehicleCore) -> None:
        super().__init__(vehicle, nearest_chargers(vehicle, errands.sites), False)
        self._errands: Final = errands

    def proceed(self) -> None:
        self.take()
        self._errands.top_up(self.vehicle)

    def gives_way(self, reason: i64) -> bool:
        return reason == PREEMPTION

    def displace(self, need: Need, reason: i64) -> None:
        self._errands.call_off(self.vehicle)
        self._errands.stand_by(self.vehicle)
        self._errands.park(self.vehicle)


@final
class Park(DriveTask):
    def __init__(self, errands: Errands) -> None:
        super().__init__(TO_PARKING)
        self._errands: Final = errands

    def target(self, vehicle: VehicleCore) -> Place | None:
        assert self._errands.parking is not None
        return self._errands.parking.draw_if_any(self._errands.fleet, vehicle.entity)

    def failure(self, vehicle: VehicleCore, error: Exception) -> RunError:
        return self._errands.fleet.failure(f"{vehicle.entity!r} cannot get to where when_idle= sends it. {error}")


@final
class Rest(Task):
    def __init__(self, errands: Errands, has_charged: bool) -> None:
        self._errands: Final = errands
        self._has_charged: Final = has_charged

    def begin(self, vehicle: VehicleCore) -> bool:
        errands = self._errands
        errands.stand_by(vehicle)
        if self._has_charged:
            errands.after_charge(vehicle)
        elif vehicle.is_low():
            errands.ran_low(vehicle)
        return False
