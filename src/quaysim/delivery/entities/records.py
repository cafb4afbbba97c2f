"""What the model keeps about each entity. All times are in microseconds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from quaysim.delivery.entities.states import ParcelState
from quaysim.kernel.clock import Timer

# Sizes of 0.1 and 0.2 add up to a hair more than a capacity of 0.3.
_ROUNDING = 1 + 1e-12

ServiceKind = Literal["pickup", "delivery", "drop"]


def with_allowance(capacity: float) -> float:
    return capacity * _ROUNDING


@dataclass(frozen=True, slots=True)
class Stop:
    """The window and the duration of a pickup or a delivery."""

    opens: int
    closes: int
    duration: int


@dataclass(eq=False, slots=True)
class Order:
    """A parcel's terms, as they were at registration, and its progress."""

    parcel: Any
    name: str
    size: float
    pickup: Stop
    delivery: Stop
    destination: Any
    registered_at: int
    since: int
    """When its present wait or ride began."""
    state: ParcelState = ParcelState.ANNOUNCED
    hold: "Hold | None" = None
    """The container that has it, from the start of its pickup to the end of its delivery."""
    is_registered: bool = True
    opening: Timer | None = None
    """What makes it available, while it is announced."""


@dataclass(eq=False, slots=True)
class ActiveService:
    """A pickup, delivery or drop that is under way."""

    kind: ServiceKind
    order: Order
    start: int
    end: int
    then: Callable[[], object] | None
    timer: Timer | None = None


@dataclass(eq=False, slots=True)
class Hold:
    """The cargo space of a vehicle or a depot."""

    container: Any
    name: str
    capacity: float
    cargo: dict[Order, None] = field(default_factory=dict)
    # A float would drift as parcels come and go.
    load: Fraction = Fraction(0)

    def has_room(self, size: float) -> bool:
        return self.load + size <= with_allowance(self.capacity)

    def add(self, order: Order) -> None:
        self.cargo[order] = None
        self.load += Fraction(order.size)

    def discard(self, order: Order) -> None:
        if order in self.cargo:
            del self.cargo[order]
            self.load -= Fraction(order.size)
