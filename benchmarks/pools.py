"""`terminal` with pools for its limits: `python pools.py SHARED NAME` prints one measurement as JSON."""

import json
import sys
from pathlib import Path

from timing import best_rate

import quaysim as qs
from processes import shared_model


@qs.scenario(time_unit="min")
def terminal_sharing(sim):
    """Trucks that come and go share the gates, and each crane serves two stacks."""
    handling, driving = qs.exponential(mean=6), qs.exponential(mean=5.6)
    gates, cranes = qs.Pool("Gates", 11), [qs.Pool(f"Crane {number}", 1) for number in range(15)]

    def served(flow, name, pool):
        return flow.then_queue(f"{name} queue").then_delay(name, handling, needs=pool)

    def site(trucks):
        lanes = served(trucks, "Entry", gates).then_delay("Drive in", driving).then_fork("Choose stack", 30)
        done = qs.join("Leave stacks", [served(lane, f"Stack {i}", cranes[i // 2]) for i, lane in enumerate(lanes)])
        return served(done.then_delay("Drive out", driving), "Exit", gates)

    trucks = sim.add_model(qs.Network()).arrivals("Trucks", rate=45, per="h").then_queue("Outside")
    trucks.then_subnetwork("Site", site, needs=qs.Pool("Places", 34)).then_sink("Departed")


def rate(scenario):
    def run(until):
        trucks = scenario().run(until=until)["Departed"]
        return trucks.entered, trucks.time.mean

    return best_rate(run, 1e6)


if __name__ == "__main__":
    shared, name = Path(sys.argv[1]), sys.argv[2]
    print(json.dumps(rate(globals().get(name) or shared_model(shared, name))))
