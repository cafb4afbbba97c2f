"""Synchronous notifications."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from quaysim.kernel.checks import check_function
from quaysim.kernel.errors import ModelError

E = TypeVar("E")


class Events(Generic[E]):
    """Passes each event to its subscribers at once, in the order in which they subscribed.

    A change of subscriptions that is made while an event is being passed on applies after that event.
    """

    def __init__(self, on_change: Callable[[], object] | None = None) -> None:
        self._on_change = on_change or (lambda: None)
        # Replaced, never changed, so that a dispatch under way keeps the subscribers it began with.
        self.subscribers: tuple[tuple[Callable[[Any], object], tuple[type, ...]], ...] = ()

    def subscribe(self, listener: Callable[[Any], object], *types: type[E]) -> None:
        """Call `listener(event)` for events of these types, or for all events if no type is given."""
        check_function("A listener", listener)
        if not all(isinstance(kind, type) for kind in types):
            raise ModelError(f"Events are chosen by their classes, not by {types!r}.")
        self.subscribers += ((listener, types or (object,)),)
        self._on_change()

    def unsubscribe(self, listener: Callable[[Any], object]) -> None:
        """End every subscription of `listener`."""
        remaining = tuple(entry for entry in self.subscribers if entry[0] != listener)
        if len(remaining) == len(self.subscribers):
            raise ModelError(f"{listener!r} is not subscribed to these events.")
        self.subscribers = remaining
        self._on_change()

    def emit(self, event: E) -> None:
        """Pass `event` on."""
        for listener, types in self.subscribers:
            if isinstance(event, types):
                listener(event)
