"""Gives each column of a table one type, or else the reason why it cannot have one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import timedelta, tzinfo
from typing import TYPE_CHECKING

from quaysim.formats.tables.cells import Cells, blanked
from quaysim.formats.tables.options import Spelling
from quaysim.formats.tables.values.dates import from_day_numbers, from_unix_times, read_dates
from quaysim.formats.tables.values.numerals import read_numbers
from quaysim.kernel.errors import InputError
from quaysim.kernel.time.zones import as_zone

if TYPE_CHECKING:
    import polars as pl

# Only among dates and numbers: in a column of flags, NA is Namibia.
_NO_VALUE = r"(?i)^(?:na|n/a|nan|nat|null|none|\\n|-+|\u2013|\u2014)$"
# What spreadsheets write for a failed formula, in several languages.
_ERROR = r"^(?:#[¡¿]?[\p{Lu}/0.]{3,}[!?]|#(?i:N/[ADB]|NV|GETTING_DATA)|Err:[0-9]{3})$"


@dataclass(frozen=True)
class Column:
    # Dates are as a wall clock shows them.
    values: pl.Series
    # For dates, how far each is ahead of UTC, or null where the file does not say.
    offsets: pl.Series | None = None
    # The zone that these offsets come from, if it is known.
    zone: tzinfo | None = None
    # The error for whoever reads the column.
    problem: str = ""
    # Marks the times that the zone's clocks skipped or repeated.
    unclear: pl.Series | None = None

    @property
    def has_dates(self) -> bool:
        import polars as pl

        return self.values.dtype == pl.Datetime

    def take(self, rows: pl.Series) -> Column:
        """The rows at these positions."""
        offsets = None if self.offsets is None else self.offsets.gather(rows)
        unclear = None if self.unclear is None else self.unclear.gather(rows)
        return replace(self, values=self.values.gather(rows), offsets=offsets, unclear=unclear)

    def comparable(self) -> pl.Series:
        """The values, with dates in UTC where they have offsets."""
        return self.values if self.offsets is None else self.values - self.offsets.fill_null(timedelta())


def read_or_doubt(table: Cells, name: str, spelling: Spelling) -> Column:
    """The column as dates, numbers or text. If a cell does not fit the others, it stays text and has a problem."""
    try:
        column, misfits = read_column(table, name, spelling)
        if misfits.any():
            kind = "numbers" if column.values.dtype.is_numeric() else "dates" if column.has_dates else "durations"
            cell = table.frame[name].filter(misfits)[0]
            fix = (
                f"Correct the file, pass missing=[{cell!r}] to read such cells as None, "
                f"or pass text=[{name!r}] to keep the column as text."
            )
            raise table.error(name, misfits, f"holds {kind}, with these exceptions", fix)
    except InputError as error:
        return Column(table.frame[name], problem=str(error))
    return column


def read_column(table: Cells, name: str, spelling: Spelling) -> tuple[Column, pl.Series]:
    """The column, and marks on the cells that are now null because they did not fit."""
    import polars as pl

    if name in table.problems:
        raise InputError(table.problems[name])
    cells = table.frame[name]
    column, misfits = Column(cells), pl.repeat(False, len(cells), eager=True)
    if cells.dtype == pl.String:
        cells = _without_errors(cells, spelling)
        filled = blanked(cells, cells.str.contains(_NO_VALUE))
        if filled.count() and (typed := _from_text(table, filled, spelling)):
            column, misfits = typed, filled.is_not_null() & typed.values.is_null()
        else:
            column = Column(cells)
    elif isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone:
        wall = cells.dt.replace_time_zone(None)
        offsets = wall - cells.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        column = Column(wall, offsets, as_zone(cells.dtype.time_zone))
    if column.values.dtype.is_numeric():
        numbers = _without_marks(column.values, spelling)
        if name in (spelling.excel_dates or ()):
            return Column(from_day_numbers(numbers, table.day_zero)), misfits
        if name in (spelling.unix_times or ()):
            return Column(*from_unix_times(table, numbers)), misfits
        column = Column(numbers)
    return column, misfits


def _without_errors(cells: pl.Series, spelling: Spelling) -> pl.Series:
    return blanked(cells, cells.is_in(spelling.missing) | cells.str.contains(_ERROR))


def _without_marks(numbers: pl.Series, spelling: Spelling) -> pl.Series:
    """A gauge's -99 for no reading is also written as -99.000, or stored as a number."""
    import polars as pl

    marks = pl.Series(spelling.missing, dtype=pl.String).cast(pl.Float64, strict=False).drop_nulls()
    return blanked(numbers, numbers.cast(pl.Float64).is_in(marks.to_list())) if len(marks) else numbers


