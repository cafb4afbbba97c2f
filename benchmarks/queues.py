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


def short_runs(count, result="dropped"):
    """Runs of four hours, each built, run and read. A result that is "held" lives until the next one is made."""
    held = []

    def objective(seed):
        found = terminal().run(until=240, seed=seed)
        held[:] = [found] if result == "held" else []
        return found["Departed"].entered, found["Departed"].time.mean

    def run(runs):
        items, stays = zip(*map(objective, range(int(runs))), strict=True)
        return sum(items), sum(stays) / len(stays)

    return best_rate(run, float(count))


def pieces(count):
    """Calls of `run`, each for one more minute of `terminal`."""

    def run(calls):
        sim = terminal().start()
        for minute in range(1, int(calls)):
            sim.run(until=minute)
        return calls, sim.run(until=calls + 60)["Departed"].time.mean

    return best_rate(run, float(count))


def operations(minutes):
    """`terminal` with a weekly profile of arrivals, shifts at the gates, and gates and cranes that break down."""
    handling, driving = qs.exponential(mean=6), qs.exponential(mean=5.6)
    failing = qs.Breakdowns(every=qs.exponential(mean="20h"), repair=qs.exponential(mean=30))
    gates = {"servers": qs.weekly({"Mon-Fri 06:00-22:00": 8, "Sat 06:00-14:00": 4}, otherwise=2), "breakdowns": failing}
    by_hour = [8, 6, 6, 8, 12, 16, 50, 62, 66, 64, 60, 58, 62, 66, 64, 60, 52, 44, 34, 26, 20, 14, 12, 10]
    by_day = [1, 1, 1, 1, 1, 0.25, 0]
    profile = qs.steps({f"{hour}h": by_hour[hour % 24] * by_day[hour // 24] for hour in range(168)}, repeat="7d")

    def site(trucks):
        entered = trucks.then_queue("Entry queue").then_service("Entry gate", handling, **gates)
        lanes = entered.then_delay("Drive in", driving).then_fork("Choose stack", 29)
        served = [
            lane.then_queue(f"Stack {i}").then_service(f"Crane {i}", handling, breakdowns=failing)
            for i, lane in enumerate(lanes)
        ]
        leaving = qs.join("Leave stacks", served).then_delay("Drive out", driving).then_queue("Exit queue")
        return leaving.then_service("Exit gate", handling, on_shift_end="resume", **gates)

    def run(until):
        sim = qs.Simulator(time_unit="min")
        trucks = sim.add_model(qs.Network()).arrivals("Trucks", rate=profile, per="h").then_queue("Outside")
        trucks.then_subnetwork("Site", site, capacity=45).then_sink("Departed")
        figures = sim.run(until=until)["Departed"]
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
