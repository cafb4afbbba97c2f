"""The channel ends that nodes written in Python work with."""

from collections.abc import Callable
from typing import Any, TypeVar

from quaysim.kernel.checks import check_function
from quaysim.kernel.errors import ClosedChannelError, ModelError
from quaysim.network.base.kinds import Kind, Pull, Push
from quaysim.network.base.node import Input, Node, Output, Port
from quaysim.network.base.visits import Visit
from quaysim.network.engine.holding.outbox import Outbox
from quaysim.network.engine.items import NO_ITEM
from quaysim.network.engine.link import ANY, NEXT, first_obstacle
from quaysim.network.engine.scripted import Errand, ScriptInlet, ScriptOutlet, ScriptPuller

T = TypeVar("T")
K = TypeVar("K", bound=Kind)
Core = TypeVar("Core")


def _ignore(*_: object) -> None:
    pass


def _checked(node: Node, port: Port) -> Node:
    if not isinstance(node, Node):
        raise ModelError(f"The first argument of a {type(port).__name__} is its node, not {node!r:.200}.")
    node.check_initialised()
    return node


def _core(port: Port, kind: type[Core]) -> Core:
    port.node.held()
    assert isinstance(port.link, kind)
    return port.link


def _follow(port: Port, state: Callable[[], bool], function: Callable[[bool], object]) -> None:
    """Nothing announces that a channel has closed, so this looks after every event."""
    check_function("What on_change() calls", function)
    last: list[bool] = []

    def look(_: object) -> None:
        previous, last[:] = last[:], [state()]
        if previous and previous != last:
            port.node.held().script.wake(function, last[0])

    def begin() -> None:
        script = port.node.held().script
        script.calendar.poll(port.node._context().add(Errand(script, look, True)))

    port.node.when_built(begin)


class PushInput(Input[T, Push]):
    """An input that calls `receive(visit)` for each item. With `admits`, only items that pass that test get in."""

    def __init__(
        self, node: Node, receive: Callable[[Visit[T]], object], admits: Callable[[T], object] | None = None
    ) -> None:
        check_function("receive", receive)
        super().__init__(_checked(node, self), Push)
        self._receive, self._admits = receive, admits
        self._is_open = True

    @property
    def is_open(self) -> bool:
        """Whether senders may hand items over."""
        return self._is_open

    def open(self) -> None:
        """Let items in. Call it also when `admits` has become less strict."""
        self._set(True)

    def close(self) -> None:
        """Let no more items in."""
        self._set(False)

    def build(self) -> None:
        held = self.node.held()
        self.link = inlet = ScriptInlet(held.script, lambda row: self._receive(held.begin(row)), self._admits)
        inlet.is_open = self._is_open
        self.node._context().add(inlet)
        if self._admits is not None:
            held.on_departure.append(inlet.reopen)

    def _set(self, is_open: bool) -> None:
        self.node.check_written_in_python()
        if self.link is not None:
            inlet = _core(self, ScriptInlet)
            if is_open and (not inlet.is_open or self._admits is not None):
                inlet.reopen()
            inlet.set_open(is_open)
        self._is_open = is_open


class PullInput(Input[T, Pull]):
    """An input from which the node takes items when it wants them. `on_ready()` is called when one turns up."""

    def __init__(self, node: Node, on_ready: Callable[[], object] = _ignore) -> None:
        check_function("on_ready", on_ready)
        super().__init__(_checked(node, self), Pull)
        self._on_ready = on_ready

    @property
    def is_ready(self) -> bool:
        """Whether an item can be pulled."""
        return _core(self, ScriptPuller).look(NEXT) != NO_ITEM

    def has(self, where: Callable[[T], object]) -> bool:
        """Whether an item that passes the test can be pulled, in or out of turn."""
        return self._fetch(where, take=False) != NO_ITEM

    def peek(self, where: Callable[[T], object] | None = None) -> T:
        """The item that `pull` would get. It stays where it is."""
        self._require(self._fetch(where, take=False))
        return _core(self, ScriptPuller).seen  # type: ignore[return-value]

    def pull(self, where: Callable[[T], object] | None = None) -> Visit[T]:
        """Take the next item, or the first one that passes the test."""
        row = self._require(self._fetch(where, take=True))
        held = self.node.held()
        held.script.hold(row)
        return held.begin(row)

    def on_change(self, function: Callable[[bool], object]) -> None:
        """Call `function(is_ready)` after each event that changes it."""
        _follow(self, lambda: self.is_ready, function)

    def build(self) -> None:
        self.link = self.node._context().add(ScriptPuller(self.node.held().script, self._tell))

    def _tell(self, _: object) -> None:
        if self.is_ready:
            self._on_ready()

    def _fetch(self, where: Callable[[T], object] | None, take: bool) -> int:
        puller = _core(self, ScriptPuller)
        chosen = NEXT if where is None else ANY
        puller.wanted = where
        try:
            return puller.take(chosen) if take else puller.look(chosen)
        finally:
            puller.wanted = None

    def _require(self, row: int) -> int:
        if row == NO_ITEM:
            raise ClosedChannelError(
                f"{self.node.held().script.where()}: it pulled from a channel that has no such item ready. Look at"
                " is_ready or has() first, and wait for on_ready."
            )
        return row


