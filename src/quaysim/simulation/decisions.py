"""Running a model from one decision to the next."""

from quaysim.kernel.clock import TimeModel
from quaysim.kernel.time.units import Moment
from quaysim.processes.engine.decisions import Decision
from quaysim.processes.engine.scheduler import Scheduler
from quaysim.simulation.collecting.collector import ResultCollector
from quaysim.simulation.run_length import own_warm_up_end, warm_up_checkpoints
from quaysim.simulation.runner import Runner


class DecisionRunner:
    """Most decisions are a few events apart. For those it spares all that a run does at its start and its end."""

    def __init__(
        self,
        clock: TimeModel,
        scheduler: Scheduler,
        collector: ResultCollector,
        until: Moment | None,
        warmup: Moment | None,
    ) -> None:
        clock.check_can_end(until)
        self.until = until
        self._clock, self._scheduler, self._collector, self._warmup = clock, scheduler, collector, warmup
        self._end = clock.end_of(until)

    def next(self) -> Decision | None:
        scheduler = self._scheduler
        was_asking, scheduler.is_asking = scheduler.is_asking, True
        try:
            if not self._clock.run_to_halt(self._warm_up_stop() if self._collector.is_warming_up else self._end):
                Runner(self._clock, self._collector, self.until).run(None, self._warmup, None, None)
        finally:
            scheduler.is_asking = was_asking
        return scheduler.decision

    def _warm_up_stop(self) -> int | None:
        """The next time at which the warm-up may end."""
        if self._warmup is None:
            return self._end
        if self._warmup == "auto":
            stops = warm_up_checkpoints(self._end) if self._end else []
        else:
            stops = [own_warm_up_end(self._clock, self._warmup)]
        stops += [] if self._end is None else [self._end]
        return min((stop for stop in stops if stop >= self._clock.calendar.now), default=self._end)
