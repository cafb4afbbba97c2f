import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import quaysim as qs
from experiment.toys import fragile, line, lines, pick, snapshot
from quaysim.experiment import load_study

SAMPLE = Path(__file__).parent / "sample_store"


def test_starting_again_does_what_is_missing_or_failed_and_one_run_as_a_check(tmp_path):
    diary, store = tmp_path / "diary", tmp_path / "store"

    def experiment(faults, replications):
        return qs.Experiment(fragile, {"fault": faults}, replications=replications, fixed={"diary": str(diary)})

    assert len(experiment(["a", "once"], 2).run(workers=1, store=store).failures) == 1
    before = len(lines(diary))
    study = experiment(["b", "once"], 3).run(workers=1, store=store)
    assert sorted(lines(diary)[before:]) == ["b 0", "b 1", "b 2", "once 0", "once 1", "once 2"]
    assert pick(study.runs(), "Y")["value"].to_list() == [0, 1, 2] * 2
    assert pick(load_study(store).summary(), "Y").select("fault", "mean").rows() == [("a", 0.5), ("once", 1), ("b", 1)]
    assert {path.name for path in store.iterdir()} <= {"manifest.json", "runs.parquet", "lock"}


def test_each_run_is_on_disk_when_it_is_reported_and_a_second_sweep_is_refused(tmp_path):
    experiment, on_disk = qs.Experiment(line, replications=3), []

    def look(progress):
        on_disk.append(len(load_study(tmp_path)))
        if progress.done == 1:
            with pytest.raises(qs.InputError, match="Another sweep is using"):
                experiment.run(workers=1, store=tmp_path)

    study = experiment.run(workers=1, store=tmp_path, progress=look)
    assert on_disk == [0, 1, 2, 3]
    assert load_study(tmp_path).runs().equals(study.runs())


def reading(file, factor=1):
    @qs.scenario(until=1)
    def model(sim):
        rows = len(qs.read_log(file, time="at"))
        sim.measure("Y", lambda _: factor * rows)

    return model


def test_another_model_setting_or_input_is_refused_and_the_store_stays_as_it_was(tmp_path):
    (file := tmp_path / "calls.csv").write_text("at\n1\n2\n")
    store = tmp_path / "store"
    qs.Experiment(reading(file), replications=2).run(workers=1, store=store)
    before = snapshot(store)
    with pytest.raises(qs.InputError, match="the model has changed"):
        qs.Experiment(reading(file, 2)).run(workers=1, store=store)
    with pytest.raises(qs.InputError, match="made with seed 0, not 1"):
        qs.Experiment(reading(file), seed=1).run(workers=1, store=store)
    file.write_text("at\n1\n3\n")
    with pytest.raises(qs.InputError, match=r"calls\.csv has changed"):
        qs.Experiment(reading(file)).run(workers=1, store=store)
    assert snapshot(store) == before


def test_an_input_that_changes_during_a_sweep_is_not_mixed_in(tmp_path):
    (file := tmp_path / "calls.csv").write_text("at\n1\n2\n")

    def edit(progress):
        if progress.done == 1:
            file.write_text("at\n1\n")

    with pytest.raises(qs.InputError, match="changed while the experiment ran"):
        qs.Experiment(reading(file)).run(workers=1, store=tmp_path / "store", progress=edit)
    with pytest.warns(qs.StudyWarning, match="9 of 10 runs have not been done"):
        assert pick(load_study(tmp_path / "store").runs(), "Y")["value"].to_list() == [2]


def test_the_sample_of_format_version_1_loads():
    """Its Y is x plus the replication. One run failed, and the journal ends in a line that was cut short."""
    study = load_study(SAMPLE)
    assert [(each.parameters, each.replication, each.error) for each in study.failures] == [
        ({"x": 20}, 1, "ValueError: no crane")
    ]
    with pytest.warns(qs.StudyWarning, match="1 of 6 runs failed"):
        runs = study.runs()
    assert pick(runs, "Y")["value"].to_list() == [10, 11, 12, 20, None, 22]
    assert pl.read_parquet(SAMPLE / "runs.parquet").height == 4


def test_a_later_format_and_damaged_files_are_refused(tmp_path):
    store = shutil.copytree(SAMPLE, tmp_path / "store")
    manifest = json.loads((store / "manifest.json").read_text())
    for name, content, message in [
        ("manifest.json", json.dumps(manifest | {"format_version": 3}), "format version 3"),
        ("manifest.json", "[]", "not the manifest of a study"),
        ("runs.parquet", "half", r"runs\.parquet is damaged"),
        ("journal.jsonl", "{\n", "damaged at line 1"),
    ]:
        (store / name).write_text(content)
        with pytest.raises(qs.InputError, match=message):
            load_study(store)
