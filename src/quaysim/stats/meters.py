"""Meters that record a run in bounded memory. Compiled."""

import math
from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

from quaysim.kernel.backlog import zeros
from quaysim.kernel.calendar import Calendar
from quaysim.stats.batches import Batches

# Each doubling of the value is cut into 64 bins, so the middle of a bin is within 0.8% of all that it holds.
BIN_BITS: Final[i64] = 6
# Levels below this are timed one by one, which is exact and takes a single addition.
_EXACT_LEVELS: Final[i64] = 1024
_IN_RANGE: Final[i64] = 2**61 - 1


class Histogram:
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
        if value > 0:
            self._file(value, weight, float(weight))

    def _file(self, value: i64, weight: i64, factor: float) -> None:
        value &= _IN_RANGE  # it changes nothing, but lets the C compiler drop its checks for huge integers
        number = float(value)
        self.total += number * factor
        self.squares += number * factor * number
        if value > self.greatest:
            self.greatest = value
        if value < self.least_positive:
            self.least_positive = value
        shift: i64 = int(value >> (BIN_BITS + 1)).bit_length() & 63
        index = (shift << BIN_BITS) + (value >> shift) - self.first_bin
        if 0 <= index < len(self.bins):
            self.bins[index] += weight
        else:
            index = self._widen(index)
            self.bins[index] += weight

    def copy_from(self, other: "Histogram") -> None:
        self.count, self.total, self.squares = other.count, other.total, other.squares
        self.least_positive, self.greatest = other.least_positive, other.greatest
        self.first_bin, self.bins = other.first_bin, other.bins[:]

    def clear(self) -> None:
        self.count, self.total, self.squares, self.least_positive, self.greatest = 0, 0.0, 0.0, 2**62, 0
        self.bins = vec[i64]()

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
class TimeMeter(Histogram):
    """The times of items, with the batches that an interval needs. It starts afresh when a warm-up ends."""

    def __init__(self, calendar: Calendar) -> None:
        super().__init__()
        self._calendar: Final = calendar
        self.batches: Final = Batches(calendar, calendar.measured_from)
        calendar.meters.append(self)

    def record(self, time: i64) -> None:
        if self._calendar.now >= self.batches.boundary:
            self._close()
        self.count += 1
        if time > 0:
            self._file(time, 1, 1.0)

    def record_zero(self) -> None:
        if self._calendar.now >= self.batches.boundary:
            self._close()
        self.count += 1

    def parts(self) -> tuple[list[float], list[float]]:
        self._close()
        return self.batches.parts(self.total, float(self.count))

    def restart(self) -> None:
        self.clear()
        self.batches.restart(self._calendar.now)

    def _close(self) -> None:
        self.batches.close(self._calendar.now, self.total, float(self.count), 0, 0.0, False)


@final
class LevelMeter:
    """A count that changes over time, and how long it has spent at each value."""

    def __init__(self, calendar: Calendar) -> None:
        self.value: i64 = 0
        self.changed: i64 = calendar.measured_from
        self.spent = zeros(2)
        self.high: Final = Histogram()
        self.unit: Final = calendar.scale.unit
        # The batches of the warm-up, which its series still shows.
        self.earlier: tuple[list[float], list[float]] = ([0.0], [float(self.changed)]) if self.changed else ([], [])
        self._calendar: Final = calendar
        self.batches: Final = Batches(calendar, self.changed)
        calendar.meters.append(self)

    def change(self, now: i64, by: i64) -> None:
        value = self.value
        if now < self.batches.boundary and 0 <= value < len(self.spent):
            self.spent[value] += now - self.changed
        else:
            self._spend_slowly(now)
        self.changed = now
        self.value = value + by

    def up_to(self, now: i64) -> "LevelMeter":
        """A copy to read. Bringing the meter itself up to date would change how its sums are rounded."""
        copy = LevelMeter(self._calendar)
        self._calendar.meters.pop()
        copy.value, copy.changed, copy.spent, copy.earlier = self.value, self.changed, self.spent[:], self.earlier
        copy.high.copy_from(self.high)
        copy.batches.copy_from(self.batches)
        copy.change(now, 0)
        return copy

    def parts(self) -> tuple[list[float], list[float]]:
        """Up to the last change."""
        return self.batches.parts(self._area(), self._span())

    def restart(self) -> None:
        self.change(max(self._calendar.now, self.changed), 0)
        self.earlier = self.parts()
        self.spent = zeros(2)
        self.high.clear()
        self.batches.restart(self.changed)

    def _area(self) -> float:
        area = self.high.total
        for level in range(1, len(self.spent)):
            area += float(level) * float(self.spent[level])
        return area

    def _span(self) -> float:
        return float(self.changed - self.batches.origin)

    def _spend_slowly(self, now: i64) -> None:
        value, time = self.value, now - self.changed
        if now >= self.batches.boundary:
            self.batches.close(now, self._area(), self._span(), self.changed, float(value), True)
        if value < _EXACT_LEVELS:
            if value >= len(self.spent):
                self.spent = extend(self.spent, zeros(value + 1 - len(self.spent)))
            self.spent[value] += time
        elif time > 0:
            self.high.add(value, time)


