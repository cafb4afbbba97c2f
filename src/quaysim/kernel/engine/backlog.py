"""The events that are too far off to be worth sorting yet. Compiled.

They lie unsorted in a stack of buckets, each for one range of keys, with the earliest range on top. When events are
wanted, the top bucket is split as in quicksort until it is small. That takes logarithmic time per event, reads memory
in order, and keeps events with equal keys in the order in which they came.
"""

from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

NEVER: Final[i64] = 2**63 - 1
_SMALL: Final[i64] = 24


def zeros(size: i64) -> vec[i64]:
    return vec[i64]([0] * size)


@final
class Bucket:
    def __init__(self) -> None:
        self.floor: i64 = 0
        self.size: i64 = 0
        self.keys = zeros(64)
        self.entries = zeros(64)

    def reserve(self, size: i64) -> None:
        room = len(self.keys)
        if size > room:
            more = zeros(max(size - room, room // 2))
            self.keys = extend(self.keys, more)
            self.entries = extend(self.entries, more)

    def add(self, key: i64, entry: i64) -> None:
        size = self.size
        self.reserve(size + 1)
        self.keys[size] = key
        self.entries[size] = entry
        self.size = size + 1

    def pivot(self) -> i64:
        sixth = self.size // 6
        a, b, c = self.keys[sixth], self.keys[3 * sixth], self.keys[5 * sixth]
        return max(min(a, b), min(max(a, b), c))

    def move_below(self, pivot: i64, early: "Bucket") -> None:
        early.reserve(self.size)
        keys, entries, early_keys, early_entries = self.keys, self.entries, early.keys, early.entries
        moved: i64 = 0
        for i in range(self.size):
            key, entry = keys[i], entries[i]
            # Writing to both sides saves a branch that no processor could predict.
            early_keys[moved] = key
            early_entries[moved] = entry
            keys[i - moved] = key
            entries[i - moved] = entry
            moved -= (key - pivot) >> 63
        early.size = moved
        self.size -= moved


@final
class Backlog:
    def __init__(self) -> None:
        self.depth: i64 = 0
        # Buckets above `depth` are spares.
        self._buckets = vec[Bucket]()

    def size(self) -> i64:
        size: i64 = 0
        for level in range(self.depth):
            size += self._buckets[level].size
        return size

    def bucket(self, level: i64) -> Bucket:
        return self._buckets[level]

    def horizon(self) -> i64:
        """The lowest key that belongs here."""
        return self._buckets[self.depth - 1].floor if self.depth else NEVER

    def add(self, key: i64, entry: i64) -> None:
        low: i64 = 0
        high = self.depth - 1
        while low < high:
            middle = (low + high) >> 1
            if self._buckets[middle].floor <= key:
                high = middle
            else:
                low = middle + 1
        self._buckets[low].add(key, entry)

    def push(self) -> Bucket:
        """An empty bucket on top, for all keys below the horizon."""
        if self.depth == len(self._buckets):
            self._buckets = append(self._buckets, Bucket())
        bucket = self._buckets[self.depth]
        bucket.size = 0
        bucket.floor = 0
        self.depth += 1
        return bucket

    def pop(self) -> Bucket:
        """Remove the earliest events: a few, or any number that share one key. Read them before the next `push`."""
        bucket = self._buckets[self.depth - 1]
        while bucket.size > _SMALL:
            pivot = bucket.pivot()
            early = self.push()
            bucket.move_below(pivot, early)
            bucket.floor = pivot
            if early.size == 0:
                # The pivot is the lowest key. Events that get it later queue up in what stays behind.
                bucket.move_below(pivot + 1, early)
                bucket = early
                break
            bucket = early
        self.depth -= 1
        return bucket
