import os
import subprocess
import sys

import numpy as np
import pytest

import quaysim as qs


def draws(name="gate", model=None, **settings):
    sim = qs.Simulator(**settings)
    if model:
        sim.add_model(model)
    return sim.random(name).random(3).tolist()


def test_a_name_gives_the_same_generator_each_time():
    sim = qs.Simulator()
    assert sim.random("gate") is sim.random("gate")


def test_the_default_is_pcg64_with_a_fixed_seed_that_the_result_records():
    assert isinstance(qs.Simulator().random("gate").bit_generator, np.random.PCG64)
    assert draws() == draws() == draws(seed=qs.Simulator().run().seed)


def test_streams_differ_by_name_seed_replication_and_generator():
    others = [
        draws("crane"),
        draws(seed=1),
        draws(generator=np.random.Philox),
        draws(model=qs.RandomModel(replication=1)),
    ]
    assert len({value for stream in [draws(), *others] for value in stream}) == 15


def test_a_stream_does_not_depend_on_the_use_of_others():
    sim = qs.Simulator()
    sim.random("crane").random(10)
    assert sim.random("gate").random(3).tolist() == draws()


def test_a_stream_is_the_same_in_a_process_with_another_hash_order():
    code = "import quaysim as qs; print(qs.Simulator().random('gate').random(3).tolist())"
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "7"}, text=True)
    assert printed.strip() == str(draws())


def test_a_random_model_may_be_added_in_place_of_the_settings():
    settings = {"seed": 5, "generator": np.random.SFC64}
    assert draws(model=qs.RandomModel(**settings)) == draws(**settings)
    with pytest.raises(qs.ModelError, match="give no seed or generator"):
        draws(model=qs.RandomModel(seed=5), seed=5)


@pytest.mark.parametrize(("setting", "value"), [("seed", -1), ("seed", 1.5), ("seed", "1"), ("generator", "PCG64")])
def test_a_bad_seed_or_generator_is_refused(setting, value):
    with pytest.raises(qs.ModelError, match=f"{setting} must be"):
        qs.Simulator(**{setting: value})


def visits(servers=1, extra_nodes=False, seed=None):
    """The times of arrival, the items and the service times, each in order of arrival."""
    sim, shared = qs.Simulator(seed=seed), qs.exponential(1)
    network = sim.add_model(qs.Network())
    if extra_nodes:
        network.arrivals("Others", every=shared, limit=50).then_delay("Road", shared).then_sink("Gone")
    flow = network.arrivals("In", every=shared, item=qs.uniform(0, 1), limit=100)
    flow.then_queue("Queue").then_service("Gate", shared, servers).then_sink("Out")
    came, began, ended = {}, {}, {}
    for hook, times in [(flow.node.on_emit, came), (network["Gate"].on_enter, began), (network["Out"].on_enter, ended)]:
        hook(lambda item, times=times: times.update({item: sim.now}))
    sim.run()
    return list(came.values()), list(came), [round(ended[item] - began[item], 6) for item in came]


@pytest.mark.parametrize("change", [{"servers": 3}, {"extra_nodes": True}])
def test_adding_servers_or_nodes_leaves_the_other_streams_as_they_were(change):
    assert visits(**change) == visits()


def test_another_seed_changes_every_stream_of_a_network():
    assert all(one != other for one, other in zip(visits(seed=1), visits(seed=2), strict=True))


def test_nodes_that_share_a_distribution_draw_independently():
    came, _, served = visits()
    assert abs(np.corrcoef(np.diff([0, *came]), served)[0, 1]) < 0.35
