"""Samples as Polars frames."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from quaysim.experiment.analysis.samples import Sample
from quaysim.experiment.points import Shown
from quaysim.report.sweep import Interval

if TYPE_CHECKING:
    import polars as pl

_OWN_COLUMNS = frozenset({"label", "measure", *Interval._fields, "replication", "repeat", "value"})


def points_frame(points: Sequence[Mapping[str, Shown]], indices: Sequence[int] | np.ndarray) -> list[pl.Series]:
    """A column for each varied parameter, with the values of the points at `indices`."""
    import polars as pl

    columns = []
    for name in points[0]:
        values = [point[name] for point in points]
        kinds = {type(value) for value in values if value is not None}
        if kinds - {bool} and (kinds - {int, float}):
            values = [None if value is None else str(value) for value in values]
        column = pl.Series(f"parameter_{name}" if name in _OWN_COLUMNS else name, values, strict=False)
        columns.append(column.gather(np.asarray(indices, np.int64)))
    return columns


def intervals_frame(points: Sequence[Mapping[str, Shown]], samples: Mapping[int, Sample]) -> pl.DataFrame:
    import polars as pl

    intervals = np.hstack([np.empty((3, 0)), *(sample.intervals for sample in samples.values())])
    numbers = [pl.Series(name, row, nan_to_null=True) for name, row in zip(Interval._fields, intervals, strict=True)]
    return pl.DataFrame([*_names(points, samples, [1] * len(samples)), *numbers])


def runs_frame(points: Sequence[Mapping[str, Shown]], samples: Sequence[Sample], has_repeats: bool) -> pl.DataFrame:
    import polars as pl

    columns = _names(points, dict(enumerate(samples)), [len(sample.runs) for sample in samples])
    widths = [len(sample.figures) for sample in samples for _ in sample.runs]
    for name in ("replication", "repeat")[: 1 + has_repeats]:
        numbers = np.array([getattr(run, name) for sample in samples for run in sample.runs], np.int64)
        columns.append(pl.Series(name, numbers.repeat(widths)))
    values = np.concatenate([sample.values.ravel() for sample in samples])
    return pl.DataFrame([*columns, pl.Series("value", values, nan_to_null=True)])


def _names(points: Sequence[Mapping[str, Shown]], samples: Mapping[int, Sample], times: list[int]) -> list[pl.Series]:
    """The parameters, label and measure, with each sample's figures listed as often as `times` says."""
    import polars as pl

    known: dict[tuple[str, str], int] = {}
    rows = [
        np.tile(np.array([known.setdefault(figure, len(known)) for figure in sample.figures], np.int64), count)
        for sample, count in zip(samples.values(), times, strict=True)
    ]
    places = np.concatenate([np.empty(0, np.int64), *rows])
    names = pl.DataFrame(list(known), {"label": pl.String, "measure": pl.String}, orient="row")
    indices = np.array(list(samples), np.int64).repeat([len(each) for each in rows])
    return [*points_frame(points, indices), *(column.gather(places) for column in names)]
