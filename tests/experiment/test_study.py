import csv
import math
import zipfile

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import quaysim as qs
from experiment.toys import draw, gate, line, pick
from quaysim.experiment import load_study
from quaysim.experiment.analysis.samples import samples_of
from quaysim.experiment.outcomes import Outcome, Run

DRAWS = np.array([draw(k) for k in range(8)])
HOSTILE = ["=1+1", "{=SUM(1)}", "<b>bold</b>", "007", "https://example.org"]


@pytest.fixture(scope="module")
def study():
    return qs.Experiment(line, {"x": [0, 10, 20], "noise": [1, 2]}, replications=8).run(workers=1)


@pytest.fixture(scope="module")
def hostile():
    @qs.scenario(until=1)
    def named(sim, mean):
        sim.measure("@<i>", lambda _: len(mean))
        sim.measure("Unknown", lambda _: None)

    return qs.Experiment(named, {"mean": HOSTILE}, replications=2).run(workers=1)


def t_interval(values):
    return (np.mean(values), *stats.t.interval(0.95, len(values) - 1, np.mean(values), stats.sem(values)))


def test_the_summary_has_students_t_interval(study):
    summary = pick(study.summary(), "Y")
    assert summary.columns == ["x", "noise", "label", "measure", "mean", "low", "high"]
    assert summary.height == 6
    for x, noise, _, _, *interval in summary.rows():
        assert interval == pytest.approx(t_interval(x + noise * DRAWS))


def test_comparisons_are_paired(study):
    rows = pick(study.compare(baseline={"x": 0, "noise": 1}), "Y")
    assert rows.height == 5
    assert rows.filter(x=10, noise=1).row(0)[-3:] == pytest.approx((10, 10, 10))
    assert rows.filter(x=10, noise=2).row(0)[-3:] == pytest.approx(t_interval(10 + DRAWS))


def test_a_partial_baseline_compares_at_equal_values_of_the_rest(study):
    rows = pick(study.compare(baseline={"x": 10}), "Y")
    assert rows["low"].to_list() == pytest.approx([-10, -10, 10, 10])
    with pytest.raises(qs.ModelError, match="No point has x=11"):
        study.compare(baseline={"x": 11})


figures = st.none() | st.integers(-1000, 1000).map(lambda number: number / 8)


@given(st.lists(st.tuples(figures, figures), min_size=1, max_size=12), st.integers(1, 3))
def test_a_paired_interval_uses_each_replication_that_both_points_have_once(pairs, repeats):
    outcomes = {
        Run(point, replication, repeat): Outcome((("Y", "value"),), [math.nan if value is None else value])
        for replication, pair in enumerate(pairs)
        for point, value in enumerate(pair)
        for repeat in range(repeats)
    }
    first, second = samples_of(outcomes, 2)
    differences = [b - a for a, b in pairs if a is not None and b is not None]
    if len(set(differences)) > 1:
        expected = t_interval(differences)
    else:
        mean = differences[0] if differences else math.nan
        expected = (mean,) * 3 if len(differences) > 1 else (mean, math.nan, math.nan)
    assert second.minus(first).interval(("Y", "value")) == pytest.approx(expected, nan_ok=True, abs=1e-9)


def test_the_best_point_under_a_constraint(study):
    best = study.best(minimize="x", subject_to=[("Y", "value", ">=", 5)])
    # Both points with x=10 pass, and the draws cannot tell which of them does so by more.
    noise = 2 if DRAWS.mean() > 0 else 1
    assert (best.point, best.is_clear, best.rivals) == (
        {"x": 10, "noise": noise},
        False,
        ({"x": 10, "noise": 3 - noise},),
    )
    assert "cannot tell which has more to spare" in str(best)
    none = study.best(minimize="x", subject_to=[("Y", "value", ">", 100)])
    assert (none.point, none.is_clear, none.nearest) == (None, True, {"x": 20, "noise": noise})
    assert f"No point meets the target. The nearest is x=20, noise={noise}" in str(none)


