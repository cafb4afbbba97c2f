import json
import math
import pickle
from pathlib import Path

import polars as pl
import pytest

import quaysim as qs


@qs.scenario(time_unit="min", until=20)
def port(sim, trucks=2, note=None):
    def north(flow):
        return flow.then_queue("Queue").then_service("Entry gate", 4)

    flow = sim.add_model(qs.Network()).arrivals("Trucks", times=[0] * trucks).then_subnetwork("North", north)
    flow.then_subnetwork("South", lambda inner: inner.then_queue("Queue", capacity=5)).then_sink("Out")


@pytest.fixture(params=["result", "network"])
def parts(request):
    return port().run() if request.param == "result" else port().start().model(qs.Network)


@pytest.mark.parametrize(("label", "path"), [("Entry gate", "North/Entry gate"), ("South/Queue",) * 2, ("North",) * 2])
def test_a_part_is_found_by_its_path_or_its_unique_label(parts, label, path):
    assert parts[label].path == path


@pytest.mark.parametrize(
    ("label", "advice"),
    [
        ("Queue", "'North/Queue', 'South/Queue'"),
        ("entry gates", "Did you mean 'Entry gate'"),
        ("Nort/Queue", "Did you mean 'North/Queue'"),
        ("zzz", "Choose from 'Trucks'"),
        (0, "Choose from 'Trucks'"),
    ],
)
def test_an_unknown_or_ambiguous_label_gets_advice(parts, label, advice):
    with pytest.raises(qs.UnknownNameError, match=advice):
        parts[label]


def test_a_label_that_can_be_looked_up_is_in_it(parts):
    assert [label in parts for label in ("North/Entry gate", "Entry gate", "gate")] == [True, True, False]


def test_to_dict_is_plain_json_with_missing_figures_as_null():
    data = json.loads(json.dumps(port().run(seed=3).to_dict(), allow_nan=False))
    gate = data["nodes"]["North/Entry gate"]
    assert (data["scenario"], data["seed"], data["duration"], data["time_unit"]) == ("port", 3, 20, "min")
    assert (gate["entered"], gate["time"]["mean"], gate["utilization"]["mean"]) == (2, 4, 0.4)
    assert data["nodes"]["Out"]["utilization"]["mean"] is None


@pytest.mark.parametrize(("value", "saved"), [(Path("calls.csv"), "calls.csv"), (math.inf, "inf"), (1.5, 1.5)])
def test_parameters_that_json_cannot_hold_become_text(value, saved):
    assert port(note=value).run().to_dict()["parameters"] == {"trucks": 2, "note": saved}


def test_to_frame_has_a_row_for_each_part():
    frame = port().run().to_frame()
    assert frame["label"].to_list() == [
        "Trucks",
        "North",
        "North/Queue",
        "North/Entry gate",
        "South",
        "South/Queue",
        "Out",
    ]
    assert frame["time_mean"].to_list() == [None, 6, 2, 4, 0, 0, 6]


def test_to_frame_has_the_same_types_when_nothing_has_happened():
    empty = port().run(until=0).to_frame()
    assert empty.schema == port().run().to_frame().schema == qs.Simulator().run().to_frame().schema
    assert (empty.schema["entered"], empty.schema["time_p95"]) == (pl.Int64, pl.Float64)


def test_a_result_is_plain_data_that_later_runs_leave_alone():
    sim = port().start()
    early = sim.run(5)
    sim.run(20)
    assert early["Out"].entered == 1
    assert pickle.loads(pickle.dumps(early)) == port().run(5)


def test_a_result_warns_only_when_many_items_are_still_inside():
    assert not any("still inside" in warning for warning in port(trucks=6).run().warnings)
    (warning,) = (warning for warning in port(trucks=100).run().warnings if "still inside" in warning)
    assert warning.startswith("95 of the 100 items that entered 'North' are still inside")


def test_a_model_of_ones_own_reports_like_a_built_in_one():
    class Tugs(qs.Model):
        def report(self):
            yield qs.Figures("Tugs", entered=2, left=2, time=qs.Estimate.of([1, 3]))

    sim = qs.Simulator()
    sim.add_model(Tugs())
    assert sim.run()["Tugs"].time.mean == 2
