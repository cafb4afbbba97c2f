"""What traffic control keeps: each vehicle's plan, and the order in which vehicles may have each node.

A plan is a chain of turns, one for each node on the way. Vehicles keep to the order of the turns at each node,
and not to their times. The times only prove that the orders fit together: as long as some timetable meets them all,
no delay can close a circle of vehicles that wait for each other. Times are in microseconds.

A closure is only one more delay, so a plan that cannot be led round it is kept until the lane opens again.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from quaysim.fleets.motion.controller import Driver
from quaysim.kernel.engine.timers import NO_TIMER, NOT_DUE
from quaysim.roads.motion.legs import Place
from quaysim.roads.motion.streets import Edge, Vertex

FOR_EVER: Final = 1e300
# Anything that must take some time takes at least this.
MOMENT: Final = 1.0


class Opening:
    """A free interval at a node, known by what ends it: a turn or, for the last one, the node itself."""

    def __init__(self, enter: float) -> None:
        self.enter = enter
        # The search that last reached it, and at what cost: on the way to the goal, and on the way on from there.
        self.search_there: i64 = 0
        self.cost_there = 0.0
        self.search_on: i64 = 0
        self.cost_on = 0.0


@final
class TrafficNode(Opening):
    def __init__(self, vertex: Vertex, place: Place, index: i64) -> None:
        super().__init__(FOR_EVER)
        self.first: Turn | None = None
        self.last: Turn | None = None
        # Where the lanes from it begin and end in the graph's arrays.
        self.first_lane: i64 = 0
        self.end_of_lanes: i64 = 0
        self.lanes_in: list[Lane] = []
        # The lanes from it that are no mere way into a dead end.
        self.ways_on: i64 = 0
        # By index, how far each node is from this one. Empty until it has been a goal on a small graph.
        self.distances_to = vec[float]()
        self.index: Final = index
        self.vertex = vertex
        self.place = place
        self.turns: i64 = 0
        # The vehicles that stand waiting for it.
        self.waiting: i64 = 0
        # Nodes that can all reach each other have the same region. It is negative if there is no way back here.
        self.region: i64 = 0
        self.is_parking = False
        # How long vehicles have stayed here of late, or a negative number.
        self.usual_stay = -1.0
        # The number of ways that are being cleared across it.
        self.wanted: i64 = 0

    def insert(self, turn: Turn, opening: Opening) -> None:
        following = opening if isinstance(opening, Turn) else None
        previous = self.last if following is None else following.previous
        turn.previous, turn.following = previous, following
        self._join(previous, turn)
        self._join(turn, following)
        self.turns += 1

    def remove(self, turn: Turn) -> None:
        self._join(turn.previous, turn.following)
        turn.previous = turn.following = turn.before = None
        turn.is_over = True
        self.turns -= 1

    def _join(self, previous: Turn | None, following: Turn | None) -> None:
        if previous is None:
            self.first = following
        else:
            previous.following = following
        if following is None:
            self.last = previous
        else:
            following.previous = previous


@final
class Lane:
    """An edge. Vehicles that use it, in either direction, have the same order at both its ends."""

    def __init__(self, start: TrafficNode, end: TrafficNode, edge: Edge) -> None:
        self.end: Final = end
        self.length = 0.0
        # In distance per microsecond.
        self.limit = 0.0
        # How many vehicles can stand inside and hold neither end. With no room, they wait on the node before it.
        self.room: i64 = 0
        # The offset at which a vehicle lets go of the start, and the one past which it needs the end.
        self.clear = 0.0
        self.gate = 0.0
        # The vehicles in it, or in its reverse, that have no plan yet. Nobody else can plan to use it then.
        self.adrift: i64 = 0
        # As its edge says, which would be one more object to fetch.
        self.is_closed = False
        self.reverse: Lane | None = None
        self.hindmost: PlannedVehicle | None = None
        self.start: Final = start
        self.edge = edge
        self.passed: i64 = 0
        self.held_up = 0.0


@final
class Turn(Opening):
    """A vehicle's turn at a node. Once it has the node, `enter` is a negative number that keeps the order of turns."""

    def __init__(self, vehicle: PlannedVehicle, node: TrafficNode) -> None:
        super().__init__(0.0)
        self.vehicle = vehicle
        self.node = node
        # By which it comes.
        self.lane: Lane | None = None
        # When it can drive on from the node, and when it lets go. A plan's last turn is for ever.
        self.ready = 0.0
        self.leave = FOR_EVER
        self.is_over = False
        # Its neighbours in the plan, and in the order at the node.
        self.before: Turn | None = None
        self.onward: Turn | None = None
        self.previous: Turn | None = None
        self.following: Turn | None = None
        # For `TurnTimes`: the revisions in which `enter` and `leave` were set, and who is waiting to know.
        self.entered: i64 = 0
        self.left: i64 = 0
        self.room_for: PlannedVehicle | None = None
        self.dependant: PlannedVehicle | None = None

    def is_granted(self) -> bool:
        return self.enter < 0.0


@final
class Turns:
    """Hands out turns that have been used before, as new ones would keep the garbage collector busy."""

    def __init__(self) -> None:
        # They are chained by `following`.
        self._spare: Turn | None = None

    def new(self, vehicle: PlannedVehicle, node: TrafficNode) -> Turn:
        turn = self._spare
        if turn is None:
            return Turn(vehicle, node)
        self._spare = turn.following
        turn.vehicle, turn.node, turn.leave, turn.is_over = vehicle, node, FOR_EVER, False
        return turn

    def take_back(self, turn: Turn) -> None:
        """It is in no plan and no order any more."""
        turn.following, self._spare = self._spare, turn


