"""Process workloads in quaysim: `python processes.py SHARED NAME` prints one measurement as JSON."""

import json
import resource
import runpy
import sys
import time
from pathlib import Path

from timing import best_rate, peak_memory

import quaysim as qs


def shared_model(shared, name):
    return runpy.run_path(str(shared / "models" / f"{name}.py"))[name]


def terminal_processes(shared):
    scenario = shared_model(shared, "terminal_processes")

    def run(until):
        trucks = scenario().run(until=until)["Trucks"]
        return trucks.left, trucks.time.mean

    return best_rate(run, 5e5)


def hub(shared):
    scenario = shared_model(shared, "hub")

    def run(_):
        result = scenario().run()
        return result["Moves"].value.mean, result["Berths"].time.mean / 3600

    return best_rate(run, 1)


def pieces(shared):
    """Calls of `run` that each take a process model on by a hundredth of a minute."""
    scenario = shared_model(shared, "terminal_processes")

    def run(calls):
        sim = scenario().start()
        for call in range(calls):
            sim.run(until=1000 + call / 100)
        return calls, sim.result()["Trucks"].time.mean

    return best_rate(run, 3000)


def sleepers(_):
    sim, nap = qs.Simulator(), qs.uniform(10, 20)

    def sleeper():
        yield nap

    for _ in range(1_000_000):
        sim.process(sleeper(), "Sleepers")
    assert sim.run(until=5)["Sleepers"].inside == 1_000_000
    return {"bytes": peak_memory()}


@qs.scenario(until=100_000)
def two_lanes(sim):
    lanes = [sim.add(qs.Pool(f"Lane {number}", 1)) for number in range(2)]
    gap, service = qs.exponential(mean=1), qs.exponential(mean=1.2)

    def car():
        lane = yield sim.decide("Lane", [0, 1], subject=lanes)
        with lanes[lane].claim() as turn:
            yield turn
            yield service

    def cars():
        while True:
            yield gap
            sim.process(car(), "Cars")

    sim.process(cars())


def decisions(_):
    env = qs.gym_env(two_lanes, observe=lambda sim, due: [due.subject[0].in_use, due.time], reward=lambda sim, _: 0.0)

    def run(steps):
        env.reset(seed=1)
        for step in range(steps):
            env.step(step % 2)
        return steps, env.sim.result()["Cars"].time.mean

    return best_rate(run, 50_000)


def futures(_):
    """The CPU time of this process and of its copies."""
    from quaysim.examples.container_terminal import container_terminal

    sim = container_terminal().start()
    sim.run(until="1d")

    def seconds():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def milliseconds():
        started = seconds()
        sim.look_ahead(lambda copy: copy.now, futures=20)
        return 1000 * (seconds() - started) / 20

    return {"ms": min(milliseconds() for _ in range(5))}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[2]](Path(sys.argv[1]))))
