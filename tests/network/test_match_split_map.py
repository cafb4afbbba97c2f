import operator

import pytest

import quaysim as qs
from network.building import at, counts, lasting, order

BY_LETTER = (str.lower, str.lower)


@pytest.fixture(params=["push", "pull"])
def holding(request):
    """Puts a node that can hold items, and that sends on a channel of either kind, after a flow."""
    if request.param == "push":
        return lambda flow: flow.then_delay("Waiting", 0)
    return lambda flow: flow.then_queue("Waiting")


def test_a_match_passes_a_main_item_only_together_with_a_side_item(yard, holding):
    boxes = yard.send("Boxes", X=3, Y=4, Z=5, W=6).then_queue("Stack")
    flow = holding(yard.send(a=0, b=1, c=9)).then_match("Load", boxes, operator.add)
    assert yard.outcome(flow) == at(aX=3, bY=4, cZ=9)
    result = yard.sim.result()
    assert (counts(result["Load"]), counts(result["Stack"])) == ((3, 3, 0, 0), (4, 3, 0, 1))


@pytest.mark.parametrize("combine", [None, lambda main, side: None])
def test_a_match_keeps_the_main_item_unless_it_is_told_otherwise(yard, combine):
    assert yard.outcome(yard.send(a=1).then_match("Load", yard.network.stock("Stack", 1), combine)) == at(a=1)


def test_a_match_takes_no_side_item_while_the_way_on_is_closed(yard, holding):
    boxes = yard.network.stock("Stack", ["X", "Y"])
    taken = yard.record(boxes.node.on_leave)
    flow = holding(yard.send(a=0, b=1)).then_match("Load", boxes, operator.add).then_service("Gate", 5)
    assert (yard.outcome(flow), taken) == (at(aX=5, bY=10), at(X=0, Y=5))


def test_a_match_is_closed_while_its_side_is_empty(yard):
    trucks = yard.network.arrivals("In", times=[1, 3, 4], when_blocked="lose")
    assert yard.outcome(trucks.then_match("Load", yard.send("Boxes", X=2).then_queue("Stack"))) == [(1, 3)]


def test_two_matches_share_a_side_through_a_pull_fork(yard):
    north, south = yard.send("Boxes", X=5, Y=6, Z=7).then_queue("Stack").then_pull_fork("Share", 2)
    first = yard.send("North", b=2).then_queue("North queue").then_match("North load", north, operator.add)
    second = yard.send("South", a=1, c=8).then_queue("South queue").then_match("South load", south, operator.add)
    assert yard.outcome(qs.join("Join", [first, second])) == at(aX=5, bY=6, cZ=8)


def test_a_keyed_match_lets_queued_items_overtake_those_with_no_partner(yard):
    boxes = yard.send("Boxes", D=0, C=5, A=6, B=7).then_queue("Stack")
    flow = yard.send(a=1, b=2, c=3, d=4, e=4).then_queue("Trucks").then_match("Load", boxes, operator.add, BY_LETTER)
    assert yard.outcome(flow) == at(dD=4, cC=5, aA=6, bB=7)
    assert yard.network["Trucks"].items == ["e"]


@pytest.mark.parametrize(("policy", "expected"), [("fifo", "acd"), ("lifo", "adc")])
def test_a_keyed_match_follows_the_queues_policy_among_items_that_have_partners(yard, policy, expected):
    trucks = yard.send(a=0, b=1, c=2, d=3).then_queue("Trucks", policy=policy)
    flow = trucks.then_match("Load", yard.network.stock("Stack", list("DCA")), key=BY_LETTER)
    assert order(yard.outcome(flow.then_service("Gate", 10))) == expected


def test_equal_keys_pair_up_first_come_first_served(yard):
    boxes = yard.send("Boxes", x3=3, y4=4, x5=5, x6=6).then_queue("Stack")
    kind = operator.itemgetter(0)
    flow = yard.send(x1=1, x2=2, x7=7).then_queue("Trucks").then_match("Load", boxes, operator.add, (kind, kind))
    assert yard.outcome(flow) == at(x1x3=3, x2x5=5, x7x6=7)


