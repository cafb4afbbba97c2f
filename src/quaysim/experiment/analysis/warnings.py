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
from quaysim.stats.warnings import ResultWarning, WarningCategory

_MOST_POINTS_NAMED = 4
_PARTICULARS = re.compile(r"'.*'|\".*\"|\d[\d,.]*")
# The warnings that put a point's figures in doubt, the worst first, and what they say of its runs.
FLAWS = {
    WarningCategory.UNFINISHED: "were unfinished",
    WarningCategory.OVERLOAD: "were overloaded",
    WarningCategory.STUCK: "got stuck",
    WarningCategory.TOO_SHORT: "were too short",
    WarningCategory.STILL_INSIDE: "ended with many items inside",
}


def flaws_by_point(outcomes: Mapping[Run, Outcome]) -> dict[int, str]:
    """For each point with runs that are in doubt, the worst that happened to them."""
    seen = {(run.point, warning.category) for run, outcome in outcomes.items() for warning in outcome.warnings}
    found = {point: FLAWS[flaw] for flaw in reversed(FLAWS) for point, category in seen if category is flaw}
    return dict(sorted((found | {run.point: "failed" for run, each in outcomes.items() if each.error}).items()))


def of_failures(points: Sequence[Mapping[str, Shown]], outcomes: Mapping[Run, Outcome]) -> Iterator[ResultWarning]:
    if failed := [run for run, outcome in outcomes.items() if outcome.error]:
        has_means = {run.point for run in failed} & {run.point for run, each in outcomes.items() if not each.error}
        effect = "The means leave them out, and so may be biased." if has_means else "There are no figures for them."
        yield ResultWarning(
            f"{len(failed):,} of {len(outcomes):,} runs failed{_where(points, failed)}. {effect}",
            category=WarningCategory.FAILED_RUNS,
        )


def of_missing_runs(planned: int, done: int) -> Iterator[ResultWarning]:
    if planned > done:
        finding = f"{planned - done:,} of {planned:,} runs have not been done."
        yield ResultWarning(finding, "Start the sweep again to finish it.", WarningCategory.INTERRUPTED)


def of_runs(points: Sequence[Mapping[str, Shown]], outcomes: Mapping[Run, Outcome]) -> Iterator[ResultWarning]:
    """The runs' own warnings, overload first. Of those that are alike, the most common stands for all."""
    alike: dict[tuple[WarningCategory, str], dict[Run, ResultWarning]] = {}
    for run, outcome in outcomes.items():
        for warning in outcome.warnings:
            # Without a remedy to tell them apart, as in a user's own text, those count as alike that differ in no word.
            likeness = warning.remedy or _PARTICULARS.sub("", warning)
            alike.setdefault((warning.category, likeness), {})[run] = warning
    for _, by_run in sorted(alike.items(), key=lambda pair: pair[0][0] is not WarningCategory.OVERLOAD):
        texts = Counter(by_run.values())
        usual = texts.most_common(1)[0][0]
        said = "This or the like in" if len(texts) > 1 else "In"
        scope = f"{said} {len(by_run):,} of {len(outcomes):,} runs{_where(points, list(by_run))}."
        parts = dict.fromkeys(path for warning in by_run.values() for path in warning.parts)
        yield ResultWarning(usual.finding, usual.remedy, usual.category, parts, scope)


def of_gaps(samples: Sequence[Sample], outcomes: Mapping[Run, Outcome]) -> Iterator[ResultWarning]:
    labels: dict[str, None] = {}
    for sample in samples:
        is_missing = np.isnan(sample.values[[not outcomes[run].error for run in sample.runs]])
        for column in np.flatnonzero(is_missing.any(axis=0) & ~is_missing.all(axis=0)):
            labels[sample.figures[column][0]] = None
    if labels:
        yield ResultWarning(
            f"Some figures of {listing(labels)} are missing in some runs, so their means are over the other runs.",
            "Run for longer.",
            WarningCategory.MISSING_FIGURES,
            labels,
        )


def _where(points: Sequence[Mapping[str, Shown]], runs: Sequence[Run]) -> str:
    counts = Counter(run.point for run in runs)
    if len(points) == 1:
        return ""
    if len(counts) == len(points):
        return ", at every point"
    named = [
        describe_point(points[index]) if points[index] else "the starting design"
        for index in list(counts)[:_MOST_POINTS_NAMED]
    ]
    hidden = len(counts) - len(named)
    return f", at {'; '.join(named)}" + (f" and {hidden:,} more points" if hidden else "")
