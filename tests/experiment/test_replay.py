"""A store hands back no runs of a changed model, and resumes an unchanged one."""

import json
import os
import shutil
import sys
import time
from pathlib import Path

import polars as pl
import pytest
from scipy import stats

import quaysim as qs
from experiment.toys import gate, line, lines, pick, snapshot

FORMAT_1 = Path(__file__).parent / "stores_of_format_1"
CHANGED = "the model has changed, or something that it reads"


def measuring(read):
    @qs.scenario(until=1)
    def port(sim, x=0):
        replication = sim.model(qs.RandomModel).replication
        sim.measure("Y", lambda _: read(replication))

    return port


@pytest.fixture
def sweep(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def sweep(model, xs=(1,), replications=3):
        return qs.Experiment(model, {"x": xs}, replications=replications).run(workers=1, store="store")

    return sweep


def test_a_change_that_no_hash_sees_is_refused_also_at_other_points_and_in_a_dry_run(sweep, tmp_path):
    model = measuring(lambda _: pl.read_csv("stays.csv").item())
    Path("stays.csv").write_text("hours\n5\n")
    sweep(model)
    before = snapshot(tmp_path / "store")
    Path("stays.csv").write_text("hours\n19\n")
    for attempt in (
        lambda: sweep(model),
        lambda: sweep(model, xs=[2]),
        lambda: qs.Experiment(model, {"x": [1]}).dry_run("store"),
    ):
        with pytest.raises(qs.InputError, match=f"{CHANGED}. In replication 0 with x=1, .* 'Y' was 5 and is now 19"):
            attempt()
    Path("stays.csv").unlink()
    with pytest.raises(qs.InputError, match=r"now fails .*stays\.csv"):
        sweep(model)
    assert snapshot(tmp_path / "store") == before


def test_a_change_that_only_a_later_replication_meets_is_refused(sweep):
    sweep(measuring(lambda replication: 5 if replication == 2 else 0))
    with pytest.raises(qs.InputError, match=f"{CHANGED}. In replication 2"):
        sweep(measuring(lambda replication: 19 if replication == 2 else 0))


def test_a_new_hash_with_the_same_figures_resumes_and_is_checked_in_full_only_once(sweep):
    def noting(loaded_at):
        def read(replication):
            with open("diary", "a") as diary:
                print(replication, file=diary)
            return replication + 0 * loaded_at

        return measuring(read)

    sweep(noting(1), xs=[1, 2], replications=2)
    for expected in (["0", "0", "1", "1", "2"], ["0"]):
        Path("diary").unlink()
        assert pick(sweep(noting(2)).runs(), "Y")["value"].to_list() == [0, 1, 2]
        assert sorted(lines("diary")) == expected


def test_points_that_cannot_be_done_again_keep_a_changed_model_out(sweep):
    sweep(measuring(lambda _: 1), xs=[abs], replications=1)
    with pytest.raises(qs.InputError, match="the model has changed, and its runs with x=abs"):
        sweep(measuring(lambda _: 2), xs=[round])


def test_a_figure_that_the_model_gains_is_filled_in_for_the_stored_runs(sweep, monkeypatch):
    @qs.scenario(until=1)
    def port(sim, x=0):
        for label in os.environ["LABELS"]:
            sim.measure(label, lambda _: 7)

    for labels in ("Y", "YZ"):
        monkeypatch.setenv("LABELS", labels)
        sweep(port)
    assert pick(qs.load("store").runs(), "Z")["value"].to_list() == [7, 7, 7]


def test_a_model_that_never_repeats_resumes_with_a_warning_unless_it_has_changed(sweep, monkeypatch):
    def timed(factor):
        @qs.scenario(until=1)
        def port(sim, x=0):
            sim.measure("Clock", lambda _: factor * (time.perf_counter() % 10))
            sim.measure("Y", lambda _: int(os.environ["STAY"]))

        return port

    monkeypatch.setenv("STAY", "5")
    first = sweep(timed(1), replications=2).runs()
    study = sweep(timed(1))
    with pytest.warns(qs.StudyWarning, match="do not repeat exactly"):
        assert study.runs().filter(pl.col("replication") < 2).equals(first)
    with pytest.raises(qs.InputError, match=CHANGED):
        sweep(timed(2))
    monkeypatch.setenv("STAY", "19")
    with pytest.raises(qs.InputError, match="'Y' was 5 and is now 19"):
        sweep(timed(1))


def test_drawing_from_a_scipy_distribution_does_not_change_the_hash(sweep):
    stay, hashes = stats.gamma(2), set()
    for _ in range(2):
        sweep(measuring(lambda _: stay.rvs()), replications=1)
        hashes.add(json.loads(Path("store/manifest.json").read_text())["model_hash"])
        stay.rvs()
    assert len(hashes) == 1


@pytest.mark.parametrize(("model", "vary"), [(line, {"x": [1, 2]}), (gate, {"servers": [1, 2]})])
def test_a_store_of_format_1_resumes(model, vary, tmp_path):
    store = shutil.copytree(FORMAT_1 / model.name, tmp_path / "store")
    old, seen = qs.load(store).runs(), []
    experiment = qs.Experiment(model, vary, replications=3)
    runs = experiment.run(workers=1, store=store, progress=seen.append).runs()
    assert seen[0] == (4, 6, 0)
    both = old.join(runs, on=[*vary, "label", "measure", "replication"])
    assert both["value_right"].to_list() == pytest.approx(old["value"].to_list())
    assert runs["value"].to_list() == pytest.approx(experiment.run(workers=1).runs()["value"].to_list())
    before, after = (json.loads((each / "manifest.json").read_text()) for each in (FORMAT_1 / model.name, store))
    # The hash is of bytecode, and these stores were made with Python 3.11.
    assert before["model_hash"] == after["model_hash"] or sys.version_info[:2] != (3, 11)
