"""Reads a sheet of an Excel or OpenDocument workbook, and takes each cell by the type that it is stored as."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any

from quaysim.formats.tables.cells import Cells, blanked, count_from, under_header
from quaysim.formats.tables.options import FileLayout
from quaysim.formats.tables.sheets.headers import ROWS_SEARCHED, find_header, header_score
from quaysim.kernel.errors import InputError, listing, suggest

if TYPE_CHECKING:
    import polars as pl

# A workbook stores a time of day or a duration as a date just after its day zero.
_LONGEST_DURATION = timedelta(days=3653)
_DAY = timedelta(days=1)
_FROM_1904 = re.compile(rb"""date1904=["'](?:1|true)""")
_ERROR_VALUE = re.compile(rb"(<(?:\w+:)?v>)#[A-Z_]+[!?]")


def read_workbook(source: str, content: bytes, key: str | None, layout: FileLayout) -> Cells:
    import fastexcel

    try:
        try:
            cells = _read_sheet(source, fastexcel.read_excel(content), key, layout)
        except fastexcel.CalamineError as error:
            if "Unsupported cell error value" not in str(error):
                raise
            cells = _read_sheet(source, fastexcel.read_excel(_with_known_errors(content)), key, layout)
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise InputError(f"{source} cannot be read as a workbook: {str(error).splitlines()[0]}") from None
    return replace(cells, day_zero=datetime(1904, 1, 1)) if _counts_from_1904(content) else cells


def _read_sheet(source: str, book: Any, key: str | None, layout: FileLayout) -> Cells:
    if layout.sheet is not None and layout.sheet not in book.sheet_names:
        raise InputError(f"{source} has no sheet {layout.sheet!r}. {suggest(layout.sheet, book.sheet_names)}")
    names = book.sheet_names if layout.sheet is None else [layout.sheet]
    texts = {name: _load(book, name, dtypes="string") for name in names}
    sheet = _choose_sheet(source, texts, key)
    source, text = f"{source}, sheet {sheet!r}", texts[sheet]
    if text.is_empty():
        raise InputError(f"{source} is empty.")
    searched = min(layout.header, text.height) if isinstance(layout.header, int) else ROWS_SEARCHED
    first = find_header(source, text.head(searched).rows(), key, layout.header) + 1
    body = _typed(source, text, first, partial(_load, book, sheet))
    return under_header(body, layout.header if isinstance(layout.header, list | tuple) else text.row(first - 1))


def _load(book: Any, sheet: str, skip_rows: int = 0, **options: Any) -> Any:
    return book.load_sheet(sheet, header_row=None, skip_rows=skip_rows, **options).to_polars()


def _choose_sheet(source: str, texts: dict[str, pl.DataFrame], key: str | None) -> str:
    scores = {name: header_score(text.head(ROWS_SEARCHED).rows(), key) for name, text in texts.items()}
    if key is None:
        rivals, what = [name for name, text in texts.items() if text.height > 1], "tables"
    else:
        rivals, what = [name for name, (has_key, _) in scores.items() if has_key], f"a column {key!r}"
    if len(rivals) > 1:
        raise InputError(f"{source} has {what} on the sheets {listing(rivals)}. Choose with sheet=.")
    return max(rivals or scores, key=scores.__getitem__)


def _typed(source: str, text: pl.DataFrame, first: int, load: Callable[..., pl.DataFrame]) -> Cells:
    """fastexcel gives a column one type, and null for cells of another. So it is asked for one type after another."""
    import polars as pl

    views = [text, *(load(dtypes=kind) for kind in ("float", "boolean", "duration"))]
    columns, stored = [], {}
    for cells, floats, truths, serials in zip(*(view.slice(first) for view in views), strict=True):
        # The text "12" can be read as a float too. Only a stored number can also be read as a boolean.
        numbers = blanked(floats, truths.is_null() | cells.is_in(["true", "false"]).fill_null(False))
        is_short = (serials < _LONGEST_DURATION).fill_null(False)
        dates = blanked(cells, serials.is_null() | is_short).str.to_datetime("%F %T%.f", time_unit="us", strict=False)
        kinds = [numbers, dates]
        if is_short.any():
            spans = pl.select(pl.when(is_short).then(serials.dt.cast_time_unit("us"))).to_series()
            row = is_short.arg_max() or 0
            # OpenDocument has one type for times of day and durations, and such a cell has no text.
            is_elapsed = cells[row] is not None and _is_duration(load, cells.name, first + row)
            if is_elapsed or not spans.is_between(timedelta(), _DAY).all():
                kinds.append(spans)
            cells = _as_clock(spans).fill_null(cells).alias(cells.name)
        columns.append(cells)
        if (commonest := max(kinds, key=lambda values: values.count())).count():
            stored[cells.name] = commonest
    frame = pl.DataFrame(columns)
    return Cells(source, frame, count_from(first + 1, frame.height), stored=stored)


def _is_duration(load: Callable[..., pl.DataFrame], column: str, row: int) -> bool:
    """Whether a cell has a format such as [h]:mm, and not hh:mm."""
    return isinstance(load(skip_rows=row, n_rows=1, use_columns=lambda info: info.name == column).item(), timedelta)


def _as_clock(spans: pl.Series) -> pl.Series:
    """As in "06:30:00" or "30:15:00"."""
    import polars as pl

    seconds = (spans.dt.total_milliseconds().abs() / 1000).round().cast(pl.Int64)
    parts = (part.cast(pl.String).str.zfill(2) for part in (seconds // 3600, seconds // 60 % 60, seconds % 60))
    clock = pl.concat_str(map(pl.lit, parts), separator=":")
    return pl.select(pl.when(spans < timedelta()).then("-" + clock).otherwise(clock)).to_series()


def _counts_from_1904(content: bytes) -> bool:
    """fastexcel allows for this in dates, but does not tell, and a day number needs it too."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(io.BytesIO(content)) as parts:
        return bool(_FROM_1904.search(parts.read("xl/workbook.xml")))
    return False


def _with_known_errors(content: bytes) -> bytes:
    """fastexcel refuses a whole sheet for one of Excel's newer errors, so those become #N/A."""
    mended = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as parts, zipfile.ZipFile(mended, "w") as book:
        for name in parts.namelist():
            book.writestr(name, _ERROR_VALUE.sub(rb"\1#N/A", parts.read(name)))
    return mended.getvalue()
