"""Values that change over time: shifts, opening hours, arrival rates and tides."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from enum import Enum
from functools import cached_property, partial
from itertools import pairwise
from operator import mul
from typing import Any, Generic, TypeVar

from quaysim.kernel.checks import check_function, is_number
from quaysim.kernel.errors import ModelError, RunError, located
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.units import (
    DEFAULT_START,
    END_OF_TIME,
    MICROSECOND,
    Duration,
    Moment,
    as_date,
    as_quantity,
    to_micros,
)
from quaysim.kernel.time.zones import in_zone, zone_of
from quaysim.resources.engine.conditions import Until
from quaysim.resources.engine.waits import Wait
from quaysim.resources.schedules.local_time import DAY, LocalTime, wall_time, zone_needed
from quaysim.resources.schedules.records import check_one_clock, checked_times, columns_of, time_column, zone_of_times
from quaysim.resources.schedules.spans import WEEK, moment_in_week, week_steps

T = TypeVar("T")
U = TypeVar("U")


class _Missing(Enum):
    UNKNOWN = "unknown"


_UNKNOWN: Any = _Missing.UNKNOWN


@dataclass(frozen=True, repr=False)
class Schedule(Generic[T]):
    """A value that changes over time. Make one with `weekly`, `steps` or `from_table`. Nodes can share it."""

    _text: str = field(compare=False)
    # All dates or all durations. Their order may depend on the time unit.
    _times: tuple[Any, ...]
    _values: tuple[T, ...]
    _repeat: float | timedelta | None = None
    _before: Any = _UNKNOWN
    # The time from which nothing is known, of the same kind as the others.
    _end: Any = None
    per: timedelta | None = None
    """The time to which the values refer, if they are rates that know their own unit."""
    # What the offsets of its dates say, if they have any.
    _zone: tzinfo | None = None
    # Makes it anew for the port's zone, if it is the profile of a log that does not say which that is.
    _for_zone: Callable[[tzinfo], "Schedule[T]"] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the caches, so that using a schedule does not make a stored experiment look changed.
        return Schedule, tuple(getattr(self, each.name) for each in fields(self))

    def __repr__(self) -> str:
        return self._text

    @property
    def values(self) -> tuple[T, ...]:
        """Every value that it can take."""
        return self._values if self._before is _UNKNOWN else (self._before, *self._values)

    def map(self, function: Callable[[T], U]) -> "Schedule[U]":
        """The schedule of `function(value)`, as in `tide.map(lambda height: height > 2)`."""
        check_function("map's argument", function)
        before = _UNKNOWN if self._before is _UNKNOWN else function(self._before)
        values = tuple([function(value) for value in self._values])
        text = f"{self}.map({getattr(function, '__name__', '...')})"
        for_zone = self._for_zone and partial(_mapped, self._for_zone, function)
        return Schedule(text, self._times, values, self._repeat, before, self._end, self.per, self._zone, for_zone)

    def until(self, test: Callable[[T], object]) -> Wait:
        """For a process to yield: it waits until `test(value)` holds, and gets that value."""
        check_function("until's test", test)
        return Until(self, self._text, test)

    def __mul__(self, factor: float) -> "Schedule[float]":
        if not (is_number(factor) and all(map(is_number, self.values))):
            raise ModelError(f"{self} cannot be multiplied by {factor!r}, as that takes numbers. Use its map method.")
        return replace(self.map(partial(mul, factor)), _text=f"{self} * {factor:g}")

    __rmul__ = __mul__

    def __bool__(self) -> bool:
        raise ModelError(f"{self} changes over time, so it is neither true nor false. Read it with its `at` method.")

    def at(self, when: Moment, *, time_unit: str | None = None, start: date | str | None = None) -> T:
        """The value at a date, after a duration, or at a time of the week such as "Tue 07:30".

        `start` is the date of time 0 and `time_unit` that of bare numbers. Each is needed only where it matters.
        A date with an offset, such as `sim.date`, is taken to show the port's local time.
        """
        with located(repr(self)):
            time = moment_in_week(when) or as_date(when) or as_quantity(when)
            if time_unit is None and _mix_units((time, self._repeat, *self._kinds_of_time)):
                raise ModelError("it needs the unit of bare numbers to be read here. Pass time_unit= to `at`.")
            first = as_date(start)
            if first is None and isinstance(time, datetime) != self._is_dated:
                raise ModelError(f"it needs the date of time 0 to be read at {when!r}. Pass start= to `at`.")
            scale = Timescale(time_unit or "s")
            zones = [zone_of([day]) for day in (first, time) if isinstance(day, datetime)]
            scale.zone = next(filter(None, [zones[0] if first else None, self._zone, *zones]), None)
            scale.start = in_zone(first or DEFAULT_START, scale.zone)
            if scale.is_zone_in_doubt and self._goes_by_day(scale):
                raise zone_needed()
            local = self._in(scale.zone or UTC)
            offsets, values = local._steps(scale)
            offset = self._offset(time, scale)
            if period := self.period(scale):
                offset = offsets[0] + (offset - offsets[0]) % period
            elif self._end is not None and offset > self._offset(self._end, scale):
                raise ModelError(self._why_over())
            index = bisect_right(offsets, offset)
            return values[index - 1] if index else self._value_before(str(when))

    def first_date(self) -> datetime | None:
        """The date of its first step, if it has dates and does not repeat."""
        if not self._is_dated or self._repeat is not None:
            return None
        first: datetime = min(self._times, key=_in_utc)
        return first if first.tzinfo is None else first.astimezone(self._zone)

    def period(self, scale: Timescale) -> int | None:
        """The microseconds after which it repeats, if it does."""
        return None if self._repeat is None else scale.duration(self._repeat)

    def repeats_exactly(self, scale: Timescale) -> bool:
        """Whether every period is as long as the first, which one with a change of the clocks is not."""
        return self._repeat is not None and (not self._goes_by_day(scale) or LocalTime(scale).is_steady)

    def changes(self, scale: Timescale) -> Iterator[tuple[int, T]]:
        """Each reading of the clock at which the value changes, from 0, with the new value.

        A table that runs out gives its last value once more, just after its end, and fails if it is read further.
        """
        with located(repr(self)):
            if scale.zone is None and self._for_zone:
                raise zone_needed()
            if scale.zone is None and self._zone:
                raise ModelError(
                    "its dates have an offset from UTC, but the model's others do not. Say which zone those are in:"
                    ' give the simulator or the scenario a zone, as in zone="Europe/Madrid".'
                )
            offsets, values = self._in(scale.zone or UTC)._steps(scale)
            zero = self._offset(0.0, scale)
            if (period := self.period(scale)) is not None:
                if offsets[-1] - offsets[0] >= period or not (self._is_dated or offsets[-1] < period):
                    raise ModelError("its last step must come before it repeats. Drop it, or lengthen repeat=.")
                stretches = LocalTime(scale).stretches() if self._goes_by_day(scale) else [(0, END_OF_TIME + 1, zero)]
                if all(value == values[0] for value in values):
                    return iter([(0, values[0])])
                repeated = _repeating(offsets, values, period, stretches)
                return _differing(next(repeated)[1], repeated)
            index = bisect_right(offsets, zero)
            first = values[index - 1] if index else self._value_before(f"the start ({self._show_zero(scale)})")
            end = None if self._end is None else self._offset(self._end, scale) - zero
            if end is not None and end < 0:
                raise ModelError(self._why_over())
        return self._once(first, zip((offset - zero for offset in offsets[index:]), values[index:], strict=True), end)

    def _once(self, value: T, later: Iterator[tuple[int, T]], end: int | None) -> Iterator[tuple[int, T]]:
        yield from _differing(value, later)
        if end is not None:
            yield end + 1, self._values[-1]
            raise RunError(f"{self}: {self._why_over()}")

    @property
    def _is_dated(self) -> bool:
        return isinstance(self._times[0], datetime)

    @cached_property
    def _sorted(self) -> dict[object, tuple[list[int], list[T]]]:
        return {}

    @cached_property
    def _by_zone(self) -> dict[tzinfo, "Schedule[T]"]:
        return {}

    @cached_property
    def _kinds_of_time(self) -> Iterable[Any]:
        return list({type(time): time for time in self._times if time}.values())

    def _in(self, zone: tzinfo) -> "Schedule[T]":
        if self._for_zone and zone not in self._by_zone:
            self._by_zone[zone] = self._for_zone(zone)
        return self._by_zone.get(zone, self)

    def _goes_by_day(self, scale: Timescale) -> bool:
        """Whether it repeats by the wall clock, as shifts do and a tide of 12.42 hours does not."""
        period = self.period(scale)
        if not (period and self._is_dated) or (self._zone and scale.is_zone_in_doubt):
            return False
        return period % DAY == 0 or DAY % period == 0

    def _offset(self, time: Any, scale: Timescale) -> int:
        """Microseconds on the schedule's own axis. With dates, that is the wall clock or UTC from a fixed Monday."""
        if not self._is_dated:
            if isinstance(time, datetime):
                return (in_zone(time, scale.zone) - scale.start) // MICROSECOND
            return to_micros(time, scale.unit)
        goes_by_day = self._goes_by_day(scale)
        if not isinstance(time, datetime):
            micros = to_micros(time, scale.unit)
            return LocalTime(scale).shows(micros) if goes_by_day else wall_time(_in_utc(scale.start)) + micros
        if goes_by_day:
            return wall_time(in_zone(time, scale.zone) if time.tzinfo else time)
        return wall_time(_in_utc(time if time.tzinfo else in_zone(time, scale.zone)))

    def _steps(self, scale: Timescale) -> tuple[list[int], list[T]]:
        key = scale.unit, scale.zone, scale.is_zone_in_doubt
        if key not in self._sorted:
            offsets = [self._offset(time, scale) for time in self._times]
            order = sorted(range(len(offsets)), key=offsets.__getitem__)
            for one, other in pairwise(order):
                if offsets[one] == offsets[other] and self._values[one] != self._values[other]:
                    raise ModelError(
                        f"rows {one + 1} and {other + 1} give both {self._values[one]!r} and {self._values[other]!r}"
                        f" from {self._times[one]}. Keep one of them."
                    )
            self._sorted[key] = [offsets[row] for row in order], [self._values[row] for row in order]
        return self._sorted[key]

    def _show_zero(self, scale: Timescale) -> str:
        return str(scale.start) if self._is_dated else "time 0"

    def _value_before(self, when: str) -> T:
        if self._before is _UNKNOWN:
            raise ModelError(f"it has no value at {when}, before its first step. Give the value till then as before=.")
        return self._before  # type: ignore[no-any-return]

    def _why_over(self) -> str:
        return f"the table ends at {self._end}. Add rows, end the run sooner, or give the value from then on as after=."


