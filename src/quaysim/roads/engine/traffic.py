"""Driving on a graph where vehicles take up room."""

from typing import Any, Final, final

from quaysim.kernel.errors import DeadlockError, ModelError
from quaysim.kernel.ticks import Ticker
from quaysim.roads.engine.driving import Streets
from quaysim.roads.engine.motion import Body
from quaysim.roads.engine.places import find_spot
from quaysim.roads.engine.streets import Edge, Vertex


@final
class Traffic(Streets):
    def __init__(self, ticker: Ticker, per_micro: float, snap: float, graph: Any, route_by: str, gap: float) -> None:
        super().__init__(ticker, per_micro, snap, graph, route_by)
        self.has_collisions = True
        # From one vehicle's position to the next one's.
        self._gap: Final = gap
        # A vehicle that has stopped one gap from a node must not hold it through a rounding error.
        self._near: Final = gap * (1.0 - 1e-9)
        self.holders: Final[dict[Vertex, Body]] = {}
        # The movers strictly inside each edge, the leader first.
        self.inside: Final[dict[Edge, list[Body]]] = {}
        self._blocker: Body | None = None

    def locate(self, body: Body, position: object) -> None:
        spot = find_spot(self.graph, position)
        if body.is_mover:
            edge = spot.edge
            is_taken = any(vertex in self.holders for vertex in self._held_from(spot.vertex, edge, spot.offset))
            if edge is not None:
                is_taken = is_taken or edge.end.out.get(edge.start) in self.inside
                is_taken = is_taken or any(abs(o.offset - spot.offset) < self._near for o in self.inside.get(edge, []))
            if is_taken:
                raise ModelError(f"{spot.public()!r} is held by another vehicle. Start each vehicle at a free node.")
        super().locate(body, position)

    def vacate(self, body: Body) -> None:
        self._release(body, None)
        body.blocker = None

    def advance(self, body: Body, budget: float) -> float:
        self._blocker, distance = None, body.distance
        used = super().advance(body, budget)
        blocker = self._stopped_by()
        if body.distance != distance:
            body.blocker = None
        elif blocker is not None and (body.blocker is not blocker or body.blocker_distance != blocker.distance):
            body.blocker, body.blocker_distance = blocker, blocker.distance
            self._check_for_circle(body)
        return used

    def room(self, body: Body, edge: Edge, offset: float, wanted: float) -> float:
        if offset == 0.0:
            self._check_oncoming(body, edge)
        limit, blocker = wanted, None
        holder = self.holders.get(edge.end)
        if holder is not None and holder is not body and edge.length - self._gap < limit:
            limit, blocker = edge.length - self._gap, holder
        leader = self._leader(body, edge, offset)
        if leader is not None and leader.offset - self._gap < limit:
            limit, blocker = leader.offset - self._gap, leader
        self._blocker = blocker
        return offset if blocker is not None and limit - offset < self._gap - self._near else limit

    def settle(self, body: Body, vertex: Vertex, edge: Edge | None, offset: float) -> None:
        if not body.is_mover:
            super().settle(body, vertex, edge, offset)
            return
        before = body.edge
        if edge is not None and before is edge and body.offset >= self._near and edge.length - offset >= self._near:
            super().settle(body, vertex, edge, offset)  # it holds no node, now as before
            return
        self._release(body, edge)
        super().settle(body, vertex, edge, offset)
        for held in self._held_from(vertex, edge, offset):
            self.holders[held] = body
        if edge is not None and edge is not before:
            line = self.inside.setdefault(edge, [])
            place = len(line)
            while place > 0 and line[place - 1].offset < offset:
                place -= 1
            line.insert(place, body)

    def _stopped_by(self) -> Body | None:
        return self._blocker

    def _held_from(self, vertex: Vertex, edge: Edge | None, offset: float) -> list[Vertex]:
        if edge is None:
            return [vertex]
        held = [edge.start] if offset < self._near else []
        if edge.length - offset < self._near:
            held.append(edge.end)
        return held

    def _release(self, body: Body, staying: Edge | None) -> None:
        vertex, edge = body.vertex, body.edge
        if vertex is None or not body.is_mover:
            return
        for held in [vertex] if edge is None else [edge.start, edge.end]:
            if self.holders.get(held) is body:
                del self.holders[held]
        if edge is not None and edge is not staying:
            line = self.inside[edge]
            line.remove(body)
            if not line:
                del self.inside[edge]

    def _leader(self, body: Body, edge: Edge, offset: float) -> Body | None:
        """The nearest vehicle ahead on the edge."""
        line = self.inside.get(edge)
        if line is None:
            return None
        low, high = 0, len(line)
        while low < high:
            middle = (low + high) // 2
            if line[middle].offset > offset:
                low = middle + 1
            else:
                high = middle
        if low > 0 and line[low - 1] is body:  # its route has come round to the edge that it started on
            low -= 1
        return line[low - 1] if low > 0 else None

    def _check_oncoming(self, body: Body, edge: Edge) -> None:
        reverse = edge.end.out.get(edge.start)
        for other in self.inside.get(reverse, []) if reverse is not None else []:
            if other is not body:
                raise DeadlockError(
                    f"Deadlock at {self._time()}: {_describe(body)} cannot enter the edge {edge.start.id!r} ->"
                    f" {edge.end.id!r}, as {_describe(other)} is coming the other way. Make the road one-way, or wait"
                    " until roads.objects_on() shows that it is free."
                )

    def _check_for_circle(self, body: Body) -> None:
        circle = [body]
        while len(circle) <= len(self.bodies):
            blocker = circle[-1].blocker
            if blocker is None or blocker.distance != circle[-1].blocker_distance:
                return
            if blocker is body:
                names = ", ".join([f"{_describe(one)} at {self.position_of(one)!r}" for one in circle])
                raise DeadlockError(
                    f"Deadlock at {self._time()}: these vehicles wait for each other in a circle: {names}."
                    " Use fewer vehicles on this loop, or give it more room."
                )
            circle.append(blocker)

    def _time(self) -> str:
        return self.calendar.scale.describe(self.ticker.present())


def _describe(body: Body) -> str:
    shown = repr(body.entity)
    return f"{type(body.entity).__name__} {body.order}" if shown == object.__repr__(body.entity) else shown
