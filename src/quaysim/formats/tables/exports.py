"""Tables written as CSV, Parquet or Excel, with users' text kept as text."""

from __future__ import annotations

import io
from collections.abc import Mapping
from typing import TYPE_CHECKING

from quaysim.formats.output import FilePath, as_path, check_output, write_file
from quaysim.kernel.errors import InputError

if TYPE_CHECKING:
    import polars as pl

_SUFFIXES = (".csv", ".parquet", ".xlsx")
_FORMULA_STARTS = ("=", "+", "-", "@")
_MOST_EXCEL_ROWS = 2**20 - 1
_MOST_EXCEL_COLUMNS = 2**14
_WIDEST_COLUMN = 900  # pixels
_LONGEST_EXCEL_TEXT = 32_767
# Excel keeps 15 digits of a number.
_LARGEST_EXCEL_INTEGER = 10**15


def check_export(path: FilePath, overwrite: bool) -> None:
    if as_path(path).suffix.lower() not in _SUFFIXES:
        raise InputError(f"The name {path} must say which format to export to. End it in .csv, .parquet or .xlsx.")
    check_output(path, overwrite)


def export_tables(tables: Mapping[str, pl.DataFrame], path: FilePath, overwrite: bool) -> None:
    """Write the format that the name ends in. Excel gets a sheet for each table, and the others only the first."""
    check_export(path, overwrite)
    first, content = next(iter(tables.values())), io.BytesIO()
    match as_path(path).suffix.lower():
        case ".csv":
            _write_csv(first, content)
        case ".parquet":
            first.write_parquet(content)
        case _:
            _write_excel(tables, content)
    write_file(path, content.getvalue(), overwrite)


def not_a_formula(text: str) -> str:
    """A cell of a CSV file, with an apostrophe in front if a spreadsheet would run it."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _write_csv(table: pl.DataFrame, stream: io.BytesIO) -> None:
    import polars as pl

    guarded = table.with_columns(pl.col(pl.String).map_elements(not_a_formula, pl.String)).rename(not_a_formula)
    # Without the byte order mark, Excel does not read it as UTF-8.
    guarded.write_csv(stream, include_bom=True)


def _write_excel(tables: Mapping[str, pl.DataFrame], stream: io.BytesIO) -> None:
    from xlsxwriter import Workbook

    if (rows := max(table.height for table in tables.values())) > _MOST_EXCEL_ROWS:
        raise InputError(f"An Excel sheet cannot hold {rows:,} rows. Export them to .parquet or .csv.")
    if (columns := max(table.width for table in tables.values())) > _MOST_EXCEL_COLUMNS:
        raise InputError(f"An Excel sheet cannot hold {columns:,} columns. Export them to .parquet or .csv.")
    # Polars' own writer makes Excel tables, in which names must differ by more than case.
    with Workbook(stream, {"nan_inf_to_errors": True, "in_memory": True}) as workbook:
        for name, table in tables.items():
            sheet = workbook.add_worksheet(name)
            # Left to itself, it makes formulas and links of some texts.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.write_row(0, 0, list(map(_for_a_cell, table.columns)), workbook.add_format({"bold": True}))
            for number, row in enumerate(table.iter_rows(), 1):
                sheet.write_row(number, 0, list(map(_for_a_cell, row)))
            sheet.freeze_panes(1, 0)
            sheet.autofit(_WIDEST_COLUMN)


def _for_a_cell(value: object) -> object:
    """XlsxWriter drops the rest of a row at a value that does not fit."""
    if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < _LARGEST_EXCEL_INTEGER):
        return value
    text = str(value)
    if len(text) <= _LONGEST_EXCEL_TEXT:
        return text
    mark = f"... (cut from {len(text):,} characters)"
    return text[: _LONGEST_EXCEL_TEXT - len(mark)] + mark
