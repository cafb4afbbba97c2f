"""Parameters' values as text, read as the types that a scenario declares. They are never run as code."""

import ast
import math
import warnings
from collections import abc
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

from quaysim.formats.output import as_path
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.units import parse_duration
from quaysim.simulation.annotations import annotation_of
from quaysim.simulation.scenario import ScenarioFunction

_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_COLLECTIONS: dict[object, type] = {kind: kind for kind in (list, tuple, set, frozenset)} | dict.fromkeys(
    (abc.Sequence, abc.Collection, abc.Iterable), list
)


class _Reader(NamedTuple):
    """What a type looks like on the command line, and a function that reads it or raises `ValueError`."""

    expected: str
    read: Callable[[str], Any]
    choices: tuple[str, ...] = ()


def reader_of(function: ScenarioFunction[...], name: str) -> _Reader | None:
    """None if no text can give a value of the parameter's type."""
    return _reader(_declared_type(function, name))


def choices_of(function: ScenarioFunction[...], name: str) -> list[str]:
    """The texts of all that the parameter can be, if that is a few named values."""
    reader = reader_of(function, name)
    return list(reader.choices) if reader else []


def as_text(value: object) -> str | None:
    """A value as it would be read back, if it can be."""
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, timedelta):
        return f"{value.total_seconds():f}".rstrip("0").rstrip(".") + "s"
    if isinstance(value, date):
        return value.isoformat()
    return str(value) if isinstance(value, Path) or _is_literal(value) else None


def read_value(function: ScenarioFunction[...], name: str, text: str, option: str = "--set") -> Any:
    """`text` as a value for one of the scenario's parameters."""
    return value_reader(function, name, option)(text)


def value_reader(function: ScenarioFunction[...], name: str, option: str) -> Callable[[str], Any]:
    reader = reader_of(function, name)
    if reader is None:
        raise ModelError(
            f"{name} has a type that {option} cannot give. Let the scenario take a number or a text, and make it of"
            " that."
        )

    def read(text: str) -> Any:
        try:
            return reader.read(text)
        except ValueError:
            raise ModelError(f"{option} {name}: expected {reader.expected}, not {text!r:.200}.") from None

    return read


def _is_literal(value: object) -> bool:
    if isinstance(value, dict):
        return _is_literal(list(value.items()))
    if isinstance(value, list | tuple):
        return all(map(_is_literal, value))
    return value is None or isinstance(value, int | float | str)


def _declared_type(function: ScenarioFunction[...], name: str) -> Any:
    parameter = function.signature.parameters.get(name)
    if parameter is None:  # the scenario refuses it, or takes any name
        return Any
    if (annotation := annotation_of(function.build, parameter)) is not parameter.empty:
        return annotation
    return Any if parameter.default is parameter.empty else _type_like(parameter.default)


def _type_like(default: object) -> Any:
    if isinstance(default, Path):
        return Path
    # Without an annotation, a default of 45 does not rule out 47.5.
    return Any if default is None else int | float if type(default) is int else type(default)


def _reader(hint: Any) -> _Reader | None:
    kind, arguments = get_origin(hint) or hint, get_args(hint)
    if kind in (Union, UnionType):
        return _either(arguments)
    if kind is Literal:
        return _one_of({str(getattr(option, "name", option)): option for option in arguments})
    if isinstance(kind, type) and issubclass(kind, Enum):
        return _one_of(dict(kind.__members__), {str(member.value): member for member in kind})
    if kind in _COLLECTIONS:
        return _several(_COLLECTIONS[kind], arguments)
    return _PLAIN.get(kind)


def _either(hints: Iterable[Any]) -> _Reader | None:
    # Any text will do as a str or a Path, so they come last. A duration is left as text where it may be.
    in_order = sorted(hints, key=lambda hint: {str: 1, Path: 1, timedelta: 2}.get(hint, 0))
    readers = [reader for reader in map(_reader, in_order) if reader]

    def read(text: str) -> Any:
        for reader in readers:
            with suppress(ValueError):
                return reader.read(text)
        raise ValueError(text)

    return _Reader(" or ".join(reader.expected for reader in readers), read) if readers else None


def _one_of(options: dict[str, Any], aliases: dict[str, Any] | None = None) -> _Reader:
    exact = (aliases or {}) | options
    known = {name.lower(): value for name, value in exact.items()} | exact

    def read(text: str) -> Any:
        for spelling in (text, text.strip().lower()):
            if spelling in known:
                return known[spelling]
        raise ValueError(text)

    return _Reader(" or ".join(options), read, tuple(options))


def _several(collection: type, hints: tuple[Any, ...]) -> _Reader | None:
    is_fixed = collection is tuple and bool(hints) and ... not in hints
    wanted = hints if is_fixed else hints[:1] or (Any,)
    readers = [reader for reader in map(_reader, wanted) if reader]
    if len(readers) < len(wanted):
        return None

    def read(text: str) -> Any:
        listed = _guess(text)
        if isinstance(listed, list | tuple | set):
            pieces = [str(piece) for piece in listed]
        else:
            pieces = [piece.strip() for piece in text.strip("[]").split(",")] if text else []
        each = readers if is_fixed else readers * len(pieces)
        return collection(reader.read(piece) for reader, piece in zip(each, pieces, strict=True))

    kinds = ", then ".join(reader.expected for reader in readers)
    return _Reader(f"a list with commas ({'' if is_fixed else 'each '}{kinds})", read)


def _guess(text: str) -> Any:
    """The number or other Python literal that `text` spells, or else the text."""
    words = {"true": True, "false": False, "none": None, "inf": math.inf}
    try:
        # Python warns of text such as "1or", as if it were a slip in a program.
        with warnings.catch_warnings(action="ignore"):
            return words[text.lower()] if text.lower() in words else ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, OverflowError, RecursionError, MemoryError):
        return text


def _number(text: str) -> float:
    if math.isnan(value := float(text)):
        raise ValueError(text)
    return value


def _whole_number(text: str) -> float:
    """Also 1e6, and inf, which lifts a limit on servers or places."""
    value = _number(text)
    if value == math.inf:
        return value
    return int(value) if value.is_integer() and not text.isdigit() else int(text)


def _duration(text: str) -> timedelta:
    if not isinstance(value := parse_duration(text), timedelta):
        raise ValueError(text)
    return value


def _mapping(text: str) -> dict[Any, Any]:
    if not isinstance(value := _guess(text), dict):
        raise ValueError(text)
    return value


_PLAIN: dict[object, _Reader] = {
    **dict.fromkeys((Any, object), _Reader("any value", _guess)),
    **dict.fromkeys((dict, abc.Mapping), _Reader("a mapping such as {'north': 2}", _mapping)),
    NoneType: _one_of({"None": None}),
    bool: _one_of({"true": True, "false": False}, _TRUTHS),
    int: _Reader("a whole number (int)", _whole_number),
    float: _Reader("a number (float)", _number),
    str: _Reader("text", str),
    Path: _Reader("a path", as_path),
    timedelta: _Reader("a duration such as 6min", _duration),
    date: _Reader("a date such as 2021-03-01", date.fromisoformat),
    datetime: _Reader("a date and time such as 2021-03-01T06:00", datetime.fromisoformat),
}
