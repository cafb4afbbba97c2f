"""What goes on inside a worker process."""

import math
import os
import pickle
import signal
import threading
import time
import traceback
import warnings
from array import array
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from quaysim.experiment.analysis.measures import possible_figures, read_measures, unit_of
from quaysim.experiment.job import Job
from quaysim.experiment.outcomes import Figure, Layout, Outcome
from quaysim.experiment.stores.inputs import files_read
from quaysim.experiment.workers.bundle import Mirror
from quaysim.kernel.checks import is_number
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.compilation import UNCOMPILED
from quaysim.kernel.errors import ModelError, QuaysimError
from quaysim.scene.description import Description
from quaysim.stats.warnings import ResultWarning

_SECONDS_BETWEEN_LOOKS_AT_PARENT = 0.2
_NO_DESCRIPTION = Description()

_packed_job = b""
_mirror: Mirror | None = None
_layouts: dict[Layout, bytes] = {}


class Inspection(NamedTuple):
    """What building a point, without running it, has shown."""

    files: list[str]
    time_unit: str = ""
    figures: list[Figure] | None = None
    mistake: QuaysimError | None = None
    """An error that is sure to spoil every run of the point."""
    failure: Outcome | None = None
    description: Description = _NO_DESCRIPTION


class Readings(NamedTuple):
    """The outcome of a run that went well. The names and units stay packed, as they are the same in most runs."""

    packed_layout: bytes
    values: "array[float]"
    warnings: tuple[ResultWarning, ...]


def begin(packed_job: bytes, mirror: Mirror | None, parent: int) -> None:
    global _packed_job, _mirror
    # On Ctrl-C the parent ends its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    # What a model prints must not get into JSON on the standard output.
    os.dup2(2, 1)
    warnings.filterwarnings("ignore", UNCOMPILED)
    _packed_job, _mirror = packed_job, mirror
    if mirror:
        mirror.enter()


def inspect(packed_point: bytes, wants_figures: bool, wants_description: bool) -> Inspection:
    files: list[str] = []
    figures = None
    try:
        point, job = pickle.loads(packed_point), _fresh_job()
        scenario = job.scenario(point)
        with files_read(scenario.parameters.values()) as files:
            sim = scenario.start(job.seed)
        job.check_times(sim)
        description = sim.describe() if wants_description else _NO_DESCRIPTION
    except QuaysimError as error:
        kind = type(error) if type(error).__module__ == QuaysimError.__module__ else ModelError
        return Inspection(files, mistake=kind(str(error)), failure=_failed(error))
    except (Exception, SystemExit) as error:
        return Inspection(files, failure=_failed(error))
    if wants_figures:
        # The user's own measures may divide by a count that is still zero.
        with suppress(Exception):
            figures = possible_figures(sim.result())
    return Inspection(files, sim.model(TimeModel).time_unit, figures, description=description)


def run(packed_point: bytes, replication: int) -> Readings | Outcome:
    try:
        point, job = pickle.loads(packed_point), _fresh_job()
        scenario = job.scenario(point, _mirror.redirected) if _mirror else job.scenario(point)
        sim = scenario.start(job.seed, replication)
        result = sim.run(job.until, job.warmup)
        measures = read_measures(result)
        if job.post_process:
            measures |= _extracted(job.post_process(sim, result), measures)
        figures = tuple(measures)
        layout = figures, tuple(unit_of(figure, result) for figure in figures)
        packed_layout = _layouts.get(layout) or _layouts.setdefault(layout, pickle.dumps(layout))
        return Readings(packed_layout, array("d", measures.values()), result.warnings)
    except (Exception, SystemExit) as error:
        return _failed(error)


def _fresh_job() -> Job:
    """A new copy, so that what one run does to a global variable or a parameter cannot reach the next."""
    job: Job = pickle.loads(_packed_job)
    return job


def _extracted(given: object, taken: Mapping[Figure, float]) -> dict[Figure, float]:
    if not (isinstance(given, Mapping) and all(value is None or is_number(value) for value in given.values())):
        raise ModelError(f'post_process must return numbers by label, such as {{"Cost": 12.5}}, not {given!r}.')
    figures = {(str(label), "value"): math.nan if value is None else value for label, value in given.items()}
    if both := figures.keys() & taken.keys():
        raise ModelError(f"post_process returns {min(both)[0]!r}, which the model measures too. Use another label.")
    return figures


def _failed(error: BaseException) -> Outcome:
    text = f"{type(error).__name__}: {error}" + "".join(f" ({note})" for note in getattr(error, "__notes__", []))
    told = [text, "".join(traceback.format_exception(error))]
    text, trace = (each.encode(errors="backslashreplace").decode() for each in told)
    return Outcome(error=text, traceback=trace)


def _end_with(parent: int) -> None:
    """A parent that is killed cannot end its workers."""
    import psutil

    # On Windows, an orphan keeps the id of its parent.
    while os.getppid() == parent and psutil.pid_exists(parent):
        time.sleep(_SECONDS_BETWEEN_LOOKS_AT_PARENT)
    os._exit(1)
