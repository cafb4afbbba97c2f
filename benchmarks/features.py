"""What each feature costs at one size and at ten times that: `python features.py [NAME...]` prints a line for each.

The models of `parts.py` are run in three ways. So `quay` gives three lines, `quay.process` one, and `process` that way
for all parts.

A feature is a generator. It prepares, yields, does the work that is timed, and yields how many units that was.
"""

import io
import json
import math
import random
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path

import parts
from timing import ENVIRONMENT, in_own_process, peak_memory

import quaysim as qs

MOST_START_UP = 8


class Roamer(qs.Mover):
    goal = None

    def tick(self, lapse):
        if self.goal is None:
            self.goal = self.roads.random_position(self.random)
        move = self.roads.move_to(self, self.goal, lapse)
        if move.arrived or (move.distance == 0 and isinstance(self.roads, qs.PlaneRoads)):
            self.goal = None


class Driver(qs.Mover):
    def drive_on(self):
        self.drive_to(self.roads.random_position(self.random), then=self.drive_on)


class Talker(Roamer, qs.CommUser):
    def after_tick(self, lapse):
        heard = self.device.read()
        self.device.broadcast("hello")
        if heard:
            self.device.send("reply", to=heard[0].sender)


def plane(count, model=qs.PlaneRoads, **options):
    side = math.sqrt(count / 10)
    return model(side, side, **options)


def grid(count, model=qs.GraphRoads):
    side = math.isqrt(3 * count)
    return model(qs.Graph.grid(side, side, cell_size=0.2))


def ring(count):
    """One way round, so that nobody meets head on."""
    graph, nodes = qs.Graph(), range(3 * count)
    for node in nodes:
        graph.add_node(node)
    graph.add_path([*nodes, 0], length=0.2)
    return qs.CollisionGraphRoads(graph)


def populated(roads, kind, count, *models):
    sim = qs.Simulator()
    for model in (roads, *models):
        sim.add_model(model)
    starts, taken = sim.random("starts"), set()
    while len(taken) < count:
        at = roads.random_position(starts)
        if at not in taken and not (isinstance(roads, qs.CollisionPlaneRoads) and roads.is_occupied(at)):
            taken.add(at)
            mover = sim.register(kind(at=at, speed=50))
            if kind is Driver:
                mover.drive_on()
    return sim


def steering(make_roads, count):
    sim = populated(make_roads(count), Roamer, count)
    sim.run(until=2)
    yield
    sim.run(until=52)
    yield 50 * count


def messages(count):
    sim = populated(plane(count), Talker, count, qs.Comm(range=0.5, reliability=0.9))
    yield
    sim.run(until=20)
    yield 20 * count


def road_works(count):
    roads = grid(count, qs.DynamicGraphRoads)
    sim, rng = populated(roads, Driver, 20), random.Random(1)
    yield
    for second in range(1, 21):
        sim.run(until=second)
        edge = rng.choice(roads.graph.edges)
        if not any(mover._body.edge is edge for mover in roads.objects()):
            roads.graph.change_edge(edge.start.id, edge.end.id, length=0.3)
    yield 20


def neighbours(count):
    """No two queries come at the same time, and all the movers are under way."""

    def look():
        roads.nearest(roads.random_position(rng), 3)
        sim.after(60 / count, look)

    roads = plane(count)
    sim = populated(roads, Driver, count)
    rng = sim.random("places")
    look()
    yield
    sim.run(until=60)
    yield count


def deliveries(solver, orders, **budget):
    problem = qs.generate_problem(orders=orders, vehicles=10, length=f"{orders // 10 + 2}h")
    yield
    sim = qs.Simulator(time_unit=problem.time_unit, tick=problem.tick)
    problem.add_to(sim)
    sim.add_model(qs.Dispatcher(solver, **budget))
    sim.run()
    yield len(problem.parcels)


