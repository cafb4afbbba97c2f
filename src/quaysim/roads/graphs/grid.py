"""Graphs of square cells."""

import math
from collections.abc import Iterable

from quaysim.kernel.checks import check_kind, whole_number
from quaysim.kernel.errors import ModelError
from quaysim.roads.graphs.roadway import positive
from quaysim.roads.motion.points import Point
from quaysim.roads.motion.streets import Edge, Vertex

_MOST_CELLS = 10_000_000
_STRAIGHT = ((1, 0), (0, 1), (-1, 0), (0, -1))
_DIAGONAL = ((1, 1), (-1, 1), (-1, -1), (1, -1))


def grid_records(
    columns: int,
    rows: int,
    cell_size: float,
    diagonal: bool,
    blocked: Iterable[tuple[int, int]],
    speed_limit: float | None = None,
) -> tuple[list[Vertex], list[Edge]]:
    columns, rows = whole_number("columns", columns, 1), whole_number("rows", rows, 1)
    if columns * rows > _MOST_CELLS:
        raise ModelError(f"A grid can have at most {_MOST_CELLS:,} cells, not {columns:,} by {rows:,}.")
    check_kind("blocked", blocked, Iterable, "a list of (column, row) pairs")
    size = positive("cell_size", cell_size)
    limit = math.inf if speed_limit is None else positive("speed_limit", speed_limit)
    is_open = {(column, row): True for row in range(rows) for column in range(columns)}
    for cell in blocked:
        place = tuple(cell) if isinstance(cell, Iterable) else None
        if place not in is_open:
            raise ModelError(f"The blocked cell {cell!r} is not a (column, row) of a grid of {columns} by {rows}.")
        is_open[place] = False
    open_cells = (cell for cell in is_open if is_open[cell])
    cells = {cell: Vertex(cell, index, Point(cell[0] * size, cell[1] * size)) for index, cell in enumerate(open_cells)}
    steps = [(right, up, size * math.hypot(right, up)) for right, up in _STRAIGHT + (_DIAGONAL if diagonal else ())]
    edges = [
        Edge(vertex, cells[column + right, row + up], length, limit, math.inf, {})
        for (column, row), vertex in cells.items()
        for right, up, length in steps
        if (column + right, row + up) in cells and (column + right, row) in cells and (column, row + up) in cells
    ]
    return list(cells.values()), edges
