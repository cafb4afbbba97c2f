"""The base of all nodes, and the ports at which channels join them."""

from collections.abc import Callable, Hashable, Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.random import Generator

from quaysim.kernel.checks import check_callback, check_function, is_number
from quaysim.kernel.clock import Timer
from quaysim.kernel.engine.calendar import ARRIVAL, ENDING
from quaysim.kernel.errors import ModelError, RunError
from quaysim.kernel.model import TraceRow
from quaysim.kernel.time.units import Duration
from quaysim.network.base.context import BuildContext
from quaysim.network.base.kinds import Kind, Pull, Push
from quaysim.network.base.visits import HeldItems, Visit
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.holding.outbox import Outbox
from quaysim.network.engine.link import Link
from quaysim.network.engine.scripted import Errand, Script, ScriptInlet
from quaysim.network.engine.shares import KeySplitter
from quaysim.network.engine.visits import VisitWatcher
from quaysim.network.engine.watchers import Hook, Tracer
from quaysim.network.engine.worker import Worker
from quaysim.resources.model import Resource
from quaysim.resources.schedules.schedule import Schedule
from quaysim.stats.engine.meters import TimeMeter
from quaysim.stats.engine.stays import Stays
from quaysim.stats.estimate import Estimate
from quaysim.stats.parts import ANY_CROWD, Crowd
from quaysim.stats.readings import ceiling_of, read_level, read_times
from quaysim.stats.traits import Trait

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
T_contra = TypeVar("T_contra", contravariant=True)
K_co = TypeVar("K_co", bound=Kind, covariant=True)

_EVERY_EVENT = {event: event for event in ("emit", "enter", "interrupt", "resume", "block", "leave", "lose")}


class Wiring:
    """Where a node stands in its network, and its cores. It is kept apart from the attributes of users' classes."""

    def __init__(self, label: str) -> None:
        self.label = self.path = label
        self.is_in_network = False
        self.group: Node | None = None
        self.context: BuildContext | None = None
        # The core that counts the node's items and tells its watchers.
        self.core: Link | None = None
        # The cores that hold its items.
        self.holders: tuple[Holder, ...] = ()
        # For a node written in Python, where the items wait that it has offered.
        self.outboxes: tuple[Holder, ...] = ()
        self.held: HeldItems | None = None
        self.splitters: tuple[KeySplitter, ...] = ()
        # The pools, levels and schedules that it depends on.
        self.uses: tuple[Any, ...] = ()
        self.on_built: list[Callable[[], object]] = []


