"""Time zones: from what a wall clock shows to the moment that it means, and back. The rules are `zoneinfo`'s."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import MAXYEAR, UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from itertools import islice
from typing import Final
from zoneinfo import ZoneInfo, available_timezones

from quaysim.kernel.errors import ModelError, suggest
from quaysim.kernel.time.units import DEFAULT_START, MICROSECOND

UNKNOWN_ZONE: Final = timezone(timedelta(), "UTC")
"""UTC, in place of a zone that is not known, such as that of dates with several offsets. Test for it with `is`."""

_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])([01]?[0-9])(?::?([0-5][0-9]))?", re.IGNORECASE)
_NAMES_OF_UTC = {"UTC", "UCT", "GMT", "GMT0", "GMT+0", "GMT-0", "Z", "ZULU", "UNIVERSAL", "GREENWICH"}
_DAY = timedelta(days=1)
_SECOND = timedelta(seconds=1)
_NAMED_AS_UTC = re.compile(r"(?:(?<![a-z])(?:utc|gmt)(?![a-z+-])|(?:utc|gmt)$)", re.IGNORECASE)


def as_zone(zone: object) -> tzinfo:
    """The zone that a name such as "Europe/Madrid", an offset such as "+10:00" or a `tzinfo` stands for."""
    # ZoneInfo has its name as `key`, and pytz as `zone`.
    name = (getattr(zone, "key", None) or getattr(zone, "zone", None)) if isinstance(zone, tzinfo) else zone
    if isinstance(zone, tzinfo) and name is None and (offset := zone.utcoffset(None)) is not None:
        return fixed_zone(offset)
    if not isinstance(name, str):
        raise ModelError(f'{zone!r:.200} is not a time zone. Give a name such as "Europe/Madrid".')
    name = name.strip()
    if name.upper().removeprefix("ETC/") in _NAMES_OF_UTC:
        return UTC
    if match := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return fixed_zone(-offset if match[1] == "-" else offset)
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        known = sorted(available_timezones())
        cities = [each for each in known if each.lower().endswith("/" + name.lower().replace(" ", "_"))]
        hint = f"Did you mean {cities[0]!r}?" if cities else suggest(name[:200], known)
        fix = hint if hint.endswith("?") else 'Give a name such as "Europe/Madrid", or an offset such as "+01:00".'
        raise ModelError(f"{name!r:.200} is not a time zone. {fix}") from None


@lru_cache(maxsize=256)
def fixed_zone(offset: timedelta) -> timezone:
    return timezone(offset)


def is_fixed(zone: tzinfo | None) -> bool:
    """Whether its clocks never change."""
    return not isinstance(zone, ZoneInfo)


def zone_of(dates: Iterable[datetime]) -> tzinfo | None:
    """The one zone or offset that these dates have, or `UNKNOWN_ZONE`. None if none of them has any."""
    one_for_each = {id(date.tzinfo): date for date in dates if date.tzinfo is not None}
    zones = []
    for date in one_for_each.values():
        if date.tzinfo is UNKNOWN_ZONE:
            return UNKNOWN_ZONE
        try:
            zones.append(as_zone(date.tzinfo))
        except ModelError:  # a class of the user's own, with no name
            return UNKNOWN_ZONE
    return UNKNOWN_ZONE if len(set(zones)) > 1 else next(iter(zones), None)


def tells_wall_clock(zone: tzinfo | None) -> bool:
    """Whether data in this zone says what the port's clocks show. Ports all over the world keep records in UTC."""
    return zone is not None and zone != UTC


def wall_clock_of(first_dates: Sequence[datetime]) -> tzinfo | None:
    """The zone on which several sources of data agree, going by a date from each. Those in UTC have no say."""
    telling = [date for date in first_dates if date.tzinfo is UNKNOWN_ZONE or tells_wall_clock(zone_of([date]))]
    return zone_of(telling) or (zone_of(first_dates) and UNKNOWN_ZONE)


