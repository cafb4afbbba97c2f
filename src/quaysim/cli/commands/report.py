"""`quaysim report`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from quaysim.cli.options import Flag, many, read_figure
from quaysim.cli.sweep_arguments import find_point, read_goal
from quaysim.experiment import Study
from quaysim.experiment.questions.asking import Answered
from quaysim.kernel.errors import InputError
from quaysim.loading import load


def report(
    saved: Path,
    file: Path | None = None,
    /,
    *,
    title: str | None = None,
    show: Annotated[list[str] | None, many("FIGURE")] = None,
    baseline: Annotated[list[str] | None, many("NAME=VALUE")] = None,
    minimize: Annotated[str | None, Parameter(metavar="WHAT")] = None,
    maximize: Annotated[str | None, Parameter(metavar="WHAT")] = None,
    subject_to: Annotated[list[str] | None, many("CONSTRAINT")] = None,
    overwrite: Flag = False,
) -> int:
    """Write a saved run or study as a report: one HTML file that works offline.

    Args:
        saved: A file from `quaysim run --save`, or a folder from --store. Its question is answered again.
        file: The .html file to write. The default has the name of SAVED, and lies beside it.
        title: The report's heading. The default is the scenario's name.
        show: For a study, a figure to have first, as in Departed:time.p95.
        baseline: For a study, the point that differences are from, as in gates=6.
        minimize: For a study, name the point with the least of this, in place of the question that it was run for.
        maximize: Name the point with the most of it.
        subject_to: A constraint on that point, as in 'Departed:time.p95<=60'.
        overwrite: Let the report replace a file.
    """
    loaded, goal = load(saved), read_goal(minimize, maximize, subject_to or ())
    file = file or (
        Path(f"{saved.expanduser().resolve()}.html") if isinstance(loaded, Study) else saved.with_suffix(".html")
    )
    if isinstance(loaded, Study) and not isinstance(loaded, Answered):
        loaded.report(
            file,
            baseline=find_point(loaded.points, "--baseline", baseline) if baseline else None,
            show=[read_figure("--show", text) for text in show or ()],
            best=loaded.best(**goal) if goal else None,
            title=title,
            overwrite=overwrite,
        )
    elif show or baseline or goal:
        held = "the answer to another question" if isinstance(loaded, Study) else "one run"
        raise InputError(f"--show, --baseline and a goal are for a study, but {saved} holds {held}. Leave them out.")
    else:
        loaded.report(file, title=title, overwrite=overwrite)
    print(f"Wrote {file}")
    return 0
