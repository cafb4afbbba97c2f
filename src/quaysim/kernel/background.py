"""A run on a thread of its own."""

import atexit
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, Self, TypeVar

from quaysim.kernel.clock import Started, TimeModel
from quaysim.kernel.errors import RunError
from quaysim.kernel.real_time.wall_clock import LONGEST_WAIT

R = TypeVar("R")


class BackgroundRun(Generic[R]):
    """A run that is under way on another thread. Leaving it as a `with` block stops it and waits for it."""

    def __init__(self, clock: TimeModel, run: Callable[[], R]) -> None:
        if clock.is_running:
            raise RunError("The clock is running already. Wait for that run to end before you start another.")
        self._clock = clock
        self._outcome: Future[R] = Future()
        self._has_begun, self._has_ended = threading.Event(), threading.Event()
        self._is_stop_asked = False
        clock.events.subscribe(self._on_started, Started)
        try:
            threading.Thread(target=self._work, args=(run,), name="quaysim clock", daemon=True).start()
        except KeyboardInterrupt:
            self.stop()
            raise
        self._wait_for(self._has_begun, math.inf)

    @property
    def is_done(self) -> bool:
        """Whether the run has ended, in whatever way."""
        return self._has_ended.is_set()

    def stop(self) -> None:
        """End the run once the current event, or the current tick, is over."""
        self._is_stop_asked = True
        if not self.is_done:
            self._clock.stop()

    def wait(self, timeout: float | None = None) -> R:
        """The run's result, or its error. Ctrl-C stops the run; a `TimeoutError` after `timeout` seconds does not."""
        if not self._wait_for(self._has_ended, math.inf if timeout is None else timeout):
            raise TimeoutError(f"The run has not ended within {timeout} s. Wait again, or call stop().")
        return self._outcome.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._stop_and_join()
        if kind is None:
            self._outcome.result()

    def _work(self, run: Callable[[], R]) -> None:
        # A daemon that is stopped at exit neither keeps the program alive nor is cut off in an event.
        atexit.register(self._stop_and_join)
        try:
            self._outcome.set_result(run())
        except BaseException as error:
            self._outcome.set_exception(error)
        finally:
            self._clock.events.unsubscribe(self._on_started)
            atexit.unregister(self._stop_and_join)
            self._has_ended.set()
            self._has_begun.set()

    def _on_started(self, _: Started) -> None:
        # Starting clears the clock's own note of a stop, and a run with a warm-up may start more than once.
        if self._is_stop_asked:
            self._clock.stop()
        self._has_begun.set()

    def _wait_for(self, event: threading.Event, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        try:
            while not event.wait(min(deadline - time.monotonic(), LONGEST_WAIT)):
                if time.monotonic() >= deadline:
                    return False
        except KeyboardInterrupt:
            self._stop_and_join()
            raise
        return True

    def _stop_and_join(self) -> None:
        self.stop()
        while not self._has_ended.wait(LONGEST_WAIT):
            pass
