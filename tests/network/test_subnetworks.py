import pytest

import quaysim as qs
from network.building import Yard, at, counts, lasting


def road(flow):
    return flow.then_delay("Road", 5)


@pytest.mark.parametrize(
    "before", [lambda flow: flow.then_queue("Outside"), lambda flow: flow.then_delay("Outside", 0)]
)
@pytest.mark.parametrize(("capacity", "last"), [(2, at(c=10, d=11)), (3, at(c=7, d=10)), (None, at(c=7, d=8))])
def test_a_subnetwork_admits_no_more_than_its_capacity(yard, before, capacity, last):
    flow = before(yard.send(a=0, b=1, c=2, d=3)).then_subnetwork("Site", road, capacity)
    assert yard.outcome(flow) == at(a=5, b=6) + last
    assert yard.sim.result()["Site"].occupancy.max == (capacity or 4)


def test_a_subnetwork_has_its_own_figures(yard):
    def site(flow):
        return flow.then_queue("Queue").then_service("Gate", 4)

    flow = yard.send(a=0, b=1, c=2).then_queue("Outside").then_subnetwork("Site", site, capacity=2)
    yard.outcome(flow, until=10)
    figures = yard.sim.result()["Site"]
    assert (counts(figures), figures.time.mean, flow.node.items) == ((3, 2, 0, 1), 5.5, ["c"])
    assert (figures.occupancy.mean, figures.utilization.mean) == pytest.approx((1.7, 0.85))


def test_a_place_is_freed_only_once_the_item_has_been_handed_on(yard):
    flow = yard.send(a=0, b=0, c=0).then_queue("Outside").then_subnetwork("Site", road, capacity=1)
    admitted = yard.record(flow.node.on_enter)
    assert yard.outcome(flow.then_service("Gate", 20)) == at(a=25, b=45, c=65)
    assert admitted == at(a=0, b=5, c=25)


def test_a_full_subnetwork_is_closed_to_arrivals(yard):
    flow = yard.network.arrivals("In", times=[0, 1, 5], when_blocked="lose").then_subnetwork("Site", road, 1)
    assert yard.outcome(flow) == [(0, 5), (2, 10)]


def test_a_subnetwork_that_ends_in_a_queue_gives_a_pull_flow(yard):
    flow = yard.send(a=0, b=0, c=0).then_queue("Outside").then_subnetwork("Site", lambda f: f.then_queue("Park"), 1)
    admitted = yard.record(flow.node.on_enter)
    assert yard.outcome(flow.then_pump().then_service("Gate", 3)) == at(a=3, b=6, c=9)
    assert admitted == at(a=0, b=0, c=3)


@pytest.mark.parametrize("shape", [list, tuple, lambda lanes: dict(enumerate(lanes))])
def test_each_of_several_exits_frees_a_place(yard, shape):
    def site(flow):
        return shape(road(flow).then_fork("Fork", 2, "round_robin"))

    exits = yard.send(a=0, b=0, c=0).then_queue("Outside").then_subnetwork("Site", site, capacity=1)
    north = yard.finish(exits[0], "North")
    assert (yard.outcome(exits[1]), north) == (at(b=10), at(a=5, c=15))


def test_nested_subnetworks_each_keep_their_limit_and_an_exit_may_leave_both(yard):
    def shed(flow):
        return road(flow).then_fork("Fork", 2, by=lasting(a=0, b=1, c=0, d=1))

    def site(flow):
        direct, slow = flow.then_queue("Apron").then_subnetwork("Shed", shed, capacity=1)
        return direct, slow.then_delay("Road", 20)

    exits = yard.send(a=0, b=0, c=0, d=0).then_queue("Outside").then_subnetwork("Site", site, capacity=2)
    admitted = yard.record(yard.network["Site"].on_enter)
    assert yard.outcome(qs.join("Join", exits)) == at(a=5, c=15, b=30, d=40)
    assert admitted == at(a=0, b=0, c=5, d=15)
    result = yard.sim.result()
    assert (result["Site/Shed/Road"].time.mean, result["Site/Road"].time.mean, result["Shed"].left) == (5, 20, 4)


