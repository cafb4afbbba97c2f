"""Items that are in the network at time 0, as they were observed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.labels import find_by_label
from quaysim.kernel.time.units import Duration
from quaysim.network.analysis.shape import groups_around
from quaysim.network.base.containers import ContainerNode
from quaysim.network.base.context import BuildContext
from quaysim.network.base.node import Node
from quaysim.network.engine.holding import queue
from quaysim.network.engine.holding.delay import NOT_KNOWN
from quaysim.network.engine.link import Link
from quaysim.network.engine.regions.admission import Admission
from quaysim.network.engine.regions.group import Group
from quaysim.network.engine.worker import Worker
from quaysim.network.nodes.each import Each
from quaysim.resources.engine.claims import ResourceCore
from quaysim.resources.pools import Pool
from quaysim.stats.traits import Trait


@dataclass(frozen=True)
class Observed:
    """The arguments of `start_with`."""

    label: str
    item: Any
    spent: Duration
    left: Duration | None
    age: Duration | None
    units: Mapping[Pool, Any]


def place_observed(observed: Sequence[Observed], nodes: Mapping[str, Node], context: BuildContext) -> None:
    """Those that name their units choose first, and those that have waited longest get the first turns."""
    timed = []
    for serial, each in enumerate(observed):
        with located(f"start_with({each.label!r}, {each.item!r:.200})"):
            timed.append((-int(context.clock.scale.duration(each.spent)), serial, each))
    items = {}
    for _, serial, each in sorted(timed, key=lambda entry: not entry[2].units):
        with located(f"start_with({each.label!r}, {each.item!r:.200})"):
            items[serial] = _admitted(each, serial, find_by_label(nodes, each.label), context)
    for since, serial, each in sorted(timed, key=lambda entry: entry[:2]):
        with located(f"start_with({each.label!r}, {each.item!r:.200})"):
            _place(items[serial], since, each.left, find_by_label(nodes, each.label), context)


def _admitted(observed: Observed, serial: int, node: Node, context: BuildContext) -> int:
    """A new item, which has all that it would have taken on its way into the node."""
    core, items, scale = node._wiring.core, context.items, context.clock.scale
    holds_items = node._may_start_full and Trait.STOCKS not in node._traits
    if not (holds_items and isinstance(node, ContainerNode) and isinstance(core, queue.Queue | Worker)):
        raise ModelError(
            f"items can start in a queue with room, a gate, a delay, a service or crane work at a rate, and not in"
            f" {node.path!r}."
        )
    groups = sorted(groups_around(node.input), key=lambda group: len(group.path))
    if any(isinstance(group, Each) for group in groups):
        raise ModelError("a part cannot start without its whole. Start the whole before then_each, with fewer parts.")
    spent, age = (scale.duration(observed.spent if time is None else time) for time in (None, observed.age))
    if age < spent:
        raise ModelError("its age is less than the time that it has spent in this node.")
    item = items.create(core.address, serial)
    items.set_value(item, observed.item)
    items.born[item], items.arrived = -age, items.arrived + 1
    lenders: list[Link | None] = [*(lender for group in groups for lender in group._lenders), node.input.link]
    wanted = _wanted_units(observed.units, lenders)
    for lender in lenders:
        if isinstance(lender, Admission) and not lender.admit_initial(item, wanted):
            raise ModelError(f"what it needs for {lender.label!r} is not free at time 0. Check the sizes and units=.")
        if isinstance(lender, Group):
            if lender.is_closed():
                raise ModelError(f"{lender.label!r} is full. Give it a larger capacity, or start with fewer items.")
            lender.give_token(item)
            items.since[items.token[item]] = -spent
    return item


def _wanted_units(units: Mapping[Pool, Any], lenders: Sequence[Link | None]) -> dict[ResourceCore, list[Any]]:
    if not (isinstance(units, Mapping) and all(isinstance(pool, Pool) for pool in units)):
        raise ModelError(f"units= takes a unit for each pool, as in {{berths: north}}, not {units!r:.200}.")
    needed = [core for lender in lenders if isinstance(lender, Admission) for core in lender.resources]
    wanted = {}
    for pool, given in units.items():
        listed = given if isinstance(given, list) and given not in pool.units else [given]
        if pool._core not in needed:
            raise ModelError(f"it needs nothing of {pool.label!r} there. Leave that out of units=.")
        if unknown := [unit for unit in listed if unit not in pool.units]:
            raise ModelError(f"{unknown[0]!r:.200} is not among the units of {pool.label!r}.")
        wanted[pool._running()] = listed
    return wanted


def _place(item: int, since: int, left: Duration | None, node: Node, context: BuildContext) -> None:
    core = node._wiring.core
    assert isinstance(core, queue.Queue | Worker)
    if core.is_closed():
        raise ModelError(f"{node.path!r} is full at time 0. Give it more room or servers, or start with fewer items.")
    if isinstance(core, Worker):
        core.put_begun(item, since, NOT_KNOWN if left is None else context.clock.scale.duration(left))
    elif left is None:
        core.put_waiting(item, since)
    else:
        raise ModelError("left= is for a delay or a service. In a queue, give the time that it has waited as spent=.")
