"""All that a run says about one part of a model, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from quaysim.kernel.checks import check_kind
from quaysim.stats.chart_data import ChartData
from quaysim.stats.estimate import Estimate, four_digits
from quaysim.stats.traits import Trait, declared_traits

COUNTS = ("entered", "left", "lost", "inside")
ESTIMATES = ("time", "occupancy", "utilization", "blocked", "value", "wait")
TOTALS = ("busy_time", "duty_time")
WAITED_FOR = "waited_for"
"""With a dot and a cause after it, a measure of a study."""
SHARE_OF = "share_"
"""With a state after it, the measure of how much of the time is spent in that state."""
_OTHER_SHARES = ("berthed_on_arrival", "on_window", "crane_utilization")
_UNKNOWN = Estimate()


class Measure(NamedTuple):
    """A total or a count with its unit. The value is None if it cannot be known."""

    value: float | None
    unit: str = ""
    is_total: bool = True
    """Whether it adds up over time, so that what fell into a warm-up is taken off."""


@dataclass(frozen=True)
class Figures:
    """The figures of one node, group or other part. Always, entered = left + lost + inside."""

    label: str
    kind: str = ""
    """What sort of part it is, such as "queue" or "service". It is a word for the reader."""
    group: str = ""
    """The path of the group that it is in, or "" if there is none."""
    entered: int = 0
    left: int = 0
    lost: int = 0
    inside: int = 0
    time: Estimate = _UNKNOWN
    """How long the items that have left stayed. For a sink, the time since each item's arrival."""
    occupancy: Estimate = _UNKNOWN
    """The number of items inside, weighted by time."""
    utilization: Estimate = _UNKNOWN
    """The share of the servers that are at work (not blocked), or of the capacity that is taken."""
    blocked: Estimate = _UNKNOWN
    """The part of `time` that each item spent finished but unable to leave."""
    value: Estimate = _UNKNOWN
    """The figure of a counter, tally, level or measure of the user's own."""
    unit: str = ""
    """The unit of `value`."""
    busy_time: float | None = None
    """The time at work, added up over all servers."""
    duty_time: float | None = None
    """The time on duty, added up over all servers."""
    servers: int | None = None
    capacity: int | None = None
    lane_set: str = ""
    """Equal for parts that are built alike and stand at the same place in the lanes of one fork, else ""."""
    measures: Mapping[str, Measure] = field(default_factory=dict)
    """Further figures that only this kind of part has, such as the distance driven."""
    table: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    """Columns of texts or numbers, for a part with too many members to report each as a part: the edges of a map."""
    traits: Trait = Trait.NONE
    """What it does. If none are given, a built-in `kind` such as "queue" brings its own."""
    wait: Estimate = _UNKNOWN
    """For a pool or a fleet: how long claims waited for it."""
    waited_for: Mapping[str, float] = field(default_factory=dict)
    """What its items waited for: the mean time per item, by the path of each cause."""
    charts: Sequence[ChartData] = ()
    """Charts of its own, such as a berth plan, which `result.plot` and the report draw."""

    def __post_init__(self) -> None:
        if self.charts != ():
            check_kind("charts", self.charts, list | tuple, "a list of qs.ChartData")
            for chart in self.charts:
                check_kind("Each of a part's charts", chart, ChartData, "a qs.ChartData, such as recorder.chart()")
            object.__setattr__(self, "charts", tuple(self.charts))
        object.__setattr__(self, "traits", declared_traits(self.traits, self.kind))

    def __repr__(self) -> str:
        """Its counts and its means. Each estimate has more."""
        counts = {} if Trait.VALUE in self.traits else {name: getattr(self, name) for name in COUNTS}
        numbers = counts | {f"{name}.mean": getattr(self, name).mean for name in ESTIMATES}
        shown = "".join(f", {name}={four_digits(value)}" for name, value in numbers.items() if value is not None)
        return f"Figures({self.path!r}{shown}{f', measures={list(self.measures)}' * bool(self.measures)})"

    @property
    def distance(self) -> float | None:
        """The distance driven, for a part that has vehicles."""
        return self.measures["distance"].value if "distance" in self.measures else None

    @property
    def path(self) -> str:
        """The label, with those of the groups around it in front: "Site/Entry gate"."""
        return f"{self.group}/{self.label}" if self.group else self.label

    def to_dict(self) -> dict[str, Any]:
        """The figures in a form that JSON can hold."""
        plain = {name: getattr(self, name) for name in ("kind", "unit", "servers", "capacity", *COUNTS, *TOTALS)}
        measures = {
            "measures": {
                name: {"value": measure.value, "unit": measure.unit} for name, measure in self.measures.items()
            }
        }
        estimates = {name: getattr(self, name).to_dict() for name in ESTIMATES}
        return plain | estimates | measures | {"waited_for": dict(self.waited_for)}


def main_level(part: Figures) -> Estimate:
    """The part's own value if that is a level, or else the number of items inside."""
    return part.value if part.value.series else part.occupancy


def is_a_share(measure: str) -> bool:
    """Such a measure runs from 0 to 1, and is shown in per cent."""
    return measure.startswith(SHARE_OF) or measure.partition(".")[0] in ("utilization", *_OTHER_SHARES)


def is_a_time(measure: str) -> bool:
    return measure.partition(".")[0] in ("time", "blocked", "wait", WAITED_FOR, *TOTALS)
