"""The model that plays a problem's events, and ends the run."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, Protocol, TypeVar

from quaysim.delivery.entities.containers import Depot
from quaysim.delivery.entities.parcels import Parcel
from quaysim.delivery.model import PickupDelivery
from quaysim.delivery.objective import Objective
from quaysim.delivery.problems.events import AddDepot, AddParcel, AddVehicle, MultiplyLimit, TimedEvent, TimeOut
from quaysim.delivery.problems.fields import Span
from quaysim.delivery.problems.score import Score
from quaysim.delivery.problems.terms import ProblemTerms
from quaysim.delivery.routes import RouteVehicle
from quaysim.delivery.vehicles import Vehicle
from quaysim.kernel.checks import check_function
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.engine.ticks import TimeLapse
from quaysim.kernel.errors import ModelError
from quaysim.kernel.events import Events
from quaysim.kernel.listener import TickListener
from quaysim.kernel.model import Model, Services
from quaysim.kernel.time.units import MICROSECOND
from quaysim.kernel.time.windows import TimeWindow
from quaysim.roads.model import RoadModel
from quaysim.stats.figures import Figures
from quaysim.stats.warnings import ResultWarning, WarningCategory

E = TypeVar("E")
M = TypeVar("M", bound=Model)
Handler = Callable[[Any], object]

_LEAST_PATIENCE = 3_600_000_000


class Host(Protocol):
    """What a problem needs of a simulator."""

    def add_model(self, model: M) -> M: ...
    def register(self, entity: E) -> E: ...


@dataclass(frozen=True)
class ProblemStarted:
    """The first event is about to be played. The time is in the simulator's unit."""

    time: float


@dataclass(frozen=True)
class ProblemFinished:
    """The last event has been played, though the run may go on. The time is in the simulator's unit."""

    time: float


