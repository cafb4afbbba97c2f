"""The best point of a study, and whether the runs are enough to tell."""

import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from quaysim.experiment.analysis.measures import as_figure
from quaysim.experiment.analysis.samples import Sample
from quaysim.experiment.outcomes import Figure
from quaysim.experiment.points import Shown
from quaysim.kernel.checks import check_option, is_number
from quaysim.kernel.errors import ModelError, UnknownNameError, suggest
from quaysim.report.sweep import describe_point

_RELATIONS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt}
_MOST_RIVALS_NAMED = 4


@dataclass(frozen=True, repr=False)
class Best:
    """The answer of `Study.best`. `best["gates"]` is short for `best.point["gates"]`."""

    point: Mapping[str, Any] | None
    """The best of the points whose means meet the constraints, or None if there is none."""
    is_clear: bool
    """Whether the 95% intervals bear the answer out, and nothing is wrong with the point's runs."""
    rivals: tuple[Mapping[str, Any], ...]
    """The points that may be as good or better, for all that the runs show."""
    message: str

    def __getitem__(self, name: str) -> Any:
        if self.point is None or name not in self.point:
            raise UnknownNameError(f"The best point has no {name!r}. {self.message}")
        return self.point[name]

    def __repr__(self) -> str:
        return self.message


class Constraint(NamedTuple):
    figure: Figure
    relation: str
    limit: float

    @classmethod
    def of(cls, given: Any) -> "Constraint":
        match given:
            case (label, measure, str(relation), limit) if is_number(limit):
                check_option("A constraint's relation", relation, _RELATIONS)
                return cls(as_figure("subject_to", (label, measure)), relation, limit)
        raise ModelError(f'subject_to takes a list such as [("Departed", "time.p95", "<=", 60)], not {given!r}.')

    def verdicts(self, sample: Sample) -> list[bool | None]:
        """Whether the mean, the low end and the high end meet it. None for what is not known."""
        meets = _RELATIONS[self.relation]
        return [None if math.isnan(value) else meets(value, self.limit) for value in sample.interval(self.figure)]


def check_objective(points: Sequence[Mapping[str, Shown]], name: str) -> None:
    if name not in points[0]:
        raise UnknownNameError(
            f"{name!r} is not varied. {suggest(name, points[0])} For a measure, give its label too, such as"
            ' ("Departed", "time").'
        )
    if not all(is_number(point[name]) or point[name] in (None, "inf") for point in points):
        raise ModelError(f"The values of {name!r} are not numbers, so none is the least. Choose by a measure instead.")


def find_best(
    points: Sequence[Mapping[str, Shown]],
    samples: Sequence[Sample],
    objective: str | Figure,
    sign: int,
    constraints: Sequence[Constraint],
    flaws: Mapping[int, str],
) -> Best:
    """The point with the least `sign` times the objective. `flaws` says what is wrong with some points' runs."""
    indices = range(len(points))
    scores = [sign * _objective(points[index], samples[index], objective) for index in indices]
    verdicts = [[constraint.verdicts(sample) for constraint in constraints] for sample in samples]
    has_runs = [not all(map(math.isnan, sample.intervals[0])) for sample in samples]
    feasible = [i for i in indices if has_runs[i] and not math.isnan(scores[i]) and all(v[0] for v in verdicts[i])]
    possible = [i for i in indices if [False] * 3 not in verdicts[i]]
    if not feasible:
        rivals = tuple(points[index] for index in possible)
        doubt = f" The runs cannot rule out {_named(rivals)}. Add replications." if rivals else ""
        return Best(None, not rivals, rivals, f"No point meets the constraints.{doubt}")
    winner = min(feasible, key=scores.__getitem__)

    def is_surely_worse(index: int) -> bool:
        if isinstance(objective, str):
            return scores[index] > scores[winner]
        difference = samples[index].minus(samples[winner]).interval(objective)
        return sign * difference.low > 0 and sign * difference.high > 0

    rivals = tuple(
        points[index] for index in possible if points[index] != points[winner] and not is_surely_worse(index)
    )
    caveats = []
    if rivals:
        caveats.append(f"The runs cannot tell it apart from {_named(rivals)}.")
    if not all(map(all, verdicts[winner])):
        caveats.append("It meets the constraints on average, but the runs are too few to be sure.")
    if winner in flaws:
        caveats.append(f"Some of its runs {flaws[winner]}.")
        if sound := [index for index in feasible if index not in flaws]:
            caveats.append(
                f"The best with no such runs is {describe_point(points[min(sound, key=scores.__getitem__)])}."
            )
    return Best(points[winner], not caveats, rivals, " ".join([f"Best: {describe_point(points[winner])}.", *caveats]))


def _objective(point: Mapping[str, Shown], sample: Sample, objective: str | Figure) -> float:
    if not isinstance(objective, str):
        return sample.interval(objective).mean
    # As a number of servers or places, None means no limit.
    return math.inf if (value := point[objective]) is None else float(value)


def _named(points: Sequence[Mapping[str, Any]]) -> str:
    hidden = len(points) - _MOST_RIVALS_NAMED
    return " or ".join(map(describe_point, points[:_MOST_RIVALS_NAMED])) + (f" or {hidden} more" if hidden > 0 else "")
