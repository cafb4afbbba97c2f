"""The static instances of Li and Lim."""

from quaysim.delivery.problems.areas import PlaneArea
from quaysim.delivery.problems.fields import fleet_size, number_field
from quaysim.delivery.problems.problem import Problem
from quaysim.formats.instances.lines import InstanceLine
from quaysim.formats.instances.task_tables import read_tasks, static_problem

HEADER = ("vehicles", "capacity", "speed")


def parse(lines: list[InstanceLine], name: str, *, vehicles: int | None = None) -> Problem:
    header, *rows = lines
    declared, capacity, _ = header.numbers(HEADER)
    with header.blamed():
        fleet, capacity = fleet_size(declared), number_field("capacity", capacity, 0)
    if not rows:
        raise header.error("the depot and the tasks must follow it.")
    tasks = read_tasks(rows)
    xs, ys = zip(*(task.point for task in tasks), strict=True)
    # The margin keeps rounding from putting a task outside.
    area = PlaneArea(max(xs) - min(xs) + 2, max(ys) - min(ys) + 2, (min(xs) - 1, min(ys) - 1))
    fleet = fleet if vehicles is None else vehicles
    return static_problem(
        tasks, area, lambda task: task.point, fleet, capacity, problem_class="Li & Lim", instance_id=name
    )
