"""What must hold in every network, tried on random ones."""

import inspect
import re
from collections import Counter
from functools import partial

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import quaysim as qs
from network.random_networks import HORIZON, RandomNetwork, outcome
from network.random_operations import RandomOperations
from quaysim.network.engine.regions.item_claims import OF_A_CLAIM
from uncompiled import printed_uncompiled

seeds = st.integers(0, 2**32)
many = settings(max_examples=120)
both_kinds = pytest.mark.parametrize("kind", [RandomNetwork, RandomOperations])


def instants(model):
    """Run to the end of one instant after another, also past a deadlock."""
    model.sim.build()
    clock = model.sim.model(qs.TimeModel)
    clock.checks.clear()
    for time in range(HORIZON + 1):
        clock.run(time)
        yield time


@both_kinds
@many
@given(seed=seeds)
def test_no_item_waits_while_its_way_on_is_open(kind, seed):
    model = kind(seed)
    for time in instants(model):
        model.decide_what_is_open()
        for holder in model.holders:
            for boxes in holder.ready():
                assert not all(map(holder.way.is_open, boxes)), f"{boxes} wait in {holder.node} at {time}"


@both_kinds
@many
@given(seed=seeds)
def test_no_capacity_is_passed_even_for_an_instant(kind, seed):
    model = kind(seed)
    limited = [(holder.node, holder.capacity) for holder in model.holders] + model.groups
    excess = [0]
    for node, capacity in limited:
        if capacity is not None:
            node.on_enter(lambda _, node=node, capacity=capacity: excess.append(node.inside - capacity))
    for _ in instants(model):
        assert max(excess) == 0


@both_kinds
@many
@given(seed=seeds)
def test_items_are_conserved_at_every_node(kind, seed):
    model = kind(seed)
    seen = Counter()
    for path, node in model.network.nodes.items():
        for event in ("enter", "leave", "lose"):
            getattr(node, f"on_{event}")(lambda _, key=(path, event): seen.update([key]))
    list(instants(model))
    result = model.sim.result()
    for path, node in model.network.nodes.items():
        figures = result.nodes.get(path)
        if figures and not (figures.kind == "queue" and len(node.outputs) > 1):
            counted = tuple(seen[path, event] for event in ("enter", "leave", "lose"))
            assert (figures.entered, figures.left, figures.lost) == counted
            assert figures.inside == len(node.items) or figures.kind in ("match", "connection")


@both_kinds
@many
@given(seed=seeds)
def test_every_item_that_was_made_has_ended_or_is_somewhere(kind, seed):
    model = kind(seed)
    list(instants(model))
    items, result = model.network._context.items, model.sim.result()
    held = [row for node in model.network.nodes.values() if node._kind != "subnetwork" for row in node._rows()]
    for link in model.network._context.links:  # hidden queues, and batches that are being gathered
        held += link.store.listed() if type(link).__name__ in ("Outbox", "Handoff") else []
        held += [*link.growing.values(), *link.blocked.listed()] if type(link).__name__ == "Batch" else []
    held = {row for row in held if row >= 0}
    everywhere = held | {member for members in items.cargo.values() for member in members}
    everywhere |= {shared.batch for shared in items.stand_ins.values()}
    assert set(items.cargo) <= everywhere
    tokens, of_claims = Counter(), 0
    for row in everywhere:
        while (row := items.token[row]) >= 0:
            tokens[None if row in items.stand_ins else items.calendar.handler(items.place[row])] += 1
            of_claims += items.since[row] == OF_A_CLAIM  # those are used again, and are not counted
    groups = [node for node in model.network.nodes.values() if node._kind == "subnetwork"]
    assert items.alive == len(everywhere) + tokens.total() - of_claims
    for group in groups:
        assert all(tokens[lender] == result[group.path].inside for lender in group._lenders)


