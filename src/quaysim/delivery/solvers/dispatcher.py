"""The central controller, which has a solver plan the routes of the whole fleet."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from quaysim.delivery.events import ParcelAdded
from quaysim.delivery.model import PickupDelivery
from quaysim.delivery.objective import checked_weights
from quaysim.delivery.routes import RouteVehicle
from quaysim.delivery.solvers.budget import Budget
from quaysim.delivery.solvers.capture import DispatchedFleet
from quaysim.delivery.solvers.repair import repaired
from quaysim.delivery.solvers.snapshot import FleetSnapshot, RoutePlan
from quaysim.delivery.solvers.solver import Solver, SolverFunction
from quaysim.kernel.checks import check_function, check_kind, is_number, limit_or_none
from quaysim.kernel.clock import Started, Stopped, TimeModel
from quaysim.kernel.engine.ticks import TimeLapse
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.listener import TickListener
from quaysim.kernel.model import Model, Services
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.real_time.pacer import Pacer
from quaysim.kernel.time.units import Duration
from quaysim.roads.model import RoadModel
from quaysim.stats.figures import Figures, Measure
from quaysim.stats.warnings import ResultWarning, WarningCategory

if TYPE_CHECKING:
    from quaysim.delivery.solvers.remote import RemoteSolver

_DEFAULT_TIMEOUT = 60.0
_IDLE_TICKS_BEFORE_FULL_SPEED = 2


class _Pending(NamedTuple):
    """A plan whose simulated computing time ends at `due`, in microseconds."""

    plan: RoutePlan
    due: int


class Dispatcher(Model, TickListener):
    """Sets the routes of all `RouteVehicle`s, in each tick in which parcels were added or the fleet has changed.

    `solver` is "insertion", "random", "improve", "pyvrp", or a function or class that takes a `FleetSnapshot` and
    returns a route for each vehicle. One that yields publishes several schedules. `seconds` and `iterations` limit
    each search of "improve" and "pyvrp". With `hard_windows`, service must start within its window. `weights`
    are the costs of driving, tardiness and overtime. By default, both are as the `Problem` says, if there is one.

    With `every`, it also plans at that interval, and with `on_change=False` only then. `computing_time` is the
    simulated time from a snapshot until its plan is applied: a duration, or a function of the snapshot.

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
        weights: Sequence[float] | None = None,
        every: Duration | None = None,
        on_change: bool = True,
        computing_time: Duration | Callable[[FleetSnapshot], Duration] | None = None,
        timeout: float | None = None,
    ) -> None:
        self.provides = (Dispatcher,)
        with located(type(self).__name__):
            budget = Budget(_real_seconds("seconds", seconds), limit_or_none("iterations", iterations, least=1))
            self._solver = Solver(solver, budget)
            self._timeout = timeout if timeout == math.inf else _real_seconds("timeout", timeout)
            self._weights = None if weights is None else checked_weights(weights)
            check_kind("on_change", on_change, bool, "True or False")
            if every is None and not on_change:
                raise ModelError("with on_change=False it would never plan. Give every= too.")
            if callable(computing_time):
                check_function("computing_time", computing_time, arguments=1)
        self._every, self._on_change, self._computing_time = every, on_change, computing_time
        self._pending: _Pending | None = None
        # In microseconds: the next interval, and the time that the latest plan asked for.
        self._next_interval: float = math.inf if every is None else 0
        self._retry_at = math.inf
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
        is_hard = delivery.objective.hard_windows if self._hard_windows is None else self._hard_windows
        objective = delivery.objective._replace(hard_windows=is_hard)
        with located(type(self).__name__):
            self._check_timing()
            if self._weights is not None:
                if is_hard:
                    raise ModelError("with hard windows, no lateness is traded for driving. Leave out weights=.")
                objective = objective._replace(weights=self._weights)
        self._fleet = DispatchedFleet(
            self._clock, services[RoadModel], delivery, objective, not self._solver.is_built_in
        )
        self._random = services[RandomModel].stream("Dispatcher")
        delivery.events.subscribe(self._note_change, ParcelAdded)
        self._clock.events.subscribe(self._prepare, Started)
        self._clock.events.subscribe(self._dismiss_worker, Stopped)

    def register(self, entity: RouteVehicle) -> None:
        entity._report_veto = self._note_change
        self._note_change(entity)

    def unregister(self, entity: RouteVehicle) -> None:
        entity._report_veto = None
        self._note_change(entity)

    def tick(self, lapse: TimeLapse) -> None:
        if self._clock.pacer is not None:
            self._tick_in_real_time(self._clock.pacer)
            return
        now = lapse.start_micros
        if self._pending is not None:
            if now < self._pending.due:
                return
            plan, self._pending = self._pending.plan, None
            self._offer(plan)
        if snapshot := self._new_problem(now):
            plan, delay = self._solve(snapshot), self._computing_micros(snapshot)
            if delay:
                self._pending = _Pending(plan, now + delay)
            else:
                self._apply(plan)

    def after_tick(self, lapse: TimeLapse) -> None:
        # This is the world that the next tick finds, so a solver that answers within a tick is not overtaken.
        if self._clock.pacer is not None and (snapshot := self._new_problem(lapse.end_micros)):
            self._hired_worker().submit(snapshot)

    def report(self) -> Iterator[Figures]:
        yield Figures("Dispatcher", "dispatcher", measures={name: Measure(n) for name, n in self._counts.items()})

    def cautions(self) -> Iterator[str]:
        if withheld := self._fleet.withheld():
            yield ResultWarning(
                f"No vehicle is sent for {len(withheld):,} of the waiting parcels, such as {withheld[0].name}, as their"
                " can_be_picked_up() refuses every vehicle that has room for them.",
                category=WarningCategory.STUCK,
            )

    def _check_timing(self) -> None:
        with located("every"):
            self._interval = None if self._every is None else self._clock.scale.duration(self._every)
            if self._interval == 0:
                raise ModelError("it must be above zero.")
        if self._computing_time is not None and self._clock.pacer is not None:
            raise ModelError("on a real-time clock, a solver takes the time that it takes. Leave out computing_time=.")
        if not callable(self._computing_time):
            self._computing_micros(None)

    def _computing_micros(self, snapshot: Any) -> int:
        given = self._computing_time
        if given is None:
            return 0
        with located("computing_time"):
            return self._clock.scale.duration(given(snapshot) if callable(given) else given)

    def _note_change(self, cause: object) -> None:
        if self._on_change:
            self._ask_for_plan()

    def _ask_for_plan(self) -> None:
        self._needs_solving = True
        if self._clock.pacer is not None and self._clock.is_running:
            self._clock.pacer.to_real_time()

    def _new_problem(self, now: int) -> FleetSnapshot | None:
        # Only a change cancels a solver that is at work in real time.
        is_due = now >= min(self._next_interval, self._retry_at) and not (self._worker and self._worker.is_busy)
        if not (self._needs_solving or is_due or (self._on_change and self._fleet.has_released_parcel())):
            return None
        self._needs_solving, self._retry_at = False, math.inf
        if self._interval is not None:
            self._next_interval = int((now // self._interval + 1) * self._interval)
        snapshot = self._fleet.snapshot(int(self._random.integers(2**31)))
        if not (snapshot.vehicles and snapshot.parcels):
            return None
        self._counts["solves"] += 1
        return snapshot

    def _solve(self, snapshot: FleetSnapshot) -> RoutePlan:
        if self._timeout is not None:
            return self._hired_worker().solve(snapshot)
        return deque(self._solver.schedules(snapshot), maxlen=1)[0]

    def _apply(self, plan: RoutePlan) -> None:
        self._fleet.follow(plan)
        if plan.retry_at is not None:
            self._retry_at = round(plan.retry_at * int(self._clock.scale.unit))
        elif plan.postponed and self._interval is None:
            self._retry_at = 0
        self._counts["applied"] += 1

    def _tick_in_real_time(self, pacer: Pacer) -> None:
        worker = self._hired_worker()
        self._idle_ticks = 0 if worker.is_busy or self._needs_solving else self._idle_ticks + 1
        if not self._needs_solving and (plan := worker.poll()):
            self._offer(plan)
        if self._idle_ticks == 0:
            pacer.to_real_time()
        elif self._idle_ticks >= _IDLE_TICKS_BEFORE_FULL_SPEED and pacer.is_real_time:
            pacer.to_full_speed()

    def _offer(self, plan: RoutePlan) -> None:
        usable = repaired(plan, self._fleet.snapshot(seed=0))
        if usable is None:
            self._counts["dropped"] += 1
            # Its later schedules would be just as far out of date.
            self._needs_solving = True
        else:
            self._counts["repaired"] += usable.routes != plan.routes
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
