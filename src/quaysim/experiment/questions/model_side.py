"""What a run or a study says of a figure's distribution, in one form."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from quaysim.experiment.analysis.presentation import Presentation
from quaysim.experiment.analysis.study import Study
from quaysim.experiment.measures import SHARES, find_figure, possible_figures, read_measure, unit_of
from quaysim.experiment.outcomes import Figure
from quaysim.experiment.points import first_occurrences, matching
from quaysim.kernel.errors import ModelError
from quaysim.report.pages.assumptions import assumptions_of
from quaysim.report.pages.page import default_title
from quaysim.report.pages.study_page import Background
from quaysim.report.sweep import Interval, describe_point
from quaysim.report.text.settings import without_folders
from quaysim.report.text.time_spans import spelled_span
from quaysim.scene.description import Description
from quaysim.simulation.result import Result
from quaysim.stats.estimate import Estimate, Reason
from quaysim.stats.figures import ESTIMATES

FINE_SHARES = [step / 100 for step in range(1, 100)]


class ModelledSpread(NamedTuple):
    mean: Interval
    quantiles: Mapping[float, Interval]
    """By their share. There are none for a figure that is one number for a run."""
    items: float = 0
    """How many values the runs have seen together, or 0 if that is not known."""
    is_drifting: bool = False


class ModelSide(Protocol):
    description: Description
    labels: Sequence[str]

    def find(self, figure: Figure) -> Figure: ...

    def unit(self, figure: Figure) -> str: ...

    def distribution(self, figure: Figure) -> ModelledSpread: ...

    def background(self, title: str | None) -> Background: ...


class RunSide:
    def __init__(self, result: Result) -> None:
        self._result, self.description = result, result.description
        self.labels: Sequence[str] = list(result.nodes)

    def find(self, figure: Figure) -> Figure:
        return find_figure(possible_figures(self._result), figure)

    def unit(self, figure: Figure) -> str:
        return unit_of(figure, self._result)

    def distribution(self, figure: Figure) -> ModelledSpread:
        label, measure = figure
        whole = (
            getattr(self._result[label], measure)
            if measure in ESTIMATES
            else Estimate(read_measure(figure, self._result))
        )
        mean = math.nan if whole.mean is None else whole.mean
        is_exact = whole.reason in (Reason.CONSTANT, Reason.NOT_RANDOM)

        def interval(value: float) -> Interval:
            return Interval(value, value, value) if is_exact else Interval(value, math.nan, math.nan)

        values = zip(FINE_SHARES, whole.quantiles(FINE_SHARES), strict=True)
        is_level = bool(whole.series)
        return ModelledSpread(
            interval(mean) if whole.low is None or whole.high is None else Interval(mean, whole.low, whole.high),
            {share: interval(value) for share, value in values if value is not None},
            0 if is_level else sum(whole.weights),
            whole.reason is Reason.GROWING,
        )

    def background(self, title: str | None) -> Background:
        result = self._result
        span, warmup = (spelled_span(each, result.time_unit) for each in (result.duration, result.warmup))
        return Background(
            title or default_title(result.name),
            f"One run of {span}, with seed {result.seed}.",
            [without_folders(warning, result.parameters) for warning in result.warnings],
            result.description,
            "",
            assumptions_of({"Value": result.parameters}, result.description.parameters),
            {"Measured for": span, "Warm-up": warmup if result.warmup else "none", "Seed": str(result.seed)},
        )


class StudySide:
    def __init__(self, study: Study, at: Mapping[str, Any] | None) -> None:
        self._study, self._evidence = study, study._evidence
        first = first_occurrences(study.points)
        indices = {first[index] for index in (range(len(first)) if at is None else matching(study.points, at))}
        if len(indices) > 1:
            raise ModelError(
                "The study has several points, so say which of them was observed, with at= or --at, as in"
                f" {describe_point(self._evidence.keys[min(indices)])}."
            )
        self._index = indices.pop()
        self._sample, self.description = self._evidence.samples[self._index], self._evidence.manifest.description
        self.labels: Sequence[str] = list(dict.fromkeys(label for label, _ in self._sample.figures))

    def find(self, figure: Figure) -> Figure:
        return self._evidence.find(figure)

    def unit(self, figure: Figure) -> str:
        return self._evidence.unit(figure)

    def distribution(self, figure: Figure) -> ModelledSpread:
        details = {share: (figure[0], f"{figure[1]}.{name}") for name, share in SHARES.items()}
        return ModelledSpread(
            self._sample.interval(figure),
            {share: interval for share, each in details.items() if (interval := self._sample.interval(each)).is_known},
            self._sample.interval((figure[0], "left")).mean * len(self._sample.by_replication[0])
            if figure[1] == "time"
            else 0,
            is_drifting=self._evidence.drifts(self._index, figure),
        )

    def background(self, title: str | None) -> Background:
        return Presentation(self._evidence).background(
            title, self._study._all_warnings(), self._study.points[self._index]
        )
