"""Time windows."""

import math
from dataclasses import dataclass
from datetime import timedelta
from typing import ClassVar

from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.timescale import Timescale
from quaysim.kernel.units import END_OF_TIME, Duration, as_quantity, to_micros


@dataclass(frozen=True)
class TimeWindow:
    """The times from `begin` up to, but not including, `end`. `TimeWindow()` is always."""

    begin: Duration = 0
    end: Duration = math.inf

    ALWAYS: ClassVar["TimeWindow"]

    def __post_init__(self) -> None:
        with located("TimeWindow"):
            for bound in (self.begin, *([] if self.end == math.inf else [self.end])):
                to_micros(bound, 1)
            # A bare number and a duration can be compared only once the time unit is known.
            if isinstance(as_quantity(self.begin), timedelta) == isinstance(as_quantity(self.end), timedelta):
                self._check(as_quantity(self.begin) <= as_quantity(self.end))  # type: ignore[operator]

    def __contains__(self, time: Duration) -> bool:
        begin, moment, end = (as_quantity(value) for value in (self.begin, time, self.end))
        try:
            return bool((begin == 0 or begin <= moment) and (end == math.inf or moment < end))  # type: ignore[operator]
        except TypeError:
            raise ModelError(f"{time!r} and {self} cannot be compared. Give both with units, or neither.") from None

    def in_micros(self, scale: Timescale) -> tuple[int, int]:
        """Both ends on a simulator's clock."""
        begin, end = scale.duration(self.begin), END_OF_TIME if self.end == math.inf else scale.duration(self.end)
        self._check(begin <= end)
        return begin, end

    def _check(self, is_in_order: bool) -> None:
        if not is_in_order:
            raise ModelError(f"a window cannot end at {self.end!r}, before it begins at {self.begin!r}.")


TimeWindow.ALWAYS = TimeWindow()
