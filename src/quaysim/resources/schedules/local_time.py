"""The port's wall clock against the simulator's clock, both in microseconds.

A wall time counts from 00:00 on a fixed Monday, and jumps when the clocks change.
"""

from collections.abc import Iterator
from datetime import MAXYEAR, datetime, timedelta
from itertools import chain, pairwise, takewhile
from typing import Final

from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.units import DEFAULT_START, END_OF_TIME, MICROSECOND
from quaysim.kernel.time.zones import first_reached, is_fixed, offsets_from

DAY: Final = timedelta(days=1) // MICROSECOND


def wall_time(date: datetime) -> int:
    """The date as it is written, whatever its offset."""
    return (date.replace(tzinfo=None) - DEFAULT_START) // MICROSECOND


_LAST_WALL_TIME = wall_time(datetime(MAXYEAR, 1, 1))


class LocalTime:
    """For what goes by the time of day. It cannot be made where the port's zone is in doubt."""

    def __init__(self, scale: Timescale) -> None:
        if scale.is_zone_in_doubt:
            raise zone_needed()
        self._scale = scale
        self.start = wall_time(scale.start)
        self.is_steady = is_fixed(scale.zone)
        """Whether the clocks never change."""

    def stretches(self) -> Iterator[tuple[int, int, int]]:
        """The clock's readings at the start and end of each stretch with no change, and the wall time at its start."""
        start, zone = self._scale.start, self._scale.zone
        if zone is None:
            return iter([(0, END_OF_TIME + 1, self.start)])
        starts = (
            ((moment - start) // MICROSECOND, (offset - (start.utcoffset() or timedelta())) // MICROSECOND)
            for moment, offset in offsets_from(start, zone)
        )
        return (
            (first, end, self.start + first + shift)
            for (first, shift), (end, _) in pairwise(chain(starts, [(END_OF_TIME + 1, 0)]))
        )

    def shows(self, time: int) -> int:
        """The wall time at a reading of the clock."""
        return next(wall + time - first for first, end, wall in self.stretches() if time < end)

    def first_reaches(self, wall: int) -> int:
        """The clock's reading when the wall clock first shows this time, or jumps over it."""
        zone = self._scale.zone
        if zone is None or self.is_steady:
            return wall - self.start
        beyond = max(wall - _LAST_WALL_TIME, 0)
        moment = first_reached(DEFAULT_START + (wall - beyond) * MICROSECOND, zone)
        return (moment - self._scale.start) // MICROSECOND + beyond

    def keeps_step(self, length: int) -> bool:
        """Whether the clocks change only by whole multiples of this length, going by the next ten years."""
        near = takewhile(lambda stretch: stretch[0] < 3653 * DAY, self.stretches())
        return all((wall - first - self.start) % length == 0 for first, _, wall in near)

    def slot_at(self, time: int, length: int) -> tuple[int, int]:
        """The start and end of the slot that holds a reading of the clock. Slots count from the first midnight."""
        wall = self.start + time
        wall -= (wall - self.start // DAY * DAY) % length
        # That is off by as much as the clocks have changed since the start.
        while (start := self.first_reaches(wall)) > time:
            wall -= length
        while (end := self.first_reaches(wall + length)) <= time:
            start, wall = end, wall + length
        return start, end


def zone_needed() -> ModelError:
    return ModelError(
        "it goes by the time of day, but dates in UTC or with several offsets do not say what the port's clocks show."
        ' Give the simulator or the scenario its zone, as in zone="Europe/Madrid", or zone="UTC".'
    )
