"""Turns the nodes and edges of a real map into a graph."""

from dataclasses import dataclass
from typing import Any

from quaysim.kernel.errors import ModelError
from quaysim.roads.graphs.roadway import checked_roadway, worth_keeping
from quaysim.roads.motion.points import Point, as_point
from quaysim.roads.motion.streets import Edge, Vertex


@dataclass(frozen=True)
class Scales:
    """Factors for the numbers of a map."""

    length: float = 1.0
    position: float = 1.0
    speed: float = 1.0


class GraphDraft:
    """Collects a map that may have self-loops and parallel edges, with numbers that may be text.

    A self-loop is on no best route, so it is left out. So is a parallel edge that is neither shorter nor ever faster
    than another. Each further one is led through a node of its own, as a graph has one edge from a node to another.
    """

    def __init__(self, scales: Scales, distance_unit: str | None = None, speed_unit: str | None = None) -> None:
        """The units are those that the map itself declares."""
        if (distance_unit and (scales.length != 1 or scales.position != 1)) or (speed_unit and scales.speed != 1):
            raise ModelError(
                "The map declares its units, so it cannot be scaled. A road model converts it to its own units, "
                "and so do distance_unit= and speed_unit=."
            )
        self.distance_unit = distance_unit
        self.speed_unit = speed_unit
        self.scales = scales
        self._vertices: dict[object, Vertex] = {}
        self._edges: dict[tuple[Vertex, Vertex], Edge] = {}
        self._parallel: dict[tuple[Vertex, Vertex], list[Edge]] = {}

    def add_node(self, node: object, x: Any, y: Any) -> None:
        point = None
        if x is not None or y is not None:
            try:
                point = as_point((_scaled(x, self.scales.position), _scaled(y, self.scales.position)))
            except ModelError:
                raise ModelError(f"Node {node!r} needs two finite coordinates, not {x!r} and {y!r}.") from None
        self._vertices[node] = Vertex(node, len(self._vertices), point)

    def add_edge(
        self, start: object, end: object, length: Any, limit: Any, free_flow_speed: Any, attributes: dict[str, Any]
    ) -> None:
        ends = tail, head = self._vertices[start], self._vertices[end]
        if tail is head:
            return
        scales = self.scales
        roadway = checked_roadway(
            tail,
            head,
            _scaled(length, scales.length),
            _scaled(limit, scales.speed),
            _scaled(free_flow_speed, scales.speed),
            attributes,
        )
        edge = Edge(tail, head, *roadway)
        if (first := self._edges.setdefault(ends, edge)) is not edge:
            self._parallel.setdefault(ends, [first]).append(edge)

    def records(self) -> tuple[list[Vertex], list[Edge]]:
        unplaced = [vertex.id for vertex in self._vertices.values() if vertex.point is None]
        if 0 < len(unplaced) < len(self._vertices):
            raise ModelError(
                f"Node {unplaced[0]!r} has no coordinates, though other nodes do. Give it some, or check its spelling."
            )
        halves = []
        for ends, parallel in self._parallel.items():
            self._edges[ends], *others = worth_keeping(parallel)
            for number, edge in enumerate(others, start=1):
                halves += self._halves(edge, f"{edge.start.id}~{edge.end.id}~{number}")
        return list(self._vertices.values()), [*self._edges.values(), *halves]

    def _halves(self, edge: Edge, node: str) -> list[Edge]:
        while node in self._vertices:
            node += "~"
        start, end = edge.start.point, edge.end.point
        point = None if start is None or end is None else Point((start.x + end.x) / 2, (start.y + end.y) / 2)
        middle = self._vertices[node] = Vertex(node, len(self._vertices), point)
        return [
            Edge(tail, head, edge.length / 2, edge.speed_limit, edge.free_flow_speed, dict(edge.attributes))
            for tail, head in ((edge.start, middle), (middle, edge.end))
        ]


def _scaled(value: Any, scale: float) -> Any:
    """What is no number is passed on, for the check that knows its place to refuse."""
    if value is None or isinstance(value, bool):
        return value
    try:
        return float(value) * scale
    except (TypeError, ValueError):
        return value
