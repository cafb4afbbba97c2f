"""`read_table` and `read_log`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import tzinfo
from typing import Literal

from quaysim.formats.output import FilePath, as_path
from quaysim.formats.tables.cells import Cells
from quaysim.formats.tables.logs import Log
from quaysim.formats.tables.options import FileLayout, Names, Reading, Spelling, checked_pair, checked_spelling
from quaysim.formats.tables.rows import find_column, fold
from quaysim.formats.tables.sheets.files import read_cells
from quaysim.formats.tables.table import Origin, Table
from quaysim.formats.tables.values.clocks import as_written, in_one_zone
from quaysim.formats.tables.values.columns import Column, column_as_text, read_column, read_or_doubt, with_combined
from quaysim.formats.tables.values.dates import looks_like_day_numbers, looks_like_unix_times, read_dates
from quaysim.kernel.errors import InputError

_TIME_OF_DAY = r"(?i)^[0-9]{1,2}:[0-9]{2}(:[0-9]{2})? ?([ap]m)?( ?[-\u2013] ?[0-9]{1,2}:[0-9]{2})?$"


def read_table(
    path: FilePath,
    *,
    combine: Mapping[str, Sequence[str]] | None = None,
    zone: str | tzinfo | None = None,
    ambiguous: Reading | None = None,
    day_first: bool | None = None,
    date_format: str | None = None,
    excel_dates: Names | None = None,
    unix_times: Names | None = None,
    decimal: Literal[".", ","] | None = None,
    text: Names = (),
    missing: str | float | Iterable[str | float] = (),
    header: int | Sequence[str] | None = None,
    separator: str | None = None,
    multiline: bool | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Table:
    """Read a CSV, Excel, OpenDocument or Parquet file, with its rows in the file's order.

    Dates become datetimes, numbers int or float, and empty cells None. A column that could be read in two ways raises
    `InputError` when it is first used.

    Args:
        path: The file. Its suffix tells a workbook or Parquet from delimited text.
        combine: Columns to make from a date and a time, as in {"departure": ("ETD date", "ETD time")}.
        zone: What the times without an offset are in, such as "Europe/Madrid", "UTC" or "+01:00".
        ambiguous: Whether a time that the clocks skipped or repeated means the "earliest" or the "latest" moment.
        day_first: Whether 01/02/2021 is in February. Needed only where a column does not show it.
        date_format: A strptime pattern for dates in a spelling that is not recognised.
        excel_dates: Columns in which dates are written as spreadsheet day numbers, such as 44197.5.
        unix_times: Columns in which dates are written as the time since 1970, in seconds or a smaller unit.
        decimal: The decimal mark. Needed only where a column does not show it.
        text: Columns to keep as text.
        missing: Cell contents that mean "no value", such as "TBA" or -99.
        header: The header's line, where it is not found; or the columns' names, for a file that has none.
        separator: The character between cells, if not a comma, semicolon, tab or bar.
        multiline: Whether a quoted cell may run over lines that look like rows.
        encoding: The encoding of a text file.
        sheet: The workbook's sheet. Needed only where several could be meant.
    """
    spelling = checked_spelling(
        combine=combine, zone=zone, ambiguous=ambiguous, day_first=day_first, date_format=date_format,
        excel_dates=excel_dates, unix_times=unix_times, decimal=decimal, text=text, missing=missing,
    )  # fmt: skip
    key = next((day for day, _ in spelling.combine.values()), None)
    cells, spelling = _open(path, key, FileLayout(header, separator, multiline, encoding, sheet), spelling)
    columns, own_zone = _columns(cells, spelling, {})
    return Table(Origin(cells.source, cells.line_word, ambiguous), columns, cells.lines, own_zone)


def read_log(
    path: FilePath,
    time: str | Sequence[str] = "arrival",
    *,
    skip_bad_times: bool = False,
    combine: Mapping[str, Sequence[str]] | None = None,
    zone: str | tzinfo | None = None,
    ambiguous: Reading | None = None,
    day_first: bool | None = None,
    date_format: str | None = None,
    excel_dates: Names | None = None,
    unix_times: Names | None = None,
    decimal: Literal[".", ","] | None = None,
    text: Names = (),
    missing: str | float | Iterable[str | float] = (),
    header: int | Sequence[str] | None = None,
    separator: str | None = None,
    multiline: bool | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Log:
    """Read a file with one row per call, in order of time. The other arguments are those of `read_table`.

    Args:
        time: The column of dates or numbers that orders the rows; or a date's and a time's columns, which then
            make the column "arrival".
        skip_bad_times: Leave out rows without a usable time, and list their lines in `Log.skipped`.
    """
    spelling = checked_spelling(
        combine=combine, zone=zone, ambiguous=ambiguous, day_first=day_first, date_format=date_format,
        excel_dates=excel_dates, unix_times=unix_times, decimal=decimal, text=text, missing=missing,
    )  # fmt: skip
    if not isinstance(time, str):
        spelling.combine["arrival"], time = checked_pair("arrival", time), "arrival"
    key = spelling.combine[time][0] if time in spelling.combine else time
    cells, spelling = _open(path, key, FileLayout(header, separator, multiline, encoding, sheet), spelling)
    time = find_column(time, cells.frame.columns, cells.source)
    if time in spelling.text:
        raise InputError(f"The time column {time!r} cannot be kept as text. Take it out of text=.")
    times = _read_times(cells, time, spelling)
    timed = times.values.is_not_null()
    if times.values.dtype.is_float():
        timed &= times.values.is_finite()
    if not timed.all() and not skip_bad_times:
        fix = "Correct the file, or pass skip_bad_times=True to leave such rows out."
        raise cells.error(time, ~timed, "has no usable time", fix)
    # Skipped rows, such as a line of totals, have no say in the types of the other columns.
    kept = cells.where(timed)
    times = times if kept is cells else times.take(timed.arg_true())
    columns, own_zone = _columns(kept, spelling, {time: times})
    _check_has_time_of_day(cells.source, times, [columns[name] for name in columns if name not in spelling.text])
    origin = Origin(cells.source, cells.line_word, ambiguous)
    skipped = tuple(cells.lines.filter(~timed))
    return Log(origin, columns, kept.lines, own_zone, time, skipped, [time, *spelling.combine.get(time, ())])


def _open(path: FilePath, key: str | None, layout: FileLayout, spelling: Spelling) -> tuple[Cells, Spelling]:
    """The cells with the combined columns, and the spelling with each column named as the header has it."""
    cells = read_cells(as_path(path), key, layout)
    names = cells.frame.columns

    def own(given: Iterable[str]) -> list[str]:
        return [find_column(name, names, cells.source) for name in given]

    spelling = replace(
        spelling,
        text=own(spelling.text),
        excel_dates=spelling.excel_dates and own(spelling.excel_dates),
        unix_times=spelling.unix_times and own(spelling.unix_times),
    )
    for name, pair in spelling.combine.items():
        day, clock = own(pair)
        name = next((column for column in names if fold(column) == fold(name)), name)
        if name in names and name not in (day, clock):
            fix = f"Choose another name, as in time='start', combine={{'start': {(day, clock)!r}}}."
            raise InputError(f"{cells.source} has a column {name!r} already. {fix}")
        cells = with_combined(cells, name, day, clock, spelling)
        spelling.text.extend({clock} - {name})
    return cells, spelling


def _columns(cells: Cells, spelling: Spelling, time: dict[str, Column]) -> tuple[dict[str, Column], tzinfo | None]:
    """All columns, and the zone of their dates. `time` holds the time column, if there is one."""
    known = time | {
        name: Column(column_as_text(cells.frame[name]), problem=cells.problems.get(name, "")) for name in spelling.text
    }
    columns = {name: known.get(name) or read_or_doubt(cells, name, spelling) for name in cells.frame.columns}
    if spelling.zone is None:
        return as_written(cells.source, columns, next(iter(time), None))
    return {
        name: in_one_zone(column, spelling.zone, spelling.ambiguous) for name, column in columns.items()
    }, spelling.zone


def _read_times(cells: Cells, time: str, spelling: Spelling) -> Column:
    """The time column, null where a row has no usable time."""
    times, _ = read_column(cells, time, spelling)
    values = times.values
    if not values.count() or not (values.dtype.is_numeric() or times.has_dates):
        fix = "Name another column with time=, or give the dates' spelling, as in date_format='%d.%m.%Y %H:%M'."
        raise cells.error(time, None, "does not hold dates or numbers", fix)
    # A workbook stores 20210314 as a number.
    if (
        values.dtype.is_integer()
        and (values >= 19_000_101).all()
        and (dates := read_dates(cells, column_as_text(values), spelling))
    ):
        return Column(*dates)
    for option, what, is_like in (
        ("excel_dates", "spreadsheet day numbers", spelling.excel_dates is None and looks_like_day_numbers(values)),
        ("unix_times", "Unix times", spelling.unix_times is None and looks_like_unix_times(values)),
    ):
        if is_like:
            fix = f"If so, name all such columns, as in {option}=[{time!r}]. If they are plain times, pass {option}=[]."
            raise cells.error(time, values.is_not_null(), f"may hold dates as {what}", fix)
    return times


def _check_has_time_of_day(source: str, times: Column, others: list[Column]) -> None:
    """Refuses to put every row at midnight while the times stand in another column."""
    import polars as pl

    days = times.values
    if times.has_dates and (days == days.dt.truncate("1d")).all():
        for cells in (other.values.cast(pl.String) for other in others if other.values.dtype in (pl.String, pl.Time)):
            if cells.count() and cells.str.contains(_TIME_OF_DAY).all():
                raise InputError(
                    f"{source}: column {days.name!r} has dates alone, and {cells.name!r} has times of day. If they "
                    f"belong together, pass time={(days.name, cells.name)!r}. If not, name such columns in text=."
                )
