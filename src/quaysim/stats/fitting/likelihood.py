"""Maximum likelihood for observations that may be rounded, and the distance of a distribution from them."""

import math
from typing import Any

import numpy as np
from scipy.optimize import minimize

from quaysim.stats.fitting.families import Candidate, Moments

_MOST_POINTS = 4_000


class FitData:
    """A rounded value stands for all that round to it, so ties and zeros count against no distribution."""

    def __init__(self, values: Any) -> None:
        self.count = len(values)
        self.moments = Moments(*map(float, (values.mean(), values.std(), values.min(), values.max())))
        self._distinct, counts = np.unique(values, return_counts=True)
        self._share_up_to = np.cumsum(counts) / self.count
        self.step = _rounding_step(self._distinct) if len(self._distinct) < min(self.count, _MOST_POINTS) else 0.0
        self._points, self._weights = self._distinct, counts
        if not self.step:
            # The means of runs of neighbours stand for a large sample.
            starts = np.arange(0, self.count, math.ceil(self.count / _MOST_POINTS))
            self._weights = np.diff(starts, append=self.count)
            self._points = np.add.reduceat(np.sort(values), starts) / self._weights
            if self.moments.least == 0:
                self._points = self._points.clip(self._distinct[1] / 2)

    def most_likely(self, candidate: Candidate) -> tuple[list[float], float]:
        """The best parameters, and their log-likelihood."""
        guess = np.array(candidate.guess(self.moments))

        def parameters(steps: Any) -> Any:
            return guess * np.exp(steps) if candidate.is_positive else guess + steps * self.moments.std

        def cost(steps: Any) -> float:
            tried = parameters(steps)
            if candidate.parameters[0] == "low" and tried[0] < 0 <= self.moments.least:
                return math.inf
            likelihood = self._mean_log_likelihood(candidate.law, candidate.arguments(*tried))
            return -likelihood if math.isfinite(likelihood) else math.inf

        best = np.zeros(len(guess))
        with np.errstate(all="ignore"):
            for size in (0.2, 0.02):  # A simplex may collapse on its way, so it starts afresh once.
                simplex = best + size * np.eye(len(guess) + 1, len(guess))
                options = {"initial_simplex": simplex, "xatol": 1e-5, "fatol": 1e-8}
                best = minimize(cost, best, method="Nelder-Mead", options=options).x
            return parameters(best).tolist(), -cost(best) * self.count

    def distance(self, law: Any) -> float:
        """The largest gap between the shares of the observations and of `law` that lie below any value."""
        above = self._share_up_to - law.cdf(self._distinct + self.step / 2)
        below = law.cdf(self._distinct - self.step / 2) - np.append(0, self._share_up_to[:-1])
        return float(max(np.abs(above).max(), np.abs(below).max()))

    def _mean_log_likelihood(self, law: Any, arguments: tuple[float, ...]) -> float:
        if self.step:
            edges = self._points + np.array([[-self.step / 2], [self.step / 2]])
            # Each of the two keeps its digits in one tail.
            chances = np.maximum(
                np.diff(law.cdf(edges, *arguments), axis=0), -np.diff(law.sf(edges, *arguments), axis=0)
            )
            logs = np.log(chances[0] / self.step)
        else:
            logs = law.logpdf(self._points, *arguments)
        return float((logs * self._weights).sum() / self.count)


def _rounding_step(distinct: Any) -> float:
    """The step to which the values were rounded, or 0 if they show none."""
    gaps = np.diff(distinct)
    # Subtraction leaves equal values a hair apart.
    gaps = gaps[gaps > 1e-9 * gaps.max()]
    multiples = gaps / gaps.min()
    return float(gaps.min()) if np.abs(multiples - multiples.round()).max() < 0.01 else 0.0
