"""Holding a run to the wall clock."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from quaysim.kernel.checks import is_number, whole_number
from quaysim.kernel.engine.calendar import ARRIVAL, TICK
from quaysim.kernel.engine.ticks import Ticker
from quaysim.kernel.errors import ModelError, RunError
from quaysim.kernel.real_time.affinity import pinned, usable_processors
from quaysim.kernel.real_time.lateness import LOG_LENGTH, Lateness
from quaysim.kernel.real_time.wall_clock import WallClock
from quaysim.kernel.time.units import END_OF_TIME

_SLOWEST, _FASTEST = 1e-9, 1e12


@dataclass(frozen=True)
class ModeChanged:
    """From `time` on, a real-time clock keeps to the wall clock, or runs at full speed."""

    time: float
    is_real_time: bool


def speed_factor(real_time: object) -> float | None:
    """The factor that a `real_time=` setting stands for, or None for simulated time."""
    if real_time is None or isinstance(real_time, bool):
        return 1.0 if real_time else None
    factor = float(real_time) if is_number(real_time) else 0.0  # type: ignore[arg-type]
    if not _SLOWEST <= factor <= _FASTEST:
        raise ModelError(
            f"real_time cannot be {real_time!r}. Give True, or a speed factor from {_SLOWEST:g} to {_FASTEST:g},"
            " such as 60 for a minute in each second."
        )
    return factor


class Pacer:
    """Makes events wait for their time on the wall clock. It decides when they fire, but never their order."""

    def __init__(self, ticker: Ticker, factor: float, wall: WallClock, emit: Callable[[ModeChanged], object]) -> None:
        self._ticker, self._calendar = ticker, ticker.calendar
        self._factor = factor
        self._emit = emit
        self.wall = wall
        self.lateness = Lateness()
        self.switches: deque[ModeChanged] = deque(maxlen=LOG_LENGTH)
        self.processor: int | None = None
        """The processor that the run is pinned to at present, if any."""
        self.other_processors: frozenset[int] = frozenset()
        """While it is pinned, those that are left for workers, which would otherwise inherit the pin."""
        self._chosen_processor: int | None = None
        self._is_real_time = True
        self._wants_real_time: bool | None = None
        self._request_lock = threading.RLock()
        self._has_started = self._has_stopped = False
        # Every due time is worked out from this one pair, so errors do not add up.
        self._origin_micros, self._origin_seconds = 0, 0.0
        self._last_logged = -1

    @property
    def factor(self) -> float:
        """Simulated seconds in each second of real time."""
        return self._factor

    @property
    def is_real_time(self) -> bool:
        """False while it runs at full speed."""
        return self._is_real_time

    def to_real_time(self) -> None:
        """Keep to the wall clock from the end of this tick. This overrules `to_full_speed` in the same tick."""
        self._request(real_time=True)

    def to_full_speed(self) -> None:
        """Stop waiting for the wall clock from the end of this tick."""
        self._request(real_time=False)

    def pin(self, processor: int | None = None) -> None:
        """Have the run stay on one processor, by default the last. Without affinity in the system, it does nothing."""
        if self._has_started:
            raise RunError("pin() comes too late, as the clock has started. Call it before run().")
        usable = usable_processors()
        chosen = max(usable, default=None) if processor is None else whole_number("The processor", processor)
        if usable and chosen not in usable:
            raise ModelError(f"pin(): this process cannot use processor {chosen}. Choose from {sorted(usable)}.")
        self._chosen_processor = chosen

    @contextmanager
    def running(self) -> Iterator[None]:
        if self._has_started:
            raise RunError("A real-time clock starts only once. Build a new simulator to run again.")
        self._has_started = True
        usable = usable_processors()
        try:
            with pinned(self._chosen_processor) as self.processor:
                if self.processor is not None:
                    self.other_processors = usable - {self.processor}
                yield
        finally:
            self._has_stopped = True
            self.processor, self.other_processors = None, frozenset()

    def start_schedule(self, micros: int) -> None:
        """Tie this simulated time to the present."""
        self._origin_micros, self._origin_seconds = micros, self.wall.now()

    def micros_at(self, seconds: float) -> int:
        """The simulated time that the schedule gives to a reading of the wall clock."""
        elapsed = round((seconds - self._origin_seconds) * self._factor * 1e6)
        return min(self._origin_micros + elapsed, END_OF_TIME)

    def change_factor(self, factor: float, micros: int) -> None:
        """Go on from this simulated time at another speed."""
        self._factor = factor
        self.start_schedule(micros)

    def due(self, reached: int, most_owed: float) -> int:
        """How far a run may go by now. What it is behind by more than `most_owed` seconds, it is let off."""
        due, furthest = self.micros_at(self.wall.now()), reached + round(most_owed * self._factor * 1e6) + 1
        if due > furthest:
            self.start_schedule(furthest)
        return max(min(due, furthest), reached)

    def advance(self, end: int, is_open_ended: bool, budget: int) -> bool:
        """Sleep, switch mode or fire some events, whichever comes next. True once the run is complete."""
        calendar, ticker = self._calendar, self._ticker
        next_event = calendar.next_time()
        boundary = max(calendar.now, ticker.end)
        last = boundary if is_open_ended and calendar.is_spent() else end
        switch_at = END_OF_TIME + 1 if self._wants_real_time is None else boundary
        target = min(next_event, switch_at, last)
        horizon = min(switch_at - 1, last)
        if self._is_real_time:
            seconds = self.wall.now()
            late = seconds - (self._origin_seconds + int(target - self._origin_micros) / (self._factor * 1e6))
            if late < 0:
                self.wall.sleep(-late)
                return False
            if target == next_event and self._last_logged < target < min(switch_at, last):
                self._last_logged = target
                self.lateness.add(calendar.scale.number(target), late)
            # Overdue events go in one batch, which ends before the next tick so that each tick is logged.
            batch_end = ticker.next_start() - 1 if ticker.is_scheduled else END_OF_TIME
            horizon = min(horizon, max(target, min(self.micros_at(seconds), batch_end)))
        if target == switch_at:
            self._switch(boundary)
            return False
        return calendar.run(horizon, ARRIVAL if horizon == end else TICK, budget) and (
            horizon == end or (is_open_ended and target == last and calendar.is_spent())
        )

    def _request(self, real_time: bool) -> None:
        if self._has_stopped:
            raise RunError("This real-time clock has stopped, so it cannot switch mode. Switch before or in its run.")
        with self._request_lock:
            self._wants_real_time = real_time or bool(self._wants_real_time)
        self._calendar.cut_short()
        self.wall.wake()

    def _switch(self, boundary: int) -> None:
        with self._request_lock:
            wanted, self._wants_real_time = bool(self._wants_real_time), None
        if wanted != self._is_real_time:
            self._is_real_time = wanted
            self.start_schedule(boundary)
            change = ModeChanged(self._calendar.scale.number(boundary), wanted)
            self.switches.append(change)
            self._emit(change)
