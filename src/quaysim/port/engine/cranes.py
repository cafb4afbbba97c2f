"""One quay crane, the work on one ship, and one move of that work."""

from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.backlog import NEVER
from quaysim.resources.engine.units import Unit
from quaysim.resources.engine.waits import Wait

# The states of a crane.
IDLE: Final[i64] = 0
WORKING: Final[i64] = 1
MOVING: Final[i64] = 2
WAITING: Final[i64] = 3
DOWN: Final[i64] = 4
STATE_NAMES: Final = ("idle", "working", "moving", "waiting", "down")


class CraneClient:
    """Whoever has asked for work on a ship: a node or a process."""

    def finished(self, job: "ShipJob") -> None:
        """The last move is done."""

    def begin_move(self, move: "CraneMove") -> None:
        """Start what must happen before a crane can make this move."""


@final
class WaitingProcess(CraneClient):
    def __init__(self) -> None:
        self.wait: Wait | None = None

    def finished(self, job: "ShipJob") -> None:
        assert self.wait is not None
        self.wait.finish()


@final
class ShipJob:
    """The crane work on one ship. `berth` is its `Holding` of the quay."""

    def __init__(self, client: CraneClient, token: i64, berth: Any, moves: float, most: i64, cycle: float) -> None:
        self.client: Final = client
        self.token: Final = token
        self.berth: Final[Any] = berth
        self.berthed: Final[float] = berth.since
        self.start: Final[float] = berth.grant
        self.length: Final[float] = berth.wish.length
        self.middle: Final[float] = self.start + self.length / 2.0
        self.moves: Final = moves
        self.most: Final = most
        # The microseconds that a crane takes for a move.
        self.cycle: Final = cycle
        self.began: i64 = 0
        self.has_had_crane = False
        # How many cranes are its due, which of them have come, and how many are at work.
        self.share: i64 = 0
        self.cranes: Final[list[QuayCrane]] = []
        self.working: i64 = 0
        # The moves that were done at `since`.
        self.done = 0.0
        self.since: i64 = 0
        self.ends_at: i64 = NEVER
        # If it goes move by move: how many moves a crane has begun at a time, and how many have been begun in all.
        self.ahead: i64 = 0
        self.begun: i64 = 0
        self.boxes: list[Any] | None = None
        # Moves that are begun, whose crane has broken down or gone off duty.
        self.unclaimed: Final[list[CraneMove]] = []

    def done_by(self, now: i64) -> float:
        if self.ahead > 0 or self.working == 0:
            return self.done
        return min(self.done + float(now - self.since) * float(self.working) / self.cycle, self.moves)

    def add_working(self, now: i64, change: i64) -> None:
        self.done, self.since = self.done_by(now), now
        self.working += change
        if self.ahead == 0 and self.ends_at > now:  # work that ends at this very instant is done
            left = (self.moves - self.done) * self.cycle
            is_due = self.working > 0 and left < 1e17
            self.ends_at = now + i64(left / float(self.working) + 0.5) if is_due else NEVER

    def metre_of(self, place: i64, count: i64) -> float:
        """Where one of so many cranes stands, as they are spread evenly along the ship."""
        return self.start + self.length * (float(place) + 0.5) / float(count)


@final
class CraneMove:
    """One box that a crane is to lift on or off a ship."""

    def __init__(self, job: ShipJob, box: object) -> None:
        self.ship: Final[Any] = job.berth.wish.ship
        self.box: Final[Any] = box
        # The crane's number, counted from 0 at the quay's metre 0, and the metre at which it stands.
        self.crane: i64 = 0
        self.position = 0.0
        self._job: Final = job
        self._crane: QuayCrane | None = None
        self._is_lifted = False

    def __repr__(self) -> str:
        return f"CraneMove({self.box!r}, crane {self.crane})"

    def __str__(self) -> str:
        return f"box {self.box}" if self._job.boxes is None else str(self.box)


@final
class QuayCrane:
    """For the time that a change of ship takes, all the cranes of a ship count as standing at its middle."""

    def __init__(self, unit: Unit, position: float) -> None:
        self.unit: Final = unit
        self.state: i64 = IDLE
        self.in_state_since: i64 = 0
        # The ship that it stands at, and the one that it is meant for.
        self.job: ShipJob | None = None
        self.target: ShipJob | None = None
        # It goes from `position` at `left_at` to `goal` at `arrives_at`.
        self.position = position
        self.goal = position
        self.left_at: i64 = 0
        self.arrives_at: i64 = 0
        # The moves that it has begun but not lifted. From a lift on, it is in its cycle.
        self.moves: Final[list[CraneMove]] = []
        self.is_in_cycle = False
        self.cycle_ends: i64 = 0

    def is_available(self) -> bool:
        return self.unit.is_present and not self.unit.is_down

    def position_at(self, now: i64) -> float:
        if now >= self.arrives_at:
            return self.goal
        share = float(now - self.left_at) / float(self.arrives_at - self.left_at)
        return self.position + (self.goal - self.position) * share

    def head_for(self, goal: float, now: i64, micros_per_metre: float) -> None:
        if goal != self.goal:
            self.position, self.left_at, self.goal = self.position_at(now), now, goal
            self.arrives_at = now + i64(min(abs(goal - self.position) * micros_per_metre, 1e17) + 0.5)

    def due_state(self) -> i64:
        job = self.job
        if self.unit.is_down:
            return DOWN
        if job is None:
            return IDLE if self.target is None else MOVING
        if job.ahead == 0 or self.is_in_cycle:
            return WORKING
        return WAITING if self.moves else IDLE
