"""Plays, pauses and steps a run.

The model makes one ordinary call of `run`, so it starts, stops and ends just as it does unwatched. The governor is one
of the checks that the clock calls between events. There it waits, answers questions and fires the events that are due.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from quaysim.kernel.clock import TimeModel
from quaysim.kernel.engine.calendar import ARRIVAL
from quaysim.kernel.real_time.pacer import Pacer
from quaysim.kernel.real_time.wall_clock import SystemClock
from quaysim.kernel.time.units import END_OF_TIME
from quaysim.viewer.mailbox import Mailbox

_SLICE_SECONDS = 0.01
_NAP_SECONDS = 0.02
_MOST_EVENTS = 100_000
# A run that cannot keep up falls at most this many seconds behind, so it never races to catch up.
_MOST_OWED = 0.25


class Abandoned(BaseException):
    """Ends a run that nobody watches any more. No further event fires, as the next model has been built already."""


def usual_speed(clock: TimeModel) -> float:
    """A time unit in each second suits most models. Those that count in seconds have vehicles that need longer."""
    return max(int(clock.scale.unit) / 1e6, 10.0)


class Governor:
    """Times are the clock's microseconds. A real-time clock's own pacer sets the pace, and any other is lent one."""

    def __init__(self, clock: TimeModel, end: int | None, mailbox: Mailbox) -> None:
        self.is_playing = False
        self.target: int | None = None
        """Where it pauses. It gets there at full speed."""
        self.shown = 0
        """The time on the page. No event before it is left."""
        self._clock, self._calendar, self._mailbox = clock, clock.calendar, mailbox
        self._pacer = clock.pacer or Pacer(clock.ticker, usual_speed(clock), SystemClock(), clock.events.emit)
        self._is_at_full_speed = False
        self._end = END_OF_TIME if end is None else end
        self._budget = 100
        mailbox.wake = self._pacer.wall.wake
        clock.checks.append(self._hold)
        self._be_called_at_once()

    @property
    def speed(self) -> float | None:
        """Simulated seconds in each second, or None for full speed. A real-time clock keeps its own."""
        return None if self._is_at_full_speed else self._pacer.factor

    def set_speed(self, speed: float | None) -> None:
        if not self._clock.pacer:
            self._is_at_full_speed = speed is None
            self._pacer.change_factor(speed or self._pacer.factor, self.shown)

    def play(self, target: int | None = None) -> None:
        self.is_playing, self.target = True, target
        self._pacer.start_schedule(self.shown)

    def pause(self) -> None:
        self.is_playing, self.target = False, None

    def step(self) -> None:
        """To the end of the next tick or, where nothing listens to ticks, through the next instant that has events."""
        ticker = self._clock.ticker
        if ticker.has_listeners():
            self.play((self.shown // ticker.length + 1) * ticker.length)
        else:
            self.play(max(self._calendar.next_time(), self.shown + 1))

    @contextmanager
    def at_time_shown(self) -> Iterator[None]:
        """Between two events the clock stands still, but vehicles move and levels last."""
        now = self._calendar.now
        self._calendar.now = max(now, self.shown)
        try:
            yield
        finally:
            self._calendar.now = now

    def _hold(self, final: bool) -> None:
        """Return only when the clock may fire its next event."""
        calendar, is_real_time = self._calendar, bool(self._clock.pacer)
        self.shown = max(self.shown, calendar.now)
        # A run with a warm-up comes in pieces, and the clock must see the end of each.
        end, has_had_a_turn = self._clock.running_until, False
        while not (final or self._clock.was_stopped or self._is_spent() or self.shown == end):
            if self._mailbox.is_closed:
                raise Abandoned
            if not self.is_playing:
                self._mailbox.wait(_NAP_SECONDS)
                self._mailbox.answer()
            elif is_real_time and self.target is None:
                if self._follow_the_wall_clock():
                    return
            else:
                horizon = min(self._horizon(), end)
                if has_had_a_turn and not is_real_time and calendar.next_time() < horizon:
                    break
                self._advance(horizon)
                has_had_a_turn = True
        if is_real_time and has_had_a_turn:
            self._pacer.start_schedule(self.shown)
        if final and end < self._end:
            self._be_called_at_once()
        calendar.cut_short()

    def _be_called_at_once(self) -> None:
        """An empty event makes the clock call its checks before any time has passed."""
        self._clock.submit(lambda: None)

    def _horizon(self) -> int:
        if self.target is not None:
            return self.target
        return END_OF_TIME if self._is_at_full_speed else self._pacer.due(self.shown, _MOST_OWED)

    def _is_spent(self) -> bool:
        return self._calendar.is_open_ended and self._calendar.is_spent()

    def _advance(self, horizon: int) -> None:
        started = time.perf_counter()
        has_arrived = self._calendar.run(horizon, ARRIVAL, self._budget)
        if self._clock.was_stopped or self._is_spent():
            return
        if has_arrived:
            self.shown = horizon
            if horizon == self.target:
                self.pause()
            self._mailbox.answer()
            self._mailbox.wait(_NAP_SECONDS if self.is_playing and horizon < self._end else 0)
        else:
            factor = min(_SLICE_SECONDS / max(time.perf_counter() - started, 1e-6), 2)
            self._budget = min(max(round(self._budget * factor), 1), _MOST_EVENTS)
            self.shown = max(self.shown, self._calendar.now)
            self._mailbox.answer(is_short_of_time=True)

    def _follow_the_wall_clock(self) -> bool:
        """A real-time clock fires its own events. False if a command has taken it off that."""
        pacer = self._pacer
        if pacer.is_real_time:
            limit = min(self._calendar.next_time(), self._clock.running_until)
            self.shown = max(self.shown, min(pacer.micros_at(pacer.wall.now()), limit))
        self._mailbox.answer(is_short_of_time=True)
        return self.is_playing and self.target is None and not self._mailbox.is_closed
