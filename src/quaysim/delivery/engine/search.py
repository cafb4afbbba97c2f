"""Ruin and recreate: take a few parcels out, put them back by cheapest insertion, and anneal. Compiled."""

import math
from random import Random
from typing import Final, final

from mypy_extensions import i64

from quaysim.delivery.engine.insertion import insert
from quaysim.delivery.engine.tours import Tour

_MOST_REMOVED: Final[i64] = 10
# The first temperature, as a share of the cost of the mean leg.
_HEAT: Final = 0.5
_COOLING: Final = 0.02


@final
class Search:
    """`free` are the parcels that any vehicle may take. Of the `bound` ones, only the delivery can move."""

    def __init__(self, tours: list[Tour], free: list[int], bound: list[int], seed: int) -> None:
        self._free: Final = free
        self._bound: Final = bound
        self._random: Final = Random(seed).random
        self._tours = tours
        self._cost = _cost_of(tours)
        self._heat: Final = _HEAT * _cost_of_mean_leg(tours)
        self.best = tours
        self.best_cost = self._cost

    def step(self, progress: float) -> None:
        """Try one change. As `progress` goes from 0 to 1, a change for the worse gets less likely to be kept."""
        tours = self._tours.copy()
        pick = self._below(len(self._free) + len(self._bound))
        if pick < len(self._bound):
            _move_delivery(tours, self._bound[pick])
        elif not self._rebuild(tours, self._free[pick - len(self._bound)]):
            return
        cost = _cost_of(tours)
        temperature = self._heat * math.pow(_COOLING, progress)
        if cost - self._cost <= -temperature * math.log(1.0 - self._random()):
            self._tours, self._cost = tours, cost
            if cost < self.best_cost:
                self.best, self.best_cost = tours, cost

    def _rebuild(self, tours: list[Tour], centre: i64) -> bool:
        removed = self._choose(tours, centre)
        gone = set(removed)
        for vehicle, tour in enumerate(tours):
            kept = [stop for stop in tour.stops if stop >> 1 not in gone]
            if len(kept) < tour.size:
                tours[vehicle] = Tour(tour.vehicle, kept)
        while removed:
            if not insert(tours, removed.pop(self._below(len(removed)))):
                return False
        return True

    def _choose(self, tours: list[Tour], centre: i64) -> list[int]:
        """Some free parcels: those of the centre's vehicle, those that are most like it, or any."""
        count = 1 + self._below(_MOST_REMOVED)
        kind = self._random()
        if kind < 0.1:
            stops = next(tour.stops for tour in tours if 2 * centre in tour.stops)
            return [parcel for parcel in self._free if 2 * parcel in stops]
        if kind < 0.4:
            ranked = [(self._random(), parcel) for parcel in self._free]
        else:
            ranked = [(_unlikeness(tours[0], centre, parcel) * (0.5 + self._random()), parcel) for parcel in self._free]
        ranked.sort()
        return [parcel for _, parcel in ranked[:count]]

    def _below(self, limit: i64) -> i64:
        return i64(self._random() * float(limit))


def _cost_of(tours: list[Tour]) -> float:
    cost = 0.0
    for tour in tours:
        cost += tour.cost
    return cost


def _cost_of_mean_leg(tours: list[Tour]) -> float:
    driving, legs = 0.0, 0.0
    for tour in tours:
        for k in range(tour.size):
            driving += tour.vehicle.terms.costs.driving(tour.arrival[k + 1] - tour.departure[k])
            legs += 1.0
    return driving / max(legs, 1.0)


def _unlikeness(tour: Tour, one: i64, other: i64) -> float:
    terms, times = tour.vehicle.terms, tour.vehicle.times
    total = 0.0
    for end in range(i64(2)):
        a, b = 2 * one + end, 2 * other + end
        total += float(times.between(terms.place[a], terms.place[b])) + 0.2 * abs(
            float(terms.opens[a] - terms.opens[b])
        )
    return total


def _move_delivery(tours: list[Tour], parcel: i64) -> None:
    """Put a delivery in its cheapest place within its own route."""
    delivery = 2 * parcel + 1
    for vehicle, tour in enumerate(tours):
        if delivery in tour.stops:
            rest = [stop for stop in tour.stops if stop != delivery]
            for index in range(tour.vehicle.fixed, tour.size):
                moved = Tour(tour.vehicle, [*rest[:index], delivery, *rest[index:]])
                if moved.cost < tours[vehicle].cost and not moved.is_overloaded:
                    tours[vehicle] = moved
