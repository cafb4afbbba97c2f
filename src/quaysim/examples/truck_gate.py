"""A truck gate under a weekly peak, with and without appointments.

Give a quota of trucks per half hour to turn appointments on: --set quota=32
"""

from typing import Annotated

import quaysim as qs

TRUCKS_PER_HOUR = qs.weekly(
    {
        "Mon-Fri 06:00-09:00": 50,
        "Mon-Fri 09:00-13:00": 40,
        "Mon-Fri 13:00-16:00": 95,
        "Mon-Fri 16:00-21:00": 30,
        "Sat 06:00-13:00": 20,
    },
    otherwise=0,
)


@qs.scenario(time_unit="min", until="26w")
def truck_gate(
    sim: qs.Simulator,
    lanes: Annotated[int, qs.Parameter("Lanes that are open on weekdays")] = 6,
    quota: Annotated[int | None, qs.Parameter("Slots in each half hour, or None for no booking", unit="trucks")] = None,
    no_show: Annotated[float, qs.Parameter("Share of the appointments that are not kept")] = 0.0,
) -> None:
    lanes_open = qs.weekly({"Mon-Fri 06:00-22:00": lanes, "Sat 06:00-14:00": 3}, otherwise=0)
    appointments = None
    if quota is not None:
        places = qs.weekly({"Mon-Fri 06:00-21:00": quota, "Sat 06:00-13:00": 16}, otherwise=0)
        appointments = qs.Appointments(
            "30 min", places, no_show=no_show, early=qs.uniform(0, "10 min"), late=qs.exponential(mean="5 min")
        )
    network = sim.add_model(qs.Network())
    (
        network.arrivals("Trucks", rate=TRUCKS_PER_HOUR, per="h", appointments=appointments)
        .then_queue("Road")
        .then_service("Gate", qs.lognormal(mean="5 min", std="2 min"), servers=lanes_open)
        .then_sink("Terminal")
    )

    sim.name_items("truck")
    sim.key_figure("Wait on the road", "Road")
    sim.key_figure("Wait of 95% of trucks", "Road", "time.p95", at_most=30)
    sim.key_figure("Longest queue", "Road", "occupancy.max", unit="trucks")
