"""How often nominal 95% intervals hold the exact value, and how often overload is flagged.

`python validation.py [SEEDS]` prints the tables in docs/validation.md. The tests use a few seeds of them.
"""

import math
import sys
from itertools import product

import numpy as np

import quaysim as qs
from quaysim.examples.mm1 import mm1
from quaysim.examples.terminal import terminal


@qs.scenario(time_unit="h")
def erlang_berths(sim, load=0.7, berths=3):
    ships = sim.add_model(qs.Network()).arrivals("Ships", every=qs.erlang(mean=1 / (load * berths), k=2))
    ships.then_queue("Queue").then_service("Berth", qs.erlang(mean=1, k=2), berths).then_sink("Sailed")


def erlang_berth_wait(load=0.7, berths=3, most=120):
    """The mean wait in E2/E2/n, from the Markov chain of (arrival phase, ships, ships in their second phase)."""
    states = [(a, n, late) for a in (0, 1) for n in range(most + 1) for late in range(min(n, berths) + 1)]
    index = {state: position for position, state in enumerate(states)}
    rates = np.zeros((len(states), len(states)))
    for a, n, late in states:
        moves = {
            (1 - a, min(n + a, most), late): 2 * load * berths,
            (a, n, late + 1): 2 * (min(n, berths) - late),
            (a, n - 1, late - 1): 2 * late,
        }
        for state, rate in moves.items():
            if rate:
                rates[index[a, n, late], index[state]] += rate
    balance = (rates - np.diag(rates.sum(axis=1))).T
    balance[0] = 1
    chances = np.linalg.solve(balance, np.eye(len(states))[0])
    return sum(chance * max(n - berths, 0) for chance, (_, n, _) in zip(chances, states, strict=True)) / (load * berths)


def time_at_station(rate, mean, servers):
    """Erlang C."""
    load = rate * mean
    tail = load**servers / math.factorial(servers) * servers / (servers - load)
    chance_to_wait = tail / (tail + sum(load**k / math.factorial(k) for k in range(servers)))
    return mean + chance_to_wait * mean / (servers - load)


def open_terminal_time():
    return 2 * time_at_station(0.75, 6, 6) + time_at_station(0.75 / 29, 6, 1) + 2 * 5.6


@qs.scenario(time_unit="min")
def station(sim, load=0.9, servers=1, spread=1.0):
    """Poisson arrivals. `spread` is the standard deviation of the service time as a share of its mean."""
    time = qs.gamma(mean=servers, std=spread * servers) if spread else servers
    items = sim.add_model(qs.Network()).arrivals("Items", rate=load)
    items.then_queue("Queue").then_service("Service", time, servers).then_sink("Done")


def exact_figures(load, servers, spread):
    """By Pollaczek and Khinchine for one server, and by Erlang C for several, whose times must be exponential."""
    wait = (time_at_station(load, servers, servers) - servers) * (1 + spread**2) / 2
    return {
        ("Done", "time"): wait + servers,
        ("Queue", "time"): wait,
        ("Queue", "occupancy"): load * wait,
        ("Service", "utilization"): load,
    }


# The servers and the spread of each.
QUEUES = {"M/M/1": (1, 1), "M/D/1": (1, 0), "M/G/1, spread 2": (1, 2), "M/M/10": (10, 1)}
LOADS, LENGTHS, PRECISIONS = (0.5, 0.8, 0.9, 0.95, 0.99), (200, 1_000, 5_000, 10_000), ((0.8, 0.2), (0.9, 0.2))

# Each case has a scenario, a run length, a node, and the exact mean time there.
COVERAGE = {
    "M/M/1 at 50%, 300,000 min": (mm1(load=0.5), 300_000, "Done", lambda: 1 / (1 - 0.5)),
    "M/M/1 at 90%, 300,000 min": (mm1(load=0.9), 300_000, "Done", lambda: 1 / (1 - 0.9)),
    "M/M/1 at 90%, 20,000 min": (mm1(load=0.9), 20_000, "Done", lambda: 1 / (1 - 0.9)),
    "E2/E2/3 at 70%, 25,000 h": (erlang_berths(), 25_000, "Queue", erlang_berth_wait),
    "Terminal, unlimited places, 30 days": (terminal(places=None), "30d", "Departed", open_terminal_time),
}


def coverage(case, seeds):
    """The share of runs that get an interval, and the share of those that hold the exact value."""
    scenario, until, label, exact = COVERAGE[case]
    value = exact()
    times = [scenario.run(until=until, seed=seed)[label].time for seed in range(seeds)]
    given = [time for time in times if time.low is not None]
    return len(given) / seeds, sum(time.low <= value <= time.high for time in given) / len(given)


def misses(queue, load, seeds, **how_long):
    """The share of runs with an interval for the whole stay, and the share of all runs in which a figure's misses.

    That is for the worst of four figures or, with `precision`, for the one that it is about.
    """
    exact = exact_figures(load, *QUEUES[queue])
    results = [station(load, *QUEUES[queue]).run(seed=seed, **how_long) for seed in range(seeds)]

    def missing(label, name):
        estimates = [getattr(result[label], name) for result in results]
        return sum(each.low is not None and not each.low <= exact[label, name] <= each.high for each in estimates)

    worst = max(missing(*figure) for figure in ([how_long["of"]] if "of" in how_long else exact))
    return sum(result["Done"].time.low is not None for result in results) / seeds, worst / seeds


def overload(load, until, seeds):
    """The share of runs that are flagged as overloaded, and the share that get an interval for their queue."""
    results = [mm1(load=load).run(until=until, seed=seed) for seed in range(seeds)]
    flagged = sum(any(warning.category == "overload" for warning in result.warnings) for result in results)
    given = sum(result["Queue"].time.low is not None or result["Queue"].occupancy.low is not None for result in results)
    return flagged / seeds, given / seeds


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 400
    print("| Model | Runs with an interval | Of those, holding the exact mean |\n|---|---|---|")
    for name in COVERAGE:
        print("| {} | {:.1%} | {:.1%} |".format(name, *coverage(name, count)), flush=True)
    print(f"\n| Queue | Load | {' | '.join(f'{until:,} min' for until in LENGTHS)} |\n|---|---|{'---|' * len(LENGTHS)}")
    for name, load in product(QUEUES, LOADS):
        cells = ("{1:.1%} ({0:.0%})".format(*misses(name, load, count, until=until)) for until in LENGTHS)
        print(f"| {name} | {load:.0%} | {' | '.join(cells)} |", flush=True)
    print("\n| Queue | Load | Precision | Runs whose interval misses |\n|---|---|---|---|")
    for name, (load, precision) in product(QUEUES, PRECISIONS):
        _, missed = misses(name, load, count, until=1e6, precision=precision, of=("Done", "time"))
        print(f"| {name} | {load:.0%} | {precision:.0%} | {missed:.1%} |", flush=True)
    print("\n| M/M/1 | Flagged as overloaded | With an interval for the queue |\n|---|---|---|")
    overloaded = (1.1, 300_000), (1.1, 20_000), (1.3, 120), (1.5, 33), (2, 25)
    for load, until in (*overloaded, (0.9, 55), (0.8, 60), (0.8, 2_000), (0.8, 300_000)):
        print(
            "| At {:.0%}, {:,} min | {:.1%} | {:.1%} |".format(load, until, *overload(load, until, count)), flush=True
        )
