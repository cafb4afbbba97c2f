"""From nodes to a running engine: check the network, make its cores, connect them and survey them."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

from quaysim.kernel.errors import ModelError, located
from quaysim.network.analysis.shape import (
    groups_around,
    groups_left,
    nodes_counted_as_load,
    nodes_feeding,
    on_main_path,
)
from quaysim.network.base.context import BuildContext
from quaysim.network.base.node import Input, Node, Output
from quaysim.network.builder.priorities import check_jobs_can_wait, spread_priority
from quaysim.network.builder.survey import survey
from quaysim.network.engine import chains
from quaysim.network.engine.holding import cargo
from quaysim.network.engine.holding.outbox import Handoff, Outbox
from quaysim.network.engine.holding.unbatcher import Unbatcher
from quaysim.network.engine.link import Link
from quaysim.network.engine.mapping import SplitOutlet
from quaysim.network.engine.regions.admission import Admission
from quaysim.network.engine.regions.group import Entrance, Exit
from quaysim.network.engine.routing.junction import Junction
from quaysim.network.engine.routing.keyed import KeyedMatch
from quaysim.network.engine.routing.lanes import RankedLanes
from quaysim.network.engine.routing.match import MatchCore
from quaysim.network.engine.watchers import LoadCounter
from quaysim.network.nodes.cargo import Batch, Load
from quaysim.network.nodes.queues import Queue
from quaysim.network.nodes.routing import MOST_LANES, Fork, Join
from quaysim.network.nodes.services import StepNode
from quaysim.network.nodes.simple import LoopJoint
from quaysim.network.nodes.subnetwork import Subnetwork, enclosing_groups
from quaysim.network.nodes.transport import Transport
from quaysim.stats.traits import Trait

# Items are handed on by nested calls. After this many, the next queue breaks the chain.
_DEPTH_BEFORE_PAUSE = 48
# Nodes that hold nothing cannot break it, so a run of them has a limit.
MOST_LINKS_WITHOUT_A_STOP = 5_000
_FRAMES_PER_LINK = 12
_WITH_NEEDS, _WITH_LANES = (StepNode, Subnetwork, Transport), (Fork, Join)


def assemble(nodes: Sequence[Node], context: BuildContext) -> int:
    """Returns how much deeper than usual Python's calls may nest while the network runs."""
    for node in nodes:
        _check_connected(node)
        if isinstance(node, Subnetwork):
            _check_keeps_items(node)
        if isinstance(node, Batch):
            _check_can_fill(node)
        if isinstance(node, _WITH_NEEDS) and node._needs.priority is not None:
            spread_priority(node)
        if isinstance(node, Transport) and node._fleet._assign is not None:
            check_jobs_can_wait(node)
    _check_regions_cannot_pause(nodes)
    for node in nodes:
        node._wiring.context = context
        with located(repr(node.path)):
            node._build(context)
    for node in nodes:
        for output in node.outputs:
            _connect(output, context)
        if node._wiring.uses:
            _note_regions_around(node)
        while node._wiring.on_built:
            node._wiring.on_built.pop(0)()
    order = _order_for_survey(nodes, context)
    longest = chains.longest_chain(order, MOST_LINKS_WITHOUT_A_STOP)
    survey(order)
    _place_pauses(context.links)
    chains.check_paths(order, 2 * MOST_LANES)
    for link in order:
        if isinstance(link, KeyedMatch):
            _check_side_is_known(link)
    depth = _FRAMES_PER_LINK * longest if longest > _DEPTH_BEFORE_PAUSE // 2 else 0
    sys.setrecursionlimit(sys.getrecursionlimit() + depth)
    try:
        chains.start_links(context.links, order)
    finally:
        sys.setrecursionlimit(sys.getrecursionlimit() - depth)
    for node in nodes:
        if isinstance(node, _WITH_LANES) and node.policy.goes_by_load:
            _count_loads(node)
        if isinstance(node, Subnetwork) and any(isinstance(q, Queue) and q.initial_count for q in node.nodes):
            _admit_initial_items(node)
        if isinstance(node, Load) and isinstance(core := node._wiring.core, cargo.Load):
            holders = [supply._wiring.holders[0] for supply in nodes_feeding(node.side)]
            core.supplies = [holder.parts if isinstance(holder, Unbatcher) else holder for holder in holders]
    return depth


def _check_connected(node: Node) -> None:
    for output in node.outputs:
        if output.receiver is None:
            raise ModelError(
                f"Items from {output} go nowhere. Continue that flow, or end it with then_sink or then_dead_end."
            )
    for port in node.inputs:
        if port.sender is None:
            what = "The connection" if isinstance(node, LoopJoint) else "An input of"
            receiver = node.outputs[0].receiver if isinstance(node, LoopJoint) else None
            leading = f", which leads to {receiver.node.path!r}," if receiver else ""
            raise ModelError(
                f"{what} {node.path!r}{leading} has no sender. End a flow with then_connect to give it one."
            )
    if isinstance(node, Join) and (group := node._wiring.group):
        is_inside = [group in groups_around(port.sender) for port in node.inputs if port.sender]
        if any(is_inside) and not all(is_inside):
            raise ModelError(
                f"{node.path!r} lets items into {group.path!r} past its entrance. Join the flows before the subnetwork."
            )


def _check_keeps_items(group: Subnetwork[Any]) -> None:
    is_limited = group.capacity is not None or group._needs.demands
    if is_limited and any(Trait.STOCKS in node._traits for node in group.nodes):
        for node in on_main_path(group):
            if Trait.STOCKS in node._traits:
                raise ModelError(
                    f"{node.path!r} only counts its items, so they would lose their places in {group.path!r}. Give it"
                    " another policy."
                )


