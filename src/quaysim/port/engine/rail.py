"""The core of a row of quay cranes: it shares them among the ships, moves them, and times their work."""

from collections.abc import Callable
from typing import Any, Final, cast, final

from mypy_extensions import i64

from quaysim.kernel.engine.backlog import NEVER
from quaysim.kernel.engine.calendar import ENDING, Calendar
from quaysim.kernel.engine.core import Core
from quaysim.kernel.engine.timers import NO_TIMER
from quaysim.port.engine.crane_plans import assign, send_off, share_cranes
from quaysim.port.engine.cranes import MOVING, WAITING, WORKING, CraneMove, QuayCrane, ShipJob
from quaysim.resources.engine.amounts import UNIT, Duty
from quaysim.resources.engine.claims import Need
from quaysim.resources.engine.units import Unit, UnitPool
from quaysim.stats.engine.meters import LevelMeter, TimeMeter

# The token of the one timer for the next arrival or end of work. The others are the numbers of cranes, plus one.
_NEXT_CHANGE: Final[i64] = 0
# From buffer to buffer, in metres. It matters only for pictures.
_WIDTH: Final = 27.0


@final
class CranePool(UnitPool):
    """Has the cranes' shifts and breakdowns. A claim on it is for a lift, and its wish is the `CraneMove`."""

    def __init__(self, rail: "Rail", count: i64) -> None:
        super().__init__(rail.calendar, rail.label, count * UNIT, True)
        self.is_selective, self.counted_as, self.most_counted = True, "count", count
        self.version: i64 = 0
        self._rail: Final = rail

    def prepare(self, need: Need) -> None:
        move = need.wish
        if not (isinstance(move, CraneMove) and move._job in self._rail.jobs):
            raise self.failure(
                f"lift() is for the moves that its then_crane_work gives, once each, but not for {move!r:.200}. If a"
                " move has been turned into something else, say how to find it, as in lift(lambda job: job.move)."
            )

    def room(self) -> i64:
        # Busy cranes are nearly always in their cycle, and then the line need not be looked at.
        return self._rail.waiting.value * UNIT

    def fits(self, need: Need) -> bool:
        move = cast(CraneMove, need.wish)
        crane = move._crane
        if crane is None or crane.is_in_cycle:
            return False
        return crane.is_available() and move._job.working < move._job.most

    def never_fits(self, need: Need) -> str:
        return "has been lifted already. Give lift() to one step only." if cast(CraneMove, need.wish)._is_lifted else ""

    def is_rival(self, earlier: Need, need: Need) -> bool:
        return cast(CraneMove, earlier.wish)._crane is cast(CraneMove, need.wish)._crane

    def can_pass(self, need: Need, rival: Need) -> bool:
        return False

    def choose(self, need: Need) -> Unit:
        return self.units[cast(CraneMove, need.wish).crane]

    def take(self, need: Need) -> None:
        super().take(need)
        self._rail.begin_lift(cast(CraneMove, need.wish))

    def give_back(self, need: Need) -> None:
        super().give_back(need)
        self._rail.end_lift(cast(CraneMove, need.wish))

    def resize(self, size: i64) -> None:
        self._rail.duty.schedule(size)
        super().resize(size)

    def unit_changed(self, unit: Unit) -> None:
        self._rail.unit_changed(unit)

    def state(self) -> i64:
        return self.version

    def may_ease(self) -> bool:
        return super().may_ease() or self._rail.duty.at_work.value > self.used or self._rail.moving.value > 0

    def touch(self) -> None:
        self.version += 1
        self.changed()


