"""A study as plain data, as its charts and its report read it."""

import math
from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple

from quaysim.report.text.nouns import time_name
from quaysim.report.text.settings import spelled_setting
from quaysim.report.text.spelling import number, printable, with_unit
from quaysim.scene.description import Description
from quaysim.stats.figures import WAITED_FOR, is_a_share
from quaysim.stats.traits import Trait

DesignPoint = Mapping[str, Any]
DESIGN = "design"
"""The column that holds the names of designs."""

_SHARES = {"berthed_on_arrival": "share berthed on arrival", "on_window": "share on window"}
_NAMES = {"blocked": "blocked time", "wait": "wait", "occupancy": "number inside", "utilization": "utilization"}
_DETAILS = {
    "": "mean {}",
    "std": "standard deviation of {}",
    "min": "least {}",
    "max": "greatest {}",
    "p50": "median {}",
}


class Interval(NamedTuple):
    """A mean and its 95% confidence interval. What cannot be known is NaN."""

    mean: float
    low: float
    high: float

    @property
    def is_known(self) -> bool:
        return math.isfinite(self.mean)

    @property
    def has_ends(self) -> bool:
        return math.isfinite(self.low) and math.isfinite(self.high)

    @property
    def leaves_out_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    @property
    def reach(self) -> float:
        """The distance from the mean to the farther end."""
        return max(self.high - self.mean, self.mean - self.low)

    def ends(self) -> str:
        """Such as "5.80 to 7.42"."""
        return f"{number(self.low)} to {number(self.high)}" if self.has_ends else ""

    def margin(self, digits: int = 3) -> str:
        """Such as "± 0.81", or "(0 to 431)" where one end was cut off as the figure can go no further."""
        if not self.has_ends:
            return ""
        is_cut = self.high - self.low < 1.99 * self.reach and self.reach > 1e-9 * abs(self.mean)
        return f"({self.ends()})" if is_cut else f"± {number(self.reach, digits)}"

    def size(self) -> "Interval":
        """Of a change, whichever way it goes."""
        return self.times(-1) if self.mean < 0 else self

    def times(self, factor: float) -> "Interval":
        return Interval(self.mean * factor, *sorted((self.low * factor, self.high * factor)))

    def widened(self, factor: float) -> "Interval":
        return Interval(self.mean, *(self.mean + factor * (end - self.mean) for end in (self.low, self.high)))

    def without_ends(self) -> "Interval":
        return Interval(self.mean, math.nan, math.nan)

    def spelled(self, unit: str) -> str:
        """Such as "6.61 min (5.80 to 7.42)"."""
        if math.isnan(self.mean):
            return "not known"
        ends = f" ({self.ends()})" if self.has_ends and self.low < self.high else ""
        return with_unit(number(self.mean), unit) + ends