def write_instance(parcels):
    rng, rows = random.Random(1), [f"{parcels // 4 + 1} 200 1", "0 50 50 0 0 5000 0 0 0"]
    for task in range(1, 2 * parcels, 2):
        opens = rng.randrange(100, 3000)
        rows.append(
            f"{task} {rng.uniform(0, 100):.2f} {rng.uniform(0, 100):.2f} 10 {opens} {opens + 300} 10 0 {task + 1}"
        )
        rows.append(f"{task + 1} {rng.uniform(0, 100):.2f} {rng.uniform(0, 100):.2f} -10 0 {opens + 900} 10 {task} 0")
    Path("instance.txt").write_text("\n".join(rows))
    return "instance.txt"


def instance(parcels):
    path = write_instance(parcels)
    yield
    qs.Problem.from_json(qs.read_instance(path).to_json())
    yield parcels


def static_solve(solver, parcels, **budget):
    problem = qs.read_instance(write_instance(parcels))
    yield
    sim = qs.Simulator(time_unit=problem.time_unit, tick=problem.tick)
    problem.add_to(sim)
    sim.add_model(qs.Dispatcher(solver, hard_windows=True, **budget))
    sim.run()
    yield parcels


def read_map(suffix, nodes):
    import networkx

    side, path = math.isqrt(nodes), Path(f"map.{suffix}")
    if suffix == "dot":
        qs.write_dot(qs.Graph.grid(side, side), path)
    elif suffix == "map":
        path.write_text(f"type octile\nheight {side}\nwidth {side}\nmap\n" + f"{'.' * side}\n" * side)
    else:
        source = networkx.grid_2d_graph(side, side)
        networkx.set_node_attributes(source, {node: {"x": node[0], "y": node[1]} for node in source})
        networkx.write_graphml(source, path)
    yield
    yield len(qs.read_graph(path).nodes)


def read_log(rows, ship="Ship", spelling="%Y-%m-%d %H:%M:%S", suffix="csv"):
    import polars as pl

    number, path = pl.int_range(rows), Path(f"calls.{suffix}")
    arrival = pl.datetime(2021, 1, 1) + pl.duration(seconds=number * 977)
    calls = pl.select(ship=pl.format("{} {}", pl.lit(ship), number), arrival=arrival, boxes=number % 5000)
    if suffix == "xlsx":
        calls.write_excel(path)
    else:
        calls.write_csv(path, datetime_format=spelling, quote_style="never" if '"' in ship else "necessary")
    yield
    yield len(qs.read_log(path))


def fitting(count):
    rng = random.Random(1)
    values = [rng.gammavariate(3, 2) for _ in range(count)]
    yield
    qs.fit(values)
    yield count


def saving(name, nodes):
    sim = qs.Simulator()
    flow = sim.add_model(qs.Network()).arrivals("Items", rate=1, limit=50)
    for number in range(nodes):
        flow = flow.then_delay(f"Delay {number}", qs.exponential(mean=1))
    flow.then_sink("Gone")
    result = sim.run()
    yield
    if name.endswith(".json"):
        result.save(name, overwrite=True)
        qs.load(name)
    else:
        result.export(name, overwrite=True)
    yield nodes


def command(option, name, *arguments):
    """`quaysim run`, with an option that writes a file."""
    from quaysim.cli import main

    Path(name).unlink(missing_ok=True)
    sys.argv[1:] = ["run", *map(str, arguments), option, name]
    assert main() == 0


def recording(option, name, days):
    yield
    command(option, name, "terminal", "--until", f"{days}d")
    yield days


def with_part(part, way, size):
    """Building the model and reading all of its result are timed too. The command line also writes a report."""
    yield
    if way == "command":
        command("--report", "report.html", parts.__file__, "--set", f"part={part}", "--set", f"size={size}")
    else:
        result = parts.model(part, size, way).run()
        assert result["Items"].left == parts.ITEMS
        result.to_dict()
    yield parts.ITEMS


