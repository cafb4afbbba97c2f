"""Where a target is just met, as far as the values that were tried show."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from quaysim.experiment.analysis.evidence import Standing
from quaysim.experiment.analysis.presentation import Presentation
from quaysim.experiment.asked import Constraint, LimitQuestion
from quaysim.experiment.questions.asking import Answered
from quaysim.kernel.checks import is_number
from quaysim.report.charts.plotting import as_plotly
from quaysim.report.charts.question_charts import with_limit
from quaysim.report.charts.sweep_charts import effect_chart
from quaysim.report.pages.page import Panel
from quaysim.report.pages.study_page import Exhibit
from quaysim.report.sweep import Answer, spelled_value
from quaysim.report.text.spelling import number

if TYPE_CHECKING:
    import plotly.graph_objects as go

_MOST_DIGITS = 8
_IN_WORDS = {
    Standing.SURELY_MET: "met",
    Standing.MET: "likely met",
    Standing.MISSED: "likely missed",
    Standing.SURELY_MISSED: "missed",
}


class Trial(NamedTuple):
    value: float
    point: int
    standing: Standing

    @property
    def is_met(self) -> bool:
        return self.standing >= Standing.MET

    @property
    def is_sure(self) -> bool:
        return self.standing in (Standing.SURELY_MET, Standing.SURELY_MISSED)


class Crossing(NamedTuple):
    """Places among the trials, which are in rising order."""

    before: int
    """The mean crosses the target between this trial and the next."""
    last_sure: int | None
    """Up to here, every trial is surely on the side that the first is on."""
    first_sure: int | None
    """The first trial that is surely on the other side."""

    @classmethod
    def among(cls, trials: list[Trial]) -> Crossing | None:
        others = [place for place, trial in enumerate(trials) if trial.is_met != trials[0].is_met]
        if not others:
            return None
        sure = next((place for place in range(others[0]) if not trials[place].is_sure), others[0])
        return cls(others[0] - 1, sure - 1 if sure else None, next((at for at in others if trials[at].is_sure), None))


class Limit(Answered):
    """The answer of `find_limit`. It is a `Study` too, of the values that were tried."""

    @property
    def value(self) -> float | None:
        """Where the target is just met, or None if it is met everywhere in the range, or nowhere."""
        if self._crossing is None:
            return None
        before, after = self._bracket
        means = [self._mean(before), self._mean(after)]
        if self._question.is_whole or not all(map(math.isfinite, means)):
            return (before if before.is_met else after).value
        share = (self._target.limit - means[0]) / (means[1] - means[0])
        return before.value + share * (after.value - before.value)

    @property
    def low(self) -> float | None:
        """The lower end of its 95% interval, or None if that lies outside the range."""
        if self._crossing is None or self._crossing.last_sure is None:
            return None
        trial = self._trials[self._crossing.last_sure]
        return trial.value + (self._question.is_whole and not trial.is_met)

    @property
    def high(self) -> float | None:
        """The upper end."""
        if self._crossing is None or self._crossing.first_sure is None:
            return None
        trial = self._trials[self._crossing.first_sure]
        return trial.value - (self._question.is_whole and not trial.is_met)

    def plot(self) -> go.Figure:  # type: ignore[override]
        """The figure against the parameter, with the target and the limit, as a Plotly chart."""
        (panel,) = self._exhibit().panels
        figure: go.Figure = as_plotly(panel.chart, f"{panel.title}: {panel.caption}")
        return figure

    def _open_gaps(self) -> list[tuple[float, float]]:
        """The pairs of neighbouring values between which the limit or an end of its interval lies."""
        if (crossing := self._crossing) is None:
            return []
        places = {crossing.before, crossing.last_sure, crossing.first_sure and crossing.first_sure - 1}
        return [
            (self._trials[at].value, self._trials[at + 1].value) for at in sorted(at for at in places if at is not None)
        ]

    @property
    def _question(self) -> LimitQuestion:
        assert isinstance(self._manifest.question, LimitQuestion)
        return self._manifest.question

    @functools.cached_property
    def _target(self) -> Constraint:
        target = self._question.target
        return Constraint(*self._asked_figure(target.figure), target.relation, target.limit)

    @functools.cached_property
    def _trials(self) -> list[Trial]:
        least, most = self._question.between
        values: list[Any] = [point[self._question.parameter] for point in self.points]
        return sorted(
            Trial(value, index, self._evidence.standing(index, self._target))
            for index, value in enumerate(values)
            if is_number(value) and least <= value <= most and self._evidence.run_counts[index]
        )

    @functools.cached_property
    def _crossing(self) -> Crossing | None:
        return Crossing.among(self._trials)

    @property
    def _bracket(self) -> list[Trial]:
        assert self._crossing is not None
        return self._trials[self._crossing.before : self._crossing.before + 2]

    def _mean(self, trial: Trial) -> float:
        if self._evidence.is_unbounded(trial.point, self._target.figure):
            return math.inf
        return self._evidence.samples[trial.point].interval(self._target.figure).mean

    @functools.cached_property
    def _answer(self) -> Answer:
        name, (least, most) = repr(self._question.parameter), map(spelled_value, self._question.between)
        question = f"For which {name} from {least} to {most} is it true that {self._evidence.in_words(self._target)}?"
        verdict, remarks = self._verdict(name)
        if len(self) < self._evidence.planned_runs:
            return Answer(question, "The search has not been finished.", [f"As far as it went: {verdict}"])
        return Answer(question, verdict, remarks)

    def _verdict(self, name: str) -> tuple[str, list[str]]:
        if self._crossing is None:
            return self._without_a_crossing(name)
        least, most = map(spelled_value, self._question.between)
        side = "up to" if self._trials[0].is_met else "from"
        low, high = (self._spelled(end) for end in (self.low, self.high))
        ends = f" ({low or f'below {least}'} to {high or f'above {most}'})" * (not low or low != high)
        if any(math.isnan(self._mean(trial)) for trial in self._bracket):
            ends = ". Beyond that the runs give no figure, so the true limit is not known"
        verdict = f"The target is met {side} {name} = {self._spelled(self.value)}{ends}."
        return verdict, list(self._remarks(self._crossing, name))

    def _without_a_crossing(self, name: str) -> tuple[str, list[str]]:
        known = [trial for trial in self._trials if not math.isnan(self._mean(trial))]
        if not known:
            return "The figure has not been measured at any value.", []
        nearest = min(known, key=lambda trial: abs(self._mean(trial) - self._target.limit))
        where = "at all" if nearest.is_met else "at none of the"
        verdict = f"There is no crossing: the target is met {where} {len(self._trials):,} values that were tried."
        figure = self._evidence.spelled(nearest.point, self._target.figure)
        remarks = [
            f"The figure comes nearest with {name} = {spelled_value(nearest.value)}, at {figure}. Widen the range."
        ]
        if math.isinf(self._mean(nearest)):
            remarks = ["The runs were overloaded at every value. Widen the range."]
        if unsure := [spelled_value(trial.value) for trial in self._trials if not trial.is_sure]:
            remarks.append(f"The runs are too few to be sure at {', '.join(unsure)}.")
        return verdict, remarks

    def _remarks(self, crossing: Crossing, name: str) -> Iterator[str]:
        met, missed = sorted(self._bracket, key=lambda trial: not trial.is_met)
        if self._question.is_whole:
            at = [self._evidence.spelled(trial.point, self._target.figure) for trial in (met, missed)]
            yield f"The figure is {at[0]} with {met.value:,}, and {at[1]} with {missed.value:,}."
        if math.isinf(self._mean(missed)):
            yield f"With {name} = {spelled_value(missed.value)}, most runs were overloaded. That is a miss."
        if met.point in self._evidence.flaws:
            yield f"With {name} = {spelled_value(met.value)}, some runs {self._evidence.flaws[met.point]}."
        if None in (self.low, self.high) and not math.isnan(self._mean(missed)):
            yield "The interval reaches beyond the range. Add replications, run for longer, or widen the range."
        later = self._trials[crossing.first_sure :] if crossing.first_sure else []
        if again := next(
            (trial for trial in later if trial.standing is self._trials[0].standing and trial.is_sure), None
        ):
            yield (
                f"This is only the first crossing: the target is {_IN_WORDS[again.standing]} again with {name} ="
                f" {spelled_value(again.value)}. Search that part of the range too."
            )

    def _spelled(self, value: float | None) -> str:
        """With the digits that tell the ends of the interval apart."""
        if value is None or self._question.is_whole:
            return "" if value is None else f"{value:,}"
        width = self._question.between[1] - self._question.between[0]
        if self.low is not None and self.high is not None:
            width = self.high - self.low
        digits = max(3, 1 + math.ceil(math.log10(abs(value) / width))) if value else 3
        # Rounded, the limit must not become a value that the table shows to miss the target.
        missed = [trial.value for trial in self._trials if not trial.is_met and trial.value != value]
        while digits < _MOST_DIGITS and float(f"{value:.{digits}g}") in missed:
            digits += 1
        return number(value, digits)

    def _answer_as_dict(self) -> dict[str, Any]:
        question = self._question
        found = {"value": self.value, "low": self.low, "high": self.high, "message": self.message}
        return {"parameter": question.parameter, "between": question.between, "where": self._target, **found}

    def _assumed(self) -> Mapping[str, Any]:
        return {self._question.parameter: " to ".join(map(spelled_value, self._question.between))}

    def _exhibit(self) -> Exhibit:
        evidence, parameter, figure = self._evidence, self._question.parameter, self._target.figure
        presentation = Presentation(evidence, targets=[self._target])
        outcomes = presentation.outcomes(figure)
        curve = with_limit(effect_chart(presentation.sweep, outcomes, parameter), self.value, self.low, self.high)
        rows = [[parameter, outcomes.quantity.axis_title, "95% interval", "Target", "Some runs"]]
        for value, index, standing in self._trials:
            interval = outcomes.intervals[index]
            mean = number(interval.mean) if interval.is_known else "not known"
            rows.append(
                [
                    spelled_value(value),
                    mean,
                    interval.ends(),
                    _IN_WORDS[standing] * interval.is_known,
                    evidence.flaws.get(index, ""),
                ]
            )
        note = "The band is the interval of the limit. All values are run on the same random numbers." * bool(
            self._crossing
        )
        panel = Panel(outcomes.quantity.heading, outcomes.quantity.caption, curve)
        return Exhibit([panel], note, rows if evidence.flaws else [row[:-1] for row in rows])
