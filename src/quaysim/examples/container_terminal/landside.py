"""Road trucks come on a weekly profile, pass the gates, and drive to a block to leave a box or collect their own."""

import itertools
from typing import Any

import quaysim as qs

from . import layout
from .cargo import Box, Truck
from .yard import Yard

TRUCK_SPEED = 8  # m/s
# The share of a week's trucks that comes in each hour.
HOURLY_SHARE = qs.weekly(
    {"Mon-Fri 06:00-18:00": 12, "Mon-Fri 18:00-22:00": 7, "Mon-Fri 22:00-06:00": 2.5, "Sat 06:00-14:00": 5}, otherwise=0
) * (1 / 1000)


def build(
    sim: qs.Simulator, network: qs.Network, yard: Yard, imports: qs.Flow[Box, qs.Pull], lanes: int, per_day: float
) -> None:
    rng, numbers = sim.random("export blocks"), itertools.count()
    per_hour = HOURLY_SHARE * (7 * per_day)

    def new_delivery() -> Truck:
        return Truck(f"X{next(numbers)}", int(rng.integers(layout.BLOCKS)), is_collecting=False)

    # There are more slots for collection than boxes, so that a backlog can clear.
    slots = network.arrivals("Collection slots", rate=per_hour * 1.2, per="h", item=yard.book_import)
    collections, unused = slots.then_fork("Booked?", 2, by=lambda truck: truck is None)
    unused.then_sink("Unused slots")
    deliveries = network.arrivals("Deliveries", rate=per_hour, per="h", item=new_delivery)

    staffed = qs.weekly({"Mon-Fri 06:00-22:00": lanes}, otherwise=max(lanes // 2, 1))
    both: list[qs.Flow[Any, qs.Push]] = [collections, deliveries]
    at_the_blocks = (
        qs.join("Trucks", both)
        .then_queue("Gate queue")
        .then_service("In gate", qs.lognormal(mean=1.3, std=0.8), staffed)
        .then_drive(
            "Drive in", origin="Gate", destination=lambda truck: layout.landside(truck.block), speed=TRUCK_SPEED
        )
        .then_fork("By block", layout.BLOCKS, by=lambda truck: truck.block)
    )
    served = [
        lane.then_queue(f"Truck bay {block}").then_service(f"Yard crane {block}", qs.gamma(mean=1.1, std=0.4))
        for block, lane in enumerate(at_the_blocks)
    ]
    delivering, collecting = qs.join("Served", served).then_fork("Errand", 2, by=lambda truck: truck.is_collecting)
    emptied, exports = delivering.then_split("Set down", lambda truck: (truck, Box(truck.number, truck.block)))
    exports.then_connect(yard.delivered)
    loaded = collecting.then_match("Pick up", imports, key=(lambda truck: truck.number, lambda box: box.number))
    (
        qs.join("Leave", [emptied, loaded])
        .then_delay("Drive out", 2)
        .then_queue("Exit queue")
        .then_service("Out gate", qs.lognormal(mean=0.8, std=0.4), staffed)
        .then_sink("Trucks gone")
    )
