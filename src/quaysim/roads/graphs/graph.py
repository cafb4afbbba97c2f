"""Directed graphs of roads: making, editing and copying them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

from quaysim.kernel.checks import check_kind
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.events import Events
from quaysim.roads.graphs.drafts import GraphDraft
from quaysim.roads.graphs.edits import EdgeAdded, EdgeChanged, EdgeRemoved, Edit, GraphEvent
from quaysim.roads.graphs.exchange import from_networkx
from quaysim.roads.graphs.grid import grid_records
from quaysim.roads.graphs.readable_graph import ReadableGraph
from quaysim.roads.graphs.roadway import checked_roadway, known
from quaysim.roads.motion.points import Point, as_point
from quaysim.roads.motion.streets import Edge, Vertex
from quaysim.roads.units import metres_in, metres_per_second_in

_UNCHANGED: Any = object()


class Graph(ReadableGraph):
    """Nodes with ids and points, joined by one-way edges. A call that is refused changes nothing.

    A graph that declares its units is converted to those of the road model that it is given to.
    """

    def __init__(self, *, distance_unit: str | None = None, speed_unit: str | None = None) -> None:
        super().__init__(distance_unit, speed_unit)
        self.events: Events[GraphEvent] = Events()
        """Emits `EdgeAdded`, `EdgeRemoved` and `EdgeChanged`, once the whole of a call has been carried out."""
        self.guards: list[Callable[[Edit], None]] = []
        """Each is called with every step of an edit before anything changes, and may raise to refuse it."""
        self.version = 0
        """Raised by every edit."""
        self._is_frozen = False
        self._frozen_copy: Graph | None = None
        self._next_index = 0

    @staticmethod
    def grid(
        columns: int,
        rows: int,
        cell_size: float = 1.0,
        *,
        diagonal: bool = False,
        blocked: Iterable[tuple[int, int]] = (),
        speed_limit: float | None = None,
    ) -> Graph:
        """Cells with ids (column, row), joined both ways to four neighbours, or to eight without cutting corners."""
        return graph_of(*grid_records(columns, rows, cell_size, diagonal, blocked, speed_limit), None, None)

    @staticmethod
    def from_networkx(source: Any, *, distance_unit: str | None = None, speed_unit: str | None = None) -> Graph:
        """A copy of a NetworkX graph of any kind, such as one from OSMnx.

        Nodes may have `x` and `y`, or `pos`. Edges may have `length` (else `weight`), `speed_limit` and
        `free_flow_speed`. A graph with a `crs` is read as OpenStreetMap data, in metres and km/h.
        """
        return finish(from_networkx(source), distance_unit, speed_unit)

    @property
    def is_frozen(self) -> bool:
        """Whether edits are refused."""
        return self._is_frozen

    def add_node(self, node: object, x: float | None = None, y: float | None = None) -> None:
        """Add a node with any hashable id. Without coordinates, its edges need lengths."""
        self._check_editable()
        try:
            is_taken = node in self._by_id
        except TypeError:
            raise ModelError(f"A node's id must be hashable, as text and numbers are, not {node!r}.") from None
        if is_taken:
            raise ModelError(f"The graph already has a node {node!r}.")
        with located(f"Node {node!r}"):
            point = None if x is None and y is None else as_point((x, y))
        self._insert([Vertex(node, self._next_index, point)], [])

    def add_edge(
        self,
        start: object,
        end: object,
        length: float | None = None,
        speed_limit: float | None = None,
        *,
        free_flow_speed: float | None = None,
        two_way: bool = False,
        **attributes: Any,
    ) -> None:
        """Join two nodes, by default as the crow flies. Further keywords are kept as the edge's attributes."""
        ends = self._directions([(self.vertex(start), self.vertex(end))], two_way)
        self._insert([], _new_edges(ends, length, speed_limit, free_flow_speed, attributes))

    def add_path(
        self,
        nodes: Iterable[object],
        *,
        length: float | None = None,
        speed_limit: float | None = None,
        free_flow_speed: float | None = None,
        two_way: bool = False,
        **attributes: Any,
    ) -> None:
        """Join each of `nodes` to the next, as `add_edge` does."""
        check_kind("A path", nodes, Iterable, "a list of nodes")
        vertices = [self.vertex(node) for node in nodes]
        if len(vertices) < 2:
            raise ModelError("A path needs at least two nodes.")
        ends = self._directions(list(pairwise(vertices)), two_way)
        self._insert([], _new_edges(ends, length, speed_limit, free_flow_speed, attributes))

    def change_edge(
        self,
        start: object,
        end: object,
        *,
        length: float | None = _UNCHANGED,
        speed_limit: float | None = _UNCHANGED,
        free_flow_speed: float | None = _UNCHANGED,
        two_way: bool = False,
        **attributes: Any,
    ) -> None:
        """Change what is named and keep the rest. None lifts a speed, or makes the length the straight line."""
        self._check_editable()
        changes = {
            edge: checked_roadway(
                edge.start,
                edge.end,
                edge.length if length is _UNCHANGED else length,
                known(edge.speed_limit) if speed_limit is _UNCHANGED else speed_limit,
                known(edge.free_flow_speed) if free_flow_speed is _UNCHANGED else free_flow_speed,
                edge.attributes | attributes,
            )
            for edge in self._edges_between(start, end, two_way)
        }
        self._ask_guards(Edit("change", edge.start, edge.end, edge, new.length) for edge, new in changes.items())
        for edge, new in changes.items():
            edge.length, edge.speed_limit, edge.free_flow_speed, edge.attributes = new
        self._announce(EdgeChanged, list(changes))

    def remove_edge(self, start: object, end: object, *, two_way: bool = False) -> None:
        """Remove an edge. Its nodes stay."""
        self._remove(self._edges_between(start, end, two_way))

    def remove_node(self, node: object) -> None:
        """Remove a node with all its edges."""
        vertex = self.vertex(node)
        self._remove([*vertex.out.values(), *vertex.into.values()], vertex)

    def merge(self, other: Graph) -> None:
        """Add the nodes and edges of `other`. Nodes with the same id are one node; no edge may be in both graphs."""
        if not isinstance(other, Graph):
            raise ModelError(f"Only a Graph can be merged into a graph, not {other!r}.")
        other = other.in_units(self._distance_unit, self._speed_unit)
        twins: dict[Vertex, Vertex] = {}
        added: list[Vertex] = []
        for vertex in other.vertices:
            twin = self._by_id.get(vertex.id)
            if twin is None:
                twin = Vertex(vertex.id, self._next_index + len(added), vertex.point)
                added.append(twin)
            elif twin.point != vertex.point:
                raise ModelError(f"Node {vertex.id!r} is at {twin.point} in one graph and {vertex.point} in the other.")
            twins[vertex] = twin
        self._directions([(twins[edge.start], twins[edge.end]) for edge in other.edges], two_way=False)
        self._insert(added, _copied_edges(other.edges, twins))

    def copy(self) -> Graph:
        """An editable copy, with no subscribers or guards."""
        return self._converted(self._distance_unit, self._speed_unit, 1.0, 1.0)

    def frozen(self) -> Graph:
        """A copy that cannot be edited, or the graph itself if it is one."""
        if self._is_frozen:
            return self
        # Kept until the next edit, so that many runs on one map share what has been prepared for routing.
        if self._frozen_copy is None:
            self._frozen_copy = self.copy()
            self._frozen_copy._is_frozen = True
        return self._frozen_copy

    def in_units(self, distance_unit: str | None, speed_unit: str | None) -> Graph:
        """A converted copy, or the graph itself if it declares no units or already has these."""
        distance_unit = self._distance_unit and (distance_unit or self._distance_unit)
        speed_unit = self._speed_unit and (speed_unit or self._speed_unit)
        stretch = _ratio(metres_in, self._distance_unit, distance_unit)
        hurry = _ratio(metres_per_second_in, self._speed_unit, speed_unit)
        if stretch == hurry == 1:
            return self
        copy = self._converted(distance_unit, speed_unit, stretch, hurry)
        copy._is_frozen = self._is_frozen
        return copy

    def __getstate__(self) -> tuple[Any, ...]:
        # Flat, as following the links between nodes would overflow the stack.
        nodes = [(vertex.id, vertex.point) for vertex in self.vertices]
        edges = [
            (edge.start.id, edge.end.id, edge.length, edge.speed_limit, edge.free_flow_speed, dict(edge.attributes))
            for edge in self.edges
        ]
        return self._distance_unit, self._speed_unit, self._is_frozen, nodes, edges

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        distance_unit, speed_unit, is_frozen, nodes, edges = state
        Graph.__init__(self, distance_unit=distance_unit, speed_unit=speed_unit)
        by_id = {node: Vertex(node, index, point) for index, (node, point) in enumerate(nodes)}
        self._insert(list(by_id.values()), [Edge(by_id[start], by_id[end], *rest) for start, end, *rest in edges])
        self._is_frozen = is_frozen

    def _converted(self, distance_unit: str | None, speed_unit: str | None, stretch: float, hurry: float) -> Graph:
        twins = {}
        for index, vertex in enumerate(self.vertices):
            point = vertex.point
            if point is not None and stretch != 1:
                point = Point(point.x * stretch, point.y * stretch)
            twins[vertex] = Vertex(vertex.id, index, point)
        edges = _copied_edges(self.edges, twins, stretch, hurry)
        return graph_of(list(twins.values()), edges, distance_unit, speed_unit)

    def _check_editable(self) -> None:
        if self._is_frozen:
            raise ModelError("This graph is frozen. Edit a copy() of it, or use a road model with a dynamic graph.")

    def _directions(self, ends: list[tuple[Vertex, Vertex]], two_way: bool) -> list[tuple[Vertex, Vertex]]:
        """The pairs of nodes to join, all of which are free to be joined."""
        if two_way:
            ends = [pair for start, end in ends for pair in ((start, end), (end, start))]
        seen = set()
        for start, end in ends:
            if start is end:
                raise ModelError(f"An edge cannot lead from {start.id!r} to itself.")
            if end in start.out or (start, end) in seen:
                raise ModelError(f"There is already an edge from {start.id!r} to {end.id!r}.")
            seen.add((start, end))
        return ends

    def _edges_between(self, start: object, end: object, two_way: bool) -> list[Edge]:
        return [self.edge(start, end), self.edge(end, start)] if two_way else [self.edge(start, end)]

    def _ask_guards(self, edits: Iterable[Edit]) -> None:
        if self.guards:
            for edit in edits:
                for guard in self.guards:
                    guard(edit)

    def _insert(self, vertices: list[Vertex], edges: list[Edge]) -> None:
        self._check_editable()
        self._ask_guards(Edit("add", edge.start, edge.end, None, edge.length) for edge in edges)
        if vertices:
            self._by_id.update((vertex.id, vertex) for vertex in vertices)
            self._next_index += len(vertices)
            self._vertices = self._by_point = None
        for edge in edges:
            edge.start.out[edge.end] = edge.end.into[edge.start] = edge
        self._edges = None
        self._announce(EdgeAdded, edges)

    def _remove(self, edges: list[Edge], vertex: Vertex | None = None) -> None:
        self._check_editable()
        removed = frozenset(edges)
        if vertex is not None:
            self._ask_guards([Edit("remove_node", vertex, vertex, removed=removed)])
        self._ask_guards(Edit("remove", edge.start, edge.end, edge, edge.length, removed) for edge in edges)
        for edge in edges:
            del edge.start.out[edge.end], edge.end.into[edge.start]
            edge.is_removed = True
        if vertex is not None:
            del self._by_id[vertex.id]
            vertex.is_removed = True
            self._vertices = self._by_point = None
        self._edges = None
        self._announce(EdgeRemoved, edges)

    def _announce(self, event: type[GraphEvent], edges: list[Edge]) -> None:
        self.version += 1
        self._frozen_copy = None
        self._router.note_edits(edges)
        if self.events.subscribers:
            for edge in edges:
                self.events.emit(event(edge))


