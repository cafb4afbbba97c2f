"""Items that balk, or run out of patience."""

import math

import pytest

import quaysim as qs
from network.building import Yard, at, counts, lasting


def test_an_item_that_has_waited_for_its_patience_is_lost(yard):
    line = yard.send(a=0, b=1, c=5, d=6).then_queue("Line", patience=5)
    lost = yard.record(line.node.on_lose)
    assert yard.outcome(line.then_service("Desk", 10)) == at(a=10, c=20)
    assert lost == at(b=6, d=11)
    assert counts(yard.sim.result()["Line"]) == (4, 2, 2, 0)


def test_a_run_does_not_last_for_patience_that_was_not_needed(yard):
    yard.send(a=0, b=1).then_queue("Line", patience=500).then_service("Desk", 10).then_sink("Out")
    assert yard.run().duration == 20


def test_patience_may_be_endless_or_a_date():
    yard = Yard(start="2024-01-01")
    patience = lasting(a=0, b=math.inf, c="2024-01-01 00:07")
    line = yard.send(a=0, b=1, c=2).then_queue("Line", patience=patience)
    lost = yard.record(line.node.on_lose)
    assert (yard.outcome(line.then_service("Desk", 10)), lost) == (at(a=10, b=20), at(c=7))


def test_leavers_go_their_own_way_and_wait_there_if_it_is_shut(yard):
    line = yard.send(a=0, b=1, c=2).then_queue("Line", patience=3)
    elsewhere = yard.finish(line.leavers().then_service("Other desk", 20), "Elsewhere")
    assert yard.outcome(line.then_service("Desk", 10), until=15) == at(a=10)
    assert counts(yard.sim.result()["Line"]) == (3, 2, 0, 1)
    assert yard.run()["Line"].measures["gave_up"].value == 2
    assert elsewhere == at(b=24, c=44)


@pytest.mark.parametrize("balk", [2, lambda item, length: length >= 2])
def test_an_item_balks_at_a_long_queue(yard, balk):
    line = yard.send(a=0, b=0, c=0, d=0, e=10).then_queue("Line", balk=balk)
    assert yard.outcome(line.then_service("Desk", 10)) == at(a=10, b=20, c=30, e=40)
    assert yard.sim.result()["Line"].occupancy.max == 2


def test_one_that_need_not_wait_does_not_balk(yard):
    assert yard.outcome(yard.send(a=0, b=1, c=10).then_queue("Line", balk=0).then_service("Desk", 10)) == at(a=10, c=20)


def test_giving_up_inside_a_subnetwork_gives_back_its_place_and_its_units(yard):
    space = qs.Pool("Space", 2)
    flow = yard.send(a=0, b=0, c=0).then_queue("Outside")
    flow = flow.then_subnetwork(
        "Site", lambda f: f.then_queue("Line", patience=6).then_service("Desk", 10), capacity=2, needs=space
    )
    assert yard.outcome(flow) == at(a=10, c=20)
    result = yard.sim.result()
    assert counts(result["Site"]) == counts(result["Space"]) == (3, 2, 1, 0)


def test_giving_up_makes_room_in_a_full_queue(yard):
    line = yard.send(a=0, b=0, c=0).then_queue("Outside").then_queue("Line", 1, patience=6)
    assert yard.outcome(line.then_service("Desk", 10)) == at(a=10, c=20)


def test_initial_items_give_up_too(yard):
    line = yard.send().then_queue("Line", initial=["a", "b"], patience=6)
    assert yard.outcome(line.then_service("Desk", 10)) == at(a=10)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda f: f.then_queue("X", patience=-1), "'X': patience"),
        (lambda f: f.then_queue("X", 3, balk=3), "none would balk"),
        (lambda f: f.then_queue("X", balk=lambda length: True), "gets the item and the length"),
        (lambda f: f.then_queue("X").leavers(), "patience= or balk="),
        (lambda f: f.then_delay("X", 1).leavers(), "straight after"),
    ],
)
def test_mistakes_fail_while_building(yard, build, message):
    with pytest.raises(qs.ModelError, match=message):
        build(yard.send(a=0))


def test_those_who_balk_at_one_instant_do_not_make_the_line_longer(yard):
    flow = yard.send(a=0, b=0, c=0, d=0, e=0).then_delay("Walk", 1)
    line = flow.then_queue("Line", balk=lambda item, length: item in "bc" or length >= 2)
    assert yard.outcome(line.then_service("Desk", 10)) == at(a=11, d=21, e=31)
