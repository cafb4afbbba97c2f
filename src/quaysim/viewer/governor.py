"""Holds a run to the viewer's pace.

The model makes one ordinary call of `run`, so it starts, stops and ends just as it does unwatched. The governor is one
of the checks that the clock calls between events. There it waits, answers questions and fires the events that are due.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from quaysim.kernel.calendar import ARRIVAL
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.units import END_OF_TIME
from quaysim.viewer.mailbox import Mailbox
from quaysim.viewer.pace import Pace

_SLICE_SECONDS = 0.01
_NAP_SECONDS = 0.02
_MOST_EVENTS = 100_000


class Governor:
    def __init__(self, clock: TimeModel, end: int | None, pace: Pace, mailbox: Mailbox) -> None:
        self._clock, self._calendar, self._pace, self._mailbox = clock, clock.calendar, pace, mailbox
        self._is_open_ended = end is None
        self._end = END_OF_TIME if end is None else end
        self._budget = 100
        self._has_left_the_wall_clock = False
        if clock.pacer:
            mailbox.wake = clock.pacer.wall.wake
        clock.checks.append(self._hold)
        # This makes the clock call its checks before any time has passed.
        clock.submit(lambda: None)

    def step(self) -> None:
        """To the end of the next tick or, where nothing listens to ticks, through the next instant that has events."""
        ticker, shown = self._clock.ticker, self._pace.shown
        if ticker.has_listeners():
            self._pace.play((shown // ticker.length + 1) * ticker.length)
        else:
            self._pace.play(max(self._calendar.next_time(), shown + 1))

    @contextmanager
    def at_time_shown(self) -> Iterator[None]:
        """Between two events the clock stands still, but vehicles move and levels last."""
        now = self._calendar.now
        self._calendar.now = max(now, self._pace.shown)
        try:
            yield
        finally:
            self._calendar.now = now

    def _hold(self, final: bool) -> None:
        """Return only when the clock may fire its next event."""
        pace, calendar = self._pace, self._calendar
        pace.shown = max(pace.shown, calendar.now)
        has_had_a_turn = False
        while not (final or self._clock.was_stopped or self._is_spent() or pace.shown == self._end):
            if self._mailbox.is_closed:
                self._clock.stop()
            elif not pace.is_playing:
                self._has_left_the_wall_clock = True
                self._mailbox.wait(_NAP_SECONDS)
                self._mailbox.answer()
            elif self._clock.pacer and pace.target is None:
                if self._follow_the_wall_clock():
                    return
            else:
                self._has_left_the_wall_clock = True
                horizon = min(pace.horizon(), self._end)
                if has_had_a_turn and not self._clock.pacer and calendar.next_time() < horizon:
                    break
                self._advance(horizon)
                has_had_a_turn = True
        if self._clock.pacer and self._has_left_the_wall_clock:
            self._clock.pacer.start_schedule(pace.shown)
        calendar.cut_short()

    def _is_spent(self) -> bool:
        return self._is_open_ended and self._calendar.is_spent()

    def _advance(self, horizon: int) -> None:
        started = time.perf_counter()
        has_arrived = self._calendar.run(horizon, ARRIVAL, self._budget)
        if self._clock.was_stopped or self._is_spent():
            return
        if has_arrived:
            self._pace.reach(horizon)
            self._mailbox.answer()
            self._mailbox.wait(_NAP_SECONDS if self._pace.is_playing and horizon < self._end else 0)
        else:
            factor = min(_SLICE_SECONDS / max(time.perf_counter() - started, 1e-6), 2)
            self._budget = min(max(round(self._budget * factor), 1), _MOST_EVENTS)
            self._pace.shown = max(self._pace.shown, self._calendar.now)
            self._mailbox.answer(is_short_of_time=True)

    def _follow_the_wall_clock(self) -> bool:
        """A real-time clock paces itself. False if a command has taken it off that."""
        pace, pacer = self._pace, self._clock.pacer
        assert pacer is not None
        if self._has_left_the_wall_clock:
            self._has_left_the_wall_clock = False
            pacer.start_schedule(pace.shown)
        if pacer.is_real_time:
            pace.shown = max(pace.shown, min(pacer.micros_at(pacer.wall.now()), self._calendar.next_time(), self._end))
        self._mailbox.answer(is_short_of_time=True)
        return pace.is_playing and pace.target is None