@final
class Rail(Core):
    """The cranes are listed from the quay's metre 0 on. Call `install` before it is used."""

    def __init__(self, calendar: Calendar, label: str, count: i64, micros_per_metre: float) -> None:
        super().__init__(calendar, label)
        self.cranes: Final[list[QuayCrane]] = []
        # In order of berthing, and along the quay.
        self.jobs: Final[list[ShipJob]] = []
        self._along: Final[list[ShipJob]] = []
        # A user's rule, which gets the jobs and the number of cranes and gives each job's share.
        self.share_by: Callable[[Any, Any], Any] | None = None
        self.duty: Final = Duty(calendar)
        # How many cranes are meant for a ship, are on their way and wait for vehicles; and how many ships are worked.
        self.assigned: Final = LevelMeter(calendar)
        self.moving: Final = LevelMeter(calendar)
        self.waiting: Final = LevelMeter(calendar)
        self.ships: Final = LevelMeter(calendar)
        self.times: Final = TimeMeter(calendar)
        self.waits: Final = TimeMeter(calendar)
        self.lost: i64 = 0
        # Of the ships that are finished, less all that were done in the warm-up.
        self._moves = 0.0
        self._length = 0.0
        self._width = 0.0
        self._micros_per_metre: Final = micros_per_metre
        self._available: list[QuayCrane] = []
        self._have_cranes_changed = True
        self._was_available: Final[list[bool]] = [False] * count
        self._timer: i64 = NO_TIMER
        calendar.add(self)
        calendar.dependants.append(self)
        calendar.meters.append(self)
        self.pool: Final = CranePool(self, count)

    def install(self, length: float) -> None:
        """Spread the cranes evenly along a quay."""
        count = self.pool.most_counted
        self._length, self._width = length, min(_WIDTH, length / float(count))
        for number in range(count):
            self.cranes.append(QuayCrane(self.pool.hire(), length * (float(number) + 0.5) / float(count)))

    def begin(self, job: ShipJob) -> None:
        now = job.began = job.since = self.calendar.now
        place = len(self.jobs)
        while place > 0 and self.jobs[place - 1].berthed > job.berthed:
            place -= 1
        self.jobs.insert(place, job)
        place = len(self._along)
        while place > 0 and self._along[place - 1].middle > job.middle:
            place -= 1
        self._along.insert(place, job)
        self.ships.change(now, 1)
        if job.moves == 0.0:
            job.ends_at = now
        self.calendar.postpone(self)

    def call_off(self, job: ShipJob) -> None:
        if job in self.jobs:
            self.lost += 1
            self._end(job)
            self._moves += job.done

    def metres(self) -> list[float]:
        """Where to draw each crane: along its ship, and otherwise clear of its neighbours."""
        metres: list[float] = []
        bound = self._length
        for crane in reversed(self.cranes):
            job = crane.job
            if job is not None:
                bound = job.metre_of(job.cranes.index(crane), len(job.cranes))
            else:
                bound = min(crane.position_at(self.calendar.now), bound - self._width)
            metres.append(bound)
        metres.reverse()
        bound = -self._width / 2.0
        for number in range(len(metres)):
            bound = metres[number] = max(metres[number], bound + self._width)
        bound = self._length + self._width / 2.0
        for number in range(len(metres) - 1, -1, -1):
            bound = metres[number] = min(metres[number], bound - self._width)
        return metres

    def moves_done(self) -> float:
        return self._moves + sum([job.done_by(self.calendar.now) for job in self.jobs])

    def restart(self) -> None:
        self._moves -= self.moves_done()

    # What the pool says.

    def unit_changed(self, unit: Unit) -> None:
        is_available = self.cranes[unit.number].is_available()
        if is_available != self._was_available[unit.number]:
            self._was_available[unit.number], self._have_cranes_changed = is_available, True
            self.calendar.postpone(self)

    def begin_lift(self, move: CraneMove) -> None:
        crane = self.cranes[move.crane]
        crane.moves.remove(move)
        move._crane, move._is_lifted = None, True
        crane.is_in_cycle, crane.cycle_ends = True, self.calendar.now + i64(move._job.cycle + 0.5)
        self._update_state(crane)
        self.pool.touch()

    def end_lift(self, move: CraneMove) -> None:
        crane = self.cranes[move.crane]
        # The pool takes its work to be over, but its cycle goes on.
        if crane.unit.failures is not None and crane.state == WORKING:
            crane.unit.failures.start_work()
        self.calendar.schedule(max(crane.cycle_ends, self.calendar.now), ENDING, self.address, move.crane + 1)

    # Events.

    def fire(self, token: i64) -> None:
        if token != _NEXT_CHANGE:
            self._end_cycle(self.cranes[token - 1])
            return
        self.calendar.postpone(self)
        for job in [job for job in self.jobs if job.ends_at <= self.calendar.now]:
            self._finish(job)

    def catch_up(self) -> None:
        now = self.calendar.now
        self._plan()
        for crane in self.cranes:
            job = crane.job
            if job is not None and job is not crane.target:
                self._try_to_leave(crane, job)
        send_off(self.cranes, now, self._micros_per_metre)
        due = self._let_cranes_arrive()
        for job in self.jobs:
            due = min(due, job.ends_at)
        if due != self.calendar.timers.due(self._timer):
            self.calendar.cancel(self._timer)
            if due != NEVER:
                self._timer = self.calendar.set_timer(due, ENDING, self.address, _NEXT_CHANGE)
        for job in self.jobs:
            if job.ahead > 0:
                self._hand_out_moves(job)
        self.pool.touch()

    def awaits_background(self) -> bool:
        return len(self.jobs) > 0 and self.pool.expects_more()

    def progress(self) -> i64:
        return self.times.count + i64(self.moves_done())

    def _plan(self) -> None:
        is_stale, self._have_cranes_changed = self._have_cranes_changed, False
        if is_stale:
            self._available = [crane for crane in self.cranes if crane.is_available()]
            for crane in self.cranes:
                if not crane.is_available():
                    crane.target = None
        if self._share_out(len(self._available)) or is_stale:
            assign(self._available, self._along, self.calendar.now)
        assigned: i64 = 0
        for job in self.jobs:
            assigned += job.share
        self.assigned.change(self.calendar.now, assigned - self.assigned.value)

    def _share_out(self, cranes: i64) -> bool:
        if self.share_by is None or not self.jobs:
            return share_cranes(self.jobs, cranes)
        shares = cast(list[int], self.call_with_two(self.share_by, self.jobs, cranes))
        for number, job in enumerate(self.jobs):
            job.share = shares[number]
        return True

    def _try_to_leave(self, crane: QuayCrane, job: ShipJob) -> None:
        """It first makes the moves that it has begun, as vehicles are on their way to it. If it cannot, others do."""
        if not crane.is_available():
            for move in crane.moves:
                move._crane = None
                job.unclaimed.append(move)
            crane.moves.clear()
        if not (crane.moves or crane.is_in_cycle):
            self._leave(crane, job)

    def _leave(self, crane: QuayCrane, job: ShipJob) -> None:
        if crane.state == WORKING:
            job.add_working(self.calendar.now, -1)
        job.cranes.remove(crane)
        crane.job = None
        self._update_state(crane)

    def _let_cranes_arrive(self) -> i64:
        """Returns when the next one will."""
        now, due = self.calendar.now, NEVER
        for crane in self.cranes:
            job = crane.target
            if job is not None and crane.job is None and crane.goal == job.middle:
                if crane.arrives_at > now:
                    due = min(due, crane.arrives_at)
                else:
                    self._arrive(crane, job)
            self._update_state(crane)
        return due

    def _arrive(self, crane: QuayCrane, job: ShipJob) -> None:
        crane.job, place = job, len(job.cranes)
        while place > 0 and job.cranes[place - 1].unit.number > crane.unit.number:
            place -= 1
        job.cranes.insert(place, crane)
        if not job.has_had_crane:
            job.has_had_crane = True
            self.waits.record(self.calendar.now - job.began)

    def _update_state(self, crane: QuayCrane) -> None:
        before, state = crane.state, crane.due_state()
        if state == before:
            return
        now = self.calendar.now
        crane.state, crane.in_state_since = state, now
        if state == MOVING or before == MOVING:
            self.moving.change(now, 1 if state == MOVING else -1)
        if state == WAITING or before == WAITING:
            self.waiting.change(now, 1 if state == WAITING else -1)
        if state == WORKING or before == WORKING:
            change: i64 = 1 if state == WORKING else -1
            job, failures = crane.job, crane.unit.failures
            self.duty.work(change * UNIT)
            if job is not None:
                job.add_working(now, change)
            if failures is not None and state == WORKING:
                failures.start_work()
            elif failures is not None:
                failures.stop_work()

    def _finish(self, job: ShipJob) -> None:
        self._end(job)
        self._moves += job.moves
        self.times.record(self.calendar.now - job.began)
        job.client.finished(job)

    def _end(self, job: ShipJob) -> None:
        self.jobs.remove(job)
        self._along.remove(job)
        for crane in self.cranes:
            if crane.target is job:
                crane.target = None
            if crane.job is job:
                self._leave(crane, job)
        self.ships.change(self.calendar.now, -1)
        self.calendar.postpone(self)

    # Move by move.

    def _end_cycle(self, crane: QuayCrane) -> None:
        job = crane.job
        assert job is not None
        crane.is_in_cycle = False
        job.done += 1.0
        self._update_state(crane)
        self.pool.touch()
        if job.done >= job.moves:
            self._finish(job)
        elif crane.target is job:
            self._hand_out_moves(job)
        elif not crane.moves:
            self.calendar.postpone(self)

    def _hand_out_moves(self, job: ShipJob) -> None:
        """Each goes to the crane that has the fewest."""
        while job.unclaimed or float(job.begun) < job.moves:
            chosen: QuayCrane | None = None
            for crane in job.cranes:
                is_staying = crane.target is job and crane.is_available()
                if is_staying and (chosen is None or _in_hand(crane) < _in_hand(chosen)):
                    chosen = crane
            if chosen is None or (_in_hand(chosen) >= job.ahead and not job.unclaimed):
                return
            if job.unclaimed:
                self._give(job.unclaimed.pop(0), chosen)
            else:
                move = CraneMove(job, job.begun if job.boxes is None else job.boxes[job.begun])
                job.begun += 1
                self._give(move, chosen)
                job.client.begin_move(move)

    def _give(self, move: CraneMove, crane: QuayCrane) -> None:
        job = move._job
        move._crane, move.crane = crane, crane.unit.number
        move.position = job.metre_of(job.cranes.index(crane), len(job.cranes))
        crane.moves.append(move)
        self._update_state(crane)
        self.pool.touch()


def _in_hand(crane: QuayCrane) -> i64:
    return len(crane.moves) + i64(crane.is_in_cycle)
