"""Road trucks book an appointment, pass the gates, and leave or collect a box. A truck is known by its box."""

from operator import attrgetter
from typing import Any

import quaysim as qs

from .cargo import Box, Cargo

# The share of a week's trucks that wish to come in each hour.
HOURLY_SHARE = qs.weekly(
    {"Mon-Fri 06:00-18:00": 12, "Mon-Fri 18:00-22:00": 7, "Mon-Fri 22:00-06:00": 2.5, "Sat 06:00-14:00": 5}, otherwise=0
) * (1 / 1000)
# Hauliers have more trucks than there are imports, so that a backlog can clear.
SPARE_TRUCKS = 1.25
LATE, DRIVE = qs.uniform(0, "20 min"), qs.uniform("1 min", "3 min")


def build(
    network: qs.Network,
    cargo: Cargo,
    yard: qs.Yard,
    discharged: qs.Flow[qs.CraneMove, qs.Push],
    at_the_start: list[Box],
    lanes: int,
    quota: int | None,
) -> None:
    transshipment, imports = discharged.then_map("Box", attrgetter("box")).then_fork("By kind", 2, by=_is_import)
    transshipment.then_sink("For another ship")
    left_over = sorted(((box.dwell, box) for box in at_the_start if _is_import(box)), key=lambda pair: pair[0])
    ready = [imports.then_delay("Import dwell", attrgetter("dwell")), network.arrivals("Old imports", source=left_over)]
    due = qs.join("Imports", ready).then_queue("Due for collection")

    def booking(per_day: float, share: float) -> dict[str, Any]:
        places = None if quota is None else qs.Appointments("1h", max(round(share * quota), 1), late=LATE)
        return {"rate": HOURLY_SHARE * (7 * per_day), "per": "h", "appointments": places}

    outbound = cargo.per_day["export"] + cargo.per_day["empty"]
    deliveries = network.arrivals("Deliveries", item=cargo.by_road, **booking(outbound, 0.45))
    offers = network.arrivals("Hauliers", **booking(SPARE_TRUCKS * cargo.per_day["import"], 0.55))
    wanted, spare = offers.then_fork("Is an import due", 2, priorities=[0, 1])
    spare.then_sink("Spare appointments")
    collections = wanted.then_match("Collections", due, combine=lambda _, box: box)

    staffed = qs.weekly({"Mon-Fri 06:00-22:00": lanes}, otherwise=max(lanes // 2, 1))
    delivering, collecting = (
        qs.join("Trucks", [deliveries, collections])
        .then_queue("Gate queue")
        .then_service("In gate", qs.lognormal(mean=1.3, std=0.8), staffed)
        .then_delay("Drive in", DRIVE)
        .then_fork("Errand", 2, by=_is_import)
    )
    (
        qs.join("Served", [delivering.then_stack("Set down", yard), collecting.then_retrieve("Pick up", yard)])
        .then_delay("Drive out", DRIVE)
        .then_queue("Exit queue")
        .then_service("Out gate", qs.lognormal(mean=0.8, std=0.4), staffed)
        .then_sink("Trucks gone")
    )


def _is_import(box: Box) -> bool:
    return box.call is None
