"""Nodes that put items together and take them apart again."""

import math
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVar

from quaysim.kernel.checks import check_function, limit_or_none
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import ModelError, located
from quaysim.network.base.containers import ContainerNode, WorkerNode
from quaysim.network.base.context import BuildContext
from quaysim.network.base.kinds import Pull
from quaysim.network.base.node import Input, Output, design_of
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.holding import cargo
from quaysim.network.engine.holding.delay import Times
from quaysim.network.engine.holding.unbatcher import Unbatcher
from quaysim.network.engine.regions.group import Exit
from quaysim.network.engine.routing.ends import Scrap
from quaysim.network.engine.stores import Keys
from quaysim.network.nodes.passthrough import check_keys
from quaysim.network.settings.needs import checked_amount
from quaysim.network.settings.timetables import check_time
from quaysim.stats.figures import Measure
from quaysim.stats.readings import read_values
from quaysim.stats.traits import Trait
from quaysim.stats.warnings import ResultWarning, WarningCategory

In = TypeVar("In")

_MANY_SENT_EMPTY = 3


class Batch(ContainerNode[In, list[In]]):
    """Gathers items, and sends them on as one. Its figures count the members."""

    _kind = "batch"
    _traits = Trait.WAITS | Trait.STORES | Trait.VISITED
    _held_as = "gathered"
    _may_end_items = True
    _may_deadlock = True

    def __init__(self, label: str, size: float | None, timeout: Any, key: Any) -> None:
        super().__init__(label)
        with located(repr(label)):
            self._size = limit_or_none("size", size, least=1)
            self._timeout = _checked_wait("timeout", timeout)
            if self._size is None and self._timeout is None:
                raise ModelError("a batch would never be complete. Give a size, a timeout= or both.")
            if key is not None:
                check_function("key", key, arguments=1)
        self._key = key

    def _build(self, context: BuildContext) -> None:
        members = context.add(Holder(context.items, self.path, UNLIMITED))
        timeout = _times(context, self.path, self._timeout)
        self._batch = self.input.link = cargo.Batch(context.items, self.path, self._size or UNLIMITED, timeout, members)
        self._batch.key = self._key
        self.output.link = context.add(cargo.BatchOutlet(self._batch))
        context.add(self._batch).connect(self.output.link)
        self._use(members, members)

    def _rows(self) -> list[int]:
        return self._rows_placed_in(self._batch.members)

    def _figures(self) -> dict[str, Any]:
        sizes = {"value": read_values(self._batch.fill), "measures": {"batches": Measure(int(self._batch.sent))}}
        return self._holding(self._batch.members) | sizes | {"unit": "items per batch"}

    def _design(self) -> Hashable:
        return self._size, design_of(self._timeout)


class Load(WorkerNode[In, Any]):
    """Fills one carrier at a time with side items."""

    _kind = "load"
    _traits = Trait.VISITED
    _may_end_items = True
    _may_deadlock = True

    def __init__(self, label: str, room: Any, size: Any, until: Any, combine: Any, key: Any) -> None:
        super().__init__(label)
        self.side: Input[Any, Pull] = Input(self, Pull, is_side=True)
        with located(repr(label)):
            self._room = UNLIMITED if room is None or room == math.inf else checked_amount("room", room)
            self._size = checked_amount("size", size)
            self._until = _checked_wait("until", 0 if until is None else until)
            if self._until is None and self._room == UNLIMITED:
                raise ModelError("a carrier with no room= is never full, so it needs a finite until=.")
            if not (callable(self._room) or callable(self._size)) and self._size > self._room:
                raise ModelError(f"an item of size {size} will never fit a room of {room}. Give more room.")
            if combine is not None:
                check_function("combine", combine, arguments=2)
            check_keys(key)
        self._combine, self._key = combine, key

    def on_load(self, function: Callable[[Any, Any], object]) -> None:
        """Call `function(carrier, item)` for each item that is taken on board."""
        self._hook("load", function)

    def _build(self, context: BuildContext) -> None:
        until = _times(context, self.path, self._until)
        core = context.add(cargo.Load(context.items, self.path, self._room, self._size, until, self._combine))
        self._use_for_all(core, core)
        core.side = self.side.link = context.add(
            cargo.LoadSide(core, UNLIMITED if callable(self._room) else self._room)
        )
        if self._key is not None:
            core.key_of_carrier, core.keys = (
                self._key[0],
                context.add(Keys(context.items, self.path, self._key[1], False)),
            )
            self.side.link = context.add(cargo.LoadFilter(core))
            self.side.link.connect(core.side)

    def _figures(self) -> dict[str, Any]:
        core = self._wiring.core
        assert isinstance(core, cargo.Load)
        measures = {"loaded": Measure(int(core.loaded)), "left_behind": Measure(int(core.left_behind))}
        return self._working(core) | {"utilization": read_values(core.fill), "measures": measures}

    def _warnings(self) -> Iterator[str]:
        core = self._wiring.core
        if isinstance(core, cargo.Load) and core.sent_empty >= _MANY_SENT_EMPTY:
            yield ResultWarning(
                f"The last {core.sent_empty:,} carriers left {self.path!r} empty, as {core.misfit!r:.200} fits none of"
                " them and holds up all behind it.",
                "Give more room, or send such items another way.",
                WarningCategory.STUCK,
                [self.path],
            )

    def _design(self) -> Hashable:
        return tuple(map(design_of, (self._room, self._size, self._until)))


class Unload(ContainerNode[Any, Any]):
    """Lets the load off one carrier at a time. The carrier goes on when all of it has left."""

    _kind = "unload"
    _traits = Trait.VISITED
    _may_add_items = True
    _may_deadlock = True

    def __init__(self, label: str) -> None:
        super().__init__(label)
        self.side: Output[Any, Pull] = Output(self, Pull, "the loads", is_side=True)

    def _build(self, context: BuildContext) -> None:
        core = self._unbatcher(context)
        self._use_for_all(core, core)
        self.side.link = core.parts.next

    def _unbatcher(self, context: BuildContext) -> Unbatcher:
        parts = self._outbox(context, priority=self.outputs[-1].priority)
        core = parts.prev = context.add(Unbatcher(context.items, self.path, 1, parts, None))
        parts.connect(context.add(Exit(core)))
        return core

    def _rows(self) -> list[int]:
        core = self._wiring.core
        return core.held() if isinstance(core, Unbatcher) else []

    def _figures(self) -> dict[str, Any]:
        core = self._wiring.core
        assert isinstance(core, Unbatcher)
        return self._working(core) | {"measures": {"unloaded": Measure(int(core.made - core.parts.level.value))}}


class Unbatch(Unload):
    """Lets the members of each batch go on alone. Its figures count the batches."""

    _kind = "unbatch"
    _traits = Trait.VISITED
    _may_deadlock = False

    def __init__(self, label: str) -> None:
        super().__init__(label)
        self.outputs.remove(self.side)
        self.output.kind = Pull

    def _build(self, context: BuildContext) -> None:
        core = self._unbatcher(context)
        core.needs_cargo = True
        self._use_for_all(core, core)
        core.connect(context.add(Scrap(context.items, self.path)))
        self.output.link = core.parts.next


def _checked_wait(name: str, time: Any) -> Any:
    """A time, or None for no limit."""
    if time is None or (isinstance(time, float) and time == math.inf):
        return None
    with located(name):
        check_time(time, arguments=1)
    return time


def _times(context: BuildContext, path: str, time: Any) -> Times | None:
    return None if time is None else Times(context.items, time, context.stream(path, "times"), True)
