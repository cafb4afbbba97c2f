"""Travel times and lengths between places, each worked out once."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from quaysim.delivery.engine.travel import AskedRuler, Ruler, StraightRuler
from quaysim.delivery.routes import travel_micros
from quaysim.kernel.time.units import unit_micros
from quaysim.roads.layouts import PlaneLayout, RoadSnapshot

# Straight lines are soon worked out again, so they may not take memory that grows with the square of the places.
_MOST_STRAIGHT_LEGS_FROM_A_PLACE = 250


class Legs:
    """Remembers what the roads have answered. A pickled copy starts afresh."""

    def __init__(self, roads: RoadSnapshot) -> None:
        self.roads = roads
        self.unit = unit_micros(roads.time_unit)
        self._most_from_a_place = (
            _MOST_STRAIGHT_LEGS_FROM_A_PLACE if isinstance(roads.layout, PlaneLayout) else math.inf
        )
        self._known: dict[Any, dict[tuple[Any, float], tuple[int, float]]] = {}

    def __reduce__(self) -> tuple[type, tuple[RoadSnapshot]]:
        return Legs, (self.roads,)

    def between(self, start: Any, end: Any, speed: float) -> tuple[int, float]:
        """The microseconds, rounded up, and the length."""
        from_start = self._known.setdefault(start, {})
        leg = from_start.get((end, speed))
        if leg is None:
            way = self.roads.route(start, end, speed)
            leg = travel_micros(way, self.unit), way.length
            if len(from_start) < self._most_from_a_place:
                from_start[end, speed] = leg
        return leg

    def ruler(self, places: Sequence[Any], speed: float) -> Ruler:
        """Gives the times of `between` by the numbers of the places."""
        layout = self.roads.layout
        if isinstance(layout, PlaneLayout) and speed > 0:
            points = [layout.position(place) for place in places]
            return StraightRuler(points, float(min(speed, layout.max_speed)), self.roads.time_scale, self.unit)
        return AskedRuler(lambda start, end: self.between(places[start], places[end], speed)[0])

    def tables(self, places: Sequence[Any], speed: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The microseconds and the lengths from each place to each."""
        numbers, layout = range(len(places)), self.roads.layout
        micros, lengths = np.empty((2, len(places), len(places)))
        measure = self.ruler(places, speed).micros
        for start in numbers:
            micros[start] = [measure(start, end) for end in numbers]
        if isinstance(layout, PlaneLayout):
            points = [layout.position(place) for place in places]
            for start, point in enumerate(points):
                lengths[start] = list(map(point.distance_to, points))
        else:
            for start, place in enumerate(places):
                lengths[start] = [self.between(place, end, speed)[1] for end in places]
        return micros, lengths

    def keep_only(self, places: Collection[Any]) -> None:
        """Forget the places that are done with, so that a long run's memory stays flat."""
        self._known = {start: legs for start, legs in self._known.items() if start in places}
        for start, legs in self._known.items():
            if len(legs) > 2 * len(places):
                self._known[start] = {key: leg for key, leg in legs.items() if key[0] in places}
