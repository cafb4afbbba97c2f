"""Checks on a range and a reliability."""

import math
from typing import Any

from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import ModelError


def checked_range(owner: object, value: Any) -> float:
    if value is None:
        return math.inf
    if is_number(value) and value >= 0:
        return float(value)
    raise ModelError(
        f"The range of a {type(owner).__name__} must be a distance of at least zero, or math.inf, not {value!r}."
    )


def checked_reliability(owner: object, value: Any) -> float:
    if is_number(value) and 0 <= value <= 1:
        return float(value)
    raise ModelError(f"The reliability of a {type(owner).__name__} must be a number from 0 to 1, not {value!r}.")
