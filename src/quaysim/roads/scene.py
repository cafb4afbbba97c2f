"""A road model as a map with markers on it."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping

import numpy as np

from quaysim.roads.graphs.graph import Graph
from quaysim.roads.layouts import GraphLayout, PlaneLayout, RoadLayout
from quaysim.roads.motion.bodies import Body
from quaysim.roads.motion.places import GraphPoint
from quaysim.roads.motion.space import Space
from quaysim.roads.motion.streets import Edge
from quaysim.scene.live import XY, Details, HoldUps, Marker, RoadMap, Shape


class Scene:
    def __init__(self, layout: RoadLayout, distance_unit: str) -> None:
        self._unit = distance_unit
        self._graph = layout.graph if isinstance(layout, GraphLayout) else None
        self._version = -1
        self._sketched: Mapping[Hashable, XY] = {}
        if isinstance(layout, PlaneLayout):
            self._map = RoadMap((layout.low.x, layout.low.y), (layout.high.x, layout.high.y), distance_unit)

    def road_map(self) -> RoadMap:
        if self._graph is not None and self._version != self._graph.version:
            self._map, self._version = self._map_of(self._graph), self._graph.version
        return self._map

    def live(self, space: Space) -> Iterator[RoadMap | Marker | HoldUps]:
        yield self.road_map()
        space.sync_all()
        now, unit = int(space.calendar.now), int(space.calendar.scale.unit)
        for body in space.bodies:
            x, y = self._on_sketch(body) if self._sketched else (body.x, body.y)
            shape: Shape = "arrow" if body.is_mover else "diamond"
            state, ahead = "" if body.blocker is None else "held up", max(body.moved_until - now, 0) / unit
            told = _label(body), _details(body)
            yield Marker(body.order, x, y, _kind(body), shape, state, True, ahead, self._heading(body), *told)
        if self._graph is not None and space.has_collisions:
            yield HoldUps("Vehicles held up now", Counter(filter(None, map(_held_up_on, space.bodies))))

    def _map_of(self, graph: Graph) -> RoadMap:
        nodes: Mapping[Hashable, XY] = {v.id: (v.point.x, v.point.y) for v in graph.vertices if v.point is not None}
        if len(nodes) == len(graph.vertices):
            self._sketched = {}
            scale = _scale(graph, nodes)
        else:
            from quaysim.roads.graphs.sketch import sketch

            if any(node not in self._sketched for node in graph.nodes):
                self._sketched = sketch(graph)
            nodes, scale = self._sketched, None
        xs, ys = zip(*nodes.values() or [(0.0, 0.0)], strict=True)
        edges = [(edge.start.id, edge.end.id) for edge in graph.edges]
        return RoadMap((min(xs), min(ys)), (max(xs), max(ys)), self._unit, scale, nodes, edges)

    def _heading(self, body: Body) -> float | None:
        edge, nodes = body.edge or _next_edge(body), self._map.nodes
        if edge is None or edge.start.id not in nodes or edge.end.id not in nodes:
            return None
        (ax, ay), (bx, by) = nodes[edge.start.id], nodes[edge.end.id]
        return math.atan2(by - ay, bx - ax)

    def _on_sketch(self, body: Body) -> XY:
        edge = body.edge
        if edge is None:
            assert body.vertex is not None
            return self._sketched.get(body.vertex.id, (0.0, 0.0))
        (ax, ay), (bx, by) = (self._sketched.get(end.id, (0.0, 0.0)) for end in (edge.start, edge.end))
        share = min(body.offset / edge.length, 1.0) if edge.length else 1.0
        return ax + (bx - ax) * share, ay + (by - ay) * share


def _scale(graph: Graph, nodes: Mapping[Hashable, XY]) -> float | None:
    """Coordinates need not be in the unit of lengths, as in a map's projection."""
    spans = ((edge.length, math.dist(nodes[edge.start.id], nodes[edge.end.id])) for edge in graph.edges)
    return float(np.median([length / span for length, span in spans if span] or [1.0])) or None


def _kind(body: Body) -> str:
    return getattr(body.entity, "_legend", None) or type(body.entity).__name__


def _label(body: Body) -> str:
    """Only plain attributes are read, as a property is the user's code."""
    own = getattr(body.entity, "__dict__", {})
    return own["name"] if isinstance(own.get("name"), str) else f"{_kind(body)} {own.get('number', body.order)}"


def _details(body: Body) -> Details:
    goal = body.destination
    facts = (
        {} if goal is None else {"bound for": goal.node if isinstance(goal, GraphPoint) and goal.edge is None else goal}
    )
    if body.blocker is not None:
        return Details("held up", waits_for=_label(body.blocker), facts=facts)
    return Details("under way" if facts else "", facts=facts)


def _held_up_on(body: Body) -> tuple[Hashable, Hashable] | None:
    edge = None if body.blocker is None else _next_edge(body)
    return None if edge is None else (edge.start.id, edge.end.id)


def _next_edge(body: Body) -> Edge | None:
    return None if body.route is None or body.step >= len(body.route) else body.route[body.step]
