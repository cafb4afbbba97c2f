"""Cuts a diagram that is too large for one printed page into several."""

import math

# In the diagram's pixels. A4 holds this much at the size at which the smallest text is 7 points high.
_WIDTH, _HEIGHT = 800, 1000
# So that a box that one sheet cuts is whole on the next.
_SHARED_WIDTH, _SHARED_HEIGHT = 260, 60


def print_sheets(width: float, height: float) -> list[tuple[float, float, float, float]]:
    """The left, top, width and height of each sheet, column by column. There are none if it fits on one."""
    columns, rows = _spans(width, _WIDTH, _SHARED_WIDTH), _spans(height, _HEIGHT, _SHARED_HEIGHT)
    sheets = [(left, top, across, down) for left, across in columns for top, down in rows]
    return sheets if sheets[1:] else []


def _spans(length: float, most: float, shared: float) -> list[tuple[float, float]]:
    count = max(math.ceil((length - shared) / (most - shared)), 1)
    step = (length - shared) / count
    return [(index * step, step + shared) for index in range(count)]
