"""The nodes behind `then_sail` and `then_crane_work`."""

from collections.abc import Callable, Hashable
from typing import Any, Protocol

from quaysim.kernel.checks import check_function, is_number, whole_number
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.network.base.containers import WorkerNode
from quaysim.network.base.context import BuildContext
from quaysim.network.base.node import Node, design_of
from quaysim.network.engine.holding.delay import is_function
from quaysim.network.nodes.each import Each
from quaysim.network.nodes.services import Delay
from quaysim.network.settings.timetables import check_time
from quaysim.port.engine.crane_work import CraneWorkCore
from quaysim.port.engine.cranes import CraneClient, ShipJob
from quaysim.port.engine.passages import Passage, Pilotage
from quaysim.port.engine.rail import Rail
from quaysim.port.quay import Berth, Quay
from quaysim.resources.claimable import Claimable
from quaysim.stats.traits import Trait

_MOST_AHEAD = 1000


class Sail(Delay[Any]):
    """A delay that needs a fairway and its tide."""

    _kind = "passage"

    def __init__(
        self,
        label: str,
        waters: list[Claimable[Passage, bool]],
        time: Any,
        make: Callable[[Any, int], Passage],
        needs: Any,
        priority: Any,
    ) -> None:
        with located(repr(label)):
            check_time(time, arguments=1)
        self._passage_time, self._make = time, make
        wishes: list[Any] = [lambda ship: self._pilotage.passage(ship), lambda ship: self._pilotage.same_passage(ship)]
        others = needs if isinstance(needs, list | tuple) else [] if needs is None else [needs]
        own = [water.need(wish) for water, wish in zip(waters, wishes, strict=False)]
        super().__init__(label, 0, needs=[*own, *others], priority=priority)

    def _build(self, context: BuildContext) -> None:
        self._pilotage = Pilotage(context.items, context.stream(self.path, "times"), self._passage_time, self._make)
        self._time = self._pilotage.time
        super()._build(context)

    def _design(self) -> Hashable:
        return self._needs.design(), design_of(self._passage_time)


class Cranes(Protocol):
    label: str
    quay: Quay
    _rail: Rail
    _rate: Any

    def _job(self, client: CraneClient, token: int, berth: Berth, moves: Any, most: Any, ahead: int) -> ShipJob: ...


class WorkOrder:
    """What a node asks of the cranes for each ship. With moves `ahead`, it goes move by move."""

    def __init__(self, cranes: Cranes, moves: Any, most: Any, ahead: int) -> None:
        self.cranes, self._moves, self._most, self._ahead = cranes, moves, most, ahead
        for name, given in (("moves", moves), ("most", most)):
            if is_function(given):
                check_function(name, given, arguments=1)
        if not (callable(moves) or as_distribution(moves) or isinstance(moves, list | tuple | range)) and not (
            is_number(moves) and moves >= 0
        ):
            raise ModelError(
                f"moves must be a number, a list, a distribution or a function of the ship, not {moves!r}."
            )
        if not (most is None or is_function(most)):
            whole_number("most, unless it is a function of the ship,", most, least=1)
        if cranes._rate is None and not ahead:
            raise ModelError(f'{cranes.label!r} has no rate. Give it one, as in rate=30, per="h", or give under=.')

    def core(self, context: BuildContext, path: str) -> CraneWorkCore:
        cranes, moves, most, ahead = self.cranes, self._moves, self._most, self._ahead
        stream, has_own_moves, has_own_most = context.stream(path, "moves"), is_function(moves), is_function(most)

        def job(ship: Any, client: CraneClient, item: int, berth: Berth) -> ShipJob:
            given = moves(ship) if has_own_moves else moves
            if type(given) not in (int, float) and (distribution := as_distribution(given)) is not None:
                given = distribution.sample(stream.generator())
                given = round(given) if is_number(given) else given
            limit = most(ship) if has_own_most else most
            try:
                return cranes._job(client, item, berth, given, limit, ahead)
            except ModelError as error:
                raise core.failure(f"for {ship!r:.200}, {error}") from None

        core = context.add(CraneWorkCore(context.items, path, cranes._rail, cranes.quay._running(), job))
        return core

    def design(self) -> Hashable:
        return self.cranes.label, design_of(self._moves), design_of(self._most)


class WorkAtRate(WorkerNode[Any, Any]):
    _kind = "crane work"
    _may_start_full = True
    _traits = Trait.SERVES | Trait.VISITED

    def __init__(self, label: str, order: WorkOrder) -> None:
        super().__init__(label)
        self._order = order
        self._depend_on(order.cranes)

    def _build(self, context: BuildContext) -> None:
        core = self._order.core(context, self.path)
        self._use_for_all(core, core)

    def _design(self) -> Hashable:
        return self._order.design()


class WorkByMoves(Each[Any]):
    """A group through which the moves go, as the cranes get to them. A ship is done once its last has been lifted."""

    _kind = "crane work"
    _traits = Trait.SERVES | Trait.VISITED

    def __init__(self, label: str, order: WorkOrder) -> None:
        super().__init__(label, 0)
        self._order = order
        self._depend_on(order.cranes)

    def _build(self, context: BuildContext) -> None:
        cranes = self._order.cranes
        if not any(cranes in node._wiring.uses for node in self.nodes):
            raise ModelError(
                f"no step under it needs {cranes.label!r}, so no move would ever be done. Give one needs=cranes.lift(),"
                " or a transport load_needs= or unload_needs=."
            )
        outbox = self.entrance.link = self._outbox(context, priority=self.entrance.priority)
        core = outbox.prev = self.input.link = self.output.link = self._order.core(context, self.path)
        core.moves = outbox
        self._use(core, core)

    def _rows(self) -> list[int]:
        return self._rows_placed_in(self._wiring.holders[0])

    def _figures(self) -> dict[str, Any]:
        core = self._wiring.core
        assert isinstance(core, CraneWorkCore)
        return self._working(core)

    def _design(self) -> Hashable:
        return self._order.design()


def crane_work_node(label: str, cranes: Cranes, moves: Any, most: Any, under: Any, ahead: int) -> Node:
    with located(repr(label)):
        ahead = 0 if under is None else whole_number("ahead", ahead, 1, _MOST_AHEAD)
        order = WorkOrder(cranes, moves, most, ahead)
    return WorkAtRate(label, order) if under is None else WorkByMoves(label, order)
