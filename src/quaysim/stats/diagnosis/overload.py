"""Finds the parts in which items pile up, and takes away the intervals that this makes meaningless."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from quaysim.kernel.lazy import lazy
from quaysim.stats.engine.batches import steady_rise
from quaysim.stats.estimate import Estimate, Reason
from quaysim.stats.figures import ESTIMATES, Figures
from quaysim.stats.parts import Parts
from quaysim.stats.traits import Trait

_TIMES = ("time", "wait", "blocked")
_LEVEL_AND_TIMES = (*_TIMES, "occupancy")
# With many items, a rise of 10 shows overload. With fewer, a line may show it by a rise of 5 that is beyond chance.
_MANY_ITEMS, _RISE_AMONG_MANY = 200, 10
_FEWEST_SERVED, _LEAST_RISE = 5, 5
# In standard deviations of arrivals minus departures. Of runs with 50 ships at a load of 90%, about 3% pass this.
_BEYOND_CHANCE = 1.25


def overloaded_parts(parts: Parts, warmup: float, is_random: bool) -> list[str]:
    def may_pile_up(traits: Trait, inside: float, most: float, entered: float) -> bool:
        if entered >= _MANY_ITEMS and most >= _RISE_AMONG_MANY:
            return True
        return most >= _LEAST_RISE and Trait.WAITS in traits and inside > _by_chance(2 * _FEWEST_SERVED, is_random)

    may_rise = filter(_may_rise, parts.screened(may_pile_up))
    return [part.path for part in may_rise if _is_overloaded(part, warmup, is_random)]


def without_false_intervals(
    parts: Parts,
    overloaded: Iterable[str],
    warmup: float,
    is_random: bool,
    channels: Callable[[], Iterable[tuple[str, str]]],
) -> Parts:
    """Take away the intervals that one meter alone could not know to be meaningless.

    `channels` gives the paths between which items go. It is called only if a part is overloaded.
    """
    growing = set(overloaded)
    affected = _affected(growing, parts, channels()) if growing else set()

    def check(part: Figures) -> Figures:
        if not is_random:
            part = _withheld(part, ESTIMATES, Reason.NOT_RANDOM)
        if part.path in growing:
            part = _withheld(part, _LEVEL_AND_TIMES, Reason.GROWING)
        elif _may_rise(part):
            part = _doubted_if_rising(part, warmup)
        return _withheld(part, _TIMES, Reason.GROWING) if part.path in affected else part

    return parts.amended(check)


def measured_series(level: Estimate, warmup: float) -> list[float]:
    """The steps of a level's series that came after the warm-up, as they are when no step is chosen."""
    steps = zip(level.series_times, level.series, strict=True)
    return list(level.batch_means) or [mean for time, mean in steps if time > warmup]


def _may_rise(part: Figures) -> bool:
    return (part.occupancy.max or 0) >= _LEAST_RISE


def _rise(part: Figures, warmup: float) -> float:
    return steady_rise(measured_series(part.occupancy, warmup))


def _doubted_if_rising(part: Figures, warmup: float) -> Figures:
    """It takes the part's series to tell, so that is left until one of the estimates concerned is read."""

    def work(name: str) -> dict[str, Any]:
        if name not in _LEVEL_AND_TIMES:
            return {name: getattr(part, name)}
        is_rising = _rise(part, warmup) >= _LEAST_RISE
        checked = _withheld(part, _LEVEL_AND_TIMES, Reason.CORRELATED) if is_rising else part
        return {each: getattr(checked, each) for each in _LEVEL_AND_TIMES}

    return lazy(Figures, work, **{name: value for name, value in vars(part).items() if name not in _LEVEL_AND_TIMES})


def _is_overloaded(part: Figures, warmup: float, is_random: bool) -> bool:
    """A part whose items are all at work is only filling up, as no more pile up there than the load accounts for."""
    if part.duty_time is not None or (Trait.DELAYS in part.traits and not part.blocked.mean):
        return False
    if Trait.STOCKS in part.traits and part.capacity:  # once it is full, the line before it shows that
        return False
    if part.entered >= _MANY_ITEMS and _rise(part, warmup) >= _RISE_AMONG_MANY:
        return True
    by_chance = _by_chance(part.entered + part.left, is_random)
    is_long = Trait.WAITS in part.traits and part.left >= _FEWEST_SERVED and part.inside > by_chance
    return is_long and _rise(part, warmup) >= _LEAST_RISE


def _by_chance(moves: int, is_random: bool) -> float:
    """The longest line that chance accounts for, after so many arrivals and departures."""
    return _BEYOND_CHANCE * math.sqrt(moves) if is_random else 0


def _affected(overloaded: set[str], parts: Parts, channels: Iterable[tuple[str, str]]) -> set[str]:
    """The parts whose times grow with the run: those that are overloaded, and the ends that their items reach."""
    later, affected, is_affected = _downstream(overloaded, parts, channels), set(), False
    for path in parts:
        traits = parts.traits_of(path)
        # The figures for one key of the items follow those of their part.
        if Trait.SUBSET not in traits:
            is_affected = path in overloaded or (path in later and Trait.ENDS in traits)
        if is_affected:
            affected.add(path)
    return affected


def _downstream(starts: Iterable[str], parts: Mapping[str, Figures], channels: Iterable[tuple[str, str]]) -> set[str]:
    """The parts that items go on to. They may leave from a group itself, once all is done within it."""
    following = defaultdict(list)
    for source, target in channels:
        following[source].append(target)
    pending, found = list(starts), set(starts)
    for path in pending:
        group = parts[path].group if path in parts else ""
        exits = [target for target in following[group] if not target.startswith(f"{group}/")] if group else []
        new = {*following[path], *exits} - found
        found |= new
        pending += new
    return found


def _withheld(part: Figures, names: Iterable[str], reason: Reason) -> Figures:
    changed: dict[str, Any] = {
        name: replace(estimate, low=None, high=None, reason=reason)
        for name in names
        if (estimate := getattr(part, name)).std is not None or estimate.low is not None
    }
    return replace(part, **changed) if changed else part
