"""Splits delimited text into cells."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias

from quaysim.kernel.errors import InputError

if TYPE_CHECKING:
    import polars as pl

SEPARATORS = ",;\t|"
_ROWS_PER_BATCH = 500
# For each record, the line on which it starts, and its cells.
_Records: TypeAlias = Iterator[tuple[int, list[str]]]


def split_cells(
    source: str, text: str, separator: str, first_line: int, multiline: bool | None = None
) -> tuple[pl.DataFrame, pl.Series]:
    """Rows of text as wide as the first, and the line on which each starts."""
    import polars as pl

    # Polars is many times quicker, but gives no line numbers and refuses a cell such as 40" reefer.
    if _has_one_plain_row_a_line(text, separator):
        with suppress(pl.exceptions.ComputeError):  # A row is too long. Below, it is named.
            grid = pl.read_csv(text.encode(), has_header=False, separator=separator, infer_schema=False)
            return grid, pl.int_range(first_line, first_line + grid.height, eager=True)
    lines: list[int] = []
    physical = io.StringIO(text, newline="").readlines()
    split = _line_by_line if multiline is False else partial(_split, check_quotes=multiline is None)
    records = _as_wide_as_the_first(source, split(source, physical, separator, first_line), separator, lines)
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


def _as_wide_as_the_first(source: str, records: _Records, separator: str, lines: list[int]) -> Iterator[list[str]]:
    """The line on which each record starts is added to `lines`."""
    width = 0
    for line, record in records:
        if not (width or record):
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


def _split(source: str, lines: list[str], separator: str, first_line: int, check_quotes: bool) -> _Records:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start, width = 0, 0
    try:
        for record in reader:
            width = width or len(record)
            end = reader.line_num
            if end > start + 1 and check_quotes and _look_like_rows(lines[start:end], separator, len(record), width):
                raise InputError(
                    f"{source}: a quote on line {first_line + start} is closed only on line {first_line + end - 1}, but"
                    " the lines between look like rows. If each line is a row, pass multiline=False. If they are one"
                    " cell, pass multiline=True."
                )
            yield first_line + start, record
            start = end
    except csv.Error as error:
        raise InputError(
            f"{source}: the row on line {first_line + start} is not valid CSV ({error}). Check its quotes or, if each"
            " line is a row, pass multiline=False."
        ) from None


def _look_like_rows(lines: list[str], separator: str, cells: int, width: int) -> bool:
    """Whether the later lines of a record are rows that a stray quote has swallowed, and not lines of a note."""
    first, *later = ([re.sub(r"[0-9]+", "0", cell.strip()) for cell in line.split(separator)] for line in lines)
    # A cell's shape has 0 for each number, so "2021-03-14 10:00" has the shape "0-0-0 0:0".
    shapes = {(place, shape) for place, shape in enumerate(first) if "0" in shape and '"' not in shape}
    if not any("0" in cell for row in (first, *later) for cell in row):
        return all(len(row) == width for row in (first, *later) if row != [""])
    alike = sum(len(row) >= max(min(width, len(first)), 2) and bool(shapes & set(enumerate(row))) for row in later)
    # A single line that looks like a row may just be the cells that follow a note with a line break.
    return alike > 1 or (alike == 1 and (len(first) >= width or cells != width))


def _line_by_line(source: str, lines: list[str], separator: str, first_line: int) -> _Records:
    """A quote that its line does not close is text."""
    for number, line in enumerate(lines, first_line):
        try:
            yield number, next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            yield number, line.rstrip("\r\n").split(separator)
