"""The charts of a study: a figure against a parameter, and its differences from a baseline."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeVar

from quaysim.kernel.checks import is_number
from quaysim.report.charts.plotting import BLUE, COLOURS, GREY, Chart, axis, chart, compact, literal, rule, titled
from quaysim.report.sweep import Interval, Outcomes, Sweep, describe_point, spelled_value
from quaysim.report.text.spelling import shortened

T = TypeVar("T")

_MOST_LINES = len(COLOURS)
MOST_DIFFERENCES = 24
_MOST_POINTS_IN_A_LINE = 200
_MOST_TICKS = 12
_LONGEST_NAME = 36
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "star")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def _lines_along(sweep: Sweep, against: str | None) -> dict[str, list[int]]:
    """The points that differ only in one parameter, by what they have in common."""
    others = [name for name in sweep.varied if name != against]
    lines = defaultdict(list)
    for index, point in enumerate(sweep.points):
        lines[describe_point({name: point[name] for name in others})].append(index)
    return lines


def effect_caption(sweep: Sweep, outcomes: Outcomes, against: str | None) -> str:
    lines = len(_lines_along(sweep, against))
    return outcomes.name + f"; {_MOST_LINES} of {lines:,} settings of the other parameters" * (lines > _MOST_LINES)


def effect_chart(sweep: Sweep, outcomes: Outcomes, against: str | None) -> Chart:
    """A figure against one parameter, with a line for each setting of the others. Doubtful points are ringed."""
    values: list[Any] = [point[against] if against else "" for point in sweep.points]
    is_scale = all(map(is_number, values))
    # Names stand at 0, 1, 2 and so on, so that Plotly reads nothing into them.
    places = {value: value if is_scale else place for place, value in enumerate(dict.fromkeys(values))}
    lines = _evenly(list(_lines_along(sweep, against).items()), _MOST_LINES)
    traces = []
    doubtful: dict[int, float] = {}
    for style, (name, line) in enumerate(lines):
        indices = _evenly(sorted(line, key=lambda index: places[values[index]]), _MOST_POINTS_IN_A_LINE)
        shift = 0 if is_scale else 0.1 * (style - (len(lines) - 1) / 2)
        positions = {index: places[values[index]] + shift for index in indices}
        doubtful |= {index: at for index, at in positions.items() if index in sweep.flaws}
        trace = _with_intervals("y", [outcomes.intervals[index] for index in indices], COLOURS[style])
        traces.append(
            trace
            | {
                "name": literal(shortened(name, _LONGEST_NAME)),
                "showlegend": len(lines) > 1,
                "mode": "lines+markers" if is_scale else "markers",
                "x": list(positions.values()),
                "line": {"color": COLOURS[style], "width": 1.5, "dash": _DASHES[style]},
                "marker": {"color": COLOURS[style], "size": 8 if len(indices) < 30 else 4, "symbol": _SYMBOLS[style]},
                "hovertext": [_hover(sweep, index, outcomes.intervals[index], outcomes.unit) for index in indices],
            }
        )
    if doubtful:
        ring = {"symbol": "circle-open", "size": 18, "color": GREY, "line": {"width": 1.5}}
        means = [_finite(outcomes.intervals[index].mean) for index in doubtful]
        name = "runs " + " or ".join(sorted({sweep.flaws[index] for index in doubtful}))
        rings = {"type": "scatter", "mode": "markers", "marker": ring, "hoverinfo": "skip", "cliponaxis": False}
        traces.append(rings | {"name": name, "x": list(doubtful.values()), "y": means})
    x = axis(against or "", showgrid=False, zeroline=False)
    if not is_scale or len(places) <= _MOST_TICKS:
        ticks = _evenly(list(places), 2 * _MOST_TICKS)
        x |= {
            "tickvals": [places[v] for v in ticks],
            "ticktext": [literal(shortened(spelled_value(v), 20)) for v in ticks],
        }
    if not is_scale:
        x["range"] = [-0.5, len(places) - 0.5]
    y = axis(outcomes.axis_title, rangemode="tozero")
    return chart(traces, x, y, showlegend=len(traces) > 1, height=270 + 10 * len(traces))


def difference_chart(sweep: Sweep, outcomes: Outcomes) -> Chart:
    """Each point's paired difference from its baseline. It is hollow where the interval takes in zero."""
    indices = list(outcomes.differences)[:MOST_DIFFERENCES]
    differences, unit = [outcomes.differences[index] for index in indices], outcomes.difference_unit
    symbols = ["circle" if difference.leaves_out_zero else "circle-open" for difference in differences]
    trace = _with_intervals("x", differences, BLUE) | {
        "mode": "markers",
        "y": list(range(len(indices))),
        "marker": {"color": BLUE, "size": 9, "symbol": symbols},
        "hovertext": [_hover(sweep, index, outcomes.differences[index], unit) for index in indices],
    }
    names = [literal(shortened(sweep.name_of(index), _LONGEST_NAME)) for index in indices]
    return chart(
        [trace],
        axis(titled("Difference", unit), zeroline=False),
        axis("", tickvals=trace["y"], ticktext=names, range=[len(indices) - 0.5, -0.5], zeroline=False),
        shapes=[rule(0, dash="solid")],
        height=90 + 26 * len(indices),
    )


def _with_intervals(along: str, intervals: Sequence[Interval], colour: str) -> dict[str, Any]:
    bars = {"array": [_finite(each.high - each.mean) for each in intervals], "color": colour, "thickness": 1.5}
    means = [_finite(each.mean) for each in intervals]
    return {"type": "scatter", along: means, f"error_{along}": bars, "hoverinfo": "text", "cliponaxis": False}


def _finite(value: float) -> float | None:
    return compact(value) if math.isfinite(value) else None


def _hover(sweep: Sweep, index: int, interval: Interval, unit: str) -> str:
    return literal(f"{sweep.name_of(index)}: {interval.spelled(unit)}")


def _evenly(things: list[T], most: int) -> list[T]:
    """At most so many, the first and the last among them."""
    return things if len(things) <= most else [things[i * (len(things) - 1) // (most - 1)] for i in range(most)]
