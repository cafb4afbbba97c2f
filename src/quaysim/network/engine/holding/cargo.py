"""The cores that put items together: a batch, and the loading of a carrier."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import ENDING
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.engine.timers import NO_TIMER
from quaysim.kernel.randomness.variates import BAD_TIME
from quaysim.network.engine.filter import Filter
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.holding.delay import Times
from quaysim.network.engine.holding.queue import Queue
from quaysim.network.engine.holding.waiting import deadline_of
from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items
from quaysim.network.engine.link import Link
from quaysim.network.engine.stores import Keys, key_of
from quaysim.network.engine.wait_index import WaitIndex
from quaysim.network.engine.worker import Worker
from quaysim.resources.engine.amounts import millionths
from quaysim.resources.engine.causes import Cause, Inquiry
from quaysim.stats.engine.meters import ValueMeter


class Collector(Worker):
    """Holds items that take in others until they are full or their time is up. `finished` holds that timer."""

    def __init__(self, items: Items, label: str, capacity: i64, wait: Times | None) -> None:
        super().__init__(items, label, capacity, False)
        self.fill: Final = ValueMeter(items.calendar, False)
        self._wait: Final = wait

    def open(self, item: i64, timed_by: i64) -> None:
        self.items.finished[item] = NO_TIMER
        if self._wait is not None:
            self.leave_at(item, deadline_of(self, self._wait, timed_by))

    def leave_at(self, item: i64, time: i64) -> None:
        calendar, finished = self.calendar, self.items.finished
        if calendar.timers.due(finished[item]) != time:
            calendar.cancel(finished[item])
            finished[item] = NO_TIMER if time == BAD_TIME else calendar.set_timer(time, ENDING, self.address, item)

    def seal(self, item: i64) -> None:
        """Get the item ready to leave."""

    def fire(self, token: i64) -> None:
        self.items.finished[token] = NO_TIMER
        self.seal(token)
        super().fire(token)

    def values_on(self, item: i64, first: i64) -> list[object]:
        return [self.items.value(member) for member in self.items.cargo.get(item, [])[first:]]


@final
class Batch(Collector):
    """The items that it holds are batches, and `members` measures those in them. It is closed while one is complete."""

    def __init__(self, items: Items, label: str, size: i64, timeout: Times | None, members: Holder) -> None:
        super().__init__(items, label, UNLIMITED, timeout)
        self.is_elastic, self.most = True, 1
        self.members: Final = members
        self.key: Callable[[Any], object] | None = None
        self.sent: i64 = 0
        # The batches that still take members, by key.
        self.growing: Final[dict[object, int]] = {}
        self._keys: Final[dict[int, object]] = {}
        self._size: Final = size

    def accepts(self, item: i64, value: object) -> bool:
        return not self.is_closed()

    def is_closed(self) -> bool:
        return self.level.value > len(self.growing)

    def put(self, item: i64) -> None:
        items, members = self.items, self.members
        key = None if self.key is None else key_of(self, self.key, items.value(item))
        batch: i64 = self.growing.get(key, -1)
        if batch == NO_ITEM:
            batch = items.create(self.address, self.sent + self.level.value)
            self.growing[key], self._keys[batch] = batch, key
            self.begin(batch)
            self.open(batch, item)
        items.since[item] = self.calendar.now
        items.born[batch] = min(items.born[batch], items.born[item])
        items.add_cargo(batch, item)
        members.admit(item)
        if members.watched:
            members.notify("enter", item)
        if len(items.cargo[batch]) == self._size:
            del self.growing[self._keys.pop(batch)]
            self.leave_at(batch, self.calendar.now)
            self.cause.changed()

    def seal(self, item: i64) -> None:
        if item in self._keys:
            del self.growing[self._keys.pop(item)]
        values = self.values_on(item, 0)
        self.items.set_value(item, values)
        self.items.batch_sizes[item] = len(values)
        self.fill.record(float(len(values)))


@final
class BatchOutlet(Link):
    def __init__(self, batch: Batch) -> None:
        super().__init__(batch.items, batch.label)
        self._batch: Final = batch

    def put(self, item: i64) -> None:
        batch = self._batch
        batch.sent += 1
        batch.owes_opening = True
        self.calendar.defer(batch)
        for member in self.items.cargo[item]:
            batch.members.depart(member)
            self.items.place[member] = NOWHERE
        self.next.put(item)


@final
class Load(Collector):
    """Room and sizes are in millionths, or users' functions."""

    def __init__(self, items: Items, label: str, room: Any, size: Any, until: Times | None, combine: Any) -> None:
        super().__init__(items, label, 1, until)
        self.current: i64 = NO_ITEM
        self.is_collecting = False
        # Where only some items are for a carrier: its key, and theirs.
        self.key_of_carrier: Callable[[Any], object] | None = None
        self.keys: Keys | None = None
        self.key: object = None
        # The items that wait for a carrier by their keys, where all are announced as they come.
        self.index: WaitIndex | None = None
        self.side: Link = Link(items, label)
        # The holders in which side items wait.
        self.supplies: list[Holder] = []
        self.loaded: i64 = 0
        self.left_behind: i64 = 0
        self.room_left: i64 = 0
        # How many carriers in a row have had too little room for the next item, and that item.
        self.sent_empty: i64 = 0
        self.misfit: object = None
        self.size: Final = size
        self._room_of: Final = room
        self._combine: Final[Callable[[Any, Any], object] | None] = combine
        self._room: i64 = 0
        self._on_board: i64 = 0
        self._slack: i64 = 0

    def put(self, item: i64) -> None:
        self.begin(item)
        self._room = self.room_left = self.measure(self._room_of, self.items.value(item), "room")
        self._on_board, self._slack = len(self.items.cargo.get(item, [])), 0
        self.current, self.is_collecting = item, True
        if self.key_of_carrier is not None:
            self.key = key_of(self, self.key_of_carrier, self.items.value(item))
        self.open(item, item)
        if self._room == 0:
            self.close()
        self.calendar.defer(self.side)

    def close(self) -> None:
        self.is_collecting = False
        self.leave_at(self.current, self.calendar.now)

    def wants(self, item: i64, value: object) -> bool:
        return self.keys is None or bool(self.keys.answer(item, value) == self.key)

    def take_on(self, item: i64, size: i64) -> None:
        self.items.add_cargo(self.current, item)
        self.items.place[item] = NOWHERE
        self.loaded += 1
        self.sent_empty = 0
        self.room_left -= size
        if self.watched:
            self.notify("load", self.current, item)
        # Amounts are rounded down, so three thirds leave up to a millionth each.
        self._slack += i64(size % 1000 != 0)
        if self.room_left <= self._slack:
            self.room_left = 0
            self.close()

    def refuse(self, item: i64) -> None:
        if self.room_left == self._room:
            self.sent_empty, self.misfit = self.sent_empty + 1, self.items.value(item)
        self.close()

    def seal(self, item: i64) -> None:
        self.is_collecting = False
        if 0 < self._room < UNLIMITED:
            self.fill.record(float(self._room - self.room_left) / float(self._room))
        if self.index is not None:
            self.left_behind += self.index.count(self.key)
        for supply in self.supplies if self.index is None else []:
            if self.keys is None:
                self.left_behind += supply.level.value
                continue
            waiting = (
                supply.store if isinstance(supply, Queue) else supply.blocked if isinstance(supply, Worker) else None
            )
            for other in [] if waiting is None else waiting.listed():
                self.left_behind += i64(self._is_known_as_its_own(other))
        if self._combine is not None:
            value = self.call_with_two(self._combine, self.items.value(item), self.values_on(item, self._on_board))
            if value is not None:
                self.items.set_value(item, value)

    def _is_known_as_its_own(self, item: i64) -> bool:
        """The item may be mapped on its way here, so only a key that has been asked for counts."""
        note = None if self.keys is None else self.items.noted(item, self.keys.address)
        return note is not None and bool(note.answer == self.key)

    def measure(self, setting: Any, value: object, name: str) -> i64:
        if isinstance(setting, int):
            return setting
        answer = self.call(setting, value)
        amount = millionths(answer)
        if amount < 0:
            raise self.failure(f"the {name} of {value!r:.200} is {answer!r:.200}. Give a number of at least 0.")
        return amount


