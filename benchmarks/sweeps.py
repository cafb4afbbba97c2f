"""Experiments in quaysim: `python sweeps.py NAME [ARGUMENT...]` prints one measurement as JSON."""

import json
import sys
import tempfile
import time
import warnings

import numpy as np
import psutil

import quaysim as qs
from quaysim.examples.mm1 import mm1
from quaysim.examples.terminal import terminal


def _seconds(work):
    """On the wall clock, as the work is spread over processes."""
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def overhead(runs=10_000):
    """What a sweep on one worker adds to each tiny run, start-up included, over a plain loop."""
    runs = int(runs)
    experiment = qs.Experiment(mm1, replications=runs, until=5)

    def loop():
        for replication in range(runs):
            mm1().run(until=5, replication=replication)

    alone = _seconds(loop)
    plain = _seconds(lambda: experiment.run(workers=1))
    with tempfile.TemporaryDirectory() as folder:
        stored = _seconds(lambda: experiment.run(workers=1, store=folder))
    each = 1000 / runs
    return {"run_ms": alone * each, "added_ms": (plain - alone) * each, "added_with_store_ms": (stored - alone) * each}


def evaluator(name="terminal", calls=100):
    """Calls of 15 small runs on one worker against a plain loop, by turns. Each is the CPU time of all processes."""
    model, until, label = {"terminal": (terminal, "4h", "Departed"), "mm1": (mm1, 1000, "Done")}[name]
    values = {"terminal": {"gates": 7}, "mm1": {"load": 0.5}}[name]

    def spent():
        return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in workers)

    def loop(**values):
        return np.mean([model(**values).run(until, replication=k)[label].time.mean for k in range(15)])

    warnings.simplefilter("ignore", qs.StudyWarning)  # runs this short end with many items inside
    with qs.Evaluator(model, (label, "time"), replications=15, until=until, workers=1) as evaluate:
        contenders = {"loop_ms": loop, "evaluator_ms": evaluate}
        start_up = _seconds(lambda: evaluate(**values))
        workers = psutil.Process().children()
        loop(**values)
        costs = dict.fromkeys(contenders, 0.0)
        for _ in range(20):
            for key, work in contenders.items():
                before = spent()
                for _ in range(int(calls) // 20):
                    work(**values)
                costs[key] += 1000 * (spent() - before) / int(calls)
    return costs | {"factor": costs["evaluator_ms"] / costs["loop_ms"], "first_call_s": start_up}


def speed_up(seconds=20):
    """Two workers against one, on 40 runs that take about this long on one."""
    terminal().run(until="1d")
    days = 100 * float(seconds) / 40 / _seconds(lambda: terminal().run(until="100d"))
    experiment = qs.Experiment(terminal, {"gates": [6, 7]}, replications=20, until=f"{days:.3f}d")
    one, two = (_seconds(lambda workers=workers: experiment.run(workers=workers)) for workers in (1, 2))
    return {"one_worker_s": one, "two_workers_s": two, "factor": one / two}


def pairing(replications=20):
    """The half-widths for the time that a seventh gate saves: paired, and by Welch's method for unrelated runs."""
    from scipy import stats

    study = qs.Experiment(terminal, {"gates": [6, 7]}, replications=int(replications), warmup="1d").run()
    stay = {"label": "Departed", "measure": "time"}
    difference = study.compare(baseline={"gates": 6}).filter(**stay).row(0, named=True)
    six, seven = (study.runs().filter(gates=gates, **stay)["value"].to_numpy() for gates in (6, 7))
    paired = difference["high"] - difference["mean"]
    unpaired = float(np.ptp(stats.ttest_ind(seven, six, equal_var=False).confidence_interval())) / 2
    return {"difference": difference["mean"], "paired": paired, "unpaired": unpaired, "factor": unpaired / paired}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
