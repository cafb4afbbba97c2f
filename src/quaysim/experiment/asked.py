"""The question that an experiment is run for, as plain data. A store keeps it, so the answer can be given again."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from quaysim.experiment.measures import as_figure
from quaysim.experiment.outcomes import Figure
from quaysim.kernel.checks import check_function, check_kind, check_option, is_number
from quaysim.kernel.errors import ModelError
from quaysim.stats.figures import is_a_share
from quaysim.stats.key_figures import KeyFigure

RELATIONS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt}
Better: TypeAlias = Literal["lower", "higher"]
Criterion: TypeAlias = str | Figure | Callable[[Mapping[Any, Any]], float]
Condition: TypeAlias = tuple[str, str, str, float]
"""A label, a measure, a relation and a limit, such as ("Departed", "time.p95", "<=", 60)."""


class Constraint(NamedTuple):
    label: str
    measure: str
    relation: str
    limit: float

    @classmethod
    def of(cls, name: str, given: Any) -> "Constraint":
        match given:
            case (str(label), str(measure), str(relation), limit) if is_number(limit) and math.isfinite(limit):
                check_option("A target's relation", relation, RELATIONS)
                if is_a_share(measure) and limit > 1:
                    raise ModelError(
                        f"The {measure} of {label!r} is a share from 0 to 1. For {limit:g}%, write {limit / 100:g}."
                    )
                return cls(label, measure, relation, float(limit))
        raise ModelError(f'{name} takes a target such as ("Departed", "time.p95", "<=", 60), not {given!r}.')

    @property
    def figure(self) -> Figure:
        return self.label, self.measure

    @property
    def is_upper(self) -> bool:
        return self.relation.startswith("<")

    def is_met_by(self, value: float) -> bool:
        return bool(RELATIONS[self.relation](value, self.limit))


def declared_targets(key: KeyFigure) -> list[Constraint]:
    """A key figure's target, in the unit that runs are measured in."""
    ends = {">=": key.at_least, "<=": key.at_most}
    return [
        Constraint(key.label, key.measure, relation, end / key.scale)
        for relation, end in ends.items()
        if end is not None
    ]


@dataclass(frozen=True)
class Goal:
    """Which point has the least or the most of something, among those that meet the constraints?"""

    objective: Criterion
    is_least: bool
    constraints: tuple[Constraint, ...]

    @classmethod
    def of(cls, minimize: Any, maximize: Any, subject_to: Iterable[Any]) -> "Goal | None":
        check_kind("subject_to", subject_to, Iterable, "a list of targets")
        constraints = tuple(Constraint.of("Each of subject_to", each) for each in subject_to)
        if minimize is None and maximize is None and not constraints:
            return None
        if (minimize is None) == (maximize is None):
            raise ModelError('To name the best point, give either minimize= or maximize=, such as minimize="gates".')
        name, objective = ("minimize", minimize) if maximize is None else ("maximize", maximize)
        if callable(objective):
            check_function(name, objective, arguments=1)
        elif not isinstance(objective, str):
            objective = as_figure(name, objective)
        return cls(objective, maximize is None, constraints)

    @property
    def figures(self) -> list[Figure]:
        own = [self.objective] if isinstance(self.objective, tuple) else []
        return [*own, *(each.figure for each in self.constraints)]


@dataclass(frozen=True)
class StepQuestion:
    """What does a step in each parameter do to a figure?"""

    figure: Figure
    better: Better | None
    base: dict[str, float]
    whole: list[str]
    """The parameters that are whole numbers."""
    untried: dict[str, str]
    """For each step that was not taken, why."""

    @property
    def figures(self) -> list[Figure]:
        return [self.figure]


@dataclass(frozen=True)
class LimitQuestion:
    """At what value of a parameter is a target just met?"""

    parameter: str
    between: tuple[float, float]
    is_whole: bool
    target: Constraint

    @property
    def figures(self) -> list[Figure]:
        return [self.target.figure]


Question: TypeAlias = Goal | StepQuestion | LimitQuestion
_KINDS = {Goal: "best", StepQuestion: "what_if", LimitQuestion: "limit"}


def question_as_dict(question: Question) -> dict[str, Any]:
    return {"kind": _KINDS[type(question)], **asdict(question)}


def read_question(plain: object) -> Question | None:
    """The reverse of `question_as_dict`. Anything else raises `ValueError`."""
    match plain:
        case None:
            return None
        case {"kind": "best", "objective": objective, "is_least": bool(is_least), "constraints": constraints}:
            return Goal.of(objective if is_least else None, None if is_least else objective, constraints)
        case {
            "kind": "what_if",
            "figure": figure,
            "better": "lower" | "higher" | None as better,
            "base": dict(base),
            "whole": list(whole),
            "untried": dict(untried),
        } if all(map(is_number, base.values())):
            return StepQuestion(as_figure("figure", figure), better, base, whole, untried)
        case {
            "kind": "limit",
            "parameter": str(parameter),
            "between": [int() | float() as least, int() | float() as most],
            "is_whole": bool(is_whole),
            "target": target,
        }:
            return LimitQuestion(parameter, (least, most), is_whole, Constraint.of("target", target))
    raise ValueError("its question cannot be read")
