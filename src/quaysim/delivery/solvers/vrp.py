"""The solver `pyvrp`, which looks for routes that keep every window.

With hard windows it wants the fewest vehicles and then the least distance, and with soft ones the least driving time.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyvrp

from quaysim.delivery.engine.tours import Tour
from quaysim.delivery.solvers.budget import Budget
from quaysim.delivery.solvers.evaluator import evaluate_schedule
from quaysim.delivery.solvers.heuristics import completed_tours
from quaysim.delivery.solvers.numbering import Numbering
from quaysim.delivery.solvers.snapshot import FleetSnapshot, Schedule

# PyVRP counts in whole numbers. The longest leg and the largest load get this many digits.
_DIGITS = 6
_NEVER = 2**44
# At the highest penalty, a limit that is missed by this many steps costs as much as one more vehicle and its driving.
_STEPS_WORTH_A_VEHICLE = 100
# PyVRP answers only when it stops, so the budget is spent in rounds that end at these shares of it.
_ROUNDS = (1 / 32, 1 / 8, 1.0)


def solve_with_pyvrp(snapshot: FleetSnapshot, budget: Budget) -> Iterator[Schedule]:
    """Cheapest insertion's schedule, and then any better ones that keep every window."""
    shares = budget.spend()
    numbering = Numbering(snapshot)
    tours = completed_tours(numbering)
    best = numbering.schedule(tours)
    yield best
    model = _VrpModel(numbering, tours)
    if not model.parcels:
        return
    solution, params = model.first_solution(), pyvrp.SolveParams(penalty=model.penalties())
    for end in _ROUNDS:
        stop = partial(_is_spent, shares, end)
        solution = pyvrp.solve(model.data, stop, snapshot.seed, False, params=params, initial_solution=solution).best
        if solution.is_feasible():
            schedule = numbering.schedule(model.tours(solution))
            if _rank(snapshot, schedule) < _rank(snapshot, best):
                best = schedule
                yield best


def _is_spent(shares: Iterator[float], end: float, best_cost: int) -> bool:
    return next(shares, 1.0) >= end


def _rank(snapshot: FleetSnapshot, schedule: Schedule) -> tuple[float, ...]:
    evaluation = evaluate_schedule(snapshot, schedule)
    if not snapshot.hard_windows:
        return (evaluation.cost,)
    return evaluation.tardiness + evaluation.overtime, evaluation.vehicles, evaluation.distance


def _step_for(largest: float) -> float:
    """A power of ten, so that round figures stay exact."""
    return 10.0 ** (math.floor(math.log10(largest)) + 1 - _DIGITS) if 0 < largest < math.inf else 1.0


def _head(tour: Tour) -> Tour:
    """The start of a tour, up to where the vehicle is empty and uncommitted. PyVRP cannot tie parcels to a vehicle."""
    aboard = {stop // 2 for stop in tour.stops if stop % 2 and stop - 1 not in tour.stops}
    length = 0
    while aboard or length < tour.vehicle.fixed:
        aboard ^= {tour.stops[length] // 2}
        length += 1
    return Tour(tour.vehicle, tour.stops[:length])


class _VrpModel:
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

    def penalties(self) -> pyvrp.PenaltyParams:
        """With its own bounds, PyVRP would rather overload a vehicle than pay for another."""
        shipments, longest_leg = self.data.shipments(), max(int(m.max()) for m in self.data.duration_matrices())
        loads = [sum(shipment.amount) for shipment in shipments]
        stops = [stop for shipment in shipments for stop in (shipment.pickup, shipment.delivery)]
        latest = max([stop.tw_early for stop in stops] + [kind.tw_early for kind in self.data.vehicle_types()])
        worst = sum(loads) * len(stops) + 2 * sum(latest + longest_leg + stop.service_duration for stop in stops)
        highest = self._cost_of_use / min([_STEPS_WORTH_A_VEHICLE, *filter(None, loads)])
        # The penalty of the worst solution must fit in 64 bits.
        return pyvrp.PenaltyParams(max_penalty=max(min(highest, 2**62 / (worst + 1)), 1.0))

    def tours(self, solution: pyvrp.Solution) -> list[Tour]:
        tours, unused = self._heads.copy(), [iter(vehicles) for vehicles in self._alike.values()]
        for route in solution.routes():
            vehicle = next(unused[route.vehicle_type()])
            tail = [2 * self.parcels[step.idx] + step.is_delivery() for step in route if step.is_shipment()]
            tours[vehicle] = Tour(tours[vehicle].vehicle, tours[vehicle].stops + tail)
        return tours

    def _problem_data(self) -> pyvrp.ProblemData:
        positions, legs = self._numbering.positions, self._snapshot.legs
        self._speeds = list(dict.fromkeys(vehicle.speed for vehicle in self._snapshot.vehicles))
        micros, lengths = np.stack([legs.tables(positions, speed) for speed in self._speeds], axis=1)
        self._time_step = max(round(_step_for(micros.max())), 1)
        self._load_step = _step_for(sum(parcel.size for parcel in self._snapshot.parcels))
        costs = lengths if self._snapshot.hard_windows else micros
        distances = np.rint(costs / _step_for(costs.max())).astype(np.int64)
        # Each set of vehicles that some parcel refuses is a kind of load for which they have no room.
        self._bars = list(dict.fromkeys(filter(None, map(self._barred_from, self.parcels))))
        self._cost_of_use = 2 * (len(self.parcels) + 1) * int(distances.max()) + 1
        self._depots = list(
            dict.fromkeys(p for head in self._heads for p in (head.place[head.size], head.vehicle.home))
        )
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
        early, late = self._window(head.departure[head.size], head.vehicle.due)
        capacity = math.floor(round(min(vehicle.capacity / self._load_step, _NEVER), 6))
        return {
            "capacity": (capacity, *(0 if index in bar else _NEVER for bar in self._bars)),
            "start_depot": self._depots.index(head.place[head.size]),
            "end_depot": self._depots.index(head.vehicle.home),
            "fixed_cost": self._cost_of_use if self._snapshot.hard_windows and not head.size else 0,
            "tw_early": early,
            "tw_late": late,
            "profile": self._speeds.index(vehicle.speed),
        }

    def _barred_from(self, parcel: int) -> frozenset[int]:
        return frozenset(vehicle for vehicle, head in enumerate(self._heads) if parcel in head.vehicle.barred)

    def _shipment(self, parcel: int) -> pyvrp.Shipment:
        terms = self._numbering.terms
        size, barred = math.ceil(round(terms.load[2 * parcel] / self._load_step, 6)), self._barred_from(parcel)
        arguments: dict[str, Any] = {"amount": [size, *(10**_DIGITS * (bar == barred) for bar in self._bars)]}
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
