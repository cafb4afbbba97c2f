"""Finds the distribution that describes observed times or sizes."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from quaysim.kernel.checks import check_list
from quaysim.kernel.errors import ModelError, UnknownNameError, located, suggest
from quaysim.kernel.randomness.distribution import Distribution
from quaysim.kernel.randomness.distributions import empirical
from quaysim.kernel.time.units import MICROSECOND, as_quantity, unit_micros

if TYPE_CHECKING:
    from quaysim.stats.fitting.families import Candidate
    from quaysim.stats.fitting.likelihood import FitData

_FEWEST_VALUES = 10
_FEWEST_DISTINCT = 5
_FEWEST_TO_TELL_APART = 100
# A huge sample tells every formula from real data, also where no model would notice the difference.
_HARMLESS_DISTANCE = 0.02
_HARMLESS_SHIFT_OF_MEAN = 0.05
_MOST_CUT_OFF_A_NORMAL = 0.005


@dataclass(frozen=True)
class Fit:
    """One kind of distribution, with the parameters that make the values most likely."""

    name: str
    distribution: Distribution[Any]
    code: str
    """How to write it in a model."""
    distance: float
    """The largest gap between the shares of the values and of the distribution that lie below any value."""
    bic: float
    """The Bayesian information criterion. Less is better, and a parameter more must earn its place."""
    problem: str
    """Why it does not fit, or "" if it does."""

    @property
    def fits(self) -> bool:
        """Whether it passes both tests. If not, `problem` says why."""
        return not self.problem


@dataclass(frozen=True, repr=False)
class Fits:
    """What `fit` found, best first. Look one up by its rank or by a name such as "gamma". Print it for a table."""

    ranking: tuple[Fit, ...]
    empirical: Distribution[Any]
    """Draws from the values themselves."""
    _summary: str
    _advice: str

    @property
    def best(self) -> Distribution[Any]:
        """The best distribution that fits, or `empirical` if none does."""
        return next((fit.distribution for fit in self if fit.fits), self.empirical)

    def __iter__(self) -> Iterator[Fit]:
        return iter(self.ranking)

    def __getitem__(self, key: int | str) -> Fit:
        if not isinstance(key, str):
            return self.ranking[key]
        by_name = {fit.name: fit for fit in self}
        if key not in by_name:
            raise UnknownNameError(f"No {key!r} was fitted to these values. {suggest(key, by_name)}")
        return by_name[key]

    def __repr__(self) -> str:
        width = max((len(fit.code) for fit in self), default=0)
        least = min((fit.bic for fit in self), default=0)
        heading = [f"{'distribution':{width}}  distance  BIC over best  fits"] if self.ranking else []
        rows = [
            f"{fit.code:{width}}  {fit.distance:8.1%}  {fit.bic - least:13,.1f}  {'yes' if fit.fits else 'no: '}"
            + fit.problem
            for fit in self
        ]
        return "\n".join([self._summary, *heading, *rows, fill(self._advice, 110)])


def fit(values: Iterable[Any]) -> Fits:
    """Fit the usual distributions to numbers or durations, and rank them. `.best` is ready to use in a model."""
    from quaysim.stats.fitting.families import CANDIDATES
    from quaysim.stats.fitting.likelihood import FitData

    with located("fit"):
        observed = _checked(values)
        numbers, unit = _in_one_unit(observed)
    summary = f"{len(numbers):,} values with mean {_show(numbers.mean(), unit)} and std {_show(numbers.std(), unit)}"
    if len(np.unique(numbers)) < _FEWEST_DISTINCT:
        advice = "There are too few different values for a formula. Use qs.empirical(values), which `.best` gives."
        return Fits((), empirical(observed), summary, advice)
    data = FitData(numbers)
    tried = (
        _fit_one(candidate, data, unit)
        for candidate in CANDIDATES
        if data.moments.least >= 0 or not candidate.is_positive
    )
    ranking = sorted(filter(None, tried), key=lambda fit: (not fit.fits, fit.bic))
    summary += f", rounded to {_show_step(data.step, unit)}" if data.step else ""
    return Fits(tuple(ranking), empirical(observed), summary, _advice(ranking, numbers))


def _fit_one(candidate: "Candidate", data: "FitData", unit: str) -> Fit | None:
    found, likelihood = data.most_likely(candidate)
    if not math.isfinite(likelihood):
        return None
    name, law = candidate.make.__name__, candidate.law(*candidate.arguments(*found))
    parameters = dict(zip(candidate.parameters, found, strict=True))
    if name == "normal" and data.moments.least >= 0:
        if law.cdf(0) > _MOST_CUT_OFF_A_NORMAL:
            return None
        parameters["low"] = 0
    units = {parameter: "" if parameter == "shape" or not value else unit for parameter, value in parameters.items()}
    try:
        sizes = {key: f"{value!r} {units[key]}" if units[key] else value for key, value in parameters.items()}
        distribution = candidate.make(**sizes)
    except ModelError:  # A wild fit can be beyond the clock's range.
        return None
    # Enough digits to show the spread of values that lie far from zero.
    digits = 4 + int(math.log10(max(abs(data.moments.mean) / data.moments.std, 1)))
    shown = (
        f"{key}=" + ('"{}"' if units[key] else "{}").format(_show(value, units[key], digits))
        for key, value in parameters.items()
    )
    distance, root = data.distance(law), math.sqrt(data.count)
    mean = data.moments.mean
    problem = ""
    if distance > max(candidate.critical / root, _HARMLESS_DISTANCE):
        problem = "another shape"
    # A few huge values hardly move the distance, yet they fill a queue.
    elif abs(law.mean() - mean) > max(_HARMLESS_SHIFT_OF_MEAN * abs(mean), 3 * min(law.std(), data.moments.std) / root):
        problem = f"its mean is {_show(law.mean(), unit)}"
    bic = len(found) * math.log(data.count) - 2 * likelihood
    return Fit(name, distribution, f"qs.{name}({', '.join(shown)})", distance, bic, problem)


def _advice(ranking: list[Fit], numbers: Any) -> str:
    if not any(fit.fits for fit in ranking):
        zeros = np.mean(numbers == 0)
        hint = f" {zeros:.0%} of the values are zero: check that they are real." if zeros > _HARMLESS_DISTANCE else ""
        return f"None of these fits. Use qs.empirical(values), which `.best` gives.{hint}"
    few = " With so few values, a wrong shape can pass too." if len(numbers) < _FEWEST_TO_TELL_APART else ""
    return f"Use {ranking[0].code}, which `.best` gives.{few}"


def _checked(values: Any) -> list[Any]:
    check_list("values", values)
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise ModelError(f"values must be a list of numbers or durations, not {values!r:.200}.")
    observed = []
    for number, value in enumerate(values, 1):
        try:
            if value is None or value != value:
                raise ModelError("it is missing. Leave it out.")
            size = value if type(value) is float else as_quantity(value)
            if not (isinstance(size, timedelta) or -1e100 < size < 1e100):
                raise ModelError(f"{value!r} is too large. Leave it out.")
        except ModelError as error:
            raise ModelError(f"value {number:,}: {error}") from None
        if isinstance(size, timedelta) and size < timedelta():
            raise ModelError(f"value {number:,} is a negative duration, -{-size}. Correct it, or leave it out.")
        observed.append(size)
    if len(observed) < _FEWEST_VALUES:
        raise ModelError(f"it needs at least {_FEWEST_VALUES} values, but got {len(observed)}. Try qs.triangular.")
    return observed


def _in_one_unit(observed: list[Any]) -> tuple[Any, str]:
    """Plain numbers, and their unit if they were durations."""
    timed = [isinstance(value, timedelta) for value in observed]
    if not any(timed):
        return np.array(observed, dtype=float), ""
    if not all(timed):
        raise ModelError(f"value {timed.index(False) + 1:,} is a bare number, but others are durations. Use one kind.")
    micros = np.array([value / MICROSECOND for value in observed])
    unit = _unit_for(micros.mean() / 2)
    return micros / unit_micros(unit), unit


def _unit_for(micros: float) -> str:
    return next((unit for unit in ("d", "h", "min") if round(micros) >= unit_micros(unit)), "s")


def _show_step(step: float, unit: str) -> str:
    if not unit:
        return _show(step, unit)
    micros = step * unit_micros(unit)
    return _show(micros / unit_micros(_unit_for(micros)), _unit_for(micros))


def _show(number: float, unit: str, digits: int = 4) -> str:
    return f"{float(f'{number:.{digits}g}'):.15g} {unit}".rstrip()
