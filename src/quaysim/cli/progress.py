"""The progress bars of a long run and of a sweep."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from quaysim.experiment import Progress
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.time.units import Moment
from quaysim.report.text.spelling import number
from quaysim.simulation.simulator import Simulator

_SECONDS_BEFORE_SHOWING = 1.0
_SECONDS_BETWEEN_UPDATES = 0.2


@contextmanager
def run_progress(sim: Simulator, until: Moment | None) -> Iterator[None]:
    """Show on a terminal how far the clock has come towards the run's end, if the block takes long."""
    if not sys.stderr.isatty():
        yield
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        "Simulated {task.description}",
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        # Rich moves what the model prints to above the bar, which would take it out of a file or a pipe.
        redirect_stdout=sys.stdout.isatty(),
    )
    clock = sim.model(TimeModel)
    end = clock.end_of(sim.until if until is None else until)
    task = bar.add_task(f"0 {clock.time_unit}", total=None if end is None else clock.scale.number(end))
    is_over = threading.Event()

    def follow() -> None:
        if is_over.wait(_SECONDS_BEFORE_SHOWING):
            return
        with bar:
            while not is_over.is_set():
                bar.update(task, completed=clock.now, description=f"{number(clock.now)} {clock.time_unit}")
                bar.refresh()
                is_over.wait(_SECONDS_BETWEEN_UPDATES)

    follower = threading.Thread(target=follow, daemon=True)
    follower.start()
    try:
        yield
    finally:
        is_over.set()
        follower.join()


@contextmanager
def sweep_progress() -> Iterator[Callable[[Progress], None]]:
    """Gives the function that shows on a terminal how many runs are done."""
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn(), "{task.description}"
    is_hidden = not sys.stderr.isatty()
    with progress.Progress("Runs", *columns, console=Console(stderr=True), transient=True, disable=is_hidden) as bar:
        task = bar.add_task("", total=None)

        def update(now: Progress) -> None:
            bar.update(task, completed=now.done, total=now.total, description=f"{now.failed} failed" * bool(now.failed))

        yield update
