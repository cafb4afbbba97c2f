"""A port's call log: typed rows in order of time."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import chain, repeat
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

from quaysim.formats.output import as_path
from quaysim.formats.tables.columns import Spelling, on_one_clock, read_column, read_strictly, with_combined
from quaysim.formats.tables.dates import looks_like_excel_days
from quaysim.formats.tables.rows import Row, find_column, fold
from quaysim.formats.tables.table import Table, read_table
from quaysim.kernel.checks import check_option
from quaysim.kernel.errors import InputError, listing

if TYPE_CHECKING:
    import polars as pl
    from numpy.typing import NDArray

_ROWS_PER_BATCH = 1024


class Log:
    """The rows of a log, as dicts in order of time. Made by `read_log`; it can be iterated many times."""

    def __init__(self, frame: pl.DataFrame, time: str, lines: NDArray[Any], skipped: tuple[int, ...]) -> None:
        self._frame = frame
        self._lines = lines
        self.time = time
        """The key under which each row holds its time."""
        self.skipped = skipped
        """The lines of the file that `skip_bad_times=True` left out."""

    def __len__(self) -> int:
        return self._frame.height

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return chain.from_iterable(map(_rows, self._frame.iter_slices(_ROWS_PER_BATCH)))

    def __repr__(self) -> str:
        return f"<Log of {len(self):,} rows by {self.time!r}, with columns {listing(self._frame.columns)}>"

    def filter(self, keep: Callable[[dict[str, Any]], object] | None = None, /, **equal_to: object) -> Log:
        """A new log of the rows whose columns equal the given values, and for which `keep(row)` is true."""
        import polars as pl

        log = self
        for name, value in equal_to.items():
            cells = log._column(name)
            _check_comparable(cells, value)
            log = log._where(pl.Series([cell == value for cell in _values(cells)], dtype=pl.Boolean))
        return log if keep is None else log._where(pl.Series([bool(keep(row)) for row in log], dtype=pl.Boolean))

    def unique(self, *key: str, keep: Literal["first", "last"] = "first") -> Log:
        """A new log with one row for each value of the `key` columns: the first in the file, or the last.

        Rows with an empty cell in their key all stay. With no key, rows that are equal in every column count as one.
        """
        import polars as pl

        check_option("keep", keep, ("first", "last"))
        keys = pl.DataFrame({name: self._column(name) for name in key}) if key else self._frame
        rows = pl.DataFrame({"key": keys.to_struct(), "line": self._lines})
        line = pl.col("line")
        is_kept = rows.select(line == (line.min() if keep == "first" else line.max()).over("key")).to_series()
        for cells in keys if key else ():
            is_kept |= cells.is_null()
        return self._where(is_kept)

    def _column(self, name: str) -> pl.Series:
        return self._frame[find_column(name, self._frame.columns, "The log")]

    def _where(self, keep: pl.Series) -> Log:
        return Log(self._frame.filter(keep), self.time, self._lines[keep.to_numpy()], self.skipped)

    def to_frame(self) -> pl.DataFrame:
        """The rows as a Polars frame."""
        return self._frame.clone()


def read_log(
    path: str | os.PathLike[str],
    time: str | Sequence[str] = "arrival",
    *,
    combine: Mapping[str, Sequence[str]] | None = None,
    skip_bad_times: bool = False,
    day_first: bool | None = None,
    date_format: str | None = None,
    excel_dates: str | Iterable[str] | None = None,
    decimal: Literal[".", ","] | None = None,
    text: str | Iterable[str] = (),
    missing: str | Iterable[str] = (),
    separator: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Log:
    """Read a CSV, Excel or Parquet file with one row per call.

    Dates become naive datetimes (in UTC if they have offsets), numbers int or float, and empty cells None.

    Args:
        path: The file. Its suffix tells a workbook or Parquet from delimited text.
        time: The column of dates or numbers that orders the rows; or a date's and a time's columns, which then
            make the column "arrival".
        combine: More columns to make from a date and a time, as in {"departure": ("ETD date", "ETD time")}.
        skip_bad_times: Leave out rows without a usable time, and list their lines in `Log.skipped`.
        day_first: Whether 01/02/2021 is in February. Needed only where a column does not show it.
        date_format: A strftime pattern for dates in a spelling that is not recognised.
        excel_dates: Columns in which dates are written as spreadsheet day numbers, such as 44197.5.
        decimal: The decimal mark. Needed only where a column does not show it.
        text: Columns to keep as text.
        missing: Cell contents that mean "no value", such as "TBA".
        separator: The character between cells, if not a comma, semicolon, tab or bar.
        encoding: The encoding of a text file.
        sheet: The workbook's sheet. Needed only where several have the time column.
    """
    import polars as pl

    if decimal not in (None, ".", ","):
        raise InputError(f"decimal= must be '.' or ',', not {decimal!r}.")
    if day_first not in (None, True, False):
        raise InputError(f"day_first= must be True or False, not {day_first!r}.")
    time, pairs = _time_and_pairs(time, combine)
    key = pairs[time][0] if time in pairs else time
    table = read_table(as_path(path), key, separator=separator, encoding=encoding, sheet=sheet, decimal=decimal)
    names = table.cells.columns
    text = {find_column(name, names, table.source) for name in _as_list(text)}
    day_numbers = [find_column(name, names, table.source) for name in _as_list(excel_dates or ())]
    spelling = Spelling(day_first, date_format, decimal, _as_list(missing), day_numbers)
    for name, pair in pairs.items():
        day, clock = (find_column(part, names, table.source) for part in pair)
        name = next((column for column in names if fold(column) == fold(name)), name)
        if name in names and name not in (day, clock):
            fix = f"Choose another name, as in time='start', combine={{'start': {(day, clock)!r}}}."
            raise InputError(f"{table.source} has a column {name!r} already. {fix}")
        table = with_combined(table, name, day, clock, spelling)
        text |= {clock} - {name}
    names = table.cells.columns
    time = find_column(time, names, table.source)
    if time in text:
        raise InputError(f"The time column {time!r} cannot be kept as text. Take it out of text=.")

    times = _read_times(table, time, spelling)
    timed = times.is_not_null()
    if excel_dates is None and looks_like_excel_days(times):
        fix = (
            f"If so, name all such columns, as in excel_dates=[{time!r}]. If they are plain times, pass excel_dates=[]."
        )
        raise table.error(time, timed, "may hold dates as spreadsheet day numbers", fix)
    if not timed.all() and not skip_bad_times:
        fix = "Correct the file, or pass skip_bad_times=True to leave such rows out."
        raise table.error(time, ~timed, "has no usable time", fix)

    # Skipped rows, such as a line of totals, have no say in the types of the other columns.
    kept = table.where(timed)
    columns = {time: times.filter(timed)} | {name: kept.cells[name].cast(pl.String) for name in text}
    frame = pl.DataFrame([columns[name] if name in columns else read_strictly(kept, name, spelling) for name in names])
    frame = on_one_clock(table.source, frame)
    _check_has_time_of_day(table.source, frame.drop(text), time)
    order = frame.select(pl.arg_sort_by(time, maintain_order=True)).to_series()
    return Log(frame[order], time, kept.lines.gather(order).to_numpy(), tuple(table.lines.filter(~timed)))


def _time_and_pairs(time: object, combine: object) -> tuple[str, dict[str, Any]]:
    """The time column's name, and the date's and the time's column for each one that is to be made."""
    if not isinstance(combine, Mapping | None):
        raise InputError(f"combine= must be a mapping such as {{'departure': ('date', 'time')}}, not {combine!r}.")
    pairs = dict(combine or {})
    if not isinstance(time, str):
        time, pairs = "arrival", pairs | {"arrival": time}
    for name, pair in pairs.items():
        is_pair = isinstance(pair, tuple | list) and len(pair) == 2
        if not (is_pair and all(isinstance(part, str) for part in (name, *pair))):
            raise InputError(f"{name!r} needs the columns of a date and a time, as in ('date', 'time'), not {pair!r}.")
    return time, pairs


