"""Gathers the figures of a simulator's models, and of the user's own, into a result."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Protocol, TypeVar

from quaysim.kernel.calendar import Calendar
from quaysim.kernel.checks import check_function, check_kind, is_number
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.registry import Registry
from quaysim.resources.model import Resources
from quaysim.scene.description import Description
from quaysim.simulation.declarations import Declarations
from quaysim.simulation.result import Result
from quaysim.simulation.site import SiteCollector
from quaysim.stats.diagnosis import diagnose
from quaysim.stats.dilution import with_dilution_marked
from quaysim.stats.estimate import Estimate, Reason
from quaysim.stats.figures import ESTIMATES, Figures
from quaysim.stats.overload import without_false_intervals
from quaysim.stats.traits import Trait
from quaysim.stats.warnings import ResultWarning, WarningCategory, as_warning


class Kept(Protocol):
    """A counter, tally or level of the user's own."""

    label: str

    def figures(self) -> Figures | None: ...


Own = TypeVar("Own", bound=Kept)

_IN_WARM_UP = ResultWarning(
    "The run has not got past its warm-up, so these figures are those of a model that is still filling up.",
    "Run for longer, or give warmup=0 to measure from the start.",
    WarningCategory.START_UP,
)


class ResultCollector:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self.warnings: list[ResultWarning] = []
        """Warnings that every result from now on carries."""
        self.site = SiteCollector(registry)
        self.declarations = Declarations()
        self.is_warming_up = False
        self._own: dict[str, Kept] = {}
        self._measures: dict[str, tuple[Callable[[Result], Any], str]] = {}
        self._at_cut: dict[str, Figures] = {}

    def add_own(self, figure: Own) -> Own:
        self._check_new(figure.label)
        self._own[figure.label] = figure
        return figure

    def add_measure(self, label: str, function: Callable[[Result], Any], unit: str) -> None:
        self._check_new(label)
        check_function(f"{label!r}: the measure", function)
        check_kind(f"{label!r}: unit", unit, str, "text")
        self._measures[label] = function, unit

    def end_warm_up(self, calendar: Calendar) -> None:
        """Meters start afresh. Plain counts and totals run on, so what they show now is taken off later."""
        for meter in calendar.meters:
            meter.restart()
        calendar.measured_from = calendar.now
        self._at_cut, self.is_warming_up = self.figures(), False

    def figures(self) -> dict[str, Figures]:
        parts: dict[str, Figures] = {}
        # Resources are set up before those who use them, but read better after them.
        models = sorted(self._registry.models, key=lambda model: isinstance(model, Resources))
        reported = [part for model in models for part in model.report()]
        for part in (*reported, *filter(None, (own.figures() for own in self._own.values()))):
            if part.path in parts or part.path in self._measures:
                raise ModelError(f"Two parts report as {part.path!r}. Give one of them another label.")
            parts[part.path] = _since(part, self._at_cut[part.path]) if part.path in self._at_cut else part
        return parts

    def describe(self) -> Description:
        pieces = (piece for model in self._registry.models for piece in model.describe())
        return self.declarations.added_to(Description.of(pieces, self.figures))

    def check_declarations(self, time_unit: str) -> None:
        if self.declarations.needs_parts:
            measures = {label: _measure(label, None, unit) for label, (_, unit) in self._measures.items()}
            self.declarations.find_parts(self.figures() | measures, time_unit)

    def result(self) -> Result:
        """The figures and their warnings, without the user's measures."""
        clock, randomness = self._registry.provider(TimeModel), self._registry.provider(RandomModel)
        assert clock is not None
        assert randomness is not None
        warmup = clock.scale.number(clock.calendar.measured_from)
        nodes = without_false_intervals(self.figures(), warmup, randomness.is_used, self._channels)
        is_cut_off = clock.calendar.now > clock.calendar.measured_from and not clock.calendar.is_spent()
        of_models = [as_warning(warning) for model in self._registry.models for warning in model.cautions()]
        nodes = with_dilution_marked(nodes, of_models)
        return Result(
            nodes=nodes,
            duration=clock.scale.number(clock.calendar.now - clock.calendar.measured_from),
            warmup=warmup,
            time_unit=clock.time_unit,
            start=clock.scale.start,
            seed=randomness.seed,
            replication=randomness.replication,
            charts=tuple(recorder.chart() for recorder in self.declarations.charts.values()),
            warnings=(
                *[_IN_WARM_UP] * (self.is_warming_up and clock.calendar.now > 0),
                *self.warnings,
                *of_models,
                *diagnose(list(nodes.values()), warmup, randomness.is_used, is_cut_off),
            ),
        )

    def with_measures(self, result: Result) -> Result:
        """Each measure sees those before it."""
        for label, (function, unit) in self._measures.items():
            try:
                value = function(result)
            except Exception as error:
                error.add_note(f"In the measure {label!r}. A figure that cannot be known is None.")
                raise
            if not (value is None or is_number(value)):
                raise ModelError(f"The measure {label!r} gave {value!r:.200}, but it must give a number or None.")
            mean = float(value) if value is not None and abs(value) < float("inf") else None
            result = replace(result, nodes={**result.nodes, label: _measure(label, mean, unit)})
        return result

    def _channels(self) -> list[tuple[str, str]]:
        """Those of the main flow. A side item's wait is no part of another item's stay."""
        links = self.describe().links
        return [(link.source, link.target) for link in links if link.kind != "uses" and not link.is_side]

    def _check_new(self, label: str) -> None:
        if not isinstance(label, str) or not label.strip():
            raise ModelError(f"A figure needs a label as its first argument, not {label!r}.")
        if label in self._own or label in self._measures:
            raise ModelError(f"There is a figure labelled {label!r} already. Make it once, and keep what is returned.")


def _measure(label: str, value: float | None, unit: str) -> Figures:
    traits = Trait.VALUE | Trait.TOTAL | Trait.DERIVED
    return Figures(label, "measure", value=Estimate(value, reason=Reason.ONE_FIGURE), unit=unit, traits=traits)


def _since(part: Figures, cut: Figures) -> Figures:
    measures = dict(part.measures)
    for name, measure in part.measures.items():
        if measure.is_total and measure.value is not None and name in cut.measures:
            measures[name] = measure._replace(value=measure.value - (cut.measures[name].value or 0))
    gone = cut.left + cut.lost
    part = replace(part, **dict(_estimates_since(part, cut)))
    return replace(
        part, entered=part.entered - gone, left=part.left - cut.left, lost=part.lost - cut.lost, measures=measures
    )


def _estimates_since(part: Figures, cut: Figures) -> Iterator[tuple[str, Any]]:
    """Meters are empty at the cut. What holds values then is an `Estimate.of` a list that the user's model keeps."""
    for name in ESTIMATES:
        before, after = getattr(cut, name), getattr(part, name)
        if before.values and not before.series and all(type(weight) is int for weight in after.weights):
            early, every = (Counter(dict(zip(each.values, each.weights, strict=True))) for each in (before, after))
            # Only the times of items are sure to pile up. Other values that stay the same may describe a state.
            if early < every or (early == every and name in ("time", "blocked", "wait")):
                yield name, Estimate.of((every - early).elements())
