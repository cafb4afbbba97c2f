"""Tables as CSV, Parquet and Excel files."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from quaysim.experiment.store import write_whole
from quaysim.kernel.errors import InputError

if TYPE_CHECKING:
    import polars as pl

_SUFFIXES = (".csv", ".parquet", ".xlsx")
_ROWS_IN_A_SHEET = 1_048_575


def check_destination(file: Path, overwrite: bool) -> None:
    if file.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{file} must end in .csv, .parquet or .xlsx.")
    if os.path.lexists(file) and not overwrite:
        raise InputError(f"{file} exists already. Give another name, or ask to overwrite it.")
    if not os.access(file.parent, os.W_OK) or not file.parent.is_dir() or file.is_dir():
        raise InputError(f"{file} cannot be written. Name a file in a folder that exists and that you may write to.")


def export(file: Path, name: str, table: pl.DataFrame, more_sheets: Mapping[str, pl.DataFrame]) -> None:
    match file.suffix.lower():
        case ".csv":
            write_whole(file, _without_formulas(table).write_csv)
        case ".parquet":
            write_whole(file, table.write_parquet)
        case _:
            if table.height > _ROWS_IN_A_SHEET:
                raise InputError(f"{table.height:,} rows do not fit in an Excel sheet. Export to .parquet or .csv.")
            write_whole(file, partial(_write_workbook, {name: table, **more_sheets}))


def _without_formulas(table: pl.DataFrame) -> pl.DataFrame:
    """With an apostrophe before text that a spreadsheet would run as a formula."""
    import polars as pl

    return table.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+\-@])", "'${1}"))


def _write_workbook(sheets: Mapping[str, pl.DataFrame], stream: BinaryIO) -> None:
    from xlsxwriter import Workbook

    options = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True, "in_memory": True}
    with Workbook(stream, options) as book:
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            # Whatever the options say, write() takes "{=...}" for an array formula.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.write_row(0, 0, table.columns, book.add_format({"bold": True}))
            for number, row in enumerate(table.iter_rows(), 1):
                sheet.write_row(number, 0, row)
            sheet.freeze_panes(1, 0)
            sheet.autofit()
