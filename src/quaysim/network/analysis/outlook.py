"""What gates and loads show beyond their counts: their values, and what they will do next."""

import heapq
from collections.abc import Callable, Iterator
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
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.holding.barrier import Barrier
from quaysim.network.engine.holding.cargo import Load
from quaysim.network.nodes.queues import Gate
from quaysim.resources.model import VaryingResource
from quaysim.resources.schedules.schedule import Schedule
from quaysim.scene.live import Status

_FURTHEST_CHANGE = 500
_MOST_ITEMS_TESTED = 8
_MILLION = 1e6
# The time, the position among a gate's values, and the new value.
_Change = tuple[int, int, Any]
# For each gate that has been looked at, the changes of its values that were then still to come.
_to_come: WeakKeyDictionary[Node, Iterator[_Change]] = WeakKeyDictionary()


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
    """Values that cannot be foreseen, such as levels, are taken to stay as they are."""
    now, scale = int(barrier.calendar.now), barrier.calendar.scale
    values = [variable.at(now) for variable in barrier.variables]
    changes = _changes_after(gate, now, scale)
    if gate._test is None:
        word, micros = "shuts" if all(values) else "opens", _next_turn(all, values, changes)
        return status if micros is None else status._replace(note=word, note_time=scale.number(micros))
    shown = ", ".join(f"{round(value, 2):,.10g}" if is_number(value) else f"{value!s:.20}" for value in values)
    if (micros := _next_opening(gate, gate._test, values, copy(changes))) is not None:
        return status._replace(note=f"{shown}, opens", note_time=scale.number(micros))
    if all(isinstance(each, Schedule) for each in gate._sources) and (change := next(changes, None)):
        return status._replace(note=f"{shown}, changes", note_time=scale.number(change[0]))
    return status._replace(note=shown)


def _next_opening(
    gate: Gate[Any], test: Callable[..., object], values: list[Any], changes: Iterator[_Change]
) -> int | None:
    """When one of the first items in line passes the test, if none does now. A test must change nothing."""
    queue = gate._wiring.core
    assert isinstance(queue, Holder)
    items, at_hand = queue.items, queue.items.at_hand
    waiting = [items.shown(item, items.values[item]) for item in queue.waiting_items(_MOST_ITEMS_TESTED)]
    items.at_hand = at_hand

    def lets_one_go(values: list[Any]) -> bool:
        return any(test(item, *values) for item in waiting)

    # A test that fails on a value to come is for the run to report, once it gets there.
    with suppress(Exception):
        if waiting and not lets_one_go(values):
            return _next_turn(lets_one_go, values, changes)
    return None


def _next_turn(is_open: Callable[[list[Any]], bool], values: list[Any], changes: Iterator[_Change]) -> int | None:
    was_open, values = is_open(values), list(values)
    for micros, together in groupby(islice(changes, _FURTHEST_CHANGE), key=lambda change: change[0]):
        for _, source, value in together:
            values[source] = value
        if is_open(values) != was_open:
            return int(micros)
    return None


def _changes_after(gate: Gate[Any], now: int, scale: Timescale) -> Iterator[_Change]:
    if gate not in _to_come:
        merged = heapq.merge(*(_changes(source, row, scale) for row, source in enumerate(gate._sources)))
        _to_come[gate] = tee(merged, 1)[0]
    changes = _to_come[gate]
    while (change := next(copy(changes), None)) and change[0] <= now:
        next(changes)
    return copy(changes)


def _changes(source: Schedule[Any] | VaryingResource, row: int, scale: Timescale) -> Iterator[_Change]:
    # A table fails if it is read past its end.
    with suppress(QuaysimError):
        changes = source.changes(scale) if isinstance(source, Schedule) else source._foreseen()
        yield from ((micros, row, value) for micros, value in changes)
