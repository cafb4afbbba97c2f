"""What an experiment gives back."""

from __future__ import annotations

import functools
import re
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from quaysim.experiment.analysis import digest
from quaysim.experiment.analysis.best import Best, find_best
from quaysim.experiment.analysis.evidence import Evidence
from quaysim.experiment.analysis.frames import intervals_frame, runs_frame
from quaysim.experiment.analysis.sheets import study_sheets
from quaysim.experiment.analysis.targets import about_targets
from quaysim.experiment.analysis.warnings import of_failures, of_gaps, of_missing_runs, of_runs
from quaysim.experiment.asked import Condition, Criterion, Goal
from quaysim.experiment.measures import as_figure, main_measure
from quaysim.experiment.outcomes import Failure, Figure, Outcome, Run
from quaysim.experiment.points import Shown, baselines, usual_baseline
from quaysim.experiment.stores.manifest import Manifest
from quaysim.experiment.stores.store import write_store
from quaysim.formats.output import FilePath, as_path
from quaysim.formats.tables.exports import check_export, export_tables
from quaysim.kernel.checks import check_kind, check_option
from quaysim.kernel.errors import ModelError
from quaysim.report.sweep import Answer, describe_point
from quaysim.stats.warnings import ResultWarning, WarningCategory, warnings_as_dict

if TYPE_CHECKING:
    import plotly.graph_objects as go
    import polars as pl

_GRAVE = WarningCategory.OVERLOAD, WarningCategory.UNFINISHED, WarningCategory.TOO_SHORT
_MOST_FAILURES_SHOWN = 5
_MOST_FIGURES_SHOWN, _MOST_FIGURES_REPORTED = 5, 8


class StudyWarning(UserWarning):
    """A table comes from a study in which runs failed, are missing, or were overloaded, unfinished or too short."""


