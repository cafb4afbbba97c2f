"""Hidden queues inside other nodes."""

from typing import Any, final

from mypy_extensions import i64

from quaysim.kernel.core import UNLIMITED
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.queue import Queue
from quaysim.network.engine.stores import Fifo, Ranked


class Outbox(Queue):
    """Items that their node is done with. Their stay, and what has been noted about them, carries on."""

    def __init__(self, items: Items, label: str, priority: Any = None) -> None:
        super().__init__(items, label, UNLIMITED, Fifo(items) if priority is None else Ranked(items, priority, False))

    def put(self, item: i64) -> None:
        self.take_in(item)


@final
class Tray(Outbox):
    """Catches an item whose way on was open when asked, but was then taken by the other half of a match or a split.

    While it is empty, calls pass through it. While it is not, it is closed.
    """

    def __init__(self, items: Items, label: str) -> None:
        super().__init__(items, label)
        # The link before cannot say what an item will turn into. If that matters, the item waits here instead.
        self.is_blind = False

    def accepts(self, item: i64) -> bool:
        return self.level.value == 0 and (self._buffers() or self.next.accepts(item))

    def waiting(self, item: i64) -> None:
        if self.heeds:
            self.next.waiting(item)

    def opened(self) -> None:
        super().opened()
        if self.level.value == 0:
            self.prev.opened()

    def offer(self, chosen: i64, send: bool) -> i64:
        if self.level.value == 0:
            return NO_ITEM if self._buffers() else self.prev.offer(chosen, send)
        if send:
            self.calendar.defer(self)
        return super().offer(chosen, send)

    def catch_up(self) -> None:
        super().catch_up()
        if self.level.value == 0:
            self.waiting(NO_ITEM)

    def is_stop(self) -> bool:
        return False

    def can_pause(self) -> bool:
        return False

    def survey_senders(self) -> None:
        self.listens = self.prev.listens

    def survey(self) -> None:
        if not self._buffers():
            self.inherit(self.next)

    def _buffers(self) -> bool:
        return self.is_blind and self.next.picky
