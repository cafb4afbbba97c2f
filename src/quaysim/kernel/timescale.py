"""Conversion between the times that users write and the clock's microseconds. Compiled."""

from datetime import datetime
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.errors import ModelError
from quaysim.kernel.units import DEFAULT_START, MICROSECOND, as_date, to_micros, unit_micros, unit_symbol

# Floats below this many microseconds need no closer look.
_PLAINLY_IN_RANGE: Final = 5e17


@final
class Timescale:
    """A time unit and the date of time 0."""

    def __init__(self, unit: Any) -> None:
        self.symbol: Final = unit_symbol(unit)
        self.unit: Final[i64] = unit_micros(unit)
        self.start: datetime = DEFAULT_START

    def duration(self, value: Any) -> i64:
        if isinstance(value, float):
            micros = value * float(self.unit)
            if 0.0 <= micros < _PLAINLY_IN_RANGE:
                return i64(micros + 0.5)
        return to_micros(value, self.unit)

    def moment(self, value: Any) -> i64:
        """The clock's reading at a date, or at a duration after time 0."""
        plain = type(value) is datetime and value.tzinfo is None
        when = value if plain else None if isinstance(value, float) else as_date(value)
        if when is None:
            return self.duration(value)
        micros: i64 = (when - self.start) // MICROSECOND
        if micros < 0:
            raise ModelError(f"{when} is before the simulation starts, at {self.start}. Give an earlier start=.")
        return micros

    def number(self, micros: i64) -> float:
        """A time in the unit that users read."""
        return int(micros) / int(self.unit)

    def describe(self, micros: i64) -> str:
        return f"{self.number(micros):,.10g} {self.symbol}"