def in_zone(date: datetime, zone: tzinfo | None) -> datetime:
    """The date as the clocks of `zone` show it. A date without an offset is taken to be what they show.

    It gets a fixed offset, as Python subtracts two dates of one `ZoneInfo` by the wall clock. With no zone, it gets
    none, and one that had an offset is given in UTC.
    """
    try:
        if zone is None:
            return date if date.tzinfo is None else date.astimezone(UTC).replace(tzinfo=None)
        if date.tzinfo is not None:
            return with_fixed_offset(date.astimezone(zone))
        earliest, latest = readings(date, zone)
    except OverflowError:
        raise ModelError(f"In {zone or UTC}, {date} is outside the years 1 to 9999.") from None
    if earliest != latest:
        raise ModelError(
            f"{date} {what_happened(date, zone)}. Write it with its offset, as {earliest} or {latest}, or read the"
            " file with zone= and ambiguous=."
        )
    return earliest


def with_fixed_offset(date: datetime) -> datetime:
    offset = date.utcoffset()
    return date if offset is None or type(date.tzinfo) is timezone else date.replace(tzinfo=fixed_zone(offset), fold=0)


def readings(wall: datetime, zone: tzinfo) -> tuple[datetime, datetime]:
    """The earliest and the latest moment that a time may mean. They differ if the clocks skipped or repeated it."""
    one, other = (with_fixed_offset(wall.replace(tzinfo=zone, fold=fold)) for fold in (0, 1))
    return (one, other) if one <= other else (other, one)


def what_happened(wall: datetime, zone: tzinfo) -> str:
    """For a time with two readings."""
    if _is_skipped(wall, zone):
        return f"never was in {zone}, where the clocks went forward"
    return f"came twice in {zone}, where the clocks went back"


def first_reached(wall: datetime, zone: tzinfo) -> datetime:
    """The first moment at which the clocks show this time or a later one."""
    earliest, latest = readings(wall, zone)
    return _change_between(earliest, latest, zone) if earliest != latest and _is_skipped(wall, zone) else earliest


def offsets_from(start: datetime, zone: tzinfo) -> Iterator[tuple[datetime, timedelta]]:
    """The zone's offset at `start`, and then at each change and each new year, so that the next is never far off."""
    yield start, _offset_at(start, zone)
    if not is_fixed(zone):
        for year in range(max(start.year - 1, 2), MAXYEAR):
            yield from ((moment, _offset_at(moment, zone)) for moment in _changes_in(year, zone) if moment > start)


@lru_cache(maxsize=1024)
def time_into_week(start: datetime, zone: tzinfo | None, micros: int) -> tuple[int, int | None]:
    """What to add to the microseconds since `start` to get those since a Monday began on the wall clock.

    It holds from `micros` up to the second number, or for ever if that is None.
    """
    wall, ends = start, None
    if zone is not None and not is_fixed(zone):
        (_, offset), *later = islice(offsets_from(start + micros * MICROSECOND, zone), 2)
        wall = start.astimezone(fixed_zone(offset))
        ends = (later[0][0] - start) // MICROSECOND if later else None
    return (wall.replace(tzinfo=None) - DEFAULT_START) % (7 * _DAY) // MICROSECOND, ends


@lru_cache(maxsize=1024)
def _changes_in(year: int, zone: tzinfo) -> list[datetime]:
    """`zoneinfo` does not list its changes, so they are looked for, day by day."""
    day = datetime(year, 1, 1, tzinfo=UTC)
    moments, offset = [day], _offset_at(day, zone)
    while day.year == year:
        day += _DAY
        if (new := _offset_at(day, zone)) != offset:
            moments.append(_change_between(day - _DAY, day, zone))
            offset = new
    return moments


def _change_between(before: datetime, after: datetime, zone: tzinfo) -> datetime:
    """Clocks change on a whole second."""
    before, after = before.replace(microsecond=0), after.replace(microsecond=0)
    offset = _offset_at(before, zone)
    while after - before > _SECOND:
        middle = before + (after - before) // _SECOND // 2 * _SECOND
        before, after = (middle, after) if _offset_at(middle, zone) == offset else (before, middle)
    return after


def _offset_at(moment: datetime, zone: tzinfo) -> timedelta:
    return moment.astimezone(zone).utcoffset() or timedelta()


def _is_skipped(wall: datetime, zone: tzinfo) -> bool:
    return wall.replace(tzinfo=zone).astimezone(UTC).astimezone(zone).replace(tzinfo=None) != wall


def is_named_as_utc(column: str) -> bool:
    return _NAMED_AS_UTC.search(column) is not None
