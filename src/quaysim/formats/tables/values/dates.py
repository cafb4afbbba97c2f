"""Reads a column of text as dates, in the spellings that people and their programs use."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from quaysim.formats.tables.cells import Cells
from quaysim.formats.tables.options import Spelling
from quaysim.formats.tables.values.date_formats import Dates, read_by_format
from quaysim.formats.tables.values.slots import without_slot_ends
from quaysim.kernel.time.units import unix_unit

if TYPE_CHECKING:
    import polars as pl

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: str(n) for n, name in enumerate(_MONTH_NAMES.split(), start=1) for end in (3, 4, 9)}
_MONTH = "|".join(_MONTHS)
_GAP = r"(?:st|nd|rd|th)?(?:[-/.,] ?| )"
_DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? )?"
    rf"(?<first>[0-9]{{4}}|[0-9]{{1,2}}|{_MONTH}){_GAP}(?<second>[0-9]{{1,2}}|{_MONTH}){_GAP}"
    r"(?<third>[0-9]{4}|[0-9]{1,2})"
    r"(?:(?:t|,? | at | - )(?<hour>[0-9]{2}[:.h]?|[0-9][:.h])(?<minute>[0-5][0-9])"
    r"(?:[:.]?(?<seconds>[0-5][0-9](?:[.,][0-9]+)?))? ?(?:(?<half>[ap])\.?m\.?)? ?"
    r"(?<zone>z|utc|gmt|(?:utc|gmt)?(?<sign>[+-])(?<zone_hours>[01]?[0-9])(?::?(?<zone_minutes>[0-5][0-9]))?)?)?$"
)
_COMPACT = r"^((?:19|20)[0-9]{2})(0[1-9]|1[0-2])([0-3][0-9])(?:[t ]?([0-9]{4}(?:[0-9]{2})?(?:z|[+-].+)?))?$"
_ISO = r"^[12][0-9]{3}-[0-9]{2}-[0-9]{2} (?:[01][0-9]|2[0-3]):[0-9]{2}:[0-5][0-9]$"
_DAY_AND_CLOCK = r"^[0-9]{1,4}[-/.][0-9A-Za-z]{1,3}[-/.][0-9]{1,4}[ T](?:[01][0-9]|2[0-3]):[0-5][0-9]"
_CLOCKS = {"%H:%M": (5, "$"), "%H:%M:%S": (8, ":[0-5][0-9]$")}


def read_dates(table: Cells, cells: pl.Series, spelling: Spelling) -> Dates | None:
    """The dates, null where a cell is not one, and their offsets. None if most cells are not dates."""
    if spelling.date_format is None and cells.str.contains(_ISO).all():
        return cells.str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", strict=False), None
    cells = without_slot_ends(table, cells, spelling.date_format)
    if spelling.date_format is not None:
        dates, offsets = read_by_format(table, cells, spelling.date_format, spelling.zone)
        if 2 * dates.count() >= cells.count():
            return dates, offsets
    for clock, (width, ending) in _CLOCKS.items():
        if cells.str.contains(_DAY_AND_CLOCK + ending).all():
            return _read_each_day_once(table, cells, spelling, clock, width)
    return _read_any_spelling(table, cells, spelling)


def _read_each_day_once(table: Cells, cells: pl.Series, spelling: Spelling, clock: str, width: int) -> Dates | None:
    """The full pattern is slow, and a long log has few days."""
    import polars as pl

    days = cells.str.head(-width - 1)
    is_first = days.is_first_distinct()
    distinct = days.filter(is_first)
    if (read := _read_any_spelling(table.where(is_first), distinct, spelling)) is None:
        return None
    midnights, _ = read
    since_midnight = cells.str.tail(width).str.to_time(clock).cast(pl.Duration("us"))
    return days.replace_strict(distinct, midnights, return_dtype=midnights.dtype) + since_midnight, None


def _read_any_spelling(table: Cells, cells: pl.Series, spelling: Spelling) -> Dates | None:
    import polars as pl

    # Spares most columns of names and numbers the full pattern.
    if (
        2 * cells.str.contains(r"[0-9][^0-9]+[0-9]{1,2}[^0-9]+[0-9]|[a-zA-Z]{3}.*[0-9]{2}|^[0-9]{8}").sum()
        < cells.count()
    ):
        return None
    tidy = cells.str.to_lowercase().str.replace_all(r"\s{2,}|[\s&&[^ ]]", " ")
    tidy = tidy.str.replace(_COMPACT, "$1-$2-$3 $4").str.strip_chars_end()
    if 2 * tidy.str.contains(_DATE).sum() < cells.count():
        return None
    parts = tidy.str.extract_groups(_DATE).struct.unnest()
    days = _days(table, cells.name, parts, spelling.day_first)
    if days is None:
        return None
    dates = (days + parts.select(_time_of_day()).to_series()).alias(cells.name)
    zoned, local = parts["zone"].is_not_null(), parts["zone"].is_null() & dates.is_not_null()
    if zoned.any() and local.any() and spelling.zone is None:
        fewer = min(zoned, local, key=lambda marked: marked.sum())
        fix = "Say which zone those without are in, as in zone='Europe/Madrid'."
        raise table.error(cells.name, fewer, "mixes times with and without a UTC offset", fix)
    return dates, parts.select(pl.when(zoned).then(_offset())).to_series() if zoned.any() else None


def looks_like_day_numbers(numbers: pl.Series) -> bool:
    """Whether the numbers all lie where a spreadsheet keeps the years 2000 to 2049."""
    return numbers.dtype.is_numeric() and numbers.is_between(36_526, 54_789).all()


def looks_like_unix_times(numbers: pl.Series) -> bool:
    least: Any = numbers.min()
    most: Any = numbers.max()
    return numbers.dtype.is_numeric() and unix_unit(least, most) is not None


def from_day_numbers(days: pl.Series, day_zero: datetime) -> pl.Series:
    """The dates, to the second, that a spreadsheet stores as days."""
    import polars as pl

    days_before_1970 = (datetime(1970, 1, 1) - day_zero) / timedelta(days=1)
    seconds = ((days.cast(pl.Float64) - days_before_1970) * 86_400).round()
    return (seconds * 1e6).cast(pl.Int64, strict=False).cast(pl.Datetime("us"))


def from_unix_times(table: Cells, numbers: pl.Series) -> Dates:
    """Their size tells seconds from milli-, micro- and nanoseconds, for all dates from 1973 to 5138."""
    import polars as pl

    size: Any = numbers.abs().median() or 0
    micros = next((unit for unit in (1e6, 1e3, 1.0) if size * unit < 1e17), 1e-3)
    exact = numbers // 1000 if micros < 1 else numbers.cast(pl.Float64) * micros
    if (strays := ~exact.is_between(1e14, 1e17)).any():
        fix = "Correct the file, or name in missing= what stands for no time."
        raise table.error(numbers.name, strays, "holds Unix times, with these exceptions", fix)
    dates = exact.round().cast(pl.Int64).cast(pl.Datetime("us"))
    return dates, dates - dates


def _days(table: Cells, column: str, parts: pl.DataFrame, day_first: bool | None) -> pl.Series | None:
    """Midnight of each date, in the one order of day, month and year that the column allows."""
    import polars as pl

    first, second, third = pl.col("first"), pl.col("second"), pl.col("third")

    def day(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
        number = year.cast(pl.Int32, strict=False)
        # Two-digit years turn over where strptime's do.
        century = pl.when(year.str.len_bytes() == 2).then(pl.when(number < 69).then(2000).otherwise(1900))
        full_year = pl.when(number >= 1000).then(number).otherwise(number + century)
        text = pl.concat_str(full_year, month.replace(_MONTHS), day, separator="-")
        return text.str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)

    dmy, mdy, ymd = day(third, second, first), day(third, first, second), day(first, second, third)
    evident = (
        pl.when(first.str.contains("^[0-9]{4}$")).then(ymd)
        .when(first.str.contains("^[a-z]")).then(mdy)
        .when(second.str.contains("^[a-z]")).then(dmy)
    )  # fmt: skip
    orders = {"dmy": dmy, "mdy": mdy, "ymd": ymd} if day_first is None else {"given": dmy if day_first else mdy}
    readings = parts.lazy().select(evident.otherwise(order).alias(name) for name, order in orders.items()).collect()
    best = max(readings, key=lambda days: days.count())
    has_full_years = any(parts[name].str.contains("[0-9]{4}").any() for name in ("first", "third"))
    if day_first is None and not has_full_years and 2 * best.count() < parts["first"].count():
        return None  # Codes such as the stowage position 45-67-89.
    fix = "Pass day_first=True or day_first=False, or a date_format= such as '%y-%m-%d %H:%M'."
    for other in readings:
        # A two-digit year is never taken to come first: one mistyped 31/04/21 would move a whole column.
        tied = other.count() == best.count() or best.name == "ymd"
        if tied and (differs := other.ne_missing(best)).any():
            raise table.error(column, differs, "has dates whose order of day, month and year is unclear", fix)
        if (stray := other.is_not_null() & best.is_null()).any() and other.name != "ymd":
            raise table.error(column, stray, "has both day-first and month-first dates", f"Correct the file. {fix}")
    return best


def _time_of_day() -> pl.Expr:
    """The time since midnight, null for a time that no clock shows."""
    import polars as pl

    half, hour = pl.col("half"), _number("hour")
    hours = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    seconds = 3600 * hours + 60 * _number("minute") + _number("seconds")
    return pl.when((seconds <= 24 * 3600) & (half.is_null() | (hour <= 12))).then(_duration(seconds))


def _offset() -> pl.Expr:
    import polars as pl

    sign = pl.when(sign="-").then(-1).otherwise(1)
    return _duration(sign * (3600 * _number("zone_hours") + 60 * _number("zone_minutes")))


def _number(part: str) -> pl.Expr:
    import polars as pl

    return pl.col(part).str.strip_chars_end(":.h").str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)


def _duration(seconds: pl.Expr) -> pl.Expr:
    import polars as pl

    return (seconds * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))
