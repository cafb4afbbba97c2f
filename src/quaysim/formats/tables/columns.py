"""Gives each column of a table one type, and refuses the cells that do not fit it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from quaysim.formats.tables.dates import from_excel_days, read_dates
from quaysim.formats.tables.numerals import read_numbers
from quaysim.formats.tables.table import Table, blanked
from quaysim.kernel.errors import InputError

if TYPE_CHECKING:
    import polars as pl

# Only among dates and numbers: in a column of flags, NA is Namibia.
_NO_VALUE = r"(?i)^(?:na|#?n/a|nan|nat|null|none|\\n|-+|\u2013|\u2014)$"


@dataclass(frozen=True)
class Spelling:
    """What the user has said about how the file writes its values."""

    day_first: bool | None
    date_format: str | None
    decimal: str | None
    missing: Collection[str]
    excel_dates: Collection[str]


def read_column(table: Table, name: str, spelling: Spelling) -> tuple[pl.Series, pl.Series]:
    """The column as dates, numbers or text, and marks on the cells that are now null because they did not fit."""
    values, misfits = _read_as_written(table, name, spelling)
    if name in spelling.excel_dates and values.dtype.is_numeric():
        values = from_excel_days(values)
    return values, misfits


def _read_as_written(table: Table, name: str, spelling: Spelling) -> tuple[pl.Series, pl.Series]:
    import polars as pl

    cells = table.cells[name]
    if cells.dtype == pl.String:
        cells = blanked(cells, cells.is_in(list(spelling.missing)))
        filled = blanked(cells, cells.str.contains(_NO_VALUE))
        if filled.count():
            values = read_dates(table, filled, spelling.day_first, spelling.date_format)
            if values is None:
                values = read_numbers(table, filled, spelling.decimal)
            if values is not None:
                return values, filled.is_not_null() & values.is_null()
    return cells, pl.repeat(False, len(cells), eager=True)


def _without_blanks(cells: pl.Series, missing: Collection[str]) -> pl.Series:
    return blanked(cells, cells.is_in(list(missing)) | cells.str.contains(_NO_VALUE))


def with_combined(table: Table, name: str, day: str, clock: str, spelling: Spelling) -> Table:
    """The table with a column of text that joins a date and a time of day, and is empty where either is."""
    import polars as pl

    days, _ = read_column(table, day, spelling)
    if not days.count() or days.dtype != pl.Datetime:
        fix = f"Name the date's column first. If these are a spreadsheet's day numbers, pass excel_dates=[{day!r}]."
        raise table.error(day, pl.repeat(True, len(days), eager=True), "does not hold dates", fix)
    if (has_time := days != days.dt.truncate("1d")).any():
        raise table.error(day, has_time, "has times of day already", f"Use it alone, without {clock!r}.")
    written, clocks = (_without_blanks(table.cells[part].cast(pl.String), spelling.missing) for part in (day, clock))
    if clocks.count() and clocks.str.contains("^0[.,][0-9]+$").all():
        fix = "Format them as times, such as 18:05."
        raise table.error(clock, clocks.is_not_null(), "may hold times as fractions of a day", fix)
    joined = (days.dt.strftime("%Y-%m-%d").fill_null(written) + " " + clocks).alias(name)
    table = replace(table, cells=table.cells.with_columns(joined))
    if joined.count() and read_column(table, name, spelling)[0].dtype != pl.Datetime:
        raise table.error(name, joined.is_not_null(), "is not a date and a time", f"Write {clock!r} as in 18:05.")
    return table


def read_strictly(table: Table, name: str, spelling: Spelling) -> pl.Series:
    """The column as dates, numbers or text. A cell that does not fit the others is an error."""
    values, misfits = read_column(table, name, spelling)
    if misfits.any():
        kind = "numbers" if values.dtype.is_numeric() else "dates"
        cell = table.cells[name].filter(misfits)[0]
        fix = (
            f"Correct the file, pass missing=[{cell!r}] to read such cells as None, "
            f"or pass text=[{name!r}] to keep the column as text."
        )
        raise table.error(name, misfits, f"holds {kind}, with these exceptions", fix)
    return values


def on_one_clock(source: str, frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with naive dates. Refuses UTC beside local times, since their differences would be wrong."""
    import polars.selectors as cs

    zoned = cs.datetime(time_zone="*")
    if in_utc := frame.select(zoned).columns:
        for local in frame.select(cs.datetime(time_zone=None)):
            if (local != local.dt.truncate("1d")).any():
                raise InputError(
                    f"{source}: the times in column {in_utc[0]!r} have a UTC offset and those in {local.name!r} "
                    "do not, so they cannot be compared. Write both one way, or name the one you do not need in text=."
                )
    return frame.with_columns(zoned.dt.convert_time_zone("UTC").dt.replace_time_zone(None))
