"""The shape of the roads without the objects on them: enough to find routes and travel times."""

import math
from dataclasses import dataclass
from typing import Any

from numpy.random import Generator

from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import ModelError
from quaysim.roads.graphs.graph import Graph
from quaysim.roads.motion.places import GraphPoint, Spot, edges_between, find_spot, measure_way, stop_of
from quaysim.roads.motion.plane import point_within, random_point
from quaysim.roads.motion.points import Point


@dataclass(frozen=True)
class Way:
    """A route between two positions."""

    points: list[Any]
    """The waypoints, with both ends. It can be given to `follow_path`."""
    length: float
    time: float | None
    """In the simulator's time unit, or None if no speed was given."""


class RoadLayout:
    def way(self, start: Any, end: Any, speed: float) -> tuple[list[Any], float, float]:
        """The waypoints, the length, and the sum of length over speed."""
        raise NotImplementedError

    def position(self, position: Any) -> Any:
        """A position in any of its forms, in the form that the road model reports."""
        raise NotImplementedError

    def random_position(self, rng: Generator) -> Any:
        raise NotImplementedError

    def frozen(self) -> "RoadLayout":
        return self

    def route(self, start: Any, end: Any, speed: float | None, time_scale: float) -> Way:
        if speed is not None and not (is_number(speed) and speed > 0):
            raise ModelError(f"A travel time needs a speed above zero, not {speed!r}.")
        points, length, time = self.way(start, end, math.inf if speed is None else float(speed))
        return Way(points, length, None if speed is None else time * time_scale)


@dataclass(frozen=True)
class PlaneLayout(RoadLayout):
    low: Point
    high: Point
    max_speed: float

    def way(self, start: Any, end: Any, speed: float) -> tuple[list[Any], float, float]:
        a, b = self.position(start), self.position(end)
        length = a.distance_to(b)
        return [a, b], length, length / min(speed, self.max_speed)

    def position(self, position: Any) -> Point:
        return point_within(position, self.low, self.high)

    def random_position(self, rng: Generator) -> Point:
        return random_point(self.low, self.high, rng)


@dataclass(frozen=True)
class GraphLayout(RoadLayout):
    graph: Graph
    route_by: str

    def way(self, start: Any, end: Any, speed: float) -> tuple[list[Any], float, float]:
        a, b = find_spot(self.graph, start), find_spot(self.graph, end)
        if a.is_at(b):
            return [a.public()], 0.0, 0.0
        if speed == math.inf and self.route_by not in ("length", "direct"):
            raise ModelError("These roads route by time, so a route needs a speed. Give speed=.")
        edges = edges_between(self.graph, a, b, self.route_by, speed)
        between = [Spot(edge.end, None, 0.0).public() for edge in edges[:-1]]
        return [a.public(), *between, b.public()], *measure_way(edges, 0, a.offset, stop_of(b), speed)

    def position(self, position: Any) -> GraphPoint:
        return find_spot(self.graph, position).public()

    def random_position(self, rng: Generator) -> GraphPoint:
        return self.position(self.graph.random_node(rng))

    def frozen(self) -> RoadLayout:
        return GraphLayout(self.graph.frozen(), self.route_by)


@dataclass(frozen=True)
class RoadSnapshot:
    """The roads at one moment, for a solver to plan on. Later moves and edits do not show in it."""

    time: float
    time_unit: str
    distance_unit: str
    speed_unit: str
    positions: tuple[Any, ...]
    """Where each of `roads.objects()` was."""
    layout: RoadLayout
    time_scale: float

    def route(self, start: Any, end: Any, speed: float | None = None) -> Way:
        """The way that a mover would take between two positions."""
        return self.layout.route(start, end, speed, self.time_scale)
