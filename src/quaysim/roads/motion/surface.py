"""What a kind of road supplies: how a body is aimed at a target, and how far it gets in a given time."""

from typing import Any, Final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import Handler
from quaysim.roads.motion.bodies import Body
from quaysim.roads.motion.legs import Leg, Place


class Surface(Handler):
    def __init__(self, per_micro: float, snap: float) -> None:
        super().__init__()
        # The distance that a speed of 1 covers in a microsecond.
        self.per_micro: Final = per_micro
        # A move that falls short by less than this arrives.
        self.snap: Final = snap
        self.has_collisions = False
        # The waypoints of the move under way.
        self.reached: list[object] | None = None

    def locate(self, body: Body, position: object) -> None:
        """Put a new body at a position, or refuse."""
        raise NotImplementedError

    def position_of(self, body: Body) -> object:
        raise NotImplementedError

    def aim(self, body: Body, position: object) -> None:
        """Make a position the body's destination, or refuse and change nothing."""
        raise NotImplementedError

    def place(self, position: object) -> Place:
        """Look a position up, or refuse."""
        raise NotImplementedError

    def place_of(self, body: Body) -> Place:
        return self.place(self.position_of(body))

    def leg(self, start: Place, end: Place, speed: float) -> Leg:
        """The best way between two places, or refuse."""
        raise NotImplementedError

    def directness(self) -> float:
        """No way is shorter than this share of the straight line."""
        return 1.0

    def steady_directness(self) -> float:
        """As `directness`, but 0 if a body may jump."""
        return self.directness()

    def aim_along(self, body: Body, leg: Leg) -> None:
        """As `aim`, for a body that is at the start of the leg."""
        raise NotImplementedError

    def land(self, body: Body, place: Place) -> None:
        """Put a coasting body at its destination."""
        point = place.point
        if point is not None:
            body.x, body.y = point.x, point.y

    def check_path(self, body: Body, path: Any) -> None:
        raise NotImplementedError

    def aim_directly(self, body: Body, waypoint: object) -> None:
        self.aim(body, waypoint)

    def advance(self, body: Body, budget: float) -> float:
        """Move towards the destination for at most `budget` microseconds, and return how many that took."""
        raise NotImplementedError

    def time_to_go(self, body: Body) -> float:
        """The microseconds to its destination, with nothing in the way."""
        raise NotImplementedError

    def skip(self, body: Body, until: i64) -> bool:
        """Put a coasting body on the last waypoint that it passes before `until`, with the time to there as carry.

        False if that changes neither the body nor its route.
        """
        return False

    def vacate(self, body: Body) -> None:
        """A body is leaving."""
