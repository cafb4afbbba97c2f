"""The model that holds the processes of a simulator."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from quaysim.kernel.checks import check_list
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.engine.core import Core
from quaysim.kernel.errors import ModelError
from quaysim.kernel.labels import has_label
from quaysim.kernel.model import Model, Services, TraceRow
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.randomness.variates import Answers, Stream
from quaysim.processes.deadlock import ProcessDeadlockWatch
from quaysim.processes.engine.decisions import Decision
from quaysim.processes.engine.groups import USED, ProcessGroup
from quaysim.processes.engine.process import Process
from quaysim.processes.engine.scheduler import Scheduler
from quaysim.processes.warnings import warnings_about
from quaysim.resources.engine.conditions import Watch
from quaysim.resources.model import Resource, Resources
from quaysim.scene.description import Link, Part
from quaysim.scene.live import Status
from quaysim.stats.figures import Figures
from quaysim.stats.readings import read_level, read_times
from quaysim.stats.traits import Trait
from quaysim.stats.warnings import ResultWarning

if TYPE_CHECKING:
    from quaysim.processes.suspension import Suspender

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
        self.suspender: Suspender | None = None
        self._watches: dict[object, Watch] = {}
        # Each result asks for it, so it is kept with its `diagram_size`.
        self._diagram: tuple[int, tuple[Part | Link, ...]] = 0, ()

    def decide(self, label: str, options: Iterable[Any], default: Any, subject: object) -> Decision:
        if not isinstance(label, str):
            raise ModelError(f"A decision needs a label as its first argument, such as 'Berth', not {label!r:.200}.")
        if type(options) is not list:
            check_list(f"{label!r}: options", options)
            if isinstance(options, str) or not isinstance(options, Iterable):
                raise ModelError(f"{label!r}: the options of a decision are a list, not {options!r:.200}.")
        if not (default is None or callable(default)):
            raise ModelError(f"{label!r}: default= takes a function that picks one of the options, not {default!r}.")
        if not (listed := list(options)):
            raise ModelError(f"{label!r}: a decision needs at least one option. Wait until there is one.")
        actor = self.clock.calendar.actor
        subject = actor.item if subject is None and isinstance(actor, Process) else subject
        return Decision(label, listed, default, subject, self.clock.now)

    def answer(self, decision: Decision) -> Any:
        if self.suspender is not None and self.scheduler.is_asking:
            self.suspender.put_to_caller(decision)
        return decision.value if decision.is_over else decision.default()

    @property
    def is_used(self) -> bool:
        return bool(self.scheduler.processes or self.scheduler.groups_of_nodes)

    def expect(self, labels: Iterable[str], parts: Callable[[], Iterable[str]]) -> None:
        """A label comes only with its first process. So where there are any, one that no part has may be theirs."""
        for label in labels if self.is_used else ():
            if isinstance(label, str) and " [" not in label and not has_label(parts(), label):
                self.scheduler.group(label, True)

    def diagram_size(self) -> int:
        """It rises whenever the diagram gains a part or a link."""
        return sum(group.is_measured + len(group.used) for group in self.scheduler.all_groups())

    def allow_suspension(self) -> None:
        if self.suspender is None:
            from quaysim.processes.suspension import Suspender

            self.suspender = Suspender(self.scheduler)
            self.clock.fire = self.suspender.run

    # For the scheduler.

    def durations(self, function: str, label: str | None) -> Answers:
        """Changing the stream's name would change seeded results."""
        return Answers(Stream(lambda: self._randomness.stream(f"process: {function} {label}")), self.clock.scale)

    def watch(self, setting: object, user: ProcessGroup) -> Watch:
        variable = self._resources.variable(setting, is_tested=True)
        if variable not in self._watches:
            label = setting.label if isinstance(setting, Resource) else variable.name
            self._watches[variable] = Watch(self.clock.calendar, label, variable)
        if isinstance(setting, Resource):
            user.note(self._watches[variable].address, USED)
        return self._watches[variable]

    # As a model.

    def setup(self, services: Services) -> None:
        self._randomness, self._resources = services[RandomModel], services[Resources]
        self.clock.watch_for_deadlocks(ProcessDeadlockWatch(self.scheduler).check)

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
        if self._diagram[0] != (size := self.diagram_size()):
            self._diagram = size, tuple(self._pieces())
        return self._diagram[1]

    def _pieces(self) -> Iterator[Part | Link]:
        own = [group for group in self.scheduler.groups.values() if group.is_measured or group.used]
        yield from (Part(group.label, _KIND, traits=_TRAITS) for group in own)
        for group in (*own, *self.scheduler.groups_of_nodes):
            used = map(self.clock.calendar.handler, group.used)
            labels = dict.fromkeys(core.label for core in used if isinstance(core, Core))
            yield from (Link(group.label, label, "uses") for label in labels)

    def live(self) -> Iterator[Status]:
        return (Status(group.label, int(group.level.value), None, "under way") for group in self._measured())

    def cautions(self) -> Iterator[ResultWarning]:
        return warnings_about(self.scheduler)

    def trace(self, write: Callable[[TraceRow], object]) -> None:
        self.scheduler.writers.append(write)
        for process in filter(None, self.scheduler.processes):
            process.is_traced = True

    def _measured(self) -> list[ProcessGroup]:
        return [group for group in self.scheduler.groups.values() if group.is_measured]
