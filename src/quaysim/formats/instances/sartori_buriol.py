"""The static instances of Sartori and Buriol (2020)."""

from quaysim.delivery.problems.areas import MatrixArea
from quaysim.delivery.problems.problem import Problem
from quaysim.formats.instances.lines import InstanceLine
from quaysim.formats.instances.task_tables import read_tasks, static_problem
from quaysim.kernel.errors import InputError


def parse(lines: list[InstanceLine], name: str, *, vehicles: int | None = None) -> Problem:
    nodes = _index_of("NODES", lines, 0)
    edges = _index_of("EDGES", lines, nodes)
    end = _index_of("EOF", lines, edges)
    if lines[end + 1 :]:
        raise lines[end + 1].error("nothing may follow EOF.")
    header = _header(lines[:nodes])
    size, capacity = (_setting(key, header, lines[nodes]) for key in ("SIZE", "CAPACITY"))
    for first, last in ((nodes, edges), (edges, end)):
        if (count := last - first - 1) != size or not count:
            raise lines[last].error(f"{lines[first].text} must have SIZE = {size:g} rows before this, not {count}.")
    tasks = read_tasks(lines[nodes + 1 : edges])
    lengths = tuple(_travel_times(line, len(tasks)) for line in lines[edges + 1 : end])
    return static_problem(
        tasks,
        MatrixArea(lengths),
        lambda task: task.id,
        # The fleet has no limit, and no solution needs more than a vehicle for each request.
        max(len(tasks) // 2, 1) if vehicles is None else vehicles,
        capacity,
        problem_class="Sartori & Buriol",
        instance_id=header["NAME"].text if "NAME" in header else name,
    )


def _index_of(word: str, lines: list[InstanceLine], start: int) -> int:
    for index in range(start, len(lines)):
        if lines[index].text.upper() == word:
            return index
    raise InputError(f"Line {lines[-1].number} is the last, and no line says {word}. Is the file cut short?")


def _header(lines: list[InstanceLine]) -> dict[str, InstanceLine]:
    values: dict[str, InstanceLine] = {}
    for line in lines:
        key, colon, value = line.text.partition(":")
        key = key.strip().upper()
        if not colon:
            raise line.error("before NODES, each line must be like 'CAPACITY: 300'.")
        if key in values and key != "COMMENT":
            raise line.error(f"{key} is on line {values[key].number} already.")
        values[key] = InstanceLine(line.number, value.strip())
    return values


def _setting(key: str, header: dict[str, InstanceLine], nodes: InstanceLine) -> float:
    if key not in header:
        raise nodes.error(f"a line like '{key}: 100' must come before NODES.")
    line = header[key]
    if (value := line.read(key, line.text)) < 0:
        raise line.error(f"{key} cannot be negative.")
    return value


def _travel_times(line: InstanceLine, count: int) -> tuple[float, ...]:
    times = tuple(line.numbers(["a travel time"] * count))
    if min(times) < 0:
        raise line.error(f"a travel time cannot be negative, but one is {min(times):g}.")
    return times
