"""Checks that turn what users and files give into plain immutable values."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, TypeVar, cast

from quaysim.kernel.checks import check_kind, is_number, whole_number
from quaysim.kernel.errors import ModelError

T = TypeVar("T")
Span = tuple[float, float | None]
"""A begin and an end in the problem's time unit. None is no end."""

_LARGEST = 1e18
_LARGEST_FLEET = 100_000


def settle(record: object, **values: object) -> None:
    """Replace fields of a frozen dataclass, from its `__post_init__`."""
    for name, value in values.items():
        object.__setattr__(record, name, value)


def number_field(name: str, value: Any, least: float = -_LARGEST) -> float:
    if not (is_number(value) and least <= value <= _LARGEST):
        bound = "" if least == -_LARGEST else f" of at least {least:g}"
        raise ModelError(f"{name} must be a finite number{bound}, not {value!r:.60}.")
    return int(value) if isinstance(value, Integral) else float(value)


def above_zero(name: str, value: Any) -> float:
    if not number_field(name, value) > 0:
        raise ModelError(f"{name} must be above zero, not {value!r}.")
    return number_field(name, value)


def of_type(name: str, value: Any, kind: type[T]) -> T:
    check_kind(name, value, kind, f"a {kind.__name__}")
    return cast(T, value)


def items(name: str, values: Any, count: int | None = None) -> tuple[Any, ...]:
    if isinstance(values, Iterable) and not isinstance(values, str | Mapping):
        listed = tuple(values)
        if count in (None, len(listed)):
            return listed
    raise ModelError(f"{name} must be a list{f' of {count} values' if count else ''}, not {values!r:.60}.")


def span(name: str, value: Any) -> Span:
    begin, end = items(name, value, 2)
    begin = number_field(f"The begin of {name}", begin, 0)
    if end is None or end == float("inf"):
        return begin, None
    if number_field(f"The end of {name}", end) < begin:
        raise ModelError(f"{name} cannot end at {end}, before it begins at {begin}.")
    return begin, number_field(name, end)


def point(name: str, value: Any) -> tuple[float, float]:
    x, y = items(name, value, 2)
    return number_field(name, x), number_field(name, y)


def place_field(name: str, value: Any) -> Any:
    """A pair of coordinates, or a node's id: text, a number, or a tuple of those."""
    if isinstance(value, str):
        return value
    return (
        number_field(name, value) if is_number(value) else tuple(place_field(name, part) for part in items(name, value))
    )


def fleet_size(vehicles: float) -> int:
    return whole_number("vehicles", vehicles, least=1, most=_LARGEST_FLEET)
