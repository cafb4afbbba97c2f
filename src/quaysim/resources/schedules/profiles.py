"""The weekly pattern of the arrivals in a log."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import partial
from itertools import pairwise, takewhile
from typing import Any

import numpy as np

from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.time.units import DEFAULT_START, as_date, as_quantity
from quaysim.kernel.time.zones import in_zone, offsets_from, tells_wall_clock
from quaysim.resources.schedules.records import check_one_clock, checked_times, columns_of, time_column, zone_of_times
from quaysim.resources.schedules.schedule import Schedule, steps
from quaysim.resources.schedules.spans import WEEK, show_in_week

_HOUR = timedelta(hours=1)
_SHORTEST_SLOT = timedelta(minutes=1)


def profile(
    log: Any,
    time: str | None = None,
    *,
    slot: str | timedelta = "1h",
    start: date | str | None = None,
    end: date | str | None = None,
) -> Schedule[float]:
    """The arrivals per hour in each hour of the week. In `arrivals(rate=)` it needs no `per`, whatever the time unit.

    Each hour's count is divided by the time for which the log covers that hour, so part weeks weigh what they should.
    The hours are local ones. For a log in UTC, they are those of the simulator's zone.

    Args:
        log: From `read_log`; or a data frame or a list of mappings, with `time` naming the column of dates.
        time: The column of dates.
        slot: The length of the steps. A thin log needs longer ones, such as "6h".
        start: When the log starts. The default is the start of its first row's slot. Earlier rows are left out.
        end: When it ends. The default is the end of its last row's slot. Rows from then on are left out.
    """
    with located("profile"):
        length = _slot_length(slot)
        (written,) = columns_of(log, time_column(log, time))
        dates = checked_times(written)
        if not (dates and isinstance(dates[0], datetime)):
            raise ModelError("it needs rows with dates, to know the days of the week.")
        check_one_clock(dates)
        zone = zone_of_times(written, dates, log)
        for_zone = partial(_profile, dates, length, _date("start", start), _date("end", end))
        if zone is None or tells_wall_clock(zone):
            return for_zone(zone)
        return replace(for_zone(UTC), _for_zone=for_zone)


def _profile(
    dates: list[datetime], length: timedelta, start: datetime | None, end: datetime | None, zone: tzinfo | None
) -> Schedule[float]:
    dates = [in_zone(when, zone) for when in dates]
    first = in_zone(start, zone) if start else min(dates) - _since_monday(min(dates)) % length
    last = in_zone(end, zone) if end else max(dates) + length - _since_monday(max(dates)) % length
    slots = [number * length for number in range(WEEK // length)]
    stretches = _wall_stretches(first, last, zone)
    hours = [
        sum((_covered(until, at, length) - _covered(since, at, length)) / _HOUR for since, until in stretches)
        for at in slots
    ]
    if min(hours) <= 0:
        raise ModelError(
            f"the log runs from {first} to {last}, so it says nothing of"
            f" {show_in_week(slots[hours.index(min(hours))])}. Use a log of a week or more. If nobody came in the"
            " rest of the week, give the whole week with start= and end=."
        )
    counted = [_since_monday(when) // length for when in dates if first <= when < last]
    rates = (np.bincount(counted, minlength=len(slots)) / hours).tolist()
    schedule = steps({DEFAULT_START + at: rate for at, rate in zip(slots, rates, strict=True)}, repeat=WEEK)
    text = f"profile({len(counted):,} rows: {np.mean(rates):.4g} per hour on average, {max(rates):.4g} at the peak)"
    return replace(schedule, _text=text, per=_HOUR)


def _since_monday(when: datetime) -> timedelta:
    return (when.replace(tzinfo=None) - DEFAULT_START) % WEEK


def _wall_stretches(first: datetime, last: datetime, zone: tzinfo | None) -> list[tuple[datetime, datetime]]:
    """What the wall clock went through, from one change of the clocks to the next."""
    if zone is None:
        return [(first, last)]
    changes = [*takewhile(lambda change: change[0] < last, offsets_from(first, zone)), (last, timedelta())]
    return [
        (in_zone(since, None) + offset, in_zone(until, None) + offset)
        for (since, offset), (until, _) in pairwise(changes)
    ]


def _covered(until: datetime, slot_start: timedelta, length: timedelta) -> timedelta:
    """How much time has fallen into a slot of the week between a fixed Monday and `until`."""
    weeks, rest = divmod(until - DEFAULT_START, WEEK)
    return weeks * length + min(max(rest - slot_start, timedelta()), length)


def _slot_length(slot: Any) -> timedelta:
    length = as_quantity(slot)
    if not isinstance(length, timedelta) or length < _SHORTEST_SLOT or WEEK % length:
        raise ModelError(f'slot must be a minute or more and divide a week evenly, as "15 min" does, not {slot!r}.')
    return length


def _date(name: str, value: Any) -> datetime | None:
    if (when := as_date(value)) is None and value is not None:
        raise ModelError(f'{name} must be a date, such as "2021-03-01", not {value!r}.')
    return when
