"""The event calendar. Compiled.

An event is two integers: a key (its time and priority) and an entry (its handler, and a token that means something
to that handler). The next few events are kept sorted, and all later ones wait in the backlog.

A timer is an event that can be cancelled. One in the background, such as a change of shift, does not keep a run going
unless somebody waits for it.
"""

from collections.abc import Callable
from typing import Any, Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from quaysim.kernel.engine.backlog import NEVER, Backlog, zeros
from quaysim.kernel.engine.timers import TimerTable, slot_of
from quaysim.kernel.errors import RunError
from quaysim.kernel.interrupts import handle_signals
from quaysim.kernel.time.timescale import Timescale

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
# The address of all timers. Their tokens are slots in the table.
_TIMER: Final[i64] = 0
_FEWEST_SWEPT: Final[i64] = 4096
# After so many background events in which nothing else happens, or fewer that take so long, nothing ever will.
_MOST_IN_VAIN: Final[i64] = 1_000_000
_FEWEST_IN_VAIN: Final[i64] = 1_000
_TWO_YEARS: Final[i64] = 730 * 86_400 * 10**6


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

    def awaits_background(self) -> bool:
        """For one of `Calendar.dependants`: whether it has work that a background event may let it do."""
        return False

    def progress(self) -> i64:
        """For one of `Calendar.dependants`: a count that rises whenever some of its work gets done."""
        return 0

    def redraw(self) -> None:
        """In a copy that looks ahead: draw anew what is due, given that it has not happened yet."""

    def failure(self, problem: str, kind: type[RunError] = RunError) -> RunError:
        return kind(problem)


