"""What the annotations of a scenario's parameters declare."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, get_args, get_type_hints

from quaysim.scene.parameters import Parameter


def annotation_of(build: Callable[..., object], parameter: inspect.Parameter, with_extras: bool = False) -> Any:
    """Its annotation as an object, or `inspect.Parameter.empty` if there is none that can be known."""
    if parameter.annotation is not parameter.empty:
        # One at a time, as an annotation may name what is imported only for type checkers.
        alone = SimpleNamespace(__annotations__={parameter.name: parameter.annotation})
        with suppress(NameError, SyntaxError, TypeError, AttributeError):
            names = getattr(inspect.unwrap(build), "__globals__", {})
            return get_type_hints(alone, names, include_extras=with_extras)[parameter.name]
    return parameter.empty


def declared_in(annotation: Any) -> Parameter:
    """The description and the unit in `Annotated[float, qs.Parameter(...)]`, also within a union."""
    for part in get_args(annotation):
        if (found := part if isinstance(part, Parameter) else declared_in(part)) != Parameter():
            return found
    return Parameter()
