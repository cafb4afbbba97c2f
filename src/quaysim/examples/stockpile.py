"""A coal terminal: trains fill a stockpile for each grade, and ships that are kept waiting earn demurrage."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import quaysim as qs

GRADES = {"Thermal coal": 0.6, "Coking coal": 0.4}  # each one's share of the trade, and of the room
TRAIN_TONNES = 8_000
# The share of the ships with each grade and cargo.
CARGOES = {(0, 75_000): 0.25, (0, 170_000): 0.15, (1, 40_000): 0.45, (1, 75_000): 0.15}
SHIP_METRES = {40_000: 185, 75_000: 225, 170_000: 290}
# A ship's charter allows it this long in port, at no charge.
FREE_HOURS, FREE_TONNES_PER_HOUR = 24, 1_500


@dataclass(frozen=True)
class Ship:
    grade: int
    tonnes: int
    arrival: float


class Picture(qs.Model):
    """The berth has no `qs.Quay` to draw it, so this puts the ships and the loader on the site plan."""

    def __init__(self, network: qs.Network) -> None:
        super().__init__()
        self._network = network

    def site_plan(self) -> Iterator[Any]:
        alongside, loading = self._network["Berth"].items, self._network["Berth"].inside > self._network["Moor"].inside
        yield qs.QuayMark("Berth", 400, at=(0, 0))
        yield qs.CraneMark("Ship loader", "Berth", "working" if loading else "idle", position=200, path="Loader")
        for ship in (*alongside, *self._network["Anchorage"].items):
            name, metres = f"{ship.tonnes:,} t {list(GRADES)[ship.grade].lower()}", SHIP_METRES[ship.tonnes]
            place: Any = "alongside" if ship in alongside else "anchor"
            yield qs.ShipMark(ship, name, metres, place, position=200 - metres / 2)
        yield qs.SiteArea(f"Sidings: {self._network['Sidings'].inside} waiting", [(-200, -220), (400, -260)])
        yield qs.SiteArea("Tipplers", [(420, -220), (540, -260)], "building")


@qs.scenario(time_unit="h", until="3650d", warmup="60d")
def stockpile(
    sim: qs.Simulator,
    room: Annotated[float, qs.Parameter("Room in both piles together", unit="t")] = 400_000,
    tonnes_per_day: Annotated[float, qs.Parameter("Coal that ships take", unit="t/d")] = 40_000,
    loader_tonnes_per_hour: Annotated[float, qs.Parameter("Rate of the ship loader", unit="t/h")] = 3_500,
    tipplers: Annotated[int, qs.Parameter("Tipplers, each for one train")] = 1,
    storms_per_year: Annotated[float, qs.Parameter("Storms that stop the loader", unit="storms/year")] = 20,
    demurrage_per_day: Annotated[float, qs.Parameter("Charge for a ship that is kept too long", unit="$/d")] = 20_000,
) -> None:
    network, shares = sim.add_model(qs.Network()), list(GRADES.values())
    piles = [qs.Bulk(grade, share * room, share * room / 2, unit="t") for grade, share in GRADES.items()]
    tippler = qs.Pool("Tipplers", tipplers)
    failures = qs.Breakdowns(every=qs.exponential(mean=60), repair=qs.lognormal(mean=3, std=3))
    loader = qs.Pool("Loader", 1, breakdowns=failures)

    # The mine sends a quarter more than the ships take, and calls off a train that has waited for half a day.
    gap = qs.erlang(mean=24 * TRAIN_TONNES / (1.25 * tonnes_per_day), k=4)
    trains = (
        network.arrivals("Trains", every=gap, item=qs.choice(dict(enumerate(shares))))
        .then_gate(
            "Sidings", piles, lambda grade, *tonnes: tonnes[grade] + TRAIN_TONNES <= piles[grade].capacity, patience=12
        )
        .then_fork("To its pile", len(piles), by=lambda grade: grade)
    )
    tipped = [
        lane.then_fill(f"Tip {pile.label.lower()}", pile, TRAIN_TONNES, rate=4_000, needs=tippler)
        for lane, pile in zip(trains, piles, strict=True)
    ]
    qs.join("Tipped", tipped).then_sink("Emptied")

    loading_rate = qs.Level("Loading rate", loader_tonnes_per_hour, unit="t/h")

    def weather() -> Generator[Any, Any, None]:
        while storms_per_year > 0:
            yield qs.exponential(mean=8_760 / storms_per_year)
            loading_rate.set(0)
            yield qs.lognormal(mean=14, std=8)
            loading_rate.set(loader_tonnes_per_hour)

    def has_cargo(ship: Ship, *tonnes: float) -> bool:
        """A cargo that is larger than its pile is topped up by trains while the ship loads."""
        return tonnes[ship.grade] >= min(ship.tonnes, piles[ship.grade].capacity - TRAIN_TONNES)

    def load(ships: "qs.Flow[Ship, Any]") -> "qs.Flow[Ship, Any]":
        lanes = ships.then_delay("Moor", 3).then_fork("From its pile", len(piles), by=lambda ship: ship.grade)
        loaded = [
            lane.then_draw(
                f"Load {pile.label.lower()}", pile, lambda ship: ship.tonnes, rate=loading_rate, needs=loader
            )
            for lane, pile in zip(lanes, piles, strict=True)
        ]
        return qs.join("Loaded", loaded)

    def charge(ship: Ship) -> None:
        hours_over = sim.now - ship.arrival - FREE_HOURS - ship.tonnes / FREE_TONNES_PER_HOUR
        demurrage.add(max(hours_over, 0) / 24 * demurrage_per_day)

    sim.process(weather())
    demurrage = sim.tally("Demurrage", "$ a ship")
    mean_cargo = sum(tonnes * share for (_, tonnes), share in CARGOES.items())
    (
        network.arrivals("Ships", every=qs.erlang(mean=24 * mean_cargo / tonnes_per_day, k=2), item=qs.choice(CARGOES))
        .then_map("Report", lambda cargo: Ship(cargo[0], cargo[1], sim.now))
        .then_gate("Anchorage", piles, has_cargo)
        .then_subnetwork("Berth", load, capacity=1)
        .then_sink("Sailed")
        .on_enter(charge)
    )
    network["Anchorage"].split_by(lambda ship: f"{ship.tonnes:,} t")

    sim.add_model(Picture(network))
    sim.draw(*(qs.SitePosition(grade, at=(80 + 240 * number, -130)) for number, grade in enumerate(GRADES)))
    sim.name_items("train", at="Trains")
    sim.name_items("ship", at="Ships")
    sim.key_figure("Ships' wait at anchor", "Anchorage")
    sim.key_figure("Demurrage", "Demurrage")
    sim.key_figure("Trains called off", "Sidings", "lost")
