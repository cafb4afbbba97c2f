"""The best point of a study, why the others are not, and whether the runs are enough to tell."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from quaysim.experiment.analysis.evidence import Evidence, Standing
from quaysim.experiment.analysis.samples import Sample
from quaysim.experiment.asked import Constraint, Criterion, Goal
from quaysim.experiment.measures import as_figure
from quaysim.experiment.outcomes import Figure
from quaysim.experiment.points import Shown, first_occurrences
from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import ModelError, UnknownNameError, suggest
from quaysim.report.sweep import Answer
from quaysim.report.text.nouns import counted_nouns

_MOST_RIVALS_NAMED = 4
_MOST_FAILURES_TOLD = 6
_SCORE = ("score", "value")


@dataclass(frozen=True, repr=False)
class Best:
    """The answer of `Study.best`. `best["gates"]` is short for `best.point["gates"]`."""

    point: Mapping[str, Any] | None
    """The best of the points whose means meet the constraints, or None if there is none."""
    is_clear: bool
    """Whether the 95% intervals bear the answer out, and nothing is wrong with the point's runs."""
    rivals: tuple[Mapping[str, Any], ...]
    """The points that may be as good or better, for all that the runs show."""
    nearest: Mapping[str, Any] | None
    """If no point meets the constraints, the one that misses them by the least."""
    answer: Answer = field(compare=False)
    goal: Goal = field(compare=False)

    @property
    def message(self) -> str:
        """The question, the answer and the reasons, each on a line."""
        return str(self.answer)

    def to_dict(self) -> dict[str, Any]:
        """The answer in a form that JSON can hold."""
        return {name: getattr(self, name) for name in ("point", "is_clear", "rivals", "nearest", "message")}

    def __getitem__(self, name: str) -> Any:
        if self.point is None or name not in self.point:
            raise UnknownNameError(f"The best point has no {name!r}. {self.answer.verdict}")
        return self.point[name]

    def __repr__(self) -> str:
        return self.message


def check_objective(points: Sequence[Mapping[str, Shown]], objective: Criterion) -> None:
    if not isinstance(objective, str):
        return
    if objective not in points[0]:
        raise UnknownNameError(
            f"{objective!r} is not varied. {suggest(objective, points[0])} For a measure, give its label too, such as"
            ' ("Departed", "time").'
        )
    if not all(is_number(point[objective]) or point[objective] in (None, "inf") for point in points):
        raise ModelError(
            f"The values of {objective!r} are not numbers, so none is the least. Choose by a measure instead."
        )


def find_best(evidence: Evidence, goal: Goal) -> Best:
    check_objective(evidence.points, goal.objective)
    objective = evidence.find(goal.objective) if isinstance(goal.objective, tuple) else goal.objective
    # Without a target, the least of a parameter would be known without any run.
    constraints = [*map(evidence.resolved, goal.constraints)] or evidence.declared_targets * isinstance(objective, str)
    return _Contest(evidence, Goal(objective, goal.is_least, tuple(constraints))).best()


class _RunValues(dict[Any, Any]):
    """What a function to minimize is given: a point's parameters by name, and one run's figures by (label, measure)."""

    def __init__(self, evidence: Evidence, index: int, run: int, found: dict[Figure, Figure]) -> None:
        super().__init__(evidence.manifest.defaults | evidence.manifest.fixed | evidence.points[index])
        self._evidence, self._sample, self._run, self._found = evidence, evidence.samples[index], run, found

    def __missing__(self, key: object) -> float:
        if isinstance(key, str):
            raise UnknownNameError(f"There is no parameter {key!r}. {suggest(key, self)}")
        if (wanted := as_figure("A row", key)) not in self._found:
            self._found[wanted] = self._evidence.find(wanted)
        column = self._sample.columns.get(self._found[wanted])
        return math.nan if column is None else float(self._sample.values[self._run, column])


