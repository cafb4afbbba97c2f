"""Checks on the plain arguments that users pass."""

import inspect
import math
import sys
from collections.abc import Iterable, Mapping
from numbers import Real
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

from quaysim.kernel.errors import ModelError, suggest

# The engine counts in 64 bits, which wrap round silently.
LARGEST_COUNT = 2**60


def is_number(value: object) -> bool:
    """Whether it can be used as a float, which the largest ints cannot."""
    if isinstance(value, int):
        return not isinstance(value, bool) and abs(value) <= sys.float_info.max
    return type(value) is float or isinstance(value, Real)


def is_infinite(value: object) -> bool:
    return is_number(value) and value == math.inf


def check_kind(name: str, value: object, kind: Any, wanted: str) -> None:
    if not isinstance(value, kind):
        raise ModelError(f"{name} must be {wanted}, not {value!r:.200}.")


def whole_number(name: str, value: Any, least: int = 0, most: int = LARGEST_COUNT) -> int:
    """`value` as an int. A float such as 1e6 will do."""
    if type(value) is int and least <= value <= most:
        return value
    if not (is_number(value) and least <= value < math.inf and value == int(value)):
        raise ModelError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    if value > most:
        raise ModelError(f"{name} can be at most {most:,}, not {value!r}.")
    return int(value)


def limit_or_none(name: str, value: Any, least: int = 0) -> int | None:
    """A whole number, or None for no limit, which may also be given as infinity."""
    is_limited = type(value) is int or not (value is None or is_infinite(value))
    return whole_number(name, value, least) if is_limited else None


def check_quantile(share: Any) -> None:
    if not (is_number(share) and 0 <= share <= 1):
        raise ModelError(f"A quantile is between 0 and 1, such as 0.95, not {share!r}.")


def check_list(name: str, values: object) -> None:
    """Refuse what would go through a loop as something other than its values."""
    if isinstance(values, Mapping) or hasattr(type(values), "columns"):
        what = "a mapping" if isinstance(values, Mapping) else "a data frame"
        raise ModelError(f"{name} must be a list, not {what}. Pass its values, or one of its columns.")


def check_weights(name: str, weights: Iterable[Any]) -> list[float]:
    """Finite weights, none below zero and at least one above."""
    check_list(name, weights)
    listed = list(weights) if isinstance(weights, Iterable) else [None]
    if not all(is_number(weight) and 0 <= weight < 1e100 for weight in listed) or not any(listed):
        raise ModelError(f"{name} must be numbers of at least zero, and not all zero, but they are {weights!r}.")
    return [float(weight) for weight in listed]


def check_function(name: str, value: object, arguments: int | None = None) -> None:
    if not callable(value):
        raise ModelError(f"{name} must be a function, not {value!r}.")
    if not inspect.ismethod(value) and hasattr(value, "draw_micros"):
        # Called with an item, a distribution would take it for its seed, and draw alike in every replication.
        raise ModelError(
            f"{name} must be a function, not the distribution {value!r}. Draw the value when the item arrives, with"
            " item=, and give a function that reads it."
        )
    if arguments is not None and inspect.isfunction(value) and value.__code__.co_argcount != arguments:
        try:
            inspect.signature(value, follow_wrapped=False).bind(*range(arguments))
        except TypeError:
            wanted = {0: "no arguments", 1: "one argument, the item", 2: "two arguments"}.get(
                arguments, f"{arguments} arguments"
            )
            raise ModelError(
                f"{name} must take {wanted}, but it is {value.__name__}{inspect.signature(value)}."
            ) from None


def check_callback(name: str, value: object, arguments: int | None = None) -> None:
    """For a function that is called only for what it does."""
    # Agents pass one on each trip, so plain functions and methods are spared the slow checks.
    function = value.__func__ if type(value) is MethodType else value
    is_plain = type(function) is FunctionType and not function.__code__.co_flags & inspect.CO_GENERATOR
    if (is_plain and arguments is None) or type(value) is BuiltinMethodType:
        return
    if inspect.isgenerator(value) or inspect.isgeneratorfunction(value):
        raise never_run(name)
    check_function(name, value, arguments)


def never_run(name: str) -> ModelError:
    return ModelError(
        f"{name} has `yield` in it, so it would never run. Start it with sim.process(...), which may begin by yielding"
        " a delay, or make it a step with then_process."
    )


def check_option(name: str, value: object, options: Iterable[str]) -> None:
    known = list(options)
    if not isinstance(value, str) or value not in known:
        raise ModelError(f"{name} cannot be {value!r}. {suggest(value, known)}")
