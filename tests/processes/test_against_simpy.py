"""The rules of SimPy's own examples, written once for each simulator, give the same times on the same numbers."""

import random

import pytest
import simpy

import quaysim as qs


def numbers(seed, name, mean):
    """Whole microseconds, so that neither simulator rounds."""
    rng = random.Random(f"{seed} {name}")
    while True:
        yield round(rng.expovariate(1 / mean) + 1e-6, 6)


def simpy_bank(env, draw, log):
    counter = simpy.Resource(env, 1)

    def customer(number, patience, service):
        with counter.request() as turn:
            if turn in (yield turn | env.timeout(patience)):
                yield env.timeout(service)
                log("served", number)
            else:
                log("reneged", number)

    def source():
        gaps, patience, service = draw("gap", 10), draw("patience", 8), draw("service", 12)
        for number in range(200):
            env.process(customer(number, next(patience), next(service)))
            yield env.timeout(next(gaps))

    env.process(source())


def bank(sim, draw, log):
    counter = sim.add(qs.Pool("Counter", 1))

    def customer(number, patience, service):
        with counter.claim() as turn:
            if turn is (yield qs.any_of([turn, patience])):
                yield service
                log("served", number)
            else:
                log("reneged", number)

    def source():
        gaps, patience, service = draw("gap", 10), draw("patience", 8), draw("service", 12)
        for number in range(200):
            sim.process(customer(number, next(patience), next(service)))
            yield next(gaps)

    sim.process(source())


def simpy_car_wash(env, draw, log):
    machines, gaps = simpy.Resource(env, 2), draw("gap", 3)

    def wash():
        yield env.timeout(5)

    def car(number):
        with machines.request() as turn:
            yield turn
            log("enters", number)
            yield env.process(wash())
            log("leaves", number)

    def source():
        for number in range(300):
            if number >= 4:
                yield env.timeout(next(gaps))
            env.process(car(number))

    env.process(source())


def car_wash(sim, draw, log):
    machines, gaps = sim.add(qs.Pool("Machines", 2)), draw("gap", 3)

    def wash():
        yield 5

    def car(number):
        with machines.claim() as turn:
            yield turn
            log("enters", number)
            yield sim.process(wash())
            log("leaves", number)

    def source():
        for number in range(300):
            if number >= 4:
                yield next(gaps)
            sim.process(car(number))

    sim.process(source())


def simpy_machine_shop(env, draw, log):
    repairer, broken = simpy.PreemptiveResource(env, 1), set()

    def machine(number):
        for left in draw(f"part {number}", 10):
            while left:
                began = env.now
                try:
                    yield env.timeout(left)
                    left = 0
                except simpy.Interrupt:
                    left -= env.now - began
                    broken.add(number)
                    with repairer.request(priority=1) as turn:
                        yield turn
                        yield env.timeout(30)
                    broken.remove(number)
            log("part", number)

    def failures(number, process):
        for gap in draw(f"failure {number}", 300):
            yield env.timeout(gap)
            if number not in broken:
                process.interrupt()

    def other_jobs():
        for left in draw("other", 30):
            while left:
                with repairer.request(priority=2) as turn:
                    yield turn
                    began = env.now
                    try:
                        yield env.timeout(left)
                        left = 0
                    except simpy.Interrupt:
                        left -= env.now - began
            log("other job", 0)

    for number in range(6):
        env.process(failures(number, env.process(machine(number))))
    env.process(other_jobs())


def machine_shop(sim, draw, log):
    repairer, broken = sim.add(qs.Pool("Repairer", 1)), set()

    def machine(number):
        for left in draw(f"part {number}", 10):
            while left:
                try:
                    yield left
                    left = 0
                except qs.Interrupted as interrupt:
                    left = interrupt.left
                    broken.add(number)
                    with repairer.claim(priority=1, preempt=True) as turn:
                        yield turn
                        yield 30
                    broken.remove(number)
            log("part", number)

    def failures(number, process):
        for gap in draw(f"failure {number}", 300):
            yield gap
            if number not in broken:
                process.interrupt()

    def other_jobs():
        for left in draw("other", 30):
            while left:
                with repairer.claim(priority=2) as turn:
                    yield turn
                    try:
                        yield left
                        left = 0
                    except qs.Interrupted as interrupt:
                        left = interrupt.left
            log("other job", 0)

    for number in range(6):
        sim.process(failures(number, sim.process(machine(number))))
    sim.process(other_jobs())


