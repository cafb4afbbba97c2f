"""What `PickupDelivery.events` emits."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class DeliveryEvent:
    """Something has happened to a parcel or a vehicle. The one that had no part in it is None."""

    time: float
    """The exact time, also within a tick."""
    parcel: Any
    vehicle: Any


class ParcelAdded(DeliveryEvent):
    """A parcel has been registered."""


class VehicleAdded(DeliveryEvent):
    """A vehicle has been registered."""


class ParcelAvailable(DeliveryEvent):
    """A parcel's pickup window has opened, or a vehicle has dropped it."""


class ParcelRejected(DeliveryEvent):
    """A waiting parcel has been turned down."""


class PickupStarted(DeliveryEvent):
    """A vehicle has begun to pick a parcel up."""


class PickupEnded(DeliveryEvent):
    """A parcel is now in a vehicle's cargo."""


class DeliveryStarted(DeliveryEvent):
    """A vehicle has begun to deliver a parcel, or to drop it."""


class DeliveryEnded(DeliveryEvent):
    """A parcel has been delivered."""


TRACE_NAMES: dict[type, str] = {
    ParcelAdded: "new parcel",
    VehicleAdded: "new vehicle",
    ParcelAvailable: "available",
    ParcelRejected: "rejected",
    PickupStarted: "pickup start",
    PickupEnded: "pickup end",
    DeliveryStarted: "delivery start",
    DeliveryEnded: "delivery end",
}
