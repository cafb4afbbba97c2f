"""The model that holds the processes of a simulator."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from quaysim.kernel.clock import TimeModel
from quaysim.kernel.core import Core
from quaysim.kernel.model import Model, Services, TraceRow
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.randomness.variates import Answers, Stream
from quaysim.processes.engine.groups import ProcessGroup
from quaysim.processes.engine.scheduler import Scheduler
from quaysim.resources.engine.conditions import Watch
from quaysim.resources.model import Resource, Resources
from quaysim.scene.description import Link, Part
from quaysim.scene.live import Status
from quaysim.stats.figures import Figures
from quaysim.stats.readings import read_level, read_times
from quaysim.stats.traits import Trait

_KIND = "process"
_TRAITS = Trait.ENDS | Trait.VISITED


class Processes(Model):
    """The processes of a simulator. It is added by itself.

    Associated type: none. Provides: `Processes`. Needs: `TimeModel`, `RandomModel` and `Resources`.
    """

    needs = (TimeModel, RandomModel, Resources)

    def __init__(self, clock: TimeModel) -> None:
        self.provides = (Processes,)
        self.clock = clock
        self.scheduler = Scheduler(clock.calendar, self)
        self._watches: dict[object, Watch] = {}

    # For the scheduler.

    def durations(self, function: str, label: str | None) -> Answers:
        """Changing the stream's name would change seeded results."""
        return Answers(Stream(lambda: self._randomness.stream(f"process: {function} {label}")), self.clock.scale)

    def watch(self, setting: object, user: ProcessGroup) -> Watch:
        variable = self._resources.variable(setting)
        if variable not in self._watches:
            label = setting.label if isinstance(setting, Resource) else variable.name
            self._watches[variable] = Watch(self.clock.calendar, label, variable)
        if isinstance(setting, Resource):
            user.uses(self._watches[variable].address)
        return self._watches[variable]

    # As a model.

    def setup(self, services: Services) -> None:
        self._randomness, self._resources = services[RandomModel], services[Resources]

    def report(self) -> Iterator[Figures]:
        calendar = self.clock.calendar
        for group in self._measured():
            left, inside = group.times.count, group.level.value
            entered = left + group.failed + inside
            yield Figures(
                group.label,
                _KIND,
                entered=entered,
                left=left,
                lost=group.failed,
                inside=inside,
                time=read_times(group.times, calendar.scale.unit),
                occupancy=read_level(group.level, calendar.now),
                waited_for=group.causes.means(entered),
                traits=_TRAITS,
            )

    def describe(self) -> Iterable[Any]:
        for group in self.scheduler.groups.values():
            used = [self.clock.calendar.handler(address) for address in group.used]
            if group.is_measured or used:
                yield Part(group.label, _KIND, traits=_TRAITS)
            yield from (Link(group.label, core.label, "uses") for core in used if isinstance(core, Core))

    def live(self) -> Iterator[Status]:
        return (Status(group.label, int(group.level.value), None, "under way") for group in self._measured())

    def trace(self, write: Callable[[TraceRow], object]) -> None:
        self.scheduler.writers.append(write)
        for process in filter(None, self.scheduler.processes):
            process.is_traced = True

    def _measured(self) -> list[ProcessGroup]:
        return [group for group in self.scheduler.groups.values() if group.is_measured]
