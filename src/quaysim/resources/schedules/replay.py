"""Puts the rows of a log on the simulator's clock."""

from collections.abc import Sequence
from copy import copy
from datetime import datetime
from typing import Any

from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.units import MICROSECOND, UNIX_EPOCH, unix_unit
from quaysim.kernel.time.zones import in_zone, with_fixed_offset


def on_clock(table: Any, scale: Timescale) -> Any:
    """A table from a file, with dates that show the local hour and subtract to elapsed time."""
    if scale.zone is None or (scale.is_zone_in_doubt and table.zone):
        return table
    return table.in_zone(scale.zone)


def with_local_dates(row: Any, scale: Timescale) -> Any:
    """The same for a dict of the user's. It is copied only if a date has to change."""
    changed = {}
    for name, value in row.items() if isinstance(row, dict) else ():
        if isinstance(value, datetime) and value == value:
            keeps_offset = value.tzinfo and scale.is_zone_in_doubt
            try:
                local = with_fixed_offset(value) if keeps_offset else in_zone(value, scale.zone)
            except ModelError:  # Left without an offset, it fails if it is used.
                continue
            if local.tzinfo != value.tzinfo:
                changed[name] = local
    if changed:
        row = copy(row)
        row.update(changed)
    return row


def as_unix_times(times: Sequence[Any], scale: Timescale) -> list[datetime]:
    """The dates, if these are Unix times which as plain numbers would leave the run idle for decades."""
    if not (times and all(map(is_number, times))):
        return []
    micros = unix_unit(min(times), max(times))
    if micros is None or int(scale.unit) < micros:
        return []
    return [UNIX_EPOCH + round(float(time) * micros) * MICROSECOND for time in times]
