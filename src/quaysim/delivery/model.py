"""The model that keeps track of parcels, and carries out pickups and deliveries."""

from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any

from quaysim.delivery import refusals
from quaysim.delivery.entities.containers import Container, VehicleBase
from quaysim.delivery.entities.parcels import Parcel
from quaysim.delivery.entities.records import Order, ServiceKind
from quaysim.delivery.entities.roster import Roster
from quaysim.delivery.entities.states import FINAL_STATES, ParcelState
from quaysim.delivery.events import (
    TRACE_NAMES,
    DeliveryEvent,
    VehicleAdded,
)
from quaysim.delivery.handling import ParcelHandling, Then
from quaysim.delivery.live import looks
from quaysim.delivery.objective import Objective
from quaysim.delivery.policies import Policy, as_policy
from quaysim.kernel.checks import check_callback, check_kind, check_option
from quaysim.kernel.clock import Started, Stopped, TimeModel
from quaysim.kernel.engine.ticks import TimeLapse
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.events import Events
from quaysim.kernel.model import Model, Services, TraceRow
from quaysim.kernel.time.units import Duration
from quaysim.roads.model import RoadModel
from quaysim.stats.figures import Figures

_VERBS = {"pickup": "pick up", "delivery": "deliver", "drop": "drop"}


