"""Checks on what users give to parcels and containers."""

from typing import Any

from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.units import Duration
from quaysim.kernel.time.windows import TimeWindow

Window = TimeWindow | tuple[Duration, Duration]


def as_window(name: str, value: object) -> TimeWindow:
    if isinstance(value, TimeWindow):
        return value
    if isinstance(value, tuple | list) and len(value) == 2:
        return TimeWindow(*value)
    raise ModelError(f"{name} must be a qs.TimeWindow or a (begin, end) pair, not {value!r}.")


def amount(name: str, value: Any) -> float:
    if not (is_number(value) and value >= 0):
        raise ModelError(f"{name} must be a number of at least zero, not {value!r}.")
    return float(value)


def set_given(entity: object, **values: object) -> None:
    """Set the attributes that are not None, so that a subclass's class attributes stand for the rest."""
    for name, value in values.items():
        if value is not None:
            setattr(entity, name, value)
