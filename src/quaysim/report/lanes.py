"""Like lanes, taken together."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from quaysim.stats.batches import GROWING
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import COUNTS, ESTIMATES, Figures

# A lane stands out if it passes the mean of its set by both a factor and a margin. The margin keeps idle sets quiet.
_STANDS_OUT = (("utilization", 1.25, 0.1), ("occupancy", 2.0, 0.25))


def pooled(lanes: Sequence[Figures]) -> Figures:
    """The lanes as one part. Counts are totals, times are over all items, and levels are those of one lane."""
    figures: dict[str, Any] = {name: sum(getattr(lane, name) for lane in lanes) for name in COUNTS}
    figures |= {name: _pooled_estimate([getattr(lane, name) for lane in lanes]) for name in ESTIMATES}
    return replace(lanes[0], label=common_label([lane.label for lane in lanes]), **figures)


def standing_out(lanes: Sequence[Figures]) -> Figures | None:
    """The busiest lane, if the pooled figures would hide how busy it is."""
    for name, factor, margin in _STANDS_OUT:
        means = [getattr(lane, name).mean or 0.0 for lane in lanes]
        most, usual = max(means), math.fsum(means) / len(means)
        if most >= max(usual * factor, usual + margin):
            return lanes[means.index(most)]
    return None


def _pooled_estimate(estimates: Sequence[Estimate]) -> Estimate:
    """The mean, the extremes and the histogram of all the observations together.

    Lanes depend on each other, so their intervals say nothing about that of the whole.
    """
    histogram: dict[float, int] = defaultdict(int)
    total, total_weight = 0.0, 0
    for estimate in estimates:
        if estimate.mean is None:
            continue
        weight = sum(estimate.weights) or 1
        total += estimate.mean * weight
        total_weight += weight
        for value, share in zip(estimate.values, estimate.weights, strict=True):
            histogram[value] += share
    values = tuple(sorted(histogram))
    return Estimate(
        mean=total / total_weight if total_weight else None,
        min=min((estimate.min for estimate in estimates if estimate.min is not None), default=None),
        max=max((estimate.max for estimate in estimates if estimate.max is not None), default=None),
        reason=GROWING if any(estimate.reason == GROWING for estimate in estimates) else "",
        values=values,
        weights=tuple(histogram[value] for value in values),
    )


def common_label(labels: Sequence[str]) -> str:
    """Such as "Crane 0-28 (29 lanes)"."""
    split = [re.split(r"([0-9]+)", label) for label in labels]
    if all(pieces[::2] == split[0][::2] for pieces in split):
        name = "".join(_span(pieces) for pieces in zip(*split, strict=True))
    else:
        name = f"{labels[0]} ... {labels[-1]}"
    return f"{name} ({len(labels):,} lanes)"


def _span(pieces: Sequence[str]) -> str:
    """The one piece that all labels share, or the numbers in which they differ."""
    distinct = set(pieces)
    if len(distinct) == 1:
        return pieces[0]
    numbers = sorted(distinct, key=int)
    if int(numbers[-1]) - int(numbers[0]) == len(numbers) - 1:
        return f"{numbers[0]}-{numbers[-1]}"
    return ",".join(numbers if len(numbers) <= 4 else [*numbers[:2], "...", numbers[-1]])