@many
@given(seed=seeds)
@example(seed=43110)  # a fork once fell back on the lane that it had found for another item
def test_pools_lend_just_what_the_items_inside_need_and_no_more_than_they_have(seed):
    model = RandomOperations(seed)
    taken, excess = Counter(), [0]

    def note(needs, box):
        for pool in needs:
            excess.append(pool.in_use - model.pools[pool][0]())
            taken[pool] += 1

    for node, needs in model.claims:
        node.on_enter(partial(note, needs))
    for _ in instants(model):
        assert max(excess) <= 0
        for pool in model.pools:
            amounts = [(node, needs[pool]) for node, needs in model.claims if pool in needs]
            least, most = (sum(node.inside * (end if callable(a) else a) for node, a in amounts) for end in (0.5, 1.5))
            assert least <= pool.in_use <= most
    for pool in model.pools:
        figures = model.sim.result()[pool.label]
        assert figures.entered == taken[pool]
        assert figures.inside == sum(node.inside for node, needs in model.claims if pool in needs)


@many
@given(seed=seeds)
def test_utilization_is_the_time_at_work_over_the_time_on_duty(seed):
    model = RandomOperations(seed)
    list(instants(model))
    for figures in model.sim.result().nodes.values():
        if figures.duty_time is not None:
            assert figures.busy_time <= figures.duty_time + 1e-9
            expected = pytest.approx(figures.busy_time / figures.duty_time) if figures.duty_time else None
            assert figures.utilization.mean == expected


@both_kinds
@many
@given(seed=seeds)
def test_functions_run_once_for_each_item_that_passes_where_no_lane_is_tried_in_vain(kind, seed):
    model = kind(seed)
    list(instants(model))
    result = model.sim.result()
    # A fork that may choose, or a pairing that may fall through, can ask about an item that then goes elsewhere.
    is_certain = not any(
        figures.kind in ("fork", "match") and figures.label not in model.calls for figures in result.nodes.values()
    )
    waiting = model.network._context.items.alive + sum(
        figures.lost + sum(figures.measures[name].value for name in {"gave_up", "balked"} & set(figures.measures))
        for figures in result.nodes.values()
    )
    for label, calls in model.calls.items():
        assert calls >= result[label].entered
        assert calls <= result[label].entered + waiting or not is_certain


@both_kinds
@many
@given(seed=seeds)
def test_watching_changes_nothing(kind, seed):
    assert outcome(kind, seed, watch=lambda row: None) == outcome(kind, seed)


@both_kinds
@many
@given(seed=seeds)
def test_cutting_a_run_into_pieces_changes_nothing(kind, seed):
    model = kind(seed)
    list(instants(model))
    assert model.sim.result().to_dict()["nodes"] == outcome(kind, seed)["nodes"]


@both_kinds
@many
@given(seed=seeds)
@example(seed=16317)  # a shut gate hid that its items would give back the units that they need next
@example(seed=2464)  # claims on a subnetwork and on its first step had each other's lines reviewed for ever
@example(seed=4054)  # so did two claims on one pool
@example(seed=3019)  # an item held after a split was offered again for ever
@example(seed=11567)  # one item's credit once counted for another, so that a join gave way for ever
def test_nothing_ever_leaves_a_reported_deadlock(kind, seed):
    model = kind(seed)
    message = ""
    try:
        model.sim.run(until=HORIZON // 2)
    except qs.DeadlockError as error:
        message = str(error)
    later = kind(seed)
    list(instants(later))
    for path in re.findall(r"'(.*?)'", message.partition(". ")[0]):
        assert later.sim.result()[path].left == model.sim.result()[path].left


@both_kinds
@pytest.mark.skipif(not qs.compiled, reason="there is no compiled engine to compare with")
def test_compiled_and_uncompiled_runs_are_identical(kind):
    count = 100
    assert printed_uncompiled(inspect.getfile(kind), count) == {
        "compiled": False,
        "outcomes": [outcome(kind, seed) for seed in range(count)],
    }
