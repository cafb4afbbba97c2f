"""What can be told about a network from how its nodes are connected."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from quaysim.network.base.node import Input, Node, Output, PassingNode, Port
from quaysim.network.engine.routing.fork import FixedFork, ForkCore, ForkOutlet
from quaysim.network.nodes.each import Each
from quaysim.network.nodes.passthrough import PassthroughNode
from quaysim.network.nodes.queues import Queue
from quaysim.network.nodes.routing import Fork, Join
from quaysim.network.nodes.services import StepNode
from quaysim.network.nodes.simple import LoopJoint
from quaysim.network.nodes.sources import Arrivals
from quaysim.network.nodes.subnetwork import Subnetwork, enclosing_groups
from quaysim.stats.traits import Trait

_FEWEST_LANES_FOLDED = 3


def groups_around(port: Port) -> list[Subnetwork[Any]]:
    """The groups that a port is in, from the inside out. A connection is wherever it leads to."""
    joints: set[Node] = set()
    while isinstance(port.node, LoopJoint) and port.node not in joints:
        joints.add(port.node)
        port = port.node.outputs[0].receiver or port
    node = port.node
    own = [node] if isinstance(node, Subnetwork) and port is node.entrance else []
    return [*own, *enclosing_groups(node)]


def groups_left(output: Port, receiver: Port) -> list[Subnetwork[Any]]:
    """Those that a channel leads out of, from the inside out."""
    node, onward = output.node, receiver.node
    is_plain = not (node._is_region or isinstance(node, LoopJoint) or isinstance(onward, LoopJoint))
    if is_plain and node._wiring.group is onward._wiring.group:
        return []
    staying = groups_around(receiver)
    return [group for group in groups_around(output) if group not in staying]


def main_inputs(node: Node) -> Sequence[Input[Any, Any]]:
    return node.inputs[:1] if node.inputs and is_side(node.inputs[-1]) else node.inputs


def nodes_in_lane(start: Output[Any, Any]) -> list[Node]:
    """The nodes that get their items from this output alone, each after those that feed it."""
    found: list[Node] = []
    fed: Counter[Node] = Counter()
    outputs = [start]
    for output in outputs:
        port = output.receiver
        if port is None or isinstance(port.node, LoopJoint):
            continue
        node = port.node
        if is_side(port):
            continue
        fed[node] += 1
        if fed[node] == len(main_inputs(node)) - _is_rework_join(node):
            found.append(node)
            outputs += node.outputs
    return found


def _is_rework_join(node: Node) -> bool:
    """Whether it only joins one flow and a connection, as at the start of a loop within a lane."""
    senders = [port.sender.node for port in node.inputs[:3] if port.sender]
    return isinstance(node, Join) and len(senders) == 2 and any(isinstance(sender, LoopJoint) for sender in senders)


def nodes_counted_as_load(start: Output[Any, Any]) -> list[Node]:
    """The nodes whose items make a lane full: those that wait or are served in it, or are on their way to that."""
    counted, is_past_a_service = [], False
    for node in nodes_in_lane(start):
        is_past_a_service = is_past_a_service or (isinstance(node, StepNode) and Trait.SERVES in node._traits)
        if _holds_items(node) and not (is_past_a_service and _takes_time(node) and Trait.SERVES not in node._traits):
            counted.append(node)
    return counted


def nodes_feeding(port: Input[Any, Any]) -> list[Node]:
    """The nearest nodes before an input that hold items."""
    found: dict[Node, None] = {}
    ports = [port]
    for port in ports:
        if port.sender is not None and (node := port.sender.node) not in found:
            found[node] = None
            if not _holds_items(node):
                ports += main_inputs(node)
    return [node for node in found if _holds_items(node)]


def _takes_time(node: Node) -> bool:
    return bool(node._traits & (Trait.SERVES | Trait.DELAYS | Trait.MOVES))


def _holds_items(node: Node) -> bool:
    return not isinstance(node, PassingNode) and not node._is_region and bool(node._wiring.holders)


def like_lanes(nodes: Iterable[Node]) -> dict[Node, str]:
    """Equal names for the nodes that stand at the same place in lanes that are built alike."""
    names: dict[Node, str] = {}
    # Inner forks come first, so that an outer one can fold their sets further.
    for fork in reversed([node for node in nodes if isinstance(node, Fork)]):
        if len(fork.outputs) < _FEWEST_LANES_FOLDED:
            continue
        alike: dict[object, list[list[Node]]] = defaultdict(list)
        for output in fork.outputs:
            lane = nodes_in_lane(output)
            alike[tuple((type(node), re.sub(r"\d+", "0", node.path), node._design()) for node in lane)].append(lane)
        for lanes in alike.values():
            if len(lanes) >= _FEWEST_LANES_FOLDED:
                leaders = [names.get(node, node.path) for node in lanes[0]]
                for lane in lanes:
                    names.update(zip(lane, leaders, strict=True))
    return names


def why_endless(nodes: Sequence[Node]) -> str | None:
    """Why the network will never run out of things to do, if that is certain."""
    for node in nodes:
        if isinstance(node, Arrivals) and node.is_endless:
            return f"{node.path!r} has no limit"
    # Items may end, or wait for good, at these.
    finite = [node for node in nodes if not node.outputs or node._may_end_items or node._is_custom]
    can_end = _reached(finite, lambda node: [port.sender for port in node.inputs if _may_be_taken(port.sender)])
    stocked = [node for node in nodes if isinstance(node, Arrivals) or (isinstance(node, Queue) and node.initial_count)]
    for node in _reached(stocked, lambda node: [port.receiver for port in node.outputs if _may_be_taken(port)]):
        if node not in can_end and _takes_time(node):
            return f"items that reach {node.path!r} go round a loop with no way out"
    return None


def _may_be_taken(output: Output[Any, Any] | None) -> bool:
    fork = output and output.node._wiring.core
    if not (isinstance(fork, ForkCore) and output and isinstance(output.link, ForkOutlet)):
        return True
    is_avoided = bool(output.link.dead_end) and not fork.dead_end and not isinstance(fork, FixedFork)
    return fork.lanes.is_usable(output.link.lane) and not is_avoided


def on_main_path(group: Subnetwork[Any]) -> list[Node]:
    """The nodes of a group that the items from its entrance can reach."""
    members = set(group.nodes)

    def onward(node: Node) -> list[Port | None]:
        outputs = node.outputs[:1] if isinstance(node, PassthroughNode) else node.outputs
        ports = [port.receiver for port in (node.outputs[1:] if isinstance(node, Each) else outputs)]
        return [port for port in ports if port and port.node in members and not is_side(port)]

    return list(_reached([group], onward))[1:]


def is_side(port: Port) -> bool:
    node = port.node
    return port.is_side or (isinstance(node, PassthroughNode) and port is not node.input and port is not node.output)


def is_a_supply(node: Node) -> bool:
    """Whether its items wait to be used up as side items, so that it is no fault if some never are."""

    def onward(other: Node) -> list[Input[Any, Any] | None]:
        return [port.receiver for port in other.outputs] if other is node or not _holds_items(other) else []

    return any(
        port is not None and is_side(port) and not port.is_side
        for other in _reached([node], onward)
        for port in onward(other)
    )


def _reached(starts: Iterable[Node], peers: Callable[[Node], Sequence[Port | None]]) -> dict[Node, None]:
    pending = list(starts)
    found = dict.fromkeys(pending)
    for node in pending:
        for peer in peers(node):
            if peer is not None and peer.node not in found:
                found[peer.node] = None
                pending.append(peer.node)
    return found
