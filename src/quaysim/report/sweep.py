"""A study as plain data, as its charts and its report read it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from quaysim.report.charts.plotting import titled
from quaysim.report.text.nouns import time_name
from quaysim.report.text.spelling import number, printable, with_unit
from quaysim.stats.figures import WAITED_FOR
from quaysim.stats.traits import Trait

DesignPoint = Mapping[str, Any]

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

    def spelled(self, unit: str) -> str:
        """Such as "6.61 min (5.80 to 7.42)"."""
        ends = f" ({number(self.low)} to {number(self.high)})" if self.has_ends and self.low < self.high else ""
        return with_unit(number(self.mean), unit) + ends


class Outcomes(NamedTuple):
    """One figure at every point."""

    label: str
    measure: str
    unit: str
    intervals: Sequence[Interval]
    differences: Mapping[int, Interval]
    """For each point that has a baseline, the paired difference from it."""
    traits: Trait

    @property
    def name(self) -> str:
        """The measure in words, such as "95th percentile of time"."""
        base, _, detail = self.measure.partition(".")
        if self.measure in ("value", "utilization"):
            return self.measure
        if base == WAITED_FOR:
            return f"mean wait for {detail}"
        if base in (*_NAMES, "time", "value"):
            quantity = time_name(self.traits, base) if base == "time" else _NAMES.get(base, base)
            return _DETAILS.get(detail, f"{detail[1:]}th percentile of {{}}").format(quantity)
        return f"items {base}" if base in ("entered", "left", "lost", "inside") else self.measure.replace("_", " ")

    @property
    def axis_title(self) -> str:
        name = self.name.removesuffix(" from arrival")  # it would not fit along the axis
        return titled(name[:1].upper() + name[1:], self.unit)

    @property
    def difference_unit(self) -> str:
        return "percentage points" if self.unit == "%" else self.unit


class Sweep(NamedTuple):
    points: Sequence[DesignPoint]
    baselines: Mapping[int, int]
    """For each point that is compared, the index of its baseline."""
    flaws: Mapping[int, str]
    """What is wrong with some points' runs, such as "were overloaded"."""

    @property
    def varied(self) -> list[str]:
        """The parameters that take more than one value."""
        return [name for name, first in self.points[0].items() if any(point[name] != first for point in self.points)]

    def name_of(self, index: int) -> str:
        return describe_point(self.points[index])


def spelled_value(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def describe_point(point: DesignPoint) -> str:
    return printable(", ".join(f"{name}={spelled_value(value)}" for name, value in point.items())) or "the model"
