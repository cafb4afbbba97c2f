"""Positions on a graph, and the ways between them."""

import math
from collections.abc import Iterator
from typing import Any, Final, final

from numpy import ndarray

from quaysim.kernel.errors import ModelError, UnknownNameError
from quaysim.roads.motion.points import Point, as_point
from quaysim.roads.motion.streets import Edge, Vertex


@final
class GraphPoint:
    """A position on a graph: a `node`, or an `offset` along an `edge`, which is a pair of node ids."""

    def __init__(self, node: object, edge: object, offset: float, point: Point | None) -> None:
        self.node: Final = node
        self.edge: Final = edge
        self.offset: Final = offset
        self._point: Final = point

    @property
    def point(self) -> Point:
        if self._point is None:
            raise ModelError(f"{self!r} has no coordinates, as the map gives none. Use its node, or edge and offset.")
        return self._point

    @property
    def x(self) -> float:
        return self.point.x

    @property
    def y(self) -> float:
        return self.point.y

    def __iter__(self) -> Iterator[float]:
        return iter([self.x, self.y])

    def __eq__(self, other: object) -> bool:
        if isinstance(other, GraphPoint):
            return bool(self.node == other.node and self.edge == other.edge and self.offset == other.offset)
        return isinstance(other, Point) and self._point is not None and self._point == other

    def __hash__(self) -> int:
        return hash((self.node, self.edge, self.offset)) if self._point is None else hash(self._point)

    def __reduce__(self) -> tuple[Any, tuple[object, object, float, Point | None]]:
        return GraphPoint, (self.node, self.edge, self.offset, self._point)

    def __repr__(self) -> str:
        edge: Any = self.edge
        return f"<node {self.node!r}>" if edge is None else f"<{self.offset:g} along {edge[0]!r} -> {edge[1]!r}>"


@final
class Spot:
    """A position in terms of one graph's records: at `vertex` if `edge` is None, else strictly inside `edge`."""

    def __init__(self, vertex: Vertex, edge: Edge | None, offset: float) -> None:
        # Inside an edge, this is its start.
        self.vertex: Final = vertex
        self.edge: Final = edge
        self.offset: Final = offset

    def public(self) -> GraphPoint:
        edge = self.edge
        if edge is None:
            return public_node(self.vertex)
        return GraphPoint(None, (edge.start.id, edge.end.id), self.offset, point_along(edge, self.offset))

    def is_at(self, other: "Spot") -> bool:
        return self.vertex is other.vertex and self.edge is other.edge and self.offset == other.offset


def public_node(vertex: Vertex) -> GraphPoint:
    return GraphPoint(vertex.id, None, 0.0, vertex.point)


def point_along(edge: Edge, offset: float) -> Point | None:
    a, b = edge.start.point, edge.end.point
    if a is None or b is None:
        return None
    x, y = coordinates_along(a, b, offset, edge.length)
    return Point(x, y)


def coordinates_along(a: Point, b: Point, offset: float, length: float) -> tuple[float, float]:
    share = min(offset / length, 1.0) if length > 0.0 else 1.0
    return a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share


def spot_along(edge: Edge, offset: float) -> Spot:
    if 0.0 < offset < edge.length:
        return Spot(edge.start, edge, offset)
    return Spot(edge.start if offset <= 0.0 else edge.end, None, 0.0)


def is_coordinates(position: object) -> bool:
    return isinstance(position, (Point, tuple, list, ndarray))


def find_spot(graph: Any, position: object) -> Spot:
    """Where a `GraphPoint`, a node's id, or the coordinates of a node lie."""
    if isinstance(position, GraphPoint):
        ends: Any = position.edge
        if ends is None:
            return Spot(graph.vertex(position.node), None, 0.0)
        return spot_along(graph.edge(ends[0], ends[1]), position.offset)
    if position in graph or not is_coordinates(position):
        return Spot(graph.vertex(position), None, 0.0)
    vertex: Vertex | None = graph.vertex_at(as_point(position))
    if vertex is None:
        raise UnknownNameError(
            f"The graph has no node at {position!r}. Give a node's id, or roads.point_on(start, end, offset)."
        )
    return Spot(vertex, None, 0.0)


def edges_between(graph: Any, start: Spot, end: Spot, by: str, speed: float) -> list[Edge]:
    """The best way, with the edges that the two ends are inside. There are no U-turns within an edge."""
    first, last = start.edge, end.edge
    if first is not None and first is last and end.offset >= start.offset:
        return [first]
    edges: list[Edge] = graph.route_edges(start.vertex if first is None else first.end, end.vertex, by, speed)
    if first is not None:
        edges.insert(0, first)
    if last is not None:
        edges.append(last)
    return edges


def measure_way(edges: list[Edge], first: int, offset: float, stop: float, speed: float) -> tuple[float, float]:
    """The length from `offset` along `edges[first]` to `stop` along the last edge, and that length over speed."""
    length = 0.0
    time = 0.0
    for index in range(first, len(edges)):
        edge = edges[index]
        part = (min(stop, edge.length) if index == len(edges) - 1 else edge.length) - offset
        offset = 0.0
        if part > 0.0:
            length += part
            time += part / min(speed, edge.speed_limit) if speed > 0.0 else math.inf
    return length, time


def stop_of(end: Spot) -> float:
    """How far along the last edge of the way to `end` one goes."""
    return math.inf if end.edge is None else end.offset
