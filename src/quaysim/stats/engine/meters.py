"""Meters that record a run in bounded memory. Compiled."""

import math
from typing import Any, Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64, u8

from quaysim.kernel.checks import is_number
from quaysim.kernel.engine.backlog import zeros
from quaysim.kernel.engine.calendar import Calendar
from quaysim.kernel.errors import ModelError
from quaysim.stats.engine.batches import Batches
from quaysim.stats.engine.timeline import Timeline

# Each doubling of the value is cut into 64 bins, so the middle of a bin is within 0.8% of all that it holds.
BIN_BITS: Final[i64] = 6
_SPARE_BINS: Final[i64] = 256
# Levels below this are timed one by one, which is exact and takes a single addition.
EXACT_LEVELS: Final[i64] = 1024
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
        # The last byte of each bin's weight, and the rest of it from `first_carried` on. Bytes keep the histograms of a
        # whole model in the processor's cache.
        self.bins = vec[u8]()
        self.carried = vec[i64]()
        self.first_carried: i64 = 0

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
        index = (shift << BIN_BITS) + (value >> shift)
        if index < len(self.bins) and (filled := i64(self.bins[index]) + weight) < 256:
            self.bins[index] = u8(filled)
        else:
            self._carry(index, weight)

    def copy_from(self, other: "Histogram") -> None:
        self.count, self.total, self.squares = other.count, other.total, other.squares
        self.least_positive, self.greatest = other.least_positive, other.greatest
        self.bins, self.carried, self.first_carried = other.bins[:], other.carried[:], other.first_carried

    def clear(self) -> None:
        self.count, self.total, self.squares, self.least_positive, self.greatest = 0, 0.0, 0.0, 2**62, 0
        self.bins, self.carried = vec[u8](), vec[i64]()

    def _carry(self, index: i64, weight: i64) -> None:
        if index >= len(self.bins):
            self.bins = extend(self.bins, bytes(index + _SPARE_BINS - len(self.bins)))
        filled = i64(self.bins[index]) + weight
        self.bins[index] = u8(filled & 255)
        if filled < 256:
            return
        if len(self.carried) == 0:
            self.first_carried = index
        elif index < self.first_carried:
            self.carried, self.first_carried = extend(zeros(self.first_carried - index), self.carried), index
        place = index - self.first_carried
        if place >= len(self.carried):
            self.carried = extend(self.carried, zeros(place + 1 - len(self.carried)))
        self.carried[place] += filled & ~255


# Few levels ever reach `EXACT_LEVELS`, so they all share this until then.
_EMPTY: Final = Histogram()


@final
class TimeMeter(Histogram):
    """The times of items, with the batches that an interval needs. It starts afresh when a warm-up ends."""

    def __init__(self, calendar: Calendar) -> None:
        super().__init__()
        self._calendar: Final = calendar
        self.batches: Final = Batches(calendar, calendar.measured_from)
        self._boundary: i64 = self.batches.boundary
        calendar.meters.append(self)

    def record(self, time: i64) -> None:
        if self._calendar.now >= self._boundary:
            self._close()
        self.count += 1
        if time > 0:
            self._file(time, 1, 1.0)

    def record_zero(self) -> None:
        if self._calendar.now >= self._boundary:
            self._close()
        self.count += 1

    def parts(self) -> tuple[list[float], list[float]]:
        self._close()
        return self.batches.parts(self.total, float(self.count))

    def restart(self) -> None:
        self.clear()
        self.batches.restart(self._calendar.now)
        self._boundary = self.batches.boundary

    def _close(self) -> None:
        self.batches.close(self._calendar.now, self.total, float(self.count))
        self._boundary = self.batches.boundary


