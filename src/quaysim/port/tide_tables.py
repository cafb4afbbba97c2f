"""A tide table or a gauge's readings, checked and put on the simulator's clock."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from quaysim.kernel.checks import check_kind, is_number
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.units import MICROSECOND, to_micros
from quaysim.kernel.time.zones import in_zone, is_named_as_utc
from quaysim.port.engine.tides import TideCurve
from quaysim.resources.schedules.records import check_one_clock, checked_times, columns_of, time_column, zone_of_times
from quaysim.resources.schedules.schedule import Schedule
from quaysim.roads.units import metres_in

_HOUR = 3_600 * 10**6
# High and low waters are about 6 hours apart, and a gauge is read at least once an hour.
_LONGEST_BETWEEN_READINGS = 3 * _HOUR
# From a high water to a low water is about 12 hours where there is one tide a day, and up to 18 where tides are mixed.
_LONGEST_RISE_OR_FALL = 20 * _HOUR
_LONGEST_WITH_TWO_TIDES = 10 * _HOUR
# No tide has a range of more than about 17 m.
_GREATEST_RANGE = 25
_UNITS = "m|metres|meters|cm|mm|ft|feet"
_HEIGHT = re.compile(rf"([-+]?[0-9]{{1,4}}(?:[.,][0-9]{{1,2}}|\.[0-9]{{3,6}})?) ?({_UNITS})", re.IGNORECASE)


class _TideReading(NamedTuple):
    time: int
    level: float
    written: Any


class TideTable:
    def __init__(
        self, table: Any, height: str | Sequence[str], time: str | Sequence[str] | None, unit: str | None, repeat: bool
    ) -> None:
        heights = _names("height", height)
        times = _names("time", time_column(table, time) if time is None or isinstance(time, str) else time)
        if len(times) != len(heights):
            raise ModelError(
                f"name as many columns in time= as in height=, not {len(times)} and {len(heights)}. To join a date and"
                ' a time of day, read the table with combine={"time": ("Date", "Time")}.'
            )
        columns = columns_of(table, *times, *heights)
        cells = [
            (when, level, name, row)
            for whens, levels, name in zip(columns, columns[len(times) :], heights, strict=False)
            for row, (when, level) in enumerate(zip(whens, levels, strict=True), 1)
            if len(times) == 1 or level is not None  # some days have only three high and low waters
        ]
        metres = {name: metres_in(_unit_in(name) if unit is None else unit) for name in heights}
        self._levels: list[float] = []
        for when, level, name, row in cells:
            if isinstance(level, str) and (match := _HEIGHT.fullmatch(level)):
                self._levels.append(float(match[1].replace(",", ".")) * metres_in(match[2]))
            elif is_number(level) and math.isfinite(level):
                self._levels.append(float(level) * metres[name])
            else:
                raise ModelError(f"row {row} ({when}) has {level!r:.80} as its {name!r}. Give a number.")
        written = [when for when, *_ in cells]
        self._times, self._repeat = checked_times(written), repeat
        check_one_clock(self._times)
        if len(set(self._times)) < 2:
            raise ModelError("the table needs rows for at least two times.")
        if (spread := max(self._levels) - min(self._levels)) > _GREATEST_RANGE:
            raise ModelError(
                f'its heights span {spread:g}, which no tide does in metres. Give their unit, as in unit="cm", and'
                " leave out marks for missing readings, such as -999."
            )
        self._zone = zone_of_times(written, self._times, table)
        self._named_as_utc = next(filter(is_named_as_utc, map(str, getattr(table, "column_names", times))), None)
        self.first_level = self._levels[self._times.index(min(self._times))]

    def start(self) -> Schedule[float]:
        """A schedule that begins when this does, from which a run with no other dates takes its time 0."""
        return Schedule("the tide table", (min(self._times),), (0.0,), _zone=self._zone)

    def curve(self, scale: Timescale) -> TideCurve:
        points = self._points(scale)
        usual_gap = median(later.time - point.time for point, later in pairwise(points))
        is_curved = usual_gap > _LONGEST_BETWEEN_READINGS
        # Low waters are near the datum. High waters alone may take turns too, where the day's two tides are unequal.
        if usual_gap > _LONGEST_WITH_TWO_TIDES and 2 * min(self._levels) > max(self._levels):
            raise ModelError("its table seems to list only high waters. Add the low waters between them.")
        (_check_turns if is_curved else _check_readings)(points)
        if self._repeat:
            points = _closed(points, is_curved)
        elif is_curved:
            # A table of whole days begins and ends in the middle of a rise or a fall, which is like the one next to it.
            points = [_mirrored(points[1], points[0]), *points, _mirrored(points[-2], points[-1])]
        if points[0].time > 0 and not self._repeat:
            raise ModelError(
                f"its table begins at {min(self._times)}, but the run at {scale.start}. Add rows, or start later."
            )
        return TideCurve([point.time for point in points], [point.level for point in points], is_curved, self._repeat)

    def why_over(self) -> str:
        return f"its table ends at {max(self._times)}. Add rows, end the run sooner, or pass repeat=True."

    def _points(self, scale: Timescale) -> list[_TideReading]:
        if scale.zone is None and self._zone:
            raise ModelError(
                "its dates have an offset from UTC, but the model's others do not. Say which zone those are in: give"
                ' the simulator or the scenario a zone, as in zone="Europe/Madrid".'
            )
        if self._named_as_utc and not self._zone and scale.zone not in (None, UTC):
            raise ModelError(
                f"its table has a column {self._named_as_utc!r}, but its times would be taken as local time in"
                f" {scale.zone}. Say which they are, as in read_table(..., zone='UTC')."
            )
        by_time: dict[int, _TideReading] = {}
        for written, level in zip(self._times, self._levels, strict=True):
            if isinstance(written, datetime):
                time = (in_zone(written, scale.zone) - scale.start) // MICROSECOND
            else:
                time = to_micros(written, scale.unit)
            if by_time.setdefault(time, _TideReading(time, level, written)).level != level:
                raise ModelError(f"its table has both {by_time[time].level:g} and {level:g} at {written}. Keep one.")
        return sorted(by_time.values())


def _names(setting: str, given: Any) -> list[str]:
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    for name in names or [None]:
        check_kind(setting, name, str, "the name of a column, or a list of them")
    return names


def _unit_in(name: str) -> str:
    """Of a column such as "Pred(Ft)" or "height_cm"."""
    return next((word for word in re.findall("[a-z]+", name.lower()) if word in _UNITS.split("|")), "m")


def _check_turns(points: list[_TideReading]) -> None:
    rises = [later.level - point.level for point, later in pairwise(points)]
    for number, (point, later) in enumerate(pairwise(points)):
        # With a high water missing, two low waters follow each other, and the water seems to go on rising or falling.
        if later.time - point.time > _LONGEST_RISE_OR_FALL or (number and rises[number - 1] * rises[number] > 0):
            raise ModelError(
                f"its table lists high and low waters, but they do not take turns near {point.written}. Add the row"
                " that is missing there."
            )


def _check_readings(points: list[_TideReading]) -> None:
    for point, later in pairwise(points):
        if later.time - point.time > _LONGEST_BETWEEN_READINGS:
            gap = timedelta(microseconds=later.time - point.time)
            raise ModelError(
                f"its table has no reading for {gap} after {point.written}, and a straight line over that gap would"
                " miss a tide. Fill it in, for example from the predicted tide."
            )


def _mirrored(point: _TideReading, about: _TideReading) -> _TideReading:
    return point._replace(time=2 * about.time - point.time)


def _closed(points: list[_TideReading], is_curved: bool) -> list[_TideReading]:
    """Up to the last point at which the tide is in the same phase as at the first, which takes that one's level."""
    start = next((number for number, point in enumerate(points) if point.level != points[0].level), 0)
    sign = math.copysign(1, points[start].level - points[0].level)
    for end in range(len(points) - 1, start, -1):
        before, level = sign * points[end - 1].level, sign * points[end].level
        turns_as_the_first = is_curved and level < before
        if turns_as_the_first or (not is_curved and before < sign * points[0].level <= level):
            return [*points[:end], points[end]._replace(level=points[0].level)]
    raise ModelError("its table does not come round to where it began, so it cannot repeat. Give a whole tide.")
