"""Keeping a thread on one processor, where the system allows it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


def usable_processors() -> frozenset[int]:
    """Those that this thread may run on. Empty where the system has no affinity."""
    get_affinity = getattr(os, "sched_getaffinity", None)
    return frozenset(get_affinity(0) if get_affinity else ())


def confine_to(processors: Iterable[int]) -> bool:
    """Keep this thread, and what it starts, on these processors. False if the system does not allow it."""
    set_affinity = getattr(os, "sched_setaffinity", None)
    if set_affinity is None:
        return False
    try:
        set_affinity(0, processors)
    except OSError:
        return False
    return True


@contextmanager
def pinned(processor: int | None) -> Iterator[int | None]:
    """Pin this thread for the block. It gives the processor, or None if the thread is not pinned."""
    before = usable_processors()
    if processor is None or not confine_to({processor}):
        yield None
        return
    try:
        yield processor
    finally:
        confine_to(before)
