"""A model for each kind of resource and port part, which `features.py` times at two sizes.

One item comes each minute, and the part is kept busy, so a larger part has more items at once but no more in all. Each
function makes its part, and returns a step for a flow and a process that do the same with it.
"""

import math
from datetime import timedelta
from typing import Literal

import quaysim as qs

ITEMS = 6_000
MINUTE = timedelta(minutes=1)
FAILING = qs.Breakdowns(every=qs.exponential(mean=3000), repair=qs.exponential(mean=60))


def holding(needs, claim, stay):
    def process(number):
        with claim(number) as held:
            yield held
            yield stay

    return lambda items: items.then_queue("Line").then_delay("Stay", stay, needs=needs), process


def waiting_for(start):
    def process(number):
        yield start(number)

    return process


def pool(sim, size, count=None, **options):
    units = sim.add(qs.Pool("Pool", size if count is None else count, **options))
    return holding(units, lambda _: units.claim(), qs.exponential(mean=0.85 * size))


def shifts(sim, size):
    return pool(sim, size, qs.weekly({"Mon-Sun 06:00-22:00": size + size // 4}, otherwise=size // 2))


def breakdowns(sim, size):
    return pool(sim, size, breakdowns=FAILING)


def units(sim, size):
    """Each ship takes the shallowest free berth that is deep enough."""
    berths = sim.add(qs.Pool("Berths", units=range(size)))
    need = berths.one(where=lambda ship, depth: depth >= ship % (size // 2), prefer=lambda ship, depth: depth)

    def claim(ship):
        return berths.claim(where=lambda depth: depth >= ship % (size // 2), prefer=lambda depth: depth)

    return holding(need, claim, qs.exponential(mean=0.7 * size))


def bulk(sim, size):
    """About `size` items fill and draw at once."""
    silo = sim.add(qs.Bulk("Silo", 100 * size, 50 * size))
    rate = 20 / size

    def process(number):
        yield silo.fill(5 + number % 11, rate)
        yield silo.draw(5 + number % 11, rate)

    def amount(number):
        return 5 + number % 11

    return lambda items: items.then_fill("Fill", silo, amount, rate=rate, servers=None).then_draw(
        "Draw", silo, amount, rate=rate, servers=None
    ), process


def buffer(sim, size):
    """Each item puts an object in, and later gets that very one."""
    shelf = sim.add(qs.Buffer("Shelf"))

    def process(number):
        yield shelf.put(number)
        yield qs.exponential(mean=size)
        yield shelf.get(lambda thing: thing == number)

    return lambda items: items.then_process("Store", process), process


def length(ship):
    return 120 + 37 * (ship % 8)


def quay(sim, size):
    berths = sim.add(qs.Quay("Quay", 330 * size, margin=15))
    return holding(berths.berth(length), lambda ship: berths.claim(length(ship)), qs.exponential(mean=0.8 * size))


def cranes(sim, size):
    berths = sim.add(qs.Quay("Quay", 330 * size, margin=15))
    rail = sim.add(qs.QuayCranes("Cranes", berths, 2 * size, rate=600 / size, per="min", speed=1000))

    def process(ship):
        with berths.claim(length(ship)) as berth:
            yield berth
            yield rail.work(berth, 1000, most=3)

    def work(ships):
        return ships.then_crane_work("Work", rail, moves=1000, most=3)

    return lambda items: items.then_queue("Line").then_subnetwork("Call", work, needs=berths.berth(length)), process


def fairway(sim, size, tide=None):
    channel = sim.add(qs.Fairway("Channel", depth=14, tide=tide, one_way=tide is None))

    def draught(ship):
        return 9 + ship % 7 if tide else 9

    def process(ship):
        for direction in ("in", "out"):
            with channel.claim(direction, size / 4, draught(ship)) as passage:
                yield passage
                yield size / 4

    def step(ships):
        for direction in ("in", "out"):
            waiting = ships.then_queue(f"Wait {direction}")
            ships = waiting.then_sail(f"Sail {direction}", channel, direction, time=size / 4, draught=draught)
        return ships

    return step, process


def tide(sim, size):
    """The longer the tide's period, the more ships wait for one high water."""
    return fairway(sim, size, qs.Tide(range=5, period=5 * size))


def liners(sim, size):
    """It has no use for the items, as its `size` services bring their own."""
    days = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
    rows = [{"service": f"S{k}", "window": f"{days[k % 7]} {k % 24:02}:{k % 60:02}"} for k in range(size)]
    return sim.add(qs.LinerServices("Services", rows, lateness=qs.normal(mean="3h", std="12h")))


def yard(sim, size):
    stacks = sim.add(qs.Yard("Yard", blocks=size, bays=2, rows=3, tiers=4, lift="10 s", gantry_speed=20))
    dwell = qs.exponential(mean=10 * size)

    def process(box):
        yield stacks.stack(box)
        yield dwell
        yield stacks.retrieve(box)

    def step(boxes):
        return boxes.then_stack("Stack", stacks).then_delay("Dwell", dwell).then_retrieve("Get", stacks)

    return step, process


def fleet(sim, size, **options):
    """A trip takes about half a minute for each vehicle."""
    sim.add_model(qs.PlaneRoads(1000, 1000, distance_unit="m", speed_unit="m/s"))
    places = [tuple(place) for place in sim.random("places").uniform(0, 1000, (997, 2)).tolist()]
    vehicles = sim.add_model(qs.Fleet("Fleet", at=places[:size], speed=17 / size, **options))

    def origin(job):
        return places[job % 997]

    def destination(job):
        return places[7 * job % 997]

    def step(jobs):
        return jobs.then_queue("Line").then_transport("Haul", vehicles, origin=origin, destination=destination)

    return step, waiting_for(lambda job: vehicles.carry(origin(job), destination(job)))


def nearest_job(sim, size):
    return fleet(sim, size, assign="nearest_job")


def own_dispatch(sim, size):
    return fleet(sim, size, dispatch=lambda job, vehicles: vehicles[0])


def own_assignment(sim, size):
    return fleet(sim, size, assign=zip)


def batteries(sim, size):
    chargers = qs.Chargers("Chargers", at=(500, 500), count=math.ceil(size / 4), kw=2400 / size)
    return fleet(sim, size, battery=qs.Battery(40, per_km=3), chargers=chargers)


def processes(sim, size):
    """Each item starts a process, and waits for that or for a time, whichever ends first."""
    stay = qs.exponential(mean=10 * size)

    def errand():
        yield stay

    def process(_):
        yield qs.any_of([sim.process(errand(), "Errands"), 10 * size])

    return lambda items: items.then_process("Wait", process), process


PARTS = {
    part.__name__: part
    for part in (
        *(pool, shifts, breakdowns, units, bulk, buffer, processes, quay, cranes, fairway, tide, liners, yard),
        *(fleet, nearest_job, own_dispatch, own_assignment, batteries),
    )
}


@qs.scenario(time_unit="min")
def model(sim, part: str = "pool", size: int = 10, way: Literal["builder", "process"] = "builder"):
    made, timing = PARTS[part](sim, size), {"rate": 1}
    if isinstance(made, qs.LinerServices):
        made, timing = pool(sim, size), {"source": made}
    step, process = made
    if way == "builder":
        step(sim.add_model(qs.Network()).arrivals("In", limit=ITEMS, **timing)).then_sink("Items")
        return

    def arrivals():
        calls = iter(timing.get("source", ()))
        for number in range(ITEMS):
            yield max(next(calls)[0] / MINUTE - sim.now, 0) if "source" in timing else qs.exponential(mean=1)
            sim.process(process(number), "Items")

    sim.process(arrivals())
