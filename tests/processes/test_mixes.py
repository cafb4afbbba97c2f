"""Random mixes of nodes and processes on shared pools, against the same stories in SimPy on the same numbers.

A story is a list of steps. Each holds a pool for a time, and then goes through a story of its own before it lets go.
"""

import random
from itertools import accumulate, count
from typing import NamedTuple

import pytest
import simpy

import quaysim as qs

POOLS, ITEMS = 4, 12


class Step(NamedTuple):
    pool: int
    times: list[float]
    inner: list["Step"]
    is_process: bool


class Kind(NamedTuple):
    arrivals: list[float]
    story: list[Step]
    is_process: bool


def draw_times(rng, mean):
    """Whole microseconds, so that neither simulator rounds."""
    return [round(rng.expovariate(1 / mean) + 1e-6, 6) for _ in range(ITEMS)]


def draw_story(rng, pools, least):
    story = []
    for _ in range(rng.randint(least, 2) if len(pools) > 1 else 0):
        pool = rng.choice(pools)
        inner = draw_story(rng, [other for other in pools if other != pool], 0) if rng.random() < 0.5 else []
        story.append(Step(pool, draw_times(rng, 1), inner, rng.random() < 0.3))
    return story


def draw_model(seed):
    rng = random.Random(seed)
    kinds = [
        Kind(list(accumulate(draw_times(rng, 4))), draw_story(rng, range(POOLS), 1), rng.random() < 0.4)
        for _ in range(rng.randint(2, 4))
    ]
    return [rng.randint(1, 3) for _ in range(POOLS)], kinds


def in_simpy(sizes, kinds):
    env, ends = simpy.Environment(), {}
    pools = [simpy.Resource(env, size) for size in sizes]

    def tell(story, item):
        for step in story:
            with pools[step.pool].request() as turn:
                yield turn
                yield env.timeout(step.times[item])
                yield from tell(step.inner, item)

    def life(number, item):
        yield env.timeout(kinds[number].arrivals[item])
        yield from tell(kinds[number].story, item)
        ends[number, item] = pytest.approx(env.now, abs=1e-4)

    for number in range(len(kinds)):
        for item in range(ITEMS):
            env.process(life(number, item))
    env.run()
    return ends


def in_quaysim(sizes, kinds):
    sim, ends, labels = qs.Simulator(), {}, map(str, count())
    pools = [sim.add(qs.Pool(f"Pool {number}", size)) for number, size in enumerate(sizes)]
    network = None if all(kind.is_process for kind in kinds) else sim.add_model(qs.Network())

    def tell(story, item):
        for step in story:
            with pools[step.pool].claim() as turn:
                yield turn
                yield step.times[item]
                yield from tell(step.inner, item)

    def then_story(flow, story):
        for step in story:
            flow = then_step(flow, step)
        return flow

    def then_step(flow, step):
        def inside(inner):
            return then_story(inner.then_delay(next(labels), step.times.__getitem__), step.inner)

        if step.is_process:
            return flow.then_process(next(labels), lambda item: tell([step], item))
        flow = flow.then_queue(next(labels))
        if step.inner:
            return flow.then_subnetwork(next(labels), inside, needs=pools[step.pool])
        return flow.then_delay(next(labels), step.times.__getitem__, needs=pools[step.pool])

    def life(number, item):
        yield kinds[number].arrivals[item]
        yield from tell(kinds[number].story, item)
        ends[number, item] = sim.now

    for number, kind in enumerate(kinds):
        for item in range(ITEMS if kind.is_process else 0):
            sim.process(life(number, item), "Lives")
        if not kind.is_process:
            flow = then_story(network.arrivals(next(labels), times=kind.arrivals), kind.story)
            flow.then_sink(next(labels)).on_enter(lambda item, number=number: ends.update({(number, item): sim.now}))
    return sim, ends


def test_all_end_when_they_do_in_simpy_and_it_is_a_deadlock_if_any_never_does():
    deadlocks = 0
    for seed in range(40):
        model = draw_model(seed)
        expected, (sim, ends) = in_simpy(*model), in_quaysim(*model)
        sim.at(2000, lambda: None)  # so a circle must be found although something is left to happen
        if len(expected) == ITEMS * len(model[1]):
            sim.run(1000)
        else:
            deadlocks += 1
            with pytest.raises(qs.DeadlockError):
                sim.run(1000)
        assert ends == expected, seed
    assert 5 <= deadlocks <= 35
