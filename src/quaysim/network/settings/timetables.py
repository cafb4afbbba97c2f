"""The ways of saying when items come: gaps, a rate, listed times, a log, or a lazy source."""

from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain, count, islice, takewhile
from operator import itemgetter
from typing import Any

from quaysim.kernel.checks import check_function, check_list, is_number
from quaysim.kernel.errors import ModelError, RunError
from quaysim.kernel.randomness.distribution import Distribution, as_distribution
from quaysim.kernel.randomness.distributions import exponential
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.units import END_OF_TIME, MICROSECOND, as_date, to_micros
from quaysim.kernel.time.zones import is_fixed, zone_of
from quaysim.network.settings.appointments import Appointments
from quaysim.resources.model import VaryingResource
from quaysim.resources.schedules.local_time import LocalTime
from quaysim.resources.schedules.records import (
    check_one_clock,
    checked_times,
    columns_of,
    is_from_file,
    own_time_column,
    rows_of,
    time_column,
    zone_of_times,
)
from quaysim.resources.schedules.replay import as_unix_times, on_clock, with_local_dates
from quaysim.resources.schedules.schedule import Schedule, latest_first_date
from quaysim.resources.schedules.spans import WEEK, times_in_week
from quaysim.resources.settings import period_of
from quaysim.resources.sources import ArrivalSource

_DAY = timedelta(days=1)
_SPANS_AT_ONCE = 256


def check_time(time: Any, arguments: int) -> None:
    """Check a constant time as far as that can be done without knowing the time unit."""
    if isinstance(time, Distribution):
        return
    if callable(time) and (hasattr(time, "rvs") or getattr(time, "__module__", "") == exponential.__module__):
        name = getattr(time, "__name__", None) or getattr(time, "name", "it")
        raise ModelError(f"the distribution has no parameters. Call it with them, as in {name}(...).")
    if callable(time) and as_distribution(time) is None:
        check_function("the time", time, arguments)
    elif as_distribution(time) is None:
        to_micros(time, 1)


class Timing:
    """When items come or, with appointments, wish to."""

    appointments: Appointments | None = None
    has_items = False
    is_log = False

    def first_dates(self, scale: Timescale) -> list[datetime]:
        """The earliest of its dates, in the zone that they are known to be in."""
        return []


class Gaps(Timing):
    """Items come one after another without end."""

    def __init__(self, every: Any) -> None:
        check_time(every, arguments=0)
        self._every = every

    def gap(self, scale: Timescale, is_endless: bool) -> Any:
        is_constant = not callable(self._every) and as_distribution(self._every) is None
        if is_endless and is_constant and scale.duration(self._every) == 0:
            raise ModelError("with every=0, items would come for ever at time 0. Give a gap above zero, or a limit=.")
        return self._every


class Poisson(Gaps):
    """A Poisson process with `rate` arrivals per time unit, or per `per`."""

    def __init__(self, rate: float, per: Any) -> None:
        self._rate = rate
        self._per = per

    def gap(self, scale: Timescale, is_endless: bool) -> Any:
        return exponential(mean=scale.number(scale.duration(self._per)) / self._rate)


class ChangingRate(Timing):
    """A Poisson process whose rate is a schedule or a level."""

    def __init__(self, rate: Any, per: Any) -> None:
        self.rate = rate
        self.per = per

    def first_dates(self, scale: Timescale) -> list[datetime]:
        return latest_first_date([self.rate]) if isinstance(self.rate, Schedule) else []

    def spans(self, scale: Timescale) -> tuple[list[int], list[float], str]:
        """For a schedule: the edges of its spans in one period, their rates per microsecond, and why it ends."""
        end = self.rate.period(scale) or END_OF_TIME
        edges, rates = [], []
        try:
            for time, rate in takewhile(lambda change: change[0] < end, self.rate.changes(scale)):
                edges.append(time)
                rates.append(float(rate) / int(scale.duration(self.per)))
        except RunError as error:
            return edges, rates[:-1], str(error)
        return [*edges, end], rates, ""

    def spans_in_turn(self, scale: Timescale) -> Iterator[tuple[list[int], list[float]]]:
        """For a schedule whose periods differ in length: the edges and rates of its spans, some at a time."""
        per = int(scale.duration(self.per))
        changes = chain(self.rate.changes(scale), [(END_OF_TIME, 0.0)])
        some = [next(changes)]
        while len(some := [some[-1], *islice(changes, _SPANS_AT_ONCE)]) > 1:
            yield [time for time, _ in some], [float(rate) / per for _, rate in some[:-1]]