class _Contest:
    def __init__(self, evidence: Evidence, goal: Goal) -> None:
        self._evidence, self._goal, self._sign = evidence, goal, 1 if goal.is_least else -1
        self._indices = sorted(set(first_occurrences(evidence.points)))
        self._figures_read: dict[Figure, Figure] = {}
        self._objectives = {index: self._objective(index) for index in self._indices}
        self._scores = {index: self._sign * each.interval(_SCORE).mean for index, each in self._objectives.items()}
        self._standings = {
            index: min((evidence.standing(index, each) for each in goal.constraints), default=Standing.SURELY_MET)
            for index in self._indices
        }
        self._is_exact = not (isinstance(goal.objective, tuple) or self._figures_read)
        self._target = "the targets" if len(goal.constraints) > 1 else "the target"

    def best(self) -> Best:
        evidence = self._evidence
        measured = [i for i in self._indices if not np.isnan(evidence.samples[i].intervals[0]).all()]
        feasible = [i for i in measured if self._standings[i] >= Standing.MET and not math.isnan(self._scores[i])]
        possible = [i for i in self._indices if self._standings[i] > Standing.SURELY_MISSED]
        if not feasible:
            return self._without_a_winner(measured, possible)
        feasible.sort(key=lambda index: (self._scores[index], index in evidence.flaws, -self._margin(index)))
        winner = feasible[0]
        ties = [index for index in feasible[1:] if self._is_exact and self._scores[index] == self._scores[winner]]
        close = [i for i in possible if i != winner and i not in ties and not self._is_surely_worse(i, winner)]
        level = [index for index in ties if not self._has_surely_less_to_spare(index, winner)]
        warnings = list(self._warnings(winner, close, feasible))
        reasons = [*warnings, *self._about_ties(ties, level), *self._why_better_ones_fail(winner)]
        verdict = f"Best: {evidence.name_of(winner)}."
        rivals = tuple(evidence.points[index] for index in sorted([*close, *level]))
        answer = Answer(self._question(), verdict, reasons, self._figures_at(winner))
        return Best(evidence.points[winner], not (warnings or rivals), rivals, None, answer, self._goal)

    def _without_a_winner(self, measured: list[int], possible: list[int]) -> Best:
        evidence = self._evidence
        known = [index for index in measured if self._goal.constraints and not math.isnan(self._margin(index))]
        nearest = max(known, key=lambda index: (not self._is_unbounded(index), self._margin(index)), default=None)
        verdict = f"No point meets {self._target}." if self._goal.constraints else "No point has been measured."
        if nearest is not None:
            verdict += f" The nearest is {evidence.name_of(nearest)}, where {self._shortfall(nearest)}."
        warnings = [f"The runs cannot rule out {self._named(possible)}. Add replications."] if possible else []
        rivals = tuple(evidence.points[index] for index in possible)
        point = None if nearest is None else evidence.points[nearest]
        return Best(None, not rivals, rivals, point, Answer(self._question(), verdict, warnings), self._goal)

    def _objective(self, index: int) -> Sample:
        objective, sample = self._goal.objective, self._evidence.samples[index]
        values, rounding = np.full(len(sample.runs), np.nan), 0.0
        if isinstance(objective, str):
            # As a number of servers or places, None means no limit.
            values[:] = math.inf if (value := self._evidence.points[index][objective]) is None else float(value)
        elif callable(objective):
            for row, run in enumerate(sample.runs):
                if not self._evidence.outcomes[run].error:
                    score = objective(_RunValues(self._evidence, index, row, self._figures_read))
                    if not isinstance(score, float) and not is_number(score):
                        raise ModelError(f"The function to choose by must return a number, not {score!r:.200}.")
                    values[row] = score
        elif objective in sample.columns:
            values, rounding = sample.values[:, sample.columns[objective]], sample.rounding[sample.columns[objective]]
        return Sample(sample.runs, (_SCORE,), values.reshape(-1, 1), np.array([rounding]))

    def _slack(self, index: int, constraint: Constraint) -> float:
        """How far the mean lies on the right side of the limit, as a share of the limit."""
        room = constraint.limit - self._evidence.samples[index].interval(constraint.figure).mean
        return (room if constraint.is_upper else -room) / (abs(constraint.limit) or 1)

    def _margin(self, index: int) -> float:
        return float(np.min([self._slack(index, each) for each in self._goal.constraints], initial=math.inf))

    def _tightest(self, index: int) -> Constraint:
        return min(self._goal.constraints, key=lambda each: self._slack(index, each))

    def _is_unbounded(self, index: int) -> bool:
        return any(self._evidence.is_unbounded(index, each.figure) for each in self._goal.constraints)

    def _is_surely_worse(self, index: int, winner: int) -> bool:
        if self._is_exact:
            return self._scores[index] > self._scores[winner]
        difference = self._objectives[index].minus(self._objectives[winner]).interval(_SCORE)
        return difference.leaves_out_zero and self._sign * difference.mean > 0

    def _has_surely_less_to_spare(self, index: int, winner: int) -> bool:
        if not self._goal.constraints:
            return False
        samples, tightest = self._evidence.samples, self._tightest(index)
        difference = samples[index].minus(samples[winner]).interval(tightest.figure)
        return difference.low > 0 if tightest.is_upper else difference.high < 0

    def _question(self) -> str:
        objective, is_least = self._goal.objective, self._goal.is_least
        values = (point[objective] for point in self._evidence.points) if isinstance(objective, str) else [0.0]
        if all(isinstance(value, int | None) for value in values) and (nouns := counted_nouns(str(objective))):
            aim = f"Which design has the {'fewest' if is_least else 'most'} {nouns[1]}"
        else:
            name = (
                self._evidence.quantity(objective).subject if isinstance(objective, tuple) else self._objective_name()
            )
            aim = f"In which design is {name} {'lowest' if is_least else 'highest'}"
        conditions = " and ".join(map(self._evidence.in_words, self._goal.constraints))
        return aim + f", provided that {conditions}" * bool(conditions) + "?"

    def _objective_name(self) -> str:
        objective = self._goal.objective
        if isinstance(objective, str):
            return repr(objective)
        name = getattr(objective, "__name__", "")
        return f"the {name.replace('_', ' ')}" if name.isidentifier() else "the score"

    def _figures_at(self, index: int) -> str:
        evidence = self._evidence
        facts = [
            f"{evidence.quantity(figure).subject} is {evidence.spelled(index, figure)}"
            for figure in dict.fromkeys(self._goal.figures)
        ]
        if callable(self._goal.objective):
            facts.insert(0, f"{self._objective_name()} is {self._objectives[index].interval(_SCORE).spelled('')}")
        return f"There, {' and '.join(facts)}." if facts else ""

    def _warnings(self, winner: int, close: list[int], feasible: list[int]) -> Iterator[str]:
        flaws = self._evidence.flaws
        if alike := [index for index in close if self._standings[index] >= Standing.MET]:
            yield f"The runs cannot tell it apart from {self._named(alike)}."
        if unsure := [index for index in close if index not in alike]:
            yield f"The runs cannot rule out that {self._named(unsure)} meets {self._target} too. Add replications."
        if self._standings[winner] is not Standing.SURELY_MET:
            yield f"It meets {self._target} on average, but the runs are too few to be sure."
        if winner in flaws:
            sound = next((index for index in feasible if index not in flaws), None)
            other = "" if sound is None else f" The best with no such runs is {self._evidence.name_of(sound)}."
            yield f"Some of its runs {flaws[winner]}.{other}"

    def _about_ties(self, ties: list[int], level: list[int]) -> Iterator[str]:
        same = f"the same value of {self._objective_name()}"
        if ties and not self._goal.constraints:
            yield f"It ties with {self._named(ties, 'and')}, with {same}. Add a target to choose among them."
            return
        for index in ties[:_MOST_RIVALS_NAMED]:
            figure = self._tightest(index).figure
            spare = "The runs cannot tell which has more to spare" if index in level else "It has less to spare"
            flaw = f", and some of its runs {self._evidence.flaws[index]}" if index in self._evidence.flaws else ""
            yield (
                f"{self._evidence.name_of(index)} has {same} and meets {self._target} too. {spare}:"
                f" {self._figure_at(index, figure)}{flaw}."
            )
        if (hidden := len(ties) - _MOST_RIVALS_NAMED) > 0:
            yield f"{hidden:,} more have {same} and meet {self._target} too."

    def _why_better_ones_fail(self, winner: int) -> Iterator[str]:
        """Of the points that the objective alone would put first or level, starting with the nearest."""
        failing = [
            index
            for index in self._indices
            if self._scores[index] <= self._scores[winner] and self._standings[index] < Standing.MET
        ]
        failing.sort(key=lambda index: (-self._scores[index], -self._margin(index)))
        for index in failing[:_MOST_FAILURES_TOLD]:
            fails = "fails" if self._standings[index] is Standing.SURELY_MISSED else "fails on average"
            yield f"{self._evidence.name_of(index)} {fails}: {self._shortfall(index)}."
        if (hidden := len(failing) - _MOST_FAILURES_TOLD) > 0:
            yield f"{hidden:,} more that would otherwise be as good or better fail too."

    def _shortfall(self, index: int) -> str:
        evidence = self._evidence
        missed = [each.figure for each in self._goal.constraints if evidence.standing(index, each) < Standing.MET]
        facts = " and ".join(self._figure_at(index, figure) for figure in dict.fromkeys(missed))
        if self._is_unbounded(index):
            return f"it is overloaded, so {facts} and rising"
        return facts + (f", and some of its runs {evidence.flaws[index]}" if index in evidence.flaws else "")

    def _figure_at(self, index: int, figure: Figure) -> str:
        # The question has named the only figure in full.
        subject = self._evidence.quantity(figure).subject if len(set(self._goal.figures)) > 1 else "the figure"
        return f"{subject} is {self._evidence.spelled(index, figure)}"

    def _named(self, indices: Sequence[int], word: str = "or") -> str:
        names = [self._evidence.name_of(index) for index in indices[:_MOST_RIVALS_NAMED]]
        hidden = len(indices) - len(names)
        return f" {word} ".join([*names, *[f"{hidden:,} more"] * bool(hidden)])
