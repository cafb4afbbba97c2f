"""Ways that are worked out once and driven many times."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.roads.motion.places import Spot
from quaysim.roads.motion.points import Point
from quaysim.roads.motion.streets import Edge


@final
class Place:
    """A position that has been looked up on the map. A node has one place, so those can be compared with `is`."""

    def __init__(self, position: object, point: Point | None, spot: Spot | None) -> None:
        # As the road model reports it.
        self.position: Final = position
        self.point: Final = point
        # None on a plane.
        self.spot: Final = spot
        self.is_node: Final = spot is not None and spot.edge is None
        # The legs from this node to others that are remembered.
        self.legs: dict[Place, Leg] | None = None


@final
class Leg:
    """The best way to a place at one speed, with nothing in the way."""

    def __init__(self, end: Place, speed: float, length: float, micros: float, edges: list[Edge] | None) -> None:
        self.end: Final = end
        self.speed: Final = speed
        self.length: Final = length
        self.micros: Final = micros
        # None on a plane. The list is shared, so it is never changed.
        self.edges: Final = edges
        # A leg between the same places at another speed.
        self.other: Leg | None = None
        # How often it has been driven to its end since its edges were last counted.
        self.uncounted: i64 = 0
