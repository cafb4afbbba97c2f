"""Slips that would otherwise give a wrong result without a word."""

import copy

import pandas as pd
import pytest

import quaysim as qs


@pytest.mark.parametrize("name", ["shares", "weights", "priorities"])
def test_a_mapping_is_not_read_by_its_keys(network, name):
    with pytest.raises(qs.ModelError, match=r"'Fork'.*must be a list, not a mapping"):
        network.arrivals("In", every=1).then_fork("Fork", 2, **{name: {0: 0.9, 1: 0.1}})


@pytest.mark.parametrize(
    "use", [lambda n, f: n.stock("S", f), lambda n, f: n.arrivals("A", times=f), lambda n, f: qs.empirical(f)]
)
def test_a_frame_is_not_read_by_its_column_names(network, use):
    with pytest.raises(qs.ModelError, match="not a data frame"):
        use(network, pd.DataFrame({0: [5, 6, 7]}))


def test_initial_items_take_places_in_their_subnetwork(sim, network):
    def inner(flow):
        return flow.then_queue("Inner", initial=2).then_service("Server", 1)

    network.stock("Outside", 3).then_subnetwork("Site", inner, capacity=2).then_sink("Out")
    result = sim.run()
    assert (result["Site"].left, result["Inner"].occupancy.max, result["Outside"].time.min) == (5, 1, 1)


def test_more_initial_items_than_places_are_refused(sim, network):
    network.stock("Outside", 1).then_subnetwork("Site", lambda flow: flow.then_queue("Q", initial=3), 2).then_sink("O")
    with pytest.raises(qs.ModelError, match=r"'Site' holds at most 2.*'Site/Q'"):
        sim.run()


def test_servers_cannot_be_set_during_a_run(sim, network):
    service = network.stock("In", 5).then_service("Server", 1)
    service.then_sink("Out")
    sim.run(until=1)
    with pytest.raises(qs.ModelError, match="'Server': servers cannot change"):
        service.node.servers = 5


def test_a_missing_date_is_no_priority(sim, network):
    dates = [pd.Timestamp("2021-01-03"), pd.NaT]
    network.arrivals("In", times=[0] * 3).then_queue("Q", priority=lambda n: dates[n - 1]).then_service(
        "S", 1
    ).then_sink("Out")
    with pytest.raises(qs.RunError, match=r"'Q'.*priority of 2 is NaT"):
        sim.run()


def test_admits_is_asked_again_when_an_item_has_left(sim, network):
    class OneAtATime(qs.ContainerNode):
        def receive(self, visit):
            self.after(2, self.output.offer, visit)

        def admits(self, item):
            return self.inside < 1

    network.stock("In", 3).then(OneAtATime("Booth")).then_sink("Out")
    assert (sim.run()["Out"].entered, sim.now) == (3, 6)


def test_offering_an_item_in_place_of_its_visit_is_refused(sim, network):
    class Slip(qs.ContainerNode):
        def receive(self, visit):
            self.output.offer(visit.item)

    network.stock("In", 1).then(Slip("Slip")).then_sink("Out")
    with pytest.raises(qs.ModelError, match="'Slip' must send or offer a visit"):
        sim.run()


@pytest.mark.parametrize(("trucks", "boxes", "is_warned"), [(3, 2, True), (2, 3, False)])
def test_stranded_items_are_reported_but_spare_side_items_are_not(sim, network, trucks, boxes, is_warned):
    waiting = network.arrivals("Trucks", times=[1] * trucks).then_queue("Waiting")
    waiting.then_match("Load", network.stock("Boxes", boxes)).then_sink("Out")
    assert any("still wait in 'Waiting'" in warning for warning in sim.run().warnings) == is_warned


@pytest.mark.parametrize("how", [{}, {"shares": [1, 0]}])
def test_a_loop_whose_exit_is_never_taken_asks_for_until(sim, network, how):
    back = network.connection()
    served = qs.join("Join", [network.stock("In", 1), back]).then_queue("Queue").then_service("Server", 1)
    again, out = served.then_fork("Fork", 2, **how)
    again.then_connect(back)
    out.then_sink("Out") if how else out.then_dead_end()
    with pytest.raises(qs.ModelError, match="never end"):
        sim.run()


def test_a_function_with_the_wrong_number_of_arguments_fails_at_once(network):
    with pytest.raises(qs.ModelError, match=r"'Server'.*must take one argument, the item"):
        network.stock("In", 1).then_service("Server", lambda: 2)


def test_an_iterator_that_a_run_has_used_up_is_refused():
    @qs.scenario
    def replay(sim, times):
        sim.add_model(qs.Network()).arrivals("In", times=times).then_sink("Out")

    scenario = replay(iter([1, 2]))
    assert scenario.run()["Out"].entered == 2
    with pytest.raises(qs.ModelError, match="times is an iterator"):
        scenario.run()


def test_copying_a_simulator_says_what_to_do_instead(sim):
    with pytest.raises(qs.ModelError, match="same seed"):
        copy.deepcopy(sim)


def test_items_that_are_given_in_turn_are_not_drawn_ahead(sim, network):
    seen = []
    network.arrivals("In", every=1, limit=3, item=qs.in_turn(["a", "b", "c"])).then_sink("Out").on_enter(seen.append)
    sim.run()
    assert seen == ["a", "b", "c"]
