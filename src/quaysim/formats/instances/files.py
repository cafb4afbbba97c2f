"""Reads pickup-and-delivery instances and their solutions."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from quaysim.delivery.problems.problem import Problem
from quaysim.formats.instances import gendreau, li_lim, sartori_buriol
from quaysim.formats.instances.lines import InstanceLine, lines_of
from quaysim.formats.output import FilePath, as_path
from quaysim.formats.reading import decode, read_file
from quaysim.kernel.checks import check_option
from quaysim.kernel.errors import InputError, ModelError, suggest

_PARSERS: dict[str, Callable[..., Problem]] = {
    "gendreau06": gendreau.parse,
    "li_lim": li_lim.parse,
    "sartori_buriol": sartori_buriol.parse,
}
_ROUTE = re.compile(r"route\s*#?\s*[0-9]+\s*:(.*)", re.IGNORECASE)


def read_instance(
    path: FilePath, *, format: str | None = None, encoding: str = "utf-8", types: Iterable[type] = (), **options: Any
) -> Problem:
    """Read a problem. Its `format` is told from the content: "gendreau06", "li_lim", "sartori_buriol" or "json".

    The three benchmark formats take `vehicles`, the size of the fleet. Gendreau06 also takes `requests` (the first so
    many), `minutes`, `tick`, `diversion`, `real_time` and `offline`. `types` are your own classes in a JSON file.
    """
    path = as_path(path)
    if format is not None:
        check_option("format", format, [*_PARSERS, "json"])
    with _reading(path, encoding) as text:
        lines = lines_of(text)
        if not lines:
            raise InputError("It is empty.")
        format = format or _format_of(lines, path.name)
        known = list(inspect.signature(_PARSERS[format]).parameters)[2:] if format in _PARSERS else []
        if unknown := [option for option in options if option not in known]:
            raise InputError(f"The format {format} has no option {unknown[0]!r}. {suggest(unknown[0], known)}")
        return Problem.from_json(text, types) if format == "json" else _PARSERS[format](lines, path.stem, **options)


def read_solution(path: FilePath, *, encoding: str = "utf-8") -> list[list[int]]:
    """The tasks of each line like `Route 1 : 5 3 7 8`. Any lines before the first of them are passed over."""
    with _reading(as_path(path), encoding) as text:
        routes: list[list[int]] = []
        for line in lines_of(text):
            if route := _ROUTE.fullmatch(line.text):
                routes.append([_task(line, cell) for cell in route[1].split()])
            elif routes or re.match(r"route\s*#?\s*[0-9]", line.text, re.IGNORECASE):
                raise line.error(f"it must be like 'Route 1 : 5 3 7 8', not {line.text!r:.60}.")
        if not routes:
            raise InputError("It has no line like 'Route 1 : 5 3 7 8'.")
        return routes


@contextmanager
def _reading(path: Path, encoding: str) -> Iterator[str]:
    """Gives the text of a file, and names the file in errors."""
    text = decode(path, read_file(path), encoding)
    try:
        yield text
    except (InputError, ModelError) as error:
        raise InputError(f"{path}: {error}") from None


def _format_of(lines: list[InstanceLine], name: str) -> str:
    first = lines[0]
    if first.text.startswith("{"):
        return "json"
    if gendreau.NAME.search(name) or len(first.text.split()) == len(gendreau.COLUMNS):
        return "gendreau06"
    if ":" in first.text and not any(_ROUTE.match(line.text) for line in lines):
        return "sartori_buriol"
    if len(first.text.split()) == len(li_lim.HEADER):
        return "li_lim"
    raise first.error(
        "an instance must begin with 'vehicles capacity speed' (Li & Lim), 'NAME: ...' (Sartori & Buriol),"
        f" 11 numbers (Gendreau06) or '{{' (JSON), not with {first.text!r:.60}."
    )


def _task(line: InstanceLine, cell: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", cell):
        raise line.error(f"a task must be a whole number, with spaces between tasks, not {cell!r:.40}.")
    return int(cell)
