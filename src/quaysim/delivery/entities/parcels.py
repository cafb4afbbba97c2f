"""The base of everything that is carried."""

import math
from datetime import timedelta
from typing import Any

from quaysim.delivery.entities.arguments import Window, amount, as_window, set_given
from quaysim.delivery.entities.containers import Container
from quaysim.delivery.entities.records import Order, Stop
from quaysim.delivery.entities.states import FINAL_STATES, ParcelState
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.units import Duration, as_quantity
from quaysim.kernel.time.windows import TimeWindow
from quaysim.roads.users import RoadUser

# For checks before the time unit is known. No duration that is valid in another unit is too long in this one.
_ANY_SCALE = Timescale("ms")


class Parcel(RoadUser):
    """Something to be picked up `at` one place and delivered `to` another. Registering it puts it on the road.

    Each argument may be a class attribute instead. They are read once, at registration. `announced_at` records when
    the order becomes known; it does not delay the registration.
    """

    _needs_model = "qs.PickupDelivery()"
    _order: Order | None = None

    to: Any = None
    size: float = 0
    pickup_window: Window = TimeWindow.ALWAYS
    delivery_window: Window = TimeWindow.ALWAYS
    pickup_duration: Duration = 0
    delivery_duration: Duration = 0
    announced_at: Duration = 0

    def __init__(
        self,
        at: Any = None,
        to: Any = None,
        *,
        size: float | None = None,
        pickup_window: Window | None = None,
        delivery_window: Window | None = None,
        pickup_duration: Duration | None = None,
        delivery_duration: Duration | None = None,
        announced_at: Duration | None = None,
    ) -> None:
        super().__init__(at)
        set_given(
            self,
            to=to,
            size=size,
            pickup_window=pickup_window,
            delivery_window=delivery_window,
            pickup_duration=pickup_duration,
            delivery_duration=delivery_duration,
            announced_at=announced_at,
        )
        with located(type(self).__name__):
            _check_without_unit(self)

    @property
    def state(self) -> ParcelState | None:
        """How far it has got. None before registration, and if it was unregistered while it waited or rode."""
        order = self._order
        return order.state if order and (order.is_registered or order.state in FINAL_STATES) else None

    @property
    def carrier(self) -> Container | None:
        """The vehicle or depot that has it, from the start of its pickup to the end of its delivery."""
        return self._order.hold.container if self._order and self._order.hold else None

    def can_be_picked_up(self, vehicle: Any, time: float) -> bool:
        """Override it to veto a pickup. A dispatcher also asks it in advance, to choose a vehicle."""
        return True

    def can_be_delivered(self, vehicle: Any, time: float) -> bool:
        """Override it to veto a delivery."""
        return True


def new_order(parcel: Parcel, name: str, scale: Timescale, now: int) -> Order:
    """The terms of a parcel that is on the road."""
    pickup, delivery = (
        Stop(*_window(parcel, kind).in_micros(scale), _micros(parcel, f"{kind}_duration", scale))
        for kind in ("pickup", "delivery")
    )
    if _micros(parcel, "announced_at", scale) > pickup.opens:
        raise _announced_too_late(parcel)
    if parcel.to is None:
        raise ModelError("it has no destination. Give it to=; its __init__ must pass that on to super().")
    with located("to"):
        destination = parcel.roads.position(parcel.to)
    return Order(parcel, name, _size(parcel), pickup, delivery, destination, registered_at=now, since=now)


def _check_without_unit(parcel: Parcel) -> None:
    _size(parcel)
    _window(parcel, "delivery")
    for name in ("pickup_duration", "delivery_duration", "announced_at"):
        _micros(parcel, name, _ANY_SCALE)
    announced: Any = as_quantity(parcel.announced_at)
    opens = as_quantity(_window(parcel, "pickup").begin)
    if isinstance(announced, timedelta) == isinstance(opens, timedelta) and announced > opens:
        raise _announced_too_late(parcel)


def _size(parcel: Parcel) -> float:
    if parcel.size == math.inf:
        raise ModelError("size must be finite.")
    return amount("size", parcel.size)


def _window(parcel: Parcel, kind: str) -> TimeWindow:
    return as_window(f"{kind}_window", getattr(parcel, f"{kind}_window"))


def _micros(parcel: Parcel, name: str, scale: Timescale) -> int:
    try:
        return scale.duration(getattr(parcel, name))
    except ModelError as error:
        raise ModelError(f"{name}: {error}") from None


def _announced_too_late(parcel: Parcel) -> ModelError:
    return ModelError(
        f"it is announced at {parcel.announced_at!r}, after its pickup window opens at"
        f" {_window(parcel, 'pickup').begin!r}. Announce it earlier, or open the window later."
    )
