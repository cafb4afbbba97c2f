"""The central controller, which has a solver plan the routes of the whole fleet."""

import math
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

from quaysim.delivery.events import ParcelAdded
from quaysim.delivery.model import PickupDelivery
from quaysim.delivery.routes import RouteVehicle
from quaysim.delivery.solvers.budget import Budget
from quaysim.delivery.solvers.capture import Fleet
from quaysim.delivery.solvers.repair import repaired
from quaysim.delivery.solvers.snapshot import FleetSnapshot, Schedule
from quaysim.delivery.solvers.solver import Solver, SolverFunction
from quaysim.kernel.checks import is_number, limit_or_none
from quaysim.kernel.clock import Started, Stopped, TimeModel
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.listener import TickListener
from quaysim.kernel.model import Model, Services
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.real_time.pacer import Pacer
from quaysim.kernel.ticks import TimeLapse
from quaysim.roads.model import RoadModel
from quaysim.stats.figures import Figures, Measure

if TYPE_CHECKING:
    from quaysim.delivery.solvers.remote import RemoteSolver

_DEFAULT_TIMEOUT = 60.0
_IDLE_TICKS_BEFORE_FULL_SPEED = 2


class Dispatcher(Model, TickListener):
    """Sets the routes of all `RouteVehicle`s, in each tick in which parcels were added or the fleet has changed.

    `solver` is "insertion", "random", "improve", "pyvrp", or a function or class that takes a `FleetSnapshot` and
    returns a route for each vehicle. One that yields publishes several schedules. `seconds` and `iterations` limit
    each search of "improve" and "pyvrp". With `hard_windows`, service must start within its window; by default,
    that is as the `Problem` says, if there is one.

    With a real-time clock, the solver runs in a worker process while the world moves on, and fails if it is silent
    for `timeout` real seconds. In simulated time it runs in line, or in a worker if a `timeout` limits each solve.

    Associated type: `RouteVehicle`. Provides: `Dispatcher`. Needs: `PickupDelivery`, `RoadModel`, `TimeModel`,
    `RandomModel`.
    """

    accepts = RouteVehicle
    needs = (PickupDelivery, RoadModel, TimeModel, RandomModel)

    def __init__(
        self,
        solver: str | SolverFunction | type = "insertion",
        *,
        seconds: float | None = None,
        iterations: int | None = None,
        hard_windows: bool | None = None,
        timeout: float | None = None,
    ) -> None:
        self.provides = (Dispatcher,)
        with located(type(self).__name__):
            budget = Budget(_real_seconds("seconds", seconds), limit_or_none("iterations", iterations, least=1))
            self._solver = Solver(solver, budget)
            self._timeout = timeout if timeout == math.inf else _real_seconds("timeout", timeout)
        self._default_timeout = _DEFAULT_TIMEOUT + (seconds or 0)
        self._worker: RemoteSolver | None = None
        self._idle_ticks = 0
        self._hard_windows = hard_windows
        self._counts = dict.fromkeys(("solves", "applied", "repaired", "dropped"), 0)
        self._needs_solving = False

    def setup(self, services: Services) -> None:
        if hasattr(self, "_fleet"):
            raise ModelError(f"This {type(self).__name__} belongs to another simulator. Make a new one for each run.")
        self._clock, delivery = services[TimeModel], services[PickupDelivery]
        is_hard = delivery.has_hard_windows if self._hard_windows is None else self._hard_windows
        self._fleet = Fleet(self._clock, services[RoadModel], delivery, is_hard)
        self._random = services[RandomModel].stream("Dispatcher")
        delivery.events.subscribe(self._note_change, ParcelAdded)
        self._clock.events.subscribe(self._prepare, Started)
        self._clock.events.subscribe(self._dismiss_worker, Stopped)

    def register(self, entity: RouteVehicle) -> None:
        self._note_change(entity)

    def unregister(self, entity: RouteVehicle) -> None:
        self._note_change(entity)

    def tick(self, lapse: TimeLapse) -> None:
        if self._clock.pacer is not None:
            self._tick_in_real_time(self._clock.pacer)
        elif snapshot := self._new_problem():
            self._apply(self._solve(snapshot))

    def after_tick(self, lapse: TimeLapse) -> None:
        # This is the world that the next tick finds, so a solver that answers within a tick is not overtaken.
        if self._clock.pacer is not None and (snapshot := self._new_problem()):
            self._hired_worker().submit(snapshot)

    def report(self) -> Iterator[Figures]:
        yield Figures("Dispatcher", "dispatcher", measures={name: Measure(n) for name, n in self._counts.items()})

    def _note_change(self, cause: object) -> None:
        self._needs_solving = True
        if self._clock.pacer is not None and self._clock.is_running:
            self._clock.pacer.to_real_time()

    def _new_problem(self) -> FleetSnapshot | None:
        if not self._needs_solving:
            return None
        self._needs_solving = False
        snapshot = self._fleet.snapshot(int(self._random.integers(2**31)))
        if not (snapshot.vehicles and snapshot.parcels):
            return None
        self._counts["solves"] += 1
        return snapshot

    def _solve(self, snapshot: FleetSnapshot) -> Schedule:
        if self._timeout is not None:
            return self._hired_worker().solve(snapshot)
        return deque(self._solver.schedules(snapshot), maxlen=1)[0]

    def _apply(self, schedule: Schedule) -> None:
        self._fleet.follow(schedule)
        self._counts["applied"] += 1

    def _tick_in_real_time(self, pacer: Pacer) -> None:
        worker = self._hired_worker()
        self._idle_ticks = 0 if worker.is_busy or self._needs_solving else self._idle_ticks + 1
        if not self._needs_solving and (schedule := worker.poll()):
            self._offer(schedule)
        if self._idle_ticks == 0:
            pacer.to_real_time()
        elif self._idle_ticks >= _IDLE_TICKS_BEFORE_FULL_SPEED and pacer.is_real_time:
            pacer.to_full_speed()

    def _offer(self, schedule: Schedule) -> None:
        usable = repaired(schedule, self._fleet.snapshot(seed=0))
        if usable is None:
            self._counts["dropped"] += 1
            # Its later schedules would be just as far out of date.
            self._needs_solving = True
        else:
            self._counts["repaired"] += usable != schedule
            self._apply(usable)

    def _prepare(self, event: Started) -> None:
        if self._clock.pacer is not None:
            self._hired_worker().wait_until_loaded()

    def _hired_worker(self) -> "RemoteSolver":
        if self._worker is None:
            from quaysim.delivery.solvers.remote import RemoteSolver

            processors = self._clock.pacer.other_processors if self._clock.pacer else ()
            self._worker = RemoteSolver(self._solver, self._timeout or self._default_timeout, processors)
        return self._worker

    def _dismiss_worker(self, event: Stopped) -> None:
        worker, self._worker = self._worker, None
        if worker is not None:
            worker.close()


def _real_seconds(name: str, value: float | None) -> float | None:
    if value is not None and not (is_number(value) and 0 < value < math.inf):
        raise ModelError(f"{name} must be a number of real seconds above zero, not {value!r}.")
    return value
