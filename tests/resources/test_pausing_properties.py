"""Random steps that share pools with shifts, breakdowns, units of their own and pre-emption."""

import random
from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs

COUNT = 12


def random_pool(rng, label):
    size = rng.choice([3, qs.steps({0: rng.choice([0, 1]), 3: 3, 12: rng.choice([0, 2])}, repeat=15)])
    failures = qs.Breakdowns(every=qs.uniform_int(2, 9), repair=qs.uniform_int(0, 3), by=rng.choice(["busy", "clock"]))
    options = {"breakdowns": rng.choice([None, failures]), "units": rng.choice([None, [0, 1, 2]])}
    return qs.Pool(label, size, overtake=rng.random() < 0.3, **options)


def random_need(rng, pool):
    if pool.units and rng.random() < 0.6:
        return pool.one(where=lambda item, unit: unit >= item % 3, prefer=lambda item, unit: -unit)
    return {pool: rng.choice([1, 2, lambda item: item % 3])}


def work(item):
    return item * 7 % 5


@settings(max_examples=150)
@given(st.integers(0, 2**32))
def test_all_work_gets_done_and_all_other_time_has_a_cause(seed):
    rng, sim = random.Random(seed), qs.Simulator(seed=seed)
    network, pools, steps = sim.add_model(qs.Network()), [random_pool(rng, label) for label in "PQ"], []
    for line in range(3):
        flow = network.arrivals(f"In {line}", every=qs.uniform_int(0, 4), limit=COUNT)
        for position in range(rng.randint(1, 2)):
            # An interrupted step keeps its other units, so two that each need both pools could wait for each other.
            needs = [random_need(rng, pool) for pool in rng.sample(pools, 1 if steps else 2)]
            options = {
                "on_shift_end": rng.choice(["finish", "resume"]),
                "priority": rng.choice([None, lambda item: item % 2]),
            }
            servers = rng.choice([None, 1, qs.steps({0: 2, 4: 0}, repeat=7)])
            flow = flow.then_queue(f"Line {line}.{position}").then_service(
                f"Step {line}.{position}",
                work,
                servers,
                needs=needs,
                preempt=bool(options["priority"]) and rng.random() < 0.6,
                **options,
            )
            steps.append(flow.node.path)
        flow.then_sink(f"Out {line}")
    working = defaultdict(float)

    def book(row):
        if row.label in steps:
            working[row.label] += {"enter": -1, "resume": -1, "interrupt": 1, "leave": 1}[row.event] * row.time

    sim.trace(book)
    result = sim.run()
    total = sum(map(work, range(COUNT)))
    for step in steps:
        assert result[step].left == COUNT
        assert working[step] == pytest.approx(total)
        assert result[step].time.mean - sum(result[step].waited_for.values()) == pytest.approx(total / COUNT)
    assert [pool.in_use for pool in pools] == [0, 0]
