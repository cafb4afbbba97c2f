"""Agent workloads in quaysim: `python agents.py SHARED NAME [ARGUMENT...]` prints one measurement as JSON.

Building the model is timed too, as it is for the peers. Loading and preparing a map is timed apart.
"""

import json
import math
import random
import sys
import time
from pathlib import Path

from timing import best_rate, peak_memory

import quaysim as qs

SHARED = Path(sys.argv[1])
sys.path.insert(0, str(SHARED / "models"))

from city import LEUVEN, Taxi  # noqa: E402
from plane import Roamer  # noqa: E402
from radio import Greeter  # noqa: E402

PER_SQUARE_KM = 10


class Driver(qs.Mover):
    def drive_on(self):
        self.drive_to(self.roads.random_position(self.random), then=self.drive_on)


class Bumper(Roamer):
    """Chooses another goal when it has run into somebody, so that the plane does not jam."""

    def tick(self, lapse):
        if self.goal is None:
            self.goal = self.roads.random_position(self.random)
        if self.roads.move_to(self, self.goal, lapse).distance < 0.013:
            self.goal = None


AGENTS = {"plane": Roamer, "drive_to": Driver, "radio": Greeter, "collisions": Bumper}


def populate(sim, roads, kind, count):
    starts, agents = sim.random("starts"), []
    while len(agents) < count:
        at = roads.random_position(starts)
        if kind is not Bumper or not roads.is_occupied(at):
            agents.append(sim.register(kind(at=at, speed=50)))
    if kind is Driver:
        for agent in agents:
            agent.drive_on()
    return agents


def on_a_plane(name, count):
    sim, side = qs.Simulator(), math.sqrt(count / PER_SQUARE_KM)
    roads = qs.CollisionPlaneRoads(side, side, radius=0.01) if name == "collisions" else qs.PlaneRoads(side, side)
    sim.add_model(roads)
    if name == "radio":
        sim.add_model(qs.Comm(range=0.5))
    return sim, populate(sim, roads, AGENTS[name], count)


def work_done(sim, agents, ticks):
    """The agent-ticks, and the mean speed or the messages heard per tick."""
    distance = sim.run(until=ticks)["Roads"].measures["distance"].value
    done = len(agents) * ticks
    return done, (sum(agent.heard for agent in agents) if isinstance(agents[0], Greeter) else distance * 3600) / done


def plane(name, ticks):
    return best_rate(lambda ticks: work_done(*on_a_plane(name, 1000), ticks), int(ticks))


def leuven():
    return qs.read_graph(LEUVEN, length_scale=0.01, position_scale=0.0001, speed_scale=0.001)


def city():
    streets = leuven()

    def run(ticks):
        sim = qs.Simulator()
        return work_done(sim, populate(sim, sim.add_model(qs.GraphRoads(streets)), Taxi, 200), ticks)

    return best_rate(run, 600)


def routes():
    streets = leuven()
    nodes = streets.nodes

    def run(count):
        rng = random.Random(1)
        return count, sum(streets.route(*rng.sample(nodes, 2)).length for _ in range(count)) / count

    return best_rate(run, 20_000)


def loading():
    started = time.process_time()
    streets = leuven()
    loaded = time.process_time()
    rng = random.Random(1)
    for _ in range(200):
        streets.route(*rng.sample(streets.nodes, 2))
    return {"load": loaded - started, "prepare": time.process_time() - loaded}


def crowd(name, count):
    """Agent-ticks per second once the model is running, and the bytes per agent."""
    count = int(count)
    work_done(*on_a_plane(name, 10), 2)
    before = peak_memory()
    sim, _ = on_a_plane(name, count)
    ticks = max(10, 1_000_000 // count)
    sim.run(until=3)
    started = time.process_time()
    sim.run(until=3 + ticks)
    return {"per_second": count * ticks / (time.process_time() - started), "bytes": (peak_memory() - before) / count}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[2]](*sys.argv[3:])))
