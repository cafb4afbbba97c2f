"""What must hold in every network, tried on random ones."""

import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from network import random_networks
from network.random_networks import HORIZON, RandomNetwork, outcome
from uncompiled import printed_uncompiled

seeds = st.integers(0, 2**32)
many = settings(max_examples=300)


def instants(model):
    """Run to the end of one instant after another, also past a deadlock."""
    model.sim.build()
    clock = model.sim.model(qs.TimeModel)
    clock.checks.clear()
    for time in range(HORIZON + 1):
        clock.run(time)
        yield time


@many
@given(seeds)
def test_no_item_waits_while_its_way_on_is_open(seed):
    model = RandomNetwork(seed)
    for time in instants(model):
        for holder in model.holders:
            for boxes in holder.ready():
                assert not all(map(holder.way.is_open, boxes)), f"{boxes} wait in {holder.node} at {time}"


@many
@given(seeds)
def test_no_capacity_is_passed_even_for_an_instant(seed):
    model = RandomNetwork(seed)
    limited = [(holder.node, holder.capacity) for holder in model.holders] + model.groups
    excess = [0]
    for node, capacity in limited:
        if capacity is not None:
            node.on_enter(lambda _, node=node, capacity=capacity: excess.append(node.inside - capacity))
    for _ in instants(model):
        assert max(excess) == 0


@many
@given(seeds)
def test_items_are_conserved_at_every_node_and_in_all(seed):
    model = RandomNetwork(seed)
    seen = Counter()
    for path, node in model.network.nodes.items():
        for event in ("enter", "leave", "lose"):
            getattr(node, f"on_{event}")(lambda _, key=(path, event): seen.update([key]))
    list(instants(model))
    made = ended = 0
    for path, figures in model.sim.result().nodes.items():
        node = model.network[path]
        assert (figures.entered, figures.left, figures.lost) == tuple(seen[path, e] for e in ("enter", "leave", "lose"))
        assert figures.inside == len(node.items) or figures.kind in ("match", "connection")
        made += figures.entered if figures.kind in ("arrivals", "split") else getattr(node, "initial_count", 0)
        ended += figures.entered if figures.kind in ("sink", "match") else 0
        ended += 0 if figures.kind == "subnetwork" else figures.lost + figures.inside
        ended += node.side.link.level.value if figures.kind == "split" else 0
    assert made == ended


@many
@given(seeds)
def test_functions_run_once_for_each_item_that_passes_where_no_lane_is_tried_in_vain(seed):
    model = RandomNetwork(seed)
    list(instants(model))
    result = model.sim.result()
    # A fork that may choose, or a pairing that may fall through, can ask about an item that then goes elsewhere.
    is_certain = not any(
        figures.kind in ("fork", "match") and figures.label not in model.calls for figures in result.nodes.values()
    )
    waiting = sum(figures.inside + figures.lost for figures in result.nodes.values())
    for label, calls in model.calls.items():
        assert calls >= result[label].entered
        assert calls <= result[label].entered + waiting or not is_certain


@many
@given(seeds)
def test_watching_changes_nothing(seed):
    assert outcome(seed, watch=lambda row: None) == outcome(seed)


@many
@given(seeds)
def test_cutting_a_run_into_pieces_changes_nothing(seed):
    model = RandomNetwork(seed)
    list(instants(model))
    assert model.sim.result().to_dict()["nodes"] == outcome(seed)["nodes"]


@many
@given(seeds)
def test_nothing_ever_leaves_a_reported_deadlock(seed):
    model = RandomNetwork(seed)
    message = ""
    try:
        model.sim.run(until=HORIZON // 2)
    except qs.DeadlockError as error:
        message = str(error)
    later = RandomNetwork(seed)
    list(instants(later))
    for path in re.findall(r"'(.*?)'", message):
        assert later.sim.result()[path].left == model.sim.result()[path].left


@pytest.mark.skipif(not qs.compiled, reason="there is no compiled engine to compare with")
def test_compiled_and_uncompiled_runs_are_identical():
    count = 200
    assert printed_uncompiled(random_networks.__file__, count) == {
        "compiled": False,
        "outcomes": [outcome(seed) for seed in range(count)],
    }
