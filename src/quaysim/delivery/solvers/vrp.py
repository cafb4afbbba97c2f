"""The solver `pyvrp`, for hard windows: the fewest vehicles first, and then the least distance."""

import math
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyvrp
from pyvrp.exceptions import PenaltyBoundWarning

from quaysim.delivery.engine.tours import Tour
from quaysim.delivery.solvers.budget import Budget
from quaysim.delivery.solvers.evaluator import evaluate_schedule
from quaysim.delivery.solvers.heuristics import completed_tours
from quaysim.delivery.solvers.numbering import Numbering
from quaysim.delivery.solvers.snapshot import FleetSnapshot, Schedule

# PyVRP counts in whole numbers. The longest leg and the largest load get this many digits.
_DIGITS = 6
_NEVER = 2**44
# PyVRP answers only when it stops, so the budget is spent in rounds that end at these shares of it.
_ROUNDS = (1 / 32, 1 / 8, 1.0)


def solve_with_pyvrp(snapshot: FleetSnapshot, budget: Budget) -> Iterator[Schedule]:
    """Cheapest insertion's schedule, and then any better ones that keep every window."""
    shares = budget.spend()
    numbering = Numbering(snapshot)
    tours = completed_tours(numbering)
    best = numbering.schedule(tours)
    yield best
    model = _Model(numbering, tours)
    if not model.parcels:
        return
    solution = model.first_solution()
    for end in _ROUNDS:
        with warnings.catch_warnings():
            # It says that windows are hard to keep, which the run's tardiness shows as well.
            warnings.simplefilter("ignore", PenaltyBoundWarning)
            stop = partial(_is_spent, shares, end)
            solution = pyvrp.solve(model.data, stop, snapshot.seed, False, initial_solution=solution).best
        if solution.is_feasible():
            schedule = numbering.schedule(model.tours(solution))
            if _rank(snapshot, schedule) < _rank(snapshot, best):
                best = schedule
                yield best


def _is_spent(shares: Iterator[float], end: float, best_cost: int) -> bool:
    return next(shares, 1.0) >= end


def _rank(snapshot: FleetSnapshot, schedule: Schedule) -> tuple[float, int, float]:
    evaluation = evaluate_schedule(snapshot, schedule)
    return evaluation.tardiness + evaluation.overtime, evaluation.vehicles, evaluation.distance


def _step_for(largest: float) -> float:
    """A power of ten, so that round figures stay exact."""
    return 10.0 ** (math.floor(math.log10(largest)) + 1 - _DIGITS) if 0 < largest < math.inf else 1.0


