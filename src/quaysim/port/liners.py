"""Ships that call by a weekly timetable, and are late or early."""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import time, timedelta
from itertools import count
from typing import Any, NamedTuple

from quaysim.kernel.checks import check_function, check_kind
from quaysim.kernel.errors import ModelError, RunError, located
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.kernel.randomness.variates import Stream
from quaysim.kernel.time.units import DEFAULT_START, END_OF_TIME, MICROSECOND, Duration, as_quantity, to_micros
from quaysim.port.ships import name_of, ratio
from quaysim.resources.model import Resources
from quaysim.resources.schedules.local_time import LocalTime
from quaysim.resources.schedules.records import columns_of, rows_of
from quaysim.resources.schedules.spans import WEEK, moment_in_week, stretches_in_week, times_in_week
from quaysim.resources.sources import ArrivalSource, PlannedArrivals
from quaysim.stats.engine.meters import TimeMeter
from quaysim.stats.figures import Figures, Measure
from quaysim.stats.readings import read_times
from quaysim.stats.traits import Trait

_WEEK = WEEK // MICROSECOND
_MOST_TRIES = 1000
_EXAMPLES = 'Write it as in "Mon 06:00", or with its end as in "Mon 06:00 - Tue 02:00".'


class LinerCall(Mapping[str, Any]):
    """One call of a liner service. `call["length"]` reads its row of the timetable. Times are in the time unit."""

    def __init__(
        self,
        services: "LinerServices",
        row: Mapping[str, Any],
        times: tuple[float, float | None, float],
        on_window: bool,
    ) -> None:
        self.services, self._row = services, row
        self.window: float = times[0]
        """When its window opens."""
        self.window_end: float | None = times[1]
        """When it closes, if the timetable says."""
        self.arrival: float = times[2]
        self.on_window = on_window
        """Whether it has come no later than the tolerance after the window opened."""
        self._is_berthed = False

    def __getitem__(self, column: str) -> Any:
        return self._row[column]

    def __iter__(self) -> Iterator[str]:
        return iter(self._row)

    def __len__(self) -> int:
        return len(self._row)

    # Two calls of one service have equal rows, but are two ships.
    __eq__, __hash__ = object.__eq__, object.__hash__

    def __repr__(self) -> str:
        return f"<Call of {name_of(self) or dict(self)} due at {self.window:g}>"


class _Window(NamedTuple):
    since_monday: int
    length: int | None
    row: Mapping[str, Any]
    stream: str


class _Visit(NamedTuple):
    """One window in one week."""

    order: int
    due: int
    window: _Window
    stream: Stream


class _Meters:
    def __init__(self, resources: Resources) -> None:
        self.calendar = resources.clock.calendar
        self.waits = TimeMeter(self.calendar)
        self.calls = self.on_window = 0
        # The call that has been given out last, which may be yet to come.
        self.latest: tuple[int, LinerCall] | None = None
        self.calendar.meters.append(self)

    def count_latest(self) -> None:
        if self.latest is not None and self.latest[0] <= self.calendar.now:
            self.calls, self.on_window, self.latest = self.calls + 1, self.on_window + self.latest[1].on_window, None

    def restart(self) -> None:
        self.count_latest()
        self.calls = self.on_window = 0


