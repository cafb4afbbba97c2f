"""Like lanes, taken together."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from quaysim.scene.item_names import plural_of
from quaysim.stats.estimate import Estimate, Reason
from quaysim.stats.figures import COUNTS, ESTIMATES, Figures, Measure
from quaysim.stats.traits import Trait

# A lane stands out if it passes the mean of its set by both a factor and a margin. The margin keeps idle sets quiet.
_STANDS_OUT = (("utilization", 1.25, 0.1), ("occupancy", 2.0, 0.25))


def lane_sets(parts: Iterable[Figures], fold: bool = True) -> list[list[Figures]]:
    """The parts in their order, each by itself or, with `fold`, among the lanes that are like it."""
    sets: dict[tuple[bool, str], list[Figures]] = defaultdict(list)
    for part in parts:
        sets[(True, part.lane_set) if fold and part.lane_set else (False, part.path)].append(part)
    return list(sets.values())


def fullest(lanes: Sequence[Figures]) -> Figures:
    """Lanes have no series in common, so this one stands for its set."""
    return max(lanes, key=lambda lane: lane.occupancy.mean or 0)


def pooled(lanes: Sequence[Figures]) -> Figures:
    """The lanes as one part. Counts are totals, times are over all items, and levels are those of one lane."""
    figures: dict[str, Any] = {name: sum(getattr(lane, name) for lane in lanes) for name in COUNTS}
    figures |= {name: _pooled_estimate([getattr(lane, name) for lane in lanes]) for name in ESTIMATES}
    figures["measures"] = {name: _total(name, lanes) for name, each in lanes[0].measures.items() if each.is_total}
    figures["waited_for"] = _pooled_causes(lanes)
    return replace(_named_as_a_set(lanes), **figures)


def set_paths(parts: Iterable[Figures]) -> dict[str, str]:
    """For the path of each lane that has others like it, the path of them all."""
    sets = [lanes for lanes in lane_sets(parts) if len(lanes) > 1]
    return {lane.path: path for lanes in sets for path in [_named_as_a_set(lanes).path] for lane in lanes}


def standing_out(lanes: Sequence[Figures]) -> Figures | None:
    """The busiest lane, if the pooled figures would hide how busy it is."""
    for name, factor, margin in _STANDS_OUT:
        means = [getattr(lane, name).mean or 0.0 for lane in lanes]
        most, usual = max(means), math.fsum(means) / len(means)
        if most >= max(usual * factor, usual + margin):
            return lanes[means.index(most)]
    return None


def _named_as_a_set(lanes: Sequence[Figures]) -> Figures:
    # Like parts that are no steps of a flow, such as the blocks of a yard, go by their own word.
    is_step = lanes[0].traits & (Trait.SHARED | Trait.VISITED) != Trait.SHARED
    label = common_label([lane.label for lane in lanes], "lanes" if is_step else plural_of(lanes[0].kind))
    return replace(lanes[0], label=label, group=_common_name([lane.group for lane in lanes]))


def _pooled_causes(lanes: Sequence[Figures]) -> dict[str, float]:
    times: dict[str, float] = defaultdict(float)
    items = sum(lane.left for lane in lanes) or 1
    for lane in lanes:
        for cause, time in lane.waited_for.items():
            times[cause] += time * lane.left / items
    return dict(times)


def _total(name: str, lanes: Sequence[Figures]) -> Measure:
    values = [lane.measures.get(name, Measure(None)).value for lane in lanes]
    return lanes[0].measures[name]._replace(value=None if None in values else math.fsum(filter(None, values)))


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
        reason=next((each.reason for each in estimates if each.reason in (Reason.GROWING, Reason.DILUTED)), ""),
        values=values,
        weights=tuple(histogram[value] for value in values),
    )


def common_label(labels: Sequence[str], word: str = "lanes") -> str:
    """Such as "Crane 0-28 (29 lanes)"."""
    return f"{_common_name(labels)} ({len(labels):,} {word})"


def _common_name(labels: Sequence[str]) -> str:
    split = [re.split(r"([0-9]+)", label) for label in labels]
    if all(pieces[::2] == split[0][::2] for pieces in split):
        return "".join(_span(pieces) for pieces in zip(*split, strict=True))
    return f"{labels[0]} ... {labels[-1]}"


def _span(pieces: Sequence[str]) -> str:
    """The one piece that all labels share, or the numbers in which they differ."""
    distinct = set(pieces)
    if len(distinct) == 1:
        return pieces[0]
    numbers = sorted(distinct, key=int)
    if int(numbers[-1]) - int(numbers[0]) == len(numbers) - 1:
        return f"{numbers[0]}-{numbers[-1]}"
    return ",".join(numbers if len(numbers) <= 4 else [*numbers[:2], "...", numbers[-1]])
