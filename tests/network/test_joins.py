import pytest
from scipy import stats

import quaysim as qs
from network.building import at, lasting, order


def test_a_join_merges_streams(yard):
    flow = qs.join("Join", [yard.send("North", a=0, c=4), yard.send("South", b=2, d=6)])
    assert yard.outcome(flow) == at(a=0, b=2, c=4, d=6)


def test_blocked_senders_get_through_in_the_order_in_which_they_blocked(yard):
    finishing = {"a": 1, "b": 4, "c": 2, "d": 3}
    flows = [yard.send(f"In {item}", **{item: 0}).then_service(item, time) for item, time in finishing.items()]
    assert yard.outcome(qs.join("Join", flows).then_service("Gate", 10)) == at(a=11, c=21, d=31, b=41)


def test_items_blocked_in_delays_get_through_in_the_order_in_which_they_blocked(yard):
    north = yard.send("North", a=0, b=1, c=2, e=4).then_delay("North road", 1)
    south = yard.send("South", d=3, f=5).then_delay("South road", 1)
    assert order(yard.outcome(qs.join("Join", [north, south]).then_service("Gate", 10))) == "abcdef"


def test_the_order_of_blocking_holds_through_a_join_of_joins(yard):
    a, b, c, d = (yard.send(f"In {x}", **{x: 0}).then_service(x, lasting(a=1, b=2, c=4, d=3)) for x in "abcd")
    flow = qs.join("Outer", [qs.join("Inner", [a, b, c]), d])
    assert order(yard.outcome(flow.then_service("Gate", 10))) == "abdc"


def test_a_mixed_join_pumps_its_pull_inputs(yard):
    waiting = yard.send("North", a=0, c=3).then_queue("Queue")
    driving = yard.send("South", b=0).then_delay("Road", 1)
    assert yard.outcome(qs.join("Join", [waiting, driving]).then_service("Gate", 5)) == at(a=5, b=10, c=15)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"policy": "first"}, "abcdef"),
        ({"policy": "round_robin"}, "acfbde"),
        ({"priorities": [2, 3, 1]}, "fabcde"),
        ({"policy": "most_full"}, "cadbef"),
        ({"policy": lambda ready: ready[-1]}, "fcdeab"),
    ],
)
def test_a_pull_join_takes_from_the_ready_input_that_its_policy_chooses(yard, settings, expected):
    stocks = [yard.network.stock(f"Stock {items}", list(items)) for items in ("ab", "cde", "f")]
    assert order(yard.outcome(qs.join("Join", stocks, **settings).then_service("Gate", 1))) == expected


def test_a_pull_join_chooses_only_when_the_receiver_wants_an_item(yard):
    urgent = yard.send("Urgent", c=4).then_queue("Fast lane")
    normal = yard.send("Normal", a=0, b=1).then_queue("Slow lane")
    assert yard.outcome(qs.join("Join", [urgent, normal], "first").then_service("Gate", 5)) == at(a=5, c=10, b=15)


@pytest.mark.parametrize(("weights", "share"), [(None, 0.5), ([1, 4], 0.2)])
def test_a_pull_join_chooses_at_random_by_default(yard, weights, share):
    stocks = [yard.network.stock(label, 3000) for label in ("North", "South")]
    qs.join("Join", stocks, weights=weights).then_service("Gate", 1).then_sink("Out")
    assert stats.binomtest(yard.run(2999)["North"].left, 3000, share).pvalue > 1e-3
