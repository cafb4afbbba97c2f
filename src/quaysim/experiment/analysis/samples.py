"""The runs of each point as a matrix, and Student's t intervals over them."""

import functools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from quaysim.experiment.measures import grows_in_overload, possible_range
from quaysim.experiment.outcomes import Figure, Outcome, Run
from quaysim.report.sweep import Interval
from quaysim.stats.engine.meters import BIN_BITS
from quaysim.stats.figures import COUNTS, ESTIMATES, SHARE_OF, WAITED_FOR

Numbers: TypeAlias = NDArray[np.float64]

_ZERO_IF_ABSENT = frozenset({*COUNTS, "occupancy", "occupancy.max"})
_QUANTILE = re.compile(rf"({'|'.join(ESTIMATES)})\.p\d+")
# A run's quantile is the middle of a bin, which reaches at most this share of it to either side.
_HALF_A_BIN = 0.5 ** (BIN_BITS + 1)
# Sums taken in another order differ by about this share.
_ROUNDING_ERROR = 1e-12


@dataclass(frozen=True)
class Sample:
    """A row for each run of one point, and a column for each figure. What is missing is NaN."""

    runs: Sequence[Run]
    figures: tuple[Figure, ...]
    values: Numbers
    rounding: Numbers
    """For each figure, how far all runs may be off alike. No interval is narrower."""
    are_differences: bool = False
    is_overloaded: bool = False
    """If so, the figures that depend on the length of the runs get no interval."""

    @functools.cached_property
    def columns(self) -> dict[Figure, int]:
        return {figure: column for column, figure in enumerate(self.figures)}

    @functools.cached_property
    def by_replication(self) -> tuple[NDArray[np.int64], Numbers]:
        """Repeats share their random numbers, so together they count as one observation."""
        replications, starts = np.unique([run.replication for run in self.runs], return_index=True)
        if len(replications) == len(self.runs):
            return replications, self.values
        return replications, np.array([_mean(repeats) for repeats in np.split(self.values, starts[1:])])

    @functools.cached_property
    def intervals(self) -> Numbers:
        """The rows are the mean, and the low and the high end."""
        intervals = _t_intervals(self.by_replication[1], self.rounding)
        if not self.are_differences:
            # The true mean cannot lie beyond these, so cutting the interval there costs none of its confidence.
            least, most = _possible_ranges(self.figures)
            is_within = ~((self.values < least) | (self.values > most)).any(axis=0)
            intervals[1:] = np.where(is_within, np.clip(intervals[1:], least, most), intervals[1:])
        if self.is_overloaded:
            intervals[1:, [grows_in_overload(measure) for _, measure in self.figures]] = np.nan
        return intervals

    def interval(self, figure: Figure) -> Interval:
        if figure not in self.columns:
            return Interval(np.nan, np.nan, np.nan)
        return Interval(*self.intervals[:, self.columns[figure]].tolist())

    def minus(self, other: "Sample") -> "Sample":
        """The differences, replication by replication, in the figures that both have."""
        (mine, my_values), (theirs, their_values) = self.by_replication, other.by_replication
        replications, my_rows, their_rows = np.intersect1d(mine, theirs, return_indices=True)
        figures = tuple(figure for figure in self.figures if figure in other.columns)
        my_columns, their_columns = ([each.columns[figure] for figure in figures] for each in (self, other))
        with np.errstate(invalid="ignore"):
            subtracted = their_values[their_rows][:, their_columns]
            differences = my_values[my_rows][:, my_columns] - subtracted
            differences[abs(differences) < _ROUNDING_ERROR * abs(subtracted)] = 0
        rounding = np.maximum(self.rounding[my_columns], other.rounding[their_columns])
        runs = [Run(0, int(replication)) for replication in replications]
        return Sample(runs, figures, differences, rounding, are_differences=True)


def samples_of(outcomes: Mapping[Run, Outcome], points: int) -> list[Sample]:
    """A failed run is a row of NaN. Where all runs of a point failed, it has the figures of the other points."""
    runs: list[list[Run]] = [[] for _ in range(points)]
    for run in sorted(outcomes):
        runs[run.point].append(run)
    everywhere = _union([outcomes[run].figures for each in runs for run in each])
    return [_sample(each, [outcomes[run] for run in each], everywhere) for each in runs]


def for_many(interval: Interval, observations: int, comparisons: int) -> Interval:
    """So that so many intervals all hold together, with 95% confidence (Bonferroni's rule)."""
    from scipy.special import stdtrit

    return interval.widened(
        float(stdtrit(observations - 1, 1 - 0.025 / comparisons) / stdtrit(observations - 1, 0.975))
    )