class Timetable(Timing):
    """Items come at the times that an iterable gives, alone or in (time, item) pairs. It is read as time passes."""

    def __init__(self, entries: Iterable[Any], has_items: bool) -> None:
        self.has_items = has_items
        self._entries = iter(entries)

    def first_dates(self, scale: Timescale) -> list[datetime]:
        first = list(islice(self._entries, 1))
        self._entries = chain(first, self._entries)
        is_pair = self.has_items and first and isinstance(first[0], tuple | list) and first[0]
        date = as_date(first[0][0] if is_pair else first[0]) if first else None
        if date and date.tzinfo and is_fixed(zone_of([date])):  # the entries to come may have other offsets
            return [date.astimezone(UTC)]
        return [date] if date else []

    def in_order(self, scale: Timescale) -> Iterator[Any]:
        return self._entries


class UnsortedTimetable(Timetable):
    """Times that are all known beforehand, so they can be checked and sorted before the run."""

    def __init__(self, times: Collection[Any], table: Any = None) -> None:
        self._times = checked_times(times)
        self._zone = zone_of_times(times, self._times, table)

    def first_dates(self, scale: Timescale) -> list[datetime]:
        if not (self._times and isinstance(self._times[0], datetime)):
            return []
        local = sorted(time for time in self._times if not time.tzinfo)[:1]
        return local + [time.astimezone(self._zone) for time in sorted(time for time in self._times if time.tzinfo)[:1]]

    def in_order(self, scale: Timescale) -> Iterator[Any]:
        return (self._times[row] for row in self._order(scale))

    def _order(self, scale: Timescale) -> list[int]:
        if scale.is_zone_in_doubt:
            check_one_clock(self._times)
        micros = [scale.moment(time) for time in self._times]
        return sorted(range(len(micros)), key=micros.__getitem__)


