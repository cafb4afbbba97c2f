"""The stays of items in parts, collected in packed columns. Compiled."""

import math
from collections.abc import Callable
from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, u8

from quaysim.kernel.engine.backlog import zeros

UNKNOWN: Final = math.nan
_NO_NAME: Final[i64] = 0


@final
class StayColumns:
    """Some rows of the visits. An item has many, so each row has only the place of its name in `identities`."""

    def __init__(self, most: i64) -> None:
        self.size: i64 = 0
        self.name = zeros(most)
        self.node = zeros(most)
        self.entered = vec[float]([0.0] * most)
        self.left = self.entered[:]
        self.blocked = self.entered[:]
        self.lost = vec[u8]([0] * most)
        self.attributes: Final[list[object]] = []
        # Those that a network gave its items. One below zero stands for a text: -1 for the first, and so on.
        self.identities = vec[i64]([-1])
        self.texts: Final[list[str | None]] = [None]

    def clear(self) -> None:
        self.size, self.identities = 0, self.identities[:1]
        del self.texts[1:]
        self.attributes.clear()

    def add_identity(self, identity: i64) -> i64:
        self.identities = append(self.identities, identity)
        return len(self.identities) - 1

    def add_text(self, text: str) -> i64:
        self.texts.append(text)
        return self.add_identity(-len(self.texts))


@final
class Stay:
    """One that has begun. It is used again once it has ended."""

    def __init__(self) -> None:
        self.node: i64 = 0
        self.identity: i64 = 0
        self.entered = 0.0
        self.blocked_since = 0.0
        self.item: object = None
        self.next: Stay | None = None


@final
class ItemStays:
    """Those that the item in one row of a network has begun: one for its node, and one for each group round it."""

    def __init__(self) -> None:
        self.first: Stay | None = None
        self._spare: Stay | None = None
        # Where its name was last put in the columns.
        self.name: i64 = _NO_NAME

    def begin(self, node: i64, identity: i64, time: float) -> Stay:
        stay = self._spare
        if stay is None:
            stay = Stay()
        self._spare, stay.next, self.first = stay.next, self.first, stay
        stay.node, stay.identity, stay.entered, stay.blocked_since = node, identity, time, math.nan
        return stay

    def find(self, node: i64, identity: i64) -> Stay | None:
        stay = self.first
        while stay is not None and (stay.node != node or stay.identity != identity):
            stay = stay.next
        return stay

    def end(self, stay: Stay) -> None:
        before = self.first
        if before is stay:
            self.first = stay.next
        else:
            while before is not None and before.next is not stay:
                before = before.next
            assert before is not None
            before.next = stay.next
        stay.next, self._spare = self._spare, stay


@final
class Stays:
    """Hands its columns to `write` whenever they have `most_rows` rows.

    It is given to the models as a trace. A network calls `end_stay` with numbers instead, which is many times as fast.
    `unseen` counts, for each node, the items that were inside before. They entered at `unseen_entered`.
    """

    def __init__(
        self,
        unseen: dict[str, int],
        unseen_entered: float,
        read_attributes: Callable[[Any], object] | None,
        most_rows: i64,
        write: Callable[[StayColumns], object],
    ) -> None:
        self.nodes: Final = {path: number for number, path in enumerate(unseen)}
        self.read_attributes: Final = read_attributes
        self.is_on = True
        self._by_row = vec[ItemStays]()
        self._unseen = vec[i64](list(unseen.values()))
        self._unseen_entered: Final = unseen_entered
        self._most_rows: Final = most_rows
        self._write: Final = write
        self._columns: Final = StayColumns(most_rows)
        # The stays that a trace has begun, by the item's name and the node.
        self._entered: Final[dict[tuple[str, int], tuple[float, object]]] = {}
        self._blocked_since: Final[dict[tuple[str, int], float]] = {}

    def __call__(self, row: Any) -> None:
        node = self.nodes.get(row.label)
        if node is None or not self.is_on:
            return
        time, event, key = float(row.time), row.event, (str(row.identity), node)
        if event in ("enter", "emit"):
            self._entered[key] = time, row.item
        elif event == "block":
            self._blocked_since.setdefault(key, time)
        elif event in ("leave", "lose", "end"):
            entered = time if event == "end" else self._entered.pop(key)[0] if key in self._entered else UNKNOWN
            since, name = self._blocked_since.pop(key, UNKNOWN), self._columns.add_text(key[0])
            self._add_attributes(row.item)
            if self.end_stay(node, name, entered, since, time, event == "lose"):
                self.flush()

    def add_node(self, path: str) -> None:
        """For a part that has come into being during the run."""
        if path not in self.nodes:
            self.nodes[path] = len(self.nodes)
            self._unseen = append(self._unseen, 0)

    def of_row(self, row: i64) -> ItemStays:
        while row >= len(self._by_row):
            self._by_row = append(self._by_row, ItemStays())
        return self._by_row[row]

    def name(self, stays: ItemStays, identity: i64) -> i64:
        columns = self._columns
        if stays.name >= len(columns.identities) or columns.identities[stays.name] != identity:
            stays.name = columns.add_identity(identity)
        return stays.name

    def keep_attributes(self, attributes: object) -> None:
        """Those of the item in the next row."""
        self._columns.attributes.append(attributes)

    def end_stay(self, node: i64, name: i64, entered: float, blocked_since: float, left: float, is_lost: bool) -> bool:
        """Add a row. If this returns True, the columns are full and must be flushed."""
        if math.isnan(entered):
            entered = self._unseen_entered
            self._unseen[node] -= 1
        blocked = left - blocked_since
        if math.isnan(blocked_since) and not math.isnan(left - entered):
            blocked = 0.0
        columns = self._columns
        row = columns.size
        columns.name[row], columns.node[row] = name, node
        columns.entered[row], columns.left[row], columns.blocked[row] = entered, left, blocked
        columns.lost[row] = 1 if is_lost else 0
        columns.size = row + 1
        return columns.size == self._most_rows

    def flush(self) -> None:
        self._write(self._columns)
        self._columns.clear()

    def finish(self) -> None:
        """Write the rest, with the stays that have not ended."""
        for stays in self._by_row:
            stay = stays.first
            while stay is not None:
                self._add_attributes(stay.item)
                self._add_open(stay.node, self.name(stays, stay.identity), stay.entered)
                stay = stay.next
        for (name, node), (entered, item) in self._entered.items():
            self._add_attributes(item)
            self._add_open(node, self._columns.add_text(name), entered)
        for node in self.nodes.values():
            while self._unseen[node] > 0:
                if self.read_attributes is not None:
                    self.keep_attributes(None)
                self._add_open(node, _NO_NAME, UNKNOWN)
        self.flush()

    def _add_attributes(self, item: object) -> None:
        if self.read_attributes is not None:
            self.keep_attributes(self.read_attributes(item))

    def _add_open(self, node: i64, name: i64, entered: float) -> None:
        if self.end_stay(node, name, entered, UNKNOWN, UNKNOWN, False):
            self.flush()
