"""What happens to parcels and containers as they come, are served and go. The model has checked that it may."""

from collections.abc import Callable

from quaysim.delivery.entities.arguments import amount, as_window
from quaysim.delivery.entities.containers import Container, VehicleBase
from quaysim.delivery.entities.parcels import Parcel, new_order
from quaysim.delivery.entities.records import ActiveService, Hold, Order, ServiceKind
from quaysim.delivery.entities.roster import Roster
from quaysim.delivery.entities.states import FINAL_STATES, ParcelState
from quaysim.delivery.events import (
    DeliveryEnded,
    DeliveryEvent,
    DeliveryStarted,
    ParcelAdded,
    ParcelAvailable,
    ParcelRejected,
    PickupEnded,
    PickupStarted,
)
from quaysim.delivery.statistics.parcels import ParcelStatistics
from quaysim.delivery.statistics.vehicles import FleetStatistics
from quaysim.kernel.clock import TimeModel, Timer
from quaysim.kernel.engine.calendar import ENDING
from quaysim.kernel.engine.ticks import TimeLapse
from quaysim.kernel.events import Events
from quaysim.kernel.model import set_attribute
from quaysim.kernel.time.units import MICROSECOND
from quaysim.roads.model import RoadModel

Then = Callable[[], object] | None


class ParcelHandling:
    def __init__(
        self, roster: Roster, events: Events[DeliveryEvent], clock: TimeModel, roads: RoadModel, end: int | None
    ) -> None:
        self._roster, self._events, self._clock, self._roads = roster, events, clock, roads
        self.parcels = ParcelStatistics(clock.calendar)
        self.fleet = FleetStatistics(clock, roads, end)

    # Coming and going.

    def add_parcel(self, parcel: Parcel) -> Order:
        name = f"{type(parcel).__name__}#{self.parcels.registered}"
        order = new_order(parcel, name, self._clock.scale, self._clock.ticker.present())
        set_attribute(parcel, "_order", order)
        self._roster.orders[order.state][order] = None
        self.parcels.accept(order)
        return order

    def announce(self, order: Order) -> None:
        is_open = order.pickup.opens <= order.since
        self.emit(ParcelAdded, order.since, order)
        if not order.is_registered or order.state is not ParcelState.ANNOUNCED:
            return  # a listener has dealt with it already
        if is_open:
            self._open(order, order.since)
        else:
            tick = self._clock.tick_micros
            opening = -(-order.pickup.opens // tick) * tick
            order.opening = self._call_at(opening, lambda: self._open(order, opening))

    def _open(self, order: Order, time: int) -> None:
        self._roster.set_state(order, ParcelState.AVAILABLE)
        self.emit(ParcelAvailable, time, order)

    def remove_parcel(self, order: Order) -> None:
        del self._roster.orders[order.state][order]
        order.is_registered = False
        _cancel(order.opening)
        if order.state not in FINAL_STATES:
            self.parcels.lose(order, self._clock.ticker.present())
        if order.hold is not None:
            self.fleet.book(order.hold.container, self._clock.ticker.present())
        self._unload(order)

    def reject(self, order: Order) -> None:
        time = self._clock.ticker.present()
        _cancel(order.opening)
        self._roster.set_state(order, ParcelState.REJECTED)
        self.parcels.reject(order, time)
        if order.parcel in self._roads:
            self._roads.remove(order.parcel)
        self.emit(ParcelRejected, time, order)

    def add_container(self, container: Container) -> None:
        number = self.fleet.total if isinstance(container, VehicleBase) else len(self._roster.depots)
        hold = Hold(container, f"{type(container).__name__}#{number}", amount("capacity", container.capacity))
        if isinstance(container, VehicleBase):
            as_window("availability", container.availability).in_micros(self._clock.scale)
            self._roster.vehicles[hold] = container
            self.fleet.add(container, self._clock.ticker.present())
        else:
            self._roster.depots[hold] = container
        container._hold = hold

    def remove_container(self, container: Container) -> None:
        hold, time = self._roster.hold_of(container, Container), self._clock.ticker.present()
        aboard = dict(hold.cargo)
        if isinstance(container, VehicleBase) and (service := container._service):
            container._service = None
            _cancel(service.timer)
            aboard[service.order] = None
        self._roster.vehicles.pop(hold, None)
        self._roster.depots.pop(hold, None)
        container._hold = None
        for order in aboard:
            if order.hold is hold:
                self._put_down(order, container, time)

    # The course of a service.

    def start(
        self,
        kind: ServiceKind,
        vehicle: VehicleBase,
        hold: Hold,
        order: Order,
        time: int,
        lapse: TimeLapse | None,
        then: Then,
    ) -> None:
        stop = order.pickup if kind == "pickup" else order.delivery
        service = vehicle._service = ActiveService(kind, order, time, time + stop.duration, then)
        self.parcels.start_service(kind, stop, time)
        self.fleet.book(vehicle, time, kind)
        if kind == "pickup":
            self._board(order, hold, ParcelState.PICKING_UP, time)
            self._roads.remove(order.parcel)
        else:
            self._roster.set_state(order, ParcelState.DELIVERING)
        self.emit(PickupStarted if kind == "pickup" else DeliveryStarted, time, order, vehicle)
        if lapse is not None:
            self.resume(vehicle, lapse)
        elif stop.duration == 0 and vehicle._service is service:
            self._finish(vehicle, service)
        if vehicle._service is service:
            # A vehicle that has ticks gets there first, as a tick comes before the events within it.
            service.timer = self._call_at(service.end, lambda: self._finish(vehicle, service))

    def resume(self, vehicle: VehicleBase, lapse: TimeLapse) -> None:
        # One service's `then` may start the next.
        while (service := vehicle._service) is not None:
            lapse.now_micros = max(lapse.now_micros, min(service.end, lapse.end_micros))
            if service.end > lapse.end_micros:
                return
            self._finish(vehicle, service)

    def _finish(self, vehicle: VehicleBase, service: ActiveService) -> None:
        vehicle._service = None
        _cancel(service.timer)
        order, time = service.order, service.end
        self.fleet.book(vehicle, time)
        if order.hold is None:
            pass  # the parcel has been unregistered meanwhile
        elif service.kind == "pickup":
            order.hold.add(order)
            self._roster.set_state(order, ParcelState.IN_CARGO)
            self.parcels.pickups += 1
            self.emit(PickupEnded, time, order, vehicle)
        elif service.kind == "delivery":
            self._unload(order)
            self._roster.set_state(order, ParcelState.DELIVERED)
            self.parcels.deliver(order, time)
            self.emit(DeliveryEnded, time, order, vehicle)
        else:
            self._put_down(order, vehicle, time)
        if service.then is not None:
            service.then()

    def put_in(self, order: Order, hold: Hold) -> None:
        self.fleet.book(hold.container, self._clock.ticker.present())
        self._board(order, hold, ParcelState.IN_CARGO, self._clock.ticker.present())
        hold.add(order)

    def _board(self, order: Order, hold: Hold, state: ParcelState, time: int) -> None:
        order.hold = hold
        _cancel(order.opening)
        self._roster.set_state(order, state)
        self.parcels.board(order, time)

    def _unload(self, order: Order) -> None:
        if order.hold is not None:
            order.hold.discard(order)
            order.hold = None

    def _put_down(self, order: Order, container: Container, time: int) -> None:
        self._unload(order)
        self._roster.set_state(order, ParcelState.AVAILABLE)
        self.parcels.drop(order, time)
        if container in self._roads:
            self._roads.add(order.parcel, container)
        self.emit(ParcelAvailable, time, order, container if isinstance(container, VehicleBase) else None)

    def emit(
        self, kind: type[DeliveryEvent], time: int, order: Order | None, vehicle: VehicleBase | None = None
    ) -> None:
        if self._events.subscribers:
            self._events.emit(kind(self._clock.scale.number(time), order and order.parcel, vehicle))

    def _call_at(self, time: int, function: Callable[[], object]) -> Timer:
        return self._clock.after(int(max(time - self._clock.calendar.now, 0)) * MICROSECOND, function, ENDING)


def _cancel(timer: Timer | None) -> None:
    if timer is not None:
        timer.cancel()
