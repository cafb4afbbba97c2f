"""Looking at plans again when things do not go as expected, and saying so when nothing helps."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.fleets.motion.controller import name_some
from quaysim.fleets.traffic.graph import ReservationGraph
from quaysim.fleets.traffic.movement import Movement
from quaysim.fleets.traffic.planner import Planner
from quaysim.fleets.traffic.plans import MOMENT, NOT_DUE, PlannedVehicle, Turn
from quaysim.fleets.traffic.turn_times import TurnTimes
from quaysim.kernel.calendar import ARRIVAL, Calendar, Handler
from quaysim.kernel.errors import DeadlockError
from quaysim.kernel.units import END_OF_TIME
from quaysim.roads.motion.traffic import describe

# A vehicle first waits for as long as it takes to drive this many gaps, and after each review for twice as long.
_PATIENCE_IN_GAPS: Final = 2.0
_MOST_REVIEWS: Final[i64] = 14
_REVIEWS_BEFORE_DEADLOCK: Final[i64] = 5
_LONG_WAIT: Final = 3.6e9


@final
class Reviews(Handler):
    def __init__(
        self, atlas: ReservationGraph, timetable: TurnTimes, planner: Planner, movement: Movement, calendar: Calendar
    ) -> None:
        super().__init__()
        self._atlas: Final = atlas
        self._timetable: Final = timetable
        self._planner: Final = planner
        self._movement: Final = movement
        self._calendar: Final = calendar

    def carry_out(self) -> None:
        """Set going the vehicles whose plans have changed, or whose turn has come by that."""
        for runner in self._timetable.runners:
            if runner is not None:
                awaited = runner.awaited
                first = None if awaited is None else awaited.node.first
                if runner.is_replanned or (first is not None and (first is awaited or first is not runner.obstacle)):
                    runner.is_replanned = False
                    self._movement.nudge(runner)
        self._movement.carry_on(float(self._calendar.now))

    def note_wait(self, runner: PlannedVehicle) -> None:
        awaited, now = runner.awaited, self._calendar.now
        first = None if awaited is None else awaited.node.first
        if awaited is None or first is None or first is runner.obstacle:
            return
        is_behind_stranger = runner in self._movement.behind_strangers
        if runner.obstacle is None or not is_behind_stranger:
            runner.reviews = 0
        runner.obstacle = first
        if is_behind_stranger:
            self._review_in(runner, self._patience(runner))
        elif runner.lane is not None and first.is_granted():
            runner.review_due = NOT_DUE  # it cannot turn round
        elif runner.reviewed != now and not _is_near(first):
            self._review_in(runner, 0.0)
        else:
            expected = 0.0 if self._timetable.is_stale else max(awaited.enter - float(now), 0.0)
            self._review_in(runner, expected + self._patience(runner))

    def fire(self, token: i64) -> None:
        timetable, now = self._timetable, self._calendar.now
        runner = timetable.runners[token]
        if runner is None or runner.review_due != now or runner.awaited is None:
            self._calendar.disregard()
            return
        timetable.now, runner.reviewed, runner.review_due = float(now), now, NOT_DUE
        if self._movement.behind_strangers and runner.reviews >= _REVIEWS_BEFORE_DEADLOCK:
            self._check_for_circle(runner)
        if runner.reviews < _MOST_REVIEWS:
            self._review_in(runner, self._patience(runner))
            runner.reviews += 1
        is_behind_stranger = runner in self._movement.behind_strangers
        if is_behind_stranger or timetable.needs_revising() or runner.revision != timetable.revision:
            self._atlas.refresh()
            self._planner.improve(runner, not is_behind_stranger)
            self.carry_out()

    def after_halt(self) -> None:
        """Those that a breakdown would delay look for another way while they still have the choice."""
        promised = [(runner, runner.stop.enter) for runner in self._timetable.everyone() if runner.stop is not None]
        self._timetable.update()
        for runner, time in promised:
            if runner.stop is not None and runner.stop.enter > time + self._patience(runner):
                self._planner.improve(runner, True)

    def after_edit(self) -> None:
        """Rid the plans of closed edges. Vehicles that this leaves with no plan to their goal have no `stop`."""
        planner, runners = self._planner, self._timetable.everyone()
        self._timetable.is_stale = True
        for runner in runners:
            runner.is_replanned = True
        are_sound = not (self._atlas.is_reshaped or any(runner.is_adrift for runner in runners))
        if are_sound and all(_is_open(runner) or planner.replace(runner) for runner in runners):
            for runner in runners:
                planner.improve(runner, True)
            return
        self._atlas.is_reshaped = False
        adrift = planner.start_over()
        if adrift and not self._atlas.has_closures:
            raise self._deadlock(
                f"after edits of the graph, no way on is left for {_names(adrift)}, and vehicles cannot turn round"
                " inside an edge. Add a siding there, or make these edges one-way."
            )

    def check_can_wait(self, runner: PlannedVehicle, in_the_way: list[PlannedVehicle]) -> None:
        """A vehicle that no way can be cleared for may wait for as long as one of those in its way has work to do."""
        others = [other for other in in_the_way if other is not runner]
        if runner.goal is not None and not any(other.is_staying or other.stop is not None for other in others):
            raise self._deadlock(
                f"{runner.describe()} cannot get to node {runner.goal.vertex.id!r}, as there is no room to pass"
                f" {_names(others)}. Add a siding, or start each vehicle at a parking place off the through routes."
            )

    def cautions(self) -> list[str]:
        now, is_over = float(self._calendar.now), self._calendar.is_empty()
        standing = [
            runner
            for runner in self._timetable.everyone()
            if runner.loss == 1.0 and (is_over or now - runner.waiting_since >= _LONG_WAIT)
        ]
        if not standing:
            return []
        first = standing[0]
        for runner in standing:
            if runner.waiting_since < first.waiting_since:
                first = runner
        since, blocker = self._calendar.scale.describe(i64(first.waiting_since)), self._movement.blocker_of(first)
        other = None if blocker is None else self._movement.by_body.get(blocker)
        cause = "" if blocker is None else f" for {describe(blocker) if other is None else other.describe()}"
        return [
            f"Traffic is at a standstill: {_names(standing)}. {first.driver.entity!r} has waited{cause} since {since}."
        ]

    def _patience(self, runner: PlannedVehicle) -> float:
        return max(_PATIENCE_IN_GAPS * self._atlas.gap / runner.speed, MOMENT) * float(1 << runner.reviews)

    def _review_in(self, runner: PlannedVehicle, delay: float) -> None:
        if delay < float(END_OF_TIME - self._calendar.now):
            runner.review_due = self._calendar.now + i64(delay)
            self._calendar.schedule(runner.review_due, ARRIVAL, self.address, runner.row)

    def _check_for_circle(self, runner: PlannedVehicle) -> None:
        """Plans form no circles, but one can pass through a vehicle that has no plan."""
        movement, names = self._movement, [runner.describe()]
        body = movement.blocker_of(runner)
        while body is not None and len(names) <= len(movement.by_body) + len(movement.behind_strangers) * 100:
            other = movement.by_body.get(body)
            if other is runner:
                raise self._deadlock(
                    f"these vehicles wait for each other in a circle: {', '.join(names)}. Traffic control cannot move"
                    " your own vehicles, so give them one-way roads or roads of their own."
                )
            if other is not None:
                names.append(other.describe())
                body = movement.blocker_of(other)
            else:
                names.append(describe(body))
                blocker = body.blocker
                body = blocker if blocker is not None and blocker.distance == body.blocker_distance else None

    def _deadlock(self, reason: str) -> DeadlockError:
        self._calendar.broken = True
        return DeadlockError(f"Deadlock at {self._calendar.scale.describe(self._calendar.now)}: {reason}")


def _is_near(turn: Turn) -> bool:
    """Whether a vehicle has the node, or is driving and about to."""
    runner, before = turn.runner, turn.before
    is_next = before is not None and (before is runner.here or before.before is runner.here)
    return turn.is_granted() or (is_next and runner.velocity > 0.0)


def _is_open(runner: PlannedVehicle) -> bool:
    turn = runner.here
    if turn is not None and runner.lane is not None:
        turn = turn.onward
    while turn is not None and turn.onward is not None:
        turn = turn.onward
        if turn.lane is not None and turn.lane.edge.is_removed:
            return False
    return True


def _names(runners: list[PlannedVehicle]) -> str:
    return name_some([runner.describe() for runner in runners])
