"""The objects that stand for a fleet's vehicles, and for items that drive, on the road model."""

from typing import Any

from quaysim.fleets.engine.vehicles import VehicleCore
from quaysim.network.engine.items import NO_ITEM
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
)


class FleetVehicle(Mover):
    """One vehicle of a fleet, with its `number` from 0. It is on the road model, but only its fleet steers it."""

    def __init__(self, label: str, number: int, speed: float) -> None:
        super().__init__(speed=speed)
        self.number = number
        self._legend = label
        self._core = VehicleCore(self, speed, number)

    @property
    def state(self) -> str:
        """What it is doing.

        One of "idle", "driving empty", "loading", "driving loaded", "unloading", "waiting" for a pool to load or
        unload it, "blocked" with an item that cannot leave, "down" and "off duty".
        """
        return "down" if self._core.is_down else _STATES[self._core.state]

    @property
    def item(self) -> Any:
        """The item that it is fetching or carrying, or None."""
        task, row = self._core.task, self._core.item
        return None if task is None or row == NO_ITEM else task.link.items.value(row)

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
