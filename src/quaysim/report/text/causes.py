"""When and for what items waited, in sentences."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from quaysim.report.text.lanes import lane_sets, pooled, set_paths
from quaysim.report.text.peak_hours import about_peak_hours
from quaysim.report.text.spelling import in_a_list, mean_of, number
from quaysim.report.text.wording import Wording
from quaysim.stats.estimate import Reason
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait

_MOST_PARTS = 3
_MOST_CAUSES = 4


def about_causes(parts: Sequence[Figures], wording: Wording) -> Iterator[str]:
    """When the longest line forms, what the longest waits are for, and how long claims waited for pools and fleets."""
    lines = [part for part in parts if wording.is_a_wait(part) and not part.lane_set]
    longest = max(lines, key=lambda part: part.occupancy.mean or 0, default=None)
    if longest and longest.occupancy.reason is not Reason.GROWING and (hours := about_peak_hours(longest)):
        yield hours
    if not any(part.waited_for or part.wait.mean for part in parts):
        return
    sets = lane_sets(part for part in parts if Trait.SUBSET not in part.traits)
    wholes = [lanes[0] if len(lanes) == 1 else pooled(lanes) for lanes in sets]
    names = set_paths(parts)
    held_up = [part for part in wholes if Trait.WAITS not in part.traits or wording.is_a_wait(part)]
    for part in wording.ranked(held_up, _waiting_in_all)[:_MOST_PARTS]:
        yield _causes_at(part, names, wording)
    claimed = [part for part in wholes if part.wait.mean and _is_claimed(part)]
    claimed.sort(key=lambda part: -(part.wait.mean or 0))
    for part in claimed[:_MOST_PARTS]:
        yield f"The wait for {part.path!r} is {mean_of(part.wait, wording.time_unit)}."


def main_causes(part: Figures, names: Mapping[str, str], most: int) -> list[tuple[str, float]]:
    """What a part's items waited for and how long, the longest first. Past `most`, the rest count as one.

    So do the paths that have the same name in `names`.
    """
    times: dict[str, float] = defaultdict(float)
    for path, time in part.waited_for.items():
        if 0 < time < math.inf:
            times[names.get(path, path)] += time
    causes = sorted(times.items(), key=lambda cause: -cause[1])
    if len(causes) > most:
        rest = causes[most - 1 :]
        causes[most - 1 :] = [(f"{len(rest):,} other causes", math.fsum(time for _, time in rest))]
    return causes


def _is_claimed(part: Figures) -> bool:
    """The wait of liner services is that of their ships, and the wait at a yard's block is for its cranes."""
    holds = Trait.LENDS in part.traits or part.occupancy.mean is not None
    return holds and not (part.group and Trait.STOCKS in part.traits)


def _waiting_in_all(part: Figures) -> float:
    return math.fsum(time for time in part.waited_for.values() if 0 < time < math.inf) * part.left


def _causes_at(part: Figures, names: Mapping[str, str], wording: Wording) -> str:
    # "The gate" would mislead where it stands for an anchorage that waits on a stockpile or the weather.
    itself = in_a_list([*map(repr, wording.watched_by(part))], "or") if wording.watched_by(part) else f"the {part.kind}"
    unit = wording.time_unit
    in_words = {
        path: itself if name == part.path and part.kind else repr(name)
        for path in part.waited_for
        for name in [names.get(path, path)]
    }
    causes = main_causes(part, in_words, _MOST_CAUSES)
    waiting = f"{number(math.fsum(time for _, time in causes))} {unit} of waiting at {part.path!r}"
    if len(causes) == 1:
        return f"The {waiting} is all for {causes[0][0]}."
    *first, last = (f"{number(time)} {unit} {'is ' * (not at)}for {cause}" for at, (cause, time) in enumerate(causes))
    return f"Of the {waiting}, {', '.join(first)} and {last}."
