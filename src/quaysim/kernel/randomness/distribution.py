"""What every distribution can do, and the three ways in which one is described."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from numbers import Integral
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from quaysim.kernel.checks import check_kind
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.time.units import MICROSECOND, to_micros

T_co = TypeVar("T_co", covariant=True)


class Distribution(Generic[T_co]):
    """An immutable description of something random. It holds no generator, so nodes can share it."""

    __slots__ = ()

    def sample(self, rng: np.random.Generator) -> T_co:
        """Draw one value. If the parameters have time units, it is a `timedelta`."""
        return self.samples(rng, 1)[0]

    def samples(self, rng: np.random.Generator, count: int) -> list[T_co]:
        """Draw `count` values."""
        raise NotImplementedError

    def __call__(self, seed: int) -> T_co:
        """The value for a whole number: the same number always gives the same value."""
        check_kind("The seed that a distribution is called with", seed, Integral, "a whole number")
        return self.sample(np.random.default_rng(int(seed) % 2**64))

    def block_size(self, wanted: int) -> int:
        """How many values may be drawn ahead of their use."""
        return wanted

    def draw_micros(self, rng: np.random.Generator, size: int | None, unit: int) -> Any:
        """Times in microseconds: a new array of up to `size` floats, or one float. Bare numbers count `unit`s."""
        micros = [float(to_micros(value, unit)) for value in self.samples(rng, self.block_size(size or 1))]
        return micros[0] if size is None else np.array(micros)

    def check_as_time(self, unit: int) -> None:
        """Fail if the parameters alone show that the values cannot be times."""


class Family(NamedTuple):
    """A kind of distribution. Both functions take the parameters as floats in one unit, those with a unit first."""

    name: str
    parameters: tuple[str, ...]
    draw: Callable[..., Any]
    # Returns what is wrong with the parameters taken together, if anything.
    check: Callable[..., str | None] | None = None


class Parametric(Distribution[Any]):
    """A distribution of numbers or times that is given by a few parameters."""

    __slots__ = ("_family", "_key", "_shape", "_sizes", "_timed")

    def __init__(self, family: Family, sizes: tuple[Any, ...], shape: tuple[Any, ...] = ()) -> None:
        self._family = family
        # Floats or timedeltas. They scale with the time unit, and the shape does not.
        self._sizes = sizes
        self._shape = shape
        self._key = family.name, sizes, shape
        self._timed = False
        for size in sizes:
            if type(size) is not float:
                self._timed = True
        if family.check is not None and not (self._timed and self._mixes_units()):
            self._check(1)

    def samples(self, rng: np.random.Generator, count: int) -> list[Any]:
        values: list[float] = self._family.draw(rng, count, *self._in_own_unit(), *self._shape).tolist()
        return [value * MICROSECOND for value in values] if self._timed else values

    def sample(self, rng: np.random.Generator) -> Any:
        value = self._family.draw(rng, None, *self._in_own_unit(), *self._shape)
        return value * MICROSECOND if self._timed else value

    def draw_micros(self, rng: np.random.Generator, size: int | None, unit: int) -> Any:
        sizes = self._in_unit(unit) if self._timed else self._sizes
        return self._family.draw(rng, size, *sizes, *self._shape) * float(unit)

    def check_as_time(self, unit: int) -> None:
        self._check(unit)
        for name, size in zip(self._family.parameters, self._in_unit(unit), strict=False):
            if -np.inf < size < 0:
                raise ModelError(f"{self!r} is used as a time, so its {name} cannot be negative.")

    def _in_unit(self, unit: int) -> Sequence[float]:
        return [size / MICROSECOND / unit if isinstance(size, timedelta) else size for size in self._sizes]

    def _in_own_unit(self) -> Sequence[float]:
        if not self._timed:
            return self._sizes
        if self._mixes_units():
            raise ModelError(f"{self!r} mixes times and bare numbers, whose unit is unknown here. Give each a unit.")
        return self._in_unit(1)

    def _mixes_units(self) -> bool:
        return any(isinstance(size, float) and 0 < abs(size) < np.inf for size in self._sizes)

    def _check(self, unit: int) -> None:
        if self._family.check and (problem := self._family.check(*self._in_unit(unit), *self._shape)):
            raise ModelError(f"{self!r}: {problem}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Parametric) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        values = zip(self._family.parameters, (*self._sizes, *self._shape), strict=True)
        shown = (f"{name}={_show(value)}" for name, value in values if value not in (np.inf, -np.inf))
        return f"{self._family.name}({', '.join(shown)})"


def _show(value: object) -> str:
    if isinstance(value, timedelta):
        return f"'{value.total_seconds():.10g} s'"
    return f"{value:.10g}" if isinstance(value, float) else repr(value)


class Discrete(Distribution[T_co]):
    """A distribution over listed values, which are equally likely unless they have weights."""

    __slots__ = ("_cumulative", "_micros", "_values")

    def __init__(self, values: Sequence[T_co], weights: Sequence[float] | None = None) -> None:
        self._values = tuple(values)
        self._cumulative = None if weights is None else np.cumsum(weights, dtype=float)
        self._micros: dict[int, Any] = {}

    @property
    def values(self) -> tuple[T_co, ...]:
        return self._values

    def samples(self, rng: np.random.Generator, count: int) -> list[T_co]:
        return [self._values[index] for index in self._indices(rng, count).tolist()]

    def sample(self, rng: np.random.Generator) -> T_co:
        return self._values[int(self._indices(rng, None))]

    def draw_micros(self, rng: np.random.Generator, size: int | None, unit: int) -> Any:
        self.check_as_time(unit)
        return self._micros[unit][self._indices(rng, size)]

    def check_as_time(self, unit: int) -> None:
        if unit not in self._micros:
            with located(f"{self!r} is used as a time"):
                self._micros[unit] = np.array([float(to_micros(value, unit)) for value in self._values])

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        # Without the cache, so that using it does not change an experiment's fingerprint.
        return None, {"_values": self._values, "_cumulative": self._cumulative, "_micros": {}}

    def _indices(self, rng: np.random.Generator, size: int | None) -> Any:
        if self._cumulative is None:
            return rng.integers(len(self._values), size=size)
        return self._cumulative.searchsorted(rng.random(size) * self._cumulative[-1], side="right")

    def __repr__(self) -> str:
        return f"{'empirical' if self._cumulative is None else 'choice'}({len(self._values):,} values)"


class FrozenDistribution(Protocol):
    """A frozen SciPy distribution, such as `scipy.stats.beta(2, 5)`."""

    def rvs(self, *args: Any, **kwargs: Any) -> Any: ...


class _FromSciPy(Distribution[Any]):
    __slots__ = ("_frozen",)

    def __init__(self, frozen: FrozenDistribution) -> None:
        self._frozen = frozen

    def samples(self, rng: np.random.Generator, count: int) -> list[Any]:
        return list(self._frozen.rvs(size=count, random_state=rng).tolist())

    def draw_micros(self, rng: np.random.Generator, size: int | None, unit: int) -> Any:
        return self._frozen.rvs(size=size, random_state=rng) * float(unit)

    def __repr__(self) -> str:
        return f"SciPy's {getattr(getattr(self._frozen, 'dist', None), 'name', 'distribution')}"


def as_distribution(value: Any) -> Distribution[Any] | None:
    """`value` as a distribution if it is one of ours or of SciPy's, else None."""
    if isinstance(value, Distribution):
        return value
    return _FromSciPy(value) if hasattr(value, "rvs") else None
