"""Each truck collects its own box: reefers go first, and faulty papers go round again."""

from dataclasses import dataclass
from itertools import count
from typing import Annotated

import quaysim as qs


@dataclass
class Box:
    number: int
    is_reefer: bool


@dataclass
class Truck:
    booking: int
    """The number of the box that it comes for."""
    box: Box | None = None


def load(truck: Truck, box: Box) -> None:
    truck.box = box


@qs.scenario(time_unit="min", until="30d")
def pickup(
    sim: qs.Simulator,
    per_hour: Annotated[float, qs.Parameter("Boxes that land", unit="boxes/h")] = 20,
    faulty: Annotated[float, qs.Parameter("Share of the visits to the desk with faulty papers")] = 0.1,
    clerks: Annotated[int, qs.Parameter("Clerks at the desk")] = 2,
    cranes: Annotated[int, qs.Parameter("Cranes that load the trucks")] = 2,
) -> None:
    numbers, rng = count(1), sim.random("reefers")
    network = sim.add_model(qs.Network())

    # A box that lands waits for customs, and its truck is called at the same time.
    landed, called = network.arrivals(
        "Boxes", rate=per_hour, per="h", item=lambda: Box(next(numbers), is_reefer=rng.random() < 0.2)
    ).then_split("Call truck", lambda box: (box, Truck(booking=box.number)))
    yard = landed.then_delay("Customs", qs.exponential(mean=30)).then_queue("Yard")

    corrected: qs.Connection[Truck] = network.connection()
    accepted, refused = (
        qs.join("To the desk", [called.then_delay("Drive to port", qs.uniform(30, 90)), corrected])
        .then_queue("Desk queue")
        .then_service("Desk", qs.exponential(mean=3), servers=clerks)
        .then_fork("Papers in order?", shares=[1 - faulty, faulty])
    )
    refused.then_delay("Correct papers", qs.uniform(10, 30)).then_connect(corrected)

    (
        accepted.then_queue("Wait for box")
        .then_match("Find box", yard, load, key=(lambda truck: truck.booking, lambda box: box.number))
        .then_queue("Crane queue", priority=lambda truck: 0 if truck.box and truck.box.is_reefer else 1)
        .then_service("Crane", qs.triangular(3, 4, 8), servers=cranes)
        .then_sink("Collected")
    )

    sim.name_items("box", at="Boxes")
    sim.name_items("truck", at="Drive to port")
    sim.key_figure("Time from landing to collection", "Collected")
    sim.key_figure("Wait for a crane", "Crane queue")
