"""Ctrl-C during a run."""

import _thread
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_TO_FINISH_AN_EVENT = 0.5


def handle_signals() -> None:
    """For compiled code to call in a long loop: Python sees to pending signals when it enters a function."""


@contextmanager
def interrupts_between_events(stop: Callable[[], None]) -> Iterator[None]:
    """Make Ctrl-C call `stop`, and raise `KeyboardInterrupt` only when the block ends.

    Raised in the middle of an event, it would leave the counts wrong. An event that does not end soon, or a second
    Ctrl-C, is cut off all the same.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    timers: list[threading.Timer] = []

    def on_interrupt(*_: object) -> None:
        if timers:
            raise KeyboardInterrupt
        timers.append(threading.Timer(_SECONDS_TO_FINISH_AN_EVENT, _thread.interrupt_main))
        timers[0].start()
        stop()

    signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield
    finally:
        for timer in timers:
            timer.cancel()
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if timers:
        raise KeyboardInterrupt
