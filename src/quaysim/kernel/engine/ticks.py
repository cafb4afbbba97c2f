"""Ticks and the time that each listener may spend in one. Compiled."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import TICK, Calendar, Handler
from quaysim.kernel.errors import ModelError, RunError
from quaysim.kernel.time.timescale import Timescale

Phase = Callable[[Any], object]


@final
class TimeLapse:
    """A listener's budget of time in one tick: `[start, end)`, of which `used` is spent and `left` is not."""

    def __init__(self, start: Any = 0, end: Any = 0, time_unit: Any = "s") -> None:
        scale: Timescale = time_unit if isinstance(time_unit, Timescale) else Timescale(time_unit)
        self.scale: Final = scale
        self.start_micros: i64 = scale.duration(start)
        self.end_micros: i64 = scale.duration(end)
        self.now_micros: i64 = self.start_micros
        if self.end_micros < self.start_micros:
            raise ModelError(f"A time lapse cannot end at {end!r}, before its start at {start!r}.")

    @property
    def start(self) -> float:
        """The start of the tick."""
        return self.scale.number(self.start_micros)

    @property
    def end(self) -> float:
        """The end of the tick."""
        return self.scale.number(self.end_micros)

    @property
    def now(self) -> float:
        """The time that this listener has got to: `start + used`."""
        return self.scale.number(self.now_micros)

    @property
    def used(self) -> float:
        """How much of the tick is spent."""
        return self.scale.number(self.now_micros - self.start_micros)

    @property
    def left(self) -> float:
        """How much of the tick is not spent yet."""
        return self.scale.number(self.end_micros - self.now_micros)

    def consume(self, duration: Any) -> None:
        """Spend time. A negative duration, or more than is left, is refused."""
        micros = self.scale.duration(duration)
        left = self.end_micros - self.now_micros
        if micros > left:
            raise RunError(
                f"At {self.scale.describe(self.now_micros)}, {self.scale.describe(micros)} cannot be consumed, as only"
                f" {self.scale.describe(left)} of the tick is left. Consume at most lapse.left."
            )
        self.now_micros += micros

    def consume_all(self) -> None:
        """Spend the rest of the tick."""
        self.now_micros = self.end_micros

    def __repr__(self) -> str:
        return f"TimeLapse([{self.start}, {self.end}) {self.scale.symbol}, {self.left} left)"


@final
class Listening:
    def __init__(self, owner: object, tick: Phase | None, after_tick: Phase | None) -> None:
        self.owner: Final = owner
        self.tick: Final = tick
        self.after_tick: Final = after_tick


@final
class Ticker(Handler):
    """Runs the two phases of each tick. Ticks are on the calendar only while something listens."""

    def __init__(self, calendar: Calendar, length: i64) -> None:
        super().__init__()
        self.calendar: Final = calendar
        self.length: Final = length
        # One object serves every listener in turn.
        self.lapse: Final = TimeLapse(0, 0, calendar.scale)
        self.is_ticking = False
        self.is_scheduled = False
        # The end of the last tick that has begun.
        self.end: i64 = 0
        self._models: Final[dict[int, Listening]] = {}
        self._entities: Final[dict[int, Listening]] = {}
        # A phase runs on the list that it began with, so a change applies when it ends.
        self._ticks: list[Any] = []
        self._after_ticks: list[Any] = []
        self._is_stale = False
        self._after_phase: list[Callable[[], object]] = []

    def add(self, owner: object, tick: Phase | None, after_tick: Phase | None, is_model: bool) -> None:
        if tick is None and after_tick is None:
            return
        (self._models if is_model else self._entities)[id(owner)] = Listening(owner, tick, after_tick)
        self._is_stale = True
        if not self.is_scheduled:
            self.is_scheduled = True
            self.calendar.schedule(self.next_start(), TICK, self.address, 0)

    def remove(self, owner: object) -> None:
        if self._models.pop(id(owner), None) is not None or self._entities.pop(id(owner), None) is not None:
            self._is_stale = True

    def has_listeners(self) -> bool:
        return len(self._models) + len(self._entities) > 0

    def next_start(self) -> i64:
        return max(self.end, (self.calendar.now + self.length - 1) // self.length * self.length)

    def present(self) -> i64:
        """The time for whoever is acting now: within a tick, that is as far as its own lapse has got."""
        return self.lapse.now_micros if self.is_ticking else self.calendar.now

    def check_lapse(self, lapse: TimeLapse) -> None:
        """One that was made by hand must lie within the present tick, unless time has yet to move, as in a test."""
        if lapse is self.lapse or (self.end == 0 and self.calendar.now == 0):
            return
        if not (self.is_ticking and self.end - self.length <= lapse.now_micros and lapse.end_micros <= self.end):
            raise RunError(
                f"At {self.calendar.scale.describe(self.calendar.now)}, {lapse!r} cannot be spent, as it is not part of"
                " a tick that is under way. Pass on the lapse that tick() is given, or use drive_to and then=."
            )

    def after_phase(self, function: Callable[[], object]) -> None:
        self._after_phase.append(function)

    def fire(self, token: i64) -> None:
        if not self.has_listeners():
            self.is_scheduled = False
            return
        start = self.calendar.now
        self.end = start + self.length
        self.lapse.start_micros, self.lapse.end_micros = start, self.end
        self._refresh()
        self._run_phase(self._ticks, start, "tick")
        self._refresh()
        self._run_phase(self._after_ticks, self.end, "after_tick")
        self.is_scheduled = self.has_listeners()
        if self.is_scheduled:
            self.calendar.schedule(self.end, TICK, self.address, 0)

    def _run_phase(self, functions: list[Any], now: i64, name: str) -> None:
        lapse = self.lapse
        function: Any = None
        self.is_ticking = True
        try:
            for function in functions:
                lapse.now_micros = now
                function(lapse)
        except BaseException as error:
            if not self.calendar.broken:
                listener = type(getattr(function, "__self__", function)).__name__
                error.add_note(f"In {listener}.{name}, at {self.calendar.scale.describe(self.calendar.now)}.")
            self.calendar.broken = True
            raise
        finally:
            self.is_ticking = False
            lapse.now_micros = self.end
        # A tick is as much work as this many events.
        self.calendar.budget -= len(functions)
        if self._after_phase:
            waiting, self._after_phase = self._after_phase, []
            for change in waiting:
                change()

    def _refresh(self) -> None:
        if self._is_stale:
            self._is_stale = False
            everyone = [*self._models.values(), *self._entities.values()]
            self._ticks = [one.tick for one in everyone if one.tick is not None]
            self._after_ticks = [one.after_tick for one in everyone if one.after_tick is not None]
