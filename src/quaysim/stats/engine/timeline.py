"""The course of a level over time: its series, and its profile by hour of the week. Compiled."""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.kernel.engine.backlog import NEVER
from quaysim.kernel.engine.calendar import Calendar
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.zones import time_into_week
from quaysim.stats.engine.batches import Batches

MOST_CHOSEN_STEPS: Final[i64] = 20_000
HOURS_IN_A_WEEK: Final[i64] = 168
_HOUR: Final[i64] = 3_600_000_000
_DAY: Final[i64] = 86_400_000_000


@final
class WeekProfile:
    """The area under a level in each hour of the week, by the wall clock."""

    def __init__(self, scale: Timescale, origin: i64) -> None:
        self._scale: Final = scale
        self._origin: Final = origin
        self._areas = vec[float]([0.0] * HOURS_IN_A_WEEK)
        self._filed = 0.0
        # The hour that is open, and when it ends.
        self._hour: i64 = 0
        self.boundary: i64 = origin
        # A time plus this offset is the time since some Monday began, until the wall clock next changes.
        self._offset: i64 = 0
        self._offset_ends: i64 = origin
        self._open(origin)

    def copy(self) -> "WeekProfile":
        copy = WeekProfile(self._scale, self._origin)
        copy._areas, copy._filed, copy._hour, copy.boundary = self._areas[:], self._filed, self._hour, self.boundary
        copy._offset, copy._offset_ends = self._offset, self._offset_ends
        return copy

    def close(self, now: i64, area: float, since: i64, level: float) -> None:
        """End the hours up to `now`. The whole area stood at `area` at `since`, and has grown by `level` from then."""
        self._areas[self._hour] += area - self._filed
        time = since
        while self.boundary <= now:
            self._areas[self._hour] += level * float(self.boundary - time)
            time = self.boundary
            self._open(time)
            hours = (min(now, self._offset_ends - 1) - time) // _HOUR
            if hours > 0 and self.boundary - time == _HOUR:
                if level != 0.0:
                    self._fill(hours, level * float(_HOUR))
                time += hours * _HOUR
                self._open(time)
        self._filed = area + level * float(time - since)

    def means(self, now: i64, area: float) -> list[float | None]:
        """None for an hour that has not occurred. This is for a copy, as it changes how later sums are rounded."""
        clock = WeekProfile(self._scale, self._origin)
        clock.close(now, 0.0, self._origin, 1.0)
        clock.close(now, float(now - self._origin), now, 0.0)
        self.close(now, area, now, 0.0)
        return [self._areas[i] / clock._areas[i] if clock._areas[i] > 0.5 else None for i in range(HOURS_IN_A_WEEK)]

    def _fill(self, hours: i64, area: float) -> None:
        """Add to this many whole hours, from the open one on."""
        areas, hour = self._areas, self._hour
        weeks = hours // HOURS_IN_A_WEEK
        rest = hours - weeks * HOURS_IN_A_WEEK
        for passed in range(min(hours, HOURS_IN_A_WEEK)):
            areas[hour] += area * float(weeks + 1 if passed < rest else weeks)
            hour = hour + 1 if hour + 1 < HOURS_IN_A_WEEK else 0

    def _open(self, time: i64) -> None:
        if time >= self._offset_ends:
            offset, ends = time_into_week(self._scale.start, self._scale.zone, int(time))
            self._offset, self._offset_ends = offset, NEVER if ends is None else ends
        hours = (time + self._offset) // _HOUR
        self._hour = hours % HOURS_IN_A_WEEK
        self.boundary = min((hours + 1) * _HOUR - self._offset, self._offset_ends)


