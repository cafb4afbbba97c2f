"""What goes on inside a worker process."""

import math
import pickle
import traceback
import warnings
from array import array
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from quaysim.experiment.commands import alone_command
from quaysim.experiment.contents.inputs import files_read
from quaysim.experiment.contents.packing import unpack
from quaysim.experiment.measures import possible_figures, read_measures, unit_of
from quaysim.experiment.outcomes import Figure, Outcome, OutcomeLayout, Run
from quaysim.experiment.setup import DesignPoint, Setup
from quaysim.experiment.workers.bundle import Mirror
from quaysim.kernel.checks import is_number
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.compilation import UNCOMPILED
from quaysim.kernel.errors import ModelError, QuaysimError
from quaysim.kernel.garbage import fewer_collections
from quaysim.kernel.randomness.outside import ModuleGenerators, have_drawn, reseed
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.workers.child import Parent
from quaysim.processes.model import Processes
from quaysim.scene.description import Description
from quaysim.simulation.result import Result
from quaysim.simulation.simulator import Simulator
from quaysim.stats.warnings import ResultWarning

T = TypeVar("T")

_NO_DESCRIPTION = Description()

_packed_setup = b""
_mirror: Mirror | None = None
_layouts: dict[OutcomeLayout, bytes] = {}
_in_modules = ModuleGenerators()


class Inspection(NamedTuple):
    """What building a point, without running it, has shown."""

    files: list[str]
    time_unit: str = ""
    figures: list[Figure] | None = None
    mistake: QuaysimError | None = None
    """An error that is sure to spoil every run of the point."""
    failure: Outcome | None = None
    description: Description = _NO_DESCRIPTION
    has_processes: bool = False
    """Then labels may come during a run."""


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
        setup, point, _ = _fresh_copy(packed_point, Run(0, 0))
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
    unit, has_processes = sim.model(TimeModel).time_unit, sim.model(Processes).is_used
    return Inspection(files, unit, figures, description=description, has_processes=has_processes)


def run(packed_point: bytes, which: Run) -> Readings | Outcome:
    return _attempt(packed_point, which, _all_figures)


def evaluate(packed_point: bytes, replications: range) -> list[Outcome] | Outcome:
    """Only what the post-processor gives for each run, or else the first failure."""
    outcomes = []
    with fewer_collections():
        for replication in replications:
            outcomes.append(_attempt(packed_point, Run(0, replication), _post_processed))
            if outcomes[-1].error:
                return outcomes[-1]
    return outcomes


def _attempt(packed_point: bytes, which: Run, read: Callable[[Setup, Simulator, Result], T]) -> T | Outcome:
    generators: dict[str, Any] = {}
    answer: T | Outcome
    try:
        setup, point, generators = _fresh_copy(packed_point, which)
        scenario = setup.scenario(point, _mirror.redirected) if _mirror else setup.scenario(point)
        sim = scenario.start(setup.seed, which.replication)
        answer = read(setup, sim, sim.run(setup.until, setup.warmup))
    except (Exception, SystemExit) as error:
        answer = _failed(error)
        # `quaysim run` would leave those generators as they are, and so do another run.
        if generators and have_drawn(generators, RandomModel(setup.seed, None, which.replication), which.repeat):
            answer = answer._replace(command=alone_command(which))
    # A module that the run was the first to import may have given it draws that other workers had too.
    return _attempt(packed_point, which, read) if _in_modules.discover() else answer


def _fresh_copy(packed_point: bytes, which: Run) -> tuple[Setup, DesignPoint, dict[str, Any]]:
    """A new copy, so that what one run does to a global variable or a parameter cannot reach the next."""
    (setup, in_setup), (point, in_point) = unpack(_packed_setup), unpack(packed_point)
    generators = _in_modules.together_with([*in_setup, *in_point])
    reseed(generators, RandomModel(setup.seed, None, which.replication), which.repeat)
    return setup, point, generators


def _all_figures(setup: Setup, sim: Simulator, result: Result) -> Readings:
    measures = read_measures(result)
    if setup.post_process:
        measures |= _extracted(setup.post_process(sim, result), measures)
    figures = tuple(measures)
    layout = figures, tuple(unit_of(figure, result) for figure in figures)
    packed_layout = _layouts.get(layout) or _layouts.setdefault(layout, pickle.dumps(layout))
    return Readings(packed_layout, array("d", measures.values()), result.warnings)


def _post_processed(setup: Setup, sim: Simulator, result: Result) -> Outcome:
    assert setup.post_process is not None
    measures = _extracted(setup.post_process(sim, result), {})
    return Outcome(tuple(measures), list(map(float, measures.values())), result._main_warnings)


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
