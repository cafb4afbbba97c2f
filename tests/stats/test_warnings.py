"""Warnings and reasons are data, also after they were saved."""

import copy
import json
import pickle

import polars as pl
import pytest

import quaysim as qs
from quaysim.examples.mm1 import mm1
from quaysim.stats.diagnosis.reasons import doubts_about_intervals


def details(warnings):
    return [warning.to_dict() for warning in warnings]


@pytest.fixture(scope="module")
def overloaded():
    return mm1(load=1.5).run(until=2000)


def test_a_warning_is_its_text_and_says_what_it_is_about(overloaded):
    warning = overloaded.warnings[0]
    assert (warning.category, warning.parts) == (qs.WarningCategory.OVERLOAD, ("Queue",))
    assert warning == f"{warning.finding} {warning.remedy}"
    assert json.loads(json.dumps(overloaded.to_dict()))["warning_details"][0]["category"] == "overload"
    for again in (pickle.loads(pickle.dumps(warning)), copy.deepcopy(warning)):
        assert (again, vars(again)) == (warning, vars(warning))


def test_a_saved_result_is_understood_whatever_its_wording(overloaded, tmp_path):
    overloaded.save(file := tmp_path / "run.json")
    file.write_text(file.read_text().replace("Overload", "Too much").replace("keeps growing", "rises"))
    loaded = qs.load(file)
    assert loaded.warnings[0].startswith("Too much")
    assert loaded.warnings[0].category is qs.WarningCategory.OVERLOAD
    assert loaded["Queue"].occupancy.reason is qs.Reason.GROWING


class Worrier(qs.Model):
    def cautions(self):
        return ["Overload: only in name.", qs.ResultWarning("The shed is bursting.", "Build another.", "overload")]


@qs.scenario(until=1)
def worried(sim, size: int = 1):
    sim.counter("Size").add(size)
    if size == 1:
        sim.add_model(Worrier())


def test_a_study_goes_by_the_categories_of_a_users_own_warnings(tmp_path):
    study = qs.Experiment(worried, vary={"size": [1, 2]}, replications=2).run(workers=1, store=tmp_path / "runs")
    assert [(each.category, each.finding) for each in study.warnings] == [
        ("overload", "The shed is bursting."),
        ("other", "Overload: only in name."),
    ]
    assert study.warnings[0] == "The shed is bursting. Build another. (In 2 of 4 runs, at size=1.)"
    assert details(qs.load(tmp_path / "runs").warnings) == details(study.warnings)


def test_a_store_of_format_1_still_knows_its_overloaded_runs(tmp_path):
    qs.Experiment(worried, vary={"size": [2]}, replications=2).run(workers=1, store=tmp_path)
    text = "Overload: the number of items in 'A. Run for' keeps growing. Add capacity, or lower the load."
    runs = pl.read_parquet((tmp_path / "runs.parquet").read_bytes()).drop("warning_details")
    runs.with_columns(warnings=pl.lit([text])).write_parquet(tmp_path / "runs.parquet")
    manifest = json.loads((tmp_path / "manifest.json").read_text()) | {"format_version": 1}
    del manifest["note_details"]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    study = qs.load(tmp_path)
    [warning] = study.warnings
    assert (warning.category, warning.remedy) == ("overload", "Add capacity, or lower the load.")
    assert warning == f"{text} (In 2 of 2 runs.)"
    assert not study.best(minimize="size").is_clear


@pytest.mark.parametrize(("first", "is_blamed"), [(0, False), (500, True)])
def test_a_high_stretch_after_the_warm_up_is_blamed_only_on_a_high_start(first, is_blamed):
    series = (first, *[150] * 19, *[100, 101] * 50)
    level = qs.Estimate(108, series=series, series_times=tuple(range(1, 121)))
    found = doubts_about_intervals([qs.Figures("Dwell", "delay", occupancy=level)], [], 1, True, True)
    assert any("too high" in warning for warning in found) is is_blamed
