"""Finding out what a holder's items wait for, where that changes during the run."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.ledger import Ledger, Spells
from quaysim.resources.engine.causes import Cause, Inquiry

# Where items may overtake, this many get a record each. The rest are charged with the causes of the last of those.
MOST_FOLLOWED: Final[i64] = 32


@final
class Auditor(Ledger):
    """Asks what the first waiting item lacks, whenever that item or one of its causes has changed."""

    def __init__(self, holder: Holder, follows_each: bool, unknown: Cause) -> None:
        super().__init__(holder, [])
        self._holder: Final = holder
        self._follows_each: Final = follows_each
        self._unknown: Final = unknown

    def note_waiting(self) -> None:
        if self.current is None or self._holder.next.depends_on_item:
            self.calendar.postpone(self)

    def waiting_since(self) -> list[int]:
        return [self._holder.ready_since(item) for item in self._holder.waiting_items(UNLIMITED)]

    def catch_up(self) -> None:
        holder, records = self._holder, self.records
        if not self._follows_each:
            heads = holder.waiting_items(1)
            self.switch(self._inquire(heads[0]) if heads else None)
            return
        for item in holder.waiting_items(MOST_FOLLOWED):
            if item not in records and len(records) < MOST_FOLLOWED:
                records[item] = self.record_since(holder.ready_since(item))
        spells: Spells | None = None
        for item, record in records.items():
            spells = self._inquire(item)
            record.switch(spells, self.calendar.now)
        self.switch(spells if len(records) == MOST_FOLLOWED else None)

    def _inquire(self, item: i64) -> Spells:
        inquiry = Inquiry(self, True)
        self._holder.next.explain(item, inquiry)
        return self.spells_of(inquiry.lacking or [inquiry.suspect or self._unknown])
