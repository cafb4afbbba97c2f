"""`quaysim run`."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from quaysim.cli.commands.designs import one_design
from quaysim.cli.exit_codes import INTERRUPTED
from quaysim.cli.options import WHOLE, AsJson, File, Flag, RealTime, Settings, Time, read_figure, real_time_factor
from quaysim.cli.outputs import anchored, checked_outputs, strict_json
from quaysim.cli.progress import run_progress
from quaysim.cli.trace import trace_file, trace_writer
from quaysim.formats.output import check_output
from quaysim.formats.tables.exports import check_export
from quaysim.formats.visits import check_visits_file
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError
from quaysim.report.pages.page import check_report, default_title
from quaysim.simulation.result import Result
from quaysim.simulation.simulator import Simulator
from quaysim.stats.figures import ESTIMATES
from quaysim.stats.warnings import ResultWarning, WarningCategory


def run(
    model: str,
    /,
    *,
    settings: Settings = None,
    workbook: File = None,
    design: Annotated[str | None, Parameter(metavar="NAME")] = None,
    until: Time = None,
    warmup: Time = None,
    seed: Annotated[int | None, WHOLE] = None,
    replication: Annotated[int, WHOLE] = 0,
    precision: Annotated[float | None, Parameter(metavar="SHARE")] = None,
    of: Annotated[str | None, Parameter(metavar="LABEL:MEASURE")] = None,
    series_step: Time = None,
    real_time: RealTime = None,
    as_json: AsJson = False,
    unfold: Flag = False,
    trace: Annotated[list[Path] | None, Parameter(consume_multiple=(0, 1), metavar="[FILE]")] = None,
    save: File = None,
    report: File = None,
    export: File = None,
    visits: File = None,
    attributes: Annotated[list[str] | None, Parameter(name="--attribute", metavar="NAME", json_list=False)] = None,
    overwrite: Flag = False,
) -> int:
    """Run a model once and print its figures. Ctrl-C stops it and prints the figures so far.

    Args:
        model: A model file or the name of an example. FILE:NAME chooses among several scenarios.
        settings: Set one of the scenario's parameters, as in --set gates=7. Repeat it for more.
        workbook: Take the parameters from a file that `quaysim workbook` wrote.
        design: The column of that workbook to run.
        until: When to stop: a number in the model's time unit, a duration such as 30d, or a date.
        warmup: How long to run before measuring, or auto.
        seed: The seed of all random streams.
        replication: Which of the seed's independent runs this is, as numbered in a sweep.
        precision: Stop once the interval of --of is within this share of its mean, such as 0.01.
        of: The figure that --precision is for, such as Departed:time.
        series_step: The step of the levels over time in --save and --report, such as 1h.
        real_time: Keep pace with the wall clock, or go FACTOR times as fast.
        as_json: Print the figures as JSON, and nothing else.
        unfold: Give every lane, fork and join a row of its own.
        trace: Write every event as CSV to FILE, or print them if there is no FILE.
        save: Save the result as a JSON file that quaysim.load opens.
        report: Write the findings, the diagram and charts to an .html file.
        export: Write the figures to a .csv, .parquet or .xlsx file.
        visits: Write a row for each stay of an item in a node to a .parquet file.
        attributes: Give --visits a column for this attribute of the items. Repeat it for more.
        overwrite: Let --save, --report, --export and --visits replace files.
    """
    target = _precision_target(precision, of)
    save, report, export, visits, log = checked_outputs(
        overwrite,
        (save, check_output),
        (report, check_report),
        (export, check_export),
        (visits, check_visits_file),
        (trace[-1] if trace else None, None),
    )
    is_printing_trace = trace == []
    factor = real_time_factor(real_time)
    with ExitStack() as stack:
        if as_json:
            stack.enter_context(redirect_stdout(sys.stderr))
        with one_design(model, settings or (), workbook and anchored(workbook), design) as scenario:
            sim = scenario.start(seed, replication, real_time=factor)
        sim.model(TimeModel).end_of(until)  # a wrong time must not cost an earlier trace
        if trace is not None:
            sim.trace(trace_writer(stack.enter_context(trace_file(log)) if log else sys.stdout))
        if not is_printing_trace:
            stack.enter_context(run_progress(sim, until))
        go = partial(
            sim.run,
            until,
            warmup,
            precision=precision,
            of=target,
            series_step=series_step,
            visits=visits,
            attributes=attributes,
            overwrite=overwrite,
        )
        result, is_interrupted = _run_until_interrupted(sim, go)
    try:
        if save:
            result.save(save, overwrite=overwrite)
        if export:
            result.export(export, overwrite=overwrite)
        if report:
            result.report(report, title=design and f"{default_title(result.name)}: {design}", overwrite=overwrite)
    finally:
        # A full disk must not cost the figures of a long run, nor a closed pipe its files.
        if as_json:
            print(strict_json(result.to_dict() | {"interrupted": is_interrupted}))
        else:
            print("\n" * is_printing_trace + result.table(fold=not unfold))
    return INTERRUPTED if is_interrupted else 0


def _precision_target(precision: float | None, of: str | None) -> tuple[str, str] | None:
    if (precision is None) != (of is None):
        raise ModelError("--precision and --of go together, as in --precision 0.01 --of Departed:time.")
    if of is None:
        return None
    label, measure = read_figure("--of", of)
    if measure not in ESTIMATES:
        raise ModelError(f"--of takes a label, a colon and one of {', '.join(ESTIMATES)}, not {of!r}.")
    return label, measure


def _run_until_interrupted(sim: Simulator, go: Callable[[], Result]) -> tuple[Result, bool]:
    try:
        return go(), False
    except KeyboardInterrupt:
        result = sim.result()
    notice = f"Interrupted by Ctrl-C at {sim.now:,.10g} {result.time_unit}. These are the figures so far."
    return replace(
        result, warnings=(*result.warnings, ResultWarning(notice, category=WarningCategory.INTERRUPTED))
    ), True
