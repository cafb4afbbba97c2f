"""The course of one run: its warm-up, and then on to its end or to a precision."""

from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError, RunError
from quaysim.kernel.time.units import MICROSECOND, Moment
from quaysim.simulation.collecting.collector import ResultCollector
from quaysim.simulation.run_length import (
    has_settled,
    is_precise,
    own_warm_up_end,
    precision_checkpoints,
    precision_target,
    warm_up_checkpoints,
    warm_up_end,
)
from quaysim.stats.warnings import ResultWarning, WarningCategory


class Runner:
    def __init__(self, clock: TimeModel, collector: ResultCollector, until: Moment | None) -> None:
        self._clock, self._collector, self._until = clock, collector, until
        self._end = clock.end_of(until)

    def run(
        self, warmup: Moment | None, own_warmup: Moment | None, precision: float | None, of: tuple[str, str] | None
    ) -> list[ResultWarning]:
        """Move the clock, and return the warnings that are about this run alone."""
        clock, end = self._clock, self._end
        is_given = warmup is not None
        if not is_given and self._is_due(own_warmup):
            warmup = own_warmup
        pick = None if precision is None and of is None else precision_target(precision, of)
        if end is None and (pick is not None or warmup == "auto"):
            raise ModelError('precision= and warmup="auto" need until=, the longest that the run may take.')
        if pick is not None and of is not None:
            self._collector.expect(of[:1])
            pick(self._collector.result())
        clock.check_can_end(self._until)
        if warmup is not None and not self._warm_up(warmup):
            if not is_given:
                return []
            raise RunError(
                f"The run was over before its warm-up of {warmup!r}, so nothing was measured. Give a shorter warmup=,"
                " or none for a model that ends by itself."
            )
        if pick is None or precision is None or end is None:
            clock.run(self._until)
            return []
        for time in precision_checkpoints(clock.calendar.now, end):
            if not self._run_to(time) or is_precise(pick(self._collector.result()), precision):
                return []
        finding = f"A precision of {precision:.2%} was not reached."
        return [ResultWarning(finding, "Give a later until=, or use replications.", WarningCategory.PRECISION)]

    def warm_up_before_a_step(self, own_warmup: Moment | None) -> None:
        """Complete the model's own warm-up if the next step would go past its end."""
        clock, calendar = self._clock, self._clock.calendar
        if own_warmup is None or clock.pacer or not self._is_due(own_warmup):
            return
        ticks = clock.ticker.has_listeners()
        next_stop = clock.ticker.next_start() + clock.tick_micros if ticks else calendar.next_time()
        if next_stop > own_warm_up_end(clock, own_warmup) and not calendar.is_spent():
            self._warm_up(own_warmup)

    def _is_due(self, own_warmup: Moment | None) -> bool:
        """Whether the model's own warm-up ends within this run. It may also be run in pieces, or for less."""
        if own_warmup is None or not self._collector.is_warming_up:
            return False
        if own_warmup == "auto":
            return self._end is not None
        cut = own_warm_up_end(self._clock, own_warmup)
        return self._clock.calendar.now <= cut and (self._end is None or cut < self._end)

    def _warm_up(self, warmup: Moment) -> bool:
        """False if the run ended first."""
        calendar = self._clock.calendar
        if calendar.measured_from:
            raise ModelError("This run has had its warm-up. To go on, call run() without warmup=.")
        cut = 0 if warmup == "auto" else warm_up_end(self._clock, warmup, self._end)
        self._collector.is_warming_up = warmup == "auto" or cut > 0
        if warmup == "auto" and self._end is not None:
            if not self._run_until_settled(self._end):
                return False
        elif cut == 0:
            return True
        elif not self._run_to(cut) or (self._end is None and calendar.is_spent()):
            return False
        self._collector.end_warm_up(calendar)
        return True

    def _run_until_settled(self, end: int) -> bool:
        """False if it was stopped."""
        for time in warm_up_checkpoints(end):
            if time > self._clock.calendar.now and not self._run_to(time):
                return False
            if has_settled(self._collector.result()):
                return True
        finding = "The model had not settled when half of the run was over."
        self._collector.warnings.append(ResultWarning(finding, "Run for longer.", WarningCategory.START_UP))
        return True

    def _run_to(self, micros: int) -> bool:
        """False if it was stopped."""
        self._clock.run(micros * MICROSECOND)
        return not self._clock.was_stopped
