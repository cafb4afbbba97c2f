"""A channel with a depth, in which ships may be unable to meet."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, Literal, TypeAlias

from quaysim.kernel.checks import check_function, check_kind, check_option, is_number
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.time.units import MICROSECOND, Duration, to_micros
from quaysim.network.base.node import Node
from quaysim.port.charts import MOST_SHIPS_IN_A_CHART, ShipShape, layers
from quaysim.port.engine.passages import Passage
from quaysim.port.engine.tides import SLACK
from quaysim.port.nodes import Sail
from quaysim.port.ships import Naming, check_dimension, check_naming, known_as, name_of, ratio, reader
from quaysim.port.tide import Tide
from quaysim.resources.claimable import Claimable, Holding
from quaysim.resources.demands import Lender
from quaysim.resources.engine.process_claims import ProcessClaim, make_joint_claim
from quaysim.resources.engine.shortfalls import ShortfallWatch
from quaysim.resources.model import Resources
from quaysim.resources.pools import Pool
from quaysim.scene.live import Details
from quaysim.scene.marks import FairwayMark, ShipMark
from quaysim.stats.chart_data import ChartData
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait
from quaysim.stats.warnings import ResultWarning, WarningCategory

Direction: TypeAlias = Literal["in", "out"]
Sailing: TypeAlias = Holding[Passage, bool]

# The chart has the latest days, and more of them where ships are few.
_SHOWN, _FEWEST_SHOWN = "3d", 20
_NEGLIGIBLE_MICROS = 1_000_000


class Fairway(Claimable[Passage, bool]):
    """A channel between the sea and the quays, for `then_sail`. In the result, its `wait` is that for other traffic.

    Args:
        depth: In metres, while the tide's level is 0.
        tide: A ship starts only if it will have water for its whole passage.
        clearance: The metres that must be left under the keel.
        one_way: True if no ships can meet in it. A function gets an inbound and an outbound ship, and says whether
            those two can meet. When a ship starts, all that wait to go its way may follow as a convoy. Those who come
            later go after the ships that wait at the other end.
        headway: The least time between two ships that go the same way, at both ends.
    """

    _kind = "fairway"
    _traits = Trait.SHARED

    def __init__(
        self,
        label: str,
        depth: float,
        tide: Tide | None = None,
        clearance: float = 0,
        one_way: bool | Callable[[Any, Any], bool] = False,
        headway: Duration = 0,
    ) -> None:
        super().__init__(label)
        with located(repr(label)):
            if not (is_number(depth) and depth > -math.inf):  # a bar may dry out
                raise ModelError(f"depth must be a number of metres, not {depth!r:.200}.")
            check_kind("tide", tide, Tide | None, "a qs.Tide, such as qs.Tide(range=4) or qs.Tide.from_table(...)")
            self.depth, self.tide = float(depth), tide
            self.clearance = check_dimension("clearance", clearance, may_be_zero=True)
            if callable(one_way):
                check_function("one_way, which gets an inbound and an outbound ship,", one_way, arguments=2)
            elif one_way not in (True, False):
                raise ModelError(f"one_way must be True, False or a function of two ships, not {one_way!r:.200}.")
            self._one_way, self._headway = one_way, headway
            self._keeps_order = to_micros(headway, 10**6) > 0 or (bool(one_way) and not callable(one_way))
        self._turns = count()
        # By whether it is inbound: when the last ship that way has started, and when it is through.
        self._last: dict[bool, tuple[int, int]] = {}
        self._passages: deque[Sailing] = deque(maxlen=MOST_SHIPS_IN_A_CHART)
        self._ships = self._convoys = 0
        # How many ships have left later than the end of their passage, and the most microseconds later.
        self._held_up, self._longest_hold = 0, 0

    def claim(  # type: ignore[override]
        self,
        direction: Direction,
        time: Duration,
        draught: float,
        *,
        needs: Pool | Mapping[Pool, float] | None = None,
        ship: object = None,
        priority: Any = None,
    ) -> ProcessClaim:
        """For a process to yield: it waits until a passage of this `time` can start, with all that it `needs`.

        Hold the claim for that time. `ship` is its name, or any object that has one.
        """
        core = self._running()
        with located(repr(self.label)):
            passage = self._passage(ship, is_inbound(direction), core.calendar.scale.duration(time), draught, None)
            amounts = {needs: 1} if isinstance(needs, Pool) else needs or {}
            if not (isinstance(amounts, Mapping) and all(isinstance(pool, Pool) for pool in amounts)):
                raise ModelError(f"needs= takes a qs.Pool, or pools and amounts as in {{tugs: 2}}, not {needs!r:.200}.")
        assert self._resources is not None
        others: list[tuple[Lender, float, object]] = [(pool, amount, None) for pool, amount in amounts.items()]
        others += [] if self.tide is None else [(self.tide, 1, passage)]
        more = [(self._resources.add(other)._running(), amount, wish) for other, amount, wish in others]
        return make_joint_claim([(core, 1, passage), *more], priority, self._shortfalls)

    # As a kind of resource.

    def fit(self, wish: Passage, held: Sequence[Sailing]) -> bool | None:
        if self._one_way and self._is_met(wish, held):
            return None
        if self._keeps_order and wish.is_inbound in self._last:
            started, through = self._last[wish.is_inbound]
            earliest = max(started, through - wish.micros) + self._headway_micros
            if earliest > self._calendar.now:
                self.changes_at(int(earliest) * MICROSECOND)
                return None
        return True if self.tide is not None or wish.least_level <= SLACK else None

    def rivals(self, earlier: Passage, later: Passage) -> bool:
        if earlier.is_inbound == later.is_inbound:
            return self._keeps_order
        return self._cannot_meet(earlier, later) and not (later.is_follower and later.turn < earlier.turn)

    def objection(self, wish: Passage) -> str | None:
        if self.tide is not None or wish.least_level <= SLACK:
            return None
        clearance = f" and must keep {self.clearance:g} m under its keel" * bool(self.clearance)
        return (
            f"{known_as(wish.ship, wish.naming)}draws {wish.draught:g} m{clearance}, but {self.label!r} is"
            f" {self.depth:g} m deep and has no tide. Deepen it, or leave the ship out."
        )

    def start(self) -> None:
        self._calendar = self._running().calendar
        # A table that ends must be asked, as it may have run out.
        self._lowest_level = self.tide._curve.lowest if self.tide and self.tide._curve.period else -math.inf
        self._shortfalls = ShortfallWatch(self._calendar)
        self._headway_micros = int(self._calendar.scale.duration(self._headway))
        self._own_core.has_room_for_all = self.tide is not None and not (self._one_way or self._keeps_order)

    def warmed_up(self) -> None:
        self._ships = self._convoys = 0

    def taken(self, holding: Sailing) -> None:
        passage, passages, now = holding.wish, self._passages, self._calendar.now
        passage.ends = now + passage.micros
        if self._keeps_order:
            self._last[passage.is_inbound] = now, passage.ends
        if self._one_way:
            self._convoys += not (passages and passages[-1].wish.is_inbound == passage.is_inbound and self._ships)
            self._ships += 1
            if not passage.is_follower:
                self._form_convoy(passage)
        passages.append(holding)

    def returned(self, holding: Sailing) -> None:
        if (overdue := self._calendar.now - holding.wish.ends) > _NEGLIGIBLE_MICROS:
            self._held_up, self._longest_hold = self._held_up + 1, max(self._longest_hold, overdue)

    def cautions(self) -> Iterator[ResultWarning]:
        overdue = (self._calendar.now - each.wish.ends for each in self.held)
        inside = [micros for micros in overdue if micros > _NEGLIGIBLE_MICROS]
        if ships := self._held_up + len(inside):
            longest = self._calendar.scale.describe(max([self._longest_hold, *inside]))
            yield ResultWarning(
                f"{ships:,} of the passages through {self.label!r} did not end on time, so ships lay in it for up to"
                f" {longest} more. Their water was checked only for the passage itself.",
                "Have a ship take its berth before it sails in, or put a queue after the passage.",
                WarningCategory.INPUT,
                [self.label],
            )

    def figures(self, common: Figures) -> Figures:
        measures = {"ships_per_convoy": ratio(self._ships, self._convoys)} if self._one_way else {}
        return replace(common, measures=measures, charts=[self._chart()])

    def site_plan(self) -> Iterator[FairwayMark | ShipMark]:
        yield FairwayMark(self.label, details=Details(facts={"depth": f"{self.depth:g} m"}))
        for each in self.held:
            passage, time = each.wish, self._calendar.scale.number(each.wish.micros)
            made, name = min((self.now - each.since) / time, 1) if time else 1, name_of(passage.ship, passage.naming)
            place: Any = "inbound" if passage.is_inbound else "outbound"
            yield ShipMark(each.id, name, None, place, self.label, made, details=Details(since=each.since))
        for claim in self.waiting:
            details = Details(waits_for="oncoming ships" * self._is_met(claim.wish, self.held), since=claim.asked)
            name, place = name_of(claim.wish.ship, claim.wish.naming), "anchor" if claim.wish.is_inbound else None
            yield ShipMark(claim.id, name, None, place, details=details)

    # For the rest of the package.

    def _sail_node(self, label: str, direction: str, time: Any, draught: Any, name: Any, **settings: Any) -> Node:
        with located(repr(label)):
            check_naming(name)
            goes_in, draught_of = is_inbound(direction), reader("draught", draught, may_be_zero=True)

        def passage(ship: object, micros: int) -> Passage:
            return self._passage(ship, goes_in, micros, draught_of(ship), name)

        return Sail(label, [self] if self.tide is None else [self, self.tide], time, passage, **settings)

    def _passage(self, ship: object, goes_in: bool, micros: int, draught: object, naming: Naming[Any]) -> Passage:
        passage = Passage(ship, goes_in, micros, draught, self.depth - self.clearance, naming)
        passage.turn = next(self._turns)
        passage.spare_tide(self._lowest_level)
        return passage

    def _can_be_read_later(self) -> bool:
        return True

    def _build(self, resources: Resources) -> None:
        if self.tide is not None:
            resources.add(self.tide)
        super()._build(resources)

    def _settings(self) -> Iterable[object]:
        return (self.tide,)

    def _is_met(self, passage: Passage, held: Sequence[Sailing]) -> bool:
        if callable(self._one_way):
            return any(self._cannot_meet(passage, other.wish) for other in held)
        # Where no two ships can meet, all that are under way go the way of the last.
        return bool(self._one_way and held) and held[-1].wish.is_inbound != passage.is_inbound

    def _cannot_meet(self, one: Passage, other: Passage) -> bool:
        if one.is_inbound == other.is_inbound or not callable(self._one_way):
            return one.is_inbound != other.is_inbound and bool(self._one_way)
        inbound, outbound = (one, other) if one.is_inbound else (other, one)
        return not self._one_way(inbound.ship, outbound.ship)

    def _form_convoy(self, leader: Passage) -> None:
        """Followers lead no convoy of their own, so only so many ships can pass one that waits at the other end."""
        for claim in self.waiting:
            if claim.wish.is_inbound == leader.is_inbound and claim.wish.turn > leader.turn:
                claim.wish.turn, claim.wish.is_follower = leader.turn, True

    def _chart(self) -> ChartData:
        latest = [each.since for each in list(self._passages)[-_FEWEST_SHOWN:]]
        first = min(latest[0], latest[-1] - self.duration(_SHOWN)) if latest else 0
        lines: dict[str, list[ShipShape]] = {"Inbound": [], "Outbound": []}
        for each in self._passages:
            if each.since >= first:
                times = each.since, self._calendar.scale.number(each.wish.ends)
                name, way = ("Inbound", (0, 100)) if each.wish.is_inbound else ("Outbound", (100, 0))
                lines[name].append(ShipShape(each.wish, times, way))
        caption = "Each line is a ship's passage."
        return ChartData("Time and distance", layers("segments", lines), "Way from the sea (%)", caption=caption)


def is_inbound(direction: object) -> bool:
    check_option("the direction", direction, ("in", "out"))
    return direction == "in"