def graph_of(vertices: list[Vertex], edges: list[Edge], distance_unit: str | None, speed_unit: str | None) -> Graph:
    """A graph of records that have been checked, with the vertices indexed from zero."""
    graph = Graph(distance_unit=distance_unit, speed_unit=speed_unit)
    graph._insert(vertices, edges)
    return graph


def finish(draft: GraphDraft, distance_unit: str | None, speed_unit: str | None) -> Graph:
    """The graph in these units: converted if the map declares its own, and otherwise taken to be in them."""
    graph = graph_of(*draft.records(), draft.distance_unit or distance_unit, draft.speed_unit or speed_unit)
    return graph.in_units(distance_unit, speed_unit)


def _new_edges(
    ends: list[tuple[Vertex, Vertex]], length: Any, speed_limit: Any, free_flow_speed: Any, attributes: dict[str, Any]
) -> list[Edge]:
    return [
        Edge(start, end, *checked_roadway(start, end, length, speed_limit, free_flow_speed, dict(attributes)))
        for start, end in ends
    ]


def _copied_edges(
    edges: list[Edge], twins: dict[Vertex, Vertex], stretch: float = 1.0, hurry: float = 1.0
) -> list[Edge]:
    return [
        Edge(
            twins[edge.start],
            twins[edge.end],
            edge.length * stretch,
            edge.speed_limit * hurry,
            edge.free_flow_speed * hurry,
            dict(edge.attributes),
        )
        for edge in edges
    ]


def _ratio(size_of: Callable[[str], float], unit: str | None, new_unit: str | None) -> float:
    return size_of(unit) / size_of(new_unit) if unit and new_unit else 1.0