@final
class ValueMeter:
    """Any numbers, which count once each or, as a level, for as long as they last."""

    def __init__(self, calendar: Calendar, is_timed: bool) -> None:
        self.is_timed: Final = is_timed
        self.level = 0.0
        self.weight: int = 0
        # The sums are of the differences from the first value, which keeps a small spread round a large mean exact.
        self.first = 0.0
        self.total = 0.0
        self.squares = 0.0
        self.least = math.inf
        self.greatest = -math.inf
        self.bins: Final[dict[float, int]] = {}
        self.unit: Final = calendar.scale.unit
        self.earlier: tuple[list[float], list[float]] = ([], [])
        self._calendar: Final = calendar
        self._changed: i64 = calendar.now
        self.batches: Final = Batches(calendar, calendar.now)
        calendar.meters.append(self)

    def record(self, value: float) -> None:
        now = self._calendar.now
        self._close()
        if not self.is_timed:
            self._add(value, 1)
        elif now > self._changed:
            self._add(self.level, now - self._changed)
        self.level, self._changed = value, now

    def copy(self) -> "ValueMeter":
        """A copy to read, as `parts` changes how later sums are rounded."""
        copy = ValueMeter(self._calendar, self.is_timed)
        self._calendar.meters.pop()
        copy.level, copy.weight, copy.first, copy._changed = self.level, self.weight, self.first, self._changed
        copy.total, copy.squares, copy.least, copy.greatest = self.total, self.squares, self.least, self.greatest
        copy.earlier = self.earlier
        copy.bins.update(self.bins)
        copy.batches.copy_from(self.batches)
        return copy

    def parts(self) -> tuple[list[float], list[float]]:
        if self.is_timed:
            self.record(self.level)
        self._close()
        return self.batches.parts(self._sum(), float(self.weight))

    def restart(self) -> None:
        self.earlier = self.parts()
        self.weight, self.total, self.squares, self.least, self.greatest = 0, 0.0, 0.0, math.inf, -math.inf
        self.bins.clear()
        self.batches.restart(self._calendar.now)

    def _sum(self) -> float:
        return self.total + self.first * float(self.weight)

    def _close(self) -> None:
        now = self._calendar.now
        if now >= self.batches.boundary:
            self.batches.close(now, self._sum(), float(self.weight), self._changed, self.level, self.is_timed)

    def _add(self, value: float, weight: int) -> None:
        if self.weight == 0:
            self.first = value
        difference = value - self.first
        self.weight += weight
        self.total += difference * float(weight)
        self.squares += difference * difference * float(weight)
        self.least, self.greatest = min(self.least, value), max(self.greatest, value)
        # A level mostly moves among a few whole numbers, which need no rounding.
        if not (-256.0 <= value <= 256.0 and value == float(i64(value))):
            fraction, exponent = math.frexp(value)
            value = math.ldexp(float(math.floor(fraction * 256.0 + 0.5)) / 256.0, exponent)
        self.bins[value] = self.bins.get(value, 0) + weight
