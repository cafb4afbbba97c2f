"""The rows and times of a user's table, which may be a log, a data frame or a list of mappings."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta, tzinfo
from typing import Any

from quaysim.kernel.checks import check_kind
from quaysim.kernel.errors import ModelError, suggest
from quaysim.kernel.time.units import as_date, as_quantity, to_micros
from quaysim.kernel.time.zones import UNKNOWN_ZONE, with_fixed_offset, zone_of


def checked_times(times: Iterable[Any]) -> list[Any]:
    """The times, as all dates or all durations. A date in a zone gets a fixed offset."""
    checked = [_checked_time(time, row) for row, time in enumerate(times, 1)]
    if 0 < sum(isinstance(time, datetime) for time in checked) < len(checked):
        row = next(row for row, time in enumerate(checked, 1) if not isinstance(time, datetime))
        raise ModelError(f"row {row} has {checked[row - 1]} as its time, but others have dates. Use one kind.")
    return checked


def _checked_time(time: Any, row: int) -> datetime | float | timedelta:
    try:
        if type(time) is float and time >= 0:
            return time
        if time is None or (isinstance(time, datetime) and time != time):
            raise ModelError("it is missing. Fill it in, or drop the row.")
        if date := as_date(time):
            return with_fixed_offset(date)
        to_micros(time, 1)
        return as_quantity(time)
    except ModelError as error:
        hint = ' Write dates as in "2021-03-01 06:00", or use qs.read_log.' if isinstance(time, str) else ""
        raise ModelError(f"row {row} has no usable time: {error}{hint}") from None


def zone_of_times(written: Iterable[Any], checked: list[Any], table: Any = None) -> tzinfo | None:
    """What the offsets of a table's times say. A table that was read from a file knows that itself."""
    if not any(getattr(time, "tzinfo", None) for time in checked):
        return None
    if isinstance(zone := getattr(table, "zone", None), tzinfo):
        return zone
    zone = zone_of(time if isinstance(time, datetime) else date for time, date in zip(written, checked, strict=True))
    return zone if all(time.tzinfo for time in checked) else UNKNOWN_ZONE


def check_one_clock(times: list[Any]) -> None:
    has_offset = [getattr(time, "tzinfo", None) is not None for time in times]
    if any(has_offset) and not all(has_offset):
        raise ModelError(
            f"row {has_offset.index(True) + 1} has an offset from UTC, but row {has_offset.index(False) + 1} has"
            " none, so they cannot be put in order. Give every time an offset, or none."
        )


def is_from_file(table: Any) -> bool:
    """Whether it comes from `read_table` or `read_log`."""
    return hasattr(table, "in_zone")


def own_time_column(table: Any) -> str | None:
    """The column by which the table is in order, if it comes from `read_log`."""
    column = getattr(table, "time", None)
    return column if isinstance(column, str) else None


def time_column(table: Any, given: str | None) -> str:
    if isinstance(table, str | bytes) or hasattr(table, "__fspath__"):
        raise ModelError(f"give rows, not the name of a file. Write qs.read_log({str(table)!r}, time=...).")
    if (column := given or own_time_column(table)) is None:
        raise ModelError("say which column holds the time, with time=.")
    check_kind("time", column, str, "the name of a column")
    return column


def columns_of(table: Any, *names: str) -> list[list[Any]]:
    """The values of some columns. The rows of a log are not kept, as they are large."""
    if is_from_file(table):
        return [table.column(name) for name in names]
    rows = rows_of(table)
    return [column_of(rows, name) for name in names]


def rows_of(log: Any) -> list[Any]:
    if hasattr(type(log), "columns"):
        import narwhals

        frame = narwhals.from_native(log)
        return list((frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame).iter_rows(named=True))
    if isinstance(log, Mapping) or not isinstance(log, Iterable):
        raise ModelError(f"the log must be a data frame, or a list with a mapping for each row, not {log!r:.200}.")
    return list(log)


def column_of(rows: Iterable[Any], name: str) -> list[Any]:
    values = []
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            raise ModelError(f"row {number} of the log is {row!r:.200}, but each row must be a mapping.")
        if name not in row:
            raise ModelError(f"row {number} of the log has no column {name!r}. {suggest(name, map(str, row))}")
        values.append(row[name])
    return values
