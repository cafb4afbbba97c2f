"""Whether a pool lacks the one amount that all of its many claimants need.

Each waiting item's causes are looked at again whenever something changes that it watches. The items of a thousand lanes
watch this in place of their pool, so they hear only of the changes that matter to them.
"""

from typing import Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.core import Core
from quaysim.resources.engine.causes import Cause, Inquiry
from quaysim.resources.engine.claims import ResourceCore


@final
class Shortage(Core):
    def __init__(self, pool: ResourceCore, amount: i64) -> None:
        super().__init__(pool.calendar, pool.label)
        self._pool: Final = pool
        self._amount: Final = amount
        self._cause: Final = Cause(self, pool.label)
        self.calendar.add(self)

    def explain(self, inquiry: Inquiry) -> None:
        """No claim waits its turn behind one that lacks more than it does, so the line need not be looked at."""
        if inquiry.watcher is not None:
            self._pool.cause.watch(self)
        inquiry.note(self._cause, False)
        if self.state():
            inquiry.lacking.append(self._pool.cause)

    def state(self) -> i64:
        return i64(self._pool.room() < self._amount)

    def catch_up(self) -> None:
        self._cause.catch_up()
        if self._cause.is_watched:
            self._pool.cause.watch(self)