@final
class Timeline:
    """A meter calls `advance` at its first change from `boundary` on, so all other changes cost nothing here."""

    def __init__(self, calendar: Calendar, origin: i64) -> None:
        self._calendar: Final = calendar
        self.batches: Final = Batches(calendar, origin)
        self.boundary: i64 = origin + 1
        # The batches of the warm-up, which the series still shows, and the area under them.
        self._warm_up: Batches | None = None
        self._area_before = 0.0
        self._chosen: Batches | None = None
        self._week: WeekProfile | None = None
        self._has_begun = False

    def copy_from(self, other: "Timeline") -> None:
        self.batches.copy_from(other.batches)
        self.boundary, self._has_begun = other.boundary, other._has_begun
        self._warm_up, self._area_before = other._warm_up, other._area_before
        self._chosen = None if other._chosen is None else other._chosen.copy()
        self._week = None if other._week is None else other._week.copy()

    def note(self, least: float, greatest: float) -> None:
        """The extremes of the levels that have lasted for some time since the last call."""
        self.batches.note(least, greatest)
        if self._chosen is not None:
            self._chosen.note(least, greatest)

    def advance(self, now: i64, area: float, since: i64, level: float) -> None:
        """The level has stood since `since`, when the area under it from the end of the warm-up was `area`."""
        self.begin()
        batches, chosen, week = self.batches, self._chosen, self._week
        batches.follow(now, area, since, level)
        self.boundary = batches.boundary
        if chosen is not None:
            chosen.follow(now, self._area_before + area, since, level)
            self.boundary = min(self.boundary, chosen.boundary)
        if week is not None:
            if now >= week.boundary:
                week.close(now, area, since, level)
            self.boundary = min(self.boundary, week.boundary)

    def restart(self, now: i64, area: float) -> None:
        if now > self.batches.origin:
            self._warm_up = self.batches.copy()
            self._warm_up.finish(area, float(now - self.batches.origin))
        self._area_before += area
        self.batches.restart(now)
        self.boundary = now + 1
        self._week = None if self._week is None else WeekProfile(self._calendar.scale, now)

    def read(self, now: i64, area: float) -> dict[str, Any]:
        """The fields of an `Estimate` that are about time. This is for a copy that has been brought up to `now`."""
        batches, chosen = self.batches.copy(), self._chosen
        batches.finish(area, float(now - batches.origin))
        stretches = [batches] if self._warm_up is None else [self._warm_up, batches]
        fields = _series(stretches, self._calendar.scale)
        if chosen is not None:
            chosen.finish(self._area_before + area, float(now))
            batch_means = _series([batches], self._calendar.scale)["series"][int(batches.origin > 0) :]
            fields = _series([chosen], self._calendar.scale) | {"batch_means": batch_means}
        if self._week is not None and now - batches.origin >= _DAY:
            fields["week"] = tuple(self._week.means(now, area))
        return fields

    def begin(self) -> None:
        """The chosen step and the schedules are not known until time moves."""
        if self._has_begun:
            return
        self._has_begun = True
        calendar, origin = self._calendar, self.batches.origin
        if calendar.series_step > 0:
            self._chosen = Batches(calendar, 0, calendar.series_step, MOST_CHOSEN_STEPS + 1)
            if origin > 0:
                self._chosen.follow(origin, 0.0, 0, 0.0)
        if calendar.period > _HOUR and not calendar.scale.is_zone_in_doubt:
            self._week = WeekProfile(calendar.scale, origin)


def _series(stretches: list[Batches], scale: Timescale) -> dict[str, Any]:
    """A level that was made during the run counts as 0 before that."""
    ends = [scale.number(stretches[0].origin)] if stretches[0].origin > 0 else []
    means, least, greatest = [0.0] * len(ends), [0.0] * len(ends), [0.0] * len(ends)
    unit = float(scale.unit)
    for steps in stretches:
        origin, area, span = float(steps.origin), 0.0, 0.0
        for i in range(steps.count):
            low, high = steps.least[i], steps.greatest[i]
            mean = (steps.totals[i] - area) / (steps.weights[i] - span)
            area, span = steps.totals[i], steps.weights[i]
            ends.append((origin + span) / unit)
            # Rounding must not put a mean outside its extremes.
            means.append(min(max(mean, low), high))
            least.append(low)
            greatest.append(high)
    return {
        "series_times": tuple(ends),
        "series": tuple(means),
        "series_min": tuple(least),
        "series_max": tuple(greatest),
    }
