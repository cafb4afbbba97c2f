"""Counters, tallies and levels that a model's own code keeps."""

import math

from quaysim.kernel.checks import check_kind
from quaysim.kernel.engine.calendar import Calendar
from quaysim.stats.engine.meters import ValueMeter
from quaysim.stats.estimate import Estimate, Reason
from quaysim.stats.figures import Figures
from quaysim.stats.readings import read_values
from quaysim.stats.traits import Trait


class OwnFigure:
    """It shows in the result under its label, with its figure as `value`."""

    _kind = ""
    _traits = Trait.VALUE

    def __init__(self, label: str, unit: str, calendar: Calendar, is_timed: bool = False) -> None:
        check_kind(f"{label!r}: unit", unit, str, "text")
        self.label, self.unit = label, unit
        self._meter = ValueMeter(calendar, is_timed)

    def figures(self) -> Figures:
        """Its figures so far."""
        return Figures(self.label, self._kind, value=self._estimate(), unit=self.unit, traits=self._traits)

    def _estimate(self) -> Estimate:
        return read_values(self._meter)


class Counter(OwnFigure):
    """A total, such as the litres of fuel used."""

    _kind = "counter"
    _traits = Trait.VALUE | Trait.TOTAL

    def __init__(self, label: str, unit: str, calendar: Calendar) -> None:
        super().__init__(label, unit, calendar)
        self._meter.has_histogram = False

    def add(self, amount: float = 1) -> None:
        """Add to the total."""
        self._meter.record_given(amount, self.label)

    @property
    def value(self) -> float:
        """The total since the warm-up ended."""
        meter = self._meter
        return math.fsum((meter.first * float(meter.weight), meter.total))

    def _estimate(self) -> Estimate:
        return Estimate(mean=self.value, reason=Reason.ONE_TOTAL)


class Tally(OwnFigure):
    """Observations that each count once, such as the lateness of each ship."""

    _kind = "tally"

    def add(self, value: float) -> None:
        """Record one observation."""
        self._meter.record_given(value, self.label)


class Gauge(OwnFigure):
    """What measures a `Level` that is a number, which has checked its values."""

    _kind = "level"

    def __init__(self, label: str, unit: str, calendar: Calendar, initial: float) -> None:
        super().__init__(label, unit, calendar, is_timed=True)
        self._meter.level = initial

    def set(self, value: float) -> None:
        self._meter.record(value)