def test_items_in_a_delay_do_not_overtake_at_a_keyed_match(yard):
    boxes = yard.send("Boxes", B=0, A=5).then_queue("Stack")
    flow = yard.send(a=0, b=1).then_delay("Road", 1).then_match("Load", boxes, key=BY_LETTER)
    assert yard.outcome(flow) == at(a=5, b=5)


def test_a_keyed_match_finds_partners_through_maps_and_joins(yard):
    stacks = [yard.send("East", A=6).then_queue("East stack"), yard.send("West", Z=0, B=4).then_queue("West stack")]
    boxes = qs.join("Stacks", stacks).then_map("Relabel", str.lower)
    trucks = yard.send(a1=1, b2=2).then_queue("Trucks").then_map("Read", operator.itemgetter(0))
    assert yard.outcome(trucks.then_match("Load", boxes, operator.add, (str, str))) == at(bb=4, aa=6)


@pytest.mark.parametrize(("main_time", "side_time", "second"), [(5, 2, 5), (2, 7, 7)])
def test_a_split_waits_while_either_way_on_is_shut(yard, holding, main_time, side_time, second):
    main, side = holding(yard.send(aX=0, bY=1)).then_split("Unload", tuple)
    boxes = yard.finish(side.then_service("Crane", side_time), "Stacked")
    assert yard.outcome(main.then_service("Gate", main_time)) == at(a=main_time, b=second + main_time)
    assert boxes == at(X=side_time, Y=second + side_time)


def test_both_parts_of_a_split_can_go_to_one_server(yard):
    main, side = yard.send(aX=0).then_queue("Queue").then_split("Unload", tuple)
    done = yard.outcome(qs.join("Join", [main, side]).then_service("Gate", 2))
    assert (sorted(order(done)), [time for _, time in done]) == (["X", "a"], [2, 4])


def test_the_main_item_keeps_its_age_and_a_splits_side_item_is_new(yard):
    boxes = yard.network.stock("Stack", ["X"])
    flow = yard.send(a=10).then_delay("In road", 3).then_match("Load", boxes, operator.add).then_map("Map", str.upper)
    main, side = flow.then_split("Unload", tuple)
    main.then_delay("Out road", 2).then_sink("Trucks")
    side.then_delay("Lift", 1).then_sink("Boxes")
    result = yard.run()
    assert (result["Trucks"].time.mean, result["Boxes"].time.mean) == (5, 1)


def test_a_map_replaces_an_item_unless_its_function_gives_none(yard, holding):
    flow = holding(yard.send(a=1, b=2, c=3)).then_map("Map", {"a": "A", "c": 0}.get)
    assert yard.outcome(flow) == [("A", 1), ("b", 2), (0, 3)]


def test_a_route_sees_the_mapped_item_while_the_queue_keeps_the_original(yard):
    flow = yard.send(a=0, b=1).then_queue("Queue").then_map("Map", str.upper)
    unused, used = flow.then_fork("Fork", 2, by=lasting(A=1, B=1))
    unused.then_sink("Unused")
    done = yard.outcome(used.then_service("Gate", 5), until=2)
    assert yard.network["Queue"].items == ["b"]
    yard.run()
    assert done == at(A=5, B=10)


@pytest.mark.parametrize("node", ["map", "match", "split", "subnetwork"])
def test_a_pull_flow_stays_one_so_the_choice_of_item_is_made_late(yard, node):
    flow = yard.send(a=0, b=1, c=2).then_queue("Queue", policy="lifo")
    if node == "map":
        flow = flow.then_map("Node", lambda _: None)
    elif node == "match":
        flow = flow.then_match("Node", yard.network.stock("Stack", 3))
    elif node == "split":
        flow, side = flow.then_split("Node", lambda item: (item, 0))
        side.then_sink("Sides")
    else:
        flow = flow.then_subnetwork("Node", lambda inner: inner.then_map("Map", str), capacity=2)
    (lane,) = flow.then_pull_fork("Needs pull", 1)
    assert yard.outcome(lane.then_service("Gate", 5)) == at(a=5, c=10, b=15)
