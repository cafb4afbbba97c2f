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
    NOT_RUNNING,
    OFF_DUTY,
    UNLOADING,
    Task,
    Timesheet,
    VehicleCore,
)
from quaysim.fleets.motion.controller import MotionController
from quaysim.kernel.calendar import ENDING
from quaysim.kernel.errors import ModelError
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import Link
from quaysim.network.engine.pool import UNIT, Pool
from quaysim.network.engine.signal import Signal
from quaysim.network.engine.transport import Carrying
from quaysim.network.engine.wear import Machine
from quaysim.roads.motion.legs import Place
from quaysim.stats.meters import LevelMeter, TimeMeter


@final
class FleetCore(Link):
    """Vehicles are present while they are scheduled, and for as long after that as they have a job."""

    def __init__(
        self, items: Items, label: str, pilot: MotionController, size: Signal, most: i64, dispatch: Dispatch
    ) -> None:
        super().__init__(items, label)
        self.pilot: Final = pilot
        self.pool: Final = Pool(items, label, Signal(label, 0), most * UNIT, False)
        self.rigs: Final[list[VehicleCore]] = []
        self.transports: Final[list[Carrying]] = []
        # Gives the vehicle with a number, and the wear of a machine with a number.
        self.hire: Callable[[int], Any] | None = None
        self.make_wear: Callable[[Any, Any, int], Any] | None = None
        self.timesheet: Final = Timesheet(pilot)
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
        while len(self.rigs) < vehicles:
            self._add_rig()
        self._size.listen(self)
        self.signalled()

    def is_waiting_for_routine(self) -> bool:
        return self._down_with_job > 0 or len(self._unassigned) > 0

    # Jobs.

    def assign(self, task: Task, item: i64, origin: Place) -> None:
        if len(self._idle) == 0:
            self._unassigned.append((task, item, origin))
            return
        rig = self._idle.pop(self._dispatch.choose(self._idle, origin, task.link, item))
        rig.task, rig.item = task, item
        self.change(rig, EMPTY)
        self._meter_work(1)
        if rig.wear is not None:
            rig.wear.start_work()
        task.begin_job(rig, origin)

    def change(self, rig: VehicleCore, state: i64) -> None:
        self.timesheet.book(rig, self.calendar.now)
        rig.state = state

    def handle_for(self, rig: VehicleCore, time: i64) -> None:
        """Let it load or unload, and tell its task when that is over."""
        rig.left = time
        if not rig.is_down:
            rig.ends = self.calendar.now + time
            self.calendar.schedule(rig.ends, ENDING, self.address, rig.number)

    def fire(self, token: i64) -> None:
        rig = self.rigs[token]
        if rig.ends != self.calendar.now:
            self.calendar.disregard_needless()
            return
        rig.ends = NOT_RUNNING
        rig.arrived()

    def end_work(self, rig: VehicleCore) -> None:
        self.change(rig, BLOCKED)
        self._meter_work(-1)
        if rig.wear is not None:
            rig.wear.stop_work()

    def free(self, rig: VehicleCore) -> None:
        """Its item has left."""
        rig.task, rig.item = None, NO_ITEM
        self.pilot.release(rig)
        if self._present > self.scheduled.value:
            self._present -= 1
            self.change(rig, OFF_DUTY)
        else:
            self._make_idle(rig)
            if rig.is_down:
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
        while len(self.rigs) < size:
            self._add_rig()
        for rig in self.rigs:
            if self._present < size and rig.state == OFF_DUTY:
                self._present += 1
                self._make_idle(rig)
        if self._present > size:
            self._send_home(size)
        self._resize()

    def _add_rig(self) -> None:
        assert self.hire is not None
        try:
            rig: VehicleCore = self.hire(len(self.rigs))
        except ModelError as error:
            raise self.failure(str(error)) from None
        self.rigs.append(rig)
        if self.make_wear is not None:
            rig.wear = self.make_wear(self, Mechanic(self, rig), rig.number)

    def _send_home(self, size: i64) -> None:
        # By number, so that being down makes a vehicle no more likely to go.
        for rig in reversed(self.rigs):
            if self._present > size and rig.state == IDLE:
                self._present -= 1
                self._idle_but_down -= i64(rig.is_down)
                self.change(rig, OFF_DUTY)
        self._idle[:] = [rig for rig in self._idle if rig.state == IDLE]

    def _make_idle(self, rig: VehicleCore) -> None:
        self.change(rig, IDLE)
        if rig.is_down:
            self._idle_but_down += 1
        else:
            self._idle.append(rig)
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

    def take_down(self, rig: VehicleCore) -> None:
        self.failures += 1
        self.timesheet.book(rig, self.calendar.now)
        if rig.is_at_work():
            self._down_with_job += 1
            self._meter_work(-1)
        rig.is_down = True
        self.pilot.halt(rig)
        if rig.ends != NOT_RUNNING:
            rig.left, rig.ends = rig.ends - self.calendar.now, NOT_RUNNING
            self.calendar.needless += 1
        if rig.state == IDLE:
            self._idle.remove(rig)
            self._make_idle(rig)
            self._resize()

    def bring_up(self, rig: VehicleCore) -> None:
        self.timesheet.book(rig, self.calendar.now)
        rig.is_down = False
        self.pilot.resume(rig)
        if rig.is_at_work():
            self._down_with_job -= 1
            self._meter_work(1)
        if rig.state == LOADING or rig.state == UNLOADING:
            self.handle_for(rig, rig.left)
        elif rig.state == IDLE:
            self._idle_but_down -= 1
            self._make_idle(rig)
            self._resize()


@final
class Mechanic(Machine):
    def __init__(self, crew: FleetCore, rig: VehicleCore) -> None:
        self._crew: Final = crew
        self._rig: Final = rig

    def failed(self) -> None:
        self._crew.take_down(self._rig)

    def repaired(self) -> None:
        self._crew.bring_up(self._rig)
