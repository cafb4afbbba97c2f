"""The errors that quaysim raises. Each message names the place and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_NAMES_LISTED = 12


class QuaysimError(Exception):
    """The base of every error that quaysim raises."""


class ModelError(QuaysimError, ValueError):
    """A model, or an argument to it, is wrong."""


class InputError(QuaysimError, ValueError):
    """A file or table cannot be read as asked."""


class UnknownNameError(QuaysimError, KeyError):
    """A label, column or parameter does not exist."""

    # KeyError would print the message in quotes.
    __str__ = Exception.__str__


class RunError(QuaysimError, RuntimeError):
    """A run cannot go on."""


class ClosedChannelError(RunError):
    """An item was sent on a closed channel, or pulled from one that was not ready."""


class DeadlockError(RunError):
    """Items block each other in a cycle, and none of them can ever move."""


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to `name`, or lists the names when none is near."""
    names = list(known)
    by_lower_case = {known_name.lower(): known_name for known_name in names}
    if nearest := get_close_matches(str(name).lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[nearest[0]]!r}?"
    return f"Choose from {listing(names)}." if names else "There are none."


def listing(names: Iterable[str]) -> str:
    """Quoted names with commas between them, cut short when there are many."""
    quoted = [repr(name) for name in names]
    hidden = len(quoted) - _MOST_NAMES_LISTED
    return ", ".join(quoted[:_MOST_NAMES_LISTED]) + (f" and {hidden:,} more" if hidden > 0 else "")


class located:  # noqa: N801
    """Put `place` before the message of a `ModelError` raised by code that does not know where it is."""

    # Each node that is made uses it several times, and `contextmanager` costs three times as much.
    __slots__ = ("_place",)

    def __init__(self, place: str) -> None:
        self._place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, ModelError):
            raise ModelError(f"{self._place}: {error}") from None
