"""How long to warm up, and how long to run."""

from collections.abc import Callable, Iterator
from typing import Any

from quaysim.kernel.checks import check_option, is_number
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.units import Moment
from quaysim.simulation.result import Result
from quaysim.stats.batches import settling_point
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import ESTIMATES, main_level

_LEVELS_JUDGED = 5
_FIRST_LOOK = 1 / 1000
_GROWTH = 1.3


def warm_up_end(clock: TimeModel, warmup: Moment, end: int | None) -> int:
    """When a warm-up of a given length is over, which must be before the run is."""
    with located("warmup"):
        cut = clock.not_past(warmup)
    if cut and end is not None and cut >= end:
        raise ModelError(
            f"A warm-up of {clock.scale.describe(cut)} leaves nothing of a run of {clock.scale.describe(end)}."
            " Give a shorter warmup, or a later until."
        )
    return cut


def warm_up_checkpoints(end: int) -> list[int]:
    """Maxima cannot be taken back, so an automatic warm-up ends at the first of these times that is late enough."""
    return [end // part for part in (32, 16, 8, 4, 2)]


def has_settled(result: Result) -> bool:
    """Whether MSER finds the start-up of each of the largest levels well within the time so far."""
    levels = map(main_level, result.nodes.values())
    largest = sorted(levels, key=lambda level: -abs(level.mean or 0))[:_LEVELS_JUDGED]
    return all(3 * settling_point(list(level.series)) <= len(level.series) for level in largest if level.series)


def precision_checkpoints(start: int, end: int) -> Iterator[int]:
    length = max((end - start) * _FIRST_LOOK, 1)
    while start + length < end:
        yield start + int(length)
        length *= _GROWTH
    yield end


def checked_precision(precision: Any) -> float:
    if not (is_number(precision) and 0 < precision < 1):
        raise ModelError(f"precision is a share of the mean between 0 and 1, such as 0.01 for 1%, not {precision!r}.")
    return float(precision)


def precision_target(precision: object, of: object) -> Callable[[Result], Estimate]:
    """Check the arguments, and return what picks the figure out of a result."""
    checked_precision(precision)
    if not (isinstance(of, tuple | list) and len(of) == 2):
        raise ModelError(f'precision= needs the figure that it is for, as in of=("Departed", "time"), not {of!r}.')
    label, name = of
    check_option("The figure in of=", name, ESTIMATES)
    return lambda result: getattr(result[label], name)


def is_precise(estimate: Estimate, precision: float) -> bool:
    """Whether half the width of the interval is at most this share of the mean."""
    if estimate.mean is None or estimate.low is None or estimate.high is None:
        return False
    return estimate.high - estimate.low <= 2 * precision * abs(estimate.mean)
