"""What a process can `yield`.

A part offers something to yield in one of three ways. It returns a `Wait`, and calls its `finish` later. It returns
`Steps` round a generator that yields other things. Or it returns a claim, from `Lender._claim`.
"""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import RunError
from quaysim.resources.engine.causes import CauseTotals


class Wait:
    """Something that will be over. The time that a process spends on it counts for `cause`, unless that is empty.

    `call_off()` is called if nobody waits for it any longer before it is over, as after an interrupt.
    """

    def __init__(self, cause: str = "", call_off: Callable[[], object] | None = None) -> None:
        self.cause: Final = cause
        # From when it is being served, so that the rest of its time does not count for the cause.
        self.served_from: i64 = UNLIMITED
        self.is_over = False
        # Whether its processes go on before anything else happens, so that what they have waited for still holds.
        self.is_prompt = False
        self.value: Any = None
        self.error: BaseException | None = None
        self._call_off: Final = call_off
        # Mostly there is one. The dictionary is a set that keeps its order.
        self._waiter: Wait | None = None
        self._further: dict[Wait, None] | None = None

    def begin(self, actor: "Actor") -> None:
        """A process has yielded it. It may finish at once."""

    def abandon(self) -> None:
        if self._call_off is not None:
            self._call_off()

    def notify(self, wait: "Wait") -> None:
        """Something that it waits for is over."""

    def causes(self) -> list[str]:
        return [self.cause] if self.cause else []

    def add_waits(self, totals: CauseTotals) -> bool:
        """One that knows how long each of its causes has lasted adds that, and says so."""
        return False

    def finish(self, value: object = None) -> None:
        """Its processes go on with this value, once the current event is over. So it may be called at any point."""
        if self.is_over:
            return
        self.is_over, self.value = True, value
        waiter, further = self._waiter, self._further
        self._waiter = self._further = None
        if waiter is not None:
            waiter.notify(self)
        if further is not None:
            for waiter in further:
                waiter.notify(self)

    def fail(self, error: BaseException) -> None:
        if not self.is_over:
            self.error = error
            self.finish()

    def is_awaited(self) -> bool:
        return self._waiter is not None or bool(self._further)

    def add_waiter(self, waiter: "Wait") -> None:
        if self._further is not None:
            self._further[waiter] = None
        elif self._waiter is None:
            self._waiter = waiter
        else:
            self._further = {waiter: None}

    def remove_waiter(self, waiter: "Wait") -> None:
        if self._waiter is waiter:
            self._waiter = None
        elif self._further is not None:
            self._further.pop(waiter, None)
        if not (self.is_over or self.is_awaited()):
            self.abandon()


class Actor(Wait):
    """A process, as resources know it. `Calendar.actor` is the one that is running."""

    def __init__(self) -> None:
        super().__init__()
        self.is_traced = False
        # How many open claims it has, and how many of them are not in a `with`.
        self.claims: i64 = 0
        self.loose_claims: i64 = 0
        # A bit for each resource that it may hold some of. Several resources share one.
        self.granted_marks: i64 = 0
        # For the process of an item: a claim that knows what the item holds, and proceeds when the process ends.
        self.carrier: object = None

    def as_wait(self, yielded: object) -> Wait:
        """Anything that may be yielded, as a wait that has begun."""
        raise NotImplementedError

    def watch(self, setting: object) -> object:
        """The `Watch` on a schedule or a level in its run."""
        raise NotImplementedError

    def uses(self, address: i64) -> None:
        """For the diagram: it has turned to the part whose core has this address."""

    def went_on_without(self, address: i64) -> None:
        """It has left the `with` of a claim on this resource that had to wait, and has never yielded that."""

    def write_row(self, label: str, event: str) -> None:
        """For the trace."""

    def pause(self) -> None:
        """Its durations stand still, until there have been as many calls of `resume`."""

    def resume(self, cause: str) -> None:
        """`cause` is the label of what it has stood still for."""

    def disturb(self, cause: object, claim: object) -> None:
        """Interrupt it on account of this claim."""


@final
class Steps:
    """A generator that runs as part of the process that yields this. The `yield` gives what it returns."""

    def __init__(self, generator: Any) -> None:
        self.generator: Final = generator


@final
class Trigger(Wait):
    """Processes that yield it wait until somebody calls `fire`. With a label, it is a cause of waiting."""

    def __init__(self, label: str = "") -> None:
        super().__init__(label)

    def fire(self, value: object = None) -> None:
        """Let all who wait go on, with this value. Those who yield it later do not wait."""
        if self.is_over:
            raise RunError(f"{self!r} has been fired already. Make a new qs.Trigger() for each occasion.")
        self.finish(value)

    def __repr__(self) -> str:
        return f"Trigger({self.cause!r})" if self.cause else "Trigger()"
