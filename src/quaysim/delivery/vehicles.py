"""The base of vehicles that carry parcels."""

from collections.abc import Callable
from typing import Any

from quaysim.delivery.entities.arguments import Window, as_window, set_given
from quaysim.delivery.entities.containers import VehicleBase
from quaysim.delivery.model import PickupDelivery
from quaysim.kernel.engine.ticks import Phase, TimeLapse
from quaysim.kernel.errors import ModelError


class Vehicle(VehicleBase):
    """A mover that picks parcels up and delivers them, through `self.delivery`.

    Each argument may be a class attribute instead. `availability` is the window in which it is meant to work, which
    the model does not enforce. A service under way takes its share of each tick before `tick` gets the rest.
    """

    delivery: PickupDelivery

    def __init__(
        self,
        at: Any = None,
        speed: float | None = None,
        capacity: float | None = None,
        availability: Window | None = None,
    ) -> None:
        super().__init__(at, speed)
        set_given(self, capacity=capacity, availability=availability)
        as_window(f"The availability of a {type(self).__name__}", self.availability)

    def drive_to(self, target: Any, then: Callable[[], object] | None = None) -> Any:
        if self._service is not None:
            raise ModelError(
                f"This {type(self).__name__} cannot drive off while it is {self.state}. Give the service then=."
            )
        return super().drive_to(target, then)

    def _phases(self) -> tuple[Phase | None, Phase | None]:
        tick, after_tick = super()._phases()
        return tick and self._resume_and_tick, after_tick

    def _resume_and_tick(self, lapse: TimeLapse) -> None:
        if self._service is not None:
            self.delivery._handling.resume(self, lapse)
        self.tick(lapse)
