"""The core of a queue whose capacity changes, or whose items may give up."""

import math
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import CALLBACK, ENDING
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.engine.timers import NO_TIMER
from quaysim.kernel.randomness.variates import BAD_TIME
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.holding.delay import Times
from quaysim.network.engine.holding.outbox import Outbox
from quaysim.network.engine.holding.queue import Queue
from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items
from quaysim.network.engine.link import Link, has_waiting_before
from quaysim.network.engine.stores import Store
from quaysim.resources.engine.amounts import UNIT, Duty
from quaysim.resources.engine.variables import Variable

_MOST_METERED: Final[i64] = 10**12


@final
class WaitingRoom(Queue):
    """An item's `finished` column holds the timer at which it gives up."""

    def __init__(self, items: Items, label: str, capacity: i64, store: Store) -> None:
        super().__init__(items, label, capacity, store)
        self.room: Variable | None = None
        # Only kept where the capacity varies.
        self.duty: Final = Duty(items.calendar)
        self.patience: Times | None = None
        # The length at which newcomers balk, or a test of the item and the length.
        self.balk: Any = None
        # Where those go who leave unserved. Without it, they are lost.
        self.way_out: Outbox | None = None
        # With a way out, this measures the items until they have left by either way.
        self.stays: Holder | None = None
        self._balking: Final[set[int]] = set()
        self.balked: i64 = 0
        self.gave_up: i64 = 0

    def put(self, item: i64) -> None:
        length = self.level.value
        deadline = self._deadline(item)
        # It balks only if it has not gone on by the time that all else at this instant has settled.
        balks = self.balk is not None and self._balks(item, length - len(self._balking))
        self.items.finished[item] = NO_TIMER
        if self.stays is not None:
            self.stays.level.change(self.calendar.now, 1)
        super().put(item)
        if self.level.value > length:
            self._set_deadline(item, self.calendar.now if balks else deadline, balks)

    def put_waiting(self, item: i64, since: i64) -> None:
        deadline = self._deadline(item)
        self.items.finished[item] = NO_TIMER
        if self.stays is not None:
            self.stays.level.change(0, 1)
        super().put_waiting(item, since)
        self._set_deadline(item, deadline if deadline == BAD_TIME else max(deadline + since, 0), False)

    def fire(self, token: i64) -> None:
        items, item = self.items, token >> 1
        self.balked += token & 1
        self.gave_up += 1 - (token & 1)
        self.owes_opening = self.owes_opening or self.level.value >= self.capacity
        self.calendar.defer(self)
        if self.ledger is not None:
            record = self.ledger.close(item, items.since[item])
            if self.way_out is not None:
                self.ledger.closed[item] = record
        self.release(item)
        items.ticket[item] = 0
        if self.way_out is None:
            self.lose(item)
            return
        items.withdraw_claims(item)
        # Its watchers hear of it at the `Departure`.
        watched, self.watched = self.watched, False
        self.depart(item)
        self.watched = watched
        self.way_out.put(item)

    def keep(self, item: i64) -> None:
        super().keep(item)
        if self.room is not None:
            self.duty.work(UNIT)

    def release(self, item: i64) -> None:
        super().release(item)
        if self.room is not None:
            self.duty.work(-UNIT)
        if self._balking:
            self._balking.discard(item)
        if self.can_be_left():
            self.calendar.cancel(self.items.finished[item])
            self.items.finished[item] = NO_TIMER

    def can_be_left(self) -> bool:
        return self.patience is not None or self.balk is not None

    def signalled(self) -> None:
        assert self.room is not None
        self.capacity = self.room.count(self, "capacity", UNLIMITED)
        if self.room.is_final:
            self.most = self.capacity
        self.duty.schedule(UNLIMITED if self.capacity == UNLIMITED else min(self.capacity, _MOST_METERED) * UNIT)
        self.cause.changed()
        self.owes_opening = True
        self.calendar.defer(self)

    def awaits_background(self) -> bool:
        return self.capacity <= self.level.value < self.most and has_waiting_before(self)

    def start(self) -> None:
        if self.room is not None:
            self.room.listen(self)
            self.signalled()
        super().start()
        self.plain_line = None
        if self.stays is not None:
            self.stays.level.change(0, self.level.value)
        if self.room is not None:
            self.duty.work(self.level.value * UNIT - self.duty.at_work.value)
        if self.can_be_left():
            for item in self.store.listed():
                self.items.finished[item] = NO_TIMER
                self._set_deadline(item, self._deadline(item), False)

    def _deadline(self, item: i64) -> i64:
        return BAD_TIME if self.patience is None else deadline_of(self, self.patience, item)

    def _balks(self, item: i64, length: i64) -> bool:
        if isinstance(self.balk, int):
            return int(length) >= self.balk
        return bool(self.call_with_two(self.balk, self.items.value(item), length))

    def _set_deadline(self, item: i64, deadline: i64, balks: bool) -> None:
        if balks:
            self._balking.add(item)
        priority, token = ENDING if balks else CALLBACK, item << 1 | i64(balks)
        if deadline != BAD_TIME:
            self.items.finished[item] = self.calendar.set_timer(deadline, priority, self.address, token)


@final
class Departure(Link):
    """Where items leave a queue that has a way out. Those who have given up count as inside until then."""

    def __init__(self, room: WaitingRoom, stays: Holder, is_way_out: bool) -> None:
        super().__init__(room.items, room.label)
        self._room: Final = room
        self._stays: Final = stays
        self._is_way_out: Final = is_way_out

    def put(self, item: i64) -> None:
        self._stays.depart(item)
        ledger = self._room.ledger
        if self._is_way_out and ledger is not None:
            ledger.charge(ledger.closed.pop(item), NO_ITEM)
        if self._is_way_out and self._room.watched:
            self.items.place[item] = NOWHERE
            self._room.notify("leave", item)
        self.next.put(item)


def deadline_of(link: Link, times: Times, item: i64) -> i64:
    """When a wait that begins now ends. A function may also give infinity, which comes out as `BAD_TIME`."""
    now = link.calendar.now
    if times.function is None:
        return now + times.draw(link, item)
    answer = link.call(times.function, link.items.value(item))
    if isinstance(answer, float) and answer == math.inf:
        return BAD_TIME
    return now + times.time_for(link, item, answer)
