"""Lateness of 50 ms ticks: `python real_time.py [SECONDS]` prints one measurement as JSON.

A dispatcher's solver keeps its core busy throughout. Another process runs a bare sleep loop at the same time as the
clock, on the clock's processor and about half a tick apart from it.
"""

import json
import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import quaysim as qs
from quaysim.kernel.real_time.affinity import confine_to, usable_processors

TICK = 0.05


class Stopwatch(qs.TickListener):
    def __init__(self):
        self.readings = []

    def tick(self, lapse):
        self.readings.append(time.perf_counter())


def restless_solver(snapshot):
    """Never done: it publishes a schedule after each half second of work."""
    while True:
        end = time.perf_counter() + 0.5
        while time.perf_counter() < end:
            pass
        yield qs.cheapest_insertion(snapshot)


def dispatched_fleet(sim):
    for model in (qs.PlaneRoads(), qs.PickupDelivery(), qs.Dispatcher(restless_solver)):
        sim.add_model(model)
    sim.register(qs.Depot(at=(5, 5)))
    for _ in range(10):
        sim.register(qs.RouteVehicle(at=(5, 5), speed=30))
    for n in range(20):
        sim.register(qs.Parcel(at=(n / 2, 1), to=(9, n / 2)))


def sleep_loop(processors, ticks):
    confine_to(processors)
    origin, late = time.perf_counter() + TICK / 2, []
    for tick in range(ticks):
        due = origin + tick * TICK
        time.sleep(max(due - time.perf_counter(), 0))
        late.append(time.perf_counter() - due)
    return late


def summary(late):
    """Drift is the median lateness of the last tenth of the ticks, less that of the first."""
    late, tenth = 1000 * np.array(late), max(len(late) // 10, 1)
    return {
        "median_ms": np.median(late),
        "p99_ms": np.quantile(late, 0.99),
        "max_ms": late.max(),
        "drift_ms": np.median(late[-tenth:]) - np.median(late[:tenth]),
    }


def lateness(seconds=60):
    ticks = round(float(seconds) / TICK)
    sim = qs.Simulator(tick=TICK, real_time=True)
    dispatched_fleet(sim)
    stopwatch, origin, jobs = sim.register(Stopwatch()), [], []
    processors = sorted(usable_processors())
    sim.model(qs.TimeModel).pacer.pin()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(time.sleep, 0).result()  # its worker has started by the time this ends
        sim.events.subscribe(lambda _: jobs.append(pool.submit(sleep_loop, processors[-1:], ticks)), qs.Started)
        sim.events.subscribe(lambda _: origin.append(time.perf_counter()), qs.Started)
        solver = sim.run(until=ticks * TICK)["Dispatcher"].measures
        bare_lateness = jobs[0].result()
    published = sum(solver[name].value for name in ("applied", "repaired", "dropped"))
    clock = summary([reading - origin[0] - tick * TICK for tick, reading in enumerate(stopwatch.readings)])
    bare = summary(bare_lateness)
    excess = clock["p99_ms"] - bare["p99_ms"]
    return {"ticks": ticks, "schedules": published, "clock": clock, "sleep_loop": bare, "p99_excess_ms": excess}


if __name__ == "__main__":
    print(json.dumps(lateness(*sys.argv[1:])))
