"""The charts that answer a question: ranked changes, a limit on a curve, and a model beside observations."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from quaysim.report.charts.plotting import (
    COLOURS,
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
from quaysim.report.charts.sweep_charts import with_intervals
from quaysim.report.sweep import Interval
from quaysim.report.text.spelling import number, shortened

_LONGEST_NAME = 36
_FEW_POINTS = 10


class Change(NamedTuple):
    name: str
    is_up: bool
    interval: Interval
    overloads: bool = False
    """Whether this step overloads a design that was sound."""


def changes_chart(changes: Sequence[Change], unit: str) -> Chart:
    """A bar for each step, in the order given. It is pale where the interval takes in zero."""
    traces = []
    for is_up, name, colour in ((True, "a step up", COLOURS[0]), (False, "a step down", COLOURS[1])):
        rows = {row: change for row, change in enumerate(changes) if change.is_up == is_up}
        intervals = [change.interval for change in rows.values()]
        trace = with_intervals("x", intervals, "#566371") | {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "y": list(rows),
            "width": 0.7,
            "marker": {"color": colour, "opacity": [1 if each.leaves_out_zero else 0.35 for each in intervals]},
            "hovertext": [literal(f"{change.name}: {change.interval.spelled(unit)}") for change in rows.values()],
        }
        traces.append(trace)
    names = [literal(shortened(change.name, _LONGEST_NAME)) for change in changes]
    rows_axis = {"tickvals": list(range(len(names))), "ticktext": names, "range": [len(names) - 0.5, -0.5]}
    span, notes = _scale_of_sound_steps(changes)
    return chart(
        traces,
        axis(titled("Change", unit), zeroline=False, range=span),
        axis("", zeroline=False, showgrid=False, **rows_axis),
        shapes=[rule(0, dash="solid")],
        annotations=notes,
        barmode="overlay",
        showlegend=True,
        height=110 + 26 * len(names),
    )


def _scale_of_sound_steps(changes: Sequence[Change]) -> tuple[list[float] | None, list[dict[str, Any]]]:
    """An overloaded step would flatten the others, so its bar runs off the axis, and a note on it says how far."""
    ends = [end for change in changes if not change.overloads for end in change.interval if math.isfinite(end)]
    low, high = 1.1 * min([0, *ends]), 1.5 * max(map(abs, [0, *ends]))
    notes = [
        {"x": high, "y": row, "xanchor": "right", "text": f"overloaded: +{number(change.interval.mean)} →"}
        | {"showarrow": False, "font": {"size": 11}, "bgcolor": "white"}
        for row, change in enumerate(changes)
        if change.overloads and change.interval.mean > high > 0
    ]
    return [low - 0.02 * high, high] if notes else None, notes


def with_limit(curve: Chart, value: float | None, low: float | None, high: float | None) -> Chart:
    """The chart with a line at the limit, in the band of its interval."""
    if value is None:
        return curve
    layout, places = curve["layout"], curve["data"][0]["x"]
    ends = {"x0": min(places) if low is None else low, "x1": max(places) if high is None else high}
    band = {"type": "rect", "fillcolor": FAINT, "line": {"width": 0}, "y0": 0, "y1": 1, "yref": "y domain", **ends}
    marked = {
        "shapes": [*layout["shapes"], band, rule(value, dash="dot")],
        "annotations": [*layout["annotations"], note_above("limit", value, "center")],
        # The values crowd round the limit, so their ticks would overlap.
        "xaxis": {key: each for key, each in layout["xaxis"].items() if key not in ("tickvals", "ticktext")},
        "legend": layout["legend"] | {"y": 1.07},
        "height": 360,
    }
    return curve | {"layout": layout | marked}


def distributions_chart(curves: Mapping[str, Mapping[float, float]], title: str) -> Chart:
    """For each name, the share at or below each value. Its curve gives the value for each share."""
    traces: list[dict[str, Any]] = []
    for (name, curve), colour, dash in zip(curves.items(), COLOURS, ("solid", "dash"), strict=False):
        shares, values = [100 * share for share in curve], [compact(value) for value in curve.values()]
        style = {"line": {"color": colour, "dash": dash}, "marker": {"color": colour, "size": 9}}
        mode = "lines" if len(curve) > _FEW_POINTS else "markers"
        traces.append({"type": "scatter", "mode": mode, "name": name, "x": values, "y": shares, **style})
    return chart(traces, axis(title), axis("Share at or below (%)", range=[0, 102]), showlegend=True, height=290)
