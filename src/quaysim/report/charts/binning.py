"""Histograms and series, regrouped so that a chart of them shows nothing that is not there."""

import math
import sys
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from quaysim.stats.engine.meters import BIN_BITS
from quaysim.stats.estimate import Estimate

_BARS = 30
# A few very long times would squeeze all others into the first bar.
_SHOWN_SHARE = 0.995
_WIDEST_BIN = 1.01 / 2**BIN_BITS
"""The most that a meter's bin spans, as a share of its value."""


class Bars(NamedTuple):
    first: float
    """Where the first bar starts."""
    width: float
    shares: list[float]
    beyond: float
    """The share that lies beyond the last bar."""


def bars_of(estimate: Estimate) -> Bars:
    """Bars of one round width, or one for each whole number."""
    values, weights = np.array(estimate.values, float), np.array(estimate.weights, float)
    values = np.clip(values, estimate.min, estimate.max) if estimate.max is not None else values
    least, most = float(values[0]), float(values[-1])
    usual = estimate.quantile(_SHOWN_SHARE)
    if usual is not None and most - least > 1.5 * (usual - least) > 0:
        most = usual
    if not (values % 1).any() and most - least <= 2 * _BARS:
        first, width = least - 0.5, 1.0
    else:
        width = _round_width(max((most - least) / _BARS, max(abs(least), abs(most)) * _WIDEST_BIN, sys.float_info.min))
        first = math.floor(least / width) * width
    ends = first + width * np.arange(1, int((most - first) / width) + 2)
    # A meter's bin may lie across two bars. Counting it all in one would make the bars rise and fall like a comb.
    gaps = np.diff(values)
    reach = np.where(gaps <= np.abs(values[1:]) * _WIDEST_BIN, gaps / 2, 0)
    lows, highs = values - np.append(0, reach), values + np.append(reach, 0)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        below = [weights @ np.nan_to_num(np.clip((end - lows) / (highs - lows), 0, 1)) for end in ends]
    total = weights.sum() or 1
    beyond = float(1 - below[-1] / total)
    return Bars(first, width, (np.diff(below, prepend=0) / total).tolist(), beyond if beyond > 1e-12 else 0)


def even_steps(level: Estimate, warmup: float) -> tuple[list[float], list[float]]:
    """The ends and the means of a series. A short warm-up has finer steps, which would make it look wilder."""
    spans = list(pairwise((0.0, *level.series_times)))
    usual = max(end - start for start, end in spans)
    ends, means, area = [0.0], [], 0.0
    for (start, end), mean in zip(spans, level.series, strict=True):
        area += mean * (end - start)
        if end >= warmup * (1 - 1e-9) or end - ends[-1] >= 0.9 * usual or end == spans[-1][1]:
            means.append(area / (end - ends[-1]) if start > ends[-1] else mean)
            ends.append(end)
            area = 0.0
    return ends[1:], means


def _round_width(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 2.5, 5, 10) if step * power >= least)
