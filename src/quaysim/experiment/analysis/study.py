"""What an experiment gives back."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from quaysim.experiment.analysis import digest
from quaysim.experiment.analysis.best import Best, Constraint, check_objective, find_best
from quaysim.experiment.analysis.frames import intervals_frame, runs_frame
from quaysim.experiment.analysis.measures import as_figure, find_figure, main_measure
from quaysim.experiment.analysis.samples import Sample, samples_of
from quaysim.experiment.analysis.warnings import flaws_by_point, of_failures, of_gaps, of_missing_runs, of_runs
from quaysim.experiment.outcomes import Failure, Figure, Outcome, Run
from quaysim.experiment.points import baselines, usual_baseline
from quaysim.experiment.stores.manifest import Manifest
from quaysim.experiment.stores.store import read_store, write_store
from quaysim.formats.output import FilePath, as_path
from quaysim.formats.tables.exports import check_export, export_tables
from quaysim.kernel.checks import check_option
from quaysim.kernel.errors import ModelError
from quaysim.report.sweep import describe_point
from quaysim.stats.warnings import ResultWarning, WarningCategory, warnings_as_dict

if TYPE_CHECKING:
    import plotly.graph_objects as go
    import polars as pl

    from quaysim.experiment.analysis.presentation import Presentation

_GRAVE = WarningCategory.OVERLOAD, WarningCategory.UNFINISHED, WarningCategory.TOO_SHORT
_MOST_FAILURES_SHOWN = 5
_MOST_FIGURES_SHOWN, _MOST_FIGURES_REPORTED = 5, 8


class StudyWarning(UserWarning):
    """A table comes from a study in which runs failed, are missing, or were overloaded, unfinished or too short."""


class Study:
    """The runs of an experiment. Print it for the figures that differ most, or take `summary()` for all."""

    def __init__(self, manifest: Manifest, outcomes: Mapping[Run, Outcome]) -> None:
        self._manifest = manifest
        self._outcomes = dict(sorted(outcomes.items()))
        self.points = [point.values for point in manifest.points]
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
        return (*self._shortcomings(), *self._run_warnings, *of_gaps(self._samples, self._outcomes))

    def summary(self) -> pl.DataFrame:
        """For each point, `label` and `measure`: the `mean` over the replications, and its 95% `low` and `high`."""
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
        minimize: str | Figure | None = None,
        subject_to: Iterable[tuple[str, str, str, float]] = (),
        *,
        maximize: str | Figure | None = None,
    ) -> Best:
        """The point with the least of a parameter, or of a (label, measure), among those that meet the constraints.

        A constraint reads ("Departed", "time.p95", "<=", 60). The answer says if the runs leave it in doubt.
        """
        if (minimize is None) == (maximize is None):
            raise ModelError('best() takes either minimize= or maximize=, such as minimize="gates".')
        objective = maximize if minimize is None else minimize
        if isinstance(objective, str):
            check_objective(self.points, objective)
        else:
            objective = self._find(as_figure("best()", objective))
        constraints = [each._replace(figure=self._find(each.figure)) for each in map(Constraint.of, subject_to)]
        flaws = flaws_by_point(self._outcomes)
        return find_best(self.points, self._samples, objective, -1 if minimize is None else 1, constraints, flaws)

    def table(self, show: Iterable[Figure] = (), baseline: Mapping[str, Any] | None = None) -> str:
        """As text: the figures in `show` and those that differ most, then their differences from a baseline."""
        figures = self._telling_figures(show)
        blocks = [(self._heading(), dict(enumerate(self._samples)))]
        if baseline is not None:
            heading = f"Difference from {describe_point(baseline)}, paired by replication"
            blocks.append((heading, self._differences(baseline)))
        return "\n\n".join(
            digest.as_text(heading, self._grid(samples, figures), self._notes() if place == len(blocks) else [])
            for place, (heading, samples) in enumerate(blocks, 1)
        )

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

        A workbook also gets a sheet of the warnings and failures.
        """
        import polars as pl

        check_option("table", table, ("summary", "runs"))
        if table == "runs" and baseline is not None:
            raise ModelError('A baseline goes with the summary, not with table="runs". Leave one of them out.')
        check_export(path, overwrite)
        self._warn()
        frame = self._runs() if table == "runs" else self._summary() if baseline is None else self._comparison(baseline)
        notes = [*self.warnings, *map(str, self.failures)]
        name = table if baseline is None else "comparison"
        more_sheets = {"warnings": pl.DataFrame({"warning": notes})} if notes else {}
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
        figure = self._find(as_figure("plot()", (label, measure or main_measure(self._figures, label))))
        return self._presentation(baseline).plot(figure, against)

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

        Differences are from `baseline`, or else from the first value that is varied. The figures in `show` come first,
        and the findings open with `best`, an answer of `best()`.
        """
        figures = self._telling_figures(show, _MOST_FIGURES_REPORTED)
        presentation = self._presentation(usual_baseline(self.points) if baseline is None else baseline)
        failures = [
            ResultWarning(str(failure).partition("\n")[0], category=WarningCategory.FAILED_RUNS)
            for failure in self.failures[:_MOST_FAILURES_SHOWN]
        ]
        presentation.report(path, figures, best, [*self.warnings, *failures], title, overwrite)

    def __repr__(self) -> str:
        return self.table()

    def _repr_html_(self) -> str:
        table = self._grid(dict(enumerate(self._samples)), self._telling_figures(()))
        return digest.as_html(self._heading(), table, self._notes())

    @functools.cached_property
    def _samples(self) -> list[Sample]:
        return samples_of(self._outcomes, len(self.points))

    @functools.cached_property
    def _run_warnings(self) -> list[ResultWarning]:
        # The intervals of a study come from its replications, and not from within its runs.
        said = of_runs(self.points, self._outcomes)
        return [each for each in said if self.replications < 2 or each.category is not WarningCategory.NO_INTERVALS]

    @functools.cached_property
    def _figures(self) -> list[Figure]:
        return list(dict.fromkeys(figure for sample in self._samples for figure in sample.figures))

    def _presentation(self, baseline: Mapping[str, Any] | None) -> Presentation:
        from quaysim.experiment.analysis.presentation import Presentation

        return Presentation(self._manifest, self._outcomes, self._samples, baseline)

    def _find(self, figure: Figure) -> Figure:
        return find_figure(self._figures, figure)

    def _summary(self) -> pl.DataFrame:
        return intervals_frame(self.points, dict(enumerate(self._samples)))

    def _comparison(self, baseline: Mapping[str, Any]) -> pl.DataFrame:
        return intervals_frame(self.points, self._differences(baseline))

    def _runs(self) -> pl.DataFrame:
        return runs_frame(self.points, self._samples, self._manifest.repeats > 1)

    def _differences(self, baseline: Mapping[str, Any]) -> dict[int, Sample]:
        pairs = baselines(self.points, baseline)
        return {index: self._samples[index].minus(self._samples[partner]) for index, partner in pairs.items()}

    def _shortcomings(self) -> list[ResultWarning]:
        planned = self._manifest.repeats * sum(point.replications for point in self._manifest.points)
        return [
            *of_failures(self.points, self._outcomes),
            *of_missing_runs(planned, len(self)),
            *self._manifest.notes,
        ]

    def _warn(self) -> None:
        """A frame has no place for warnings, so the grave ones become Python's."""
        flaws = [warning for warning in self._run_warnings if warning.category in _GRAVE]
        if grave := [*self._shortcomings(), *flaws]:
            warnings.warn("\n".join([*grave, *map(str, self.failures[:1])]), StudyWarning, stacklevel=3)

    def _telling_figures(self, show: Iterable[Figure], most: int = _MOST_FIGURES_SHOWN) -> list[Figure]:
        wanted = [self._find(as_figure("show", figure)) for figure in show]
        return digest.telling_figures(self._samples, list(dict.fromkeys([*wanted, *self._manifest.show])), most)

    def _grid(self, samples: Mapping[int, Sample], figures: list[Figure]) -> digest.PointGrid:
        return digest.grid(self.points, samples, figures, self._manifest.time_unit)

    def _heading(self) -> str:
        manifest = self._manifest
        fixed = f"({describe_point(manifest.fixed)})" if manifest.fixed else ""
        warmup = manifest.own_warmup if manifest.warmup is None else manifest.warmup
        times = {"until": manifest.until, "warm-up": warmup, "seed": manifest.seed}
        settings = ", ".join(f"{name} {value}" for name, value in times.items() if value is not None)
        count = f"{self.replications:,} replication{'s' * (self.replications > 1)}"
        intervals = ". Means ± 95% intervals." if self.replications > 1 else ". Intervals need at least 2."
        return f"{', '.join(manifest.scenarios)}{fixed}: {settings}, {count}{intervals}"

    def _notes(self) -> list[str]:
        hidden = len(self.failures) - _MOST_FAILURES_SHOWN
        return [
            *(f"Warning: {warning}" for warning in self.warnings),
            *map(str, self.failures[:_MOST_FAILURES_SHOWN]),
            *[f"{hidden:,} more runs failed. `study.failures` and --json list them all."] * (hidden > 0),
        ]


def load_study(path: FilePath) -> Study:
    """The study in a folder that `Study.save` or `store=` wrote, also if its sweep has not ended."""
    return Study(*read_store(as_path(path)))
