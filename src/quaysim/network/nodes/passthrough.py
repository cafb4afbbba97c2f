"""Nodes that change an item as it passes, in no time."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from quaysim.kernel.checks import check_function
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.network.base.context import BuildContext
from quaysim.network.base.kinds import Pull, Push
from quaysim.network.base.node import Input, Node, Output, PassingNode
from quaysim.network.engine import mapping
from quaysim.network.engine.holding.outbox import Handoff
from quaysim.network.engine.link import Link
from quaysim.network.engine.routing import match
from quaysim.network.engine.routing.keyed import KeyedMatch, KeyIndex
from quaysim.network.engine.scripted import ScriptPass
from quaysim.network.engine.watchers import Relay
from quaysim.network.nodes.queues import Gate, Queue
from quaysim.stats.traits import Trait

In = TypeVar("In")
Out = TypeVar("Out")


class PassthroughNode(PassingNode, Generic[In, Out]):
    """A node on a main channel of either kind, which items pass in no time.

    Override `allows` and `transform`. For a side channel, make a `PullInput` or a `PushOutput` in `__init__`, with
    `self.changed` as its `on_ready` or `on_open`. Side items that `transform` has pulled end with it.
    """

    _kind = Node._kind
    _traits = Node._traits

    def __init__(self, label: str) -> None:
        super().__init__(label)
        self.input: Input[In, Any] = Input(self, None)
        self.output: Output[Out, Any] = Output(self, None)

    def allows(self, item: In) -> bool:
        """Whether an item may pass now. It may be asked many times, so it must change nothing."""
        return True

    def transform(self, item: In) -> Out | None:
        """Called once as an item passes. What it returns goes on in the item's place, unless that is None."""
        return None

    def changed(self) -> None:
        """Call it when `allows` may have become less strict."""
        if self._wiring.core is not None:
            self.check_written_in_python()
            self._wiring.core.calendar.defer(self._wiring.core)

    def _build(self, context: BuildContext) -> None:
        super()._build(context)
        handoff = self._with_handoff(context, context.add(ScriptPass(self.held().script, self.allows, self._transform)))
        handoff.hides_item = True

    def _transform(self, item: In) -> Out | None:
        outcome = self.transform(item)
        for visit in [visit for visit in self.held().visits.values() if not visit.is_offered]:
            self.discard(visit)
        return outcome

    def _with_handoff(self, context: BuildContext, core: Link) -> Handoff:
        handoff = context.add(Handoff(context.items, self.path))
        core.connect(handoff)
        self._use(core, handoff)
        self.input.link, self.output.link = core, handoff
        return handoff

    def _watch(self, make: Callable[[Link], Any]) -> None:
        def watcher(core: Link) -> Any:
            made = make(core)
            if not isinstance(core.next, Handoff):
                return made
            # An item that waits in the handoff has not left the node yet.
            core.next.watch(Relay(made, True))
            return Relay(made, False)

        super()._watch(watcher)

    def _rows(self) -> list[int]:
        return [
            row for handoff in self._wiring.holders if isinstance(handoff, Handoff) for row in handoff.store.listed()
        ]


class Map(PassthroughNode[In, Out]):
    """Replaces each item with what a function makes of it."""

    _kind = "map"
    _traits = Trait.PASSES

    def __init__(self, label: str, function: Callable[[In], object]) -> None:
        super().__init__(label)
        if as_distribution(function) is None:
            check_function(f"{label!r}: the map", function, arguments=1)
        self._function = function

    def _build(self, context: BuildContext) -> None:
        function = context.function_of_item(self._function, self.path, "map")
        self._use_for_all(context.add(mapping.MapCore(context.items, self.path, function)))


class Split(PassthroughNode[In, Out]):
    """Turns each item into a main item and a new side item."""

    _kind = "split"
    _traits = Trait.PASSES
    _may_add_items = True

    def __init__(self, label: str, function: Callable[[In], object]) -> None:
        super().__init__(label)
        check_function(f"{label!r}: the split", function, arguments=1)
        self.side: Output[Any, Push] = Output(self, Push, "the side output")
        self._function = function

    def on_split(self, function: Callable[[Any, Any], object]) -> None:
        """Call `function(main, side)` for each item that is split."""
        self._hook("split", function)

    def _build(self, context: BuildContext) -> None:
        core = context.add(mapping.Split(context.items, self.path, self._function))
        self._use_for_all(core)
        core.side = context.add(mapping.SplitOutlet(core))
        self.side.link = context.add(Handoff(context.items, self.path))
        core.side.connect(self.side.link)


class Match(PassthroughNode[In, Out]):
    """Passes a main item only together with a side item."""

    _kind = "match"
    _traits = Trait.PASSES | Trait.PAIRS
    _may_deadlock = True
    _may_end_items = True

    def __init__(self, label: str, combine: Callable[[In, Any], object] | None, key: Any) -> None:
        super().__init__(label)
        self.side: Input[Any, Pull] = Input(self, Pull)
        with located(repr(label)):
            if combine is not None:
                check_function("combine", combine, arguments=2)
            check_keys(key)
        self._combine, self._key = combine, key

    def on_match(self, function: Callable[[Any, Any], object]) -> None:
        """Call `function(main, side)` for each pair, before it is combined."""
        self._hook("match", function)

    def _build(self, context: BuildContext) -> None:
        if self._key is None:
            core = match.MatchCore(context.items, self.path, self._combine)
        else:
            mains, sides = (context.add(KeyIndex(context.items, self.path, key)) for key in self._key)
            core = KeyedMatch(context.items, self.path, self._combine, mains, sides)
        self._use_for_all(context.add(core))
        self.side.link = core.side = context.add(match.MatchSide(core))
        supplier = self.side.sender and self.side.sender.node
        # Taking a side item from anywhere but a queue may close the main item's way on, so a handoff must be there to
        # catch it.
        is_from_queue = isinstance(supplier, Queue) and not isinstance(supplier, Gate) and supplier.capacity != 0
        if self._combine is not None or not is_from_queue:
            self._with_handoff(context, core)


def check_keys(key: Any) -> None:
    if key is not None and not (isinstance(key, tuple | list) and len(key) == 2 and all(map(callable, key))):
        raise ModelError(f"key must be two functions, (key of a main item, key of a side item), not {key!r}.")
