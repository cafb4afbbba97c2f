"""Driving along the edges of a graph."""

import math
from typing import Any, Final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import Handler
from quaysim.kernel.engine.ticks import Ticker
from quaysim.kernel.errors import ModelError, QuaysimError, UnknownNameError
from quaysim.roads.motion.bodies import Body
from quaysim.roads.motion.legs import Leg, Place
from quaysim.roads.motion.places import (
    Spot,
    coordinates_along,
    edges_between,
    find_spot,
    is_coordinates,
    measure_way,
    point_along,
    spot_along,
    stop_of,
)
from quaysim.roads.motion.points import Point, as_point
from quaysim.roads.motion.space import Space
from quaysim.roads.motion.streets import Edge, Vertex

_OFF_THE_LINE: Final = 1e-9
# Legs are remembered up to this many edges in all, and at this many speeds between two nodes.
_MOST_EDGES_REMEMBERED: Final = 2_000_000
_MOST_SPEEDS: Final = 4
_EDGES_PER_LEG: Final = 20
_UNKNOWN: Final = -1.0


class Streets(Space):
    def __init__(self, ticker: Ticker, per_micro: float, snap: float, graph: Any, route_by: str) -> None:
        super().__init__(ticker, per_micro, snap)
        self.graph: Final = graph
        # Raised when the graph has been edited. A route from before that is found anew.
        self.version: i64 = 0
        # Who catches up after each edit, once the trips under way have their new routes.
        self.follows_edits: Handler | None = None
        self._route_by: Final = route_by
        self._routes_by_speed: Final = route_by != "length"
        self._places: Final[dict[Vertex, Place]] = {}
        self._by_name: Final[dict[str, Place]] = {}
        self._edges_remembered: i64 = 0
        self._directness = _UNKNOWN

    def locate(self, body: Body, position: object) -> None:
        spot = find_spot(self.graph, position)
        self.settle(body, spot.vertex, spot.edge, spot.offset)

    def position_of(self, body: Body) -> object:
        spot = spot_of(body)
        return self._node_point(spot.vertex) if spot.edge is None else spot.public()

    def aim(self, body: Body, position: object) -> None:
        end = find_spot(self.graph, position)
        public = self._node_point(end.vertex) if end.edge is None else end.public()
        if body.route is None or self._is_stale(body) or not public == body.destination:  # noqa: SIM201
            self._plan(body, end)
            body.destination = public

    def place(self, position: object) -> Place:
        if not isinstance(position, str):
            return self._place_at(find_spot(self.graph, position))
        place = self._by_name.get(position)
        if place is None:
            place = self._by_name[position] = self._place_at(find_spot(self.graph, position))
        return place

    def place_of(self, body: Body) -> Place:
        return self._place_at(spot_of(body))

    def node_place(self, vertex: Vertex) -> Place:
        place = self._places.get(vertex)
        if place is None:
            spot = Spot(vertex, None, 0.0)
            place = self._places[vertex] = Place(spot.public(), vertex.point, spot)
        return place

    def leg(self, start: Place, end: Place, speed: float) -> Leg:
        legs = start.legs
        first = None if legs is None else legs.get(end)
        leg, speeds = first, 0
        while leg is not None:
            if leg.speed == speed:
                return leg
            leg, speeds = leg.other, speeds + 1
        a, b = find_spot(self.graph, start.position), find_spot(self.graph, end.position)
        edges = self._edges_between(a, b, speed)
        length, time = measure_way(edges, 0, a.offset, stop_of(b), speed)
        leg = Leg(self._place_at(b), speed, length, time / self.per_micro, edges)
        if start.is_node and end.is_node and speeds < _MOST_SPEEDS:
            self._edges_remembered += len(edges) + _EDGES_PER_LEG
            if legs is None:
                legs = start.legs = {}
            leg.other, legs[end] = first, leg
            if self._edges_remembered > _MOST_EDGES_REMEMBERED:
                self._forget_legs()
        return leg

    def directness(self) -> float:
        if self._directness == _UNKNOWN:
            self._directness = min([_directness_of(edge) for edge in self.graph.edges], default=0.0)
        return self._directness

    def steady_directness(self) -> float:
        # An edit may change the length of an edge under a body.
        return self.directness() if self.version == 0 else 0.0

    def aim_along(self, body: Body, leg: Leg) -> None:
        assert leg.end.spot is not None
        self._give_route(body, leg.edges, leg.end.spot)

    def land(self, body: Body, place: Place) -> None:
        spot = place.spot
        assert spot is not None
        body.route = None
        self.settle(body, spot.vertex, spot.edge, spot.offset)

    def check_path(self, body: Body, path: Any) -> None:
        spot = spot_of(body)
        for waypoint in path:
            spot = self._next_spot(spot, self.resolved(waypoint))

    def aim_directly(self, body: Body, waypoint: object) -> None:
        start = spot_of(body)
        end = self._next_spot(start, waypoint)
        edge = start.edge or end.edge or start.vertex.out.get(end.vertex)
        body.route = [] if edge is None or start.is_at(end) else [edge]
        body.step, body.stop, body.destination = 0, stop_of(end), end.public()
        # It is no best route, and it is good for this one call.
        body.routed_version = -1

    def advance(self, body: Body, budget: float) -> float:
        route = self._current_route(body)
        vertex, inside, offset, step = spot_vertex(body), body.edge, body.offset, body.step
        last: i64 = len(route) - 1
        left, driven = budget, 0.0
        while step <= last:
            edge = route[step]
            end = min(body.stop, edge.length) if step == last else edge.length
            speed = min(body.speed, edge.speed_limit) * self.per_micro
            reach = end
            if end > offset:
                if speed == 0.0 or left <= 0.0:
                    break
                if end - (offset + speed * left) > self.snap:
                    reach = offset + speed * left
                if self.has_collisions:
                    allowed = self.room(body, edge, offset, reach)
                    left = 0.0 if allowed == reach < end else max(left - (allowed - offset) / speed, 0.0)
                    reach = allowed
                else:
                    left = 0.0 if reach < end else max(left - (end - offset) / speed, 0.0)
                driven += reach - offset
            if reach >= edge.length:
                vertex, inside, offset = edge.end, None, 0.0
                self._note_reached(vertex)
            elif reach > 0.0:
                vertex, inside, offset = edge.start, edge, reach
            if reach < end:
                break
            step += 1
        body.step, body.has_arrived = step, step > last
        if body.has_arrived and inside is not None:
            self._note_reached(body.destination)
        body.distance += driven
        self.settle(body, vertex, inside, offset)
        return budget - left

    def time_to_go(self, body: Body) -> float:
        route = self._current_route(body)
        return measure_way(route, body.step, body.offset, body.stop, body.speed)[1] / self.per_micro

    def skip(self, body: Body, until: i64) -> bool:
        old_route, first = body.route, body.step
        route = self._current_route(body)
        budget = float(until - body.moved_until)
        while body.step < len(route) - 1 and body.speed > 0.0 and budget > 0.0:
            edge = route[body.step]
            rest = max(edge.length - body.offset, 0.0)
            carry = body.carry + rest / (min(body.speed, edge.speed_limit) * self.per_micro)
            if carry >= budget:
                break
            body.carry, body.distance, body.step = carry, body.distance + rest, body.step + 1
            body.vertex, body.edge, body.offset = edge.end, None, 0.0
        return route is not old_route or body.step != first

    def room(self, body: Body, edge: Edge, offset: float, wanted: float) -> float:
        """How far along an edge, up to `wanted`, other vehicles let the body go."""
        return wanted

    def settle(self, body: Body, vertex: Vertex, edge: Edge | None, offset: float) -> None:
        body.vertex, body.edge, body.offset = vertex, edge, offset
        start = vertex.point
        if start is None:
            return
        if edge is None:
            body.x, body.y = start.x, start.y
        elif edge.end.point is not None:
            body.x, body.y = coordinates_along(start, edge.end.point, offset, edge.length)

    def prepare_edit(self) -> None:
        for body in self.travelling():
            self.commit(body)
        self.version += 1
        self._directness = _UNKNOWN
        self._by_name.clear()
        self._forget_legs()
        self.calendar.defer(self)
        if self.follows_edits is not None:
            self.calendar.defer(self.follows_edits)

    def catch_up(self) -> None:
        """The graph has been edited. A trip that can no longer be made ends where it is."""
        errors: list[QuaysimError] = []
        for body in self.travelling():
            try:
                self.replan(body)
            except QuaysimError as error:
                error.add_note(
                    f"An edit at {self.calendar.scale.describe(self.calendar.now)} has cut off a"
                    f" {type(body.entity).__name__} from {body.destination!r}. Stop it or send it elsewhere first."
                )
                listener, body.mark = body.listener, None
                self.halt(body)
                self.index(body)
                if listener is None:
                    errors.append(error)
                else:
                    listener.cut_off(body)
        if errors:
            raise errors[0]

    def _is_stale(self, body: Body) -> bool:
        return body.routed_version != self.version or (self._routes_by_speed and body.routed_speed != body.speed)

    def _current_route(self, body: Body) -> list[Edge]:
        if self._is_stale(body) and body.routed_version >= 0:
            self._plan(body, find_spot(self.graph, body.destination))
        assert body.route is not None
        return body.route

    def _plan(self, body: Body, end: Spot) -> None:
        edges = self._edges_between(spot_of(body), end, body.speed)
        if body.listener is not None:
            body.listener.dropping_route(body)
        self._give_route(body, edges, end)

    def _edges_between(self, start: Spot, end: Spot, speed: float) -> list[Edge]:
        if start.is_at(end):
            return []
        return edges_between(self.graph, start, end, self._route_by, speed if speed > 0.0 else 1.0)

    def _give_route(self, body: Body, edges: list[Edge] | None, end: Spot) -> None:
        body.route, body.step, body.stop, body.blocker = edges, 0, stop_of(end), None
        body.routed_version, body.routed_speed = self.version, body.speed

    def _forget_legs(self) -> None:
        if self._edges_remembered > 0:
            self._edges_remembered = 0
            for place in self._places.values():
                place.legs = None

    def _place_at(self, spot: Spot) -> Place:
        if spot.edge is None:
            return self.node_place(spot.vertex)
        return Place(spot.public(), point_along(spot.edge, spot.offset), spot)

    def _next_spot(self, start: Spot, waypoint: object) -> Spot:
        """Where a waypoint lies, which must be at most one edge on from `start`."""
        try:
            end = find_spot(self.graph, waypoint)
        except UnknownNameError:
            found = _spot_on_the_way(start, as_point(waypoint)) if is_coordinates(waypoint) else None
            if found is None:
                raise
            end = found
        edge = start.edge
        if edge is not None:
            is_next = end.vertex is edge.end if end.edge is None else end.edge is edge and end.offset >= start.offset
        else:
            is_next = end.vertex is start.vertex or (end.edge is None and end.vertex in start.vertex.out)
        if not is_next:
            rule = "the end of its edge or a point before that" if edge is not None else "one edge away at most"
            raise ModelError(
                f"A path cannot go from {start.public()!r} straight to {end.public()!r}: the next waypoint must be"
                f" {rule}. To have a route found, use move_to."
            )
        return end

    def _node_point(self, vertex: Vertex) -> object:
        return self.node_place(vertex).position

    def _note_reached(self, waypoint: object) -> None:
        if self.reached is None:
            self.reached = [waypoint]
        else:
            self.reached.append(waypoint)


def spot_vertex(body: Body) -> Vertex:
    assert body.vertex is not None
    return body.vertex


def spot_of(body: Body) -> Spot:
    return Spot(spot_vertex(body), body.edge, body.offset)


def _directness_of(edge: Edge) -> float:
    a, b = edge.start.point, edge.end.point
    if a is None or b is None:
        return 0.0
    straight = a.distance_to(b)
    return edge.length / straight if edge.length < straight else 1.0


def _spot_on_the_way(start: Spot, point: Point) -> Spot | None:
    """The spot with these coordinates on an edge that leads on from `start`."""
    for edge in list(start.vertex.out.values()) if start.edge is None else [start.edge]:
        a, b = edge.start.point, edge.end.point
        if a is not None and b is not None and (span := a.distance_to(b)) > 0.0:
            along = ((point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y)) / span
            aside = math.fabs((point.x - a.x) * (b.y - a.y) - (point.y - a.y) * (b.x - a.x)) / span
            if 0.0 <= along <= span and aside <= _OFF_THE_LINE * span:
                return spot_along(edge, along / span * edge.length)
    return None
