"""Tables written as CSV, Parquet or Excel, with users' text kept as text."""

from __future__ import annotations

import io
from collections.abc import Callable
from typing import TYPE_CHECKING

from quaysim.formats.output import FilePath, as_path, check_output, write_file
from quaysim.kernel.errors import InputError

if TYPE_CHECKING:
    import polars as pl

_FORMULA_STARTS = ("=", "+", "-", "@")
_MOST_EXCEL_ROWS = 2**20 - 1


def check_export(path: FilePath, overwrite: bool) -> None:
    if as_path(path).suffix.lower() not in _WRITERS:
        raise InputError(f"The name {path} must say which format to export to. End it in {', '.join(_WRITERS)}.")
    check_output(path, overwrite)


def export_table(table: pl.DataFrame, path: FilePath, overwrite: bool) -> None:
    """Write it in the format that the name ends in."""
    check_export(path, overwrite)
    content = io.BytesIO()
    _WRITERS[as_path(path).suffix.lower()](table, content)
    write_file(path, content.getvalue(), overwrite)


def not_a_formula(text: str) -> str:
    """A cell of a CSV file, with an apostrophe in front if a spreadsheet would run it."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _write_csv(table: pl.DataFrame, stream: io.BytesIO) -> None:
    import polars as pl

    guarded = table.with_columns(pl.col(pl.String).map_elements(not_a_formula, pl.String)).rename(not_a_formula)
    # Without the byte order mark, Excel does not read it as UTF-8.
    guarded.write_csv(stream, include_bom=True)


def _write_excel(table: pl.DataFrame, stream: io.BytesIO) -> None:
    from xlsxwriter import Workbook

    if table.height > _MOST_EXCEL_ROWS:
        raise InputError(f"Excel cannot hold {table.height:,} rows. Export them to .parquet or .csv.")
    options = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True, "in_memory": True}
    # Polars' own writer makes an Excel table, in which names must differ by more than case.
    with Workbook(stream, options) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, table.columns, workbook.add_format({"bold": True}))
        for number, row in enumerate(table.iter_rows(), 1):
            sheet.write_row(number, 0, row)
        sheet.freeze_panes(1, 1)
        sheet.autofit()


_WRITERS: dict[str, Callable[[pl.DataFrame, io.BytesIO], object]] = {
    ".csv": _write_csv,
    ".parquet": lambda table, stream: table.write_parquet(stream),
    ".xlsx": _write_excel,
}
