"""`quaysim what-if`, `quaysim limit` and `quaysim validate`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from quaysim.cli.commands.designs import one_design
from quaysim.cli.many_runs import ManyRuns
from quaysim.cli.options import many, read_figure_or_name
from quaysim.cli.outputs import anchored, checked_outputs, strict_json
from quaysim.cli.sweep_arguments import find_point, read_range, read_steps, read_target
from quaysim.experiment import Experiment, Study
from quaysim.experiment.questions import search, steps, validation
from quaysim.experiment.questions.asking import Answered
from quaysim.formats.tables.readers import read_table
from quaysim.kernel.errors import InputError
from quaysim.loading import load
from quaysim.report.pages.page import check_report

Of = Annotated[str | None, Parameter(metavar="FIGURE")]
Design = Annotated[str | None, Parameter(metavar="NAME")]


def what_if(
    model: str,
    /,
    *,
    of: Of = None,
    only: Annotated[list[str] | None, many("NAME")] = None,
    step: Annotated[list[str] | None, many("NAME=SIZE")] = None,
    better: Literal["lower", "higher"] | None = None,
    design: Design = None,
    runs: ManyRuns | None = None,
) -> int:
    """Find what limits a design, by moving each numeric parameter a step up and down.

    Args:
        model: A model file or the name of an example. FILE:NAME chooses among several scenarios.
        of: The figure, as in Departed:time, or a key figure's name. The default is the model's first key figure.
        only: A parameter to move, if not all. Repeat it for more.
        step: The size of a parameter's step, as in gates=2. The default is a tenth, and at least 1 for a whole number.
        better: Which way the figure is better, where its measure or its target does not say.
        design: The column of --workbook to start from.
    """
    runs = runs or ManyRuns()
    (report,) = checked_outputs(runs.overwrite, (runs.report, check_report))
    figure, sizes = read_figure_or_name(of), read_steps(step or ())
    with (
        runs.quietly(),
        one_design(model, runs.settings or (), runs.workbook, design) as scenario,
        runs.running() as where,
    ):
        answer = steps.what_if(scenario, figure, only=only, steps=sizes, better=better, **runs.what, **where)
    return _tell(answer, report, runs, bool(answer.failures))


def limit(
    model: str,
    span: Annotated[str, Parameter(name="NAME=LEAST..MOST")],
    /,
    *,
    where: Annotated[str | None, Parameter(metavar="TARGET")] = None,
    design: Design = None,
    runs: ManyRuns | None = None,
) -> int:
    """Find the value of a parameter at which a target is just met.

    Args:
        model: A model file or the name of an example. FILE:NAME chooses among several scenarios.
        span: The parameter and the range to search, as in per_hour=30..70.
        where: The target, as in 'Departed:time.p95<=60' or 'Turn time<=45'. The default is the model's first.
        design: The column of --workbook to take the other parameters from.
    """
    runs = runs or ManyRuns()
    (report,) = checked_outputs(runs.overwrite, (runs.report, check_report))
    (parameter, between), target = read_range(span), where and read_target(where)
    # The scenario needs a value for the parameter that is searched, which may have no default.
    settings = [*(runs.settings or ()), f"{parameter}={between[0]}"]
    with runs.quietly(), one_design(model, settings, runs.workbook, design) as scenario, runs.running() as place:
        answer = search.find_limit(scenario, parameter, between, target, **runs.what, **place)
    return _tell(answer, report, runs, bool(answer.failures))


def validate(
    model: str,
    observed: Path,
    /,
    *,
    of: Of = None,
    column: Annotated[list[str] | None, many("NAME")] = None,
    by: Annotated[str | None, Parameter(metavar="COLUMN")] = None,
    unit: str | None = None,
    tolerance: Annotated[float, Parameter(metavar="SHARE")] = 0.1,
    at: Annotated[list[str] | None, many("NAME=VALUE")] = None,
    design: Design = None,
    runs: ManyRuns | None = None,
) -> int:
    """Compare a model with observed values, overall and by class.

    Args:
        model: A model file or the name of an example, to run; or a saved result (.json) or a store, to take as it is.
        observed: A CSV, Excel or Parquet file with a row for each observation, in order of time.
        of: The figure, as in Departed:time, or a key figure's name. The default is the model's first key figure.
        column: The column of observed values. Give it twice for the columns of a start and an end.
        by: The column of classes, which are the keys of the node's split_by.
        unit: The time unit of the observed numbers. The default is the model's, or that of a key figure meant by --of.
        tolerance: The difference that does not matter, as a share of what was observed.
        at: The point that was observed, in a store of several, as in gates=6.
        design: The column of --workbook that was observed.
    """
    runs = runs or ManyRuns()
    (report,) = checked_outputs(runs.overwrite, (runs.report, check_report))
    table, figure, saved = read_table(anchored(observed)), read_figure_or_name(of), Path(model).expanduser()
    if saved.suffix.lower() == ".json" or (saved / "manifest.json").exists():
        if design or runs != ManyRuns(report=runs.report, overwrite=runs.overwrite, as_json=runs.as_json):
            raise InputError(f"{model} holds runs that are done. Leave out the options that say how to run.")
        subject = load(saved)
    else:
        with (
            runs.quietly(),
            one_design(model, runs.settings or (), runs.workbook, design) as scenario,
            runs.running() as where,
        ):
            shown = [figure] if isinstance(figure, tuple) else []
            subject = Experiment(scenario, show=shown, **runs.what).run(**where)
    answer = validation.validate(
        subject,
        table,
        figure,
        column=column,
        by=by,
        unit=unit,
        tolerance=tolerance,
        at=find_point(subject.points if isinstance(subject, Study) else [], "--at", at) if at else None,
    )
    return _tell(answer, report, runs, isinstance(subject, Study) and bool(subject.failures))


def _tell(answer: Answered | validation.Validation, report: Path | None, runs: ManyRuns, has_failed: bool) -> int:
    try:
        if report:
            answer.report(report, overwrite=runs.overwrite)
    finally:
        # A full disk must not cost the answer.
        print(strict_json(answer.to_dict()) if runs.as_json else answer)
    return int(has_failed)
