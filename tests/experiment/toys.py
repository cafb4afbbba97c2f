"""Models whose figures are known without running them."""

import os
import signal
import time
from pathlib import Path

import quaysim as qs


def draw(replication, seed=0):
    """The standard normal number that `line` gets in this replication."""
    return qs.Simulator(seed=seed, replication=replication).random("noise").standard_normal()


@qs.scenario(until=1)
def line(sim, x: float = 0, noise: float = 1):
    value = x + noise * sim.random("noise").standard_normal()
    sim.measure("Y", lambda _: value)


@qs.scenario(time_unit="min", until=200)
def gate(sim, servers: int = 1, service: float = 0.5):
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", every=qs.exponential(mean=1))
    trucks.then_queue("Queue").then_service("Gate", qs.exponential(mean=service), servers=servers).then_sink("Gone")


@qs.scenario(time_unit="min", until=4000, warmup=100)
def mmc(sim, load: float = 0.5, servers: int = 4):
    """`load` is that of each of 4 servers, whatever their number. A service takes 1 min on average."""
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", every=qs.exponential(mean=1 / (4 * load)))
    trucks.then_queue("Queue").then_service("Gate", qs.exponential(mean=1), servers=servers).then_sink("Gone")
    sim.key_figure("Wait", "Queue", unit="s", at_most=6)


def erlang_wait(offered, servers):
    """The mean wait in M/M/c, in service times."""
    blocked = 1
    for server in range(1, servers + 1):
        blocked = offered * blocked / (server + offered * blocked)
    return blocked / (1 - offered / servers * (1 - blocked)) / (servers - offered)


@qs.scenario(until=1)
def fragile(sim, fault: str = "none", diary: str = ""):
    """Goes wrong in replication 1. Each run adds a line to the diary."""
    replication = sim.model(qs.RandomModel).replication

    def act():
        if diary:
            with open(diary, "a") as file:
                print(fault, replication, file=file)
        if replication == 1:
            if fault == "raise" or (fault == "once" and lines(diary).count("once 1") == 1):
                raise ValueError("no crane")
            if fault == "hang":
                time.sleep(600)
            if fault == "die" or (fault == "die once" and lines(diary).count("die once 1") == 1):
                os.kill(os.getpid(), signal.SIGKILL)

    sim.at(0, act)
    sim.measure("Y", lambda _: replication)


def lines(path):
    return Path(path).read_text().splitlines() if Path(path).exists() else []


def pick(frame, label, measure="value"):
    return frame.filter(label=label, measure=measure)


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}
