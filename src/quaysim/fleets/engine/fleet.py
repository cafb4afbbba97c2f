"""The core of a fleet: which vehicles are on duty, broken down or free.

A pool grants the claims on the fleet. It is as large as the schedule says, less the idle vehicles that are down, so
it has a unit to spare for each vehicle that can take a job.
"""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.fleets.engine.dispatch import Dispatch
from quaysim.fleets.engine.vehicles import (
    BLOCKED,
    EMPTY,
    IDLE,
    LOADING,
    OFF_DUTY,
    UNLOADING,
    Task,
    Timesheet,
    VehicleCore,
)
from quaysim.fleets.motion.controller import MotionController
from quaysim.kernel.calendar import ENDING
from quaysim.kernel.errors import ModelError
from quaysim.kernel.timers import NOT_DUE
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import Link
from quaysim.network.engine.pool import UNIT, Pool
from quaysim.network.engine.transport import Carrying
from quaysim.resources.engine.failures import Machine
from quaysim.resources.engine.variables import Variable
from quaysim.roads.motion.legs import Place
from quaysim.stats.meters import LevelMeter, TimeMeter


@final
class FleetCore(Link):
    """Vehicles are present while they are scheduled, and for as long after that as they have a job."""

    def __init__(
        self, items: Items, label: str, controller: MotionController, size: Variable, most: i64, dispatch: Dispatch
    ) -> None:
        super().__init__(items, label)
        self.controller: Final = controller
        self.pool: Final = Pool(items, label, Variable(label, 0), most * UNIT, False)
        self.vehicles: Final[list[VehicleCore]] = []
        self.transports: Final[list[Carrying]] = []
        # Gives the vehicle with a number, and the wear of a machine with a number.
        self.hire: Callable[[int], Any] | None = None
        self.make_wear: Callable[[Any, Any, int], Any] | None = None
        self.timesheet: Final = Timesheet(controller)
        self.scheduled: Final = LevelMeter(items.calendar)
        self.working: Final = LevelMeter(items.calendar)
        # Those scheduled, or those at work if they are more.
        self.on_duty: Final = LevelMeter(items.calendar)
        # From an item's being ready until it has a vehicle, and until that is there.
        self.waits: Final = TimeMeter(items.calendar)
        self.pickups: Final = TimeMeter(items.calendar)
        self.failures: i64 = 0
        self._size: Final = size
        self.most: Final = most
        self._dispatch: Final = dispatch
        # Those that can take a job, in the order in which they came to.
        self._idle: Final[list[VehicleCore]] = []
        self._idle_but_down: i64 = 0
        self._present: i64 = 0
        self._down_with_job: i64 = 0
        # Jobs whose vehicle broke down, or went off duty, between the grant and their coming in.
        self._unassigned: Final[list[tuple[Task, int, Place]]] = []

    def muster(self, vehicles: i64) -> None:
        """Begin the run with so many vehicles, or more if more are scheduled."""
        while len(self.vehicles) < vehicles:
            self._add_vehicle()
        self._size.listen(self)
        self.signalled()

    def awaits_background(self) -> bool:
        return self._down_with_job > 0 or len(self._unassigned) > 0

    # Jobs.

    def assign(self, task: Task, item: i64, origin: Place) -> None:
        if len(self._idle) == 0:
            self._unassigned.append((task, item, origin))
            return
        vehicle = self._idle.pop(self._dispatch.choose(self._idle, origin, task.link, item))
        vehicle.task, vehicle.item = task, item
        self.change(vehicle, EMPTY)
        self._meter_work(1)
        if vehicle.wear is not None:
            vehicle.wear.start_work()
        task.begin_job(vehicle, origin)

    def change(self, vehicle: VehicleCore, state: i64) -> None:
        self.timesheet.book(vehicle, self.calendar.now)
        vehicle.state = state

    def handle_for(self, vehicle: VehicleCore, time: i64) -> None:
        """Let it load or unload, and tell its task when that is over."""
        vehicle.left = time
        if not vehicle.is_down:
            vehicle.timer = self.calendar.set_timer(self.calendar.now + time, ENDING, self.address, vehicle.number)

    def fire(self, token: i64) -> None:
        self.vehicles[token].arrived()

    def end_work(self, vehicle: VehicleCore) -> None:
        self.change(vehicle, BLOCKED)
        self._meter_work(-1)
        if vehicle.wear is not None:
            vehicle.wear.stop_work()

    def free(self, vehicle: VehicleCore) -> None:
        """Its item has left."""
        vehicle.task, vehicle.item = None, NO_ITEM
        self.controller.release(vehicle)
        if self._present > self.scheduled.value:
            self._present -= 1
            self.change(vehicle, OFF_DUTY)
        else:
            self._make_idle(vehicle)
            if vehicle.is_down:
                self._resize()

    def catch_up(self) -> None:
        while len(self._unassigned) > 0 and len(self._idle) > 0:
            task, item, origin = self._unassigned.pop(0)
            self.assign(task, item, origin)

    # Shifts.

    def signalled(self) -> None:
        size = self._size.count(self, "size", self.most)
        self.scheduled.change(self.calendar.now, size - self.scheduled.value)
        self._meter_work(0)
        while len(self.vehicles) < size:
            self._add_vehicle()
        for vehicle in self.vehicles:
            if self._present < size and vehicle.state == OFF_DUTY:
                self._present += 1
                self._make_idle(vehicle)
        if self._present > size:
            self._send_home(size)
        self._resize()

    def _add_vehicle(self) -> None:
        assert self.hire is not None
        try:
            vehicle: VehicleCore = self.hire(len(self.vehicles))
        except ModelError as error:
            raise self.failure(str(error)) from None
        self.vehicles.append(vehicle)
        if self.make_wear is not None:
            vehicle.wear = self.make_wear(self, Mechanic(self, vehicle), vehicle.number)

    def _send_home(self, size: i64) -> None:
        # By number, so that being down makes a vehicle no more likely to go.
        for vehicle in reversed(self.vehicles):
            if self._present > size and vehicle.state == IDLE:
                self._present -= 1
                self._idle_but_down -= i64(vehicle.is_down)
                self.change(vehicle, OFF_DUTY)
        self._idle[:] = [vehicle for vehicle in self._idle if vehicle.state == IDLE]

    def _make_idle(self, vehicle: VehicleCore) -> None:
        self.change(vehicle, IDLE)
        if vehicle.is_down:
            self._idle_but_down += 1
        else:
            self._idle.append(vehicle)
            if len(self._unassigned) > 0:
                self.calendar.defer(self)

    def _resize(self) -> None:
        self.pool.resize((self.scheduled.value - self._idle_but_down) * UNIT)

    def _meter_work(self, change: i64) -> None:
        now = self.calendar.now
        self.working.change(now, change)
        more = max(self.scheduled.value, self.working.value) - self.on_duty.value
        if more != 0:
            self.on_duty.change(now, more)

    # Breakdowns.

    def take_down(self, vehicle: VehicleCore) -> None:
        self.failures += 1
        self.timesheet.book(vehicle, self.calendar.now)
        if vehicle.is_at_work():
            self._down_with_job += 1
            self._meter_work(-1)
        vehicle.is_down = True
        self.controller.halt(vehicle)
        due = self.calendar.cancel(vehicle.timer)
        if due != NOT_DUE:
            vehicle.left = due - self.calendar.now
        if vehicle.state == IDLE:
            self._idle.remove(vehicle)
            self._make_idle(vehicle)
            self._resize()

    def bring_up(self, vehicle: VehicleCore) -> None:
        self.timesheet.book(vehicle, self.calendar.now)
        vehicle.is_down = False
        self.controller.resume(vehicle)
        if vehicle.is_at_work():
            self._down_with_job -= 1
            self._meter_work(1)
        if vehicle.state == LOADING or vehicle.state == UNLOADING:
            self.handle_for(vehicle, vehicle.left)
        elif vehicle.state == IDLE:
            self._idle_but_down -= 1
            self._make_idle(vehicle)
            self._resize()


@final
class Mechanic(Machine):
    def __init__(self, fleet: FleetCore, vehicle: VehicleCore) -> None:
        self._fleet: Final = fleet
        self._vehicle: Final = vehicle

    def failed(self) -> None:
        self._fleet.take_down(self._vehicle)

    def repaired(self) -> None:
        self._fleet.bring_up(self._vehicle)
