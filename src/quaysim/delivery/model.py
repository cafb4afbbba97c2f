"""The model that keeps track of parcels, and carries out pickups and deliveries."""

from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any

from quaysim.delivery import refusals
from quaysim.delivery.arguments import amount, as_window
from quaysim.delivery.containers import Container, Depot, Vehicle
from quaysim.delivery.events import (
    TRACE_NAMES,
    DeliveryEnded,
    DeliveryEvent,
    DeliveryStarted,
    NewParcel,
    NewVehicle,
    ParcelAvailable,
    PickupEnded,
    PickupStarted,
)
from quaysim.delivery.fleet_statistics import FleetStatistics
from quaysim.delivery.live import looks
from quaysim.delivery.parcel_statistics import ParcelStatistics
from quaysim.delivery.parcels import Parcel, new_order
from quaysim.delivery.policies import Policy, as_policy
from quaysim.delivery.records import Hold, Order, Service, ServiceKind
from quaysim.delivery.states import ParcelState
from quaysim.kernel.calendar import ENDING
from quaysim.kernel.checks import check_function, check_option
from quaysim.kernel.clock import Started, Stopped, TimeModel
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.events import Events
from quaysim.kernel.model import Model, Services, TraceRow, set_attribute
from quaysim.kernel.ticks import TimeLapse
from quaysim.kernel.units import MICROSECOND, Duration
from quaysim.roads.model import RoadModel
from quaysim.stats.figures import Figures

Then = Callable[[], object] | None

_VERBS = {"pickup": "pick up", "delivery": "deliver", "drop": "drop"}


