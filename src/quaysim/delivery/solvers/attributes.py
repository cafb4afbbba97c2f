"""The attributes that users have given their parcels and vehicles, as solvers see them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from enum import Enum
from functools import cache
from inspect import getattr_static, ismemberdescriptor
from numbers import Number
from typing import Any

import numpy as np

_SIMPLE = (str, bytes, Number, np.bool_, date, time, timedelta, type(None))


class _NotPlainError(Exception):
    pass


@dataclass(frozen=True)
class AttributeView:
    """Has a copy of each of the entity's own attributes that is plain data."""

    name: str
    attributes: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False, kw_only=True)

    def __getattr__(self, name: str) -> Any:
        known = vars(self)  # empty while it is unpickled
        if name not in known.get("attributes", ()):
            raise AttributeError(
                f"{known.get('name')} has no attribute {name!r} in the snapshot. Of your own attributes, a solver sees"
                " numbers, text, dates, and lists, sets and dicts of those, but no properties or other objects."
            )
        return known["attributes"][name]


def own_attributes(entity: object, base: type) -> dict[str, Any]:
    """Those that `base` does not have. Other objects would tie the snapshot to the simulator, so they are left out."""
    copies = {}
    for name in (*_of_class(type(entity), base), *vars(entity)):
        if not name.startswith("_") and name not in _names(base):
            with suppress(_NotPlainError, RecursionError, AttributeError):
                copies[name] = _copy(getattr(entity, name))
    return copies


@cache
def _names(kind: type) -> frozenset[str]:
    return frozenset(dir(kind))


def _of_class(kind: type, base: type) -> list[str]:
    if kind is base:
        return []
    return [name for name in dir(kind) if name not in _names(base) and _is_stored(getattr_static(kind, name))]


def _is_stored(member: object) -> bool:
    return not hasattr(member, "__get__") or ismemberdescriptor(member)


def _copy(value: Any) -> Any:
    if isinstance(value, _SIMPLE):
        return value.value if isinstance(value, Enum) else value
    if type(value) in (list, tuple, set, frozenset):
        return type(value)(map(_copy, value))
    if isinstance(value, dict):
        return {_copy(key): _copy(item) for key, item in value.items()}
    raise _NotPlainError
