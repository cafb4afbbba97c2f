"""A scenario as a plain function of its parameters, for an optimiser to call."""

import math
import statistics
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any, Self

import numpy as np

from quaysim.experiment.analysis.study import StudyWarning
from quaysim.experiment.analysis.warnings import FLAWS
from quaysim.experiment.contents.packing import pack, pack_plain
from quaysim.experiment.measures import as_figure, read_measure
from quaysim.experiment.outcomes import Figure, Outcome
from quaysim.experiment.setup import DesignPoint, Setup, name_scenarios
from quaysim.experiment.workers import worker
from quaysim.experiment.workers.dispatch import failed_run
from quaysim.experiment.workers.executors import this_machine, worker_count
from quaysim.kernel.checks import check_function, check_kind, is_number, whole_number
from quaysim.kernel.compilation import warn_if_uncompiled
from quaysim.kernel.errors import ModelError
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.time.units import Moment
from quaysim.report.sweep import describe_point
from quaysim.simulation.result import Result
from quaysim.simulation.scenario import Scenario, ScenarioFunction
from quaysim.simulation.simulator import Simulator

_PLAIN = (bool, int, float, str, type(None), np.float64, np.int64)


class Evaluator:
    """Called with values for a scenario's parameters, it gives the mean of one figure over the replications.

    Replication k has the same streams in every call, so the same values always give the same number. The workers stay
    between calls, until `close` or the end of a `with` block.

    Args:
        scenario: A scenario function, or a scenario whose values serve as the defaults.
        of: A label and a measure, such as ("Departed", "time"), or a function of a run's result that gives a number.
        replications: The number of independent runs in each call.
        seed: The seed of all random streams.
        until: When each run ends, if not at the scenario's own `until`.
        warmup: The time to leave out at the start of each run, or "auto".
        workers: The number of processes. The default is one for each CPU.
    """

    def __init__(
        self,
        scenario: ScenarioFunction[...] | Scenario,
        of: Figure | Callable[[Result], float | None],
        *,
        replications: int = 10,
        seed: int | None = None,
        until: Moment | None = None,
        warmup: Moment | None = None,
        workers: int | None = None,
    ) -> None:
        check_kind("What an evaluator runs", scenario, ScenarioFunction | Scenario, "a function with @qs.scenario")
        if callable(of):
            check_function("of", of, arguments=1)
        objective = of if callable(of) else partial(read_measure, as_figure("of", of))
        scenarios, seed = name_scenarios(scenario), RandomModel(seed).seed
        self._setup = Setup(scenarios, {}, {}, seed, until, warmup, partial(_objective_of, objective))
        replications = whole_number("replications", replications, 1)
        workers = min(worker_count(workers), replications)
        # A message for each run would cost as much as a small run does.
        self._shares = [range(first, replications, workers) for first in range(workers)]
        warn_if_uncompiled()
        stack = ExitStack()
        self._backend = stack.enter_context(this_machine(pack(self._setup)[0], None, workers))
        self._finish = weakref.finalize(self, stack.close)

    def __call__(self, **parameters: Any) -> float:
        """The mean over the replications. It is NaN if any of them lacks the figure."""
        if not self._finish.alive:
            raise ModelError("This evaluator has been closed. Make a new one.")
        point = DesignPoint(next(iter(self._setup.scenarios)), None, parameters)
        self._setup.scenario(point)
        is_plain = all(type(value) in _PLAIN for value in parameters.values())
        packed = pack_plain(point) if is_plain else pack(point)[0]
        answers = dict(self._backend.answers(deque(self._shares), lambda share: (worker.evaluate, packed, share)))
        outcomes: dict[int, Outcome] = {}
        for share, answer in answers.items():
            if isinstance(answer, Outcome):
                raise failed_run(f"A run with {_described(parameters)} failed: {answer.error}", answer.traceback)
            outcomes |= zip(share, answer, strict=True)
        if flaws := [each for k in sorted(outcomes) for each in outcomes[k].warnings if each.category in FLAWS]:
            warnings.warn(f"With {_described(parameters)}: {flaws[0]}", StudyWarning, stacklevel=2)
        values = [outcome.values[0] for outcome in outcomes.values()]
        # An exact sum does not depend on which worker answered first.
        return statistics.fmean(values) if all(map(math.isfinite, values)) else sum(values)

    def close(self) -> None:
        """End the workers."""
        self._finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _objective_of(objective: Callable[[Result], Any], _: Simulator, result: Result) -> Mapping[str, float | None]:
    value = objective(result)
    if not (value is None or is_number(value)):
        raise ModelError(f"The function in of= must return a number, not {value!r:.200}.")
    return {"objective": value}


def _described(parameters: Mapping[str, Any]) -> str:
    return describe_point(parameters) or "the default values"
