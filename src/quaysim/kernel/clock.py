"""The one clock that all models share."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from functools import partial
from typing import Any

from quaysim.kernel.checks import check_callback, check_function
from quaysim.kernel.engine.calendar import ARRIVAL, CALLBACK, TICK, Calendar
from quaysim.kernel.engine.callbacks import Callbacks
from quaysim.kernel.engine.ticks import Phase, Ticker
from quaysim.kernel.errors import ModelError, RunError, located
from quaysim.kernel.events import Events
from quaysim.kernel.garbage import fewer_collections
from quaysim.kernel.interrupts import interrupts_between_events
from quaysim.kernel.model import Model, WrappingModel, set_attribute
from quaysim.kernel.real_time.pacer import ModeChanged, Pacer, speed_factor
from quaysim.kernel.real_time.wall_clock import SystemClock, WallClock
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.units import DEFAULT_START, END_OF_TIME, MICROSECOND, Duration, Moment, as_date
from quaysim.kernel.time.zones import as_zone, in_zone, wall_clock_of, zone_of

# Compiled code sees no signals and lets no other thread run, so a run is cut into slices of this many events.
_SLICE = 20_000
_HALTS_BETWEEN_CHECKS = 1000


@dataclass(frozen=True)
class Started:
    """The clock has begun a run or a step."""

    time: float


@dataclass(frozen=True)
class Stopped:
    """The clock has ended a run or a step, also if an error ended it."""

    time: float


class TickListenerBase:
    """What the clock needs of a `TickListener`."""

    def _phases(self) -> tuple[Phase | None, Phase | None]:
        """What to call in the two phases of a tick."""
        raise NotImplementedError


class Timer:
    """A call that `at` or `after` has planned."""

    __slots__ = ("_callbacks", "_is_cancelled", "_number")

    def __init__(self, callbacks: Callbacks, number: int = 0) -> None:
        # It gets its number when it is put on the calendar, which is not before the run starts.
        self._callbacks, self._number, self._is_cancelled = callbacks, number, False

    def cancel(self) -> None:
        """Call it off. It then neither moves the clock nor keeps a run going. Once it has fired, this does nothing."""
        self._is_cancelled = True
        self._callbacks.cancel(self._number)


class TimeModel(Model):
    """The clock and its calendar of events. It counts whole microseconds, and reports in `time_unit`.

    `zone` is the port's time zone, which dates and times of day follow.
    With `real_time`, which is True or a speed factor, it keeps pace with `wall_clock`: by default the system's.

    Associated type: `TickListener`. Provides: `TimeModel`. Needs: nothing.
    """

    accepts = TickListenerBase

    def __init__(
        self,
        time_unit: str | None = None,
        tick: Duration | None = None,
        start: date | str | None = None,
        real_time: bool | float | None = None,
        *,
        zone: str | tzinfo | None = None,
        wall_clock: WallClock | None = None,
    ) -> None:
        self.provides = (TimeModel,)
        with located("time_unit"):
            self.scale = Timescale("s" if time_unit is None else time_unit)
        with located("tick"):
            self.tick_micros = self.scale.duration("1s" if tick is None else tick)
            if self.tick_micros == 0:
                raise ModelError("it must last at least a microsecond.")
        with located("start"):
            self._given_start = None if start is None else as_date(start)
            if start is not None and self._given_start is None:
                raise ModelError(f'{start!r} is not a date. Give a datetime, or text such as "2021-03-01 06:00".')
        with located("zone"):
            self._given_zone = None if zone is None else as_zone(zone)
        self.calendar = Calendar(self.scale)
        # Fires events. It is replaced where a run may have to stop in the middle of one.
        self.fire: Callable[[int, int, int], bool] = self.calendar.run
        self.events: Events[Started | Stopped | ModeChanged] = Events()
        self.is_running = False
        # Where the present call of `run` ends, in microseconds.
        self.running_until = END_OF_TIME
        # Why a run with no `until` would never end, if any model knows.
        self.endless: str | None = None
        # Called now and then between events, and with True at the end of a run.
        self.checks: list[Callable[[bool], None]] = []
        self._callbacks = Callbacks(self.calendar)
        self.calendar.add(self._callbacks)
        self.ticker = Ticker(self.calendar, self.tick_micros)
        self.calendar.add(self.ticker)
        self._awaiting_start: list[tuple[Moment, Callable[[], object], Timer]] | None = []
        self._stopping = False
        self.pacer: Pacer | None = None
        """What holds a real-time clock to the wall clock. None in simulated time."""
        if factor := speed_factor(real_time):
            self.pacer = Pacer(self.ticker, factor, wall_clock or SystemClock(), self.events.emit)
        # Each function comes with the wall clock's reading when it was handed in.
        self._submitted: deque[tuple[float, Callable[[], object]]] = deque()
        self._last_stamp = 0
        self._halts = 0
        self._whole_run: ExitStack | None = None
        self._is_between_pieces = False
        self.propose_start([])

    @property
    def time_unit(self) -> str:
        """The unit of bare numbers, and of the times that users read."""
        return self.scale.symbol

    @property
    def now(self) -> float:
        """The current time, in `time_unit`."""
        return self.calendar.time()

    @property
    def date(self) -> datetime:
        """The current time as a date: the local time with its offset, if there is a zone."""
        try:
            return self.scale.date(self.calendar.now)
        except (OverflowError, ModelError):
            raise RunError("The clock is past the year 9999, which has no dates. Use `now` instead.") from None

    def at(self, time: Moment, function: Callable[[], object]) -> Timer:
        """Call `function()` at a time or a date."""
        check_callback("What at() calls", function)
        with located("at()"):
            if self._awaiting_start is None:
                return Timer(self._callbacks, self._callbacks.call_at(self.not_past(time), CALLBACK, function))
            # A log that is added later may still move time 0, so dates cannot be placed yet.
            moment, timer = as_date(time) or int(self.scale.duration(time)) * MICROSECOND, Timer(self._callbacks)
            self._awaiting_start.append((moment, function, timer))
            return timer

    def after(self, delay: Duration, function: Callable[[], object], priority: int = CALLBACK) -> Timer:
        """Call `function()` once `delay` has passed."""
        if self._awaiting_start is not None:
            with located("after()"):
                self.scale.duration(delay)
            return self.at(delay, function)
        check_callback("What after() calls", function)
        try:
            micros = self.scale.duration(delay)
        except ModelError as error:
            raise ModelError(f"after(): {error}") from None
        return Timer(self._callbacks, self._callbacks.call_at(self.calendar.now + micros, priority, function))

    def submit(self, function: Callable[[], object]) -> None:
        """From any thread, have the simulation's thread call `function()` soon, between events or ticks.

        In real time, it is an event at the simulated time that matches the wall clock now.
        """
        check_function("What submit() calls", function)
        self._submitted.append((self.pacer.wall.now() if self.pacer else 0.0, function))
        self._call_for_attention()

    def propose_start(self, first_dates: Sequence[datetime]) -> None:
        """Tie time 0 to the earliest of the data's dates, and take their zone, as far as neither was given."""
        given = [self._given_start] if self._given_start else []
        self.scale.zone = self._given_zone or zone_of(given) or wall_clock_of(first_dates)
        with located("start"):
            self.scale.start = min(in_zone(day, self.scale.zone) for day in given or first_dates or [DEFAULT_START])

    def register(self, entity: TickListenerBase) -> None:
        listener: Any = entity
        while isinstance(listener, WrappingModel) and not isinstance(listener, TickListenerBase):
            listener = listener.inner
        set_attribute(listener, "clock", self)
        tick, after_tick = listener._phases()
        self.ticker.add(entity, tick, after_tick, isinstance(entity, Model))

    def unregister(self, entity: TickListenerBase) -> None:
        self.ticker.remove(entity)

    def start(self) -> None:
        awaiting, self._awaiting_start = self._awaiting_start or [], None
        for time, function, timer in awaiting:
            if not timer._is_cancelled:
                timer._number = self.at(time, function)._number

    def run(self, until: Moment | None = None) -> None:
        """Handle every event up to and including `until`, or until there are none."""
        self.check_can_end(until)
        given_end = self.end_of(until)
        end, is_open_ended = END_OF_TIME if given_end is None else given_end, given_end is None
        with self._running_piece(), interrupts_between_events(self.stop), fewer_collections():
            self.running_until, self.calendar.is_open_ended = end, is_open_ended
            while not self._stopping and not self._advance(end, is_open_ended):
                self._check(final=False)
            if self.calendar.halted_by is not None:
                self._stopping = True
                return
            if self._stopping:
                self._finish_tick(end)
            elif not is_open_ended:
                self.calendar.now = end
            else:
                self.calendar.now = max(self.calendar.now, self.ticker.end)
            self._check(final=True)
            if is_open_ended and not (self._stopping or self.calendar.is_spent()):
                raise RunError("The run has reached the end of the clock's range of 18,000 years. Give until=.")

    def run_to_halt(self, end: int | None) -> bool:
        """The start of a run, at less cost. True if a handler halts it soon. Otherwise, `run` must do the rest."""
        if self.pacer:
            raise RunError("A real-time clock cannot wait for a decision. Call run(), or leave out real_time.")
        calendar, events = self.calendar, self.events
        self._check_can_run()
        self.is_running, self._stopping, calendar.is_open_ended = True, False, end is None
        try:
            if events.subscribers:
                events.emit(Started(self.now))
            self._halts += 1
            if self._halts % _HALTS_BETWEEN_CHECKS == 0:
                self._schedule_submitted()
                self.fire(calendar.now, ARRIVAL, 0)
                if calendar.halted_by is not None:
                    return True
                self._check(final=False)
            self.fire(END_OF_TIME if end is None else end, ARRIVAL, _SLICE)
        finally:
            self.is_running = False
            if events.subscribers:
                events.emit(Stopped(self.now))
        return calendar.halted_by is not None or self._stopping

    def break_off(self) -> None:
        """In a copy that was made during a run: that run is over, and another may start."""
        self.is_running, self._whole_run, self._is_between_pieces, self.pacer = False, None, False, None

    @property
    def is_in_callback(self) -> bool:
        return self._callbacks.is_firing

    @contextmanager
    def as_one_run(self) -> Iterator[None]:
        """Let a real-time clock, which starts only once, take the calls of `run` in this block as pieces of one."""
        if self.pacer is None or self._whole_run is not None:
            yield
            return
        with ExitStack() as self._whole_run:
            try:
                yield
            finally:
                self._whole_run, self._is_between_pieces = None, False

    def step(self) -> bool:
        """Run to the end of the next tick or, where nothing listens to ticks, handle one event. False if idle."""
        if self.pacer:
            raise RunError("A real-time clock cannot be single-stepped. Call run(), or leave out real_time.")
        if self.ticker.has_listeners():
            self.run(int(self.ticker.next_start() + self.tick_micros) * MICROSECOND)
            return True
        with self._running():
            self._schedule_submitted()
            self.calendar.is_open_ended = False
            self.calendar.next_time()  # what was put off may lead to events
            was_idle = self.calendar.is_spent() or self.fire(END_OF_TIME, TICK, 1)
            self._check(final=was_idle)
        return not was_idle

    def stop(self) -> None:
        """End the current run once the current event, or the current tick, is over."""
        self._stopping = True
        self._call_for_attention()

    @property
    def was_stopped(self) -> bool:
        """Whether `stop` ended the last run."""
        return self._stopping

    def watch_for_deadlocks(self, check: Callable[[bool], None]) -> None:
        """One of `checks`, which also has the last word on a run that only tides or shifts have kept going."""
        self.checks.append(check)
        self.calendar.diagnoses.append(partial(check, True))

    def check_can_end(self, until: Moment | None) -> None:
        if until is None and self.endless:
            raise ModelError(f'This run would never end: {self.endless}. Give until=, such as until="30d".')

    def end_of(self, until: Moment | None) -> int | None:
        """When a run would end, in microseconds, or None if it is open-ended."""
        with located("until"):
            return None if until is None or until == math.inf else self.not_past(until)

    def _advance(self, end: int, is_open_ended: bool) -> bool:
        """Do a slice of a run. True if that completes it."""
        self._schedule_submitted()
        if self.pacer:
            is_complete = self.pacer.advance(end, is_open_ended, _SLICE)
        else:
            is_complete = self.fire(end, ARRIVAL, _SLICE) or (is_open_ended and self.calendar.is_spent())
        return self.calendar.halted_by is not None or (is_complete and not self._submitted)

    def _schedule_submitted(self) -> None:
        for _ in range(len(self._submitted)):
            seconds, function = self._submitted.popleft()
            stamp = self.pacer.micros_at(seconds) if self.pacer and self.pacer.is_real_time else 0
            self._last_stamp = max(stamp, self._last_stamp, self.calendar.now)
            self._callbacks.call_at(self._last_stamp, CALLBACK, function)

    def _call_for_attention(self) -> None:
        self.calendar.cut_short()
        if self.pacer:
            self.pacer.wall.wake()

    def _finish_tick(self, end: int) -> None:
        end = min(end, self.ticker.end)
        if end > self.calendar.now:
            while not self.fire(end, ARRIVAL, _SLICE):
                if self.calendar.halted_by is not None:
                    return
            self.calendar.now = end

    def _check(self, final: bool) -> None:
        for check in self.checks:
            check(final)

    def not_past(self, time: Moment) -> int:
        micros = self.scale.moment(time)
        if micros < self.calendar.now:
            raise ModelError(f"{time!r} has passed: it is now {self.scale.describe(self.calendar.now)}.")
        return micros

    @contextmanager
    def _running_piece(self) -> Iterator[None]:
        with ExitStack() as piece:
            if not self._is_between_pieces:
                (self._whole_run or piece).enter_context(self._running())
            self._is_between_pieces = False
            yield
            self._is_between_pieces = self._whole_run is not None

    def _check_can_run(self) -> None:
        if self.is_running:
            raise RunError("The clock is running already. Code that it calls cannot call run() or step().")
        if self.calendar.broken:
            raise RunError("An earlier error cut an event short, so this run cannot go on. Build a new simulator.")

    @contextmanager
    def _running(self) -> Iterator[None]:
        self._check_can_run()
        pacing = ExitStack()
        if self.pacer:
            pacing.enter_context(self.pacer.running())
        self.is_running, self._stopping = True, False
        try:
            with pacing:
                self.events.emit(Started(self.now))
                if self.pacer:
                    self.pacer.start_schedule(self.calendar.now)
                yield
        finally:
            self.is_running = False
            self.events.emit(Stopped(self.now))