@final
class Calendar:
    def __init__(self, scale: Timescale) -> None:
        self.scale: Final = scale
        self.now: i64 = 0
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
        # The step that has been chosen for the series of levels, or 0.
        self.series_step: i64 = 0
        # Those who may wait for background events.
        self.dependants: Final[list[Handler]] = []
        # Called before they are found to wait for ever. Each may raise an error that says better why.
        self.diagnoses: Final[list[Callable[[], object]]] = []
        self.is_open_ended = False
        # The process that is running, and the handler that has halted the run.
        self.actor: object = None
        self.halted_by: Handler | None = None
        # Set between runs, while a result has yet to read the resources. It is called before a claim changes one.
        self.before_change: Callable[[], object] | None = None
        self.timers: Final = TimerTable()
        self._sweep_at: i64 = _FEWEST_SWEPT
        self._tickets: i64 = 0
        self._handlers = vec[Handler]([Handler()])
        # Latest first, so that the next event comes off the end.
        self._keys = zeros(_MOST_SORTED + 1)
        self._entries = zeros(_MOST_SORTED + 1)
        self._size: i64 = 0
        self._most: i64 = _MOST_SORTED
        self._backlog: Final = Backlog()
        self._horizon: i64 = NEVER
        self._first_deferred: i64 = _NOBODY
        self._last_deferred: i64 = _NOBODY
        self._first_postponed: i64 = _NOBODY
        self._last_postponed: i64 = _NOBODY
        self._polled: list[Handler] = []
        # The background events since the dependants last made progress, when that was, and how much they had made.
        self._in_vain: i64 = 0
        self._in_vain_since: i64 = 0
        self._progress: i64 = -1
        self._unsettled = False
        self._caught_up: i64 = 0

    def time(self) -> float:
        """`now`, in the unit that users read."""
        return self.scale.number(self.now)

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

    def set_timer(self, time: i64, priority: i64, address: i64, token: i64, in_background: bool = False) -> i64:
        """As `schedule`, but it returns a handle for `cancel`."""
        timer = self.timers.add(time, token << _HANDLER_BITS | address, in_background)
        self.schedule(time, priority, _TIMER, slot_of(timer))
        return timer

    def cancel(self, timer: i64) -> i64:
        """Call a timer off, and return when it was due. For one that has fired or is cancelled, that is `NOT_DUE`."""
        due = self.timers.cancel(timer)
        if self.timers.cancelled > self._sweep_at:
            self._sweep(_NOBODY)
        return due

    def withdraw(self, address: i64) -> list[tuple[int, int]]:
        """Drop what `schedule` has put on the calendar for this handler, and give the time and the token of each.

        It takes as long as there are events.
        """
        found: list[tuple[int, int]] = []
        size, self._size = self._size, 0
        for i in range(size - 1, -1, -1):
            if self._entries[i] & _HANDLER_MASK == address:
                found.append((self._keys[i] >> _PRIORITY_BITS, self._entries[i] >> _HANDLER_BITS))
        for i in range(size):
            if self._entries[i] & _HANDLER_MASK != address:
                self._keys[self._size], self._entries[self._size] = self._keys[i], self._entries[i]
                self._size += 1
        return found + self._sweep(address)

    def redraw(self) -> None:
        for handler in self._handlers:
            handler.redraw()

    def new_ticket(self) -> i64:
        """A number that is higher than all before it, by which those who wait keep their order."""
        self._tickets += 1
        return self._tickets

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

    def postpone(self, handler: Handler) -> None:
        """As `defer`, but after all deferred work, for a handler that should see where that has led."""
        if handler.deferred:
            return
        handler.deferred = True
        handler.next_deferred = _NOBODY
        if self._first_postponed == _NOBODY:
            self._first_postponed = handler.address
        else:
            self._handlers[self._last_postponed].next_deferred = handler.address
        self._last_postponed = handler.address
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
        halted_by, self.halted_by = self.halted_by, None
        if halted_by is not None:
            halted_by.catch_up()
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
            if entry & _HANDLER_MASK == _TIMER:
                slot = entry >> _HANDLER_BITS
                if self.timers.drop_if_cancelled(slot):
                    self._size = last
                    continue
                if self.is_open_ended and self.timers.is_in_background(slot) and self._ends_the_run():
                    return True
                entry = self.timers.take(slot)
            self._size = last
            self.now = key >> _PRIORITY_BITS
            self.budget -= 1
            self._handlers[entry & _HANDLER_MASK].fire(entry >> _HANDLER_BITS)
            if self._unsettled:
                self._settle()
        return False

    def halt(self, handler: Handler) -> None:
        """Make `run` return before even deferred work is done. The next run begins by having `handler` catch up."""
        self.halted_by, self.budget = handler, 0

    def cut_short(self) -> None:
        """Make `run` return after the current event, even if another thread is only just calling it."""
        self._is_cut_short = True
        self.budget = 0

    def next_time(self) -> i64:
        """When the next event is due, once deferred work is done. Past the end of time if there is none."""
        if self._unsettled:
            self._settle()
        return (NEVER if self.is_empty() else self._keys[self._size - 1]) >> _PRIORITY_BITS

    def is_empty(self) -> bool:
        while self._size > 0 or self._refill():
            if not self._drop_if_cancelled(self._entries[self._size - 1]):
                return False
            self._size -= 1
        return True

    def has_more_at_this_instant(self, priority: i64) -> bool:
        """Whether an event with this priority, or an earlier one, is still due now."""
        return not self.is_empty() and self._keys[self._size - 1] <= self.now << _PRIORITY_BITS | priority

    def is_spent(self) -> bool:
        """Whether nothing is left to do."""
        if self.halted_by is not None:
            return False
        return self.is_empty() or (self._has_only_background() and self._waiting_dependant() is None)

    def _has_only_background(self) -> bool:
        return self._size + self._backlog.size() == self.timers.cancelled + self.timers.in_background

    def _waiting_dependant(self) -> Handler | None:
        for dependant in self.dependants:
            if dependant.awaits_background():
                return dependant
        return None

    def _ends_the_run(self) -> bool:
        """Whether the background event that is next would be of use to nobody. It fails if they wait for ever."""
        if not self._has_only_background():
            return False
        waiting = self._waiting_dependant()
        if waiting is None:
            return True
        progress: i64 = 0
        for dependant in self.dependants:
            progress += dependant.progress()
        if progress != self._progress:
            self._progress, self._in_vain, self._in_vain_since = progress, 0, self.now
        self._in_vain += 1
        has_been_long = self.now - self._in_vain_since > max(_TWO_YEARS, 3 * self.period)
        if self._in_vain > (_FEWEST_IN_VAIN if has_been_long else _MOST_IN_VAIN):
            for diagnose in self.diagnoses:
                diagnose()
            raise waiting.failure(
                f"items have waited here since {self.scale.describe(self._in_vain_since)}, and no change of"
                " a schedule lets them go on, so the run would never end. Check the schedule, or give until=."
            )
        return False

    def _drop_if_cancelled(self, entry: i64) -> bool:
        return entry & _HANDLER_MASK == _TIMER and self.timers.drop_if_cancelled(entry >> _HANDLER_BITS)

    def _sweep(self, address: i64) -> list[tuple[int, int]]:
        """Drop cancelled events from the backlog, where those far off would pile up. Withdraw this handler's too."""
        found: list[tuple[int, int]] = []
        for level in range(self._backlog.depth):
            bucket = self._backlog.bucket(level)
            size, bucket.size = bucket.size, 0
            for i in range(size):
                if bucket.entries[i] & _HANDLER_MASK == address:
                    found.append((bucket.keys[i] >> _PRIORITY_BITS, bucket.entries[i] >> _HANDLER_BITS))
                elif not self._drop_if_cancelled(bucket.entries[i]):
                    bucket.add(bucket.keys[i], bucket.entries[i])
        self._sweep_at = _FEWEST_SWEPT + self.timers.cancelled + self._backlog.size()
        return found

    def _settle(self) -> None:
        while True:
            while self._first_deferred != _NOBODY or self._first_postponed != _NOBODY:
                if self.halted_by is not None:
                    return
                if self._first_deferred != _NOBODY:
                    handler = self._handlers[self._first_deferred]
                    self._first_deferred = handler.next_deferred
                else:
                    handler = self._handlers[self._first_postponed]
                    self._first_postponed = handler.next_deferred
                handler.deferred = False
                handler.catch_up()
                self._caught_up += 1
                if self._caught_up & _BETWEEN_SIGNAL_CHECKS == 0:
                    handle_signals()
            if self.halted_by is not None:
                return
            self._unsettled = len(self._polled) > 0
            if self._unsettled:
                for handler in self._polled:
                    handler.catch_up()
            if self._first_deferred == _NOBODY and self._first_postponed == _NOBODY:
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
        self.count = self.count + 1 if now == self._instant else i64(1)
        self._instant = now
        return self.count
