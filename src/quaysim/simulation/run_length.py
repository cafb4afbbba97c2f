"""How long to warm up, how long to run, and in what steps to measure."""

from collections.abc import Callable, Iterator
from typing import Any

from quaysim.kernel.checks import check_option, is_number
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.time.units import Duration, Moment
from quaysim.simulation.result import Result
from quaysim.stats.diagnosis.overload import measured_series
from quaysim.stats.engine.batches import settling_point
from quaysim.stats.engine.timeline import MOST_CHOSEN_STEPS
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


def choose_series_step(clock: TimeModel, step: Duration | None, end: int | None) -> None:
    """A run that goes on keeps the step that it began with."""
    calendar, scale = clock.calendar, clock.scale
    with located("series_step"):
        micros = int(calendar.series_step if step is None else scale.duration(step))
    if step is not None and micros == 0:
        raise ModelError(f'series_step must be above zero, such as "1h", not {step!r}.')
    if micros != calendar.series_step and calendar.now:
        raise ModelError("The series have begun with another step. Give series_step= to the first call of run().")
    if micros and end is not None and end > micros * int(MOST_CHOSEN_STEPS):
        raise ModelError(
            f"A series has at most {MOST_CHOSEN_STEPS:,} steps. For a run of {scale.describe(end)}, give a series_step"
            f" of at least {scale.describe(-(-end // int(MOST_CHOSEN_STEPS)))}."
        )
    calendar.series_step = micros


def own_warm_up_end(clock: TimeModel, warmup: Moment) -> int:
    """When the warm-up that a scenario declares is over, which may be in the past or after the run."""
    with located("warmup"):
        return clock.scale.moment(warmup)


def warm_up_checkpoints(end: int) -> list[int]:
    """Maxima cannot be taken back, so an automatic warm-up ends at the first of these times that is late enough."""
    return [end // part for part in (32, 16, 8, 4, 2)]


def has_settled(result: Result) -> bool:
    """Whether MSER finds the start-up of each of the largest levels well within the time so far."""
    levels = map(main_level, result.nodes.values())
    largest = sorted(levels, key=lambda level: -abs(level.mean or 0))[:_LEVELS_JUDGED]
    series = (measured_series(level, 0) for level in largest)
    return all(3 * settling_point(means) <= len(means) for means in series if means)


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