def simpy_cinema(env, draw, log):
    counter, seats, sold_out = simpy.Resource(env, 1), [50] * 3, [env.event() for _ in range(3)]

    def visitor(number, film, tickets):
        with counter.request() as turn:
            if turn not in (yield turn | sold_out[film]):
                return log("gave up", number)
            if seats[film] < tickets:
                yield env.timeout(0.5)
                return log("refused", number)
            seats[film] -= tickets
            if seats[film] < 2:
                seats[film] = 0
                sold_out[film].succeed()
            yield env.timeout(1)
            return log("bought", number)

    def source():
        gaps, picks = draw("gap", 0.5), draw("pick", 1000)
        for number in range(300):
            yield env.timeout(next(gaps))
            film, tickets = int(next(picks)) % 3, int(next(picks)) % 6 + 1
            if seats[film]:
                env.process(visitor(number, film, tickets))

    env.process(source())


def cinema(sim, draw, log):
    counter, seats, sold_out = sim.add(qs.Pool("Counter", 1)), [50] * 3, [qs.Trigger() for _ in range(3)]

    def visitor(number, film, tickets):
        with counter.claim() as turn:
            if turn is not (yield qs.any_of([turn, sold_out[film]])):
                return log("gave up", number)
            if seats[film] < tickets:
                yield 0.5
                return log("refused", number)
            seats[film] -= tickets
            if seats[film] < 2:
                seats[film] = 0
                sold_out[film].fire()
            yield 1
            return log("bought", number)

    def source():
        gaps, picks = draw("gap", 0.5), draw("pick", 1000)
        for number in range(300):
            yield next(gaps)
            film, tickets = int(next(picks)) % 3, int(next(picks)) % 6 + 1
            if seats[film]:
                sim.process(visitor(number, film, tickets))

    sim.process(source())


def simpy_fuel_station(env, draw, log):
    pumps, tank = simpy.Resource(env, 2), simpy.Container(env, 200, init=200)

    def car(number, litres):
        with pumps.request() as turn:
            yield turn
            yield tank.get(litres)
            yield env.timeout(litres / 2)
            log("filled", number)

    def control():
        while True:
            if tank.level < 50:
                yield env.timeout(300)
                yield tank.put(200 - tank.level)
                log("tanker", 0)
            yield env.timeout(10)

    def source():
        gaps, picks = draw("gap", 60), draw("pick", 1000)
        for number in range(300):
            yield env.timeout(next(gaps))
            env.process(car(number, 25 + int(next(picks)) % 20))

    env.process(control())
    env.process(source())


def fuel_station(sim, draw, log):
    pumps, tank, hose = sim.add(qs.Pool("Pumps", 2)), sim.level("Tank", 200), sim.add(qs.Pool("Turn at the tank", 1))

    def car(number, litres):
        with pumps.claim() as turn:
            yield turn
            with hose.claim() as first:
                yield first
                yield tank.until(lambda level: level >= litres)
                tank.add(-litres)
            yield litres / 2
            log("filled", number)

    def control():
        while True:
            if tank.value < 50:
                yield 300
                tank.set(200)
                log("tanker", 0)
            yield 10

    def source():
        gaps, picks = draw("gap", 60), draw("pick", 1000)
        for number in range(300):
            yield next(gaps)
            sim.process(car(number, 25 + int(next(picks)) % 20))

    sim.process(control())
    sim.process(source())


def simpy_warehouse(env, draw, log):
    shelf = simpy.FilterStore(env, 5)

    def supplier():
        for number, gap in enumerate(draw("supply", 4)):
            yield env.timeout(gap)
            yield shelf.put(number)

    def picker(kind):
        for gap in draw(f"pick {kind}", 11):
            yield env.timeout(gap)
            log("picked", (yield shelf.get(lambda number: number % 3 == kind)))

    for body in (supplier(), *map(picker, range(3))):
        env.process(body)


def warehouse(sim, draw, log):
    shelf = sim.add(qs.Buffer("Shelf", 5))

    def supplier():
        for number, gap in enumerate(draw("supply", 4)):
            yield gap
            yield shelf.put(number)

    def picker(kind):
        for gap in draw(f"pick {kind}", 11):
            yield gap
            log("picked", (yield shelf.get(lambda number: number % 3 == kind)))

    for body in (supplier(), *map(picker, range(3))):
        sim.process(body)


def times_of(build, simulator, seed):
    times = {}

    def log(*event):
        times.setdefault(event, []).append(round(simulator.now, 6))

    build(simulator, lambda name, mean: numbers(seed, name, mean), log)
    simulator.run(until=4000.25)
    return times


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("ours", [bank, car_wash, machine_shop, cinema, fuel_station, warehouse])
def test_every_event_comes_at_the_same_time(ours, seed):
    expected = times_of(globals()[f"simpy_{ours.__name__}"], simpy.Environment(), seed)
    assert sum(map(len, expected.values())) > 40
    assert times_of(ours, qs.Simulator(), seed) == expected
