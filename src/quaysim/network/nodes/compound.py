"""Groups of nodes."""

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from quaysim.kernel.checks import check_function, limit_or_none
from quaysim.kernel.errors import ModelError, located
from quaysim.network.engine.group import Entrance, Group
from quaysim.network.engine.holder import UNLIMITED
from quaysim.network.engine.match import MatchSide
from quaysim.network.engine.queue import Queue
from quaysim.network.engine.stores import Tokens
from quaysim.network.nodes.node import Fixed, Node
from quaysim.network.ports import Input, Output
from quaysim.network.site import Site
from quaysim.stats.readings import read_level

if TYPE_CHECKING:
    from quaysim.network.flow import Flow

In = TypeVar("In")
Exits = TypeVar("Exits")


class CompoundNode(Node, Generic[In, Exits]):
    """A labelled group of nodes with its own statistics, which holds at most `capacity` items if that is given.

    Override `build`. The group is made of a queue of tokens, a match at the entrance that gives each item one, the
    inner network, and a split at each exit that sends the token back.
    """

    _kind = "subnetwork"
    capacity: Fixed[int | None] = Fixed()

    def __init__(self, label: str, capacity: float | None = None) -> None:
        super().__init__(label)
        with located(repr(label)):
            self.capacity = limit_or_none("capacity", capacity, least=1)
        self.input: Input[In, Any] = Input(self, None)
        self.entrance: Output[In, Any] = Output(self, None, "the entrance")
        self.nodes: list[Node] = []
        """All nodes inside, at any depth."""

    def build(self, flow: "Flow[In, Any]") -> Exits:
        """Make the inner network from the flow at the entrance. Return the flow or flows that leave it, if any."""
        raise ModelError(f"{type(self).__name__} must define build(self, flow).")

    def _build(self, site: Site) -> None:
        size = self.capacity or UNLIMITED
        tokens = site.add(Queue(site.items, self.path, UNLIMITED, Tokens(site.items)))
        tokens.initial_count = min(size, UNLIMITED - 1)
        group = site.add(Group(site.items, self.path, size, tokens))
        entrance = site.add(Entrance(group))
        entrance.side = site.add(MatchSide(entrance))
        tokens.connect(entrance.side)
        self._use_for_all(entrance)
        self._use(group, group)

    def _rows(self) -> list[int]:
        group = self._wiring.core
        assert isinstance(group, Group)
        inner = (node for node in self.nodes if not isinstance(node, CompoundNode))
        return [row for node in inner for row in node._rows() if group.is_claimed_by(row)]

    def _figures(self) -> dict[str, Any]:
        group = self._wiring.holders[0]
        figures = self._holding(group) | {"capacity": self.capacity}
        if self.capacity:
            figures["utilization"] = read_level(group.level, group.calendar.now, self.capacity, with_series=False)
        return figures

    def _design(self) -> Hashable:
        return self.capacity


class Subnetwork(CompoundNode[In, Exits]):
    """A group that a function builds."""

    def __init__(self, label: str, function: Callable[["Flow[In, Any]"], Exits], capacity: float | None) -> None:
        super().__init__(label, capacity)
        check_function(f"{label!r}: what builds the subnetwork", function)
        self._function = function

    def build(self, flow: "Flow[In, Any]") -> Exits:
        return self._function(flow)
