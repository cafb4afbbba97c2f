"""Estimates read off the meters. The costly part of each is worked out from a copy, when it is first needed."""

import math
from collections.abc import Sequence
from operator import mul
from typing import Any, TypeAlias

import numpy as np

from quaysim.kernel.lazy import lazy
from quaysim.stats.engine.batches import interval
from quaysim.stats.engine.meters import BIN_BITS, Histogram, LevelMeter, TimeMeter, ValueMeter
from quaysim.stats.estimate import Estimate, Reason

Timed: TypeAlias = LevelMeter | ValueMeter

_UNKNOWN = Estimate()
_FEWEST_FOR_AN_INTERVAL = 100
# Items that are there together share their luck, and those with long stays are the last to be counted. So an interval
# for a time needs a run that is many mean stays long.
_FEWEST_STAYS, _MANY_STAYS, _STAYS_BETWEEN_INDEPENDENT = 100, 1000, 4


def read_times(meter: Histogram, unit: int, among: TimeMeter | None = None) -> Estimate:
    """Times in units of `unit` microseconds. The items that `among` has counted and `meter` has not count as zero."""
    count: int = (among or meter).count
    if count == 0:
        return _UNKNOWN
    kept = Histogram()
    kept.copy_from(meter)
    parts: tuple[list[float], list[float]] = [], []
    per_period, span = 0, 0
    if isinstance(meter, TimeMeter) and count >= _FEWEST_FOR_AN_INTERVAL and meter.greatest:
        totals, counts = meter.parts()[0], (among or meter).parts()[1]
        parts = totals + [0.0] * (len(counts) - len(totals)), counts
        per_period, span = meter.batches.per_period(), len(counts) * int(meter.batches.length)

    def work(_: str) -> dict[str, Any]:
        values, weights = _histogram(kept)
        if zeros := count - sum(weights):
            values, weights = [0.0, *values], [zeros, *weights]
        least, greatest = 0 if zeros else int(kept.least_positive), int(kept.greatest)
        mean, variance = _moments(count, kept.total, kept.squares, least, greatest)
        std = math.sqrt(variance * count / (count - 1)) if count > 1 else None
        stays = span / mean if span else math.inf
        return vars(_estimate(unit, mean, std, least, greatest, values, weights, parts, per_period, stays))

    # Where times differ, their mean needs no histogram, and it is often all that is read.
    known = {"mean": kept.total / count / unit} if kept.least_positive < kept.greatest else {}
    return lazy(Estimate, work, **known)


def read_level(meter: LevelMeter, now: int, per: int = 1, with_series: bool = True) -> Estimate:
    """A level up to `now`, weighted by time and divided by `per`. Levels that lasted no time are left out.

    Its series is not divided.
    """
    meter = meter.up_to(now)
    exact: dict[int, int] = {level: time for level, time in enumerate(meter.spent) if time}
    high, per_period = meter.high, meter.batches.per_period()
    duration = sum(exact.values()) + int(high.count)
    if duration == 0:
        return _UNKNOWN
    total = sum(map(mul, exact, exact.values())) + high.total
    least = min(exact, default=int(high.least_positive))
    greatest = int(high.greatest) or max(exact)

    def work(_: str) -> dict[str, Any]:
        squares = sum(level * level * time for level, time in exact.items()) + high.squares
        mean, variance = _moments(duration, total, squares, least, greatest)
        values, weights = _histogram(high)
        parts = meter.parts()
        series = meter.over_time() if with_series else {}
        values, weights = [*exact, *values], [*exact.values(), *weights]
        std = math.sqrt(variance)
        return vars(_estimate(per, mean, std, least, greatest, values, weights, parts, per_period, **series))

    # These two are asked of every part, for its busy time and to look for overload.
    return lazy(Estimate, work, mean=_moments(duration, total, 0, least, greatest)[0] / per, max=greatest / per)


def ceiling_of(meter: LevelMeter) -> int:
    """A number that the level has not exceeded since the warm-up."""
    return max(meter.value, meter.high.greatest, len(meter.spent) - 1)