def latest_first_date(schedules: Iterable[Schedule[Any]]) -> list[datetime]:
    """The first date at which they all have a value, if any of them has dates."""
    return sorted(filter(None, (schedule.first_date() for schedule in schedules)), key=_in_utc)[-1:]


def _in_utc(date: datetime) -> datetime:
    return in_zone(date, None)


def _mapped(for_zone: Callable[[tzinfo], Schedule[T]], function: Callable[[T], U], zone: tzinfo) -> Schedule[U]:
    return for_zone(zone).map(function)


def _mix_units(times: Iterable[Any]) -> bool:
    """Whether there are bare numbers, other than zero, beside durations or dates."""
    return len({isinstance(time, timedelta | datetime) for time in times if time}) > 1


def _differing(value: T, later: Iterator[tuple[int, T]]) -> Iterator[tuple[int, T]]:
    yield 0, value
    for time, new in later:
        if time > END_OF_TIME:
            return
        if new != value:
            value = new
            yield time, value


def _repeating(
    offsets: list[int], values: list[T], period: int, stretches: Iterable[tuple[int, int, int]]
) -> Iterator[tuple[int, T]]:
    """Each stretch is its start and end on the clock, and its start on the axis of the offsets."""
    for first, end, zero in stretches:
        zero = offsets[0] + (zero - offsets[0]) % period
        yield first, values[bisect_right(offsets, zero) - 1]
        for turn in range(first - zero, end - offsets[0], period):
            for offset, value in zip(offsets, values, strict=True):
                if first < turn + offset < end:
                    yield turn + offset, value


