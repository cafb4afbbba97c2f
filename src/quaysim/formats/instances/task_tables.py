"""The table of tasks that the two static formats share, and the problem that it makes."""

from collections.abc import Callable
from typing import Any, NamedTuple

from quaysim.delivery.problems.areas import Area
from quaysim.delivery.problems.events import AddDepot, AddParcel, AddVehicle
from quaysim.delivery.problems.fields import fleet_size, number_field, span
from quaysim.delivery.problems.problem import Problem
from quaysim.formats.instances.lines import InstanceLine
from quaysim.kernel.checks import whole_number

# A length of 1 takes a minute, so that distance and travel time are one figure.
SPEED = 60
COLUMNS = ("id", "x", "y", "demand", "earliest", "latest", "service", "pickup", "delivery")
# The tick can be long, as all orders are known at the start and times within a tick are exact.
_TICK = 10


class TaskRow(NamedTuple):
    line: InstanceLine
    id: int
    point: tuple[float, float]
    demand: float
    window: tuple[float, float]
    service: float
    pickup: int
    delivery: int


def read_tasks(lines: list[InstanceLine]) -> list[TaskRow]:
    """The depot and then the tasks, each at the index of its id."""
    tasks = [_task(line, index) for index, line in enumerate(lines)]
    depot = tasks[0]
    if depot.demand or depot.service or depot.pickup or depot.delivery or depot.window[0]:
        raise depot.line.error("the depot must have 0 for demand, earliest, service, pickup and delivery.")
    for task in tasks[1:]:
        _check_partner(task, tasks)
    return tasks


def static_problem(
    tasks: list[TaskRow], roads: Area, place: Callable[[TaskRow], Any], vehicles: int, capacity: float, **names: Any
) -> Problem:
    depot = tasks[0]
    parcels = [
        AddParcel(-1, place(a), place(b), a.demand, a.window, b.window, a.service, b.service, (a.id, b.id))
        for a, b in ((task, tasks[task.delivery]) for task in tasks if task.delivery)
    ]
    fleet = [AddVehicle(-1, place(depot), SPEED, capacity)] * fleet_size(vehicles)
    events = (AddDepot(-1, place(depot)), *fleet, *parcels)
    return Problem(
        events, roads, depot.window, time_unit="min", hard_windows=True, weights=(1, 0, 0), tick=_TICK, **names
    )


def _task(line: InstanceLine, index: int) -> TaskRow:
    identity, x, y, demand, earliest, latest, service, pickup, delivery = line.numbers(COLUMNS)
    if identity != index:
        raise line.error(f"the id must be {index}, not {identity:g}. Tasks are numbered in order, from the depot's 0.")
    with line.blamed():
        span("the window", (earliest, latest))
        partners = whole_number("pickup", pickup), whole_number("delivery", delivery)
        return TaskRow(line, index, (x, y), demand, (earliest, latest), number_field("service", service, 0), *partners)


def _check_partner(task: TaskRow, tasks: list[TaskRow]) -> None:
    if bool(task.pickup) == bool(task.delivery):
        raise task.line.error("a task must name either its pickup or its delivery, and have 0 for the other.")
    index = task.pickup or task.delivery
    if index >= len(tasks):
        raise task.line.error(f"it names task {index}, but the tasks end with {len(tasks) - 1}. Is the file cut short?")
    partner = tasks[index]
    if (partner.pickup, partner.delivery) != ((0, task.id) if task.pickup else (task.id, 0)):
        raise task.line.error(f"it names task {index}, which on line {partner.line.number} does not name it back.")
    if task.delivery and not 0 <= task.demand == -partner.demand:
        raise task.line.error(
            f"a pickup's demand must be at least 0, and its delivery's the opposite, but they are {task.demand:g}"
            f" and, on line {partner.line.number}, {partner.demand:g}."
        )
