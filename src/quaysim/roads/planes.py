"""The two road models in which vehicles drive straight to where they are going."""

import math
from typing import Any

from quaysim.kernel.engine.ticks import Ticker
from quaysim.kernel.errors import located
from quaysim.roads.graphs.roadway import positive
from quaysim.roads.layouts import PlaneLayout
from quaysim.roads.model import RoadModel
from quaysim.roads.motion.plane import Plane
from quaysim.roads.motion.points import Point, as_point


class PlaneRoads(RoadModel):
    """A rectangle of `width` by `height`, with its lowest corner at `origin`, on which nothing blocks.

    Associated type: `RoadUser`. Provides: `RoadModel`. Needs: `TimeModel`.
    """

    radius = 0.0

    def __init__(
        self,
        width: float = 10,
        height: float = 10,
        *,
        origin: Any = (0, 0),
        max_speed: float | None = None,
        distance_unit: str = "km",
        speed_unit: str = "km/h",
    ) -> None:
        with located(type(self).__name__):
            low = as_point(origin)
            high = Point(low.x + positive("width", width), low.y + positive("height", height))
            limit = math.inf if max_speed is None or max_speed == math.inf else positive("max_speed", max_speed)
            self._plane = PlaneLayout(low, high, limit)
            super().__init__(self._plane, distance_unit, speed_unit)

    def bounds(self) -> tuple[Point, Point]:
        """The lowest and the highest corner."""
        return self._plane.low, self._plane.high

    def _make_space(self, ticker: Ticker, per_micro: float, snap: float) -> Plane:
        return Plane(ticker, per_micro, snap, *self.bounds(), self._plane.max_speed, self.radius)


class CollisionPlaneRoads(PlaneRoads):
    """A plane on which movers are discs of one `radius`, which stop when they touch. Nothing steers round.

    Associated type: `RoadUser`. Provides: `RoadModel`. Needs: `TimeModel`.
    """

    def __init__(self, width: float = 10, height: float = 10, *, radius: float = 0.1, **plane: Any) -> None:
        super().__init__(width, height, **plane)
        with located(type(self).__name__):
            self.radius = positive("radius", radius)

    def is_occupied(self, position: Any) -> bool:
        """Whether a mover's centre is closer than twice the radius, so that no mover can be added there."""
        point = self.position(position)
        return isinstance(self._core, Plane) and self._core.occupant(point) is not None
