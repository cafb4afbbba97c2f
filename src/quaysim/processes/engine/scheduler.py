"""Processes, and the loop that runs each from one `yield` to the next.

A process never runs inside other code. One that starts or is interrupted joins the ready ones, which run once the
current event is over. One whose wait is over goes on behind all else that ends at that instant, as in SimPy.
"""

import gc
from collections.abc import Callable
from types import CellType, GeneratorType
from typing import Any, Final, cast, final

from mypy_extensions import i64

from quaysim.kernel.calendar import ENDING, MOST_AT_ONE_INSTANT, Calendar, Handler
from quaysim.kernel.errors import ModelError, RunError
from quaysim.kernel.model import TraceRow
from quaysim.kernel.randomness.variates import Answers
from quaysim.kernel.timers import NO_TIMER, NOT_DUE
from quaysim.processes.engine.alarms import Alarm, Alarms
from quaysim.processes.engine.decisions import Decision
from quaysim.processes.engine.groups import ProcessGroup, ProcessKind
from quaysim.processes.wording import bad_yield, check_generator, place_of, short_name
from quaysim.resources.engine.claims import Claim
from quaysim.resources.engine.process_claims import ProcessClaim
from quaysim.resources.engine.waits import Actor, Steps, Wait
from quaysim.resources.interruptions import Interrupted

# Compiled code would look these up by name on each use.
_next: Final[Any] = next
_GENERATOR: Final[Any] = GeneratorType