FEATURES = {
    "plane": (partial(steering, plane), 500, "agent-tick"),
    "collision_plane": (
        partial(steering, partial(plane, model=qs.CollisionPlaneRoads, radius=0.01)),
        500,
        "agent-tick",
    ),
    "graph": (partial(steering, grid), 200, "agent-tick"),
    "collision_graph": (partial(steering, ring), 100, "agent-tick"),
    "road_works": (road_works, 300, "edit"),
    "neighbours": (neighbours, 300, "query"),
    "messages": (messages, 500, "agent-tick"),
    "insertion": (partial(deliveries, "insertion"), 60, "order"),
    "improve": (partial(deliveries, "improve", iterations=20), 30, "order"),
    "static_insertion": (partial(static_solve, "insertion"), 40, "parcel"),
    "static_pyvrp": (partial(static_solve, "pyvrp", iterations=10), 20, "parcel"),
    "instance": (instance, 300, "parcel"),
    "dot": (partial(read_map, "dot"), 900, "node"),
    "graphml": (partial(read_map, "graphml"), 900, "node"),
    "movingai": (partial(read_map, "map"), 4000, "node"),
    "log": (read_log, 20_000, "row"),
    "log_stray_quotes": (partial(read_log, ship='40" reefer'), 20_000, "row"),
    "log_multi_line": (partial(read_log, ship="Two\nlines"), 20_000, "row"),
    "log_rare_dates": (partial(read_log, spelling="%a %d %B %Y %I:%M:%S %p"), 20_000, "row"),
    "log_excel": (partial(read_log, suffix="xlsx"), 2000, "row"),
    "fit": (fitting, 10_000, "value"),
    "save_and_load": (partial(saving, "result.json"), 100, "node"),
    "export_csv": (partial(saving, "result.csv"), 100, "node"),
    "export_excel": (partial(saving, "result.xlsx"), 100, "node"),
    "visits": (partial(recording, "--visits", "visits.parquet"), 2, "day"),
    "trace": (partial(recording, "--trace", "trace.csv"), 1, "day"),
}
FEATURES |= {
    f"{part}.{way}": (partial(with_part, part, way), 23, "item")
    for part in parts.PARTS
    for way in ("builder", "process", "command")
}


def seconds_per_unit(steps):
    next(steps)
    started = time.process_time()
    units = next(steps)
    return (time.process_time() - started) / units


def measure(name):
    """The first, small run pays for imports."""
    feature, size, _ = FEATURES[name]
    seconds_per_unit(feature(size))
    small, before = seconds_per_unit(feature(size)), peak_memory()
    large = seconds_per_unit(feature(10 * size))
    return {"small": small, "large": large, "bytes": peak_memory() - before}


def command_seconds(*arguments):
    def children():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = children()
    subprocess.run([sys.executable, *arguments], env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)
    return children() - before


def print_start_up():
    commands = ("-m", "quaysim", "run", "terminal"), ("-c", "import numpy")
    ours, numpy = (min(command_seconds(*command) for _ in range(3)) for command in commands)
    verdict = "meets" if ours <= MOST_START_UP * numpy else "MISSES"
    print(f"quaysim run terminal: {ours:.2f} s, {ours / numpy:.2f}x import numpy  {verdict} <= {MOST_START_UP}")


def print_feature(name):
    _, size, unit = FEATURES[name]
    cost = in_own_process(Path(__file__).resolve(), "--json", name)
    costs = f"{cost['small'] * 1e6:10,.2f} -> {cost['large'] * 1e6:10,.2f} us per {unit:10}"
    growth = f"{cost['large'] / cost['small']:5.2f}x  peak +{cost['bytes'] / 1e6:.0f} MB"
    print(f"{name:24} {size:>6,} -> {10 * size:>7,} {costs} {growth}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--json"]:
        with tempfile.TemporaryDirectory() as folder, chdir(folder), redirect_stdout(io.StringIO()):
            found = measure(sys.argv[2])
        print(json.dumps(found))
    else:
        for name in FEATURES:
            if not sys.argv[1:] or {name, *name.split(".")} & set(sys.argv):
                print_feature(name)
        if not sys.argv[1:]:
            print_start_up()
