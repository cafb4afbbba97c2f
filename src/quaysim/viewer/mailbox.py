"""Questions from the server to the thread that runs the model."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any

from quaysim.kernel.errors import RunError

_MOST_WAITING = 32
# After each answer, a run at full speed works this many times as long before it gives another of that kind, but no
# longer than so many seconds. That bounds the share of its time that watching takes.
_REST, _LONGEST_REST = 12, 2.0


class BusyError(RunError):
    """The model is in the middle of something, and has not answered."""


class Mailbox:
    """Nothing is made unless it is asked for, and equal questions share an answer. So nothing piles up."""

    def __init__(self) -> None:
        self.is_closed = False
        self.wake: Callable[[], object] = lambda: None
        """Rouses the model's thread if it sleeps anywhere but in `wait`."""
        self._waiting: dict[tuple[str, Hashable], tuple[Callable[[], Any], Future[Any]]] = {}
        self._resting_until: dict[str, float] = {}
        self._changed = threading.Condition()

    def ask(self, kind: str, detail: Hashable, answer: Callable[[], Any]) -> Future[Any]:
        """From any thread, have the model's thread call `answer()`."""
        with self._changed:
            if (kind, detail) not in self._waiting:
                if self.is_closed or len(self._waiting) >= _MOST_WAITING:
                    raise BusyError("The model is busy.")
                self._waiting[kind, detail] = answer, Future()
            future = self._waiting[kind, detail][1]
            self._changed.notify()
        self.wake()
        return future

    def close(self) -> None:
        with self._changed:
            self.is_closed = True
            while self._waiting:
                self._waiting.popitem()[1][1].set_exception(BusyError("The run is over."))
            self._changed.notify()
        self.wake()

    def wait(self, seconds: float) -> None:
        """Until there is a question, or for so long."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self.is_closed, seconds)

    def answer(self, is_short_of_time: bool = False) -> None:
        with self._changed:
            now = time.perf_counter()
            due = [key for key in self._waiting if not is_short_of_time or now >= self._resting_until.get(key[0], 0)]
            questions = [(key[0], *self._waiting.pop(key)) for key in due]
        for kind, answer, future in questions:
            started = time.perf_counter()
            try:
                future.set_result(answer())
            except Exception as error:
                future.set_exception(error)
            ended = time.perf_counter()
            self._resting_until[kind] = ended + min(_REST * (ended - started), _LONGEST_REST)
