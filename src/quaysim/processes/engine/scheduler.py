"""The loop that runs each process from one `yield` to the next.

A process never runs inside other code. One that starts or is interrupted joins the ready ones, which run once the
current event is over. One whose wait is over goes on behind all else that ends at that instant, as in SimPy.
"""

import gc
from types import CellType, GeneratorType
from typing import Any, Final, cast, final

from librt.vecs import append, vec
from mypy_extensions import i64

from quaysim.kernel.engine.calendar import ENDING, MOST_AT_ONE_INSTANT, Calendar
from quaysim.kernel.engine.timers import NO_TIMER
from quaysim.kernel.errors import ModelError, RunError
from quaysim.kernel.randomness.distribution import Parametric
from quaysim.processes.engine.decisions import Decision
from quaysim.processes.engine.groups import ProcessGroup, ProcessKind
from quaysim.processes.engine.process import Process, Runtime, is_for_ever
from quaysim.processes.generators import place_of, short_name
from quaysim.processes.wording import check_generator
from quaysim.resources.engine.claims import Claim, ResourceCore
from quaysim.resources.engine.process_claims import ProcessClaim
from quaysim.resources.engine.waits import Steps, Wait
from quaysim.resources.interruptions import Interrupted
from quaysim.stats.engine.stays import Stays

# Compiled code would look these up by name on each use.
_next: Final[Any] = next
_GENERATOR: Final[Any] = GeneratorType
_PARAMETRIC: Final[Any] = Parametric
_CELL: Final[Any] = CellType
_referents: Final[Any] = gc.get_referents
_ENDED: Final = object()


