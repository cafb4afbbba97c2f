"""How far a watched run may go by now."""

import time

from quaysim.kernel.units import END_OF_TIME

# A run that cannot keep up falls at most this many seconds behind, so it never races to catch up.
_MOST_OWED = 0.25


class Pace:
    """Playing or paused, at a speed. Times are the clock's microseconds."""

    def __init__(self, speed: float | None) -> None:
        self.speed = speed
        """Simulated seconds in each second, or None for full speed."""
        self.is_playing = False
        self.target: int | None = None
        """Where it pauses. It gets there at full speed."""
        self.shown = 0
        """The time on the page. No event before it is left."""
        self._allowed = 0.0
        self._asked_at = 0.0

    def play(self, target: int | None = None) -> None:
        self.is_playing, self.target = True, target
        self._allowed, self._asked_at = self.shown, time.perf_counter()

    def pause(self) -> None:
        self.is_playing, self.target = False, None

    def horizon(self) -> int:
        before, self._asked_at = self._asked_at, time.perf_counter()
        if self.target is not None:
            return self.target
        if self.speed is None:
            return END_OF_TIME
        rate = 1e6 * self.speed
        allowed = max(self._allowed, self.shown) + rate * (self._asked_at - before)
        self._allowed = min(allowed, self.shown + rate * _MOST_OWED + 1)
        return max(int(self._allowed), self.shown)

    def reach(self, micros: int) -> None:
        self.shown = micros
        if micros == self.target:
            self.pause()
