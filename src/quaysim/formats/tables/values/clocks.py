"""Puts a table's columns of dates on one clock."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta, tzinfo
from typing import TYPE_CHECKING

from quaysim.formats.tables.options import Reading
from quaysim.formats.tables.values.columns import Column
from quaysim.kernel.errors import InputError
from quaysim.kernel.time.zones import UNKNOWN_ZONE, fixed_zone, is_fixed, readings

if TYPE_CHECKING:
    import polars as pl

_HOUR = timedelta(hours=1)


def in_one_zone(column: Column, zone: tzinfo, ambiguous: Reading | None) -> Column:
    """The dates as the zone's clocks show them. Those without an offset are taken to be what they show."""
    import polars as pl

    if not column.has_dates:
        return column
    wall, offsets, unclear = column.values, column.offsets, column.unclear
    if offsets is None or offsets.count() < wall.count():
        local = wall if offsets is None else pl.select(pl.when(offsets.is_null()).then(wall)).to_series()
        found, unclear = _offsets_at(local, zone, ambiguous)
        offsets = found if offsets is None else offsets.fill_null(found)
    utc = wall - offsets
    if is_fixed(zone):
        shown = utc + zone.utcoffset(None)
    else:
        shown = utc.dt.replace_time_zone("UTC").dt.convert_time_zone(str(zone)).dt.replace_time_zone(None)
    if unclear is not None:  # These keep what was written, for the error to cite.
        shown = wall.zip_with(unclear, shown)
    return Column(shown, shown - utc, zone, unclear=unclear)


def _offsets_at(wall: pl.Series, zone: tzinfo, ambiguous: Reading | None) -> tuple[pl.Series, pl.Series | None]:
    """The zone's offsets at these times, and marks on those that have two if the user has not chosen."""
    import polars as pl

    if is_fixed(zone):
        return wall - (wall - zone.utcoffset(None)), None
    try:
        local = wall.dt.replace_time_zone(str(zone), ambiguous="null", non_existent="null")
    except pl.exceptions.PolarsError:
        raise InputError(f"Polars does not know the zone {zone}. Give another with the same clocks.") from None
    offsets = wall - local.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    unclear = offsets.is_null() & wall.is_not_null()
    if not unclear.any():
        return offsets, None
    picked = [readings(time, zone)[ambiguous == "latest"].utcoffset() for time in wall.filter(unclear)]
    return offsets.scatter(unclear.arg_true(), pl.Series(picked, dtype=offsets.dtype)), None if ambiguous else unclear


def as_written(source: str, columns: Mapping[str, Column], time: str | None) -> tuple[dict[str, Column], tzinfo | None]:
    """For a file whose zone is not given: its columns, and the zone that the first with times of day has.

    A column cannot be read if it has offsets and that one has none, or the other way round.
    """
    dated = {name: column for name, column in columns.items() if column.has_dates and not column.problem}
    timed = [name for name, column in dated.items() if column.offsets is not None or _has_times_of_day(column)]
    leader = time if time in dated else next(iter(timed), None)
    if leader is None:
        return dict(columns), None
    zone = _zone_of(dated[leader])
    settled = dict(columns)
    for name, column in dated.items():
        if zone and name not in timed:
            settled[name] = in_one_zone(column, zone, None)
        elif (column.offsets is None) != (zone is None):
            with_offsets, without = (leader, name) if zone else (name, leader)
            problem = (
                f"{source}: the times in column {with_offsets!r} have a UTC offset and those in {without!r} do not, so"
                " they cannot be compared. Say which zone the latter are in, as in zone='Europe/Madrid'."
            )
            settled[name] = replace(column, problem=problem)
    return settled, zone


def _has_times_of_day(column: Column) -> bool:
    return (column.values != column.values.dt.truncate("1d")).any()


def _zone_of(column: Column) -> tzinfo | None:
    if column.zone or column.offsets is None:
        return column.zone
    offsets = column.offsets.drop_nulls().unique()
    return fixed_zone(offsets[0]) if len(offsets) == 1 else UNKNOWN_ZONE


def as_datetimes(wall: pl.Series, offsets: pl.Series | None) -> list[datetime | None]:
    # NumPy makes datetime objects faster than Polars does.
    dates: list[datetime | None] = wall.to_numpy().tolist()
    if offsets is None:
        return dates
    micros = offsets.to_physical()
    zones = {offset: fixed_zone(timedelta(microseconds=offset)) for offset in micros.drop_nulls().unique()}
    # Twice as quick as `replace`.
    return [
        date and datetime.combine(date, date.time(), zones.get(offset))
        for date, offset in zip(dates, micros.to_list(), strict=True)
    ]


def as_polars(column: Column) -> pl.Series:
    """A column of Polars has one zone, which must have a name. Where there is none, it is given in UTC."""
    if column.offsets is None:
        return column.values
    zone = _zone_of(column) or UTC
    name = str(zone)
    if is_fixed(zone):
        hours, rest = divmod(zone.utcoffset(None) or timedelta(), _HOUR)
        # The sign in these names is reversed: Etc/GMT-2 is two hours ahead of UTC.
        name = f"Etc/GMT{-hours:+}" if hours and -12 <= hours <= 14 and not rest else "UTC"
    return column.comparable().dt.replace_time_zone("UTC").dt.convert_time_zone(name)
