"""The progress bar of a long run."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from quaysim.kernel.clock import TimeModel
from quaysim.report.text import number

_SECONDS_BEFORE_SHOWING = 1.0
_SECONDS_BETWEEN_UPDATES = 0.2


@contextmanager
def progress_bar(clock: TimeModel, end: float | None) -> Iterator[None]:
    """Show on stderr how far the clock has come towards `end`, if the block takes long."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    bar = Progress(
        "Simulated {task.description}",
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        # Rich moves what the model prints to above the bar, which would take it out of a file or a pipe.
        redirect_stdout=sys.stdout.isatty(),
    )
    task = bar.add_task(f"0 {clock.time_unit}", total=end)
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
