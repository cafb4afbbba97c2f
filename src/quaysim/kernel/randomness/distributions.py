"""The distributions that models use. Sizes may be plain numbers or durations such as "6 min"."""

import math
from collections.abc import Iterable, Mapping
from datetime import timedelta
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator

from quaysim.kernel.checks import LARGEST_COUNT, check_list, check_weights, is_infinite, is_number, whole_number
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.randomness.distribution import Discrete, Distribution, Family, Parametric
from quaysim.kernel.time.units import Duration, as_quantity

T = TypeVar("T")

# Redrawing until a value is in bounds would take too long below this chance.
_LEAST_CHANCE_IN_BOUNDS = 1e-4
# A normal tail beyond this many deviations is too small for a float to show.
_NO_TAIL = 10.0
_GREATEST_RATIO = 1e100
# A function of the item may ask for the same few distributions millions of times.
_described = lru_cache(maxsize=256)(Parametric)


def exponential(mean: Duration) -> Distribution[Any]:
    """Memoryless times. As the gaps between arrivals, they make a Poisson process."""
    return _described(_EXPONENTIAL, (_size("exponential", "mean", mean),))


def erlang(mean: Duration, k: int) -> Distribution[Any]:
    """The sum of `k` equal exponential phases, with `mean` as the mean of the whole."""
    with located("erlang"):
        phases = whole_number("k", k, least=1)
    return _described(_ERLANG, (_size("erlang", "mean", mean),), (phases,))


def gamma(mean: Duration, std: Duration) -> Distribution[Any]:
    """A gamma distribution with this mean and standard deviation."""
    return _described(_GAMMA, (_size("gamma", "mean", mean), _size("gamma", "std", std)))


def lognormal(mean: Duration, std: Duration) -> Distribution[Any]:
    """A lognormal distribution. The mean and standard deviation are those of the values, not of their logarithms."""
    return _described(_LOGNORMAL, (_size("lognormal", "mean", mean), _size("lognormal", "std", std)))


def normal(
    mean: Duration = 0.0,
    std: Duration = 1.0,
    low: Duration | None = None,
    high: Duration | None = None,
    *,
    clamp: bool = False,
    keep_mean: bool = False,
) -> Distribution[Any]:
    """A normal distribution. Values outside [low, high) are drawn again or, with `clamp`, moved onto the bound.

    Either moves the mean. With only `low`, `keep_mean` shifts the bell so that the values do average `mean`.
    """
    sizes = (
        _signed("normal", "mean", mean),
        _size("normal", "std", std),
        -math.inf if low is None or (is_number(low) and low == -math.inf) else _signed("normal", "low", low),
        math.inf if high is None or is_infinite(high) else _signed("normal", "high", high),
    )
    if clamp or keep_mean:
        return _described(_ADJUSTED_NORMAL, sizes, (bool(clamp), bool(keep_mean)))
    return _described(_NORMAL, sizes)


def uniform(low: Duration, high: Duration) -> Distribution[Any]:
    """Any value in [low, high), all equally likely."""
    return _described(_UNIFORM, (_signed("uniform", "low", low), _signed("uniform", "high", high)))


def uniform_int(low: int, high: int) -> Distribution[int]:
    """Any whole number from `low` to `high`, both included, all equally likely."""
    with located("uniform_int"):
        ends = whole_number("low", low, least=-LARGEST_COUNT), whole_number("high", high, least=-LARGEST_COUNT)
    return _described(_UNIFORM_INT, (), ends)


def triangular(low: Duration, mode: Duration, high: Duration) -> Distribution[Any]:
    """For an estimate of the least, the most likely and the greatest value."""
    given = {"low": low, "mode": mode, "high": high}
    return _described(_TRIANGULAR, tuple(_signed("triangular", name, value) for name, value in given.items()))


def weibull(shape: float, scale: Duration) -> Distribution[Any]:
    """A Weibull distribution, whose mean is scale * gamma(1 + 1 / shape)."""
    exponent = _size("weibull", "shape", shape)
    if isinstance(exponent, timedelta) or exponent == 0:
        raise ModelError(f"weibull: shape must be a plain number above zero, not {shape!r}.")
    return _described(_WEIBULL, (_size("weibull", "scale", scale),), (exponent,))


def empirical(values: Iterable[T]) -> Distribution[T]:
    """One of the observed `values`, all equally likely."""
    check_list("empirical: values", values)
    if isinstance(values, str) or not isinstance(values, Iterable) or not (observed := list(values)):
        raise ModelError(f"empirical needs a list of at least one value, not {values!r}.")
    return Discrete(observed)


def choice(weights: Mapping[T, float]) -> Distribution[T]:
    """One of the keys, with a chance in proportion to its weight: `choice({"import": 3, "export": 1})`."""
    if not isinstance(weights, Mapping):
        raise ModelError('choice needs a weight for each value, as in {"import": 3, "export": 1}.')
    with located("choice"):
        return Discrete(list(weights), check_weights("the weights", weights.values()))


def _signed(family: str, name: str, value: Duration) -> float | timedelta:
    if type(value) is not float and type(value) is not int:
        with located(f"{family}, {name}"):
            value = as_quantity(value)
        if isinstance(value, timedelta):
            return value
    if not -1e300 < value < 1e300:
        raise ModelError(f"{family}: {name} must be a finite number, not {value!r}.")
    return float(value)


def _size(family: str, name: str, value: Duration) -> float | timedelta:
    if (type(value) is float or type(value) is int) and 0 <= value < 1e300:  # this may run once for every item
        return value + 0.0
    size = _signed(family, name, value)
    if (size.total_seconds() if isinstance(size, timedelta) else size) < 0:
        raise ModelError(f"{family}: {name} cannot be negative, but it is {value!r}.")
    return size


