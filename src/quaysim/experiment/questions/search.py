"""`find_limit`: narrowing down the value of a parameter at which a target is just met."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from quaysim.experiment.asked import Condition, LimitQuestion
from quaysim.experiment.execution import RunOptions, executing
from quaysim.experiment.outcomes import Outcome, Run
from quaysim.experiment.plan import Plan
from quaysim.experiment.questions.asking import described, setup_of, takes_whole_numbers
from quaysim.experiment.questions.limit import Limit
from quaysim.experiment.questions.naming import named_target
from quaysim.experiment.workers.dispatch import Progress
from quaysim.formats.output import FilePath
from quaysim.kernel.checks import check_kind, is_number, whole_number
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.units import Duration, Moment
from quaysim.simulation.scenario import Scenario, ScenarioFunction

_FIRST_GAPS = 4
_FINEST = 1e-3
"""No gap is halved below this share of the values at its ends."""
_GAPS_IN_THE_INTERVAL = 6
"""Nor below such a part of the interval, as the noise would swamp the gain."""
_MOST_ROUNDS = 24


def find_limit(
    scenario: ScenarioFunction[...] | Scenario,
    parameter: str,
    between: tuple[float, float],
    where: Condition | tuple[str, str, float] | str | None = None,
    *,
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
) -> Limit:
    """Find the value of a parameter at which a target is just met: the most traffic that fits, or the fewest gates.

    The arguments from `replications` on are those of `Experiment` and its `run`.

    Args:
        scenario: The design, such as `terminal(gates=6)`.
        parameter: The one to search along.
        between: The least and the greatest value to try.
        where: The target, as in ("Departed", "time.p95", "<=", 60), or ("Turn time", "<=", 45) for a key figure. A key
            figure's name alone stands for its own target. The default is the first target that the model declares.
    """
    whole_number("replications", replications, 2)
    check_kind("parameter", parameter, str, "the name of one")
    setup = setup_of(scenario, seed, until, warmup)
    least, most = _checked_range(between)
    if is_whole := takes_whole_numbers(setup, parameter, least, most):
        if least % 1 or most % 1:
            raise ModelError(
                f"{parameter} is a whole number, so the range must be of whole numbers too, not {between}."
            )
        least, most = int(least), int(most)
    step = (most - least) / _FIRST_GAPS
    values = [least, *(_round_value(least + step * place, step, is_whole) for place in range(1, _FIRST_GAPS)), most]
    outcomes: dict[Run, Outcome] = {}
    limit = None

    def all_rounds(now: Progress) -> None:
        failed = len(limit.failures) if limit else 0
        progress(Progress(len(outcomes) + now.done, len(outcomes) + now.total, failed + now.failed))

    with executing(setup, workers, executor, store, all_rounds, time_limit, inputs) as execution:
        target = named_target(where, described(execution, setup, {parameter: least}))
        options = RunOptions(LimitQuestion(parameter, (least, most), is_whole, target))
        for _ in range(_MOST_ROUNDS):
            tried = [value if is_whole else float(value) for value in dict.fromkeys(values)]
            manifest, new = execution.run(Plan(setup, {parameter: tried}, replications), options)
            if limit is not None:
                manifest = limit._manifest.extended_by(manifest)
            outcomes |= {
                run._replace(point=len(manifest.points) - len(tried) + run.point): each for run, each in new.items()
            }
            limit = Limit(manifest, outcomes)
            if not (values := _next_values(limit, is_whole, most - least)):
                break
    assert limit is not None
    return limit


def _checked_range(between: Any) -> tuple[float, float]:
    match between:
        case (least, most) if is_number(least) and is_number(most) and -math.inf < least < most < math.inf:
            return tuple(each if isinstance(each, int) else float(each) for each in (least, most))  # type: ignore[return-value]
    raise ModelError(f"between takes two numbers, the smaller first, such as (30, 60), not {between!r:.200}.")


def _next_values(limit: Limit, is_whole: bool, span: float) -> list[float]:
    """The middle of each gap that is still worth halving."""
    gaps = limit._open_gaps()
    noise = (gaps[-1][1] - gaps[0][0]) / _GAPS_IN_THE_INTERVAL if gaps else 0
    values = []
    for start, end in gaps:
        finest = max(noise, _FINEST * max(abs(start), abs(end), _FINEST * span))
        if is_whole:
            finest = 1 if limit.value in (start, end) else max(noise, 1)
        if end - start > finest:
            values.append(_round_value((start + end) / 2, (end - start) / 2, is_whole))
    return values


def _round_value(value: float, gap: float, is_whole: bool) -> float:
    """With no more digits than it takes to stay well clear of its neighbours."""
    return round(value) if is_whole else round(value, -math.floor(math.log10(gap / 2)))
