"""The table in a Parquet file, with its types brought to the few that the other formats have."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from quaysim.formats.tables.cells import Cells, count_from, under_header
from quaysim.formats.tables.options import FileLayout
from quaysim.kernel.errors import InputError, ModelError
from quaysim.kernel.time.zones import as_zone

if TYPE_CHECKING:
    import polars as pl

_LENIENT = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR"


def read_parquet(source: str, content: bytes, layout: FileLayout) -> Cells:
    import polars as pl
    import polars.selectors as cs

    try:
        with _any_zone_allowed():
            frame = pl.read_parquet(content)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{source} cannot be read as Parquet: {error}") from None
    problems: dict[str, str] = {}
    zoned = frame.select(cs.datetime(time_zone="*"))
    frame = frame.with_columns(_with_a_usable_zone(source, times, problems) for times in zoned)
    foreign = {name: kind for name, kind in frame.schema.items() if isinstance(kind, pl.BaseExtension)}
    frame = frame.with_columns(frame[name].ext.storage() for name in foreign).with_columns(
        (cs.categorical() | cs.enum()).cast(pl.String),
        (cs.float() | cs.decimal()).cast(pl.Float64),
        cs.date().cast(pl.Datetime("us")),
        cs.datetime().dt.cast_time_unit("us"),
    )
    problems |= {
        name: f"{source}: column {name!r} has the type {kind.ext_name()}, which cannot be read. Save it as text."
        for name, kind in foreign.items()
    }
    if isinstance(layout.header, int):
        raise InputError(f"{source} is Parquet, which has no lines. Leave out header=.")
    cells = Cells(source, frame, count_from(1, frame.height), problems=problems)
    return under_header(cells, layout.header) if layout.header else cells


@contextmanager
def _any_zone_allowed() -> Iterator[None]:
    """Polars refuses a whole file for a zone such as +05:30, unless this variable is set."""
    before = os.environ.get(_LENIENT)
    os.environ[_LENIENT] = "1"
    try:
        yield
    finally:
        if before is None:
            del os.environ[_LENIENT]
        else:
            os.environ[_LENIENT] = before


def _with_a_usable_zone(source: str, times: pl.Series, problems: dict[str, str]) -> pl.Series:
    """Polars cannot compute with an offset that has no name, so such times become text, as in a CSV file."""
    import polars as pl

    kind = cast(pl.Datetime, times.dtype)
    name, utc = kind.time_zone or "", times.to_physical().cast(pl.Datetime(kind.time_unit))
    try:
        zone = as_zone(name)
    except ModelError:
        problems[times.name] = f"{source}: column {times.name!r} is in the unknown zone {name!r}. Save it in another."
        return utc.dt.to_string("%FT%T%.6fZ")
    return (utc + zone.utcoffset(None)).dt.to_string(f"%FT%T%.6f{name}") if name[0] in "+-" else times
