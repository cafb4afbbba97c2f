"""The numbers that an experiment keeps of each run, and their names."""

import math
from collections.abc import Iterable, Iterator

from quaysim.experiment.outcomes import Figure
from quaysim.kernel.errors import ModelError, UnknownNameError, suggest
from quaysim.kernel.labels import find_by_label, has_label
from quaysim.simulation.result import Result
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import COUNTS, ESTIMATES, TOTALS, WAITED_FOR, Figures, is_a_share, is_a_time
from quaysim.stats.key_figures import DETAILS
from quaysim.stats.traits import Trait

SHARES = {f"p{percent}": percent / 100 for percent in (10, 25, 50, 75, 90, 95, 99)}
# These have every quantile, so that their distributions can be drawn beside observed ones.
_DRAWN = ("time", "wait", "value")
_NO_PART = Figures("")


def read_measures(result: Result) -> dict[Figure, float]:
    """Every figure of a run, with NaN where it cannot be known."""
    return {
        (path, measure): math.nan if value is None else value
        for path, part in result.nodes.items()
        for measure, value in _measures_of(part)
    }


def read_measure(figure: Figure, result: Result) -> float | None:
    """One figure of a run, at a fraction of the cost of them all."""
    part, wanted = result[figure[0]], figure[1].removesuffix(".mean")
    if wanted in ESTIMATES:
        mean: float | None = getattr(part, wanted).mean
        return mean
    for measure, value in _measures_of(part):
        if measure == wanted:
            return value
    find_figure(possible_figures(result), figure)
    return None


def unit_of(figure: Figure, result: Result) -> str:
    """It is "" for a count, for a share, and for what the result does not hold."""
    part, measure = result.nodes.get(figure[0], _NO_PART), figure[1]
    if measure in part.measures:
        return part.measures[measure].unit
    return result.time_unit if is_a_time(measure) else part.unit if measure.partition(".")[0] == "value" else ""


def grows_in_overload(measure: str) -> bool:
    return measure.partition(".")[0] in ("time", "wait", "occupancy", "inside", WAITED_FOR)


def is_better_lower(measure: str) -> bool | None:
    """None where it depends on what the model is for, as with a utilization or a value of its own."""
    if measure in ("left", "entered"):
        return False
    return True if grows_in_overload(measure) or measure.partition(".")[0] in ("blocked", "lost") else None


def possible_range(measure: str) -> tuple[float, float]:
    """The least and the most that a measure can be."""
    base = measure.partition(".")[0]
    if is_a_share(measure):
        return 0, 1
    return (0 if is_a_time(measure) or base in (*COUNTS, "occupancy") else -math.inf), math.inf


def possible_figures(result: Result) -> list[Figure]:
    """The figures that a model may come to have, judged by its result before it has run."""
    usual = [*COUNTS, *TOTALS, *(measure for name in ESTIMATES for measure, _ in _spread_out(name, Estimate()))]
    return [(path, measure) for path, part in result.nodes.items() for measure in (*usual, *part.measures)]


def as_figure(name: str, value: object) -> Figure:
    match value:
        case (str(label), str(measure)):
            return label, measure
    raise ModelError(f'{name} takes a label and a measure, such as ("Departed", "time.p95"), not {value!r}.')


def find_figure(known: Iterable[Figure], wanted: Figure) -> Figure:
    """The figure with its label as a full path."""
    parts: dict[str, tuple[str, list[str]]] = {}
    for path, measure in known:
        parts.setdefault(path, (path, []))[1].append(measure)
    path, measures = find_by_label(parts, wanted[0])
    measure = wanted[1].removesuffix(".mean")
    if measure not in measures:
        raise UnknownNameError(f"{path!r} has no measure {measure!r}. {suggest(measure, measures)}")
    return path, measure


def main_measure(known: Iterable[Figure], label: str) -> str:
    """The part's own value if it has one, or else its time."""
    has_value = has_label((path for path, measure in known if measure == "value"), label)
    return "value" if has_value else "time"


def _measures_of(part: Figures) -> Iterator[tuple[str, float | None]]:
    is_own = Trait.VALUE in part.traits
    if not is_own:
        yield from ((name, getattr(part, name)) for name in COUNTS)
    for name in ESTIMATES:
        estimate = getattr(part, name)
        # A part's main figure is listed even when it is missing. The others may not apply to its kind.
        if estimate.mean is not None or name == ("value" if is_own else "time"):
            yield from [(name, estimate.mean)] if Trait.TOTAL in part.traits else _spread_out(name, estimate)
    yield from ((name, total) for name in TOTALS if (total := getattr(part, name)) is not None)
    yield from ((name, measure.value) for name, measure in part.measures.items())
    yield from ((f"{WAITED_FOR}.{cause}", time) for cause, time in part.waited_for.items())


def _spread_out(name: str, estimate: Estimate) -> list[tuple[str, float | None]]:
    plain = {"std": estimate.std, "min": estimate.min, "max": estimate.max}
    shares = {detail: share for detail, share in SHARES.items() if detail in DETAILS or name in _DRAWN}
    details = plain | dict(zip(shares, estimate.quantiles(shares.values()), strict=True))
    return [(name, estimate.mean), *((f"{name}.{detail}", value) for detail, value in details.items())]
