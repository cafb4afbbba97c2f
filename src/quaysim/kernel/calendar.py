"""The event calendar. Compiled.

An event is two integers: a key (its time and priority) and an entry (its handler, and a token that means something
to that handler). The next few events are kept sorted, and all later ones wait in the backlog.
"""

from collections.abc import Callable
from typing import Any, Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from quaysim.kernel.backlog import NEVER, Backlog, zeros
from quaysim.kernel.errors import RunError
from quaysim.kernel.interrupts import handle_signals
from quaysim.kernel.timescale import Timescale

# The order of events at one instant.
CHANGE: Final[i64] = 0
ENDING: Final[i64] = 1
CALLBACK: Final[i64] = 2
ARRIVAL: Final[i64] = 3
TICK: Final[i64] = 4

MOST_AT_ONE_INSTANT: Final[i64] = 1_000_000

_PRIORITY_BITS: Final[i64] = 3
_HANDLER_BITS: Final[i64] = 24
_HANDLER_MASK: Final[i64] = 2**24 - 1
_MOST_SORTED: Final[i64] = 64
_NOBODY: Final[i64] = -1
_BETWEEN_SIGNAL_CHECKS: Final[i64] = 2**16 - 1


class Handler:
    """Something that events are addressed to. It must be added to a calendar first."""

    def __init__(self) -> None:
        self.address: i64 = _NOBODY
        self.deferred = False
        self.next_deferred: i64 = _NOBODY

    def fire(self, token: i64) -> None:
        """Handle an event."""

    def catch_up(self) -> None:
        """Do the work that was put off with `Calendar.defer`."""

    def is_waiting_for_routine(self) -> bool:
        """For one of `Calendar.dependants`: whether it has work that a routine event may let it do."""
        return False


