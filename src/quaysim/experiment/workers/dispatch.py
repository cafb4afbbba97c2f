"""Getting runs done, and dealing with those that fail."""

import functools
import pickle
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from quaysim.experiment.outcomes import Failure, Outcome, OutcomeLayout, Run
from quaysim.experiment.workers import worker
from quaysim.experiment.workers.executors import Backend
from quaysim.kernel.checks import check_option
from quaysim.kernel.errors import RunError

Reaction: TypeAlias = Literal["include", "abort", "retry"]
REACTIONS = get_args(Reaction)


class Progress(NamedTuple):
    """How far an experiment has come. `done` counts failed runs, and those that a store held already."""

    done: int
    total: int
    failed: int


@dataclass
class Supervisor:
    backend: Backend
    packed_points: Sequence[bytes]
    shown_points: Sequence[Mapping[str, Any]]
    command: Callable[[Run], str]
    on_error: Reaction | Callable[[Failure], Reaction]
    retries: int
    progress: Callable[[Progress], object]
    stored: Mapping[Run, Outcome]
    keep: Callable[[Run, Outcome], object]
    outcomes: dict[Run, Outcome] = field(default_factory=dict)
    _failed: int = 0

    def complete(self, runs: Iterable[Run]) -> None:
        """Get an outcome for each run that has none yet."""
        new = [run for run in runs if run not in self.outcomes]
        total = len(self.outcomes) + len(new)
        self.outcomes |= {run: self.stored[run] for run in new if run in self.stored}
        waiting = deque(run for run in new if run not in self.stored)
        retried: Counter[Run] = Counter()
        self.progress(Progress(len(self.outcomes), total, self._failed))
        with closing(outcomes_of(self.backend, self.packed_points, waiting)) as outcomes:
            for run, outcome in outcomes:
                if outcome.error and not outcome.command:
                    outcome = outcome._replace(command=self.command(run))
                if outcome.error and self._wants_retry(run, outcome) and retried[run] < self.retries:
                    retried[run] += 1
                    waiting.appendleft(run)
                    continue
                self.keep(run, outcome)
                self.outcomes[run] = outcome
                self._failed += bool(outcome.error)
                self.progress(Progress(len(self.outcomes), total, self._failed))

    def _wants_retry(self, run: Run, outcome: Outcome) -> bool:
        failure = Failure.of(self.shown_points[run.point], run, outcome)
        reaction = self.on_error(failure) if callable(self.on_error) else self.on_error
        check_option("What on_error returns", reaction, REACTIONS)
        if reaction == "abort":
            raise failed_run(str(failure), failure.traceback)
        return reaction == "retry"


def outcomes_of(
    backend: Backend, packed_points: Sequence[bytes] | Mapping[int, bytes], waiting: deque[Run]
) -> Generator[tuple[Run, Outcome], None, None]:
    """Do the runs, also those that are added meanwhile, and give each as it ends."""
    with closing(backend.answers(waiting, lambda run: (worker.run, packed_points[run.point], run))) as answers:
        for run, answer in answers:
            if isinstance(answer, worker.Readings):
                figures, units = _layout(answer.packed_layout)
                answer = Outcome(figures, answer.values, answer.warnings, units=units)
            yield run, answer


@functools.lru_cache(maxsize=1024)
def _layout(packed: bytes) -> OutcomeLayout:
    """Runs with the same figures share one copy of their names."""
    layout: OutcomeLayout = pickle.loads(packed)
    return layout


def failed_run(message: str, traceback: str) -> RunError:
    """An error whose cause shows the worker's traceback."""
    error = RunError(message)
    error.__cause__ = RuntimeError(f"in the worker:\n{traceback}") if traceback else None
    return error
