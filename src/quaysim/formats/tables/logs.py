"""A port's call log: a table in order of time."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, tzinfo
from typing import TYPE_CHECKING, Any, Self

from quaysim.formats.tables.table import Origin, Table
from quaysim.formats.tables.values.columns import Column
from quaysim.kernel.errors import InputError, listing
from quaysim.kernel.time.zones import is_named_as_utc

if TYPE_CHECKING:
    import polars as pl


class Log(Table):
    """A table whose rows are in order of time. Made by `read_log`."""

    def __init__(
        self,
        origin: Origin,
        columns: dict[str, Column],
        lines: pl.Series,
        zone: tzinfo | None,
        time: str,
        skipped: tuple[int, ...],
        time_from: Sequence[str],
    ) -> None:
        super().__init__(origin, columns, lines, zone)
        self.time = time
        """The key under which each row holds its time."""
        self.skipped = skipped
        """The lines of the file that `skip_bad_times=True` left out."""
        # The file's columns from which the time was read: one, or a date's and a time's.
        self._time_from = time_from
        self._sort()

    def __repr__(self) -> str:
        return f"<Log of {len(self):,} rows by {self.time!r}, with columns {listing(self._columns)}>"

    def in_zone(self, zone: str | tzinfo) -> Self:
        log = super().in_zone(zone)
        if self.zone is None and self._columns[self.time].has_dates:
            if log.zone != UTC and (column := next(filter(is_named_as_utc, self._time_from), None)):
                raise InputError(
                    f"{self._origin.source}: column {column!r} has no offsets, so it would be taken as local time in"
                    f" {log.zone}, against its name. Say which it is, as in read_log(..., zone='UTC')."
                )
            log._sort()
        return log

    def _first_times(self, count: int) -> list[Any]:
        """Without the cost of making their rows."""
        return self._values(self.time, 0, count)

    def _sort(self) -> None:
        """Rows with the same time keep the file's order."""
        import polars as pl

        times = self._columns[self._readable(self.time)].comparable()
        if not times.is_sorted():
            order = pl.DataFrame({"time": times, "line": self._lines}).select(pl.arg_sort_by("time", "line"))
            in_order = self._take(order.to_series())
            self._columns, self._lines = in_order._columns, in_order._lines
