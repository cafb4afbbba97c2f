"""A vehicle that works through a list of stops by itself."""

import math
from collections import Counter, deque
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any

from quaysim.delivery.engine.travel import whole_micros
from quaysim.delivery.entities.arguments import as_window
from quaysim.delivery.entities.containers import Depot
from quaysim.delivery.entities.parcels import Parcel
from quaysim.delivery.entities.records import Order
from quaysim.delivery.entities.states import FINAL_STATES, ParcelState
from quaysim.delivery.refusals import VetoError, state_in_words
from quaysim.delivery.vehicles import Vehicle
from quaysim.kernel.engine.ticks import Phase, TimeLapse
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.units import END_OF_TIME
from quaysim.roads.layouts import Way
from quaysim.roads.routing.routes import NoRouteError


class Activity(StrEnum):
    """What a `RouteVehicle` is doing."""

    WAITING = "waiting"
    DRIVING = "driving"
    WAITING_FOR_OPENING = "waiting for opening"
    SERVING = "serving"
    GOING_HOME = "going home"


# Looking a member up on its class is slow, and these are needed on every tick.
_WAITING, _DRIVING, _WAITING_FOR_OPENING, _SERVING, _GOING_HOME = Activity


def travel_micros(way: Way, unit: int) -> int:
    """The time that a way takes, rounded up."""
    return whole_micros((way.time or 0.0) * unit)


