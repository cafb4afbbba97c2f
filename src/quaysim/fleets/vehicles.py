"""The objects that stand for a fleet's vehicles, and for items that drive, on the road model."""

from typing import Any

from quaysim.fleets.engine.choices import look_up
from quaysim.fleets.engine.vehicles import FleetContext, VehicleCore
from quaysim.roads.users import Mover

_STATES = (
    "off duty",
    "idle",
    "driving empty",
    "waiting",
    "loading",
    "driving loaded",
    "waiting",
    "unloading",
    "blocked",
    "parking",
    "driving to charge",
    "waiting to charge",
    "charging",
)


class FleetVehicle(Mover):
    """One vehicle of a fleet, with its `number` from 0. It is on the road model, but only its fleet steers it."""

    def __init__(self, label: str, number: int, speed: float, context: FleetContext) -> None:
        self._core = VehicleCore(self, speed, number, context)
        super().__init__(speed=speed)
        self.number = number
        self._legend = label

    @property
    def state(self) -> str:
        """What it is doing.

        On a job it is "driving empty", "loading", "driving loaded", "unloading", "waiting" for a pool to load or
        unload it, or "blocked" with an item that cannot leave. Otherwise it is "idle", "off duty", "parking", "driving
        to charge", "waiting to charge" or "charging". One that stands in traffic is "held up", and one that has
        broken down is "down".
        """
        core = self._core
        if core.account.is_down:
            return "down"
        return "held up" if core.context.controller.is_held_up(core) else _STATES[core.account.state]

    @property
    def item(self) -> Any:
        """The item that it is fetching or carrying, or None."""
        return None if self._core.job is None else self._core.job.item

    @property
    def home(self) -> Any:
        """The position at which it started."""
        assert self._core.home is not None
        return self._core.home.position

    @property
    def charge(self) -> float | None:
        """How full its battery is, from 0 to 1, or None if it has none."""
        consumption = self._core.context.consumption
        return self._core.charge() / consumption.capacity if consumption and consumption.capacity else None

    def time_to(self, position: Any) -> float:
        """How long it would take to a position with nothing in the way, in the time unit. With no route, infinity."""
        controller = self._core.context.controller
        micros = controller.time_to(self._core, look_up(controller, "the position", position))
        return micros / int(controller.calendar.scale.unit)

    def _speed_changed(self) -> None:
        self._core.set_out()

    def __repr__(self) -> str:
        return f"<vehicle {self.number} of {self._legend!r}>"


class DrivingItem(Mover):
    """An `item` on the road, while it is in a node made by `then_drive`."""

    def __init__(self, label: str, item: Any, speed: float) -> None:
        super().__init__(speed=speed)
        self.item = item
        self._legend = label

    def __repr__(self) -> str:
        return f"<item {self.item!r:.60} in {self._legend!r}>"
