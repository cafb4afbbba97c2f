"""Driving on a graph where vehicles take up room.

Fleets' vehicles are moved by traffic control. To it all other movers are strangers. The two kinds never hold the same
node or share an edge, and each waits for the other.
"""

from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import Handler
from quaysim.kernel.engine.ticks import Ticker
from quaysim.kernel.errors import DeadlockError, ModelError
from quaysim.roads.motion.bodies import NOWHERE, Body
from quaysim.roads.motion.driving import Streets
from quaysim.roads.motion.places import find_spot
from quaysim.roads.motion.streets import Edge, Vertex

# A stranger that has never moved is taken to have stood for a day.
_LONG_STANDING: Final = 8.64e10


class Control(Handler):
    """What moves the vehicles that have been handed over."""

    def sync(self, body: Body) -> None:
        """If the body is one of its own, `show` where it is."""
        raise NotImplementedError

    def holder(self, vertex: Vertex) -> Body | None:
        raise NotImplementedError

    def hindmost(self, start: Vertex, end: Vertex) -> Body | None:
        """The last of its vehicles on the edge between two nodes."""
        raise NotImplementedError

    def blocks_stranger(self, body: Body) -> None:
        raise NotImplementedError

    def strangers_moved(self) -> None:
        raise NotImplementedError

    def prepare_edit(self) -> None:
        raise NotImplementedError


