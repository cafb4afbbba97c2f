"""The link that makes a queue a gate."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.backlog import NEVER
from quaysim.kernel.engine.calendar import CHANGE
from quaysim.kernel.engine.timers import NO_TIMER, NOT_DUE
from quaysim.network.engine.filter import Filter
from quaysim.network.engine.holding.queue import Queue
from quaysim.network.engine.items import NO_ITEM
from quaysim.network.engine.link import Link
from quaysim.network.engine.wait_index import WaitIndex
from quaysim.resources.engine.causes import Cause, Inquiry
from quaysim.resources.engine.variables import Variable, first_time

_MOST_VERDICTS: Final = 4096


@final
class Barrier(Filter):
    """Open while all its variables are true or, with a test, for the items that pass it."""

    def __init__(self, gate: Link, variables: list[Variable], test: Callable[..., Any] | None) -> None:
        super().__init__(gate.items, gate.label)
        self.sifts = test is not None
        self.cause: Final = Cause(self, gate.label)
        self.conditions.append(self.cause)
        # A gate with no room has none.
        self._queue: Final = gate if isinstance(gate, Queue) else None
        self.variables: Final = variables
        self._test: Final = test
        # The items that have passed the test, unless a value has changed since.
        self._passing: Final = WaitIndex(self)
        self._is_stale = True
        self._changes: i64 = 0
        self._verdicts: Final[dict[int, bool]] = {}
        # Whether a value moves between events, and when the next item then comes to pass.
        self._is_sliding = False
        self._timer: i64 = NO_TIMER
        self._has_refused = False
        self._has_changed = False

    def accepts(self, item: i64, value: object) -> bool:
        if self.is_closed() if self._test is None else not self._passes(item, value):
            self._has_refused = True
            return False
        return self.next.accepts(item, value)

    def put(self, item: i64) -> None:
        self.next.put(item)

    def waiting(self, item: i64, value: object) -> None:
        if self.sifts and item != NO_ITEM and (self._is_sliding or not self._is_stale):
            if not self._passes(item, value):
                self._look_ahead(item, value)
            elif not self._is_stale:
                self._passing.add(item, None)
        super().waiting(item, value)

    def hinder(self, item: i64, inquiry: Inquiry) -> None:
        is_known = self._queue is not None and self._test is not None
        inquiry.note(self.cause, self._fails(item) if is_known else self.is_closed())
        inquiry.suspect = inquiry.suspect or self.cause

    def offer(self, chosen: i64, send: bool) -> i64:
        queue = self._queue
        if queue is None or not self.sifts or chosen >= 0:
            return super().offer(chosen, send)
        if queue.level.value == 0 or not (self.next.depends_on_item or self.next.accepts(NO_ITEM, None)):
            return NO_ITEM
        # A queue that draws or is told its next item has an order only as far as its head.
        found = NO_ITEM if queue.store.is_ranked else self.prev.offer(queue.store.head(), send)
        first = NO_ITEM if found != NO_ITEM else self._first_passing(queue)
        if first != NO_ITEM:
            found = self.prev.offer(first, send)
            for entry in self._passing.others(None) if found == NO_ITEM and self.next.selects else []:
                found = self.prev.offer(entry[2], send)
                if found != NO_ITEM:
                    break
        return found

    def signalled(self) -> None:
        self._has_changed = self._is_stale = True
        self._is_sliding = any(variable.is_sliding for variable in self.variables)
        self._changes += 1
        self._verdicts.clear()
        self.calendar.cancel(self._timer)
        self.cause.changed()
        self.calendar.defer(self)

    def fire(self, token: i64) -> None:
        self.signalled()

    def state(self) -> i64:
        return self._changes

    def catch_up(self) -> None:
        if self._has_changed:
            self._has_changed = False
            for item in self._queue.store.listed() if self._is_sliding and self._queue is not None else []:
                if not self._passes(item, self.items.values[item]):
                    self._look_ahead(item, self.items.values[item])
            if (self._has_refused or self.sifts) and self.prev.has_blocked():
                self._has_refused = False
                self.reopen()
        super().catch_up()

    def is_closed(self) -> bool:
        return self._test is None and not all(variable.value for variable in self.variables)

    def awaits_background(self) -> bool:
        return self._has_refused and self.prev.has_blocked()

    def start(self) -> None:
        for variable in self.variables:
            variable.listen(self)

    def _fails(self, item: i64) -> bool:
        """For an item in the gate. Its causes are asked for often, so the answer is kept until a value changes."""
        ticket = self.items.ticket[item]
        if ticket not in self._verdicts or ticket == 0:
            if len(self._verdicts) > _MOST_VERDICTS:
                self._verdicts.clear()
            self._verdicts[ticket] = not self._passes(item, self.items.values[item])
        return self._verdicts[ticket]

    def _first_passing(self, queue: Queue) -> i64:
        passing, values = self._passing, self.items.values
        if self._is_stale:
            self._is_stale = False
            passing.clear()
            for item in queue.store.listed():
                if self._passes(item, values[item]):
                    passing.add(item, None)
        first = passing.first(None)
        while first is not None and not self._passes(first[2], values[first[2]]):  # it looks at more than the values
            passing.drop_first(None)
            first = passing.first(None)
        return NO_ITEM if first is None else i64(first[2])

    def _look_ahead(self, item: i64, value: object) -> None:
        if self._is_sliding:
            calendar = self.calendar
            due = calendar.timers.due(self._timer)
            end = min([each.slides_until for each in self.variables if each.is_sliding]) if due == NOT_DUE else due
            time = first_time(lambda time: self._passes_at(item, value, time), calendar.now, end)
            if time != NEVER:
                calendar.cancel(self._timer)
                self._timer = calendar.set_timer(time, CHANGE, self.address, 0)

    def _passes(self, item: i64, value: object) -> bool:
        passes = self._passes_at(item, value, self.calendar.now)
        self._has_refused = self._has_refused or not passes
        return passes

    def _passes_at(self, item: i64, value: object, time: i64) -> bool:
        assert self._test is not None
        try:
            return bool(self._test(self.items.shown(item, value), *[variable.at(time) for variable in self.variables]))
        except BaseException as error:
            self.blame(error)
            raise