def test_an_item_that_ends_in_a_sink_inside_frees_every_place_that_it_holds(yard):
    def site(flow):
        flow.then_subnetwork("Shed", lambda inner: road(inner).then_sink("Scrap"), capacity=1)

    yard.send(a=0, b=0, c=0).then_queue("Outside").then_subnetwork("Site", site, capacity=1)
    scrapped = yard.record(yard.network["Scrap"].on_enter)
    result = yard.run()
    assert scrapped == at(a=5, b=10, c=15)
    assert counts(result["Site"]) == counts(result["Shed"]) == (3, 3, 0, 0)


@pytest.mark.parametrize("match_is_inside", [True, False])
def test_an_item_that_is_taken_as_a_side_item_frees_its_place(yard, match_is_inside):
    trucks = yard.send("Trucks", a=3, b=7).then_queue("Waiting")

    def site(boxes):
        stack = boxes.then_queue("Stack")
        return trucks.then_match("Load", stack) if match_is_inside else stack

    flow = yard.send(X=0, Y=0, Z=0).then_queue("Outside").then_subnetwork("Site", site, capacity=1)
    admitted = yard.record(yard.network["Site"].on_enter)
    assert yard.outcome(flow if match_is_inside else trucks.then_match("Load", flow)) == at(a=3, b=7)
    assert (admitted, counts(yard.sim.result()["Site"])) == (at(X=0, Y=3, Z=7), (3, 2, 0, 1))


def test_a_splits_side_item_takes_no_place_and_frees_none(yard):
    def site(flow):
        main, side = flow.then_split("Unload", tuple)
        return road(main), side.then_delay("Lift", 1)

    trucks, boxes = yard.send(aX=0, bY=0).then_queue("Outside").then_subnetwork("Site", site, capacity=1)
    lifted = yard.finish(boxes, "Boxes")
    assert (yard.outcome(trucks), lifted) == (at(a=5, b=10), at(X=1, Y=6))
    assert counts(yard.sim.result()["Site"]) == (2, 2, 0, 0)


def test_a_loop_inside_keeps_the_items_place(yard):
    def site(flow):
        back = yard.network.connection()
        passed = road(qs.join("Join", [flow, back])).then_map("Mark", lambda item: item + "!")
        again, out = passed.then_fork("Check", 2, by=lambda item: int(item.endswith("!!")))
        again.then_connect(back)
        return out

    flow = yard.send(a=0, b=0).then_queue("Outside").then_subnetwork("Site", site, capacity=1)
    assert yard.outcome(flow) == [("a!!", 10), ("b!!", 20)]


def test_one_label_may_be_used_in_several_groups(yard):
    yard.send(a=0).then_subnetwork("North", road).then_subnetwork("South", road).then_sink("Out")
    assert list(yard.run()) == ["In", "North", "North/Road", "South", "South/Road", "Out"]


@pytest.mark.parametrize("capacity", [1, 3, 8])
def test_a_subnetwork_agrees_with_one_built_from_tokens_a_match_a_split_and_a_loop(capacity):
    def site(flow):
        flow = flow.then_queue("Queue").then_service("Gate", lambda item: 1 + item * 7 % 5 / 3, servers=2)
        return flow.then_delay("Road", lambda item: item * 11 % 7 / 1.7)

    def by_hand(yard, flow):
        back = yard.network.connection()
        tokens = back.then_queue("Tokens", policy="tokens", initial=capacity)
        main, token = site(flow.then_match("Enter", tokens)).then_split("Exit", lambda item: (item, "token"))
        token.then_connect(back)
        return main

    def departures(enclose):
        yard = Yard()
        flow = enclose(yard, yard.network.arrivals("In", rate=0.8, limit=500).then_queue("Outside"))
        return yard.outcome(flow.then_service("Barrier", qs.exponential(0.7))), yard.sim.result()["Outside"].time

    built_in = departures(lambda _, flow: flow.then_subnetwork("Site", site, capacity))
    assert len(built_in[0]) == 500
    assert departures(by_hand) == built_in


def test_items_cannot_turn_into_tokens_inside_a_subnetwork_that_counts_them(yard):
    flow = yard.send(a=0).then_subnetwork("Site", lambda f: f.then_queue("Count", policy="tokens"), capacity=2)
    with pytest.raises(qs.ModelError, match="would lose their places in 'Site'"):
        yard.outcome(flow)
