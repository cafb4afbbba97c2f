"""The survey's shortcuts for plain pools change no result. Whole-number times make for many ties."""

import random
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from quaysim.network.builder import survey


def outcome(seed):
    draw = random.Random(seed)
    sim = qs.Simulator(seed=seed)
    network = sim.add_model(qs.Network())
    sizes = [3, 4, qs.steps({0: 3, 20: 0, 25: 5}, repeat=40)]
    pools = [qs.Pool(f"Pool {i}", draw.choice(sizes), overtake=draw.random() < 0.3) for i in range(2)]
    log = []

    def steps(flow, name):
        for number in range(draw.randint(1, 3)):
            label, needs = f"{name}{number}", {draw.choice(pools): draw.choice([1, 1, 2, 0.5])}
            flow = flow.then_queue(f"Before {label}", draw.choice([None, None, 2]) if number else None)
            urgency = draw.choice([None, None, None, lambda serial: serial % 3])
            flow = flow.then_delay(label, qs.choice(dict.fromkeys([0, 1, 2, 3], 1)), needs=needs, priority=urgency)
            flow.node.on_enter(lambda item, label=label: log.append((sim.now, label, item, pools[0].waiting)))
        return flow

    for name in "ABC"[: draw.randint(1, 3)]:
        flow = network.arrivals(name, every=qs.choice(dict.fromkeys([0, 2, 4, 9], 1)), limit=30)
        if draw.random() < 0.3:
            needs = draw.choice([pools[0], qs.Pool(f"Places {name}", 2)])
            flow = flow.then_queue(f"Outside {name}").then_subnetwork(
                f"Site {name}", lambda inside, name=name: steps(inside, name), needs=needs
            )
        else:
            flow = steps(flow, name)
        flow.then_sink(f"Done {name}")
    try:
        result = sim.run(until=300)
    except qs.RunError as error:
        return log, str(error), {}
    figures = {path: (part.time.mean, part.occupancy.mean, part.wait.mean) for path, part in result.nodes.items()}
    causes = {(path, cause): time for path, part in result.nodes.items() for cause, time in part.waited_for.items()}
    return log, figures, causes


@settings(max_examples=150)
@given(st.integers(0, 2**32))
def test_results_are_the_same_with_a_claim_and_a_token_for_each_item(seed):
    log, figures, causes = outcome(seed)
    with mock.patch.object(survey, "_simplify"):
        assert outcome(seed) == (log, figures, pytest.approx(causes))


def lanes_outcome(seed):
    draw, sim = random.Random(seed), qs.Simulator(seed=seed)
    size = draw.choice([3, 7, qs.steps({0: 8, 20: 0, 25: 3}, repeat=40)])
    needs = {qs.Pool("Pool", size, overtake=draw.random() < 0.3): draw.choice([1, 2, 0.5])}
    flow = sim.add_model(qs.Network()).arrivals("In", every=qs.choice({0: 2, 1: 1}), limit=300)
    for number, lane in enumerate(flow.then_fork("Lanes", 20)):
        lane = lane.then_queue(f"Line {number}").then_service(f"Desk {number}", qs.uniform_int(0, 4), needs=needs)
        lane.then_sink(f"Done {number}")
    result = sim.run()
    causes = {(path, cause): time for path, part in result.nodes.items() for cause, time in part.waited_for.items()}
    return causes | {"stay": result["Done 0"].time.mean, "wait": result["Pool"].wait.mean}


@settings(max_examples=25)
@given(st.integers(0, 2**32))
def test_causes_are_the_same_if_each_lane_watches_the_pool_itself(seed):
    shared = lanes_outcome(seed)
    with mock.patch.object(survey, "_share_shortages"):
        assert lanes_outcome(seed) == pytest.approx(shared)
