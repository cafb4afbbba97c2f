"""Reads a column of text as dates, in the spellings that people and their programs use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from quaysim.kernel.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from quaysim.formats.tables.table import Table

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


def read_dates(table: Table, cells: pl.Series, day_first: bool | None, date_format: str | None) -> pl.Series | None:
    """The dates, null where a cell is not one and in UTC if they have offsets; None if most cells are not dates."""
    import polars as pl

    if date_format is not None:
        try:
            dates = cells.str.to_datetime(date_format, time_unit="us", strict=False)
        except pl.exceptions.PolarsError as error:
            raise InputError(f"date_format={date_format!r} cannot be used: {error}") from None
        if 2 * dates.count() >= cells.count():
            return dates
    if cells.str.contains(_ISO).all():
        return cells.str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", strict=False)
    for clock, (width, ending) in _CLOCKS.items():
        if cells.str.contains(_DAY_AND_CLOCK + ending).all():
            return _read_each_day_once(table, cells, day_first, clock, width)
    return _read_any_spelling(table, cells, day_first)


def _read_each_day_once(
    table: Table, cells: pl.Series, day_first: bool | None, clock: str, width: int
) -> pl.Series | None:
    """The full pattern is slow, and a long log has few days."""
    import polars as pl

    days = cells.str.head(-width - 1)
    is_first = days.is_first_distinct()
    distinct = days.filter(is_first)
    if (midnights := _read_any_spelling(table.where(is_first), distinct, day_first)) is None:
        return None
    since_midnight = cells.str.tail(width).str.to_time(clock).cast(pl.Duration("us"))
    return days.replace_strict(distinct, midnights, return_dtype=midnights.dtype) + since_midnight


def _read_any_spelling(table: Table, cells: pl.Series, day_first: bool | None) -> pl.Series | None:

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
    days = _days(table, cells.name, parts, day_first)
    if days is None:
        return None
    dates = (days + parts.select(_time_of_day()).to_series()).alias(cells.name)
    zoned, local = parts["zone"].is_not_null(), parts["zone"].is_null() & dates.is_not_null()
    if zoned.any() and local.any():
        fewer = min(zoned, local, key=lambda marked: marked.sum())
        raise table.error(cells.name, fewer, "mixes times with and without a UTC offset", "Write them all one way.")
    return dates.dt.replace_time_zone("UTC") if zoned.any() else dates


def looks_like_excel_days(numbers: pl.Series) -> bool:
    """Whether the numbers all lie where a spreadsheet keeps the years 2000 to 2049."""
    return numbers.dtype.is_numeric() and numbers.is_between(36_526, 54_789).all()


def from_excel_days(days: pl.Series) -> pl.Series:
    """The dates, to the second, that a spreadsheet stores as days since the end of 1899."""
    import polars as pl

    days_before_1970 = 25_569
    seconds = ((days.cast(pl.Float64) - days_before_1970) * 86_400).round()
    return (seconds * 1e6).cast(pl.Int64, strict=False).cast(pl.Datetime("us"))


def _days(table: Table, column: str, parts: pl.DataFrame, day_first: bool | None) -> pl.Series | None:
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
    """The time since midnight less the UTC offset, null for a time that no clock shows."""
    import polars as pl

    def number(part: str) -> pl.Expr:
        return pl.col(part).str.strip_chars_end(":.h").str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)

    half, hour = pl.col("half"), number("hour")
    hours = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    seconds = 3600 * hours + 60 * number("minute") + number("seconds")
    offset = (3600 * number("zone_hours") + 60 * number("zone_minutes")) * pl.when(sign="-").then(-1).otherwise(1)
    valid = (seconds <= 24 * 3600) & (half.is_null() | (hour <= 12))
    return pl.when(valid).then(((seconds - offset) * 1e6).round().cast(pl.Int64).cast(pl.Duration("us")))