@final
class Scheduler(Runtime):
    def __init__(self, calendar: Calendar, host: Any) -> None:
        super().__init__(calendar, host)
        self.groups: Final[dict[tuple[str, bool], ProcessGroup]] = {}
        self.groups_of_nodes: Final[list[ProcessGroup]] = []
        # Every process that has not ended, by its slot. So Python closes none, which would run its `finally` blocks.
        self.processes: Final[list[Process | None]] = []
        # Whether the run halts at a decision, and the one at which it has.
        self.is_asking = False
        self.decision: Decision | None = None
        self._free = vec[i64]()
        self._free_count: i64 = 0
        self._kinds: Final[dict[tuple[int, object], ProcessKind]] = {}
        self._last_kind: ProcessKind | None = None

    def start(self, generator: Any, label: object = None) -> Process:
        if type(generator) is not _GENERATOR or generator.gi_suspended:
            check_generator(generator)
        kind = self._last_kind
        if kind is None or kind.code is not generator.gi_code or kind.label is not label:
            kind = self._last_kind = self._kind_of(generator, label)
        process, parent = self.start_as(generator, kind), self.calendar.actor
        if isinstance(parent, Process):
            self._inherit(process, parent)
        return process

    def start_as(self, generator: Any, kind: ProcessKind) -> Process:
        slot = self._take_slot()
        process = self.processes[slot] = Process(self, generator, kind, slot)
        group = kind.group
        group.started += 1
        if group.is_measured:
            group.level.change(self.calendar.now, 1)
        if self.writers:
            process.is_traced = True
            if group.is_measured:
                process.write_row(group.label, "enter")
        self.make_ready(process)
        return process

    def group(self, label: str, is_measured: bool) -> ProcessGroup:
        if (label, is_measured) not in self.groups:
            self.groups[label, is_measured] = ProcessGroup(self.calendar, label, is_measured)
            for write in self.writers if is_measured else []:
                if isinstance(write, Stays):
                    write.add_node(label)
        return self.groups[label, is_measured]

    def all_groups(self) -> list[ProcessGroup]:
        return [*self.groups.values(), *self.groups_of_nodes]

    def contested(self) -> list[ResourceCore]:
        """The resources that processes have used, and for which somebody waits."""
        used = {address: None for group in self.all_groups() for address in group.used}
        cores = [self.calendar.handler(address) for address in used]
        return [core for core in cores if isinstance(core, ResourceCore) and core.line.first is not None]

    def fire(self, token: i64) -> None:
        process = self.processes[token]
        assert process is not None
        process.timer, process.is_ready = NO_TIMER, False
        self._run(process)

    def catch_up(self) -> None:
        self.decision = None
        while self.first_ready is not None and self.calendar.halted_by is None:
            process = self.first_ready
            self.first_ready, process.next_ready, process.is_ready = process.next_ready, None, False
            if self.first_ready is None:
                self.last_ready = None
            self._run(process)

    def redraw(self) -> None:
        for process in self.processes:
            if process is not None:
                process.redraw()

    def break_off(self) -> None:
        """In a copy that was made while a process ran. One that was deciding can go on, and any other never does."""
        process, self.calendar.actor, self.is_asking = self.calendar.actor, None, False
        if isinstance(process, Process) and self.decision is not None:
            process.target = self.decision
            self._halt(process, self.decision)
        self.calendar.defer(self)

    def _run(self, process: Process) -> None:
        calendar = self.calendar
        if process.instant != calendar.now:
            process.instant, process.steps = calendar.now, 0
        calendar.actor = process
        try:
            while self._step(process):
                pass
        except BaseException as error:
            calendar.actor = None
            if not calendar.broken:
                error.add_note(f"In the process {process!r} at {calendar.scale.describe(calendar.now)}.")
                if isinstance(error, Interrupted):
                    error.add_note("To go on after an interrupt, put the `yield` in try: ... except qs.Interrupted:.")
            calendar.broken = True
            raise
        calendar.actor = None
        if process.interrupts is not None and not (process.is_over or process.is_ready):
            process.deliver_interrupt()

    def _step(self, process: Process) -> bool:
        """Run it to its next `yield`. True if it can go on from there at once."""
        target, generator = process.target, process.generator
        process.steps += 1
        if process.steps > MOST_AT_ONE_INSTANT:
            raise RunError(
                f"{process.label!r} goes on and on without time passing, at {place_of(generator)}. Have it wait for a"
                " duration above zero."
            )
        try:
            yielded = self._advance(process) if target is None else self._resume(process, target)
        except StopIteration as end:
            return self._end(process, end.value, None)
        except Exception as error:
            if self.calendar.broken or not (process.callers or (process.is_awaited() and process.carrier is None)):
                raise
            return self._end(process, None, error)
        if yielded is _ENDED:
            return self._end(process, None, None)
        if isinstance(yielded, ProcessClaim) and yielded.is_granted and yielded.owner is process:
            yielded.was_yielded = True
            if yielded.has_unit:
                process.target = yielded.wait()
            return self._is_next(process)
        try:
            return self._await(process, yielded)
        except ModelError as error:
            where = f"{process.label!r} at {self.calendar.scale.describe(self.calendar.now)}, {place_of(generator)}"
            self.calendar.broken = True
            raise RunError(f"{where}: {error}") from None

    def _advance(self, process: Process) -> object:
        if process.kind.returns_values or process.callers is not None:
            return _next(process.generator)
        for yielded in process.generator:  # this spares the cost of a `StopIteration`
            return yielded
        return _ENDED

    def _resume(self, process: Process, target: Wait) -> object:
        process.target = None
        if isinstance(target, Decision) and not target.is_over:
            self.decision = target
            target.finish(target.default())
            self.decision = None
        if target.error is not None:
            return process.generator.throw(target.error)
        value = target.value
        if value is None:
            return self._advance(process)
        if isinstance(value, ProcessClaim):
            process.adopt(value)
        return process.generator.send(value)

    def _await(self, process: Process, yielded: object) -> bool:
        if isinstance(yielded, Steps):
            process.callers = [*(process.callers or []), process.generator]
            process.generator = yielded.generator
            return True
        if _is_duration(yielded):
            process.given, process.duration = yielded, process.micros(yielded)
            process.sleep(process.duration)
            return False
        if isinstance(yielded, Decision):
            process.target = yielded
            return yielded.is_over or not self.is_asking or self._halt(process, yielded)
        wait = process.target = process.as_wait(yielded)
        if wait.is_over:
            return wait.is_prompt or self._is_next(process)
        process.since = self.calendar.now
        wait.add_waiter(process)
        return False

    def _is_next(self, process: Process) -> bool:
        """Its wait was over at once. It is spared the calendar, unless others are due before it."""
        if self.first_ready is None and not self.calendar.has_more_at_this_instant(ENDING):
            return True
        self.line_up(process)
        return False

    def _halt(self, process: Process, decision: Decision) -> bool:
        """Nothing else happens until the run goes on, and then this process comes first, as if it had not stopped."""
        process.is_ready, process.next_ready, self.first_ready = True, self.first_ready, process
        if self.last_ready is None:
            self.last_ready = process
        self.decision = decision
        self.calendar.halt(self)
        return False

    def _end(self, process: Process, value: object, error: BaseException | None) -> bool:
        """Its generator is over. True if that was one of its `Steps`."""
        if process.callers:
            process.generator, process.target = process.callers.pop(), Wait()
            process.target.error = error
            process.target.finish(value)
            return True
        group, now = process.kind.group, self.calendar.now
        if group.is_measured:
            group.level.change(now, -1)
            if error is None:
                group.times.record(now - process.started)
            else:
                group.failed += 1
            if process.is_traced:
                process.write_row(group.label, "leave" if error is None else "lose")
        self.processes[process.slot] = process.generator = None
        self._free[self._free_count] = process.slot
        self._free_count += 1
        process.error = error
        process.finish(value)
        if process.carrier is not None:
            carrier, process.carrier = cast(Claim, process.carrier), None
            carrier.proceed()
        return False

    def _inherit(self, process: Process, parent: Process) -> None:
        """It takes over the claims that it is given as arguments."""
        process.steps = parent.steps  # so a chain of processes that takes no time is caught too
        if parent.loose_claims > 0:
            held: list[object] = _referents(process.generator)
            held += _referents(*[each for each in held if type(each) is _CELL])
            for argument in held:
                if isinstance(argument, ProcessClaim) and argument.owner is parent:
                    process.adopt(argument)

    def _take_slot(self) -> i64:
        if self._free_count > 0:
            self._free_count -= 1
            return self._free[self._free_count]
        self._free = append(self._free, 0)
        self.processes.append(None)
        return len(self.processes) - 1

    def _kind_of(self, generator: Any, label: object) -> ProcessKind:
        if not (label is None or (isinstance(label, str) and label.strip())):
            raise ModelError(f"The label of a process is text, such as 'Trucks', not {label!r:.200}.")
        code = generator.gi_code
        kind = self._kinds.get((id(code), label))
        if kind is None:
            function = short_name(generator.__qualname__)
            group = self.group(function, False) if label is None else self.group(str(label), True)
            kind = self._kinds[id(code), label] = ProcessKind(code, function, label, group)
        return kind


def _is_duration(yielded: object) -> bool:
    """The most common kinds are tested first."""
    if type(yielded) is _PARAMETRIC:
        return True
    return not is_for_ever(yielded) if isinstance(yielded, (float, int)) else not isinstance(yielded, (Wait, Claim))
