"""Runs quaysim and its peers in turns, and prints the ratios. Nothing else should be running."""

import argparse
import subprocess
import sys
from functools import partial
from itertools import product
from pathlib import Path

from timing import ENVIRONMENT, HERE, in_own_process, in_turns

import quaysim as qs


def verdict(value, at_least=None, at_most=None):
    if at_least is None and at_most is None:
        return ""
    is_met = value >= at_least if at_most is None else value <= at_most
    return f"{'meets' if is_met else 'MISSES'} {'>= ' + str(at_least) if at_most is None else '<= ' + str(at_most)}"


def ours(script, *arguments):
    return partial(in_own_process, HERE / script, *arguments)


def printing(script, *arguments):
    """Run a script that prints its own lines."""
    sys.stdout.flush()
    subprocess.run([sys.executable, HERE / script, *arguments], env=ENVIRONMENT, check=True)


def versus(name, mine, peers):
    """`peers` has a measurement and a target, or None, for each peer's name."""
    own, *others = in_turns(mine, *(measure for measure, _ in peers.values()))
    print(f"{name:34} quaysim {own['per_second']:>12,.0f} /s   check {own['check']:.2f}")
    for (peer, (_, target)), other in zip(peers.items(), others, strict=True):
        ratio = own["per_second"] / other["per_second"]
        figures = f"{other['per_second']:>12,.0f} /s   check {other['check']:.2f}"
        print(f"{'':31} {peer:>10} {figures}   {ratio:7.2f}x  {verdict(ratio, at_least=target)}", flush=True)


def scaling(name, small, large, at_most):
    results = in_turns(small, large)
    fast, slow = (result["per_second"] for result in results)
    costs = f"{1e9 / fast:.0f} ns -> {1e9 / slow:.0f} ns"
    print(f"{name:50} {costs:>22}   {fast / slow:7.2f}x  {verdict(fast / slow, at_most=at_most)}", flush=True)
    return results[1]


def figure(name, value, **target):
    print(f"{name:73}   {value:7.2f}   {verdict(value, **target)}", flush=True)


def peer(options, workload, name):
    return partial(in_own_process, options.shared / "peers" / "measure.py", workload, name, python=options.peers)


def queue_peers(options):
    other = partial(peer, options)
    for name, minutes, target in (("mm1", 5e6, 2), ("terminal", 1e6, 2.7)):
        mine = ours("queues.py", "rate", name, minutes)
        peers = {"Cimba": (other(name, "cimba"), target), "SimPy": (other(name, "simpy"), None)}
        if options.baseline:
            peers["baseline"] = partial(mine, build=options.baseline), 1
        versus(name, mine, peers)
    for name, target in (("terminal_pools", 2), ("terminal_sharing", None)):
        versus(name, ours("pools.py", options.shared, name), {"Cimba": (other("terminal", "cimba"), target)})
    short = partial(in_own_process, HERE / "short_runs.py", options.shared / "peers", 200, python=options.peers)
    for result in ("dropped", "held"):
        versus(
            f"four-hour runs, result {result}", ours("queues.py", "short_runs", 200, result), {"SimPy": (short, 1.5)}
        )
    figure("Microseconds for a call of run()", 1e6 / ours("queues.py", "pieces", 10_000)()["per_second"], at_most=200)


def visits(_):
    printing("visits.py")


def functions(options):
    simpy = {"SimPy": (partial(in_own_process, HERE / "objects.py", "with_simpy", 6e4, python=options.peers), 8)}
    versus("objects, functions give times", ours("objects.py", "with_quaysim", 5e5), simpy)
    versus("objects, they give distributions", ours("objects.py", "with_quaysim_distributions", 5e5), simpy)
    for name in ("depot", "mine"):
        twin = partial(in_own_process, HERE / "dispatch.py", f"{name}_in_simpy", 5e4, python=options.peers)
        versus(f"{name}, dispatch by functions", ours("dispatch.py", name, 3e5), {"SimPy": (twin, None)})


def processes(options):
    mine = partial(ours, "processes.py", options.shared)
    versus("terminal_processes", mine("terminal_processes"), {"SimPy": (peer(options, "terminal", "simpy"), 8)})
    versus("hub", mine("hub"), {"SimPy": (peer(options, "hub", "simpy"), 4)})
    figure("GB with a million sleeping processes", mine("sleepers")()["bytes"] / 1e9, at_most=1)
    figure("thousand decisions a second, through Gymnasium", mine("decisions")()["per_second"] / 1e3, at_least=50)
    figure("microseconds for a call of run(), with 32 pools", 1e6 / mine("pieces")()["per_second"])
    figure("ms for a future of container_terminal, without its own work", mine("futures")()["ms"], at_most=10)


def operations(_):
    plain = {"terminal": (ours("queues.py", "rate", "terminal", 1e6), 0.5)}
    versus("terminal, shifts and breakdowns", ours("queues.py", "operations", 1e6), plain)
    printing("logs.py")


def fleets(options):
    plain = {"terminal": (ours("queues.py", "rate", "terminal", 1e6), 0.25)}
    versus("haul, 10 tractors", ours("fleets.py", "boxes", 10, 1e7), plain)
    city = {"Mesa": (peer(options, "city", "mesa"), 25)}
    versus("warehouse fleet", ours("warehouse.py", options.shared, "rate"), city)
    scaling("nearest of 50 -> 5,000 idle vehicles", *(ours("fleets.py", "idle", count) for count in (50, 5000)), 3)


