"""Keeps Python's collector of cycles from running more often than it is of use."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_MODELS_BETWEEN_COLLECTIONS = 6


def collect_earlier_models() -> None:
    """Free the last few models before the next is built, while they are still in the processor's cache."""
    if gc.isenabled() and gc.get_count()[1] >= _MODELS_BETWEEN_COLLECTIONS:
        gc.collect(1)


@contextmanager
def fewer_collections() -> Iterator[None]:
    """Python looks for cycles whenever a few hundred more objects are alive, as when a model or a line grows."""
    before = gc.get_threshold()[0]
    gc.set_threshold(before and max(before, _OBJECTS_BETWEEN_COLLECTIONS))
    try:
        yield
    finally:
        if before < _OBJECTS_BETWEEN_COLLECTIONS:
            gc.set_threshold(before)
