"""Reads a column of text as numbers, with a decimal point or a decimal comma."""

from __future__ import annotations

from typing import TYPE_CHECKING

from quaysim.formats.tables.cells import Cells, blanked

if TYPE_CHECKING:
    import polars as pl

_GROUPING = {".": r"[,'\u2019\s]", ",": r"[.'\u2019\s]"}


def read_numbers(table: Cells, cells: pl.Series, decimal: str | None) -> pl.Series | None:
    """The numbers, null where a cell is not one; None if most cells are not numbers, or they are codes."""
    # Spares the columns of names, and those of plain whole numbers, the full patterns.
    if 2 * cells.str.contains("^[-+\u2212.,]*[0-9]").sum() < cells.count():
        return None
    if cells.str.contains("^(?:0|-?[1-9][0-9]{0,17})$").all():
        return cells.cast(int)
    digits = cells.filter(cells.str.contains("^[0-9]+$"))
    padded = digits.str.contains("^0[0-9]").any() and digits.str.len_bytes().n_unique() == 1
    if padded and not cells.str.contains("[.,]").any():
        return None
    cells = cells.str.replace("\u2212", "-", literal=True)
    fits = {mark: cells.str.contains(_pattern(mark)) for mark in _GROUPING}
    if not cells.str.contains("[.,][0-9]|[0-9][eE][+-]").any():
        # Such as the container type 22E1, where no other cell shows that these are measurements.
        fits = {mark: marked & ~cells.str.contains("[eE]") for mark, marked in fits.items()}
    if 2 * (fits["."] | fits[","]).sum() < cells.count():
        return None
    if decimal is None:
        decimal = max(fits, key=lambda mark: fits[mark].sum())
        marked = cells.str.contains("[.,]") & (fits["."] | fits[","])
        unclear = fits["."].sum() == fits[","].sum() and marked.any()
        if unclear and (not table.point_is_decimal or cells.filter(marked).str.contains(",").any()):
            problem = "has numbers that could have a decimal point or a decimal comma"
            raise table.error(cells.name, marked, problem, "Pass decimal='.' or decimal=','.")
    plain = blanked(cells, ~fits[decimal]).str.replace_all(_GROUPING[decimal], "").str.replace(",", ".", literal=True)
    if plain.str.contains("[.eE]").any():
        return plain.cast(float)
    whole = plain.cast(int, strict=False)
    # Digits too long for an integer are an identifier, which a float would round.
    return whole if whole.count() == plain.count() else None


def _pattern(decimal: str) -> str:
    whole = rf"0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:{_GROUPING[decimal]}[0-9]{{3}})+"
    return rf"^[+-]?(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]{{1,2}})?$"
