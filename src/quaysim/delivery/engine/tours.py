"""The times and the cost of one vehicle's route. Compiled.

Times are in microseconds, and costs in weighted microseconds.
Parcel `n` is picked up at stop `2n` and delivered at stop `2n + 1`.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.delivery.engine.travel import TravelTimes

# With hard windows, being on time comes before saving a vehicle, and that before saving any driving.
_COST_OF_BEING_LATE: Final = 1e14
_COST_OF_A_VEHICLE: Final = 1e12


@final
class Costs:
    """What driving and being late cost. The weights count with soft windows, as hard ones have their own order."""

    def __init__(self, weights: tuple[float, ...], is_hard: bool) -> None:
        self._driving: Final = 1.0 if is_hard else weights[0]
        self._tardiness: Final = 1.0 if is_hard else weights[1]
        self._overtime: Final = 1.0 if is_hard else weights[2]
        self._being_late: Final = _COST_OF_BEING_LATE if is_hard else 0.0
        self.vehicle: Final = _COST_OF_A_VEHICLE if is_hard else 0.0

    def driving(self, micros: i64) -> float:
        return self._driving * float(micros)

    def tardiness(self, micros: i64) -> float:
        return self._tardiness * float(micros) + self._being_late if micros > 0 else 0.0

    def overtime(self, micros: i64) -> float:
        return self._overtime * float(micros) + self._being_late if micros > 0 else 0.0


@final
class Stops:
    """The terms of every stop. It is late if its service starts after `due`."""

    def __init__(
        self, place: list[int], opens: list[int], due: list[int], duration: list[int], load: list[float], costs: Costs
    ) -> None:
        self.place: Final = vec[i64](place)
        self.opens: Final = vec[i64](opens)
        self.due: Final = vec[i64](due)
        self.duration: Final = vec[i64](duration)
        self.load: Final = vec[float](load)
        self.costs: Final = costs

    def start(self, stop: i64, arrival: i64) -> i64:
        opens = self.opens[stop]
        return arrival if arrival > opens else opens

    def cost(self, stop: i64, leg: i64, start: i64) -> float:
        """Of driving there for `leg`, and starting the service at `start`."""
        return self.costs.driving(leg) + self.costs.tardiness(start - self.due[stop])


@final
class VehicleTerms:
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
        barred: set[int],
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
        # The parcels that it may not pick up.
        self.barred: Final = barred

    def overtime(self, place: i64, time: i64) -> i64:
        """How late it gets home if it leaves `place` at `time`. Negative if it is early."""
        if place == self.home and time == self.ready:
            return 0
        return time + self.times.between(place, self.home) - self.due

    def cost_of_going_home(self, place: i64, time: i64) -> float:
        costs = self.terms.costs
        return costs.driving(self.times.between(place, self.home)) + costs.overtime(self.overtime(place, time))


@final
class Tour:
    """A route that never changes. Entry `k` of each column is the state after `k` stops."""

    def __init__(self, vehicle: VehicleTerms, stops: list[int]) -> None:
        self.vehicle: Final = vehicle
        self.stops: Final = stops
        self.size: Final[i64] = len(stops)
        terms, blank = vehicle.terms, [0] * (len(stops) + 1)
        self.stop: Final = vec[i64](stops)
        self.place: Final = vec[i64](blank)
        self.arrival: Final = vec[i64](blank)
        self.departure: Final = vec[i64](blank)
        self.spent: Final = vec[float]([0.0] * (len(stops) + 1))
        self.room: Final = vec[float]([vehicle.room] * (len(stops) + 1))
        self.place[0] = vehicle.place
        self.departure[0] = vehicle.ready
        self.is_overloaded = False
        for k in range(self.size):
            stop = self.stop[k]
            leg = vehicle.times.between(self.place[k], terms.place[stop])
            start = terms.start(stop, self.departure[k] + leg)
            self.place[k + 1] = terms.place[stop]
            self.arrival[k + 1] = self.departure[k] + leg
            self.departure[k + 1] = start + terms.duration[stop]
            self.spent[k + 1] = self.spent[k] + terms.cost(stop, leg, start)
            self.room[k + 1] = self.room[k] - terms.load[stop]
            if self.room[k + 1] < 0.0:
                self.is_overloaded = True
        last = self.size
        self.running_cost: Final = self.spent[last] + vehicle.cost_of_going_home(self.place[last], self.departure[last])
        self.cost: Final = self.running_cost + (terms.costs.vehicle if last else 0.0)

    def with_parcel(self, parcel: i64, pickup_at: i64, delivery_at: i64) -> "Tour":
        """The tour with a parcel's two stops put before the present stops of these indexes."""
        stops = self.stops.copy()
        stops.insert(delivery_at, 2 * parcel + 1)
        stops.insert(pickup_at, 2 * parcel)
        return Tour(self.vehicle, stops)

    def cost_from(self, index: i64, place: i64, time: i64, limit: float) -> float:
        """The cost of the stops from `index` on and of going home, after a detour. It gives up at `limit`."""
        vehicle = self.vehicle
        terms = vehicle.terms
        cost = 0.0
        for k in range(index, self.size):
            stop = self.stop[k]
            leg = vehicle.times.between(place, terms.place[stop])
            start = terms.start(stop, time + leg)
            cost += terms.cost(stop, leg, start)
            place, time = terms.place[stop], start + terms.duration[stop]
            if time >= self.departure[k + 1]:
                # Being later never costs less, and being back on time costs just the same.
                at_least = cost + (self.running_cost - self.spent[k + 1])
                if time == self.departure[k + 1] or at_least >= limit:
                    return at_least
        return cost + vehicle.cost_of_going_home(place, time)
