"""The time of the world outside the simulation."""

import threading
import time
from contextlib import suppress
from typing import Protocol

# Windows does not deliver Ctrl-C to a thread that waits for a lock.
LONGEST_WAIT = 0.2


class WallClock(Protocol):
    """What a real-time clock keeps pace with. Give your own to test a model without waiting."""

    def now(self) -> float:
        """Seconds from any fixed origin. Any thread may ask."""

    def sleep(self, seconds: float) -> None:
        """Wait for at most this long. Returning early is harmless."""

    def wake(self) -> None:
        """End the current sleep, or else the next. Any thread may call it, and so may a signal handler."""


class SystemClock:
    """The system's monotonic clock."""

    def __init__(self) -> None:
        # Not an Event, whose set() can deadlock in a signal handler.
        self._alarm = threading.Lock()
        self._alarm.acquire()

    def now(self) -> float:
        return time.perf_counter()

    def sleep(self, seconds: float) -> None:
        self._alarm.acquire(timeout=min(seconds, LONGEST_WAIT))

    def wake(self) -> None:
        with suppress(RuntimeError):  # it has been woken already
            self._alarm.release()
