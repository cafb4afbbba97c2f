"""When the run of a problem ends."""

from dataclasses import dataclass
from typing import Protocol

from quaysim.delivery.problems.fields import number_field, of_type, settle
from quaysim.kernel.errors import ModelError


class ProblemProgress(Protocol):
    """What a stop condition can ask of a run."""

    def has_reached(self, time: float) -> bool: ...
    def has_timed_out(self) -> bool: ...
    def is_all_delivered(self) -> bool: ...
    def is_tardy(self) -> bool: ...


class StopCondition:
    """It is tested after each tick. Combine conditions with `&`, `|` and `~`."""

    def holds(self, progress: ProblemProgress) -> bool:
        """Whether the run should end now. Override it for a condition of your own."""
        raise NotImplementedError

    def __and__(self, other: "StopCondition") -> "StopCondition":
        return And(self, other)

    def __or__(self, other: "StopCondition") -> "StopCondition":
        return Or(self, other)

    def __invert__(self) -> "StopCondition":
        return Not(self)

    def __bool__(self) -> bool:
        raise ModelError("Combine stop conditions with &, | and ~, not with the words and, or and not.")


@dataclass(frozen=True)
class TimeLimit(StopCondition):
    """The clock has reached `time`, in the problem's time unit."""

    time: float

    def __post_init__(self) -> None:
        settle(self, time=number_field("time", self.time, 0))

    def holds(self, progress: ProblemProgress) -> bool:
        return progress.has_reached(self.time)


@dataclass(frozen=True)
class TimedOut(StopCondition):
    """A `qs.TimeOut` has happened."""

    def holds(self, progress: ProblemProgress) -> bool:
        return progress.has_timed_out()


@dataclass(frozen=True)
class AllDelivered(StopCondition):
    """Every parcel has been announced and delivered, and every vehicle is home."""

    def holds(self, progress: ProblemProgress) -> bool:
        return progress.is_all_delivered()


@dataclass(frozen=True)
class AnyTardiness(StopCondition):
    """Some pickup or delivery has been late."""

    def holds(self, progress: ProblemProgress) -> bool:
        return progress.is_tardy()


@dataclass(frozen=True)
class _Pair(StopCondition):
    first: StopCondition
    second: StopCondition

    def __post_init__(self) -> None:
        for part in (self.first, self.second):
            of_type("Each part", part, StopCondition)


class And(_Pair):
    def holds(self, progress: ProblemProgress) -> bool:
        return self.first.holds(progress) and self.second.holds(progress)


class Or(_Pair):
    def holds(self, progress: ProblemProgress) -> bool:
        return self.first.holds(progress) or self.second.holds(progress)


@dataclass(frozen=True)
class Not(StopCondition):
    condition: StopCondition

    def __post_init__(self) -> None:
        of_type("condition", self.condition, StopCondition)

    def holds(self, progress: ProblemProgress) -> bool:
        return not self.condition.holds(progress)
