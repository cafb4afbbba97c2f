"""Finds the figures that are too low because the run went on after its log had ended."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from quaysim.kernel.errors import listing
from quaysim.stats.estimate import Estimate, Reason
from quaysim.stats.figures import Figures
from quaysim.stats.parts import Parts
from quaysim.stats.warnings import ResultWarning, WarningCategory

_SHARE_THAT_MATTERS = 0.05


def log_ended(
    logs: Sequence[str], fed: Iterable[Figures], warmup: float, end: float, now: float, unit: str
) -> Iterator[ResultWarning]:
    """`fed` are the parts that get items only from these logs, the last of which ended at `end`."""
    share = (now - max(end, warmup)) / (now - warmup)
    diluted = [part.path for part in fed if _is_diluted(part.occupancy, warmup, end)]
    if diluted and share >= _SHARE_THAT_MATTERS:
        yield ResultWarning(
            f"The log of {listing(logs)} ended at {end:,.10g} {unit}, and {share:.0%} of the measured time came after"
            f" that. This lowers the utilization and the mean number inside of {listing(diluted)}.",
            "End the run with the log, by until=, or replay a longer one.",
            WarningCategory.LOG_ENDED,
            diluted,
        )


def _is_diluted(level: Estimate, warmup: float, end: float) -> bool:
    """A part that is still working off its backlog is not."""
    steps = list(zip((0.0, *level.series_times), level.series_times, level.series, strict=False))
    before = [mean for start, stop, mean in steps if start < end and (stop > warmup or end <= warmup)]
    return bool(before) and (level.mean or 0) < (1 - _SHARE_THAT_MATTERS) * sum(before) / len(before)


def with_dilution_marked(parts: Parts, warnings: Iterable[ResultWarning]) -> Parts:
    """The diluted figures lose their intervals, and give that as the reason."""
    diluted = {path for each in warnings if each.category is WarningCategory.LOG_ENDED for path in each.parts}

    def mark(part: Figures) -> Figures:
        if part.path not in diluted:
            return part
        return replace(part, occupancy=_marked(part.occupancy), utilization=_marked(part.utilization))

    return parts.amended(mark) if diluted else parts


def _marked(estimate: Estimate) -> Estimate:
    return estimate if estimate.mean is None else replace(estimate, low=None, high=None, reason=Reason.DILUTED)
