"""The worker processes on one machine."""

import multiprocessing
import os
import re
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from typing import Any, TypeVar

from quaysim.experiment.outcomes import Outcome
from quaysim.experiment.workers import worker
from quaysim.experiment.workers.bundle import Mirror
from quaysim.kernel.errors import RunError

T = TypeVar("T")

# One hash seed gives sets of text the same order in every worker.
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}
_EXIT_CODE = re.compile(r"exit codes of the workers are \{(.+?)\}")


class WorkerPool:
    """Lends a process to each thread that calls `perform`.

    Each process is a loky pool of its own. So it is known which run killed a worker, and a run that hangs can be
    ended without harm to the others.
    """

    def __init__(self, packed_job: bytes, time_limit: float | None, mirror: Mirror | None = None) -> None:
        self._beginning = (packed_job, mirror, os.getpid())
        self._time_limit = time_limit
        self._lock = threading.Lock()
        self._all: set[Any] = set()
        self._idle: list[Any] = []
        self._is_dismissed = False

    def perform(self, task: Callable[..., T], *arguments: object) -> T | Outcome:
        """What `task` returns in a worker, or else why it did not."""
        # A worker may be killed through no fault of the run, so the run gets a second one.
        for _ in range(2):
            pool = self._take()
            try:
                answer: T = pool.submit(task, *arguments).result(self._time_limit)
            except TimeoutError:
                self._end(pool)
                return Outcome(error=f"It passed the time limit of {self._time_limit:g} s.")
            except BrokenExecutor as error:
                self._end(pool)
                code = _EXIT_CODE.search(str(error))
            else:
                self._idle.append(pool)
                return answer
        return Outcome(error=f"It killed its worker twice{f', with {code[1]}' if code else ''}.")

    def dismiss(self) -> None:
        """End all workers, also in the middle of a run."""
        with self._lock:
            self._is_dismissed = True
        for pool in list(self._all):
            self._end(pool)

    def _take(self) -> Any:
        from loky import ProcessPoolExecutor

        with self._lock:
            if self._is_dismissed:
                raise RunError("The experiment has been stopped.")
            if self._idle:
                return self._idle.pop()
            # Dask's workers are daemons, which may have no children lest they leave orphans. Ours leave none.
            multiprocessing.current_process().daemon = False
            pool = ProcessPoolExecutor(1, initializer=worker.begin, initargs=self._beginning, env=_ENVIRONMENT)
            self._all.add(pool)
            started = pool.submit(int)
        try:
            # The time to start does not count against a run's limit.
            started.result()
        except BrokenExecutor as error:
            raise RunError(f"A worker process could not start. {error}") from None
        return pool

    def _end(self, pool: Any) -> None:
        with self._lock:
            if pool in self._all:
                self._all.remove(pool)
                pool.shutdown(kill_workers=True)
