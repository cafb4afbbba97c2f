"""The nodes and edges of a graph, and the loops that run over them."""

import math
from heapq import heappop, heappush
from typing import Any, Final, final

from quaysim.roads.motion.points import Point


@final
class Vertex:
    """A node of a graph. Only its graph may change it."""

    def __init__(self, id: object, index: int, point: Point | None) -> None:
        self.id = id
        self.index = index
        self.point = point
        self.out: dict[Vertex, Edge] = {}
        self.into: dict[Vertex, Edge] = {}
        self.is_removed = False

    def __repr__(self) -> str:
        return f"<node {self.id!r}>"


@final
class Edge:
    """A one-way road. A speed that is not known is infinite. Only its graph may change it."""

    def __init__(
        self,
        start: Vertex,
        end: Vertex,
        length: float,
        speed_limit: float,
        free_flow_speed: float,
        attributes: dict[str, Any],
    ) -> None:
        self.start = start
        self.end = end
        self.length = length
        self.speed_limit = speed_limit
        self.free_flow_speed = free_flow_speed
        self.attributes = attributes
        self.is_removed = False

    def __repr__(self) -> str:
        return f"<edge {self.start.id!r} -> {self.end.id!r}>"


def posted_speed(edge: Edge, free_flow: bool) -> float:
    """The most that the edge itself allows."""
    return min(edge.speed_limit, edge.free_flow_speed) if free_flow else edge.speed_limit


def measure_path(
    start: Vertex, edges: list[Edge], free_flow: bool, default_speed: float
) -> tuple[list[Any], float, float]:
    """The node ids, length and time of a path. The time is NaN if it needs a default speed that is NaN."""
    ids = [start.id]
    length = 0.0
    time = 0.0
    unknown = math.inf
    for edge in edges:
        ids.append(edge.end.id)
        if edge.length:
            length += edge.length
            speed = posted_speed(edge, free_flow)
            time += edge.length / (default_speed if speed == unknown else speed)
    return ids, length, time


@final
class PathSearch:
    """Dijkstra's search from one node. It goes only as far as it must, and on from there when it is asked again.

    Ties go by the order in which nodes were added.
    """

    def __init__(self, start: Vertex, by: str, top_speed: float, default_speed: float) -> None:
        self._start: Final = start
        self._is_timed: Final = by != "length"
        self._is_free_flow: Final = by == "free_flow"
        self._top_speed: Final = top_speed
        self._default_speed: Final = default_speed
        self._costs: Final = {start: 0.0}
        self._reached_by: Final[dict[Vertex, Edge]] = {}
        self._settled: Final[set[Vertex]] = set()
        self._frontier: Final = [(0.0, start.index, start)]

    def path_to(self, end: Vertex) -> list[Edge] | None:
        while end not in self._settled:
            if not self._frontier:
                return None
            cost, _, vertex = heappop(self._frontier)
            if vertex not in self._settled:
                self._settle(vertex, cost)
        path = []
        while end is not self._start:
            path.append(self._reached_by[end])
            end = path[-1].start
        path.reverse()
        return path

    def _settle(self, vertex: Vertex, cost: float) -> None:
        self._settled.add(vertex)
        for edge in vertex.out.values():
            step = edge.length
            if self._is_timed and step:
                speed = posted_speed(edge, self._is_free_flow)
                step /= self._default_speed if speed == math.inf else min(speed, self._top_speed)
            if cost + step < self._costs.get(edge.end, math.inf):
                self._costs[edge.end] = cost + step
                self._reached_by[edge.end] = edge
                heappush(self._frontier, (cost + step, edge.end.index, edge.end))
