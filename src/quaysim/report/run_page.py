"""The report of one run."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from quaysim.formats.output import FilePath
from quaysim.kernel.units import DEFAULT_START
from quaysim.report.bottleneck import find_bottleneck
from quaysim.report.charts import histogram_chart, level_of, series_chart, spread_of
from quaysim.report.diagram import Caption, draw_for_a_page
from quaysim.report.findings import Findings, count_of_items, mean_of, total_time
from quaysim.report.folding import Box
from quaysim.report.kinds import ROOM_KINDS, SHARED_KINDS, WAITING_KINDS, is_unnamed
from quaysim.report.lanes import common_label, pooled
from quaysim.report.layout import Column, Grid, lay_out, notes
from quaysim.report.measures import has_only_totals
from quaysim.report.notebook import html_table
from quaysim.report.page import Panel, default_title, write_page
from quaysim.report.plotting import titled
from quaysim.report.rows import Row
from quaysim.report.text import count, number, percent, with_unit
from quaysim.report.time_spans import spelled_span
from quaysim.stats.description import Description
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures, Measure

_MOST_CHARTS = 6
_MOST_BARS = 12
_MOST_ROWS = 120
_MOST_CARDS = 24
_MOST_LISTED = 10


class Bar(NamedTuple):
    """One row of a chart of bars."""

    name: str
    remark: str
    estimate: Estimate
    is_bottleneck: bool = False


def write_run_report(
    about: Mapping[str, Any],
    figures: Mapping[str, Figures],
    description: Description,
    path: FilePath,
    title: str | None,
    overwrite: bool,
) -> None:
    """`about` is what `Result.to_dict` says of the run itself."""
    unit, every_part = about["time_unit"], list(figures.values())
    layout = lay_out(every_part, unit, fold=True)
    verdict = find_bottleneck([part for part in every_part if part.kind != "share"])
    rows = _distinct_rows(layout.parts.rows, figures)
    parts, own = [row.figures for row in rows], [row.figures for row in layout.own.rows]
    findings = Findings([part for part in parts if part.kind != "share"], own, unit, about["duration"])
    spreads = list(_spread_panels([*own, *_by_interest(parts)], unit))
    levels = list(_level_panels([*own, *_fullest(rows)], unit, about["warmup"]))
    bars = _bars(rows, verdict.part)
    stays = _stays(rows)
    bottleneck = verdict.part.path if verdict.part else ""
    cards = list(_measure_cards(every_part))
    grids = [grid for grid in (layout.parts, layout.own) if grid.rows]
    write_page(
        path,
        overwrite,
        "run.html",
        [*spreads[:1], *levels[:1]],
        [*figures, *(part.path for part in parts)],
        title=title or default_title(about["scenario"]),
        about=about,
        settings=_settings(about),
        tiles=findings.tiles(every_part),
        findings=findings.sentences(verdict, every_part),
        warnings=about["warnings"],
        diagram=draw_for_a_page(description, lambda box: _caption(box, figures, unit, bottleneck), bottleneck),
        bars=bars[:_MOST_BARS],
        more_bars=len(bars) - _MOST_BARS,
        stays=stays,
        longest=max((bar.estimate.high or bar.estimate.mean or 0 for bar in stays), default=0),
        spreads=spreads,
        levels=levels,
        tables=[html_table(_main_rows(grid)) for grid in grids],
        more_rows=sum(max(len(grid.rows) - _MOST_ROWS, 0) for grid in grids),
        notes=list(notes(*grids)),
        is_marked=layout.parts.marked is not None,
        cards=cards[:_MOST_CARDS],
        listings=[_listing(part) for part in every_part if any(part.table.values())][:_MOST_CHARTS],
        more_cards=len(cards) - _MOST_CARDS,
        percent=percent,
        number=number,
        spelled_span=spelled_span,
    )


def _distinct_rows(rows: Sequence[Row], figures: Mapping[str, Figures]) -> list[Row]:
    """Without the extra row of a busiest lane, and with each part under its own label."""
    in_sets = {lane.path for row in rows if len(row.stands_for) > 1 for lane in row.stands_for}
    return [
        row if len(row.stands_for) > 1 else row._replace(figures=figures[row.stands_for[0].path])
        for row in rows
        if len(row.stands_for) > 1 or row.stands_for[0].path not in in_sets
    ]


def _settings(about: Mapping[str, Any]) -> dict[str, str]:
    unit, start = about["time_unit"], datetime.fromisoformat(about["start"])
    settings = {
        "Scenario": about["scenario"],
        "Measured for": f"{about['duration']:,.10g} {unit}",
        "Warm-up": f"{about['warmup']:,.10g} {unit}" if about["warmup"] else "none",
        "Start": "" if start == DEFAULT_START else start.isoformat(" ", "minutes"),
        "Time unit": unit,
        "Seed": str(about["seed"]),
        "Replication": str(about["replication"] or ""),
    }
    return {name: value for name, value in settings.items() if value}


def _caption(box: Box, figures: Mapping[str, Figures], unit: str, bottleneck: str) -> Caption:
    lanes = [figures[path] for path in box.paths if path in figures]
    if not lanes:
        return Caption(box.kind)
    part = lanes[0] if len(lanes) == 1 else pooled(lanes)
    hides_it = not box.is_frame and any(bottleneck.startswith(f"{path}/") for path in box.paths)
    badge = "bottleneck" * (hides_it or bottleneck in box.paths)
    used, time = part.utilization.mean, part.time.mean
    if part.kind in WAITING_KINDS and time is not None:
        text = f"wait {number(time)} {unit}"
    elif used is not None:
        text = f"{percent(used)}% of {_size_of(part)}" if _size_of(part) else f"{percent(used)}% in use"
    elif part.value.mean is not None:
        text = f"mean {with_unit(number(part.value.mean), part.unit)}"
    elif time is not None:
        text = f"{number(time)} {unit}" + " from arrival" * (part.kind == "sink")
    else:
        text = count_of_items(part.entered) if part.entered else part.kind
    return Caption(text, used, badge)


def _size_of(part: Figures) -> str:
    if part.servers:
        size, noun = part.servers, "vehicle" if part.kind == "fleet" else "server"
    elif part.capacity:
        size, noun = part.capacity, "place" if part.kind in ROOM_KINDS else "unit"
    else:
        return ""
    return with_unit(count(size), part.unit or noun + "s" * (size != 1))


def _bars(rows: Sequence[Row], bottleneck: Figures | None) -> list[Bar]:
    bars = []
    for row in rows:
        part = row.figures
        if part.utilization.mean is not None and part.kind != "tokens":
            of = _size_of(part) and _size_of(part) + " each" * (len(row.stands_for) > 1)
            bars.append(Bar(part.path, of, part.utilization, any(lane is bottleneck for lane in row.stands_for)))
    return sorted(bars, key=lambda bar: (not bar.is_bottleneck, -(bar.estimate.mean or 0)))


def _stays(rows: Sequence[Row]) -> list[Bar]:
    """The steps that take the most time in all, in the model's order. A sink's or a group's time is that of several."""
    groups = {row.figures.group for row in rows}
    parts = [row.figures for row in rows if row.stands_for[0].path not in groups]
    steps = [part for part in parts if part.kind not in ("sink", "share", *SHARED_KINDS)]
    longest = {part.path for part in sorted(filter(total_time, steps), key=total_time)[-_MOST_BARS:]}
    return [
        Bar(part.path, "" if part.kind in part.path.lower() else part.kind, part.time)
        for part in steps
        if part.path in longest
    ]