def read_values(meter: ValueMeter) -> Estimate:
    """What a tally or a level of the user's own has recorded."""
    meter = meter.copy()
    parts = meter.parts()
    if meter.weight == 0:
        return Estimate()
    offset, variance = _moments(meter.weight, meter.total, meter.squares, meter.least, meter.greatest)
    mean = meter.least if meter.least == meter.greatest else meter.first + offset
    std: float | None = math.sqrt(variance)
    if not meter.is_timed:
        std = math.sqrt(variance * meter.weight / (meter.weight - 1)) if meter.weight > 1 else None
    series = meter.over_time()
    if not meter.is_timed and meter.weight < _FEWEST_FOR_AN_INTERVAL:
        parts = [], []
    values, weights = zip(*sorted(meter.bins.items()), strict=True)
    return _estimate(
        1, mean, std, meter.least, meter.greatest, values, weights, parts, meter.batches.per_period(), **series
    )


def read_amount(meter: Timed, now: int) -> Estimate:
    return read_level(meter, now) if isinstance(meter, LevelMeter) else read_values(meter)


def read_share(used: Timed, offered: Timed, now: int) -> Estimate:
    """The time-weighted total of one level as a share of another's. Only its mean and its interval have a meaning."""
    (totals, per_period), (weights, _) = _areas(used, now), _areas(offered, now)
    if not any(weights):
        return Estimate()
    mean = min(math.fsum(totals) / math.fsum(weights), 1.0)
    # The spread is that of one server, which is either at work or not.
    below, above, reason = interval(totals, weights, per_period, math.sqrt(mean * (1 - mean)))
    return (
        Estimate(mean, reason=reason) if reason else Estimate(mean, low=max(mean - below, 0), high=min(mean + above, 1))
    )


def total_time(level: Timed, now: int) -> float:
    """A level multiplied by the time for which it has lasted, in the clock's unit."""
    return math.fsum(_areas(level, now)[0]) / int(level.unit)


def _areas(level: Timed, now: int) -> tuple[list[float], int]:
    level = level.up_to(now) if isinstance(level, LevelMeter) else level.copy()
    return level.parts()[0], level.batches.per_period()


def _moments(weight: float, total: float, squares: float, least: float, greatest: float) -> tuple[float, float]:
    if least == greatest:  # the sums would show their rounding error
        return least, 0.0
    mean = total / weight
    return mean, max(squares / weight - mean * mean, 0.0)


def _histogram(histogram: Histogram) -> tuple[list[float], list[int]]:
    if len(histogram.bins) == 0:
        return [], []
    bins = np.array(histogram.bins, np.int64)
    bins[histogram.first_carried :][: len(histogram.carried)] += np.asarray(histogram.carried)
    index = np.flatnonzero(bins)
    shift = np.maximum((index >> BIN_BITS) - 1, 0)
    middles = ((index - (shift << BIN_BITS)) << shift) + ((1 << shift) - 1) / 2
    return middles.tolist(), bins[index].tolist()


def _estimate(
    per: int,
    mean: float,
    std: float | None,
    least: float,
    greatest: float,
    values: Sequence[float],
    weights: Sequence[int],
    parts: tuple[list[float], list[float]],
    per_period: int,
    stays: float = math.inf,
    **more: Any,
) -> Estimate:
    """For times, `stays` is the length of the run as a multiple of their mean."""
    may_dip = greatest - mean < mean - least
    if sum(weights) == 1:
        reason: str = Reason.TOO_FEW
    elif least == greatest:
        reason = Reason.CONSTANT
    else:
        below, above, reason = interval(*parts, per_period, std or 0.0, stays / _STAYS_BETWEEN_INDEPENDENT, may_dip)
        # A mean above all that was seen shows that too little was, unless the values have a ceiling or the run is long.
        is_unseen = mean + above > greatest and not may_dip and not _MANY_STAYS <= stays < math.inf
        if not reason and (stays < _FEWEST_STAYS or is_unseen):
            reason = Reason.CORRELATED
        if not reason:
            more["low"], more["high"] = max(mean - below, min(least, 0)) / per, min(mean + above, greatest) / per
    return Estimate(
        mean=mean / per,
        std=None if std is None else std / per,
        min=least / per,
        max=greatest / per,
        values=tuple([value / per for value in values]),
        weights=tuple(weights),
        reason=reason,
        **more,
    )
