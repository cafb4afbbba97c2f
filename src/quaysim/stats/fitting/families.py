"""The distributions that `fit` tries, each as quaysim and as SciPy know it."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from scipy import stats

from quaysim.kernel.randomness import distributions


class Moments(NamedTuple):
    mean: float
    std: float
    least: float
    most: float


class Candidate(NamedTuple):
    make: Callable[..., Any]
    parameters: tuple[str, ...]
    is_positive: bool
    """Whether its values and parameters are all above zero."""
    law: Any
    arguments: Callable[..., tuple[float, ...]]
    """SciPy's shapes, location and scale for the parameters."""
    guess: Callable[[Moments], tuple[float, ...]]
    critical: float
    """What the Kolmogorov-Smirnov distance times the root of n passes in 1% of samples, with fitted parameters."""


def _lognormal(mean: float, std: float) -> tuple[float, ...]:
    variance = math.log1p((std / mean) ** 2)
    return math.sqrt(variance), 0, mean * math.exp(-variance / 2)


def _weibull_guess(data: Moments) -> tuple[float, ...]:
    shape = max((data.std / data.mean) ** -1.086, 0.2)  # Justus's approximation
    return shape, data.mean / math.gamma(1 + 1 / shape)


def _bounds(data: Moments) -> tuple[float, float]:
    low = data.least - data.std / 10
    return max(low, 0.0) if data.least >= 0 else low, data.most + data.std / 10


def _triangular_guess(data: Moments) -> tuple[float, ...]:
    low, high = _bounds(data)
    return low, min(max(3 * data.mean - low - high, data.least), data.most), high


# The critical values of the gamma and the triangular depend on the shape. These are the largest for common shapes.
CANDIDATES = (
    Candidate(
        distributions.exponential, ("mean",), True, stats.expon, lambda mean: (0, mean), lambda data: data[:1], 1.308
    ),
    Candidate(
        distributions.gamma,
        ("mean", "std"),
        True,
        stats.gamma,
        lambda mean, std: ((mean / std) ** 2, 0, std * std / mean),
        lambda data: data[:2],
        1.13,
    ),
    Candidate(distributions.lognormal, ("mean", "std"), True, stats.lognorm, _lognormal, lambda data: data[:2], 1.035),
    Candidate(
        distributions.weibull,
        ("shape", "scale"),
        True,
        stats.weibull_min,
        lambda shape, scale: (shape, 0, scale),
        _weibull_guess,
        1.007,
    ),
    Candidate(
        distributions.normal, ("mean", "std"), False, stats.norm, lambda *same: same, lambda data: data[:2], 1.035
    ),
    Candidate(
        distributions.uniform,
        ("low", "high"),
        False,
        stats.uniform,
        lambda low, high: (low, high - low),
        _bounds,
        1.628,
    ),
    Candidate(
        distributions.triangular,
        ("low", "mode", "high"),
        False,
        stats.triang,
        lambda low, mode, high: ((mode - low) / (high - low), low, high - low),
        _triangular_guess,
        1.5,
    ),
)