class ProblemController(Model, TickListener):
    """Plays a problem's events, and stops the clock once its stop condition holds. `problem.add_to` makes it.

    Associated type: none. Provides: `ProblemController`. Needs: `PickupDelivery`, `RoadModel`, `TimeModel`.
    """

    needs = (PickupDelivery, RoadModel, TimeModel)

    def __init__(
        self, problem: ProblemTerms, host: Host, handlers: Mapping[type, Handler], vehicle: Callable[..., Vehicle]
    ) -> None:
        self.provides = (ProblemController,)
        self.problem = problem
        self.roads: Any = problem.roads.road_model(is_edited=bool(problem.events_of(MultiplyLimit)))
        self.delivery = PickupDelivery("tardy_allowed", end=problem.duration(problem.window[1]))
        self.events: Events[ProblemStarted | TimedEvent | ProblemFinished] = Events()
        """Emits `ProblemStarted`, each event once it has been handled, and `ProblemFinished`."""
        self.parcels: list[Parcel] = []
        """Those that it has registered, in the order of `problem.parcels`."""
        self._host, self._make_vehicle = host, vehicle
        self._handlers = self._handler_of_each_type(handlers)
        self._pending = deque(
            (problem.micros(self._due(event)), event) for event in sorted(problem.events, key=self._due)
        )
        self.delivery.objective = Objective(problem.hard_windows, problem.weights, problem.rejection_cost)
        self._announcements: dict[int, AddParcel] = {}
        self._parcels_to_come = len(problem.parcels)
        self._has_timed_out = self._has_stopped = self._has_stalled = False
        self._now: float = 0
        # A run in which nothing changes for this long after the last event is given up.
        self._patience = max(problem.micros(problem.window[1]), _LEAST_PATIENCE)
        self._next_look = max(self._pending[-1][0] if self._pending else 0, problem.micros(problem.window[1]))
        self._last_seen: object = None

    def violations(self) -> list[str]:
        """Why the run so far is not feasible, a sentence for each reason."""
        undelivered = self._parcels_to_come + self.delivery.count() - self.delivery.count("delivered", "rejected")
        away = sum(not self.delivery.is_home(vehicle) for vehicle in self.delivery.vehicles)
        unfinished = {
            f"Parcels not delivered: {undelivered:,}.": undelivered,
            f"Orders rejected: {self._unpriced_rejections():,}.": self._unpriced_rejections(),
            f"Vehicles not home: {away:,}.": away,
            "The stop condition has not been met.": not self._has_stopped,
        }
        return self._score.violations() + [reason for reason, applies in unfinished.items() if applies]

    # What stop conditions ask.

    def has_reached(self, time: float) -> bool:
        return self._now >= self.problem.micros(time)

    def has_timed_out(self) -> bool:
        return self._has_timed_out

    def is_all_delivered(self) -> bool:
        delivery = self.delivery
        if self._parcels_to_come or not delivery.is_all_delivered():
            return False
        return all(map(delivery.is_home, delivery.vehicles))

    def is_tardy(self) -> bool:
        return self._score.tardiness > 0

    # As a model.

    def children(self) -> list[Model]:
        return [self.roads, self.delivery]

    def setup(self, services: Services) -> None:
        clock = services[TimeModel]
        self._pacer = clock.pacer
        if self.problem.real_time and self._pacer is None:
            raise ModelError("This problem is meant for real time. Give the simulator real_time=True.")
        self._score = Score(self.problem, clock, self.roads, self.delivery, self._announcements)

    def start(self) -> None:
        self.events.emit(ProblemStarted(self.clock.now))
        if not self._pending:
            self.events.emit(ProblemFinished(self.clock.now))
        while self._pending and self._due(self._pending[0][1]) < 0:
            self._play_next()

    def tick(self, lapse: TimeLapse) -> None:
        pending = self._pending
        while pending and pending[0][0] <= lapse.start_micros:
            self._play_next()
        if self._pacer is not None and pending and pending[0][0] <= lapse.end_micros:
            self._pacer.to_real_time()

    def after_tick(self, lapse: TimeLapse) -> None:
        self._now = int(lapse.end_micros)
        if self.problem.stop.holds(self):
            self._has_stopped = True
            self.clock.stop()
        elif lapse.end_micros > self._next_look:
            self._give_up_if_stalled()

    def report(self) -> Iterator[Figures]:
        yield self._score.figures(self._has_stopped and self.is_all_delivered() and not self._unpriced_rejections())

    def _unpriced_rejections(self) -> int:
        return self._score.rejected if self.problem.rejection_cost is None else 0

    def cautions(self) -> Iterator[str]:
        problem, clock = self.problem, self.clock
        if self._has_stalled:
            yield ResultWarning(
                "The run was given up, as nothing moved any more.",
                "Check that there are vehicles, that a qs.Dispatcher or your own code gives them routes, and that the"
                " stop condition can be met.",
                WarningCategory.STUCK,
            )
        if not (self._has_stopped and self.is_all_delivered()):
            yield ResultWarning(
                "Unfinished: not all parcels are delivered and all vehicles home by the problem's stop condition, so"
                " it has no cost, and its other figures are too low.",
                "Let it run to its end.",
                WarningCategory.UNFINISHED,
            )
        if self._unpriced_rejections():
            yield ResultWarning(
                "Orders were rejected, so the problem has no cost.",
                "Give it a rejection_cost to put a price on them.",
                WarningCategory.UNFINISHED,
            )
        # With hard windows, times are exact whatever the tick.
        if problem.tick and not problem.hard_windows and problem.micros(problem.tick) != clock.tick_micros:
            yield ResultWarning(
                f"The problem is meant for a tick of {problem.tick:g} {problem.time_unit}, but ran with one of"
                f" {clock.scale.describe(clock.tick_micros)}.",
                "Set tick= on the scenario or the simulator.",
                WarningCategory.INPUT,
            )

    # Events.

    def _handler_of_each_type(self, given: Mapping[type, Handler]) -> dict[type, Handler]:
        for kind, handler in given.items():
            if not (isinstance(kind, type) and issubclass(kind, TimedEvent)):
                raise ModelError(f"The keys of handlers= must be subclasses of qs.TimedEvent, not {kind!r}.")
            check_function(f"The handler of {kind.__name__}", handler, arguments=1)
        known: dict[type, Handler] = {
            AddDepot: lambda event: self._host.register(Depot(event.at)),
            AddVehicle: self._add_vehicle,
            AddParcel: self._add_parcel,
            TimeOut: lambda event: None,
            MultiplyLimit: self._multiply_limit,
            **given,
        }
        handlers = {}
        for kind in dict.fromkeys(map(type, self.problem.events)):
            base = next((base for base in kind.__mro__ if base in known), None)
            if base is None:
                raise ModelError(f"{kind.__name__} has no handler. Pass handlers={{{kind.__name__}: function}}.")
            handlers[kind] = known[base]
        return handlers

    def _due(self, event: TimedEvent) -> float:
        """A vehicle joins the fleet no sooner than its shift begins."""
        begin = (event.availability or self.problem.window)[0] if isinstance(event, AddVehicle) else 0
        return max(event.time, begin) if begin > 0 else event.time

    def _play_next(self) -> None:
        _, event = self._pending.popleft()
        self._parcels_to_come -= isinstance(event, AddParcel)
        self._has_timed_out |= isinstance(event, TimeOut)
        self._handlers[type(event)](event)
        self.events.emit(event)
        if not self._pending:
            self.events.emit(ProblemFinished(self.clock.now))

    def _add_vehicle(self, event: AddVehicle) -> None:
        availability = self._window(event.availability or self.problem.window)
        vehicle: Any = self._make_vehicle(
            at=event.at, speed=event.speed, capacity=event.capacity, availability=availability
        )
        if event.can_divert:
            vehicle.can_divert = True
        _pass_on_own_fields(event, AddVehicle, vehicle)
        self._host.register(vehicle)

    def _add_parcel(self, event: AddParcel) -> None:
        duration = self.problem.duration
        parcel = Parcel(
            event.at,
            event.to,
            size=event.size,
            pickup_window=self._window(event.pickup_window, includes_end=self.problem.hard_windows),
            delivery_window=self._window(event.delivery_window, includes_end=self.problem.hard_windows),
            pickup_duration=duration(event.pickup_duration),
            delivery_duration=duration(event.delivery_duration),
            announced_at=duration(min(event.time, event.pickup_window[0])),
        )
        _pass_on_own_fields(event, AddParcel, parcel)
        self._announcements[id(parcel)] = event
        self.parcels.append(parcel)
        self._host.register(parcel)

    def _multiply_limit(self, event: MultiplyLimit) -> None:
        graph = self.roads.graph
        limit = graph.edge(event.start, event.end).speed_limit
        graph.change_edge(event.start, event.end, speed_limit=limit * event.factor)

    def _window(self, span: Span, includes_end: bool = False) -> TimeWindow:
        begin, end = span
        duration = self.problem.duration
        return TimeWindow(duration(begin), math.inf if end is None else duration(end) + includes_end * MICROSECOND)

    def _give_up_if_stalled(self) -> None:
        self._next_look += self._patience
        vehicles = self.delivery.vehicles
        seen = self.delivery.count("delivered"), self.delivery.fleet_figures().distance
        is_busy = any(getattr(vehicle, "route", ()) or vehicle.service_left for vehicle in vehicles)
        is_quiet, self._last_seen = seen == self._last_seen and not is_busy, seen
        # A time limit that is still to come would end the run by itself.
        self._now = math.inf
        if is_quiet and not self.problem.stop.holds(self):
            self._has_stalled = True
            self.clock.stop()


def _pass_on_own_fields(event: TimedEvent, base: type[TimedEvent], entity: object) -> None:
    """The fields that a user's subclass of an event adds become attributes, unless they would hide one."""
    for field in fields(event)[len(fields(base)) :]:
        if not hasattr(Parcel if base is AddParcel else RouteVehicle, field.name):
            setattr(entity, field.name, getattr(event, field.name))
