"""The figures that a model says matter most, and their values in a run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from quaysim.kernel.labels import find_by_label, has_label
from quaysim.stats.estimate import Estimate, Reason
from quaysim.stats.figures import COUNTS, ESTIMATES, TOTALS, WAITED_FOR, Figures

DETAILS = ("std", "min", "max", "p50", "p90", "p95", "p99")
"""What may follow an estimate's name and a dot in a measure, as in "time.p95"."""


@dataclass(frozen=True)
class KeyFigure:
    """A figure that `sim.key_figure` has declared."""

    name: str
    label: str
    """The path of the part that it is read from."""
    measure: str
    """Which of that part's figures it is, as a study names it: "time", "time.p95", "left"."""
    unit: str = ""
    scale: float = 1.0
    """The measure times this is the figure in `unit`."""
    at_least: float | None = None
    """The lower end of its target, in `unit`."""
    at_most: float | None = None
    """The upper end."""

    def meets_target(self, value: float | None) -> bool | None:
        """Whether a value in `unit` does. None if there is no target or no value."""
        if value is None or (self.at_least is None and self.at_most is None):
            return None
        return (self.at_least is None or value >= self.at_least) and (self.at_most is None or value <= self.at_most)

    def read(self, parts: Mapping[str, Figures]) -> "KeyValue":
        """Its value among the figures of a run."""
        if not has_label(parts, self.label):
            return KeyValue(self, None)
        found = estimate_of(find_by_label(parts, self.label), self.measure)
        value, low, high = (None if each is None else each * self.scale for each in (found.mean, found.low, found.high))
        return KeyValue(self, value, low, high, found.reason)


@dataclass(frozen=True)
class KeyValue:
    """A key figure in one run, in the figure's unit."""

    figure: KeyFigure
    value: float | None
    """None if it cannot be known."""
    low: float | None = None
    """The lower end of its 95% confidence interval, where there is one."""
    high: float | None = None
    """Its upper end."""
    reason: Reason | str = ""
    """Why there is no interval, if that is known."""

    @property
    def is_met(self) -> bool | None:
        """Whether it meets its target. None if it has none, or if the run cannot tell.

        A run cannot tell if the interval reaches across the target, or if overload may yet carry the value across.
        """
        ends = (self.value,) if self.low is None or self.high is None else (self.low, self.value, self.high)
        verdicts = set(map(self.figure.meets_target, ends))
        if self.reason is Reason.GROWING and verdicts == {True}:
            return None
        return verdicts.pop() if len(verdicts) == 1 else None

    def to_dict(self) -> dict[str, Any]:
        """The declaration and the value in a form that JSON can hold."""
        declared = {name: getattr(self.figure, name) for name in ("label", "measure", "unit", "at_least", "at_most")}
        found = {"value": self.value, "low": self.low, "high": self.high, "reason": str(self.reason)}
        return declared | found | {"is_met": self.is_met}


def estimate_of(part: Figures, measure: str) -> Estimate:
    """A part's measure, such as "time.p95", as the `mean` of an estimate. Only means have intervals."""
    name, _, detail = measure.partition(".")
    if name in ESTIMATES:
        whole: Estimate = getattr(part, name)
        if not detail:
            return whole
        return Estimate(whole.to_dict()[detail], reason=whole.reason if whole.reason is Reason.GROWING else "")
    if measure in COUNTS or measure in TOTALS:
        return Estimate(getattr(part, measure))
    if name == WAITED_FOR:
        return replace(estimate_of(part, "time.max"), mean=part.waited_for.get(detail, 0.0) if part.left else None)
    return Estimate(part.measures[measure].value if measure in part.measures else None)
