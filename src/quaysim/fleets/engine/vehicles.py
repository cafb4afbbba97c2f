"""A vehicle of a fleet. It works through a list of tasks, and books its time, distance and energy as it goes."""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.fleets.engine.energy import Consumption
from quaysim.fleets.engine.jobs import FleetJob
from quaysim.fleets.engine.nearby import Member
from quaysim.fleets.engine.timesheet import (
    CHARGING,
    HELD_UP,
    IDLE,
    LOADED,
    OFF_DUTY,
    WAITING_TO_CHARGE,
    Account,
    Timesheet,
)
from quaysim.fleets.motion.controller import Driver, MotionController
from quaysim.kernel.engine.calendar import CALLBACK, ENDING, Handler
from quaysim.kernel.engine.core import Core
from quaysim.kernel.engine.timers import NO_TIMER, NOT_DUE
from quaysim.kernel.time.units import END_OF_TIME
from quaysim.resources.engine.claims import Claim

# In kWh. The battery is looked at when it is this far past a mark, so that rounding cannot hide that.
_CLEARLY_PAST: Final = 1e-7


class Task:
    """One step of a vehicle's work. It keeps no state of its own, so that all vehicles share one list of them."""

    def begin(self, vehicle: "VehicleCore") -> bool:
        """True if it is done at once. Otherwise something calls `vehicle.arrived` when it is."""
        raise NotImplementedError

    def end(self, vehicle: "VehicleCore") -> None:
        pass

    def pause(self, vehicle: "VehicleCore") -> None:
        """The vehicle has broken down."""

    def resume(self, vehicle: "VehicleCore") -> None:
        pass

    def call_off(self, vehicle: "VehicleCore") -> None:
        pass


class FleetContext(Handler):
    """What the vehicles of one fleet have in common. It is also the address of their timers."""

    def __init__(self, fleet: Core, controller: MotionController, consumption: Consumption | None) -> None:
        super().__init__()
        self.fleet: Final = fleet
        self.calendar: Final = fleet.calendar
        self.controller: Final = controller
        self.consumption: Final = consumption
        self.timesheet: Final = Timesheet()
        self.vehicles: Final[list[VehicleCore]] = []
        self.calendar.add(self)

    def fire(self, token: i64) -> None:
        vehicle = self.vehicles[token >> 1]
        if token & 1 == 0:
            vehicle.arrived()
            return
        vehicle.change(vehicle.account.state)
        if vehicle.account.state == IDLE and vehicle.is_low():
            self.ran_low(vehicle)

    def ran_low(self, vehicle: "VehicleCore") -> None:
        """Standing idle has taken its battery below the mark."""
        raise NotImplementedError

    def charges(self) -> list[float]:
        return [vehicle.charge() for vehicle in self.vehicles]

    def timesheet_now(self) -> Timesheet:
        """A copy to read, with what the vehicles are in the middle of."""
        sheet = self.timesheet.copy()
        for vehicle in self.vehicles:
            vehicle.book(sheet, vehicle.account.copy(), True)
        return sheet


