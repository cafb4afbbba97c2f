"""The claim of a queue whose items all need the same units of one pool, and nothing else.

Only the head can leave, and it wants what any other item would. So one claim serves each head in turn, and the queue
need not ask about its items one by one.
"""

from typing import Final, final

from mypy_extensions import i64

from quaysim.network.engine.items import NO_ITEM
from quaysim.network.engine.regions.item_claims import Door, ItemClaim
from quaysim.network.engine.stores import Fifo
from quaysim.resources.engine.claims import IDLE, Need
from quaysim.resources.engine.pools import PoolCore


@final
class QueueHead:
    def __init__(self, door: Door, line: Fifo, pool: PoolCore, amount: i64) -> None:
        self._items: Final = door.items
        self._line: Final = line
        self._pool: Final = pool
        self._need: Final = Need(pool, amount)
        self._claim: Final = ItemClaim(door, self._need)
        self._claim.is_enrolled = True

    def may_go(self, item: i64) -> bool:
        """Whether it is the head's turn, or that of an item which finds the queue empty. If not, it waits in line."""
        need, pool = self._need, self._pool
        fits = pool.size - pool.used >= need.amount
        if fits and (pool.line.first is None or pool.line.first is need):
            return True
        if need.state != IDLE:
            return fits and self._claim.is_grantable()
        if self._line.first != NO_ITEM:
            item = self._line.first
        elif item == NO_ITEM:
            return fits
        self._claim.item = item
        need.ticket = self._items.ticket[item] or pool.calendar.new_ticket()
        if fits and self._claim.is_grantable():
            return True
        self._claim.enrol()
        return False

    def go(self, item: i64) -> None:
        self._pool.lend_units(self._need.amount, self._pool.calendar.now - self._items.since[item])
        if self._need.state != IDLE:
            self._claim.release()

    def claim_of(self, item: i64) -> ItemClaim | None:
        return self._claim if self._need.state != IDLE and self._claim.item == item else None
