"""Charts that a part carries in its figures, as plain data."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from quaysim.kernel.checks import check_kind, check_option, is_number
from quaysim.kernel.errors import ModelError

LayerKind = Literal["line", "steps", "points", "segments", "boxes"]
MOST_POINTS = 20_000
"""In all the layers of one chart."""


@dataclass(frozen=True, repr=False)
class ChartLayer:
    """Points of one kind, in one colour. Layers that have the same name share their colour and their legend entry.

    A "line" joins the points, "steps" holds each `y` until the next `x`, and "points" marks them. "segments" and
    "boxes" take the points two at a time, as the ends of a line or as opposite corners of a rectangle.
    """

    kind: LayerKind
    name: str
    x: Sequence[float]
    y: Sequence[float]
    labels: Sequence[str] = ()
    """A text for each point, segment or box, or none at all."""
    on_right: bool = False
    """Whether `y` is read off a second axis, on the right."""

    def __post_init__(self) -> None:
        check_kind("A layer's name", self.name, str, "text")
        where = f"The layer {self.name!r}"
        check_option(f"{where}: kind", self.kind, get_args(LayerKind))
        for axis in ("x", "y"):
            object.__setattr__(self, axis, finite_numbers(f"{where}: {axis}", getattr(self, axis)))
        object.__setattr__(self, "labels", tuple(map(str, self.labels)))
        object.__setattr__(self, "on_right", bool(self.on_right))
        each = 2 if self.kind in ("segments", "boxes") else 1
        if len(self.x) != len(self.y) or len(self.x) % each:
            pairs = ", two for each shape" * (each == 2)
            raise ModelError(f"{where} needs as many x as y{pairs}, but has {len(self.x):,} and {len(self.y):,}.")
        if self.labels and len(self.labels) * each != len(self.x):
            raise ModelError(f"{where} needs {len(self.x) // each:,} labels or none, not {len(self.labels):,}.")

    def __repr__(self) -> str:
        return f"ChartLayer({self.kind!r}, {self.name!r}, {len(self.x):,} points)"


@dataclass(frozen=True)
class ChartData:
    """A chart for `qs.Figures(charts=...)`. It is saved with the result, and drawn by `result.plot` and the report.

    A `qs.ChartRecorder` makes one as a run goes. What can be worked out at the end can be given directly:

        hours = [step / 4 for step in range(200)]
        tide = qs.ChartLayer("line", "Water", hours, [depth(hour) for hour in hours])
        passages = qs.ChartLayer("points", "Passages", [6.5, 19.0], [14.2, 15.1], labels=["Anna", "Berta"])
        qs.Figures("Bar", charts=[qs.ChartData("Tide", [tide, passages], y_title="Depth (m)")])
    """

    title: str
    layers: Sequence[ChartLayer]
    y_title: str = ""
    x_title: str = ""
    """Without one, `x` is the time of the run, in its time unit."""
    right_title: str = ""
    """That of the second axis."""
    caption: str = ""
    x_range: tuple[float, ...] = ()
    """The least and the greatest `x` to show. Without it, all is shown."""
    y_range: tuple[float, ...] = ()
    """The same for `y`, such as the two ends of a quay."""

    def __post_init__(self) -> None:
        for name in ("title", "y_title", "x_title", "right_title", "caption"):
            check_kind(f"A chart's {name}", getattr(self, name), str, "text")
        where = f"The chart {self.title!r}"
        check_kind(f"{where}: layers", self.layers, Iterable, "a list of qs.ChartLayer")
        object.__setattr__(self, "layers", tuple(self.layers))
        for layer in self.layers:
            check_kind(f"{where}: each layer", layer, ChartLayer, "a qs.ChartLayer")
        for name in ("x_range", "y_range"):
            object.__setattr__(self, name, ends := finite_numbers(f"{where}: {name}", getattr(self, name)))
            if len(ends) not in (0, 2):
                raise ModelError(f"{where}: {name} must be two numbers, not {ends!r:.200}.")
        if (points := sum(len(layer.x) for layer in self.layers)) > MOST_POINTS:
            raise ModelError(
                f"{where} has {points:,} points, but may have {MOST_POINTS:,}. A qs.ChartRecorder keeps it small."
            )


def finite_numbers(name: str, values: Any) -> tuple[float, ...]:
    check_kind(name, values, Iterable, "a list of numbers")
    listed = tuple(values)
    for value in listed:
        if not ((type(value) is float or is_number(value)) and math.isfinite(value)):
            raise ModelError(f"{name} takes finite numbers, not {value!r:.200}.")
    return tuple(map(float, listed))
