"""The core of a drive, in which each item is a vehicle for one trip."""

import math
from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.fleets.engine.choices import Places, Values
from quaysim.fleets.motion.controller import Driver, MotionController
from quaysim.kernel.checks import is_number
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import ModelError, UnknownNameError
from quaysim.network.engine.items import Items
from quaysim.network.engine.worker import Worker


@final
class Trips(Worker):
    """A vehicle stays on the road until its item has left."""

    def __init__(
        self,
        items: Items,
        label: str,
        controller: MotionController,
        origin: Places,
        destination: Places,
        speed: Values,
        make_entity: Callable[[str, Any, float], Any],
    ) -> None:
        super().__init__(items, label, UNLIMITED, True)
        self._controller: Final = controller
        self._origin: Final = origin
        self._destination: Final = destination
        self._speed: Final = speed
        self._make_entity: Final = make_entity
        self._travellers: Final[dict[int, Traveller]] = {}
        # Of those that have left.
        self._distance = 0.0
        self._held_up = 0.0

    def put(self, item: i64) -> None:
        self.begin(item)
        value = self.items.value(item)
        origin, destination = self._origin.draw(self, value), self._destination.draw(self, value)
        speed: Any = self._speed.draw(self, value)
        if not ((isinstance(speed, float) or is_number(speed)) and 0 < speed < math.inf):
            raise self.failure(f"the speed of {value!r:.200} must be a finite number above zero, not {speed!r:.200}.")
        traveller = Traveller(self._make_entity(self.label, value, float(speed)), float(speed), self, item)
        self._travellers[item] = traveller
        try:
            self._controller.launch(traveller, origin, destination)
        except (ModelError, UnknownNameError) as error:
            raise self.failure(f"the item {value!r:.200} cannot make its trip. {error}") from None

    def depart(self, item: i64) -> None:
        traveller = self._travellers.pop(item)
        self._distance += self._controller.distance(traveller)
        self._held_up += float(self._controller.held_up(traveller))
        self._controller.remove(traveller)
        super().depart(item)

    def totals(self) -> tuple[float, float]:
        """The distance driven, and the microseconds lost in traffic, since the start of the run."""
        distance, held_up = self._distance, self._held_up
        for traveller in self._travellers.values():
            distance += self._controller.distance(traveller)
            held_up += float(self._controller.held_up(traveller))
        return distance, held_up


@final
class Traveller(Driver):
    def __init__(self, entity: Any, speed: float, trips: Trips, item: i64) -> None:
        super().__init__(entity, speed)
        self._trips: Final = trips
        self._item: Final = item

    def arrived(self) -> None:
        self._trips.fire(self._item)
