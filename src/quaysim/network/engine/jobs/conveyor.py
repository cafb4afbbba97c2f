"""The core of a step that fills a bulk store or draws on it."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import ENDING
from quaysim.network.engine.items import Items
from quaysim.network.engine.jobs.station import Job, Station
from quaysim.network.engine.ledger import Record
from quaysim.resources.engine.bulk import BulkCore, Movement
from quaysim.resources.engine.causes import Cause
from quaysim.resources.engine.pools import PoolCore
from quaysim.resources.engine.variables import Variable


@final
class Conveyor(Station):
    """`terms(item)` gives an item's amount and its rate, which is a variable or None."""

    def __init__(
        self,
        items: Items,
        label: str,
        servers: PoolCore,
        store: BulkCore,
        is_fill: bool,
        terms: Callable[[Any], Any],
        per: i64,
    ) -> None:
        super().__init__(items, label, servers, True, None)
        self.store: Final = store
        self.is_fill: Final = is_fill
        self.per: Final = per
        self.moved = 0.0
        self._stop: Final = Cause(self, f"{label} (stopped)")
        self._terms: Final = terms
        self._movements: Final[dict[Job, JobMovement]] = {}

    def measure(self, job: Job) -> i64:
        terms: Any = self.call(self._terms, self.items.value(job.item))
        self._movements[job] = JobMovement(self, job, terms[0], terms[1])
        return 0

    def run(self, job: Job) -> None:
        movement = self._movements[job]
        if movement.is_done:
            movement.finished()
        else:
            self.store.begin(movement)

    def halt(self, job: Job) -> None:
        self.store.halt(self._movements[job])
        self.calendar.cancel(job.timer)

    def fire(self, token: i64) -> None:
        job = self.jobs[token]
        movement = self._movements.pop(job)
        self.moved += movement.amount
        for cause, time in ((self.store.cause, movement.held_up), (self._stop, movement.stopped)):
            if time >= 1.0:
                job.pauses = job.pauses or Record(self.calendar.now)
                job.pauses.waits[self.pause_ledger.spells_of([cause])] = round(time)
        super().fire(token)


@final
class JobMovement(Movement):
    def __init__(self, conveyor: Conveyor, job: Job, amount: float, rate: Variable | None) -> None:
        super().__init__(conveyor.is_fill, amount, rate, conveyor.per)
        self._conveyor: Final = conveyor
        self._job: Final = job

    def finished(self) -> None:
        calendar, job = self._conveyor.calendar, self._job
        job.timer = calendar.set_timer(calendar.now, ENDING, self._conveyor.address, job.number)

    def set_stalled(self, is_stalled: bool) -> None:
        if self._job.is_running and not self.is_done:
            self._conveyor.set_working(self._job, not is_stalled)
