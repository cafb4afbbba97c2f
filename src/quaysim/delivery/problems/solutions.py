"""Routes that are given in advance, as lists of task numbers."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from quaysim.delivery.entities.records import with_allowance
from quaysim.delivery.problems.controller import ProblemController
from quaysim.delivery.problems.events import AddParcel, AddVehicle
from quaysim.delivery.problems.fields import items
from quaysim.delivery.problems.terms import ProblemTerms
from quaysim.kernel.checks import check_kind, whole_number
from quaysim.kernel.errors import ModelError
from quaysim.kernel.model import Model, Services

Routes = Iterable[Iterable[int]]


def check_routes(problem: ProblemTerms, routes: Routes) -> list[str]:
    """Why these routes cannot be driven, a sentence for each reason. Lateness shows only when they are driven."""
    listed, parcels = _listed(routes), _parcel_of_each_task(problem)
    fleet = [vehicle for vehicle in problem.events_of(AddVehicle) if vehicle.time < 0]
    visits = Counter(task for route in listed for task in route)
    faults = [f"Task {task} is not in the problem." for task in visits if task not in parcels]
    faults += [f"Task {task} is on no route." for task in sorted(parcels) if task not in visits]
    faults += [f"Task {task} is visited {count} times." for task, count in visits.items() if count > 1]
    if any(listed[len(fleet) :]):
        faults.append(f"There are {len(listed)} routes for {len(fleet)} vehicles.")
    for number, route in enumerate(listed, start=1):
        stops = [(task, parcels[task]) for task in route if task in parcels]
        faults += _out_of_order(number, stops, visits)
        if number <= len(fleet):
            faults += _overloaded(number, stops, fleet[number - 1].capacity)
    return faults


class FixedRoutes(Model):
    """Gives a problem's first vehicles these routes, such as `qs.read_solution` returns.

    Associated type: none. Provides: nothing. Needs: `ProblemController`.
    """

    needs = (ProblemController,)

    def __init__(self, routes: Routes) -> None:
        self.provides = ()
        self._routes = _listed(routes)

    def setup(self, services: Services) -> None:
        self._controller = services[ProblemController]
        if faults := check_routes(self._controller.problem, self._routes):
            raise ModelError(f"These routes cannot be driven. {faults[0]} qs.check_routes lists all the reasons.")

    def start(self) -> None:
        controller = self._controller
        announced = zip(controller.problem.parcels, controller.parcels, strict=True)
        parcels = {task: parcel for event, parcel in announced for task in event.tasks}
        for vehicle, route in zip(controller.delivery.vehicles, self._routes, strict=False):
            vehicle.route = [parcels[task] for task in route]


def _listed(routes: Routes) -> list[list[int]]:
    return [[whole_number("A task", task) for task in items("A route", route)] for route in items("routes", routes)]


def _parcel_of_each_task(problem: ProblemTerms) -> dict[int, AddParcel]:
    check_kind("problem", problem, ProblemTerms, "a qs.Problem")
    events = problem.parcels
    parcels = {task: parcel for parcel in events if parcel.time < 0 for task in parcel.tasks}
    if len(parcels) != 2 * len(events):
        raise ModelError(
            "Routes can be given in advance only if every parcel is announced before the run and has two task numbers"
            " of its own, as in Li & Lim. Use a solver."
        )
    return parcels


def _out_of_order(number: int, stops: Sequence[tuple[int, AddParcel]], visits: Counter[int]) -> Iterator[str]:
    index = {task: index for index, (task, _) in enumerate(stops)}
    for task, parcel in stops:
        pickup, delivery = parcel.tasks
        if task != delivery or not visits[pickup] == visits[delivery] == 1:
            continue
        if pickup not in index:
            yield f"Task {delivery} is on route {number}, but its pickup, task {pickup}, is on another."
        elif index[pickup] > index[delivery]:
            yield f"Task {delivery} comes before its pickup, task {pickup}, on route {number}."


def _overloaded(number: int, stops: Sequence[tuple[int, AddParcel]], capacity: float) -> Iterator[str]:
    cargo: dict[int, float] = {}
    for task, parcel in stops:
        pickup = parcel.tasks[0]
        if task != pickup:
            cargo.pop(pickup, None)
            continue
        cargo[pickup] = parcel.size
        if (load := math.fsum(cargo.values())) > with_allowance(capacity):
            yield f"Task {task} takes the load on route {number} to {load:g}, over the capacity of {capacity:g}."
            return
