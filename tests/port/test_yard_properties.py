"""What holds in any yard, and its rules against a plain search over all piles."""

import math
import random
from collections import Counter, namedtuple
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs

Box = namedtuple("Box", "number feet leaves group")
RULES = st.sampled_from(["level", "by_departure", "by_group"])
READERS = {"key": lambda box: box.number, "leaves": lambda box: box.leaves, "group": lambda box: box.group}


def traffic(yard, seed, lengths, count=40):
    """Each box is asked for once, some before they have come."""
    rng, sim = random.Random(seed), qs.Simulator()
    boxes = [Box(n, rng.choice(lengths), rng.randrange(12), rng.choice(["a", "b", None])) for n in range(count)]
    comes = sorted((rng.randrange(60), box) for box in boxes)
    goes = sorted((max(time + rng.randrange(-5, 80), 0), box) for time, box in comes)
    network, stacked, retrieved = sim.add_model(qs.Network()), [], []
    ins = network.arrivals("Boxes", source=comes).then_stack("Stack", yard, priority=lambda box: box.number % 2)
    outs = network.arrivals("Trucks", source=goes).then_retrieve("Retrieve", yard, combine=lambda _, box: box)
    ins.then_sink("In").on_enter(stacked.append)
    outs.then_sink("Out").on_enter(retrieved.append)
    sim.build()
    return sim, boxes, stacked, retrieved


def places(yard):
    piles = ((block, pile) for block in yard.blocks for pile in yard.piles(block))
    found = [(box, (block, *pile[:2], tier)) for block, pile in piles for tier, box in enumerate(pile.boxes)]
    assert len(dict(found)) == len(found)
    return dict(found)


@settings(max_examples=40)
@given(
    st.integers(),
    RULES,
    st.tuples(st.integers(1, 2), st.integers(3, 5), st.integers(1, 3), st.integers(1, 4)),
    st.sampled_from([{"cranes": 1}, {"cranes": 2}, {"cranes": 3}, {"roaming_cranes": 1, "block_change": 2}]),
    st.sampled_from([[20], [20, 40]]),
)
def test_no_box_is_lost_floats_or_is_pulled_from_under_another_and_cranes_never_cross(
    seed, rule, shape, cranes, lengths
):
    _, _, rows, tiers = shape
    feet = (lambda box: box.feet) if 40 in lengths else None
    yard = qs.Yard("Yard", *shape, stacking=rule, feet=feet, lift=1, gantry_speed=0.1, **READERS, **cranes)
    sim, boxes, stacked, retrieved = traffic(yard, seed, lengths)
    before, moved = {}, 0
    while sim.step():
        now, piles = places(yard), {place[:3]: place[3] for place in before.values()}
        # Those that are not yet reported as stacked hang from a crane.
        assert set(stacked) - set(retrieved) <= set(now)
        assert not set(retrieved) & set(now)
        assert len(now) - yard.inside <= len(yard.blocks) * cranes.get("cranes", 1)
        assert all(tier < tiers for *_, tier in now.values())
        bays = Counter(place[:2] for place in now.values())
        assert max(bays.values(), default=0) <= rows * tiers - (tiers - 1)
        long_bays = {(block, bay + half) for box, (block, bay, *_) in now.items() if box.feet == 40 for half in (0, 1)}
        assert not long_bays & {place[:2] for box, place in now.items() if box.feet == 20}
        for box, place in before.items():
            if box not in now:
                assert place[3] == piles[place[:3]]
            elif now[box] != place:
                assert now[box][:2] == place[:2]
                moved += 1
        for left, right in pairwise(sim.site_plan().of_kind(qs.CraneMark)):
            assert left.on != right.on or left.position < right.position
        before = now
    assert sorted(stacked) == sorted(retrieved) == boxes
    assert moved == sim.result()["Yard"].measures["rehandles"].value


def by_the_book(rule):
    def first_leaves(pile):
        return min((box.leaves for box in pile.boxes), default=math.inf)

    def choose(box, piles):
        if rule == "by_departure":
            later = [pile for pile in piles if first_leaves(pile) > box.leaves]
            return min(later, key=first_leaves) if later else max(piles, key=first_leaves)
        same = [pile for pile in piles if box.group and pile.boxes and pile.boxes[-1].group == box.group]
        return same[0] if same and rule == "by_group" else min(piles, key=lambda pile: len(pile.boxes))

    return choose


@settings(max_examples=40)
@given(st.integers(), RULES, st.tuples(st.integers(2, 4), st.integers(1, 4), st.integers(1, 4)), st.integers(1, 2))
def test_the_indexed_rules_choose_as_a_search_of_all_piles_does(seed, rule, shape, cranes):
    histories = []
    for stacking in (rule, by_the_book(rule)):
        yard = qs.Yard("Yard", 1, *shape, stacking=stacking, lift=1, cranes=cranes, **READERS)
        sim = traffic(yard, seed, [20])[0]
        histories.append([yard.piles() for _ in iter(sim.step, False)])
    assert histories[0] == histories[1]


def test_a_crane_under_random_arrivals_has_the_wait_of_an_md1_queue_and_the_yard_obeys_littles_law():
    sim, yard = qs.Simulator(seed=1), qs.Yard("Yard", 1, 10, 6, 1, lift=1)
    boxes = sim.add_model(qs.Network()).arrivals("Boxes", rate=0.25).then_stack("Stack", yard)
    boxes.then_delay("Dwell", qs.exponential(mean=80)).then_retrieve("Retrieve", yard).then_sink("Gone")
    result = sim.run(until=30_000, warmup=500)
    assert result["Yard cranes"].utilization.mean == pytest.approx(0.5, rel=0.04)
    assert result["Yard cranes"].wait.mean == pytest.approx(0.5 / (2 * (1 - 0.5)), rel=0.12)
    assert result["Yard"].occupancy.mean == pytest.approx(0.25 * result["Yard"].time.mean, rel=0.03)


@settings(max_examples=25)
@given(st.integers(), st.integers(1, 3), st.sampled_from([[20], [20, 40]]))
def test_a_box_goes_to_the_block_that_it_was_told_and_no_block_expects_one_for_ever(seed, tiers, lengths):
    yard = qs.Yard("Yard", 3, 2, 2, tiers, feet=lambda box: box.feet, lift=1, **READERS)
    sim, boxes, stacked, retrieved = traffic(yard, seed, lengths)
    # Some are announced by a copy, and some only when they wait for a slot already.
    told = {box: yard.block_for(box if box.number % 2 else Box(*box)) for box in boxes[::3]}
    while sim.step():
        assert all(told.get(box, block) is block for box, (block, *_) in places(yard).items())
        if sim.now >= 60:
            for box in set(boxes[1::3]) - set(stacked):
                assert yard.block_for(box) is yard.block_of(box.number)
    assert sorted(retrieved) == boxes
    assert [(block.teu, block.moves) for block in yard.blocks] == [(0, 0)] * 3
