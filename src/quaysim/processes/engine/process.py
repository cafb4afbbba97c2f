"""One process: what it waits for, and how that is paused or interrupted."""

import math
from collections.abc import Callable
from typing import Any, Final, cast, final

from mypy_extensions import i64, mypyc_attr

from quaysim.kernel.engine.calendar import ENDING, Calendar, Handler
from quaysim.kernel.engine.timers import NO_TIMER, NOT_DUE
from quaysim.kernel.errors import ModelError
from quaysim.kernel.model import TraceRow
from quaysim.kernel.randomness.variates import Answers
from quaysim.processes.engine.alarms import Alarm, Alarms
from quaysim.processes.engine.decisions import Decision
from quaysim.processes.engine.groups import AWAITED, IGNORED, USED, ProcessKind
from quaysim.processes.wording import bad_yield
from quaysim.resources.engine.claims import Claim
from quaysim.resources.engine.process_claims import ProcessClaim
from quaysim.resources.engine.waits import Actor, Steps, Wait
from quaysim.resources.interruptions import Interrupted


@final
@mypyc_attr(free_list_len=1)
class Process(Actor):
    """A generator that is being run. Yield it to wait for its end, and to get what it returns."""

    def __init__(self, scheduler: "Runtime", generator: Any, kind: ProcessKind, slot: i64) -> None:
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
            if cause:
                self._count_pause(cause)
            left, self.left = self.left, NOT_DUE
            self.sleep(left)

    def as_wait(self, yielded: object) -> Wait:
        if isinstance(yielded, ProcessClaim):
            self.adopt(yielded)
            self.kind.group.note(yielded.need.resource.address, AWAITED)
            return yielded.wait()
        if isinstance(yielded, Decision):
            raise ModelError("a decision takes no time, so it cannot be one of several waits. Yield it by itself.")
        if isinstance(yielded, Wait):
            if not yielded.is_over:
                yielded.begin(self)
            return yielded
        if isinstance(yielded, Claim):
            if yielded.first is not None:
                self.uses(yielded.first.resource.address)
            return yielded.wait()
        if isinstance(yielded, Steps):
            return self.scheduler.start(yielded.generator, None)
        if is_for_ever(yielded):
            return Wait()
        return Alarm(self.scheduler.alarms, self.micros(yielded), yielded, self.durations())

    def watch(self, setting: object) -> object:
        return self.scheduler.host.watch(setting, self.kind.group)

    def uses(self, address: i64) -> None:
        self.kind.group.note(address, USED)

    def went_on_without(self, address: i64) -> None:
        self.kind.group.note(address, IGNORED)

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
        if group.counts_causes and calendar.now > self.since:
            micros = float(max(min(calendar.now, wait.served_from) - max(self.since, calendar.measured_from), 0))
            if wait.cause:
                group.causes.add_to(wait.cause, micros)
                return
            causes = [] if wait.add_waits(group.causes) else wait.causes()
            for cause in causes:
                group.causes.add_to(cause, micros / float(len(causes)))


def is_for_ever(duration: object) -> bool:
    return isinstance(duration, float) and math.isinf(duration) and duration > 0.0


class Runtime(Handler):
    """What a process needs of the scheduler. The `host` is the model, which knows the run's streams and resources."""

    def __init__(self, calendar: Calendar, host: Any) -> None:
        super().__init__()
        self.calendar: Final = calendar
        self.host: Final = host
        self.alarms: Final = Alarms(calendar)
        self.writers: Final[list[Callable[[TraceRow], object]]] = []
        self.first_ready: Process | None = None
        self.last_ready: Process | None = None
        calendar.add(self)

    def start(self, generator: Any, label: object = None) -> Process:
        raise NotImplementedError

    def make_ready(self, process: Process) -> None:
        process.is_ready = True
        if self.last_ready is None:
            self.first_ready = process
        else:
            self.last_ready.next_ready = process
        self.last_ready = process
        self.calendar.defer(self)

    def line_up(self, process: Process) -> None:
        process.is_ready = True
        self.calendar.schedule(self.calendar.now, ENDING, self.address, process.slot)