def weekly(spans: Mapping[str, T], otherwise: T = _UNKNOWN) -> Schedule[T]:
    """A value for each span of the week, as in `weekly({"Mon-Fri 06:00-22:00": 6}, otherwise=0)`.

    A span has days ("Sat, Sun"), hours ("22:00-06:00", every day) or both, or runs from one day and time to another
    ("Fri 22:00 - Mon 06:00"). `otherwise` is the value outside the spans, and is needed if they leave a gap.
    """
    _check_mapping("weekly", spans, '{"Mon-Fri 06:00-22:00": 6}')
    with located("weekly"):
        starts = week_steps(spans, has_default=otherwise is not _UNKNOWN)
    times = tuple(DEFAULT_START + start for start, _ in starts)
    values = tuple(otherwise if span is None else spans[span] for _, span in starts)
    return Schedule(_call("weekly", _brief(spans), otherwise=otherwise), times, values, WEEK)


def steps(values: Mapping[Any, T], *, repeat: Duration | None = None, before: T = _UNKNOWN) -> Schedule[T]:
    """A value from each time on, as in `steps({0: 2, "8h": 5}, repeat="1d")`. The last one stays.

    The times are dates, or durations since the start of the run. `before` is the value until the first of them.
    """
    _check_mapping("steps", values, '{0: 2, "8h": 5}')
    text = _call("steps", _brief(values), repeat=_UNKNOWN if repeat is None else repeat, before=before)
    with located(text):
        if repeat is not None and before is not _UNKNOWN:
            raise ModelError("before= does not go with repeat=, where the last step lasts until the first comes again.")
        if repeat is not None and not to_micros(repeat, 1_000):
            raise ModelError("repeat must be above zero.")
        period = None if repeat is None else as_quantity(repeat)
        times = checked_times(values)
        zone = zone_of_times(values, times)
        return Schedule(text, tuple(times), tuple(values.values()), period, before, _zone=zone)


