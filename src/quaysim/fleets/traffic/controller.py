"""The motion controller for graphs with collisions: it takes the fleets' orders, and decides when to plan."""

import math
from collections import deque
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.fleets.motion.controller import Driver, EdgeCounts, MotionController, body_of, closure_warning
from quaysim.fleets.traffic.graph import ReservationGraph, Survey
from quaysim.fleets.traffic.movement import PlannedMovement
from quaysim.fleets.traffic.planner import Planner
from quaysim.fleets.traffic.plans import PlannedVehicle, TrafficNode, Turn
from quaysim.fleets.traffic.reviews import Reviews
from quaysim.fleets.traffic.turn_times import TurnTimes
from quaysim.fleets.traffic.wayfinder import Wayfinder
from quaysim.kernel.engine.calendar import ARRIVAL
from quaysim.kernel.errors import ModelError, UnknownNameError
from quaysim.roads.motion.legs import Leg, Place
from quaysim.roads.motion.traffic import Traffic
from quaysim.roads.routing.routes import NoRouteError


@final
class TrafficController(MotionController):
    def __init__(self, roads: Any, survey: Survey) -> None:
        super().__init__(roads)
        traffic: Traffic = roads._space
        self._traffic: Final = traffic
        self._graph: Final = ReservationGraph(traffic, survey)
        self._times: Final = TurnTimes()
        self._planner: Final = Planner(self._graph, self._times, Wayfinder(self._graph, self._times, traffic))
        self._movement: Final = PlannedMovement(self._graph, self._times, traffic, self)
        self._reviews: Final = Reviews(self._graph, self._times, self._planner, self._movement, self.calendar)
        self.calendar.add(self._movement)
        self.calendar.add(self._reviews)
        traffic.control = self._movement
        self._vehicles: Final[dict[Driver, PlannedVehicle]] = {}
        # Those that wait to come on to the road at each node. Only the first is in the turn times.
        self._outside: Final[dict[TrafficNode, deque[PlannedVehicle]]] = {}
        self._ordered: list[PlannedVehicle] = []
        # Those for which no way could be cleared yet.
        self._stuck: list[PlannedVehicle] = []
        self._has_new_halts = False
        self._is_due = False

    def place(self, position: object) -> Place:
        place = super().place(position)
        if not place.is_node:
            raise ModelError(f"{place.position!r} is inside an edge. With collisions, fleets stop only at nodes.")
        return place

    def time_to(self, driver: Driver, place: Place) -> float:
        vehicle = self._vehicles[driver]
        lane, offset = vehicle.lane, vehicle.offset_at(float(self.calendar.now))
        rest = 0.0 if lane is None else (lane.length - offset) / vehicle.pace_on(lane)
        try:
            return rest + self._leg(self._next_node(vehicle), self._node(place), body_of(driver).speed).micros
        except NoRouteError:
            return math.inf

    # Coming and going.

    def enter(self, driver: Driver, place: Place) -> None:
        node = self._node(place)
        self._movement.free_if_cleared(node, float(self.calendar.now))
        if node.first is not None and not node.first.is_granted():
            raise ModelError(f"{place.position!r} is on the way of another vehicle. Start each vehicle at a free node.")
        super().enter(driver, place)
        vehicle = self._add(driver, node if driver.home is None else self._node(driver.home))
        self._times.add(vehicle)
        turn = vehicle.here = vehicle.last = Turn(vehicle, node)
        node.insert(turn, node)
        self._movement.grant(turn)
        self._take_charge(vehicle)

    def launch(self, driver: Driver, origin: Place, destination: Place) -> None:
        start, goal = self._node(origin), self._node(destination)
        self._check_way(start, goal, driver.speed)
        vehicle = self._add(driver, None)
        vehicle.origin, vehicle.goal, driver.goal, vehicle.loss = start, goal, destination, 1.0
        line = self._outside.get(start)
        if line is None:
            line = self._outside[start] = deque()
            self._call_up(vehicle)
        line.append(vehicle)

    def remove(self, driver: Driver) -> None:
        vehicle = self._vehicles.pop(driver)
        self._times.end_stay(vehicle, float(self.calendar.now))
        self._movement.sync(body_of(driver))
        del self._movement.by_body[body_of(driver)]
        super().remove(driver)
        if vehicle.here is not None:
            self._movement.let_go(vehicle.here)
        vehicle.here = vehicle.last = None
        self.calendar.cancel(vehicle.timer)
        self.calendar.cancel(vehicle.review_timer)
        self._times.remove(vehicle)
        self.calendar.defer(self)

    def _add(self, driver: Driver, home: TrafficNode | None) -> PlannedVehicle:
        vehicle = self._vehicles[driver] = PlannedVehicle(driver, driver.speed * self.space.per_micro, home)
        vehicle.time = vehicle.waiting_since = float(self.calendar.now)
        if home is not None:
            home.is_parking = True
        return vehicle

    def _take_charge(self, vehicle: PlannedVehicle) -> None:
        body = body_of(vehicle.driver)
        self._traffic.hand_over(body)
        self._movement.by_body[body] = vehicle

    def _call_up(self, vehicle: PlannedVehicle) -> None:
        self._times.add(vehicle)
        self._order(vehicle)

    def _come_on(self, vehicle: PlannedVehicle) -> None:
        origin, goal = vehicle.origin, vehicle.driver.goal
        assert origin is not None
        assert goal is not None
        super().enter(vehicle.driver, origin.place)
        self._take_charge(vehicle)
        vehicle.origin, body_of(vehicle.driver).destination = None, goal.position
        self._movement.nudge(vehicle)
        line = self._outside[origin]
        line.popleft()
        if line:
            self._call_up(line[0])
        else:
            del self._outside[origin]

    # Orders.

    def send(self, driver: Driver, place: Place) -> bool:
        vehicle, goal, body, now = self._vehicles[driver], self._node(place), body_of(driver), float(self.calendar.now)
        if vehicle.lane is None and vehicle.here is not None and vehicle.here.node is goal:
            if not vehicle.is_staying:
                vehicle.is_staying, vehicle.staying_since = True, now
            driver.place = place
            self._nudge(vehicle)
            return True
        if body.speed == 0.0:
            raise ModelError(f"{driver.entity!r} has a speed of 0, so its trip cannot be planned.")
        self._check_way(self._next_node(vehicle), goal, body.speed)
        self._movement.sync(body)
        self._times.end_stay(vehicle, now)
        vehicle.goal, driver.goal, vehicle.speed = goal, place, body.speed * self.space.per_micro
        body.destination, body.trip_distance, body.trip_driving = place.position, body.distance, body.driving
        self._order(vehicle)
        return False

    def release(self, driver: Driver) -> None:
        vehicle = self._vehicles[driver]
        self._times.end_stay(vehicle, float(self.calendar.now))
        if vehicle.here is not vehicle.last or self._stuck:
            self._order(vehicle)

    def call_off(self, driver: Driver) -> None:
        """It keeps its plan, as an idle vehicle that makes way does, until it is given a new one."""
        vehicle = self._vehicles[driver]
        vehicle.goal = vehicle.stop = None
        driver.goal = body_of(driver).destination = None
        self._nudge(vehicle)
        self._order(vehicle)

    def halt(self, driver: Driver) -> None:
        vehicle = self._vehicles[driver]
        vehicle.is_halted, vehicle.halted_since = True, float(self.calendar.now)
        self._nudge(vehicle)
        if vehicle.here is not vehicle.last:
            self._times.is_stale = self._has_new_halts = True
            self._plan_soon()

    def resume(self, driver: Driver) -> None:
        vehicle = self._vehicles[driver]
        self._times.end_halt(vehicle, float(self.calendar.now))
        self._nudge(vehicle)

    def _nudge(self, vehicle: PlannedVehicle) -> None:
        self._movement.nudge(vehicle)
        self.calendar.defer(self)

    def _order(self, vehicle: PlannedVehicle) -> None:
        if not vehicle.is_unplanned:
            vehicle.is_unplanned = True
            self._ordered.append(vehicle)
        self._plan_soon()

    def _plan_soon(self) -> None:
        """Late in the instant, so that a vehicle that is released and sent on does not first set off elsewhere."""
        if not self._is_due:
            self._is_due = True
            self.calendar.schedule(self.space.ticker.present(), ARRIVAL, self.address, 0)

    def _node(self, place: Place) -> TrafficNode:
        assert place.spot is not None
        self._graph.refresh()
        return self._graph.node(place.spot.vertex)

    def _next_node(self, vehicle: PlannedVehicle) -> TrafficNode:
        if vehicle.lane is not None:
            return vehicle.lane.end
        node = vehicle.origin if vehicle.here is None else vehicle.here.node
        assert node is not None
        return node

    def _leg(self, start: TrafficNode, end: TrafficNode, speed: float) -> Leg:
        return self.space.leg(start.place, end.place, speed)

    def _check_way(self, start: TrafficNode, end: TrafficNode, speed: float) -> None:
        if start.region != end.region and not self.may_reopen():
            self._leg(start, end, speed)

    def _is_cut_off(self, vehicle: PlannedVehicle) -> bool:
        """Whether it has to wait for an edit: it has no route, or it is inside a lane and has nowhere to go."""
        start, goal = self._next_node(vehicle), vehicle.goal
        if vehicle.is_adrift or goal is None or start.region == goal.region:
            return vehicle.is_adrift
        try:
            self._leg(start, goal, vehicle.driver.speed)
        except (NoRouteError, UnknownNameError):
            return True
        return False

    # Events.

    def fire(self, token: i64) -> None:
        self._is_due = False
        self._times.now = float(self.calendar.now)
        self._graph.refresh()
        if self._has_new_halts:
            self._has_new_halts = False
            self._reviews.after_halt()
        waiting, self._ordered = self._ordered, []
        if self._stuck:
            waiting, self._stuck = list(dict.fromkeys(self._stuck + waiting)), []
        in_the_way: list[list[PlannedVehicle]] = []
        for vehicle in waiting:
            vehicle.is_unplanned, vehicle.is_replanned = False, True
            if self._is_cut_off(vehicle):
                continue
            if vehicle.goal is None and not vehicle.is_staying:
                self._planner.retire(vehicle)
            elif vehicle.goal is not None and vehicle.stop is None and not self._planner.plan(vehicle):
                self._stuck.append(vehicle)
                in_the_way.append(list(self._planner.in_the_way))
        if self._stuck and len(self._stuck) < len([vehicle for vehicle in waiting if vehicle.goal is not None]):
            self._plan_soon()  # the others' new plans may have made room
        elif self._stuck and not self._graph.has_closures:
            for position in range(len(self._stuck)):
                self._reviews.check_can_wait(self._stuck[position], in_the_way[position])
        self._reviews.carry_out()

    def catch_up(self) -> None:
        movement = self._movement
        if movement.has_edits:
            movement.has_edits = False
            self._follow_edits()
        movement.carry_on(float(self.calendar.now))
        while movement.entering:
            self._come_on(movement.entering.pop())
            movement.carry_on(float(self.calendar.now))
        while movement.in_the_way:
            self._order(movement.in_the_way.pop())
        while movement.waiting:
            self._reviews.note_wait(movement.waiting.pop())
        while movement.arriving:
            self._arrive(movement.arriving.pop(0))

    def _arrive(self, vehicle: PlannedVehicle) -> None:
        driver, now = vehicle.driver, float(self.calendar.now)
        if vehicle.is_halted or vehicle.stop is None or vehicle.stop is not vehicle.here:
            return
        vehicle.goal = vehicle.stop = None
        vehicle.is_staying, vehicle.staying_since, vehicle.loss = True, now, 0.0
        driver.place, driver.goal = driver.goal, None
        self._traffic.end_trip(body_of(driver))
        driver.arrived()

    def _follow_edits(self) -> None:
        self._times.now = float(self.calendar.now)
        self._graph.refresh()
        self._reviews.after_edit()
        for vehicle in self._times.everyone():
            if vehicle.goal is not None and vehicle.stop is None:
                self._order(vehicle)
        self._reviews.carry_out()

    # Figures.

    def distance(self, driver: Driver) -> float:
        return self._vehicles[driver].distance_at(float(self.calendar.now))

    def driving(self, driver: Driver) -> i64:
        return self._vehicles[driver].driving_at(float(self.calendar.now))

    def held_up(self, driver: Driver) -> i64:
        vehicle = self._vehicles[driver]
        return i64(vehicle.held_up + self._unbooked_loss(vehicle) + 0.5)

    def held_up_since(self, driver: Driver) -> i64:
        vehicle = self._vehicles[driver]
        stands = vehicle.loss == 1.0 and vehicle.waiting_since < float(self.calendar.now)
        return i64(vehicle.waiting_since) if stands else -1

    def edge_counts(self) -> EdgeCounts:
        counts = EdgeCounts()
        for lane in self._graph.lanes.values():
            counts.add(lane.edge, lane.passed, lane.held_up)
        for vehicle in self._vehicles.values():
            if vehicle.losing_on is not None:
                counts.add(vehicle.losing_on.edge, 0, self._unbooked_loss(vehicle))
        return counts

    def cautions(self) -> list[str]:
        cut_off = [
            vehicle.describe()
            for vehicle in self._times.everyone()
            if vehicle.is_at_closure() or self._is_cut_off(vehicle)
        ]
        return closure_warning(cut_off) or self._reviews.cautions()

    def _unbooked_loss(self, vehicle: PlannedVehicle) -> float:
        return vehicle.loss * max(float(self.calendar.now) - vehicle.time, 0.0)
