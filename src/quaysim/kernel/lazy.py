"""Frozen dataclasses whose costly fields are worked out when they are first read."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar, cast

T = TypeVar("T")

# A result may be read on one thread while the simulation goes on in another.
LAZY_WORK = threading.RLock()


def lazy(kind: type[T], work: Callable[[str], Mapping[str, Any]], /, **known: Any) -> T:
    """An instance with the `known` fields. When another is read, `work(name)` gives it, and perhaps more with it.

    Once it has all its fields it is a plain instance of `kind`, and lets go of `work`.
    """
    made: T = object.__new__(_lazy_class(cast(Any, kind)))
    vars(made).update(known, _work=work)
    return made


def with_lazy_field(instance: T, name: str, work: Callable[[], Any]) -> T:
    """A copy in which this field is what `work()` gives."""
    copy = lazy(type(instance), lambda _: {name: work()}, **vars(instance))
    del vars(copy)[name]
    return copy


def stand_in(instance: object, field: str, cheaper: str) -> Any:
    """The field if it has been worked out, or else what the instance's `work` gives under the name `cheaper`."""
    with LAZY_WORK:
        values = vars(instance)
        return values[field] if field in values else values["_work"](cheaper)[cheaper]


def worked_out(instance: T) -> T:
    """The instance, with nothing left to work out."""
    for name in getattr(instance, "_field_names", ()):
        getattr(instance, name)
    return instance


class _LazyField:
    """A value in the instance's own dict hides it, so it is asked only once."""

    def __init__(self, name: str, kind: type) -> None:
        self._name, self._kind = name, kind

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        with LAZY_WORK:
            values = vars(instance)
            if self._name not in values:
                values.update(values["_work"](self._name))
                if "_work" in values and all(name in values for name in instance._field_names):
                    del values["_work"]
                    object.__setattr__(instance, "__class__", self._kind)
            return values[self._name]


@cache
def _lazy_class(kind: Any) -> Any:
    names = [each.name for each in fields(kind)]
    # These would otherwise go by the class, or by the fields that happen to be there.
    methods: dict[str, Any] = {
        "__new__": lambda _, *values, **named: kind(*values, **named),  # as `dataclasses.replace` calls it
        "__eq__": lambda self, other: worked_out(self) == worked_out(other),
        "__hash__": lambda self: hash(worked_out(self)),
        "__reduce_ex__": lambda self, protocol: worked_out(self).__reduce_ex__(protocol),
    }
    lazy_fields = {name: _LazyField(name, kind) for name in names}
    return type(kind.__name__, (kind,), {"_field_names": names, "__module__": kind.__module__} | methods | lazy_fields)
