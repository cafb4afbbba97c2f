"""The worker processes on one machine."""

import math
import threading
from collections.abc import Callable
from typing import TypeVar

from quaysim.experiment.outcomes import Outcome
from quaysim.experiment.workers import worker
from quaysim.experiment.workers.bundle import Mirror
from quaysim.kernel.errors import RunError
from quaysim.kernel.workers.process import WorkerDiedError, WorkerProcess

T = TypeVar("T")

# One hash seed gives sets of text the same order in every worker.
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}


class WorkerPool:
    """Lends a process to each thread that calls `perform`.

    So it is known which run killed a worker, and a run that hangs can be ended without harm to the others.
    """

    def __init__(self, packed_setup: bytes, time_limit: float | None, mirror: Mirror | None = None) -> None:
        self._first_message = (packed_setup, mirror)
        self._time_limit = time_limit or math.inf
        self._lock = threading.Lock()
        self._all: set[WorkerProcess] = set()
        self._idle: list[WorkerProcess] = []
        self._is_closed = False

    def perform(self, task: Callable[..., T], *arguments: object) -> T | Outcome:
        """What `task` returns in a worker, or else why it did not."""
        # A worker may be killed through no fault of the run, so the run gets a second one.
        for _ in range(2):
            process = self._take()
            process.send((task, arguments))
            try:
                answer: T = process.receive(self._time_limit)
            except TimeoutError:
                self._end(process)
                return Outcome(error=f"It passed the time limit of {self._time_limit:g} s.")
            except WorkerDiedError as error:
                self._end(process)
                death = str(error)
            else:
                self._idle.append(process)
                return answer
        return Outcome(error=f"It killed its worker twice, with {death}.")

    def close(self) -> None:
        """End all workers, also in the middle of a run."""
        with self._lock:
            self._is_closed = True
        for process in list(self._all):
            self._end(process)

    def _take(self) -> WorkerProcess:
        with self._lock:
            if self._is_closed:
                raise RunError("The experiment has been stopped.")
            if self._idle:
                return self._idle.pop()
            process = WorkerProcess(worker.serve, environment=_ENVIRONMENT)
            self._all.add(process)
        process.send(self._first_message)
        try:
            # The time to start does not count against a run's limit.
            process.receive()
        except WorkerDiedError as error:
            raise RunError(f"A worker process could not start: it ended with {error}.") from None
        return process

    def _end(self, process: WorkerProcess) -> None:
        process.close()
        self._all.discard(process)
