"""The core of `then_process`: a station whose work is a process."""

from collections.abc import Callable
from types import GeneratorType
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import ENDING
from quaysim.network.engine.items import Items
from quaysim.network.engine.jobs.station import Job, Station
from quaysim.network.engine.regions.item_claims import is_held_by_item
from quaysim.processes.engine.groups import ProcessGroup, ProcessKind
from quaysim.processes.engine.process import Process
from quaysim.processes.engine.scheduler import Scheduler
from quaysim.processes.generators import short_name
from quaysim.resources.engine.claims import Claim, ResourceCore
from quaysim.resources.engine.pools import PoolCore


@final
class ItemProcess(Claim):
    """The process of one job. As a claim, it tells the line what the item holds."""

    def __init__(self, step: "ProcessStep", job: Job, process: Process) -> None:
        super().__init__(step.calendar, None)
        self.step: Final = step
        self.job: Final = job
        self.process: Final = process

    def holds(self, resource: ResourceCore) -> bool:
        return is_held_by_item(self.step, self.job.item, resource)

    def proceed(self) -> None:
        """The process has ended. If the job is paused just then, it ends when it runs again."""
        if self.job.is_running:
            self.step.run(self.job)


@final
class ProcessStep(Station):
    def __init__(self, items: Items, label: str, servers: PoolCore, scheduler: Scheduler, function: Any) -> None:
        super().__init__(items, label, servers, True, None)
        self.group: Final = ProcessGroup(items.calendar, label, False)
        self.group.counts_causes = True
        self.running: Final[dict[Job, Process]] = {}
        self._scheduler: Final = scheduler
        self._function: Final[Callable[[Any], object]] = function
        self._kind: ProcessKind | None = None
        scheduler.groups_of_nodes.append(self.group)

    def measure(self, job: Job) -> i64:
        value = self.items.value(job.item)
        generator: Any = self.call(self._function, value)
        if type(generator) is not GeneratorType:
            raise self.failure(
                f"its function gave {generator!r:.200}, but it must have `yield` in it. For a time, use then_delay, and"
                " for a change that takes no time, then_map."
            )
        kind = self._kind
        if kind is None or kind.code is not generator.gi_code:
            function = short_name(generator.__qualname__)
            kind = self._kind = ProcessKind(generator.gi_code, function, self.label, self.group)
        process = self.running[job] = self._scheduler.start_as(generator, kind)
        process.item, process.carrier = value, ItemProcess(self, job, process)
        process.pause()  # until the job first runs
        return 0

    def run(self, job: Job) -> None:
        process = self.running[job]
        if process.is_over:
            job.timer = self.calendar.set_timer(self.calendar.now, ENDING, self.address, job.number)
        else:
            process.resume("")

    def halt(self, job: Job) -> None:
        self.calendar.cancel(job.timer)
        self.running[job].pause()

    def fire(self, token: i64) -> None:
        job = self.jobs[token]
        value = self.running.pop(job).value
        if value is not None:
            self.items.set_value(job.item, value)
        super().fire(token)

    def add_waits(self, totals: dict[str, float]) -> None:
        super().add_waits(totals)
        for label, time in self.group.causes.totals.items():
            totals[label] = totals.get(label, 0.0) + time
