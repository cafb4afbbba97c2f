"""Positions in a diagram, in pixels from its top left corner."""

from typing import NamedTuple

from quaysim.scene.live import XY

MARGIN = 8


class Bounds(NamedTuple):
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
    boxes: dict[str, Bounds]
    curves: dict[str, list[XY]]
    """For each wire, the control points of its Bézier curves and then the tip of its arrow."""
