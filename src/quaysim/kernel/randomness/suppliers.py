"""Distributions that are made from a value, a sequence or another distribution."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from numpy.random import Generator

from quaysim.kernel.checks import check_function, is_number, whole_number
from quaysim.kernel.errors import ModelError, RunError, located
from quaysim.kernel.randomness.distribution import Discrete, Distribution, FrozenDistribution, as_distribution

T = TypeVar("T")


def constant(value: T) -> Distribution[T]:
    """Always `value`."""
    return _Constant([value])


def checked(
    source: Distribution[T] | FrozenDistribution, test: Callable[[T], object], tries: int = 1000
) -> Distribution[T]:
    """The values of `source` that pass `test`. Others are drawn again, and `tries` refusals in a row are an error."""
    with located("checked"):
        check_function("test", test)
        return _Checked(_distribution(source), test, whole_number("tries", tries, least=1))


def rounded(source: Distribution[Any] | FrozenDistribution) -> Distribution[int]:
    """The values of `source`, rounded to the nearest whole number: `rounded(normal(20, 5, low=1))`."""
    with located("rounded"):
        return _Rounded(_distribution(source))


def in_turn(items: Iterable[T]) -> Distribution[T]:
    """The `items` one by one, whatever the seed, and then an error. It is used up, so make a new one for each run."""
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise ModelError(f"in_turn needs a list or another iterable of values, not {items!r}.")
    return _InTurn(items)


def _distribution(source: object) -> Distribution[Any]:
    distribution = as_distribution(source)
    if distribution is None:
        raise ModelError(f"{source!r} is not a distribution. Give one such as qs.normal(10, 2).")
    return distribution


class _Constant(Discrete[T]):
    __slots__ = ()

    def __repr__(self) -> str:
        return f"constant({self._values[0]!r})"


class _Derived(Distribution[T]):
    """It draws one value at a time from its source."""

    __slots__ = ("_source",)

    def __init__(self, source: Distribution[Any]) -> None:
        self._source = source

    def block_size(self, wanted: int) -> int:
        return self._source.block_size(wanted)

    def samples(self, rng: Generator, count: int) -> list[T]:
        return [self.sample(rng) for _ in range(count)]


class _Checked(_Derived[T]):
    __slots__ = ("_test", "_tries")

    def __init__(self, source: Distribution[T], test: Callable[[T], object], tries: int) -> None:
        super().__init__(source)
        self._test, self._tries = test, tries

    def sample(self, rng: Generator) -> T:
        for _ in range(self._tries):
            value: T = self._source.sample(rng)
            if self._test(value):
                return value
        raise RunError(
            f"{self!r}: no value passed the test in {self._tries:,} tries; the last was {value!r}. Loosen the test, or"
            " raise tries=."
        )

    def __repr__(self) -> str:
        return f"checked({self._source!r})"


class _Rounded(_Derived[int]):
    __slots__ = ()

    def sample(self, rng: Generator) -> int:
        value = self._source.sample(rng)
        if not is_number(value):
            raise ModelError(f"{self!r}: {value!r} cannot be rounded. Give the parameters as plain numbers.")
        return round(float(value))

    def __repr__(self) -> str:
        return f"rounded({self._source!r})"


class _InTurn(Distribution[T]):
    __slots__ = ("_given", "_items")

    def __init__(self, items: Iterable[T]) -> None:
        self._items = iter(items)
        self._given = 0

    def block_size(self, wanted: int) -> int:
        return 1

    def samples(self, rng: Generator, count: int) -> list[T]:
        return [self._next() for _ in range(count)]

    def _next(self) -> T:
        for item in self._items:
            self._given += 1
            return item
        raise RunError(f"in_turn has run out after {self._given:,} items. Give it more, or itertools.cycle(items).")

    def __repr__(self) -> str:
        return "in_turn(...)"
