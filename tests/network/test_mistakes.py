"""Each mistake gets an error that names the node and says what to do."""

import math

import pandas as pd
import pytest
from scipy import stats

import quaysim as qs
from network.building import Yard, at, lasting


def case(name, build, message):
    return pytest.param(build, message, id=name)


def twice(yard, flow):
    flow.then_sink("First")
    flow.then_sink("Second")


def two_senders(yard, flow):
    back = yard.network.connection("Back")
    flow.then_connect(back)
    yard.send("Other").then_connect(back)


def past_the_entrance(yard, flow):
    other = yard.send("Other")
    flow.then_subnetwork("Site", lambda inner: qs.join("Node", [inner, other]), 1).then_sink("Out")


@pytest.mark.parametrize(
    ("build", "message"),
    [
        case("loose output", lambda y, f: f.then_queue("Node"), "'Node' go nowhere.*then_sink"),
        case("loose lane", lambda y, f: f.then_fork("Node", 2)[0].then_sink("Out"), "lane 1 of 'Node' go nowhere"),
        case("loose side", lambda y, f: f.then_split("Node", tuple)[0].then_sink("Out"), "side output of 'Node'"),
        case("loose entrance", lambda y, f: f.then_subnetwork("Node", lambda _: None), "entrance of 'Node'"),
        case(
            "no sender",
            lambda y, f: qs.join("Node", [f, y.network.connection()]).then_sink("Out"),
            "'Node', has no sender.*then_connect",
        ),
        case("two senders", two_senders, "'Back'.*qs.join"),
        case("flow used twice", twice, "'In' go to 'First' already.*then_fork"),
        case("one label", lambda y, f: f.then_queue("Node").then_sink("Node"), "Two nodes are labelled 'Node'"),
        case("no label", lambda y, f: f.then_delay(5, "Road"), "needs a label"),
        case("pump on push", lambda y, f: f.then_pump("Node"), "'Node' pulls.*'In' pushes.*then_queue"),
        case("pull fork on push", lambda y, f: f.then_pull_fork("Node", 2), "'Node' pulls.*then_queue"),
        case("pushed side", lambda y, f: f.then_match("Node", y.send("Boxes")), "'Node' pulls.*'Boxes'.*then_queue"),
        case("policy on push join", lambda y, f: qs.join("Node", [f], "first"), "'Node'.*then_queue"),
        case("empty join", lambda y, f: qs.join("Node", []), "'Node'.*list of flows"),
        case("joined twice", lambda y, f: qs.join("Node", [f, f]), "'Node'.*twice"),
        case("two networks", lambda y, f: qs.join("Node", [f, Yard().send()]), "'Node'.*one Network"),
        case("past the entrance", past_the_entrance, "'Site/Node'.*before the subnetwork"),
        case("negative time", lambda y, f: f.then_delay("Node", -1), "'Node'.*negative"),
        case("NaN time", lambda y, f: f.then_service("Node", math.nan), "'Node'.*NaN"),
        case("endless time", lambda y, f: f.then_delay("Node", math.inf), "'Node'.*shorter"),
        case("unknown unit", lambda y, f: f.then_delay("Node", "3 moons"), "'Node'.*'moons'.*Use one of"),
        case("no time", lambda y, f: f.then_delay("Node", None), "'Node'.*Give a number"),
        case("negative bound", lambda y, f: f.then_delay("Node", qs.uniform(-1, 1)).then_sink("Out"), "'Node'.*low"),
        case("text as times", lambda y, f: f.then_delay("Node", qs.empirical(["x"])).then_sink("Out"), "'Node'.*'x'"),
        case("negative capacity", lambda y, f: f.then_queue("Node", -1), "'Node': capacity.*at least 0"),
        case("NaN capacity", lambda y, f: f.then_queue("Node", math.nan), "'Node': capacity"),
        case("huge capacity", lambda y, f: f.then_queue("Node", 2**64), "'Node': capacity.*at most"),
        case("overfull", lambda y, f: f.then_queue("Node", 1, initial=2), "'Node'.*do not fit"),
        case("no servers", lambda y, f: f.then_service("Node", 1, 0), "'Node': servers.*at least 1"),
        case("half a server", lambda y, f: f.then_service("Node", 1, 1.5), "'Node': servers.*whole number"),
        case("negative places", lambda y, f: f.then_subnetwork("Node", str, -1), "'Node': capacity"),
        case("queue policy", lambda y, f: f.then_queue("Node", policy="filo"), "'Node'.*Did you mean '.ifo'"),
        case("fork policy", lambda y, f: f.then_fork("Node", 2, "round robin"), "'Node'.*Did you mean 'round_robin'"),
        case("no lanes", lambda y, f: f.then_fork("Node", 0), "'Node'.*at least 1"),
        case("shares short of 1", lambda y, f: f.then_fork("Node", shares=[0.5, 0.2]), "'Node'.*add up to 1"),
        case("negative share", lambda y, f: f.then_fork("Node", shares=[1.5, -0.5]), "'Node'.*at least zero"),
        case("too few weights", lambda y, f: f.then_fork("Node", 3, weights=[1, 2]), "'Node'.*each of the 3 lanes"),
        case("two ways to route", lambda y, f: f.then_fork("Node", 2, "first", by=int), "'Node'.*not both"),
        case("map of a value", lambda y, f: f.then_map("Node", 3), "'Node'.*must be a function"),
        case("one key", lambda y, f: f.then_match("Node", y.network.stock("S", 1), key=str), "'Node'.*two functions"),
    ],
)
def test_a_wrong_network_fails_before_time_moves(yard, build, message):
    def build_and_run():
        build(yard, yard.send(a=1))
        yard.run()

    with pytest.raises(qs.ModelError, match=message):
        build_and_run()
    assert yard.sim.now == 0


