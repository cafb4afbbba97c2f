"""The core of a buffer: objects, a line for room, and a line for objects."""

from collections import deque
from collections.abc import Callable
from typing import Any, Final, cast, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import Calendar
from quaysim.resources.engine.claims import Claim, Need, ResourceCore
from quaysim.resources.engine.waits import Actor, Wait
from quaysim.stats.engine.meters import LevelMeter, TimeMeter

_NOWHERE: Final[i64] = -1


@final
class BufferCore:
    def __init__(self, calendar: Calendar, label: str, capacity: i64) -> None:
        self.calendar: Final = calendar
        self.capacity: Final = capacity
        # Each with the time at which it was put in, oldest first.
        self.objects: Final[deque[tuple[Any, int]]] = deque()
        self.level: Final = LevelMeter(calendar)
        self.stays: Final = TimeMeter(calendar)
        self.intake: Final = Intake(self, label)
        self.outlet: Final = Outlet(self, label)

    def add(self, thing: object) -> None:
        self.objects.append((thing, self.calendar.now))
        self.level.change(self.calendar.now, 1)
        self.outlet.changed()

    def put(self, thing: object) -> Wait:
        transfer = Transfer(self.intake, thing)
        transfer.request()
        return transfer

    def get(self, where: Callable[[Any], object] | None) -> Wait:
        return Transfer(self.outlet, where)


@final
class Intake(ResourceCore):
    """The wish of a need is the object to put in."""

    def __init__(self, buffer: BufferCore, label: str) -> None:
        super().__init__(buffer.calendar, label, False)
        self._buffer: Final = buffer

    def room(self) -> i64:
        return self._buffer.capacity - self._buffer.level.value

    def fits(self, need: Need) -> bool:
        return self.room() > 0

    def take(self, need: Need) -> None:
        self._buffer.add(need.wish)


@final
class Outlet(ResourceCore):
    """The wish of a need is a test or None, and its grant is the oldest object that passes."""

    def __init__(self, buffer: BufferCore, label: str) -> None:
        super().__init__(buffer.calendar, label, True)
        self._buffer: Final = buffer

    def room(self) -> i64:
        return self._buffer.level.value

    def fits(self, need: Need) -> bool:
        return self._place_for(need) != _NOWHERE

    def take(self, need: Need) -> None:
        buffer, place = self._buffer, self._place_for(need)
        need.grant, since = buffer.objects[place]
        del buffer.objects[place]
        buffer.level.change(self.calendar.now, -1)
        buffer.stays.record(self.calendar.now - since)
        buffer.intake.changed()

    def _place_for(self, need: Need) -> i64:
        place: i64 = 0
        for thing, _ in self._buffer.objects:
            if need.wish is None or self.call(cast(Callable[[Any], object], need.wish), thing):
                return place
            place += 1  # noqa: SIM113 - so that it is a machine integer
        return _NOWHERE


@final
class Transfer(Wait):
    """A put or a get. A get joins its line only when it is yielded, so that no object goes to one who has left."""

    def __init__(self, side: ResourceCore, wish: object) -> None:
        super().__init__(side.label)
        self.side: Final = side
        self._wish: Final = wish
        self._claim: _Turn | None = None

    def begin(self, actor: Actor) -> None:
        if self._claim is None:
            self.request()

    def request(self) -> None:
        actor = cast(Actor | None, self.side.calendar.actor)
        if actor is not None:
            actor.uses(self.side.address)
        need = Need(self.side, 1)
        need.wish = self._wish
        claim = self._claim = _Turn(self, need)
        if claim.request(None):
            self.complete(need)

    def complete(self, need: Need) -> None:
        self.abandon()
        self.finish(need.grant)

    def abandon(self) -> None:
        claim, self._claim = self._claim, None
        if claim is not None:
            claim.release()


@final
class _Turn(Claim):
    def __init__(self, transfer: Transfer, need: Need) -> None:
        super().__init__(need.resource.calendar, need)
        self._transfer: Final = transfer
        self._need: Final = need

    def proceed(self) -> None:
        self.take()
        self._transfer.complete(self._need)
