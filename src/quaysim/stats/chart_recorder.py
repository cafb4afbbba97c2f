"""Gathers a chart during a run, in memory that does not grow with the run."""

import math
from bisect import bisect_left, bisect_right
from collections import deque
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

from quaysim.kernel.checks import is_number, whole_number
from quaysim.kernel.errors import ModelError
from quaysim.stats.chart_data import MOST_POINTS, ChartData, ChartLayer, LayerKind, finite_numbers

_MOST_SHAPES = MOST_POINTS // 4
_MOST_LINES = 100
_POINTS_OF_A_LINE = 1000
_X, _Y = itemgetter(0), itemgetter(1)


class _Shape(NamedTuple):
    kind: LayerKind
    name: str
    x: tuple[float, ...]
    y: tuple[float, ...]
    label: str


class ChartRecorder:
    """Makes a `qs.ChartData` that stays small however long the run is. `x` is usually the time.

    `sim.chart` gives one that shows in the result. A model of your own keeps one, and reports its `chart()`:

        plan = qs.ChartRecorder("Berth plan", "Position (m)", y_range=(0, 1200), span=14 * 24)
        plan.box("Feeders", (berthed, sailed), (bow, stern), label="Anna")
        qs.Figures("Quay", charts=[plan.chart()])

        power = qs.ChartRecorder("Batteries", "Charge (%)", right_title="Load (kW)")
        power.line("Mean charge", now, 82.5)
        power.step("Grid", now, 600, on_right=True)

    A long line is thinned, and keeps its peaks and troughs. Of marks, segments and boxes the latest `most` are kept,
    and once some have gone, the chart shows only the range of `x` in which none is missing. With `span`, it shows only
    so much of `x`, up to the latest. The other arguments are those of `qs.ChartData`.
    """

    def __init__(
        self,
        title: str,
        y_title: str = "",
        *,
        x_title: str = "",
        right_title: str = "",
        caption: str = "",
        y_range: tuple[float, ...] = (),
        span: float | None = None,
        most: int = 300,
    ) -> None:
        self._empty = ChartData(title, (), y_title, x_title, right_title, caption, y_range=y_range)
        self._where = f"The chart {title!r}"
        if not (span is None or (is_number(span) and span > 0)):
            raise ModelError(f"{self._where}: span must be a number above zero, not {span!r}.")
        self._span = math.inf if span is None else span
        self._most = whole_number(f"{self._where}: most", most, least=1, most=_MOST_SHAPES)
        self._lines: dict[tuple[LayerKind, str, bool], list[tuple[float, float]]] = {}
        self._room = _POINTS_OF_A_LINE
        self._shapes: deque[_Shape] = deque()
        self._latest = self._whole_from = -math.inf
        self._chart: ChartData | None = None

    def line(self, name: str, x: float, y: float, *, on_right: bool = False) -> None:
        """Draw the line of this name straight on to a point."""
        self._extend("line", name, x, y, on_right)

    def step(self, name: str, x: float, y: float, *, on_right: bool = False) -> None:
        """Have the line of this name jump to `y` at `x`, and stay there."""
        self._extend("steps", name, x, y, on_right)

    def mark(self, name: str, x: float, y: float, label: str = "") -> None:
        """Mark one point. `name` says which colour and legend entry it has."""
        self._add("points", name, (x,), (y,), label)

    def segment(self, name: str, x: tuple[float, float], y: tuple[float, float], label: str = "") -> None:
        """A straight line from `x[0], y[0]` to `x[1], y[1]`, such as a ship's way along a fairway."""
        self._add("segments", name, x, y, label)

    def box(self, name: str, x: tuple[float, float], y: tuple[float, float], label: str = "") -> None:
        """A rectangle between two values of `x` and two of `y`, such as a ship at its berth."""
        self._add("boxes", name, x, y, label)

    def chart(self) -> ChartData:
        """All that it has now. What is added later does not change it."""
        if self._chart is None:
            start = max(self._whole_from, self._latest - self._span)
            layers = [*self._shape_layers(start), *self._line_layers(start)]
            is_cut = self._whole_from > -math.inf or any(min(layer.x) < start for layer in layers)
            ends = (start, self._latest) if is_cut and start < self._latest else ()
            self._chart = replace(self._empty, layers=tuple(layers), x_range=ends)
        return self._chart

    def _extend(self, kind: LayerKind, name: str, x: float, y: float, on_right: bool) -> None:
        x, y = finite_numbers(self._where, (x, y))
        points = self._lines.get((kind, name, on_right))
        if points is None:
            if len(self._lines) == _MOST_LINES:
                raise ModelError(f"{self._where} can have {_MOST_LINES} lines, and {name!r} is one more. Split it.")
            points = self._lines[kind, name, on_right] = []
            self._room = min(_POINTS_OF_A_LINE, MOST_POINTS // 2 // len(self._lines) - 1)
        elif x < points[-1][0]:
            raise ModelError(f"{self._where}: {name!r} has come to x = {points[-1][0]:g}, and cannot go back to {x:g}.")
        points.append((x, y))
        self._latest, self._chart = max(self._latest, x), None
        if len(points) > 2 * self._room:
            points[:] = self._kept(points, self._latest - self._span)

    def _kept(self, points: list[tuple[float, float]], start: float) -> list[tuple[float, float]]:
        """The line from its last point before `start`, thinned to the room that it has."""
        points = points[max(bisect_left(points, start, key=_X) - 1, 0) :]
        return points if len(points) <= self._room else _extremes(points, self._room // 2 - 1)

    def _add(self, kind: LayerKind, name: str, x: tuple[float, ...], y: tuple[float, ...], label: str) -> None:
        x, y = finite_numbers(f"{self._where}: x", x), finite_numbers(f"{self._where}: y", y)
        if kind != "points" and not len(x) == len(y) == 2:
            raise ModelError(f"{self._where}: x and y must each be a pair of numbers, not {x} and {y}.")
        self._shapes.append(_Shape(kind, name, x, y, label))
        self._latest, self._chart = max(self._latest, *x), None
        if len(self._shapes) > self._most:
            self._whole_from = max(self._whole_from, *self._shapes.popleft().x)

    def _shape_layers(self, start: float) -> list[ChartLayer]:
        groups: dict[tuple[LayerKind, str], list[_Shape]] = {}
        for shape in self._shapes:
            if max(shape.x) >= start:
                groups.setdefault((shape.kind, shape.name), []).append(shape)
        return [
            ChartLayer(
                kind,
                name,
                tuple(x for shape in shapes for x in shape.x),
                tuple(y for shape in shapes for y in shape.y),
                tuple(shape.label for shape in shapes) if any(shape.label for shape in shapes) else (),
            )
            for (kind, name), shapes in groups.items()
        ]

    def _line_layers(self, start: float) -> list[ChartLayer]:
        layers = []
        for (kind, name, on_right), every in self._lines.items():
            points = self._kept(every, start)
            if kind == "steps" and points[-1][0] < self._latest:
                points = [*points, (self._latest, points[-1][1])]
            layers.append(ChartLayer(kind, name, tuple(map(_X, points)), tuple(map(_Y, points)), on_right=on_right))
        return layers


def _extremes(points: list[tuple[float, float]], spans: int) -> list[tuple[float, float]]:
    """The two ends, and the lowest and the highest point in each of so many equal spans of x."""
    first, last = points[0][0], points[-1][0]
    kept, start = {0, len(points) - 1}, 0
    for span in range(1, spans + 1):
        end = bisect_right(points, first + (last - first) * span / spans, key=_X) if span < spans else len(points)
        if heights := [y for _, y in points[start:end]]:
            kept |= {start + heights.index(min(heights)), start + heights.index(max(heights))}
        start = end
    return [points[index] for index in sorted(kept)]
