"""Finds the header among the titles and notes at the top of a file."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Final, TypeAlias

from quaysim.formats.tables.rows import fold
from quaysim.kernel.errors import InputError

LineCells: TypeAlias = Sequence[str | None]

ROWS_SEARCHED: Final = 50
_DATE = re.compile(r"\d+[-/.]\w+[-/.]\d+[\dTZ :.+-]*")
_VALUE = re.compile(r"[-+.]*\d")


def header_score(rows: Sequence[LineCells], key: str | None) -> tuple[bool, int]:
    """For choosing a separator or a sheet: whether a row has the column `key`, and the most words in one."""
    return max((_score(row, key) for row in rows if not _is_note(row) or key), default=(False, 0))


def find_header(source: str, rows: Sequence[LineCells], key: str | None, given: int | Sequence[str] | None) -> int:
    """The index of the header, or -1 if the user has given the names in its place."""
    if isinstance(given, int):
        if given > len(rows) or not _filled(rows[given - 1]):
            raise InputError(f"{source} has nothing on line {given}, which header= names.")
        return given - 1
    if given is not None:
        return -1
    if key is not None:
        scores = [_score(row, key) for row in rows] or [(False, 0)]
        return scores.index(max(scores))
    return _by_shape(source, rows)


def _score(row: LineCells, key: str | None) -> tuple[bool, int]:
    """A header has the key, no dates, and more words than a title."""
    cells = _filled(row)
    if any(map(_DATE.fullmatch, cells)):
        return False, 0
    return key is not None and fold(key) in map(fold, cells), sum(not cell[0].isdigit() for cell in cells)


def _by_shape(source: str, rows: Sequence[LineCells]) -> int:
    """With no name to look for: the first row that is as wide as the table, unless a later one could be it too."""
    widths = {index: _width(row) for index, row in enumerate(rows) if _filled(row) and not _is_note(row)}
    if not widths:
        raise InputError(f"{source} has no table.")
    counts = Counter(widths.values())
    usual = max(counts, key=lambda width: (counts[width] * width**2, width))
    full = [index for index, width in widths.items() if width >= usual and 2 * len(_filled(rows[index])) >= usual]
    first, *later = full or widths
    cells = _filled(rows[first])
    if any(map(_DATE.fullmatch, cells)) or all(map(_VALUE.match, cells)):
        raise InputError(
            f"{source} seems to have no header, as line {first + 1} holds values. Name the columns, as in"
            " header=['time', 'height'], or give the header's line, as in header=1."
        )
    has_values = {index: any(map(_VALUE.match, _filled(rows[index]))) for index in later}
    for index in later:
        if has_values[index] or not has_values.get(index + 1) or _filled(rows[index]) == cells:
            continue
        is_set_off, is_below_values = not _filled(rows[index - 1]), any(map(has_values.get, range(index)))
        if is_set_off and not is_below_values:
            return index
        if is_set_off or not is_below_values:
            raise InputError(
                f"{source} could have its header on line {first + 1} or on line {index + 1}."
                f" Pass header={first + 1} or header={index + 1}."
            )
    return first


def _filled(row: LineCells) -> list[str]:
    return [cell.strip() for cell in row if cell and cell.strip()]


def _width(row: LineCells) -> int:
    return max(number for number, cell in enumerate(row, 1) if cell and cell.strip())


def _is_note(row: LineCells) -> bool:
    """Such as "# Heights in metres", or "Station:" with its value beside it."""
    first, *others = _filled(row) or [""]
    return first.startswith("# ") or (first.endswith(":") and not any(cell.endswith(":") for cell in others))
