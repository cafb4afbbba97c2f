"""Finds the table in a CSV, Excel or Parquet file."""

from __future__ import annotations

import csv
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from quaysim.formats.reading import decode, read_file
from quaysim.formats.tables.cells import Cells, blanked, under_header
from quaysim.formats.tables.options import FileLayout
from quaysim.formats.tables.sheets.delimited import SEPARATORS, split_cells
from quaysim.formats.tables.sheets.headers import ROWS_SEARCHED, find_header, header_score
from quaysim.formats.tables.sheets.parquet import read_parquet
from quaysim.formats.tables.sheets.workbooks import read_workbook
from quaysim.kernel.errors import InputError

if TYPE_CHECKING:
    import polars as pl

_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|.+")
_DECIMAL_COMMA = r"^-?[0-9.]+,([0-9]{1,2}|[0-9]{4,})$"


def read_cells(path: Path, key: str | None, layout: FileLayout) -> Cells:
    """The table, with cells trimmed and without empty rows. `key` is a column that its header is known to have."""
    import polars as pl

    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the path of a CSV, Excel or Parquet file.")
    content = read_file(path)
    if not content.strip():
        raise InputError(f"{path} is empty.")
    if path.suffix.lower() in _WORKBOOKS:
        cells = read_workbook(str(path), content, key, layout)
    elif path.suffix.lower() in {".parquet", ".pq"}:
        cells = read_parquet(str(path), content, layout)
    else:
        cells = _read_csv(str(path), decode(path, content, layout.encoding), key, layout)
    frame = cells.frame.with_columns(
        *map(_trimmed, cells.frame.select(pl.col(pl.String))), pl.col(pl.Float64).fill_nan(None)
    )
    filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    if not filled.any():
        raise InputError(f"{cells.source} has a header but no rows.")
    has_commas = any(column.str.contains(_DECIMAL_COMMA).any() for column in frame.select(pl.col(pl.String)))
    return replace(cells, frame=frame, point_is_decimal=cells.point_is_decimal and not has_commas).where(filled)


def _trimmed(cells: pl.Series) -> pl.Series:
    # Composing accents is slow, and most columns have none.
    if cells.str.len_bytes().sum() != cells.str.len_chars().sum():
        cells = cells.str.normalize("NFC")
    cells = cells.str.strip_chars()
    return blanked(cells, cells == "")


def _read_csv(source: str, text: str, key: str | None, layout: FileLayout) -> Cells:
    header = layout.header
    searched = min(header, len(text)) if isinstance(header, int) else ROWS_SEARCHED
    top = [line[0] for line in islice(_LINE.finditer(text), searched)]
    # Line by line, so that a stray quote in a title cannot swallow the header.
    rows = {
        mark: [next(csv.reader([line[:10_000]], delimiter=mark, skipinitialspace=True)) for line in top]
        for mark in layout.separator or SEPARATORS
    }

    def fit(mark: str) -> tuple[int, int]:
        if isinstance(header, list | tuple):
            return sum(len(row) == len(header) for row in rows[mark]), mark != ","
        return header_score(rows[mark][-1:] if header else rows[mark], key)

    separator = max(rows, key=fit)
    above = max(find_header(source, rows[separator], key, header), 0)
    grid, lines = split_cells(source, text[sum(map(len, top[:above])) :], separator, above + 1, layout.multiline)
    body = Cells(source, grid, lines, "line", point_is_decimal=separator == ",")
    if isinstance(header, list | tuple):
        return under_header(body, header)
    return under_header(replace(body, frame=grid.slice(1), lines=lines.slice(1)), grid.row(0) if grid.height else ())
