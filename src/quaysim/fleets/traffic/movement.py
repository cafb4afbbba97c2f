"""Driving along the plans. A vehicle goes on as soon as its turn has come, at a steady speed between two events."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.fleets.traffic.graph import ReservationGraph
from quaysim.fleets.traffic.plans import MOMENT, NOT_DUE, Lane, PlannedVehicle, Turn
from quaysim.fleets.traffic.turn_times import TurnTimes
from quaysim.kernel.calendar import ENDING, Handler
from quaysim.kernel.units import END_OF_TIME
from quaysim.roads.motion.bodies import Body
from quaysim.roads.motion.streets import Vertex
from quaysim.roads.motion.traffic import Control, Traffic

_STRANGERS_MOVED: Final[i64] = 0
_FIRST_RANK: Final = -9e15
# As shares of the gap. The errors of a whole queue must not keep its last vehicle from clearing the node behind.
_CLOSE_UP: Final = 1e-10
_AS_GOOD_AS_CLEAR: Final = 1e-6


@final
class Movement(Control):
    def __init__(self, atlas: ReservationGraph, timetable: TurnTimes, traffic: Traffic, owner: Handler) -> None:
        super().__init__()
        self._atlas: Final = atlas
        self._timetable: Final = timetable
        self._traffic: Final = traffic
        self._calendar: Final = traffic.calendar
        self._gap: Final = atlas.gap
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
        self._nudged: Final[list[PlannedVehicle]] = []
        self._rank = _FIRST_RANK
        self.has_edits = False

    def nudge(self, runner: PlannedVehicle) -> None:
        """Have `carry_on` look at what it can do."""
        self._nudged.append(runner)

    def carry_on(self, time: float) -> None:
        nudged = self._nudged
        while nudged:
            runner = nudged.pop()
            self.book(runner, time)
            self._drive(runner)

    def fire(self, token: i64) -> None:
        if token == _STRANGERS_MOVED:
            self._nudged.extend(self.behind_strangers)
            self.carry_on(float(self._calendar.now))
            return
        runner = self._timetable.runners[token - 1]
        if runner is None or runner.due != self._calendar.now:
            self._calendar.disregard()
            return
        self.book(runner, runner.reach)
        runner.offset, runner.due = runner.target, NOT_DUE
        time = runner.time
        self._drive(runner)
        self.carry_on(time)

    def book(self, runner: PlannedVehicle, time: float) -> None:
        """Settle what it has done up to a time."""
        passed = time - runner.time
        if passed > 0.0:
            if runner.velocity > 0.0:
                runner.offset = runner.offset_at(time)
                runner.driving += passed
            if runner.loss > 0.0:
                runner.held_up += passed * runner.loss
                if runner.losing_on is not None:
                    runner.losing_on.held_up += passed * runner.loss
            runner.time = time

    def grant(self, turn: Turn) -> None:
        self._rank += 1.0
        turn.enter = self._rank

    def let_go(self, turn: Turn) -> None:
        node = turn.node
        if turn.before is not None:
            self._timetable.turns.take_back(turn.before)
        node.remove(turn)
        other = node.first if node.waiting > 0 else None
        while other is not None:
            if other.runner.awaited is other:
                self._nudged.append(other.runner)
            other = other.following

    def _drive(self, runner: PlannedVehicle) -> None:
        velocity, awaited = runner.velocity, runner.awaited
        if runner.loss < 1.0:
            runner.waiting_since = runner.time
        if awaited is None:
            runner.obstacle = None
        else:
            awaited.node.waiting -= 1
            runner.awaited = None
            self.behind_strangers.pop(runner, None)
        lane = None if runner.is_halted else self._pass_marks(runner)
        if lane is None:
            runner.velocity, runner.due = 0.0, NOT_DUE
            runner.loss = 0.0 if runner.goal is None or runner.is_halted else 1.0
            runner.losing_on = (
                runner.lane if runner.here is None or runner.here.onward is None else runner.here.onward.lane
            )
        else:
            self._aim(runner, lane)
        if runner.behind is not None and runner.velocity != velocity:
            self._nudged.append(runner.behind)

    def _pass_marks(self, runner: PlannedVehicle) -> Lane | None:
        """Do what is due where it is. Gives the lane that it can drive along, if any."""
        while True:
            here, lane = runner.here, runner.lane
            if here is None:
                return None
            onward = here.onward
            if lane is None:
                lane = self._set_out(runner, here)
            if lane is None or onward is None:
                return None
            if not here.is_over and runner.offset >= lane.clear - _AS_GOOD_AS_CLEAR * self._gap:
                self.let_go(here)
            if not onward.is_granted() and runner.offset >= lane.gate and not self._take(runner, onward):
                return None
            if runner.offset < lane.length:
                return lane
            self._leave_lane(runner, lane)
            runner.here, here.onward = onward, None

    def _set_out(self, runner: PlannedVehicle, here: Turn) -> Lane | None:
        if runner.origin is not None:
            if not here.is_granted() and self._take(runner, here):
                self._report(runner, self.entering)
            return None
        if here is runner.stop:
            self._report(runner, self.arriving)
            return None
        onward = here.onward
        if onward is None or runner.is_staying or runner.is_unplanned:
            runner.driver.place = self._traffic.node_place(here.node.vertex)
            return None
        lane = onward.lane
        assert lane is not None
        if self._traffic.has_strangers() and self._is_held_by(self._traffic.stranger_along(lane.edge), onward):
            return None
        if lane.room == 0 and not self._take(runner, onward):
            return None
        runner.lane, runner.ahead = lane, lane.hindmost
        if lane.hindmost is not None:
            lane.hindmost.behind = runner
        lane.hindmost = runner
        runner.driver.place, runner.is_in_the_way = None, False
        return lane

    def _leave_lane(self, runner: PlannedVehicle, lane: Lane) -> None:
        behind = runner.behind
        if behind is None:
            lane.hindmost = None
        else:
            behind.ahead = runner.behind = None
            self._nudged.append(behind)
        runner.lane, runner.offset = None, 0.0
        runner.distance += lane.length
        lane.passed += 1

    def _take(self, runner: PlannedVehicle, turn: Turn) -> bool:
        if turn.previous is not None:
            self._wait_for(turn)
            return False
        if self._traffic.has_strangers() and self._is_held_by(self._traffic.holders.get(turn.node.vertex), turn):
            return False
        if (runner.time - turn.enter) * runner.speed > self._gap / 4.0:
            self._timetable.is_stale = True
        self.grant(turn)
        return True

    def _is_held_by(self, stranger: Body | None, turn: Turn) -> bool:
        if stranger is not None:
            self.behind_strangers[turn.runner] = stranger
            self._wait_for(turn)
        return stranger is not None

    def _wait_for(self, turn: Turn) -> None:
        turn.runner.awaited = turn
        turn.node.waiting += 1
        self._report(turn.runner, self.waiting)

    def _report(self, runner: PlannedVehicle, among: list[PlannedVehicle]) -> None:
        among.append(runner)
        self._calendar.defer(self._owner)

    def _aim(self, runner: PlannedVehicle, lane: Lane) -> None:
        """Set its speed, and the next offset at which something happens."""
        here, ahead, offset = runner.here, runner.ahead, runner.offset
        assert here is not None
        pace = velocity = runner.pace_on(lane)
        target = lane.clear if not here.is_over else lane.gate if offset < lane.gate else lane.length
        if ahead is not None and ahead.velocity < pace:
            limit = ahead.offset_at(runner.time) - self._gap
            if limit - offset <= (pace * MOMENT if ahead.velocity > 0.0 else _CLOSE_UP * self._gap):
                velocity = ahead.velocity
            else:
                target = min(target, limit + (limit - offset) * ahead.velocity / (pace - ahead.velocity))
        runner.velocity, runner.target = velocity, target
        runner.loss = 0.0 if runner.goal is None or velocity == pace else 1.0 - velocity / pace
        if runner.loss > 0.0:
            runner.losing_on = lane
        runner.reach = runner.time + (target - offset) / velocity if velocity > 0.0 else float(END_OF_TIME)
        if runner.reach >= float(END_OF_TIME):
            runner.due = NOT_DUE
            return
        due = max(i64(runner.reach + 0.5), self._calendar.now)
        if due != runner.due:
            runner.due = due
            self._calendar.schedule(due, ENDING, self.address, runner.row + 1)

    def blocker_of(self, runner: PlannedVehicle) -> Body | None:
        """The vehicle that it stands waiting for."""
        awaited = runner.awaited
        if runner in self.behind_strangers:
            return self.behind_strangers[runner]
        if awaited is not None and awaited.node.first is not None:
            return awaited.node.first.runner.driver.body
        is_queuing = runner.velocity == 0.0 and not runner.is_halted
        return runner.ahead.driver.body if is_queuing and runner.ahead is not None else None

    # For the road model.

    def sync(self, body: Body) -> None:
        runner = self.by_body.get(body)
        here = None if runner is None else runner.here
        if runner is None or here is None:
            return
        now, lane = float(self._calendar.now), runner.lane
        offset = runner.offset_at(now)
        if lane is None or offset <= 0.0:
            self._traffic.show(body, here.node.vertex, None, 0.0)
        elif offset >= lane.length:
            self._traffic.show(body, lane.end.vertex, None, 0.0)
        else:
            self._traffic.show(body, lane.start.vertex, lane.edge, offset)
        body.distance = runner.distance + offset
        body.driving = i64(runner.driving + (max(now - runner.time, 0.0) if runner.velocity > 0.0 else 0.0) + 0.5)
        body.blocker = self.blocker_of(runner)
        body.route = None if body.blocker is None or runner.losing_on is None else [runner.losing_on.edge]

    def holder(self, vertex: Vertex) -> Body | None:
        node = self._atlas.nodes.get(vertex.id)
        first = None if node is None else node.first
        return first.runner.driver.body if first is not None and first.is_granted() else None

    def hindmost(self, start: Vertex, end: Vertex) -> Body | None:
        a, b = self._atlas.nodes.get(start.id), self._atlas.nodes.get(end.id)
        lane = None if a is None or b is None else self._atlas.lanes.get((a, b))
        return None if lane is None or lane.hindmost is None else lane.hindmost.driver.body

    def blocks_stranger(self, body: Body) -> None:
        self.sync(body)
        runner = self.by_body[body]
        if runner.goal is None and runner.here is runner.last and not (runner.is_staying or runner.is_in_the_way):
            runner.is_in_the_way = True
            self._report(runner, self.in_the_way)

    def strangers_moved(self) -> None:
        if self.behind_strangers:
            self._calendar.schedule(self._traffic.ticker.present(), ENDING, self.address, _STRANGERS_MOVED)

    def prepare_edit(self) -> None:
        self.has_edits = True
        self._calendar.defer(self._owner)
