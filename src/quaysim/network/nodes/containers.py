"""Nodes that hold items."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeVar

import numpy as np

from quaysim.kernel.checks import check_function, check_list, check_option, limit_or_none, whole_number
from quaysim.kernel.errors import ModelError, located
from quaysim.network.channels import PushInput, PushOutput
from quaysim.network.engine import delay, queue
from quaysim.network.engine.holder import UNLIMITED
from quaysim.network.engine.link import Link
from quaysim.network.engine.stores import MOST_ITEMS_AT_ONCE, Fifo, Ranked, Shuffled, Store, Tokens, UserOrdered
from quaysim.network.nodes.node import Fixed, Node
from quaysim.network.ports import Pull
from quaysim.network.site import Site
from quaysim.network.timetables import check_time
from quaysim.network.visits import Visit
from quaysim.stats.estimate import Estimate
from quaysim.stats.readings import read_level

In = TypeVar("In")
Out = TypeVar("Out")


class ContainerNode(Node, Generic[In, Out]):
    """A node that holds items between a push input and a push output, and is measured like a built-in one.

    Override `receive`. Hand each visit on with `self.output.offer(visit)`, at once or later, or `self.discard` it.
    """

    def __init__(self, label: str) -> None:
        super().__init__(label)
        is_choosy = type(self).admits is not ContainerNode.admits
        self.input: PushInput[In] = PushInput(self, self.receive, self.admits if is_choosy else None)
        self.output: PushOutput[Out] = PushOutput(self, self.departed, self.opened)

    def receive(self, visit: Visit[In]) -> None:
        """Take charge of an item that has come in."""
        raise ModelError(f"{type(self).__name__} must define receive(self, visit).")

    def admits(self, item: In) -> bool:
        """Override it to let in only some items. It may be asked many times, so it must change nothing.

        It is asked again whenever an item has left. If anything else makes it less strict, call `self.input.open()`.
        """
        return True

    def departed(self, visit: Visit[Any]) -> None:
        """Override it to act when an offered item has left."""

    def opened(self) -> None:
        """Override it to act when the output has opened again."""


class Queue(ContainerNode[In, In]):
    """Holds items until they are pulled."""

    _kind = "queue"
    capacity: Fixed[int | None] = Fixed()

    def __init__(
        self,
        label: str,
        capacity: float | None = None,
        policy: str | Callable[..., object] = "fifo",
        priority: Callable[[In], object] | None = None,
        initial: int | Iterable[In] = 0,
    ) -> None:
        super().__init__(label)
        self.output.kind = Pull
        self._policy, self._priority = policy, priority
        with located(repr(label)):
            self.capacity = limit_or_none("capacity", capacity)
            if not callable(policy):
                check_option("policy", policy, ("fifo", "lifo", "random", "tokens"))
            if priority is not None:
                check_function("priority", priority, arguments=1)
                if policy not in ("fifo", "lifo"):
                    raise ModelError('priority= goes only with the policy "fifo" or "lifo", which then breaks ties.')
            self._values, self.initial_count = self._contents(initial)
        if policy == "tokens":
            self._kind = "tokens"

    @property
    def inside(self) -> int:
        core = self._wiring.core
        if core is None:
            return self.initial_count
        return core.level.value + len(core.entering) if isinstance(core, queue.Queue) else 0

    def _contents(self, initial: int | Iterable[In]) -> tuple[list[object] | None, int]:
        check_list("initial", initial)
        if isinstance(initial, Iterable) and not isinstance(initial, str):
            # One more than the limit is enough to refuse an iterator that never ends.
            values: list[object] = [value for _, value in zip(range(MOST_ITEMS_AT_ONCE + 1), initial, strict=False)]
            initial = len(values)
        else:
            values = []
        count = whole_number("initial", initial)
        if count > MOST_ITEMS_AT_ONCE and self._policy != "tokens":
            raise ModelError(f'it can start with {MOST_ITEMS_AT_ONCE:,} items at most. For more, use policy="tokens".')
        if self.capacity is not None and count > self.capacity:
            raise ModelError(f"its {count:,} initial items do not fit its capacity of {self.capacity:,}.")
        return values or None, count

    def _build(self, site: Site) -> None:
        if self.capacity == 0:
            self._use_for_all(site.add(Link(site.items, self.path)))
            return
        core = site.add(queue.Queue(site.items, self.path, self.capacity or UNLIMITED, self._store(site)))
        core.initial_count, core.initial_values, self._values = self.initial_count, self._values, None
        if self._policy == "tokens":
            site.items.counted += min(self.initial_count, MOST_ITEMS_AT_ONCE)
        self._use_for_all(core, core)

    def _store(self, site: Site) -> Store:
        if callable(self._policy):
            return UserOrdered(site.items, self._policy)
        if self._priority is not None or self._policy == "lifo":
            return Ranked(site.items, self._priority, self._policy == "lifo")
        if self._policy == "random":
            return Shuffled(site.items, site.stream(self.path, "order"))
        return Tokens(site.items) if self._policy == "tokens" else Fifo(site.items)

    def _rows(self) -> list[int]:
        core = self._wiring.core
        return core.store.listed() + core.entering if isinstance(core, queue.Queue) and self._kind == "queue" else []

    def _figures(self) -> dict[str, Any]:
        core = self._wiring.core
        assert core is not None
        if not isinstance(core, queue.Queue):
            nothing = Estimate.of([0, 0])
            time, occupancy = (nothing if any_yet else Estimate() for any_yet in (core.passed, core.calendar.now))
            return {"left": core.passed, "time": time, "occupancy": occupancy, "capacity": 0}
        figures = self._holding(core) | {"capacity": self.capacity}
        if self._policy == "tokens":
            figures["time"] = Estimate()
        if self.capacity:
            figures["utilization"] = read_level(core.level, core.calendar.now, self.capacity, with_series=False)
        return figures

    def _design(self) -> Hashable:
        return self.capacity, _design_of(self._policy), _design_of(self._priority)


class Delay(ContainerNode[In, In]):
    """Holds any number of items at once, each for its own time."""

    _kind = "delay"
    servers: Fixed[int | None] = Fixed()

    def __init__(self, label: str, time: Any) -> None:
        super().__init__(label)
        with located(repr(label)):
            check_time(time, arguments=1)
        self._time = time

    def _build(self, site: Site) -> None:
        stream = site.stream(self.path, "times")
        core = delay.Delay(
            site.items, self.path, self.servers or UNLIMITED, self._kind == "service", self._time, stream
        )
        self._use_for_all(site.add(core), core)

    def _rows(self) -> list[int]:
        core = self._wiring.holders[0]
        rows = np.flatnonzero(np.asarray(core.items.place) == core.address)
        in_order: list[int] = rows[np.argsort(np.asarray(core.items.since)[rows], kind="stable")].tolist()
        return in_order

    def _figures(self) -> dict[str, Any]:
        core = self._wiring.core
        assert isinstance(core, delay.Delay)
        figures = self._holding(core) | {"blocked": self._times(core.blocked_times, core.times)}
        if self.servers:
            at_work = core.working if core.meters_work else core.level
            utilization = read_level(at_work, core.calendar.now, self.servers, with_series=False)
            on_duty = self.servers * core.calendar.scale.number(core.calendar.now - core.calendar.measured_from)
            figures |= {"servers": self.servers, "utilization": utilization}
            figures |= {"busy_time": on_duty * (utilization.mean or 0), "duty_time": on_duty}
        return figures

    def _design(self) -> Hashable:
        return self.servers, _design_of(self._time)


class Service(Delay[In]):
    """A delay for as many items as it has servers. It is closed while all are taken."""

    _kind = "service"

    def __init__(self, label: str, time: Any, servers: float | None = 1) -> None:
        super().__init__(label, time)
        with located(repr(label)):
            self.servers = limit_or_none("servers", servers, least=1)


def _design_of(setting: object) -> Hashable:
    """Functions that one line of code made in a loop count as alike."""
    return getattr(setting, "__code__", setting if isinstance(setting, Hashable) else id(setting))