@final
class Traffic(Streets):
    def __init__(self, ticker: Ticker, per_micro: float, snap: float, graph: Any, route_by: str, gap: float) -> None:
        super().__init__(ticker, per_micro, snap, graph, route_by)
        self.has_collisions = True
        # From one vehicle's position to the next one's.
        self.gap: Final = gap
        # A vehicle that has stopped one gap from a node must not hold it through a rounding error.
        self._near: Final = gap * (1.0 - 1e-9)
        self.holders: Final[dict[Vertex, Body]] = {}
        # The movers strictly inside each edge, the leader first.
        self.inside: Final[dict[Edge, list[Body]]] = {}
        self._blocker: Body | None = None
        self.control: Control | None = None
        self._last_moved: Final[dict[Body, i64]] = {}

    def locate(self, body: Body, position: object) -> None:
        spot = find_spot(self.graph, position)
        if body.is_mover:
            edge = spot.edge
            is_taken = any(self.holder(held) is not None for held in self._held_from(spot.vertex, edge, spot.offset))
            if edge is not None:
                is_taken = is_taken or edge.end.out.get(edge.start) in self.inside
                is_taken = is_taken or any(abs(o.offset - spot.offset) < self._near for o in self.inside.get(edge, []))
                is_taken = is_taken or self._controlled_on(edge.start, edge.end) is not None
                is_taken = is_taken or self._controlled_on(edge.end, edge.start) is not None
            if is_taken:
                raise ModelError(f"{spot.public()!r} is held by another vehicle. Start each vehicle at a free node.")
        super().locate(body, position)

    def holder(self, vertex: Vertex) -> Body | None:
        holder = self.holders.get(vertex)
        return holder if holder is not None or self.control is None else self.control.holder(vertex)

    def vacate(self, body: Body) -> None:
        self._release(body, None)
        body.blocker = None
        if self.control is not None:
            self._last_moved.pop(body, None)
            self.control.strangers_moved()

    def advance(self, body: Body, budget: float) -> float:
        self._blocker, distance = None, body.distance
        used = super().advance(body, budget)
        blocker = self._stopped_by()
        if body.distance != distance:
            body.blocker = None
            if self.control is not None:
                self._last_moved[body] = self.calendar.now
                self.control.strangers_moved()
        elif blocker is not None:
            if self.control is not None and blocker.row != NOWHERE:
                self.control.blocks_stranger(blocker)
            if body.blocker is not blocker or body.blocker_distance != blocker.distance:
                body.blocker, body.blocker_distance = blocker, blocker.distance
                self._check_for_circle(body)
        return used

    def room(self, body: Body, edge: Edge, offset: float, wanted: float) -> float:
        if offset == 0.0:
            self._check_oncoming(body, edge)
            self._blocker = self._controlled_on(edge.start, edge.end)
            if self._blocker is not None:
                return offset
        limit, blocker = wanted, None
        holder = self.holder(edge.end)
        if holder is not None and holder is not body and edge.length - self.gap < limit:
            limit, blocker = edge.length - self.gap, holder
        leader = self._leader(body, edge, offset)
        if leader is not None and leader.offset - self.gap < limit:
            limit, blocker = leader.offset - self.gap, leader
        self._blocker = blocker
        return offset if blocker is not None and limit - offset < self.gap - self._near else limit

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

    # With traffic control.

    def sync(self, body: Body) -> None:
        if self.control is not None:
            self.control.sync(body)

    def sync_all(self) -> None:
        if self.control is not None:
            for body in self.bodies:
                self.control.sync(body)

    def prepare_edit(self) -> None:
        super().prepare_edit()
        if self.control is not None:
            self.control.prepare_edit()

    def hand_over(self, body: Body) -> None:
        """From now on, traffic control keeps track of what a body holds."""
        self._release(body, None)

    def show(self, body: Body, vertex: Vertex, edge: Edge | None, offset: float) -> None:
        super().settle(body, vertex, edge, offset)
        self.index(body)

    def end_trip(self, body: Body) -> None:
        self.sync(body)
        if self.on_moved is not None:
            self.reached = None
            self._result(body, True, body.trip_distance, body.driving - body.trip_driving)

    def has_strangers(self) -> bool:
        return len(self.holders) > 0 or len(self.inside) > 0

    def stranger_along(self, edge: Edge) -> Body | None:
        """One that is inside the edge or its reverse."""
        line, reverse = self.inside.get(edge), edge.end.out.get(edge.start)
        if line is None and reverse is not None:
            line = self.inside.get(reverse)
        return None if line is None else line[-1]

    def obstruction(self, edge: Edge) -> float:
        """The microseconds for which a stranger has stood in the edge or at its end."""
        stranger = self.holders.get(edge.end) or self.stranger_along(edge)
        if stranger is None:
            return 0.0
        return float(self.calendar.now - self._last_moved[stranger]) if stranger in self._last_moved else _LONG_STANDING

    def _controlled_on(self, start: Vertex, end: Vertex) -> Body | None:
        return None if self.control is None else self.control.hindmost(start, end)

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
        controlled = self._controlled_on(edge.end, edge.start)
        strangers = self.inside.get(reverse, []) if reverse is not None else []
        for other in strangers if controlled is None else [controlled]:
            if other is not body:
                raise DeadlockError(
                    f"Deadlock at {self._time()}: {name_of_body(body)} cannot enter the edge {edge.start.id!r} ->"
                    f" {edge.end.id!r}, as {name_of_body(other)} is coming the other way. Make the road one-way, or"
                    " wait until roads.objects_on() shows that it is free."
                )

    def _check_for_circle(self, body: Body) -> None:
        circle = [body]
        while len(circle) <= len(self.bodies):
            blocker = circle[-1].blocker
            if blocker is None or blocker.row != NOWHERE or blocker.distance != circle[-1].blocker_distance:
                return
            if blocker is body:
                names = ", ".join([f"{name_of_body(one)} at {self.position_of(one)!r}" for one in circle])
                raise DeadlockError(
                    f"Deadlock at {self._time()}: these vehicles wait for each other in a circle: {names}."
                    " Use fewer vehicles on this loop, or give it more room."
                )
            circle.append(blocker)

    def _time(self) -> str:
        return self.calendar.scale.describe(self.ticker.present())


def name_of_body(body: Body) -> str:
    shown = repr(body.entity)
    return f"{type(body.entity).__name__} {body.order}" if shown == object.__repr__(body.entity) else shown
