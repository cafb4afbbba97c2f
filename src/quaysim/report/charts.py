"""The charts of one part: how its times or values are spread, and its level over time."""

import math
from collections import defaultdict
from typing import NamedTuple

from quaysim.report.plotting import (
    BLUE,
    FAINT,
    Chart,
    axis,
    chart,
    compact,
    literal,
    note_above,
    rule,
    titled,
)
from quaysim.report.text import number
from quaysim.report.time_spans import readable_unit
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures

_BARS = 30
# A few very long times would squeeze all others into the first bar.
_SHOWN_SHARE = 0.995
_TIME_NAMES = {"queue": "Wait", "sink": "Time from arrival"}


class Quantity(NamedTuple):
    """Something that a part measures."""

    estimate: Estimate
    name: str
    unit: str
    counted_in: str = "items"


def spread_of(part: Figures, time_unit: str) -> Quantity | None:
    """What the part's histogram shows: its own value, else its times, else the number inside."""
    options = (
        Quantity(part.value, "Value", part.unit, "time" if part.value.series else "observations"),
        Quantity(part.time, _TIME_NAMES.get(part.kind, "Time inside"), time_unit),
        Quantity(part.occupancy, "Number inside", "", "time"),
    )
    return next((option for option in options if option.estimate.values), None)


def level_of(part: Figures) -> Quantity | None:
    """What the part's series shows: its own level, else the number inside."""
    inside = "Number waiting" if part.kind == "queue" else "Number inside"
    options = Quantity(part.value, "Level", part.unit), Quantity(part.occupancy, inside, "")
    return next((option for option in options if option.estimate.series), None)


def histogram_chart(part: Figures, time_unit: str) -> Chart | None:
    """The spread of a part's times or values, with the mean and the 95th percentile marked. None if it has none."""
    quantity = spread_of(part, time_unit)
    if quantity is None:
        return None
    estimate = quantity.estimate
    first, width, shares, beyond = _bars(estimate)
    starts = [compact(first + index * width) for index in range(len(shares))]
    is_whole = first % 1 == 0.5 and width == 1
    ranges = [f"{start + 0.5:,g}" if is_whole else f"{start:,g} to {compact(start + width):,g}" for start in starts]
    bars = {
        "type": "bar",
        "x": [compact(start + width / 2) for start in starts],
        "y": [compact(100 * share) for share in shares],
        "width": width * 0.92,
        "marker": {"color": BLUE},
        "customdata": ranges,
        "hovertemplate": f"%{{customdata}} {literal(quantity.unit)}: %{{y:.3~g}}%<extra></extra>",
    }
    title = titled(quantity.name, quantity.unit)
    end = first + width * len(shares)
    if beyond:
        title += f"; {number(100 * beyond, 1)}% lie further right, up to {number(estimate.max)}"
    marks = {"mean": estimate.mean, "p95": estimate.quantile(0.95) if len(estimate.values) > 1 else None}
    shown = sorted((value, name) for name, value in marks.items() if value is not None and first <= value <= end)
    anchors = ["right", "left"] if len(shown) == 2 and shown[1][0] - shown[0][0] < (end - first) / 5 else ["center"] * 2
    return chart(
        [bars],
        axis(title, showgrid=False, zeroline=False, range=[first - width / 2, end + width / 2]),
        axis(f"Share of {quantity.counted_in} (%)"),
        shapes=[rule(value, dash="dash" if name == "mean" else "dot") for value, name in shown],
        annotations=[
            note_above(f"{name} {number(value)}", value, anchor)
            for (value, name), anchor in zip(shown, anchors, strict=False)
        ],
    )


def series_chart(part: Figures, time_unit: str, warmup: float = 0.0) -> Chart | None:
    """A part's level over time, with the warm-up shaded and the mean marked. None if it has no level."""
    quantity = level_of(part)
    if quantity is None:
        return None
    level = quantity.estimate
    unit, size = readable_unit(level.series_times[-1], time_unit)
    steps = {
        "type": "scatter",
        "mode": "lines",
        "x": [0, *(compact(time / size) for time in level.series_times)],
        "y": [compact(value) for value in (*level.series, level.series[-1])],
        "line": {"shape": "hv", "color": BLUE, "width": 1.5},
        "fill": "tozeroy",
        "fillcolor": "rgba(47,127,193,0.14)",
        "hovertemplate": f"from %{{x:,.4~r}} {unit}: %{{y:,.3~r}} {literal(quantity.unit)}<extra></extra>",
    }
    shapes, notes = [], []
    if level.mean is not None:
        shapes.append(rule(level.mean, "y"))
        notes.append(note_above(f"dashed: mean {number(level.mean)}", level.series_times[-1] / size, "right"))
    if warmup:
        span = {"x0": 0, "x1": warmup / size, "y0": 0, "y1": 1, "yref": "y domain"}
        shapes += [{"type": "rect", "fillcolor": FAINT, "line": {"width": 0}, **span}, rule(warmup / size, dash="dot")]
        notes.append(note_above("warm-up", 0, "left"))
    return chart(
        [steps],
        axis(f"Time ({unit})", showgrid=False, zeroline=False),
        axis(titled(quantity.name, quantity.unit), rangemode="tozero"),
        shapes=shapes,
        annotations=notes,
    )


def _bars(estimate: Estimate) -> tuple[float, float, list[float], float]:
    """Where the first bar starts, the width of each, the share in each, and the share that lies beyond the last."""
    least, most = estimate.values[0], estimate.values[-1]
    usual = estimate.quantile(_SHOWN_SHARE)
    if usual is not None and most - least > 1.5 * (usual - least) > 0:
        most = usual
    if all(value % 1 == 0 for value in estimate.values) and most - least <= 2 * _BARS:
        first, width = least - 0.5, 1.0
    else:
        # Narrower bars than the meter's own bins would show gaps that are not there.
        width = _round_width(max((most - least) / _BARS, max(abs(least), abs(most)) / 64) or 1)
        first = math.floor(least / width) * width
    count = int((most - first) / width) + 1
    weights: dict[int, float] = defaultdict(float)
    for value, weight in zip(estimate.values, estimate.weights, strict=True):
        weights[min(max(int((value - first) / width), 0), count)] += weight
    total = sum(estimate.weights) or 1
    return first, width, [weights[index] / total for index in range(count)], weights[count] / total


def _round_width(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 2.5, 5, 10) if step * power >= least)
