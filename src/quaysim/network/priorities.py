"""The priority of a step or a subnetwork is of use only if the items before it wait in that order."""

from typing import Any

from quaysim.kernel.errors import ModelError
from quaysim.network.nodes.compound import CompoundNode
from quaysim.network.nodes.each import Each
from quaysim.network.nodes.node import Node, PassingNode
from quaysim.network.nodes.queues import Queue
from quaysim.network.nodes.services import Delay, Service
from quaysim.network.shape import main_inputs

_KINDS_THAT_CHANGE_ITEMS = ("map", "match", "split", "custom")


def spread_priority(step: Delay[Any] | CompoundNode[Any, Any]) -> None:
    """Give its priority to the lines before it that have no order of their own."""
    preempts = isinstance(step, Service) and step._on_preemption != "finish"
    pending = [(step.input.sender, False)]
    seen: set[Node] = set()
    has_line = False
    for output, is_changed in pending:
        if output is None or (node := output.node) in seen:
            continue
        seen.add(node)
        is_queue = isinstance(node, Queue) and node.capacity != 0 and output is node.output
        if isinstance(node, Queue | Each) and (is_queue or (isinstance(node, Each) and output is node.entrance)):
            has_line = True
            if node._priority is None and getattr(node, "_policy", "fifo") == "fifo":
                if is_changed:
                    raise ModelError(
                        f"{step.path!r} has a priority, but items change on their way from {node.path!r}. Give"
                        f" {node.path!r} a priority= too, or put a queue just before it."
                    )
                node._priority = step._needs.priority
        elif _is_passed_at_once(node) and (preempts or bool(step._needs.amounts) or len(main_inputs(node)) == 1):
            is_changed = is_changed or node._kind in _KINDS_THAT_CHANGE_ITEMS
            pending += [(port.sender, is_changed) for port in main_inputs(node)]
    if not (has_line or preempts or step._needs.amounts):
        raise ModelError(f"{step.path!r}: priority= orders the queue before it, but there is none. Add one.")


def _is_passed_at_once(node: Node) -> bool:
    is_subnetwork = isinstance(node, CompoundNode) and not isinstance(node, Each)
    return is_subnetwork or isinstance(node, PassingNode) or (isinstance(node, Queue) and node.capacity == 0)
