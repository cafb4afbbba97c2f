"""The priority of a step or a subnetwork, or a fleet's rule, is of use only if the items before it wait in line."""

from typing import Any

from quaysim.kernel.errors import ModelError
from quaysim.network.analysis.shape import main_inputs
from quaysim.network.base.node import Node, Output, PassingNode, design_of
from quaysim.network.nodes.cargo import Unload
from quaysim.network.nodes.each import Each
from quaysim.network.nodes.passthrough import PassthroughNode
from quaysim.network.nodes.queues import Queue
from quaysim.network.nodes.routing import Fork
from quaysim.network.nodes.services import StepNode
from quaysim.network.nodes.sources import Arrivals
from quaysim.network.nodes.subnetwork import Subnetwork
from quaysim.network.nodes.transport import Transport


def spread_priority(step: StepNode[Any] | Subnetwork[Any] | Transport[Any]) -> None:
    """Give its priority to the lines before it that have no order of their own."""
    priority = step._needs.priority
    # Such a step also ranks items that come from different lines, so its priority acts even with no queue before it.
    compares = (
        bool(step._needs.demands)
        or isinstance(step, Transport)
        or (isinstance(step, StepNode) and step._on_preemption != "finish")
    )
    pending = [(step.input.sender, False)]
    seen: set[Output[Any, Any]] = set()
    has_line = False
    for output, is_changed in pending:
        if output is None or output in seen:
            continue
        seen.add(output)
        node = output.node
        if _is_line(output):
            has_line = True
            if _has_own_order(output):
                continue
            if is_changed or design_of(output.priority or priority) != design_of(priority):
                raise ModelError(
                    f"{step.path!r} has a priority, but it may not suit all items in {node.path!r}, as they change or"
                    f" go other ways. Give {node.path!r} a priority= too, or put a queue just before it."
                )
            output.priority = priority
        elif _is_passed_at_once(node) and (compares or len(main_inputs(node)) == 1):
            is_changed = is_changed or isinstance(node, PassthroughNode) or (isinstance(node, Fork) and node.sorts)
            pending += [(port.sender, is_changed) for port in main_inputs(node)]
    if not (has_line or compares):
        raise ModelError(f"{step.path!r}: priority= orders the queue before it, but there is none. Add one.")


def check_jobs_can_wait(transport: Transport[Any]) -> None:
    """A fleet with an assignment rule takes only jobs that wait, so it would refuse every arrival."""
    pending = [transport.input.sender]
    for output in pending:
        if output is None or _is_line(output):
            continue
        if isinstance(output.node, Arrivals):
            raise ModelError(
                f"{transport.path!r}: its fleet has assign=, which chooses among waiting items, but those of"
                f" {output.node.path!r} have nowhere to wait. Put a queue before it."
            )
        if _is_passed_at_once(output.node):
            pending += [port.sender for port in main_inputs(output.node) if port.sender not in pending]


def _is_line(output: Output[Any, Any]) -> bool:
    node = output.node
    if isinstance(node, Each):
        return output is node.entrance
    return output is node.outputs[-1] if isinstance(node, Unload) else isinstance(node, Queue) and node.capacity != 0


def _has_own_order(output: Output[Any, Any]) -> bool:
    node = output.node
    return isinstance(node, Queue) and output is node.output and (node._priority is not None or node._policy != "fifo")


def _is_passed_at_once(node: Node) -> bool:
    return isinstance(node, PassingNode | Queue) or node._is_region
