"""Hidden queues inside other nodes."""

from typing import Any, final

from mypy_extensions import i64

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.network.engine.holding.queue import Queue
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.stores import Fifo, Ranked
from quaysim.resources.engine.causes import Inquiry


class Outbox(Queue):
    """Items that their node is done with. Their stay, and what has been noted about them, carries on."""

    def __init__(self, items: Items, label: str, priority: Any = None) -> None:
        super().__init__(items, label, UNLIMITED, Fifo(items) if priority is None else Ranked(items, priority, False))

    def put(self, item: i64) -> None:
        self.items.finished[item] = self.calendar.now
        self.take_in(item)

    def ready_since(self, item: i64) -> i64:
        return self.items.finished[item]


@final
class Handoff(Outbox):
    """Catches an item whose way on was open when asked, but was then taken by the other half of a match or a split.

    While it is empty, calls pass through it. While it is not, it is closed.
    """

    def __init__(self, items: Items, label: str) -> None:
        super().__init__(items, label)
        # A user's passthrough node cannot ask the way on about one item, and a match may not know what `combine` will
        # make of it, or know that only while items keep their order. If the way on needs to know, the item first passes
        # that node and waits here.
        self.hides_item = False
        self.hides_value = False
        self.hides_value_if_overtaken = False

    def accepts(self, item: i64, value: object) -> bool:
        return self.level.value == 0 and (self.buffers() or self.next.accepts(item, value))

    def explain(self, item: i64, inquiry: Inquiry) -> None:
        """While it is taken, an item before it waits for what the one in it does."""
        inquiry.note(self.cause, False)
        if self.level.value > 0:
            found = len(inquiry.lacking)
            self.next.explain(self.store.head(), inquiry)
            inquiry.note(self.cause, len(inquiry.lacking) == found)
        elif not self.buffers():
            self.next.explain(item, inquiry)

    def waiting(self, item: i64, value: object) -> None:
        if self.wants_waiting:
            self.next.waiting(item, value)

    def opened(self) -> None:
        super().opened()
        if self.level.value == 0:
            self.prev.opened()

    def offer(self, chosen: i64, send: bool) -> i64:
        if self.level.value == 0:
            return NO_ITEM if self.buffers() else self.prev.offer(chosen, send)
        item = super().offer(chosen, send)
        if send and item != NO_ITEM:
            self.calendar.defer(self)
        return item

    def catch_up(self) -> None:
        super().catch_up()
        if self.level.value == 0:
            self.waiting(NO_ITEM, None)

    def is_stop(self) -> bool:
        return False

    def can_pause(self) -> bool:
        return False

    def survey_senders(self) -> None:
        self.listens = self.prev.listens

    def survey(self) -> None:
        if not self.buffers():
            self.inherit(self.next)

    def buffers(self) -> bool:
        way = self.next
        hides_value = self.hides_value or (self.hides_value_if_overtaken and way.overtakes)
        return (self.hides_item and way.depends_on_item) or (hides_value and way.selects)
