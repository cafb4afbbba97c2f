"""The timed events of a problem. Their times are plain numbers in the problem's time unit."""

from dataclasses import dataclass
from typing import Any

from quaysim.delivery.problems.fields import Span, above_zero, items, number_field, of_type, place_field, settle, span
from quaysim.kernel.checks import whole_number


@dataclass(frozen=True)
class TimedEvent:
    """Something that happens at a `time`, or before the run if that is negative. Subclass it as a frozen dataclass."""

    time: float

    def __post_init__(self) -> None:
        settle(self, time=number_field("time", self.time))


@dataclass(frozen=True)
class AddDepot(TimedEvent):
    """A depot opens."""

    at: Any

    def __post_init__(self) -> None:
        super().__post_init__()
        settle(self, at=place_field("at", self.at))


@dataclass(frozen=True)
class AddVehicle(TimedEvent):
    """A vehicle joins the fleet. It is available in the problem's window, unless it has one of its own."""

    at: Any
    speed: float = 50
    capacity: float = 1
    availability: Span | None = None
    can_divert: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        settle(
            self,
            at=place_field("at", self.at),
            speed=above_zero("speed", self.speed),
            capacity=number_field("capacity", self.capacity, 0),
            availability=None if self.availability is None else span("availability", self.availability),
            can_divert=of_type("can_divert", self.can_divert, bool),
        )


@dataclass(frozen=True)
class AddParcel(TimedEvent):
    """An order is announced. `tasks` are the numbers that solution files give to its pickup and its delivery."""

    at: Any
    to: Any
    size: float = 0
    pickup_window: Span = (0, None)
    delivery_window: Span = (0, None)
    pickup_duration: float = 0
    delivery_duration: float = 0
    tasks: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        tasks = items("tasks", self.tasks) and items("tasks", self.tasks, 2)
        settle(
            self,
            at=place_field("at", self.at),
            to=place_field("to", self.to),
            size=number_field("size", self.size, 0),
            pickup_window=span("pickup_window", self.pickup_window),
            delivery_window=span("delivery_window", self.delivery_window),
            pickup_duration=number_field("pickup_duration", self.pickup_duration, 0),
            delivery_duration=number_field("delivery_duration", self.delivery_duration, 0),
            tasks=tuple(whole_number("A task", task) for task in tasks),
        )


@dataclass(frozen=True)
class TimeOut(TimedEvent):
    """The working day is over. `qs.TimedOut()` is the stop condition that waits for it."""


@dataclass(frozen=True)
class MultiplyLimit(TimedEvent):
    """The speed limit of the edge from `start` to `end` is multiplied by `factor`."""

    start: Any
    end: Any
    factor: float

    def __post_init__(self) -> None:
        super().__post_init__()
        settle(
            self,
            start=place_field("start", self.start),
            end=place_field("end", self.end),
            factor=above_zero("factor", self.factor),
        )
