"""Finds the table in a CSV, Excel or Parquet file, and remembers where each row came from."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from quaysim.formats.reading import decode, read_file
from quaysim.formats.tables.delimited import SEPARATORS, split_cells
from quaysim.formats.tables.rows import fold
from quaysim.kernel.errors import InputError, listing, suggest

if TYPE_CHECKING:
    import polars as pl

_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|.+")
_DECIMAL_COMMA = r"^-?[0-9.]+,([0-9]{1,2}|[0-9]{4,})$"
_ROWS_SEARCHED_FOR_HEADER = 50
_MOST_CELLS_CITED = 5


@dataclass(frozen=True)
class Table:
    """Cells under their column names: text, unless the file stores their type."""

    source: str
    cells: pl.DataFrame
    lines: pl.Series
    line_word: str = "row"
    # False where the file gives reason to think that 1.234 may be over a thousand.
    point_is_decimal: bool = True

    def where(self, keep: pl.Series) -> Table:
        """The rows that `keep` marks."""
        return replace(self, cells=self.cells.filter(keep), lines=self.lines.filter(keep))

    def error(self, column: str, marked: pl.Series, problem: str, fix: str) -> InputError:
        """An error that cites the marked cells of a column by line and value."""
        cited = self.where(marked)
        cells = zip(cited.lines.head(_MOST_CELLS_CITED), cited.cells[column], strict=False)
        places = ", ".join(
            f"{self.line_word} {n} ({'empty' if cell is None else repr(str(cell))})" for n, cell in cells
        )
        if (hidden := len(cited.lines) - _MOST_CELLS_CITED) > 0:
            places += f" and {hidden:,} more"
        return InputError(f"{self.source}: column {column!r} {problem}: {places}. {fix}")


def read_table(
    path: Path, key: str, *, separator: str | None, encoding: str, sheet: str | None, decimal: str | None
) -> Table:
    """The table whose header has the column `key`, with cells trimmed and without empty rows."""
    import polars as pl

    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the path of a CSV, Excel or Parquet file.")
    content = read_file(path)
    if not content.strip():
        raise InputError(f"{path} is empty.")
    if path.suffix.lower() in _WORKBOOKS:
        table = _read_workbook(str(path), content, key, sheet, decimal or ".")
    elif path.suffix.lower() in {".parquet", ".pq"}:
        table = _read_parquet(str(path), content)
    else:
        table = _read_csv(str(path), decode(path, content, encoding), key, separator)
    cells = table.cells.with_columns(
        *map(_trimmed, table.cells.select(pl.col(pl.String))), pl.col(pl.Float64).fill_nan(None)
    )
    filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    if not filled.any():
        raise InputError(f"{table.source} has a header but no rows.")
    has_commas = any(column.str.contains(_DECIMAL_COMMA).any() for column in cells.select(pl.col(pl.String)))
    return replace(table, cells=cells, point_is_decimal=table.point_is_decimal and not has_commas).where(filled)


def _trimmed(cells: pl.Series) -> pl.Series:
    # Composing accents is slow, and most columns have none.
    if cells.str.len_bytes().sum() != cells.str.len_chars().sum():
        cells = cells.str.normalize("NFC")
    cells = cells.str.strip_chars()
    return blanked(cells, cells == "")


def blanked(cells: pl.Series, marked: pl.Series) -> pl.Series:
    """The cells, with the marked ones null."""
    return cells.set(marked, None) if marked.any() else cells


def _header_score(row: Sequence[str | None], key: str) -> tuple[bool, int]:
    """Ranks candidates for the header: it has the key, no dates, and more words than a title."""
    cells = [cell.strip() for cell in row if cell and cell.strip()]
    if any(re.fullmatch(r"\d+[-/.]\w+[-/.]\d+[\dTZ :.+-]*", cell) for cell in cells):
        return False, 0
    return fold(key) in map(fold, cells), sum(not cell[0].isdigit() for cell in cells)


def _find_header(rows: Sequence[Sequence[str | None]], key: str) -> tuple[tuple[bool, int], int]:
    """The best score among the rows, and the index of the first row that has it."""
    scores = [_header_score(row, key) for row in rows] or [(False, 0)]
    return max(scores), scores.index(max(scores))


def _with_header(source: str, header: Sequence[str | None], body: pl.DataFrame) -> pl.DataFrame:
    columns = {}
    for number, (title, cells) in enumerate(zip(header, body, strict=True), start=1):
        name = " ".join((title or "").split())
        if name in columns:
            raise InputError(f"{source} has two columns named {name!r}. Rename one of them.")
        if name or (cells.cast(str).str.strip_chars() != "").any():
            columns[name or f"column_{number}"] = cells
    if not columns:
        raise InputError(f"{source} is empty.")
    return type(body)(columns)


def _read_csv(source: str, text: str, key: str, separator: str | None) -> Table:
    if separator is not None and len(separator) != 1:
        raise InputError(f"separator= must be one character, not {separator!r}.")
    top = [line[0] for line in islice(_LINE.finditer(text), _ROWS_SEARCHED_FOR_HEADER)]
    # Line by line, so that a stray quote in a title cannot swallow the header.
    headers = {
        mark: _find_header(
            [next(csv.reader([line[:10_000]], delimiter=mark, skipinitialspace=True)) for line in top], key
        )
        for mark in separator or SEPARATORS
    }
    separator = max(headers, key=lambda mark: headers[mark][0])
    title_lines = headers[separator][1]
    grid, lines = split_cells(source, text[sum(map(len, top[:title_lines])) :], separator, title_lines + 1)
    cells = _with_header(source, grid.row(0) if grid.height else (), grid.slice(1))
    return Table(source, cells, lines.slice(1), "line", point_is_decimal=separator == ",")


def _read_workbook(source: str, content: bytes, key: str, sheet: str | None, decimal: str) -> Table:
    import fastexcel
    import polars as pl

    try:
        book = fastexcel.read_excel(content)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"{source} has no sheet {sheet!r}. {suggest(sheet, book.sheet_names)}")
        grids = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in (book.sheet_names if sheet is None else [sheet])
        }
        headers = {name: _find_header(grid.head(_ROWS_SEARCHED_FOR_HEADER).rows(), key) for name, grid in grids.items()}
        if len(with_key := [name for name, ((has_key, _), _) in headers.items() if has_key]) > 1:
            raise InputError(f"{source} has a column {key!r} on the sheets {listing(with_key)}. Choose with sheet=.")
        sheet = max(headers, key=lambda name: headers[name][0])
        grid, first = grids[sheet], headers[sheet][1] + 1
        if grid.is_empty():
            raise InputError(f"{source}, sheet {sheet!r} is empty.")
        stored = book.load_sheet(sheet, header_row=None, skip_rows=first, schema_sample_rows=None).to_polars()
        # Numbers convert to booleans and text does not, which tells them apart in a column of both.
        numeric = book.load_sheet(sheet, header_row=None, skip_rows=first, dtypes="boolean").to_polars()
    except fastexcel.FastExcelError as error:
        raise InputError(f"{source} cannot be read as a workbook: {str(error).splitlines()[0]}") from None
    # A workbook stores a bare time of day on its day zero, and every number as a float.
    body = grid.slice(first).with_columns(pl.all().str.strip_prefix("1899-12-31 "))
    for flags in numeric:
        cells = pl.col(flags.name)
        body = body.with_columns(pl.when(flags).then(cells.str.replace(".", decimal, literal=True)).otherwise(cells))
    for numbers in stored.select(pl.col(pl.Float64)):
        whole = numbers.cast(pl.Int64, strict=False)
        body = body.with_columns(whole if whole.eq_missing(numbers).all() else numbers)
    source = f"{source}, sheet {sheet!r}"
    return Table(source, _with_header(source, grid.row(first - 1), body), _count_from(first + 1, body))


def _read_parquet(source: str, content: bytes) -> Table:
    import polars as pl
    import polars.selectors as cs

    try:
        cells = pl.read_parquet(content)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{source} cannot be read as Parquet: {error}") from None
    cells = cells.with_columns(
        (cs.categorical() | cs.enum()).cast(pl.String),
        (cs.float() | cs.decimal()).cast(pl.Float64),
        cs.date().cast(pl.Datetime("us")),
        cs.datetime().dt.cast_time_unit("us"),
    )
    return Table(source, cells, _count_from(1, cells))


def _count_from(first: int, cells: pl.DataFrame) -> pl.Series:
    import polars as pl

    return pl.int_range(first, first + cells.height, eager=True)
