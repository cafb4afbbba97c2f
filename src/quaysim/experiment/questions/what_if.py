"""What the steps of `what_if` have shown."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from quaysim.experiment.analysis.samples import Sample, for_many
from quaysim.experiment.asked import StepQuestion
from quaysim.experiment.measures import is_better_lower
from quaysim.experiment.outcomes import Figure
from quaysim.experiment.points import Shown
from quaysim.experiment.questions.asking import Answered
from quaysim.report.charts.plotting import as_plotly
from quaysim.report.charts.question_charts import Change, changes_chart
from quaysim.report.pages.page import Panel
from quaysim.report.pages.study_page import Exhibit
from quaysim.report.sweep import Answer, Interval, Quantity, capitalized, spelled_value
from quaysim.report.text.nouns import counted_nouns
from quaysim.report.text.spelling import in_a_list, number, printable
from quaysim.stats.warnings import ResultWarning, WarningCategory

if TYPE_CHECKING:
    import plotly.graph_objects as go
    import polars as pl

# A change within this share of the figure counts as none.
_NEGLIGIBLE = 0.01
# A change of this share of the figure is worth a sentence even if it is not sure.
_LARGE = 0.5
# A step of 10% must improve the figure by this much of 10%.
_LEAST_RETURN = 0.2
# A step that lets this share fewer items in has taken work away.
_LESS_WORK = 0.03


class _Nudge(NamedTuple):
    parameter: str
    value: float
    is_up: bool
    point: int
    differences: Sample
    change: Interval


class WhatIf(Answered):
    """The answer of `what_if`. It is a `Study` too, of the starting design and of each step."""

    @functools.cached_property
    def bottleneck(self) -> str | None:
        """The parameter of which more helps most, or None if more of none clearly helps much."""
        return self._gains[0].parameter if self._gains else None

    def changes(self) -> pl.DataFrame:
        """For each `parameter` and new `value`, the paired change in the figure: `mean`, `low` and `high`.

        The parameters that change it most come first.
        """
        self._warn()
        return self._changes()

    def plot(self) -> go.Figure:  # type: ignore[override]
        """The changes as a ranked Plotly chart."""
        (panel,) = self._exhibit().panels
        figure: go.Figure = as_plotly(panel.chart, f"{panel.title}: {panel.caption}")
        return figure

    @property
    def _question(self) -> StepQuestion:
        assert isinstance(self._manifest.question, StepQuestion)
        return self._manifest.question

    @functools.cached_property
    def _figure(self) -> Figure:
        return self._asked_figure(self._question.figure)

    @functools.cached_property
    def _quantity(self) -> Quantity:
        return self._evidence.quantity(self._figure)

    @functools.cached_property
    def _start(self) -> int:
        return self.points.index(dict(self._question.base))

    @functools.cached_property
    def _steps(self) -> list[_Nudge]:
        """Ranked. A store may also hold points that differ from the start in more than one parameter."""
        base, samples, steps = self._question.base, self._evidence.samples, []
        for index, point in enumerate(self.points):
            if len(moved := [name for name in base if point[name] != base[name]]) == 1:
                differences, value = samples[index].minus(samples[self._start]), float(point[moved[0]] or 0)
                change = differences.interval(self._figure)
                steps.append(_Nudge(moved[0], value, value > base[moved[0]], index, differences, change))
        sizes = dict.fromkeys(base, 0.0)
        for step in steps:
            sizes[step.parameter] = max(sizes[step.parameter], abs(step.change.mean) if step.change.is_known else 0)
        order = sorted(base, key=lambda name: -sizes[name])
        return sorted(steps, key=lambda step: (order.index(step.parameter), -step.value))

    @functools.cached_property
    def _sign(self) -> int:
        """1 if a higher figure is better, -1 if a lower one is, and 0 if that is not known."""
        if self._question.better:
            return -1 if self._question.better == "lower" else 1
        sides = {each.is_upper for each in self._evidence.declared_targets if each.figure == self._figure}
        is_lower = sides.pop() if len(sides) == 1 else is_better_lower(self._figure[1])
        return 0 if is_lower is None else -1 if is_lower else 1

    @functools.cached_property
    def _negligible(self) -> float:
        return _NEGLIGIBLE * abs(self._evidence.samples[self._start].interval(self._figure).mean)

    @functools.cached_property
    def _candidates(self) -> list[_Nudge]:
        """The steps up that help enough, if each is judged by its own interval. The best comes first."""
        helpful = [
            step
            for step in self._steps
            if step.is_up
            and step.change.leaves_out_zero
            and self._sign * step.change.mean > self._worthwhile(step)
            and not self._lets_less_through(step)
        ]
        return sorted(helpful, key=lambda step: -abs(step.change.mean))

    @functools.cached_property
    def _gains(self) -> list[_Nudge]:
        """Those that clearly help. With many parameters, one would often seem to by chance."""
        ups = sum(step.is_up for step in self._steps)
        return [
            step for step in self._candidates if for_many(step.change, len(step.differences.runs), ups).leaves_out_zero
        ]

    def _worthwhile(self, step: _Nudge) -> float:
        """The least gain that marks a bottleneck. A quarter more vehicles for 2% less time does not."""
        start = self._question.base[step.parameter]
        share = abs(step.value - start) / max(abs(start), abs(step.value - start))
        return self._negligible * max(1, _LEAST_RETURN * share / _NEGLIGIBLE)

    def _lets_less_through(self, step: _Nudge) -> bool:
        """Such a step, as to a longer time between arrivals, helps by taking work away. That lifts no limit."""
        start = self._evidence.samples[self._start]
        counts = [figure for figure in start.figures if figure[1] == "entered"]
        own = [figure for figure in counts if figure[0] == self._figure[0] and start.interval(figure).mean]
        for figure in own or sorted(counts, key=lambda figure: -start.interval(figure).mean)[:1]:
            # Items inside at the end of the warm-up count as entered, so a smaller backlog lowers that count too.
            fall, rise = step.differences.interval(figure), step.differences.interval((figure[0], "left"))
            return fall.high < 0 and -fall.mean > _LESS_WORK * start.interval(figure).mean and not rise.low > 0
        return False

    @functools.cached_property
    def _answer(self) -> Answer:
        evidence, subject = self._evidence, self._quantity.subject
        question = f"What changes {subject}, which is {evidence.spelled(self._start, self._figure)}?"
        ups = [step for step in self._steps if step.is_up]
        if self._gains:
            best = self._gains[0]
            verdict = f"The bottleneck is {best.parameter!r}. {self._effect(best)}{self._idle(ups)}."
        elif not any(step.change.has_ends for step in self._steps):
            verdict = "No change has been measured."
        elif self._candidates:
            likeliest = self._candidates[0].parameter
            verdict = f"No bottleneck is shown yet. It may be {likeliest!r}: add replications to find out."
        elif self._sign:
            verdict = f"No bottleneck is shown, as no step up clearly helps much{self._idle(ups)}."
            if helpful := [step for step in self._clear if self._sign * step.change.mean > 0]:
                verdict += f" {self._effect(max(helpful, key=self._size))}."
        else:
            verdict = f"{self._effect(max(self._steps, key=self._size))}{self._idle(ups)}."
        return Answer(question, verdict, [*self._doubts(), *self._other_effects(verdict)])

    def _size(self, step: _Nudge) -> float:
        return abs(step.change.mean) if step.change.has_ends else -1

    def _is_idle(self, step: _Nudge) -> bool:
        return step.change.has_ends and max(abs(step.change.low), abs(step.change.high)) <= self._negligible

    def _idle(self, ups: list[_Nudge]) -> str:
        """The steps up that are known to do next to nothing."""
        idle = [step for step in ups if self._is_idle(step)]
        if not idle:
            return ""
        words = [counted_nouns(step.parameter) if step.parameter in self._question.whole else None for step in idle]
        names = [
            f"more {each[1]}" if each else f"a higher {step.parameter!r}"
            for step, each in zip(idle, words, strict=True)
        ]
        verb = "changes" if len(idle) == 1 and not words[0] else "change"
        is_exact = all(step.change.low == step.change.high == 0 for step in idle)
        return f"; {in_a_list(names)} {verb} " + ("nothing" if is_exact else f"it by less than {_NEGLIGIBLE:.0%}")

    def _doubts(self) -> Iterator[str]:
        evidence = self._evidence
        if evidence.drifts(self._start, self._figure):
            yield "The starting design is overloaded, so the figure and its changes hold only for runs of this length."
        elif self._start in evidence.flaws:
            yield f"Some runs of the starting design {evidence.flaws[self._start]}."
        for step in self._gains[1:]:
            lead = evidence.samples[self._gains[0].point].minus(evidence.samples[step.point]).interval(self._figure)
            if not lead.leaves_out_zero:
                yield f"The runs cannot tell whether {self._gains[0].parameter!r} or {step.parameter!r} helps more."
        if not self._sign:
            yield "To have a bottleneck named, say whether a lower or a higher figure is better."

    @functools.cached_property
    def _clear(self) -> list[_Nudge]:
        return [step for step in self._steps if step.change.leaves_out_zero and not self._is_idle(step)]

    def _other_effects(self, verdict: str) -> Iterator[str]:
        clear, flaws = self._clear, self._evidence.flaws
        for step in sorted(clear, key=lambda step: (self._sign * step.change.mean < 0, -self._size(step))):
            if self._effect(step) not in verdict:
                yield f"{self._effect(step)}."
        unclear = [
            each for each in self._steps if each.change.has_ends and each not in clear and not self._is_idle(each)
        ]
        # A step that tips some runs over the edge has a wide interval, and must not pass for one that does nothing.
        for step in [step for step in unclear if abs(step.change.mean) > _LARGE / _NEGLIGIBLE * self._negligible]:
            unclear.remove(step)
            yield f"{self._effect(step)}. That may be large, but the runs differ too much to be sure."
        if unclear:
            yield f"These runs cannot tell the effect of {in_a_list([*map(self._phrase, unclear)], 'or')} from none."
        unknown = [step for step in self._steps if not step.change.has_ends]
        if failed := [step for step in unknown if flaws.get(step.point) == "failed"]:
            yield f"The runs failed with {in_a_list([*map(self._phrase, failed)])}. The warnings say why."
        if unknown := [step for step in unknown if step not in failed]:
            yield f"Too few runs have the figure to judge {in_a_list([*map(self._phrase, unknown)], 'or')}."
        yield from (f"Not tried: {what}. {why.rstrip('.')}." for what, why in self._question.untried.items())

    def _phrase(self, step: _Nudge) -> str:
        """Such as "one more gate", or "raising 'per_hour' from 45 to 49.5"."""
        start = self._question.base[step.parameter]
        if step.parameter in self._question.whole and (nouns := counted_nouns(step.parameter)):
            size = round(abs(step.value - start))
            if size == 1:
                return f"one {'more' if step.is_up else 'fewer'} {nouns[0]}"
            return f"{'adding' if step.is_up else 'removing'} {size:,} {nouns[1]}"
        return f"{'raising' if step.is_up else 'lowering'} {step.parameter!r} from {self._ends(step)}"

    def _ends(self, step: _Nudge) -> str:
        return f"{spelled_value(self._question.base[step.parameter])} to {spelled_value(step.value)}"

    def _effect(self, step: _Nudge) -> str:
        change, flaws = step.change, self._evidence.flaws
        verb = ("cuts" if change.mean < 0 else "raises") if change.leaves_out_zero else "changes"
        amount = self._quantity.spelled_change(change.size() if change.leaves_out_zero else change)
        is_new_flaw = step.point in flaws and flaws[step.point] != flaws.get(self._start)
        doubt = f", and some of its runs {flaws[step.point]}" if is_new_flaw else ""
        return f"{capitalized(self._phrase(step))} {verb} {self._quantity.subject} by {amount}{doubt}"

    @functools.cached_property
    def _run_warnings(self) -> list[ResultWarning]:
        # A run's own warning denies it an interval. The changes have one, for runs of this length.
        finding = "Overload: more come than can be handled, so the changes depend on the length of the runs."
        return [
            ResultWarning(finding, "", each.category, each.parts, each.scope)
            if each.category is WarningCategory.OVERLOAD
            else each
            for each in super()._run_warnings
        ]

    @property
    def _keys(self) -> list[dict[str, Shown]]:
        base = self._question.base
        return [{name: at[name] for name in base if at[name] != base[name]} for at in self.points]

    def _changes(self) -> pl.DataFrame:
        import polars as pl

        schema = {"parameter": pl.String(), **dict.fromkeys(("value", *Interval._fields), pl.Float64())}
        rows = [(step.parameter, step.value, *step.change) for step in self._steps]
        return pl.DataFrame(rows, schema, orient="row").fill_nan(None)

    def _answer_as_dict(self) -> dict[str, Any]:
        found = {"bottleneck": self.bottleneck, "changes": self._changes().to_dicts(), "message": self.message}
        return {"of": self._figure, "base": self._question.base, "untried": self._question.untried, **found}

    def _assumed(self) -> Mapping[str, Any]:
        return self._question.base

    def _exhibit(self) -> Exhibit:
        quantity, flaws = self._quantity, self._evidence.flaws
        changes = [
            Change(
                printable(f"{step.parameter} {self._ends(step)}"),
                step.is_up,
                step.change.times(quantity.scale),
                self._evidence.drifts(step.point, self._figure) and self._start not in self._evidence.overloaded,
            )
            for step in self._steps
        ]
        rows = [["Step", f"Change ({quantity.difference_unit})".removesuffix(" ()"), "95% interval", "Some runs"]]
        for step, (name, _, change, _) in zip(self._steps, changes, strict=True):
            mean = "not known" if math.isnan(change.mean) else "+" * (change.mean > 0) + number(change.mean)
            rows.append([name, mean, change.ends(), flaws.get(step.point, "")])
        note = (
            "Each step is run on the same random numbers as the starting design. A pale bar cannot be told from none."
        )
        panel = Panel(quantity.heading, "the change with each step", changes_chart(changes, quantity.difference_unit))
        return Exhibit([panel], note, rows if flaws else [row[:-1] for row in rows])
