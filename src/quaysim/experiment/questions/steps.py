"""`what_if`: moving each parameter a step up and down."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from quaysim.experiment.asked import Better, StepQuestion
from quaysim.experiment.contents.packing import pack
from quaysim.experiment.execution import RunOptions, executing
from quaysim.experiment.outcomes import Figure
from quaysim.experiment.plan import Plan
from quaysim.experiment.questions.asking import described, point_of, setup_of, takes_whole_numbers
from quaysim.experiment.questions.naming import named_figure
from quaysim.experiment.questions.what_if import WhatIf
from quaysim.experiment.setup import Setup
from quaysim.experiment.workers.dispatch import Progress
from quaysim.formats.output import FilePath
from quaysim.kernel.checks import check_kind, check_option, is_number, whole_number
from quaysim.kernel.errors import ModelError, UnknownNameError, suggest
from quaysim.kernel.time.units import Duration, Moment
from quaysim.report.sweep import describe_point
from quaysim.simulation.scenario import Scenario, ScenarioFunction

_USUAL_STEP = 0.1


def what_if(
    scenario: ScenarioFunction[...] | Scenario,
    of: Figure | str | None = None,
    *,
    only: Iterable[str] | None = None,
    steps: Mapping[str, float] | None = None,
    better: Better | None = None,
    replications: int = 10,
    seed: int | None = None,
    until: Moment | None = None,
    warmup: Moment | None = None,
    workers: int | None = None,
    executor: Any = None,
    store: FilePath | None = None,
    progress: Callable[[Progress], object] = lambda _: None,
    time_limit: Duration | None = None,
    inputs: FilePath | Iterable[FilePath] = (),
) -> WhatIf:
    """Find what limits a design, by moving each numeric parameter a step up and down on the same random streams.

    The arguments from `replications` on are those of `Experiment` and its `run`.

    Args:
        scenario: The design to start from, such as `terminal(gates=6)`.
        of: A label and a measure, or the name of a key figure. The default is the model's first key figure.
        only: The parameters to move, if not all that are numbers.
        steps: The size of the step for some of them. The default is a tenth, and at least 1 for a whole number.
        better: Whether a "lower" or a "higher" figure is better, where its measure or its target does not say.
    """
    if better is not None:
        check_option("better", better, ("lower", "higher"))
    whole_number("replications", replications, 2)
    setup = setup_of(scenario, seed, until, warmup)
    check_kind("steps", steps, Mapping | None, "a mapping such as {'gates': 2}")
    base = _numeric_values(setup, only, steps or {})
    whole = [name for name, value in base.items() if takes_whole_numbers(setup, name, value, (steps or {}).get(name))]
    base = {name: value if name in whole else float(value) for name, value in base.items()}
    sizes = {name: _step(name, value, name in whole, (steps or {}).get(name)) for name, value in base.items()}
    untried = {name: "A tenth of 0 is no step, so give it one." for name, size in sizes.items() if not size}
    moves = [{name: value} for name, size in sizes.items() if size for value in _either_side(base[name], size)]
    with executing(setup, workers, executor, store, progress, time_limit, inputs) as execution:
        figure = named_figure(of, described(execution, setup, base))
        failures = execution.survey(pack(*(point_of(setup, base | move) for move in moves))).failures if moves else []
        for move, failure in zip(moves, failures, strict=True):
            if failure:
                untried[describe_point(move)] = f"The model refuses it ({failure.error.partition(': ')[2]})"
        points = [base, *(base | move for move in moves if describe_point(move) not in untried)]
        if len(points) == 1:
            raise ModelError(" ".join(["No step can be taken.", *(f"{name}: {why}" for name, why in untried.items())]))
        question = StepQuestion(figure, better, base, whole, untried)
        return WhatIf(*execution.run(Plan(setup, points, replications), RunOptions(question)))


def _numeric_values(setup: Setup, only: Iterable[str] | None, steps: Mapping[str, float]) -> dict[str, Any]:
    point = point_of(setup, {})
    values = {**setup.scenario(point).parameters, **setup.parameters(point)}
    numeric = {name: value for name, value in values.items() if is_number(value) and math.isfinite(value)}
    check_kind("only", only, Iterable | None, "a list of parameters")
    chosen = list(numeric) if only is None else [only] if isinstance(only, str) else list(only)
    for name in (*chosen, *steps):
        if name not in values:
            raise UnknownNameError(f"{point.scenario} has no parameter {name!r}. {suggest(name, values)}")
        if name not in numeric:
            raise ModelError(f"{name} is {values[name]!r:.200}, which cannot be moved by a step. Start it at a number.")
    if not (moved := {name: numeric[name] for name in numeric if name in chosen or name in steps}):
        raise ModelError(f"{point.scenario} has no parameter that is a number, so there is nothing to move.")
    return {
        name: int(value) if value % 1 == 0 and not isinstance(value, float) else float(value)
        for name, value in moved.items()
    }


def _step(name: str, value: float, is_whole: bool, given: Any) -> float:
    if given is None:
        return max(1, round(_USUAL_STEP * abs(value))) if is_whole else _USUAL_STEP * abs(value)
    if is_whole:
        return whole_number(f"The step of {name}", given, 1)
    if not (is_number(given) and 0 < given < math.inf):
        raise ModelError(f"The step of {name} must be a number above 0, not {given!r}.")
    return float(given)


def _either_side(value: float, step: float) -> list[float]:
    """A step does not cross zero, as few models expect that."""
    moved = [each if isinstance(each, int) else float(f"{each:.12g}") for each in (value + step, value - step)]
    return [each for each in moved if (each >= 0) == (value >= 0) and each != value]
