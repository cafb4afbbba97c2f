"""Tells a booking slot, as in "2021-03-14 08:00-10:00", from a time ten hours behind UTC."""

from __future__ import annotations

from typing import TYPE_CHECKING

from quaysim.formats.tables.cells import Cells

if TYPE_CHECKING:
    import polars as pl

_CLOCK = r"(?:[0-9]{1,2}[:.h][0-9]{2}|[0-9]{4})"
_SLOT = rf"^(?<start>.*[0-9][^0-9]+[0-9]+,?(?<joint>[ Tt])(?<opens>{_CLOCK}))(?<dash> ?[-\u2013] ?)(?<closes>{_CLOCK})$"
_FURTHEST_WEST = 12 * 60
_LONGEST_SLOT = 12 * 60


def without_slot_ends(table: Cells, cells: pl.Series, date_format: str | None) -> pl.Series:
    """The cells, with each slot cut down to its start."""
    import polars as pl

    is_like = cells.str.contains(rf"[ Tt]{_CLOCK} ?[-\u2013] ?{_CLOCK}$")
    if not is_like.any() or "z" in (date_format or ""):
        return cells
    # In "14 Mar 2021 - 10:00", the year is no time of day.
    parts = cells.str.extract_groups(_SLOT).struct.unnest()
    if not parts["start"].count():
        return cells
    opens, closes = (_minutes(parts[name]) for name in ("opens", "closes"))
    lengths = (closes - opens) % (24 * 60)
    could_be_slots = lengths.is_between(1, _LONGEST_SLOT).all()
    is_iso = (parts["joint"] != " ").all()
    # "10:00-05:00" may be a slot or a time with its offset. In one port, offsets differ by at most an hour.
    ends_vary = bool(pl.select(pl.lit(closes).max() - pl.lit(closes).min() > 60).item())
    is_no_offset = (closes > _FURTHEST_WEST).any() or parts["dash"].str.contains("\u2013|- ").any()
    if not is_no_offset:
        if not could_be_slots or (is_iso and not ends_vary):
            return cells
        if date_format is None and (is_iso or not ends_vary):
            fix = "For the start of each slot, pass a date_format= such as '%Y-%m-%d %H:%M'. For offsets, end it in %z."
            raise table.error(cells.name, is_like, "could hold slots, or times with a UTC offset", fix)
    return parts["start"].fill_null(cells).alias(cells.name)


def _minutes(clocks: pl.Series) -> pl.Series:
    digits = clocks.str.replace(r"[:.h]", "").cast(int)
    return digits // 100 * 60 + digits % 100
