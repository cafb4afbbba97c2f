"""Draws the charts that parts and users give as plain data."""

import textwrap
from collections.abc import Iterator
from typing import Any

from quaysim.report.charts.plotting import COLOURS, GREY, Chart, axis, chart, literal
from quaysim.report.text.spelling import shortened
from quaysim.report.text.time_spans import readable_unit
from quaysim.stats.chart_data import ChartData, ChartLayer

_DASHES = ("solid", "dash", "dot", "dashdot")
_ON_THE_RIGHT = {"overlaying": "y", "side": "right", "showgrid": False, "rangemode": "tozero", "tickmode": "auto"}
_MOST_IN_A_LEGEND = 24
_LONGEST_NAME = 30
# About as many letters fit across the chart on a sheet of paper, and as many lines of them from its top to its bottom.
_LETTERS_ACROSS, _LINES_DOWN = 150, 22


def own_chart(data: ChartData, time_unit: str) -> Chart:
    every_x = [x for layer in data.layers for x in layer.x]
    first, last = data.x_range or (min(every_x, default=0), max(every_x, default=0))
    unit, size = ("", 1.0) if data.x_title else readable_unit(max(last - first, last / 2), time_unit)
    names = list(dict.fromkeys(layer.name for layer in data.layers))
    traces, listed = [], {""}
    for layer in data.layers:
        legend = {"name": literal(shortened(layer.name, _LONGEST_NAME)), "legendgroup": str(names.index(layer.name))}
        traces.append(_trace(layer, names.index(layer.name), size) | legend | {"showlegend": layer.name not in listed})
        listed.add(layer.name)
    traces += _box_labels(data, first, last, size)
    x = axis(data.x_title or f"Time ({unit})", showgrid=False, zeroline=False)
    y = axis(data.y_title)
    for each, ends in ((x, [end / size for end in data.x_range]), (y, list(data.y_range))):
        if ends:
            each["range"] = ends
    layout: dict[str, Any] = {"height": 340, "showlegend": 1 < len(names) <= _MOST_IN_A_LEGEND}
    if any(layer.on_right for layer in data.layers):
        layout["yaxis2"] = axis(data.right_title, **_ON_THE_RIGHT)
    return chart(traces, x, y, **layout)


def _trace(layer: ChartLayer, place: int, size: float) -> dict[str, Any]:
    colour, dash = COLOURS[place % len(COLOURS)], _DASHES[place // len(COLOURS) % len(_DASHES)]
    points = list(_points(layer, size))
    trace: dict[str, Any] = {
        "type": "scatter",
        "mode": "markers" if layer.kind == "points" or len(layer.x) == 1 else "lines",
        "x": [x for x, _, _ in points],
        "y": [y for _, y, _ in points],
        "yaxis": "y2" if layer.on_right else "y",
        "line": {"color": colour, "width": 1.5, "dash": dash, "shape": "hv" if layer.kind == "steps" else "linear"},
        "marker": {"color": colour, "size": 7},
    }
    if layer.kind == "boxes":
        trace |= {"fill": "toself", "fillcolor": _faded(colour, 0.3), "line": {"color": colour, "width": 1}}
        return trace | {"hoverinfo": "skip"}
    if layer.on_right and layer.kind == "steps":
        # It is drawn over the other lines, so it is a pale area that lets them through.
        trace |= {"fill": "tozeroy", "fillcolor": _faded(colour, 0.15), "line": trace["line"] | {"width": 0.5}}
    return trace | ({"hovertext": [literal(label) for _, _, label in points]} if layer.labels else {})


def _points(layer: ChartLayer, size: float) -> Iterator[tuple[float | None, float | None, str]]:
    """A point of None lifts the pen between two shapes."""
    xs, ys = [_short(x / size) for x in layer.x], list(map(_short, layer.y))
    labels = layer.labels or ("",) * len(xs)
    if layer.kind not in ("segments", "boxes"):
        yield from zip(xs, ys, labels, strict=True)
        return
    for x0, x1, y0, y1, label in zip(xs[::2], xs[1::2], ys[::2], ys[1::2], labels, strict=False):
        corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)] if layer.kind == "boxes" else [(x0, y0), (x1, y1)]
        yield from ((x, y, label) for x, y in corners)
        yield None, None, ""


def _box_labels(data: ChartData, first: float, last: float, size: float) -> Iterator[dict[str, Any]]:
    """In the middle of each box: written out where it fits, and else shown under the pointer."""
    every_y = data.y_range or [y for layer in data.layers for y in layer.y]
    height = max(every_y, default=0) - min(every_y, default=0)
    for layer in data.layers:
        if layer.kind != "boxes" or not layer.labels:
            continue
        xs = [min(max(x, first), last) for x in layer.x]
        boxes = list(zip(xs[::2], xs[1::2], layer.y[::2], layer.y[1::2], layer.labels, strict=True))
        yield {
            "type": "scatter",
            "mode": "text",
            "x": [_short((x0 + x1) / 2 / size) for x0, x1, *_ in boxes],
            "y": [_short((y0 + y1) / 2) for _, _, y0, y1, _ in boxes],
            "yaxis": "y2" if layer.on_right else "y",
            "text": [
                _fitted(label, abs(x1 - x0) / (last - first or 1), abs(y1 - y0) / (height or 1))
                for x0, x1, y0, y1, label in boxes
            ],
            "textfont": {"size": 10},
            "hovertext": list(map(literal, layer.labels)),
            "hoverinfo": "text",
            "hoverlabel": {"bgcolor": GREY},
            "showlegend": False,
        }


def _fitted(label: str, width: float, height: float) -> str:
    """Broken into lines for a box that takes these shares of the chart, or "" if it does not fit."""
    letters = width * _LETTERS_ACROSS
    lines = textwrap.wrap(label, max(int(letters), 1), break_long_words=False)
    fits = len(lines) <= height * _LINES_DOWN and all(len(line) <= letters for line in lines)
    return "<br>".join(map(literal, lines)) if fits else ""


def _faded(colour: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*bytes.fromhex(colour[1:]), opacity)


def _short(value: float) -> float:
    """Enough digits for the last hours of a run of years."""
    return float(f"{value:.9g}")
