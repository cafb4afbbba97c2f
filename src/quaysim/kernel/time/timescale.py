"""Conversion between the times that users write and the clock's microseconds. Compiled."""

from datetime import datetime, tzinfo
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.units import DEFAULT_START, MICROSECOND, as_date, to_micros, unit_micros, unit_symbol
from quaysim.kernel.time.zones import UNKNOWN_ZONE, in_zone

# Numbers below this many microseconds need no closer look.
_PLAINLY_IN_RANGE: Final = 5e17


@final
class Timescale:
    """A time unit, the date of time 0, and the zone of the port's wall clock."""

    def __init__(self, unit: Any) -> None:
        self.symbol: Final = unit_symbol(unit)
        self.unit: Final[i64] = unit_micros(unit)
        self._most_plain_units: Final[int] = int(_PLAINLY_IN_RANGE) // unit_micros(unit)
        # It has a fixed offset if there is a zone, and none if there is not.
        self.start: datetime = DEFAULT_START
        self.zone: tzinfo | None = None

    @property
    def is_zone_in_doubt(self) -> bool:
        """Whether the zone is UTC only because the model's dates do not say which it is."""
        return self.zone is UNKNOWN_ZONE

    def duration(self, value: Any) -> i64:
        if isinstance(value, float):
            micros = value * float(self.unit)
            if 0.0 <= micros < _PLAINLY_IN_RANGE:
                return i64(micros + 0.5)
        elif isinstance(value, int) and not isinstance(value, bool) and 0 <= value < self._most_plain_units:
            return i64(value) * self.unit
        return to_micros(value, self.unit)

    def moment(self, value: Any) -> i64:
        """The clock's reading at a date, or at a duration after time 0."""
        plain = type(value) is datetime
        when = value if plain else None if isinstance(value, float) else as_date(value)
        if when is None:
            return self.duration(value)
        if (when.tzinfo is None) != (self.zone is None):
            when = in_zone(when, self.zone)
        micros: i64 = (when - self.start) // MICROSECOND
        if micros < 0:
            raise ModelError(f"{when} is before the simulation starts, at {self.start}. Give an earlier start=.")
        return micros

    def date(self, micros: i64) -> datetime:
        """What the wall clock shows at a reading of the clock."""
        return in_zone(self.start + int(micros) * MICROSECOND, self.zone)

    def number(self, micros: i64) -> float:
        """A time in the unit that users read."""
        return int(micros) / int(self.unit)

    def describe(self, micros: i64) -> str:
        return f"{self.number(micros):,.10g} {self.symbol}"