@final
class Calendar:
    def __init__(self, scale: Timescale) -> None:
        self.scale: Final = scale
        self.now: i64 = 0
        self._before: i64 = 0
        # The events that `run` may still fire. Setting it to 0 stops the run after the current one.
        self.budget: i64 = 0
        self._is_cut_short = False
        # Set by a handler that was cut off half-way, so that nobody runs on from a wrong state.
        self.broken = False
        # When the warm-up ended, and the meters that start afresh then.
        self.measured_from: i64 = 0
        self.meters: Final[list[Any]] = []
        # The time after which the model's schedules repeat, or 0.
        self.period: i64 = 0
        # How many of the events are routine, like a change of shift, or called off. They do not keep a run going,
        # unless one of the dependants waits for them.
        self.needless: i64 = 0
        self.dependants: Final[list[Handler]] = []
        self.is_open_ended = False
        self._handlers = vec[Handler]()
        # Latest first, so that the next event comes off the end.
        self._keys = zeros(_MOST_SORTED + 1)
        self._entries = zeros(_MOST_SORTED + 1)
        self._size: i64 = 0
        self._most: i64 = _MOST_SORTED
        self._backlog: Final = Backlog()
        self._horizon: i64 = NEVER
        self._first_deferred: i64 = _NOBODY
        self._last_deferred: i64 = _NOBODY
        self._polled: list[Handler] = []
        self._unsettled = False
        self._caught_up: i64 = 0

    def add(self, handler: Handler) -> None:
        handler.address = len(self._handlers)
        self._handlers = append(self._handlers, handler)

    def handler(self, address: i64) -> Handler:
        return self._handlers[address]

    def schedule(self, time: i64, priority: i64, address: i64, token: i64) -> None:
        key = time << _PRIORITY_BITS | priority
        entry = token << _HANDLER_BITS | address
        if key >= self._horizon:
            self._backlog.add(key, entry)
            return
        self._insert(key, entry)
        if self._size > self._most:
            self._spill()

    def defer(self, handler: Handler) -> None:
        """Have `handler` catch up once the current event is over, at the same instant."""
        if handler.deferred:
            return
        handler.deferred = True
        handler.next_deferred = _NOBODY
        if self._first_deferred == _NOBODY:
            self._first_deferred = handler.address
        else:
            self._handlers[self._last_deferred].next_deferred = handler.address
        self._last_deferred = handler.address
        self._unsettled = True

    def poll(self, handler: Handler) -> None:
        """Have `handler` catch up after every event."""
        self._polled.append(handler)
        self._unsettled = True

    def run(self, until: i64, priority: i64, budget: i64) -> bool:
        """Fire at most `budget` events, up to and including a time and priority. True if no more are due by then."""
        limit = until << _PRIORITY_BITS | priority
        self.budget = budget
        if self._is_cut_short:
            self._is_cut_short = False
            self.budget = min(budget, 1)
        if self._unsettled:
            self._settle()
        while self.budget > 0:
            if self._size == 0 and not self._refill():
                return True
            last = self._size - 1
            key = self._keys[last]
            if key > limit:
                return True
            entry = self._entries[last]
            self._size = last
            self._before = self.now
            self.now = key >> _PRIORITY_BITS
            self.budget -= 1
            self._handlers[entry & _HANDLER_MASK].fire(entry >> _HANDLER_BITS)
            if self._unsettled:
                self._settle()
        return False

    def cut_short(self) -> None:
        """Make `run` return after the current event, even if another thread is only just calling it."""
        self._is_cut_short = True
        self.budget = 0

    def next_time(self) -> i64:
        """When the next event is due, once deferred work is done. Past the end of time if there is none."""
        if self._unsettled:
            self._settle()
        return (NEVER if self.is_empty() else self._keys[self._size - 1]) >> _PRIORITY_BITS

    def disregard(self) -> None:
        """The event that is firing had been called off, so it does not move the clock."""
        self.now = self._before

    def disregard_needless(self) -> None:
        """As `disregard`, for an event that was counted in `needless` when it was called off."""
        self.needless -= 1
        self.disregard()

    def is_empty(self) -> bool:
        return self._size == 0 and not self._refill()

    def has_only_needless(self) -> bool:
        return self._size + self._backlog.size() == self.needless

    def is_spent(self) -> bool:
        """Whether nothing is left to do."""
        return self.is_empty() or (self.has_only_needless() and self.waiting_dependant() is None)

    def waiting_dependant(self) -> Handler | None:
        for dependant in self.dependants:
            if dependant.is_waiting_for_routine():
                return dependant
        return None

    def _settle(self) -> None:
        while True:
            while self._first_deferred != _NOBODY:
                handler = self._handlers[self._first_deferred]
                self._first_deferred = handler.next_deferred
                handler.deferred = False
                handler.catch_up()
                self._caught_up += 1
                if self._caught_up & _BETWEEN_SIGNAL_CHECKS == 0:
                    handle_signals()
            self._unsettled = len(self._polled) > 0
            if self._unsettled:
                for handler in self._polled:
                    handler.catch_up()
            if self._first_deferred == _NOBODY:
                return

    def _insert(self, key: i64, entry: i64) -> None:
        keys, entries = self._keys, self._entries
        i = self._size
        self._size = i + 1
        while i > 0:
            sooner = keys[i - 1]
            if sooner > key:
                break
            keys[i] = sooner
            entries[i] = entries[i - 1]
            i -= 1
        keys[i] = key
        entries[i] = entry

    def _spill(self) -> None:
        bucket = self._backlog.push()
        while self._size > 0:
            self._size -= 1
            bucket.add(self._keys[self._size], self._entries[self._size])
        self._horizon = self._backlog.horizon()

    def _refill(self) -> bool:
        while self._size == 0:
            if self._backlog.depth == 0:
                return False
            bucket = self._backlog.pop()
            self._horizon = self._backlog.horizon()
            size = bucket.size
            self._most = size + _MOST_SORTED
            if self._most >= len(self._keys):
                more = zeros(self._most)
                self._keys = extend(self._keys, more)
                self._entries = extend(self._entries, more)
            if size <= _MOST_SORTED:
                for i in range(size):
                    self._insert(bucket.keys[i], bucket.entries[i])
            else:  # they share one key, so they are in order already
                for i in range(size):
                    self._keys[size - 1 - i] = bucket.keys[i]
                    self._entries[size - 1 - i] = bucket.entries[i]
                self._size = size
        return True


@final
class InstantCounter:
    """Counts what happens at one instant, to catch things that would go on for ever without time passing."""

    def __init__(self) -> None:
        self._instant: i64 = -1
        self.count: i64 = 0

    def add(self, now: i64) -> i64:
        self.count = self.count + 1 if now == self._instant else 1
        self._instant = now
        return self.count


@final
class Callbacks(Handler):
    """Python functions that wait for their time."""

    def __init__(self, calendar: Calendar) -> None:
        super().__init__()
        self._calendar: Final = calendar
        self._waiting: dict[int, Callable[[], object]] = {}
        self._issued: i64 = 0
        self._firing = False
        self._chained: Final = InstantCounter()

    def call_at(self, time: i64, priority: i64, function: Callable[[], object]) -> None:
        calendar = self._calendar
        if self._firing and time == calendar.now and self._chained.add(time) > MOST_AT_ONE_INSTANT:
            raise RunError(
                f"At {calendar.scale.describe(time)}, {_name(function)} was scheduled with no delay over and over,"
                " so time cannot move on. Give it a delay above zero."
            )
        self._issued += 1
        self._waiting[self._issued] = function
        calendar.schedule(time, priority, self.address, self._issued)

    def fire(self, token: i64) -> None:
        function = self._waiting.pop(token)
        self._firing = True
        try:
            function()
        except Exception as error:
            error.add_note(f"In {_name(function)}, called at {self._calendar.scale.describe(self._calendar.now)}.")
            raise
        finally:
            self._firing = False


def _name(function: object) -> str:
    return str(getattr(function, "__qualname__", "a function"))
