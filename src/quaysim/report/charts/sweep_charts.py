"""The charts of a study: a figure against a parameter, and its differences from a baseline."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from quaysim.kernel.checks import is_number
from quaysim.report.charts.plotting import BLUE, COLOURS, GREY, Chart, axis, chart, compact, literal, rule, titled
from quaysim.report.sweep import Interval, Outcomes, Sweep, describe_point, spelled_value
from quaysim.report.text.spelling import shortened, with_unit

T = TypeVar("T")

_MOST_LINES = len(COLOURS)
MOST_DIFFERENCES = 24
_MOST_POINTS_IN_A_LINE = 2000
_MOST_TICKS = 12
_MOST_WITH_BARS = 30
_LONGEST_NAME = 36
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "star")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def _lines_along(sweep: Sweep, against: str | None) -> dict[str, list[int]]:
    """The points that differ only in one parameter, by what they have in common. A sample has no such lines."""
    others = [name for name in sweep.varied if name != against]
    lines = defaultdict(list)
    for index, point in enumerate(sweep.points):
        lines[describe_point({name: point[name] for name in others})].append(index)
    return {} if len(lines) > _MOST_LINES and not sweep.is_grid else lines


def effect_caption(sweep: Sweep, outcomes: Outcomes, against: str | None) -> str:
    caption, lines, points = outcomes.quantity.caption, len(_lines_along(sweep, against)), len(sweep.points)
    if not lines:
        drawn = f"{_MOST_POINTS_IN_A_LINE:,} of " * (points > _MOST_POINTS_IN_A_LINE)
        return f"{caption}; {drawn}{points:,} points, which differ in the other parameters too"
    return caption + f"; {_MOST_LINES} of {lines:,} settings of the other parameters" * (lines > _MOST_LINES)


def effect_chart(sweep: Sweep, outcomes: Outcomes, against: str | None) -> Chart:
    """A figure against one parameter: a line for each setting of the others, or else a scatter of all points."""
    values: list[Any] = [point[against] if against else "" for point in sweep.points]
    is_scale, unit = all(map(is_number, values)), outcomes.quantity.unit
    # Names stand at 0, 1, 2 and so on, so that Plotly reads nothing into them.
    places = {value: value if is_scale else place for place, value in enumerate(dict.fromkeys(values))}
    lines = _evenly(list(_lines_along(sweep, against).items()), _MOST_LINES)
    is_joined = is_scale and bool(lines)
    lines = lines or [("", list(range(len(values))))]
    traces: list[dict[str, Any]] = []
    drawn: dict[int, float] = {}
    for style, (name, line) in enumerate(lines):
        indices = _evenly(sorted(line, key=lambda index: places[values[index]]), _MOST_POINTS_IN_A_LINE)
        shift = 0 if is_scale else 0.1 * (style - (len(lines) - 1) / 2)
        positions = {index: places[values[index]] + shift for index in indices}
        drawn |= positions
        trace = with_intervals("y", [outcomes.intervals[index] for index in indices], COLOURS[style])
        if not is_joined and len(indices) > _MOST_WITH_BARS:
            trace["error_y"] |= {"thickness": 0.5, "width": 0}
        traces.append(
            trace
            | {
                "name": literal(shortened(name, _LONGEST_NAME)),
                "showlegend": len(lines) > 1,
                "mode": "lines+markers" if is_joined else "markers",
                "x": list(positions.values()),
                "line": {"color": COLOURS[style], "width": 1.5, "dash": _DASHES[style]},
                "marker": {
                    "color": COLOURS[style],
                    "size": 8 if len(indices) < _MOST_WITH_BARS else 4,
                    "symbol": _SYMBOLS[style],
                },
                "hovertext": [_hover(sweep, index, outcomes.intervals[index], unit) for index in indices],
            }
        )
    top = _top_of_scale(outcomes, drawn)
    if top is not None:
        traces = [trace | {"y": [y if y is None or y <= top else None for y in trace["y"]]} for trace in traces]
    traces += _marks(sweep, outcomes, drawn, top)
    x = axis(against or "", showgrid=False, zeroline=False)
    if not is_scale or len(places) <= _MOST_TICKS:
        ticks = _evenly(list(places), 2 * _MOST_TICKS)
        x |= {
            "tickvals": [places[v] for v in ticks],
            "ticktext": [literal(shortened(spelled_value(v), 20)) for v in ticks],
        }
    if not is_scale:
        x["range"] = [-0.5, len(places) - 0.5]
    y = axis(outcomes.quantity.axis_title, rangemode="tozero")
    if top is not None:
        y["range"] = [0, 1.08 * top]
    return chart(
        traces,
        x,
        y,
        showlegend=len(traces) > 1,
        height=270 + 10 * len(traces),
        shapes=[rule(target, "y") for target in outcomes.targets],
        annotations=[_target_note(target, unit) for target in outcomes.targets],
    )


def _top_of_scale(outcomes: Outcomes, drawn: Iterable[int]) -> float | None:
    """Where the axis ends, if overloaded points would otherwise flatten the others."""
    known = {index: each for index in drawn if (each := outcomes.intervals[index]).is_known}
    sound = [each.high if each.has_ends else each.mean for i, each in known.items() if i not in outcomes.drifting]
    top = 1.3 * max([*sound, *outcomes.targets]) if sound else 0
    return top if top > 0 and any(each.mean > 1.5 * top for each in known.values()) else None


def _marks(sweep: Sweep, outcomes: Outcomes, drawn: Mapping[int, float], top: float | None) -> Iterator[dict[str, Any]]:
    """Rings round doubtful points, arrows for those beyond the axis, and a frame round the chosen one."""
    means = {index: outcomes.intervals[index].mean for index in drawn}

    def marked(name: str, indices: list[int], symbol: str, size: int, colour: str) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [drawn[index] for index in indices],
            "y": [_finite(min(means[index], top or math.inf)) for index in indices],
            "marker": {"symbol": symbol, "size": size, "color": colour, "line": {"width": 1.5, "color": colour}},
            "hovertext": [_hover(sweep, index, outcomes.intervals[index], outcomes.quantity.unit) for index in indices],
            "hoverinfo": "text",
            "cliponaxis": False,
        }

    if beyond := [index for index in drawn if top is not None and means[index] > top]:
        yield marked("overloaded, off the scale", beyond, "triangle-up", 10, GREY)
    if doubtful := sorted(drawn.keys() & sweep.flaws.keys() - set(beyond)):
        name = "runs " + " or ".join(sorted({sweep.flaws[index] for index in doubtful}))
        yield marked(name, doubtful, "circle-open", 18 if len(drawn) < _MOST_WITH_BARS else 9, GREY)
    for index in drawn.keys() & sweep.marks.keys():
        yield marked(sweep.marks[index], [index], "square-open", 20, COLOURS[2])


def _target_note(target: float, unit: str) -> dict[str, Any]:
    place = {"x": 1, "xref": "x domain", "xanchor": "right", "y": target, "yanchor": "bottom"}
    text = literal(f"target {with_unit(spelled_value(float(target)), unit)}")
    return {"text": text, "showarrow": False, "font": {"size": 11}, **place}


def difference_chart(sweep: Sweep, outcomes: Outcomes) -> Chart:
    """Each point's paired difference from its baseline. It is hollow where the interval takes in zero."""
    indices = list(outcomes.differences)[:MOST_DIFFERENCES]
    differences, unit = [outcomes.differences[index] for index in indices], outcomes.quantity.difference_unit
    symbols = ["circle" if difference.leaves_out_zero else "circle-open" for difference in differences]
    trace = with_intervals("x", differences, BLUE) | {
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


def with_intervals(along: str, intervals: Sequence[Interval], colour: str) -> dict[str, Any]:
    """A trace of means with their error bars, along "x" or "y"."""
    bars = {
        "array": [_finite(each.high - each.mean) for each in intervals],
        "arrayminus": [_finite(each.mean - each.low) for each in intervals],
        "color": colour,
        "thickness": 1.5,
    }
    means = [_finite(each.mean) for each in intervals]
    return {"type": "scatter", along: means, f"error_{along}": bars, "hoverinfo": "text", "cliponaxis": False}


def _finite(value: float) -> float | None:
    return compact(value) if math.isfinite(value) else None


def _hover(sweep: Sweep, index: int, interval: Interval, unit: str) -> str:
    return literal(f"{sweep.name_of(index)}: {interval.spelled(unit)}")


def _evenly(things: list[T], most: int) -> list[T]:
    """At most so many, the first and the last among them."""
    return things if len(things) <= most else [things[i * (len(things) - 1) // (most - 1)] for i in range(most)]