class Study:
    """The runs of an experiment. Print it for the figures that differ most, or take `summary()` for all."""

    def __init__(self, manifest: Manifest, outcomes: Mapping[Run, Outcome]) -> None:
        self._manifest = manifest
        self._evidence = Evidence(manifest, outcomes)
        self._outcomes = self._evidence.outcomes
        self.points = self._evidence.points
        """The values of what is varied, for each point."""
        self.seed = manifest.seed
        self.replications = max(point.replications for point in manifest.points)
        self.failures = tuple(
            Failure.of(self.points[run.point], run, outcome) for run, outcome in self._outcomes.items() if outcome.error
        )

    def __len__(self) -> int:
        """The number of runs, failed ones included."""
        return len(self._outcomes)

    @functools.cached_property
    def warnings(self) -> tuple[ResultWarning, ...]:
        """Reasons why some figures may mislead: failed runs, and what the runs themselves warned of."""
        return (*self._shortcomings(), *self._run_warnings, *of_gaps(self._evidence.samples, self._outcomes))

    def summary(self) -> pl.DataFrame:
        """For each point, `label` and `measure`: the `mean` over the replications, and its 95% `low` and `high`.

        Where runs were overloaded, times and queues depend on their length, so `low` and `high` are null.
        """
        self._warn()
        return self._summary()

    def compare(self, baseline: Mapping[str, Any]) -> pl.DataFrame:
        """As `summary`, for each other point minus the baseline, paired by replication.

        Where `baseline` leaves a varied parameter out, points are compared at equal values of that parameter.
        """
        self._warn()
        return self._comparison(baseline)

    def runs(self) -> pl.DataFrame:
        """The `value` of every figure in every `replication`. It is null where it is not known or the run failed."""
        self._warn()
        return self._runs()

    def best(
        self,
        minimize: Criterion | None = None,
        subject_to: Iterable[Condition] = (),
        *,
        maximize: Criterion | None = None,
    ) -> Best:
        """The point with the least of something, among those that meet the constraints, and why others fail.

        That is a parameter, a (label, measure), or a function: `lambda row: 90 * row["gates"] + row["Gate", "time"]`.
        A constraint reads ("Departed", "time.p95", "<=", 60). For a parameter, the default constraints are the targets
        of the model's key figures. With no arguments, it answers the question that the experiment was given.
        """
        goal = Goal.of(minimize, maximize, subject_to) or self._manifest.question
        if not isinstance(goal, Goal):
            raise ModelError('best() takes either minimize= or maximize=, such as minimize="gates".')
        return find_best(self._evidence, goal)

    def table(self, show: Iterable[Figure] = (), baseline: Mapping[str, Any] | None = None) -> str:
        """As text: the figures in `show`, the key figures and those that differ most, then differences from a baseline.

        It opens with the answer, if the experiment was given a question.
        """
        figures = self._telling_figures(show)
        blocks = [(self._heading(), digest.grid(self._evidence, figures))]
        if baseline is not None:
            heading = f"Difference from {describe_point(baseline)}, paired by replication"
            blocks.append((heading, digest.grid(self._evidence, figures, baselines(self._evidence.keys, baseline))))
        tables = [
            digest.as_text(heading, grid, self._notes() if place == len(blocks) else [])
            for place, (heading, grid) in enumerate(blocks, 1)
        ]
        return "\n\n".join([digest.answer_as_text(self._answer), *tables] if self._answer else tables)

    def to_dict(self, baseline: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The experiment and its summary in a form that JSON can hold."""
        compared = {} if baseline is None else {"comparison": self._comparison(baseline).to_dicts()}
        return self._manifest.about() | {
            "replications": self.replications,
            "points": self.points,
            **warnings_as_dict(self.warnings),
            "failures": [vars(failure) for failure in self.failures],
            "summary": self._summary().to_dicts(),
            **compared,
            **self._answer_as_dict(),
        }

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write every run to a new folder, from which `qs.load` gives the same study."""
        write_store(as_path(path), self._manifest, self._outcomes, overwrite)

    def export(
        self,
        path: FilePath,
        table: Literal["summary", "runs"] = "summary",
        *,
        baseline: Mapping[str, Any] | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write a table to a .csv, .parquet or .xlsx file. With a baseline, the summary is that of `compare`.

        A workbook also gets sheets of the warnings and failures, the parameters, the seed and times, and the units.
        """
        check_option("table", table, ("summary", "runs"))
        if table == "runs" and baseline is not None:
            raise ModelError('A baseline goes with the summary, not with table="runs". Leave one of them out.')
        check_export(path, overwrite)
        self._warn()
        frame = self._runs() if table == "runs" else self._summary() if baseline is None else self._comparison(baseline)
        failures = [ResultWarning(str(failure), category=WarningCategory.FAILED_RUNS) for failure in self.failures]
        name, against = (table, None) if baseline is None else ("comparison", describe_point(baseline))
        more_sheets = study_sheets(self._evidence, [*self.warnings, *failures], against)
        export_tables({name: frame, **more_sheets}, path, overwrite)

    def plot(
        self,
        label: str,
        measure: str | None = None,
        *,
        against: str | None = None,
        baseline: Mapping[str, Any] | None = None,
    ) -> go.Figure:
        """A Plotly figure of a measure, with its intervals, against a varied parameter (default: the first).

        The default measure is the part's `value`, or else its `time`. With a baseline, it shows the paired differences.
        """
        from quaysim.experiment.analysis.presentation import Presentation

        figure = as_figure("plot()", (label, measure or main_measure(self._evidence.figures, label)))
        return Presentation(self._evidence, baseline).plot(self._evidence.find(figure), against)

    def report(
        self,
        path: FilePath,
        *,
        baseline: Mapping[str, Any] | None = None,
        show: Iterable[Figure] = (),
        best: Best | None = None,
        title: str | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write the findings, charts and tables to one HTML file that works offline.

        Differences are from `baseline`, or else from the best point or the first value that is varied. The figures in
        `show` come first. The page opens with `best`, an answer of `best()`, or else with that to the
        experiment's own question.
        """
        from quaysim.experiment.analysis.presentation import Presentation
        from quaysim.report.pages.study_page import write_study_report

        check_kind("best", best, Best | None, "what study.best() returns")
        best = best or self._best
        chosen = {"best": best.point, "nearest": best.nearest} if best else {}
        marks = {self.points.index(dict(point)): word for word, point in chosen.items() if point in self.points}
        if baseline is None:
            keys = self._evidence.keys
            baseline = usual_baseline(keys) and (keys[min(marks)] if marks else usual_baseline(keys))
        presentation = Presentation(self._evidence, baseline, best.goal.constraints if best else (), marks)
        figures = self._telling_figures([*(best.goal.figures if best else ()), *show], _MOST_FIGURES_REPORTED)
        write_study_report(
            presentation.background(title, self._all_warnings()),
            best.answer if best else None,
            [] if best else list(about_targets(self._evidence)),
            presentation.sweep,
            [presentation.outcomes(figure) for figure in figures],
            presentation.busiest(),
            presentation.baseline_in_words(),
            path,
            overwrite,
        )

    def __repr__(self) -> str:
        return self.table()

    def _repr_html_(self) -> str:
        table = digest.grid(self._evidence, self._telling_figures(()))
        return digest.as_html(self._answer, self._heading(), table, self._notes())

    @functools.cached_property
    def _best(self) -> Best | None:
        # A store may hold no run yet that has the figures.
        has_figures = any(not outcome.error for outcome in self._outcomes.values())
        return self.best() if has_figures and isinstance(self._manifest.question, Goal) else None

    @property
    def _answer(self) -> Answer | None:
        return self._best.answer if self._best else None

    def _answer_as_dict(self) -> dict[str, Any]:
        return {"best": self._best.to_dict()} if self._best else {}

    @functools.cached_property
    def _run_warnings(self) -> list[ResultWarning]:
        # The intervals of a study come from its replications, and not from within its runs.
        said = of_runs(self._keys, self._outcomes)
        return [each for each in said if self.replications < 2 or each.category is not WarningCategory.NO_INTERVALS]

    @property
    def _keys(self) -> list[dict[str, Shown]]:
        """What a warning calls each point."""
        return self._evidence.named

    def _failures_shown(self) -> list[Failure]:
        """Of those at one point that differ only in their numbers, the first."""
        first: dict[tuple[str, str], Failure] = {}
        for failure in self.failures:
            first.setdefault((describe_point(failure.parameters), re.sub(r"[\d,.]+", "", failure.error)), failure)
        return list(first.values())[:_MOST_FAILURES_SHOWN]

    def _all_warnings(self) -> list[ResultWarning]:
        failures = [
            ResultWarning(str(failure).partition("\n")[0], category=WarningCategory.FAILED_RUNS)
            for failure in self._failures_shown()
        ]
        return [*self.warnings, *failures]

    def _summary(self) -> pl.DataFrame:
        return intervals_frame(self.points, {index: self._evidence.as_told(index) for index in range(len(self.points))})

    def _comparison(self, baseline: Mapping[str, Any]) -> pl.DataFrame:
        pairs = baselines(self._evidence.keys, baseline)
        return intervals_frame(self.points, {index: self._evidence.as_told(index, to) for index, to in pairs.items()})

    def _runs(self) -> pl.DataFrame:
        return runs_frame(self.points, self._evidence.samples, self._manifest.repeats > 1)

    def _shortcomings(self) -> list[ResultWarning]:
        return [
            *of_failures(self._keys, self._outcomes),
            *of_missing_runs(self._evidence.planned_runs, len(self)),
            *self._manifest.notes,
        ]

    def _warn(self) -> None:
        """A frame has no place for warnings, so the grave ones become Python's."""
        flaws = [warning for warning in self._run_warnings if warning.category in _GRAVE]
        if grave := [*self._shortcomings(), *flaws]:
            warnings.warn("\n".join([*grave, *map(str, self.failures[:1])]), StudyWarning, stacklevel=3)

    def _telling_figures(self, show: Iterable[Figure], most: int = _MOST_FIGURES_SHOWN) -> list[Figure]:
        evidence = self._evidence
        wanted = [*(evidence.find(as_figure("show", figure)) for figure in show), *self._manifest.show]
        return digest.telling_figures(evidence.samples, list(dict.fromkeys([*wanted, *evidence.key_figures])), most)

    def _heading(self) -> str:
        manifest = self._manifest
        fixed = f"({describe_point(manifest.fixed)})" if manifest.fixed else ""
        warmup = manifest.own_warmup if manifest.warmup is None else manifest.warmup
        times = {"until": manifest.until, "warm-up": warmup, "seed": manifest.seed}
        settings = ", ".join(f"{name} {value}" for name, value in times.items() if value is not None)
        has_intervals = self._evidence.most_replications > 1
        intervals = "Means ± 95% intervals." if has_intervals else "Intervals need at least 2."
        return f"{', '.join(manifest.scenarios)}{fixed}: {settings}, {self._evidence.extent()}. {intervals}"

    def _notes(self) -> list[str]:
        shown = self._failures_shown()
        hidden = len(self.failures) - len(shown)
        return [
            *([] if self._answer else filter(None, [" ".join(about_targets(self._evidence))])),
            *(f"Warning: {warning}" for warning in self.warnings),
            *map(str, shown),
            *[f"{hidden:,} more runs failed. `study.failures` and --json list them all."] * (hidden > 0),
        ]
