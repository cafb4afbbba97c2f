"""The landside of a container terminal: gates, stacks, and room for a limited number of trucks."""

from typing import Annotated

import quaysim as qs


@qs.scenario(time_unit="min", until="30d")
def terminal(
    sim: qs.Simulator,
    per_hour: Annotated[float, qs.Parameter("Trucks that arrive", unit="trucks/h")] = 45,
    places: Annotated[int | None, qs.Parameter("Room on the site, or None for no limit", unit="trucks")] = 30,
    gates: Annotated[int, qs.Parameter("Gates at the entry, and as many at the exit")] = 6,
    stacks: Annotated[int, qs.Parameter("Stacks, each with its own crane")] = 29,
) -> None:
    handling, driving = qs.exponential(mean=6), qs.exponential(mean=5.6)

    def site(trucks: qs.Flow[int, qs.Pull]) -> qs.Flow[int, qs.Push]:
        lanes = (
            trucks.then_queue("Entry queue")
            .then_service("Entry gate", handling, servers=gates)
            .then_delay("Drive in", driving)
            .then_fork("Choose stack", stacks)
        )
        served = [lane.then_queue(f"Stack {i}").then_service(f"Crane {i}", handling) for i, lane in enumerate(lanes)]
        return (
            qs.join("Leave stacks", served)
            .then_delay("Drive out", driving)
            .then_queue("Exit queue")
            .then_service("Exit gate", handling, servers=gates)
        )

    network = sim.add_model(qs.Network())
    (
        network.arrivals("Trucks", every=qs.exponential(mean=60 / per_hour))
        .then_queue("Outside")
        .then_subnetwork("Site", site, capacity=places)
        .then_sink("Departed")
    )

    sim.name_items("truck")
    sim.key_figure("Turn time", "Departed")
    sim.key_figure("Turn time of 95% of trucks", "Departed", "time.p95", at_most=70)
    sim.key_figure("Wait outside", "Outside")


if __name__ == "__main__":
    result = terminal(gates=7).run(seed=1)
    print(result)
    print(result["Departed"].time.mean, result["Entry gate"].utilization.mean, result["Site"].occupancy.max)
