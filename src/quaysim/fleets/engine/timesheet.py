"""How vehicles have spent their time, and how far they have driven. Fleets and delivery keep the same accounts."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

# What a vehicle is doing. From `EMPTY` to `UNLOADING` it is at work on a job.
OFF_DUTY: Final[i64] = 0
IDLE: Final[i64] = 1
EMPTY: Final[i64] = 2
WAITING_TO_LOAD: Final[i64] = 3
LOADING: Final[i64] = 4
LOADED: Final[i64] = 5
WAITING_TO_UNLOAD: Final[i64] = 6
UNLOADING: Final[i64] = 7
BLOCKED: Final[i64] = 8
TO_PARKING: Final[i64] = 9
TO_CHARGER: Final[i64] = 10
WAITING_TO_CHARGE: Final[i64] = 11
CHARGING: Final[i64] = 12
# Its time may instead be booked to these.
DOWN: Final[i64] = 13
HELD_UP: Final[i64] = 14


@final
class Account:
    """What one vehicle is doing, and up to where that is booked."""

    def __init__(self, state: i64, now: i64) -> None:
        self.state: i64 = state
        self.is_down = False
        self.since: i64 = now
        # Its odometer, and its count of the time that is booked apart, when they were last read.
        self.distance = 0.0
        self.apart: i64 = 0
        # Only for one that uses energy: its time in motion, and the kWh in its battery.
        self.driving: i64 = 0
        self.charge = 0.0

    def copy(self) -> "Account":
        copy = Account(self.state, self.since)
        copy.is_down, copy.distance, copy.apart = self.is_down, self.distance, self.apart
        copy.driving, copy.charge = self.driving, self.charge
        return copy


@final
class Timesheet:
    """The microseconds in each state, and the distances, added up over vehicles since the start of the run."""

    def __init__(self) -> None:
        # A large fleet's times add up to more than 64 bits can count.
        self.spent = vec[float]([0.0] * (HELD_UP + 1))
        self.distance = 0.0
        self.loaded_distance = 0.0
        # In kWh, or in the unit of the fuel.
        self.energy = 0.0

    def book_time(self, account: Account, now: i64) -> None:
        if now > account.since:
            state = DOWN if account.is_down and account.state != OFF_DUTY else account.state
            self.spent[state] += float(now - account.since)
            account.since = now

    def book_distance(self, account: Account, odometer: float, is_loaded: bool) -> None:
        self.distance += odometer - account.distance
        if is_loaded:
            self.loaded_distance += odometer - account.distance
        account.distance = odometer

    def book_apart(self, account: Account, count: i64, state: i64) -> None:
        """Move time that the roads have counted, such as hold-ups, from the vehicle's state to another."""
        time = float(count - account.apart)
        self.spent[account.state] -= time
        self.spent[state] += time
        account.apart = count

    def copy(self) -> "Timesheet":
        copy = Timesheet()
        copy.spent, copy.distance, copy.loaded_distance = self.spent[:], self.distance, self.loaded_distance
        copy.energy = self.energy
        return copy
