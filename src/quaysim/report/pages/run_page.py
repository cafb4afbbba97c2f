"""The report of one run."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

from quaysim.formats.output import FilePath
from quaysim.kernel.time.units import DEFAULT_START
from quaysim.report.charts.gauges import MOST_BARS, caption, time_bars, utilization_bars
from quaysim.report.charts.plotting import titled
from quaysim.report.diagram.svg import draw_for_a_page
from quaysim.report.pages.additions import Additions
from quaysim.report.pages.assumptions import assumptions_of
from quaysim.report.pages.page import default_title, write_page
from quaysim.report.pages.run_panels import level_panels, own_panels, spread_panels, waiting_panels
from quaysim.report.site.still import still_of
from quaysim.report.tables.layout import PartGrid, TextColumn, lay_out, notes
from quaysim.report.tables.notebook import html_table
from quaysim.report.text.busiest import find_busiest
from quaysim.report.text.findings import Findings, summed_time
from quaysim.report.text.measures import listed_measures
from quaysim.report.text.rows import PartRow
from quaysim.report.text.settings import without_folders
from quaysim.report.text.spelling import count, number, percent
from quaysim.report.text.tiles import declared_tile
from quaysim.report.text.time_spans import spelled_span
from quaysim.report.text.wording import Wording
from quaysim.scene.description import Description
from quaysim.scene.site import SitePlan
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait
from quaysim.stats.warnings import ResultWarning

# The height in pixels that a narrow diagram may take, as the charts of bars fill the room beside it.
_BESIDE_BARS = 900
_MOST_LISTINGS = 6
_MOST_ROWS = 120
_MOST_CARDS = 24
_MOST_LISTED = 10


def write_run_report(
    about: Mapping[str, Any],
    warnings: Sequence[ResultWarning],
    figures: Mapping[str, Figures],
    description: Description,
    site: SitePlan,
    additions: Additions,
    path: FilePath,
    title: str | None,
    overwrite: bool,
) -> None:
    """`about` is what `Result.to_dict` says of the run itself."""
    unit, every_part = about["time_unit"], list(figures.values())
    wording = Wording(description, unit)
    layout = lay_out(every_part, unit, fold=True)
    busiest = find_busiest(every_part)
    rows = _distinct_rows(layout.parts.rows, figures)
    parts, own = [row.figures for row in rows], [row.figures for row in layout.own.rows]
    findings = Findings([part for part in parts if Trait.SUBSET not in part.traits], own, wording, about["duration"])
    spreads = spread_panels(own, parts, wording)
    levels = level_panels(own, rows, wording, about["warmup"])
    own_charts = [*additions.panels, *own_panels(every_part, unit)]
    waiting = waiting_panels(parts, every_part, wording)
    bars = utilization_bars(rows, busiest)
    focus = busiest.part.path if busiest.part else ""
    cards = listed_measures(every_part)
    grids = [grid for grid in (layout.parts, _for_a_client(layout.own)) if grid.rows]
    write_page(
        path,
        overwrite,
        "run.html",
        [*spreads[:1], *levels[:1], *own_charts[:1], *waiting[:1]],
        [*figures, *(part.path for part in parts)],
        title=title or default_title(about["scenario"]),
        about=about,
        assumptions=assumptions_of({"Value": about["parameters"]}, description.parameters),
        settings=_settings(about),
        tiles=[declared_tile(key.read(figures), unit) for key in description.key_figures] or findings.tiles(every_part),
        own_notes=additions.notes,
        own_charts=own_charts,
        findings=findings.sentences(busiest, every_part),
        warnings=[without_folders(warning, about["parameters"]) for warning in warnings],
        site=site and still_of(site, figures, about["warmup"] + about["duration"], unit),
        diagram=draw_for_a_page(description, lambda box: caption(box, figures, wording, busiest), focus, _BESIDE_BARS),
        bars=bars[:MOST_BARS],
        more_bars=len(bars) - MOST_BARS,
        stays=time_bars(rows, wording),
        waiting=waiting,
        spreads=spreads,
        levels=levels,
        tables=[html_table(_main_rows(grid)) for grid in grids],
        more_rows=sum(max(len(grid.rows) - _MOST_ROWS, 0) for grid in grids),
        notes=list(notes(*grids)),
        mark=busiest.badge if layout.parts.marked else "",
        cards=cards[:_MOST_CARDS],
        listings=[_listing(part) for part in every_part if any(part.table.values())][:_MOST_LISTINGS],
        more_cards=len(cards) - _MOST_CARDS,
        percent=percent,
        number=number,
        spelled_span=spelled_span,
    )


def _distinct_rows(rows: Sequence[PartRow], figures: Mapping[str, Figures]) -> list[PartRow]:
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


def _for_a_client(own: PartGrid) -> PartGrid:
    """To whoever reads a report, these figures are not their own."""
    return own._replace(columns=[column._replace(topic="Other figures") for column in own.columns])


def _main_rows(grid: PartGrid) -> PartGrid:
    """Of too many rows, those where most time is spent. They go by their paths, as their groups may be left out."""
    if len(grid.rows) <= _MOST_ROWS:
        return grid
    weights = [(place in grid.marked, summed_time(row.figures)) for place, row in enumerate(grid.rows)]
    kept = sorted(sorted(range(len(weights)), key=weights.__getitem__, reverse=True)[:_MOST_ROWS])
    rows = {i: row._replace(label=row.figures.path, depth=0) if (row := grid.rows[i]).depth else row for i in kept}
    columns = [
        TextColumn(column.topic, column.name, [column.cells[index] for index in kept]) for column in grid.columns
    ]
    return PartGrid(list(rows.values()), columns, [place for place, old in enumerate(kept) if old in grid.marked])


def _listing(part: Figures) -> tuple[str, list[str], list[list[str]], int]:
    """The top of a part's own table, and how many rows are left. A column has the unit of the measure of its name."""
    units = {name: measure.unit for name, measure in part.measures.items()}
    headings = [titled(name.replace("_", " "), units.get(name, "")) for name in part.table]
    rows = list(islice(zip(*part.table.values(), strict=False), _MOST_LISTED))
    cells = [[cell if isinstance(cell, str) else count(cell) for cell in row] for row in rows]
    return part.path, headings, cells, max(map(len, part.table.values())) - len(rows)
