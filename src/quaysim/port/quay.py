"""A quay on which each ship takes one unbroken stretch."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias, TypeVar

from quaysim.kernel.checks import check_function, check_kind, check_option, is_number
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.time.units import Duration, to_micros
from quaysim.port.charts import MOST_SHIPS_IN_A_CHART, ShipShape, layers
from quaysim.port.engine.berths import SLACK, BerthWish, QuayWall
from quaysim.port.liners import LinerCall
from quaysim.port.ships import (
    Naming,
    OfShip,
    check_dimension,
    check_naming,
    known_as,
    name_of,
    ratio,
    reader,
    stated_length,
)
from quaysim.resources.claimable import Claimable, Holding
from quaysim.resources.demands import Demand
from quaysim.resources.engine.process_claims import ProcessClaim
from quaysim.scene.live import Details
from quaysim.scene.marks import QuayMark, ShipMark
from quaysim.stats.chart_data import ChartData
from quaysim.stats.figures import Figures

T = TypeVar("T")

Placing: TypeAlias = Literal["lowest", "tightest"] | Callable[[T, list[tuple[float, float]]], float | None]
Berth: TypeAlias = Holding[BerthWish, float]

# Names cannot be read on a longer stretch of time.
_SHOWN = "14d"


class Quay(Claimable[BerthWish, float]):
    """A quay of so many metres, on which each ship takes one unbroken stretch. Ships are served as a pool's claims are.

    Args:
        margin: The least gap between two ships. There is none at the quay's ends.
        depths: The depth from each metre on, as in {0: 12, 300: 17}. The whole ship must lie in enough water.
        overtake: Whether a ship that fits passes those that do not, which may then wait for ever.
        place: "lowest" takes the lowest position that fits, and "tightest" the smallest gap. A function gets the ship
            and, for each gap that it fits, the lowest and highest position there. It returns one, or None to wait.
        tolerance: A ship that waits no longer than this counts as berthed on arrival.
    """

    _kind = "quay"

    def __init__(
        self,
        label: str,
        length: float,
        margin: float = 0,
        depths: Mapping[float, float] | None = None,
        overtake: bool = False,
        *,
        place: Placing[Any] = "lowest",
        tolerance: Duration = "2h",
    ) -> None:
        super().__init__(label, overtake=overtake, unit="m")
        with located(repr(label)):
            self.capacity = self.length = check_dimension("length", length)
            self.margin = check_dimension("margin", margin, may_be_zero=True)
            self.depths = _checked_depths(depths, self.length)
            self._place, self._tolerance = _checked_place(place), tolerance
            to_micros(tolerance, 1)
        self._wall = QuayWall(self.length, self.margin, list(self.depths.items()) or [(0.0, math.inf)])
        self._bare_wall = self._wall.emptied()
        self._stays: deque[tuple[Berth, float]] = deque(maxlen=MOST_SHIPS_IN_A_CHART)
        self._measured_from = 0.0
        self._clear_sums()

    def berth(
        self,
        length: OfShip[T],
        draught: OfShip[T] | None = None,
        at: OfShip[T] | None = None,
        *,
        place: Placing[T] | None = None,
        name: Naming[T] = None,
    ) -> Demand[T]:
        """For `needs=`: a stretch for each ship. Each size is a number or a function of the ship.

        With `at`, a ship takes the position nearest to that one. A position is the lowest metre that a ship takes.
        `name(ship)` names it in charts and pictures, if it has no `name` of its own.
        """
        with located(repr(self.label)):
            check_naming(name)
            rule = self._place if place is None else _checked_place(place)
            length_of = reader("length", length)
            draught_of, wish_of = reader("draught", draught, is_optional=True), reader("at", at, is_optional=True)
            self._check_has_draught(draught)

        def wish(ship: T) -> BerthWish:
            draws = draught_of(ship)
            if draws is None and self.depths:
                raise ModelError(f"{ship!r:.200} {known_as(ship, name)}has no draught, but {self.label!r} has depths.")
            return BerthWish(ship, length_of(ship), draws, wish_of(ship), rule, name)

        return self.need(wish)

    def claim(  # type: ignore[override]
        self,
        length: float,
        draught: float | None = None,
        at: float | None = None,
        *,
        ship: object = None,
        priority: Any = None,
    ) -> ProcessClaim:
        """For a process to yield, which gives the position. `ship` is its name, or any object that has one."""
        with located(repr(self.label)):
            self._check_has_draught(draught)
            wish = BerthWish(ship, length, draught, at, self._place, None)
        return self._claim(wish, priority)

    def position_of(self, ship: object) -> float:
        """The lowest metre that this ship takes."""
        return self.grant_of(ship)

    # As a kind of resource.

    def amount(self, wish: BerthWish) -> float:
        return wish.length

    def fit(self, wish: BerthWish, held: Sequence[Berth]) -> float | None:
        wall = self._wall
        if len(held) != len(wall.starts):  # a ship that shifts berth leaves its old one out
            wall = wall.emptied()
            for berth in held:
                wall.add(berth.grant, berth.wish.length)
        if wish.at >= 0 or wish.place == "tightest":
            return wall.best(wish)
        return wall.lowest(wish) if wish.place == "lowest" else self._placed_by_user(wish, wall)

    def objection(self, wish: BerthWish) -> str | None:
        if self._bare_wall.lowest(wish) is not None:
            return None
        ship = f"{known_as(wish.ship, wish.naming)}is {wish.length:g} m long"
        if wish.length > self.length:
            return f"{ship}, but {self.label!r} has only {self.length:g} m. Lengthen the quay, or leave the ship out."
        return (
            f"{ship} and draws {wish.draught:g} m, but no stretch of {self.label!r} is both that long and that deep."
            " Deepen the quay, or leave the ship out."
        )

    def start(self) -> None:
        self._longest_on_arrival = self.duration(self._tolerance) * (1 + 1e-9)

    def warmed_up(self) -> None:
        self._measured_from = self.now
        self._clear_sums()

    def taken(self, holding: Berth) -> None:
        self._wall.add(holding.grant, holding.wish.length)
        self._berthed += 1
        self._on_arrival += holding.since - holding.asked <= self._longest_on_arrival
        if type(ship := holding.wish.ship) is LinerCall:
            ship.services.berthed(ship)

    def returned(self, holding: Berth) -> None:
        now = self.now
        self._wall.remove(holding.grant)
        self._waits += holding.since - holding.asked
        self._service_times += now - holding.since
        self._time_alongside += now - max(holding.since, self._measured_from)
        self._stays.append((holding, now))

    def figures(self, common: Figures) -> Figures:
        measures = {
            "wait_over_service": ratio(self._waits, self._service_times),
            "berthed_on_arrival": ratio(self._on_arrival, self._berthed),
        }
        return replace(common, measures=measures, charts=[self._berth_chart()])

    def site_plan(self) -> Iterator[QuayMark | ShipMark]:
        yield QuayMark(self.label, self.length, self.depths)
        for berth in self.held:
            details = Details(since=berth.since, facts=_facts(berth.wish))
            name = name_of(berth.wish.ship, berth.wish.naming)
            yield ShipMark(berth.id, name, berth.wish.length, "alongside", self.label, berth.grant, details=details)
        for claim in (waiting := self.waiting):
            is_lacking = self._wall.lowest(claim.wish) is None
            details = Details(waits_for="a berth" * is_lacking, since=claim.asked, facts=_facts(claim.wish))
            name = name_of(claim.wish.ship, claim.wish.naming)
            yield ShipMark(claim.id, name, claim.wish.length, "anchor", details=details)
        # Items may yet be changed on their way here, and then `name=` is not for them.
        namings = {type(claim.wish.ship): claim.wish.naming for claim in waiting if claim.claimant is claim.wish.ship}
        for claim in self.queued:
            name = name_of(claim.claimant, namings.get(type(claim.claimant)))
            details = Details(waits_for="its turn", since=claim.asked)
            yield ShipMark(claim.id, name, stated_length(claim.claimant), "anchor", details=details)

    def _can_be_read_later(self) -> bool:
        return True

    def _ship_time(self) -> float:
        """The time for which ships have held a berth, added up."""
        return self._time_alongside + sum(self.now - max(berth.since, self._measured_from) for berth in self.held)

    def _check_has_draught(self, draught: object) -> None:
        if draught is None and self.depths:
            raise ModelError("it has depths, so give each ship's draught=. For ships that can lie anywhere, give 0.")

    def _clear_sums(self) -> None:
        self._berthed = self._on_arrival = 0
        self._waits = self._service_times = self._time_alongside = 0.0

    def _placed_by_user(self, wish: BerthWish, wall: QuayWall) -> float | None:
        gaps = wall.gaps(wish, len(wall.starts) + len(self.depths) + 1)
        position = wish.place(wish.ship, list(gaps)) if gaps else None
        if position is None:
            return None
        if not (is_number(position) and any(low - SLACK <= position <= high + SLACK for low, high in gaps)):
            raise ModelError(f"place= gave {position!r:.80} for {wish.ship!r:.200}. Give a position within {gaps}.")
        return float(position)

    def _berth_chart(self) -> ChartData:
        stays = [*self._stays, *((berth, self.now) for berth in self.held)][-MOST_SHIPS_IN_A_CHART:]
        last = stays[-1][1] if stays else 0
        first = max(last - self.duration(_SHOWN), stays[0][1] if len(stays) == MOST_SHIPS_IN_A_CHART else 0)
        boxes: dict[str, list[ShipShape]] = {"Berthed on arrival": [], "Had to wait": []}
        for berth, end in stays:
            if end >= first:
                kind = "Had to wait" if berth.since - berth.asked > self._longest_on_arrival else "Berthed on arrival"
                boxes[kind].append(
                    ShipShape(berth.wish, (berth.since, end), (berth.grant, berth.grant + berth.wish.length))
                )
        return ChartData(
            "Berth chart",
            layers("boxes", boxes),
            "Position (m)",
            caption="Each box is a ship, for as long as it has its stretch of quay.",
            x_range=(first, last) if first < last else (),
            y_range=(0, self.length),
        )


def _facts(wish: BerthWish) -> dict[str, str]:
    return {"draught": f"{wish.draught:g} m"} if wish.draught else {}


def _checked_place(place: Any) -> Any:
    if callable(place):
        check_function("place, which gets the ship and the gaps,", place, arguments=2)
    else:
        check_option("place", place, ("lowest", "tightest"))
    return place


def _checked_depths(depths: Any, length: float) -> dict[float, float]:
    if depths is None:
        return {}
    check_kind("depths", depths, Mapping, "the depth from each metre on, as in {0: 12, 300: 17}")
    checked = {
        check_dimension("each metre in depths", metre, may_be_zero=True): check_dimension("each depth", depth)
        for metre, depth in depths.items()
    }
    if 0 not in checked:
        raise ModelError("depths must begin at metre 0, as in {0: 12, 300: 17}.")
    if max(checked) >= length:
        raise ModelError(f"depths goes on from metre {max(checked):g}, but the quay ends at {length:g}.")
    return dict(sorted(checked.items()))
