"""The figures so far, as the side panel lists them."""

from collections.abc import Callable, Iterator
from typing import Any

from quaysim.report.charts.part_charts import histogram_chart, number_inside, series_chart
from quaysim.report.charts.plotting import titled
from quaysim.report.text.lanes import fullest, pooled
from quaysim.report.text.measures import readable_measures, spelled_measure
from quaysim.report.text.nouns import server_noun
from quaysim.report.text.rows import part_rows
from quaysim.report.text.spelling import count, number, percent, printable, with_unit
from quaysim.simulation.result import Result
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import COUNTS, Figures

_MOST_ROWS = 200
_MOST_CAUSES = 5


def overview(result: Result) -> dict[str, Any]:
    rows = part_rows(list(result.nodes.values()), fold=True)
    return {
        "unit": result.time_unit,
        "hidden": max(len(rows) - _MOST_ROWS, 0),
        "warnings": list(result.warnings),
        "rows": [
            {
                "label": row.label,
                "depth": row.depth,
                "path": row.stands_for[0].path,
                "withLanes": len(row.stands_for) > 1,
                "entered": count(row.figures.entered or None),
                "time": number(row.figures.time.mean),
                "utilization": percent(row.figures.utilization.mean),
                "value": _value(row.figures),
            }
            for row in rows[:_MOST_ROWS]
        ],
    }


def details(result: Result, path: str, with_lanes: bool) -> dict[str, Any]:
    if path not in result.nodes:
        return {
            "label": printable(path),
            "about": "It reports no figures.",
            "totals": [],
            "estimates": [],
            "charts": [],
        }
    part = charted = result.nodes[path]
    about = "" if part.kind == part.label.lower() else part.kind
    if with_lanes and part.lane_set:
        lanes = [lane for lane in result.nodes.values() if lane.lane_set == part.lane_set]
        part, charted = pooled(lanes), fullest(lanes)
        about += f". Counts are totals, levels are per lane, and the series is of the fullest, {charted.label}."
    # A histogram of nothing but zeros says less than the table above it.
    histogram = histogram_chart(part, result.time_unit) if part.time.max != 0 else None
    charts = histogram, series_chart(charted, result.time_unit, result.warmup)
    return {
        "label": printable(part.label),
        "about": printable(about),
        "totals": list(_totals(part, result.time_unit)),
        "estimates": list(_estimates(part, result.time_unit)),
        "charts": list(filter(None, charts)),
    }


def _value(part: Figures) -> str:
    """For a part with neither times nor a utilization, its first figure of any other kind."""
    if part.time.mean is not None or part.utilization.mean is not None:
        return ""
    if part.value.mean is not None:
        return "mean " * bool(part.value.values) + printable(with_unit(count(part.value.mean), part.unit))
    for name, measure in readable_measures(part).items():
        return f"{name} " + spelled_measure(measure).replace(" ", "\N{NO-BREAK SPACE}", 1)
    return ""


def _totals(part: Figures, time_unit: str) -> Iterator[tuple[str, str]]:
    if part.entered or not (part.measures or part.value.mean is not None):
        yield from ((name, count(getattr(part, name))) for name in COUNTS)
    if part.servers is not None:
        yield f"{server_noun(part.traits)}s", count(part.servers)
    if part.capacity is not None:
        yield "capacity", printable(with_unit(count(part.capacity), part.unit))
    yield from ((name, spelled_measure(measure)) for name, measure in readable_measures(part).items())
    for cause, time in sorted(part.waited_for.items(), key=lambda pair: -pair[1])[:_MOST_CAUSES]:
        yield printable(f"waited for {cause}"), with_unit(number(time), time_unit)


def _estimates(part: Figures, time_unit: str) -> Iterator[list[str]]:
    """The name, the mean, its interval, p95 and the maximum of each."""
    inside = number_inside(part)
    listed: list[tuple[str, Estimate, Callable[[float | None], str]]] = [
        (titled("Value", part.unit), part.value, number),
        (titled("Time", time_unit), part.time, number),
        (titled("Blocked", time_unit), part.blocked if part.blocked.mean else Estimate(), number),
        (titled("Wait for it", time_unit), part.wait, number),
        (titled(inside.name, inside.unit.removesuffix("items")), part.occupancy, count),
        ("In use (%)", part.utilization, percent),
    ]
    for name, estimate, spell in listed:
        if estimate.mean is not None:
            interval = "" if estimate.low is None else f"{spell(estimate.low)} to {spell(estimate.high)}"
            yield [printable(name), spell(estimate.mean), interval, spell(estimate.quantile(0.95)), spell(estimate.max)]
