"""The vehicles of a fleet, and how they have spent their time."""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.fleets.motion.controller import Driver, MotionController
from quaysim.kernel.timers import NO_TIMER
from quaysim.network.engine.items import NO_ITEM
from quaysim.network.engine.link import Link
from quaysim.resources.engine.failures import FailureProcess
from quaysim.roads.motion.legs import Place

# What a vehicle is doing. From `EMPTY` to `UNLOADING` it is at work.
OFF_DUTY: Final[i64] = 0
IDLE: Final[i64] = 1
EMPTY: Final[i64] = 2
WAITING_TO_LOAD: Final[i64] = 3
LOADING: Final[i64] = 4
LOADED: Final[i64] = 5
WAITING_TO_UNLOAD: Final[i64] = 6
UNLOADING: Final[i64] = 7
BLOCKED: Final[i64] = 8
# Its time may instead be booked to these.
DOWN: Final[i64] = 9
HELD_UP: Final[i64] = 10


class Task:
    """What tells a vehicle its next step."""

    def __init__(self, link: Link) -> None:
        self.link: Final = link

    def step_ended(self, vehicle: "VehicleCore") -> None:
        raise NotImplementedError

    def begin_job(self, vehicle: "VehicleCore", origin: Place) -> None:
        raise NotImplementedError


@final
class VehicleCore(Driver):
    def __init__(self, entity: Any, speed: float, number: i64) -> None:
        super().__init__(entity, speed)
        self.number: Final = number
        self.state: i64 = OFF_DUTY
        self.is_down = False
        self.wear: FailureProcess | None = None
        self.task: Task | None = None
        self.item: i64 = NO_ITEM
        self.stand_in: i64 = NO_ITEM
        # How long that item had waited when it got this vehicle.
        self.waited: i64 = 0
        # The end of its loading or unloading and, while it is down, how much of that is left.
        self.timer: i64 = NO_TIMER
        self.left: i64 = 0
        # Up to when its time is booked, and the controller's figures when its present drive began.
        self.since: i64 = 0
        self.held_before: i64 = 0
        self.distance_before = 0.0

    def arrived(self) -> None:
        assert self.task is not None
        self.task.step_ended(self)

    def account(self) -> i64:
        return DOWN if self.is_down and self.state != OFF_DUTY else self.state

    def is_at_work(self) -> bool:
        return EMPTY <= self.state <= UNLOADING and not self.is_down


@final
class Timesheet:
    """The microseconds in each state and the distance with a load, over all vehicles since the start of the run."""

    def __init__(self, controller: MotionController) -> None:
        # A large fleet's times add up to more than 64 bits can count.
        self.spent = vec[float]([0.0] * (HELD_UP + 1))
        self.loaded_distance = 0.0
        self._controller: Final = controller

    def book(self, vehicle: VehicleCore, now: i64) -> None:
        """Its state is about to change."""
        self.spent[vehicle.account()] += float(now - vehicle.since)
        vehicle.since = now

    def begin_drive(self, vehicle: VehicleCore) -> None:
        vehicle.held_before, vehicle.distance_before = (
            self._controller.held_up(vehicle),
            self._controller.distance(vehicle),
        )

    def end_drive(self, vehicle: VehicleCore) -> None:
        held = float(self._controller.held_up(vehicle) - vehicle.held_before)
        self.spent[vehicle.state] -= held
        self.spent[HELD_UP] += held
        if vehicle.state == LOADED:
            self.loaded_distance += self._controller.distance(vehicle) - vehicle.distance_before

    def up_to(self, now: i64, vehicles: list[VehicleCore]) -> "Timesheet":
        """A copy to read, with what the vehicles are in the middle of."""
        sheet = Timesheet(self._controller)
        sheet.spent, sheet.loaded_distance = self.spent[:], self.loaded_distance
        for vehicle in vehicles:
            sheet.spent[vehicle.account()] += float(now - vehicle.since)
            if vehicle.state == EMPTY or vehicle.state == LOADED:
                sheet.end_drive(vehicle)
        return sheet
