"""The pilot for graphs with collisions: it takes the fleets' orders, and decides when to plan."""

import math
from collections import deque
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.fleets.motion.controller import Driver, EdgeCount, MotionController, body_of, closure_warning
from quaysim.fleets.traffic.graph import ReservationGraph, Survey
from quaysim.fleets.traffic.movement import Movement
from quaysim.fleets.traffic.planner import Planner
from quaysim.fleets.traffic.plans import Node, PlannedVehicle, Turn
from quaysim.fleets.traffic.reviews import Reviews
from quaysim.fleets.traffic.turn_times import TurnTimes
from quaysim.fleets.traffic.wayfinder import Wayfinder
from quaysim.kernel.calendar import ARRIVAL
from quaysim.kernel.errors import ModelError, UnknownNameError
from quaysim.roads.motion.legs import Leg, Place
from quaysim.roads.motion.streets import Edge
from quaysim.roads.motion.traffic import Traffic
from quaysim.roads.routing.routes import NoRouteError


@final
class TrafficController(MotionController):
    def __init__(self, roads: Any, survey: Survey) -> None:
        super().__init__(roads)
        traffic: Traffic = roads._space
        self._traffic: Final = traffic
        self._atlas: Final = ReservationGraph(traffic.graph, traffic.gap, traffic.per_micro, survey)
        self._timetable: Final = TurnTimes()
        self._planner: Final = Planner(self._atlas, self._timetable, Wayfinder(self._atlas, self._timetable, traffic))
        self._movement: Final = Movement(self._atlas, self._timetable, traffic, self)
        self._reviews: Final = Reviews(self._atlas, self._timetable, self._planner, self._movement, self.calendar)
        self.calendar.add(self._movement)
        self.calendar.add(self._reviews)
        traffic.control = self._movement
        self._runners: Final[dict[Driver, PlannedVehicle]] = {}
        # Those that wait to come on to the road at each node. Only the first is in the timetable.
        self._outside: Final[dict[Node, deque[PlannedVehicle]]] = {}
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
        runner = self._runners[driver]
        lane, offset = runner.lane, runner.offset_at(float(self.calendar.now))
        rest = 0.0 if lane is None else (lane.length - offset) / runner.pace_on(lane)
        try:
            return rest + self._leg(self._next_node(runner), self._node(place), body_of(driver).speed).micros
        except NoRouteError:
            return math.inf

    # Coming and going.

    def enter(self, driver: Driver, place: Place) -> None:
        node = self._node(place)
        if node.first is not None and not node.first.is_granted():
            raise ModelError(f"{place.position!r} is on the way of another vehicle. Start each vehicle at a free node.")
        super().enter(driver, place)
        runner = self._add(driver, node if driver.home is None else self._node(driver.home))
        self._timetable.add(runner)
        turn = runner.here = runner.last = Turn(runner, node)
        node.insert(turn, node)
        self._movement.grant(turn)
        self._take_charge(runner)

    def launch(self, driver: Driver, origin: Place, destination: Place) -> None:
        start, goal = self._node(origin), self._node(destination)
        self._check_way(start, goal, driver.speed)
        runner = self._add(driver, None)
        runner.origin, runner.goal, driver.goal, runner.loss = start, goal, destination, 1.0
        line = self._outside.get(start)
        if line is None:
            line = self._outside[start] = deque()
            self._call_up(runner)
        line.append(runner)

    def remove(self, driver: Driver) -> None:
        runner = self._runners.pop(driver)
        self._timetable.end_stay(runner, float(self.calendar.now))
        self._movement.sync(body_of(driver))
        del self._movement.by_body[body_of(driver)]
        super().remove(driver)
        if runner.here is not None:
            self._movement.let_go(runner.here)
        runner.here = runner.last = None
        self._timetable.remove(runner)
        self.calendar.defer(self)

    def _add(self, driver: Driver, home: Node | None) -> PlannedVehicle:
        runner = self._runners[driver] = PlannedVehicle(driver, driver.speed * self.space.per_micro, home)
        runner.time = runner.waiting_since = float(self.calendar.now)
        if home is not None:
            home.is_parking = True
        return runner

    def _take_charge(self, runner: PlannedVehicle) -> None:
        body = body_of(runner.driver)
        self._traffic.hand_over(body)
        self._movement.by_body[body] = runner

    def _call_up(self, runner: PlannedVehicle) -> None:
        self._timetable.add(runner)
        self._order(runner)

    def _come_on(self, runner: PlannedVehicle) -> None:
        origin, goal = runner.origin, runner.driver.goal
        assert origin is not None
        assert goal is not None
        super().enter(runner.driver, self._traffic.node_place(origin.vertex))
        self._take_charge(runner)
        runner.origin, body_of(runner.driver).destination = None, goal.position
        self._movement.nudge(runner)
        line = self._outside[origin]
        line.popleft()
        if line:
            self._call_up(line[0])
        else:
            del self._outside[origin]

    # Orders.

    def send(self, driver: Driver, place: Place) -> bool:
        runner, goal, body, now = self._runners[driver], self._node(place), body_of(driver), float(self.calendar.now)
        if runner.lane is None and runner.here is not None and runner.here.node is goal:
            if not runner.is_staying:
                runner.is_staying, runner.staying_since = True, now
            driver.place = place
            self._nudge(runner)
            return True
        if body.speed == 0.0:
            raise ModelError(f"{driver.entity!r} has a speed of 0, so its trip cannot be planned.")
        self._check_way(self._next_node(runner), goal, body.speed)
        self._movement.sync(body)
        self._timetable.end_stay(runner, now)
        runner.goal, driver.goal, runner.speed = goal, place, body.speed * self.space.per_micro
        body.destination, body.trip_distance, body.trip_driving = place.position, body.distance, body.driving
        self._order(runner)
        return False

    def release(self, driver: Driver) -> None:
        runner = self._runners[driver]
        self._timetable.end_stay(runner, float(self.calendar.now))
        if runner.here is not runner.last or self._stuck:
            self._order(runner)

    def halt(self, driver: Driver) -> None:
        runner = self._runners[driver]
        runner.is_halted, runner.halted_since = True, float(self.calendar.now)
        self._nudge(runner)
        if runner.here is not runner.last:
            self._timetable.is_stale = self._has_new_halts = True
            self._plan_soon()

    def resume(self, driver: Driver) -> None:
        runner = self._runners[driver]
        self._timetable.end_halt(runner, float(self.calendar.now))
        self._nudge(runner)

    def _nudge(self, runner: PlannedVehicle) -> None:
        self._movement.nudge(runner)
        self.calendar.defer(self)

    def _order(self, runner: PlannedVehicle) -> None:
        if not runner.is_unplanned:
            runner.is_unplanned = True
            self._ordered.append(runner)
        self._plan_soon()

    def _plan_soon(self) -> None:
        """Late in the instant, so that a vehicle that is released and sent on does not first set off elsewhere."""
        if not self._is_due:
            self._is_due = True
            self.calendar.schedule(self.space.ticker.present(), ARRIVAL, self.address, 0)

    def _node(self, place: Place) -> Node:
        assert place.spot is not None
        self._atlas.refresh()
        return self._atlas.node(place.spot.vertex)

    def _next_node(self, runner: PlannedVehicle) -> Node:
        if runner.lane is not None:
            return runner.lane.end
        node = runner.origin if runner.here is None else runner.here.node
        assert node is not None
        return node

    def _leg(self, start: Node, end: Node, speed: float) -> Leg:
        return self.space.leg(self._traffic.node_place(start.vertex), self._traffic.node_place(end.vertex), speed)

    def _check_way(self, start: Node, end: Node, speed: float) -> None:
        if start.region != end.region and not self.may_reopen():
            self._leg(start, end, speed)

    def _is_cut_off(self, runner: PlannedVehicle) -> bool:
        """Whether it has to wait for an edit: it has no route, or it is inside a lane and has nowhere to go."""
        start, goal = self._next_node(runner), runner.goal
        if runner.is_adrift or goal is None or start.region == goal.region:
            return runner.is_adrift
        try:
            self._leg(start, goal, runner.driver.speed)
        except (NoRouteError, UnknownNameError):
            return True
        return False

    # Events.

    def fire(self, token: i64) -> None:
        self._is_due = False
        self._timetable.now = float(self.calendar.now)
        self._atlas.refresh()
        if self._has_new_halts:
            self._has_new_halts = False
            self._reviews.after_halt()
        waiting, self._stuck, self._ordered = list(dict.fromkeys(self._stuck + self._ordered)), [], []
        in_the_way: list[list[PlannedVehicle]] = []
        for runner in waiting:
            runner.is_unplanned, runner.is_replanned = False, True
            if self._is_cut_off(runner):
                continue
            if runner.goal is None and not runner.is_staying:
                self._planner.retire(runner)
            elif runner.goal is not None and runner.stop is None and not self._planner.plan(runner):
                self._stuck.append(runner)
                in_the_way.append(list(self._planner.in_the_way))
        if self._stuck and len(self._stuck) < len([runner for runner in waiting if runner.goal is not None]):
            self._plan_soon()  # the others' new plans may have made room
        elif self._stuck and not self._atlas.has_closures:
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

    def _arrive(self, runner: PlannedVehicle) -> None:
        driver, now = runner.driver, float(self.calendar.now)
        if runner.is_halted or runner.stop is None or runner.stop is not runner.here:
            return
        runner.goal = runner.stop = None
        runner.is_staying, runner.staying_since, runner.loss = True, now, 0.0
        driver.place, driver.goal = driver.goal, None
        self._traffic.end_trip(body_of(driver))
        driver.arrived()

    def _follow_edits(self) -> None:
        self._timetable.now = float(self.calendar.now)
        self._atlas.refresh()
        self._reviews.after_edit()
        for runner in self._timetable.everyone():
            if runner.goal is not None and runner.stop is None:
                self._order(runner)
        self._reviews.carry_out()

    # Figures.

    def held_up(self, driver: Driver) -> i64:
        runner = self._runners[driver]
        return i64(runner.held_up + self._unbooked_loss(runner) + 0.5)

    def edge_counts(self) -> dict[Edge, EdgeCount]:
        lost = {lane: lane.held_up for lane in self._atlas.lanes.values() if lane.passed > 0 or lane.held_up > 0.0}
        for runner in self._runners.values():
            if runner.loss > 0.0 and runner.losing_on is not None:
                lost[runner.losing_on] = lost.get(runner.losing_on, 0.0) + self._unbooked_loss(runner)
        return {lane.edge: EdgeCount(lane.passed, i64(micros + 0.5)) for lane, micros in lost.items()}

    def cautions(self) -> list[str]:
        cut_off = [runner.describe() for runner in self._timetable.everyone() if self._is_cut_off(runner)]
        return closure_warning(cut_off) or self._reviews.cautions()

    def _unbooked_loss(self, runner: PlannedVehicle) -> float:
        return runner.loss * max(float(self.calendar.now) - runner.time, 0.0)
