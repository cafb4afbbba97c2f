"""Travel times and lengths between places, each worked out once."""

from collections.abc import Collection
from typing import Any

from quaysim.delivery.routes import travel_micros
from quaysim.kernel.units import unit_micros
from quaysim.roads.layouts import Snapshot


class Legs:
    """Remembers what the roads have answered. A pickled copy starts afresh."""

    def __init__(self, roads: Snapshot) -> None:
        self.roads = roads
        self.unit = unit_micros(roads.time_unit)
        self._known: dict[Any, dict[tuple[Any, float], tuple[int, float]]] = {}

    def __reduce__(self) -> tuple[type, tuple[Snapshot]]:
        return Legs, (self.roads,)

    def between(self, start: Any, end: Any, speed: float) -> tuple[int, float]:
        """The microseconds, rounded up, and the length."""
        from_start = self._known.setdefault(start, {})
        leg = from_start.get((end, speed))
        if leg is None:
            way = self.roads.route(start, end, speed)
            leg = from_start[end, speed] = travel_micros(way, self.unit), way.length
        return leg

    def keep_only(self, places: Collection[Any]) -> None:
        """Forget the places that are done with, so that a long run's memory stays flat."""
        self._known = {start: legs for start, legs in self._known.items() if start in places}
        for start, legs in self._known.items():
            if len(legs) > 2 * len(places):
                self._known[start] = {key: leg for key, leg in legs.items() if key[0] in places}
