"""What runs inside the worker process."""

import _thread
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue
from typing import Any, Literal, NamedTuple

from quaysim.delivery.solvers.channel import Channel
from quaysim.delivery.solvers.legs import Legs
from quaysim.delivery.solvers.snapshot import FleetSnapshot
from quaysim.delivery.solvers.solver import Solver
from quaysim.delivery.solvers.validator import SolverError


class Job(NamedTuple):
    """A snapshot to solve. The roads are large, so only the first job on them has any."""

    number: int
    snapshot: FleetSnapshot


class Reply(NamedTuple):
    """News of a job. Job 0 is to load the solver."""

    number: int
    kind: Literal["started", "schedule", "done", "failed"]
    content: Any = None


class _Cancelled(BaseException):
    """Not an `Exception`, so that it gets past a solver's own handlers."""


class _Service:
    def __init__(self) -> None:
        self._inbox: SimpleQueue[Any] = SimpleQueue()
        self._is_solving = False
        self._legs: Legs | None = None
        signal.signal(signal.SIGINT, self._cancel_if_outdated)
        # What a solver prints or reads must not get into the pipes.
        incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self._channel = Channel(incoming, outgoing, self._receive)

    def run(self) -> None:
        try:
            solver = pickle.loads(self._inbox.get())
        except Exception as error:
            failure = SolverError(f"The solver cannot be loaded in a worker process: {error!r}.")
            self._channel.send(Reply(0, "failed", failure))
            self._inbox.get()
            return
        self._channel.send(Reply(0, "done"))
        while True:
            job = self._inbox.get()
            self._legs = job.snapshot.legs or self._legs
            with suppress(_Cancelled):
                self._is_solving = True
                self._cancel_if_outdated()
                self._solve(solver, job)
                self._is_solving = False

    def _solve(self, solver: Solver, job: Job) -> None:
        assert self._legs is not None
        self._channel.send(Reply(job.number, "started"))
        snapshot = replace(job.snapshot, legs=self._legs)
        self._legs.keep_only(snapshot.places)
        try:
            for schedule in solver.schedules(snapshot):
                names = [[parcel.name for parcel in route] for route in schedule]
                self._channel.send(Reply(job.number, "schedule", names))
        except SolverError as error:
            if error.__cause__ is not None:
                error.add_note("In the worker process:\n" + "".join(traceback.format_exception(error.__cause__)))
            self._channel.send(Reply(job.number, "failed", error))
        else:
            self._channel.send(Reply(job.number, "done"))

    def _receive(self, message: object) -> None:
        if message is None:
            os._exit(0)
        self._inbox.put(message)
        _thread.interrupt_main()

    def _cancel_if_outdated(self, *_: object) -> None:
        if self._is_solving and not self._inbox.empty():
            self._is_solving = False
            raise _Cancelled


def serve() -> None:
    """Solve one job after another until the pipes close."""
    _Service().run()
