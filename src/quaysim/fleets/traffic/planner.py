"""Giving vehicles their plans, and moving others out of the way.

Every plan ends at a node that the vehicle can keep for ever, or off the road. Whatever happens, the vehicles can
therefore finish their plans and stand still, and from there each can go on alone. That is the planner's last resort.
"""

from typing import Final, final

from mypy_extensions import i64

from quaysim.fleets.traffic.backup import PlanBackup
from quaysim.fleets.traffic.frontier import Step
from quaysim.fleets.traffic.graph import ReservationGraph
from quaysim.fleets.traffic.plans import FOR_EVER, MOMENT, PlannedVehicle, TrafficNode, Turn
from quaysim.fleets.traffic.turn_times import TurnTimes
from quaysim.fleets.traffic.wayfinder import ANYWHERE, AT_GOAL, OFF_THE_ROAD, PARKED, Wayfinder

_LONGEST_CHAIN_OF_MOVES: Final = 100
_MOVES_PER_VEHICLE: Final = 10
_MOST_MOVES_BESIDES: Final = 500
# A vehicle asks those behind it to wait if its way would else take this many times the least, and some gaps more.
_TOLERABLE_DETOUR: Final = 1.25
_TOLERABLE_GAPS: Final = 8.0


@final
class Planner:
    def __init__(self, graph: ReservationGraph, times: TurnTimes, finder: Wayfinder) -> None:
        self._graph: Final = graph
        self._times: Final = times
        self._finder: Final = finder
        # The vehicles that were in the way of the last one to be planned.
        self.in_the_way: Final[dict[PlannedVehicle, None]] = {}
        # The turns at which plans ended before they were made longer for another vehicle's sake.
        self._extended: Final[list[Turn]] = []
        self._moves_left: i64 = 0
        self._depth: i64 = 0

    def plan(self, vehicle: PlannedVehicle) -> bool:
        """Give a vehicle a plan that takes it to its goal. If there is none, all plans stay as they were."""
        goal = vehicle.goal
        assert goal is not None
        self.in_the_way.clear()
        if self.replace(vehicle) or _stop_on_the_way(vehicle, goal):
            return True
        self._times.update()
        if self._attempt(vehicle, vehicle.last, goal, _ending_of(vehicle), FOR_EVER):
            return True
        return (
            self._untangle(vehicle, goal, False) or self._push_on(vehicle, goal) or self._untangle(vehicle, goal, True)
        )

    def replace(self, vehicle: PlannedVehicle) -> bool:
        """Plan afresh from where it is, to its goal or else to any place of rest, ahead of those that wait for it."""
        times, base, goal = self._times, vehicle.foremost(), vehicle.goal
        ending = ANYWHERE if goal is None else _ending_of(vehicle)
        if base is None or (base.following is None and vehicle.behind is None):
            times.update()
        elif goal is None or times.needs_revising():
            times.revise(vehicle)
        else:
            least = self._graph.least_distance(base.node, goal)
            tolerable = (_TOLERABLE_DETOUR * least + _TOLERABLE_GAPS * self._graph.gap) / vehicle.speed
            if self._attempt(vehicle, base, goal, ending, times.now + tolerable):
                return True
            times.revise(vehicle)
        return self._attempt(vehicle, base, goal, ending, FOR_EVER)

    def improve(self, vehicle: PlannedVehicle, must_gain: bool) -> None:
        """Look for a sooner way to where it is going."""
        target = vehicle.last if vehicle.goal is None else vehicle.stop
        if target is None or target.is_granted() or vehicle.is_staying or vehicle.is_halted:
            return
        self._times.update()
        vehicle.revision = self._times.revision
        deadline = target.enter - self._least_gain(vehicle) if must_gain else FOR_EVER
        ending = AT_GOAL if vehicle.goal is None else _ending_of(vehicle)
        self._attempt(vehicle, vehicle.foremost(), target.node, ending, deadline)

    def is_early(self, vehicle: PlannedVehicle) -> bool:
        """Whether, by the times as they stand, it would have to queue for its goal even if it were not held up."""
        stop, base = vehicle.stop, vehicle.foremost()
        if stop is None or base is None:
            return False
        return self._finder.is_taken_until(vehicle, base, stop.node, stop.enter - self._least_gain(vehicle))

    def _least_gain(self, vehicle: PlannedVehicle) -> float:
        return self._graph.gap / vehicle.speed / 2.0

    def retire(self, vehicle: PlannedVehicle) -> None:
        """An idle vehicle that cannot stay where it is goes to its parking place if it can."""
        home, base, last = vehicle.home, vehicle.foremost(), vehicle.last
        if last is not None and base is last and vehicle.is_in_the_way:
            self._make_way(vehicle, last.node)
        elif home is not None and last is not None and base is not last and _is_free(home, last):
            self._times.update()
            way = self._finder.find(vehicle, base, home, AT_GOAL, False)
            if way:
                self._adopt(vehicle, base, way, AT_GOAL)

    def _make_way(self, vehicle: PlannedVehicle, node: TrafficNode) -> None:
        self._times.update()
        self._begin()
        node.wanted += 1
        if not self._move_aside(vehicle):
            self._undo()
        node.wanted -= 1

    def avoid_closures(self) -> None:
        """Rid the plans of closed lanes. Where that would leave a vehicle with no way on, some are kept."""
        vehicles = self._times.everyone()
        if not [vehicle for vehicle in vehicles if not (vehicle.is_open() or self.replace(vehicle))]:
            return
        backup = PlanBackup(vehicles)
        if not self.start_over():
            return
        backup.restore()
        for vehicle in vehicles:
            if vehicle.foremost() is not None and not vehicle.is_open():
                self._times.revise(vehicle)
                self._attempt(vehicle, vehicle.foremost(), None, ANYWHERE, FOR_EVER)

    def start_over(self) -> list[PlannedVehicle]:
        """Drop all plans, and find a place for each vehicle inside a lane. Gives those for which there is none."""
        vehicles = self._times.everyone()
        for vehicle in vehicles:
            base = vehicle.foremost()
            if not (vehicle.is_leaving and base is vehicle.last):
                vehicle.cut_after(base)
                vehicle.set_adrift(base is vehicle.here)
        adrift = [vehicle for vehicle in vehicles if vehicle.is_adrift]
        has_parked = False
        while adrift:
            left = [vehicle for vehicle in adrift if not self._moor(vehicle)]
            if len(left) < len(adrift):
                has_parked = False
            elif has_parked:
                break
            else:
                self._times.revise(None)
                self._park_everyone(True)
                has_parked = True
            adrift = left
        self._times.is_stale = True
        return adrift

    def _moor(self, vehicle: PlannedVehicle) -> bool:
        if vehicle.ahead is not None and vehicle.ahead.is_adrift:
            return False
        self._times.is_stale = True
        return self.replace(vehicle) or self._attempt(vehicle, vehicle.here, None, ANYWHERE, FOR_EVER)

    def _attempt(
        self, vehicle: PlannedVehicle, base: Turn | None, goal: TrafficNode | None, ending: i64, deadline: float
    ) -> bool:
        may_be_late = deadline < FOR_EVER
        if may_be_late and base and goal and self._finder.is_taken_until(vehicle, base, goal, deadline):
            return False  # a search would go through the whole graph to find that out
        self._begin()
        return self._go(vehicle, base, goal, ending, deadline) or self._undo()

    def _begin(self) -> None:
        self._extended.clear()
        self._moves_left = _MOST_MOVES_BESIDES + _MOVES_PER_VEHICLE * len(self._times.vehicles)

    def _undo(self) -> bool:
        while self._extended:
            turn = self._extended.pop()
            turn.vehicle.cut_after(turn)
        return False

    def _go(
        self, vehicle: PlannedVehicle, base: Turn | None, goal: TrafficNode | None, ending: i64, deadline: float
    ) -> bool:
        way = self._finder.find(vehicle, base, goal, ending, True)
        if not _is_in_time(way, deadline):
            return False
        blockers = self._blockers_on(way)
        if blockers:
            nodes = [step.node for step in way]
            self._want(vehicle, nodes, 1)
            for blocker in blockers:
                last = blocker.last
                if last is not None and last.node.wanted > 0 and not self._move_aside(blocker):
                    break
            self._want(vehicle, nodes, -1)
            way = self._finder.find(vehicle, base, goal, ending, False)
            if not _is_in_time(way, deadline):
                return False
        self._adopt(vehicle, base, way, ending)
        return True

    def _blockers_on(self, way: list[Step]) -> list[PlannedVehicle]:
        """The furthest first."""
        blockers = [step.blocker for step in reversed(way) if step.blocker is not None]
        for blocker in blockers:
            self.in_the_way[blocker] = None
        return blockers

    def _want(self, vehicle: PlannedVehicle, nodes: list[TrafficNode], change: i64) -> None:
        vehicle.is_pinned = change > 0
        self._depth += change
        for node in nodes:
            node.wanted += change

    def _move_aside(self, vehicle: PlannedVehicle) -> bool:
        self._moves_left -= 1
        if self._moves_left < 0 or self._depth > _LONGEST_CHAIN_OF_MOVES:
            return False
        # A busy vehicle will be planned afresh before it gets that far, so the shortest move will do.
        if vehicle.goal is None and not vehicle.is_staying and self._send_home(vehicle):
            return True
        return self._go(vehicle, vehicle.last, None, ANYWHERE, FOR_EVER) or self._send_home(vehicle)

    def _send_home(self, vehicle: PlannedVehicle) -> bool:
        home, last = vehicle.home, vehicle.last
        if home is None or last is None or home.wanted > 0 or home in self._finder.reserved:
            return False
        return _is_free(home, last) and self._extend(vehicle, home, AT_GOAL)

    def _extend(self, vehicle: PlannedVehicle, goal: TrafficNode | None, ending: i64) -> bool:
        """Make a plan longer, if that needs nobody else to move."""
        way = self._finder.find(vehicle, vehicle.last, goal, ending, False)
        if way:
            self._adopt(vehicle, vehicle.last, way, ending)
        return len(way) > 0

    def _untangle(self, vehicle: PlannedVehicle, goal: TrafficNode, parks_first: bool) -> bool:
        """Clear its way one vehicle at a time, where it may itself have to make room for them."""
        finder, ending = self._finder, _ending_of(vehicle)
        self._begin()
        if parks_first:
            self._park_everyone(False)
        while True:
            way = finder.find(vehicle, vehicle.last, goal, ending, True)
            blockers = self._blockers_on(way)
            if not blockers:
                return (len(way) > 0 and self._extend(vehicle, goal, ending)) or self._undo()
            finder.reserved = {step.node for step in way if step.parent >= 0 or step.blocker is not None}
            finder.reserved_for = vehicle
            has_moved = self._move_aside(blockers[0])
            finder.reserved, finder.reserved_for = set(), None
            if not has_moved:
                return self._undo()

    def _push_on(self, vehicle: PlannedVehicle, goal: TrafficNode) -> bool:
        """Take the place of the nearest vehicle in its way, again and again, as on a ring with nowhere to turn off."""
        ending, end = _ending_of(vehicle), vehicle.last
        self._begin()
        while self._moves_left > 0:
            self._moves_left -= 1
            way = self._finder.find(vehicle, vehicle.last, goal, ending, True)
            taken = [place for place in range(len(way)) if way[place].blocker is not None]
            if not taken:
                if self._extend(vehicle, goal, ending):
                    return True
                break
            behind, node = way[max(taken[0] - 1, 0)].node, way[taken[0]].node
            if behind is not node:
                self._extend(vehicle, behind, AT_GOAL)
            if not self._go(vehicle, vehicle.last, node, AT_GOAL, FOR_EVER):
                break
        self._undo()
        if end is None:
            vehicle.cut_after(None)
        return False

    def _park_everyone(self, lets_leave: bool) -> None:
        """Of the vehicles on a way to a free parking place, the last can always get there. So in the end all do."""
        vehicles = [vehicle for vehicle in self._times.everyone() if not vehicle.is_adrift]
        while True:
            left = [vehicle for vehicle in vehicles if not self._park(vehicle, lets_leave)]
            if len(left) == len(vehicles):
                return
            vehicles = left

    def _park(self, vehicle: PlannedVehicle, lets_leave: bool) -> bool:
        last = vehicle.last
        if last is None or vehicle.is_leaving:
            return True
        if vehicle.home is None and lets_leave and self._extend(vehicle, vehicle.goal, OFF_THE_ROAD):
            return True
        return last.node.is_parking or self._send_home(vehicle) or self._extend(vehicle, None, PARKED)

    def _adopt(self, vehicle: PlannedVehicle, base: Turn | None, way: list[Step], ending: i64) -> None:
        times = self._times
        if base is not None and base is vehicle.last:
            self._extended.append(base)
        vehicle.cut_after(base, times.turns)
        vehicle.set_adrift(False)
        turn = base
        for step in way:
            if turn is None or step.parent >= 0:
                before, turn = turn, times.turns.new(vehicle, step.node)
                turn.lane, turn.enter, turn.ready = step.lane, step.enter, step.ready
                step.node.insert(turn, step.opening)
                if before is None:
                    vehicle.here = turn
                else:
                    turn.before, before.onward, before.leave = before, turn, step.cleared
            if step.is_stop and ending != AT_GOAL:
                vehicle.stop = turn
        assert turn is not None
        vehicle.last, vehicle.revision = turn, times.revision
        if ending == OFF_THE_ROAD:
            vehicle.is_leaving, turn.leave = True, way[-1].ready + MOMENT
        stop = vehicle.stop
        if stop is not None and stop is not base:
            # The search takes a stay to be short. Those that come after it are put off when the times are revised.
            stay = times.stay_at(stop.node)
            if stop.leave == FOR_EVER:
                stop.ready += stay
            elif stay > 0.0:
                times.is_stale = True


def _ending_of(vehicle: PlannedVehicle) -> i64:
    return OFF_THE_ROAD if vehicle.home is None else ANYWHERE


def _is_free(home: TrafficNode, start: Turn) -> bool:
    return home.region == start.node.region and (home.last is None or home.last.leave < FOR_EVER)


def _is_in_time(way: list[Step], deadline: float) -> bool:
    for step in way:
        if step.is_stop:
            return step.enter <= deadline
    return len(way) > 0


def _stop_on_the_way(vehicle: PlannedVehicle, goal: TrafficNode) -> bool:
    turn = None if vehicle.here is None or vehicle.home is None else vehicle.here.onward
    while turn is not None and turn.node is not goal:
        turn = turn.onward
    vehicle.stop = turn
    return turn is not None
