"""A meter's running totals at evenly spaced times, and the confidence interval that they give. Compiled."""

import math
from array import array
from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from quaysim.kernel.engine.calendar import Calendar
from quaysim.stats.estimate import Reason

# When there are this many batches, pairs of them are merged. So a run of any length ends with 64 to 127.
_MOST_BATCHES: Final[i64] = 128
_ZEROS: Final = array("d", [0.0] * _MOST_BATCHES)
_MOST_PUT_OFF: Final[i64] = 64
# In place of the time since which a level has stood, it marks a total and a weight of observations.
_OBSERVED: Final[i64] = -1
_GROUPS: Final[i64] = 20
# A run with few periods of a repeating schedule has a group for each. These are Student's t for 8 to 20 groups.
_FEWEST_PERIODS: Final[i64] = 8
_T: Final = [
    *(2.364624252, 2.306004135, 2.262157163, 2.228138852, 2.200985160, 2.178812830, 2.160368656),
    *(2.144786688, 2.131449546, 2.119905299, 2.109815578, 2.100922040, 2.093024054408263),
]
# Correlation is judged on groups of half the size, where it is plainer.
_FINER_GROUPS: Final[i64] = 40
_MOST_CORRELATION: Final = 0.45
_FEWEST_INDEPENDENT: Final = 15.0
# How much an interval is widened for the peaks that a run has not seen. They are fitted to the queues of
# benchmarks/validation.py, so that at most 7% of the runs of any case give an interval that misses.
_WIDENING_FOR_FEW, _WIDENING_FOR_CORRELATION = 4.0, 300.0
_WIDENING_FOR_ROUGHNESS, _ROUGHEST = 5.0, 0.1


