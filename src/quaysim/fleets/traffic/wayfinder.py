"""Safe-interval path planning: the soonest way through the openings that the other plans leave."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.fleets.traffic.frontier import NONE, Frontier, Step
from quaysim.fleets.traffic.graph import ReservationGraph
from quaysim.fleets.traffic.plans import FOR_EVER, MOMENT, Lane, Opening, PlannedVehicle, TrafficNode, Turn
from quaysim.fleets.traffic.turn_times import TurnTimes
from quaysim.roads.motion.traffic import Traffic

# Where a plan may end: at any node that can be had for ever, at a parking place, at its goal, or off the road.
ANYWHERE: Final[i64] = 0
PARKED: Final[i64] = 1
AT_GOAL: Final[i64] = 2
OFF_THE_ROAD: Final[i64] = 3

# On a large graph, a way may take up to `_HASTE` times as long as the best, which saves most of the search.
_HASTE: Final = 1.2
_TIE_BREAK: Final = 1.0 + 1e-9
# For rounding. It is well under a `MOMENT`, so it lets no circle of waits through.
_SLACK: Final = 0.25
# A vehicle would rather drive this many gaps further than have another moved.
_GAPS_PER_MOVE: Final = 4.0
# One that is being moved should not meet the vehicle that it makes room for, so that one's lanes cost it more.
_IN_THE_WAY: Final = 2.0
_AHEAD_OF_ALL: Final = -1e15


@final
class Wayfinder:
    def __init__(self, graph: ReservationGraph, times: TurnTimes, traffic: Traffic) -> None:
        self._graph: Final = graph
        self._times: Final = times
        self._traffic: Final = traffic
        self._frontier: Final = Frontier()
        # Nodes on which nobody but the `reserved_for` may come to rest.
        self.reserved: set[TrafficNode] = set()
        self.reserved_for: PlannedVehicle | None = None
        # Of the search under way.
        self._search: i64 = 0
        self._goal: TrafficNode | None = None
        self._may_move_others = False
        self._has_strangers = False
        self._time_per_distance = 0.0
        self._goal_opens = 0.0
        self._pull = 0.0
        # Of the lane in hand: between which turns at its end the vehicle must come, and how its room limits it.
        self._after = 0.0
        self._before = 0.0
        self._room_from = 0.0
        self._enter_by = 0.0

    def find(
        self, vehicle: PlannedVehicle, base: Turn | None, goal: TrafficNode | None, ending: i64, may_move_others: bool
    ) -> list[Step]:
        """The steps from one of the vehicle's turns, or from off the road, by its goal to an ending. Empty if none.

        Its own turns are no obstacle. The steps are good until the next search.
        """
        frontier = self._frontier
        self._begin(vehicle, base, goal, may_move_others)
        first = vehicle.origin if base is None else base.node
        assert first is not None
        region = first.region if goal is None else goal.region
        while frontier.size > 0:
            step = frontier.pop()
            opening, node = step.opening, step.node
            if step.ready + step.penalty > (opening.cost_on if step.is_past_goal else opening.cost_there):
                continue
            if node is goal and not step.is_past_goal and (ending != AT_GOAL or opening is node):
                step.is_stop = step.is_past_goal = True
                if ending == OFF_THE_ROAD or opening is node:
                    return frontier.way_to(step)
            elif step.is_past_goal and opening is node and self._may_rest(vehicle, node, ending, region):
                return frontier.way_to(step)
            if goal is None or step.is_past_goal or step.tried != NONE or node.end_of_lanes - node.first_lane < 2:
                for place in range(node.first_lane, node.end_of_lanes):
                    if place != step.tried:
                        self._try_lane(vehicle, step, place)
            else:
                self._try_best_lane(vehicle, step, goal)
        return []

    def _try_best_lane(self, vehicle: PlannedVehicle, step: Step, goal: TrafficNode) -> None:
        """The other lanes are seldom needed, so the step comes up a second time for them."""
        graph, cost = self._graph, step.ready + step.penalty
        least = second = FOR_EVER
        for place in range(step.node.first_lane, step.node.end_of_lanes):
            left = graph.least_distance_from(graph.ends[place], goal)
            key = self._key(cost + graph.lengths[place] / vehicle.speed + MOMENT, left)
            if key < least or step.tried == NONE:
                step.tried, least, second = place, key, least
            elif key < second:
                second = key
        self._try_lane(vehicle, step, step.tried)
        self._frontier.push(second, step.index)

    def _try_lane(self, vehicle: PlannedVehicle, step: Step, place: i64) -> None:
        lane = self._graph.open_lanes[place]
        if lane.adrift == 0:
            self._cross(vehicle, step, lane, False)

    def _key(self, cost: float, distance_left: float) -> float:
        to_go = distance_left * self._time_per_distance
        # While the goal is taken, all ways are as good, so it follows the most direct.
        return max(cost - self._times.now + to_go, self._goal_opens + to_go * self._pull)

    def is_taken_until(self, vehicle: PlannedVehicle, base: Turn, goal: TrafficNode, time: float) -> bool:
        """Whether others have the goal from before the vehicle could be there until after this time."""
        start = vehicle.lane.end if vehicle.lane is not None and base is vehicle.here else base.node
        soonest = self._times.now + self._graph.least_distance(start, goal) / vehicle.speed
        return base.node is not goal and self._first_opening(vehicle, goal, soonest) > max(soonest, time)

    def _begin(
        self, vehicle: PlannedVehicle, base: Turn | None, goal: TrafficNode | None, may_move_others: bool
    ) -> None:
        graph, times, lane = self._graph, self._times, vehicle.lane
        self._search += 1
        self._frontier.clear()
        self._goal, self._may_move_others = goal, may_move_others
        self._has_strangers = self._traffic.has_strangers()
        top_speed = min(vehicle.speed, graph.top_speed) if graph.top_speed > 0.0 else vehicle.speed
        self._time_per_distance = (_TIE_BREAK if graph.is_small else _HASTE) / top_speed
        self._pull = 1.0 - 1.0 / (_TIE_BREAK if graph.is_small else _HASTE)
        first = vehicle.origin if base is None else base.node
        assert first is not None
        self._goal_opens = 0.0
        if goal is not None and goal.first is not None:
            self._goal_opens = self._least_cost_at(vehicle, first, goal, top_speed)
        if base is None:
            self._after, self._before, self._enter_by = -FOR_EVER, FOR_EVER, FOR_EVER
            self._offer_openings(vehicle, None, None, first, times.now, 0.0, 0.0, FOR_EVER)
            return
        following = base.following
        while following is not None and following.vehicle is vehicle:
            following = following.following
        step = self._frontier.add(0.0, first)
        step.parent, step.lane, step.blocker, step.penalty = -1, None, None, 0.0
        step.opening = first if following is None else following
        step.enter = base.enter
        step.ready = times.ready_at_end(vehicle) if base is vehicle.last else times.reaches(base)
        step.is_stop, step.is_past_goal = False, goal is None
        if lane is not None and base is vehicle.here:  # it has to go on along its lane
            self._frontier.pop()
            self._cross(vehicle, step, lane, base.is_over)
        else:
            self._is_best(step.opening, step.is_past_goal, step.ready)

    def _least_cost_at(self, vehicle: PlannedVehicle, start: TrafficNode, goal: TrafficNode, speed: float) -> float:
        """The key of the first opening at the goal that the vehicle might be in time for, and that is long enough."""
        graph, times = self._graph, self._times
        approach = FOR_EVER if goal.lanes_in else 0.0
        for lane in goal.lanes_in:
            approach = min(approach, lane.length - lane.gate)
        approach /= speed
        time, penalty = times.now + graph.least_distance(start, goal) / speed - approach, 0.0
        turn = goal.first
        while turn is not None and turn.enter < time + approach + MOMENT:
            if turn.vehicle is not vehicle and turn.leave < FOR_EVER:
                time = max(time, turn.leave)
            elif turn.vehicle is not vehicle:
                time, penalty = max(time, self._moved_by(turn.vehicle)), _GAPS_PER_MOVE * graph.gap / vehicle.speed
            turn = turn.following
        return time + approach + penalty - times.now

    def _first_opening(self, vehicle: PlannedVehicle, goal: TrafficNode, time: float) -> float:
        turn = goal.first
        while turn is not None and turn.enter <= time + MOMENT:
            if turn.vehicle is not vehicle:
                time = max(time, turn.leave if turn.leave < FOR_EVER else self._moved_by(turn.vehicle))
            turn = turn.following
        return time

    def _may_rest(self, vehicle: PlannedVehicle, node: TrafficNode, ending: i64, region: i64) -> bool:
        if node.wanted > 0 or (ending == PARKED and not node.is_parking):
            return False
        if vehicle is not self.reserved_for and node in self.reserved:
            return False
        # It must be able to come back, if it can at all.
        return vehicle.is_adrift or node.region == region or (region < 0 and (node.region >= 0 or vehicle.home is None))

    def _cross(self, vehicle: PlannedVehicle, step: Step, lane: Lane, has_let_go: bool) -> None:
        end = lane.end
        self._after, self._before, self._room_from, self._enter_by = -FOR_EVER, FOR_EVER, 0.0, FOR_EVER
        if (end.first is not None or lane.room > 0) and not self._fit_into(vehicle, lane, step.enter):
            return
        pace = vehicle.pace_on(lane)
        clearing = max(lane.clear / pace, MOMENT)
        approach = max((lane.length - lane.gate) / pace, MOMENT)
        if lane.room == 0:
            self._enter_by = step.opening.enter - clearing
            self._offer_openings(vehicle, step, lane, end, step.ready, approach, clearing, FOR_EVER)
            return
        cleared = step.ready + clearing
        if not has_let_go:
            cleared = max(cleared, self._room_from)
            if cleared > step.opening.enter + _SLACK:
                return
        self._offer_openings(
            vehicle, step, lane, end, cleared + (lane.gate - lane.clear) / pace, approach, 0.0, cleared
        )

    def _fit_into(self, vehicle: PlannedVehicle, lane: Lane, entered: float) -> bool:
        """Note what it means at the lane's end to have `entered` its start then. False if that cannot be."""
        ahead: i64 = 0
        behind: i64 = 0
        reverse = lane.reverse
        if lane.room > 0 and reverse is not None and reverse.hindmost is not None and reverse.hindmost is not vehicle:
            oncoming = reverse.hindmost.here
            if oncoming is not None and oncoming.onward is not None and oncoming.onward.enter > entered:
                return False
        turn = lane.end.first
        while turn is not None:
            if turn.vehicle is not vehicle:
                if turn.lane is lane and turn.before is not None:
                    if self._keep_order(turn, turn.before.enter < entered):
                        ahead += 1
                    else:
                        behind += 1
                if turn.onward is not None and turn.onward.node is lane.start:
                    self._keep_order(turn, turn.onward.enter < entered)
            turn = turn.following
        return not 0 < lane.room <= ahead + behind or self._share_room(vehicle, lane, ahead)

    def _keep_order(self, turn: Turn, is_earlier: bool) -> bool:
        if is_earlier:
            self._after = turn.enter
        elif turn.enter < self._before:
            self._before = turn.enter
        return is_earlier

    def _share_room(self, vehicle: PlannedVehicle, lane: Lane, place: i64) -> bool:
        """Each vehicle needs the one that is `room` places ahead to be leaving. This one takes `place` in the line."""
        line: list[Turn] = []
        turn = lane.end.first
        while turn is not None:
            if turn.lane is lane and turn.vehicle is not vehicle:
                line.append(turn)
            turn = turn.following
        if place >= lane.room:
            self._room_from = line[place - lane.room].enter + MOMENT
        for behind in range(place, min(place + lane.room, len(line))):
            start, head = line[behind].before, behind + 1 - lane.room
            if start is None or start.is_over or head < 0:
                continue
            if head == place:
                self._enter_by = start.leave - MOMENT
            elif line[head].enter + MOMENT > start.leave + _SLACK:
                return False
        return True

    def _offer_openings(
        self,
        vehicle: PlannedVehicle,
        parent: Step | None,
        lane: Lane | None,
        node: TrafficNode,
        earliest: float,
        approach: float,
        clearing: float,
        cleared: float,
    ) -> None:
        """Add a step for each opening that it can get into. It lets go at `cleared`, or `clearing` after it enters."""
        turn = node.first
        blocker: PlannedVehicle | None = None
        while earliest <= self._enter_by + _SLACK:
            while turn is not None and turn.vehicle is vehicle:
                turn = turn.following
            opening: Opening = node if turn is None else turn
            if opening.enter > self._before:
                return
            if opening.enter > self._after and earliest + approach + MOMENT <= opening.enter + _SLACK:
                step = self._add(vehicle, parent, lane, node, opening, earliest + approach, blocker)
                if step is not None:
                    step.enter, step.cleared = earliest, min(cleared, earliest + clearing)
            if turn is None:
                return
            if turn.leave < FOR_EVER:
                earliest = max(earliest, turn.leave)
            else:
                blocker = turn.vehicle
                if not self._may_move_others or blocker.is_pinned or blocker.is_adrift:
                    return
                earliest = max(earliest, self._moved_by(blocker))
            turn = turn.following

    def _moved_by(self, vehicle: PlannedVehicle) -> float:
        return self._times.ready_at_end(vehicle) + self._graph.gap / vehicle.speed

    def _add(
        self,
        vehicle: PlannedVehicle,
        parent: Step | None,
        lane: Lane | None,
        node: TrafficNode,
        opening: Opening,
        ready: float,
        blocker: PlannedVehicle | None,
    ) -> Step | None:
        goal = self._goal
        penalty = 0.0 if parent is None else parent.penalty
        is_past_goal = parent is not None and parent.is_past_goal
        if blocker is not None:
            penalty += _GAPS_PER_MOVE * self._graph.gap / vehicle.speed
        if node.wanted > 0 and lane is not None and lane.start.wanted > 0 and lane.reverse is not None:
            penalty += _IN_THE_WAY * lane.length / vehicle.speed
        if self._has_strangers and lane is not None:
            penalty += self._traffic.obstruction(lane.edge)
        if not self._is_best(opening, is_past_goal, ready + penalty):
            return None
        if is_past_goal or goal is None:
            key = ready - self._times.now + penalty + _AHEAD_OF_ALL
        else:
            key = self._key(ready + penalty, self._graph.least_distance(node, goal))
        step = self._frontier.add(key, node)
        step.parent = -1 if parent is None else parent.index
        step.opening, step.lane, step.ready, step.penalty, step.blocker = opening, lane, ready, penalty, blocker
        step.is_stop, step.is_past_goal = False, is_past_goal
        return step

    def _is_best(self, opening: Opening, is_past_goal: bool, cost: float) -> bool:
        """If no cheaper way into the opening is known, note this one."""
        if is_past_goal:
            if opening.search_on == self._search and opening.cost_on <= cost + _SLACK:
                return False
            opening.search_on, opening.cost_on = self._search, cost
        else:
            if opening.search_there == self._search and opening.cost_there <= cost + _SLACK:
                return False
            opening.search_there, opening.cost_there = self._search, cost
        return True
