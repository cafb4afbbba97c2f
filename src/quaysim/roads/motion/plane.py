"""Straight driving on a rectangle, with and without collisions."""

import math
from typing import Any, Final, final

from quaysim.kernel.engine.ticks import Ticker
from quaysim.kernel.errors import ModelError
from quaysim.roads.motion.bodies import Body
from quaysim.roads.motion.legs import Leg, Place
from quaysim.roads.motion.points import Point, as_point
from quaysim.roads.motion.space import Space

# Discs that have stopped against each other may overlap by a rounding error.
_TOUCHING: Final = 1.0 - 1e-9


@final
class Plane(Space):
    def __init__(
        self, ticker: Ticker, per_micro: float, snap: float, low: Point, high: Point, max_speed: float, radius: float
    ) -> None:
        super().__init__(ticker, per_micro, snap)
        self._low: Final = low
        self._high: Final = high
        self._max_speed: Final = max_speed
        self._apart: Final = 2.0 * radius
        self.has_collisions = self.is_indexed = radius > 0.0

    def locate(self, body: Body, position: object) -> None:
        point = point_within(position, self._low, self._high)
        if self.has_collisions and body.is_mover and self.occupant(point) is not None:
            raise ModelError(f"{point} is occupied by another mover. Choose a place for which is_occupied() is False.")
        body.x, body.y = point.x, point.y

    def occupant(self, point: Point) -> Body | None:
        apart = self._apart
        for i in range(self.cells.search(point.x - apart, point.y - apart, point.x + apart, point.y + apart)):
            other = self.bodies[self.cells.found[i]]
            if other.is_mover and math.hypot(other.x - point.x, other.y - point.y) < apart * _TOUCHING:
                return other
        return None

    def position_of(self, body: Body) -> object:
        return Point(body.x, body.y)

    def aim(self, body: Body, position: object) -> None:
        point = point_within(position, self._low, self._high)
        body.destination, body.goal_x, body.goal_y = point, point.x, point.y

    def place(self, position: object) -> Place:
        point = point_within(position, self._low, self._high)
        return Place(point, point, None)

    def leg(self, start: Place, end: Place, speed: float) -> Leg:
        length = as_point(start.point).distance_to(as_point(end.point))
        return Leg(end, speed, length, self._time_for(length, speed), None)

    def aim_along(self, body: Body, leg: Leg) -> None:
        self.aim(body, leg.end.point)

    def check_path(self, body: Body, path: Any) -> None:
        for waypoint in path:
            point_within(self.resolved(waypoint), self._low, self._high)

    def advance(self, body: Body, budget: float) -> float:
        across, up = body.goal_x - body.x, body.goal_y - body.y
        away = math.sqrt(across * across + up * up)
        speed = min(body.speed, self._max_speed) * self.per_micro
        if away == 0.0:
            return self._arrive(body, 0.0)
        body.has_arrived = False
        if speed == 0.0:
            return 0.0
        reach = speed * budget
        if away - reach <= self.snap and budget > 0.0:
            reach = away
        if self.has_collisions:
            room = self._room(body, across / away, up / away, reach)
            reach = reach if reach - room <= self._apart * (1.0 - _TOUCHING) / 2.0 and reach == away else room
        body.distance += reach
        if reach == away:
            return self._arrive(body, min(away / speed, budget))
        body.x += across * (reach / away)
        body.y += up * (reach / away)
        return budget

    def time_to_go(self, body: Body) -> float:
        return self._time_for(math.hypot(body.goal_x - body.x, body.goal_y - body.y), body.speed)

    def _time_for(self, away: float, top_speed: float) -> float:
        speed = min(top_speed, self._max_speed) * self.per_micro
        return 0.0 if away == 0.0 else away / speed if speed > 0.0 else math.inf

    def _arrive(self, body: Body, used: float) -> float:
        body.x, body.y, body.has_arrived = body.goal_x, body.goal_y, True
        self.reached = [body.destination]
        return used

    def _room(self, body: Body, east: float, north: float, reach: float) -> float:
        """How far, up to `reach`, the disc can go in this direction before it touches another."""
        apart, x, y = self._apart, body.x, body.y
        end_x, end_y = x + east * reach, y + north * reach
        count = self.cells.search(
            min(x, end_x) - apart, min(y, end_y) - apart, max(x, end_x) + apart, max(y, end_y) + apart
        )
        cells, body.blocker = self.cells, None
        for i in range(count):
            slot = cells.found[i]
            to_x, to_y = cells.xs[slot] - x, cells.ys[slot] - y
            ahead = to_x * east + to_y * north
            aside = abs(to_x * north - to_y * east)
            if ahead > 0.0 and aside < apart * _TOUCHING and slot != body.slot and self.bodies[slot].is_mover:
                free = max(ahead - math.sqrt(apart * apart - aside * aside), 0.0)
                if free < reach:
                    reach, body.blocker = free, self.bodies[slot]
        return reach


def random_point(low: Point, high: Point, rng: Any) -> Point:
    draw = rng.random
    across, up = float(draw()), float(draw())
    return Point(low.x + (high.x - low.x) * across, low.y + (high.y - low.y) * up)


def point_within(position: object, low: Point, high: Point) -> Point:
    point = position if isinstance(position, Point) else as_point(position)
    if not (low.x <= point.x <= high.x and low.y <= point.y <= high.y):
        raise ModelError(f"{point} lies outside the plane, which runs from {low} to {high}.")
    return point
