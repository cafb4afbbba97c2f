"""What the runs of a study show at each point, and how far that can be trusted."""

import functools
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from enum import IntEnum

from quaysim.experiment.analysis.samples import Sample, samples_of
from quaysim.experiment.analysis.warnings import flaws_by_point
from quaysim.experiment.asked import Constraint, declared_targets
from quaysim.experiment.measures import find_figure, grows_in_overload
from quaysim.experiment.outcomes import Figure, Outcome, Run
from quaysim.experiment.points import by_file_names, without
from quaysim.experiment.stores.manifest import Manifest
from quaysim.report.sweep import Quantity, describe_point
from quaysim.report.text.spelling import count
from quaysim.stats.figures import is_a_time
from quaysim.stats.warnings import WarningCategory

_IN_WORDS = {"<=": "at most", "<": "below", ">=": "at least", ">": "above"}


class Standing(IntEnum):
    """How a point does against a target. It is sure where the whole interval lies on one side."""

    SURELY_MISSED = 0
    MISSED = 1
    MET = 2
    SURELY_MET = 3


class Evidence:
    def __init__(self, manifest: Manifest, outcomes: Mapping[Run, Outcome]) -> None:
        self.manifest, self.outcomes = manifest, dict(sorted(outcomes.items()))
        self.points = [point.values for point in manifest.points]
        self.keys = without(manifest.set_by_design, self.points)
        """What tells each point from the others. A design's name stands for its values."""
        self.named = by_file_names(self.keys)
        """The same, as a client reads it."""
        self.flaws = flaws_by_point(outcomes)
        self.run_counts = Counter(run.point for run in outcomes)
        self.overloaded = Counter(
            run.point
            for run, outcome in outcomes.items()
            if any(warning.category is WarningCategory.OVERLOAD for warning in outcome.warnings)
        )
        """For each point, how many of its runs were."""

    @functools.cached_property
    def samples(self) -> list[Sample]:
        return samples_of(self.outcomes, len(self.points))

    @functools.cached_property
    def figures(self) -> list[Figure]:
        return list(dict.fromkeys(figure for sample in self.samples for figure in sample.figures))

    @functools.cached_property
    def key_figures(self) -> list[Figure]:
        """Those that the model declares, and its runs have."""
        declared = ((each.label, each.measure) for each in self.manifest.description.key_figures)
        return [figure for figure in declared if figure in self.figures]

    @functools.cached_property
    def declared_targets(self) -> list[Constraint]:
        targets = (target for each in self.manifest.description.key_figures for target in declared_targets(each))
        return [target for target in targets if target.figure in self.key_figures]

    @property
    def planned_runs(self) -> int:
        return self.manifest.repeats * sum(point.replications for point in self.manifest.points)

    @property
    def most_replications(self) -> int:
        return max(self._replications)

    @property
    def replications_done(self) -> str:
        """Such as "10", or "3 to 4" where points differ."""
        return " to ".join(map(count, sorted({min(self._replications), max(self._replications)})))

    def extent(self, where: str = "") -> str:
        """How much has been run, such as "10 replications"."""
        done = f"{self.replications_done} replication{'s' * (self.replications_done != '1')}{where}"
        return done + f" ({len(self.outcomes):,} of {self.planned_runs:,} runs are done)" * (
            len(self.outcomes) < self.planned_runs
        )

    def find(self, figure: Figure) -> Figure:
        return find_figure(self.figures, figure)

    def resolved(self, constraint: Constraint) -> Constraint:
        return Constraint(*self.find(constraint.figure), constraint.relation, constraint.limit)

    def name_of(self, index: int) -> str:
        return describe_point(self.named[index])

    def unit(self, figure: Figure) -> str:
        """That of the runs. Scenarios may differ in it, and the reader must then see so."""
        units = dict.fromkeys(layout[figure] for layout in self._units if figure in layout)
        return " or ".join(filter(None, units)) if units else self.manifest.time_unit * is_a_time(figure[1])

    def quantity(self, figure: Figure) -> Quantity:
        return Quantity.of(*figure, self.unit(figure), self.manifest.description)

    def drifts(self, index: int, figure: Figure) -> bool:
        """Whether an overload makes the figure depend on the length of the run."""
        return index in self.overloaded and grows_in_overload(figure[1])

    def is_unbounded(self, index: int, figure: Figure) -> bool:
        """Whether most runs say that the figure would pass any limit, if they went on."""
        return self.drifts(index, figure) and 2 * self.overloaded[index] > self.run_counts[index]

    def as_told(self, index: int, baseline: int | None = None) -> Sample:
        """A point, or its differences from another. What drifts has no long-run mean, and so no interval."""
        sample = self.samples[index] if baseline is None else self.samples[index].minus(self.samples[baseline])
        return replace(sample, is_overloaded=True) if self.overloaded.keys() & {index, baseline} else sample

    def spelled(self, index: int, figure: Figure) -> str:
        return self.quantity(figure).spelled(self.as_told(index).interval(figure))

    def standing(self, index: int, target: Constraint) -> Standing:
        if self.is_unbounded(index, target.figure):
            return Standing.SURELY_MET if target.is_met_by(math.inf) else Standing.SURELY_MISSED
        interval = self.samples[index].interval(target.figure)
        verdicts = set(map(target.is_met_by, interval))
        is_sure = interval.has_ends and len(verdicts) == 1
        if target.is_met_by(interval.mean):
            return Standing.SURELY_MET if is_sure else Standing.MET
        return Standing.SURELY_MISSED if is_sure else Standing.MISSED

    def in_words(self, target: Constraint) -> str:
        """Such as "the mean wait at 'Queue' is at most 5 min"."""
        quantity = self.quantity(target.figure)
        return f"{quantity.subject} is {_IN_WORDS[target.relation]} {quantity.amount(target.limit)}"

    @functools.cached_property
    def _replications(self) -> list[int]:
        return [len({run.replication for run in sample.runs}) for sample in self.samples]

    @functools.cached_property
    def _units(self) -> list[dict[Figure, str]]:
        layouts = {id(outcome.units): outcome for outcome in self.outcomes.values() if outcome.units}
        return [dict(zip(outcome.figures, outcome.units, strict=True)) for outcome in layouts.values()]
