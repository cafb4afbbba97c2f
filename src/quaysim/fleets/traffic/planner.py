"""Giving vehicles their plans, and moving others out of the way.

Every plan ends at a node that the vehicle can keep for ever, or off the road. Whatever happens, the vehicles can
therefore finish their plans and stand still, and from there each can go on alone. That is the planner's last resort.
"""

from typing import Final, final

from mypy_extensions import i64

from quaysim.fleets.traffic.frontier import Step
from quaysim.fleets.traffic.graph import ReservationGraph
from quaysim.fleets.traffic.plans import FOR_EVER, MOMENT, Node, PlannedVehicle, Turn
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
    def __init__(self, atlas: ReservationGraph, timetable: TurnTimes, finder: Wayfinder) -> None:
        self._atlas: Final = atlas
        self._timetable: Final = timetable
        self._finder: Final = finder
        # The vehicles that were in the way of the last one to be planned.
        self.in_the_way: Final[dict[PlannedVehicle, None]] = {}
        # The turns at which plans ended before they were made longer for another vehicle's sake.
        self._extended: Final[list[Turn]] = []
        self._moves_left: i64 = 0
        self._depth: i64 = 0

    def plan(self, runner: PlannedVehicle) -> bool:
        """Give a vehicle a plan that takes it to its goal. If there is none, all plans stay as they were."""
        goal = runner.goal
        assert goal is not None
        self.in_the_way.clear()
        if self.replace(runner) or _stop_on_the_way(runner, goal):
            return True
        self._timetable.update()
        if self._attempt(runner, runner.last, goal, _ending_of(runner), FOR_EVER):
            return True
        return self._untangle(runner, goal, False) or self._push_on(runner, goal) or self._untangle(runner, goal, True)

    def replace(self, runner: PlannedVehicle) -> bool:
        """Plan afresh from where it is, to its goal or else to any place of rest, ahead of those that wait for it."""
        timetable, base, goal = self._timetable, runner.foremost(), runner.goal
        ending = ANYWHERE if goal is None else _ending_of(runner)
        if base is None or (base.following is None and runner.behind is None):
            timetable.update()
        elif goal is None or timetable.needs_revising():
            timetable.revise(runner)
        else:
            least = self._atlas.least_distance(base.node, goal)
            tolerable = (_TOLERABLE_DETOUR * least + _TOLERABLE_GAPS * self._atlas.gap) / runner.speed
            if self._attempt(runner, base, goal, ending, timetable.now + tolerable):
                return True
            timetable.revise(runner)
        return self._attempt(runner, base, goal, ending, FOR_EVER)

    def improve(self, runner: PlannedVehicle, must_gain: bool) -> None:
        """Look for a sooner way to where it is going."""
        target = runner.last if runner.goal is None else runner.stop
        if target is None or target.is_granted() or runner.is_staying or runner.is_halted:
            return
        self._timetable.update()
        runner.revision = self._timetable.revision
        deadline = target.enter - self._atlas.gap / runner.speed / 2.0 if must_gain else FOR_EVER
        ending = AT_GOAL if runner.goal is None else _ending_of(runner)
        self._attempt(runner, runner.foremost(), target.node, ending, deadline)

    def retire(self, runner: PlannedVehicle) -> None:
        """An idle vehicle that cannot stay where it is goes to its parking place if it can."""
        home, base, last = runner.home, runner.foremost(), runner.last
        if last is not None and base is last and runner.is_in_the_way:
            self._make_way(runner, last.node)
        elif home is not None and last is not None and base is not last and _is_free(home, last):
            self._timetable.update()
            way = self._finder.find(runner, base, home, AT_GOAL, False)
            if way:
                self._adopt(runner, base, way, AT_GOAL)

    def _make_way(self, runner: PlannedVehicle, node: Node) -> None:
        self._timetable.update()
        self._begin()
        node.wanted += 1
        if not self._move_aside(runner):
            self._undo()
        node.wanted -= 1

    def start_over(self) -> list[PlannedVehicle]:
        """Drop all plans, and find a place for each vehicle inside a lane. Gives those for which there is none."""
        runners = self._timetable.everyone()
        for runner in runners:
            base = runner.foremost()
            if not (runner.is_leaving and base is runner.last):
                runner.cut_after(base)
                runner.set_adrift(base is runner.here)
        adrift = [runner for runner in runners if runner.is_adrift]
        has_parked = False
        while adrift:
            left = [runner for runner in adrift if not self._moor(runner)]
            if len(left) < len(adrift):
                has_parked = False
            elif has_parked:
                break
            else:
                self._timetable.revise(None)
                self._park_everyone(True)
                has_parked = True
            adrift = left
        self._timetable.is_stale = True
        return adrift

    def _moor(self, runner: PlannedVehicle) -> bool:
        if runner.ahead is not None and runner.ahead.is_adrift:
            return False
        self._timetable.is_stale = True
        return self.replace(runner) or self._attempt(runner, runner.here, None, ANYWHERE, FOR_EVER)

    def _attempt(
        self, runner: PlannedVehicle, base: Turn | None, goal: Node | None, ending: i64, deadline: float
    ) -> bool:
        may_be_late = deadline < FOR_EVER
        if may_be_late and base and goal and self._finder.is_taken_until(runner, base, goal, deadline):
            return False  # a search would go through the whole graph to find that out
        self._begin()
        return self._go(runner, base, goal, ending, deadline) or self._undo()

    def _begin(self) -> None:
        self._extended.clear()
        self._moves_left = _MOST_MOVES_BESIDES + _MOVES_PER_VEHICLE * len(self._timetable.runners)

    def _undo(self) -> bool:
        while self._extended:
            turn = self._extended.pop()
            turn.runner.cut_after(turn)
        return False

    def _go(self, runner: PlannedVehicle, base: Turn | None, goal: Node | None, ending: i64, deadline: float) -> bool:
        way = self._finder.find(runner, base, goal, ending, True)
        if not _is_in_time(way, deadline):
            return False
        blockers = self._blockers_on(way)
        if blockers:
            nodes = [step.node for step in way]
            self._want(runner, nodes, 1)
            for blocker in blockers:
                last = blocker.last
                if last is not None and last.node.wanted > 0 and not self._move_aside(blocker):
                    break
            self._want(runner, nodes, -1)
            way = self._finder.find(runner, base, goal, ending, False)
            if not _is_in_time(way, deadline):
                return False
        self._adopt(runner, base, way, ending)
        return True

    def _blockers_on(self, way: list[Step]) -> list[PlannedVehicle]:
        """The furthest first."""
        blockers = [step.blocker for step in reversed(way) if step.blocker is not None]
        for blocker in blockers:
            self.in_the_way[blocker] = None
        return blockers

    def _want(self, runner: PlannedVehicle, nodes: list[Node], change: i64) -> None:
        runner.is_pinned = change > 0
        self._depth += change
        for node in nodes:
            node.wanted += change

    def _move_aside(self, runner: PlannedVehicle) -> bool:
        self._moves_left -= 1
        if self._moves_left < 0 or self._depth > _LONGEST_CHAIN_OF_MOVES:
            return False
        # A busy vehicle will be planned afresh before it gets that far, so the shortest move will do.
        if runner.goal is None and not runner.is_staying and self._send_home(runner):
            return True
        return self._go(runner, runner.last, None, ANYWHERE, FOR_EVER) or self._send_home(runner)

    def _send_home(self, runner: PlannedVehicle) -> bool:
        home, last = runner.home, runner.last
        if home is None or last is None or home.wanted > 0 or home in self._finder.reserved:
            return False
        return _is_free(home, last) and self._extend(runner, home, AT_GOAL)

    def _extend(self, runner: PlannedVehicle, goal: Node | None, ending: i64) -> bool:
        """Make a plan longer, if that needs nobody else to move."""
        way = self._finder.find(runner, runner.last, goal, ending, False)
        if way:
            self._adopt(runner, runner.last, way, ending)
        return len(way) > 0

    def _untangle(self, runner: PlannedVehicle, goal: Node, parks_first: bool) -> bool:
        """Clear its way one vehicle at a time, where it may itself have to make room for them."""
        finder, ending = self._finder, _ending_of(runner)
        self._begin()
        if parks_first:
            self._park_everyone(False)
        while True:
            way = finder.find(runner, runner.last, goal, ending, True)
            blockers = self._blockers_on(way)
            if not blockers:
                return (len(way) > 0 and self._extend(runner, goal, ending)) or self._undo()
            finder.reserved = {step.node for step in way if step.parent >= 0 or step.blocker is not None}
            finder.reserved_for = runner
            has_moved = self._move_aside(blockers[0])
            finder.reserved, finder.reserved_for = set(), None
            if not has_moved:
                return self._undo()

    def _push_on(self, runner: PlannedVehicle, goal: Node) -> bool:
        """Take the place of the nearest vehicle in its way, again and again, as on a ring with nowhere to turn off."""
        ending, end = _ending_of(runner), runner.last
        self._begin()
        while self._moves_left > 0:
            self._moves_left -= 1
            way = self._finder.find(runner, runner.last, goal, ending, True)
            taken = [place for place in range(len(way)) if way[place].blocker is not None]
            if not taken:
                if self._extend(runner, goal, ending):
                    return True
                break
            behind, node = way[max(taken[0] - 1, 0)].node, way[taken[0]].node
            if behind is not node:
                self._extend(runner, behind, AT_GOAL)
            if not self._go(runner, runner.last, node, AT_GOAL, FOR_EVER):
                break
        self._undo()
        if end is None:
            runner.cut_after(None)
        return False

    def _park_everyone(self, lets_leave: bool) -> None:
        """Of the vehicles on a way to a free parking place, the last can always get there. So in the end all do."""
        runners = [runner for runner in self._timetable.everyone() if not runner.is_adrift]
        while True:
            left = [runner for runner in runners if not self._park(runner, lets_leave)]
            if len(left) == len(runners):
                return
            runners = left

    def _park(self, runner: PlannedVehicle, lets_leave: bool) -> bool:
        last = runner.last
        if last is None or runner.is_leaving:
            return True
        if runner.home is None and lets_leave and self._extend(runner, runner.goal, OFF_THE_ROAD):
            return True
        return last.node.is_parking or self._send_home(runner) or self._extend(runner, None, PARKED)

    def _adopt(self, runner: PlannedVehicle, base: Turn | None, way: list[Step], ending: i64) -> None:
        timetable = self._timetable
        if base is not None and base is runner.last:
            self._extended.append(base)
        runner.cut_after(base)
        runner.set_adrift(False)
        turn = base
        for step in way:
            if turn is None or step.parent >= 0:
                before, turn = turn, timetable.turns.new(runner, step.node)
                turn.lane, turn.enter, turn.ready = step.lane, step.enter, step.ready
                step.node.insert(turn, step.opening)
                if before is None:
                    runner.here = turn
                else:
                    turn.before, before.onward, before.leave = before, turn, step.cleared
            if step.is_stop and ending != AT_GOAL:
                runner.stop = turn
        assert turn is not None
        runner.last, runner.revision = turn, timetable.revision
        if ending == OFF_THE_ROAD:
            runner.is_leaving, turn.leave = True, way[-1].ready + MOMENT
        stop = runner.stop
        if stop is not None and stop is not base:
            # The search takes a stay to be short. Those that come after it are put off when the times are revised.
            stay = timetable.stay_at(stop.node)
            if stop.leave == FOR_EVER:
                stop.ready += stay
            elif stay > 0.0:
                timetable.is_stale = True


def _ending_of(runner: PlannedVehicle) -> i64:
    return OFF_THE_ROAD if runner.home is None else ANYWHERE


def _is_free(home: Node, start: Turn) -> bool:
    return home.region == start.node.region and (home.last is None or home.last.leave < FOR_EVER)


def _is_in_time(way: list[Step], deadline: float) -> bool:
    for step in way:
        if step.is_stop:
            return step.enter <= deadline
    return len(way) > 0


def _stop_on_the_way(runner: PlannedVehicle, goal: Node) -> bool:
    turn = None if runner.here is None or runner.home is None else runner.here.onward
    while turn is not None and turn.node is not goal:
        turn = turn.onward
    runner.stop = turn
    return turn is not None
