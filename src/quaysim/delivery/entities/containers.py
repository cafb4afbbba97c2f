"""The bases of everything that holds parcels."""

from typing import Any

from quaysim.delivery.entities.arguments import Window, amount, set_given
from quaysim.delivery.entities.records import ActiveService, Hold
from quaysim.delivery.entities.states import VehicleState
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.windows import TimeWindow
from quaysim.roads.users import Mover, RoadUser


class _Capacity:
    """An attribute that cannot be set while its container is registered."""

    def __init__(self, default: object) -> None:
        self._default = default

    def __get__(self, container: "Container | None", owner: type) -> Any:
        return self._default if container is None else getattr(container, "_given_capacity", self._default)

    def __set__(self, container: "Container", capacity: float) -> None:
        name = type(container).__name__
        if container._hold is not None:
            raise ModelError(f"The capacity of a {name} is fixed once it is registered. Set it before that.")
        amount(f"The capacity of a {name}", capacity)
        container._given_capacity = capacity


class Container(RoadUser):
    """What vehicles and depots share. The simulator sets `delivery` at registration."""

    _needs_model = "qs.PickupDelivery()"
    _hold: Hold | None = None
    _given_capacity: float

    capacity: float
    delivery: Any

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A plain `capacity = 4` would hide the attribute that guards it.
        if "capacity" in vars(cls) and not hasattr(vars(cls)["capacity"], "__get__"):
            cls.capacity = _Capacity(vars(cls)["capacity"])  # type: ignore[assignment]

    @property
    def cargo(self) -> list[Any]:
        """Its parcels, in the order in which they came in."""
        return [] if self._hold is None else [order.parcel for order in self._hold.cargo]

    @property
    def load(self) -> float:
        """The total size of its cargo."""
        return 0.0 if self._hold is None else float(self._hold.load)


class Depot(Container):
    """A container that stays where it is. It holds nothing with a size unless it is given a `capacity`."""

    capacity: float = 0

    def __init__(self, at: Any = None, capacity: float | None = None) -> None:
        super().__init__(at)
        set_given(self, capacity=capacity)


class VehicleBase(Mover, Container):
    """What the model needs of a `Vehicle`."""

    _service: ActiveService | None = None
    _speed = 50.0

    at: Any = (0, 0)
    capacity: float = 1
    availability: Window = TimeWindow.ALWAYS

    @property
    def state(self) -> VehicleState:
        """Which service it is busy with, if any."""
        if self._service is None:
            return VehicleState.IDLE
        return VehicleState.PICKING_UP if self._service.kind == "pickup" else VehicleState.DELIVERING

    @property
    def service_left(self) -> float:
        """The time until its service ends, or 0."""
        if self._service is None:
            return 0.0
        return self.clock.scale.number(max(self._service.end - self.clock.ticker.present(), 0))
