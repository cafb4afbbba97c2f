"""Spans of the week as people write them, such as "Mon-Fri 06:00-22:00"."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Final

from quaysim.kernel.errors import ModelError, located, suggest
from quaysim.kernel.time.units import DEFAULT_START

WEEK: Final = timedelta(weeks=1)
DAY_NAMES: Final = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_DAY = timedelta(days=1)
_LONGEST_TEXT = 200
_DAYS = {(name.lower() + "s")[:end]: day for day, name in enumerate(DAY_NAMES) for end in range(2, 11)}
_GROUPS = {"daily": "mon-sun", "every ?day": "mon-sun", "weekdays?": "mon-fri", "weekends?": "sat-sun"}
_TIME = r"[0-9]{1,2}(?:[:.h]?[0-9]{2}(?::[0-9]{2})?|h)?(?: ?[ap]m)?"
_TIME_PARTS = re.compile(r"([0-9]{1,2}?)(?:[:.h]?([0-9]{2})(?::([0-9]{2}))?|h)? ?(?:([ap])m)?")
_HOURS = re.compile(rf"({_TIME})-({_TIME})")
_MOMENT = re.compile(rf"([a-z]+) ({_TIME})")
_DEPARTURES = re.compile(r"([^0-9]*)((?:[0-9]{1,2}:[0-9]{2}(?: ?[ap]m)?(?:,(?=[0-9])|$))+)")
_DAYS_AND_HOURS = re.compile(r"([^0-9]*)(.*)")
_EXAMPLES = 'Write it as in "Mon-Fri 06:00-22:00", "Sat, Sun", "22:00-06:00" or "Fri 22:00 - Mon 06:00".'


def week_steps(spans: Iterable[str], has_default: bool) -> list[tuple[timedelta, str | None]]:
    """The times since Monday 00:00 at which a span, or None for a gap, takes over."""
    pieces = []
    for span in spans:
        with located(f"{span!r:.200}"):
            for start, length in stretches_in_week(span):
                pieces.append((start, min(start + length, WEEK), span))
                if start + length > WEEK:
                    pieces.append((timedelta(), start + length - WEEK, span))
    steps: list[tuple[timedelta, str | None]] = []
    reached = timedelta()
    for start, end, span in sorted(pieces):
        if start < reached:
            raise ModelError(
                f"{steps[-1][1]!r} and {span!r} overlap from {show_in_week(start)}. Give each time one value."
            )
        if start > reached:
            steps.append((reached, None))
        steps.append((start, span))
        reached = end
    if reached < WEEK:
        steps.append((reached, None))
    if not has_default and (gaps := [start for start, span in steps if span is None]):
        raise ModelError(
            f"no span covers {show_in_week(gaps[0])}. Give the value outside the spans, as in otherwise=0."
        )
    return steps


def moment_in_week(text: object) -> datetime | None:
    """A date that is such as "Tue 07:30" says, or None if it says something else."""
    if isinstance(text, str) and (match := _MOMENT.fullmatch(_tidy(text))):
        return DEFAULT_START + _since_monday(match)
    return None


def times_in_week(text: object) -> list[timedelta] | None:
    """Since Monday 00:00, the times that "07:30" or "Mon-Fri 07:30, 18:00" stands for. None for other things."""
    is_plain = isinstance(text, str) and len(text) <= _LONGEST_TEXT and "+" not in text  # an offset from UTC
    if not (is_plain and (match := _DEPARTURES.fullmatch(_tidy(str(text))))):
        return None
    with located(repr(text)):
        return [day * _DAY + _time_of_day(time) % _DAY for day in _days(match[1]) for time in match[2].split(",")]


def show_in_week(since_monday: timedelta) -> str:
    return f"{DAY_NAMES[since_monday.days]} {DEFAULT_START + since_monday:%H:%M}"


def _tidy(text: str) -> str:
    if len(text) > _LONGEST_TEXT:
        raise ModelError(f"a span has at most {_LONGEST_TEXT} characters.")
    text = re.sub(r"(?<=[a-z])\.", "", " ".join(text.lower().split()))
    text = re.sub(r" ?(?:[-\u2010-\u2015\u2212]|\b(?:to|until|through)\b) ?", "-", text)
    for group, days in _GROUPS.items():
        text = re.sub(rf"\b{group}\b", days, text)
    return re.sub(r" ?(?:[,;/&+]|\band\b) ?", ",", text)


def stretches_in_week(span: object) -> list[tuple[timedelta, timedelta]]:
    """The start, since Monday 00:00, and the length of each stretch of time in a span."""
    if not isinstance(span, str) or not (text := _tidy(span)):
        raise ModelError(f"this is not a span of the week. {_EXAMPLES}")
    first, _, second = text.partition("-")
    if (opens := _MOMENT.fullmatch(first)) and (closes := _MOMENT.fullmatch(second)):
        start = _since_monday(opens) % WEEK
        return [(start, (_since_monday(closes) - start) % WEEK or WEEK)]
    days, hours = _DAYS_AND_HOURS.findall(text)[0]
    times = [_hours(part) for part in hours.split(",")] if hours else [(timedelta(), _DAY)]
    return [((day * _DAY + start) % WEEK, length) for day in _days(days) for start, length in times]


def _days(text: str) -> set[int]:
    days: set[int] = set()
    for part in re.split("[, ]+", text.rstrip(" ,:") or "mon-sun"):
        first, dash, last = part.partition("-")
        start = _day(first)
        days.update((start + step) % 7 for step in range((_day(last) - start) % 7 + 1 if dash else 1))
    return days


def _day(name: str) -> int:
    if name not in _DAYS:
        raise ModelError(f"{name!r} is not a day. {suggest(name, DAY_NAMES)} {_EXAMPLES}")
    return _DAYS[name]


def _hours(text: str) -> tuple[timedelta, timedelta]:
    if not (match := _HOURS.fullmatch(text)):
        raise ModelError(f"{text!r} is not a range of hours. {_EXAMPLES}")
    start, end = _time_of_day(match[1]), _time_of_day(match[2])
    # Such as "9" or "9:30", but not "09:30", "21" or "9pm".
    is_unclear = [bool(re.fullmatch(r"(?:[1-9]|1[0-2])(?:[:.][0-9]{2})?", time)) for time in match.groups()]
    if (any(is_unclear) and "m" in text) or (all(is_unclear) and end < min(start, timedelta(hours=10))):
        raise ModelError(f"{text!r} could be before or after noon. Write am or pm after both times, or as 09:00-17:00.")
    return start, (end - start) % _DAY or _DAY


def _since_monday(moment: re.Match[str]) -> timedelta:
    return _day(moment[1]) * _DAY + _time_of_day(moment[2])


def _time_of_day(text: str) -> timedelta:
    *numbers, half = _TIME_PARTS.fullmatch(text).groups()  # type: ignore[union-attr]
    hour, minute, second = (int(number or 0) for number in numbers)
    time = timedelta(hours=hour % 12 + 12 * (half == "p") if half else hour, minutes=minute, seconds=second)
    if time > _DAY or minute > 59 or second > 59 or (half and not 1 <= hour <= 12):
        raise ModelError(f"{text!r} is not a time of day. Use 00:00 to 24:00.")
    return time