@final
class PlannedVehicle:
    """A vehicle's plan and motion."""

    def __init__(self, driver: Driver, speed: float, home: TrafficNode | None) -> None:
        self.driver: Final = driver
        # In distance per microsecond.
        self.speed = speed
        self.row: i64 = -1
        self.home: Final = home
        # Where it is to come on to the road, until it has.
        self.origin: TrafficNode | None = None
        self.goal: TrafficNode | None = None

        # The turn of the node that it is on or has last passed, the one at its goal, and the last of its plan.
        self.here: Turn | None = None
        self.stop: Turn | None = None
        self.last: Turn | None = None
        # Its plan ends with leaving the road.
        self.is_leaving = False
        self.is_adrift = False
        # It has orders that are yet to be planned.
        self.is_unplanned = False
        self.is_replanned = False
        # A vehicle that is not under control has found it idle where it stands.
        self.is_in_the_way = False
        # Others are being moved for its sake, so it must not be moved for theirs.
        self.is_pinned = False
        self.cursor: Turn | None = None
        self.revision: i64 = 0

        self.is_staying = False
        self.staying_since = 0.0
        self.is_halted = False
        self.halted_since = 0.0

        # At `time` it was at `offset` along `lane`. It reaches `target` at `reach`, when its timer fires.
        self.lane: Lane | None = None
        self.time = 0.0
        self.offset = 0.0
        self.velocity = 0.0
        self.target = 0.0
        self.reach = 0.0
        self.timer: i64 = NO_TIMER
        self.ahead: PlannedVehicle | None = None
        self.behind: PlannedVehicle | None = None
        # The length of the lanes that it has completed, and its time in motion.
        self.distance = 0.0
        self.driving = 0.0
        # The share of its time that it is losing at present, where, and the time that it has lost.
        self.loss = 0.0
        self.losing_on: Lane | None = None
        self.held_up = 0.0

        # The turn that it stands waiting for, since when, and whose turn it is there.
        self.awaited: Turn | None = None
        self.waiting_since = 0.0
        self.obstacle: Turn | None = None
        # When its plan is next looked at, when it last was, and how often in this wait.
        self.review_timer: i64 = NO_TIMER
        self.reviewed: i64 = NOT_DUE
        self.reviews: i64 = 0
        # The closed lane that it has come to stand before.
        self.closure: Lane | None = None

    def pace_on(self, lane: Lane) -> float:
        return self.speed if self.speed < lane.limit else lane.limit

    def offset_at(self, time: float) -> float:
        if self.velocity == 0.0 or time <= self.time:
            return self.offset
        return min(self.offset + self.velocity * (time - self.time), self.target)

    def distance_at(self, time: float) -> float:
        return self.distance + self.offset_at(time)

    def driving_at(self, time: float) -> i64:
        return i64(self.driving + (max(time - self.time, 0.0) if self.velocity > 0.0 else 0.0) + 0.5)

    def foremost(self) -> Turn | None:
        """The last of its turns that has been granted, which is where a new plan can begin."""
        here = self.here
        if here is None or not here.is_granted():
            return None
        onward = here.onward
        return onward if onward is not None and onward.is_granted() else here

    def is_at_closure(self) -> bool:
        """Whether it stands on a node from which its plan leads into a closed lane."""
        onward = None if self.here is None or self.lane is not None else self.here.onward
        return onward is not None and onward.lane is not None and onward.lane.is_closed

    def is_open(self) -> bool:
        """Whether its plan enters no closed lane."""
        turn = self.here
        if turn is not None and self.lane is not None:
            turn = turn.onward
        while turn is not None and turn.onward is not None:
            turn = turn.onward
            if turn.lane is not None and turn.lane.edge.is_removed:
                return False
        return True

    def cut_after(self, kept: Turn | None, spare: Turns | None = None) -> None:
        """Give up the turns after this one, or all. Those that nobody will ask for again go to `spare`."""
        turn = self.here if kept is None else kept.onward
        while turn is not None:
            onward, turn.onward = turn.onward, None
            turn.node.remove(turn)
            if turn is self.stop:
                self.stop = None
            if spare is not None and turn is not self.awaited:
                spare.take_back(turn)
            turn = onward
        self.last, self.is_leaving, self.is_replanned = kept, False, True
        if kept is None:
            self.here = None
        else:
            kept.onward, kept.leave = None, FOR_EVER

    def set_adrift(self, is_adrift: bool) -> None:
        lane = self.lane
        if lane is not None and is_adrift != self.is_adrift:
            self.is_adrift = is_adrift
            lane.adrift += 1 if is_adrift else -1
            if lane.reverse is not None:
                lane.reverse.adrift += 1 if is_adrift else -1

    def describe(self) -> str:
        lane, here, name = self.lane, self.here, repr(self.driver.entity)
        if self.origin is not None:
            return f"{name} before node {self.origin.vertex.id!r}"
        if lane is not None:
            return f"{name} on the edge {lane.start.vertex.id!r} -> {lane.end.vertex.id!r}"
        assert here is not None
        return f"{name} at node {here.node.vertex.id!r}"


@final
class VehicleStack:
    """A list would free its memory each time that it is emptied."""

    def __init__(self) -> None:
        self.size: i64 = 0
        self._vehicles = vec[PlannedVehicle]()

    def push(self, vehicle: PlannedVehicle) -> None:
        if self.size == len(self._vehicles):
            self._vehicles = append(self._vehicles, vehicle)
        else:
            self._vehicles[self.size] = vehicle
        self.size += 1

    def pop(self) -> PlannedVehicle:
        self.size -= 1
        return self._vehicles[self.size]