class Fixed(Generic[T]):
    """A setting that is given once, when the node is made. The engine would not see a later change."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    if TYPE_CHECKING:  # without it, Python reads the node's own attribute

        def __get__(self, node: "Node", owner: type | None = None) -> T: ...

    def __set__(self, node: "Node", value: T) -> None:
        if node._wiring.context is not None:
            raise ModelError(f"{node.path!r}: {self._name} cannot change once the simulator has started.")
        node.__dict__[self._name] = value


class Node:
    """A labelled part of a network, with inputs and outputs.

    To write one, subclass it or one of the other bases, and give it channels in `__init__`: `PushInput`, `PullInput`,
    `PushOutput` or `PullOutput`. Items that it has received count as inside until it sends or discards them.
    """

    _kind = "custom"
    _traits = Trait.VISITED
    _traced = _EVERY_EVENT
    # How the live view words its number: of the items inside or, if it holds none, of those so far.
    _held_as = "inside"
    _counted_as = "passed"
    # Items may end here, or wait for good, although it has a way on.
    _may_end_items = False
    # More items may leave it than have come in.
    _may_add_items = False
    # It closes a loop or ties two flows together, so that items may come to wait for each other.
    _may_deadlock = False
    # Whether `start_with` can put an item into it.
    _may_start_full = False
    # Its items are at the same time inside the nodes that it groups.
    _is_region = False

    def __init__(self, label: str) -> None:
        if not isinstance(label, str) or not label.strip():
            raise ModelError(f"A node needs a label as its first argument, such as 'Gate', not {label!r}.")
        self._wiring = Wiring(label)
        self.inputs: list[Input[Any, Any]] = []
        self.outputs: list[Output[Any, Any]] = []

    @property
    def label(self) -> str:
        """The name that it was given."""
        return self._wiring.label

    @property
    def path(self) -> str:
        """The label, with those of the groups around it in front: "Site/Entry gate"."""
        return self._wiring.path

    @property
    def inside(self) -> int:
        """How many items it holds now."""
        holders = self._wiring.holders
        return holders[0].level.value if holders else 0

    @property
    def items(self) -> list[Any]:
        """The items that it holds now, in a new list."""
        core = self._wiring.core
        return [] if core is None else [core.items.value(row) for row in self._rows()]

    def on_enter(self, function: Callable[[Any], object]) -> None:
        """Call `function(item)` when an item has come in."""
        self._hook("enter", function)

    def on_leave(self, function: Callable[[Any], object]) -> None:
        """Call `function(item)` when an item has left, before it enters the next node."""
        self._hook("leave", function)

    def on_lose(self, function: Callable[[Any], object]) -> None:
        """Call `function(item)` when an item is lost here."""
        self._hook("lose", function)

    def split_by(self, key: Callable[[Any], Hashable]) -> None:
        """Also report this node's figures for each `key(item)`, as `result["Gate [import]"]`."""
        check_function(f"{self.path!r}: the key", key, arguments=1)
        if self._wiring.core is not None and (self.inside or self._wiring.core.calendar.now):
            raise ModelError(f"{self.path!r} has seen items already. Call split_by before the run.")

        def splitter(core: Link) -> KeySplitter:
            self._wiring.splitters += (KeySplitter(core, key, Trait.ENDS in self._traits),)
            return self._wiring.splitters[-1]

        self._watch(splitter)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.path!r}>" if hasattr(self, "_wiring") else super().__repr__()

    # For nodes written in Python.

    def start(self) -> None:
        """Override it to act when the run begins."""

    @property
    def now(self) -> float:
        """The current time, in the simulator's unit."""
        return self._context().clock.now

    @property
    def random(self) -> Generator:
        """This node's own random stream."""
        generator: Generator = self._context().stream(self.path, "own draws").generator()
        return generator

    def after(self, delay: Duration, function: Callable[..., object], *arguments: object) -> Timer:
        """Call `function(*arguments)` once `delay` has passed, unless the timer that it returns is cancelled."""
        check_function("What after() calls", function)
        script = self.held().script
        priority = ENDING if self.inputs else ARRIVAL
        return self._context().clock.after(delay, lambda: script.wake(lambda _: function(*arguments), None), priority)

    def create(self, item: T) -> Visit[T]:
        """Make a new item, which the node then holds."""
        return self.held().create(item)

    def discard(self, visit: Visit[Any], lost: bool = False) -> None:
        """End an item here. It counts as having left, or as lost."""
        self.held().discard(visit, lost)

    # For the rest of the package.

    @property
    def _is_custom(self) -> bool:
        """Whether it runs a user's Python, which may do anything with the items."""
        return self._kind is Node._kind

    def check_initialised(self) -> None:
        if not hasattr(self, "_wiring"):
            raise ModelError(f"{type(self).__name__}.__init__ must call super().__init__(label) before anything else.")

    def check_written_in_python(self) -> None:
        if not self._is_custom:
            raise ModelError(f"{self.path!r} is a built-in {self._kind}, which works its channels by itself.")

    def _context(self) -> BuildContext:
        if self._wiring.context is None:
            raise RunError(f"{self.path!r} is not running yet. Do this in its start() method, or later.")
        return self._wiring.context

    def held(self) -> HeldItems:
        if self._wiring.held is None:
            self.check_written_in_python()
            self._context()
        assert self._wiring.held is not None
        return self._wiring.held

    def when_built(self, function: Callable[[], object]) -> None:
        if self._wiring.core is None:
            self._wiring.on_built.append(function)
        else:
            function()

    def _build(self, context: BuildContext) -> None:
        """Make the cores, and set the `link` of every port."""
        script = context.add(Script(context.items, self.path))
        self._use(script, script)
        self._wiring.held = HeldItems(script)
        for port in (*self.inputs, *self.outputs):
            port.build()
        outboxes = [output.link.prev for output in self.outputs if output.link is not None]
        for port in self.inputs:
            if isinstance(port.link, ScriptInlet):
                port.link.outboxes = outboxes
        context.clock.calendar.defer(context.add(Errand(script, lambda _: self.start(), False)))

    def _use(self, core: Link, *holders: Holder) -> None:
        self._wiring.core, self._wiring.holders = core, holders

    def _use_for_all(self, core: Link, *holders: Holder) -> None:
        """Use one core for the node and for each of its ports."""
        self._wiring.core, self._wiring.holders = core, holders
        for port in self.inputs + self.outputs:
            port.link = core

    def _depend_on(self, setting: T) -> T:
        self._wiring.uses += (setting,)
        return setting

    def _uses(self) -> list[str]:
        return [setting.label for setting in self._wiring.uses if isinstance(setting, Resource)]

    def _outbox(self, context: BuildContext, feeder: Link | None = None, priority: Any = None) -> Outbox:
        """A hidden queue for items that come off a core's main channel."""
        outbox = context.add(Outbox(context.items, self.path, priority))
        outbox.pauses, outbox.prev = True, feeder or outbox
        return outbox

    def _rows_placed_in(self, core: Link) -> list[int]:
        """Longest stay first."""
        rows = np.flatnonzero(np.asarray(core.items.place) == core.address)
        in_order: list[int] = rows[np.argsort(np.asarray(core.items.since)[rows], kind="stable")].tolist()
        return in_order

    def _rows(self) -> list[int]:
        held = self._wiring.held
        return [] if held is None else list(held.visits)

    def _figures(self) -> dict[str, Any]:
        """The fields of `Figures` that are this node's own."""
        script = self.held().script
        return self._holding(script) | {"blocked": self._times(script.blocked_times, script.times)}

    def _crowd(self) -> Crowd:
        return ANY_CROWD

    def _crowd_in(self, holder: Holder, entering: int = 0) -> Crowd:
        inside: int = holder.level.value + entering
        gone: int = holder.times.count + holder.lost
        return inside, ceiling_of(holder.level) + entering, gone + inside

    def _waited_for(self, left: int) -> dict[str, float]:
        totals: dict[str, float] = {}
        for holder in (*self._wiring.holders, *self._wiring.outboxes):
            holder.add_waits(totals)
        per = max(left, 1) * int(self._context().clock.scale.unit)
        return {cause: time / per for cause, time in sorted(totals.items(), key=lambda pair: -pair[1])}

    def _figures_by_key(self, whole: dict[str, Any]) -> Iterator[tuple[object, dict[str, Any]]]:
        """For each key of `split_by`, those of the node's `whole` figures that can be split."""
        for splitter in self._wiring.splitters:
            for key, share in sorted(splitter.shares.items(), key=lambda pair: _sortable(pair[0])):
                figures = {
                    "time": self._times(share.times),
                    "occupancy": read_level(share.level, self._context().clock.calendar.now),
                    "blocked": self._times(share.blocked_times, share.times),
                }
                counts = {"left": share.times.count, "lost": share.lost, "inside": share.level.value}
                yield key, counts | {name: estimate for name, estimate in figures.items() if name in whole}

    def _warnings(self) -> Iterator[str]:
        yield from ()

    def _design(self) -> Hashable:
        """Equal for nodes of one class that are set up alike."""
        return None

    def _holding(self, holder: Holder) -> dict[str, Any]:
        return {
            "left": holder.times.count,
            "lost": holder.lost,
            "time": self._times(holder.times),
            "occupancy": read_level(holder.level, holder.calendar.now),
        }

    def _working(self, worker: Worker) -> dict[str, Any]:
        return self._holding(worker) | {"blocked": self._times(worker.blocked_times, worker.times)}

    def _times(self, meter: TimeMeter, among: TimeMeter | None = None) -> Estimate:
        return read_times(meter, self._context().clock.scale.unit, among)

    def _hook(self, event: str, function: Callable[..., object]) -> None:
        check_callback(f"{self.path!r}: a hook", function, arguments=2 if event in ("match", "split", "load") else 1)
        self._watch(lambda core: Hook(core, event, function))

    def _trace(self, write: Callable[[TraceRow], object]) -> None:
        if not isinstance(write, Stays):
            self._watch(lambda core: Tracer(core, self._traced, write))
        elif self.path in write.nodes:
            self._watch(lambda core: VisitWatcher(core, self._traced, write))

    def _watch(self, make: Callable[[Link], Any]) -> None:
        def attach() -> None:
            assert self._wiring.core is not None
            self._wiring.core.watch(make(self._wiring.core))

        self.when_built(attach)