@final
class Process(Actor):
    """A generator that is being run. Yield it to wait for its end, and to get what it returns."""

    def __init__(self, scheduler: "Scheduler", generator: Any, kind: ProcessKind, slot: i64) -> None:
        super().__init__()
        self.scheduler: Final = scheduler
        self.generator: Any = generator
        # The generators that wait for `Steps`, outermost first.
        self.callers: list[Any] | None = None
        self.kind: Final = kind
        self.slot: Final = slot
        self.number: Final[i64] = kind.group.started
        self.started: Final[i64] = scheduler.calendar.now
        self.item: Any = None
        # What it waits for, until it goes on: a wait, a timer, or a duration that stands still.
        self.target: Wait | None = None
        self.timer: i64 = NO_TIMER
        self.left: i64 = NOT_DUE
        self.since: i64 = self.started
        self.pauses: i64 = 0
        # Its last duration, and what it has yielded for that.
        self.duration: i64 = 0
        self.given: object = None
        # The cause of each interrupt that it has yet to see, with the claim that it is about.
        self.interrupts: list[tuple[object, object]] | None = None
        self.is_ready = False
        self.next_ready: Process | None = None
        # How often it has gone on at the time `instant`.
        self.instant: i64 = self.started
        self.steps: i64 = 0

    @property
    def label(self) -> str:
        """Its label, or else the name of its function."""
        return self.kind.group.label

    @property
    def is_alive(self) -> bool:
        """Whether it has yet to end."""
        return not self.is_over

    def interrupt(self, cause: object = None) -> None:
        """Raise `qs.Interrupted` at its `yield`, once the running process has yielded. After its end, do nothing."""
        self.kind.group.has_been_interrupted = True
        self.disturb(cause, None)

    def __repr__(self) -> str:
        return f"{self.label}#{self.number}"

    # As an actor.

    def notify(self, wait: Wait) -> None:
        self._count_wait(wait)
        if wait.is_prompt:
            self.scheduler.make_ready(self)
        else:
            self.scheduler.line_up(self)

    def disturb(self, cause: object, claim: object) -> None:
        if self.is_over:
            return
        if self.interrupts is None:
            self.interrupts = []
        self.interrupts.append((cause, claim))
        # One whose wait is over gets its value first, and the interrupt at its next `yield`.
        if not self.is_ready and self.scheduler.calendar.actor is not self:
            self.deliver_interrupt()

    def deliver_interrupt(self) -> None:
        """It is waiting. Interrupts about claims that it has released meanwhile are dropped."""
        while self.interrupts:
            cause, claim = self.interrupts.pop(0)
            if not (isinstance(claim, ProcessClaim) and claim.is_released):
                left = self._stop_waiting()
                self.target = Wait()
                self.target.fail(Interrupted(cause, left))
                self.scheduler.make_ready(self)
                return
        self.interrupts = None

    def pause(self) -> None:
        self.pauses += 1
        calendar = self.scheduler.calendar
        if calendar.timers.due(self.timer) > calendar.now:
            self.left, self.timer = calendar.cancel(self.timer) - calendar.now, NO_TIMER
            self.since = calendar.now

    def resume(self, cause: str) -> None:
        self.pauses -= 1
        if self.pauses == 0 and self.left != NOT_DUE:
            self._count_pause(cause)
            left, self.left = self.left, NOT_DUE
            self.sleep(left)

    def as_wait(self, yielded: object) -> Wait:
        if isinstance(yielded, Decision):
            raise ModelError("a decision takes no time, so it cannot be one of several waits. Yield it by itself.")
        if isinstance(yielded, Wait):
            if not yielded.is_over:
                yielded.begin(self)
            return yielded
        if isinstance(yielded, Claim):
            if isinstance(yielded, ProcessClaim):
                self.adopt(yielded)
            elif yielded.first is not None:
                self.uses(yielded.first.resource.address)
            return yielded.wait()
        if isinstance(yielded, Steps):
            return self.scheduler.start(yielded.generator, None)
        return Alarm(self.scheduler.alarms, self.micros(yielded), yielded, self.durations())

    def watch(self, setting: object) -> object:
        return self.scheduler.host.watch(setting, self.kind.group)

    def uses(self, address: i64) -> None:
        self.kind.group.uses(address)

    def write_row(self, label: str, event: str) -> None:
        calendar = self.scheduler.calendar
        for write in self.scheduler.writers:
            write(TraceRow(calendar.scale.number(calendar.now), label, event, repr(self), self.item))

    # For the scheduler.

    def adopt(self, claim: ProcessClaim) -> None:
        """A claim stays with the process whose `with` it is in."""
        if claim.owner is not self and not (claim.is_in_with or claim.is_released):
            claim.hand_to(self)

    def durations(self) -> Answers:
        kind = self.kind
        if kind.durations is None:
            kind.durations = self.scheduler.host.durations(kind.function, kind.label)
        return cast(Answers, kind.durations)

    def micros(self, yielded: object) -> i64:
        try:
            return self.durations().micros(yielded)
        except ModelError as error:
            raise ModelError(bad_yield(yielded, str(error))) from None

    def sleep(self, micros: i64) -> None:
        calendar = self.scheduler.calendar
        if self.pauses > 0:
            self.left, self.since = micros, calendar.now
        else:
            self.timer = calendar.set_timer(calendar.now + micros, ENDING, self.scheduler.address, self.slot)

    def redraw(self) -> None:
        calendar = self.scheduler.calendar
        before = self.left if self.timer == NO_TIMER else calendar.timers.due(self.timer) - calendar.now
        left = before if before < 0 else self.durations().rest_after(self.given, self.duration - before, before)
        if left != before:
            self._stop_waiting()
            self.sleep(left)

    def _stop_waiting(self) -> float | None:
        """Returns what was left of its duration."""
        calendar, target, left = self.scheduler.calendar, self.target, self.left
        if target is not None:
            self._count_wait(target)
            target.remove_waiter(self)
            return None
        if left == NOT_DUE:
            left = calendar.cancel(self.timer) - calendar.now
        self.timer, self.left = NO_TIMER, NOT_DUE
        return calendar.scale.number(left)

    def _count_pause(self, cause: str) -> None:
        group, calendar = self.kind.group, self.scheduler.calendar
        group.causes.add_to(cause, float(calendar.now - max(self.since, calendar.measured_from)))

    def _count_wait(self, wait: Wait) -> None:
        group, calendar = self.kind.group, self.scheduler.calendar
        if group.is_measured and calendar.now > self.since:
            micros = float(max(min(calendar.now, wait.served_from) - max(self.since, calendar.measured_from), 0))
            if wait.cause:
                group.causes.add_to(wait.cause, micros)
                return
            causes = [] if wait.add_waits(group.causes) else wait.causes()
            for cause in causes:
                group.causes.add_to(cause, micros / len(causes))