@pytest.mark.parametrize(
    ("timing", "message"),
    [
        ({}, "one of every=, rate="),
        ({"every": 1, "rate": 1}, "not every and rate"),
        ({"every": -1}, "negative"),
        ({"every": 0}, "above zero, or a limit"),
        ({"rate": math.nan}, "at least zero"),
        ({"rate": 1, "per": "fortnight"}, "Use one of"),
        ({"every": 1, "limit": -1}, "limit must be"),
        ({"every": 1, "when_blocked": "loose"}, "Did you mean 'lose'"),
        ({"times": [1, -2]}, "row 2.*negative"),
        ({"times": [1, math.nan]}, "row 2.*NaN"),
        ({"times": ["2021-03-01", 5]}, "row 2.*one kind"),
        ({"times": 5}, "must be a list"),
        ({"log": "calls.csv", "time": "eta"}, "qs.read_log"),
        ({"log": [{"eta": 1}]}, "with time="),
        ({"log": [{"eta": 1}], "time": "ETA"}, "Did you mean 'eta'"),
        ({"log": [{"eta": 1}, {"eta": None}], "time": "eta"}, "row 2"),
        ({"log": pd.DataFrame({"eta": pd.to_datetime(["2021-03-01", None])}), "time": "eta"}, "row 2"),
        ({"log": [(1, 2)], "time": "eta"}, "must be a mapping"),
    ],
)
def test_wrong_arrivals_fail_before_time_moves(yard, timing, message):
    with pytest.raises(qs.ModelError, match=f"'Node'.*{message}"):
        yard.outcome(yard.network.arrivals("Node", **timing), until=10)
    assert yard.sim.now == 0


def test_a_row_before_the_given_start_fails():
    yard = Yard(start="2021-03-02")
    with pytest.raises(qs.ModelError, match=r"'Node'.*earlier start="):
        yard.outcome(yard.network.arrivals("Node", times=["2021-03-01"]))


def test_an_endless_source_needs_an_until_and_can_then_run(yard):
    done = yard.finish(yard.network.arrivals("Node", every=1))
    with pytest.raises(qs.ModelError, match=r"'Node' has no limit.*until="):
        yard.run()
    yard.run(1)
    assert done == [(0, 1)]


def test_a_closed_network_needs_an_until(yard):
    back = yard.network.connection()
    back.then_queue("Quay", initial=1).then_delay("Node", 1).then_connect(back)
    with pytest.raises(qs.ModelError, match=r"'Node'.*until="):
        yard.run()


def test_a_refused_node_leaves_the_flow_usable(yard):
    flow = yard.send(a=1)
    for refused in (lambda: flow.then_queue("In"), lambda: flow.then_pump("Node"), lambda: flow.then_delay("Node", -1)):
        with pytest.raises(qs.ModelError):
            refused()
    assert yard.outcome(flow.then_delay("Node", 1)) == at(a=2)


def test_no_node_can_be_added_once_the_run_has_begun(yard):
    yard.outcome(yard.send(a=1))
    with pytest.raises(qs.ModelError, match="'Node' comes too late"):
        yard.send("Node")


def dead_lane(flow, **routing):
    shut, working = flow.then_fork("Node", 2, **routing)
    shut.then_dead_end("Shut")
    return working