class Port:
    def __init__(self, node: Node, kind: type[Kind] | None, is_side: bool) -> None:
        # Whether it is for side items, such as a carrier's load, and not for the main flow.
        self.is_side = is_side
        self.node = node
        # None stands for either kind, until the port is connected.
        self.kind = kind
        # The core at this end, once the network is built.
        self.link: Link | None = None

    def build(self) -> None:
        """Make the core at this end, for a node written in Python."""


class Input(Port, Generic[T_contra, K_co]):
    """The receiving end of a channel."""

    def __init__(self, node: Node, kind: type[Kind] | None, is_side: bool = False) -> None:
        super().__init__(node, kind, is_side)
        self.sender: Output[Any, Any] | None = None
        node.inputs.append(self)


class Output(Port, Generic[T_co, K_co]):
    """The sending end of a channel."""

    def __init__(self, node: Node, kind: type[Kind] | None, name: str = "the output", is_side: bool = False) -> None:
        super().__init__(node, kind, is_side)
        self.name = name
        # For an output at which items wait in line with no order of their own: the priority of a step after it.
        self.priority: Any = None
        self.receiver: Input[Any, Any] | None = None
        node.outputs.append(self)

    def __str__(self) -> str:
        return f"{self.name} of {self.node.path!r}"

    def check_free(self) -> None:
        if self.receiver is not None:
            raise ModelError(
                f"Items from {self} go to {self.receiver.node.path!r} already. A flow can be continued once; to send"
                " items several ways, use then_fork."
            )

    def check_can_feed(self, receiver: Input[Any, Any]) -> None:
        self.check_free()
        if receiver.sender is not None:
            raise ModelError(
                f"{receiver.node.path!r} gets its items from {receiver.sender.node.path!r} already. To feed it from"
                " several places, merge them with qs.join first."
            )
        if self.kind is Push and receiver.kind is Pull:
            raise ModelError(
                f"{receiver.node.path!r} pulls its items, but {self} pushes them. Put a then_queue between the two."
            )

    def feed(self, receiver: Input[Any, Any]) -> None:
        """Join the two ends. Where a pull meets a push, the engine does the work of a pump."""
        self.check_can_feed(receiver)
        self.receiver, receiver.sender = receiver, self


def design_of(setting: object) -> Hashable:
    """Functions that one line of code made in a loop count as alike."""
    if isinstance(setting, Schedule):
        return repr(setting)
    return getattr(setting, "__code__", setting if isinstance(setting, Hashable) else id(setting))


def _sortable(key: Any) -> tuple[bool, Any]:
    return (False, key) if is_number(key) else (True, str(key))


class PassingNode(Node):
    """A built-in node that items pass in no time."""

    _traced = {"leave": "pass"}  # noqa: RUF012

    def _figures(self) -> dict[str, Any]:
        assert self._wiring.core is not None
        return {"left": self._wiring.core.passed - self.inside}

    def _crowd(self) -> Crowd:
        return 0, 0, 0  # it has no occupancy