@final
class LevelMeter:
    """A count that changes over time, and how long it has spent at each value."""

    def __init__(self, calendar: Calendar) -> None:
        self.value: i64 = 0
        self.changed: i64 = calendar.measured_from
        self.spent = zeros(2)
        self.high = _EMPTY
        self.unit: Final = calendar.scale.unit
        self._calendar: Final = calendar
        self._timeline: Final = Timeline(calendar, self.changed)
        self.batches: Final = self._timeline.batches
        # The time at each level that is not yet in `spent`. It shows which levels the open step of the series has had.
        self._recent = zeros(2)
        # The area under the levels in `spent`.
        self._area = 0.0
        self._boundary: i64 = self._timeline.boundary
        calendar.meters.append(self)

    def change(self, now: i64, by: i64) -> None:
        value = self.value
        if now < self._boundary and 0 <= value < len(self._recent):
            self._recent[value] += now - self.changed
        else:
            self._spend_slowly(now)
        self.changed = now
        self.value = value + by

    def up_to(self, now: i64) -> "LevelMeter":
        """A copy to read. Bringing the meter itself up to date would change how its sums are rounded."""
        copy = LevelMeter(self._calendar)
        self._calendar.meters.pop()
        copy.value, copy.changed, copy.spent, copy._recent = self.value, self.changed, self.spent[:], self._recent[:]
        if self.high is not _EMPTY:
            copy.high = Histogram()
            copy.high.copy_from(self.high)
        copy._timeline.copy_from(self._timeline)
        copy._boundary, copy._area = self._boundary, self._area
        copy.change(now, 0)
        copy._gather()
        return copy

    def as_values(self) -> "ValueMeter":
        """A meter for any numbers that goes on from here. The level has stayed below `EXACT_LEVELS`."""
        self.change(self._calendar.now, 0)
        self._gather()
        meter = ValueMeter(self._calendar, True)
        meter.level = float(self.value)
        meter._timeline.copy_from(self._timeline)
        for level in range(len(self.spent)):
            if self.spent[level] > 0:
                meter._add(float(level), self.spent[level])
        return meter

    def parts(self) -> tuple[list[float], list[float]]:
        """Up to the last change."""
        return self.batches.parts(self._gather(), float(self.changed - self.batches.origin))

    def over_time(self) -> dict[str, Any]:
        return self._timeline.read(self.changed, self._gather())

    def restart(self) -> None:
        self.change(max(self._calendar.now, self.changed), 0)
        self._timeline.restart(self.changed, self._gather())
        self._boundary = self._timeline.boundary
        self.spent, self._recent, self._area = zeros(2), zeros(2), 0.0
        self.high = _EMPTY

    def _gather(self) -> float:
        """Move the recent times to `spent`, and return the area under the level."""
        recent = self._recent
        least: i64 = -1
        greatest: i64 = -1
        level: i64 = 0
        for time in recent:
            if time > 0:
                self._spend(level, time)
                recent[level] = 0
                least, greatest = level if least < 0 else least, level
            level += 1  # noqa: SIM113 - mypyc compiles a plain count better
        if least >= 0:
            self._timeline.note(float(least), float(greatest))
        return self._area + self.high.total

    def _spend(self, level: i64, time: i64) -> None:
        self.spent[level] += time
        self._area += float(level) * float(time)

    def _spend_slowly(self, now: i64) -> None:
        value, time = self.value, now - self.changed
        if now >= self._boundary:
            self._timeline.advance(now, self._gather(), self.changed, float(value))
            self._boundary = self._timeline.boundary
        elif time > 0:
            self._timeline.note(float(value), float(value))
        if value < EXACT_LEVELS:
            if value >= len(self.spent):
                more = zeros(value + 1 - len(self.spent))
                self.spent, self._recent = extend(self.spent, more), extend(self._recent, more)
                if value >= EXACT_LEVELS // 2:  # a copy drops the spare room, which would be mostly out of reach
                    self.spent, self._recent = self.spent[:], self._recent[:]
            self._spend(value, time)
        elif time > 0:
            if self.high is _EMPTY:
                self.high = Histogram()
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
        self.has_histogram = True
        self.bins: Final[dict[float, int]] = {}
        self.unit: Final = calendar.scale.unit
        self._calendar: Final = calendar
        self._changed: i64 = calendar.now
        self._timeline: Final = Timeline(calendar, calendar.now)
        self.batches: Final = self._timeline.batches
        calendar.meters.append(self)

    def record(self, value: float) -> None:
        if self.is_timed:
            self._hold(self.level, self._calendar.now)
        else:
            self._close()
            self._add(value, 1)
        self.level = value

    def record_given(self, value: Any, label: str) -> None:
        """What a user's code has given to the figure with this label."""
        is_plain = isinstance(value, float) or (isinstance(value, int) and not isinstance(value, bool))
        if not ((is_plain or is_number(value)) and -1e100 < value < 1e100):
            raise ModelError(f"{label!r} takes finite numbers, not {value!r}.")
        self.record(float(value))

    def slide(self, value: float, steps: i64) -> None:
        """The level has moved steadily to this value since it was last recorded. Its moments and extremes are exact."""
        start, since, span = self.level, self._changed, float(self._calendar.now - self._changed)
        if span > 0.0:
            self._timeline.begin()
            self._timeline.note(start, start)
            for step in range(1, steps + 1):
                before = self._changed
                end = self._calendar.now if step == steps else since + i64(span * float(step) / float(steps))
                rise = (value - start) / span
                self._hold(start + rise * (float(before - since) + float(end - before) / 2.0), end)
                self.squares += (rise * float(end - before)) ** 2 / 12.0 * float(end - before)
            self._timeline.note(value, value)
            self.least, self.greatest = min(self.least, start, value), max(self.greatest, start, value)
        self.level = value

    def _hold(self, level: float, until: i64) -> None:
        if until > self._changed:
            if until >= self._timeline.boundary:
                self._timeline.advance(until, self._sum(), self._changed, level)
            else:
                self._timeline.note(level, level)
            self._add(level, until - self._changed)
        self._changed = until

    def copy(self) -> "ValueMeter":
        """A copy to read, as `parts` changes how later sums are rounded."""
        copy = ValueMeter(self._calendar, self.is_timed)
        self._calendar.meters.pop()
        copy.level, copy.weight, copy.first, copy._changed = self.level, self.weight, self.first, self._changed
        copy.total, copy.squares, copy.least, copy.greatest = self.total, self.squares, self.least, self.greatest
        copy.bins.update(self.bins)
        copy._timeline.copy_from(self._timeline)
        return copy

    def parts(self) -> tuple[list[float], list[float]]:
        if self.is_timed:
            self.record(self.level)
        else:
            self._close()
        return self.batches.parts(self._sum(), float(self.weight))

    def over_time(self) -> dict[str, Any]:
        return self._timeline.read(self._changed, self._sum()) if self.is_timed else {}

    def restart(self) -> None:
        if self.is_timed:
            self.record(self.level)
            self._timeline.restart(self._calendar.now, self._sum())
        else:
            self.batches.restart(self._calendar.now)
        self.weight, self.total, self.squares, self.least, self.greatest = 0, 0.0, 0.0, math.inf, -math.inf
        self.bins.clear()

    def _sum(self) -> float:
        return self.total + self.first * float(self.weight)

    def _close(self) -> None:
        if self._calendar.now >= self.batches.boundary:
            self.batches.close(self._calendar.now, self._sum(), float(self.weight))

    def _add(self, value: float, weight: int) -> None:
        if self.weight == 0:
            self.first = value
        difference = value - self.first
        self.weight += weight
        self.total += difference * float(weight)
        self.squares += difference * difference * float(weight)
        self.least, self.greatest = min(self.least, value), max(self.greatest, value)
        if not self.has_histogram:
            return
        # A level mostly moves among a few whole numbers, which need no rounding.
        if not (-256.0 <= value <= 256.0 and value == float(i64(value))):
            fraction, exponent = math.frexp(value)
            value = math.ldexp(float(math.floor(fraction * 256.0 + 0.5)) / 256.0, exponent)
        self.bins[value] = self.bins.get(value, 0) + weight
