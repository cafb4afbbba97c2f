"""The tide, for which ships wait, and which serves wherever a schedule does."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, Self

from quaysim.kernel.checks import check_function
from quaysim.kernel.errors import ModelError, RunError, located
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.units import MICROSECOND, Duration, Moment, to_micros
from quaysim.port.charts import MOST_SHIPS_IN_A_CHART, ShipShape, layers
from quaysim.port.engine.passages import Passage
from quaysim.port.engine.tides import NO_WINDOW, SLACK, TideCurve, TideFollower, TideGauge
from quaysim.port.ships import check_dimension, known_as
from quaysim.port.tide_tables import TideTable
from quaysim.resources.claimable import Claimable, Holding
from quaysim.resources.engine.conditions import Until
from quaysim.resources.engine.variables import Variable
from quaysim.resources.engine.waits import Wait
from quaysim.resources.model import Resources, VaryingResource
from quaysim.scene.live import Details, Status
from quaysim.scene.marks import ShipMark, TideMark
from quaysim.stats.chart_data import ChartData, ChartLayer
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait

_SHOWN, _POINTS_SHOWN = "5d", 240
_FORECAST, _POINTS_FORECAST = "25h", 25
# Two minutes, in microseconds.
_OUTLOOK_STEP = 120_000_000


class Tide(Claimable[Passage, bool], VaryingResource):
    """The level of the water in metres: a cosine round 0 with high water at time 0, or else `Tide.from_table`.

    `range` is from low water to high water. Give it to a `qs.Fairway`, or use it as a schedule. In the result, its
    `wait` is how long passages waited for water.
    """

    _kind = "tide"
    _traits = Trait.SHARED

    def __init__(self, range: float, period: Duration = "12.42h", *, label: str = "Tide") -> None:
        super().__init__(label, overtake=True)
        with located(repr(label)):
            self._range, self._period = check_dimension("range", range, may_be_zero=True), period
            if to_micros(period, 1_000) < 2:
                raise ModelError("period must be above zero.")
        self._table: TideTable | None = None
        self._variable = Variable(f"the tide {label!r}", self._range / 2)
        self._gauge: TideGauge | None = None
        self._is_followed = False
        self._maps = count(1)
        self._passages: deque[Holding[Passage, bool]] = deque(maxlen=MOST_SHIPS_IN_A_CHART)

    @classmethod
    def from_table(
        cls,
        table: Any,
        height: str | Sequence[str],
        *,
        time: str | Sequence[str] | None = None,
        unit: str | None = None,
        repeat: bool = False,
        label: str = "Tide",
    ) -> Self:
        """High and low waters, which are joined by half cosines, or a gauge's readings, joined by straight lines.

        `table` comes from `read_table` or `read_log`, or is any table. `height` names its column of heights above the
        datum of the fairways' depths, and `time` its column of dates. For a table with a row for each day, give a list
        of columns for both. Heights are in the `unit` that their cells or their column's name show, such as "ft" or
        "cm", or else in metres. A run that goes past the table's end fails, unless it is to `repeat`.
        """
        tide = cls(0, label=label)
        with located(repr(label)):
            tide._table = TideTable(table, height, time, unit, bool(repeat))
        tide._variable.value = tide._table.first_level
        return tide

    @property
    def value(self) -> float:
        """The level now."""
        return self.at(int(self._running().calendar.now) * MICROSECOND)

    def at(self, when: Moment) -> float:
        """The level at a time or a date of the run."""
        time = self._running().calendar.scale.moment(when)
        if time > self._curve.end:
            raise RunError(f"{self.label!r}: {self._why_over}")
        return self._curve.level(time)

    def map(self, function: Callable[[float], Any]) -> VaryingResource:
        """`function(level)`, as in `tide.map(lambda level: level > 1)`. It changes at the exact crossing."""
        check_function("map's argument", function)
        return _MappedTide(f"{self.label} (map {next(self._maps)})", self, function)

    def until(self, test: Callable[[float], object]) -> Wait:
        """For a process to yield: it waits until `test(level)` holds, to the exact crossing."""
        check_function(f"{self.label!r}: until's test", test)
        return Until(self, self.label, self._exact(test, 0))

    # As a kind of resource.

    def allows(self, wish: Passage) -> bool:
        curve, now = self._curve, self._own_core.calendar.now
        wish.opens, wish.closes = curve.window(wish.least_level, wish.micros, now)
        wish.may_close = wish.least_level > curve.lowest
        if wish.opens == NO_WINDOW and not curve.period:
            if now > curve.end:
                raise RunError(self._why_over)
            self.changes_at(int(curve.end + 1) * MICROSECOND)
        return wish.opens == now

    def fit(self, wish: Passage, held: Sequence[Holding[Passage, bool]]) -> bool:
        return True

    def rivals(self, earlier: Passage, later: Passage) -> bool:
        return False

    def objection(self, wish: Passage) -> str | None:
        curve = self._curve
        if wish.opens != NO_WINDOW or curve.window(wish.least_level, wish.micros, max(curve.first, 0))[0] != NO_WINDOW:
            return None
        time, highest = self._own_core.calendar.scale.describe(wish.micros), f"{curve.highest:g} m"
        reason = f"rises only to {highest}" if wish.least_level > curve.highest else "never stays up for that long"
        return (
            f"{known_as(wish.ship, wish.naming)}draws {wish.draught:g} m, so it needs a tide of"
            f" {wish.least_level:.4g} m for a passage of {time}, but {self.label!r} {reason}. Deepen the fairway, or"
            " leave the ship out."
        )

    def start(self) -> None:
        calendar = self._running().calendar
        self._curve = self._cosine(calendar.scale) if self._table is None else self._table.curve(calendar.scale)
        self._why_over = "" if self._table is None else self._table.why_over()
        self._own_core.has_room_for_all = True
        if self._is_followed:
            self._followed()

    def taken(self, holding: Holding[Passage, bool]) -> None:
        if holding.wish.least_level > self._curve.lowest + SLACK:
            self._passages.append(holding)

    def figures(self, common: Figures) -> Figures:
        return replace(common, charts=[self._chart()])

    def site_plan(self) -> Iterator[TideMark | ShipMark]:
        now = min(self.now, self._number(self._curve.end))
        curve = list(zip(*self._levels(now, now + self.duration(_FORECAST), _POINTS_FORECAST), strict=True))
        waiting = [claim for claim in self.waiting if not 0 <= claim.wish.opens <= self._own_core.calendar.now]
        windows = [(claim.wish.opens, claim.wish.closes) for claim in waiting if claim.wish.opens != NO_WINDOW]
        window = (self._number(min(windows)[0]), self._number(min(windows)[1])) if windows else None
        yield TideMark(self.label, curve[0][1], curve, window)
        for claim in waiting:
            yield ShipMark(claim.id, details=Details(waits_for="the tide", since=claim.asked))

    # For the rest of the package.

    def _can_be_read_later(self) -> bool:
        return True

    def _build(self, resources: Resources) -> None:
        super()._build(resources)
        if self._table is None:
            resources.note_period(self._curve.period)

    def _settings(self) -> Iterable[object]:
        return () if self._table is None else (self._table.start(),)

    def _followed(self) -> None:
        """Only then does the level need events of its own."""
        self._is_followed = True
        if self._core is not None and self._gauge is None:
            self._gauge = TideGauge(self._core.calendar, self.label, self._curve, self._variable, self._why_over)

    def _exact(self, test: Callable[..., object], position: int) -> Callable[..., object]:
        def exact(*given: object) -> object:
            assert self._gauge is not None
            return self._gauge.answer(lambda level: bool(test(*given[:position], level, *given[position + 1 :])))

        return exact

    def _foreseen(self) -> Iterator[tuple[int, float]]:
        times = range(self._running().calendar.now // _OUTLOOK_STEP * _OUTLOOK_STEP, self._curve.end, _OUTLOOK_STEP)
        return ((micros, self._curve.level(micros)) for micros in times)

    def _live(self) -> Iterator[Status]:
        yield Status(self.label, round(self._curve.level(self._running().calendar.now), 2), None, "m")

    def _cosine(self, scale: Timescale) -> TideCurve:
        period, high = int(scale.duration(self._period)), self._range / 2
        return TideCurve([0, period // 2, period], [high, -high, high], True, True)

    def _number(self, micros: int) -> float:
        return self._running().calendar.scale.number(micros)

    def _levels(self, start: float, end: float, steps: int) -> tuple[list[float], list[float]]:
        end, micros = min(end, self._number(self._curve.end)), self._running().calendar.scale.duration
        times = [start + (end - start) * step / steps for step in range(steps + 1)]
        return times, [self._curve.level(micros(time)) for time in times]

    def _chart(self) -> ChartData:
        """The last days in which a ship needed the tide."""
        span = self.duration(_SHOWN)
        end = min(self._passages[-1].since + span / 10 if self._passages else self.now, self._number(self._curve.end))
        start = max(end - span, 0, self._passages[0].since if len(self._passages) == self._passages.maxlen else 0)
        boxes: dict[str, list[ShipShape]] = {"Inbound": [], "Outbound": []}
        for each in self._passages:
            if each.since >= start:
                times = each.since, each.since + self._number(each.wish.micros)
                levels = self._curve.lowest, each.wish.least_level
                boxes["Inbound" if each.wish.is_inbound else "Outbound"].append(ShipShape(each.wish, times, levels))
        water = ChartLayer("line", "Water", *self._levels(start, start + span, _POINTS_SHOWN))
        caption = "Each box is a passage that depends on the tide, up to the level that it needs." * bool(
            self._passages
        )
        return ChartData("Level and passages", [*layers("boxes", boxes), water], "Level (m)", caption=caption)


class _MappedTide(VaryingResource):
    _kind = "tide"

    def __init__(self, label: str, tide: Tide, function: Callable[[float], Any]) -> None:
        super().__init__(label)
        self._tide, self._function = tide, function
        self._variable = Variable(f"a function of {tide.label!r}", function(tide._variable.value))

    def _settings(self) -> Iterable[object]:
        return (self._tide,)

    def _build(self, resources: Resources) -> None:
        level = resources.variable(self._tide)
        assert self._tide._gauge is not None
        follower = TideFollower(self._tide._gauge, self._function, self._variable)
        level.listen(follower)
        follower.signalled()

    def _report(self) -> Iterable[Figures]:
        return ()

    def _describe(self) -> Iterable[Any]:
        return ()