class WeeklyTimetable(Timetable):
    """Items come at the same times each week: once if the clocks repeat a time, and as they jump if they skip it."""

    def __init__(self, since_monday: list[timedelta]) -> None:
        self._since_monday = sorted(since_monday)
        by_day = {day: [time % _DAY for time in self._since_monday if time.days == day] for day in range(7)}
        self.period = _DAY if all(times == by_day[0] for times in by_day.values()) else WEEK

    def first_dates(self, scale: Timescale) -> list[datetime]:
        return []

    def in_order(self, scale: Timescale) -> Iterator[Any]:
        local, week = LocalTime(scale), WEEK // MICROSECOND
        in_week = [time // MICROSECOND for time in self._since_monday]
        walls = (monday + time for monday in count(local.start // week * week, week) for time in in_week)
        return (time * MICROSECOND for time in map(local.first_reaches, walls) if time >= 0)


class SourceTimetable(Timetable):
    """Items come as a resource says, without end."""

    has_items = True

    def __init__(self, source: ArrivalSource) -> None:
        self.source = source

    def first_dates(self, scale: Timescale) -> list[datetime]:
        return []

    def in_order(self, scale: Timescale) -> Iterator[Any]:
        return iter(self.source)


class SortedLog(Timetable):
    """The rows of a log from `read_log`, which are made as they are needed."""

    has_items = is_log = True

    def __init__(self, log: Any, column: str) -> None:
        self._log = log
        self._time_of = itemgetter(column)

    def first_dates(self, scale: Timescale) -> list[datetime]:
        dates = filter(None, map(as_date, self._log._first_times(1)))
        return [date.astimezone(self._log.zone) if date.tzinfo else date for date in dates]

    def in_order(self, scale: Timescale) -> Iterator[Any]:
        return ((self._time_of(row), row) for row in on_clock(self._log, scale))


class UnsortedLog(UnsortedTimetable):
    """The rows of any other table."""

    has_items = is_log = True

    def __init__(self, table: Any, column: str) -> None:
        self._table = table if is_from_file(table) else rows_of(table)
        self._column = column
        super().__init__(columns_of(self._table, column)[0], table)

    def first_dates(self, scale: Timescale) -> list[datetime]:
        if not is_from_file(self._table) and (dates := as_unix_times(self._times, scale)):
            self._times, self._zone = dates, UTC
        return super().first_dates(scale)

    def in_order(self, scale: Timescale) -> Iterator[Any]:
        if is_from_file(self._table):
            table = on_clock(self._table, scale)
            rows, self._times = list(table), checked_times(table.column(self._column))
        else:
            rows = self._table if scale.zone is None else [with_local_dates(row, scale) for row in self._table]
        return ((self._times[row], rows[row]) for row in self._order(scale))


def timing_from(
    every: Any, rate: Any, per: Any, times: Any, log: Any, time: Any, source: Any, appointments: Any = None
) -> Timing:
    if not isinstance(appointments, Appointments | None):
        raise ModelError(f"appointments= takes qs.Appointments(slot, quota), not {appointments!r:.200}.")
    timing = _wishes(every, rate, per, times, log, time, source)
    timing.appointments = appointments
    return timing


def _wishes(every: Any, rate: Any, per: Any, times: Any, log: Any, time: Any, source: Any) -> Timing:
    ways = {"every": every, "rate": rate, "times": times, "log": log, "source": source}
    given = [name for name, way in ways.items() if way is not None]
    if len(given) != 1:
        but = f", not {' and '.join(given)}" if given else ""
        raise ModelError(f"say when items come with one of every=, rate=, times=, log= and source={but}.")
    if per is not None and rate is None:
        raise ModelError("per= goes only with rate=.")
    if time is not None and log is None:
        raise ModelError("time= names a column of log=. For a list of times, use times=.")
    if every is not None:
        return Gaps(every)
    if rate is not None:
        return _from_rate(rate, per)
    if log is not None:
        return _from_log(log, time)
    if isinstance(source, ArrivalSource):
        return SourceTimetable(source)
    weekly = list(map(times_in_week, times if isinstance(times, list | tuple) else [times]))
    if weekly and None not in weekly:
        return WeeklyTimetable([time for moments in weekly for time in moments or ()])
    listed = ways[given[0]]
    check_list(f"{given[0]}=", listed)
    if isinstance(listed, str) or not isinstance(listed, Iterable):
        raise ModelError(f"{given[0]}= must be a list or an iterator, not {listed!r:.200}.")
    if isinstance(times, range):  # in order already, and it may be too long to list
        rising = times if times.step > 0 else times[::-1]
        checked_times(rising[:1])
        return Timetable(rising, has_items=False)
    if isinstance(times, Collection) or hasattr(times, "dtype"):
        return UnsortedTimetable(times)
    return Timetable(listed, has_items=source is not None)


def _from_rate(rate: Any, per: Any) -> Timing:
    per = period_of(rate, per)
    if isinstance(rate, VaryingResource):
        return ChangingRate(rate, per)
    for value in rate.values if isinstance(rate, Schedule) else [rate]:
        if not (is_number(value) and 0 <= value < 1e100):
            raise ModelError(f'rate must be a number of at least zero, as in rate=45, per="h", not {value!r}.')
    if isinstance(rate, Schedule):
        return ChangingRate(rate, per)
    return Poisson(rate, per) if rate else Timetable((), has_items=False)


def _from_log(log: Any, column: str | None) -> Timetable:
    column = time_column(log, column)
    if is_from_file(log) and column == own_time_column(log):
        return SortedLog(log, column)
    return UnsortedLog(log, column)