@final
class Scheduler(Handler):
    """The `host` is the model of processes, which knows the run's streams and resources."""

    def __init__(self, calendar: Calendar, host: Any) -> None:
        super().__init__()
        self.calendar: Final = calendar
        self.host: Final = host
        self.alarms: Final = Alarms(calendar)
        self.groups: Final[dict[tuple[str, bool], ProcessGroup]] = {}
        self.writers: Final[list[Callable[[TraceRow], object]]] = []
        # Every process that has not ended, by its slot. So Python closes none, which would run its `finally` blocks.
        self.processes: Final[list[Process | None]] = []
        # Whether the run halts at a decision, and the one at which it has.
        self.is_asking = False
        self.decision: Decision | None = None
        self._free: Final[list[int]] = []
        self._kinds: Final[dict[tuple[str, object], ProcessKind]] = {}
        self._last_kinds: Final[dict[str, ProcessKind]] = {}
        self._first_ready: Process | None = None
        self._last_ready: Process | None = None
        calendar.add(self)

    def start(self, generator: Any, label: object) -> Process:
        if type(generator) is not _GENERATOR or generator.gi_suspended:
            check_generator(generator)
        kind = self._last_kinds.get(generator.__qualname__)
        if kind is None or (kind.label is not label and kind.label != label):
            kind = self._kind_of(generator.__qualname__, label)
        return self.start_as(generator, kind, None)

    def start_as(self, generator: Any, kind: ProcessKind, item: object) -> Process:
        if not self._free:
            self._free.append(len(self.processes))
            self.processes.append(None)
        slot: i64 = self._free.pop()
        process = self.processes[slot] = Process(self, generator, kind, slot)
        process.item = item
        group, parent = kind.group, self.calendar.actor
        group.started += 1
        if group.is_measured:
            group.level.change(self.calendar.now, 1)
        if self.writers:
            process.is_traced = True
            if group.is_measured:
                process.write_row(group.label, "enter")
        if isinstance(parent, Process):
            self._inherit(process, parent)
        self.make_ready(process)
        return process

    def make_ready(self, process: Process) -> None:
        process.is_ready = True
        if self._last_ready is None:
            self._first_ready = process
        else:
            self._last_ready.next_ready = process
        self._last_ready = process
        self.calendar.defer(self)

    def line_up(self, process: Process) -> None:
        process.is_ready = True
        self.calendar.schedule(self.calendar.now, ENDING, self.address, process.slot)

    def fire(self, token: i64) -> None:
        process = self.processes[token]
        assert process is not None
        process.timer, process.is_ready = NO_TIMER, False
        self._run(process)

    def catch_up(self) -> None:
        self.decision = None
        while self._first_ready is not None and self.decision is None:
            process = self._first_ready
            self._first_ready, process.next_ready, process.is_ready = process.next_ready, None, False
            if self._first_ready is None:
                self._last_ready = None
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
            yielded = _next(generator) if target is None else self._resume(process, target)
        except StopIteration as end:
            return self._end(process, end.value, None)
        except Exception as error:
            if self.calendar.broken or not (process.callers or process.is_awaited()):
                raise
            return self._end(process, None, error)
        if isinstance(yielded, ProcessClaim) and yielded.is_granted and yielded.owner is process:
            if yielded.need.grant is not None:
                process.target = yielded.wait()
            return self._is_next(process)
        try:
            return self._await(process, yielded)
        except ModelError as error:
            where = f"{process.label!r} at {self.calendar.scale.describe(self.calendar.now)}, {place_of(generator)}"
            self.calendar.broken = True
            raise RunError(f"{where}: {error}") from None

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
            return _next(process.generator)
        if isinstance(value, ProcessClaim):
            process.adopt(value)
        return process.generator.send(value)

    def _await(self, process: Process, yielded: object) -> bool:
        if isinstance(yielded, Steps):
            process.callers = [*(process.callers or []), process.generator]
            process.generator = yielded.generator
            return True
        if not (isinstance(yielded, Wait) or isinstance(yielded, Claim)):  # noqa: SIM101 - faster compiled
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
        if self._first_ready is None and not self.calendar.has_more_at_this_instant(ENDING):
            return True
        self.line_up(process)
        return False

    def _halt(self, process: Process, decision: Decision) -> bool:
        """Nothing else happens until the run goes on, and then this process comes first, as if it had not stopped."""
        process.is_ready, process.next_ready, self._first_ready = True, self._first_ready, process
        if self._last_ready is None:
            self._last_ready = process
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
        self._free.append(process.slot)
        process.error = error
        process.finish(value)
        return False

    def _inherit(self, process: Process, parent: Process) -> None:
        """It takes over the claims that it is given as arguments."""
        process.steps = parent.steps  # so a chain of processes that takes no time is caught too
        kind, group = process.kind, parent.kind.group
        if kind.parent is not group:
            kind.parent = group
            if kind.group not in group.children:
                group.children.append(kind.group)
        claim = parent.last_claim
        while isinstance(claim, ProcessClaim) and claim.is_in_with:
            claim = claim.earlier
        if claim is not None:
            for held in gc.get_referents(process.generator):
                argument = next(iter(gc.get_referents(held)), None) if type(held) is CellType else held
                if isinstance(argument, ProcessClaim) and argument.owner is parent:
                    process.adopt(argument)

    def _kind_of(self, function: str, label: object) -> ProcessKind:
        if not (label is None or (isinstance(label, str) and label.strip())):
            raise ModelError(f"The label of a process is text, such as 'Trucks', not {label!r:.200}.")
        kind = self._kinds.get((function, label))
        if kind is None:
            key = (short_name(function), False) if label is None else (str(label), True)
            if key not in self.groups:
                self.groups[key] = ProcessGroup(self.calendar, key[0], key[1])
            kind = self._kinds[function, label] = ProcessKind(short_name(function), label, self.groups[key])
        self._last_kinds[function] = kind
        return kind
