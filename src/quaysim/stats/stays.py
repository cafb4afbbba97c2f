"""The stays of items in parts, collected in packed columns. Compiled."""

import math
from collections.abc import Callable
from typing import Any, Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from quaysim.kernel.backlog import zeros

NO_STAY: Final[i64] = -1
NO_SERIAL: Final[i64] = -1
UNKNOWN: Final = math.nan


@final
class StayColumns:
    """Some rows of the visits. An item's name is its prefix and its serial number. Prefix 0 is for no name."""

    def __init__(self, most: i64) -> None:
        self.size: i64 = 0
        self.prefixes: Final[list[str | None]] = [None]
        self.prefix = zeros(most)
        self.serial = zeros(most)
        self.node = zeros(most)
        self.entered = vec[float]([0.0] * most)
        self.left = self.entered[:]
        self.blocked = self.entered[:]
        self.lost = zeros(most)
        self.attributes: Final[list[object]] = []

    def clear(self) -> None:
        self.size = 0
        del self.prefixes[1:]
        self.attributes.clear()

    def add_prefix(self, text: str) -> i64:
        self.prefixes.append(text)
        return len(self.prefixes) - 1


@final
class OpenStays:
    """The stays that have begun, by the item's row in its network. An item in nested groups has a short chain."""

    def __init__(self) -> None:
        self.node = vec[i64]()
        self.origin = vec[i64]()
        self.serial = vec[i64]()
        self.entered = vec[float]()
        self.blocked_since = vec[float]()
        self.items: Final[list[object]] = []
        self._first = vec[i64]()
        self._next = vec[i64]()
        self._free: i64 = NO_STAY

    def begin(self, row: i64, node: i64, origin: i64, serial: i64, time: float) -> i64:
        if row >= len(self._first):
            self._first = extend(self._first, vec[i64]([NO_STAY] * (row + 64)))
        if self._free == NO_STAY:
            self._grow()
        stay = self._free
        self._free, self._next[stay], self._first[row] = self._next[stay], self._first[row], stay
        self.node[stay], self.origin[stay], self.serial[stay] = node, origin, serial
        self.entered[stay], self.blocked_since[stay] = time, UNKNOWN
        return stay

    def find(self, row: i64, node: i64, origin: i64, serial: i64) -> i64:
        stay = self._first[row] if row < len(self._first) else NO_STAY
        while stay != NO_STAY:
            if self.node[stay] == node and self.serial[stay] == serial and self.origin[stay] == origin:
                break
            stay = self._next[stay]
        return stay

    def end(self, row: i64, stay: i64) -> None:
        before = self._first[row]
        if before == stay:
            self._first[row] = self._next[stay]
        else:
            while self._next[before] != stay:
                before = self._next[before]
            self._next[before] = self._next[stay]
        self.node[stay], self._next[stay], self._free = NO_STAY, self._free, stay

    def _grow(self) -> None:
        self._free = len(self.node)
        self.node, self._next = append(self.node, NO_STAY), append(self._next, NO_STAY)
        self.origin, self.serial = append(self.origin, 0), append(self.serial, 0)
        self.entered, self.blocked_since = append(self.entered, 0.0), append(self.blocked_since, 0.0)
        self.items.append(None)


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
        self.open: Final = OpenStays()
        self._unseen = vec[i64](list(unseen.values()))
        self._unseen_entered: Final = unseen_entered
        self._most_rows: Final = most_rows
        self._write: Final = write
        self._columns: Final = StayColumns(most_rows)
        # By the address of each node that makes items: its label, and its prefix in the columns or 0.
        self._labels: Final[dict[int, str]] = {}
        self._prefix_of = vec[i64]()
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
            since, prefix = self._blocked_since.pop(key, UNKNOWN), self._columns.add_prefix(key[0])
            self._add_attributes(row.item)
            if self.end_stay(node, prefix, NO_SERIAL, entered, since, time, event == "lose"):
                self.flush()

    def knows(self, origin: i64) -> bool:
        return origin < len(self._prefix_of) and self._prefix_of[origin] >= 0

    def name_origin(self, origin: i64, label: str) -> None:
        if origin >= len(self._prefix_of):
            self._prefix_of = extend(self._prefix_of, vec[i64]([-1] * (origin + 1)))
        self._labels[origin], self._prefix_of[origin] = label, 0

    def prefix(self, origin: i64) -> i64:
        if self._prefix_of[origin] == 0:
            self._prefix_of[origin] = self._columns.add_prefix(f"{self._labels[origin]}#")
        return self._prefix_of[origin]

    def keep_attributes(self, attributes: object) -> None:
        """Those of the item in the next row."""
        self._columns.attributes.append(attributes)

    def end_stay(
        self, node: i64, prefix: i64, serial: i64, entered: float, blocked_since: float, left: float, is_lost: bool
    ) -> bool:
        """Add a row. If this returns True, the columns are full and must be flushed."""
        if math.isnan(entered):
            entered = self._unseen_entered
            self._unseen[node] -= 1
        blocked = left - blocked_since
        if math.isnan(blocked_since) and not math.isnan(left - entered):
            blocked = 0.0
        columns = self._columns
        row = columns.size
        columns.prefix[row], columns.serial[row], columns.node[row] = prefix, serial, node
        columns.entered[row], columns.left[row], columns.blocked[row] = entered, left, blocked
        columns.lost[row] = 1 if is_lost else 0
        columns.size = row + 1
        return columns.size == self._most_rows

    def flush(self) -> None:
        self._write(self._columns)
        self._columns.clear()
        for origin in self._labels:
            self._prefix_of[origin] = 0

    def finish(self) -> None:
        """Write the rest, with the stays that have not ended."""
        stays = self.open
        for _, stay in sorted([(stays.entered[i], i) for i in range(len(stays.items)) if stays.node[i] != NO_STAY]):
            self._add_attributes(stays.items[stay])
            self._add_open(stays.node[stay], self.prefix(stays.origin[stay]), stays.serial[stay], stays.entered[stay])
        for (name, node), (entered, item) in self._entered.items():
            self._add_attributes(item)
            self._add_open(node, self._columns.add_prefix(name), NO_SERIAL, entered)
        for node in self.nodes.values():
            while self._unseen[node] > 0:
                if self.read_attributes is not None:
                    self.keep_attributes(None)
                self._add_open(node, 0, NO_SERIAL, UNKNOWN)
        self.flush()

    def _add_attributes(self, item: object) -> None:
        if self.read_attributes is not None:
            self.keep_attributes(self.read_attributes(item))

    def _add_open(self, node: i64, prefix: i64, serial: i64, entered: float) -> None:
        if self.end_stay(node, prefix, serial, entered, UNKNOWN, UNKNOWN, False):
            self.flush()