def _head(tour: Tour) -> Tour:
    """The start of a tour, up to where the vehicle is empty and uncommitted. PyVRP cannot tie parcels to a vehicle."""
    aboard = {stop // 2 for stop in tour.stops if stop % 2 and stop - 1 not in tour.stops}
    length = 0
    while aboard or length < tour.driver.fixed:
        aboard ^= {tour.stops[length] // 2}
        length += 1
    return Tour(tour.driver, tour.stops[:length])


class _Model:
    """What follows the heads of the tours, in PyVRP's terms. All rounding is to the safe side."""

    def __init__(self, numbering: Numbering, tours: list[Tour]) -> None:
        self._numbering, self._snapshot = numbering, numbering.snapshot
        self._heads = [_head(tour) for tour in tours]
        self._tails = [tour.stops[head.size :] for tour, head in zip(tours, self._heads, strict=True)]
        self.parcels = sorted({stop // 2 for tail in self._tails for stop in tail})
        if self.parcels:
            self.data = self._problem_data()

    def first_solution(self) -> pyvrp.Solution:
        shipments = {parcel: shipment for shipment, parcel in enumerate(self.parcels)}
        kinds = (pyvrp.ActivityType.PICKUP, pyvrp.ActivityType.DELIVERY)
        routes = [
            pyvrp.Route(self.data, [pyvrp.Activity(kinds[stop % 2], shipments[stop // 2]) for stop in tail], kind)
            for kind, vehicles in enumerate(self._alike.values())
            for vehicle in vehicles
            if (tail := self._tails[vehicle])
        ]
        return pyvrp.Solution(self.data, routes)

    def tours(self, solution: pyvrp.Solution) -> list[Tour]:
        tours, unused = self._heads.copy(), [iter(vehicles) for vehicles in self._alike.values()]
        for route in solution.routes():
            vehicle = next(unused[route.vehicle_type()])
            tail = [2 * self.parcels[step.idx] + step.is_delivery() for step in route if step.is_shipment()]
            tours[vehicle] = Tour(tours[vehicle].driver, tours[vehicle].stops + tail)
        return tours

    def _problem_data(self) -> pyvrp.ProblemData:
        positions, legs = self._numbering.positions, self._snapshot.legs
        self._speeds = list(dict.fromkeys(vehicle.speed for vehicle in self._snapshot.vehicles))
        micros, lengths = np.stack([legs.tables(positions, speed) for speed in self._speeds], axis=1)
        self._time_step = max(round(_step_for(micros.max())), 1)
        self._load_step = _step_for(sum(parcel.size for parcel in self._snapshot.parcels))
        distances = np.rint(lengths / _step_for(lengths.max())).astype(np.int64)
        self._cost_of_use = 2 * (len(self.parcels) + 1) * int(distances.max()) + 1
        self._depots = list(dict.fromkeys(p for head in self._heads for p in (head.place[head.size], head.driver.home)))
        self._alike: dict[tuple[tuple[str, Any], ...], list[int]] = {}
        for vehicle in range(len(self._heads)):
            self._alike.setdefault(tuple(self._vehicle_terms(vehicle).items()), []).append(vehicle)
        return pyvrp.ProblemData(
            locations=[pyvrp.Location(0, 0) for _ in positions],
            clients=[],
            depots=[pyvrp.Depot(place) for place in self._depots],
            vehicle_types=[pyvrp.VehicleType(len(alike), **dict(terms)) for terms, alike in self._alike.items()],
            distance_matrices=list(distances),
            duration_matrices=list(np.ceil(micros / self._time_step).astype(np.int64)),
            shipments=[self._shipment(parcel) for parcel in self.parcels],
        )

    def _vehicle_terms(self, index: int) -> dict[str, Any]:
        vehicle, head = self._snapshot.vehicles[index], self._heads[index]
        early, late = self._window(head.departure[head.size], head.driver.due)
        return {
            "capacity": (math.floor(round(min(vehicle.capacity / self._load_step, _NEVER), 6)),),
            "start_depot": self._depots.index(head.place[head.size]),
            "end_depot": self._depots.index(head.driver.home),
            "fixed_cost": 0 if head.size else self._cost_of_use,
            "tw_early": early,
            "tw_late": late,
            "profile": self._speeds.index(vehicle.speed),
        }

    def _shipment(self, parcel: int) -> pyvrp.Shipment:
        terms = self._numbering.terms
        arguments: dict[str, Any] = {"amount": [math.ceil(round(terms.load[2 * parcel] / self._load_step, 6))]}
        for kind, stop in (("pickup", 2 * parcel), ("delivery", 2 * parcel + 1)):
            early, late = self._window(terms.opens[stop], terms.due[stop])
            arguments |= {
                f"{kind}_location": terms.place[stop],
                f"{kind}_tw_early": early,
                f"{kind}_tw_late": late,
                f"{kind}_service_duration": -(-terms.duration[stop] // self._time_step),
            }
        # PyVRP refuses a delivery that must come before its pickup can. Such a parcel is late in any case.
        arguments["delivery_tw_late"] = max(arguments["delivery_tw_late"], arguments["pickup_tw_early"])
        return pyvrp.Shipment(**arguments)

    def _window(self, opens: int, due: int) -> tuple[int, int]:
        early = -(-opens // self._time_step)
        return early, max(min(due // self._time_step, _NEVER), early)
