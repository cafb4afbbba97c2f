"""The nodes and edges of a graph, and the loops that run over them."""

import math
from heapq import heappop, heappush
from typing import Any, final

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


def cheapest_path(start: Vertex, end: Vertex, by: str, top_speed: float, default_speed: float) -> list[Edge] | None:
    """Dijkstra's search, which needs no preparation. Ties go by the order in which nodes were added."""
    timed = by != "length"
    free_flow = by == "free_flow"
    costs = {start: 0.0}
    reached_by: dict[Vertex, Edge] = {}
    frontier = [(0.0, start.index, start)]
    while frontier:
        cost, _, vertex = heappop(frontier)
        if vertex is end:
            path = []
            while vertex is not start:
                path.append(reached_by[vertex])
                vertex = path[-1].start
            path.reverse()
            return path
        if cost > costs[vertex]:
            continue
        for edge in vertex.out.values():
            step = edge.length
            if timed and step:
                speed = posted_speed(edge, free_flow)
                step /= default_speed if speed == math.inf else min(speed, top_speed)
            if cost + step < costs.get(edge.end, math.inf):
                costs[edge.end] = cost + step
                reached_by[edge.end] = edge
                heappush(frontier, (cost + step, edge.end.index, edge.end))
    return None
