"""The command that repeats one run of an experiment."""

import shlex
import sys

from quaysim.experiment.contents.inputs import portable_path
from quaysim.experiment.outcomes import Run
from quaysim.experiment.setup import DesignPoint, Setup
from quaysim.simulation.scenario import ScenarioFunction
from quaysim.simulation.settings import as_text

_EXAMPLES = "quaysim.examples."


def repeat_command(setup: Setup, point: DesignPoint, run: Run) -> str:
    """A `quaysim run` command where the command line can say it all, else a Python expression."""
    model = _model_argument(setup.scenarios[point.scenario].function)
    settings = {name: as_text(value) for name, value in setup.parameters(point).items()}
    if model is None or point.configuration or setup.post_process or None in settings.values():
        return alone_command(run)
    words = ["quaysim", "run", model]
    for name, text in settings.items():
        words += ["--set", f"{name}={text}"]
    for name, value in {"until": setup.until, "warmup": setup.warmup, "seed": setup.seed}.items():
        if value is not None:
            words += [f"--{name}", as_text(value) or str(value)]
    return shlex.join([*words, "--replication", str(run.replication)])


def alone_command(run: Run) -> str:
    repeat = f", repeat={run.repeat}" if run.repeat else ""
    return f"experiment.run_alone(point={run.point}, replication={run.replication}{repeat})"


def _model_argument(function: ScenarioFunction[...]) -> str | None:
    module = sys.modules.get(function.__module__)
    # To load the script that holds the experiment might start it all again.
    if function.__module__ == "__main__" or getattr(module, function.name, None) is not function:
        return None
    source = function.__module__.removeprefix(_EXAMPLES)
    if source == function.__module__:
        if not (file := getattr(module, "__file__", None)):
            return None
        source = portable_path(file)
    has_others = sum(isinstance(value, ScenarioFunction) for value in vars(module).values()) > 1
    return f"{source}:{function.name}" if has_others else source
