"""What is on the road, and the result of a move."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64, mypyc_attr

from quaysim.kernel.engine.calendar import Handler
from quaysim.kernel.engine.timers import NO_TIMER
from quaysim.kernel.time.timescale import Timescale
from quaysim.resources.engine.waits import Wait
from quaysim.roads.motion.legs import Leg
from quaysim.roads.motion.places import public_node
from quaysim.roads.motion.streets import Edge, Vertex

NOWHERE: Final[i64] = -1


@final
class Body:
    """The state of one object on the road."""

    def __init__(self, entity: Any, is_mover: bool, order: i64) -> None:
        self.entity: Final = entity
        # Flags that stand together share one word of memory.
        self.is_mover: Final = is_mover
        self.has_arrived = False
        # Its class has a `speed` of its own, so changes are not announced.
        self.asks_speed = False
        # Ties in queries go to the object that was added first.
        self.order: Final = order
        self.space: object = None
        self.x = 0.0
        self.y = 0.0
        # Its place in the list of all bodies, which is also its row in the neighbour index.
        self.slot: i64 = NOWHERE

        self.speed = 0.0
        # Time that has been driven but not yet consumed, as the clock has no fractions of a microsecond.
        self.carry = 0.0
        # Up to this time, what it did is settled.
        self.moved_until: i64 = 0
        self.distance = 0.0
        self.driving: i64 = 0

        # The target as it was last given, if that object cannot change.
        self.goal: object = None
        self.destination: object = None
        self.goal_x = 0.0
        self.goal_y = 0.0
        # The path that `follow_path` has checked, and how much of it was left.
        self.checked_path: object = None
        self.checked_length: i64 = 0

        # For `drive_to`: the number of the trip under way or 0, what to call at its end, and where it began.
        self.trip: i64 = 0
        self.token: i64 = 0
        self.timer: i64 = NO_TIMER
        self.mark: Mark | None = None
        self.then: Callable[[], object] | None = None
        self.arrival: Wait | None = None
        self.trip_distance = 0.0
        self.trip_driving: i64 = 0
        # The carry that it will have on arrival, and the time up to which its last trip has moved it.
        self.final_carry = 0.0
        self.driven_until: i64 = 0
        # For `set_off`: who hears of the trip, and the leg for as long as the body keeps to it.
        self.listener: TripListener | None = None
        self.leg: Leg | None = None
        # The number by which a fleet's motion controller knows it. Nobody else may then move it.
        self.row: i64 = NOWHERE

        # On a graph it is at `vertex`, or else `offset` along `edge`.
        self.vertex: Vertex | None = None
        self.edge: Edge | None = None
        self.offset = 0.0
        # The edges to its destination, the one that it has got to, and the offset at which the last one ends.
        self.route: list[Edge] | None = None
        self.step: i64 = 0
        self.stop = 0.0
        self.routed_version: i64 = 0
        self.routed_speed = 0.0

        # With collisions: who stopped it and, on a graph, how far that one had driven at the time.
        self.blocker: Body | None = None
        self.blocker_distance = 0.0


class TripListener(Handler):
    """Compiled code that follows the trips of bodies."""

    def trip_ended(self, body: Body, leg: Leg | None) -> None:
        """The body has arrived. `leg` is the one that it set off on, if it has coasted along that all the way."""

    def dropping_route(self, body: Body) -> None:
        """The body is about to be given another route."""

    def cut_off(self, body: Body) -> None:
        """An edit has left the body no route, so its trip has ended where it is."""


@final
@mypyc_attr(free_list_len=1)
class Mark:
    """A state of a coasting body. Each later one is worked out from here, so looking at the body changes nothing."""

    def __init__(self, body: Body) -> None:
        self.time: Final[i64] = body.moved_until
        self._carry: Final = body.carry
        self._distance: Final = body.distance
        self._driving: Final[i64] = body.driving
        self._x: Final = body.x
        self._y: Final = body.y
        self._vertex: Final = body.vertex
        self._edge: Final = body.edge
        self._offset: Final = body.offset
        self._step: Final[i64] = body.step

    def restore(self, body: Body) -> None:
        body.moved_until, body.carry, body.has_arrived = self.time, self._carry, False
        body.distance, body.driving = self._distance, self._driving
        body.x, body.y = self._x, self._y
        body.vertex, body.edge, body.offset, body.step = self._vertex, self._edge, self._offset, self._step


@final
@mypyc_attr(free_list_len=1)
class Move:
    """What one call of `move_to` or `follow_path` did."""

    def __init__(self, arrived: bool, distance: float, micros: i64, reached: Any, scale: Timescale) -> None:
        self.arrived: Final = arrived
        self.distance: Final = distance
        self.micros: Final = micros
        self._reached: Final = reached
        self._scale: Final = scale

    @property
    def time(self) -> float:
        """How much of the lapse it consumed."""
        return self._scale.number(self.micros)

    @property
    def waypoints(self) -> list[Any]:
        """Those that it reached."""
        return [public_node(each) if isinstance(each, Vertex) else each for each in self._reached or []]

    def __repr__(self) -> str:
        return f"Move(arrived={self.arrived}, distance={self.distance}, time={self.time}, waypoints={self.waypoints})"
