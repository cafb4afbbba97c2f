"""The model that carries messages between devices."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from quaysim.comm.engine.device import Device
from quaysim.comm.engine.limits import checked_range, checked_reliability
from quaysim.comm.engine.medium import Medium
from quaysim.comm.live import Overhearing
from quaysim.comm.users import CommUser
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.engine.ticks import TimeLapse
from quaysim.kernel.errors import ModelError
from quaysim.kernel.events import Events
from quaysim.kernel.listener import TickListener
from quaysim.kernel.model import Model, Services, TraceRow, set_attribute
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.roads.motion.bodies import NOWHERE
from quaysim.roads.users import RoadUser
from quaysim.stats.figures import Figures, Measure

_LABEL = "Comm"


@dataclass(frozen=True)
class CommEvent:
    """Something has happened to a user of the communication model."""

    user: Any


@dataclass(frozen=True)
class UserAdded(CommEvent):
    """A user has been registered, and its device works."""


@dataclass(frozen=True)
class UserRemoved(CommEvent):
    """A user has been unregistered."""


class Comm(Model, TickListener):
    """Delivers direct messages and broadcasts in its after-tick, which comes before that of any entity.

    `range` and `reliability` are the defaults for each device. A range is in the unit of the users' positions, and
    None is unlimited. A message gets through with the product of the reliabilities of its sender and its recipient.

    Associated type: `CommUser`. Provides: `Comm`. Needs: `TimeModel`, `RandomModel`.
    """

    accepts = CommUser
    needs = (TimeModel, RandomModel)

    def __init__(self, range: float | None = None, reliability: float = 1.0) -> None:
        self.provides = (Comm,)
        self.range = checked_range(self, range)
        self.reliability = checked_reliability(self, reliability)
        self.events: Events[CommEvent] = Events()
        """Emits `UserAdded` and `UserRemoved`."""
        self._core: Medium | None = None
        self._added = 0
        self._devices_made = 0
        # The device that the latest registration made, if it made one.
        self._newest: Device | None = None
        self._writers: list[Callable[[TraceRow], object]] = []
        self._overhearing = Overhearing()

    def __contains__(self, user: object) -> bool:
        device = None if self._core is None else self._core.device_of(user)
        return device is not None and device.slot != NOWHERE

    def setup(self, services: Services) -> None:
        if self._core is not None:
            raise ModelError(f"This {type(self).__name__} belongs to another simulator. Make a new one for each run.")
        self._clock, randomness = services[TimeModel], services[RandomModel]
        self._core = Medium(lambda: randomness.derive("comm: losses"))

    def register(self, entity: CommUser) -> None:
        device = self._medium.device_of(entity)
        self._newest = None
        if device is None:
            device = self._newest = self._make_device(entity)
            set_attribute(entity, "device", device)
            self._devices_made += 1
        self._medium.add(device)
        self._added += 1
        try:
            self._announce(UserAdded(entity), "enter")
        except BaseException:
            self.withdraw(entity)
            raise

    def unregister(self, entity: CommUser) -> None:
        self._medium.remove(entity.device)
        self._announce(UserRemoved(entity), "leave")

    def withdraw(self, entity: CommUser) -> None:
        self._added -= 1
        try:
            self.unregister(entity)
        finally:
            if entity.device is self._newest:
                self._devices_made -= 1
                object.__delattr__(entity, "device")

    def after_tick(self, lapse: TimeLapse) -> None:
        medium = self._medium
        medium.log = [] if self._writers or self._overhearing.room else None
        medium.deliver()
        if medium.log:
            self._overhearing.hear(medium.log)
        for event, device, message in medium.log or ():
            self._write(event, device, message.contents)

    def report(self) -> Iterator[Figures]:
        medium = self._medium
        counts = {"sent": medium.sent, "delivered": medium.delivered, "lost": medium.lost}
        measures = {f"messages_{name}": Measure(int(count)) for name, count in counts.items()}
        inside = int(medium.count)
        yield Figures(_LABEL, "comm", entered=self._added, left=self._added - inside, inside=inside, measures=measures)

    def live(self) -> list[Any]:
        return self._overhearing.take()

    def trace(self, write: Callable[[TraceRow], object]) -> None:
        self._writers.append(write)

    def _make_device(self, user: CommUser) -> Device:
        other = getattr(user, "device", None)
        if other is not None and not isinstance(other, Device):
            raise ModelError(f"This {type(user).__name__} has a `device` of its own, {other!r}. Rename that attribute.")
        if other is not None and other.user is user and other.slot != NOWHERE:
            raise ModelError(f"This {type(user).__name__} has a device in another simulator. Unregister it there.")
        follows_road = getattr(type(user), "position", None) is RoadUser.position
        device = Device(self._medium, user, self._devices_made, follows_road)
        device.range = self.range if user.range is None else user.range
        device.reliability = self.reliability if user.reliability is None else user.reliability
        return device

    def _announce(self, event: CommEvent, traced_as: str) -> None:
        self._write(traced_as, event.user.device, None)
        self.events.emit(event)

    def _write(self, event: str, device: Device, item: object) -> None:
        for write in self._writers:
            time = self._clock.scale.number(self._clock.ticker.present())
            write(TraceRow(time, _LABEL, event, f"{type(device.user).__name__}#{device.number}", item))

    @property
    def _medium(self) -> Medium:
        if self._core is None:
            raise ModelError(f"This {type(self).__name__} is not in use yet. Add it to a simulator first.")
        return self._core
