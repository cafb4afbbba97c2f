"""`any_of` and `all_of`."""

from collections.abc import Generator, Iterable
from typing import Any, TypeAlias, TypeVar

from quaysim.kernel.errors import ModelError
from quaysim.processes.engine.combinations import Combination
from quaysim.resources.engine.waits import Wait

T = TypeVar("T")

ProcessBody: TypeAlias = Generator[Any, Any, T]
"""What the function of a process returns, as in `def truck() -> qs.ProcessBody[None]`."""


def any_of(things: Iterable[object]) -> Wait:
    """Yield it to wait for the first of these, which the `yield` gives. Durations that lose are called off."""
    members = _listed("any_of", things)
    if not members:
        raise ModelError("any_of an empty list would never be over. Give it at least one thing to wait for.")
    return Combination(members, False)


def all_of(things: Iterable[object]) -> Wait:
    """Yield it to wait for all of these. The `yield` gives a list of what each would have given."""
    return Combination(_listed("all_of", things), True)


def _listed(name: str, things: Iterable[object]) -> list[object]:
    if isinstance(things, str) or not isinstance(things, Iterable):
        raise ModelError(f"{name} takes a list, as in qs.{name}([claim, 10]), not {things!r:.200}.")
    return list(things)