def stocked(flow, yard, **settings):
    return flow.then_match("Node", yard.network.stock("Stack", 9), **settings)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        case("negative time", lambda y, f: f.then_delay("Node", lambda _: -1), "negative"),
        case("NaN time", lambda y, f: f.then_delay("Node", lambda _: math.nan), "NaN"),
        case("no time", lambda y, f: f.then_delay("Node", lambda _: None), "Give a number"),
        case("huge time", lambda y, f: f.then_delay("Node", lambda _: 2**70), "shorter"),
        case("negative draw", lambda y, f: f.then_delay("Node", stats.norm(-50)), "low=0"),
        case("NaN draw", lambda y, f: f.then_delay("Node", stats.norm(math.nan)), "nan"),
        case("negative draw for an item", lambda y, f: f.then_delay("Node", lambda _: qs.normal(-50)), "cannot be"),
        case("lane out of range", lambda y, f: f.then_fork("Node", 1, by=lambda _: 1)[0], "from 0 to 0"),
        case("negative lane", lambda y, f: f.then_fork("Node", 1, by=lambda _: -1)[0], "from 0 to 0"),
        case("lane as text", lambda y, f: f.then_fork("Node", 1, by=str)[0], "from 0 to 0"),
        case("closed lane chosen", lambda y, f: dead_lane(f, policy=lambda *_: 0), r"one of \[1\]"),
        case("routed to a dead end", lambda y, f: dead_lane(f, by=lambda _: 0), "dead end 'Shut'"),
        case("share for a dead end", lambda y, f: dead_lane(f, shares=[1, 0]), "dead end 'Shut'"),
        case("split into one", lambda y, f: qs.join("Join", f.then_split("Node", len)), "must give a pair"),
        case("unhashable key", lambda y, f: stocked(f, y, key=(list, str)), "cannot be hashed"),
    ],
)
def test_a_wrong_answer_stops_the_run_with_the_node_and_the_time(yard, build, message):
    with pytest.raises(qs.RunError, match=f"'Node' at 7 min.*{message}"):
        yard.outcome(build(yard, yard.send(a=7, b=7, c=7)))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"priority": lasting(a=1, b=1, c="high")}, "2 min.*'high'"),
        ({"priority": lasting(a=1, b=1, c=math.nan)}, "2 min.*'c' is nan"),
        ({"policy": len}, "5 min.*from 0 to 1"),
    ],
)
def test_a_queue_that_cannot_order_its_items_stops_the_run(yard, settings, message):
    flow = yard.send(a=0, b=1, c=2).then_queue("Node", **settings)
    with pytest.raises(qs.RunError, match=f"'Node' at {message}"):
        yard.outcome(flow.then_service("Gate", 5))


def test_an_arrival_that_faces_a_closed_channel_is_offered_both_fixes(yard):
    with pytest.raises(qs.ClosedChannelError, match=r"'In' at 1 min.*'Gate'.*queue.*when_blocked=\"lose\""):
        yard.outcome(yard.send(a=0, b=1).then_service("Gate", 5))


@pytest.mark.parametrize(
    ("build", "where"),
    [
        case("arrivals", lambda f: f, "'In' at 7"),
        case("queue", lambda f: f.then_queue("Node"), "'Node' at 7"),
        case("service", lambda f: f.then_service("Node", 2).then_map("Map", str), "'Node' at 9"),
        case("fork", lambda f: dead_lane(f.then_delay("Road", 2)), "'Road' at 9"),
    ],
)
def test_an_item_whose_only_way_on_is_a_dead_end_stops_the_run(yard, build, where):
    build(yard.send(a=7)).then_dead_end("Shut too")
    with pytest.raises(qs.RunError, match=f"{where} min.*dead end 'Shut"):
        yard.run()


@pytest.mark.parametrize(("source", "message"), [([(5, "a"), (4, "b")], "Sort"), ([(5, "a"), 6], "pairs")])
def test_a_source_that_goes_wrong_stops_the_run(yard, source, message):
    with pytest.raises(qs.RunError, match=f"'Node' at 5 min.*{message}"):
        yard.outcome(yard.network.arrivals("Node", source=iter(source)))


@pytest.mark.skipif(not qs.compiled, reason="it takes a million items")
def test_endless_arrivals_at_one_instant_stop_the_run(yard):
    yard.network.arrivals("Node", every=qs.exponential(0)).then_sink("Out")
    with pytest.raises(qs.RunError, match=r"'Node' at 0 min.*limit="):
        yard.run(1)


@pytest.mark.parametrize("family", [qs.exponential, stats.gamma], ids=["ours", "SciPy's"])
def test_a_distribution_that_was_given_no_parameters_is_refused(yard, family):
    with pytest.raises(qs.QuaysimError, match="'Node'"):
        yard.outcome(yard.network.arrivals("In", times=[1, 2]).then_delay("Node", family))
