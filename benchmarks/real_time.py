"""Lateness of 50 ms ticks: `python real_time.py [SECONDS]` prints one measurement as JSON.

One process keeps a core busy, as a solver would. Another runs a bare sleep loop at the same time as the clock, on the
clock's processor and half a tick apart from it.
"""

import json
import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import quaysim as qs
from quaysim.kernel.affinity import confine_to, usable_processors

TICK = 0.05


class Stopwatch(qs.TickListener):
    def __init__(self):
        self.readings = []

    def tick(self, lapse):
        self.readings.append(time.perf_counter())


def keep_busy(processors, seconds):
    confine_to(processors)
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        pass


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
    stopwatch, origin, jobs = sim.register(Stopwatch()), [], []
    processors = sorted(usable_processors())
    sim.model(qs.TimeModel).pacer.pin()
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        # Both workers have started by the time these end.
        list(pool.map(time.sleep, [2, 2]))
        jobs.append(pool.submit(keep_busy, processors[:-1] or processors, ticks * TICK))
        jobs.append(pool.submit(sleep_loop, processors[-1:], ticks))
        sim.events.subscribe(lambda _: origin.append(time.perf_counter()), qs.Started)
        sim.run(until=ticks * TICK)
        _, bare_lateness = (job.result() for job in jobs)
    clock = summary([reading - origin[0] - tick * TICK for tick, reading in enumerate(stopwatch.readings)])
    bare = summary(bare_lateness)
    return {"ticks": ticks, "clock": clock, "sleep_loop": bare, "p99_excess_ms": clock["p99_ms"] - bare["p99_ms"]}


if __name__ == "__main__":
    print(json.dumps(lateness(*sys.argv[1:])))
