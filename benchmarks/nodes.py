"""Each kind of node on a small and a large model: `python nodes.py [NAME...]` prints microseconds per item.

One item comes each second. In the large model, the `size` of whatever the node has to search is 100 times as great.
"""

import sys
import time

import quaysim as qs

ITEMS = 40_000
SMALL, LARGE = 10, 1_000


def served(flow, size, **options):
    return flow.then_service("Server", qs.exponential(mean=0.8 * size), size, **options)


def backlog(items, size, **options):
    """A queue that stays about `size` long."""
    return items.then_queue("Line", initial=size, **options).then_service("Server", 1)


def lanes(items, size, pull, **options):
    work = qs.exponential(mean=0.4 * size)
    ways = items.then_queue("Line").then_pull_fork("Fork", size) if pull else items.then_fork("Fork", size)
    ways = ways if pull else [way.then_queue(f"Line {i}") for i, way in enumerate(ways)]
    return qs.join("Join", [way.then_service(f"Server {i}", work, **options) for i, way in enumerate(ways)])


def nested(items, depth):
    return items.then_subnetwork("Group", lambda f: nested(f, depth - 1), 50) if depth else items.then_delay("Stay", 5)


def keyed(items, size):
    trucks, boxes = items.then_split("Split", lambda number: (number, number))
    trucks = trucks.then_delay("Dwell", qs.exponential(mean=size)).then_queue("Line")
    return trucks.then_match("Match", boxes.then_queue("Stack"), key=(int, int))


def keyed_load(items, size):
    """Each carrier collects the one item that has its own number, which has waited among about `size` others."""
    carriers, boxes = items.then_split("Split", lambda number: (number, number))
    carriers = carriers.then_delay("Dwell", qs.exponential(mean=size)).then_queue("Line")
    return carriers.then_load("Load", boxes.then_queue("Stack"), room=10, key=(int, int))


def ferry(items, size):
    """A ferry comes with every `size` items."""
    items, tickets = items.then_split("Split", lambda number: (number, number))
    ferries = tickets.then_batch("Ferries", size)
    carriers, loads = ferries.then_load("Load", items.then_queue("Line"), room=2 * size).then_unload("Unload")
    carriers.then_sink("Carriers")
    return loads


def quay(items, size, overtake):
    needs = {qs.Pool("Quay", 3 * size, overtake=overtake): lambda number: 1 + number % 4}
    return items.then_queue("Line").then_delay("Stay", qs.exponential(mean=size), needs=needs)


def tide(size):
    return qs.steps({0: 0, size: 1}, repeat=2 * size)


class OwnDelay(qs.ContainerNode):
    def __init__(self, time):
        super().__init__("Own")
        self.time = time

    def receive(self, visit):
        self.after(self.time, self.output.offer, visit)


FAILING = qs.Breakdowns(every=qs.exponential(mean=5000), repair=qs.exponential(mean=100))
MODELS = {
    "service": lambda items, size: served(items.then_queue("Line"), size),
    "lifo queue": lambda items, size: backlog(items, size, policy="lifo"),
    "random queue": lambda items, size: backlog(items, size, policy="random"),
    "priority queue": lambda items, size: backlog(items, size, priority=lambda number: number % 7),
    "own queue policy": lambda items, size: backlog(items, size, policy=lambda waiting: 0),
    "patience": lambda items, size: backlog(items, size, patience=qs.exponential(mean=20 * size)),
    "shifts": lambda items, size: items.then_queue("Line").then_service(
        "Server", qs.exponential(mean=size), qs.steps({0: 2 * size, 500: size}, repeat=1000), on_shift_end="resume"
    ),
    "breakdowns": lambda items, size: served(items.then_queue("Line"), size, breakdowns=FAILING),
    "pre-emption": lambda items, size: items.then_queue("Line").then_service(
        "Server", qs.exponential(mean=0.99 * size), size, priority=lambda number: number % 3, preempt=True
    ),
    "gate": lambda items, size: items.then_gate("Gate", tide(size)),
    "gate with a test": lambda items, size: items.then_gate("Gate", tide(size), lambda n, high: high or n % 2),
    "pool": lambda items, size: items.then_queue("Line").then_delay("Stay", 0.9 * size, needs=qs.Pool("Pool", size)),
    "sized claims": lambda items, size: quay(items, size, overtake=False),
    "overtaking claims": lambda items, size: quay(items, size, overtake=True),
    "lanes that share a pool": lambda items, size: lanes(items, size, False, needs=qs.Pool("Pool", size // 2)),
    "pulled lanes that share a pool": lambda items, size: lanes(items, size, True, needs=qs.Pool("Pool", size // 2)),
    "map": lambda items, size: items.then_map("Map", abs).then_delay("Stay", size),
    "keyed match": keyed,
    "keyed load": keyed_load,
    "batch": lambda items, size: items.then_batch("Batch", size).then_delay("Stay", 5).then_unbatch(),
    "load and unload": ferry,
    "three parts each": lambda items, size: items.then_each("Each", 3, lambda parts: parts.then_delay("Stay", size)),
    "subnetworks, 1 or 10 deep": lambda items, size: nested(items.then_queue("Line"), max(size // 100, 1)),
    "own node": lambda items, size: items.then(OwnDelay(size)),
}


def cost(name, size):
    sim = qs.Simulator()
    items = sim.add_model(qs.Network()).arrivals("In", rate=1, limit=ITEMS)
    MODELS[name](items, size).then_sink("Out")
    sim.build()
    started = time.process_time()
    sim.model(qs.TimeModel).run()
    return (time.process_time() - started) / ITEMS * 1e6


def building(nodes, **options):
    """Microseconds per node to build a network of queues and services, run it briefly and print its result."""
    started = time.process_time()
    sim = qs.Simulator()
    lanes(sim.add_model(qs.Network()).arrivals("In", rate=1), nodes // 2, pull=False, **options).then_sink("Out")
    str(sim.run(until=nodes))
    return (time.process_time() - started) / nodes * 1e6


def row(name, small, large):
    print(f"{name:50} {small:9.2f} -> {large:7.2f} us {large / small:7.1f}x", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or MODELS:
        row(name, *(min(cost(name, size) for _ in range(2)) for size in (SMALL, LARGE)))
    if not sys.argv[1:]:
        building(10)
        row("building and reading, 1,000 or 10,000 nodes", building(1_000), building(10_000))
        pooled = (building(nodes, needs=qs.Pool("Pool", nodes // 4)) for nodes in (1_000, 10_000))
        row("the same, with one pool for all lanes", *pooled)
