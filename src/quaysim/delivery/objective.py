"""What a day's routes are judged by."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import ModelError


class Objective(NamedTuple):
    hard_windows: bool = False
    weights: tuple[float, ...] = (1.0, 1.0, 1.0)
    """Of driving time, tardiness and overtime."""
    rejection_cost: float | None = None
    """In weighted minutes."""


def checked_weights(weights: Any) -> tuple[float, ...]:
    listed = tuple(weights) if isinstance(weights, Iterable) else ()
    if len(listed) != 3 or not all(is_number(weight) and 0 <= weight <= 1e18 for weight in listed):
        raise ModelError(
            f"weights must be 3 numbers of at least 0, for driving, tardiness and overtime, not {weights!r:.60}."
        )
    return tuple(map(float, listed))
