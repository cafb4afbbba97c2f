"""A network's nodes and channels as plain data."""

from collections.abc import Iterator, Mapping, Sequence, Set

from quaysim.network.analysis.shape import is_side
from quaysim.network.base.kinds import Pull
from quaysim.network.base.node import Node, Port
from quaysim.scene.description import Link, Part


def describe_nodes(nodes: Sequence[Node], lane_sets: Mapping[Node, str]) -> Iterator[Part | Link]:
    """These nodes and their links. A channel runs on through any node that is not among them."""
    shown = set(nodes)
    for node in nodes:
        group = node._wiring.group
        yield Part(node.label, node._kind, group.path if group else "", lane_sets.get(node, ""), node._traits)
        yield from _channels(node, shown)
        for label in node._uses():
            yield Link(node.path, label, "uses")


def _channels(node: Node, shown: Set[Node]) -> Iterator[Link]:
    for index, output in enumerate(node.outputs):
        receiver = output.receiver
        passed: set[Port] = set()
        while receiver is not None and receiver.node not in shown and receiver not in passed:
            passed.add(receiver)
            receiver = receiver.node.outputs[0].receiver
        if receiver is not None and receiver.node in shown:
            is_pulled = output.kind is Pull
            yield Link(
                node.path,
                receiver.node.path,
                "pull" if is_pulled else "push",
                is_side(output) or is_side(receiver),
                index,
            )
