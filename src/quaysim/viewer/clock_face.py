"""The time, as the page shows it."""

from typing import Any

from quaysim.kernel.timescale import Timescale
from quaysim.kernel.units import DEFAULT_START, MICROSECOND, WEEKDAYS
from quaysim.report.text.time_spans import spelled_span


def clock_face(scale: Timescale, micros: int, end: int | None) -> dict[str, Any]:
    now = scale.number(micros)
    run = "" if end is None else f" of {spelled_span(scale.number(end), scale.symbol)}"
    return {
        "now": now,
        "unit": scale.symbol,
        "date": _date(scale, micros),
        "elapsed": f"{now:,.{1 if now < 1e5 else 0}f} {scale.symbol}{run}",
        "progress": micros / end if end else None,
    }


def _date(scale: Timescale, micros: int) -> str:
    """A run with no start of its own has weekdays, which schedules go by, but no dates."""
    elapsed = int(micros) * MICROSECOND
    if scale.start == DEFAULT_START or scale.start.year + elapsed.days / 365 >= 9998:
        hours, seconds = divmod(elapsed.seconds, 3600)
        day = f"Day {elapsed.days + 1:,}, {WEEKDAYS[elapsed.days % 7]}"
        return f"{day} {hours:02}:{seconds // 60:02}:{seconds % 60:02}"
    date = scale.date(micros)
    return f"{WEEKDAYS[date.weekday()]} {date:%Y-%m-%d %H:%M:%S} {date.tzname() or ''}".rstrip()
