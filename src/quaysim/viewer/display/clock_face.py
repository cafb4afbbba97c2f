"""The time, as the page shows it and as it is typed in again."""

import re
from datetime import datetime, time, timedelta
from typing import Any

from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.units import DEFAULT_START, MICROSECOND
from quaysim.report.text.time_spans import spelled_duration

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_ON_THE_FACE = re.compile(
    rf"(?:day ?(?P<day>\d(?:,?\d){{0,5}}),? ?)?(?:(?P<weekday>{'|'.join(_WEEKDAYS)})[a-z]*,? ?)?"
    r"(?:(?P<date>\d{4}-\d\d-\d\d) )?(?:(?P<time>\d\d?:\d\d(?::\d\d)?)(?P<zone> [a-z]{3,5})?)?",
    re.IGNORECASE,
)


def clock_face(scale: Timescale, micros: int, end: int | None) -> dict[str, Any]:
    now = scale.number(micros)
    run = "" if end is None else f" of {spelled_duration(scale.number(end), scale.symbol)}"
    return {
        "now": now,
        "date": spelled_moment(scale, micros),
        "elapsed": spelled_duration(now, scale.symbol) + run,
        "progress": micros / end if end else None,
    }


def spelled_moment(scale: Timescale, micros: int) -> str:
    """A run with no start of its own has weekdays, which schedules go by, but no dates."""
    elapsed = int(micros) * MICROSECOND
    if scale.start == DEFAULT_START or scale.start.year + elapsed.days / 365 >= 9998:
        hours, seconds = divmod(elapsed.seconds, 3600)
        day = f"Day {elapsed.days + 1:,}, {_WEEKDAYS[elapsed.days % 7]}"
        return f"{day} {hours:02}:{seconds // 60:02}:{seconds % 60:02}"
    date = scale.date(micros)
    return f"{_WEEKDAYS[date.weekday()]} {date:%Y-%m-%d %H:%M:%S} {date.tzname() or ''}".rstrip()


def read_moment(scale: Timescale, text: str, now: int) -> int:
    """Any time that a model takes, or one as the clock shows it. "10:30" and "Tue" are the next such after `now`."""
    found = _ON_THE_FACE.fullmatch(" ".join(text.split()))
    if not found or not found[0] or (found["date"] and not found["time"]):
        return scale.moment(text)
    try:
        of_day = time(*map(int, (found["time"] or "0").split(":")))  # type: ignore[arg-type]
        if found["date"]:
            days = [datetime.fromisoformat(found["date"])]
        elif found["day"]:
            days = [scale.date(0) + timedelta(int(found["day"].replace(",", "")) - 1)]
        else:
            days = [scale.date(now) + timedelta(ahead) for ahead in range(8)]
            days = [day for day in days if (found["weekday"] or "").title() in ("", _WEEKDAYS[day.weekday()])]
    except (ValueError, OverflowError) as error:
        raise ModelError(f"{text!r:.100} is no time: {error}.") from None
    wanted = [datetime.combine(day, of_day) for day in days]
    if len(wanted) > 1:
        wanted = [each for each in wanted if each > scale.date(now).replace(tzinfo=None)]
    return scale.moment(wanted[0])