@final
class VehicleCore(Driver):
    def __init__(self, entity: Any, speed: float, number: i64, context: FleetContext) -> None:
        super().__init__(entity, speed)
        self.number: Final = number
        self.context: Final = context
        self.account: Final = Account(OFF_DUTY, context.calendar.now)
        if context.consumption is not None:
            self.account.charge = context.consumption.capacity
        self.job: FleetJob | None = None
        # Its list of tasks, the one in hand, and the position of the next.
        self._tasks = vec[Task]()
        self.task: Task | None = None
        self._next: i64 = 0
        self.is_driving = False
        # The end of a task that takes a time and, while the vehicle is down, how much of that is left.
        self._timer: i64 = NO_TIMER
        self._left: i64 = 0
        self._is_unequipped = False
        # Its claim on a charger, the kWh a microsecond that it gets, and when standing will take it past a mark.
        self.charger: Claim | None = None
        self.inflow = 0.0
        self._drain_timer: i64 = NO_TIMER
        # While it is free: its places among the free vehicles, by time and by position.
        self.in_order: Member | None = None
        self.nearby: Member | None = None

    # Tasks.

    def start(self, tasks: vec[Task]) -> None:
        self._tasks, self._next = tasks, 0
        self._go_on()

    def arrived(self) -> None:
        assert self.task is not None
        self.task.end(self)
        self._go_on()

    def _go_on(self) -> None:
        """The last task of a list is never done: it hands the vehicle back to whoever gives it the next list."""
        while True:
            task = self.task = self._tasks[self._next]
            self._next += 1
            if not task.begin(self):
                return
            task.end(self)

    def call_off(self) -> None:
        task, self.task = self.task, None
        if task is not None:
            task.call_off(self)

    def set_down(self, is_down: bool) -> None:
        self.book(self.context.timesheet, self.account, False)
        self.account.is_down = is_down
        self._watch_battery()
        if is_down:
            self.context.controller.halt(self)
        else:
            self.context.controller.resume(self)
        if self.task is not None and is_down:
            self.task.pause(self)
        elif self.task is not None:
            self.task.resume(self)

    def work_for(self, time: i64) -> None:
        self._left = time
        self.resume_work()

    def resume_work(self) -> None:
        if not (self.account.is_down or self._is_unequipped):
            self.wake_after(self._left, False)

    def set_unequipped(self, is_unequipped: bool) -> None:
        """What loads or unloads it has broken down, or been repaired."""
        self._is_unequipped = is_unequipped
        self.stop_work()
        self.resume_work()

    def wake_after(self, time: i64, in_background: bool) -> None:
        context = self.context
        self._timer = context.calendar.set_timer(
            context.calendar.now + time, ENDING, context.address, self.number << 1, in_background
        )

    def stop_work(self) -> None:
        due = self.context.calendar.cancel(self._timer)
        if due != NOT_DUE:
            self._left = due - self.context.calendar.now

    def set_out(self) -> None:
        if self.nearby is not None:
            self.nearby.loosen()

    # Accounts.

    def change(self, state: i64, is_driving: bool = False) -> None:
        """With its present state, it only brings its accounts up to date."""
        context, account = self.context, self.account
        self.book(context.timesheet, account, self.is_driving or state == LOADED)
        if state != account.state:
            account.state, self.is_driving = state, is_driving
        consumption = context.consumption
        if consumption is not None:
            if account.charge < consumption.least:
                raise context.fleet.failure(
                    f"the battery of {self.entity!r} is empty. Raise charge_below or kwh, so that a vehicle can"
                    " finish its longest job, with all its waiting, and then reach a charger."
                )
            self._watch_battery()

    def book(self, sheet: Timesheet, account: Account, may_have_moved: bool) -> None:
        controller, consumption, now = self.context.controller, self.context.consumption, self.context.calendar.now
        if may_have_moved or consumption is not None:
            distance = controller.distance(self)
            if consumption is not None:
                used = self._used(account, consumption, distance)
                account.charge += self._taken_in(account) - used
                account.driving = controller.driving(self)
                sheet.energy += used
            sheet.book_distance(account, distance, account.state == LOADED)
            if self.is_driving:
                sheet.book_apart(account, controller.held_up(self), HELD_UP)
        sheet.book_time(account, now)

    def charge(self) -> float:
        """The kWh in its battery now."""
        account, consumption = self.account, self.context.consumption
        assert consumption is not None
        distance = self.context.controller.distance(self)
        charge = account.charge + self._taken_in(account) - self._used(account, consumption, distance)
        return min(max(charge, 0.0), consumption.capacity)

    def is_low(self) -> bool:
        """As of its last change."""
        consumption = self.context.consumption
        return consumption is not None and self.account.charge < consumption.charge_below

    def _used(self, account: Account, consumption: Consumption, distance: float) -> float:
        used = (distance - account.distance) * (consumption.loaded if account.state == LOADED else consumption.empty)
        standing = self.context.calendar.now - account.since - (self.context.controller.driving(self) - account.driving)
        return used + float(standing) * consumption.standing if _is_switched_on(account) else used

    def _taken_in(self, account: Account) -> float:
        return float(self.context.calendar.now - account.since) * self.inflow

    def _watch_battery(self) -> None:
        context, account = self.context, self.account
        consumption = context.consumption
        if consumption is None or consumption.standing == 0.0 or consumption.capacity == 0.0:
            return
        context.calendar.cancel(self._drain_timer)
        mark = consumption.charge_below if account.state == IDLE else 0.0
        time = max(account.charge - mark + _CLEARLY_PAST, 0.0) / consumption.standing + 1.0
        if _is_switched_on(account) and time < float(END_OF_TIME - context.calendar.now):
            due = context.calendar.now + i64(time)
            self._drain_timer = context.calendar.set_timer(due, CALLBACK, context.address, self.number << 1 | 1, True)


def _is_switched_on(account: Account) -> bool:
    return not (account.is_down or account.state == OFF_DUTY or WAITING_TO_CHARGE <= account.state <= CHARGING)
