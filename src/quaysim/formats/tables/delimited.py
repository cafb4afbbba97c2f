"""Splits delimited text into cells."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from quaysim.kernel.errors import InputError

if TYPE_CHECKING:
    import polars as pl

SEPARATORS = ",;\t|"
_ROWS_PER_BATCH = 500


def split_cells(source: str, text: str, separator: str, first_line: int) -> tuple[pl.DataFrame, pl.Series]:
    """Rows of text as wide as the first, and the line on which each starts."""
    import polars as pl

    # Polars is many times quicker, but gives no line numbers and refuses a cell such as 40" reefer.
    if _has_one_plain_row_a_line(text, separator):
        with suppress(pl.exceptions.ComputeError):  # A row is too long. Below, it is named.
            grid = pl.read_csv(text.encode(), has_header=False, separator=separator, infer_schema=False)
            return grid, pl.int_range(first_line, first_line + grid.height, eager=True)
    lines: list[int] = []
    records = _records(source, io.StringIO(text, newline=""), separator, first_line - 1, lines)
    batches = []
    while batch := list(islice(records, _ROWS_PER_BATCH)):
        schema = dict.fromkeys(map(str, range(len(batch[0]))), pl.String)
        batches.append(pl.DataFrame(list(zip(*batch, strict=True)), schema=schema, orient="col"))
    return pl.concat(batches or [pl.DataFrame()], rechunk=True), pl.Series(lines, dtype=pl.Int64)


def _has_one_plain_row_a_line(text: str, separator: str) -> bool:
    import polars as pl

    if separator not in SEPARATORS or text[:1] in "\r\n\ufeff":
        return False
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"\r\n{separator}]*)'
    row = rf"{cell}(?:[{separator}]{cell})*"
    return bool(pl.Series([text]).str.contains(rf"\A(?:{row}\r?\n)*{row}\z").item())


def _records(source: str, stream: io.StringIO, separator: str, skipped: int, lines: list[int]) -> Iterator[list[str]]:
    """Records as wide as the first. The line on which each starts is added to `lines`."""
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
    line, width = skipped + 1, 0
    try:
        for record in reader:
            if not (width or record):
                line += 1
                continue
            if len(record) != width:
                width = width or len(record)
                if "".join(record[width:]).strip():
                    raise InputError(
                        f"{source}: line {line} has {len(record)} cells, but the header on line {lines[0]} has "
                        f"{width}. Put quotes around cells that hold {separator!r}, or pass the right separator=."
                    )
                record = (record + [""] * width)[:width]
            lines.append(line)
            yield record
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}: the row on line {line} is not valid CSV ({error}). Check its quotes.") from None
