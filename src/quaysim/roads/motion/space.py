"""What all road models do alike: keeping objects, steering them within a time lapse, and driving them by themselves.

Where vehicles cannot meet, one that drives by itself coasts: its arrival is a single event, and its position is
worked out from its mark only when somebody looks. Elsewhere the model moves it on each tick.
"""

import math
from collections.abc import Callable
from typing import Any, Final

from librt.vecs import append, vec
from mypy_extensions import i64

from quaysim.kernel.checks import is_number
from quaysim.kernel.engine.calendar import ENDING, MOST_AT_ONE_INSTANT, InstantCounter
from quaysim.kernel.engine.ticks import Ticker, TimeLapse
from quaysim.kernel.engine.timers import NOT_DUE
from quaysim.kernel.errors import ModelError, RunError
from quaysim.kernel.model import set_attribute
from quaysim.kernel.time.units import END_OF_TIME
from quaysim.resources.engine.waits import Wait
from quaysim.roads.motion.bodies import NOWHERE, Body, Mark, Move, TripListener
from quaysim.roads.motion.cells import CellGrid
from quaysim.roads.motion.legs import Leg
from quaysim.roads.motion.surface import Surface

_FOR_EVER: Final = 1e300


class Space(Surface):
    def __init__(self, ticker: Ticker, per_micro: float, snap: float) -> None:
        super().__init__(per_micro, snap)
        self.ticker: Final = ticker
        self.calendar: Final = ticker.calendar
        self.bodies: Final[list[Body]] = []
        self.added: i64 = 0
        self.cells: Final = CellGrid()
        # The index is only kept up once something has asked for neighbours.
        self.is_indexed = False
        # Called with the mover and its `Move`, if anybody listens.
        self.on_moved: Callable[[Any, Any], object] | None = None
        self.distance_of_removed = 0.0
        self.driving_of_removed: int = 0
        # The bodies that are on a trip, by the tokens of their arrivals. Those from `_trip_count` on are free.
        self._trips = vec[Body | None]()
        self._tokens = vec[i64]()
        self._trip_count: i64 = 0
        self._ticked: Final[dict[Body, None]] = {}
        self._last_trip: i64 = 0
        self._synced_at: i64 = -1
        # Since all trips were last brought up to date: the clock's time then, the top speed of a coasting body, and
        # how many bodies the searches have looked at in vain.
        self._all_synced_since: i64 = 0
        self._top_speed = 0.0
        self.searched_in_vain: i64 = 0
        self._next_slot: i64 = 0
        self._empty_trips: Final = InstantCounter()

    # Objects.

    def add(self, entity: Any, position: object, is_mover: bool, asks_speed: bool) -> None:
        body = Body(entity, is_mover, self.added)
        body.asks_speed = asks_speed
        if is_mover:
            body.speed = checked_speed(entity, entity.speed)
        self.locate(body, self.resolved(position))
        body.space, body.slot = self, len(self.bodies)
        self.added += 1
        self.bodies.append(body)
        self.index(body)
        set_attribute(entity, "_body", body)

    def remove(self, entity: Any) -> None:
        body = self.free_body(entity)
        self.halt(body)
        self.vacate(body)
        self.distance_of_removed += body.distance
        self.driving_of_removed += int(body.driving)
        last = self.bodies.pop()
        self.cells.remove(last.slot)
        if last is not body:
            last.slot = body.slot
            self.bodies[last.slot] = last
            self.index(last)
        body.space, body.slot = None, NOWHERE
        set_attribute(entity, "_body", None)

    def body_of(self, entity: Any) -> Body:
        # Movers mostly act in the order in which they were added, and a guess costs less than an attribute.
        slot = self._next_slot
        if slot < len(self.bodies) and (guess := self.bodies[slot]).entity is entity:
            self._next_slot = slot + 1
            return guess
        body = getattr(entity, "_body", None)
        if isinstance(body, Body) and body.space is self and body.entity is entity:
            self._next_slot = body.slot + 1
            return body
        raise ModelError(f"This {type(entity).__name__} is not on the road. Register it, or add it, first.")

    def free_body(self, entity: Any) -> Body:
        body = self.body_of(entity)
        if body.row != NOWHERE:
            raise ModelError(
                f"{entity!r} goes where its network sends it. To steer a vehicle yourself, use a qs.Mover."
            )
        return body

    def mover_body(self, entity: Any) -> Body:
        body = self.free_body(entity)
        if not body.is_mover:
            raise ModelError(f"A {type(entity).__name__} cannot move. Make it a subclass of qs.Mover.")
        if body.asks_speed:
            body.speed = checked_speed(entity, entity.speed)
        return body

    def position(self, entity: Any) -> object:
        body = self.body_of(entity)
        self.sync(body)
        return self.position_of(body)

    def resolved(self, position: object) -> object:
        """A position, where an object may stand for its own."""
        return self.position(position) if not isinstance(position, str) and hasattr(position, "_body") else position

    def index(self, body: Body) -> None:
        if self.is_indexed:
            self.cells.place(body.slot, body.x, body.y)

    def prepare_search(self) -> float:
        """Get the index ready, and return how far a coasting body may be from where the index has it.

        To search a little further afield is cheaper than to move every trip on, until the waste has added up.
        """
        drift = self._drift()
        if not self.is_indexed or self.searched_in_vain > self._trip_count or not 0.0 < drift < math.inf:
            self.sync_all()
            drift = 0.0
        if not self.is_indexed:
            self.is_indexed = True
            for body in self.bodies:
                self.index(body)
        return drift

    def _drift(self) -> float:
        if self._trip_count == len(self._ticked) or self.has_collisions or self._synced_at == self.ticker.present():
            return 0.0
        directness = self.steady_directness()
        if directness == 0.0:
            return math.inf
        # Listeners may have asked about any time up to the end of the tick. The rest allows for rounding.
        micros = max(self.ticker.end, self.calendar.now) - self._all_synced_since + 4
        return 1.001 * (self._top_speed * self.per_micro * float(micros) + 2.0 * self.snap) / directness

    # Steering.

    def move_to(self, mover: Any, target: object, lapse: TimeLapse) -> Move:
        body = self.mover_body(mover)
        if lapse is not self.ticker.lapse:
            self._check_own_lapse(body, lapse)
        if body.trip != 0 or target is not body.goal or target is None:
            self._aim_at(body, target)
            self._take_over(body, lapse)
        distance, start = body.distance, lapse.now_micros
        self.reached = None
        self._spend(body, lapse)
        return self._result(body, body.has_arrived, distance, lapse.now_micros - start)

    def follow_path(self, mover: Any, path: Any, lapse: TimeLapse) -> Move:
        body = self.mover_body(mover)
        if not hasattr(path, "__delitem__") or len(path) == 0:
            raise ModelError(f"follow_path needs a list or deque with at least one waypoint, not {path!r:.200}.")
        if lapse is not self.ticker.lapse:
            self._check_own_lapse(body, lapse)
        if lapse.now_micros == lapse.end_micros:
            raise RunError("follow_path needs time, but none of this lapse is left. Look at lapse.left first.")
        self.sync(body)
        if len(path) != body.checked_length or path is not body.checked_path:
            self.check_path(body, path)
        self._take_over(body, lapse)
        distance, start = body.distance, lapse.now_micros
        reached: list[object] = []
        body.goal = None
        while len(path) > 0:
            self.aim_directly(body, self.resolved(path[0]))
            self.reached = None
            self._spend(body, lapse)
            if not body.has_arrived:
                break
            reached.append(path[0])
            del path[0]
        body.checked_path, body.checked_length = path, len(path)
        if len(path) > 0:
            body.destination = None
        self.reached = reached
        return self._result(body, len(path) == 0, distance, lapse.now_micros - start)

    def _aim_at(self, body: Body, target: object) -> None:
        self.sync(body)
        position = self.resolved(target)
        self.aim(body, position)
        body.checked_path = None
        body.goal = target if position is target and getattr(target, "__hash__", None) is not None else None

    def _check_own_lapse(self, body: Body, lapse: TimeLapse) -> None:
        """A lapse that was made by hand gives a mover no more time than its tick has."""
        self.ticker.check_lapse(lapse)
        if self.ticker.is_ticking and body.trip == 0:
            lapse.now_micros = min(max(lapse.now_micros, body.moved_until), lapse.end_micros)

    def _take_over(self, body: Body, lapse: TimeLapse) -> None:
        if body.trip != 0:
            self._forget_trip(body)
        if self.ticker.is_ticking:
            # The part of this tick that it has driven already is not there to be spent again.
            lapse.now_micros = min(max(lapse.now_micros, body.driven_until), lapse.end_micros)

    def _spend(self, body: Body, lapse: TimeLapse) -> None:
        lapse.now_micros += self._drive(body, lapse.end_micros - lapse.now_micros)
        if lapse is self.ticker.lapse or not self.ticker.is_ticking:
            body.moved_until = lapse.now_micros
        else:
            # With no goal, its next move looks at what is left of the tick.
            body.goal = None
            body.moved_until = body.driven_until = max(lapse.now_micros, body.moved_until)

    def _drive(self, body: Body, budget: i64) -> i64:
        """`advance` in whole microseconds. What rounding leaves over is carried to the next move."""
        distance = body.distance
        exact = self.advance(body, max(float(budget) - body.carry, 0.0) if budget > 0 else 0.0) + body.carry
        whole = min(i64(exact + 0.5), budget)
        body.carry = exact - float(whole)
        if body.distance != distance:
            body.driving += whole
            self.index(body)
        return whole

    def _result(self, body: Body, arrived: bool, distance: float, micros: i64) -> Move:
        move = Move(arrived, body.distance - distance, micros, self.reached, self.calendar.scale)
        if self.on_moved is not None:
            self.on_moved(body.entity, move)
        return move

    # Driving by itself.

    def drive_to(self, mover: Any, target: object, then: Any) -> Wait | None:
        body = self.mover_body(mover)
        self._aim_at(body, target)
        if body.trip != 0:
            self._forget_trip(body)
        body.then = then
        arrival = body.arrival = None if self.calendar.actor is None else Wait()
        self._begin_trip(body)
        return arrival

    def set_off(self, body: Body, leg: Leg, listener: TripListener) -> None:
        """`drive_to` for a body that stands at the start of a leg. Coasting then costs the same however far it goes."""
        self.aim_along(body, leg)
        body.destination, body.goal, body.checked_path = leg.end.position, None, None
        body.leg, body.listener = leg, listener
        self._begin_trip(body)

    def _begin_trip(self, body: Body) -> None:
        body.moved_until = max(body.moved_until, self.ticker.present())
        body.trip_distance, body.trip_driving = body.distance, body.driving
        body.has_arrived = False
        self._number_trip(body)
        if not (self.has_collisions or body.asks_speed):
            self._schedule_arrival(body)
            return
        self._ticked[body] = None
        if len(self._ticked) == 1:
            self.ticker.add(self, self._tick, None, True)
        # It must not wait for the next tick to begin.
        self._step(body, self.ticker.next_start())

    def halt(self, body: Body) -> None:
        if body.trip != 0:
            self.sync(body)
            self._forget_trip(body)
        body.goal = body.destination = body.blocker = None

    def set_speed(self, body: Body, speed: float) -> None:
        if speed != body.speed:
            self.commit(body)
            body.speed = speed
            self.replan(body)

    def commit(self, body: Body) -> None:
        """Settle what a coasting body has done so far, as something that it depends on is about to change."""
        body.leg = None
        if body.mark is not None:
            self.sync(body)
            body.mark = None if body.has_arrived else Mark(body)

    def replan(self, body: Body) -> None:
        """Something has changed that the time of arrival depends on."""
        mark = body.mark
        if mark is not None:
            self._go_back(body, mark)
            self.calendar.cancel(body.timer)
            self._schedule_arrival(body)

    def sync(self, body: Body) -> None:
        """Put a coasting body where it is at present. From one listener to the next, that may be a step back."""
        mark = body.mark
        if mark is not None:
            time = max(self.ticker.present(), mark.time)
            if time != body.moved_until:
                self._go_back(body, mark)
                if time > mark.time:
                    # Nobody can ask about a time before the clock's, so the mark may move up to that.
                    if self.skip(body, self.calendar.now):
                        body.mark = Mark(body)
                    self.skip(body, time)
                    self._drive(body, time - mark.time)
                    body.moved_until = time
                self.index(body)

    def sync_all(self) -> None:
        if self._trip_count > len(self._ticked) and self._synced_at != self.ticker.present():
            top_speed = 0.0
            for body in self._trips:
                if body is not None:
                    self.sync(body)
                    top_speed = max(top_speed, body.speed)
            self._synced_at, self._all_synced_since = self.ticker.present(), self.calendar.now
            self._top_speed, self.searched_in_vain = top_speed, 0

    def travelling(self) -> list[Body]:
        """In the order in which they have set off."""
        return sorted([body for body in self._trips if body is not None], key=_trip_of)

    def fire(self, token: i64) -> None:
        body = self._trips[token]
        assert body is not None
        self._end_trip(body, self.calendar.now)

    def drive_on(self, body: Body, lapse: TimeLapse) -> bool:
        """Spend a lapse on the body's trip. If that ends within it, it does so ahead of the clock, and this is true."""
        due = self.calendar.timers.due(body.timer)
        if due == NOT_DUE or due > lapse.end_micros:
            lapse.now_micros = lapse.end_micros
            return False
        lapse.now_micros = max(lapse.now_micros, due)
        self._end_trip(body, due)
        return True

    def _end_trip(self, body: Body, now: i64) -> None:
        mark, leg, listener = body.mark, body.leg, body.listener
        if mark is not None:
            self._go_back(body, mark)
            if leg is None:
                self.skip(body, END_OF_TIME)
                self.advance(body, _FOR_EVER)
            else:
                self.land(body, leg.end)
                body.distance, body.has_arrived = body.trip_distance + leg.length, True
            self.index(body)
            body.driving += now - mark.time
            body.carry = body.final_carry
        body.moved_until = now
        then = body.then
        if body.arrival is not None:
            body.arrival.finish(True)
        self._forget_trip(body)
        try:
            if self.on_moved is not None:
                self.reached = None
                self._result(body, True, body.trip_distance, body.driving - body.trip_driving)
            if then is not None:
                then()
        except Exception as error:
            error.add_note(f"When a {type(body.entity).__name__} arrived, at {self.calendar.scale.describe(now)}.")
            raise
        if listener is not None:
            listener.trip_ended(body, None if mark is None else leg)

    def _go_back(self, body: Body, mark: Mark) -> None:
        mark.restore(body)
        self.reached, self._synced_at = None, -1

    def _number_trip(self, body: Body) -> None:
        self._last_trip += 1
        body.trip = self._last_trip
        if self._trip_count == len(self._trips):
            self._trips, self._tokens = append(self._trips, None), append(self._tokens, self._trip_count)
        body.token = self._tokens[self._trip_count]
        self._trips[body.token] = body
        self._trip_count += 1

    def _forget_trip(self, body: Body) -> None:
        self.calendar.cancel(body.timer)
        self._trip_count -= 1
        self._trips[body.token], self._tokens[self._trip_count] = None, body.token
        body.trip, body.then, body.mark, body.driven_until = 0, None, None, body.moved_until
        body.leg = body.listener = None
        if body.arrival is not None:
            body.arrival.finish(False)
            body.arrival = None
        if len(self._ticked) > 0 and body in self._ticked:
            del self._ticked[body]
            if not self._ticked:
                self.ticker.remove(self)

    def _schedule_arrival(self, body: Body) -> None:
        leg = body.leg
        exact = (self.time_to_go(body) if leg is None else leg.micros) + body.carry
        body.mark = Mark(body)
        self._top_speed = max(self._top_speed, body.speed)
        if exact < float(END_OF_TIME - body.moved_until):  # else it stands still until its speed is set
            whole = i64(exact + 0.5)
            body.final_carry = exact - float(whole)
            self._arrive_at(body, body.moved_until + whole)

    def _arrive_at(self, body: Body, time: i64) -> None:
        now = self.calendar.now
        if time <= now and self._empty_trips.add(now) > MOST_AT_ONE_INSTANT + len(self.bodies):
            raise RunError(
                f"At {self.calendar.scale.describe(now)}, a {type(body.entity).__name__} keeps driving to where it"
                " is, so time cannot move on. Send it elsewhere, or let it wait."
            )
        body.timer = self.calendar.set_timer(max(time, now), ENDING, self.address, body.token)

    def _tick(self, lapse: TimeLapse) -> None:
        for body in list(self._ticked):
            if not body.has_arrived:
                if body.asks_speed:
                    body.speed = checked_speed(body.entity, body.entity.speed)
                self._step(body, lapse.end_micros)

    def _step(self, body: Body, until: i64) -> None:
        self.reached = None
        used = self._drive(body, max(until - body.moved_until, 0))
        if body.has_arrived:
            body.moved_until += used
            self._arrive_at(body, body.moved_until)
        else:
            body.moved_until = max(until, body.moved_until)


def _trip_of(body: Body) -> int:
    return body.trip


def checked_speed(entity: object, speed: Any) -> float:
    if (isinstance(speed, float) or is_number(speed)) and 0 <= speed < math.inf:
        return float(speed)
    raise ModelError(
        f"The speed of a {type(entity).__name__} must be a finite number of at least zero, not {speed!r}."
        " Give it one with speed=."
    )
