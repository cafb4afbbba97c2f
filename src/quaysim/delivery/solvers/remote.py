"""A solver in a process of its own, as the simulation's thread sees it."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any

import cloudpickle

from quaysim.delivery.solvers.service import Reply, SolveRequest, serve
from quaysim.delivery.solvers.snapshot import FleetSnapshot, RoutePlan
from quaysim.delivery.solvers.solver import Solver
from quaysim.delivery.solvers.validator import SolverError
from quaysim.kernel.workers.process import WorkerDiedError, WorkerProcess

_SECONDS_TO_LOAD = 60.0
# A solver that sleeps, or is deep in compiled code, does not see that it is cancelled. Its process is replaced.
_SECONDS_TO_CANCEL = 0.5
_SECONDS_BETWEEN_LOOKS = 0.05


class RemoteSolver:
    """It starts a process on `processors`, or on any if there are none. `close` ends that, whatever it is doing."""

    def __init__(self, solver: Solver, timeout: float, processors: Collection[int] = ()) -> None:
        self._name, self._timeout, self._processors = f"The solver {solver.name!r}", timeout, processors
        try:
            self._packed_solver = cloudpickle.dumps(solver)
        except Exception as error:
            raise SolverError(
                f"{self._name} cannot be sent to a worker process: {error}. Let it hold only plain data."
            ) from None
        self.is_busy = False
        self._request: SolveRequest | None = None
        self._cancelled_at: float | None = None
        self._launch()

    def wait_until_loaded(self) -> None:
        while not self._is_loaded:
            self._collect(_SECONDS_BETWEEN_LOOKS)

    def submit(self, snapshot: FleetSnapshot) -> None:
        """Have it solve this snapshot, in place of any earlier one."""
        if not self.is_busy:
            self._waiting_since = monotonic()
        elif self._cancelled_at is None:
            self._cancelled_at = monotonic()
        self._request, self.is_busy = SolveRequest(self._request.number + 1 if self._request else 1, snapshot), True
        self._send(self._request)

    def poll(self) -> RoutePlan | None:
        """The last schedule that was published since the previous call, if any. It does not wait."""
        schedule = self._collect(0)
        if schedule is not None:
            self._waiting_since = monotonic()
        return schedule

    def solve(self, snapshot: FleetSnapshot) -> RoutePlan:
        """Wait for the solver's last schedule."""
        self.submit(snapshot)
        schedule = RoutePlan([])
        while self.is_busy:
            schedule = self._collect(_SECONDS_BETWEEN_LOOKS) or schedule
        return schedule

    def close(self) -> None:
        self._process.close()

    def _launch(self) -> None:
        self._is_loaded, self._launched_at = False, monotonic()
        self._cancelled_at = None
        self._sent_legs: Any = None
        self._process = WorkerProcess(serve, self._processors)
        self._process.send(self._packed_solver)

    def _send(self, request: SolveRequest) -> None:
        legs: Any = None if request.snapshot.legs is self._sent_legs else request.snapshot.legs
        self._sent_legs = request.snapshot.legs
        self._process.send(SolveRequest(request.number, replace(request.snapshot, legs=legs)))

    def _collect(self, patience: float) -> RoutePlan | None:
        names: RoutePlan | None = None
        try:
            with suppress(TimeoutError):
                names = self._hear(self._process.receive(patience))
                for _ in range(self._process.unread):
                    names = self._hear(self._process.receive()) or names
        except WorkerDiedError as error:
            raise SolverError(
                f"{self._name} has died: its process ended with {error}. Run it in simulated time, without timeout=,"
                " to debug it."
            ) from None
        if names is None or patience:
            self._watch()
        if names is None or self._request is None:
            return None
        parcels = {parcel.name: parcel for parcel in self._request.snapshot.parcels}
        return names._map(parcels.__getitem__)

    def _hear(self, reply: Reply) -> Any:
        if reply.kind == "failed":
            raise reply.content
        if reply.number == 0:
            # The time to load does not count against the solver.
            self._is_loaded = True
            self._cancelled_at = None
            if self.is_busy:
                self._waiting_since += monotonic() - max(self._launched_at, self._waiting_since)
        elif self._request is not None and reply.number == self._request.number:
            self._cancelled_at, self.is_busy = None, reply.kind != "done"
            return reply.content
        return None

    def _watch(self) -> None:
        now = monotonic()
        if not self._is_loaded:
            if now - self._launched_at > _SECONDS_TO_LOAD:
                raise SolverError(f"{self._name} did not load in its worker process within {_SECONDS_TO_LOAD:g} s.")
        elif self.is_busy and now - self._waiting_since > self._timeout:
            raise SolverError(
                f"{self._name} has hung, or is slow: it has passed the timeout of {self._timeout:g} s. If it needs"
                " longer, give the Dispatcher a larger timeout=."
            )
        elif (
            self._request is not None
            and self._cancelled_at is not None
            and now - self._cancelled_at > _SECONDS_TO_CANCEL
        ):
            self.close()
            self._launch()
            self._send(self._request)
