"""`quaysim sweep`."""

import json
import sys
import warnings
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from quaysim.cli.cluster import dask_client
from quaysim.cli.exit_codes import INTERRUPTED
from quaysim.cli.loading import load_function
from quaysim.cli.options import WHOLE, AsJson, File, Flag, Settings, Time, read_figure
from quaysim.cli.outputs import anchored, checked_outputs, strict_json
from quaysim.cli.progress import sweep_progress
from quaysim.cli.settings import read_settings
from quaysim.cli.sweep_arguments import Goal, read_baseline, read_grid
from quaysim.experiment import Experiment, Study, StudyWarning
from quaysim.experiment.points import baselines
from quaysim.formats.tables.exports import check_export
from quaysim.kernel.errors import ModelError
from quaysim.report.pages.page import check_report
from quaysim.report.sweep import describe_point

_MOST_POINTS_LISTED = 40


def _many(metavar: str, **more: Any) -> Parameter:
    return Parameter(metavar=metavar, json_list=False, **more)


def sweep(
    model: str,
    /,
    *,
    vary: Annotated[list[str] | None, _many("NAME=VALUES")] = None,
    replications: Annotated[int, WHOLE] = 10,
    settings: Settings = None,
    until: Time = None,
    warmup: Time = None,
    seed: Annotated[int | None, WHOLE] = None,
    precision: float | None = None,
    of: Annotated[str | None, Parameter(metavar="FIGURE")] = None,
    max_replications: Annotated[int, WHOLE] = 1000,
    workers: Annotated[int | None, WHOLE] = None,
    dask: Annotated[str | None, Parameter(metavar="ADDRESS")] = None,
    store: Annotated[Path | None, Parameter(metavar="DIR")] = None,
    inputs: Annotated[list[Path] | None, _many("PATH", name="--input")] = None,
    time_limit: Time = None,
    dry_run: Flag = False,
    show: Annotated[list[str] | None, _many("FIGURE")] = None,
    baseline: Annotated[list[str] | None, _many("NAME=VALUE")] = None,
    minimize: Annotated[str | None, Parameter(metavar="WHAT")] = None,
    maximize: Annotated[str | None, Parameter(metavar="WHAT")] = None,
    subject_to: Annotated[list[str] | None, _many("CONSTRAINT")] = None,
    report: File = None,
    export: File = None,
    export_runs: File = None,
    overwrite: Flag = False,
    as_json: AsJson = False,
) -> int:
    """Run a model many times, for several values of its parameters, and print what differs.

    Args:
        model: A model file or the name of an example. FILE:NAME chooses among several scenarios.
        vary: Values to try, as in gates=5,6,7 or gates=5..9 or load=0.5..0.9:0.1. Repeat it for a grid.
        replications: The number of independent runs of each point.
        settings: Set a parameter that is not varied, as in --set places=40.
        until: When each run stops: a number in the model's time unit, a duration such as 30d, or a date.
        warmup: The time to leave out at the start of each run, or auto.
        seed: The seed of all random streams.
        precision: Add replications until the interval of the figure in --of is within this share of its mean.
        of: A label and a measure, as in Departed:time.
        max_replications: Where --precision gives up.
        workers: The number of processes. The default is one for each CPU.
        dask: Run on the Dask cluster whose scheduler has this address.
        store: Keep each run in this folder, and skip those that it holds.
        inputs: A file or folder to send to a cluster and to watch, which the model reads in a run or through Polars.
        time_limit: The time on the wall clock that one run may take, as in 10min.
        dry_run: Check everything and say what would run.
        show: A figure to have in the table, as in Departed:time.p95.
        baseline: Also give the paired differences from this point, as in gates=6.
        minimize: Name the point with the least of a parameter, or of a figure such as Cost:value.
        maximize: Name the point with the most of it.
        subject_to: A constraint on that point, as in 'Departed:time.p95<=60'.
        report: Write the findings, charts and paired differences to an .html file.
        export: Write the summary to a .csv, .parquet or .xlsx file.
        export_runs: Write the figures of every run to such a file.
        overwrite: Let a report or an export replace a file.
        as_json: Print all figures as JSON, and nothing else.
    """
    if dask is not None and workers is not None:
        raise ModelError("A Dask cluster has its own workers. Give --workers or --dask, not both.")
    export, export_runs, report = checked_outputs(
        overwrite, (export, check_export), (export_runs, check_export), (report, check_report)
    )
    store, inputs = store and anchored(store), list(map(anchored, inputs or ()))
    goal = Goal.read(minimize, maximize, subject_to or ())
    with ExitStack() as stack:
        if as_json:
            stack.enter_context(redirect_stdout(sys.stderr))
        function = load_function(model)
        figures = [read_figure("--show", text) for text in show or ()]
        experiment = Experiment(
            function,
            read_grid(function, vary or ()),
            replications=replications,
            seed=seed,
            until=until,
            warmup=warmup,
            fixed=read_settings(function, settings or ()),
            precision=precision,
            of=None if of is None else read_figure("--of", of),
            max_replications=max_replications,
            time_limit=time_limit,
            inputs=inputs,
            show=[*figures, *(goal.figures if goal else ())],
        )
        compared_with = read_baseline(function, baseline) if baseline else None
        if compared_with:
            baselines(experiment.points, compared_with)
        if goal:
            goal.check(experiment.points)
        client = None if dask is None else stack.enter_context(dask_client(dask))
        if dry_run:
            plan = experiment.dry_run(store)
            stack.close()
            _print_plan(experiment, int(plan["stored"].sum()), as_json)
            return 0
        try:
            study = experiment.run(workers, client, store, stack.enter_context(sweep_progress()))
        except KeyboardInterrupt:
            stack.close()
            advice = "The same command goes on from here." if store else "With --store DIR, finished runs are kept."
            print(f"Interrupted. {advice}", file=sys.stderr)
            return INTERRUPTED
    try:
        _export(study, export, export_runs, overwrite)
        if report:
            best = goal.best_of(study) if goal else None
            study.report(report, baseline=compared_with, best=best, overwrite=overwrite)
    finally:
        # A full disk must not cost the figures of a long sweep.
        _print_study(study, compared_with, goal, as_json)
    return 1 if study.failures else 0


def _export(study: Study, summary: Path | None, runs: Path | None, overwrite: bool) -> None:
    # The table says the same.
    with warnings.catch_warnings(action="ignore", category=StudyWarning):
        if summary:
            study.export(summary, "summary", overwrite=overwrite)
        if runs:
            study.export(runs, "runs", overwrite=overwrite)


def _print_study(study: Study, baseline: dict[str, Any] | None, goal: Goal | None, as_json: bool) -> None:
    if as_json:
        print(strict_json(study.to_dict(baseline) | ({"best": vars(goal.best_of(study))} if goal else {})))
        return
    print(study.table(baseline=baseline))
    if goal:
        print(f"\n{goal.best_of(study)}")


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
