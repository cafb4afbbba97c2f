"""When the orders of a generated problem come in. Times are in minutes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from quaysim.delivery.problems.fields import above_zero, number_field
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.kernel.time.units import Duration, to_micros, unit_micros

MOST_ORDERS = 1_000_000
_MINUTE = unit_micros("min")


@dataclass(frozen=True)
class SineRate:
    """Poisson arrivals at a rate in proportion to `1 + amplitude * sin(2π (time - shift) / period)`, or else 0."""

    period: Duration = "1h"
    amplitude: float = 1.0
    shift: Duration = 0

    def __post_init__(self) -> None:
        number_field("amplitude", self.amplitude, 0)
        minutes("shift", self.shift)
        if minutes("period", self.period) == 0:
            raise ModelError("period must be above zero.")

    def shares_of_peak(self, times: Any) -> Any:
        angles = math.tau * (times - minutes("shift", self.shift)) / minutes("period", self.period)
        return np.maximum(1 + self.amplitude * np.sin(angles), 0) / (1 + self.amplitude)


def minutes(name: str, value: Any) -> float:
    with located(name):
        return to_micros(value, _MINUTE) / _MINUTE


def draw_minutes(name: str, value: Any, rng: np.random.Generator) -> float:
    """A duration, or a draw from a distribution of durations."""
    distribution = as_distribution(value)
    return minutes(name, value if distribution is None else distribution.draw_micros(rng, None, _MINUTE) / _MINUTE)


def arrival_times(arrivals: Any, orders: float, length: float, rng: np.random.Generator) -> list[float]:
    if arrivals is None:
        return _poisson(orders, length, rng).tolist()  # type: ignore[no-any-return]
    if isinstance(arrivals, SineRate):
        return _thinned(arrivals, orders, length, rng)
    if as_distribution(arrivals) is None:
        above_zero("arrivals", minutes("arrivals", arrivals))
    times: list[float] = []
    time = 0.0
    while (time := time + draw_minutes("arrivals", arrivals, rng)) < length:
        times.append(time)
        _check_count(len(times))
    return times


def _poisson(expected: float, length: float, rng: np.random.Generator) -> Any:
    _check_count(expected)
    return np.sort(rng.uniform(0, length, rng.poisson(expected)))


def _thinned(rate: SineRate, orders: float, length: float, rng: np.random.Generator) -> list[float]:
    # Whole periods all have the same mean, so one of them and the remainder are enough to integrate.
    period = minutes("period", rate.period)
    whole, rest = divmod(length, period)
    grid = (np.arange(10_000) + 0.5) / 10_000
    area = whole * period * rate.shares_of_peak(grid * period).mean() + rest * rate.shares_of_peak(grid * rest).mean()
    if area == 0:
        raise ModelError(f"{rate} is zero all the time. Give it another shift, or a smaller amplitude.")
    candidates = _poisson(orders * length / area, length, rng)
    return [float(time) for time in candidates[rng.random(len(candidates)) < rate.shares_of_peak(candidates)]]


def _check_count(orders: float) -> None:
    if orders > MOST_ORDERS:
        raise ModelError(f"That makes over {MOST_ORDERS:,} orders. Ask for fewer, or for longer gaps between them.")
