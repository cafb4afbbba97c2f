"""The builder: a flow is a channel that has a sender and waits for a receiver."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, Generic, Literal, Protocol, TypeAlias, TypedDict, TypeVar, Unpack, overload

from quaysim.kernel.checks import check_function, check_kind
from quaysim.kernel.errors import ModelError
from quaysim.kernel.randomness.distribution import Distribution, FrozenDistribution
from quaysim.kernel.time.units import Duration, Moment
from quaysim.network.base.kinds import Kind, Pull, Push
from quaysim.network.base.node import Input, Node, Output
from quaysim.network.builder.node_tree import NodeTree
from quaysim.network.builder.waterside import ShipCranes, Waterway
from quaysim.network.nodes.bulk import BulkStep
from quaysim.network.nodes.cargo import Batch, Load, Unbatch, Unload
from quaysim.network.nodes.each import Each
from quaysim.network.nodes.operations import OperationNode, Stacks
from quaysim.network.nodes.passthrough import Map, Match, PassthroughNode, Split
from quaysim.network.nodes.process_step import ProcessNode
from quaysim.network.nodes.queues import Gate, Queue
from quaysim.network.nodes.routing import Fork, Join
from quaysim.network.nodes.services import Delay, Service
from quaysim.network.nodes.simple import DeadEnd, Pump, Sink
from quaysim.network.nodes.subnetwork import Subnetwork
from quaysim.network.nodes.transport import Drive, Transport
from quaysim.network.settings.carrier import Vehicles
from quaysim.network.settings.needs import NeedsOf
from quaysim.processes.combinations import ProcessBody
from quaysim.resources.breakdowns import Breakdowns
from quaysim.resources.bulk import Bulk
from quaysim.resources.operations import OperationSpec
from quaysim.resources.settings import Varying

T = TypeVar("T")
U = TypeVar("U")
S = TypeVar("S")
R = TypeVar("R")
In = TypeVar("In")
Exits = TypeVar("Exits")
K = TypeVar("K", bound=Kind)
T_co = TypeVar("T_co", covariant=True)
U_co = TypeVar("U_co", covariant=True)
T_contra = TypeVar("T_contra", contravariant=True)
K_co = TypeVar("K_co", bound=Kind, covariant=True)
L_co = TypeVar("L_co", bound=Kind, covariant=True)

Time: TypeAlias = Duration | Distribution[Any] | FrozenDistribution
Parts: TypeAlias = int | Iterable[Any] | Distribution[Any] | Callable[[T], Any]
Amount: TypeAlias = float | Distribution[Any] | Callable[[T], float]
QueuePolicy: TypeAlias = Literal["fifo", "lifo", "random", "tokens"]
ForkPolicy: TypeAlias = Literal["random", "round_robin", "first", "least_full"]
JoinPolicy: TypeAlias = Literal["random", "round_robin", "first", "most_full"]


class StepSettings(TypedDict, total=False):
    servers: float | Varying | None
    needs: NeedsOf[Any] | None
    on_shift_end: Literal["finish", "resume"]
    breakdowns: Breakdowns | None
    priority: Callable[[Any], Any] | None
    preempt: bool


class _ProcessSettings(TypedDict, Generic[T], total=False):
    servers: float | Varying | None
    needs: NeedsOf[T] | None
    on_shift_end: Literal["finish", "resume"]
    priority: Callable[[T], Any] | None


class Receiver(Protocol[T_contra, K_co]):
    @property
    def input(self) -> Input[T_contra, K_co]: ...


class Stage(Receiver[T_contra, K_co], Protocol[T_contra, K_co, U_co, L_co]):
    @property
    def output(self) -> Output[U_co, L_co]: ...


class Flow(Generic[T_co, K_co]):
    """Items of one type on a push or a pull channel. Each `then_` method adds a node and returns the flow out of it.

    A flow can be continued once. Where a pull flow meets a node that needs push, a pump is put in between.
    """

    def __init__(self, tree: NodeTree, output: Output[Any, Any], node: Node | None = None) -> None:
        self._tree = tree
        self._output = output
        self._node = node or output.node

    @property
    def node(self) -> Any:
        """The live node that this flow comes out of, with `inside`, `items`, `on_enter` and `on_leave`."""
        return self._node

    def then_queue(
        self,
        label: str,
        capacity: float | Varying | None = None,
        policy: QueuePolicy | Callable[[Sequence[T_co]], int] = "fifo",
        initial: int | Iterable[T_co] = 0,
        priority: Callable[[T_co], Any] | None = None,
        *,
        patience: Time | Callable[[T_co], Time | Moment] | None = None,
        balk: int | Callable[[T_co, int], bool] | None = None,
    ) -> "Flow[T_co, Pull]":
        """Hold items until they are pulled.

        With `priority`, the lowest key leaves first. A function as `policy` gets the waiting items, oldest first, and
        returns the position of the next. `initial` is the items that it starts with, or a number of them.

        An item gives up when it has waited for `patience`. One that would have to wait balks if `balk` items wait
        already, or if `balk(item, length)` is true. Both kinds are lost, unless `leavers` gives them a way on.
        """
        return self._through(Queue(label, capacity, policy, priority, initial, patience, balk))

    def then_gate(
        self,
        label: str,
        open: Varying | Sequence[Varying],
        test: Callable[..., bool] | None = None,
        *,
        priority: Callable[[T_co], Any] | None = None,
        patience: Time | Callable[[T_co], Time | Moment] | None = None,
    ) -> "Flow[T_co, Pull]":
        """Hold items while a schedule or a level is false or, with a `test`, until `test(item, value)` is true.

        Items that pass the test overtake those that do not. With a list as `open`, all must be true, or the test gets
        all their values. `priority` and `patience` are those of a queue.
        """
        return self._through(Gate(label, open, test, priority=priority, patience=patience))

    def leavers(self) -> "Flow[T_co, Pull]":
        """The flow of the items that balk or give up at the queue or gate that this flow comes out of."""
        node = self._output.node
        if not isinstance(node, Queue):
            raise ModelError(f"leavers() goes straight after then_queue or then_gate, not after {node.path!r}.")
        return Flow(self._tree, node._add_way_out())

    def then_service(
        self,
        label: str,
        time: Time | Callable[[T_co], Time],
        servers: float | Varying | None = 1,
        *,
        needs: NeedsOf[T_co] | None = None,
        on_shift_end: Literal["finish", "resume", "restart"] = "finish",
        breakdowns: Breakdowns | None = None,
        priority: Callable[[T_co], Any] | None = None,
        preempt: bool | Literal["resume", "restart"] = False,
    ) -> "Flow[T_co, Push]":
        """Hold each item for `time`, as many at once as there are `servers`, which may be a schedule or a level.

        An item holds what it `needs` of pools until it leaves. `on_shift_end` says what becomes of jobs whose servers
        or units are withdrawn. With `preempt`, an item with a lower `priority` key displaces the one with the highest,
        which later resumes or restarts. The queue before the service takes its `priority`, unless it has its own order.
        """
        interruptions: Any = {"on_shift_end": on_shift_end, "breakdowns": breakdowns, "preempt": preempt}
        return self._through(Service(label, time, servers, needs=needs, priority=priority, **interruptions))

    def then_delay(
        self,
        label: str,
        time: Time | Callable[[T_co], Time | Moment],
        *,
        needs: NeedsOf[T_co] | None = None,
        on_shift_end: Literal["finish", "resume", "restart"] = "finish",
        priority: Callable[[T_co], Any] | None = None,
        preempt: bool | Literal["resume", "restart"] = False,
    ) -> "Flow[T_co, Push]":
        """Hold each item for `time`, any number at once. A function may also give the date until which it stays.

        An item holds what it `needs` of pools until it leaves. Those with the lowest `priority` key get it first, and
        with `preempt` take it from less urgent steps. `on_shift_end` says what becomes of work whose pool shrinks.
        """
        interruptions: Any = {"on_shift_end": on_shift_end, "preempt": preempt}
        return self._through(Delay(label, time, needs=needs, priority=priority, **interruptions))

    def then_fill(
        self,
        label: str,
        bulk: Bulk,
        amount: Amount[T_co],
        *,
        rate: Amount[T_co] | Varying | None = None,
        per: Duration | None = None,
        **step: Unpack[StepSettings],
    ) -> "Flow[T_co, Push]":
        """Hold each item until its `amount` has gone into a `qs.Bulk`.

        With no `rate`, it moves at once when all of it fits. With one, it flows at so much per time unit, or per `per`,
        and more slowly while the store is full. `servers`, `needs`, `breakdowns` and the rest are those of a service.
        """
        return self._through(BulkStep(label, True, bulk, amount, rate, per, **({"servers": 1} | step)))

    def then_draw(
        self,
        label: str,
        bulk: Bulk,
        amount: Amount[T_co],
        *,
        rate: Amount[T_co] | Varying | None = None,
        per: Duration | None = None,
        **step: Unpack[StepSettings],
    ) -> "Flow[T_co, Push]":
        """Hold each item until its `amount` has come out of a `qs.Bulk`. It is the reverse of `then_fill`."""
        return self._through(BulkStep(label, False, bulk, amount, rate, per, **({"servers": 1} | step)))

    @overload
    def then_process(
        self, label: str, fn: Callable[[T_co], ProcessBody[None]], **settings: "Unpack[_ProcessSettings[T_co]]"
    ) -> "Flow[T_co, Push]": ...
    @overload
    def then_process(
        self, label: str, fn: Callable[[T_co], ProcessBody[U | None]], **settings: "Unpack[_ProcessSettings[T_co]]"
    ) -> "Flow[U, Push]": ...
    def then_process(
        self,
        label: str,
        fn: Any,
        *,
        servers: Any = None,
        needs: Any = None,
        on_shift_end: str = "finish",
        priority: Any = None,
    ) -> "Flow[Any, Push]":
        """Hold each item for as long as the process `fn(item)` runs. A value that it returns replaces the item.

        The other settings are those of a service, but by default any number of items are inside at once.
        """
        return self._through(ProcessNode(label, fn, servers, needs=needs, on_shift_end=on_shift_end, priority=priority))

    def then_transport(
        self,
        label: str,
        fleet: Vehicles,
        *,
        origin: Any,
        destination: Any,
        load: Time | Callable[[T_co], Time] | OperationSpec = 0,
        unload: Time | Callable[[T_co], Time] | OperationSpec = 0,
        load_needs: NeedsOf[T_co] | None = None,
        unload_needs: NeedsOf[T_co] | None = None,
        priority: Callable[[T_co], Any] | None = None,
    ) -> "Flow[T_co, Push]":
        """Have a vehicle of a `qs.Fleet` drive to `origin`, load the item, drive to `destination` and unload it.

        It takes an item only when a vehicle is free, and one that is blocked stays on its vehicle. Each place and
        time is a constant, a distribution or a function of the item. With `load_needs` or `unload_needs`, the vehicle
        waits at that end for units of pools, such as a crane, and holds them while it is loaded or unloaded. Items
        with the lowest `priority(item)` get a vehicle first. `load=yard.retrieval()` and `unload=yard.stacking()` last
        until a yard's crane has done that.
        """
        return self._through(
            Transport(label, fleet, origin, destination, load, unload, load_needs, unload_needs, priority)
        )

    def then_drive(self, label: str, *, origin: Any, destination: Any, speed: Any) -> "Flow[T_co, Push]":
        """Make each item a vehicle on the simulator's roads for one trip, at `speed` in their unit.

        Each setting is a constant, a distribution or a function of the item.
        """
        return self._through(Drive(label, origin, destination, speed))

    def then_sail(
        self,
        label: str,
        fairway: Waterway,
        direction: Literal["in", "out"],
        *,
        time: Time | Callable[[T_co], Time],
        draught: float | Callable[[T_co], float],
        needs: NeedsOf[T_co] | None = None,
        priority: Callable[[T_co], Any] | None = None,
        name: Callable[[T_co], object] | None = None,
    ) -> "Flow[T_co, Push]":
        """Take each ship through a `qs.Fairway`. It waits in the node before, where others may pass it.

        It starts when it will have water for the whole passage, the way is clear, and it has the tugs or the pilot
        that it `needs`. `name(ship)` names it in charts and pictures, if it has no `name` of its own.
        """
        check_kind(f"{label!r}: its second argument", fairway, Waterway, "a qs.Fairway")
        return self._through(fairway._sail_node(label, direction, time, draught, name, needs=needs, priority=priority))

    @overload
    def then_crane_work(
        self,
        label: str,
        cranes: ShipCranes,
        *,
        moves: float | Parts[T_co],
        most: int | Callable[[T_co], int] | None = None,
        under: "Callable[[Flow[Any, Pull]], Any] | None" = None,
        ahead: int = 6,
        keep: Literal[False] = False,
    ) -> "Flow[T_co, Push]": ...
    @overload
    def then_crane_work(
        self,
        label: str,
        cranes: ShipCranes,
        *,
        moves: float | Parts[T_co],
        most: int | Callable[[T_co], int] | None = None,
        under: "Callable[[Flow[Any, Pull]], R]",
        ahead: int = 6,
        keep: Literal[True],
    ) -> "tuple[Flow[T_co, Push], R]": ...
    def then_crane_work(
        self,
        label: str,
        cranes: ShipCranes,
        *,
        moves: Any,
        most: Any = None,
        under: Any = None,
        ahead: int = 6,
        keep: bool = False,
    ) -> Any:
        """Hold each ship, which has a berth, until `qs.QuayCranes` have made its `moves`, with `most` cranes at once.

        `moves` is a number, a list of boxes or a distribution, or a function of the ship that gives one. The cranes
        work at their rate, unless `under(flow)` adds the steps of each `qs.CraneMove`, one of which needs
        `cranes.lift()`. Each crane has begun up to `ahead` moves. The ship is done when the last has been lifted. With
        `keep`, it gives the ships' flow and the one that `under` returns.
        """
        check_kind(f"{label!r}: its second argument", cranes, ShipCranes, "a qs.QuayCranes")
        node = cranes._work_node(label, moves, most, under, ahead)
        if keep and not isinstance(node, Each):
            raise ModelError(f"{label!r}: keep=True keeps the flow that under= returns, so give that too.")
        return self._with_parts(node, under, keep) if isinstance(node, Each) else self._through(node)

    def then_stack(
        self,
        label: str,
        yard: Stacks,
        box: Callable[[T_co], Any] | None = None,
        *,
        priority: float | Callable[[T_co], Any] | None = None,
    ) -> "Flow[T_co, Push]":
        """Hold each item until a crane of a `qs.Yard` has set its box down. That is the item, or `box(item)`.

        Of all the yard's moves, those with the lowest `priority` go first, and those with none last.
        """
        check_kind(f"{label!r}: its second argument", yard, Stacks, "a qs.Yard")
        return self._through(OperationNode(label, "stack", yard.stacking(box, priority)))

    def then_retrieve(
        self,
        label: str,
        yard: Stacks,
        key: Callable[[T_co], Hashable] | None = None,
        combine: Callable[[T_co, Any], Any] | None = None,
        *,
        priority: float | Callable[[T_co], Any] | None = None,
    ) -> "Flow[Any, Push]":
        """Hold each item until the box with `key(item)` has come into a `qs.Yard` and has been dug out.

        Without `key`, the yard's own is applied to the item. It goes on as `combine(item, box)`, or else as it is.
        """
        check_kind(f"{label!r}: its second argument", yard, Stacks, "a qs.Yard")
        return self._through(OperationNode(label, "retrieve", yard.retrieval(key, priority), combine))

    def then_pump(self: "Flow[T, Pull]", label: str | None = None) -> "Flow[T, Push]":
        """Move each item on as soon as it is ready and the way on is open."""
        return self._through(Pump(self._tree.spare_label("Pump") if label is None else label))

    def then_fork(
        self,
        label: str,
        n: int | None = None,
        policy: ForkPolicy | Callable[[T_co, list[int]], int] | None = None,
        *,
        weights: Iterable[float] | None = None,
        priorities: Iterable[float] | None = None,
        shares: Iterable[float] | None = None,
        by: Callable[[T_co], int] | None = None,
    ) -> "list[Flow[T_co, Push]]":
        """Send each item down one of `n` lanes.

        A `policy` chooses among the open lanes: at random (the default, with optional `weights`), by `priorities`
        (lowest first), or by a function of the item and the open lanes. `shares` and `by` instead fix each item's
        lane, and the item waits if that lane is closed.
        """
        return self._lanes(Fork(label, n, Push, shares, by, policy=policy, weights=weights, priorities=priorities))

    def then_pull_fork(self: "Flow[T, Pull]", label: str, n: int) -> "list[Flow[T, Pull]]":
        """Let `n` lanes compete for the items. A tie goes to the lane that has waited longest."""
        return self._lanes(Fork(label, n, Pull))

    @overload
    def then_match(
        self,
        label: str,
        side: "Flow[S, Pull]",
        combine: Callable[[T_co, S], None] | None = None,
        key: tuple[Callable[[T_co], Hashable], Callable[[S], Hashable]] | None = None,
    ) -> "Flow[T_co, K_co]": ...
    @overload
    def then_match(
        self,
        label: str,
        side: "Flow[S, Pull]",
        combine: Callable[[T_co, S], U],
        key: tuple[Callable[[T_co], Hashable], Callable[[S], Hashable]] | None = None,
    ) -> "Flow[U, K_co]": ...
    def then_match(self, label: str, side: "Flow[Any, Pull]", combine: Any = None, key: Any = None) -> "Flow[Any, Any]":
        """Pass each item only together with one from `side`, as `combine(main, side)` or else as it is.

        With `key=(of_main, of_side)`, items pair up by equal keys, and those with no partner yet are overtaken.
        """
        node: Match[Any, Any] = Match(label, combine, key)
        _attach(node, [self, side])
        return Flow(self._tree, node.output)

    def then_split(self, label: str, fn: Callable[[T_co], tuple[U, S]]) -> "tuple[Flow[U, K_co], Flow[S, Push]]":
        """Turn each item into a main and a side item. It waits while either way on is shut."""
        main, side = self._lanes(Split(label, fn))
        return main, side

    @overload
    def then_map(self, label: str, fn: Callable[[T_co], None]) -> "Flow[T_co, K_co]": ...
    @overload
    def then_map(self, label: str, fn: Callable[[T_co], U | None]) -> "Flow[U, K_co]": ...
    def then_map(self, label: str, fn: Callable[[T_co], Any]) -> "Flow[Any, K_co]":
        """Replace each item with `fn(item)`, unless that is None. Its identity and age carry on."""
        return self._through(Map(label, fn))

    def then_subnetwork(
        self,
        label: str,
        fn: "Callable[[Flow[T_co, K_co]], R]",
        capacity: float | Varying | None = None,
        *,
        needs: NeedsOf[T_co] | None = None,
        priority: Callable[[T_co], Any] | None = None,
    ) -> R:
        """Group the nodes that `fn(flow)` adds, and let at most `capacity` items be among them.

        An item holds what it `needs` of pools while it is inside, and those with the lowest `priority` key get in
        first. It gives back what `fn` returns: the flow that leaves the group, several of them, or None.
        """
        exits: R = self._enclose(Subnetwork(label, capacity, needs, priority), fn)
        return exits

    def then_batch(
        self,
        label: str,
        size: float | None,
        timeout: Time | Callable[[T_co], Time | Moment] | None = None,
        key: Callable[[T_co], Hashable] | None = None,
    ) -> "Flow[list[T_co], Push]":
        """Send items on as one list, when there are `size` of them or the first has waited for `timeout`.

        With a `key`, such as the destination, each batch has only items whose keys are equal.
        """
        return self._through(Batch(label, size, timeout, key))

    def then_unbatch(self, label: str | None = None) -> "Flow[Any, Pull]":
        """Let the members of each batch go on alone, with the identity, age and claims that they had."""
        return self._through(Unbatch(self._tree.spare_label("Unbatch") if label is None else label))

    def then_load(
        self,
        label: str,
        side: "Flow[S, Pull]",
        room: float | Callable[[T_co], float] | None = None,
        size: float | Callable[[S], float] = 1,
        until: Time | Callable[[T_co], Time | Moment] | None = None,
        combine: Callable[[T_co, list[S]], Any] | None = None,
        key: tuple[Callable[[T_co], Hashable], Callable[[S], Hashable]] | None = None,
    ) -> "Flow[Any, Push]":
        """Fill each item, one at a time, with items from `side`, in order, while their sizes fit its `room`.

        It leaves when the next does not fit, or when it has been here for `until`, which a function may also give as a
        date. By default it takes what is waiting and leaves at once. It goes on as `combine(carrier, loads)`.
        With `key=(of_carrier, of_load)`, it takes only the items whose key equals its own.
        """
        node: Load[Any] = Load(label, room, size, until, combine, key)
        _attach(node, [self, side])
        return Flow(self._tree, node.output)

    def then_unload(self, label: str) -> "tuple[Flow[T_co, Push], Flow[Any, Pull]]":
        """Two flows: the carriers, and their loads. A carrier goes on when all of its load has."""
        carriers, loads = self._lanes(Unload(label))
        return carriers, loads

    @overload
    def then_each(
        self, label: str, parts: Parts[T_co], fn: "Callable[[Flow[Any, Pull]], Any]", keep: Literal[False] = False
    ) -> "Flow[T_co, Push]": ...
    @overload
    def then_each(
        self, label: str, parts: Parts[T_co], fn: "Callable[[Flow[Any, Pull]], R]", keep: Literal[True]
    ) -> "tuple[Flow[T_co, Push], R]": ...
    def then_each(self, label: str, parts: Any, fn: Any, keep: bool = False) -> Any:
        """Turn each item into parts, run them through the nodes that `fn(flow)` adds, and wait for the last.

        `parts` is a number, a list or a distribution, or a function of the item that gives one. The parts end where
        the flow that `fn` returns does. With `keep` they travel on, and it gives the items' flow and theirs.
        """
        return self._with_parts(Each(label, parts), fn, keep)

    def then_sink(self, label: str) -> Node:
        """Count the items and let go of them."""
        return _attach(Sink(label), [self])

    def then_dead_end(self, label: str | None = None) -> Node:
        """End in a channel that is always closed. Forks route round it."""
        return _attach(DeadEnd(self._tree.spare_label("Dead end") if label is None else label), [self])

    @overload
    def then_connect(self, connection: Input[T_co, Push] | Receiver[T_co, Push]) -> None: ...
    @overload
    def then_connect(self: "Flow[T, Pull]", connection: Input[T, Pull]) -> None: ...
    def then_connect(self, connection: Any) -> None:
        """Send the items into a connection from `network.connection()`, or into an input of your own node."""
        port = connection.input if isinstance(connection, Connection) else connection
        if not isinstance(port, Input):
            raise ModelError(f"then_connect takes a network.connection() or a node's input, not {connection!r}.")
        self._output.check_can_feed(port)
        self._tree.include(port.node)
        self._output.feed(port)

    @overload
    def then(self: "Flow[T, Any]", node: "CompoundNode[T, R]") -> R: ...
    @overload
    def then(self: "Flow[T, K]", node: PassthroughNode[T, U]) -> "Flow[U, K]": ...
    @overload
    def then(self, node: Stage[T_co, Push, U, K]) -> "Flow[U, K]": ...  # type: ignore[overload-overlap]
    @overload
    def then(self: "Flow[T, Pull]", node: Stage[T, Pull, U, K]) -> "Flow[U, K]": ...  # type: ignore[overload-overlap]
    @overload
    def then(self, node: Receiver[T_co, Push]) -> None: ...
    @overload
    def then(self: "Flow[T, Pull]", node: Receiver[T, Pull]) -> None: ...
    def then(self, node: Any) -> Any:
        """Send the items into the first input of your own node, and return the flow out of its first output."""
        if not isinstance(node, Node):
            raise ModelError(f"then takes a node, not {node!r}. To call a function on each item, use then_map.")
        node.check_initialised()
        if isinstance(node, CompoundNode):
            return self._enclose(node, node.build)
        if not node.inputs:
            raise ModelError(f"{node.path!r} has no input. To start a flow from it, use network.flow_from.")
        _attach(node, [self])
        return Flow(self._tree, node.outputs[0]) if node.outputs else None

    def __repr__(self) -> str:
        return f"<Flow from {self._output}>"

    def _through(self, node: Node) -> "Flow[Any, Any]":
        return Flow(self._tree, _attach(node, [self]).outputs[0])

    def _lanes(self, node: Node) -> "list[Flow[Any, Any]]":
        return [Flow(self._tree, output) for output in _attach(node, [self]).outputs]

    def _with_parts(self, node: Each[Any], build: Any, keep: bool) -> Any:
        onward = self._enclose(node, build)
        if keep and not _flows_in(onward):
            raise ModelError(f"{node.label!r}: with keep=True, the function must return the flow of the parts.")
        with self._tree.inside(node):
            for number, flow in enumerate([] if keep else _flows_in(onward), 1):
                flow.then_sink("Parts done" if number == 1 else f"Parts done {number}")
        return (Flow(self._tree, node.output), onward) if keep else Flow(self._tree, node.output)

    def _enclose(self, group: Subnetwork[Any], build: "Callable[[Flow[Any, Any]], Any]") -> Any:
        check_function(f"{group.label!r}: what builds the subnetwork", build)
        _attach(group, [self])
        with self._tree.inside(group):
            return _as_exits(build(Flow(self._tree, group.entrance)), group)


class Connection(Flow[T, Push]):
    """A flow whose sender comes later, through `then_connect`. It is how loops are made."""

    @property
    def input(self) -> Input[T, Push]:
        """The end that the sender connects to."""
        return self._node.inputs[0]


class CompoundNode(Subnetwork[In], Generic[In, Exits]):
    """A labelled group of nodes with its own statistics, which holds at most `capacity` items if that is given.

    An item holds what the group `needs` for as long as it is inside.

    Override `build`. The group acts as a queue of tokens would, with a match at the entrance that gives each item one
    and a split at each exit that sends it back.
    """

    def build(self, flow: Flow[In, Any]) -> Exits:
        """Make the inner network from the flow at the entrance. Return the flow or flows that leave it, if any."""
        raise ModelError(f"{type(self).__name__} must define build(self, flow).")


def _attach(node: Node, flows: Sequence[Flow[Any, Any]]) -> Node:
    """Add a node with these flows on its first inputs, or change nothing."""
    channels = list(zip(flows, node.inputs, strict=False))
    for flow, port in channels:
        if not isinstance(flow, Flow):
            raise ModelError(f"{node.label!r} needs a flow as its input, not {flow!r:.200}.")
        if flow._tree is not flows[0]._tree:
            raise ModelError(f"{node.label!r} would join two networks. Build the whole model on one Network.")
        flow._output.check_can_feed(port)
    if len(flows) > 1 and len({id(flow._output) for flow in flows}) < len(flows):
        raise ModelError(f"{node.label!r} is given one flow twice. To send items several ways, use then_fork.")
    flows[0]._tree.include(node)
    for flow, port in channels:
        flow._output.receiver, port.sender = port, flow._output
    for output in node.outputs:
        output.kind = output.kind or flows[0]._output.kind
    return node


def _flows_in(returned: Any) -> list[Flow[Any, Any]]:
    parts = returned.values() if type(returned) is dict else returned if type(returned) in (list, tuple) else ()
    return [returned] if isinstance(returned, Flow) else [flow for part in parts for flow in _flows_in(part)]


def _as_exits(returned: Any, group: Node) -> Any:
    if isinstance(returned, Flow):
        return Flow(returned._tree, returned._output, group)
    if type(returned) in (list, tuple):
        return type(returned)(_as_exits(part, group) for part in returned)
    if type(returned) is dict:
        return {name: _as_exits(part, group) for name, part in returned.items()}
    return returned


@overload
def join(  # type: ignore[overload-overlap]
    label: str,
    flows: Iterable[Flow[T, Pull]],
    policy: JoinPolicy | Callable[[list[int]], int] | None = None,
    *,
    weights: Iterable[float] | None = None,
    priorities: Iterable[float] | None = None,
) -> Flow[T, Pull]: ...
@overload
def join(label: str, flows: Iterable[Flow[T, Kind]]) -> Flow[T, Push]: ...
def join(
    label: str, flows: Iterable[Flow[T, Any]], policy: Any = None, *, weights: Any = None, priorities: Any = None
) -> Flow[T, Any]:
    """Merge flows.

    If all are pull flows, so is the result, and a policy chooses among the inputs that are ready: at random (the
    default, with optional `weights`), by `priorities` (lowest first), or by a function of the ready inputs. Otherwise
    it is a push flow, and blocked items get through in the order in which they blocked.
    """
    listed = list(flows) if isinstance(flows, Iterable) and not isinstance(flows, Mapping) else []
    if not listed or not all(isinstance(flow, Flow) for flow in listed):
        raise ModelError(f"{label!r}: join takes a label and a list of flows, not {listed or flows!r:.200}.")
    kind = Pull if all(flow._output.kind is Pull for flow in listed) else Push
    node = _attach(Join(label, len(listed), kind, policy=policy, weights=weights, priorities=priorities), listed)
    return Flow(listed[0]._tree, node.outputs[0])
