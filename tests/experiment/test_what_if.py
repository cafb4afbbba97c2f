"""What limits a design, on models whose answer is known."""

import json

import pytest

import quaysim as qs
from experiment.toys import erlang_wait, gate, line, mmc
from quaysim.examples.taxis import taxis
from quaysim.report.text.nouns import counted_nouns


@qs.scenario(time_unit="min", until=30)
def yard(
    sim, gates: int = 1, stacks: int = 20, every: float = 20, name: str = "", covered: bool = True, toll: float = 0
):
    """Every `every` minutes four trucks come at once. One gate takes 2, 4, 6 and 8 min, and two take 2, 2, 4 and 4."""
    network = sim.add_model(qs.Network())
    trucks = network.arrivals("Trucks", times=[1] * 4 + [1 + every] * 4).then_queue("Queue")
    trucks.then_service("Gate", 2, servers=gates).then_queue("Yard").then_service("Stack", 0, servers=stacks).then_sink(
        "Gone"
    )
    sim.key_figure("Stay", "Gone")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("what_if") / "store"


@pytest.fixture(scope="module")
def answer(store):
    return qs.what_if(yard, until=60, replications=2, workers=1, store=store)


def test_each_number_is_moved_both_ways_and_ranked(answer):
    changes = answer.changes()
    assert changes.columns == ["parameter", "value", "mean", "low", "high"]
    assert changes.rows() == [
        ("gates", 2, -2, -2, -2),
        *((name, value, 0, 0, 0) for name, value in [("stacks", 22), ("stacks", 18), ("every", 22), ("every", 18)]),
    ]


def test_the_sentence_names_the_bottleneck_and_what_does_nothing(answer):
    assert answer.bottleneck == "gates"
    assert "One more gate cuts 'Stay' by 2.00 min; more stacks and a higher 'every' change nothing." in answer.message


def test_steps_that_cannot_be_taken_are_told(answer):
    assert "Not tried: gates=0. The model refuses it ('Gate': servers must be" in answer.message
    assert "Not tried: toll." in answer.message


def test_a_store_gives_the_answer_again(answer, store, tmp_path):
    loaded = qs.load(store)
    assert (type(loaded), str(loaded)) == (qs.WhatIf, str(answer))
    assert json.loads(json.dumps(loaded.to_dict()))["bottleneck"] == "gates"
    loaded.report(tmp_path / "report.html")
    assert "The bottleneck is <b>gates</b>." in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert [list(trace.x) for trace in loaded.plot().data] == [[-2, 0, 0], [0, 0]]


def test_the_changes_are_those_of_erlangs_formula():
    changes = qs.what_if(mmc(load=0.6), ("Queue", "time"), until=1500, replications=6, workers=1).changes()
    assert changes.height == 4
    for parameter, value, _, low, high in changes.rows():
        moved = {"load": 0.6, "servers": 4, parameter: value}
        expected = erlang_wait(4 * moved["load"], int(moved["servers"])) - erlang_wait(2.4, 4)
        assert low < expected < high


def test_taking_work_away_lifts_no_limit():
    @qs.scenario(until=1000)
    def calls(sim, every: float = 1, service: float = 1.05):
        trucks = sim.add_model(qs.Network()).arrivals("Trucks", every=every)
        trucks.then_queue("Queue").then_service("Gate", service).then_sink("Gone")

    found = qs.what_if(calls, ("Queue", "time"), only=["every"], replications=2, workers=1)
    assert found.bottleneck is None
    assert "Raising 'every' from 1 to 1.1 cuts" in found.message


