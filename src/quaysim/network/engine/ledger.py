"""For how long a holder's items have waited, by cause.

All items in a line wait for what its head does. So it is enough to keep, for each set of causes, the spells during
which that set has held. An item that leaves is charged with the part of them that it has seen. Where items may
overtake, the first few each have a record of their own.
"""

from bisect import bisect_left
from typing import Final, cast, final

from librt.vecs import append, vec
from mypy_extensions import i64

from quaysim.kernel.engine.backlog import NEVER
from quaysim.kernel.engine.calendar import Handler
from quaysim.network.engine.items import NO_ITEM
from quaysim.network.engine.link import Link
from quaysim.resources.engine.causes import Cause
from quaysim.resources.engine.claims import ResourceCore
from quaysim.resources.engine.wait_list import Entry, WaitList

_FEWEST_COMPACTED: Final[i64] = 256


@final
class Spells(Entry):
    """The times during which one set of causes has held."""

    def __init__(self, causes: list[Cause]) -> None:
        super().__init__()
        self.causes: Final = causes
        self.claimed: Final = [cause for cause in causes if isinstance(cause.owner, ResourceCore)]
        # What the items that have left were charged.
        self.charged = 0.0
        self.total: i64 = 0
        self.starts = vec[i64]()
        self.ends = vec[i64]()
        # The total before each spell.
        self.earlier = vec[i64]()

    def begin(self, now: i64) -> None:
        self.starts, self.ends = append(self.starts, now), append(self.ends, NEVER)
        self.earlier = append(self.earlier, self.total)

    def end(self, now: i64) -> None:
        last = len(self.ends) - 1
        self.ends[last] = now
        self.total += now - self.starts[last]

    def is_over_by(self, time: i64) -> bool:
        return len(self.ends) == 0 or self.ends[len(self.ends) - 1] <= time

    def up_to(self, time: i64) -> i64:
        low: i64 = 0
        high: i64 = len(self.ends)
        while low < high:
            middle = (low + high) >> 1
            if self.ends[middle] <= time:
                low = middle + 1
            else:
                high = middle
        return self.total if low == len(self.ends) else self.earlier[low] + max(time - self.starts[low], 0)

    def keep_for(self, times: list[int]) -> None:
        """Drop the spells that `up_to` needs for none of these sorted times."""
        kept: i64 = 0
        since: i64 = 0
        for spell in range(len(self.ends)):
            end, position = self.ends[spell], bisect_left(times, since)
            if end == NEVER or (position < len(times) and times[position] < end):
                self.starts[kept], self.ends[kept], self.earlier[kept] = self.starts[spell], end, self.earlier[spell]
                kept += 1
            since = end
        self.starts, self.ends, self.earlier = self.starts[:kept], self.ends[:kept], self.earlier[:kept]


@final
class Record:
    """The waits of one item."""

    def __init__(self, since: i64) -> None:
        self.waits: Final[dict[Spells, int]] = {}
        self.current: Spells | None = None
        self.since: i64 = since

    def switch(self, spells: Spells | None, now: i64) -> None:
        if self.current is not None and now > self.since:
            self.waits[self.current] = self.waits.get(self.current, 0) + int(now - self.since)
        self.current, self.since = spells, now