def container_terminal(options):
    month = partial(ours, "fleets.py", "month")
    earlier = [partial(month(), build=options.baseline)] if options.baseline else []
    in_traffic, free_flow, *baselines = in_turns(month(), month("free_flow"), *earlier)
    for name, result, target in (("in traffic", in_traffic, 2), ("with free flow", free_flow, 15)):
        rate = result["per_second"]
        print(f"container_terminal {name}: {rate:,.0f} crane moves a second, {result['bytes'] / 1e6:.0f} MB")
        for before in (baseline["per_second"] for baseline in baselines):
            figure(f"over the baseline's {before:,.0f}", rate / before, at_least=target)


def waterside(options):
    year = ours("waterside.py", options.shared)()
    figure("ms for a year of Barcelona's calls", year["ms"], at_most=50)
    figure("cost of ten times the quay and the ships, over that", year["tenfold"], at_most=15)


def yard(_):
    for rule in ("level", "by_departure", "by_group"):
        small, large = (ours("yard.py", "moves", boxes, rule) for boxes in (1000, 100_000))
        scaling(f"yard ({rule}), 1,000 -> 100,000 boxes", small, large, 2)
        figure(f"bytes per box, {rule}", ours("yard.py", "memory", rule)()["bytes"], at_most=300)


def traffic(options):
    for site, seed in product(("large", "small"), range(1, 6)):
        print(f"warehouse, {site} map, seed {seed}:", ours("warehouse.py", options.shared, "checked", site, seed)())


def features(_):
    printing("nodes.py")
    printing("features.py")


def viewer(options):
    printing("viewer.py", options.shared)


def queue_scaling(_):
    queues = partial(ours, "queues.py")
    scaling("one delay, 10 -> 1,000,000 items", queues("delay", 10), queues("delay", 1_000_000), 8)
    for policy in ("random", "round_robin", "least_full", "shares", "first", "pull"):
        scaling(f"fork ({policy}), 4 -> 1,000 lanes", queues("fork", policy, 4), queues("fork", policy, 1000), 8)


def queue_memory(_):
    for example, minutes in (("mm1", 1e6), ("terminal", 432_000)):
        short, long = (ours("queues.py", "memory", example, minutes * factor)()["bytes"] for factor in (1, 10))
        growth = 100 * (long / short - 1)
        sizes = f"{short / 1e6:.1f} MB -> {long / 1e6:.1f} MB"
        name = f"peak memory, {example}, ten times as long"
        print(f"{name:50} {sizes:>22}   {growth:7.2f}%  {verdict(growth, at_most=10)}")
    for policy in ("fifo", "priority"):
        figure(f"bytes per waiting item, {policy}", ours("queues.py", "waiting_item", policy)()["bytes"], at_most=120)


def agent_peers(options):
    agents, other = partial(ours, "agents.py", options.shared), partial(peer, options)
    versus("plane", agents("plane", "plane", 3600), {"Mesa": (other("plane", "mesa"), 5)})
    versus("plane, with drive_to", agents("plane", "drive_to", 3600), {"Mesa": (other("plane", "mesa"), 60)})
    versus("city", agents("city"), {"Mesa": (other("city", "mesa"), 90)})
    versus("radio", agents("plane", "radio", 300), {"Mesa": (other("radio", "mesa"), 27)})
    versus("routes", agents("routes"), {"RoutingKit": (other("routes", "routingkit"), 0.6)})
    print("Leuven: {load:.2f} s to load, {prepare:.2f} s to prepare, imports included".format(**agents("loading")()))


def agent_scaling(options):
    crowd = partial(ours, "agents.py", options.shared, "crowd")
    for name in ("plane", "radio", "collisions"):
        large = scaling(f"{name}, 1,000 -> 100,000 movers", crowd(name, 1000), crowd(name, 100_000), 3)
        figure(f"bytes per mover, {name}", large["bytes"], at_most=2500)


def sweeps(_):
    added = ours("sweeps.py", "overhead")()
    for name, key in (("without a store", "added_ms"), ("with a store", "added_with_store_ms")):
        figure(f"ms added to each of 10,000 tiny runs, {name}", added[key], at_most=2)
    for name in ("terminal", "mm1"):
        factor = ours("sweeps.py", "evaluator", name)()["factor"]
        figure(f"an evaluator against a plain loop, 15 small runs of {name}", factor, at_most=1.2)
    figure("two workers against one, on a 20-second sweep", ours("sweeps.py", "speed_up")()["factor"], at_least=1.8)
    figure("unpaired over paired interval, terminal with 6 and 7 gates", ours("sweeps.py", "pairing")()["factor"])


def real_time(_):
    late = ours("real_time.py", 60)()
    figure("ms late at the 99th percentile, beyond a bare sleep loop", late["p99_excess_ms"], at_most=2)
    print(f"clock: {late['clock']}\nsleep loop: {late['sleep_loop']}")


SUITES = [queue_peers, functions, operations, queue_scaling, queue_memory, agent_peers, agent_scaling, fleets]

SUITES += [container_terminal, processes, features, sweeps, real_time, traffic, viewer, visits, waterside, yard]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, help="a Python that has the peers installed")
    parser.add_argument("--shared", required=True, type=Path, help="the folder with peers/ and data/")
    parser.add_argument("--baseline", type=Path, help="the src/ of an earlier compiled build, to compare with")
    parser.add_argument("only", nargs="*", help=f"some of: {', '.join(suite.__name__ for suite in SUITES)}")
    options = parser.parse_args()
    if unknown := set(options.only) - {suite.__name__ for suite in SUITES}:
        parser.error(f"there is no suite {unknown.pop()}")
    if not qs.compiled:
        parser.error("quaysim is not compiled")

    for suite in SUITES:
        if not options.only or suite.__name__ in options.only:
            suite(options)


if __name__ == "__main__":
    main()
