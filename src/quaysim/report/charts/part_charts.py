"""The charts of one part: how its times or values are spread, and its level over time."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from quaysim.report.charts.binning import bars_of, even_steps
from quaysim.report.charts.plotting import (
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
from quaysim.report.text.nouns import time_name
from quaysim.report.text.spelling import number
from quaysim.report.text.time_spans import readable_unit
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait

_PALE = "rgba(47,127,193,0.45)"


class Measured(NamedTuple):
    """Something that a part measures."""

    estimate: Estimate
    name: str
    unit: str
    counted_in: str = "items"


def spread_of(part: Figures, time_unit: str, items: str = "items") -> Measured | None:
    """What the part's histogram shows: its times, else its own value, else the number inside."""
    options = (
        Measured(part.time, time_name(part.traits, "time inside").capitalize(), time_unit, items),
        Measured(part.value, "Value", part.unit, "time" if part.value.series else "observations"),
        number_inside(part, items),
    )
    return next((option for option in options if _can_be_drawn(option.estimate, option.estimate.values)), None)


def level_of(part: Figures, items: str = "items") -> Measured | None:
    """What the part's series shows: its own level, else the number inside."""
    options = Measured(part.value, "Level", part.unit), number_inside(part, items)
    return next((option for option in options if _can_be_drawn(option.estimate, option.estimate.series)), None)


def _can_be_drawn(estimate: Estimate, numbers: Sequence[float]) -> bool:
    """A user's own model may report NaN or infinity."""
    return bool(numbers) and all(map(math.isfinite, (estimate.mean or 0, *numbers)))


def number_inside(part: Figures, items: str = "items") -> Measured:
    if Trait.LENDS in part.traits:
        return Measured(part.occupancy, "In use", part.unit or "units", "time")
    return Measured(part.occupancy, "Waiting" if Trait.WAITS in part.traits else "Inside", items, "time")


def histogram_chart(part: Figures, time_unit: str, items: str = "items") -> Chart | None:
    """The spread of a part's times or values, with the mean and the 95th percentile marked. None if it has none."""
    quantity = spread_of(part, time_unit, items)
    if quantity is None:
        return None
    estimate = quantity.estimate
    first, width, shares, beyond = bars_of(estimate)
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
    return chart(
        [bars],
        axis(title, showgrid=False, zeroline=False, range=[first - width / 2, end + width / 2]),
        axis(f"Share of {quantity.counted_in} (%)"),
        shapes=[rule(value, dash="dash" if name == "mean" else "dot") for value, name in shown],
        annotations=_name_marks(shown, first, end),
    )


def _name_marks(marks: list[tuple[float, str]], start: float, end: float) -> list[dict[str, Any]]:
    """Marks that are close share one note, and a note near either end leans inwards."""
    notes = [(value, f"{name} {number(value)}") for value, name in marks]
    if len(notes) == 2 and notes[1][0] - notes[0][0] < (end - start) / 3:
        notes = [((notes[0][0] + notes[1][0]) / 2, f"{notes[0][1]}, {notes[1][1]}")]
    margin = (end - start) / (8 if len(notes) < len(marks) else 16)
    return [
        note_above(text, at, "left" if at < start + margin else "right" if at > end - margin else "center")
        for at, text in notes
    ]


def series_chart(part: Figures, time_unit: str, warmup: float = 0.0, items: str = "items") -> Chart | None:
    """A part's level over time, in a band from each step's least to its greatest. None if it has no level."""
    quantity = level_of(part, items)
    if quantity is None:
        return None
    level = quantity.estimate
    ends, means = even_steps(level, warmup)
    unit, size = readable_unit(ends[-1], time_unit)
    times = [0, *(compact(time / size) for time in ends)]
    hover = f"from %{{x:,.4~r}} {unit}: mean %{{y:,.3~r}} {literal(quantity.unit)}"
    traces = [filled_steps(times, means) | {"hovertemplate": f"{hover}<extra></extra>"}]
    if extremes := _extremes(level, ends):
        edge = {"line": {"shape": "hv", "color": _PALE, "width": 1}, "hoverinfo": "skip"}
        least, greatest = (filled_steps(times, values) | edge for values in extremes)
        traces[0] |= {
            "fill": "none",
            "customdata": list(zip(least["y"], greatest["y"], strict=True)),
            "hovertemplate": f"{hover}, from %{{customdata[0]:,}} to %{{customdata[1]:,}}<extra></extra>",
        }
        traces += [least | {"fill": "none"}, greatest | {"fill": "tonexty"}]
    shapes, notes = [], []
    if level.mean is not None:
        shapes.append(rule(level.mean, "y"))
        notes.append(
            note_above(
                f"{'band: least to greatest; ' * bool(extremes)}dashed: mean {number(level.mean)}",
                ends[-1] / size,
                "right",
            )
        )
    if warmup:
        span = {"x0": 0, "x1": warmup / size, "y0": 0, "y1": 1, "yref": "y domain"}
        shapes += [{"type": "rect", "fillcolor": FAINT, "line": {"width": 0}, **span}, rule(warmup / size, dash="dot")]
        notes.append(note_above("warm-up", 0, "left"))
    return chart(
        traces,
        axis(f"Time ({unit})", showgrid=False, zeroline=False),
        axis(titled(quantity.name, quantity.unit), rangemode="tozero"),
        shapes=shapes,
        annotations=notes,
    )


def filled_steps(times: Sequence[float], values: Sequence[float | None]) -> dict[str, Any]:
    """Each value lasts from one time to the next. None leaves a gap."""
    return {
        "type": "scatter",
        "mode": "lines",
        "x": list(times),
        "y": [None if value is None else compact(value) for value in (*values, values[-1])],
        "line": {"shape": "hv", "color": BLUE, "width": 1.5},
        "fill": "tozeroy",
        "fillcolor": "rgba(47,127,193,0.14)",
    }


def _extremes(level: Estimate, ends: Sequence[float]) -> tuple[list[float], list[float]] | None:
    """The least and the greatest in each step that is drawn, which may be several of the series' own."""
    if not level.series_max or not all(map(math.isfinite, (*level.series_min, *level.series_max))):
        return None
    spans = list(pairwise([0, *(bisect_right(level.series_times, end) for end in ends)]))
    return [min(level.series_min[a:b]) for a, b in spans], [max(level.series_max[a:b]) for a, b in spans]
