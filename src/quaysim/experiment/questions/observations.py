"""Observed values as numbers by class, from whatever holds them, and the intervals of their mean and quantiles."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np

from quaysim.experiment.analysis.samples import Numbers
from quaysim.experiment.points import rows_of
from quaysim.formats.tables.rows import find_column
from quaysim.formats.tables.table import Table
from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import InputError, ModelError, listing
from quaysim.kernel.time.units import to_micros, unit_micros
from quaysim.report.sweep import Interval

_BATCHES, _FEWER_BATCHES = 10, 5
_MOST_CORRELATION = 0.1
"""Between neighbouring batches, before they are made longer."""


class Observations(NamedTuple):
    """In the order given, and in the unit that runs are measured in."""

    overall: Numbers
    by_class: dict[str, Numbers]
    skipped: int
    """How many were empty."""


def read_observations(
    given: Any, column: str | Sequence[str] | None, by: str | None, scale: float, time_unit: str
) -> Observations:
    """A bare number is multiplied by `scale`. `time_unit` is "" where the figure is no time."""
    values: list[float] = []
    classes: dict[str, list[float]] = {}
    cells = _cells(given, column, by)
    for place, key, cell in cells:
        if (value := _as_number(place, cell, scale, time_unit)) is not None:
            values.append(value)
            if key is not None:
                classes.setdefault(str(key).strip(), []).append(value)
    if not values:
        raise InputError("There are no observed values to compare with.")
    return Observations(
        np.array(values), {key: np.array(each) for key, each in classes.items()}, len(cells) - len(values)
    )


def is_sorted(values: Numbers) -> bool:
    """Then their order says nothing of when they were seen."""
    steps = np.diff(values)
    return len(values) >= 2 * _BATCHES and bool(steps.any() and ((steps >= 0).all() or (steps <= 0).all()))


def observed_mean(values: Numbers) -> Interval:
    mean, reach = float(values.mean()), _reach(values, is_sorted(values))
    if values.min() < 0 or not reach < mean:
        return Interval(mean, mean - reach, mean + reach)
    # Times are skewed: a sample that lacks the long ones has both too low a mean and too little spread.
    return Interval(mean, mean * math.exp(-reach / mean), mean + reach * (1 + reach / mean))


def observed_quantile(values: Numbers, share: float) -> Interval:
    """Woodruff's interval: that of the share at or below the quantile, carried over to the values."""
    middle = quantile_of(values, share)
    # Where many values equal the quantile, the share below it and the share up to it differ.
    spreads = [_reach(each.astype(float), is_sorted(values)) for each in (values < middle, values <= middle)]
    reach = max(*spreads, 1.96 * math.sqrt(share * (1 - share) / len(values)))
    if math.isnan(reach) or not reach < share < 1 - reach:
        return Interval(middle, math.nan, math.nan)
    return Interval(middle, quantile_of(values, share - reach), quantile_of(values, share + reach))


def quantile_of(values: Numbers, share: float) -> float:
    """Defined as a run's is: the least value that this share does not exceed."""
    return float(np.quantile(values, share, method="inverted_cdf"))


def _reach(values: Numbers, are_independent: bool) -> float:
    """Half the 95% interval of the mean. One long wait brings the next, so neighbours are taken in batches."""
    if len(values) < 2:
        return math.nan
    plain = _t_reach(values)
    if are_independent or len(values) < 2 * _BATCHES:
        return plain

    def batch_means(count: int) -> Numbers:
        return np.array([batch.mean() for batch in np.array_split(values, count)])

    fine = batch_means(2 * _BATCHES) - values.mean()
    is_correlated = fine[1:] @ fine[:-1] > _MOST_CORRELATION * (fine @ fine)
    return max(plain, _t_reach(batch_means(_FEWER_BATCHES if is_correlated else _BATCHES)))


def _t_reach(values: Numbers) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / math.sqrt(len(values)))


def _cells(given: Any, column: str | Sequence[str] | None, by: str | None) -> list[tuple[str, Any, Any]]:
    """For each observation: where it stands, its class, and the cell or the pair of cells."""
    if isinstance(given, str | bytes) or not (isinstance(given, Iterable) or hasattr(given, "columns")):
        raise ModelError(
            f"The observed values are a list or a table, not {given!r:.200}. Read a file with qs.read_table."
        )
    if isinstance(given, Mapping) and column is None and by is None:
        return [(f"{key!r}, {place}", key, cell) for key in given for place, _, cell in _cells(given[key], None, None)]
    rows = (
        [dict(zip(given, row, strict=True)) for row in zip(*given.values(), strict=True)]
        if isinstance(given, Mapping)
        else list(rows_of(given))
    )
    if not (rows and isinstance(rows[0], Mapping)):
        if rows and (column is not None or by is not None):
            raise ModelError("column= and by= name the columns of a table, but the observed values are a plain list.")
        return [(f"value {number}", None, cell) for number, cell in enumerate(rows, 1)]
    known = list(rows[0])
    by = by and find_column(by, known, "The table")
    wanted = (
        [name for name in known if name != by] if column is None else [column] if isinstance(column, str) else column
    )
    if len(wanted) != 1 and (column is None or len(wanted) != 2):
        raise InputError(
            f"Say which column holds the observed values, or which two hold their start and end: {listing(known)}."
        )
    names = [find_column(name, known, "The table") for name in wanted]
    lines = given.lines if isinstance(given, Table) else range(1, len(rows) + 1)
    return [
        (
            f"{listing(names)} in row {line}",
            by and row[by],
            row[names[0]] if len(names) == 1 else (row[names[0]], row[names[1]]),
        )
        for line, row in zip(lines, rows, strict=True)
    ]


def _as_number(place: str, cell: Any, scale: float, time_unit: str) -> float | None:
    ends = cell if isinstance(cell, tuple) else (cell,)
    # Only NaN and pandas' NaT differ from themselves.
    if any(end is None or (isinstance(end, float | datetime) and end != end) for end in ends):
        return None
    try:
        if len(ends) == 2:
            start, end = ends
            # Two dates in one zone would be subtracted by the wall clock.
            cell = (
                timedelta(seconds=end.timestamp() - start.timestamp())
                if getattr(start, "tzinfo", None)
                else end - start
            )
        if is_number(cell):
            value = float(cell) * scale
        elif time_unit and isinstance(cell, timedelta):
            value = cell / timedelta(microseconds=unit_micros(time_unit))
        else:
            value = _duration(cell, scale, time_unit)
    except (TypeError, ValueError, AttributeError):
        value = math.nan
    if not math.isfinite(value) or (time_unit and value < 0):
        wanted = "a length of time that is not negative" if time_unit else "a number"
        shown = " to ".join(map(str, ends))
        raise InputError(
            f"Of the observed values, {place} is {shown!r:.200}, but must be {wanted}. Correct or clear it."
        )
    return value


def _duration(cell: Any, scale: float, time_unit: str) -> float:
    """Text such as "12.5" or "1h 30min"."""
    try:
        return float(str(cell)) * scale
    except ValueError:
        return to_micros(cell, unit_micros(time_unit)) / unit_micros(time_unit)
