"""Parts are known by the traits that they declare, and say what their items waited for."""

import json
from dataclasses import replace

import pytest

import quaysim as qs
from quaysim.examples.ferry import ferry
from quaysim.examples.terminal import terminal


class Reporter(qs.Model):
    def __init__(self, *parts):
        self.parts = parts

    def report(self):
        return self.parts

    def describe(self):
        return [qs.Part(part.label, part.kind, traits=part.traits) for part in self.parts]


def result_of(*parts):
    sim = qs.Simulator(time_unit="h")
    sim.add_model(Reporter(*parts))
    return sim.run(until=10)


def held(label, kind, hours=4, **more):
    return qs.Figures(label, kind, entered=2, left=2, time=qs.Estimate.of([hours - 1, hours + 1]), **more)


@pytest.mark.parametrize(
    ("declared", "is_a_wait"),
    [({"kind": "anchorage", "traits": qs.Trait.WAITS}, True), ({"kind": "queue"}, True), ({"kind": "kiln"}, False)],
)
def test_a_new_kind_is_worded_by_its_traits_also_after_saving(declared, is_a_wait, tmp_path):
    result = result_of(held("Roads", **declared))
    result.save(tmp_path / "run.json")
    loaded = qs.load(tmp_path / "run.json")
    assert loaded == result
    loaded.report(tmp_path / "run.html")
    assert ("The wait in <b>Roads</b> is 4.00 h" in (tmp_path / "run.html").read_text(encoding="utf-8")) == is_a_wait


def test_traits_of_another_type_are_refused():
    with pytest.raises(qs.ModelError, match=r"qs\.Trait"):
        qs.Figures("Roads", traits="waits")


@pytest.mark.parametrize("scenario", [terminal, ferry])
def test_the_kinds_of_format_1_imply_what_their_parts_declare(scenario, tmp_path):
    result = scenario().run(until="1h")
    result.save(file := tmp_path / "run.json")
    saved = json.loads(file.read_text())
    for part in (*saved["nodes"].values(), *saved["description"]["parts"]):
        del part["traits"]
    file.write_text(json.dumps(saved))
    assert qs.load(file) == result


GATE = held("Gate", "gate", waited_for={"Tugs": 1.0, "Gate": 3.0})
TUGS = held("Tugs", "pool", wait=qs.Estimate.of([0, 2]))


def test_causes_of_waiting_are_told_and_kept(tmp_path):
    result = result_of(GATE, TUGS)
    told = "Of the 4.00 h of waiting at 'Gate', 3.00 h is for the gate and 1.00 h for 'Tugs'."
    assert f"{told}\nThe wait for 'Tugs' is 1.00 h on average." in str(result)
    result.report(tmp_path / "run.html")
    assert "3.00 h is for the gate and 1.00 h for <b>Tugs</b>" in (tmp_path / "run.html").read_text(encoding="utf-8")
    result.save(tmp_path / "run.json")
    assert qs.load(tmp_path / "run.json") == result
    assert result.to_dict()["nodes"]["Gate"]["waited_for"] == {"Tugs": 1, "Gate": 3}
    assert result.causes().rows() == [("Gate", "Tugs", 1), ("Gate", "Gate", 3)]
    columns = result.to_frame().select("main_cause", "main_cause_time", "wait_mean")
    assert columns.rows() == [("Gate", 3, None), (None, None, 1)]


def test_like_lanes_count_as_one_cause():
    cranes = [held(f"Crane {n}", "service", lane_set="cranes") for n in (1, 2, 3)]
    text = str(result_of(held("Road", "queue", 6, waited_for={crane.path: 2 for crane in cranes}), *cranes))
    assert "The 6.00 h of waiting at 'Road' is all for 'Crane 1-3 (3 lanes)'." in text


@qs.scenario(time_unit="h", until=100)
def tows(sim, has_tugs: bool = True):
    """Only in odd replications does anything wait for a tug, and only then is there a storm, for half of the run."""
    is_odd = has_tugs and sim.model(qs.RandomModel).replication % 2
    sim.add_model(Reporter(GATE if is_odd else replace(GATE, waited_for={"Gate": 4.0}), TUGS))
    weather = sim.level("Weather", "calm")
    sim.at(50, lambda: is_odd and weather.set("storm"))


def test_in_a_study_a_cause_or_a_state_that_did_not_occur_counts_as_zero(tmp_path):
    experiment = qs.Experiment(
        tows, vary={"has_tugs": [False, True]}, replications=4, show=[("Gate", "waited_for.Tugs")]
    )
    experiment.run(workers=1, store=tmp_path / "runs")
    study = qs.load(tmp_path / "runs")

    def means(label, measure):
        return study.summary().filter(label=label, measure=measure)["mean"].to_list()

    assert means("Gate", "waited_for.Tugs") == [0, 0.5]
    assert means("Tugs", "wait") == [1, 1]
    assert (means("Weather", "share_calm"), means("Weather", "share_storm")) == ([1, 0.75], [0, 0.25])
    assert not any(warning.category == "missing_figures" for warning in study.warnings)
    study.report(tmp_path / "study.html", show=[("Tugs", "wait")])
    assert "mean wait for Tugs at <b>Gate</b>" in (tmp_path / "study.html").read_text(encoding="utf-8")


def test_a_warm_up_is_taken_off_a_list_that_grows_but_not_off_a_state():
    class Clerk(qs.Model):
        def report(self):
            yield qs.Figures("Desk", time=qs.Estimate.of(stays), value=qs.Estimate.of([7, 9]))

    sim, stays = qs.Simulator(), []
    sim.add_model(Clerk())
    for time, stay in enumerate([100, 2, 2, 2, 5], 1):
        sim.at(time, lambda stay=stay: stays.append(stay))
    desk = sim.run(until=9, warmup=2.5)["Desk"]
    assert (desk.time.mean, desk.time.max, desk.value.mean) == (3, 5, 8)
