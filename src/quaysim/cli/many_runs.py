"""The options of every command that runs a model many times."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from quaysim.cli.cluster import dask_client
from quaysim.cli.exit_codes import INTERRUPTED
from quaysim.cli.options import WHOLE, AsJson, File, Flag, Settings, Time, many
from quaysim.cli.outputs import anchored
from quaysim.cli.progress import sweep_progress
from quaysim.kernel.errors import ModelError


@Parameter(name="*")
@dataclass(kw_only=True)
class ManyRuns:
    """How to run.

    Args:
        replications: The number of independent runs of each point.
        settings: Set a parameter, as in --set places=40. Repeat it for more.
        workbook: Take the parameters from a file that `quaysim workbook` wrote.
        until: When each run stops: a number in the model's time unit, a duration such as 30d, or a date.
        warmup: The time to leave out at the start of each run, or auto.
        seed: The seed of all random streams.
        workers: The number of processes. The default is one for each CPU.
        dask: Run on the Dask cluster whose scheduler has this address.
        store: Keep each run in this folder, and skip those that it holds.
        inputs: A file or folder to send to a cluster and to watch, which the model reads in a run or through Polars.
        time_limit: The time on the wall clock that one run may take, as in 10min.
        report: Write the answer, charts and assumptions to an .html file.
        overwrite: Let a report or an export replace a file.
        as_json: Print all figures as JSON, and nothing else.
    """

    replications: Annotated[int, WHOLE] = 10
    settings: Settings = None
    workbook: File = None
    until: Time = None
    warmup: Time = None
    seed: Annotated[int | None, WHOLE] = None
    workers: Annotated[int | None, WHOLE] = None
    dask: Annotated[str | None, Parameter(metavar="ADDRESS")] = None
    store: Annotated[Path | None, Parameter(metavar="DIR")] = None
    inputs: Annotated[list[Path] | None, many("PATH", name="--input")] = None
    time_limit: Time = None
    report: File = None
    overwrite: Flag = False
    as_json: AsJson = False

    def __post_init__(self) -> None:
        if self.dask is not None and self.workers is not None:
            raise ModelError("A Dask cluster has its own workers. Give --workers or --dask, not both.")
        # The model may change the working folder.
        self.store, self.workbook = (path and anchored(path) for path in (self.store, self.workbook))
        self.inputs = list(map(anchored, self.inputs or ()))

    @property
    def what(self) -> dict[str, Any]:
        """The arguments that say what the runs are."""
        return {
            name: getattr(self, name) for name in ("replications", "seed", "until", "warmup", "time_limit", "inputs")
        }

    @contextmanager
    def running(self) -> Iterator[dict[str, Any]]:
        """Gives the arguments that say where they are done. Ctrl-C ends the command with advice."""
        try:
            with ExitStack() as stack:
                executor = None if self.dask is None else stack.enter_context(dask_client(self.dask))
                progress = stack.enter_context(sweep_progress())
                yield {"workers": self.workers, "executor": executor, "store": self.store, "progress": progress}
        except KeyboardInterrupt:
            advice = (
                "The same command goes on from here." if self.store else "With --store DIR, finished runs are kept."
            )
            print(f"Interrupted. {advice}", file=sys.stderr)
            raise SystemExit(INTERRUPTED) from None

    def quietly(self) -> redirect_stdout[Any]:
        """Keeps what the model prints out of the JSON."""
        return redirect_stdout(sys.stderr if self.as_json else sys.stdout)
