"""What goes on inside a worker process."""

import math
import pickle
import traceback
import warnings
from array import array
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from quaysim.experiment.analysis.measures import possible_figures, read_measures, unit_of
from quaysim.experiment.contents.inputs import files_read
from quaysim.experiment.outcomes import Figure, Layout, Outcome
from quaysim.experiment.setup import Setup
from quaysim.experiment.workers.bundle import Mirror
from quaysim.kernel.checks import is_number
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.compilation import UNCOMPILED
from quaysim.kernel.errors import ModelError, QuaysimError
from quaysim.kernel.workers.child import Parent
from quaysim.scene.description import Description
from quaysim.stats.warnings import ResultWarning

_NO_DESCRIPTION = Description()

_packed_setup = b""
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


def serve(parent: Parent) -> None:
    """Take the experiment's setup, and then answer one task after another."""
    global _packed_setup, _mirror
    warnings.filterwarnings("ignore", UNCOMPILED)
    _packed_setup, _mirror = parent.receive()
    if _mirror:
        _mirror.enter()
    parent.send("ready")
    while True:
        task, arguments = parent.receive()
        parent.send(task(*arguments))


def inspect(packed_point: bytes, wants_figures: bool, wants_description: bool) -> Inspection:
    files: list[str] = []
    figures = None
    try:
        point, setup = pickle.loads(packed_point), _fresh_setup()
        scenario = setup.scenario(point)
        with files_read(scenario.parameters.values()) as files:
            sim = scenario.start(setup.seed)
        setup.check_times(sim)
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
        point, setup = pickle.loads(packed_point), _fresh_setup()
        scenario = setup.scenario(point, _mirror.redirected) if _mirror else setup.scenario(point)
        sim = scenario.start(setup.seed, replication)
        result = sim.run(setup.until, setup.warmup)
        measures = read_measures(result)
        if setup.post_process:
            measures |= _extracted(setup.post_process(sim, result), measures)
        figures = tuple(measures)
        layout = figures, tuple(unit_of(figure, result) for figure in figures)
        packed_layout = _layouts.get(layout) or _layouts.setdefault(layout, pickle.dumps(layout))
        return Readings(packed_layout, array("d", measures.values()), result.warnings)
    except (Exception, SystemExit) as error:
        return _failed(error)


def _fresh_setup() -> Setup:
    """A new copy, so that what one run does to a global variable or a parameter cannot reach the next."""
    setup: Setup = pickle.loads(_packed_setup)
    return setup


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
