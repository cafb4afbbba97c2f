"""The times and the cost of one vehicle's route. Compiled.

All times and costs are in microseconds. Parcel `n` is picked up at stop `2n` and delivered at stop `2n + 1`.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.delivery.engine.travel import TravelTimes

# With hard windows, being on time comes before saving a vehicle, and that before saving any driving.
_COST_OF_BEING_LATE: Final[i64] = 10**14
_COST_OF_A_VEHICLE: Final[i64] = 10**12


@final
class Stops:
    """The terms of every stop. It is late if its service starts after `due`."""

    def __init__(
        self, place: list[int], opens: list[int], due: list[int], duration: list[int], load: list[float], is_hard: bool
    ) -> None:
        self.place: Final = vec[i64](place)
        self.opens: Final = vec[i64](opens)
        self.due: Final = vec[i64](due)
        self.duration: Final = vec[i64](duration)
        self.load: Final = vec[float](load)
        self.is_hard: Final = is_hard

    def start(self, stop: i64, arrival: i64) -> i64:
        opens = self.opens[stop]
        return arrival if arrival > opens else opens

    def penalty(self, lateness: i64) -> i64:
        if lateness <= 0:
            return 0
        return lateness + _COST_OF_BEING_LATE if self.is_hard else lateness


@final
class Driver:
    """A vehicle that is free to leave `place` at the time `ready`, and is due at `home` by `due`."""

    def __init__(
        self,
        terms: Stops,
        times: TravelTimes,
        place: i64,
        ready: i64,
        home: i64,
        due: i64,
        room: float,
        is_committed: bool,
    ) -> None:
        self.terms: Final = terms
        self.times: Final = times
        self.place: Final = place
        self.ready: Final = ready
        self.home: Final = home
        self.due: Final = due
        self.room: Final = room
        # How many stops at the front of its route must stay there.
        self.fixed: Final[i64] = 1 if is_committed else 0
        self.cost_of_use: Final[i64] = _COST_OF_A_VEHICLE if terms.is_hard else 0

    def overtime(self, place: i64, time: i64) -> i64:
        """How late it gets home if it leaves `place` at `time`. Negative if it is early."""
        if place == self.home and time == self.ready:
            return 0
        return time + self.times.between(place, self.home) - self.due

    def cost_of_going_home(self, place: i64, time: i64) -> i64:
        return self.times.between(place, self.home) + self.terms.penalty(self.overtime(place, time))


@final
class Tour:
    """A route that never changes. Entry `k` of each column is the state after `k` stops."""

    def __init__(self, driver: Driver, stops: list[int]) -> None:
        self.driver: Final = driver
        self.stops: Final = stops
        self.size: Final[i64] = len(stops)
        terms, blank = driver.terms, [0] * (len(stops) + 1)
        self.stop: Final = vec[i64](stops)
        self.place: Final = vec[i64](blank)
        self.arrival: Final = vec[i64](blank)
        self.departure: Final = vec[i64](blank)
        self.spent: Final = vec[i64](blank)
        self.room: Final = vec[float]([driver.room] * (len(stops) + 1))
        self.place[0] = driver.place
        self.departure[0] = driver.ready
        self.is_overloaded = False
        for k in range(self.size):
            stop = self.stop[k]
            leg = driver.times.between(self.place[k], terms.place[stop])
            start = terms.start(stop, self.departure[k] + leg)
            self.place[k + 1] = terms.place[stop]
            self.arrival[k + 1] = self.departure[k] + leg
            self.departure[k + 1] = start + terms.duration[stop]
            self.spent[k + 1] = self.spent[k] + leg + terms.penalty(start - terms.due[stop])
            self.room[k + 1] = self.room[k] - terms.load[stop]
            if self.room[k + 1] < 0.0:
                self.is_overloaded = True
        last = self.size
        self.running_cost: Final[i64] = self.spent[last] + driver.cost_of_going_home(
            self.place[last], self.departure[last]
        )
        self.cost: Final[i64] = self.running_cost + (driver.cost_of_use if last else 0)

    def with_parcel(self, parcel: i64, pickup_at: i64, delivery_at: i64) -> "Tour":
        """The tour with a parcel's two stops put before the present stops of these indexes."""
        stops = self.stops.copy()
        stops.insert(delivery_at, 2 * parcel + 1)
        stops.insert(pickup_at, 2 * parcel)
        return Tour(self.driver, stops)

    def cost_from(self, index: i64, place: i64, time: i64, limit: i64) -> i64:
        """The cost of the stops from `index` on and of going home, after a detour. It gives up at `limit`."""
        driver = self.driver
        terms = driver.terms
        cost: i64 = 0
        for k in range(index, self.size):
            stop = self.stop[k]
            leg = driver.times.between(place, terms.place[stop])
            start = terms.start(stop, time + leg)
            cost += leg + terms.penalty(start - terms.due[stop])
            place, time = terms.place[stop], start + terms.duration[stop]
            if time >= self.departure[k + 1]:
                # Being later never costs less, and being back on time costs just the same.
                at_least = cost + self.running_cost - self.spent[k + 1]
                if time == self.departure[k + 1] or at_least >= limit:
                    return at_least
        return cost + driver.cost_of_going_home(place, time)
