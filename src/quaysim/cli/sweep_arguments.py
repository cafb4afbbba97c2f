"""The ranges, figures and constraints of the commands that run a model many times, read from text."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain
from typing import Any

from quaysim.cli.options import name_and_value, read_figure
from quaysim.experiment.asked import Condition
from quaysim.experiment.points import check_run_count
from quaysim.kernel.errors import ModelError
from quaysim.report.sweep import DESIGN, spelled_value
from quaysim.simulation.scenario import ScenarioFunction
from quaysim.simulation.settings import read_value, value_reader

_NUMBER = r"[+-]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d{1,2})?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})(?::({_NUMBER}))?")
_OPEN_RANGE = re.compile(rf"{_NUMBER}\s*\.\..*|\.\.\s*{_NUMBER}")
_CONSTRAINT = re.compile(rf"(.+?)(<=|>=|<|>)\s*+({_NUMBER})")


def read_goal(minimize: str | None, maximize: str | None, subject_to: Sequence[str]) -> dict[str, Any]:
    """What --minimize or --maximize, and --subject-to, ask for, as the arguments of `Study.best`."""
    if minimize is None and maximize is None and not subject_to:
        return {}
    if (minimize is None) == (maximize is None):
        raise ModelError("To name the best point, give either --minimize or --maximize, as in --minimize gates.")
    least, most = (read_figure("--minimize", text) if text and ":" in text else text for text in (minimize, maximize))
    return {"minimize": least, "maximize": most, "subject_to": [_read_constraint(text) for text in subject_to]}


def read_target(text: str) -> Condition | tuple[str, str, float] | str:
    """As a constraint, where the name of a key figure may stand for the figure, or for all of it."""
    if not (found := _CONSTRAINT.fullmatch(text.strip())):
        if ":" in text or {"<", ">", "="} & set(text):
            raise ModelError(f"--where takes a target in quotes, as in 'Departed:time.p95<=60', not {text!r}.")
        return text
    limit = found[2], float(found[3])
    return (*read_figure("--where", found[1]), *limit) if ":" in found[1] else (found[1].strip(), *limit)


def read_range(text: str) -> tuple[str, tuple[float, float]]:
    name, _, span = text.partition("=")
    if not (found := _RANGE.fullmatch(span.strip())) or found[3]:
        raise ModelError(f"Give the parameter and the range to search, as in per_hour=30..70, not {text!r}.")
    return name.strip(), (_number(found[1]), _number(found[2]))


def read_steps(texts: Iterable[str]) -> dict[str, float]:
    steps = dict(name_and_value("--step", "gates=2", text) for text in texts)
    for name, size in steps.items():
        if not re.fullmatch(_NUMBER, size.strip()):
            raise ModelError(f"--step {name}: expected a number, not {size!r}.")
    return {name: _number(size.strip()) for name, size in steps.items()}


def read_grid(function: ScenarioFunction[...], texts: Iterable[str]) -> dict[str, list[Any]]:
    grid = {}
    for name, listed in (name_and_value("--vary", "gates=5,6,7", text) for text in texts):
        if name in grid:
            raise ModelError(f"--vary has {name!r} twice. List all its values in one, as in --vary {name}=1,2,5..9.")
        grid[name] = [_spelled_out(name, piece) for piece in _pieces(listed)]
    check_run_count(math.prod(sum(count for count, _ in pieces) for pieces in grid.values()))
    return {
        name: list(map(value_reader(function, name, "--vary"), chain.from_iterable(texts for _, texts in pieces)))
        for name, pieces in grid.items()
    }


def read_baseline(function: ScenarioFunction[...], texts: Iterable[str]) -> dict[str, Any]:
    pairs = (name_and_value("--baseline", "gates=6", text) for text in texts)
    is_name = DESIGN not in function.signature.parameters
    return {
        name: text if is_name and name == DESIGN else read_value(function, name, text, "--baseline")
        for name, text in pairs
    }


def find_point(points: Sequence[Mapping[str, Any]], option: str, texts: Iterable[str]) -> dict[str, Any]:
    """As `read_baseline`, for a saved study. With no scenario to give types, values are matched by how they read."""
    baseline = {}
    for name, text in (name_and_value(option, "gates=6", text) for text in texts):
        values = {spell(point.get(name)): point.get(name) for point in points for spell in (str, spelled_value)}
        baseline[name] = values.get(text.strip(), text)
    return baseline


def _number(text: str) -> float:
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def _read_constraint(text: str) -> Condition:
    if not (found := _CONSTRAINT.fullmatch(text.strip())):
        raise ModelError(f"--subject-to takes a constraint in quotes, as in 'Departed:time.p95<=60', not {text!r}.")
    return (*read_figure("--subject-to", found[1]), found[2], float(found[3]))


def _pieces(text: str) -> Iterator[str]:
    """The text between those commas that are not in brackets."""
    depth = start = 0
    for place, character in enumerate(f"{text},"):
        depth += (character in "([{") - (character in ")]}")
        if character == "," and (depth <= 0 or place == len(text)):
            yield text[start:place].strip()
            start = place + 1


def _spelled_out(name: str, piece: str) -> tuple[int, Iterable[str]]:
    """How many values a piece stands for, and their texts."""
    if not piece:
        raise ModelError(f"--vary {name}: a value is empty. List them as in {name}=5,6,7.")
    if not (found := _RANGE.fullmatch(piece)):
        if _OPEN_RANGE.fullmatch(piece):
            raise ModelError(f"--vary {name}: {piece!r} is not a range. Write FIRST..LAST or FIRST..LAST:STEP.")
        return 1, [piece]
    # Decimals, so that 0.1..0.3:0.1 ends at 0.3.
    first, last, step = Decimal(found[1]), Decimal(found[2]), Decimal(found[3] or 1)
    if not step or (last - first) / step < 0:
        raise ModelError(f"--vary {name}: the range {piece} is empty. Put the smaller end first, with a step above 0.")
    if not found[3] and (first != int(first) or last != int(last)):
        raise ModelError(f"--vary {name}: a range of fractions needs a step, as in {piece}:0.1.")
    count = int((last - first) / step) + 1
    return count, (f"{first + index * step:f}" for index in range(count))
