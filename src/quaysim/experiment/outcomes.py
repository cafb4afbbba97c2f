"""Runs and what became of them, as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from quaysim.report.sweep import describe_point
from quaysim.report.text.spelling import printable
from quaysim.stats.warnings import ResultWarning

Figure: TypeAlias = tuple[str, str]
"""A label and a measure, such as ("Departed", "time.p95")."""
OutcomeLayout: TypeAlias = tuple[tuple[Figure, ...], tuple[str, ...]]
"""The figures of a run, and their units."""


class Run(NamedTuple):
    point: int
    replication: int
    repeat: int = 0


class Outcome(NamedTuple):
    figures: tuple[Figure, ...] = ()
    values: Sequence[float] = ()
    """One for each figure, and NaN where it cannot be known."""
    warnings: tuple[ResultWarning, ...] = ()
    error: str = ""
    """Why the run failed, if it did."""
    traceback: str = ""
    command: str = ""
    """What repeats a failed run."""
    units: tuple[str, ...] = ()
    """One for each figure, or none at all if a store did not keep them."""


@dataclass(frozen=True)
class Failure:
    """A run that raised an error, passed its time limit or killed its worker."""

    parameters: Mapping[str, Any]
    replication: int
    error: str
    traceback: str
    command: str
    """The shell command, or else the Python expression, that repeats the run."""

    @classmethod
    def of(cls, parameters: Mapping[str, Any], run: Run, outcome: Outcome) -> "Failure":
        return cls(parameters, run.replication, outcome.error, outcome.traceback, outcome.command)

    def __str__(self) -> str:
        where = f"{describe_point(self.parameters)}, " if self.parameters else ""
        error, command = printable(self.error), printable(self.command)
        return f"The run with {where}replication {self.replication} failed: {error}\n  Repeat it with: {command}"
