"""The event log, as CSV."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import TextIO

from quaysim.formats.tables.exports import not_a_formula
from quaysim.kernel.errors import InputError
from quaysim.kernel.model import TraceRow
from quaysim.report.text.spelling import printable

_HEADER = "time,node,event,identity,item\n"


def trace_writer(stream: TextIO) -> Callable[[TraceRow], object]:
    """Write the header, and return the function that writes a row."""
    stream.write(_HEADER)
    write = csv.writer(stream, lineterminator="\n").writerow
    return lambda row: write((row.time, _name(row.label), _name(row.event), _name(row.identity), _cell(row.item)))


@contextmanager
def trace_file(path: Path) -> Iterator[TextIO]:
    """Open a file for the log. An earlier trace is the only file that it replaces."""
    try:
        if path.is_file() and not _is_trace(path):
            raise InputError(f"{path} exists and is not a trace, so it is left alone. Give --trace another file.")
        stream = path.open("w", encoding="utf-8")
    except OSError as error:
        raise InputError(f"The trace cannot be written to {path}: {error.strerror}.") from None
    with stream:
        yield stream


def _is_trace(path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as existing:
        return existing.read(len(_HEADER)) == _HEADER


def _cell(value: object) -> str:
    """A value on one line, with an apostrophe before text that a spreadsheet would run as a formula."""
    text = printable(str(value))
    guarded = not_a_formula(text)
    return text if guarded == text or isinstance(value, Real) else guarded


_name = lru_cache(maxsize=4096, typed=True)(_cell)
