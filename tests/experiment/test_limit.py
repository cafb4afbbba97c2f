"""Where a target is just met, against formulas."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

import quaysim as qs
from experiment.toys import draw, erlang_wait, line, mmc
from quaysim.experiment.analysis.evidence import Standing
from quaysim.experiment.questions.limit import Crossing, Trial


@qs.scenario(until=1)
def bowl(sim, x: float = 0, n: int = 0):
    sim.measure("Y", lambda _: (x + n - 50) ** 2)


def test_the_load_at_which_four_servers_wait_a_tenth_of_a_service(tmp_path):
    """The range reaches into overload, and the target is the model's own, of 6 s."""
    exact = brentq(lambda load: erlang_wait(4 * load, 4) - 0.1, 0.1, 0.9)
    assert exact == pytest.approx(0.5185, abs=1e-4)
    limit = qs.find_limit(mmc, "load", (0.2, 1.2), until=1500, replications=5, workers=1, store=tmp_path / "store")
    assert limit.low < exact < limit.high
    assert limit.low < limit.value < limit.high < limit.low + 0.08
    assert "The target is met up to 'load' = 0.5" in str(limit)
    assert str(qs.load(tmp_path / "store")) == str(limit)
    layout = limit.plot().layout
    assert (layout.shapes[0].y0, layout.shapes[-1].x0) == (6, limit.value)
    assert layout.yaxis.range[1] < 60 * 5


def test_the_interval_is_where_the_figures_interval_meets_the_target():
    """Y is x plus the same noise at every x, so the limit has the t interval of that noise, mirrored."""
    from scipy import stats

    draws = [draw(replication) for replication in range(6)]
    low, high = stats.ttest_1samp(draws, 0).confidence_interval()
    progress = []
    limit = qs.find_limit(
        line, "x", (0, 100), ("Y", "value", ">=", 30), replications=6, workers=1, progress=progress.append
    )
    assert limit.value == pytest.approx(30 - (low + high) / 2)
    assert 30 - high - (high - low) / 4 < limit.low <= 30 - high
    assert 30 - low <= limit.high < 30 - low + (high - low) / 4
    assert "The target is met from 'x'" in limit.message
    assert progress[-1] == (len(limit), len(limit), 0)


def test_whole_numbers_give_the_last_that_passes_and_a_second_crossing_is_told():
    limit = qs.find_limit(bowl, "n", (0, 100), ("Y", "value", "<=", 150), replications=2, workers=1)
    assert (limit.value, limit.low, limit.high) == (38, 38, 38)
    assert "The figure is 144 with 38, and 169 with 37." in limit.message
    assert "missed again with 'n' = 75" in limit.message


@pytest.mark.parametrize(("relation", "words"), [("<=", "is met at all 5"), (">", "is met at none of the 5")])
def test_no_crossing_is_said(relation, words, tmp_path):
    limit = qs.find_limit(bowl, "x", (40, 45), ("Y", "value", relation, 150), replications=2, workers=1)
    assert (limit.value, limit.low, limit.high, limit.to_dict()["value"]) == (None,) * 4
    assert f"There is no crossing: the target {words}" in limit.message
    assert "nearest with 'x' = 40, at 100" in limit.message
    limit.report(tmp_path / "report.html")
    assert "There is no crossing" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_overload_misses_a_target_that_a_short_run_would_meet():
    limit = qs.find_limit(mmc(load=0.6), "servers", (1, 4), ("Wait", "<=", 1e6), until=600, replications=3, workers=1)
    assert limit.value == 3
    assert "With 'servers' = 2, most runs were overloaded." in limit.message


def test_failed_runs_are_not_taken_for_the_limit():
    @qs.scenario(until=1)
    def brittle(sim, n: int = 0):
        sim.at(0, lambda: n > 2 and 1 / 0)
        sim.measure("Y", lambda _: n)

    limit = qs.find_limit(brittle, "n", (0, 4), ("Y", "value", "<=", 9), replications=2, workers=1)
    assert (limit.value, limit.high) == (2, None)
    assert "the true limit is not known" in limit.message


def test_an_interrupted_search_claims_no_answer_and_goes_on_from_its_store(tmp_path):
    def search(progress):
        return qs.find_limit(
            bowl, "n", (0, 40), ("Y", "value", "<=", 150), replications=2, workers=1, store=tmp_path, progress=progress
        )

    def stop(progress):
        if progress.done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        search(stop)
    assert "The search has not been finished." in qs.load(tmp_path).message
    progress = []
    assert (search(progress.append).value, progress[0].done) == (38, 3)


@given(st.lists(st.sampled_from(Standing), min_size=1, max_size=9))
def test_the_interval_holds_the_crossing_whatever_the_trials_show(standings):
    trials = [Trial(place, place, standing) for place, standing in enumerate(standings)]
    crossing = Crossing.among(trials)
    assert (crossing is None) == (len({trial.is_met for trial in trials}) == 1)
    if crossing:
        assert trials[crossing.before].is_met == trials[0].is_met != trials[crossing.before + 1].is_met
        assert (crossing.last_sure or 0) <= crossing.before < (crossing.first_sure or len(trials))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("x", (5, 1), ("Y", "value", "<=", 1)), "the smaller first"),
        (("n", (0.5, 3), ("Y", "value", "<=", 1)), "whole numbers"),
        (("z", (0, 1), ("Y", "value", "<=", 1)), "no parameter 'z'"),
        (("x", (0, 1), ("Y", "value", "==", 1)), "relation"),
        (("x", (0, 1)), "has no target"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(qs.QuaysimError, match=message):
        qs.find_limit(bowl, *arguments, workers=1)


def test_a_limit_is_not_rounded_to_a_value_that_misses():
    limit = qs.find_limit(
        line(noise=0), "x", (0, 1000), where=("Y", "value", "<=", 499.9999), replications=2, workers=1
    )
    assert "met up to 'x' = 499.9999" in limit.message


@pytest.mark.parametrize(
    ("where", "message"),
    [(("Gate", "utilization", "<=", 65), "For 65%, write 0.65"), (("At work", "<=", 0.65), "so write 65")],
)
def test_a_target_for_a_share_on_the_wrong_scale_is_refused(where, message):
    @qs.scenario(until=10)
    def gate(sim, service: float = 0.5):
        sim.add_model(qs.Network()).arrivals("Trucks", every=1).then_service("Gate", service).then_sink("Gone")
        sim.key_figure("At work", "Gate", "utilization")

    with pytest.raises(qs.ModelError, match=message):
        qs.find_limit(gate, "service", (0.1, 0.9), where=where, workers=1)
