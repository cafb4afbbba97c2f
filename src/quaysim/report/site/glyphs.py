"""What a site plan is drawn from. All is in metres, with y to the north."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from quaysim.scene.live import XY, Details


class Pose(NamedTuple):
    """A place and a direction, from which `u` counts forwards and `v` to the left."""

    x: float = 0.0
    y: float = 0.0
    angle: float = 0.0

    def point(self, u: float, v: float) -> XY:
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        return self.x + u * cos - v * sin, self.y + u * sin + v * cos

    def moved(self, u: float, v: float, turn: float = 0.0) -> "Pose":
        return Pose(*self.point(u, v), self.angle + turn)

    def local(self, point: XY) -> XY:
        return Pose(0, 0, -self.angle).point(point[0] - self.x, point[1] - self.y)

    @property
    def left(self) -> XY:
        return Pose(0, 0, self.angle).point(0, 1)


class Stroke(NamedTuple):
    """An SVG path, in the colour `--site-INK` of assets/site.css."""

    d: str
    ink: str
    width: float = 0
    """Of its line, in pixels. With 0, it is filled."""
    opacity: float = 1
    is_dashed: bool = False


class Label(NamedTuple):
    """Text keeps its size at any zoom, so it is left out while it would be wider than its `room`."""

    texts: Sequence[str]
    """Ways to say it, of which the first that fits is shown."""
    at: XY
    room: float
    side: XY = (0.0, 0.0)
    """The direction in which it stands off from `at`."""
    is_minor: bool = False


class Glyph(NamedTuple):
    """One thing on the plan. Its strokes count from its pose, and the first is its outline."""

    key: str
    pose: Pose
    strokes: Sequence[Stroke]
    labels: Sequence[Label] = ()
    name: str = ""
    """With none, it is scenery and cannot be asked about."""
    details: Details = Details()
    path: str = ""
    legend: tuple[str, str, str] | None = None
    """The heading, the word and the ink under which it is counted."""
    is_raised: bool = False
    """Whether it is drawn over the roads and the vehicles."""


def line(points: Iterable[XY]) -> str:
    return "M" + " ".join(f"{round(x, 1):.10g},{round(y, 1):.10g}" for x, y in points)


def polygon(points: Iterable[XY]) -> str:
    return line(points) + "z"


def corners(left: float, bottom: float, right: float, top: float) -> list[XY]:
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


@lru_cache(maxsize=1024)
def rectangle(left: float, bottom: float, right: float, top: float) -> str:
    return polygon(corners(left, bottom, right, top))


@lru_cache(maxsize=256)
def rungs(first: float, step: float, number: int, bottom: float, top: float) -> str:
    """Lines across, at even steps."""
    return "".join(line([(first + step * index, bottom), (first + step * index, top)]) for index in range(number))


def circle(radius: float) -> str:
    arc = f"A{radius:.1f},{radius:.1f} 0 1 0"
    return f"M{-radius:.1f},0{arc} {radius:.1f},0{arc} {-radius:.1f},0z"


def bounds(points: Iterable[XY]) -> tuple[float, float, float, float]:
    """Left, bottom, right and top."""
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def share(amount: float, whole: float = 1) -> float:
    return min(max(amount / whole, 0), 1) if whole else 0
