"""Meters that record a run in bounded memory. Compiled."""

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

from quaysim.kernel.backlog import zeros

# Each doubling of the value is cut into 64 bins, so the middle of a bin is within 0.8% of all that it holds.
BIN_BITS: Final[i64] = 6
# Levels below this are timed one by one, which is exact and takes a single addition.
_EXACT_LEVELS: Final[i64] = 1024


@final
class Tally:
    """Whole numbers of at least zero, each with a weight: their histogram, moments and extremes."""

    def __init__(self) -> None:
        # Zeros need only be counted here. They are whatever the bins do not account for.
        self.count: i64 = 0
        self.total = 0.0
        self.squares = 0.0
        self.least_positive: i64 = 2**62
        self.greatest: i64 = 0
        self.first_bin: i64 = 0
        self.bins = vec[i64]()

    def add(self, value: i64, weight: i64) -> None:
        self.count += weight
        if value == 0:
            return
        number = float(value)
        weighted = number * float(weight)
        self.total += weighted
        self.squares += weighted * number
        if value > self.greatest:
            self.greatest = value
        if value < self.least_positive:
            self.least_positive = value
        shift: i64 = int(value >> (BIN_BITS + 1)).bit_length()
        index = (shift << BIN_BITS) + (value >> shift) - self.first_bin
        if index < 0 or index >= len(self.bins):
            index = self._widen(index)
        self.bins[index] += weight

    def _widen(self, index: i64) -> i64:
        """Make room for a bin, and return its new index."""
        wanted = self.first_bin + index
        row = wanted >> BIN_BITS << BIN_BITS
        if len(self.bins) == 0:
            self.first_bin = row
        elif index < 0:
            self.bins = extend(zeros(self.first_bin - row), self.bins)
            self.first_bin = row
        missing = row + (1 << BIN_BITS) - self.first_bin - len(self.bins)
        if missing > 0:
            self.bins = extend(self.bins, zeros(missing))
        return wanted - self.first_bin


@final
class LevelMeter:
    """A count that changes over time, and how long it has spent at each value."""

    def __init__(self) -> None:
        self.value: i64 = 0
        self.changed: i64 = 0
        self.spent = zeros(2)
        self.high: Final = Tally()

    def change(self, now: i64, by: i64) -> None:
        value = self.value
        if value < len(self.spent):
            self.spent[value] += now - self.changed
        else:
            self._spend_high(now - self.changed)
        self.changed = now
        self.value = value + by

    def _spend_high(self, time: i64) -> None:
        if self.value < _EXACT_LEVELS:
            self.spent = extend(self.spent, zeros(self.value + 1 - len(self.spent)))
            self.spent[self.value] += time
        elif time > 0:
            self.high.add(self.value, time)
