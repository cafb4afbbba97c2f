"""What can be asked of a graph: its nodes, its edges and its routes."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from quaysim.kernel.checks import check_option
from quaysim.kernel.errors import ModelError, UnknownNameError, suggest
from quaysim.roads.graphs.roadway import positive
from quaysim.roads.motion.points import Point
from quaysim.roads.motion.streets import Edge, Vertex
from quaysim.roads.routing.metrics import BY_LENGTH, MEASURES
from quaysim.roads.routing.routes import Route, Router
from quaysim.roads.units import metres_in, metres_per_second_in

if TYPE_CHECKING:
    from numpy.random import Generator


class ReadableGraph:
    """The half of `Graph` that changes nothing."""

    def __init__(self, distance_unit: str | None, speed_unit: str | None) -> None:
        metres = None if distance_unit is None else metres_in(distance_unit)
        metres_per_second = None if speed_unit is None else metres_per_second_in(speed_unit)
        self._time_scale = metres / metres_per_second if metres and metres_per_second else 1.0
        self._distance_unit = distance_unit
        self._speed_unit = speed_unit
        self._by_id: dict[object, Vertex] = {}
        self._vertices: list[Vertex] | None = None
        self._edges: list[Edge] | None = None
        self._by_point: dict[Point | None, Vertex] | None = None
        self._router = Router(self._by_id.values())

    @property
    def distance_unit(self) -> str | None:
        """The unit of lengths and coordinates, if the graph declares it."""
        return self._distance_unit

    @property
    def speed_unit(self) -> str | None:
        """The unit of speeds, if the graph declares it."""
        return self._speed_unit

    @property
    def nodes(self) -> list[Any]:
        """The ids of the nodes, in the order in which they were added."""
        return list(self._by_id)

    @property
    def vertices(self) -> list[Vertex]:
        """The records of the nodes, in the same order. The list is shared, so do not change it."""
        if self._vertices is None:
            self._vertices = list(self._by_id.values())
        return self._vertices

    @property
    def edges(self) -> list[Edge]:
        """The edges, in the order of the nodes that they leave. The list is shared, so do not change it."""
        if self._edges is None:
            self._edges = [edge for vertex in self._by_id.values() for edge in vertex.out.values()]
        return self._edges

    def __contains__(self, node: object) -> bool:
        try:
            return node in self._by_id
        except TypeError:
            return False

    def __repr__(self) -> str:
        return f"<Graph of {len(self._by_id):,} nodes and {len(self.edges):,} edges>"

    def vertex(self, node: object) -> Vertex:
        """The record of the node with this id."""
        try:
            return self._by_id[node]
        except (KeyError, TypeError):
            raise UnknownNameError(f"The graph has no node {node!r}. {self._hint(node)}".strip()) from None

    def vertex_at(self, point: Point) -> Vertex | None:
        """The first node that lies exactly at `point`, if any does."""
        if self._by_point is None:
            self._by_point = {vertex.point: vertex for vertex in reversed(self.vertices) if vertex.point is not None}
        return self._by_point.get(point)

    def point(self, node: object) -> Point:
        """Where a node lies."""
        point = self.vertex(node).point
        if point is None:
            raise ModelError(
                f"Node {node!r} has no coordinates. Routes work without them, but positions and bounds do not."
            )
        return point

    def has_edge(self, start: object, end: object) -> bool:
        """Whether an edge leads from `start` to `end`."""
        return start in self and end in self and self._by_id[end] in self._by_id[start].out

    def edge(self, start: object, end: object) -> Edge:
        """The edge from `start` to `end`."""
        edge = self.vertex(start).out.get(self.vertex(end))
        if edge is None:
            hint = " There is one the other way." if self.has_edge(end, start) else ""
            raise UnknownNameError(f"The graph has no edge from {start!r} to {end!r}.{hint}")
        return edge

    def neighbours(self, node: object, *, incoming: bool = False) -> list[Any]:
        """The nodes that an edge leads to from `node`, or with `incoming`, those from which one leads to it."""
        vertex = self.vertex(node)
        return [neighbour.id for neighbour in (vertex.into if incoming else vertex.out)]

    def bounds(self) -> tuple[Point, Point]:
        """The lowest and the highest corner of the rectangle that holds all nodes."""
        if not self._by_id:
            raise ModelError("A graph with no nodes has no bounds.")
        xs, ys = zip(*map(self.point, self._by_id), strict=True)
        return Point(min(xs), min(ys)), Point(max(xs), max(ys))

    def random_node(self, rng: Generator) -> Any:
        """The id of a node, each as likely as any other."""
        if not self._by_id:
            raise ModelError("The graph has no nodes to choose from.")
        return self.vertices[rng.integers(len(self.vertices))].id

    def random_edge(self, rng: Generator) -> Edge:
        """An edge, each as likely as any other."""
        if not self.edges:
            raise ModelError("The graph has no edges to choose from.")
        return self.edges[rng.integers(len(self.edges))]

    def route(self, start: object, end: object, by: str = "length", *, default_speed: float | None = None) -> Route:
        """The best route by "length", by "time" at the speed limits, or by "free_flow" speeds within the limits.

        `default_speed` is the speed on edges that have none of their own.
        """
        origin, target = self.vertex(start), self.vertex(end)
        speed = math.nan if default_speed is None else positive("default_speed", default_speed)
        metric = BY_LENGTH
        if by != "length":
            check_option("by", by, MEASURES)
            if default_speed is None:
                self._router.check_speeds_known(by)
            metric = (by, math.inf, 1.0 if default_speed is None else speed)
        nodes, length, time = self._router.survey(origin, target, metric, by == "free_flow", speed)
        return Route(nodes, length, None if math.isnan(time) else time * self._time_scale)

    def route_edges(self, start: Vertex, end: Vertex, by: str = "length", speed: float = math.inf) -> list[Edge]:
        """A new list of the edges of the best route for a vehicle that never exceeds `speed`. Nothing is checked."""
        if by == "direct" and start is not end and end in start.out:
            return [start.out[end]]
        return self._router.path(start, end, BY_LENGTH if by in ("length", "direct") else (by, speed, speed))

    def _hint(self, node: object) -> str:
        for known_node in self._by_id:
            if str(known_node) == str(node):
                return f"Did you mean {known_node!r}?"
        names = [name for name in self._by_id if isinstance(name, str)]
        return suggest(node, names) if 0 < len(names) <= 1000 else ""
