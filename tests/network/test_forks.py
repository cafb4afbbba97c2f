import pytest
from scipy import stats

from network.building import at, lasting, order


def taken(yard, lanes, time=0):
    """Put a server in each lane and run. Returns the items that each has served."""
    done = [yard.finish(lane.then_service(f"Gate {i}", time), f"Out {i}") for i, lane in enumerate(lanes)]
    yard.run()
    return [order(record) for record in done]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"policy": "round_robin"}, ["ad", "be", "c"]),
        ({"policy": "first"}, ["abcde", "", ""]),
        ({"priorities": [3, 1, 1]}, ["", "abcde", ""]),
        ({"policy": "least_full"}, ["abcde", "", ""]),
        ({"weights": [0, 0, 2]}, ["", "", "abcde"]),
        ({"shares": [0, 1, 0]}, ["", "abcde", ""]),
        ({"by": lasting(a=2, b=0, c=2, d=1, e=0)}, ["be", "d", "ac"]),
        ({"policy": lambda item, lanes: lanes[-1 if item in "ae" else 0]}, ["bcd", "", "ae"]),
    ],
)
def test_the_policy_chooses_among_idle_lanes(yard, settings, expected):
    assert taken(yard, yard.send(a=0, b=1, c=2, d=3, e=4).then_fork("Fork", 3, **settings)) == expected


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"policy": "round_robin"}, ["a", "bde", "c"]),
        ({"policy": "first"}, ["a", "bde", "c"]),
        ({"policy": "least_full"}, ["a", "bde", "c"]),
        ({"priorities": [2, 3, 1]}, ["bde", "c", "a"]),
        ({"policy": lambda _, lanes: lanes[-1]}, ["c", "bde", "a"]),
    ],
)
def test_a_policy_passes_over_busy_lanes_and_the_fork_closes_when_all_are(yard, settings, expected):
    lanes = yard.send(a=0, b=0, c=0, d=0, e=0).then_queue("Queue").then_fork("Fork", 3, **settings)
    assert taken(yard, lanes, lasting(a=9, b=1, c=9, d=1, e=1)) == expected
    assert yard.sim.result()["Queue"].time.max == 2


def test_round_robin_goes_on_from_the_lane_that_it_last_used(yard):
    lanes = yard.send(a=0, b=1, c=2, d=3, e=4, f=20).then_fork("Fork", 3, "round_robin")
    assert taken(yard, lanes, lambda item: 10 if item == "a" else 0) == ["af", "bd", "ce"]


def test_least_full_counts_waiting_and_served_items(yard):
    lanes = yard.send(a=0, b=0, c=0, d=2, e=4, f=4).then_fork("Fork", 2, "least_full")
    queues = [lane.then_queue(f"Queue {i}") for i, lane in enumerate(lanes)]
    assert taken(yard, queues, lasting(a=10, b=1, c=10, d=10, e=1, f=1)) == ["acf", "bde"]


@pytest.mark.parametrize(
    ("settings", "shares"),
    [({}, [1 / 3] * 3), ({"weights": [1, 3, 6]}, [0.1, 0.3, 0.6]), ({"shares": [0.9, 0.05, 0.05]}, [0.9, 0.05, 0.05])],
)
def test_random_lanes_get_their_shares(yard, settings, shares):
    for i, lane in enumerate(yard.network.arrivals("In", every=1, limit=6000).then_fork("Fork", 3, **settings)):
        lane.then_sink(f"Out {i}")
    result = yard.run()
    found = [result[f"Out {i}"].entered for i in range(3)]
    assert stats.chisquare(found, [6000 * share for share in shares]).pvalue > 1e-3


def test_shares_hold_even_if_a_lane_is_nearly_always_busy(yard):
    free, slow = yard.network.stock("Stock", 4000).then_fork("Fork", shares=[0.8, 0.2])
    free.then_sink("Free")
    slow.then_service("Inspection", 10).then_sink("Inspected")
    assert stats.binomtest(yard.run()["Inspected"].entered, 4000, 0.2).pvalue > 1e-3


def test_an_item_whose_fixed_lane_is_closed_holds_up_those_behind_it(yard):
    slow, free = yard.send(a=0, b=1, c=2).then_queue("Queue").then_fork("Fork", 2, by=lasting(a=0, b=0, c=1))
    inspected = yard.finish(slow.then_service("Inspection", 10), "Inspected")
    assert (yard.outcome(free), inspected) == (at(c=10), at(a=10, b=20))


@pytest.mark.parametrize("policy", ["random", "round_robin", "first", "least_full", lambda _, lanes: lanes[0]])
def test_forks_route_round_a_dead_end(yard, policy):
    shut, working = yard.send(a=0, b=0, c=0).then_queue("Queue").then_fork("Fork", 2, policy)
    shut.then_dead_end("Maintenance")
    assert yard.outcome(working.then_service("Gate", 2)) == at(a=2, b=4, c=6)


def test_a_fork_of_forks_is_open_while_any_lane_is(yard):
    left, right = yard.send(a=0, b=0, c=0, d=0).then_queue("Queue").then_fork("Outer", 2, "first")
    lanes = [*left.then_fork("Inner", 2, "first"), right]
    assert taken(yard, lanes, lasting(a=5, b=2, c=5, d=1)) == ["a", "bd", "c"]


def test_a_pull_fork_gives_an_item_to_the_lane_that_has_waited_longest(yard):
    lanes = yard.send(a=0, b=0, c=0, d=10, e=11, f=12).then_queue("Queue").then_pull_fork("Fork", 3)
    assert taken(yard, lanes, lasting(a=3, b=1, c=2, d=0.5, e=0.5, f=0.5)) == ["af", "bd", "ce"]


def test_a_pull_fork_leaves_items_in_the_queue_until_a_lane_wants_one(yard):
    lanes = yard.send(a=0, b=0, c=0, d=0).then_queue("Queue", policy="lifo").then_pull_fork("Fork", 2)
    assert taken(yard, lanes, lasting(a=5, b=2, c=1, d=1)) == ["a", "bdc"]


def test_a_pull_fork_routes_round_a_dead_end(yard):
    shut, working = yard.send(a=0, b=0).then_queue("Queue").then_pull_fork("Fork", 2)
    shut.then_dead_end()
    assert yard.outcome(working.then_service("Gate", 2)) == at(a=2, b=4)
