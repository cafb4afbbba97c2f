"""How many replications it takes for an interval to be narrow enough."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from quaysim.experiment.analysis.samples import Sample
from quaysim.experiment.measures import as_figure, find_figure
from quaysim.experiment.outcomes import Figure
from quaysim.kernel.checks import whole_number
from quaysim.kernel.errors import ModelError
from quaysim.simulation.run_length import checked_precision
from quaysim.stats.warnings import ResultWarning, WarningCategory


@dataclass(frozen=True)
class Precision:
    share: float
    """The largest half-width of the interval, as a share of the mean."""
    figure: Figure
    most_replications: int

    @classmethod
    def asked(cls, share: float | None, of: Figure | None, most: int, first: int) -> "Precision | None":
        """What an experiment's arguments ask for, if anything. It begins with `first` replications."""
        if share is None and of is None:
            return None
        share = checked_precision(share)
        if first < 2:
            raise ModelError("precision needs at least 2 replications to begin with.")
        return cls(share, as_figure("of", of), whole_number("max_replications", most, first))

    def excess(self, samples: Sequence[Sample]) -> float:
        """How many times too wide the widest interval is."""
        figure = find_figure((figure for sample in samples for figure in sample.figures), self.figure)
        intervals = [sample.interval(figure) for sample in samples]
        return max(self._excess(each.mean, each.reach) for each in intervals)

    def next_count(self, samples: Sequence[Sample], count: int) -> int:
        """The number of replications to go on to, which is `count` if it is time to stop."""
        if (excess := self.excess(samples)) <= 1:
            return count
        # The spread is only an estimate, so no round more than doubles the count.
        return min(math.ceil(count * min(excess, math.sqrt(2)) ** 2 - 1e-9), self.most_replications)

    def notes(self, samples: Sequence[Sample], count: int) -> list[ResultWarning]:
        if self.excess(samples) <= 1:
            return []
        finding = (
            f"After {count:,} replications, {self.figure[1]} at {self.figure[0]!r} is not known to within"
            f" {100 * self.share:g}% at every point."
        )
        return [ResultWarning(finding, "Raise max_replications, or run for longer.", WarningCategory.PRECISION)]

    def _excess(self, mean: float, half: float) -> float:
        if half == 0:
            return 0
        return half / (self.share * abs(mean)) if mean and math.isfinite(half) else math.inf
