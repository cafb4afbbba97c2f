"""Nodes that make items."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Generic, TypeVar

from quaysim.kernel.checks import check_function, check_option, limit_or_none
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import located
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.network.base.channels import PushOutput
from quaysim.network.base.context import BuildContext
from quaysim.network.base.node import Node
from quaysim.network.engine.sources.arrival import Arrival, GapArrival, ListedArrival
from quaysim.network.engine.sources.booking import BookedArrival
from quaysim.network.engine.sources.rates import LevelArrival, ScheduledArrival
from quaysim.network.settings.appointments import booked, measures_of, warning_of
from quaysim.network.settings.timetables import ChangingRate, Gaps, SourceTimetable, Timetable, Timing, WeeklyTimetable
from quaysim.resources.model import VaryingResource
from quaysim.stats.traits import Trait

T = TypeVar("T")


class SourceNode(Node, Generic[T]):
    """A node with no inputs and one push output. Override `start` to get it going."""

    def __init__(self, label: str) -> None:
        super().__init__(label)
        self.output: PushOutput[T] = PushOutput(self, on_open=self.opened)

    def emit(self, item: T) -> None:
        """Send a new item now. It fails if the output is closed."""
        self.output.send(item)

    def opened(self) -> None:
        """Override it to act when the output has opened again."""

    def on_emit(self, function: Callable[[T], object]) -> None:
        """Call `function(item)` for each new item, also if it is then lost."""
        self._hook("emit", function)

    def on_enter(self, function: Callable[[Any], object]) -> None:
        self.on_emit(function)


class Arrivals(SourceNode[T]):
    """Emits items after gaps, or at listed times."""

    _kind = "arrivals"
    _traits = Trait.NONE
    _counted_as = "arrived"
    _may_add_items = True
    _traced = {"emit": "emit", "lose": "lose"}  # noqa: RUF012

    def __init__(self, label: str, timing: Timing, item: Any, limit: int | None, when_blocked: str) -> None:
        super().__init__(label)
        with located(repr(label)):
            check_option("when_blocked", when_blocked, ("fail", "lose"))
            if callable(item) and as_distribution(item) is None:
                check_function("item", item, arguments=int(timing.has_items))
            self._limit = limit_or_none("limit", limit)
        self.timing = timing
        if isinstance(timing, SourceTimetable):
            self._depend_on(timing.source)
        self.is_endless = False
        """Whether its items never run out. It is known once the run has started."""
        self._item = item
        self._loses = when_blocked == "lose"

    def _build(self, context: BuildContext) -> None:
        core = self._timed_core(context)
        if distribution := as_distribution(self._item):
            core.make = partial(next, context.draws(distribution, self.path, "items"))
        elif not callable(self._item):
            core.make = None if self._item is None else lambda: self._item
        elif isinstance(core, ListedArrival) and core.has_items:
            core.convert = self._item
        else:
            core.make = self._item
        if (appointments := self.timing.appointments) is not None:
            context.clock.calendar.add(core)
            core = booked(appointments, core, self._loses, context)
        self._use_for_all(context.add(core))

    def _timed_core(self, context: BuildContext) -> Arrival:
        scale, timing, stream = context.clock.scale, self.timing, context.stream(self.path, "gaps")
        settings = context.items, self.path, UNLIMITED if self._limit is None else self._limit, self._loses
        self.is_endless = self._limit is None and isinstance(timing, WeeklyTimetable | SourceTimetable)
        if isinstance(timing, WeeklyTimetable):
            context.resources.note_period(scale.duration(timing.period))
        if isinstance(timing, Timetable):
            return ListedArrival(*settings, timing.in_order(scale), timing.has_items)
        self.is_endless = self._limit is None
        if isinstance(timing, Gaps):
            return GapArrival(*settings, timing.gap(scale, self.is_endless), stream)
        assert isinstance(timing, ChangingRate)
        if isinstance(timing.rate, VaryingResource):
            signal = context.resources.variable(timing.rate)
            follower = LevelArrival(*settings, stream, signal, scale.duration(timing.per))
            signal.listen(follower)
            return follower
        edges, rates, problem_at_end = timing.spans(scale)
        period = timing.rate.period(scale)
        context.resources.note_period(period)
        self.is_endless &= any(rates if period else rates[-1:]) and not problem_at_end
        core = ScheduledArrival(*settings, stream)
        if period is None or timing.rate.repeats_exactly(scale):
            core.follow(edges, rates, period is not None, problem_at_end)
        else:
            core.later_spans = timing.spans_in_turn(scale)
            core.follow_later_spans()
        return core

    def _figures(self) -> dict[str, Any]:
        core = self._wiring.core
        assert core is not None
        measures = measures_of(core) if isinstance(core, BookedArrival) else {}
        return {"left": core.passed, "lost": core.lost, "measures": measures}

    def _warnings(self) -> Iterator[str]:
        if isinstance(core := self._wiring.core, BookedArrival) and (warning := warning_of(core)):
            yield warning
