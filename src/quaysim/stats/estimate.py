"""What a run says about one quantity, as plain data."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate
from typing import Any

from quaysim.kernel.checks import check_kind, check_quantile
from quaysim.kernel.errors import ModelError

_REPORTED_QUANTILES = {"p50": 0.5, "p90": 0.9, "p95": 0.95, "p99": 0.99}


class Reason(StrEnum):
    """Why an estimate has no interval. Each is the text that users see."""

    TOO_FEW = "there are too few observations"
    FEW_PERIODS = "the run covers fewer than 8 periods of its schedules"
    TOO_RARE = "it is zero in most parts of the run"
    CORRELATED = "the run is too short for its parts to be independent"
    CONSTANT = "it did not vary"
    GROWING = "the level keeps growing"
    DILUTED = "the run went on after its log had ended"
    NOT_RANDOM = "nothing in the model is random"
    ONE_TOTAL = "it is one total for the whole run"
    ONE_FIGURE = "it is one figure for the run"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Estimate:
    """The mean, spread and quantiles of a time or a level. What cannot be known is None, never 0."""

    mean: float | None = None
    std: float | None = None
    min: float | None = None
    max: float | None = None
    low: float | None = None
    """The lower end of a 95% confidence interval for the mean, where there is one."""
    high: float | None = None
    """Its upper end."""
    reason: Reason | str = ""
    """Why there is no interval, if there is none. A model of your own may give any text."""
    series_times: tuple[float, ...] = ()
    """For a level: where each step of its series ends. The first begins at time 0."""
    series: tuple[float, ...] = ()
    """The mean of the level during each step."""
    values: tuple[float, ...] = ()
    """The histogram: the middle of each bin that is not empty, in rising order."""
    weights: tuple[int, ...] = ()
    """For each bin, the number of items or, for a level, the microseconds spent there."""
    series_min: tuple[float, ...] = ()
    """The least that the level was during each step, where that is known."""
    series_max: tuple[float, ...] = ()
    """The greatest."""
    week: tuple[float | None, ...] = ()
    """Where schedules repeat: the level's mean in each of the 168 hours from Monday 00:00, by the wall clock."""
    batch_means: tuple[float, ...] = ()
    """Only with a chosen step: the usual series since the warm-up, by which growth and start-up are judged."""

    def __repr__(self) -> str:
        """What is known of it, to four digits."""
        known = {name: getattr(self, name) for name in ("mean", "low", "high", "std", "min", "max")}
        shown = [f"{name}={four_digits(value)}" for name, value in known.items() if value is not None]
        return f"Estimate({', '.join(shown + [f'reason={self.reason!r}'] * bool(self.reason))})"

    @classmethod
    def of(cls, values: Iterable[float]) -> "Estimate":
        """The estimate for values that a model has collected by itself. A run takes off those of its warm-up."""
        check_kind("values", values, Iterable, "a list of numbers")
        try:
            listed = [float(value) for value in values]
        except (TypeError, ValueError, OverflowError) as error:
            raise ModelError(f"An estimate is made of numbers: {error}.") from error
        if not listed:
            return cls()
        mean = math.fsum(listed) / len(listed)
        squares = math.fsum((value - mean) ** 2 for value in listed)
        std = math.sqrt(squares / (len(listed) - 1)) if len(listed) > 1 else None
        distinct, weights = zip(*sorted(Counter(listed).items()), strict=True)
        return cls(mean, std, distinct[0], distinct[-1], values=distinct, weights=weights)

    def quantile(self, q: float) -> float | None:
        """The least value that a share `q` of the items, or of the time, does not exceed. It is right within 1%."""
        check_quantile(q)
        return self.quantiles([q])[0]

    def to_dict(self) -> dict[str, Any]:
        """The figures by name, with the quantiles p50, p90, p95 and p99."""
        figures = {name: getattr(self, name) for name in ("mean", "low", "high", "std", "min", "max")}
        figures["reason"] = str(self.reason)
        return figures | dict(zip(_REPORTED_QUANTILES, self.quantiles(_REPORTED_QUANTILES.values()), strict=True))

    def quantiles(self, shares: Iterable[float]) -> list[float | None]:
        """As `quantile`, for several shares at once."""
        if self.min is None or self.max is None or not self.values:
            return [None for _ in shares]
        cumulative = list(accumulate(self.weights))
        found: list[float | None] = []
        for share in shares:
            # Rounding error must not carry 0.07 of 100 items over to the eighth.
            value = self.values[bisect_left(cumulative, share * cumulative[-1] * (1 - 1e-12))]
            found.append(self.min if share == 0 else self.max if share == 1 else min(max(value, self.min), self.max))
        return found


def four_digits(value: float) -> str:
    """Four significant digits, or all the whole ones."""
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
