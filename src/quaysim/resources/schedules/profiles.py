"""The weekly pattern of the arrivals in a log."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np

from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.units import DEFAULT_START, as_date, as_quantity
from quaysim.resources.schedules.records import checked_times, columns_of, time_column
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

    Args:
        log: From `read_log`; or a data frame or a list of mappings, with `time` naming the column of dates.
        time: The column of dates.
        slot: The length of the steps. A thin log needs longer ones, such as "6h".
        start: When the log starts. The default is the start of its first row's slot. Earlier rows are left out.
        end: When it ends. The default is the end of its last row's slot. Rows from then on are left out.
    """
    with located("profile"):
        length = _slot_length(slot)
        (times,) = columns_of(log, time_column(log, time))
        dates = checked_times(times)
        if not (dates and isinstance(dates[0], datetime)):
            raise ModelError("it needs rows with dates, to know the days of the week.")
        first = _date("start", start) or min(dates) - (min(dates) - DEFAULT_START) % length
        last = _date("end", end) or max(dates) + length - (max(dates) - DEFAULT_START) % length
        slots = [number * length for number in range(WEEK // length)]
        hours = [(_covered(last, at, length) - _covered(first, at, length)) / _HOUR for at in slots]
        if min(hours) <= 0:
            raise ModelError(
                f"the log runs from {first} to {last}, so it says nothing of"
                f" {show_in_week(slots[hours.index(min(hours))])}. Use a log of a week or more. If nobody came in the"
                " rest of the week, give the whole week with start= and end=."
            )
    counted = [(when - DEFAULT_START) % WEEK // length for when in dates if first <= when < last]
    rates = (np.bincount(counted, minlength=len(slots)) / hours).tolist()
    schedule = steps({DEFAULT_START + at: rate for at, rate in zip(slots, rates, strict=True)}, repeat=WEEK)
    text = f"profile({len(counted):,} rows: {np.mean(rates):.4g} per hour on average, {max(rates):.4g} at the peak)"
    return replace(schedule, _text=text, per=_HOUR)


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
