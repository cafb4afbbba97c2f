"""What the summary of a run shows, whether as text or as HTML."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from quaysim.report.tables.margins import MARGIN, explanations, margins
from quaysim.report.text.busiest import find_busiest
from quaysim.report.text.measures import has_only_totals
from quaysim.report.text.rows import PartRow, part_rows
from quaysim.report.text.spelling import count, number, percent, printable
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait

MARK = "<<"
NOTHING = "Nothing was measured."
ITEMS, INSIDE, UTILIZATION = "Items", "Number inside", "Util. (%)"


class TextColumn(NamedTuple):
    topic: str
    name: str
    cells: list[str]


class PartGrid(NamedTuple):
    rows: list[PartRow]
    columns: list[TextColumn]
    marked: Sequence[int] = ()
    """The places of the rows that have the mark."""


class Summary(NamedTuple):
    parts: PartGrid
    own: PartGrid
    about_busiest: str


def lay_out(figures: Sequence[Figures], time_unit: str, fold: bool) -> Summary:
    """With `fold`, like lanes share a row, and parts that only pass items on have none."""
    parts = [part for part in figures if Trait.VALUE not in part.traits]
    groups = {part.group for part in parts if not has_only_totals(part)}
    rows = part_rows([part for part in parts if part.path in groups or not has_only_totals(part)], fold)
    busiest = find_busiest(parts)
    # A lane with a row of its own comes after the row of its set, and takes the mark.
    places = {part.path: place for place, row in enumerate(rows) for part in row.stands_for if busiest.marks(part)}
    marked = sorted(places.values())
    return Summary(
        PartGrid(rows, _part_columns([row.figures for row in rows], time_unit), marked),
        _own_grid([part for part in figures if Trait.VALUE in part.traits and not has_only_totals(part)]),
        f"{MARK} {busiest.text}" if marked else busiest.text,
    )


def notes(*grids: PartGrid) -> Iterator[str]:
    """What it takes to read these grids."""
    rows = [row for grid in grids for row in grid.rows]
    columns = [column for grid in grids for column in grid.columns]
    yield from explanations({cell for column in columns if column.name == MARGIN for cell in column.cells})
    if any(len(row.stands_for) > 1 for row in rows):
        yield "In a row of lanes, the items are totals and the number inside is per lane."
    sinks = [part for row in rows if Trait.ENDS in (part := row.figures).traits and part.time.mean is not None]
    if sinks:
        where = repr(sinks[0].label) if len(sinks) == 1 else "a sink"
        yield f"The time at {where} is the whole stay, from arrival."


def _part_columns(parts: Sequence[Figures], time_unit: str) -> list[TextColumn]:
    time = f"Time ({printable(time_unit)})"
    any_blocked = any(part.blocked.mean for part in parts)
    return _filled(
        TextColumn(ITEMS, "entered", [count(part.entered) for part in parts]),
        TextColumn(ITEMS, "left", [count(part.left) for part in parts]),
        TextColumn(ITEMS, "lost", [count(part.lost or None) for part in parts]),
        TextColumn(time, "mean", [number(part.time.mean) for part in parts]),
        TextColumn(time, MARGIN, margins([(part.time, part.occupancy) for part in parts], _rough)),
        TextColumn(time, "p95", [number(part.time.quantile(0.95)) for part in parts]),
        TextColumn(time, "max", [number(part.time.max) for part in parts]),
        TextColumn(time, "blocked", [number(part.blocked.mean) if any_blocked else "" for part in parts]),
        TextColumn(INSIDE, "mean", [number(part.occupancy.mean) for part in parts]),
        TextColumn(INSIDE, "max", [count(part.occupancy.max) for part in parts]),
        TextColumn(INSIDE, "limit", [count(part.servers or part.capacity) for part in parts]),
        TextColumn(UTILIZATION, "mean", [percent(part.utilization.mean) for part in parts]),
        TextColumn(UTILIZATION, MARGIN, margins([(part.utilization,) for part in parts], percent)),
    )


def _own_grid(parts: Sequence[Figures]) -> PartGrid:
    rows = [
        PartRow(printable(f"{part.path} ({part.unit})" if part.unit else part.path), 0, part, [part]) for part in parts
    ]
    values, topic = [part.value for part in parts], "Your own figures"
    return PartGrid(
        rows,
        _filled(
            TextColumn(topic, "value", [_total(value) for value in values]),
            TextColumn(topic, "mean", [number(None if _is_total(value) else value.mean) for value in values]),
            TextColumn(
                topic, MARGIN, margins([(Estimate() if _is_total(value) else value,) for value in values], _rough)
            ),
            TextColumn(topic, "min", [number(value.min) for value in values]),
            TextColumn(topic, "p95", [number(value.quantile(0.95)) for value in values]),
            TextColumn(topic, "max", [number(value.max) for value in values]),
        )
        or [TextColumn(topic, "value", [""] * len(rows))],
    )


def _is_total(value: Estimate) -> bool:
    """Whether it is one number for the run, and not a mean of observations."""
    return value.max is None


def _total(value: Estimate) -> str:
    if value.mean is None or not _is_total(value):
        return ""
    return count(value.mean) if abs(value.mean) < 1e15 else number(value.mean)


def _rough(value: float) -> str:
    return number(value, significant=2)


def _filled(*columns: TextColumn) -> list[TextColumn]:
    return [column for column in columns if any(column.cells)]
