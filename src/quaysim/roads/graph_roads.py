"""The three road models in which vehicles drive along the edges of a graph."""

from typing import Any

from quaysim.kernel.checks import check_option, is_number
from quaysim.kernel.engine.ticks import Ticker
from quaysim.kernel.errors import ModelError, located
from quaysim.roads.graphs.edits import Edit
from quaysim.roads.graphs.graph import Graph
from quaysim.roads.graphs.roadway import positive
from quaysim.roads.layouts import GraphLayout
from quaysim.roads.model import RoadModel
from quaysim.roads.motion import search
from quaysim.roads.motion.driving import Streets
from quaysim.roads.motion.places import GraphPoint, spot_along
from quaysim.roads.motion.points import Point, as_point
from quaysim.roads.motion.streets import Vertex
from quaysim.roads.motion.traffic import Traffic
from quaysim.roads.routing.metrics import WAYS_TO_ROUTE
from quaysim.roads.units import metres_in
from quaysim.roads.users import RoadUser


class GraphRoads(RoadModel):
    """A fixed graph, on which vehicles pass through each other.

    `route_by` is "length", "time", "free_flow", or "direct": the edge to the target if there is one, else by length.

    Associated type: `RoadUser`. Provides: `RoadModel`. Needs: `TimeModel`.
    """

    def __init__(
        self, graph: Graph, *, distance_unit: str = "km", speed_unit: str = "km/h", route_by: str = "length"
    ) -> None:
        with located(type(self).__name__):
            if not isinstance(graph, Graph):
                raise ModelError(f"it needs a qs.Graph, not {graph!r:.100}. See qs.read_graph and Graph.from_networkx.")
            check_option("route_by", route_by, WAYS_TO_ROUTE)
            self.graph = self._adopt(graph.in_units(distance_unit, speed_unit))
            """The graph in use, in this model's units."""
            self._route_by = route_by
            self._is_drawn: tuple[int, bool] = (-1, False)
            super().__init__(GraphLayout(self.graph, route_by), distance_unit, speed_unit)

    def point_on(self, start: object, end: object, offset: float) -> GraphPoint:
        """The position `offset` along the edge from `start` to `end`."""
        edge = self.graph.edge(start, end)
        if not (is_number(offset) and 0 <= offset <= edge.length):
            raise ModelError(f"{offset!r} is not on the edge {start!r} -> {end!r}, which is {edge.length:g} long.")
        return spot_along(edge, float(offset)).public()

    def objects_on(self, start: object, end: object, kind: type = object) -> list[Any]:
        """The objects inside the edge from `start` to `end`, or at either of these nodes."""
        edge, space = self.graph.edge(start, end), self._space
        space.sync_all()
        ends = (edge.start, edge.end)
        found = [body for body in space.bodies if body.edge is edge or (body.edge is None and body.vertex in ends)]
        return search.entities(found, kind, None, None)

    def _adopt(self, converted: Graph) -> Graph:
        return converted.frozen()

    def _make_space(self, ticker: Ticker, per_micro: float, snap: float) -> Streets:
        return Streets(ticker, per_micro, snap, self.graph, self._route_by)

    def _has_coordinates(self) -> bool:
        if self._is_drawn[0] != self.graph.version:
            self._is_drawn = self.graph.version, all(vertex.point is not None for vertex in self.graph.vertices)
        return self._is_drawn[1]

    def _coordinates(self, place: Any) -> Point:
        if not self._has_coordinates():
            raise ModelError("Some nodes of this map have no coordinates, so nothing can be found by distance.")
        is_named = isinstance(place, RoadUser | GraphPoint) or place in self.graph or isinstance(place, str | int)
        return as_point(self.position(place) if is_named else place)


class _EditGuard:
    """Stands between a graph and the road model that uses it. A graph has one at a time, so it can serve many runs."""

    def __init__(self, roads: "DynamicGraphRoads", graph: Graph) -> None:
        self._roads, self._graph = roads, graph
        graph.guards[:] = [guard for guard in graph.guards if not isinstance(guard, _EditGuard)] + [self]

    def __call__(self, edit: Edit) -> None:
        if self._graph is not self._roads.graph:
            raise ModelError("The road model works on a copy of this graph, in its own units. Edit roads.graph.")
        self._roads._before_edit(edit)


