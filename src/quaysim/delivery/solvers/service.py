"""What runs inside the worker process."""

import _thread
import pickle
import signal
import traceback
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from quaysim.delivery.solvers.legs import Legs
from quaysim.delivery.solvers.snapshot import FleetSnapshot
from quaysim.delivery.solvers.solver import Solver
from quaysim.delivery.solvers.validator import SolverError
from quaysim.kernel.workers.child import Parent


class SolveRequest(NamedTuple):
    """A snapshot to solve. The roads are large, so only the first request on them has any."""

    number: int
    snapshot: FleetSnapshot


class Reply(NamedTuple):
    """News of a request. Number 0 is to load the solver."""

    number: int
    kind: Literal["started", "schedule", "done", "failed"]
    content: Any = None


class _Cancelled(BaseException):
    """Not an `Exception`, so that it gets past a solver's own handlers."""


class _SolverService:
    def __init__(self, parent: Parent) -> None:
        self._parent = parent
        self._is_solving = False
        self._legs: Legs | None = None
        signal.signal(signal.SIGINT, self._cancel_if_outdated)
        parent.on_message = _thread.interrupt_main

    def run(self) -> None:
        try:
            solver = pickle.loads(self._parent.receive())
        except Exception as error:
            failure = SolverError(f"The solver cannot be loaded in a worker process: {error!r}.")
            self._parent.send(Reply(0, "failed", failure))
            while True:  # ending now could lose that reply
                self._parent.receive()
        self._parent.send(Reply(0, "done"))
        while True:
            request = self._parent.receive()
            self._legs = request.snapshot.legs or self._legs
            with suppress(_Cancelled):
                self._is_solving = True
                self._cancel_if_outdated()
                self._solve(solver, request)
                self._is_solving = False

    def _solve(self, solver: Solver, request: SolveRequest) -> None:
        assert self._legs is not None
        self._parent.send(Reply(request.number, "started"))
        snapshot = replace(request.snapshot, legs=self._legs)
        self._legs.keep_only(snapshot.places)
        try:
            for plan in solver.schedules(snapshot):
                names = plan._map(lambda parcel: parcel.name)
                self._parent.send(Reply(request.number, "schedule", names))
        except SolverError as error:
            if error.__cause__ is not None:
                error.add_note("In the worker process:\n" + "".join(traceback.format_exception(error.__cause__)))
            self._parent.send(Reply(request.number, "failed", error))
        else:
            self._parent.send(Reply(request.number, "done"))

    def _cancel_if_outdated(self, *_: object) -> None:
        if self._is_solving and self._parent.unread:
            self._is_solving = False
            raise _Cancelled


def serve(parent: Parent) -> None:
    """Solve one request after another for as long as the parent lives."""
    _SolverService(parent).run()
