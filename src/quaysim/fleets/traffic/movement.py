"""Driving along the plans. A vehicle goes on as soon as its turn has come, at a steady speed between two events."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.fleets.traffic.graph import ReservationGraph
from quaysim.fleets.traffic.plans import MOMENT, Lane, PlannedVehicle, TrafficNode, Turn, VehicleStack
from quaysim.fleets.traffic.turn_times import TurnTimes
from quaysim.kernel.engine.calendar import ENDING, Handler
from quaysim.kernel.time.units import END_OF_TIME
from quaysim.roads.motion.bodies import Body
from quaysim.roads.motion.streets import Vertex
from quaysim.roads.motion.traffic import Control, Traffic

_STRANGERS_MOVED: Final[i64] = 0
_FIRST_RANK: Final = -9e15
# As shares of the gap. The errors of a whole queue must not keep its last vehicle from clearing the node behind.
_CLOSE_UP: Final = 1e-10
_AS_GOOD_AS_CLEAR: Final = 1e-6


@final
class PlannedMovement(Control):
    def __init__(self, graph: ReservationGraph, times: TurnTimes, traffic: Traffic, owner: Handler) -> None:
        super().__init__()
        self._graph: Final = graph
        self._times: Final = times
        self._traffic: Final = traffic
        self._calendar: Final = traffic.calendar
        self._gap: Final = graph.gap
        self.by_body: Final[dict[Body, PlannedVehicle]] = {}
        # The owner catches up with those that have been given their first node, have arrived, have to wait, or
        # stand idle in a stranger's way.
        self._owner: Final = owner
        self.entering: Final[list[PlannedVehicle]] = []
        self.arriving: Final[list[PlannedVehicle]] = []
        self.waiting: Final[list[PlannedVehicle]] = []
        self.in_the_way: Final[list[PlannedVehicle]] = []
        # Those that wait for a vehicle that is not under control.
        self.behind_strangers: dict[PlannedVehicle, Body] = {}
        self._nudged: Final = VehicleStack()
        self._rank = _FIRST_RANK
        self.has_edits = False

    def nudge(self, vehicle: PlannedVehicle) -> None:
        """Have `carry_on` look at what it can do."""
        self._nudged.push(vehicle)

    def carry_on(self, time: float) -> None:
        nudged = self._nudged
        while nudged.size > 0:
            vehicle = nudged.pop()
            self.book(vehicle, time)
            self._drive(vehicle)

    def fire(self, token: i64) -> None:
        if token == _STRANGERS_MOVED:
            for waiting in self.behind_strangers:
                self._nudged.push(waiting)
            self.carry_on(float(self._calendar.now))
            return
        vehicle = self._times.vehicles[token - 1]
        assert vehicle is not None
        self.book(vehicle, vehicle.reach)
        vehicle.offset = vehicle.target
        time = vehicle.time
        self._drive(vehicle)
        self.carry_on(time)

    def book(self, vehicle: PlannedVehicle, time: float) -> None:
        """Settle what it has done up to a time."""
        passed = time - vehicle.time
        if passed > 0.0:
            if vehicle.velocity > 0.0:
                vehicle.offset = vehicle.offset_at(time)
                vehicle.driving += passed
            if vehicle.loss > 0.0:
                vehicle.held_up += passed * vehicle.loss
                if vehicle.losing_on is not None:
                    vehicle.losing_on.held_up += passed * vehicle.loss
            vehicle.time = time

    def grant(self, turn: Turn) -> None:
        self._rank += 1.0
        turn.enter = self._rank

    def let_go(self, turn: Turn) -> None:
        node = turn.node
        if turn.before is not None:
            self._times.turns.take_back(turn.before)
        node.remove(turn)
        other = node.first if node.waiting > 0 else None
        while other is not None:
            if other.vehicle.awaited is other:
                self._nudged.push(other.vehicle)
            other = other.following

    def free_if_cleared(self, node: TrafficNode, time: float) -> None:
        """While nobody waits for a node, no event marks the moment at which a vehicle has cleared it."""
        first = node.first
        if first is not None and self._has_cleared(first, time):
            self.let_go(first)

    def _has_cleared(self, turn: Turn, time: float) -> bool:
        vehicle = turn.vehicle
        lane = vehicle.lane
        if lane is None or turn is not vehicle.here or vehicle.target <= lane.clear:
            return False
        return vehicle.offset_at(time) >= lane.clear - _AS_GOOD_AS_CLEAR * self._gap

    def _watch_for_clearing(self, node: TrafficNode) -> None:
        first = node.first
        if first is not None and first is first.vehicle.here:
            lane = first.vehicle.lane
            if lane is not None and first.vehicle.target > lane.clear:
                self._nudged.push(first.vehicle)

    def _drive(self, vehicle: PlannedVehicle) -> None:
        velocity, awaited = vehicle.velocity, vehicle.awaited
        if vehicle.loss < 1.0:
            vehicle.waiting_since = vehicle.time
        if awaited is None:
            vehicle.obstacle = None
        else:
            awaited.node.waiting -= 1
            vehicle.awaited = None
            if self.behind_strangers:
                self.behind_strangers.pop(vehicle, None)
        if vehicle.is_halted and vehicle.here is not None:
            self.free_if_cleared(vehicle.here.node, vehicle.time)
        lane = None if vehicle.is_halted else self._pass_marks(vehicle)
        if lane is None:
            vehicle.velocity = 0.0
            self._calendar.cancel(vehicle.timer)
            vehicle.loss = 0.0 if vehicle.goal is None or vehicle.is_halted else 1.0
            vehicle.losing_on = (
                vehicle.lane if vehicle.here is None or vehicle.here.onward is None else vehicle.here.onward.lane
            )
        else:
            self._aim(vehicle, lane)
        if vehicle.awaited is None and not vehicle.is_at_closure():
            self._calendar.cancel(vehicle.review_timer)
        if vehicle.behind is not None and vehicle.velocity != velocity:
            self._nudged.push(vehicle.behind)

    def _pass_marks(self, vehicle: PlannedVehicle) -> Lane | None:
        """Do what is due where it is. Gives the lane that it can drive along, if any."""
        while True:
            here, lane = vehicle.here, vehicle.lane
            if here is None:
                return None
            onward = here.onward
            if lane is None:
                lane = self._set_out(vehicle, here)
            if lane is None or onward is None:
                return None
            if not here.is_over and vehicle.offset >= lane.clear - _AS_GOOD_AS_CLEAR * self._gap:
                self.let_go(here)
            if not onward.is_granted() and vehicle.offset >= lane.gate and not self._take(vehicle, onward):
                return None
            if vehicle.offset < lane.length:
                return lane
            self._leave_lane(vehicle, lane)
            vehicle.here, here.onward = onward, None

    def _set_out(self, vehicle: PlannedVehicle, here: Turn) -> Lane | None:
        if vehicle.origin is not None:
            if not here.is_granted() and self._take(vehicle, here):
                self._report(vehicle, self.entering)
            return None
        if here is vehicle.stop:
            self._report(vehicle, self.arriving)
            return None
        onward = here.onward
        if onward is None or vehicle.is_staying or vehicle.is_unplanned:
            vehicle.driver.place = here.node.place
            return None
        lane = onward.lane
        assert lane is not None
        if lane.is_closed:
            self._report(vehicle, self.waiting)
            return None
        vehicle.closure = None
        if self._traffic.has_strangers() and self._is_held_by(self._traffic.stranger_along(lane.edge), onward):
            return None
        if lane.room == 0 and not self._take(vehicle, onward):
            return None
        vehicle.lane, vehicle.ahead = lane, lane.hindmost
        if lane.hindmost is not None:
            lane.hindmost.behind = vehicle
        lane.hindmost = vehicle
        vehicle.is_in_the_way = False
        if vehicle.driver.place is not None:
            vehicle.driver.set_out()
            vehicle.driver.place = None
        return lane

    def _leave_lane(self, vehicle: PlannedVehicle, lane: Lane) -> None:
        behind = vehicle.behind
        if behind is None:
            lane.hindmost = None
        else:
            behind.ahead = vehicle.behind = None
            self._nudged.push(behind)
        vehicle.lane, vehicle.offset = None, 0.0
        vehicle.distance += lane.length
        lane.passed += 1

    def _take(self, vehicle: PlannedVehicle, turn: Turn) -> bool:
        if turn.previous is not None:
            self.free_if_cleared(turn.node, vehicle.time)
        if turn.previous is not None:
            self._wait_for(turn)
            return False
        if self._traffic.has_strangers() and self._is_held_by(self._traffic.holders.get(turn.node.vertex), turn):
            return False
        if (vehicle.time - turn.enter) * vehicle.speed > self._gap / 4.0:
            self._times.is_stale = True
        self.grant(turn)
        return True

    def _is_held_by(self, stranger: Body | None, turn: Turn) -> bool:
        if stranger is not None:
            self.behind_strangers[turn.vehicle] = stranger
            self._wait_for(turn)
        return stranger is not None

    def _wait_for(self, turn: Turn) -> None:
        turn.vehicle.awaited = turn
        turn.node.waiting += 1
        self._watch_for_clearing(turn.node)
        self._report(turn.vehicle, self.waiting)

    def _report(self, vehicle: PlannedVehicle, among: list[PlannedVehicle]) -> None:
        among.append(vehicle)
        self._calendar.defer(self._owner)

    def _aim(self, vehicle: PlannedVehicle, lane: Lane) -> None:
        """Set its speed, and the next offset at which something happens."""
        here, ahead, offset = vehicle.here, vehicle.ahead, vehicle.offset
        assert here is not None
        pace = velocity = vehicle.pace_on(lane)
        is_clearing = not here.is_over and (lane.room > 0 or here.node.waiting > 0 or self._traffic.has_strangers())
        target = lane.clear if is_clearing else lane.gate if offset < lane.gate else lane.length
        if ahead is not None and ahead.velocity < pace:
            limit = ahead.offset_at(vehicle.time) - self._gap
            if limit - offset <= (pace * MOMENT if ahead.velocity > 0.0 else _CLOSE_UP * self._gap):
                velocity = ahead.velocity
            else:
                target = min(target, limit + (limit - offset) * ahead.velocity / (pace - ahead.velocity))
        vehicle.velocity, vehicle.target = velocity, target
        vehicle.loss = 0.0 if vehicle.goal is None or velocity == pace else 1.0 - velocity / pace
        if vehicle.loss > 0.0:
            vehicle.losing_on = lane
        vehicle.reach = vehicle.time + (target - offset) / velocity if velocity > 0.0 else float(END_OF_TIME)
        if vehicle.reach >= float(END_OF_TIME):
            self._calendar.cancel(vehicle.timer)
            return
        due = max(i64(vehicle.reach + 0.5), self._calendar.now)
        if due != self._calendar.timers.due(vehicle.timer):
            self._calendar.cancel(vehicle.timer)
            vehicle.timer = self._calendar.set_timer(due, ENDING, self.address, vehicle.row + 1)

    def blocker_of(self, vehicle: PlannedVehicle) -> Body | None:
        """The vehicle that it stands waiting for."""
        awaited = vehicle.awaited
        if vehicle in self.behind_strangers:
            return self.behind_strangers[vehicle]
        if awaited is not None and awaited.node.first is not None:
            return awaited.node.first.vehicle.driver.body
        is_queuing = vehicle.velocity == 0.0 and not vehicle.is_halted
        return vehicle.ahead.driver.body if is_queuing and vehicle.ahead is not None else None

    # For the road model.

    def sync(self, body: Body) -> None:
        vehicle = self.by_body.get(body)
        here = None if vehicle is None else vehicle.here
        if vehicle is None or here is None:
            return
        now, lane = float(self._calendar.now), vehicle.lane
        offset = vehicle.offset_at(now)
        if lane is None or offset <= 0.0:
            self._traffic.show(body, here.node.vertex, None, 0.0)
        elif offset >= lane.length:
            self._traffic.show(body, lane.end.vertex, None, 0.0)
        else:
            self._traffic.show(body, lane.start.vertex, lane.edge, offset)
        body.distance, body.driving = vehicle.distance_at(now), vehicle.driving_at(now)
        body.blocker = self.blocker_of(vehicle)
        body.route = None if body.blocker is None or vehicle.losing_on is None else [vehicle.losing_on.edge]

    def holder(self, vertex: Vertex) -> Body | None:
        node = self._graph.nodes.get(vertex.id)
        first = None if node is None else node.first
        if first is None or not first.is_granted() or self._has_cleared(first, float(self._calendar.now)):
            return None
        return first.vehicle.driver.body

    def hindmost(self, start: Vertex, end: Vertex) -> Body | None:
        a, b = self._graph.nodes.get(start.id), self._graph.nodes.get(end.id)
        lane = None if a is None or b is None else self._graph.lanes.get((a, b))
        return None if lane is None or lane.hindmost is None else lane.hindmost.driver.body

    def blocks_stranger(self, body: Body) -> None:
        self.sync(body)
        vehicle = self.by_body[body]
        if vehicle.goal is None and vehicle.here is vehicle.last and not (vehicle.is_staying or vehicle.is_in_the_way):
            vehicle.is_in_the_way = True
            self._report(vehicle, self.in_the_way)

    def strangers_moved(self) -> None:
        if self.behind_strangers:
            self._calendar.schedule(self._traffic.ticker.present(), ENDING, self.address, _STRANGERS_MOVED)

    def prepare_edit(self) -> None:
        self.has_edits = True
        self._calendar.defer(self._owner)