def _from_text(table: Cells, cells: pl.Series, spelling: Spelling) -> Column | None:
    """None if the cells are to stay text. What a workbook stores with a type is taken as it is."""
    import polars as pl

    stored = table.stored.get(cells.name)
    if stored is None:
        return _dates_or_numbers(table, cells, spelling)
    stored = pl.select(pl.when(cells.is_not_null()).then(stored)).to_series().alias(cells.name)
    typed_in = blanked(cells, stored.is_not_null())
    if stored.dtype.is_numeric():
        return _with_stored_numbers(table, typed_in, stored, spelling)
    if not typed_in.count():
        return Column(stored)
    if stored.dtype == pl.Duration:
        values = stored.fill_null(_durations(typed_in))
        return Column(values) if 2 * values.count() >= cells.count() else None
    dates, offsets = read_dates(table, typed_in, spelling) or read_dates(table, cells, spelling) or (None, None)
    return None if dates is None else Column(stored.fill_null(dates), offsets)


def _dates_or_numbers(table: Cells, cells: pl.Series, spelling: Spelling) -> Column | None:
    if dates := read_dates(table, cells, spelling):
        return Column(*dates)
    numbers = read_numbers(table, cells, spelling.decimal)
    return None if numbers is None else Column(numbers)


def _with_stored_numbers(table: Cells, typed_in: pl.Series, stored: pl.Series, spelling: Spelling) -> Column | None:
    import polars as pl

    whole = stored.cast(pl.Int64, strict=False)
    is_fraction = whole.ne_missing(stored)
    if not typed_in.count() and spelling.date_format is None:
        return Column(stored if is_fraction.any() else whole)
    # Stored numbers count towards the column's type, but must have no say in the decimal mark of its text.
    column = _dates_or_numbers(table, whole.cast(pl.String).set(is_fraction, "0").fill_null(typed_in), spelling)
    if column is None or column.has_dates or not is_fraction.any():
        return column
    return Column(stored.fill_null(column.values))


def _durations(cells: pl.Series) -> pl.Series:
    """Text such as "30:15" among a workbook's durations."""
    import polars as pl

    parts = cells.str.extract_groups(r"^([0-9]{1,6}):([0-5][0-9])(?::([0-5][0-9]))?$").struct.unnest().cast(pl.Int64)
    hours, minutes, seconds = parts
    return ((3600 * hours + 60 * minutes + seconds.fill_null(0)) * 10**6).cast(pl.Duration("us"))


def with_combined(table: Cells, name: str, day: str, clock: str, spelling: Spelling) -> Cells:
    """The table with a column of text that joins a date and a time of day, and is empty where either is."""
    import polars as pl

    days = read_column(table, day, spelling)[0].values
    if not days.count() or days.dtype != pl.Datetime:
        fix = f"Name the date's column first. If these are a spreadsheet's day numbers, pass excel_dates=[{day!r}]."
        raise table.error(day, None, "does not hold dates", fix)
    if (has_time := days != days.dt.truncate("1d")).any():
        raise table.error(day, has_time, "has times of day already", f"Use it alone, without {clock!r}.")
    written, clocks = (_without_errors(column_as_text(table.frame[part]), spelling) for part in (day, clock))
    written, clocks = (blanked(cells, cells.str.contains(_NO_VALUE)) for cells in (written, clocks))
    if clocks.count() and clocks.str.contains("^0[.,][0-9]+$").all():
        fix = "Format them as times, such as 18:05."
        raise table.error(clock, clocks.is_not_null(), "may hold times as fractions of a day", fix)
    joined = (days.dt.strftime("%Y-%m-%d").fill_null(written) + " " + clocks).alias(name)
    stored = {other: values for other, values in table.stored.items() if other != name}
    table = replace(table, frame=table.frame.with_columns(joined), stored=stored)
    if joined.count() and not read_column(table, name, spelling)[0].has_dates:
        raise table.error(name, joined.is_not_null(), "is not a date and a time", f"Write {clock!r} as in 18:05.")
    return table


def column_as_text(values: pl.Series) -> pl.Series:
    import polars as pl

    if values.dtype == pl.Duration or values.dtype.is_nested():  # Polars does not cast these
        return pl.Series(values.name, [None if value is None else str(value) for value in values.to_list()], pl.String)
    return values.cast(pl.String)
