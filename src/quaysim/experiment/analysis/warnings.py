"""What a reader of a study's figures must know about its runs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from quaysim.experiment.analysis.samples import Sample
from quaysim.experiment.outcomes import Outcome, Run
from quaysim.experiment.points import Shown
from quaysim.kernel.errors import listing
from quaysim.report.sweep import describe_point

_MOST_POINTS_NAMED = 4
_OVERLOAD = "Overload"
_PARTICULARS = re.compile(r"'.*'|\".*\"|\d[\d,.]*")


def is_overload(warning: str) -> bool:
    return warning.startswith(_OVERLOAD)


def is_unfinished(warning: str) -> bool:
    return warning.startswith("Unfinished")


def is_about_intervals(warning: str) -> bool:
    """Whether it only says that one run by itself gives none."""
    return "intervals" in warning and "or use replications" in warning


def doubts(outcomes: Mapping[Run, Outcome]) -> dict[int, str]:
    """For each point with runs that are in doubt, the worst that happened to them."""
    listed = outcomes.items()
    found = {run.point: "were overloaded" for run, each in listed if any(map(is_overload, each.warnings))}
    found |= {run.point: "were unfinished" for run, each in listed if any(map(is_unfinished, each.warnings))}
    return found | {run.point: "failed" for run, each in listed if each.error}


def of_failures(points: Sequence[Mapping[str, Shown]], outcomes: Mapping[Run, Outcome]) -> Iterator[str]:
    if failed := [run for run, outcome in outcomes.items() if outcome.error]:
        yield (
            f"{len(failed):,} of {len(outcomes):,} runs failed{_where(points, failed)}. The means leave them out, and"
            " so may be biased."
        )


def of_runs(points: Sequence[Mapping[str, Shown]], outcomes: Mapping[Run, Outcome]) -> Iterator[str]:
    """The runs' own warnings, overload first. Of those that differ only in labels and numbers, one stands for all."""
    alike: dict[str, dict[Run, str]] = {}
    for run, outcome in outcomes.items():
        for warning in outcome.warnings:
            alike.setdefault(_PARTICULARS.sub("", warning), {})[run] = warning
    for kind in sorted(alike, key=lambda kind: not is_overload(kind)):
        texts = Counter(alike[kind].values())
        said = "This or the like in" if len(texts) > 1 else "In"
        count = f"{len(alike[kind]):,} of {len(outcomes):,} runs"
        yield f"{texts.most_common(1)[0][0]} ({said} {count}{_where(points, list(alike[kind]))}.)"


def of_gaps(samples: Sequence[Sample], outcomes: Mapping[Run, Outcome]) -> Iterator[str]:
    labels: dict[str, None] = {}
    for sample in samples:
        is_missing = np.isnan(sample.values[[not outcomes[run].error for run in sample.runs]])
        for column in np.flatnonzero(is_missing.any(axis=0) & ~is_missing.all(axis=0)):
            labels[sample.figures[column][0]] = None
    if labels:
        yield (
            f"Some figures of {listing(labels)} are missing in some runs, so their means are over the other runs."
            " Run for longer."
        )


def _where(points: Sequence[Mapping[str, Shown]], runs: Sequence[Run]) -> str:
    counts = Counter(run.point for run in runs)
    if len(points) == 1:
        return ""
    if len(counts) == len(points):
        return ", at every point"
    named = [describe_point(points[index]) for index in list(counts)[:_MOST_POINTS_NAMED]]
    hidden = len(counts) - len(named)
    return f", at {'; '.join(named)}" + (f" and {hidden:,} more points" if hidden else "")
