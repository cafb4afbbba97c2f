"""The roads of a problem as plain data, from which each run builds a road model of its own."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from quaysim.delivery.problems.fields import above_zero, items, number_field, place_field, point, settle
from quaysim.kernel.checks import check_kind, check_option
from quaysim.roads.graph_roads import DynamicGraphRoads, GraphRoads
from quaysim.roads.graphs.graph import Graph
from quaysim.roads.graphs.roadway import known
from quaysim.roads.model import RoadModel
from quaysim.roads.planes import PlaneRoads
from quaysim.roads.routing.metrics import WAYS_TO_ROUTE
from quaysim.roads.units import metres_in, metres_per_second_in


@dataclass(frozen=True, kw_only=True)
class Area:
    distance_unit: str = "km"
    speed_unit: str = "km/h"

    def __post_init__(self) -> None:
        metres_in(self.distance_unit)
        metres_per_second_in(self.speed_unit)

    def road_model(self, is_edited: bool = False) -> RoadModel:
        raise NotImplementedError


@dataclass(frozen=True)
class PlaneArea(Area):
    """A rectangle, as for `qs.PlaneRoads`."""

    width: float = 5
    height: float = 5
    origin: tuple[float, float] = (0, 0)

    def __post_init__(self) -> None:
        super().__post_init__()
        width, height = above_zero("width", self.width), above_zero("height", self.height)
        settle(self, width=width, height=height, origin=point("origin", self.origin))

    def road_model(self, is_edited: bool = False) -> RoadModel:
        return PlaneRoads(
            self.width, self.height, origin=self.origin, distance_unit=self.distance_unit, speed_unit=self.speed_unit
        )


class GraphArea(Area):
    @property
    def graph(self) -> Graph:
        raise NotImplementedError

    def _route_by(self) -> str:
        raise NotImplementedError

    def road_model(self, is_edited: bool = False) -> RoadModel:
        options: dict[str, Any] = {"distance_unit": self.distance_unit, "speed_unit": self.speed_unit}
        if is_edited:
            # A limit changes on time, whoever is on the edge.
            return DynamicGraphRoads(self.graph, check_edits=False, route_by=self._route_by(), **options)
        return GraphRoads(self.graph, route_by=self._route_by(), **options)


@dataclass(frozen=True, repr=False)
class MapArea(GraphArea):
    """A graph, with `nodes` as (id, x, y) and `edges` as (start, end, length, speed limit, free-flow speed)."""

    nodes: tuple[tuple[Any, ...], ...]
    edges: tuple[tuple[Any, ...], ...]
    route_by: str = "length"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_option("route_by", self.route_by, WAYS_TO_ROUTE)
        settle(self, nodes=_rows("nodes", self.nodes, 1, 2), edges=_rows("edges", self.edges, 2, 3))
        self.graph  # noqa: B018 (building it checks it)

    @staticmethod
    def of(graph: Graph, *, distance_unit: str = "km", speed_unit: str = "km/h", route_by: str = "length") -> "MapArea":
        """A copy of a `qs.Graph`, without its edges' further attributes."""
        check_kind("graph", graph, Graph, "a qs.Graph")
        graph = graph.in_units(distance_unit, speed_unit)
        nodes = [(vertex.id, *((None, None) if vertex.point is None else vertex.point)) for vertex in graph.vertices]
        edges = [
            (edge.start.id, edge.end.id, edge.length, known(edge.speed_limit), known(edge.free_flow_speed))
            for edge in graph.edges
        ]
        return MapArea(tuple(nodes), tuple(edges), route_by, distance_unit=distance_unit, speed_unit=speed_unit)

    @cached_property
    def graph(self) -> Graph:
        graph = Graph()
        for node in self.nodes:
            graph.add_node(*node)
        for start, end, length, limit, free_flow_speed in self.edges:
            graph.add_edge(start, end, length, limit, free_flow_speed=free_flow_speed)
        return graph.frozen()

    def _route_by(self) -> str:
        return self.route_by


@dataclass(frozen=True, repr=False)
class MatrixArea(GraphArea):
    """Places 0, 1, 2 and so on. The way from a to b is `lengths[a][b]`, even where a detour would be shorter."""

    lengths: tuple[tuple[float, ...], ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        rows = items("lengths", self.lengths)
        lengths = tuple(
            tuple(number_field("A length", cell, 0) for cell in items("A row", row, len(rows))) for row in rows
        )
        settle(self, lengths=lengths)

    @cached_property
    def graph(self) -> Graph:
        graph = Graph()
        for node in range(len(self.lengths)):
            graph.add_node(node)
        for start, row in enumerate(self.lengths):
            for end, length in enumerate(row):
                if start != end:
                    graph.add_edge(start, end, length)
        return graph.frozen()

    def _route_by(self) -> str:
        return "direct"


def _rows(name: str, rows: Any, ids: int, numbers: int) -> tuple[tuple[Any, ...], ...]:
    """Rows of so many node ids, and then so many numbers that may be None."""
    each = f"Each of {name}"
    return tuple(
        (*place_field(each, row[:ids]), *(None if cell is None else number_field(each, cell) for cell in row[ids:]))
        for row in (items(each, row, ids + numbers) for row in items(name, rows))
    )
