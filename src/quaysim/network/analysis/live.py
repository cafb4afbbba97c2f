"""The state of a network's nodes, from what can be read. Asking a channel might call a user's function."""

from collections import Counter
from collections.abc import Iterator, Sequence

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.network.analysis.outlook import with_outlook
from quaysim.network.analysis.shape import main_inputs
from quaysim.network.base.channels import PushInput
from quaysim.network.base.node import Node, PassingNode, Port
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.holding.barrier import Barrier
from quaysim.network.engine.holding.cargo import Batch
from quaysim.network.engine.holding.queue import Queue
from quaysim.network.engine.jobs.station import Station
from quaysim.network.engine.regions.group import Group
from quaysim.network.engine.worker import Worker
from quaysim.network.nodes.passthrough import PassthroughNode
from quaysim.network.nodes.simple import DeadEnd
from quaysim.resources.engine.amounts import UNIT
from quaysim.resources.engine.units import UnitPool
from quaysim.scene.live import Status
from quaysim.stats.traits import Trait


def statuses(nodes: Sequence[Node]) -> Iterator[Status]:
    closed = _closed(nodes)
    for node in nodes:
        yield with_outlook(_status(node, node in closed), node)


def _status(node: Node, is_closed: bool) -> Status:
    core, word = node._wiring.core, node._held_as
    assert core is not None
    if not isinstance(core, Holder):
        return Status(node.path, int(core.passed), None, node._counted_as, 0, is_closed)
    if isinstance(core, Station):
        pool, blocked = core.servers, _blocked(node)
        busy, down = (
            int(pool.duty.at_work.value // UNIT) + blocked,
            int(pool.down.value) if isinstance(pool, UnitPool) else 0,
        )
        if pool.size == UNLIMITED:
            return Status(node.path, node.inside, None, word, blocked, is_closed, down=down)
        if servers := max(int(pool.size // UNIT), busy):
            return Status(node.path, busy, servers, word, blocked, is_closed, down=down)
        return Status(node.path, None, 0, "off duty", 0, is_closed)
    if isinstance(core, Queue):
        is_shut = isinstance(core.next, Barrier) and core.next.is_closed()
        word += ", shut" * is_shut
        return Status(node.path, node.inside, _places(node), word, 0, is_closed, is_shut or core.has_blocked())
    return Status(node.path, node.inside, _places(node), word, _blocked(node), is_closed)


def _places(node: Node) -> int | None:
    core = node._wiring.core
    places = core.capacity if isinstance(core, Holder) else UNLIMITED
    return None if places == UNLIMITED else places


def _blocked(node: Node) -> int:
    core = node._wiring.core
    if isinstance(core, Worker):
        return len(core.blocked.listed())
    if node.inputs and isinstance(batch := node.inputs[0].link, Batch):
        return node.inside * batch.has_blocked()
    if node._wiring.held is None:
        return 0
    outboxes = (output.link.prev for output in node.outputs if output.link is not None)
    return sum(outbox.level.value for outbox in outboxes if isinstance(outbox, Holder))


def _closed(nodes: Sequence[Node]) -> set[Node]:
    """Those that are shut themselves, and those that only pass items on to such nodes."""
    pending = [node for node in nodes if _is_shut(node)]
    closed = set(pending)
    ways_shut: Counter[Node] = Counter()
    for node in pending:
        for port in main_inputs(node):
            if port.sender is not None and (sender := port.sender.node) not in closed and _passes_on(sender):
                ways_shut[sender] += 1
                if ways_shut[sender] == len(sender.outputs) or isinstance(sender, PassthroughNode):
                    closed.add(sender)
                    pending.append(sender)
    return closed


def _passes_on(node: Node) -> bool:
    is_without_room = Trait.QUEUES in node._traits and not node._wiring.holders
    return isinstance(node, PassingNode) or isinstance(node._wiring.core, Group) or is_without_room


def _is_shut(node: Node) -> bool:
    places, inputs = _places(node), main_inputs(node)
    if isinstance(node, DeadEnd) or (places is not None and node.inside >= places):
        return True
    return bool(inputs) and all(map(_refuses, inputs))


def _refuses(port: Port) -> bool:
    """Between events, an item still waits before an input only if it has been refused."""
    if isinstance(port, PushInput) and not port.is_open:
        return True
    link = port.link
    assert link is not None
    return link.is_closed() or (not link.depends_on_item and link.prev is not link and link.prev.has_blocked())