def _by_interest(parts: Sequence[Figures]) -> list[Figures]:
    """Whole stays, then waits, then the rest. The time of a delay is what the model was given, so it comes last."""
    ranks = {"sink": 0, **dict.fromkeys(WAITING_KINDS, 1), "share": 3, "service": 4, "delay": 5}
    ranks |= dict.fromkeys(SHARED_KINDS, 6)
    return sorted(parts, key=lambda part: (is_unnamed(part.path), ranks.get(part.kind, 2), -total_time(part)))


def _fullest(rows: Sequence[Row]) -> list[Figures]:
    """Lanes have no series in common, so the fullest stands for its set."""

    def mean(part: Figures) -> float:
        return part.occupancy.mean or 0

    ranks = {"share": 1, "service": 1, "delay": 2, "tokens": 3}
    parts = [max(row.stands_for, key=mean) for row in rows]
    return sorted(parts, key=lambda part: (ranks.get(part.kind, 0), -mean(part)))


def _spread_panels(parts: Sequence[Figures], time_unit: str) -> Iterator[Panel]:
    varied = [(part, spread) for part in parts if (spread := spread_of(part, time_unit)) and spread.estimate.values[1:]]
    for part, (estimate, _, unit, _) in varied[:_MOST_CHARTS]:
        if chart := histogram_chart(part, time_unit):
            yield Panel(part.path, _in_words(estimate, unit), chart)


