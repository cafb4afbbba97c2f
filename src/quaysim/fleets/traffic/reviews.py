"""Looking at plans again when things do not go as expected, and saying so when nothing helps."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.fleets.motion.controller import name_some
from quaysim.fleets.traffic.graph import ReservationGraph
from quaysim.fleets.traffic.movement import PlannedMovement
from quaysim.fleets.traffic.planner import Planner
from quaysim.fleets.traffic.plans import MOMENT, PlannedVehicle, Turn
from quaysim.fleets.traffic.turn_times import TurnTimes
from quaysim.kernel.engine.calendar import ARRIVAL, Calendar, Handler
from quaysim.kernel.errors import DeadlockError
from quaysim.kernel.time.units import END_OF_TIME
from quaysim.roads.motion.traffic import name_of_body
from quaysim.stats.warnings import ResultWarning, WarningCategory

# A vehicle first waits for as long as it takes to drive this many gaps, and after each review for twice as long.
_PATIENCE_IN_GAPS: Final = 2.0
_MOST_REVIEWS: Final[i64] = 14
_REVIEWS_BEFORE_DEADLOCK: Final[i64] = 5
# Revising all times is costly, so the first reviews of a wait may end without it.
_REVIEWS_BY_OLD_TIMES: Final[i64] = 3
_LONG_WAIT: Final = 3.6e9


@final
class Reviews(Handler):
    def __init__(
        self, graph: ReservationGraph, times: TurnTimes, planner: Planner, movement: PlannedMovement, calendar: Calendar
    ) -> None:
        super().__init__()
        self._graph: Final = graph
        self._times: Final = times
        self._planner: Final = planner
        self._movement: Final = movement
        self._calendar: Final = calendar

    def carry_out(self) -> None:
        """Set going the vehicles whose plans have changed, or whose turn has come by that."""
        for vehicle in self._times.vehicles:
            if vehicle is not None:
                awaited = vehicle.awaited
                first = None if awaited is None else awaited.node.first
                if vehicle.is_replanned or (first is not None and (first is awaited or first is not vehicle.obstacle)):
                    vehicle.is_replanned = False
                    self._movement.nudge(vehicle)
        self._movement.carry_on(float(self._calendar.now))

    def note_wait(self, vehicle: PlannedVehicle) -> None:
        if vehicle.is_at_closure():
            self._note_closure(vehicle)
            return
        awaited, now = vehicle.awaited, self._calendar.now
        first = None if awaited is None else awaited.node.first
        if awaited is None or first is None or first is vehicle.obstacle:
            return
        is_behind_stranger = vehicle in self._movement.behind_strangers
        if vehicle.obstacle is None or not is_behind_stranger:
            vehicle.reviews = 0
        vehicle.obstacle = first
        if is_behind_stranger:
            self._review_in(vehicle, self._patience(vehicle))
        elif first.is_granted() and not _has_choice(vehicle, awaited):
            self._calendar.cancel(vehicle.review_timer)
        elif vehicle.reviewed != now and not _is_near(first):
            self._review_in(vehicle, 0.0)
        else:
            expected = 0.0 if self._times.is_stale else max(awaited.enter - float(now), 0.0)
            self._review_in(vehicle, expected + self._patience(vehicle))

    def _note_closure(self, vehicle: PlannedVehicle) -> None:
        if vehicle.closure is not vehicle.losing_on:
            vehicle.closure, vehicle.reviews = vehicle.losing_on, 0
            self._review_in(vehicle, 0.0)

    def fire(self, token: i64) -> None:
        times, now = self._times, self._calendar.now
        vehicle = times.vehicles[token]
        assert vehicle is not None
        if vehicle.awaited is None and not vehicle.is_at_closure():  # an edit has opened its road
            return
        times.now, vehicle.reviewed = float(now), now
        if self._movement.behind_strangers and vehicle.reviews >= _REVIEWS_BEFORE_DEADLOCK:
            self._check_for_circle(vehicle)
        if vehicle.reviews < _MOST_REVIEWS:
            self._review_in(vehicle, self._patience(vehicle))
            vehicle.reviews += 1
        if vehicle.is_at_closure():
            # The others have moved on since the edit, so there may be a way round by now.
            self._movement.prepare_edit()
            return
        is_behind_stranger = vehicle in self._movement.behind_strangers
        if not is_behind_stranger and vehicle.reviews <= _REVIEWS_BY_OLD_TIMES and self._planner.is_early(vehicle):
            return
        if is_behind_stranger or times.needs_revising() or vehicle.revision != times.revision:
            self._graph.refresh()
            self._planner.improve(vehicle, not is_behind_stranger)
            self.carry_out()

    def after_halt(self) -> None:
        """Those that a breakdown would delay look for another way while they still have the choice."""
        promised = [(vehicle, vehicle.stop.enter) for vehicle in self._times.everyone() if vehicle.stop is not None]
        self._times.update()
        for vehicle, time in promised:
            if vehicle.stop is not None and vehicle.stop.enter > time + self._patience(vehicle):
                self._planner.improve(vehicle, True)

    def after_edit(self) -> None:
        """Rid the plans of closed edges. Vehicles that this leaves with no plan to their goal have no `stop`."""
        planner, vehicles = self._planner, self._times.everyone()
        self._times.is_stale = True
        for vehicle in vehicles:
            vehicle.is_replanned = True
        are_sound = not (self._graph.is_reshaped or any(vehicle.is_adrift for vehicle in vehicles))
        if are_sound:
            planner.avoid_closures()
            for vehicle in vehicles:
                planner.improve(vehicle, True)
            return
        self._graph.is_reshaped = False
        adrift = planner.start_over()
        if adrift and not self._graph.has_closures:
            raise self._deadlock(
                f"after edits of the graph, no way on is left for {_names(adrift)}, and vehicles cannot turn round"
                " inside an edge. Add a siding there, or make these edges one-way."
            )

    def check_can_wait(self, vehicle: PlannedVehicle, in_the_way: list[PlannedVehicle]) -> None:
        """A vehicle that no way can be cleared for may wait for as long as one of those in its way has work to do."""
        others = [other for other in in_the_way if other is not vehicle]
        if vehicle.goal is not None and not any(other.is_staying or other.stop is not None for other in others):
            raise self._deadlock(
                f"{vehicle.describe()} cannot get to node {vehicle.goal.vertex.id!r}, as there is no room to pass"
                f" {_names(others)}. Add a siding, or start each vehicle at a parking place off the through routes."
            )

    def cautions(self) -> list[str]:
        now, is_over = float(self._calendar.now), self._calendar.is_empty()
        standing = [
            vehicle
            for vehicle in self._times.everyone()
            if vehicle.loss == 1.0 and (is_over or now - vehicle.waiting_since >= _LONG_WAIT)
        ]
        if not standing:
            return []
        first = standing[0]
        for vehicle in standing:
            if vehicle.waiting_since < first.waiting_since:
                first = vehicle
        since, blocker = self._calendar.scale.describe(i64(first.waiting_since)), self._movement.blocker_of(first)
        other = None if blocker is None else self._movement.by_body.get(blocker)
        cause = "" if blocker is None else f" for {name_of_body(blocker) if other is None else other.describe()}"
        waiting = f"{first.driver.entity!r} has waited{cause} since {since}."
        return [ResultWarning(f"Traffic is at a standstill: {_names(standing)}. {waiting}", "", WarningCategory.STUCK)]

    def _patience(self, vehicle: PlannedVehicle) -> float:
        return max(_PATIENCE_IN_GAPS * self._graph.gap / vehicle.speed, MOMENT) * float(1 << vehicle.reviews)

    def _review_in(self, vehicle: PlannedVehicle, delay: float) -> None:
        if delay < float(END_OF_TIME - self._calendar.now):
            calendar = self._calendar
            calendar.cancel(vehicle.review_timer)
            vehicle.review_timer = calendar.set_timer(calendar.now + i64(delay), ARRIVAL, self.address, vehicle.row)

    def _check_for_circle(self, vehicle: PlannedVehicle) -> None:
        """Plans form no circles, but one can pass through a vehicle that has no plan."""
        movement, names = self._movement, [vehicle.describe()]
        body = movement.blocker_of(vehicle)
        while body is not None and len(names) <= len(movement.by_body) + len(movement.behind_strangers) * 100:
            other = movement.by_body.get(body)
            if other is vehicle:
                raise self._deadlock(
                    f"these vehicles wait for each other in a circle: {', '.join(names)}. Traffic control cannot move"
                    " your own vehicles, so give them one-way roads or roads of their own."
                )
            if other is not None:
                names.append(other.describe())
                body = movement.blocker_of(other)
            else:
                names.append(name_of_body(body))
                blocker = body.blocker
                body = blocker if blocker is not None and blocker.distance == body.blocker_distance else None

    def _deadlock(self, reason: str) -> DeadlockError:
        self._calendar.broken = True
        return DeadlockError(f"Deadlock at {self._calendar.scale.describe(self._calendar.now)}: {reason}")


def _has_choice(vehicle: PlannedVehicle, awaited: Turn) -> bool:
    """Whether it might go round the node that it waits for. Inside a lane it cannot turn."""
    here = vehicle.here
    if vehicle.lane is not None or here is None or awaited is vehicle.stop:
        return False
    return here.node.ways_on > 1 or awaited.node.ways_on == 0 or here is awaited


def _is_near(turn: Turn) -> bool:
    """Whether a vehicle has the node, or is driving and about to."""
    vehicle, before = turn.vehicle, turn.before
    is_next = before is not None and (before is vehicle.here or before.before is vehicle.here)
    return turn.is_granted() or (is_next and vehicle.velocity > 0.0)


def _names(vehicles: list[PlannedVehicle]) -> str:
    return name_some([vehicle.describe() for vehicle in vehicles])
