"""A table from a file: typed rows, in which a doubtful cell is an error only for whoever reads it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import chain, repeat
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, Self

from quaysim.formats.tables.options import Reading
from quaysim.formats.tables.rows import CheckedRow, Row, Unreadable, find_column
from quaysim.formats.tables.values.clocks import as_datetimes, as_polars, in_one_zone
from quaysim.formats.tables.values.columns import Column, column_as_text
from quaysim.kernel.checks import check_option
from quaysim.kernel.errors import InputError, listing
from quaysim.kernel.time.zones import as_zone, in_zone, readings, what_happened

if TYPE_CHECKING:
    import polars as pl

_ROWS_PER_BATCH = 1024


@dataclass(frozen=True)
class Origin:
    """The file that a table came from."""

    source: str
    line_word: str
    ambiguous: Reading | None


class Table:
    """The rows of a file, as dicts. Made by `read_table`; it can be iterated many times."""

    def __init__(self, origin: Origin, columns: dict[str, Column], lines: pl.Series, zone: tzinfo | None) -> None:
        self._origin = origin
        self._columns = columns
        self._lines = lines
        self.zone = zone
        """The zone or the offset of its dates: UTC if they have several offsets, and None if they have none."""

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return chain.from_iterable(map(self._batch, range(0, len(self), _ROWS_PER_BATCH)))

    def __repr__(self) -> str:
        return f"<Table of {len(self):,} rows, with columns {listing(self._columns)}>"

    @property
    def column_names(self) -> list[str]:
        """The names, as the header spells them."""
        return list(self._columns)

    @property
    def lines(self) -> list[int]:
        """For each row, its line in the file or its row in the sheet."""
        return self._lines.to_list()

    def column(self, name: str) -> list[Any]:
        """The values of one column."""
        return self._values(self._readable(name), 0, len(self))

    def filter(self, keep: Callable[[dict[str, Any]], object] | None = None, /, **equal_to: object) -> Self:
        """A new table of the rows whose columns equal the given values, and for which `keep(row)` is true."""
        table = self
        for name, value in equal_to.items():
            cells = table.column(name)
            wanted = _comparable(self._name(name), cells, value, self.zone)
            table = table._where([cell == wanted for cell in cells])
        return table if keep is None else table._where([bool(keep(row)) for row in table])

    def unique(self, *key: str, keep: Literal["first", "last"] = "first") -> Self:
        """A new table with one row for each value of the `key` columns: the first in the file, or the last.

        Rows with an empty cell in their key all stay. With no key, rows that are equal in every column count as one.
        """
        import polars as pl

        check_option("keep", keep, ("first", "last"))
        names = [self._readable(name) for name in key] or self._columns
        keys = pl.DataFrame({name: self._columns[name].comparable() for name in names})
        rows = pl.DataFrame({"key": keys.to_struct(), "line": self._lines})
        line = pl.col("line")
        is_kept = rows.select(line == (line.min() if keep == "first" else line.max()).over("key")).to_series()
        for cells in keys if key else ():
            is_kept |= cells.is_null()
        return self._take(is_kept.arg_true())

    def in_zone(self, zone: str | tzinfo) -> Self:
        """A new table whose dates show the time in this zone. Dates without an offset are taken to be in it."""
        table = copy(self)
        table.zone = as_zone(zone)
        ambiguous = self._origin.ambiguous
        table._columns = {name: in_one_zone(column, table.zone, ambiguous) for name, column in self._columns.items()}
        return table

    def to_frame(self) -> pl.DataFrame:
        """The rows as a Polars frame. A column that cannot be read is given as text."""
        import polars as pl

        return pl.DataFrame(
            {
                name: _written(column) if _is_doubtful(column) else as_polars(column)
                for name, column in self._columns.items()
            }
        )

    def _name(self, name: str) -> str:
        return find_column(name, self._columns, f"The {type(self).__name__.lower()}")

    def _readable(self, name: str) -> str:
        """The column's own name, if each of its cells can be read."""
        name = self._name(name)
        column = self._columns[name]
        if column.problem:
            raise InputError(column.problem)
        if column.unclear is not None and column.unclear.any():
            raise InputError(self._why_unclear(name, column.unclear.arg_true()[0]))
        return name

    def _why_unclear(self, name: str, row: int) -> str:
        column, origin = self._columns[name], self._origin
        assert column.zone is not None
        time = column.values[row]
        earliest, latest = readings(time, column.zone)
        return (
            f"{origin.source}: column {name!r} has {time} on {origin.line_word} {self._lines[row]}, which"
            f" {what_happened(time, column.zone)}. To read it as {earliest}, pass ambiguous='earliest' with the file's"
            f" name, or ambiguous='latest' for {latest}."
        )

    def _batch(self, first: int) -> Iterator[Row]:
        kind = CheckedRow if any(map(_is_doubtful, self._columns.values())) else Row
        columns = [self._values(name, first, _ROWS_PER_BATCH) for name in self._columns]
        return map(kind, map(zip, repeat(list(self._columns)), zip(*columns, strict=True)))

    def _values(self, name: str, first: int, count: int) -> list[Any]:
        column = self._columns[name]
        cells = column.values.slice(first, count)
        if column.problem:
            return [Unreadable(column.problem)] * len(cells)
        if not column.has_dates:
            return cells.to_list()
        values: list[Any] = as_datetimes(cells, None if column.offsets is None else column.offsets.slice(first, count))
        for row in () if column.unclear is None else column.unclear.slice(first, count).arg_true():
            values[row] = Unreadable(self._why_unclear(name, first + row))
        return values

    def _where(self, keep: list[bool]) -> Self:
        import polars as pl

        return self._take(pl.Series(keep, dtype=pl.Boolean).arg_true())

    def _take(self, rows: pl.Series) -> Self:
        table = copy(self)
        table._columns = {name: column.take(rows) for name, column in self._columns.items()}
        table._lines = self._lines.gather(rows)
        return table


def _is_doubtful(column: Column) -> bool:
    return bool(column.problem) or (column.unclear is not None and column.unclear.any())


def _written(column: Column) -> pl.Series:
    """Dates keep their offsets, except where those are in doubt."""
    import polars as pl

    if not column.has_dates:
        return column_as_text(column.values)
    dates = as_datetimes(column.values, column.offsets if column.problem else None)
    return pl.Series([date and str(date) for date in dates], dtype=pl.String)


def _comparable(name: str, cells: list[Any], value: object, zone: tzinfo | None) -> object:
    """Refuses a value that no cell could equal, which would filter out every row without a word."""
    example = next((cell for cell in cells if cell is not None), None)
    if value is None or example is None:
        return value
    if not isinstance(value, Real if type(example) in (int, float) else type(example)):
        raise InputError(
            f"Column {name!r} holds values such as {example!r}, so none can equal {value!r}. "
            f"Give one {type(example).__name__}, or filter with a function of the row."
        )
    return in_zone(value, zone) if isinstance(value, datetime) else value