def _check_has_time_of_day(source: str, frame: pl.DataFrame, time: str) -> None:
    """Refuses to put every row at midnight while the times stand in another column."""
    import polars as pl

    if frame[time].dtype == pl.Datetime and (frame[time] == frame[time].dt.truncate("1d")).all():
        for cells in frame.select(pl.col(pl.String, pl.Time).cast(pl.String)):
            if cells.count() and cells.str.contains(r"(?i)^[0-9]{1,2}:[0-9]{2}(:[0-9]{2})? ?([ap]m)?$").all():
                raise InputError(
                    f"{source}: column {time!r} has dates alone, and {cells.name!r} has times of day. If they belong "
                    f"together, pass time={(time, cells.name)!r}. If not, name such columns in text=."
                )


def _read_times(table: Table, time: str, spelling: Spelling) -> pl.Series:
    """The time column, null where a row has no usable time."""
    import polars as pl

    times, _ = read_column(table, time, spelling)
    if not times.count() or not (times.dtype.is_numeric() or times.dtype == pl.Datetime):
        fix = "Name another column with time=, or give the dates' spelling, as in date_format='%d.%m.%Y %H:%M'."
        raise table.error(time, pl.repeat(True, len(times), eager=True), "does not hold dates or numbers", fix)
    return times.set(times.is_infinite(), None) if times.dtype.is_float() else times


def _as_list(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


def _rows(batch: pl.DataFrame) -> Iterator[Row]:
    return map(Row, map(zip, repeat(batch.columns), zip(*map(_values, batch), strict=True)))


def _values(cells: pl.Series) -> list[Any]:
    # NumPy makes datetime objects faster than Polars does.
    return cells.to_numpy().tolist() if cells.dtype.to_python() is datetime else cells.to_list()


def _check_comparable(cells: pl.Series, value: object) -> None:
    """Refuses a value that no cell could equal, which would filter out every row without a word."""
    kind = cells.dtype.to_python()
    if value is not None and cells.count() and not isinstance(value, Real if cells.dtype.is_numeric() else kind):
        raise InputError(
            f"Column {cells.name!r} holds values such as {cells.drop_nulls()[0]!r}, so none can equal {value!r}. "
            f"Give one {kind.__name__}, or filter with a function of the row."
        )
