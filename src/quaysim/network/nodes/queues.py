"""Nodes in which items wait: the queue and the gate."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

from quaysim.kernel.checks import check_function, check_list, check_option, whole_number
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.network.base.containers import ContainerNode
from quaysim.network.base.context import BuildContext
from quaysim.network.base.kinds import Pull
from quaysim.network.base.node import Fixed, Output, design_of
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.holding import queue
from quaysim.network.engine.holding.barrier import Barrier
from quaysim.network.engine.holding.delay import Times
from quaysim.network.engine.holding.waiting import Departure, WaitingRoom
from quaysim.network.engine.link import Link
from quaysim.network.engine.stores import MOST_ITEMS_AT_ONCE, Fifo, Ranked, Shuffled, Store, Tokens, UserOrdered
from quaysim.network.settings.timetables import check_time
from quaysim.resources.demands import utilization_of
from quaysim.resources.model import VaryingResource
from quaysim.resources.settings import greatest_count, known_values, varies
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Measure
from quaysim.stats.parts import ANY_CROWD, Crowd
from quaysim.stats.readings import read_level
from quaysim.stats.traits import Trait
from quaysim.stats.warnings import ResultWarning, WarningCategory

In = TypeVar("In")


class Queue(ContainerNode[In, In]):
    """Holds items until they are pulled."""

    _kind = "queue"
    _may_start_full = True
    _traits = Trait.WAITS | Trait.QUEUES | Trait.STORES | Trait.VISITED
    _held_as = "waiting"
    capacity: Fixed[Any] = Fixed()

    def __init__(
        self,
        label: str,
        capacity: Any = None,
        policy: str | Callable[..., object] = "fifo",
        priority: Callable[[In], object] | None = None,
        initial: int | Iterable[In] = 0,
        patience: Any = None,
        balk: Any = None,
    ) -> None:
        super().__init__(label)
        self.output.kind = Pull
        self._policy, self._priority = policy, priority
        self._patience = None if isinstance(patience, float) and patience == math.inf else patience
        with located(repr(label)):
            self._most = greatest_count("capacity", capacity, least=0)
            self.capacity = self._depend_on(capacity) if varies(capacity) else self._most
            if not callable(policy):
                check_option("policy", policy, ("fifo", "lifo", "random", "tokens"))
            if priority is not None:
                if as_distribution(priority) is None:
                    check_function("priority", priority, arguments=1)
                if policy not in ("fifo", "lifo"):
                    raise ModelError('priority= goes only with the policy "fifo" or "lifo", which then breaks ties.')
            self._values, self.initial_count = self._contents(initial)
            self._offers_leavers = patience is not None or balk is not None
            self._balk = self._checked_leaving(balk) if self._offers_leavers else None
        self._may_end_items = self._patience is not None or balk is not None
        self._may_add_items = self.initial_count > 0
        if policy == "tokens":
            self._kind, self._held_as = "tokens", "left"
            self._traits = Trait.STORES | Trait.STOCKS | Trait.SHARED | Trait.VISITED

    @property
    def inside(self) -> int:
        core = self._wiring.core
        if core is None:
            return self.initial_count
        held: int = sum(holder.level.value for holder in self._wiring.holders)
        return held + len(core.entering) if isinstance(core, queue.Queue) else 0

    def _add_way_out(self) -> Output[In, Any]:
        if not self._offers_leavers:
            raise ModelError(f"No item leaves {self.path!r} unserved. Give the queue patience= or balk=.")
        if len(self.outputs) == 1:
            Output(self, Pull, "the way out for those who give up", is_side=True)
        return self.outputs[1]

    def _checked_leaving(self, balk: Any) -> Any:
        if self._patience is not None:
            with located("patience"):
                check_time(self._patience, arguments=1)
        if (self._patience is not None or balk is not None) and (self._policy == "tokens" or self.capacity == 0):
            raise ModelError("patience= and balk= need a queue that can hold items, and not just count them.")
        if callable(balk):
            check_function("balk, which gets the item and the length of the queue,", balk, arguments=2)
        elif balk is not None:
            balk = whole_number("balk", balk)
            if self._most is not None and balk >= self._most:
                raise ModelError(f"it closes at {self._most:,} items, so none would balk. Leave out capacity=.")
        return balk

    def _contents(self, initial: int | Iterable[In]) -> tuple[list[object] | None, int]:
        if type(initial) is not int and isinstance(initial, Iterable) and not isinstance(initial, str):
            check_list("initial", initial)
            # One more than the limit is enough to refuse an iterator that never ends.
            values: list[object] = [value for _, value in zip(range(MOST_ITEMS_AT_ONCE + 1), initial, strict=False)]
            initial = len(values)
        else:
            values = []
        count = whole_number("initial", initial)
        if count > MOST_ITEMS_AT_ONCE and self._policy != "tokens":
            raise ModelError(f'it can start with {MOST_ITEMS_AT_ONCE:,} items at most. For more, use policy="tokens".')
        if self._most is not None and count > self._most:
            raise ModelError(f"its {count:,} initial items do not fit its capacity of {self._most:,}.")
        return values or None, count

    def _build_queue(self, context: BuildContext) -> None:
        if self.capacity == 0:
            self._use_for_all(context.add(Link(context.items, self.path)))
            return
        is_plain = not (varies(self.capacity) or self._offers_leavers)
        capacity = UNLIMITED if self._most is None else self._most
        core = context.add(
            (queue.Queue if is_plain else WaitingRoom)(context.items, self.path, capacity, self._store(context))
        )
        core.initial_count, core.initial_values, self._values = self.initial_count, self._values, None
        if self._policy == "tokens":
            context.items.counted += min(self.initial_count, MOST_ITEMS_AT_ONCE)
        self._use_for_all(core, core)
        if isinstance(core, WaitingRoom):
            self._furnish(core, context)

    def _build(self, context: BuildContext) -> None:
        self._build_queue(context)
        core = self._wiring.core
        if isinstance(core, WaitingRoom) and len(self.outputs) > 1:
            stays = core.stays = Holder(context.items, self.path, UNLIMITED)
            core.way_out = self._outbox(context, core, self.outputs[1].priority)
            self._use(core, core, core.way_out)
            for output, link in zip(self.outputs, (self.output.link, core.way_out), strict=True):
                output.link = context.add(Departure(core, stays, link is core.way_out))
                assert link is not None
                link.connect(output.link)

    def _furnish(self, core: WaitingRoom, context: BuildContext) -> None:
        core.balk = self._balk
        if self._patience is not None:
            core.patience = Times(context.items, self._patience, context.stream(self.path, "patience"), True)
        if varies(self.capacity):
            core.room, core.is_elastic = context.resources.variable(self.capacity), True
            context.follows(core, self.capacity)

    def _store(self, context: BuildContext) -> Store:
        if callable(self._policy):
            return UserOrdered(context.items, self._policy)
        priority = self.output.priority if self._priority is None else self._priority
        if priority is not None or self._policy == "lifo":
            return Ranked(
                context.items, context.function_of_item(priority, self.path, "priority"), self._policy == "lifo"
            )
        if self._policy == "random":
            return Shuffled(context.items, context.stream(self.path, "order"))
        return Tokens(context.items) if self._policy == "tokens" else Fifo(context.items)

    def _rows(self) -> list[int]:
        holders = [] if Trait.STOCKS in self._traits else self._wiring.holders
        return [row for core in holders if isinstance(core, queue.Queue) for row in core.store.listed() + core.entering]

    def _figures(self) -> dict[str, Any]:
        core = self._wiring.core
        assert core is not None
        if not isinstance(core, queue.Queue):
            nothing = Estimate.of([0, 0])
            time, occupancy = (nothing if any_yet else Estimate() for any_yet in (core.passed, core.calendar.now))
            return {"left": core.passed, "time": time, "occupancy": occupancy, "capacity": 0}
        figures = self._holding(core.stays if isinstance(core, WaitingRoom) and core.stays else core)
        figures["capacity"] = self._most
        if self._policy == "tokens":
            figures["time"] = Estimate()
        if isinstance(core, WaitingRoom):
            counts = {"gave_up": (core.gave_up, self._patience), "balked": (core.balked, self._balk)}
            figures["measures"] = {
                name: Measure(int(count)) for name, (count, given) in counts.items() if given is not None
            }
        if isinstance(core, WaitingRoom) and core.room is not None:
            figures["capacity"] = None
            figures["utilization"] = utilization_of(core.duty)
        elif self._most:
            figures["utilization"] = read_level(core.level, core.calendar.now, self._most, with_series=False)
        return figures

    def _crowd(self) -> Crowd:
        core = self._wiring.core
        return self._crowd_in(core, len(core.entering)) if type(core) is queue.Queue else ANY_CROWD

    def _warnings(self) -> Iterator[str]:
        core = self._wiring.core
        if isinstance(core, queue.Queue) and core.level.value and core.next.dead_end and not self._offers_leavers:
            yield ResultWarning(
                f"{core.level.value:,} items stay in {self.path!r} for good, as it leads only to the dead end"
                f" {core.next.dead_end!r}. Times leave them out.",
                "Give them another way on, unless this is meant.",
                WarningCategory.STUCK,
                [self.path],
            )

    def _design(self) -> Hashable:
        return tuple(map(design_of, (self.capacity, self._policy, self._priority, self._patience, self._balk)))


class Gate(Queue[In]):
    """Holds items while it is shut, or while they fail its test."""

    _kind = "gate"
    _traits = Trait.WAITS | Trait.STORES | Trait.VISITED

    def __init__(self, label: str, open: Any, test: Callable[..., object] | None, **waiting: Any) -> None:
        super().__init__(label, **waiting)
        self._may_end_items = True
        self._test = test
        self._sources = [self._depend_on(source) for source in (open if isinstance(open, list | tuple) else [open])]
        with located(repr(label)):
            if not (self._sources and all(map(varies, self._sources))):
                raise ModelError(
                    f"open= takes a schedule, a qs.Level or a list of them, not {open!r:.200}. To decide for each item,"
                    " add a function as in open=tide, test=lambda ship, depth: ship.draught <= depth."
                )
            if test is not None:
                check_function("test, which gets the item and each value,", test, arguments=1 + len(self._sources))
                return
            for value in (value for source in self._sources for value in known_values(source)):
                if not isinstance(value, bool | np.bool_) and value not in (0, 1):
                    raise ModelError(
                        f"it is open while open= is true, but that can be {value!r}. Say what opens it, as in"
                        " test=lambda item, value: value > 0."
                    )

    def _build_queue(self, context: BuildContext) -> None:
        super()._build_queue(context)
        assert self._wiring.core is not None
        test = self._test
        for position, source in enumerate(self._sources):
            if test is not None and isinstance(source, VaryingResource):
                test = source._exact(test, 1 + position)
        variables = [context.resources.variable(source, self._test is not None) for source in self._sources]
        barrier = context.add(Barrier(self._wiring.core, variables, test))
        context.follows(barrier, *self._sources)
        self._wiring.core.connect(barrier)
        self.output.link = barrier

    def _design(self) -> Hashable:
        return super()._design(), design_of(self._test)
