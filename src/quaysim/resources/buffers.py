"""Objects that processes hand to each other."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from quaysim.kernel.checks import check_function, check_list, whole_number
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import ModelError, RunError, located
from quaysim.resources.engine.buffers import BufferCore
from quaysim.resources.engine.waits import Wait
from quaysim.resources.model import Resource, Resources
from quaysim.scene.live import Status
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures
from quaysim.stats.readings import read_level, read_times
from quaysim.stats.traits import Trait

T = TypeVar("T")


class Buffer(Resource, Generic[T]):
    """Holds up to `capacity` objects, which processes `put` in and `get` out. It starts with those of `initial`.

    In the result, its `time` is how long objects stayed, and its `wait` how long gets waited.
    """

    _kind = "buffer"
    _traits = Trait.STORES | Trait.WAITS | Trait.SHARED

    def __init__(self, label: str, capacity: int | None = None, *, initial: Iterable[T] = ()) -> None:
        super().__init__(label)
        self._core: BufferCore | None = None
        with located(repr(label)):
            self.capacity = None if capacity is None else whole_number("capacity", capacity, least=1)
            check_list("initial", initial)
            if isinstance(initial, str) or not isinstance(initial, Iterable):
                raise ModelError(f"initial= takes a list of objects, not {initial!r:.200}.")
            self._initial = list(initial)
            if len(self._initial) > (self.capacity or UNLIMITED):
                raise ModelError(f"{len(self._initial):,} objects do not fit into a capacity of {self.capacity:,}.")

    def put(self, thing: T) -> Wait:
        """It goes in now or, in order of waiting, once there is room. A process yields this to wait for that."""
        return self._running().put(thing)

    def get(self, where: Callable[[T], object] | None = None) -> Wait:
        """For a process to yield: it waits for the oldest object that passes `where`, which the `yield` gives."""
        if where is not None:
            check_function(f"{self.label!r}: where", where, arguments=1)
        return self._running().get(where)

    @property
    def items(self) -> list[T]:
        """The objects in it, oldest first, in a new list."""
        return list(self._initial) if self._core is None else [thing for thing, _ in self._core.objects]

    @property
    def count(self) -> int:
        """How many objects are in it."""
        return len(self._initial if self._core is None else self._core.objects)

    def _running(self) -> BufferCore:
        if self._core is None:
            raise RunError(
                f"{self.label!r} is not part of a run yet. Add it with sim.add, and use it from a process. For objects"
                " that it starts with, give initial=."
            )
        return self._core

    def _build(self, resources: Resources) -> None:
        self._core = BufferCore(resources.clock.calendar, self.label, min(self.capacity or UNLIMITED, UNLIMITED))
        for thing in self._initial:
            self._core.add(thing)
        self._initial = []

    def _figures(self) -> Figures:
        core: Any = self._running()
        now, unit = core.calendar.now, core.calendar.scale.unit
        return Figures(
            self.label,
            self._kind,
            entered=core.stays.count + self.count,
            left=core.stays.count,
            inside=self.count,
            time=read_times(core.stays, unit),
            wait=read_times(core.outlet.waits, unit),
            occupancy=read_level(core.level, now),
            utilization=read_level(core.level, now, self.capacity, False) if self.capacity else Estimate(),
            capacity=self.capacity,
            traits=self._traits,
        )

    def _live(self) -> Iterator[Status]:
        yield Status(self.label, self.count, self.capacity)