def _constant(size: int | None, value: float) -> Any:
    return value if size is None else np.full(size, value)


def _draw_exponential(rng: Generator, size: int | None, mean: float) -> Any:
    return rng.standard_exponential(size) * mean


def _draw_erlang(rng: Generator, size: int | None, mean: float, k: int) -> Any:
    return rng.gamma(k, mean / k, size)


def _draw_uniform(rng: Generator, size: int | None, low: float, high: float) -> Any:
    return low + (high - low) * rng.random(size)


def _draw_uniform_int(rng: Generator, size: int | None, low: int, high: int) -> Any:
    drawn = rng.integers(low, high, size, endpoint=True)
    return int(drawn) if size is None else drawn


def _draw_weibull(rng: Generator, size: int | None, scale: float, shape: float) -> Any:
    return rng.weibull(shape, size) * scale


def _draw_gamma(rng: Generator, size: int | None, mean: float, std: float) -> Any:
    return rng.gamma((mean / std) ** 2, std * std / mean, size) if std else _constant(size, mean)


def _draw_lognormal(rng: Generator, size: int | None, mean: float, std: float) -> Any:
    variance = math.log1p((std / mean) ** 2)
    return rng.lognormal(math.log(mean) - variance / 2, math.sqrt(variance), size)


def _draw_normal(rng: Generator, size: int | None, mean: float, std: float, low: float, high: float) -> Any:
    if size is None:
        while not low <= (value := rng.normal(mean, std)) < high:
            pass
        return value
    kept = np.empty(0)
    while len(kept) < size:
        drawn = rng.normal(mean, std, size)
        kept = np.concatenate([kept, drawn[(low <= drawn) & (drawn < high)]])
    return kept[:size]


def _draw_adjusted_normal(
    rng: Generator, size: int | None, mean: float, std: float, low: float, high: float, clamp: bool, keep_mean: bool
) -> Any:
    centre = _centre_for(mean, std, low, clamp) if keep_mean else mean
    if not clamp:
        return _draw_normal(rng, size, centre, std, low, high)
    if size is None:
        return min(max(rng.normal(centre, std), low), high)
    return rng.normal(centre, std, size).clip(low, high)


@lru_cache(maxsize=256)
def _centre_for(mean: float, std: float, low: float, clamp: bool) -> float:
    """Where the bell must be centred for the values to average `mean`, once those below `low` are dealt with."""
    if mean - low >= _NO_TAIL * std:
        return mean
    # Bisect on the number of deviations by which the centre lies above the bound.
    below, above = -_NO_TAIL, _NO_TAIL
    for _ in range(64):
        z = (below + above) / 2
        chance = math.erfc(-z / math.sqrt(2)) / 2
        excess = z * chance + math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
        if std * (excess if clamp else excess / chance) < mean - low:
            below = z
        else:
            above = z
    return low + above * std


def _draw_triangular(rng: Generator, size: int | None, low: float, mode: float, high: float) -> Any:
    return rng.triangular(low, mode, high, size) if low < high else _constant(size, low)


def _check_mean(mean: float, std: float) -> str | None:
    if mean <= 0:
        return "the mean must be above zero."
    is_in_proportion = std == 0 or 1 / _GREATEST_RATIO < std / mean < _GREATEST_RATIO
    return None if is_in_proportion else "the mean and std are too far apart to calculate with."


def _check_order(*sizes: float) -> str | None:
    return None if list(sizes) == sorted(sizes) else "the values must be in rising order."


def _check_normal(mean: float, std: float, low: float, high: float) -> str | None:
    if std == 0:
        chance = float(low <= mean < high)
    else:
        chance = (math.erf((high - mean) / std / math.sqrt(2)) - math.erf((low - mean) / std / math.sqrt(2))) / 2
    return None if chance >= _LEAST_CHANCE_IN_BOUNDS else "hardly any values lie between low and high. Widen them."


def _check_adjusted_normal(
    mean: float, std: float, low: float, high: float, clamp: bool, keep_mean: bool
) -> str | None:
    if not keep_mean:
        return None if low <= high else "low cannot be above high."
    if low == -math.inf or high < math.inf:
        return "keep_mean needs low, and no high."
    if mean <= low:
        return "with keep_mean, the mean must be above low."
    if not clamp and _check_normal(_centre_for(mean, std, low, clamp), std, low, high):
        return "the mean is too close to low for so large a std. Use qs.gamma or qs.lognormal."
    return None


_EXPONENTIAL = Family("exponential", ("mean",), _draw_exponential)
_ERLANG = Family("erlang", ("mean", "k"), _draw_erlang)
_GAMMA = Family("gamma", ("mean", "std"), _draw_gamma, _check_mean)
_LOGNORMAL = Family("lognormal", ("mean", "std"), _draw_lognormal, _check_mean)
_NORMAL = Family("normal", ("mean", "std", "low", "high"), _draw_normal, _check_normal)
_ADJUSTED_NORMAL = Family(
    "normal", (*_NORMAL.parameters, "clamp", "keep_mean"), _draw_adjusted_normal, _check_adjusted_normal
)
_UNIFORM_INT = Family("uniform_int", ("low", "high"), _draw_uniform_int, _check_order)
_UNIFORM = Family("uniform", ("low", "high"), _draw_uniform, _check_order)
_TRIANGULAR = Family("triangular", ("low", "mode", "high"), _draw_triangular, _check_order)
_WEIBULL = Family("weibull", ("scale", "shape"), _draw_weibull)
