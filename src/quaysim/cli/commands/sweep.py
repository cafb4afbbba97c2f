"""`quaysim sweep`."""

import json
import warnings
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from quaysim.cli.commands.designs import chosen_designs
from quaysim.cli.loading import load_function, read_settings
from quaysim.cli.many_runs import ManyRuns
from quaysim.cli.options import WHOLE, File, Flag, many, read_figure
from quaysim.cli.outputs import checked_outputs, strict_json
from quaysim.cli.sweep_arguments import read_baseline, read_goal, read_grid
from quaysim.experiment import Experiment, Study, StudyWarning
from quaysim.formats.tables.exports import check_export
from quaysim.report.pages.page import check_report
from quaysim.report.sweep import describe_point

_MOST_POINTS_LISTED = 40


def sweep(
    model: str,
    /,
    *,
    vary: Annotated[list[str] | None, many("NAME=VALUES")] = None,
    design: Annotated[list[str] | None, many("NAME")] = None,
    precision: float | None = None,
    of: Annotated[str | None, Parameter(metavar="FIGURE")] = None,
    max_replications: Annotated[int, WHOLE] = 1000,
    dry_run: Flag = False,
    show: Annotated[list[str] | None, many("FIGURE")] = None,
    baseline: Annotated[list[str] | None, many("NAME=VALUE")] = None,
    minimize: Annotated[str | None, Parameter(metavar="WHAT")] = None,
    maximize: Annotated[str | None, Parameter(metavar="WHAT")] = None,
    subject_to: Annotated[list[str] | None, many("CONSTRAINT")] = None,
    export: File = None,
    export_runs: File = None,
    runs: ManyRuns | None = None,
) -> int:
    """Run a model many times, for several values of its parameters, and print what differs.

    Args:
        model: A model file or the name of an example. FILE:NAME chooses among several scenarios.
        vary: Values to try, as in gates=5,6,7 or gates=5..9 or load=0.5..0.9:0.1. Repeat it for a grid.
        design: A column of --workbook to run, if not all. Repeat it for more.
        precision: Add replications until the interval of the figure in --of is within this share of its mean.
        of: A label and a measure, as in Departed:time.
        max_replications: Where --precision gives up.
        dry_run: Check everything and say what would run.
        show: A figure to have in the table, as in Departed:time.p95.
        baseline: Also give the paired differences from this point, as in gates=6.
        minimize: Name the point with the least of a parameter, or of a figure such as Cost:value.
        maximize: Name the point with the most of it.
        subject_to: A constraint on that point, as in 'Departed:time.p95<=60'.
        export: Write the summary to a .csv, .parquet or .xlsx file.
        export_runs: Write the figures of every run to such a file.
    """
    runs = runs or ManyRuns()
    export, export_runs, report = checked_outputs(
        runs.overwrite, (export, check_export), (export_runs, check_export), (runs.report, check_report)
    )
    goal = read_goal(minimize, maximize, subject_to or ())
    with runs.quietly():
        function = load_function(model)
        grid, fixed = read_grid(function, vary or ()), read_settings(function, runs.settings or ())
        overruling = fixed | {name: values[0] for name, values in grid.items()}
        with chosen_designs(function, runs.workbook, design or (), overruling) as designs:
            experiment = Experiment(
                function,
                grid,
                designs=designs,
                fixed=fixed,
                precision=precision,
                of=None if of is None else read_figure("--of", of),
                max_replications=max_replications,
                show=[read_figure("--show", text) for text in show or ()],
                **runs.what,
                **goal,
            )
            compared_with = read_baseline(function, baseline) if baseline else None
            if compared_with:
                experiment._check_baseline(compared_with)
            with runs.running() as where:
                done = experiment.dry_run(runs.store) if dry_run else experiment.run(**where)
    if not isinstance(done, Study):
        _print_plan(experiment, int(done["stored"].sum()), runs.as_json)
        return 0
    try:
        _export(done, export, export_runs, runs.overwrite)
        if report:
            done.report(report, baseline=compared_with, overwrite=runs.overwrite)
    finally:
        # A full disk must not cost the figures of a long sweep.
        print(strict_json(done.to_dict(compared_with)) if runs.as_json else done.table(baseline=compared_with))
    return 1 if done.failures else 0


def _export(study: Study, summary: Path | None, runs: Path | None, overwrite: bool) -> None:
    # The printed table has the study's warnings, so the exports need not repeat them.
    with warnings.catch_warnings(action="ignore", category=StudyWarning):
        if summary:
            study.export(summary, "summary", overwrite=overwrite)
        if runs:
            study.export(runs, "runs", overwrite=overwrite)


def _print_plan(experiment: Experiment, stored: int, as_json: bool) -> None:
    points = experiment.points
    if as_json:
        print(json.dumps({"points": points, "runs": len(experiment), "stored": stored}, indent=2))
        return
    for point in points[:_MOST_POINTS_LISTED]:
        print(describe_point(point))
    if len(points) > _MOST_POINTS_LISTED:
        print(f"and {len(points) - _MOST_POINTS_LISTED:,} more")
    ending = f", of which the store holds {stored:,}. Nothing was added." if stored else ". Nothing was run."
    print(f"\n{len(experiment):,} runs, {len(experiment) // len(points):,} at each point{ending}")
