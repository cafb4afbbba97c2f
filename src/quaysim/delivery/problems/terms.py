"""The data of a problem, and its checks."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, TypeVar

from quaysim.delivery.objective import checked_weights
from quaysim.delivery.problems.areas import Area, GraphArea, PlaneArea
from quaysim.delivery.problems.conditions import AllDelivered, StopCondition
from quaysim.delivery.problems.dynamism import dynamism
from quaysim.delivery.problems.events import AddDepot, AddParcel, AddVehicle, MultiplyLimit, TimedEvent
from quaysim.delivery.problems.fields import above_zero, items, number_field, of_type, settle, span
from quaysim.kernel.checks import check_kind
from quaysim.kernel.errors import ModelError, QuaysimError
from quaysim.kernel.time.units import MICROSECOND, to_micros, unit_micros, unit_symbol
from quaysim.roads.graphs.roadway import known

E = TypeVar("E", bound=TimedEvent)


@dataclass(frozen=True, repr=False)
class ProblemTerms:
    """What a controller needs of a `Problem`."""

    events: tuple[TimedEvent, ...]
    """In order of time. Those at one time keep the order in which they were given."""
    roads: Area = field(default_factory=PlaneArea)
    window: tuple[float, float] = None  # type: ignore[assignment]
    """The working day, by default the first 8 hours. A vehicle that is home after it is in overtime."""
    stop: StopCondition = field(default_factory=AllDelivered)
    time_unit: str = "s"
    problem_class: str = ""
    instance_id: str = ""
    hard_windows: bool = False
    """Whether a service must start within its window, and a vehicle be home in time, for a run to be feasible."""
    weights: tuple[float, ...] = (1, 1, 1)
    """The cost of a minute of driving, of tardiness and of overtime."""
    tick: float | None = None
    """The tick that it is meant for, if any."""
    real_time: bool = False
    """Whether it is meant for a real-time clock."""
    rejection_cost: float | None = None
    """What a rejected order adds to the cost. With None, a run that rejects one is not valid."""

    def __post_init__(self) -> None:
        events = (of_type("Each event", event, TimedEvent) for event in items("events", self.events))
        settle(self, time_unit=unit_symbol(self.time_unit))
        window = span("window", (0, unit_micros("h") * 8 / self._unit) if self.window is None else self.window)
        if window[1] is None:
            raise ModelError("A problem's window needs an end.")
        settle(
            self,
            events=tuple(sorted(events, key=lambda event: event.time)),
            window=window,
            weights=checked_weights(self.weights),
            rejection_cost=None
            if self.rejection_cost is None
            else number_field("rejection_cost", self.rejection_cost, 0),
            tick=None if self.tick is None else above_zero("tick", self.tick),
        )
        kinds: dict[str, type] = {"roads": Area, "stop": StopCondition, "problem_class": str, "instance_id": str}
        kinds |= {"hard_windows": bool, "real_time": bool}
        for name, kind in kinds.items():
            of_type(name, getattr(self, name), kind)
        self._check_events()

    def __repr__(self) -> str:
        name = f"{self.problem_class} {self.instance_id}".strip()
        vehicles = len(self.events_of(AddVehicle))
        return f"<Problem {name + ' ' if name else ''}with {len(self.parcels):,} parcels and {vehicles:,} vehicles>"

    def events_of(self, kind: type[E]) -> list[E]:
        """Its events of one type, in order."""
        check_kind("The kind of event", kind, type, "a class, such as qs.AddParcel")
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def parcels(self) -> list[AddParcel]:
        """The events that announce parcels, in order."""
        return self.events_of(AddParcel)

    @property
    def dynamism(self) -> float | None:
        """How evenly the announcements are spread over the window, from 0 to 1. None if it has fewer than two."""
        begin, end = self.window
        times = [parcel.time for parcel in self.parcels if begin <= parcel.time < end]
        return dynamism(times, end - begin) if len(times) >= 2 else None

    @property
    def urgency(self) -> float | None:
        """The mean time from an announcement to the end of its pickup window, over the windows that have an end."""
        spare = [end - max(parcel.time, 0) for parcel in self.parcels if (end := parcel.pickup_window[1]) is not None]
        return sum(spare) / len(spare) if spare else None

    def duration(self, time: float) -> timedelta:
        """One of its times in a form that suits a simulator in any unit. A time before the run is 0."""
        return self.micros(time) * MICROSECOND

    def micros(self, time: float) -> int:
        return to_micros(max(time, 0), self._unit)

    @property
    def _unit(self) -> int:
        return unit_micros(self.time_unit)

    def _check_events(self) -> None:
        roads = self.roads.road_model()
        for event in self.events:
            try:
                self.micros(event.time)
                if isinstance(event, AddDepot | AddVehicle | AddParcel):
                    roads.position(event.at)
                if isinstance(event, AddParcel):
                    roads.position(event.to)
                if isinstance(event, MultiplyLimit):
                    self._check_has_limit(event)
            except QuaysimError as error:
                raise ModelError(f"The {type(event).__name__} at time {event.time:g}: {error}") from None

    def _check_has_limit(self, event: Any) -> None:
        if not isinstance(self.roads, GraphArea):
            raise ModelError("a plane has no edges. Give the problem a qs.MapArea as its roads.")
        if known(self.roads.graph.edge(event.start, event.end).speed_limit) is None:
            raise ModelError(f"the edge from {event.start!r} to {event.end!r} has no speed limit. Give it one.")