@final
class Batches:
    """They are as long as `length` at first, and twice as long each time that there would be `most` of them."""

    def __init__(self, calendar: Calendar, origin: i64, length: i64 = 0, most: i64 = _MOST_BATCHES) -> None:
        self._calendar: Final = calendar
        self._most: Final = most
        self.origin: i64 = origin
        # Unless it is given, it is settled when the first batch ends, as the schedules are known by then.
        self.length: i64 = length
        # When the open batch ends. The meter calls `close` at its first change from then on.
        self.boundary: i64 = origin + max(length, 1)
        # How many have ended. The columns have room for more.
        self.count: i64 = 0
        self.totals = vec[float]()
        self.weights = vec[float]()
        # For a level, its extremes in each batch that has ended, and in the open one.
        self.least = vec[float]()
        self.greatest = vec[float]()
        self._low = math.inf
        self._high = -math.inf
        # The arguments of the first calls to `_end_batches`, and the extremes before each. Most meters of a short run
        # change seldom and are never read, so their columns need never be made.
        self._put_off_times = vec[i64]()
        self._put_off_values = vec[float]()

    def restart(self, origin: i64) -> None:
        self.copy_from(Batches(self._calendar, origin))

    def copy(self) -> "Batches":
        copy = Batches(self._calendar, self.origin, self.length, self._most)
        copy.copy_from(self)
        return copy

    def copy_from(self, other: "Batches") -> None:
        other._catch_up()
        self._put_off_times, self._put_off_values = vec[i64](), vec[float]()
        self.origin, self.length, self.boundary = other.origin, other.length, other.boundary
        self.count = other.count
        self.totals, self.weights = other.totals[:], other.weights[:]
        self.least, self.greatest, self._low, self._high = other.least[:], other.greatest[:], other._low, other._high

    def close(self, now: i64, total: float, weight: float) -> None:
        """For observations: end the batches up to `now`."""
        self._lengthen(now)
        if not self._put_off(now, _OBSERVED, total, weight):
            self._end_batches(now, _OBSERVED, total, weight)

    def note(self, least: float, greatest: float) -> None:
        self._low, self._high = min(self._low, least), max(self._high, greatest)

    def follow(self, now: i64, area: float, since: i64, level: float) -> None:
        """For a level that has stood from `since`, when the area under it was `area`: end the batches up to `now`."""
        if now >= self.boundary:
            self._lengthen(now)
        if not self._put_off(now, since, area, level):
            self._end_batches(now, since, area, level)

    def _end_batches(self, now: i64, since: i64, total: float, value: float) -> None:
        """`value` is the level, or else the weight of the observations."""
        while self.boundary <= now:
            if since == _OBSERVED:
                self._append(total, value)
            else:
                self.note(value, value)
                self._finish(total + value * float(self.boundary - since), float(self.boundary - self.origin))
        if since != _OBSERVED and now > self.boundary - self.length:
            self.note(value, value)

    def _put_off(self, now: i64, since: i64, total: float, value: float) -> bool:
        if len(self.totals) > 0 or now < self.boundary:
            return False
        if len(self._put_off_times) == 2 * _MOST_PUT_OFF:
            self._catch_up()
            return False
        self._put_off_times = append(append(self._put_off_times, now), since)
        self._put_off_values = append(append(append(append(self._put_off_values, total), value), self._low), self._high)
        self._low, self._high = math.inf, -math.inf
        self.boundary = now + self.length - (now - self.origin) % self.length
        return True

    def _catch_up(self) -> None:
        """The batches come out as if they had been ended on time, and merged since."""
        times, values, low, high = self._put_off_times, self._put_off_values, self._low, self._high
        if len(times) == 0:
            return
        self._put_off_times, self._put_off_values = vec[i64](), vec[float]()
        self.boundary, self._low, self._high = self.origin + self.length, math.inf, -math.inf
        for i in range(0, len(times), 2):
            self.note(values[2 * i + 2], values[2 * i + 3])
            self._end_batches(times[i], times[i + 1], values[2 * i], values[2 * i + 1])
        self.note(low, high)

    def finish(self, area: float, span: float) -> None:
        """End the open batch of a level, unless it is empty."""
        self._catch_up()
        last = self.count - 1
        if last < 0 or span > self.weights[last]:
            self._finish(area, span)
        else:  # a level that moves steadily has reached its latest value just as the last batch ended
            self.least[last], self.greatest[last] = (
                min(self.least[last], self._low),
                max(self.greatest[last], self._high),
            )

    def _finish(self, area: float, span: float) -> None:
        if self._low <= self._high:
            self._append(area, span)
            if self.count > len(self.least):
                self.least, self.greatest = _with_more_room(self.least), _with_more_room(self.greatest)
            self.least[self.count - 1], self.greatest[self.count - 1] = self._low, self._high
            self._low, self._high = math.inf, -math.inf

    def _append(self, total: float, weight: float) -> None:
        if self.count == len(self.totals):
            self.totals, self.weights = _with_more_room(self.totals), _with_more_room(self.weights)
        self.totals[self.count], self.weights[self.count] = total, weight
        self.count += 1
        self.boundary += self.length

    def _lengthen(self, now: i64) -> None:
        if self.length == 0:
            period = self._calendar.period
            self.length = period // (period & -period) if period > 0 else 1  # so that doubling comes to the period
        longest_outgrown = (now - self.origin) // self._most
        while self.length <= longest_outgrown:
            self.length *= 2
            if self.count > 0:
                self._merge_pairs()
        self.boundary = self.origin + (self.count + 1) * self.length

    def _merge_pairs(self) -> None:
        totals, weights, least, greatest = self.totals, self.weights, self.least, self.greatest
        kept = self.count >> 1
        for i in range(kept):
            totals[i], weights[i] = totals[2 * i + 1], weights[2 * i + 1]
        if len(least) > 0:
            if self.count > 2 * kept:  # the odd one becomes part of the open batch
                self.note(least[2 * kept], greatest[2 * kept])
            for i in range(kept):
                least[i], greatest[i] = min(least[2 * i], least[2 * i + 1]), max(greatest[2 * i], greatest[2 * i + 1])
        self.count = kept

    def per_period(self) -> i64:
        """How many batches make a period of the model's schedules, or 0 if they have none."""
        period = self._calendar.period
        return max(period // max(self.length, 1), 1) if period > 0 else 0

    def parts(self, total: float, weight: float) -> tuple[list[float], list[float]]:
        """The total and the weight of each batch, the open one included, given those of all together."""
        self._catch_up()
        totals: list[float] = []
        weights: list[float] = []
        total_before, weight_before = 0.0, 0.0
        for i in range(self.count):
            totals.append(self.totals[i] - total_before)
            weights.append(self.weights[i] - weight_before)
            total_before, weight_before = self.totals[i], self.weights[i]
        if weight > weight_before:
            totals.append(total - total_before)
            weights.append(weight - weight_before)
        return totals, weights


def _with_more_room(column: vec[float]) -> vec[float]:
    """Any run fills most of the batches, so growing by a few at a time would only cost time."""
    return extend(column, column[:]) if len(column) > 0 else vec[float](_ZEROS)


def interval(
    totals: list[float],
    weights: list[float],
    per_period: int = 0,
    std: float = math.inf,
    most_independent: float = math.inf,
    may_dip: bool = False,
) -> tuple[float, float, str]:
    """How far a 95% interval reaches below and above the mean, or why there is none.

    It is a t interval on 20 batch means, widened for what correlation is left between them, and corrected for their
    skew by Willink's method. Where `per_period` batches make a period, each mean is of whole periods.

    A short run of a busy queue that has met no long peak looks both low and steady. So the interval reaches further up
    the fewer independent observations the run is worth, which `std`, that of single observations, tells. With
    `may_dip`, the rare values are the low ones, and it reaches further down too.
    """
    if len(totals) < _FINER_GROUPS:
        return 0.0, 0.0, Reason.TOO_FEW
    if per_period > 1:
        totals, weights = by_period(totals, per_period), by_period(weights, per_period)
        if len(totals) < _FEWEST_PERIODS:
            return 0.0, 0.0, Reason.FEW_PERIODS
    groups, finer_groups = min(len(totals), _GROUPS), min(len(totals), _FINER_GROUPS)
    if 2 * len([total for total in _grouped(totals, groups) if total != 0.0]) < groups:
        return 0.0, 0.0, Reason.TOO_RARE
    deviations = _deviations(totals, weights, groups)
    squares, cubes = 0.0, 0.0
    for deviation in deviations:
        squares += deviation * deviation
        cubes += deviation * deviation * deviation
    count = float(len(deviations))
    spread = math.sqrt(squares / (count - 1.0))
    if spread <= 1e-12 * abs(_sum(totals) / _sum(weights)):
        return 0.0, 0.0, Reason.CONSTANT
    if _correlation(_deviations(totals, weights, finer_groups)) > _MOST_CORRELATION:
        return 0.0, 0.0, Reason.CORRELATED
    # Measured on so few values, a correlation comes out too low by about one over their number.
    correlation = max(_correlation(deviations) + 1.0 / count, 0.0)
    error = spread / math.sqrt(count) * math.sqrt(1.0 + 2.0 * correlation)
    skew = count * cubes / ((count - 1.0) * (count - 2.0) * spread * spread * spread)
    bend = skew / (6.0 * math.sqrt(count))
    t = _T[groups - _FEWEST_PERIODS]
    independent = (std / error) * (std / error)
    if independent < _FEWEST_INDEPENDENT:
        return 0.0, 0.0, Reason.CORRELATED
    independent = min(independent, most_independent)
    closeness = max(_correlation(_deviations(totals, weights, len(totals))), 0.0)
    wide = t * (1.0 + _WIDENING_FOR_FEW / math.sqrt(independent) + _WIDENING_FOR_CORRELATION * closeness / independent)
    # Where a wait comes out too low, so does its error. That is also when a run to a precision stops.
    roughness = min(error * _sum(weights) / _sum(totals), _ROUGHEST) if min(totals) >= 0.0 else 0.0
    above = max(-_skewed(-t, bend), wide) * (1.0 + _WIDENING_FOR_ROUGHNESS * roughness)
    return max(_skewed(t, bend), wide if may_dip else t) * error, above * error, ""


def by_period(values: list[float], per_period: int) -> list[float]:
    """The sum for each whole period."""
    return [_sum(values[first : first + per_period]) for first in range(0, len(values) - per_period + 1, per_period)]


def settling_point(means: list[float]) -> int:
    """MSER: how many of the first batches to drop so that the mean of the rest is most precise, at most half."""
    count = len(means)
    total, squares = 0.0, 0.0
    best, least = 0, math.inf
    for dropped in range(count - 1, -1, -1):
        value = means[dropped] - means[-1]
        total += value
        squares += value * value
        kept = float(count - dropped)
        score = (squares - total * total / kept) / (kept * kept)
        if 2 * dropped <= count and score <= least:
            best, least = dropped, score
    return best


def start_up_bias(means: list[float]) -> float:
    """By what share the start of a level moves its mean, if that is well beyond chance; else 0."""
    dropped = settling_point(means) if len(means) >= _FINER_GROUPS else 0
    if dropped == 0:
        return 0.0
    rest = means[dropped:]
    squares = 0.0
    for deviation in _deviations(rest, [1.0] * len(rest), 10):
        squares += deviation * deviation
    settled = _sum(rest) / float(len(rest))
    shift = _sum(means) / float(len(means)) - settled
    # Dropping a stretch that happens to be high moves the mean too, by more the longer that stretch is.
    is_real = shift * shift > 16.0 * squares / 90.0
    return shift / max(settled, settled + shift) if is_real and shift != 0.0 else 0.0


def steady_rise(means: list[float]) -> float:
    """From the first quarter of the run to the last, if a level rises through all four and never comes back; else 0."""
    quarter = len(means) // 4
    if quarter < 4:
        return 0.0
    parts = [means[:quarter], means[quarter : 2 * quarter], means[2 * quarter : -quarter], means[-quarter:]]
    a, b, c, d = [_sum(part) / float(len(part)) for part in parts]
    return d - a if a < b < c < d and d - c > 0.1 * (d - a) and min(parts[3]) > max(parts[0]) else 0.0


def _sum(values: list[float]) -> float:
    total = 0.0
    for value in values:
        total += value
    return total


def _grouped(values: list[float], groups: i64) -> list[float]:
    count: i64 = len(values)
    return [_sum(values[group * count // groups : (group + 1) * count // groups]) for group in range(groups)]


def _deviations(totals: list[float], weights: list[float], groups: i64) -> list[float]:
    """What each group adds to the error of the overall mean. Groups need not have equal weights."""
    weight = _sum(weights)
    mean = _sum(totals) / weight
    sums, sizes = _grouped(totals, groups), _grouped(weights, groups)
    return [(sums[group] - mean * sizes[group]) * float(groups) / weight for group in range(groups)]


def _correlation(deviations: list[float]) -> float:
    products, squares, previous = 0.0, 0.0, 0.0
    for deviation in deviations:
        products += deviation * previous
        squares += deviation * deviation
        previous = deviation
    return products / squares if squares > 0.0 else 0.0


def _skewed(t: float, bend: float) -> float:
    if abs(bend) < 1e-9:
        return t
    cube = 1.0 + 6.0 * bend * (t - bend)
    return (math.copysign(math.pow(abs(cube), 1.0 / 3.0), cube) - 1.0) / (2.0 * bend)
