"""Yard workloads: `python yard.py NAME [ARGUMENT...]` prints one measurement as JSON."""

import json
import random
import sys
import time
import tracemalloc

import quaysim as qs

# Bays of 6 rows and 5 tiers hold 26 boxes, and the yard is 70% full.
BOXES_A_BAY = 26 * 0.7
BAYS = 55


def model(boxes, rule, is_one_block=False):
    """Each minute, a random one of these boxes is retrieved and stacked again."""
    blocks, rng = round(len(boxes) / BOXES_A_BAY / BAYS), random.Random(1)
    shape = (1, BAYS * blocks) if is_one_block else (blocks, BAYS)
    readers = {"by_departure": {"leaves": lambda _: rng.random()}, "by_group": {"group": lambda box: box % 50}}
    yard = qs.Yard("Yard", *shape, 6, 5, stacking=rule, initial=boxes, lift="2 s", **readers.get(rule, {}))
    sim = qs.Simulator(time_unit="min")
    wanted = sim.add_model(qs.Network()).arrivals("Trucks", every=1, item=lambda: boxes[int(len(boxes) * rng.random())])
    wanted.then_retrieve("Retrieve", yard).then_stack("Stack", yard).then_sink("Done")
    return sim, yard


def moves(boxes, rule, shape="blocks"):
    """Moves per CPU second, once the yard is filled."""
    sim, _ = model(range(int(boxes)), rule, shape == "one block")
    sim.run(until=100_000)
    started = time.process_time()
    figures = sim.run(until=600_000)["Yard"]
    return {"per_second": 1e6 / (time.process_time() - started), "check": figures.measures["rehandles"].value / 6e5}


def memory(rule):
    """Bytes a box besides the user's object, after each has been in and out a few times."""
    model(range(1000), rule)[0].run(until=10)
    boxes = list(range(100_000))
    tracemalloc.start()
    sim, yard = model(boxes, rule)
    sim.run(until=300_000)
    return {"bytes": tracemalloc.get_traced_memory()[0] / yard.inside}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
