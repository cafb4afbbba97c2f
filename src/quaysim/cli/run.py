"""`quaysim run`."""

import json
import math
import sys
from contextlib import ExitStack, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from quaysim.cli.failures import INTERRUPTED
from quaysim.cli.loading import load_scenario
from quaysim.cli.progress import progress_bar
from quaysim.cli.trace import trace_file, trace_writer
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import located
from quaysim.kernel.units import Moment
from quaysim.simulation.result import Result
from quaysim.simulation.simulator import Simulator


def run(
    model: str,
    /,
    *,
    settings: Annotated[list[str] | None, Parameter(name="--set", metavar="NAME=VALUE", json_list=False)] = None,
    until: Annotated[str | None, Parameter(metavar="TIME")] = None,
    # Cyclopts would round 2.5 to a whole number.
    seed: Annotated[int | None, Parameter(converter=lambda _, tokens: int(tokens[0].value))] = None,
    as_json: Annotated[bool, Parameter(name="--json", show_default=False)] = False,
    unfold: Annotated[bool, Parameter(show_default=False)] = False,
    trace: Annotated[list[Path] | None, Parameter(consume_multiple=(0, 1), metavar="[FILE]")] = None,
) -> int:
    """Run a model once and print its figures. Ctrl-C stops it and prints the figures so far.

    Args:
        model: A model file or the name of an example. FILE:NAME chooses among several scenarios.
        settings: Set one of the scenario's parameters, as in --set gates=7. Repeat it for more.
        until: When to stop: a number in the model's time unit, a duration such as 30d, or a date.
        seed: The seed of all random streams.
        as_json: Print the figures as JSON, and nothing else.
        unfold: Give every lane, fork and join a row of its own.
        trace: Write every event as CSV to FILE, or print them if there is no FILE.
    """
    is_printing_trace = trace == []
    with ExitStack() as stack:
        if as_json:
            stack.enter_context(redirect_stdout(sys.stderr))
        sim = load_scenario(model, settings or ()).start(seed)
        clock = sim.model(TimeModel)
        end = _end_time(clock, sim.until if until is None else until)
        if trace is not None:
            sim.trace(trace_writer(stack.enter_context(trace_file(trace[-1])) if trace else sys.stdout))
        if sys.stderr.isatty() and not is_printing_trace:
            stack.enter_context(progress_bar(clock, end))
        result, is_interrupted = _run_until_interrupted(sim, until)
    if as_json:
        print(strict_json(result.to_dict() | {"interrupted": is_interrupted}))
    else:
        print("\n" * is_printing_trace + result.table(fold=not unfold))
    return INTERRUPTED if is_interrupted else 0


def _end_time(clock: TimeModel, until: Moment | None) -> float | None:
    if until is None or until == math.inf:
        return None
    with located("until"):
        return clock.scale.number(clock.scale.moment(until))


def _run_until_interrupted(sim: Simulator, until: str | None) -> tuple[Result, bool]:
    try:
        return sim.run(until), False
    except KeyboardInterrupt:
        result = sim.result()
    notice = f"Interrupted by Ctrl-C at {result.duration:,.10g} {result.time_unit}. These are the figures so far."
    return replace(result, warnings=(*result.warnings, notice)), True


def strict_json(data: object) -> str:
    """JSON with null for the NaN or infinity that a user's own model may report."""
    return json.dumps(json.loads(json.dumps(data), parse_constant=lambda _: None), indent=2)
