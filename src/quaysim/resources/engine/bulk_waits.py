"""What a process yields to fill a bulk store or draw on it."""

from typing import Final, cast, final

from mypy_extensions import i64

from quaysim.resources.engine.bulk import BulkCore, Movement
from quaysim.resources.engine.variables import Variable
from quaysim.resources.engine.waits import Actor, Wait


@final
class MovementWait(Wait):
    """It begins when it is made. If its process is interrupted, it stops, and goes on if it is yielded again."""

    def __init__(self, store: BulkCore, is_fill: bool, amount: float, rate: Variable | None, per: i64) -> None:
        super().__init__(store.label)
        self.store: Final = store
        self.since: i64 = 0
        self._movement: Final = _AwaitedMovement(self, is_fill, amount, rate, per)
        self._has_begun = False

    def begin(self, actor: Actor) -> None:
        if not self._has_begun:
            self.start()

    def start(self) -> None:
        calendar = self.store.calendar
        if calendar.actor is not None:
            cast(Actor, calendar.actor).uses(self.store.address)
        self._has_begun, self.since = True, calendar.now
        self.store.begin(self._movement)

    def abandon(self) -> None:
        self._has_begun = False
        self.store.halt(self._movement)
        self.note_held_up()

    def note_held_up(self) -> None:
        """Only the time that the store has cost counts as waiting for it."""
        self.served_from = self.since + i64(self._movement.held_up)
        self._movement.held_up = 0.0


@final
class _AwaitedMovement(Movement):
    def __init__(self, wait: MovementWait, is_fill: bool, amount: float, rate: Variable | None, per: i64) -> None:
        super().__init__(is_fill, amount, rate, per)
        self._wait: Final = wait

    def finished(self) -> None:
        self._wait.note_held_up()
        self._wait.finish(self.amount)
