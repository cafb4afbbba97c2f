"""The arcs of a large graph, packed in memory, as visiting the edges along a route is much slower.

Nodes go by their rows, and the arcs are in the order of the rows that they leave.
"""

import math
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from quaysim.kernel.engine.backlog import zeros
from quaysim.roads.motion.streets import Edge, Vertex, posted_speed

NO_ARC: Final[i64] = -1
# An arc has its length, its speed limit, and its free-flow speed within that limit.
_WIDTH: Final[i64] = 3


@final
class ArcTable:
    def __init__(self, vertices: list[Vertex], edges: list[Edge], first_arcs: list[int], heads: list[int]) -> None:
        self._ids: Final = [vertex.id for vertex in vertices]
        self._edges: Final = edges
        self._first_arcs = vec[i32]([i32(arc) for arc in first_arcs])
        self._heads = vec[i32]([i32(row) for row in heads])
        self._numbers = vec[float]([0.0] * (_WIDTH * len(edges)))
        for arc, edge in enumerate(edges):
            self.update(arc, edge)

    def update(self, arc: i64, edge: Edge) -> None:
        self._edges[arc] = edge
        self._numbers[_WIDTH * arc] = edge.length
        self._numbers[_WIDTH * arc + 1] = posted_speed(edge, False)
        self._numbers[_WIDTH * arc + 2] = posted_speed(edge, True)

    def arc_between(self, source: i64, target: i64) -> i64:
        for arc in range(i64(self._first_arcs[source]), i64(self._first_arcs[source + 1])):
            if i64(self._heads[arc]) == target:
                return arc
        return NO_ARC

    def edges_along(self, rows: list[int]) -> list[Edge]:
        return [self._edges[arc] for arc in self._arcs_along(rows)]

    def measure(self, rows: list[int], free_flow: bool, default_speed: float) -> tuple[list[Any], float, float]:
        """As `measure_path`. It takes three short loops, in which the processor can fetch ahead."""
        numbers, ids, length, time = self._numbers, self._ids, 0.0, 0.0
        column: i64 = 2 if free_flow else 1
        for arc in self._arcs_along(rows):
            more = numbers[_WIDTH * arc]
            if more > 0.0:
                speed = numbers[_WIDTH * arc + column]
                length += more
                time += more / (default_speed if speed == math.inf else speed)
        return [ids[row] for row in rows], length, time

    def _arcs_along(self, rows: list[int]) -> vec[i64]:
        arcs, first_arcs, heads = zeros(len(rows) - 1), self._first_arcs, self._heads
        source: i64 = rows[0]
        for step in range(len(arcs)):
            target: i64 = rows[step + 1]
            arc = i64(first_arcs[source])
            # Most nodes have two arcs, between which a branch would often be guessed wrong.
            arc += i64(i64(heads[arc]) != target)
            arcs[step] = arc if i64(heads[arc]) == target else self.arc_between(source, target)
            source = target
        return arcs
