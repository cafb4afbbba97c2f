from collections import Counter

import pytest
from scipy import stats

from network.building import at, counts, order


def served_in_order(yard, **settings):
    """Item "a" takes the server, and the others all wait for it."""
    queue = yard.send(a=0, b=1, c=2, d=3, e=4).then_queue("Queue", **settings)
    return order(yard.outcome(queue.then_service("Gate", 10)))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "abcde"),
        ({"policy": "lifo"}, "aedcb"),
        ({"priority": {"a": 9, "b": 2, "c": 1, "d": 2, "e": 1}.get}, "acebd"),
        ({"priority": {"a": 9, "b": 2, "c": 1, "d": 2, "e": 1}.get, "policy": "lifo"}, "aecdb"),
        ({"priority": lambda item: (item != "d", item)}, "adbce"),
        ({"policy": lambda waiting: len(waiting) // 2}, "adceb"),
    ],
)
def test_the_policy_says_which_item_leaves_next(yard, settings, expected):
    assert served_in_order(yard, **settings) == expected


def test_a_random_queue_gives_every_waiting_item_the_same_chance(yard):
    bursts = [(10 * burst, place) for burst in range(400) for place in range(5)]
    queue = yard.network.arrivals("In", source=bursts).then_queue("Queue", policy="random")
    done = yard.outcome(queue.then_service("Gate", 1))
    second = Counter(place for place, time in done if time % 10 == 2)
    assert sorted(second) == [1, 2, 3, 4]
    assert stats.chisquare(list(second.values())).pvalue > 1e-3


def test_a_token_queue_counts_more_tokens_than_memory_could_hold(yard):
    yard.network.stock("Tickets", 10**15, policy="tokens").then_service("Use", 1).then_sink("Out")
    assert counts(yard.run(2.5)["Tickets"]) == (10**15, 3, 0, 10**15 - 3)


def test_initial_items_leave_before_those_that_arrive(yard):
    queue = yard.send(c=0).then_queue("Queue", initial=["a", "b"])
    assert yard.outcome(queue.then_service("Gate", 2)) == at(a=2, b=4, c=6)


def test_initial_items_follow_the_policy(yard):
    queue = yard.send().then_queue("Queue", initial=["c", "a", "b"], priority=str)
    assert yard.outcome(queue.then_service("Gate", 2)) == at(a=2, b=4, c=6)


def test_a_number_of_initial_items_gives_serial_numbers(yard):
    assert yard.outcome(yard.network.stock("Stock", 3).then_service("Gate", 1)) == [(0, 1), (1, 2), (2, 3)]


@pytest.mark.parametrize(("capacity", "served"), [(0, [0]), (1, [0, 1]), (3, [0, 1, 2, 3]), (None, [0, 1, 2, 3, 4])])
def test_a_full_queue_is_closed(yard, capacity, served):
    queue = yard.network.arrivals("In", times=range(5), when_blocked="lose").then_queue("Queue", capacity)
    assert [item for item, _ in yard.outcome(queue.then_service("Gate", 10))] == served
    result = yard.sim.result()
    assert (result["In"].lost, result["Queue"].occupancy.max) == (5 - len(served), len(served) - 1)


def test_a_queue_of_capacity_zero_leaves_items_in_the_node_before(yard):
    flow = yard.send(a=0, b=1).then_service("First", 1).then_queue("Gap", capacity=0).then_service("Second", 5)
    assert yard.outcome(flow) == at(a=6, b=11)
    result = yard.sim.result()
    assert (counts(result["Gap"]), result["Gap"].time.max, result["First"].blocked.max) == ((2, 2, 0, 0), 0, 4)


def test_a_queue_measures_waits_and_weights_its_length_by_time(yard):
    yard.send(a=0, b=1, c=2).then_queue("Queue", capacity=4).then_service("Gate", 4).then_sink("Out")
    queue = yard.run(20)["Queue"]
    assert (queue.time.mean, queue.time.std, queue.time.min, queue.time.max) == pytest.approx((3, 3, 0, 6))
    assert (queue.occupancy.mean, queue.occupancy.max) == pytest.approx((9 / 20, 2))
    assert queue.utilization.mean == pytest.approx(9 / 20 / 4)


def test_items_still_inside_are_counted_but_left_out_of_the_time(yard):
    queue = yard.send(a=0, b=0, c=0, d=0).then_queue("Queue")
    queue.then_service("Gate", 4).then_sink("Out")
    result = yard.run(5)
    assert (counts(result["Queue"]), result["Queue"].time.mean) == ((4, 2, 0, 2), 2)
    assert (queue.node.inside, queue.node.items, yard.network["Gate"].items) == (2, ["c", "d"], ["b"])


def test_equal_unhashable_and_repeated_items_each_keep_their_own_age(yard):
    box = []
    flow = yard.network.arrivals("In", source=[(0, box), (1, box), (2, [])]).then_queue("Queue", policy="lifo")
    done = yard.outcome(flow.then_service("Gate", 5))
    assert [item is box for item, _ in done] == [True, False, True]
    ages = yard.sim.result()["Out"].time
    assert (ages.min, ages.mean, ages.max) == (5, 9, 14)


def test_none_is_an_item_like_any_other(yard):
    assert yard.outcome(yard.network.arrivals("In", source=[(1, None)]).then_queue("Queue")) == [(None, 1)]
