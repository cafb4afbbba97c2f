"""Time units, and durations and dates as people write them."""

import math
import re
from datetime import UTC, date, datetime, timedelta
from fractions import Fraction
from functools import lru_cache
from numbers import Real
from typing import Any, Final, TypeAlias

from quaysim.kernel.errors import ModelError

Duration: TypeAlias = float | str | timedelta
Moment: TypeAlias = Duration | date

MICROSECOND: Final = timedelta(microseconds=1)
# About 18,000 years. It leaves room to add a duration and a priority without leaving 64 bits.
END_OF_TIME: Final = 2**59 - 1
DEFAULT_START: Final = datetime(2024, 1, 1)  # a Monday
WEEKDAYS: Final = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
UNIX_EPOCH: Final = datetime(1970, 1, 1, tzinfo=UTC)

_SECOND = 1_000_000
_DAY = 86_400 * _SECOND
_MICROS = {
    "us": 1,
    "ms": 1_000,
    "s": _SECOND,
    "min": 60 * _SECOND,
    "h": 3_600 * _SECOND,
    "d": _DAY,
    "w": 7 * _DAY,
    "y": 365 * _DAY,
}
# A lone "m" is left out: it could mean minutes or months.
_NAMES = {
    "us": "µs microsecond",
    "ms": "millisecond",
    "s": "sec second",
    "min": "min minute",
    "h": "hr hour",
    "d": "day",
    "w": "wk week",
    "y": "yr year",
}
_SYMBOLS = {symbol: symbol for symbol in _MICROS} | {
    name + plural: symbol for symbol, names in _NAMES.items() for name in names.split() for plural in ("", "s")
}
_LONGEST_TEXT = 200
_NUMBER = r"(?:\d[\d_]*(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,3})?"
_TERM = re.compile(rf"\s*({_NUMBER})\s*([^\W\d_]+)\s*")
_DATE = re.compile(r"\s*\d{4}-\d\d-\d\d")


def unit_symbol(name: object) -> str:
    """The short form of a time unit, such as "min" for "minutes"."""
    if isinstance(name, str) and (symbol := _SYMBOLS.get(name.strip().lower())):
        return symbol
    raise ModelError(f"{name!r} is not a time unit. Use one of {', '.join(_MICROS)}.")


def unit_micros(name: str) -> int:
    """The microseconds in one time unit."""
    return _MICROS[unit_symbol(name)]


@lru_cache(maxsize=1024)
def parse_duration(text: str) -> float | timedelta:
    """Read text such as "1h30min". A bare number stays a number, as its unit is the simulator's."""
    if len(text) > _LONGEST_TEXT:
        raise ModelError(f"a duration has at most {_LONGEST_TEXT} characters, but this one has {len(text):,}.")
    body = text.strip()
    sign = -1 if body.startswith("-") else 1
    body = body.removeprefix("-")
    if re.fullmatch(_NUMBER, body):
        return sign * float(body.replace("_", ""))
    terms = list(_TERM.finditer(body))
    if not terms or sum(len(term[0]) for term in terms) != len(body):
        raise ModelError(f'{text!r} is not a duration. Write a number and a unit, as in "6 min" or "1h30min".')
    micros = sum(Fraction(term[1].replace("_", "")) * unit_micros(term[2]) for term in terms)
    if micros > END_OF_TIME:
        raise _too_long(text)
    return sign * round(micros) * MICROSECOND


def as_quantity(value: Any) -> float | timedelta:
    """A duration as a plain number or a timedelta, of either sign."""
    if isinstance(value, str):
        return parse_duration(value)
    if isinstance(value, timedelta):
        return value
    if getattr(getattr(value, "dtype", None), "kind", "") == "m":  # NumPy's timedelta64 also passes as an integer
        return as_quantity(value.astype("timedelta64[us]").item())
    if isinstance(value, Real) and not isinstance(value, bool):
        if value != value:
            raise ModelError("NaN is not a number that can be used. Look for a missing value or a division by zero.")
        return value  # type: ignore[return-value]
    raise ModelError(f'{value!r} is not a duration. Give a number, a timedelta or text such as "6 min".')


def to_micros(value: Any, unit: int) -> int:
    """A duration in whole microseconds. A bare number counts units of `unit` microseconds."""
    quantity = as_quantity(value)
    if isinstance(quantity, timedelta):
        micros: float = quantity // MICROSECOND
    else:
        # NumPy's integers would wrap round when multiplied.
        micros = (int(quantity) if hasattr(quantity, "__index__") else float(quantity)) * unit
    if micros < 0:
        shown = f"-{-quantity}" if isinstance(value, timedelta) else str(value)
        raise ModelError(f"a time cannot be negative, but this one is {shown}.")
    if micros > END_OF_TIME:
        raise _too_long(value)
    return micros if isinstance(micros, int) else math.floor(micros + 0.5)


def _too_long(value: object) -> ModelError:
    return ModelError(f"{value!r} is beyond the clock's range of 18,000 years. Use a shorter time.")


def unix_unit(least: float, most: float) -> float | None:
    """The microseconds in the unit, from s to ns, in which these numbers would be Unix times from 2000 to 2099."""
    units = (1e6, 1e3, 1.0, 1e-3)
    return next((unit for unit in units if least * unit >= 946_684_800e6 and most * unit < 4_102_444_800e6), None)


def as_date(value: Any) -> datetime | None:
    """`value` as a datetime if it is a date or ISO text for one, else None. It keeps its offset."""
    if isinstance(value, str) and _DATE.match(value):
        try:
            value = datetime.fromisoformat(value.strip())
        except ValueError as error:
            raise ModelError(f'{value!r} is not a date ({error}). Write it as in "2021-03-01 06:00".') from None
    elif getattr(getattr(value, "dtype", None), "kind", "") == "M":
        value = value.astype("datetime64[us]").item()
    if isinstance(value, datetime):
        return value if value == value else None  # pandas' missing date differs from itself
    return datetime(value.year, value.month, value.day) if isinstance(value, date) else None
