"""What the user has said about a file: where its table is, and how it writes its values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any, Literal, TypeAlias

from quaysim.kernel.errors import InputError, ModelError
from quaysim.kernel.time.zones import as_zone

Names: TypeAlias = str | Iterable[str]
Reading: TypeAlias = Literal["earliest", "latest"]


@dataclass(frozen=True)
class FileLayout:
    header: int | Sequence[str] | None
    separator: str | None
    multiline: bool | None
    encoding: str
    sheet: str | None

    def __post_init__(self) -> None:
        is_line = type(self.header) is int and self.header > 0
        are_names = isinstance(self.header, list | tuple) and all(isinstance(name, str) for name in self.header)
        if not (self.header is None or is_line or (are_names and self.header)):
            raise InputError(f"header= must be the number of a line, from 1, or a list of names, not {self.header!r}.")
        if self.separator is not None and not (isinstance(self.separator, str) and len(self.separator) == 1):
            raise InputError(f"separator= must be one character, not {self.separator!r}.")
        _check_among("multiline", self.multiline, True, False)


@dataclass(frozen=True)
class Spelling:
    day_first: bool | None
    date_format: str | None
    zone: tzinfo | None
    ambiguous: Reading | None
    decimal: str | None
    missing: list[str]
    # These name columns. None is for "not said", which an empty list is not.
    text: list[str]
    excel_dates: list[str] | None
    unix_times: list[str] | None
    combine: dict[str, Sequence[str]]


def checked_spelling(
    *, zone: object, missing: Any, text: Names, excel_dates: Any, unix_times: Any, combine: object, **plain: Any
) -> Spelling:
    _check_among("decimal", plain["decimal"], ".", ",")
    _check_among("day_first", plain["day_first"], True, False)
    _check_among("ambiguous", plain["ambiguous"], "earliest", "latest")
    if not isinstance(plain["date_format"], str | None):
        raise InputError(f"date_format= must be text such as '%d.%m.%Y %H:%M', not {plain['date_format']!r}.")
    if not isinstance(combine, Mapping | None):
        raise InputError(f"combine= must be a mapping such as {{'departure': ('date', 'time')}}, not {combine!r}.")
    try:
        checked_zone = None if zone is None else as_zone(zone)
    except ModelError as error:
        raise InputError(f"zone=: {error}") from None
    return Spelling(
        zone=checked_zone,
        missing=_as_list(missing),
        text=_as_list(text),
        excel_dates=None if excel_dates is None else _as_list(excel_dates),
        unix_times=None if unix_times is None else _as_list(unix_times),
        combine={name: checked_pair(name, pair) for name, pair in (combine or {}).items()},
        **plain,
    )


def checked_pair(name: object, pair: Any) -> Sequence[str]:
    is_pair = isinstance(pair, tuple | list) and len(pair) == 2
    if not (is_pair and all(isinstance(part, str) for part in (name, *pair))):
        raise InputError(f"{name!r} needs the columns of a date and a time, as in ('date', 'time'), not {pair!r}.")
    return tuple(pair)


def _check_among(option: str, value: object, one: object, other: object) -> None:
    if value not in (None, one, other):
        raise InputError(f"{option}= must be {one!r} or {other!r}, not {value!r}.")


def _as_list(given: object) -> list[str]:
    return list(map(str, given)) if isinstance(given, Iterable) and not isinstance(given, str) else [str(given)]
