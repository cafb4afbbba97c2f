"""The core of a queue."""

from typing import Final

from mypy_extensions import i64

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import ANY, NEXT
from quaysim.network.engine.stores import Fifo, Store, Tokens


class Queue(Holder):
    def __init__(self, items: Items, label: str, capacity: i64, store: Store) -> None:
        super().__init__(items, label, capacity)
        self.store: Final = store
        self._is_counter: Final = isinstance(store, Tokens)
        self._keeps_head: Final = isinstance(store, (Fifo, Tokens))
        # Whether the links after it must be told of waiting items, or sending must be deferred.
        self._attentive = False
        # Its store, if it is a line without a limit whose items are all the same to the links after it.
        self.plain_line: Fifo | None = None
        # Whether even the items in a plain line need tickets, as they take turns with those of other queues.
        self.gives_tickets = False
        # The turn of the item at the head, which began when the one before it left.
        self._ticket: i64 = 0
        # In a queue whose head may be passed by a newcomer, the head that was last offered.
        self._asked: i64 = NO_ITEM
        # Hooks are told of an item before it is stored or passed on, yet must find it inside.
        self.entering: Final[list[int]] = []
        # What it starts with: these values, or else serial numbers.
        self.initial_count: i64 = 0
        self.initial_values: list[object] | None = None

    def put(self, item: i64) -> None:
        self.items.since[item] = self.calendar.now
        self.take_in(item)

    def take_in(self, item: i64) -> None:
        if self.watched:
            self._announce(item)
        was_empty = self.level.value == 0
        if was_empty and not self.pauses and (self.way_is_clear or self.is_way_open(item)):
            self.times.record_zero()
            if self.watched:
                self.notify("leave", item)
            self.next.put(item)
            return
        line = self.plain_line
        if line is not None:
            self.admit(item)
            line.add(item)
            if self.gives_tickets:
                self.items.ticket[item] = self.calendar.new_ticket()
            if self.ledger is not None:
                self.ledger.note_waiting()
            return
        self.keep(item)
        if self._attentive:
            self._attend(item, was_empty)

    def put_waiting(self, item: i64, since: i64) -> None:
        """As `put`, for an item that came in before time 0. It does not move on until the run begins."""
        self.items.since[item] = since
        pauses, self.pauses = self.pauses, True
        self.take_in(item)
        self.pauses = pauses
        self.calendar.defer(self)

    def _stock(self) -> None:
        store, values, count = self.store, self.initial_values, self.initial_count
        self.initial_values = None
        if isinstance(store, Tokens):
            store.stock(count)
            self.level.change(0, count)
        else:
            for serial in range(count):
                item = self.items.create(self.address, serial)
                if values is not None:
                    self.items.set_value(item, values[serial])
                if self.watched:
                    self._announce(item)
                self.keep(item)
                if self.next.overtakes:
                    self.next.waiting(item, self.items.values[item])
        self._ticket = self.calendar.new_ticket()
        if self.next.wants_waiting:  # a join must know of all its inputs before the first of them sends
            self.next.waiting(NO_ITEM, None)
        self.calendar.defer(self)

    def find(self, chosen: i64) -> i64:
        if not self.next.depends_on_item:
            return self.store.head() if self._is_accepted(NO_ITEM) else NO_ITEM
        if chosen == ANY:
            return self._first_accepted()
        item = self.store.head() if chosen == NEXT else chosen
        if self.items.place[item] != self.address:
            return NO_ITEM
        if chosen == NEXT and not self._keeps_head:
            self._note_head(item)
        return item if self._is_accepted(item) else NO_ITEM

    def waiting_items(self, most: i64) -> list[int]:
        return self.store.some(most)

    def may_fill_up(self) -> bool:
        return self.most != UNLIMITED

    def release(self, item: i64) -> None:
        self.store.remove(item)
        if item == self._asked:
            self._asked = NO_ITEM
        if self._attentive:
            self._ticket = self.calendar.new_ticket()

    def opened(self) -> None:
        line = self.plain_line
        if line is not None:
            while line.first != NO_ITEM and self.next.accepts(NO_ITEM, None):
                item = line.first
                line.remove(item)
                if self.gives_tickets:
                    self.items.ticket[item] = 0
                if self.ledger is not None:
                    self.ledger.settle(item, self.ready_since(item))
                self.depart(item)
                self.next.put(item)
            return
        left = self.times.count
        super().opened()
        if self._attentive and self.times.count != left:
            self._report_head()

    def catch_up(self) -> None:
        super().catch_up()
        if self._attentive:
            self._report_head()

    def has_blocked(self) -> bool:
        return self.level.value > 0

    def rank(self, item: i64) -> object:
        return self.store.rank(item)

    def can_pause(self) -> bool:
        return True

    def start(self) -> None:
        super().start()
        way = self.next
        self.store.owner = self
        self.pauses = self.pauses or self._is_counter
        self._attentive = self.pauses or way.wants_waiting or way.depends_on_item or bool(way.dead_end)
        if self.initial_count > 0:
            self._stock()
        elif isinstance(self.store, Fifo) and self.always_open and not self._attentive:
            self.plain_line = self.store

    def _first_accepted(self) -> i64:
        item = head = self.store.head()
        if not self.next.selects:
            return head if self._is_accepted(head) else NO_ITEM
        is_linked = isinstance(self.store, Fifo)
        while item != NO_ITEM:
            if self._is_accepted(item):
                return item
            item = self.items.follower[item] if is_linked else NO_ITEM
        for other in [] if is_linked else self.store.listed():
            if other != head and self._is_accepted(other):
                return other
        return NO_ITEM

    def _is_accepted(self, item: i64) -> bool:
        accepted = self.is_way_open(item)
        self.items.offered_ticket = self._ticket
        return accepted

    def _note_head(self, item: i64) -> None:
        """Only the head may leave, so one that has been passed has no claims."""
        if item != self._asked and not self.next.overtakes:
            if self._asked != NO_ITEM:
                self.items.withdraw_claims(self._asked)
            self._asked = item
            if self.ledger is not None:
                self.ledger.note_waiting()

    def _announce(self, item: i64) -> None:
        self.entering.append(item)
        self.notify("enter", item)
        self.entering.pop()

    def keep(self, item: i64) -> None:
        self.admit(item)
        self.items.ticket[item] = self.calendar.new_ticket()
        self.store.add(item)
        if self.ledger is not None:
            self.ledger.note_waiting()

    def _attend(self, item: i64, was_empty: bool) -> None:
        if was_empty:
            self._ticket = self.calendar.new_ticket()
            if not self._keeps_head:
                self._note_head(item)
        if self.next.overtakes and not self._is_counter:
            self.report_waiting(item)
        if was_empty and not self.pauses:
            self._report_head()
        elif was_empty or (self.next.depends_on_item and not self._keeps_head):
            self.calendar.defer(self)

    def _report_head(self) -> None:
        if self.level.value == 0:
            return
        head = NO_ITEM
        if self._is_counter and self.next.overtakes:  # its items are not announced as they come
            head = self.store.head()
            self.items.ticket[head] = self._ticket
        self.report_waiting(head)
