"""Gathers the figures of a simulator's models, and of the user's own, into a result."""

from collections import ChainMap
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Protocol, TypeVar, cast
from weakref import WeakSet

from quaysim.kernel.checks import check_function, check_kind, is_number
from quaysim.kernel.clock import Started, TimeModel
from quaysim.kernel.engine.calendar import Calendar
from quaysim.kernel.errors import ModelError
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.registry import Registry
from quaysim.processes.model import Processes
from quaysim.resources.model import Resources
from quaysim.scene.description import Description
from quaysim.simulation.collecting.declarations import Declarations
from quaysim.simulation.collecting.draft import ResultDraft, with_part
from quaysim.simulation.collecting.site import SiteCollector
from quaysim.simulation.collecting.snapshot import Outline, Snapshot
from quaysim.simulation.result import Result
from quaysim.stats.estimate import Estimate, Reason
from quaysim.stats.figures import Figures
from quaysim.stats.parts import Parts
from quaysim.stats.traits import Trait
from quaysim.stats.warnings import ResultWarning, WarningCategory, as_warning


class Kept(Protocol):
    """A counter, tally or level of the user's own."""

    label: str

    def figures(self) -> Figures | None: ...


Own = TypeVar("Own", bound=Kept)

_IN_WARM_UP = ResultWarning(
    "The warm-up has not been completed, so these figures include the time in which the model fills up.",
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
        self._unfinished: WeakSet[Snapshot] | None = None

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
        self._finish_snapshots(calendar)
        for meter in calendar.meters:
            meter.restart()
        calendar.measured_from = calendar.now
        self._at_cut, self.is_warming_up = self.figures().read_all(), False

    def figures(self) -> Parts:
        return self._snapshot().figures

    def describe(self) -> Description:
        return Outline(self._registry.models, self.declarations.declared()).description(self.figures)

    def expect(self, labels: Iterable[str]) -> None:
        """They are about to be looked up, and may be those of processes that have yet to start."""
        if processes := self._registry.provider(Processes):
            processes.expect(labels, lambda: [*self.figures(), *self._measures])

    def check_declarations(self, time_unit: str) -> None:
        if self.declarations.needs_parts:
            self.expect(self.declarations.labels)
            measures = {label: _measure(label, None, unit) for label, (_, unit) in self._measures.items()}
            self.declarations.find_parts(ChainMap(measures, cast(Any, self.figures())), time_unit)

    def result(self, name: str = "", parameters: Any = None, notes: Iterable[ResultWarning] = ()) -> Result:
        """The figures as they are now, to be worked out when they are read. `notes` are further warnings."""
        clock, randomness = self._registry.provider(TimeModel), self._registry.provider(RandomModel)
        assert clock is not None
        assert randomness is not None
        calendar, models, snapshot = clock.calendar, self._registry.models, self._snapshot()
        self._finish_before_going_on(snapshot, clock)
        site, about_site = self.site.to_keep()
        draft = ResultDraft(
            snapshot,
            Outline(models, self.declarations.declared()),
            warmup=clock.scale.number(calendar.measured_from),
            is_random=randomness.is_used,
            is_cut_off=calendar.now > calendar.measured_from and not calendar.is_spent(),
            is_within_a_period=calendar.now - calendar.measured_from < calendar.period,
            first_warnings=(
                *[_IN_WARM_UP] * (self.is_warming_up and calendar.now > 0),
                *self.warnings,
                *(as_warning(warning) for model in models for warning in model.cautions()),
            ),
            last_warnings=(*about_site, *notes),
        )
        return draft.result(
            duration=clock.scale.number(calendar.now - calendar.measured_from),
            time_unit=clock.time_unit,
            start=clock.scale.start,
            seed=randomness.seed,
            replication=randomness.replication,
            name=name,
            parameters={} if parameters is None else parameters,
            site=site,
            charts=tuple(recorder.chart() for recorder in self.declarations.charts.values()),
        )

    def with_measures(self, result: Result) -> Result:
        """Each measure sees those before it. They are worked out at once, as they may read the user's variables."""
        for label, (function, unit) in self._measures.items():
            try:
                value = function(result)
            except Exception as error:
                error.add_note(f"In the measure {label!r}. A figure that cannot be known is None.")
                raise
            if not (value is None or is_number(value)):
                raise ModelError(f"The measure {label!r} gave {value!r:.200}, but it must give a number or None.")
            mean = float(value) if value is not None and abs(value) < float("inf") else None
            result = with_part(result, _measure(label, mean, unit))
        return result

    def _snapshot(self) -> Snapshot:
        own = filter(None, (figure.figures() for figure in self._own.values()))
        # Resources are set up before those who use them, but read better after them.
        models = sorted(self._registry.models, key=lambda model: isinstance(model, Resources))
        return Snapshot(models, own, self._at_cut, self._measures)

    def _finish_before_going_on(self, snapshot: Snapshot, clock: TimeModel) -> None:
        """One whose result has been thrown away by then costs nothing more."""
        if self._unfinished is None:
            self._unfinished = WeakSet()
            clock.events.subscribe(lambda _: self._finish_snapshots(clock.calendar), Started)
            # The paths of the first are listed at once, so that a clash among them shows in the run.
            _ = snapshot.figures
        if clock.is_running:
            snapshot.finish()
        else:
            self._unfinished.add(snapshot)
            clock.calendar.before_change = partial(self._finish_snapshots, clock.calendar)

    def _finish_snapshots(self, calendar: Calendar) -> None:
        calendar.before_change = None
        while self._unfinished:
            self._unfinished.pop().finish()

    def _check_new(self, label: str) -> None:
        if not isinstance(label, str) or not label.strip():
            raise ModelError(f"A figure needs a label as its first argument, not {label!r}.")
        if label in self._own or label in self._measures:
            raise ModelError(f"There is a figure labelled {label!r} already. Make it once, and keep what is returned.")


def _measure(label: str, value: float | None, unit: str) -> Figures:
    traits = Trait.VALUE | Trait.TOTAL | Trait.DERIVED
    return Figures(label, "measure", value=Estimate(value, reason=Reason.ONE_FIGURE), unit=unit, traits=traits)
