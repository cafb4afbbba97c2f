"""The cells of a file under their column names, with the line that each row came from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING

from quaysim.kernel.errors import InputError

if TYPE_CHECKING:
    import polars as pl

_MOST_CELLS_CITED = 5


@dataclass(frozen=True)
class Cells:
    source: str
    # Every column is text, unless the file is Parquet, which has types.
    frame: pl.DataFrame
    lines: pl.Series
    line_word: str = "row"
    # For a workbook's column: the cells that it stores as numbers, dates or durations, and null for the others.
    stored: Mapping[str, pl.Series] = field(default_factory=dict)
    # Why some columns cannot be read, whatever they hold.
    problems: Mapping[str, str] = field(default_factory=dict)
    # False where the file gives reason to think that 1.234 may be over a thousand.
    point_is_decimal: bool = True
    # A spreadsheet stores a date as the number of days since this one.
    day_zero: datetime = datetime(1899, 12, 30)

    def where(self, keep: pl.Series) -> Cells:
        """The rows that `keep` marks."""
        if keep.all():
            return self
        stored = {name: values.filter(keep) for name, values in self.stored.items()}
        return replace(self, frame=self.frame.filter(keep), lines=self.lines.filter(keep), stored=stored)

    def error(self, column: str, marked: pl.Series | None, problem: str, fix: str) -> InputError:
        """An error that cites the marked cells of a column, or all, by line and value."""
        cited = self if marked is None else self.where(marked)
        cells = zip(cited.lines.head(_MOST_CELLS_CITED), cited.frame[column], strict=False)
        places = ", ".join(
            f"{self.line_word} {n} ({'empty' if cell is None else repr(str(cell))})" for n, cell in cells
        )
        if (hidden := len(cited.lines) - _MOST_CELLS_CITED) > 0:
            places += f" and {hidden:,} more"
        return InputError(f"{self.source}: column {column!r} {problem}: {places}. {fix}")


def under_header(body: Cells, header: Sequence[str | None]) -> Cells:
    """The cells with their columns named. One that has neither a name nor a value is left out."""
    if len(header) != body.frame.width:
        raise InputError(f"{body.source} has {body.frame.width} columns, but header= names {len(header)}.")
    names: dict[str, str] = {}
    problems = {}
    for number, (title, cells) in enumerate(zip(header, body.frame, strict=True), start=1):
        name = " ".join((title or "").split())
        if name in names:
            problems[name] = f"{body.source} has two columns named {name!r}. Rename one of them."
        if name or (cells.cast(str).str.strip_chars() != "").any():
            while not name or name in names:
                name = f"{name or 'column'}_{number}"
            names[name] = cells.name
    if not names:
        raise InputError(f"{body.source} is empty.")
    frame = type(body.frame)({name: body.frame[old] for name, old in names.items()})
    stored = {name: body.stored[old].alias(name) for name, old in names.items() if old in body.stored}
    return replace(body, frame=frame, stored=stored, problems=problems)


def blanked(cells: pl.Series, marked: pl.Series) -> pl.Series:
    """The cells, with the marked ones null."""
    return cells.set(marked, None) if marked.any() else cells


def count_from(first: int, rows: int) -> pl.Series:
    import polars as pl

    return pl.int_range(first, first + rows, eager=True)
