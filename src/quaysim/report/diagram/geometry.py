"""Positions in a diagram, in pixels from its top left corner."""

from typing import NamedTuple

Point = tuple[float, float]

MARGIN = 8


class Place(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height


class Placement(NamedTuple):
    width: float
    height: float
    boxes: dict[str, Place]
    curves: dict[str, list[Point]]
    """For each wire, the control points of its Bézier curves and then the tip of its arrow."""
