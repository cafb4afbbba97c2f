"""Fleets under traffic control: `python warehouse.py SHARED NAME [ARGUMENT...]` prints one measurement as JSON.

Vehicles drive a cell a second, take no time to load, and are never idle. A job goes from one random cell to another.
Loading the map and putting the vehicles on it is not timed.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from timing import peak_memory

import quaysim as qs

MAPS = Path(sys.argv[1]) / "data" / "maps"
SITES = {"large": ("warehouse-20-40-10-2-2.map", 200), "small": ("warehouse-10-20-10-2-1.map", 50)}
CELL = 2.5
LOOK_EVERY = 0.5
# Events are on whole microseconds.
TOLERANCE = 1e-4


class Warehouse:
    def __init__(self, site, count, seed):
        name, size = SITES[site]
        self.sim = qs.Simulator(seed=seed)
        floor = qs.read_graph(MAPS / name, cell_size=CELL)
        self.roads = self.sim.add_model(qs.CollisionGraphRoads(floor, distance_unit="m", speed_unit="m/s"))
        cells, rng = floor.nodes, self.sim.random("layout")
        self.starts = [cells[index] for index in rng.choice(len(cells), size, replace=False)]
        self.jobs = [(cells[a], cells[b]) for a, b in rng.integers(len(cells), size=(count, 2))]
        self.fleet = self.sim.add_model(qs.Fleet("Vehicles", at=self.starts, speed=CELL))
        orders = self.sim.add_model(qs.Network()).stock("Orders", self.jobs)
        carried = orders.then_transport("Carry", self.fleet, origin=lambda job: job[0], destination=lambda job: job[1])
        self.done = carried.then_sink("Done")
        self.sim.run(until=0)

    def positions(self):
        return np.array([(at.x, at.y) for at in map(self.roads.position, self.fleet.vehicles)])


def rate(seconds=20_000):
    """Vehicle-seconds per CPU second, and the jobs that a vehicle does in an hour."""
    seconds = float(seconds)
    warehouse = Warehouse("large", int(seconds), seed=1)
    started = time.process_time()
    result = warehouse.sim.run(until=seconds)
    spent = len(warehouse.starts) * seconds
    assert result["Vehicles"].measures["idle_time"].value == 0
    return {"per_second": spent / (time.process_time() - started), "check": result["Done"].entered * 3600 / spent}


def memory(seconds):
    """The peak after so many seconds. The orders are the same however long it runs."""
    Warehouse("large", 100_000, seed=1).sim.run(until=float(seconds))
    return {"bytes": peak_memory()}


def checked(site, seed, count=10_000):
    """Finish all jobs under the eyes of a checker that sees only positions."""
    warehouse = Warehouse(site, int(count), int(seed))
    sim, roads, finished = warehouse.sim, warehouse.roads, []
    warehouse.done.on_enter(finished.append)
    trips, last = [], dict(zip(warehouse.fleet.vehicles, warehouse.starts, strict=True))

    def note_trip(event):
        trips.append((last[event.entity], event.entity.position.node))
        last[event.entity] = trips[-1][1]

    roads.events.subscribe(note_trip, qs.Moved)
    # On a grid, vehicles that keep the gap along the edges also keep it as the crow flies.
    gap = roads.vehicle_length + roads.min_distance
    seen, faults = [warehouse.positions()], {"overlaps": 0, "jumps": 0}

    def look():
        before, now = seen.pop(), warehouse.positions()
        faults["overlaps"] += len(KDTree(now).query_pairs(gap - TOLERANCE))
        faults["jumps"] += int((np.abs(now - before).sum(axis=1) > CELL * LOOK_EVERY + TOLERANCE).sum())
        seen.append(now)
        if len(finished) < len(warehouse.jobs):
            sim.after(LOOK_EVERY, look)

    sim.after(LOOK_EVERY, look)
    measures = sim.run(until=1000 * len(warehouse.jobs))["Vehicles"].measures
    under_way = sum(measures[name].value for name in ("empty_time", "loaded_time", "held_up_time"))
    free_flow = sum(roads.graph.route(start, end).length for start, end in trips) / CELL
    return {"finished": len(finished), **faults, "over_free_flow": under_way / free_flow}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[2]](*sys.argv[3:])))