def test_a_figure_of_the_models_own_needs_a_direction_for_a_bottleneck():
    def ask(**more):
        return qs.what_if(line(x=10), ("Y", "value"), only="x", steps={"x": 2}, replications=2, workers=1, **more)

    unknown = ask()
    assert unknown.changes()["mean"].to_list() == pytest.approx([2, -2])
    assert (unknown.bottleneck, ask(better="higher").bottleneck) == (None, "x")
    assert "say whether a lower or a higher figure is better" in unknown.message


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"only": ["gatez"]}, "Did you mean 'gates'"),
        ({"only": ["name"]}, "cannot be moved by a step"),
        ({"steps": {"gates": 0.5}}, "The step of gates must be a whole number"),
        ({"steps": {"every": -1}}, "above 0"),
        ({"replications": 1}, "at least 2"),
        ({"of": "Stai"}, "Did you mean 'Stay'"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(qs.QuaysimError, match=message):
        qs.what_if(yard, workers=1, **arguments)


def test_without_a_key_figure_the_figure_must_be_named():
    with pytest.raises(qs.ModelError, match="declares no key figure"):
        qs.what_if(gate, workers=1)


def test_only_names_that_read_as_plurals_are_counted():
    names = ["gate_lanes", "ferries", "boxes", "berths", "taxis", "vehicles_per_crane", "capacity", "n_gates", "bus"]
    assert [(counted_nouns(name) or [None])[0] for name in names] == [
        *("gate lane", "ferry", "box", "berth", "taxi", "vehicle per crane"),
        *[None] * 3,
    ]


def test_the_fleet_limits_ten_taxis():
    found = qs.what_if(taxis(taxis=10), only=["taxis"], until="4h", replications=4, workers=1)
    assert found.bottleneck == "taxis"
    assert "One more taxi cuts 'Wait for pickup'" in found.message


def test_a_small_gain_for_a_large_step_is_no_bottleneck():
    @qs.scenario(until=1)
    def quay(sim, vehicles: int = 4):
        sim.measure("Stay", lambda _: 104 - vehicles * 2)

    found = qs.what_if(quay, ("Stay", "value"), better="lower", replications=2, workers=1)
    assert found.bottleneck is None
    assert "One more vehicle cuts 'Stay' by 2.00." in found.message


def test_a_step_that_overloads_does_not_flatten_the_chart():
    runs = {"replications": 2, "until": 3000, "workers": 1}
    answer = qs.what_if(gate(service=0.5), ("Queue", "time"), only=["service"], steps={"service": 0.4}, **runs)
    assert answer.plot().layout.xaxis.range is None
    answer = qs.what_if(gate(service=0.8), ("Queue", "time"), only=["service"], steps={"service": 0.7}, **runs)
    layout, worst = answer.plot().layout, answer.to_dict()["changes"][0]["mean"]
    assert layout.xaxis.range[1] < worst / 10
    assert layout.annotations[0].text.startswith("overloaded")


@qs.scenario(until=1)
def noisy(sim, cranes: int = 5, tugs: int = 5, pilots: int = 5, gates: int = 5):
    sim.measure("Cost", lambda result: 200 - cranes * (8, 10, 13)[result.replication])


def test_a_gain_that_may_be_chance_asks_for_more_replications():
    # One more crane saves 10.3 ± 6.3, or ± 12.9 once the interval is widened for four parameters.
    answer = qs.what_if(noisy(), ("Cost", "value"), better="lower", replications=3, workers=1)
    assert answer.bottleneck is None
    assert "It may be 'cranes': add replications" in " ".join(str(answer).split())


def test_without_a_bottleneck_the_answer_opens_with_the_step_that_helps_most():
    found = qs.what_if(gate(servers=20), ("Gone", "time"), replications=3, workers=1)
    assert found.bottleneck is None
    assert "Lowering 'service' from 0.5 to 0.45 cuts" in found.message.splitlines()[1]


def test_a_step_that_fails_or_tips_some_runs_over_is_not_passed_off_as_nothing():
    @qs.scenario(until=2)
    def channel(sim, depth: float = 10):
        luck = sim.random("luck").random()
        sim.at(1, lambda: 1 / (depth >= 10))
        sim.measure("Wait", lambda _: 1 + (depth > 10) * 1e6 * luck**20)

    found = qs.what_if(channel, ("Wait", "value"), better="lower", replications=4, workers=1)
    assert "That may be large, but the runs differ too much to be sure." in found.message
    assert "The runs failed with lowering 'depth' from 10 to 9." in found.message
    assert "biased" not in str(found)
    assert str(found).count("ZeroDivisionError") == 1
