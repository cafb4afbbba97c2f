"""Queue workloads in quaysim: `python queues.py NAME [ARGUMENT...]` prints one measurement as JSON."""

import json
import sys
import time

from timing import best_rate, peak_memory

import quaysim as qs
from quaysim.examples.mm1 import mm1
from quaysim.examples.terminal import terminal

ITEMS = 2_000_000
EXAMPLES = {"mm1": (mm1, "Done"), "terminal": (terminal, "Departed")}


def rate(example, minutes):
    """Building the model and reading its result are timed too, as they are for the peers."""
    scenario, sink = EXAMPLES[example]

    def run(until):
        figures = scenario().run(until=until)[sink]
        return figures.entered, figures.time.mean

    return best_rate(run, float(minutes))


def memory(example, minutes):
    EXAMPLES[example][0]().run(until=float(minutes))
    return {"bytes": peak_memory()}


def waiting_item(policy):
    count = 3_000_000
    sim = qs.Simulator()
    order = {"priority": lambda number: number % 3} if policy == "priority" else {}
    items = sim.add_model(qs.Network()).arrivals("In", every=1)
    items.then_queue("Queue", **order).then_service("Stuck", 2 * count).then_sink("Out")
    sim.run(until=10)
    before = peak_memory()
    inside = sim.run(until=count)["Queue"].inside
    return {"bytes": (peak_memory() - before) / inside}


def _steady_rate(build, warm_up):
    """Items per CPU second once the model has filled up, with one arrival per second."""
    sim = qs.Simulator()
    build(sim.add_model(qs.Network()).arrivals("In", every=qs.exponential(mean=1))).then_sink("Out")
    sim.build()
    clock = sim.model(qs.TimeModel)
    clock.run(warm_up)
    started = time.process_time()
    clock.run(warm_up + ITEMS)
    return {"per_second": ITEMS / (time.process_time() - started)}


def delay(held):
    return _steady_rate(lambda items: items.then_delay("Delay", qs.exponential(mean=int(held))), 4 * int(held))


def fork(policy, count):
    """Each lane has a server at 80% load. "first" and "pull" have one queue before the fork, the others one each."""
    count = int(count)
    work = qs.exponential(mean=0.8 * count)

    def build(items):
        if policy == "pull":
            lanes = items.then_queue("Queue").then_pull_fork("Fork", count)
        elif policy == "first":
            lanes = items.then_queue("Queue").then_fork("Fork", count, policy)
        else:
            how = {"shares": [1 / count] * count} if policy == "shares" else {"policy": policy}
            lanes = [lane.then_queue(f"Queue {i}") for i, lane in enumerate(items.then_fork("Fork", count, **how))]
        return qs.join("Join", [lane.then_service(f"Server {i}", work) for i, lane in enumerate(lanes)])

    return _steady_rate(build, 200_000)


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
