"""What a route reports of each arc of a large graph, packed in memory, as visiting the edges is much slower."""

import math
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.roads.motion.streets import Edge, posted_speed

# An arc has its length, its speed limit, and its free-flow speed within that limit.
_WIDTH: Final[i64] = 3


@final
class ArcTable:
    def __init__(self, edges: list[Edge]) -> None:
        self._ids: Final = [edge.end.id for edge in edges]
        self._numbers = vec[float]([0.0] * (_WIDTH * len(edges)))
        for arc, edge in enumerate(edges):
            self.update(arc, edge)

    def update(self, arc: i64, edge: Edge) -> None:
        self._numbers[_WIDTH * arc] = edge.length
        self._numbers[_WIDTH * arc + 1] = posted_speed(edge, False)
        self._numbers[_WIDTH * arc + 2] = posted_speed(edge, True)

    def survey(
        self, start: object, arcs: list[int], free_flow: bool, default_speed: float
    ) -> tuple[list[Any], float, float]:
        """As `streets.survey`, from the id of the first node and the arcs."""
        numbers, known_ids, count = self._numbers, self._ids, len(arcs)
        ids, length, time, unknown = [start] * (count + 1), 0.0, 0.0, math.inf
        column: i64 = 2 if free_flow else 1
        for step in range(count):
            arc: i64 = arcs[step]
            ids[step + 1] = known_ids[arc]
            more = numbers[_WIDTH * arc]
            if more > 0.0:
                speed = numbers[_WIDTH * arc + column]
                length += more
                time += more / (default_speed if speed == unknown else speed)
        return ids, length, time