def _t_intervals(values: Numbers, least_half: Numbers) -> Numbers:
    from scipy.special import stdtrit

    counts, mean = (~np.isnan(values)).sum(axis=0), _mean(values)
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        variance = np.nansum((values - mean) ** 2, axis=0) / (counts - 1)
        distinct, places = np.unique(counts, return_inverse=True)
        half: Numbers = np.maximum(stdtrit(distinct - 1, 0.975)[places] * np.sqrt(variance / counts), least_half)
        half[(counts < 2) | ~np.isfinite(mean)] = np.nan
        return np.array([mean, mean - half, mean + half])


def _mean(values: Numbers) -> Numbers:
    with np.errstate(invalid="ignore"):
        mean: Numbers = np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0)
    # Rounding must not give equal values a spread.
    least, most = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    return np.where(least == most, least, mean)


def _union(layouts: Sequence[tuple[Figure, ...]]) -> tuple[Figure, ...]:
    distinct = [layout for layout in {id(layout): layout for layout in layouts}.values() if layout]
    if len(distinct) == 1:
        return distinct[0]
    return tuple(dict.fromkeys(figure for layout in distinct for figure in layout))


def _sample(runs: Sequence[Run], outcomes: Sequence[Outcome], everywhere: tuple[Figure, ...]) -> Sample:
    figures = _union([outcome.figures for outcome in outcomes]) or everywhere
    if figures != everywhere:
        # A state or a cause that only other points have can then be compared, and can meet a constraint.
        own = set(figures)
        wholes = {_whole_of(figure) for figure in figures} - {None} | {(label, WAITED_FOR) for label, _ in figures}
        figures += tuple(figure for figure in everywhere if figure not in own and _whole_of(figure) in wholes)
    sample = Sample(runs, figures, np.full((len(runs), len(figures)), np.nan), np.zeros(len(figures)))
    for row, outcome in zip(sample.values, outcomes, strict=True):
        if outcome.figures == figures:
            row[:] = outcome.values
        else:
            if outcome.figures:
                row[_zero_if_absent(figures, outcome)] = 0
            row[[sample.columns[figure] for figure in outcome.figures]] = outcome.values
    quantiles, least, most = _quantile_columns(figures)
    values = sample.values[:, quantiles]
    # Small whole numbers have a bin each, and a constant is given as it is.
    is_exact = (values == np.floor(values)) & (abs(values) * _HALF_A_BIN < 1)
    is_exact |= sample.values[:, least] == sample.values[:, most]
    sample.rounding[quantiles] = _HALF_A_BIN * abs(_mean(np.where(is_exact, 0, values)))
    return sample


def _zero_if_absent(figures: Sequence[Figure], outcome: Outcome) -> list[int]:
    """The columns of what did not occur in a run: a rare key of a split, a state of a level, or a cause of waiting."""
    known = [figure for figure, value in zip(outcome.figures, outcome.values, strict=True) if not math.isnan(value)]
    wholes = set(map(_whole_of, known)) - {None} | {(label, WAITED_FOR) for label, name in known if name == "time"}
    return [at for at, figure in enumerate(figures) if figure[1] in _ZERO_IF_ABSENT or _whole_of(figure) in wholes]


def _whole_of(figure: Figure) -> Figure | None:
    """Equal for figures that divide one whole among them."""
    label, measure = figure
    if measure.startswith(f"{WAITED_FOR}."):
        return label, WAITED_FOR
    return (label, SHARE_OF) if measure.startswith(SHARE_OF) else None


@functools.lru_cache(maxsize=1)
def _possible_ranges(figures: tuple[Figure, ...]) -> Numbers:
    return np.array([possible_range(measure) for _, measure in figures], np.float64).reshape(-1, 2).T


@functools.lru_cache(maxsize=1)
def _quantile_columns(figures: tuple[Figure, ...]) -> NDArray[np.intp]:
    """In three rows: the column of each quantile, and those of the least and the greatest of the same quantity."""
    columns = {figure: column for column, figure in enumerate(figures)}
    found = [
        [column, *(columns.get((label, f"{match[1]}.{end}"), column) for end in ("min", "max"))]
        for (label, measure), column in columns.items()
        if (match := _QUANTILE.fullmatch(measure))
    ]
    return np.array(found, dtype=np.intp).reshape(-1, 3).T
