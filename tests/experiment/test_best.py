"""The best design and the reasons for it, and what a study may claim of its points."""

import shutil

import numpy as np
import pytest

import quaysim as qs
from experiment.toys import draw, gate, line, mmc, pick

TARGET = ("Stay", "value", "<=", 70)


@qs.scenario(until=1)
def plans(sim, gates: int = 6, places: int = 30):
    stay = {5: 200, 6: 90, 7: 60}[gates] - 5 * (places - 25) + sim.random("noise").standard_normal()
    sim.measure("Stay", lambda _: stay, unit="min")
    sim.key_figure("Turn time", "Stay", at_most=62)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("best") / "store"


@pytest.fixture(scope="module")
def study(store):
    grid = {"gates": [5, 6, 7], "places": [25, 30]}
    return qs.Experiment(plans, grid, replications=4, minimize="gates", subject_to=[TARGET]).run(workers=1, store=store)


def stay(mean):
    return f"{mean + np.mean([draw(replication) for replication in range(4)]):.{0 if mean > 99 else 1}f} min"


def test_the_answer_has_the_question_the_figure_and_why_cheaper_designs_fail(study):
    lines = str(study.best()).splitlines()
    assert lines[0] == "Which design has the fewest gates, provided that 'Turn time' is at most 70 min?"
    assert lines[1] == "Best: gates=6, places=30."
    assert lines[2].startswith(f"There, 'Turn time' is {stay(65)} (")
    failing = [("gates=6, places=25", 90), ("gates=5, places=30", 175), ("gates=5, places=25", 200)]
    assert [line.partition(" (")[0] for line in lines[3:]] == [
        f"{name} fails: the figure is {stay(mean)}" for name, mean in failing
    ]
    assert str(study).startswith(lines[0])


def test_a_tie_goes_to_the_design_with_more_to_spare(study):
    best = study.best("gates", [("Stay", "value", "<=", 120)])
    assert (best.point, best.is_clear) == ({"gates": 6, "places": 30}, True)
    assert f"It has less to spare: the figure is {stay(90)}" in str(best)
    assert "cannot tell" not in str(best)


def test_the_models_own_target_is_the_default(study):
    assert study.best("gates").point == {"gates": 7, "places": 30}


def test_the_nearest_is_named_if_none_passes(study):
    best = study.best("gates", [("Stay", "value", "<", 10)])
    assert (best.point, best.nearest) == (None, {"gates": 7, "places": 30})


def test_a_function_can_weigh_parameters_and_figures(study):
    def cost(row):
        return 40 * row["gates"] + row["Stay", "value"]

    best = study.best(cost)
    assert (best.point, best.is_clear) == ({"gates": 6, "places": 30}, True)
    assert f"the cost is {stay(305).removesuffix(' min')} (" in str(best)
    assert study.best(lambda row: row["gates"] + row["places"], [TARGET]).point == {"gates": 7, "places": 25}
    with pytest.raises(qs.UnknownNameError, match="Did you mean 'gates'"):
        study.best(lambda row: row["gate"])
    with pytest.raises(qs.ModelError, match="must return a number"):
        study.best(lambda row: "cheap")


def test_the_report_of_a_store_opens_with_the_answer_and_marks_it(study, store, tmp_path):
    qs.load(store).report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.index("Best: gates=6, places=30.") < page.index('id="findings"')
    assert "target 70 min" in page
    assert page.count('class="chosen"') == 1


def test_a_damaged_question_is_refused(study, store, tmp_path):
    manifest = shutil.copytree(store, tmp_path / "copy") / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"<="', '"~"'))
    with pytest.raises(qs.InputError, match="not the manifest"):
        qs.load(tmp_path / "copy")


def test_an_overloaded_point_has_no_interval_fails_and_does_not_stretch_the_axis():
    study = qs.Experiment(mmc(load=0.7), {"servers": [2, 4, 5]}, replications=2, until=600).run(workers=1)
    overloaded, sound = (next(row for row in str(study).splitlines() if row.split()[:1] == [n]) for n in "24")
    assert (overloaded.split()[2], "!" in sound) == ("!", False)
    best = study.best("servers", [("Queue", "time", "<=", 1e6)])
    assert best["servers"] == 4
    assert "servers=2 fails: it is overloaded" in str(best)
    # Erlang's formula gives a wait of 21 s with 4 servers. With 2 it is over an hour.
    assert study.plot("Queue").layout.yaxis.range[1] < 200


@pytest.mark.filterwarnings("ignore::quaysim.StudyWarning")
def test_an_interval_stays_within_what_the_figure_can_be():
    study = qs.Experiment(gate(service=0.9), replications=2, until=30).run(workers=1)
    summary = study.summary()
    assert pick(summary, "Queue", "time")["low"].item() == 0
    assert pick(summary, "Gate", "utilization")["high"].item() == 1
    assert "(0 to " in str(study)


def test_an_interrupted_store_is_headed_with_the_runs_that_are_done(tmp_path):
    def stop(progress):
        if progress.done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        qs.Experiment(line, {"x": [0, 1]}, replications=5).run(workers=1, store=tmp_path / "store", progress=stop)
    assert "1 to 2 replications (3 of 10 runs are done)" in str(qs.load(tmp_path / "store"))


def test_tables_print_no_noise_of_arithmetic():
    study = qs.Experiment(line(noise=0), {"x": [0.1 + 0.2, 0.3, 5.537068395875394]}, replications=2).run(workers=1)
    table = study.table(baseline={"x": 0.3})
    assert "5.53707 " in table
    assert "e-1" not in table


def test_a_sample_that_is_no_grid_is_drawn_whole():
    sample = [{"x": x, "noise": noise} for x, noise in np.random.default_rng(1).random((233, 2)).tolist()]
    (trace,) = qs.Experiment(line, sample, replications=1).run(workers=1).plot("Y").data
    assert (trace.mode, list(trace.x)) == ("markers", sorted(point["x"] for point in sample))


def test_a_report_names_files_without_their_folders(tmp_path):
    @qs.scenario(until=1)
    def reads(sim, log: str = "", tides: str = "/home/anna/secret/tides.csv"):
        sim.measure("Y", lambda _: len(log))
        sim.at(0, lambda: "b" in log and 1 / 0)

    logs = ["/home/anna/secret/calls.csv", "/home/anna/secret/old/calls.csv", "/home/anna/secret/b.csv"]
    study = qs.Experiment(reads, {"log": logs}, replications=2, maximize=("Y", "value")).run(workers=1)
    study.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Best: log=calls.csv #2." in page
    assert "anna/secret" not in page