def test_best_says_when_the_runs_cannot_tell(study):
    _, low, high = t_interval(DRAWS)
    assert low < 0 < high
    best = study.best(maximize=("Y", "value"))
    assert [point["x"] for point in (best.point, *best.rivals)] == [20, 20]
    assert "cannot tell it apart" in str(best)


def test_best_is_clear_only_if_the_whole_interval_meets_the_constraint():
    study = qs.Experiment(line, {"x": [0, 10, 20]}, replications=8).run(workers=1)
    mean, low, high = t_interval(10 + DRAWS)

    def answer(limit):
        best = study.best("x", [("Y", "value", ">=", limit)])
        return best["x"], best.is_clear, [rival["x"] for rival in best.rivals]

    assert answer(low - 0.01) == (10, True, [])
    assert answer((low + mean) / 2) == (10, False, [])
    assert answer((mean + high) / 2) == (20, False, [10])
    assert study.best(("Y", "value")).is_clear


def test_overload_is_said_wherever_the_figures_are_given():
    study = qs.Experiment(gate, {"service": [0.3, 2]}, replications=2, until=3000).run(workers=1)
    assert "2 of 4 runs, at service=2" in study.warnings[0]
    assert all("Overload" in text for text in (str(study), study._repr_html_(), study.to_dict()["warnings"][0]))
    assert "overloaded" in str(study.best(maximize="service"))
    with pytest.warns(qs.StudyWarning, match="Overload"):
        study.summary()
    assert len(str(study).splitlines()) < 25
    assert max(map(len, str(study).splitlines())) <= 100


@pytest.mark.filterwarnings("ignore::quaysim.StudyWarning")
def test_no_table_gives_an_interval_for_the_waits_of_an_overloaded_point(tmp_path):
    study = qs.Experiment(gate, {"service": [0.3, 0.4, 2]}, replications=2, until=3000).run(workers=1)
    study.export(tmp_path / "summary.csv")
    tables = study.summary(), pl.read_csv(tmp_path / "summary.csv"), study.compare({"service": 0.3})
    for table in (*tables, pl.DataFrame(study.to_dict()["summary"])):
        waits = pick(table, "Queue", "time").filter(pl.col("service") > 0.3)
        assert [waits[name].is_null().to_list() for name in ("mean", "low")] == [[False, False], [False, True]]
        assert table.filter(measure="utilization")["high"].null_count() == 0
    assert pick(study.compare({"service": 2}), "Queue", "time")["high"].to_list() == [None, None]


def test_what_cannot_be_known_is_null(hostile):
    assert pick(hostile.summary(), "Unknown").select("mean", "low", "high").rows() == [(None, None, None)] * 5
    assert hostile.runs().filter(label="Unknown")["value"].unique().to_list() == [None]


def test_html_escapes_the_users_text(hostile):
    page = hostile._repr_html_()
    assert "&lt;b&gt;bold" in page
    assert "@&lt;i&gt;" in page
    assert "<b>" not in page


def test_exports_keep_text_as_text(hostile, tmp_path):
    for suffix in ("csv", "parquet", "xlsx"):
        hostile.export(tmp_path / f"out.{suffix}")
    assert pl.read_parquet(tmp_path / "out.parquet").equals(hostile.summary())
    sheet = pick(pl.read_excel(tmp_path / "out.xlsx"), "@<i>")
    assert sheet.select("parameter_mean", "mean").rows() == [(text, len(text)) for text in HOSTILE]
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        cells = book.read("xl/worksheets/sheet1.xml")
    assert b"<f" not in cells
    assert b"hyperlink" not in cells
    assert list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))[1][:2] == ["'=1+1", "'@<i>"]