class DynamicGraphRoads(GraphRoads):
    """A graph that may be edited during a run, through `roads.graph`. Routes then follow the edited graph.

    An edge with an object inside cannot be changed or removed, nor the last edge of a node with an object on it,
    unless `check_edits` is False.

    Associated type: `RoadUser`. Provides: `RoadModel`. Needs: `TimeModel`.
    """

    def __init__(self, graph: Graph, *, check_edits: bool = True, **roads: Any) -> None:
        super().__init__(graph, **roads)
        self._checks_edits = check_edits
        if graph is not self.graph and not graph.is_frozen:
            _EditGuard(self, graph)
        _EditGuard(self, self.graph)

    def _adopt(self, converted: Graph) -> Graph:
        return converted.copy() if converted.is_frozen else converted

    def _before_edit(self, edit: Edit) -> None:
        space = self._core
        if not isinstance(space, Streets):
            return
        space.sync_all()
        if self._checks_edits and edit.kind != "add":
            self._check_is_clear(space, edit)
        space.prepare_edit()

    def _check_is_clear(self, space: Streets, edit: Edit) -> None:
        stranded = [end for end in (edit.start, edit.end) if edit.kind != "change" and _loses_all_edges(end, edit)]
        for body in space.bodies:
            name = type(body.entity).__name__
            if body.edge is not None and body.edge is edit.edge:
                raise ModelError(
                    f"The edge {edit.start.id!r} -> {edit.end.id!r} cannot be edited while a {name} is inside it."
                    " Wait until roads.objects_on() shows that it is clear."
                )
            if body.edge is None and body.vertex is not None and body.vertex in stranded:
                raise ModelError(f"Node {body.vertex.id!r} would lose its last edge while a {name} is on it.")


def _loses_all_edges(vertex: Vertex, edit: Edit) -> bool:
    return all(edge in edit.removed for edge in (*vertex.out.values(), *vertex.into.values()))


class CollisionGraphRoads(DynamicGraphRoads):
    """A dynamic graph on which vehicles keep their distance and cannot overtake. A node holds one at a time.

    `vehicle_length` and `min_distance` are in the distance unit; by default they are 2 m and 0.25 m.

    Associated type: `RoadUser`. Provides: `RoadModel`. Needs: `TimeModel`.
    """

    def __init__(
        self, graph: Graph, *, vehicle_length: float | None = None, min_distance: float | None = None, **roads: Any
    ) -> None:
        super().__init__(graph, **roads)
        metres = metres_in(self.distance_unit)
        try:
            with located(type(self).__name__):
                length = 2 / metres if vehicle_length is None else positive("vehicle_length", vehicle_length)
                distance = min(0.25 / metres, length) if min_distance is None else min_distance
                if not (is_number(distance) and 0 <= distance <= length):
                    raise ModelError(
                        f"min_distance must be from 0 to the vehicle length, {length:g}, not {distance!r}."
                    )
                self.vehicle_length, self.min_distance = length, float(distance)
                for edge in self.graph.edges:
                    self._check_length(edge.start, edge.end, edge.length)
        except ModelError:
            for guarded in (graph, self.graph):
                guarded.guards[:] = [guard for guard in guarded.guards if not isinstance(guard, _EditGuard)]
            raise

    def is_occupied(self, node: object) -> bool:
        """Whether a vehicle holds this node."""
        vertex = self.graph.vertex(self.position(node).node)
        return isinstance(self._core, Traffic) and self._core.holder(vertex) is not None

    def _make_space(self, ticker: Ticker, per_micro: float, snap: float) -> Streets:
        return Traffic(ticker, per_micro, snap, self.graph, self._route_by, self.vehicle_length + self.min_distance)

    def _before_edit(self, edit: Edit) -> None:
        if edit.kind in ("add", "change"):
            self._check_length(edit.start, edit.end, edit.length)
        super()._before_edit(edit)

    def _check_length(self, start: Vertex, end: Vertex, length: float) -> None:
        if start.point is not None and end.point is not None:
            length = min(length, start.point.distance_to(end.point))
        if length < self.vehicle_length * (1 - 1e-9):
            raise ModelError(
                f"The edge {start.id!r} -> {end.id!r} is {length:g} {self.distance_unit} long, which is less than a"
                f" vehicle's {self.vehicle_length:g}. Lengthen it, or give a smaller vehicle_length."
            )