def _check_regions_cannot_pause(nodes: Sequence[Node]) -> None:
    regions = [(node, need) for node in nodes if isinstance(node, Subnetwork) for need in node._needs.resources]
    for region, resource in regions:
        steps = [node for node in nodes if resource._is_preempted and isinstance(node, StepNode)]
        has_victims = sum(resource in step._needs.resources for step in steps) > 1
        if resource._breaks_down or (resource._is_preempted and not has_victims):
            how = "whose units break down" if resource._breaks_down else "from which a step with preempt= would take"
            raise ModelError(
                f"{region.path!r} needs {resource.label!r}, {how}, but a subnetwork cannot pause. Move needs= to the"
                " steps inside it."
            )


def _note_regions_around(node: Node) -> None:
    """Tell the node's admissions whose tokens an item still holds when it gets there."""
    links = node._lenders if isinstance(node, Subnetwork) else [port.link for port in node.inputs]
    for position, link in enumerate(links):
        if isinstance(link, Admission):
            around = [*(lender for group in enclosing_groups(node) for lender in group._lenders), *links[:position]]
            link.enclosing = [lender for lender in around if isinstance(lender, Admission)]


def _check_can_fill(batch: Batch[Any]) -> None:
    for group in groups_around(batch.input) if batch._timeout is None else ():
        if any(node._may_add_items or node._is_custom for node in (group, *group.nodes)):
            return
        if group._most is not None and group._most < (batch._size or 0):
            raise ModelError(
                f"{batch.path!r} waits for {batch._size} items, but {group.path!r} holds at most {group._most}. Give it"
                " a timeout=, or the subnetwork a larger capacity."
            )


def _connect(output: Output[Any, Any], context: BuildContext) -> None:
    """Connect two ports' cores, through an exit of each group that the channel leaves."""
    receiver: Input[Any, Any] | None = output.receiver
    assert receiver is not None and receiver.link is not None and output.link is not None  # noqa: PT018
    link = output.link
    for group in groups_left(output, receiver):
        for lender in reversed(group._lenders):
            way_out = context.add(Exit(lender))
            link.connect(way_out)
            link = way_out
    link.connect(receiver.link)


def _order_for_survey(nodes: Iterable[Node], context: BuildContext) -> list[Link]:
    """The links, each after those that it asks."""
    if (order := chains.downstream_first(context.links, chains.asked_by)) is None:
        # A loop with no stop in it would be asked round for ever, so its connection gets a queue.
        on_loops = _on_cycles(context.links, chains.asked_by)
        for node in nodes:
            if isinstance(node, LoopJoint) and (guard := node._wiring.core) in on_loops:
                assert guard is not None
                relay = context.add(Outbox(context.items, node.path))
                relay.connect(guard.next)
                guard.connect(relay)
                node._use(guard, relay)
        order = chains.downstream_first(context.links, chains.asked_by)
    assert order is not None
    return order


def _place_pauses(links: list[Link]) -> None:
    if (order := chains.downstream_first(links, chains.handed_to)) is None:
        for link in _on_cycles(links, chains.handed_to):
            link.pauses = link.can_pause()
        order = chains.downstream_first(links, chains.handed_to)
    assert order is not None
    chains.break_chains(order, _DEPTH_BEFORE_PAUSE)


def _on_cycles(links: Sequence[Link], ways: chains.Ways) -> set[Link]:
    import numpy as np
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    index = {link: position for position, link in enumerate(links)}
    edges = np.array([(index[link], index[way]) for link in links for way in ways(link)])
    graph = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(len(links), len(links)))
    _, component = connected_components(graph, connection="strong")
    return {links[a] for a, b in edges.tolist() if component[a] == component[b]}


def _check_side_is_known(match: KeyedMatch) -> None:
    """The index must hear of each side item while it waits, and some nodes cannot say what theirs will be."""
    pending, seen = [match.side.prev], set()
    while pending:
        link = pending.pop()
        if link in seen or link.is_stop() or (isinstance(link, Handoff) and link.buffers()):
            continue
        seen.add(link)
        if isinstance(link, SplitOutlet | MatchCore):
            raise ModelError(
                f"{match.label!r} pairs by key, so its side items must wait where it can see them. Put a queue with"
                f" room after {link.label!r}."
            )
        pending += link.ways_in()


def _admit_initial_items(node: Subnetwork[Any]) -> None:
    """Items that start on a group's main path take places in it, like those that come through its entrance."""
    entrance = node.entrance.link
    if not isinstance(entrance, Entrance):
        return
    for queue in on_main_path(node):
        for item in queue._rows() if isinstance(queue, Queue) else ():
            for claim in node._lenders:
                if isinstance(claim, Admission) and not claim.admit_initial(item, {}):
                    raise ModelError(
                        f"{node.path!r} starts with more items in {queue.path!r} than its capacity or its pools allow."
                        " Give it fewer initial items, or more room."
                    )
            if entrance.group.is_closed():
                raise ModelError(
                    f"{node.path!r} holds at most {node.capacity} items, but starts with more in {queue.path!r}."
                    " Give it fewer initial items, or the subnetwork a larger capacity."
                )
            entrance.group.give_token(item)


def _count_loads(node: Fork | Join) -> None:
    core = node._wiring.core
    assert isinstance(core, Junction) and isinstance(core.lanes, RankedLanes)  # noqa: PT018
    if isinstance(node, Fork):
        step, lanes = 1, [nodes_counted_as_load(output) for output in node.outputs]
    else:
        step, lanes = -1, [nodes_feeding(port) for port in node.inputs]
    for lane, members in enumerate(lanes):
        counter = LoadCounter(core.lanes, lane, step)
        for member in members:
            for holder in member._wiring.holders:
                counter.add(holder.level.value)
                holder.watch(counter)