def test_a_workbook_says_what_its_figures_are_of(tmp_path):
    @qs.scenario(until="2d", time_unit="min")
    def desk(sim, servers=1, time=3, gap=2):
        flow = sim.add_model(qs.Network()).arrivals("In", every=gap).then_queue("Line")
        flow.then_service("Desk", time, servers).then_sink("Out")

    study = qs.Experiment(desk, {"servers": [1, 3]}, fixed={"time": 4}, replications=2, seed=77).run(workers=1)
    with pytest.warns(qs.StudyWarning):
        study.export(tmp_path / "out.xlsx")
    sheets = pl.read_excel(tmp_path / "out.xlsx", sheet_id=0)
    assert list(sheets) == ["summary", "warnings", "parameters", "study", "units"]
    assert "overload" in sheets["warnings"]["category"]
    kinds = [("servers", 1, "varied"), ("servers", 3, "varied"), ("time", 4, "fixed"), ("gap", 2, "default")]
    assert sheets["parameters"].rows() == kinds
    assert {("seed", "77"), ("replications", "2"), ("until", "2d")} <= set(sheets["study"].rows())
    assert {("Line", "time.p95", "min"), ("Out", "left", "items")} <= set(sheets["units"].rows())


def test_nothing_is_overwritten_unasked(study, hostile, tmp_path):
    (file := tmp_path / "runs.csv").write_text("mine")
    with pytest.raises(qs.InputError, match="exists already"):
        study.export(file, "runs")
    with pytest.raises(qs.InputError, match="holds other files"):
        study.save(tmp_path, overwrite=True)
    assert file.read_text() == "mine"
    study.export(file, "runs", overwrite=True)
    assert pl.read_csv(file).equals(study.runs())

    study.save(tmp_path / "saved")
    with pytest.raises(qs.InputError, match="holds a study already"):
        hostile.save(tmp_path / "saved")
    assert load_study(tmp_path / "saved").runs().equals(study.runs())
    hostile.save(tmp_path / "saved", overwrite=True)
    assert str(load_study(tmp_path / "saved")) == str(hostile)


def test_a_quantile_claims_no_more_than_its_histogram_knows():
    @qs.scenario(until=2000)
    def narrow(sim, longer: float):
        flow = sim.add_model(qs.Network()).arrivals("In", every=1).then_delay("Fixed", 0.133)
        flow.then_delay("Stay", qs.uniform(23.2, 23.3 + longer)).then_sink("Out")

    study = qs.Experiment(narrow, {"longer": [0, 0.001]}, replications=3).run(workers=1)

    def ends(frame, label):
        return frame.filter(label=label, measure="time.p95").select("low", "high").row(0)

    low, high = ends(study.summary(), "Stay")
    assert 23.0 < low < 23.295 < high < 23.6
    low, high = ends(study.compare({"longer": 0}), "Stay")
    assert low < 0.00095 < high
    assert ends(study.summary(), "Fixed") == (0.133, 0.133)


@pytest.mark.parametrize("replications", [1, 2])
def test_a_study_that_has_intervals_does_not_ask_for_replications(replications):
    @qs.scenario(until=30)
    def brief(sim):
        sim.add_model(qs.Network()).arrivals("In", every=5).then_delay("Stay", qs.uniform(1, 2)).then_sink("Out")

    study = qs.Experiment(brief, replications=replications).run(workers=1)
    assert any("too short for intervals" in text for text in study.warnings) == (replications == 1)


def test_the_table_leads_with_own_figures_and_with_sinks_whose_counts_differ():
    @qs.scenario(until=100)
    def depot(sim, room):
        missed = sim.counter("Missed")
        line = sim.add_model(qs.Network()).arrivals("In", every=1).then_batch("Cage", room).then_queue("Q", patience=0)
        line.leavers().then_sink("Late").on_enter(lambda _: missed.add())
        line.then_service("Van", 10).then_sink("Gone")

    table = str(qs.Experiment(depot, {"room": [2, 8]}, replications=2).run(workers=1))
    assert table.splitlines()[2].split()[0] == "Missed"
    assert "left" in table
