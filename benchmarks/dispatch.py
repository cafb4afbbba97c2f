"""Models that dispatch by Python functions, and their twins in SimPy: `python dispatch.py NAME MINUTES`."""

import json
import random
import sys

from timing import best_rate

MINUTES_AWAY = (5, 8, 12)
DOCKS = 8


def mine(minutes):
    from quaysim.examples.mine import mine

    cycles = mine().run(until=minutes, warmup=0)["Cycles"]
    return cycles.left, cycles.time.mean


def mine_in_simpy(minutes):
    """Work stands still during a repair, so a time is lengthened by the repairs within it. That needs no events."""
    import simpy

    env, rng = simpy.Environment(), random.Random(1)
    shovels, crusher = [simpy.Resource(env) for _ in MINUTES_AWAY], simpy.Resource(env, 2)
    bound_for, totals = [0] * len(shovels), [0, 0.0]

    class Machine:
        def __init__(self, every, repair):
            self.every, self.repair, self.life = every, repair, rng.expovariate(1 / every)

        def time_for(self, work):
            self.life -= work
            while self.life < 0:
                work += rng.expovariate(1 / self.repair)
                self.life += rng.expovariate(1 / self.every)
            return work

    diggers = [Machine(1200, 90) for _ in shovels]

    def minutes_until_loaded(shovel):
        return max(MINUTES_AWAY[shovel], 4 * bound_for[shovel])

    def cycle(truck):
        began, shovel = env.now, min(range(len(shovels)), key=minutes_until_loaded)
        bound_for[shovel] += 1
        yield env.timeout(truck.time_for(MINUTES_AWAY[shovel]))
        with shovels[shovel].request() as turn:
            yield turn
            yield env.timeout(truck.time_for(diggers[shovel].time_for(rng.gammavariate(16, 1 / 4))))
        bound_for[shovel] -= 1
        yield env.timeout(truck.time_for(1.6 * MINUTES_AWAY[shovel]))
        with crusher.request() as turn:
            yield turn
            yield env.timeout(truck.time_for(rng.gammavariate(9, 1 / 6)))
        totals[0] += 1
        totals[1] += env.now - began

    def driver(truck):
        while True:
            yield env.process(cycle(truck))

    for _ in range(12):
        env.process(driver(Machine(3600, 180)))
    env.run(minutes)
    return totals[0], totals[1] / totals[0]


class Rules:
    """The functions of a depot: a truck is given the dock with the fewest bound for it, and urgent ones go first."""

    def __init__(self):
        self.bound_for = [0] * DOCKS

    def book(self, number):
        dock = self.bound_for.index(min(self.bound_for))
        self.bound_for[dock] += 1
        return {"dock": dock, "urgency": number % 3}

    def dock_of(self, truck):
        return truck["dock"]

    def urgency(self, truck):
        return truck["urgency"]

    def sign_off(self, truck):
        self.bound_for[truck["dock"]] -= 1
        return truck


def depot(minutes):
    import quaysim as qs

    sim, rules, loading = qs.Simulator(time_unit="min"), Rules(), qs.exponential(mean=7)
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", rate=1).then_map("Book", rules.book)
    lanes = trucks.then_delay("Drive", qs.exponential(mean=2)).then_fork("To its dock", DOCKS, by=rules.dock_of)
    served = [
        lane.then_queue(f"Line {i}", priority=rules.urgency).then_service(f"Dock {i}", loading)
        for i, lane in enumerate(lanes)
    ]
    qs.join("Leave", served).then_map("Sign off", rules.sign_off).then_sink("Gone")
    gone = sim.run(until=minutes)["Gone"]
    return gone.entered, gone.time.mean


def depot_in_simpy(minutes):
    import itertools

    import simpy

    env, rng, rules = simpy.Environment(), random.Random(1), Rules()
    docks, totals = [simpy.PriorityResource(env) for _ in range(DOCKS)], [0, 0.0]

    def visit(truck):
        arrived = env.now
        yield env.timeout(rng.expovariate(1 / 2))
        with docks[rules.dock_of(truck)].request(rules.urgency(truck)) as turn:
            yield turn
            yield env.timeout(rng.expovariate(1 / 7))
        rules.sign_off(truck)
        totals[0] += 1
        totals[1] += env.now - arrived

    def source():
        for number in itertools.count():
            yield env.timeout(rng.expovariate(1))
            env.process(visit(rules.book(number)))

    env.process(source())
    env.run(minutes)
    return totals[0], totals[1] / totals[0]


if __name__ == "__main__":
    print(json.dumps(best_rate(globals()[sys.argv[1]], float(sys.argv[2]))))
