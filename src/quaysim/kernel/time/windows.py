"""Time windows."""

import math
from dataclasses import dataclass
from datetime import timedelta
from typing import ClassVar

from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.units import END_OF_TIME, Duration, as_quantity, to_micros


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
        self._check(not _is_before(self.end, self.begin))

    def __contains__(self, time: Duration) -> bool:
        is_early, is_in_time = _is_before(time, self.begin), _is_before(time, self.end)
        if is_early is None or is_in_time is None:
            raise ModelError(f"{time!r} and {self} cannot be compared. Give both with units, or neither.")
        return is_in_time and not is_early

    def in_micros(self, scale: Timescale) -> tuple[int, int]:
        """Both ends on a simulator's clock."""
        begin, end = scale.duration(self.begin), END_OF_TIME if self.end == math.inf else scale.duration(self.end)
        self._check(begin <= end)
        return begin, end

    def _check(self, is_in_order: bool) -> None:
        if not is_in_order:
            raise ModelError(f"A time window cannot end at {self.end!r}, before it begins at {self.begin!r}.")


def _is_before(time: Duration, other: Duration) -> bool | None:
    """None if that depends on the time unit, as only one of the two is a bare number."""
    a, b = (math.inf if value == math.inf else as_quantity(value) for value in (time, other))
    x, y = (value.total_seconds() if isinstance(value, timedelta) else value for value in (a, b))
    if isinstance(a, timedelta) != isinstance(b, timedelta) and 0 < x < math.inf and 0 < y < math.inf:
        return None
    return bool(x < y)


TimeWindow.ALWAYS = TimeWindow()
