"""Getting runs done, and dealing with those that fail."""

import pickle
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from quaysim.experiment.outcomes import Failure, Layout, Outcome, Run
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
    _layouts: dict[bytes, Layout] = field(default_factory=dict)

    def complete(self, runs: Iterable[Run]) -> None:
        """Get an outcome for each run that has none yet."""
        new = [run for run in runs if run not in self.outcomes]
        total = len(self.outcomes) + len(new)
        self.outcomes |= {run: self.stored[run] for run in new if run in self.stored}
        waiting = deque(run for run in new if run not in self.stored)
        retried: Counter[Run] = Counter()
        self.progress(Progress(len(self.outcomes), total, self._failed))
        answers: Any = self.backend.answers(waiting, self._call)
        with closing(answers):
            for run, answer in answers:
                outcome = self._outcome(run, answer)
                if outcome.error and self._wants_retry(run, outcome) and retried[run] < self.retries:
                    retried[run] += 1
                    waiting.appendleft(run)
                    continue
                self.keep(run, outcome)
                self.outcomes[run] = outcome
                self._failed += bool(outcome.error)
                self.progress(Progress(len(self.outcomes), total, self._failed))

    def _call(self, run: Run) -> tuple[Any, ...]:
        return worker.run, self.packed_points[run.point], run.replication

    def _outcome(self, run: Run, answer: worker.Readings | Outcome) -> Outcome:
        if isinstance(answer, Outcome):
            return answer._replace(command=self.command(run))
        if answer.packed_layout not in self._layouts:
            self._layouts[answer.packed_layout] = pickle.loads(answer.packed_layout)
        figures, units = self._layouts[answer.packed_layout]
        return Outcome(figures, answer.values, answer.warnings, units=units)

    def _wants_retry(self, run: Run, outcome: Outcome) -> bool:
        failure = Failure.of(self.shown_points[run.point], run, outcome)
        reaction = self.on_error(failure) if callable(self.on_error) else self.on_error
        check_option("What on_error returns", reaction, REACTIONS)
        if reaction == "abort":
            raise failed_run(failure)
        return reaction == "retry"


def failed_run(failure: Failure) -> RunError:
    """An error whose cause shows the worker's traceback."""
    error = RunError(str(failure))
    error.__cause__ = RuntimeError(f"in the worker:\n{failure.traceback}") if failure.traceback else None
    return error