@final
class LoadSide(Link):
    def __init__(self, load: Load, largest_room: i64) -> None:
        super().__init__(load.items, load.label)
        self.load: Final = load
        self._largest_room: Final = largest_room
        self._too_big: i64 = NO_ITEM
        self._its_ticket: i64 = 0
        self.conditions.append(Cause(self, load.label))

    def compute(self, item: i64, value: object) -> object:
        value = self.items.shown(item, value)
        size = self.load.measure(self.load.size, value, "size")
        if size > self._largest_room:
            raise self.failure(
                f"{value!r:.200} has a size of {float(size) / 1e6:g}, so it will never fit a room of"
                f" {float(self._largest_room) / 1e6:g}. Give more room, or send such items another way."
            )
        return size

    def accepts(self, item: i64, value: object) -> bool:
        load = self.load
        if load.is_collecting and self._too_big == NO_ITEM and self._size(item, value) > load.room_left:
            self._too_big, self._its_ticket = item, self.items.ticket[item]
            self.calendar.defer(self)
        return load.is_collecting and self._too_big == NO_ITEM

    def put(self, item: i64) -> None:
        size: Any = self.load.size if isinstance(self.load.size, int) else self.last_answer(item)
        self.load.take_on(item, size)

    def hinder(self, item: i64, inquiry: Inquiry) -> None:
        inquiry.note(self.conditions[0], True)

    def catch_up(self) -> None:
        """The carrier is full only if the item that did not fit has not gone another way."""
        item, self._too_big = self._too_big, NO_ITEM
        if item == NO_ITEM or self._its_ticket == 0 or self.items.ticket[item] != self._its_ticket:
            self.prev.opened()
        elif self.load.is_collecting:
            self.load.refuse(item)

    def is_stop(self) -> bool:
        return True

    def survey(self) -> None:
        self.depends_on_item = self.selects = True

    def _size(self, item: i64, value: object) -> i64:
        size: Any = self.load.size if isinstance(self.load.size, int) else self.answer(item, value)
        return i64(size)


@final
class LoadFilter(Filter):
    """Before the side of a load, it finds the items that are for the carrier."""

    def __init__(self, load: Load) -> None:
        super().__init__(load.items, load.label)
        self.sifts = True
        self.load: Final = load

    def accepts(self, item: i64, value: object) -> bool:
        return self.load.wants(item, value) and self.next.accepts(item, value)

    def waiting(self, item: i64, value: object) -> None:
        load = self.load
        if item != NO_ITEM and load.index is not None and load.keys is not None:
            load.index.add(item, load.keys.answer(item, value))
        super().waiting(item, value)

    def offer(self, chosen: i64, send: bool) -> i64:
        load = self.load
        if load.index is None or chosen >= 0:
            return super().offer(chosen, send)
        first = load.index.first(load.key) if load.is_collecting else None
        return NO_ITEM if first is None else self.prev.offer(first[2], send)

    def survey(self) -> None:
        super().survey()
        self.indexes = self.load.index is not None

    def put(self, item: i64) -> None:
        if self.load.keys is not None:
            self.load.keys.last_answer(item)
        self.next.put(item)
