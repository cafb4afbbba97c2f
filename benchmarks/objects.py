"""The terminal as most real models are written: trucks are objects, and times and routes are Python functions."""

import random
from dataclasses import dataclass

STACKS = 29


@dataclass
class Truck:
    stack: int
    boxes: int
    has_papers: bool


class Rules:
    """The user's functions, shared by both simulators. Times are in minutes."""

    def __init__(self):
        self.random = random.Random(1)

    def new_truck(self):
        draw = self.random.random
        return Truck(int(draw() * STACKS), 1 if draw() < 0.8 else 2, draw() < 0.9)

    def gate_time(self, truck):
        return self.random.expovariate(1 / 5 if truck.has_papers else 1 / 15)

    def crane_time(self, truck):
        return truck.boxes * self.random.expovariate(1 / 5)

    def stack_of(self, truck):
        return truck.stack


def with_quaysim(minutes, rules=None):
    import quaysim as qs

    rules, driving = rules or Rules(), qs.exponential(mean=5.6)

    def site(trucks):
        lanes = (
            trucks.then_queue("Entry queue")
            .then_service("Entry gate", rules.gate_time, servers=6)
            .then_delay("Drive in", driving)
            .then_fork("Choose stack", STACKS, by=rules.stack_of)
        )
        served = [
            lane.then_queue(f"Stack {i}").then_service(f"Crane {i}", rules.crane_time) for i, lane in enumerate(lanes)
        ]
        return (
            qs.join("Leave stacks", served)
            .then_delay("Drive out", driving)
            .then_queue("Exit queue")
            .then_service("Exit gate", rules.gate_time, servers=6)
        )

    sim = qs.Simulator(time_unit="min")
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", rate=45, per="h", item=rules.new_truck)
    trucks.then_queue("Outside").then_subnetwork("Site", site, capacity=30).then_sink("Departed")
    departed = sim.run(until=minutes)["Departed"]
    return departed.entered, departed.time.mean


def with_quaysim_distributions(minutes):
    """The same, but each function makes a distribution for its truck and leaves the drawing to quaysim."""
    import quaysim as qs

    rules = Rules()
    rules.gate_time = lambda truck: qs.exponential(mean=5 if truck.has_papers else 15)
    rules.crane_time = lambda truck: qs.exponential(mean=5 * truck.boxes)
    return with_quaysim(minutes, rules)


def with_simpy(minutes):
    import simpy

    env, rules = simpy.Environment(), Rules()
    places, gate_in, gate_out = (simpy.Resource(env, size) for size in (30, 6, 6))
    cranes = [simpy.Resource(env) for _ in range(STACKS)]
    totals = [0, 0.0]

    def visit(truck):
        arrived = env.now
        with places.request() as place:
            yield place
            with gate_in.request() as turn:
                yield turn
                yield env.timeout(rules.gate_time(truck))
            yield env.timeout(rules.random.expovariate(1 / 5.6))
            with cranes[rules.stack_of(truck)].request() as turn:
                yield turn
                yield env.timeout(rules.crane_time(truck))
            yield env.timeout(rules.random.expovariate(1 / 5.6))
            with gate_out.request() as turn:
                yield turn
                yield env.timeout(rules.gate_time(truck))
        totals[0] += 1
        totals[1] += env.now - arrived

    def source():
        while True:
            yield env.timeout(rules.random.expovariate(45 / 60))
            env.process(visit(rules.new_truck()))

    env.process(source())
    env.run(minutes)
    return totals[0], totals[1] / totals[0]


if __name__ == "__main__":
    import json
    import sys

    from timing import best_rate

    print(json.dumps(best_rate(globals()[sys.argv[1]], float(sys.argv[2]))))
