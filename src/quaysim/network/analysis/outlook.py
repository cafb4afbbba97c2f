"""What gates and loads show beyond their counts: their values, and what they will do next."""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from itertools import groupby, islice, tee
from typing import Any
from weakref import WeakKeyDictionary

from quaysim.kernel.checks import is_number
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.engine.timers import NOT_DUE
from quaysim.kernel.errors import QuaysimError
from quaysim.kernel.time.timescale import Timescale
from quaysim.network.base.node import Node
from quaysim.network.engine.holding.barrier import Barrier
from quaysim.network.engine.holding.cargo import Load
from quaysim.network.nodes.queues import Gate
from quaysim.resources.schedules.schedule import Schedule
from quaysim.scene.live import Status

_FURTHEST_CHANGE = 500
_MILLION = 1e6
# For each gate that has been looked at, the changes of its schedules that were then still to come.
_to_come: WeakKeyDictionary[Node, Iterator[tuple[int, int, Any]]] = WeakKeyDictionary()


def with_outlook(status: Status, node: Node) -> Status:
    core = node._wiring.core
    if isinstance(core, Load):
        return _of_load(status, core)
    if isinstance(node, Gate) and isinstance(barrier := node.output.link, Barrier):
        return _of_gate(status, node, barrier)
    return status


def _of_load(status: Status, load: Load) -> Status:
    if not load.is_collecting:
        return status
    room, due = int(load._room), load.calendar.timers.due(load.items.finished[load.current])
    status = status._replace(amount=(room - int(load.room_left)) / _MILLION, word="loaded")
    status = status._replace(of=None if room >= UNLIMITED else room / _MILLION)
    if due == NOT_DUE:
        return status._replace(note="leaves when full")
    return status._replace(note="leaves", note_time=load.calendar.scale.number(due))


def _of_gate(status: Status, gate: Gate[Any], barrier: Barrier) -> Status:
    """A test is the user's function, which must not be called, so then only the next change can be told."""
    scale, values = barrier.calendar.scale, [variable.at(barrier.calendar.now) for variable in barrier.variables]
    changes = _changes_after(gate, int(barrier.calendar.now), scale)
    if gate._test is not None:
        shown = ", ".join(f"{round(value, 2):,.10g}" if is_number(value) else f"{value!s:.20}" for value in values)
        for micros, _, _ in changes:
            return status._replace(note=f"{shown}, changes", note_time=scale.number(micros))
        return status._replace(note=shown)
    is_open = all(values)
    for micros, together in groupby(islice(changes, _FURTHEST_CHANGE), key=lambda change: change[0]):
        for _, source, value in together:
            values[source] = value
        if all(values) != is_open:
            return status._replace(note="shuts" if is_open else "opens", note_time=scale.number(micros))
    return status


def _changes_after(gate: Gate[Any], now: int, scale: Timescale) -> Iterator[tuple[int, int, Any]]:
    if gate not in _to_come:
        sources = enumerate(gate._sources)
        merged = heapq.merge(*(_changes(each, row, scale) for row, each in sources if isinstance(each, Schedule)))
        _to_come[gate] = tee(merged, 1)[0]
    changes = _to_come[gate]
    while (change := next(copy(changes), None)) and change[0] <= now:
        next(changes)
    return copy(changes)


def _changes(schedule: Schedule[Any], row: int, scale: Timescale) -> Iterator[tuple[int, int, Any]]:
    # A table fails if it is read past its end.
    with suppress(QuaysimError):
        yield from ((micros, row, value) for micros, value in schedule.changes(scale))