def _level_panels(parts: Sequence[Figures], time_unit: str, warmup: float) -> Iterator[Panel]:
    varied = [(part, level) for part in parts if (level := level_of(part)) and any(level.estimate.series)]
    for part, (estimate, _, unit, _) in varied[:_MOST_CHARTS]:
        if chart := series_chart(part, time_unit, warmup):
            title = f"{part.path} (the fullest lane)" if part.lane_set else part.path
            yield Panel(title, _in_words(estimate, unit), chart)


def _in_words(estimate: Estimate, unit: str) -> str:
    return f"{mean_of(estimate, unit)}; at most {with_unit(count(estimate.max), unit.removesuffix('items'))}"


def _main_rows(grid: Grid) -> Grid:
    """Of too many rows, those where most time is spent. They go by their paths, as their groups may be left out."""
    if len(grid.rows) <= _MOST_ROWS:
        return grid
    weights = [(row is grid.marked, total_time(row.figures)) for row in grid.rows]
    kept = sorted(sorted(range(len(weights)), key=weights.__getitem__, reverse=True)[:_MOST_ROWS])
    rows = {i: row._replace(label=row.figures.path, depth=0) if (row := grid.rows[i]).depth else row for i in kept}
    columns = [Column(column.topic, column.name, [column.cells[index] for index in kept]) for column in grid.columns]
    return Grid(list(rows.values()), columns, next((rows[i] for i in kept if grid.rows[i] is grid.marked), None))


def _measure_cards(parts: Sequence[Figures]) -> Iterator[tuple[str, dict[str, str]]]:
    """The further figures of each part, or the totals of each set of lanes."""
    sets: dict[tuple[bool, str], list[Figures]] = defaultdict(list)
    for part in parts:
        if part.measures:
            sets[bool(part.lane_set), part.lane_set or part.path].append(part)
    for lanes in sets.values():
        part = lanes[0]
        names = ("entered", "left", "lost") if has_only_totals(part) else ()
        measures = {name: Measure(getattr(part, name)) for name in names if getattr(part, name)} | dict(part.measures)
        if len(lanes) > 1:
            part = replace(part, label=f"{common_label([lane.label for lane in lanes])}, in all")
            measures = {name: _total(name, lanes) for name, measure in part.measures.items() if measure.is_total}
        known = {name: measure for name, measure in measures.items() if measure.value is not None}
        if known:
            yield part.path, {name.replace("_", " "): with_unit(count(m.value), m.unit) for name, m in known.items()}


def _listing(part: Figures) -> tuple[str, list[str], list[list[str]], int]:
    """The top of a part's own table, and how many rows are left. A column has the unit of the measure of its name."""
    units = {name: measure.unit for name, measure in part.measures.items()}
    headings = [titled(name.replace("_", " "), units.get(name, "")) for name in part.table]
    rows = list(islice(zip(*part.table.values(), strict=False), _MOST_LISTED))
    cells = [[cell if isinstance(cell, str) else count(cell) for cell in row] for row in rows]
    return part.path, headings, cells, max(map(len, part.table.values())) - len(rows)


def _total(name: str, lanes: Sequence[Figures]) -> Measure:
    values = [lane.measures.get(name, Measure(None)).value for lane in lanes]
    return lanes[0].measures[name]._replace(value=None if None in values else math.fsum(filter(None, values)))
