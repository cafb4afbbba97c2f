"""Which runs an experiment consists of, and in what order."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from quaysim.experiment.commands import repeat_command
from quaysim.experiment.contents.fingerprint import fingerprint
from quaysim.experiment.outcomes import Outcome, Run
from quaysim.experiment.points import Shown, Vary, check_run_count, expand, first_occurrences, show_points, shown
from quaysim.experiment.setup import DesignPoint, Setup
from quaysim.kernel.checks import check_kind, check_option, whole_number
from quaysim.kernel.errors import ModelError
from quaysim.report.sweep import DESIGN, describe_point

ORDER = ("replication", "scenario", "configuration", "point", "repeat")


class Plan:
    def __init__(
        self,
        setup: Setup,
        vary: "Vary | None",
        replications: int,
        repeats: int = 1,
        order: Sequence[str] = ORDER,
        designs: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        varied = expand(vary)
        names_varied = {name for point in varied for name in point}
        common, own = _common_and_own(designs, names_varied | setup.fixed.keys())
        self.setup = setup = replace(setup, fixed=common | dict(setup.fixed))
        check_run_count(len(own) * len(varied))
        self._varied = [(values | point, design) for design, values in own.items() for point in varied]
        self.set_by_design = list(dict.fromkeys(name for values in own.values() for name in values))
        """The parameters in which the designs differ."""
        self.replications = whole_number("replications", replications, 1)
        self.repeats = whole_number("repeats", repeats, 1)
        names: list[str | None] = [*setup.configurations] or [None]
        check_run_count(len(setup.scenarios) * len(names) * len(self._varied) * self.replications * self.repeats)
        self.points = [
            DesignPoint(scenario, configuration, *rest)
            for scenario, configuration, rest in itertools.product(setup.scenarios, names, self._varied)
        ]
        self.shown_points = show_points(_columns(setup, self.points))
        self._first = first_occurrences(self.shown_points)
        self.distinct = sorted(set(self._first))
        """The indices of the points that are run. One that repeats another would have the same runs."""
        if isinstance(vary, Mapping) and len(self.distinct) < len(self.points):
            twice = next(self.shown_points[first] for index, first in enumerate(self._first) if first != index)
            raise ModelError(
                f"vary has {describe_point(twice)} more than once. To run a point more often, raise replications."
            )
        self._order = _checked_order(order)

    def defaults(self) -> dict[str, Shown]:
        """The parameters that are neither varied nor fixed, and have the same value at every point."""
        setup = self.setup
        first, *others = (setup.scenario(point).parameters for point in self.points)
        return {
            name: shown(value)
            for name, value in first.items()
            if name not in (*setup.fixed, *self.shown_points[0])
            and all(name in each and each[name] is value for each in others)
        }

    def runs(self, replications: range) -> list[Run]:
        configurations, varied = max(len(self.setup.configurations), 1), len(self._varied)
        sizes = (len(self.setup.scenarios), configurations, varied, self.repeats)
        axes = dict(zip(ORDER, (replications, *map(range, sizes)), strict=True))
        places = [self._order.index(name) for name in ORDER]
        runs = []
        for indices in itertools.product(*(axes[name] for name in self._order)):
            replication, scenario, configuration, point, repeat = (indices[place] for place in places)
            runs.append(Run((scenario * configurations + configuration) * varied + point, replication, repeat))
        return [run for run in runs if self._first[run.point] == run.point]

    def at_every_point(self, outcomes: Mapping[Run, Outcome]) -> dict[Run, Outcome]:
        """The outcomes, also for the points that repeat others."""
        indices: dict[int, list[int]] = {}
        for index, first in enumerate(self._first):
            indices.setdefault(first, []).append(index)
        return {Run(index, *run[1:]): outcome for run, outcome in outcomes.items() for index in indices[run.point]}

    def hash_of(self, point: DesignPoint) -> str:
        return fingerprint([sorted(point.varied.items()), self.setup.configurations.get(point.configuration or "")])

    def command(self, run: Run) -> str:
        return repeat_command(self.setup, self.points[run.point], run)


def _common_and_own(
    designs: Mapping[str, Mapping[str, Any]] | None, overruled: set[str]
) -> tuple[dict[str, Any], dict[str | None, dict[str, Any]]]:
    """The values that all designs share, and the others for each design."""
    if designs is None:
        return {}, {None: {}}
    example = "a mapping such as {'Today': {'gates': 6}, 'Larger': {'gates': 8}}"
    check_kind("designs", designs, Mapping, example)
    if not (designs and all(isinstance(name, str) and isinstance(each, Mapping) for name, each in designs.items())):
        raise ModelError(f"designs must be {example}, not {designs!r:.200}.")
    first, *others = designs.values()
    common = {
        name: value
        for name, value in first.items()
        if name not in overruled
        and all(name in each and fingerprint(each[name]) == fingerprint(value) for each in others)
    }
    return common, {
        design: {name: value for name, value in values.items() if name not in overruled and name not in common}
        for design, values in designs.items()
    }


def _columns(setup: Setup, points: Sequence[DesignPoint]) -> list[dict[str, Any]]:
    """What tells each point from the others. A parameter that a point leaves out has its default."""
    names = dict.fromkeys(name for point in points for name in point.varied)
    for configuration in setup.configurations.values():
        if both := names.keys() & configuration.parameters.keys():
            raise ModelError(f"{min(both)!r} is varied, and set by configuration {configuration.name!r}. Choose one.")
    if both := setup.fixed.keys() & set.intersection(*(set(point.varied) for point in points)):
        raise ModelError(f"{min(both)!r} is both fixed and varied. Leave one of them out.")
    rows = []
    for point in points:
        parameters = {**setup.scenario(point).parameters, **setup.parameters(point)}
        row: dict[str, Any] = {"scenario": point.scenario} if len(setup.scenarios) > 1 else {}
        row |= {"configuration": point.configuration} if point.configuration else {}
        row |= {} if point.design is None else {DESIGN: point.design}
        rows.append(row | {f"parameter_{name}" if name in row else name: parameters.get(name) for name in names})
    return rows


def _checked_order(order: Sequence[str]) -> list[str]:
    given = [order] if isinstance(order, str) else list(order)
    for name in given:
        check_option("A name in order", name, ORDER)
    return list(dict.fromkeys([*given, *ORDER]))
