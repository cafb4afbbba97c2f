"""Estimates read off the meters."""

import math

import numpy as np

from quaysim.stats.estimate import Estimate
from quaysim.stats.meters import BIN_BITS, LevelMeter, Tally


def read_times(tally: Tally, unit: int, count: int | None = None) -> Estimate:
    """Times in units of `unit` microseconds. With `count`, as many zeros are added as it takes to reach it."""
    count = tally.count if count is None else count
    if count == 0:
        return Estimate()
    values, weights = _histogram(tally)
    if zeros := count - sum(weights):
        values, weights = [0.0, *values], [zeros, *weights]
    least = 0 if zeros else tally.least_positive
    mean, variance = _moments(count, tally.total, tally.squares, least, tally.greatest)
    std = math.sqrt(variance * count / (count - 1)) if count > 1 else None
    return _scaled(unit, mean, std, least, tally.greatest, values, weights)


def read_level(meter: LevelMeter, now: int, per: int = 1) -> Estimate:
    """A level up to `now`, weighted by time and divided by `per`. Levels that lasted no time are left out."""
    meter.change(now, 0)
    exact: dict[int, int] = {level: time for level, time in enumerate(meter.spent) if time}
    high = meter.high
    duration = sum(exact.values()) + high.count
    if duration == 0:
        return Estimate()
    total = sum(level * time for level, time in exact.items()) + high.total
    squares = sum(level * level * time for level, time in exact.items()) + high.squares
    least = min(exact, default=high.least_positive)
    greatest = high.greatest or max(exact)
    mean, variance = _moments(duration, total, squares, least, greatest)
    values, weights = _histogram(high)
    return _scaled(per, mean, math.sqrt(variance), least, greatest, [*exact, *values], [*exact.values(), *weights])


def _moments(weight: int, total: float, squares: float, least: int, greatest: int) -> tuple[float, float]:
    if least == greatest:  # the sums would show their rounding error
        return least, 0.0
    mean = total / weight
    return mean, max(squares / weight - mean * mean, 0.0)


def _histogram(tally: Tally) -> tuple[list[float], list[int]]:
    if len(tally.bins) == 0:
        return [], []
    bins = np.asarray(tally.bins)
    filled = np.flatnonzero(bins)
    index = filled + tally.first_bin
    shift = np.maximum((index >> BIN_BITS) - 1, 0)
    middles = ((index - (shift << BIN_BITS)) << shift) + ((1 << shift) - 1) / 2
    return middles.tolist(), bins[filled].tolist()


def _scaled(
    per: int, mean: float, std: float | None, least: int, greatest: int, values: list[float], weights: list[int]
) -> Estimate:
    return Estimate(
        mean=mean / per,
        std=None if std is None else std / per,
        min=least / per,
        max=greatest / per,
        values=tuple([value / per for value in values]),
        weights=tuple(weights),
    )
