"""The microseconds that it takes to travel between numbered places at one speed. Compiled."""

import math
from collections.abc import Callable
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.kernel.engine.backlog import zeros
from quaysim.roads.motion.points import Point

# A larger table does not fit the processor's cache, so a straight line is then quicker to work out again.
_MOST_STRAIGHT_PLACES_KEPT: Final[i64] = 500


def whole_micros(micros: float) -> int:
    """Rounded up. The error of the float must not count as one more microsecond."""
    if 0.0 <= micros < 1e15:
        whole = i64(micros)
        if micros - float(whole) > 0.001:  # `round` is slow, and would change nothing
            return int(whole + 1)
    return math.ceil(round(micros, 3))


class Ruler:
    def micros(self, start: i64, end: i64) -> i64:
        raise NotImplementedError


@final
class AskedRuler(Ruler):
    def __init__(self, ask: Callable[[int, int], int]) -> None:
        self._ask: Final = ask

    def micros(self, start: i64, end: i64) -> i64:
        return self._ask(start, end)


@final
class StraightRuler(Ruler):
    """`time_scale` turns length over speed into time units, of `unit` microseconds each."""

    def __init__(self, points: list[Point], speed: float, time_scale: float, unit: int) -> None:
        self._points: Final = vec[Point](points)
        self._speed: Final = speed
        self._time_scale: Final = time_scale
        self._unit: Final = float(unit)

    def micros(self, start: i64, end: i64) -> i64:
        length = self._points[start].distance_to(self._points[end])
        return whole_micros(length / self._speed * self._time_scale * self._unit)


@final
class TravelTimes:
    """Each time is measured when it is first needed."""

    def __init__(self, places: i64, ruler: Ruler) -> None:
        self._ruler: Final = ruler
        is_kept = places <= _MOST_STRAIGHT_PLACES_KEPT or not isinstance(ruler, StraightRuler)
        self._width: Final[i64] = places if is_kept else 0
        # Zero stands for unknown, so each time is kept plus one.
        self._table: Final[vec[i64]] = zeros(self._width * self._width)

    def between(self, start: i64, end: i64) -> i64:
        if self._width == 0:
            return self._ruler.micros(start, end)
        cell = start * self._width + end
        known = self._table[cell]
        if known == 0:
            known = self._ruler.micros(start, end) + 1
            self._table[cell] = known
        return known - 1