class PickupDelivery(Model):
    """Parcels that vehicles pick up and deliver, on any road model.

    `policy` says when a service may start: "liberal", "tardy_allowed", "strict", or a function of the time and the
    two ends of the window. Vehicles that come home after `end` are in overtime. `label` is that of the
    parcels' figures, such as "Passengers".

    A service that is given a `lapse` starts at `lapse.now` and spends it; one without starts at once. Either ends at
    its exact time, and then calls `then()`.

    Associated type: `Parcel`, `Vehicle` and `Depot`. Provides: `PickupDelivery`. Needs: `RoadModel`, `TimeModel`.
    """

    accepts = (Parcel, Container)
    # A problem sets it, for dispatchers to go by.
    objective = Objective()
    needs = (RoadModel, TimeModel)

    def __init__(
        self, policy: str | Policy = "liberal", end: Duration | None = None, *, label: str = "Parcels"
    ) -> None:
        self.provides = (PickupDelivery,)
        with located(type(self).__name__):
            self.policy = as_policy(policy)
            check_kind("label", label, str, "text")
        self.label = label
        self.end = end
        self.events: Events[DeliveryEvent] = Events()
        """Emits `ParcelAdded`, `VehicleAdded`, `ParcelAvailable`, and the start and end of each pickup and delivery."""
        self.wall_time = 0.0
        """The real seconds that its finished runs and steps took. Results leave it out, so that equal runs compare."""
        self._roster = Roster()
        self._started = 0.0

    # Queries.

    def parcels(self, *states: str) -> list[Any]:
        """The registered parcels in these states, or in any. Within a state, those that came to it first are first."""
        return [order.parcel for state in self._states(states) for order in self._roster.orders[state]]

    def count(self, *states: str) -> int:
        """How many `parcels(*states)` there are, without listing them."""
        return sum(len(self._roster.orders[state]) for state in self._states(states))

    @property
    def vehicles(self) -> list[Any]:
        """The registered vehicles, in order."""
        return list(self._roster.vehicles.values())

    @property
    def depots(self) -> list[Any]:
        """The registered depots, in order."""
        return list(self._roster.depots.values())

    def is_home(self, vehicle: VehicleBase) -> bool:
        """Whether it is within 0.0001 distance units of where it started."""
        self._roster.hold_of(vehicle, VehicleBase)
        return self._handling.fleet.is_home(vehicle)

    def is_all_delivered(self) -> bool:
        """Whether every registered parcel has been delivered, but for those that were rejected."""
        return not any(orders for state, orders in self._roster.orders.items() if state not in FINAL_STATES)

    def fleet_figures(self) -> Figures:
        """The row "Vehicles" of the result so far."""
        return self._handling.fleet.report()

    def can_pick_up(self, vehicle: VehicleBase, parcel: Parcel, lapse: TimeLapse | None = None) -> bool:
        """Whether `pick_up` would be allowed."""
        return self._refusal("pickup", vehicle, parcel, self._time(lapse)) is None

    def can_deliver(self, vehicle: VehicleBase, parcel: Parcel, lapse: TimeLapse | None = None) -> bool:
        """Whether `deliver` would be allowed."""
        return self._refusal("delivery", vehicle, parcel, self._time(lapse)) is None

    # Services.

    def pick_up(self, vehicle: VehicleBase, parcel: Parcel, lapse: TimeLapse | None = None, then: Then = None) -> None:
        """Start to load a parcel that is where the vehicle is."""
        self._start("pickup", vehicle, parcel, lapse, then)

    def deliver(self, vehicle: VehicleBase, parcel: Parcel, lapse: TimeLapse | None = None, then: Then = None) -> None:
        """Start to unload a parcel at its destination."""
        self._start("delivery", vehicle, parcel, lapse, then)

    def serve(self, vehicle: VehicleBase, parcel: Parcel, lapse: TimeLapse | None = None, then: Then = None) -> None:
        """Deliver the parcel if the vehicle carries it, and else pick it up."""
        is_carried = self._roster.hold_of(vehicle, VehicleBase) is self._roster.order_of(parcel).hold
        (self.deliver if is_carried else self.pick_up)(vehicle, parcel, lapse, then)

    def drop(self, vehicle: VehicleBase, parcel: Parcel, lapse: TimeLapse | None = None, then: Then = None) -> None:
        """Start to unload a parcel where the vehicle is, for any vehicle to pick up again. No window applies."""
        self._start("drop", vehicle, parcel, lapse, then)

    def put_in(self, container: Container, parcel: Parcel) -> None:
        """Put an available parcel that is off the road straight into a vehicle or a depot."""
        hold, order = self._roster.hold_of(container, Container), self._roster.order_of(parcel)
        if reason := refusals.against_putting_in(container, hold, order):
            raise ModelError(f"{order.name} cannot be put in {hold.name}: {reason}.")
        self._handling.put_in(order, hold)

    def reject(self, parcel: Parcel) -> None:
        """Turn down a parcel that waits for its pickup. It leaves the road, and counts as lost."""
        order = self._roster.order_of(parcel)
        if order.state not in (ParcelState.ANNOUNCED, ParcelState.AVAILABLE):
            raise ModelError(f"{order.name} cannot be rejected, as it is {refusals.state_in_words(order)}.")
        self._handling.reject(order)

    def decline(self) -> None:
        """Count an order that was announced but is turned down, and so is never registered."""
        time = self._time()
        self._handling.parcels.decline(time)

    # As a model.

    def setup(self, services: Services) -> None:
        if hasattr(self, "_clock"):
            raise ModelError(f"This {type(self).__name__} belongs to another simulator. Make a new one for each run.")
        self._clock = clock = services[TimeModel]
        with located(f"{type(self).__name__}: end"):
            end = None if self.end is None else clock.scale.duration(self.end)
        self._handling = ParcelHandling(self._roster, self.events, clock, services[RoadModel], end)
        self._clock.events.subscribe(self._time_the_run, Started, Stopped)

    def register(self, entity: Parcel | Container) -> None:
        with located(f"A {type(entity).__name__} cannot be registered"):
            if isinstance(entity, Parcel):
                order = self._handling.add_parcel(entity)
            else:
                self._handling.add_container(entity)
                entity.delivery = self.outermost
        try:
            if isinstance(entity, Parcel):
                self._handling.announce(order)
            elif isinstance(entity, VehicleBase):
                self._handling.emit(VehicleAdded, self._time(), None, entity)
        except BaseException:
            self.withdraw(entity)
            raise

    def unregister(self, entity: Parcel | Container) -> None:
        if isinstance(entity, Parcel):
            self._handling.remove_parcel(self._roster.order_of(entity))
            return
        if isinstance(entity, VehicleBase):
            self._handling.fleet.retire(entity, self._time())
        self._handling.remove_container(entity)

    def withdraw(self, entity: Parcel | Container) -> None:
        if isinstance(entity, Parcel):
            self._handling.remove_parcel(self._roster.order_of(entity))
            self._handling.parcels.forget_loss()
            return
        if isinstance(entity, VehicleBase):
            self._handling.fleet.forget(entity, self._time())
        self._handling.remove_container(entity)

    def report(self) -> Iterator[Figures]:
        yield from self._handling.parcels.report(self.label)
        yield self._handling.fleet.report()

    def live(self) -> Iterator[Any]:
        waiting = (*self._roster.orders[ParcelState.ANNOUNCED], *self._roster.orders[ParcelState.AVAILABLE])
        return looks(waiting, self._roster.vehicles.values(), self._roster.depots.values())

    def trace(self, write: Callable[[TraceRow], object]) -> None:
        def log(event: DeliveryEvent) -> None:
            name, hold = TRACE_NAMES[type(event)], getattr(event.vehicle, "_hold", None)
            vehicle = hold.name if hold else ""
            if event.parcel is None:
                write(TraceRow(event.time, "Vehicles", name, vehicle, event.vehicle.position))
            else:
                write(TraceRow(event.time, self.label, name, event.parcel._order.name, vehicle))

        self.events.subscribe(log)

    # Whether a service may start.

    def _refusal(self, kind: ServiceKind, vehicle: VehicleBase, parcel: Parcel, time: int) -> ModelError | None:
        hold, order, scale = (
            self._roster.hold_of(vehicle, VehicleBase),
            self._roster.order_of(parcel),
            self._clock.scale,
        )
        reason = refusals.against_service(kind, vehicle, hold, order) or refusals.against_time(
            kind, order, time, self.policy, scale
        )
        error = ModelError if reason else refusals.VetoError
        reason = reason or refusals.veto(kind, vehicle, order, scale.number(time))
        if reason is None:
            return None
        return error(f"At {scale.describe(time)}, {hold.name} cannot {_VERBS[kind]} {order.name}: {reason}.")

    def _start(
        self, kind: ServiceKind, vehicle: VehicleBase, parcel: Parcel, lapse: TimeLapse | None, then: Then
    ) -> None:
        hold, order, time = self._roster.hold_of(vehicle, VehicleBase), self._roster.order_of(parcel), self._time(lapse)
        if lapse is not None:
            self._clock.ticker.check_lapse(lapse)
        if then is not None:
            check_callback("then", then)
        if refusal := self._refusal(kind, vehicle, parcel, time):
            raise refusal
        self._handling.start(kind, vehicle, hold, order, time, lapse, then)

    # Bookkeeping.

    def _time(self, lapse: TimeLapse | None = None) -> int:
        if lapse is None:
            if not hasattr(self, "_clock"):
                raise ModelError(f"This {type(self).__name__} is not in use yet. Register a vehicle first.")
            return self._clock.ticker.present()
        if not isinstance(lapse, TimeLapse):
            raise ModelError(f"A service takes the lapse of a tick, not {lapse!r}. A function goes in then=.")
        return lapse.now_micros

    def _order_of(self, parcel: Parcel) -> Order:
        return self._roster.order_of(parcel)

    def _states(self, names: tuple[str, ...]) -> list[ParcelState]:
        for name in names:
            check_option("A parcel's state", name, map(str, ParcelState))
        return [ParcelState(name) for name in dict.fromkeys(names or ParcelState)]

    def _time_the_run(self, event: Started | Stopped) -> None:
        if isinstance(event, Started):
            self._started = perf_counter()
        else:
            self.wall_time += perf_counter() - self._started
