"""The sheets that tell the reader of a workbook what its figures are of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from quaysim.stats.figures import COUNTS, ESTIMATES, TOTALS, Figures
from quaysim.stats.traits import Trait
from quaysim.version import __version__

if TYPE_CHECKING:
    import polars as pl

SHARE = "share, from 0 to 1"
_SETTINGS = ("scenario", "seed", "replication", "start", "warmup", "duration", "time_unit")


def run_sheets(about: Mapping[str, Any], figures: pl.DataFrame, parts: Iterable[Figures]) -> dict[str, pl.DataFrame]:
    """`about` is what `Result.to_dict` says of the run itself, and `figures` has a row for each of the parts."""
    settings = {name: about[name] for name in _SETTINGS} | {"quaysim": __version__}
    return {
        "figures": figures,
        "warnings": warnings_sheet(about),
        "parameters": sheet(("parameter", "value"), about["parameters"].items()),
        "run": sheet(("setting", "value"), settings.items()),
        "units": sheet(("column", "unit", "label"), _units(figures, parts, about["time_unit"])),
    }


def warnings_sheet(warnings: Mapping[str, Any]) -> pl.DataFrame:
    """For what `warnings_as_dict` gives."""
    both = zip(warnings["warnings"], warnings["warning_details"], strict=True)
    rows = ((text, details["category"], ", ".join(details["parts"])) for text, details in both)
    return sheet(("warning", "category", "parts"), rows)


def sheet(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> pl.DataFrame:
    """Each cell keeps its own type."""
    import polars as pl

    listed = list(rows)
    return pl.DataFrame([pl.Series(name, [row[at] for row in listed], pl.Object) for at, name in enumerate(headings)])


def _units(figures: pl.DataFrame, parts: Iterable[Figures], time_unit: str) -> Iterator[tuple[str, str, str | None]]:
    """A row for each column that has figures, or one for each part where their units differ."""
    by_column: dict[str, dict[str, str]] = {column: {} for column in figures.columns}
    for part, row in zip(parts, figures.iter_rows(named=True), strict=True):
        for column, value in row.items():
            if value is not None and (unit := _unit(part, column, time_unit)):
                by_column[column][part.path] = unit
    for column, units in by_column.items():
        if len(set(units.values())) == 1 and len(units) == figures[column].count():
            yield column, next(iter(units.values())), None
        else:
            yield from ((column, unit, label) for label, unit in units.items())


def _unit(part: Figures, column: str, time_unit: str) -> str:
    if column in part.measures:
        return part.measures[column].unit
    if column in (*TOTALS, "main_cause_time"):
        return time_unit
    if column in COUNTS:
        return "items"
    estimate = column.partition("_")[0]
    others = {
        "occupancy": (part.unit or "units") if Trait.LENDS in part.traits else "items",
        "utilization": SHARE,
        "value": part.unit,
    }
    return others.get(estimate, time_unit) if estimate in ESTIMATES else ""
