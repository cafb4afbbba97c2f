"""Poisson arrivals whose rate changes. An item comes whenever the rate has added up to a unit exponential."""

from collections.abc import Callable, Iterator
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.kernel.checks import is_number
from quaysim.kernel.engine.calendar import ARRIVAL
from quaysim.kernel.engine.timers import NO_TIMER
from quaysim.kernel.randomness.variates import BAD_TIME, DrawnAhead, Stream, next_block_size
from quaysim.kernel.time.units import END_OF_TIME
from quaysim.network.engine.items import Items
from quaysim.network.engine.sources.arrival import Arrival
from quaysim.resources.engine.variables import Variable


@final
class UnitExponentials(DrawnAhead):
    def __init__(self, stream: Stream) -> None:
        self._stream: Final = stream
        self._block = vec[float]()
        self._used: i64 = 0

    def next(self) -> float:
        if self._used == len(self._block):
            self._block = vec[float](self._stream.generator().standard_exponential(next_block_size(self._used)))
            self._used = 0
        self._used += 1
        return self._block[self._used - 1]

    def forget(self) -> None:
        self._used = len(self._block)


@final
class ScheduledArrival(Arrival):
    """The rate is known beforehand. Call `follow` before the run."""

    def __init__(self, items: Items, label: str, limit: i64, loses: bool, stream: Stream) -> None:
        super().__init__(items, label, limit, loses)
        # The edges and rates that follow, where a change of the clocks keeps the schedule from repeating exactly.
        self.later_spans: Iterator[tuple[list[int], list[float]]] = iter(())
        self._draws: Final = UnitExponentials(stream)
        self._edges = vec[i64]()
        self._rates = vec[float]()
        self._expected = vec[float]()
        self._expected_in_all = 0.0
        self._repeats = False
        self._problem_at_end = ""
        # Where the last item came: the start of that period, the span in it, and what was expected in that so far.
        self._turn: i64 = 0
        self._span: i64 = 0
        self._used = 0.0

    def follow(self, edges: list[int], rates: list[float], repeats: bool, problem_at_end: str) -> None:
        """`rates`, per microsecond, hold between one edge and the next."""
        expected = [rate * (edges[span + 1] - edges[span]) for span, rate in enumerate(rates)]
        self._edges, self._rates, self._expected = vec[i64](edges), vec[float](rates), vec[float](expected)
        self._expected_in_all = sum(expected)
        self._repeats = repeats and self._expected_in_all > 0.0
        self._problem_at_end = problem_at_end

    def follow_later_spans(self) -> bool:
        """Whether there were any."""
        for edges, rates in self.later_spans:
            self.follow(edges, rates, False, "")
            return True
        return False

    def redraw(self) -> None:
        """Poisson arrivals have no memory, so the next is drawn from now. That needs the spans that cover now."""
        now, length = self.calendar.now, self._edges[len(self._edges) - 1]
        if now < self._edges[0] or not self.calendar.withdraw(self.address):
            return
        self._turn, self._span = now - now % length if self._repeats else 0, 0
        while self._span + 1 < len(self._rates) and self._turn + self._edges[self._span + 1] <= now:
            self._span += 1
        self._used = self._rates[self._span] * float(now - self._turn - self._edges[self._span])
        time = self.following(now)
        if time != BAD_TIME:
            self.calendar.schedule(max(time, now), ARRIVAL, self.address, 0)

    def next_time(self, last: i64) -> i64:
        used, span = self._used + self._draws.next(), self._span
        while used >= self._expected[span]:
            used -= self._expected[span]
            span += 1
            if span == len(self._expected):
                end = self._edges[span]
                if not self._repeats:
                    if self.follow_later_spans():
                        span = 0
                        continue
                    if self._problem_at_end:
                        self.fail_at(end, self._problem_at_end)
                    return BAD_TIME
                # A rare item may be many periods away.
                if float(self._turn) + used / self._expected_in_all * float(end) > END_OF_TIME:
                    return BAD_TIME
                self._turn += (1 + i64(used // self._expected_in_all)) * end
                used, span = used % self._expected_in_all, 0
        self._used, self._span = used, span
        return self._turn + min(self._edges[span] + i64(used / self._rates[span]), self._edges[span + 1] - 1)


@final
class LevelArrival(Arrival):
    """The rate is state that the model changes, per `per` microseconds."""

    def __init__(
        self, items: Items, label: str, limit: i64, loses: bool, stream: Stream, signal: Variable, per: i64
    ) -> None:
        super().__init__(items, label, limit, loses)
        # Takes the place of emitting, if the items have to book first.
        self.hand_over: Callable[[], None] | None = None
        self._draws: Final = UnitExponentials(stream)
        self._timer: i64 = NO_TIMER
        self._signal: Final = signal
        self._per: Final = per
        self._rate = 0.0
        # What the rate had yet to add up to, and when.
        self._left: float = self._draws.next()
        self._since: i64 = 0

    def begin(self) -> None:
        self.signalled()

    def signalled(self) -> None:
        rate = self._signal.value
        if not (is_number(rate) and rate >= 0):
            raise self.failure(f"its rate follows {self._signal.name}, which is at {rate!r}. Keep it at zero or above.")
        self._left = max(self._left - self._rate * float(self.calendar.now - self._since), 0.0)
        self._rate = float(rate) / float(self._per)
        self._aim()

    def fire(self, token: i64) -> None:
        self._left, self._since = self._draws.next(), self.calendar.now
        if self.hand_over is None:
            self.emit()
        else:
            self.hand_over()
        self._aim()

    def redraw(self) -> None:
        self._left = self._draws.next()
        self._aim()

    def next_time(self, last: i64) -> i64:
        is_in_range = self._left < self._rate * float(END_OF_TIME - last)
        return last + i64(self._left / self._rate + 0.5) if is_in_range else BAD_TIME

    def _aim(self) -> None:
        self._since = self.calendar.now
        self.calendar.cancel(self._timer)
        due = self.following(self._since)
        self._timer = NO_TIMER if due == BAD_TIME else self.calendar.set_timer(due, ARRIVAL, self.address, 0)
        self.is_exhausted = self.emitted >= self.limit