class RouteVehicle(Vehicle):
    """A vehicle that follows its `route`, a list of parcels: the first mention is a pickup, the second a delivery.

    It leaves for each stop just in time for the window's opening, and for its depot just in time for the end of its
    `availability`. That is the depot nearest to where it starts. A subclass that overrides `tick` calls `super().tick`.
    """

    can_divert = False
    """Whether a new route may turn it away from the stop that it is heading for."""
    defers_routes = False
    """Whether a route that would turn it away waits until that stop is served. Otherwise it is refused."""
    parking: Any = None
    """Where it drives home to, if not to the depot nearest to its start."""

    _stops: deque[Order] | tuple[Order, ...] = ()
    _deferred: list[Order] | None = None
    _activity = _WAITING
    _target: Any = None
    _own_depot: Depot | None = None
    # Set by a dispatcher, which plans a pickup again if the parcel refuses it on the spot.
    _report_veto: Callable[[object], None] | None = None
    # When to leave, and what that was worked out from.
    _departure = 0
    _planned_for: object = None

    @property
    def route(self) -> tuple[Any, ...]:
        """The stops to come. Each stays on it until its service ends. Assign a list of parcels to change it."""
        return tuple(order.parcel for order in self._stops)

    @route.setter
    def route(self, parcels: Iterable[Parcel]) -> None:
        orders = self._checked(parcels)
        keeps_stop = bool(orders and self._stops) and orders[0] is self._stops[0]
        if keeps_stop or self.committed_stop is None:
            self._stops, self._deferred = deque(orders), None
            if not keeps_stop:
                self._wait()
        elif self.defers_routes:
            self._deferred = orders
        else:
            raise ModelError(
                f"{self._name} is committed to {self._stops[0].name}, so its new route must begin with that."
                " Or set `can_divert` or `defers_routes` on the vehicle."
            )

    @property
    def activity(self) -> Activity:
        """Where it is in its cycle."""
        return self._activity

    @property
    def committed_stop(self) -> Any:
        """The parcel that it must serve next, whatever its new route, or None."""
        is_heading = self._activity in (_DRIVING, _WAITING_FOR_OPENING)
        is_committed = self._activity is _SERVING or (is_heading and not self.can_divert)
        return self._stops[0].parcel if is_committed else None

    def tick(self, lapse: TimeLapse) -> None:
        while self._service is None and lapse.now_micros < lapse.end_micros:
            if not self._stops:
                self._go_home(lapse)
                return
            order = self._stops[0]
            if self._is_gone(order):
                self._next_stop()
            elif not self._approach(order, lapse):
                return

    def _reroute(self, orders: list[Order]) -> None:
        """Take a dispatcher's route, which follows on from any service under way."""
        if self._activity is _SERVING:
            orders = [self._stops[0], *orders]
        if not (orders and self._stops and orders[0] is self._stops[0]) and (orders or self._stops):
            self._wait()
        self._stops, self._deferred = deque(orders), None

    def _approach(self, order: Order, lapse: TimeLapse) -> bool:
        """Get on with a stop, and say whether its service has started or been refused."""
        is_pickup = order.hold is None
        opens = (order.pickup if is_pickup else order.delivery).opens
        if self._activity is _WAITING:
            if self._is_plan_stale():
                self._depot()
                target = self.roads.position(order.parcel) if is_pickup else order.destination
                self._plan(target, 0 if order.state is ParcelState.AVAILABLE else opens)
            if self._departure >= lapse.end_micros:
                return False
            self._activity = _DRIVING
        if self._activity is _DRIVING:
            if not self._drive(lapse):
                return False
            self._activity = _WAITING_FOR_OPENING
        if opens >= lapse.end_micros:
            return False
        lapse.now_micros = max(lapse.now_micros, opens)
        self._activity = _SERVING
        try:
            self.delivery.serve(self, order.parcel, lapse, self._next_stop)
        except VetoError:
            if self._report_veto is None or order.hold is not None:
                raise
            self._stops = deque(stop for stop in self._stops if stop is not order)
            self._wait()
            self._report_veto(order)
        return True

    def _go_home(self, lapse: TimeLapse) -> None:
        if self._activity is _WAITING:
            if self._is_plan_stale():
                _, end = as_window("availability", self.availability).in_micros(self.clock.scale)
                self._plan(self._home(), end)
            if self._departure >= lapse.end_micros:
                return
            self._activity = _GOING_HOME
        if self._drive(lapse):
            self._activity, self._departure, self._planned_for = _WAITING, END_OF_TIME, self._circumstances()

    def _drive(self, lapse: TimeLapse) -> bool:
        """Spend the lapse on the trip to its target, and say whether that is over."""
        body = self._body
        if body is None or not body.trip:
            self.drive_to(self._target)
            body = self._body
            assert body is not None
        return self._space().drive_on(body, lapse)

    def _phases(self) -> tuple[Phase | None, Phase | None]:
        tick, after_tick = super()._phases()
        return tick if getattr(self.tick, "__func__", None) is RouteVehicle.tick else self._pause_and_tick, after_tick

    def _pause_and_tick(self, lapse: TimeLapse) -> None:
        """A subclass's `tick` may spend the time on something else, so the trip must not run on by itself."""
        self._pause()
        self._resume_and_tick(lapse)

    def _pause(self) -> None:
        if self._activity in (_DRIVING, _GOING_HOME) and self.is_driving:
            self.stop()

    def _next_stop(self) -> None:
        assert isinstance(self._stops, deque)
        served = self._stops.popleft()
        if self._deferred is not None:
            self._stops, self._deferred = deque(self._deferred), None
            # That route was drawn up before this stop was served.
            if served in self._stops:
                self._stops.remove(served)
        self._wait()

    def _wait(self) -> None:
        self._pause()
        self._activity, self._planned_for = _WAITING, None

    def _is_plan_stale(self) -> bool:
        return self._planned_for != self._circumstances()

    def _circumstances(self) -> object:
        graph = getattr(self.roads, "graph", None)
        return self.speed, self.availability, self._body and self._body.distance, graph is None or graph.version

    def _plan(self, target: Any, due: int) -> None:
        self._target, self._departure, self._planned_for = target, due, self._circumstances()
        if 0 < due < END_OF_TIME and self.speed > 0:
            self._departure -= travel_micros(self.roads.route(self, target, self.speed), self.clock.scale.unit)

    def _home(self) -> Any:
        depot = self._depot()
        return self.roads.position(depot if self.parking is None else self.parking)

    def _depot(self) -> Any:
        if self._own_depot is None or self._own_depot._hold is None:
            depots = self.delivery.depots
            if not depots:
                raise ModelError(f"{self._name} follows routes, so it needs a qs.Depot. Register one.")
            self._own_depot = depots[0] if len(depots) == 1 else min(depots, key=self._distance_to)
        return self._own_depot

    def _distance_to(self, depot: Depot) -> float:
        try:
            return self.roads.route(self, depot).length
        except NoRouteError:
            return math.inf

    def _is_gone(self, order: Order) -> bool:
        """Whether this vehicle can do nothing for the parcel."""
        hold = order.hold
        return (not order.is_registered or order.state in FINAL_STATES) if hold is None else hold is not self._hold

    def _checked(self, parcels: Iterable[Parcel]) -> list[Order]:
        if self._hold is None:
            raise ModelError(f"This {type(self).__name__} can have no route yet. Register it first.")
        if not isinstance(parcels, Iterable):
            raise ModelError(f"The route of {self._name} must be a list of parcels, not {parcels!r}.")
        orders = [self.delivery._order_of(parcel) for parcel in parcels]
        for order, mentions in Counter(orders).items():
            if self._is_gone(order):
                raise ModelError(f"{order.name} is {state_in_words(order)}. Take it off the route of {self._name}.")
            if mentions > (1 if order in self._hold.cargo else 2):
                raise ModelError(
                    f"{order.name} is on the route of {self._name} {mentions} times. List a parcel once for its"
                    " pickup, unless it is carried already, and once for its delivery."
                )
        return orders

    @property
    def _name(self) -> str:
        return self._hold.name if self._hold else type(self).__name__