class Ledger(Handler):
    """Charges waits to causes. This class takes them as fixed, and `Auditor` follows those that change."""

    def __init__(self, owner: Link, fixed: list[Cause]) -> None:
        super().__init__()
        self.calendar: Final = owner.calendar
        self.records: Final[dict[int, Record]] = {}
        # The records of items that have stopped waiting here, but have yet to leave their node.
        self.closed: Final[dict[int, Record]] = {}
        self.current: Spells | None = None
        self._items: Final = owner.items
        self._sets: Final[dict[object, Spells]] = {}
        # The sets of causes, in the order in which each was last in force.
        self._recent: Final = WaitList(owner)
        # What was charged to sets that have been dropped, by label.
        self._dropped: Final[dict[str, float]] = {}
        self._spells: i64 = 0
        self._compact_at: i64 = _FEWEST_COMPACTED
        self._fixed: Final = self.spells_of(fixed) if fixed else None
        self.calendar.add(self)
        self.calendar.meters.append(self)

    def note_waiting(self) -> None:
        """An item has begun to wait, or has come to the head."""

    def waiting_since(self) -> list[int]:
        """When each of the items that wait began to."""
        return []

    def settle(self, item: i64, since: i64) -> None:
        """The item is leaving."""
        if self._fixed is not None:
            self._charge(self._fixed, item, self.calendar.now - since)
        elif self.records:
            self.charge(self.close(item, since), item)
        else:
            self.note_waiting()
            spells = self._seen_since(self._recent.last, since)
            while spells is not None:
                self._charge(spells, item, spells.up_to(self.calendar.now) - spells.up_to(since))
                spells = self._seen_since(spells.before, since)

    def close(self, item: i64, since: i64) -> Record:
        """The item has stopped waiting. It counts only if its record is charged."""
        self.note_waiting()
        record = self.records.pop(item) if item in self.records else self.record_since(since)
        if self._fixed is not None:
            record.waits[self._fixed] = self.calendar.now - since
        record.switch(None, self.calendar.now)
        return record

    def charge(self, record: Record, item: i64) -> None:
        record.switch(None, self.calendar.now)
        for spells, time in record.waits.items():
            self._charge(spells, item, time)

    def spells_of(self, causes: list[Cause]) -> Spells:
        if self.current is not None and self.current.causes == causes:
            return self.current
        key = causes[0] if len(causes) == 1 else frozenset(causes)
        spells = self._sets.get(key)
        if spells is None:
            spells = self._sets[key] = Spells(list(dict.fromkeys(causes)))
            self._recent.add(spells)
        return spells

    def switch(self, spells: Spells | None) -> None:
        """From now on, those without a record wait for this."""
        if spells is self.current:
            return
        if self.current is not None:
            self.current.end(self.calendar.now)
        self.current = spells
        if spells is not None:
            spells.begin(self.calendar.now)
            self._recent.remove(spells)
            spells.ticket = self.calendar.new_ticket()
            self._recent.add(spells)
            self._spells += 1
            if self._spells > self._compact_at:
                self._compact()

    def record_since(self, since: i64) -> Record:
        """The record of an item that has waited in line since then."""
        now = self.calendar.now
        record, spells = Record(now), self._seen_since(self._recent.last, since)
        while spells is not None:
            record.waits[spells] = spells.up_to(now) - spells.up_to(since)
            spells = self._seen_since(spells.before, since)
        return record

    def _seen_since(self, entry: Entry | None, since: i64) -> Spells | None:
        """This set of causes, if it has been in force since then. If not, none before it has."""
        spells = cast(Spells | None, entry)
        return None if spells is None or since >= self.calendar.now or spells.is_over_by(since) else spells

    def add_waits(self, totals: dict[str, float]) -> None:
        for label, time in self._dropped.items():
            totals[label] = totals.get(label, 0.0) + time
        for spells in self._sets.values():
            share_out(spells.charged, spells.causes, totals)

    def restart(self) -> None:
        self._dropped.clear()
        for spells in self._sets.values():
            spells.charged = 0.0

    def _charge(self, spells: Spells, item: i64, time: i64) -> None:
        spells.charged += float(time)
        if item == NO_ITEM:
            return
        for cause in spells.claimed:
            identity = self._items.identity[item]
            if cause.waiter != identity:
                cause.waiter, cause.waited = identity, 0
            cause.waited += time if len(spells.causes) == 1 else time // len(spells.causes)

    def _compact(self) -> None:
        times = sorted(self.waiting_since())
        records = [*self.records.values(), *self.closed.values()]
        in_use = {spells for record in records for spells in [*record.waits, record.current]}
        self._spells = 0
        for key, spells in list(self._sets.items()):
            spells.keep_for(times)
            self._spells += len(spells.ends)
            if len(spells.ends) == 0 and spells not in in_use:
                share_out(spells.charged, spells.causes, self._dropped)
                self._recent.remove(spells)
                del self._sets[key]
        self._compact_at = _FEWEST_COMPACTED + 2 * self._spells + len(times)


def share_out(time: float, causes: list[Cause], totals: dict[str, float]) -> None:
    for cause in causes if time > 0.0 else []:
        totals[cause.label] = totals.get(cause.label, 0.0) + time / float(len(causes))
