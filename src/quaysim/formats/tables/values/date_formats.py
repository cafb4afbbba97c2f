"""Reads dates by the user's `date_format`, with the meanings that `strptime` gives it."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import TYPE_CHECKING, TypeAlias

from quaysim.formats.tables.cells import Cells, blanked
from quaysim.kernel.errors import InputError
from quaysim.kernel.time.zones import with_fixed_offset

if TYPE_CHECKING:
    import polars as pl

# The dates as written, and how far each is ahead of UTC if any of them says.
Dates: TypeAlias = "tuple[pl.Series, pl.Series | None]"

_DIRECTIVE = re.compile(r"%[-_0:#.]*[369]?.")
# What strftime has, and strptime lacks.
_SPELLED_OUT = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M", "%D": "%m/%d/%y", "%e": "%d", "%.f": ".%f"}


def read_by_format(table: Cells, cells: pl.Series, pattern: str, zone: tzinfo | None) -> Dates:
    """The dates as written, null where a cell does not fit, and their offsets if they have any."""
    import polars as pl

    directives = _DIRECTIVE.findall(pattern)
    letters = {directive[-1] for directive in directives}
    # Polars is many times quicker, but drops offsets, takes %f as nanoseconds, and wants minutes after an hour.
    if not (letters & {"z", "Z"} or "%f" in directives or (letters & {"H", "I"} and "M" not in letters)):
        try:
            dates = cells.str.to_datetime(pattern, time_unit="us", strict=False)
        except pl.exceptions.PolarsError as error:
            raise InputError(f"date_format={pattern!r} cannot be used: {error}") from None
        return blanked(dates, dates.dt.year() < 1000), None
    pattern = _DIRECTIVE.sub(lambda found: _SPELLED_OUT.get(found[0], f"%{found[0][-1]}"), pattern)
    distinct = cells.drop_nulls().unique(maintain_order=True)
    parse = _with_zone_name if "Z" in letters else _plain
    # Most columns hold no dates at all, and trying each of their cells would be slow.
    is_likely = any(parse(cell, pattern, zone) for cell in distinct.head(100))
    parsed = [parse(cell, pattern, zone) if is_likely else None for cell in distinct]
    walls = pl.Series([date and date.replace(tzinfo=None) for date in parsed], dtype=pl.Datetime("us"))
    offsets = pl.Series([date and date.utcoffset() for date in parsed], dtype=pl.Duration("us"))
    dates = cells.replace_strict(distinct, walls, default=None, return_dtype=walls.dtype)
    if not letters & {"z", "Z"}:
        return dates, None
    offsets = cells.replace_strict(distinct, offsets, default=None, return_dtype=offsets.dtype)
    if (unknown := dates.is_not_null() & offsets.is_null()).any():
        fix = "Pass the zone whose names these are, as in zone='Europe/Madrid'."
        raise table.error(cells.name, unknown, f"has names that {zone or 'UTC'} does not go by at those times", fix)
    return dates, offsets


def _plain(cell: str, pattern: str, _: tzinfo | None = None) -> datetime | None:
    with suppress(ValueError, re.error):
        return datetime.strptime(cell, pattern)
    return None


def _with_zone_name(cell: str, pattern: str, zone: tzinfo | None) -> datetime | None:
    """A name such as CST stands for several offsets round the world, so it is looked up in the user's zone."""
    for name in reversed(re.findall(r"[A-Za-z]+", cell)):
        if date := _plain(cell, pattern.replace("%Z", name)):
            if date.tzinfo or name.upper() in ("UTC", "GMT", "Z"):
                return date.replace(tzinfo=date.tzinfo or UTC)
            readings = (date.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
            return next((with_fixed_offset(each) for each in readings if each.tzname() == name.upper()), date)
    return None