class Quantity(NamedTuple):
    """What a figure is called, and the unit that it is told in."""

    label: str
    measure: str
    unit: str
    traits: Trait
    scale: float = 1
    """How many of `unit` make one of the unit that runs are measured in."""
    title: str = ""
    """The model's own name for it, if it is a key figure."""

    @classmethod
    def of(cls, label: str, measure: str, unit: str, description: Description) -> "Quantity":
        traits = next((part.traits for part in description.parts if part.path == label), Trait.NONE)
        for key in description.key_figures:
            if (key.label, key.measure) == (label, measure):
                return cls(label, measure, key.unit, traits, key.scale, key.name)
        return cls(label, measure, "%", traits, 100) if is_a_share(measure) else cls(label, measure, unit, traits)

    @property
    def heading(self) -> str:
        return self.title or self.label

    @property
    def caption(self) -> str:
        """What goes under the heading."""
        return self.measured if self.title else self.name

    @property
    def subject(self) -> str:
        """For a sentence, such as "the mean wait at 'Queue'"."""
        return repr(self.title) if self.title else self.measured

    @property
    def measured(self) -> str:
        """The measure and the part, whatever the model calls them."""
        if self.measure == "value":
            return repr(self.label)
        name = self.name.replace("items ", "number of items ")
        link = "of" if name.endswith("utilization") else "to" if name.endswith("from arrival") else "at"
        return f"the {name} {'for' if self.measure.partition('.')[0] == 'wait' else link} {self.label!r}"

    @property
    def name(self) -> str:
        """The measure in words, such as "95th percentile of time"."""
        base, _, detail = self.measure.partition(".")
        if self.measure in ("value", "utilization"):
            return self.measure
        if base in _SHARES:
            return _SHARES[base]
        if base == WAITED_FOR:
            return f"mean wait for {detail}"
        if base in (*_NAMES, "time", "value"):
            quantity = time_name(self.traits, base) if base == "time" else _NAMES.get(base, base)
            return _DETAILS.get(detail, f"{detail[1:]}th percentile of {{}}").format(quantity)
        return f"items {base}" if base in ("entered", "left", "lost", "inside") else self.measure.replace("_", " ")

    @property
    def axis_title(self) -> str:
        name = self.title or self.name.removesuffix(" from arrival")  # it would not fit along the axis
        return capitalized(name) + f" ({self.unit})" * bool(self.unit)

    @property
    def difference_unit(self) -> str:
        return "percentage points" if self.unit == "%" else self.unit

    def amount(self, value: float) -> str:
        """A limit that someone has set, with no more digits than it needs."""
        return with_unit(spelled_value(float(value * self.scale)), self.unit)

    def spelled(self, interval: Interval) -> str:
        return interval.times(self.scale).spelled(self.unit)

    def spelled_change(self, interval: Interval) -> str:
        return interval.times(self.scale).spelled(self.difference_unit)


class Outcomes(NamedTuple):
    """One figure at every point, in the unit of its quantity."""

    quantity: Quantity
    intervals: Sequence[Interval]
    differences: Mapping[int, Interval]
    """For each point that has a baseline, the paired difference from it."""
    drifting: Set[int] = frozenset()
    """The points at which an overload makes it depend on the length of the run."""
    targets: Sequence[float] = ()


class Sweep(NamedTuple):
    points: Sequence[DesignPoint]
    baselines: Mapping[int, int]
    """For each point that is compared, the index of its baseline."""
    flaws: Mapping[int, str]
    """What is wrong with some points' runs, such as "were overloaded"."""
    marks: Mapping[int, str] = {}
    """A word for each point that the answer is about, such as "best"."""

    @property
    def varied(self) -> list[str]:
        """The parameters that take more than one value."""
        return [name for name, first in self.points[0].items() if any(point[name] != first for point in self.points)]

    @property
    def is_grid(self) -> bool:
        """Whether it has every combination of the parameters' values."""
        sizes = [len({point[name] for point in self.points}) for name in self.points[0]]
        return math.prod(sizes) == len({tuple(point.values()) for point in self.points})

    def name_of(self, index: int) -> str:
        return describe_point(self.points[index])


class Answer(NamedTuple):
    """What a study was run to find out, and what it found."""

    question: str
    verdict: str
    reasons: Sequence[str] = ()
    ground: str = ""
    """The figure that the verdict rests on."""

    @property
    def opening(self) -> list[str]:
        return list(filter(None, (self.question, self.verdict, self.ground)))

    def __str__(self) -> str:
        return "\n".join([*self.opening, *self.reasons])


def spelled_value(value: object) -> str:
    """A parameter's value. Fractions are cut to six digits."""
    return spelled_setting(value) if isinstance(value, float) else str(value)


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def describe_point(point: DesignPoint) -> str:
    """A design goes by the name that the client gave it."""
    settings = (
        repr(value) if name == DESIGN and isinstance(value, str) else f"{name}={spelled_value(value)}"
        for name, value in point.items()
    )
    return printable(", ".join(settings)) or "the model"
