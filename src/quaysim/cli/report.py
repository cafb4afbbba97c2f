"""`quaysim report`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from quaysim.cli.options import read_figure
from quaysim.cli.sweep_arguments import find_baseline
from quaysim.experiment import Study
from quaysim.kernel.errors import InputError
from quaysim.loading import load


def report(
    saved: Path,
    file: Path | None = None,
    /,
    *,
    title: str | None = None,
    show: Annotated[list[str] | None, Parameter(metavar="FIGURE", json_list=False)] = None,
    baseline: Annotated[list[str] | None, Parameter(metavar="NAME=VALUE", json_list=False)] = None,
    overwrite: Annotated[bool, Parameter(show_default=False)] = False,
) -> int:
    """Write a saved run or study as a report: one HTML file that works offline.

    Args:
        saved: A file from `quaysim run --save`, or a folder from `quaysim sweep --store`.
        file: The .html file to write. The default has the name of SAVED, and lies beside it.
        title: The report's heading. The default is the scenario's name.
        show: For a study, a figure to have first, as in Departed:time.p95.
        baseline: For a study, the point that differences are from, as in gates=6.
        overwrite: Let the report replace a file.
    """
    loaded = load(saved)
    if isinstance(loaded, Study):
        file = file or Path(f"{saved.expanduser().resolve()}.html")
        figures = [read_figure("--show", text) for text in show or ()]
        compared_with = find_baseline(loaded.points, baseline) if baseline else None
        loaded.report(file, baseline=compared_with, show=figures, title=title, overwrite=overwrite)
    elif show or baseline:
        raise InputError(f"--show and --baseline are for a study, but {saved} holds one run. Leave them out.")
    else:
        file = file or saved.with_suffix(".html")
        loaded.report(file, title=title, overwrite=overwrite)
    print(f"Wrote {file}")
    return 0
