"""The states of parcels and vehicles. Each is equal to its text, so `parcel.state == "available"` works."""

from enum import StrEnum


class ParcelState(StrEnum):
    """The stages of a parcel's life, in order. A drop takes it from DELIVERING back to AVAILABLE.

    One that is turned down before its pickup is REJECTED.
    """

    ANNOUNCED = "announced"
    AVAILABLE = "available"
    PICKING_UP = "picking up"
    IN_CARGO = "in cargo"
    DELIVERING = "delivering"
    DELIVERED = "delivered"
    REJECTED = "rejected"


FINAL_STATES = (ParcelState.DELIVERED, ParcelState.REJECTED)


class VehicleState(StrEnum):
    """Which service a vehicle is busy with. One that drives is idle."""

    IDLE = "idle"
    PICKING_UP = "picking up"
    DELIVERING = "delivering"
