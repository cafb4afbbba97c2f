"""Points of the plane."""

import math
from collections.abc import Iterator, Mapping, Set
from typing import Any, Final, final

from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import ModelError


@final
class Point:
    """An immutable place in the plane, compared exactly."""

    def __init__(self, x: float, y: float) -> None:
        self.x: Final = float(x)
        self.y: Final = float(y)

    def distance_to(self, other: "Point") -> float:
        """The length of the straight line to another point."""
        across = other.x - self.x
        up = other.y - self.y
        return math.sqrt(across * across + up * up)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Point):
            return NotImplemented
        return self.x == other.x and self.y == other.y

    def __hash__(self) -> int:
        return hash((self.x, self.y))

    def __iter__(self) -> Iterator[float]:
        return iter([self.x, self.y])

    def __reduce__(self) -> tuple[Any, tuple[float, float]]:
        return Point, (self.x, self.y)

    def __repr__(self) -> str:
        return f"Point({self.x!r}, {self.y!r})"


def as_point(value: Any) -> Point:
    """`value`, which is a point or an (x, y) pair, as a point with finite coordinates."""
    if isinstance(value, Point):
        if _is_finite(value.x) and _is_finite(value.y):
            return value
    elif isinstance(value, tuple) or not isinstance(value, (str, bytes, Mapping, Set)):
        try:
            x, y = value
            if _is_finite(x) and _is_finite(y):
                return Point(float(x), float(y))
        except (TypeError, ValueError, OverflowError):
            pass
    raise ModelError(f"A point must be a Point or an (x, y) pair of finite numbers, not {value!r}.")


def _is_finite(value: Any) -> bool:
    return (isinstance(value, float) or is_number(value)) and math.isfinite(value)