class PickupDelivery(Model):
    """Parcels that vehicles pick up and deliver, on any road model.

    `policy` says when a service may start: "liberal", "tardy_allowed", "strict", or a function of the time and the
    two ends of the window. Vehicles that come home after `end` are in overtime.

    A service that is given a `lapse` starts at `lapse.now` and spends it; one without starts at once. Either ends at
    its exact time, and then calls `then()`.

    Associated type: `Parcel`, `Vehicle` and `Depot`. Provides: `PickupDelivery`. Needs: `RoadModel`, `TimeModel`.
    """

    accepts = (Parcel, Container)
    # A problem sets it, for dispatchers to go by.
    has_hard_windows = False
    needs = (RoadModel, TimeModel)

    def __init__(self, policy: str | Policy = "liberal", end: Duration | None = None) -> None:
        self.provides = (PickupDelivery,)
        with located(type(self).__name__):
            self.policy = as_policy(policy)
        self.end = end
        self.events: Events[DeliveryEvent] = Events()
        """Emits `NewParcel`, `NewVehicle`, `ParcelAvailable`, and the start and end of each pickup and delivery."""
        self.wall_time = 0.0
        """The real seconds that its finished runs and steps took. Results leave it out, so that equal runs compare."""
        self._orders: dict[ParcelState, dict[Order, None]] = {state: {} for state in ParcelState}
        self._vehicles: dict[Hold, Vehicle] = {}
        self._depots: dict[Hold, Container] = {}
        self._started = 0.0

    # Queries.

    def parcels(self, *states: str) -> list[Any]:
        """The registered parcels in these states, or in any. Within a state, those that came to it first are first."""
        return [order.parcel for state in self._states(states) for order in self._orders[state]]

    def count(self, *states: str) -> int:
        """How many `parcels(*states)` there are, without listing them."""
        return sum(len(self._orders[state]) for state in self._states(states))

    @property
    def vehicles(self) -> list[Any]:
        """The registered vehicles, in order."""
        return list(self._vehicles.values())

    @property
    def depots(self) -> list[Any]:
        """The registered depots, in order."""
        return list(self._depots.values())

    def is_home(self, vehicle: Vehicle) -> bool:
        """Whether it is within 0.0001 distance units of where it started."""
        self._hold_of(vehicle, Vehicle)
        return self._fleet.is_home(vehicle)

    def is_all_delivered(self) -> bool:
        """Whether every registered parcel has been delivered."""
        return sum(map(len, self._orders.values())) == len(self._orders[ParcelState.DELIVERED])

    def fleet_figures(self) -> Figures:
        """The row "Vehicles" of the result so far."""
        return self._fleet.report()

    def can_pick_up(self, vehicle: Vehicle, parcel: Parcel, lapse: TimeLapse | None = None) -> bool:
        """Whether `pick_up` would be allowed."""
        return self._refusal("pickup", vehicle, parcel, self._time(lapse)) is None

    def can_deliver(self, vehicle: Vehicle, parcel: Parcel, lapse: TimeLapse | None = None) -> bool:
        """Whether `deliver` would be allowed."""
        return self._refusal("delivery", vehicle, parcel, self._time(lapse)) is None

    # Services.

    def pick_up(self, vehicle: Vehicle, parcel: Parcel, lapse: TimeLapse | None = None, then: Then = None) -> None:
        """Start to load a parcel that is where the vehicle is."""
        self._start("pickup", vehicle, parcel, lapse, then)

    def deliver(self, vehicle: Vehicle, parcel: Parcel, lapse: TimeLapse | None = None, then: Then = None) -> None:
        """Start to unload a parcel at its destination."""
        self._start("delivery", vehicle, parcel, lapse, then)

    def serve(self, vehicle: Vehicle, parcel: Parcel, lapse: TimeLapse | None = None, then: Then = None) -> None:
        """Deliver the parcel if the vehicle carries it, and else pick it up."""
        is_carried = self._hold_of(vehicle, Vehicle) is self._order_of(parcel).hold
        (self.deliver if is_carried else self.pick_up)(vehicle, parcel, lapse, then)

    def drop(self, vehicle: Vehicle, parcel: Parcel, lapse: TimeLapse | None = None, then: Then = None) -> None:
        """Start to unload a parcel where the vehicle is, for any vehicle to pick up again. No window applies."""
        self._start("drop", vehicle, parcel, lapse, then)

    def put_in(self, container: Container, parcel: Parcel) -> None:
        """Put an available parcel that is off the road straight into a vehicle or a depot."""
        hold, order = self._hold_of(container, Container), self._order_of(parcel)
        if reason := refusals.against_putting_in(container, hold, order):
            raise ModelError(f"{order.name} cannot be put in {hold.name}: {reason}.")
        self._board(order, hold, ParcelState.IN_CARGO, self._time())
        hold.add(order)

    def decline(self) -> None:
        """Count an order that was announced but is turned down, and so is never registered."""
        self._parcels.decline(self._time())

    # As a model.

    def setup(self, services: Services) -> None:
        if hasattr(self, "_clock"):
            raise ModelError(f"This {type(self).__name__} belongs to another simulator. Make a new one for each run.")
        self._clock, self._roads = services[TimeModel], services[RoadModel]
        with located(f"{type(self).__name__}: end"):
            end = None if self.end is None else self._clock.scale.duration(self.end)
        self._parcels = ParcelStatistics(self._clock.calendar)
        self._fleet = FleetStatistics(self._clock, self._roads, end)
        self._clock.events.subscribe(self._time_the_run, Started, Stopped)

    def register(self, entity: Parcel | Container) -> None:
        with located(f"A {type(entity).__name__} cannot be registered"):
            record = self._add_parcel(entity) if isinstance(entity, Parcel) else self._add_container(entity)
        try:
            if isinstance(record, Order):
                self._announce(record)
            elif isinstance(entity, Vehicle):
                self._emit(NewVehicle, self._time(), None, entity)
        except BaseException:
            self.withdraw(entity)
            raise

    def unregister(self, entity: Parcel | Container) -> None:
        if isinstance(entity, Parcel):
            self._remove_parcel(self._order_of(entity))
            return
        if isinstance(entity, Vehicle):
            self._fleet.retire(entity, self._time())
        self._remove_container(entity)

    def withdraw(self, entity: Parcel | Container) -> None:
        if isinstance(entity, Parcel):
            self._remove_parcel(self._order_of(entity))
            self._parcels.forget_loss()
            return
        if isinstance(entity, Vehicle):
            self._fleet.forget(entity, self._time())
        self._remove_container(entity)

    def report(self) -> Iterator[Figures]:
        yield from self._parcels.report()
        yield self._fleet.report()

    def live(self) -> Iterator[Any]:
        waiting = (*self._orders[ParcelState.ANNOUNCED], *self._orders[ParcelState.AVAILABLE])
        return looks(waiting, self._vehicles.values(), self._depots.values())

    def trace(self, write: Callable[[TraceRow], object]) -> None:
        def log(event: DeliveryEvent) -> None:
            name, hold = TRACE_NAMES[type(event)], getattr(event.vehicle, "_hold", None)
            vehicle = hold.name if hold else ""
            if event.parcel is None:
                write(TraceRow(event.time, "Vehicles", name, vehicle, event.vehicle.position))
            else:
                write(TraceRow(event.time, "Parcels", name, event.parcel._order.name, vehicle))

        self.events.subscribe(log)

    # Coming and going.

    def _add_parcel(self, parcel: Parcel) -> Order:
        name = f"{type(parcel).__name__}#{self._parcels.accepted}"
        order = new_order(parcel, name, self._clock.scale, self._time())
        set_attribute(parcel, "_order", order)
        self._orders[order.state][order] = None
        self._parcels.accept(order)
        return order

    def _announce(self, order: Order) -> None:
        is_open = order.pickup.opens <= order.since
        self._emit(NewParcel, order.since, order)
        if is_open:
            self._open(order, order.since)
        else:
            tick = self._clock.tick_micros
            opening = -(-order.pickup.opens // tick) * tick
            self._call_at(opening, lambda: self._open(order, opening))

    def _open(self, order: Order, time: int) -> None:
        if order.is_registered and order.state is ParcelState.ANNOUNCED:
            self._set_state(order, ParcelState.AVAILABLE)
            self._emit(ParcelAvailable, time, order)

    def _remove_parcel(self, order: Order) -> None:
        del self._orders[order.state][order]
        order.is_registered = False
        if order.state is not ParcelState.DELIVERED:
            self._parcels.lose(order, self._time())
        self._unload(order)

    def _add_container(self, container: Container) -> Hold:
        number = self._fleet.total if isinstance(container, Vehicle) else len(self._depots)
        hold = Hold(container, f"{type(container).__name__}#{number}", amount("capacity", container.capacity))
        if isinstance(container, Vehicle):
            as_window("availability", container.availability).in_micros(self._clock.scale)
            self._vehicles[hold] = container
            self._fleet.add(container, self._time())
        else:
            self._depots[hold] = container
        container._hold, container.delivery = hold, self.outermost
        return hold

    def _remove_container(self, container: Container) -> None:
        hold, time = self._hold_of(container, Container), self._time()
        aboard = dict(hold.cargo)
        if isinstance(container, Vehicle) and (service := container._service):
            container._service = None
            self._fleet.serving.change(max(time, service.start), -1)
            aboard[service.order] = None
        self._vehicles.pop(hold, None)
        self._depots.pop(hold, None)
        container._hold = None
        for order in aboard:
            if order.hold is hold:
                self._put_down(order, container, time)

    # The course of a service.

    def _refusal(self, kind: ServiceKind, vehicle: Vehicle, parcel: Parcel, time: int) -> str | None:
        hold, order = self._hold_of(vehicle, Vehicle), self._order_of(parcel)
        reason = refusals.against_service(kind, vehicle, hold, order) or refusals.against_time(
            kind, vehicle, order, time, self.policy, self._clock.scale
        )
        if reason is None:
            return None
        return f"At {self._clock.scale.describe(time)}, {hold.name} cannot {_VERBS[kind]} {order.name}: {reason}."

    def _start(self, kind: ServiceKind, vehicle: Vehicle, parcel: Parcel, lapse: TimeLapse | None, then: Then) -> None:
        hold, order, time = self._hold_of(vehicle, Vehicle), self._order_of(parcel), self._time(lapse)
        if then is not None:
            check_function("then", then)
        if refusal := self._refusal(kind, vehicle, parcel, time):
            raise ModelError(refusal)
        stop = order.pickup if kind == "pickup" else order.delivery
        service = vehicle._service = Service(kind, order, time, time + stop.duration, then)
        self._parcels.start_service(kind, stop, time)
        self._fleet.serving.change(time, 1)
        if kind == "pickup":
            self._board(order, hold, ParcelState.PICKING_UP, time)
            self._roads.remove(parcel)
        else:
            self._set_state(order, ParcelState.DELIVERING)
        self._emit(PickupStarted if kind == "pickup" else DeliveryStarted, time, order, vehicle)
        if lapse is not None:
            self._resume(vehicle, lapse)
        elif stop.duration == 0:
            self._finish(vehicle, service)
        if vehicle._service is service:
            # A vehicle that has ticks gets there first, as a tick comes before the events within it.
            self._call_at(service.end, lambda: self._finish(vehicle, service))

    def _resume(self, vehicle: Vehicle, lapse: TimeLapse) -> None:
        # One service's `then` may start the next.
        while (service := vehicle._service) is not None:
            lapse.now_micros = max(lapse.now_micros, min(service.end, lapse.end_micros))
            if service.end > lapse.end_micros:
                return
            self._finish(vehicle, service)

    def _finish(self, vehicle: Vehicle, service: Service) -> None:
        if vehicle._service is not service:
            return
        vehicle._service = None
        order, time = service.order, service.end
        self._fleet.serving.change(time, -1)
        if order.hold is None:
            pass  # the parcel has been unregistered meanwhile
        elif service.kind == "pickup":
            order.hold.add(order)
            self._set_state(order, ParcelState.IN_CARGO)
            self._parcels.pickups += 1
            self._emit(PickupEnded, time, order, vehicle)
        elif service.kind == "delivery":
            self._unload(order)
            self._set_state(order, ParcelState.DELIVERED)
            self._parcels.deliver(order, time)
            self._emit(DeliveryEnded, time, order, vehicle)
        else:
            self._put_down(order, vehicle, time)
        if service.then is not None:
            service.then()

    def _board(self, order: Order, hold: Hold, state: ParcelState, time: int) -> None:
        order.hold = hold
        self._set_state(order, state)
        self._parcels.board(order, time)

    def _unload(self, order: Order) -> None:
        if order.hold is not None:
            order.hold.discard(order)
            order.hold = None

    def _put_down(self, order: Order, container: Container, time: int) -> None:
        self._unload(order)
        self._set_state(order, ParcelState.AVAILABLE)
        self._parcels.drop(order, time)
        if container in self._roads:
            self._roads.add(order.parcel, container)
        self._emit(ParcelAvailable, time, order, container if isinstance(container, Vehicle) else None)

    # Bookkeeping.

    def _set_state(self, order: Order, state: ParcelState) -> None:
        del self._orders[order.state][order]
        order.state = state
        self._orders[state][order] = None

    def _emit(self, kind: type[DeliveryEvent], time: int, order: Order | None, vehicle: Vehicle | None = None) -> None:
        if self.events.subscribers:
            self.events.emit(kind(self._clock.scale.number(time), order and order.parcel, vehicle))

    def _time(self, lapse: TimeLapse | None = None) -> int:
        if lapse is None:
            if not hasattr(self, "_clock"):
                raise ModelError(f"This {type(self).__name__} is not in use yet. Register a vehicle first.")
            return self._clock.ticker.present()
        if not isinstance(lapse, TimeLapse):
            raise ModelError(f"A service takes the lapse of a tick, not {lapse!r}. A function goes in then=.")
        return lapse.now_micros

    def _call_at(self, time: int, function: Callable[[], object]) -> None:
        self._clock.after(int(max(time - self._clock.calendar.now, 0)) * MICROSECOND, function, ENDING)

    def _order_of(self, parcel: Parcel) -> Order:
        order = parcel._order if isinstance(parcel, Parcel) else None
        if order is None or order not in self._orders[order.state]:
            raise _unknown(parcel, Parcel)
        return order

    def _hold_of(self, container: Container, kind: type[Container]) -> Hold:
        hold = container._hold if isinstance(container, kind) else None
        if hold is None or not (hold in self._vehicles or hold in self._depots):
            raise _unknown(container, kind)
        return hold

    def _states(self, names: tuple[str, ...]) -> list[ParcelState]:
        for name in names:
            check_option("A parcel's state", name, map(str, ParcelState))
        return [ParcelState(name) for name in dict.fromkeys(names or ParcelState)]

    def _time_the_run(self, event: Started | Stopped) -> None:
        if isinstance(event, Started):
            self._started = perf_counter()
        else:
            self.wall_time += perf_counter() - self._started


def _unknown(entity: object, kind: type) -> ModelError:
    name = type(entity).__name__
    if isinstance(entity, kind):
        return ModelError(f"This {name} is not registered with this simulator. Register it first.")
    wanted = f"{Vehicle.__name__} or qs.{Depot.__name__}" if kind is Container else kind.__name__
    return ModelError(f"A qs.{wanted} is needed here, not a {name}. Check the order of the arguments.")