class _ScriptOutput(Output[T, K]):
    def __init__(
        self, node: Node, kind: type[K], on_gone: Callable[[Visit[Any]], object], on_open: Callable[[], object]
    ) -> None:
        check_function("on_gone", on_gone)
        check_function("on_open", on_open)
        super().__init__(_checked(node, self), kind)
        self._on_gone, self._on_open = on_gone, on_open
        self._gone: list[Visit[Any]] = []

    def offer(self, visit: Visit[Any] | T) -> None:
        """Have an item leave as soon as the receiver takes it. Until then it is blocked, and counts as inside."""
        visit = self._as_visit(visit)
        row = self._finish(visit)
        visit.is_offered = True
        self.outbox.put(row)

    def build(self) -> None:
        context, script = self.node._context(), self.node.held().script
        self.outbox = context.add(Outbox(context.items, script.label))
        self.link = context.add(ScriptOutlet(script, self._leaving, lambda _: self._on_open()))
        self.outbox.connect(self.link)
        self.node._wiring.outboxes += (self.outbox,)
        self._errand = context.add(Errand(script, self._tell_gone, False))

    def _as_visit(self, visit: Visit[Any] | T) -> Visit[Any]:
        if isinstance(visit, Visit):
            return visit
        if (
            self.node.inputs and self is self.node.outputs[0]
        ):  # most likely the item of a visit, which would stay behind
            raise ModelError(
                f"{self.node.path!r} must send or offer a visit, not {visit!r:.200}. Pass the visit that it received,"
                " or self.create(item) for a new item."
            )
        return self.node.create(visit)

    def _finish(self, visit: Visit[Any]) -> int:
        held = self.node.held()
        row = held.row_of(visit)
        held.script.items.finished[row] = held.script.calendar.now
        return row

    def _leaving(self, row: int) -> None:
        visit = self.node.held().end(row)
        if visit.is_offered:
            # The item is on its way, so the node is told once it has arrived.
            self._gone.append(visit)
            self._errand.calendar.defer(self._errand)

    def _tell_gone(self, _: object) -> None:
        gone, self._gone = self._gone, []
        for visit in gone:
            self._on_gone(visit)


class PushOutput(_ScriptOutput[T, Push]):
    """An output that hands items over.

    `on_gone(visit)` is called when an offered item has left, and `on_open()` when a closed channel has opened.
    """

    def __init__(
        self,
        node: Node,
        on_gone: Callable[[Visit[Any]], object] = _ignore,
        on_open: Callable[[], object] = _ignore,
    ) -> None:
        super().__init__(node, Push, on_gone, on_open)

    @property
    def is_open(self) -> bool:
        """Whether any item can be sent now."""
        outlet = _core(self, ScriptOutlet)
        if outlet.depends_on_item:
            raise ModelError(
                f"Whether {self} is open depends on the item. Ask accepts(visit), use offer(), or put a queue after it."
            )
        return outlet.accepts(NO_ITEM, None)

    def accepts(self, visit: Visit[Any]) -> bool:
        """Whether this item can be sent now."""
        return _core(self, ScriptOutlet).is_way_open(self.node.held().row_of(visit))

    def send(self, visit: Visit[Any] | T) -> None:
        """Hand an item over now, or fail. From a source or on a side output, a plain item is sent as a new one."""
        outlet = _core(self, ScriptOutlet)
        if outlet.depends_on_item or outlet.accepts(NO_ITEM, None):
            sent = self._as_visit(visit)
            if not outlet.depends_on_item or self.accepts(sent):
                outlet.put(self._finish(sent))
                return
            if sent is not visit:
                self.node.discard(sent, lost=True)
        if outlet.dead_end:
            raise outlet.dead_end_failure(outlet.dead_end)
        raise ClosedChannelError(
            f"{outlet.where()}: it sent an item, but {first_obstacle(outlet)!r} is closed. Look at is_open or"
            " accepts() first, or use offer(), which waits."
        )

    def on_change(self, function: Callable[[bool], object]) -> None:
        """Call `function(is_open)` after each event that changes it."""
        _follow(self, lambda: self.is_open, function)


class PullOutput(_ScriptOutput[T, Pull]):
    """An output that is ready while it has items on offer. `on_gone(visit)` is called when one has been pulled."""

    def __init__(self, node: Node, on_gone: Callable[[Visit[Any]], object] = _ignore) -> None:
        super().__init__(node, Pull, on_gone, _ignore)

    @property
    def is_ready(self) -> bool:
        """Whether an item is on offer."""
        self.node.held()
        return self.outbox.has_blocked()


class BuiltInInput(PushInput[T]):
    """That of a node whose core does the work, so it calls nothing. Its methods explain that they are not for it."""

    def __init__(self, node: Node) -> None:
        Input.__init__(self, node, Push)
        self._is_open = True


class BuiltInOutput(PushOutput[T]):
    def __init__(self, node: Node) -> None:
        Output.__init__(self, node, Push)
