"""Groups of nodes."""

from collections.abc import Callable, Hashable, Iterator
from itertools import pairwise
from typing import Any, Generic, TypeVar

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import located
from quaysim.network.base.context import BuildContext
from quaysim.network.base.node import Fixed, Input, Node, Output, design_of
from quaysim.network.engine.holding.unbatcher import Unbatcher
from quaysim.network.engine.link import Link
from quaysim.network.engine.regions.admission import Admission, Requirement
from quaysim.network.engine.regions.group import Entrance, Group
from quaysim.network.settings.needs import Needs, NeedsOf
from quaysim.resources.demands import utilization_of
from quaysim.resources.engine.amounts import UNIT
from quaysim.resources.engine.pools import PoolCore
from quaysim.resources.settings import Varying, greatest_count, varies
from quaysim.stats.parts import Crowd
from quaysim.stats.readings import read_level
from quaysim.stats.traits import Trait

In = TypeVar("In")

_MOST_SCHEDULED = 10**12


class Subnetwork(Node, Generic[In]):
    """A group of nodes, with an entrance from which a flow builds them."""

    _kind = "subnetwork"
    _traits = Trait.STORES | Trait.VISITED
    _is_region = True
    capacity: Fixed[Any] = Fixed()

    def __init__(
        self,
        label: str,
        capacity: float | Varying | None = None,
        needs: NeedsOf[In] | None = None,
        priority: Callable[[In], Any] | None = None,
    ) -> None:
        super().__init__(label)
        with located(repr(label)):
            self._most = greatest_count("capacity", capacity, 1, _MOST_SCHEDULED if varies(capacity) else None, True)
            self.capacity = self._depend_on(capacity) if varies(capacity) else self._most
            self._needs = Needs(needs, priority)
        for resource in self._needs.resources:
            self._depend_on(resource)
        # The links whose tokens the items inside hold, outermost first.
        self._lenders: list[Link] = []
        self._places: PoolCore | None = None
        self.input: Input[In, Any] = Input(self, None)
        self.entrance: Output[In, Any] = Output(self, None, "the entrance")
        self.nodes: list[Node] = []
        """All nodes inside, at any depth."""

    def _build(self, context: BuildContext) -> None:
        size = UNLIMITED if varies(self.capacity) else self.capacity or UNLIMITED
        group = context.add(Group(context.items, self.path, size))
        entrance = group.entrance = context.add(Entrance(group))
        self._use_for_all(entrance)
        self._use(group, group)
        claims = [claim for claim in (self._scheduled_places(context), self._needs.build(context, self.path)) if claim]
        self._lenders, self.input.link = [*claims, group], (*claims, entrance)[0]
        for claim, way in pairwise((*claims, entrance)):
            claim.connect(way)

    def _scheduled_places(self, context: BuildContext) -> Admission | None:
        """A capacity that varies is a pool of its own."""
        if not varies(self.capacity):
            return None
        most = UNLIMITED if self._most is None else self._most * UNIT
        self._places = PoolCore(context.clock.calendar, self.path, most, False)
        self._places.follow(context.resources.variable(self.capacity))
        admission = context.add(Admission(context.items, self.path, [Requirement(self._places, UNIT, None)]))
        admission.is_anonymous = True
        return admission

    def _rows(self) -> list[int]:
        group = self._wiring.core
        assert isinstance(group, Group)
        rows = [row for node in self.nodes if not node._is_region for row in node._rows()]
        unbatchers = (core for node in self.nodes if isinstance(core := node._wiring.core, Unbatcher))
        rows += [row for spread in unbatchers for row in spread.parts.store.listed()]
        rows += {shared.batch for shared in group.items.stand_ins.values()}.difference(rows)
        for row in rows:
            rows += group.items.cargo.get(row, ())
        return [row for row in rows if group.is_claimed_by(row)]

    def _figures(self) -> dict[str, Any]:
        group = self._wiring.holders[0]
        if places := self._places:
            return self._holding(group) | {"utilization": utilization_of(places.duty)}
        figures = self._holding(group) | {"capacity": self.capacity}
        if self.capacity:
            figures["utilization"] = read_level(group.level, group.calendar.now, self.capacity, with_series=False)
        return figures

    def _crowd(self) -> Crowd:
        return self._crowd_in(self._wiring.holders[0])

    def _design(self) -> Hashable:
        return design_of(self.capacity), self._needs.design()


def enclosing_groups(node: Node) -> Iterator[Subnetwork[Any]]:
    """The groups that a node was built in, from the inside out."""
    while isinstance(group := node._wiring.group, Subnetwork):
        yield group
        node = group
