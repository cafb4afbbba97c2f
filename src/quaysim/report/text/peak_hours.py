"""When in the week the waiting at a part happens."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from quaysim.stats.figures import Figures

_DAY, _WEEKDAYS, _WEEK = 24, 5 * 24, 7 * 24
# The hours are worth naming if their share of the waiting exceeds their share of the week by this much.
_EXCESS_THAT_MATTERS = 0.25
# A line that is shorter than this on average, even in its worst hours, is not worth a sentence.
_SHORTEST_LINE = 0.5


class Hours(NamedTuple):
    words: str
    of_the_week: list[int]


def about_peak_hours(part: Figures) -> str:
    """The hours in which the line is longest for their number, or "" if none stand out or no week was seen."""
    week = [mean for mean in part.occupancy.week if mean is not None]
    if len(week) < _WEEK or not 0 < (whole := math.fsum(week)) < math.inf:
        return ""
    hours = max(_patterns(), key=lambda hours: _excess(hours.of_the_week, week, whole))
    waiting = math.fsum(week[hour] for hour in hours.of_the_week)
    is_slight = waiting < _SHORTEST_LINE * len(hours.of_the_week)
    if is_slight or _excess(hours.of_the_week, week, whole) < _EXCESS_THAT_MATTERS:
        return ""
    share = waiting / whole
    return (
        f"In this run, {share:.0%} of the waiting in {part.path!r} falls {hours.words}, which is"
        f" {len(hours.of_the_week) / _WEEK:.0%} of the time."
    )


def _excess(hours: Sequence[int], week: Sequence[float], whole: float) -> float:
    return sum(map(week.__getitem__, hours)) / whole - len(hours) / _WEEK


def _patterns() -> Iterator[Hours]:
    """Those that shifts and peaks have: the same hours on each day or each weekday, with or without the weekend."""
    weekend = list(range(_WEEKDAYS, _WEEK))
    yield Hours("at weekends", weekend)
    yield Hours("on weekdays", list(range(_WEEKDAYS)))
    for first in range(_DAY):
        for length in range(1, _DAY):
            words = f"between {first:02}:00 and {(first + length - 1) % _DAY + 1:02}:00"
            daily = [day + (first + hour) % _DAY for day in range(0, _WEEK, _DAY) for hour in range(length)]
            on_weekdays = [hour for hour in daily if hour < _WEEKDAYS]
            yield Hours(words, daily)
            yield Hours(f"on weekdays {words}", on_weekdays)
            yield Hours(f"{words} or at weekends", on_weekdays + weekend)