class LinerServices(ArrivalSource):
    """Ships that call each week, for `network.arrivals("Ships", source=services)`. Each item is a `qs.LinerCall`.

    In the result, `entered` counts the calls, `wait` is the time to berthing from the later of window and arrival, and
    `measures` has its mean as `wait_after_window`, and the share of the calls that came `on_window`.

    Args:
        timetable: Rows from `read_table`, or any table, with one for each service.
        window: The column that says when each is due, as in "Mon 06:00" or "Mon 06:00 - Tue 02:00"; or a pair of
            columns, with the day and the time. Times are the port's local time.
        lateness: A time or a distribution, or a function of the row that gives one. Below zero, a ship is early.
        tolerance: A ship that is no later than this has kept its window.
    """

    _kind = "liner services"
    _traits = Trait.SHARED

    def __init__(
        self,
        label: str,
        timetable: Any,
        *,
        window: str | Sequence[str] = "window",
        lateness: Any = 0,
        tolerance: Duration = "4h",
    ) -> None:
        super().__init__(label)
        self._lateness, self._tolerance = lateness, tolerance
        self._meters: _Meters | None = None
        with located(repr(label)):
            to_micros(tolerance, 1)
            self._is_function = callable(lateness) and as_distribution(lateness) is None
            if self._is_function:
                check_function("lateness, which gets a row of the timetable,", lateness, arguments=1)
            elif as_distribution(lateness) is None:
                as_quantity(lateness)
            self._windows = _windows(timetable, window)

    def berthed(self, call: LinerCall) -> None:
        """Say that this call has its berth now. A `qs.Quay` does so by itself. Elsewhere, give it to `on_enter`."""
        check_kind(f"{self.label!r}: what has berthed", call, LinerCall, "one of its calls")
        if not call._is_berthed:
            calendar, call._is_berthed = self._running().calendar, True
            due = calendar.scale.duration(max(call.window, call.arrival))
            self._running().waits.record(max(calendar.now - due, 0))

    def __iter__(self) -> PlannedArrivals:
        """Each call with the time at which it comes, in order and without end."""
        return _Calls(self)

    def _visits(self) -> Iterator[_Visit]:
        """In the order of their windows."""
        assert self._resources is not None
        order = count()
        streams = [self._resources.stream(self.label, f"lateness {window.stream}") for window in self._windows]
        for monday in count(self._local.start // _WEEK * _WEEK, _WEEK):
            for window, stream in zip(self._windows, streams, strict=True):
                if (due := self._local.first_reaches(monday + window.since_monday)) >= 0:
                    yield _Visit(next(order), due, window, stream)

    def _draw_arrival(self, visit: _Visit) -> int:
        return max(visit.due + self._late_by(visit.window.row, visit.stream), 0)

    def _call(self, visit: _Visit, arrival: int) -> LinerCall:
        number, due, length = self._running().calendar.scale.number, visit.due, visit.window.length
        times = number(due), None if length is None else number(due + length), number(arrival)
        return LinerCall(self, visit.window.row, times, arrival - due <= self._tolerance_micros)

    def _late_by(self, row: Mapping[str, Any], stream: Stream) -> int:
        unit = int(self._running().calendar.scale.unit)
        with located(f"{self.label!r}: the lateness of {name_of(row) or row!r:.200}"):
            lateness = self._lateness(row) if self._is_function else self._lateness
            if (distribution := as_distribution(lateness)) is not None:
                lateness = distribution.sample(stream.generator())
            lateness = as_quantity(lateness)
            micros = lateness // MICROSECOND if isinstance(lateness, timedelta) else lateness * unit
            if not -_WEEK <= micros < END_OF_TIME // 2:
                raise ModelError(f"it is {micros / 3.6e9:g} h, but must be finite, and a ship at most a week early.")
        return round(micros)

    def _running(self) -> _Meters:
        if self._meters is None:
            raise RunError(f"{self.label!r} is not part of a run yet. Give it to arrivals(source=), or to sim.add.")
        return self._meters

    def _build(self, resources: Resources) -> None:
        self._meters, self._local = _Meters(resources), LocalTime(resources.clock.scale)
        self._tolerance_micros = int(resources.clock.scale.duration(self._tolerance))
        resources.note_period(_WEEK)

    def _figures(self) -> Figures:
        meters = self._running()
        meters.count_latest()
        scale = meters.calendar.scale
        wait = read_times(meters.waits, scale.unit)
        return Figures(
            self.label,
            self._kind,
            entered=meters.calls,
            left=meters.calls,
            wait=wait,
            measures={
                "on_window": ratio(meters.on_window, meters.calls),
                "wait_after_window": Measure(wait.mean, scale.symbol, is_total=False),
            },
            traits=self._traits,
        )


class _Calls(PlannedArrivals):
    def __init__(self, services: LinerServices) -> None:
        self._services, self._meters, self._visits = services, services._running(), services._visits()
        self._next_visit = next(self._visits)
        # A heap of the visits whose arrival has been drawn, and the one that was taken off it last.
        self._coming: list[tuple[int, _Visit]] = []
        self._given: tuple[int, _Visit] | None = None
        self._future: int | None = None

    def __next__(self) -> tuple[timedelta, LinerCall]:
        services, coming = self._services, self._coming
        assert services._resources is not None
        if services._resources.future != self._future:
            self._future = services._resources.future
            earliest = max(self._meters.calendar.now, self._given[0] if self._given else 0)
            coming[:] = sorted((self._redrawn(arrival, visit, earliest), visit) for arrival, visit in coming)
        # No ship is more than a week early, so those that come before then are all known.
        while not coming or coming[0][0] > self._next_visit.due - _WEEK:
            heapq.heappush(coming, (services._draw_arrival(self._next_visit), self._next_visit))
            self._next_visit = next(self._visits)
        arrival, visit = self._given = heapq.heappop(coming)
        self._meters.count_latest()
        self._meters.latest = arrival, (call := services._call(visit, arrival))
        return arrival * MICROSECOND, call

    def take_back(self) -> None:
        assert self._given is not None
        heapq.heappush(self._coming, self._given)
        self._given = self._meters.latest = None

    def _redrawn(self, arrival: int, visit: _Visit, earliest: int) -> int:
        """Given that it has not come yet. If no such time turns up, the old one is as good a draw as any."""
        draws = (self._services._draw_arrival(visit) for _ in range(_MOST_TRIES))
        return next((draw for draw in draws if draw >= earliest), arrival)


def _windows(timetable: Any, window: Any) -> list[_Window]:
    if isinstance(timetable, str | bytes) or hasattr(timetable, "__fspath__"):
        raise ModelError(f"give rows, not the name of a file. Write qs.read_table({str(timetable)!r}).")
    names = [window] if isinstance(window, str) or not isinstance(window, Iterable) else list(window)
    for name in names or [None]:
        check_kind("window", name, str, "the name of a column, or a pair of them")
    if not (rows := rows_of(timetable)):
        raise ModelError("the timetable has no rows.")
    windows, seen = [], dict[str, int]()
    for number, (row, *cells) in enumerate(zip(rows, *columns_of(rows, *names), strict=True), 1):
        text = " ".join(f"{cell:%H:%M}" if isinstance(cell, time) else str(cell) for cell in cells if cell is not None)
        with located(f"row {number} of the timetable"):
            spans = _spans(text)
        for start, length in spans:
            # Each service draws by its name, so that adding or moving another leaves its draws as they were.
            name = name_of(row) or text
            seen[name] = seen.get(name, 0) + 1
            windows.append(_Window(start // MICROSECOND, length and length // MICROSECOND, row, f"{name} {seen[name]}"))
    return sorted(windows, key=lambda each: each.since_monday)


def _spans(text: str) -> list[tuple[timedelta, Any]]:
    """The start of each window since Monday 00:00, with its length if it has an end."""
    if not (text[:1].isalpha() and any(map(str.isdigit, text))):
        raise ModelError(f"{text!r:.200} is not a day with a time. {_EXAMPLES}")
    if starts := times_in_week(text):
        return [(start, None) for start in starts]
    if moment := moment_in_week(text):
        return [((moment - DEFAULT_START) % WEEK, None)]
    return list(stretches_in_week(text))
