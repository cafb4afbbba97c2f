"""The nodes that have no settings: the pump, the sink, the dead end, and the joint of a loop."""

from collections.abc import Callable
from typing import Any

from quaysim.network.base.context import BuildContext
from quaysim.network.base.kinds import Pull, Push
from quaysim.network.base.node import Input, Output, PassingNode
from quaysim.network.engine.holding.queue import Queue
from quaysim.network.engine.link import Link
from quaysim.network.engine.routing import ends
from quaysim.network.engine.routing.loop import LoopGuard
from quaysim.stats.traits import Trait


class Pump(PassingNode):
    """Moves an item as soon as one is ready and the way on is open."""

    _kind = "pump"
    _traits = Trait.PASSES

    def __init__(self, label: str) -> None:
        super().__init__(label)
        Input(self, Pull)
        Output(self, Push)

    def _build(self, context: BuildContext) -> None:
        self._use_for_all(context.add(Link(context.items, self.path)))


class Sink(PassingNode):
    """Counts items and lets go of them."""

    _kind = "sink"
    _traits = Trait.ENDS | Trait.VISITED
    _counted_as = "done"
    _traced = {"enter": "end"}  # noqa: RUF012

    def __init__(self, label: str) -> None:
        super().__init__(label)
        Input(self, Push)

    def _build(self, context: BuildContext) -> None:
        self._use_for_all(context.add(ends.SinkCore(context.items, self.path)))

    def _figures(self) -> dict[str, Any]:
        assert isinstance(self._wiring.core, ends.SinkCore)
        return super()._figures() | {"time": self._times(self._wiring.core.ages)}


class DeadEnd(PassingNode):
    """Is always closed."""

    _kind = "dead end"
    _traits = Trait.PASSES

    def __init__(self, label: str) -> None:
        super().__init__(label)
        Input(self, None)

    def _build(self, context: BuildContext) -> None:
        self._use_for_all(context.add(ends.DeadEndCore(context.items, self.path)))


class LoopJoint(PassingNode):
    """The node behind a connection."""

    _kind = "connection"
    _traits = Trait.CONNECTS
    _may_deadlock = True

    def __init__(self, label: str, is_named: bool, departures: Callable[[], dict[str, int]]) -> None:
        super().__init__(label)
        self.is_named = is_named
        self._departures = departures
        Input(self, Push)
        Output(self, Push)

    def _build(self, context: BuildContext) -> None:
        self._use_for_all(context.add(LoopGuard(context.items, self.path, self._departures)))

    def _rows(self) -> list[int]:
        return [row for relay in self._wiring.holders if isinstance(relay, Queue) for row in relay.store.listed()]
