"""Items whose way on is closed for long, or for good."""

import pytest

import quaysim as qs
from network.building import at, noting


def test_those_who_give_up_stay_in_the_queue_until_they_can_leave(yard):
    line = yard.send(a=0, b=0, c=0, d=0).then_queue("Line", patience=1)
    line.leavers().then_service("Complaints", 10).then_sink("Away")
    yard.outcome(line.then_service("Desk", 100))
    figures = yard.sim.result()["Line"]
    assert (figures.time.mean, figures.occupancy.mean) == pytest.approx((33 / 4, 33 / 100))
    assert figures.waited_for == {"Complaints": 30 / 4, "Desk": 3 / 4}


def test_a_queue_with_a_limit_fills_up_before_a_dead_end(yard):
    first, second = yard.network.arrivals("In", every=1, limit=10).then_fork("Fork", 2, "round_robin")
    second.then_queue("Lane", capacity=2).then_dead_end("Closed")
    assert len(yard.outcome(first)) == 8
    assert "2 items stay in 'Lane' for good" in yard.sim.result().warnings[0]


def test_places_count_as_there_for_as_long_as_they_are_taken(yard):
    flow = yard.send(a=2, b=2).then_queue("Room", capacity=qs.steps({0: 2, 4: 0}))
    yard.outcome(flow.then_service("Desk", 0, servers=qs.steps({0: 0, 8: 1})), until=100)
    assert yard.sim.result()["Room"].utilization.mean == 12 / 16


@pytest.mark.parametrize(("partner", "end"), [(0, 11), (3, 13)])
def test_both_ways_out_of_a_split_may_claim_one_pool(yard, partner, end):
    pool = qs.Pool("Pool", 1)
    main, side = yard.send(a=1).then_queue("Line").then_split("Split", lambda item: (item, item))
    main.then_delay("Main", 5, needs=pool).then_sink("Done")
    paired = side.then_match("Match", yard.send("Partners", p=partner).then_queue("Waiting"))
    assert yard.outcome(paired.then_service("Side", 5, needs=pool)) == at(a=end)


def test_a_match_that_waits_for_what_only_it_can_make_is_a_deadlock(yard):
    back = yard.network.connection()
    flow = yard.send(a=0).then_queue("Line").then_match("Match", back.then_queue("Tokens")).then_service("Desk", 1)
    main, token = flow.then_split("Split", lambda item: (item, item))
    token.then_connect(back)
    with pytest.raises(qs.DeadlockError, match=r"'Tokens'.*initial="):
        yard.outcome(main, until=100)


def test_combine_runs_once_for_an_item_whose_partner_a_rival_could_take(yard):
    calls, (mine, theirs) = [], yard.send("Parts", p=0, q=5).then_queue("Store").then_pull_fork("Share", 2)
    yard.send("Rivals", r=1).then_queue("Rivals wait").then_match("Rival match", theirs).then_sink("Rivals done")
    flow = yard.send(a=0).then_queue("Line").then_match("Match", mine, noting(calls, lambda main, side: main + side))
    late, other = flow.then_fork("Sort", 2, by=lambda item: len(item) - 2)
    other.then_sink("Other")
    assert yard.outcome(late.then_service("Desk", 1, servers=qs.steps({0: 0, 9: 1}))) == at(ap=10)
    assert calls == ["a"]


def test_a_gates_test_runs_on_an_item_for_each_change_and_not_for_each_item_that_passes(yard):
    calls = []
    flow = yard.network.arrivals("In", times=[0] * 400)
    flow = flow.then_gate("Gate", qs.steps({0: 0, 1: 1}), noting(calls, lambda number, value: value and number >= 200))
    assert len(yard.outcome(flow.then_service("Desk", 1), until=500)) == 200
    assert calls.count(100) <= 6