def from_table(
    table: Any, column: str, *, time: str | None = None, before: Any = _UNKNOWN, after: Any = _UNKNOWN
) -> Schedule[Any]:
    """A column of a table, such as the heights of a tide table. Each row's value holds until the next row.

    `table` comes from `read_log`, or is any table or list of mappings whose column of dates `time` names. The last
    row lasts as long as the one before it. A run that goes outside the table fails, unless `before` or `after` gives
    the value there.
    """
    with located("from_table"):
        time = time_column(table, time)
        written, values = columns_of(table, time, column)
        times = checked_times(written)
        check_one_clock(times)
        for row, value in enumerate(values):
            if value is None or value != value:
                raise ModelError(f"row {row + 1} ({times[row]}) has no {column!r}. Fill it in, or drop the row.")
        if len({isinstance(time, timedelta) for time in times}) > 1:
            raise ModelError(f"column {time!r} mixes durations and bare numbers. Use one kind.")
        if len(latest := sorted(set(times))[-2:]) < 2:
            raise ModelError("the table needs rows for at least two times. For one value, just give that value.")
    end = latest[1] + (latest[1] - latest[0])
    text = f"from_table({len(times):,} rows, {column!r})"
    # The last of the values is the latest, whatever the order of the rows.
    last = (latest[1], values[times.index(latest[1])]) if after is _UNKNOWN else (end, after)
    known_until, zone = end if after is _UNKNOWN else None, zone_of_times(written, times, table)
    return Schedule(text, (*times, last[0]), (*values, last[1]), None, before, known_until, _zone=zone)


def _check_mapping(name: str, given: object, example: str) -> None:
    if not (isinstance(given, Mapping) and given):
        raise ModelError(f"{name} needs a mapping of times to values, as in {example}, not {given!r:.200}.")


def _brief(mapping: Mapping[Any, Any]) -> str:
    return repr(dict(mapping)) if len(mapping) <= 6 else f"{len(mapping):,} entries"


def _call(name: str, first: str, **options: object) -> str:
    given = "".join(f", {option}={value!r}" for option, value in options.items() if value is not _UNKNOWN)
    return f"{name}({first}{given})"
