import pytest

import quaysim as qs


def test_a_fork_by_a_function_may_have_one_lane():
    sim = qs.Simulator()
    [lane] = sim.add_model(qs.Network()).stock("Jobs", 3).then_fork("Sort", 1, by=lambda _: 0)
    lane.then_service("Work", 10).then_sink("Done")
    assert sim.run().duration == 30


def test_a_closed_node_is_named_behind_a_fork_with_one_lane():
    sim = qs.Simulator()
    [lane] = sim.add_model(qs.Network()).arrivals("Jobs", times=[0, 1]).then_fork("Sort", 1)
    lane.then_service("Work", 10).then_sink("Done")
    with pytest.raises(qs.ClosedChannelError, match="'Work' is closed"):
        sim.run()
