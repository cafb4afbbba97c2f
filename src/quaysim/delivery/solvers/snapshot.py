"""All that a solver is told: plain data that cannot be changed. Times are in the simulator's time unit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from quaysim.delivery.solvers.attributes import AttributeView
from quaysim.delivery.solvers.legs import Legs


class LegView(NamedTuple):
    """The way between two places. Its time is rounded up to the microsecond."""

    time: float
    length: float


@dataclass(frozen=True)
class StopView:
    """Where and when a parcel is picked up or delivered. A window that never closes has infinity."""

    position: Any
    opens: float
    closes: float
    duration: float


@dataclass(frozen=True, repr=False)
class ParcelView(AttributeView):
    """A parcel in a snapshot. It equals the same parcel in any other snapshot of the run."""

    size: float = field(compare=False)
    pickup: StopView = field(compare=False)
    delivery: StopView = field(compare=False)

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class VehicleView(AttributeView):
    """A vehicle in a snapshot, as it will be once any service under way has ended, which takes `service_left`."""

    speed: float
    capacity: float
    position: Any
    """On a graph, it also tells the edge that the vehicle is on."""
    home: Any
    due_home: float
    service_left: float
    cargo: tuple[ParcelView, ...]
    committed_stop: ParcelView | None
    route: tuple[ParcelView, ...]
    """Its present route. The fleet's routes make a valid schedule but for the `unassigned` parcels."""
    barred: frozenset[ParcelView] = frozenset()
    """The waiting parcels whose `can_be_picked_up` refuses this vehicle."""


Schedule = Sequence[Sequence[ParcelView]]
"""One route for each vehicle, in order. A waiting parcel's first mention is its pickup."""


@dataclass(frozen=True)
class RoutePlan:
    """A solver's answer in which some waiting parcels are on no route."""

    routes: Schedule
    """One route for each vehicle."""
    rejected: Iterable[ParcelView] = field(default=(), kw_only=True)
    """These are turned down for good."""
    postponed: Iterable[ParcelView] = field(default=(), kw_only=True)
    """These go on waiting, and are `unassigned` in the next snapshot."""
    retry_at: float | None = field(default=None, kw_only=True)
    """When to plan again at the latest. With parcels postponed, it defaults to the next interval or else tick."""

    def __post_init__(self) -> None:
        # A solver may evaluate its plan before it returns it, which would use up a generator.
        for name in ("routes", "rejected", "postponed"):
            if isinstance(given := getattr(self, name), Iterator):
                object.__setattr__(self, name, list(given))

    def _map(self, convert: Callable[[Any], Any]) -> "RoutePlan":
        """The same plan with each parcel converted, such as to its name."""
        return RoutePlan(
            [list(map(convert, route)) for route in self.routes],
            rejected=list(map(convert, self.rejected)),
            postponed=list(map(convert, self.postponed)),
            retry_at=self.retry_at,
        )


@dataclass(frozen=True)
class FleetSnapshot:
    """The vehicles and the parcels at one moment."""

    time: float
    vehicles: tuple[VehicleView, ...]
    waiting: tuple[ParcelView, ...]
    """The parcels that are yet to be picked up, the oldest first."""
    hard_windows: bool
    seed: int
    """For a solver that draws random numbers. Each snapshot has its own."""
    legs: Legs = field(repr=False, compare=False)
    weights: tuple[float, ...] = (1.0, 1.0, 1.0)
    """The cost of a unit of time of driving, of tardiness and of overtime."""
    rejection_cost: float | None = None
    """The cost of a rejected order, in the same terms. None if the problem sets no price, or there is no problem."""

    @property
    def time_unit(self) -> str:
        return self.legs.roads.time_unit

    @property
    def distance_unit(self) -> str:
        return self.legs.roads.distance_unit

    @property
    def speed_unit(self) -> str:
        return self.legs.roads.speed_unit

    @property
    def parcels(self) -> tuple[ParcelView, ...]:
        """The waiting parcels, and then the carried ones."""
        return self.waiting + tuple(parcel for vehicle in self.vehicles for parcel in vehicle.cargo)

    @property
    def unassigned(self) -> tuple[ParcelView, ...]:
        """The waiting parcels that are on no vehicle's route yet."""
        assigned = {parcel for vehicle in self.vehicles for parcel in vehicle.route}
        return tuple(parcel for parcel in self.waiting if parcel not in assigned)

    @property
    def places(self) -> dict[Any, int]:
        """Every position that a route can touch, with a number for each."""
        positions = [stop.position for parcel in self.parcels for stop in (parcel.pickup, parcel.delivery)]
        positions += [position for vehicle in self.vehicles for position in (vehicle.position, vehicle.home)]
        return {position: number for number, position in enumerate(dict.fromkeys(positions))}

    def leg(self, start: Any, end: Any, speed: float) -> LegView:
        """The `time` and the `length` of the way between two positions."""
        micros, length = self.legs.between(start, end, speed)
        return LegView(micros / self.legs.unit, length)
