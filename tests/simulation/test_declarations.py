import pytest

import quaysim as qs


def gate_model(sim):
    """A truck every 10 min from 10 on, for 30 min on the road and 6 at the gate, where none waits."""
    (
        sim.add_model(qs.Network())
        .arrivals("Trucks", every=10)
        .then_delay("Road", 30)
        .then_queue("Outside")
        .then_service("Gate", 6)
        .then_sink("Gone")
        .split_by(lambda _: "all")
    )


@qs.scenario(time_unit="min", until=1040, warmup=40)
def gate(sim):
    gate_model(sim)
    sim.name_items("lorry")
    sim.measure("Cost", lambda result: 2 * result["Gone"].left, unit="EUR")
    sim.key_figure("Stay", "Gone", unit="h", at_most="45 min")
    sim.key_figure("Longest stay", "Gone [all]", "time.max", at_most=35)
    sim.key_figure("Gate at work", "Gate", "utilization", at_least=50, at_most=70)
    sim.key_figure("Bill", "Cost")
    sim.note("Assumptions", "No <b>breaks</b>.\n\nNo peaks.")


def test_key_figures_are_read_in_their_units_and_held_against_their_targets():
    found = {name: (key.value, key.figure.unit, key.is_met) for name, key in gate().run().key_figures.items()}
    assert found == {
        "Stay": (pytest.approx(0.6), "h", True),
        "Longest stay": (36, "min", False),
        "Gate at work": (pytest.approx(60), "%", True),
        "Bill": (200, "EUR", None),
    }


@pytest.mark.parametrize(
    ("value", "low", "high", "reason", "is_met"),
    [(8, 7, 9, "", True), (9, 7, 11, "", None), (12, 11, 13, "", False), (8, None, None, qs.Reason.GROWING, None)],
)
def test_a_target_is_met_only_if_the_run_can_tell(value, low, high, reason, is_met):
    assert qs.KeyValue(qs.KeyFigure("Wait", "Q", "time", at_most=10), value, low, high, reason).is_met is is_met


def test_the_table_and_the_report_lead_with_them_also_after_saving(tmp_path):
    gate().run().save(tmp_path / "run.json")
    result = qs.load(tmp_path / "run.json")
    assert result == gate().run()
    assert " ".join(str(result).splitlines()[2].split()) == "Stay: 0.600 h meets the target of at most 0.75 h"
    result.report(tmp_path / "run.html", notes={"Advice": "Keep it."})
    page = (tmp_path / "run.html").read_text(encoding="utf-8")
    wanted = ["Longest stay", "misses the target of at most 35 min", "<p>No &lt;b&gt;breaks&lt;/b&gt;.</p>", "Keep it."]
    assert [page.index(text) for text in wanted] == sorted(page.index(text) for text in wanted)


def test_a_simulator_tells_what_it_declares_before_it_has_run():
    description = gate().start().describe()
    assert (description.key_figures[0].name, description.item_name("Gate")) == ("Stay", ("lorry", "lorries"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "Gon"}, "Nothing is labelled 'Gon'.*'Gone'"),
        ({"label": "Gone", "measure": "time.p96"}, "cannot be 'time.p96'"),
        ({"label": "Gone", "unit": "kg"}, "'min' cannot be turned into 'kg'"),
        ({"label": "Gone", "measure": "left", "at_most": "3 h"}, "a target is a number"),
        ({"label": "Gate", "measure": "utilization", "at_most": 0.65}, "in per cent, so write 65"),
        ({"label": "Gone", "at_least": 5, "at_most": 3}, "Swap them"),
    ],
)
def test_a_slip_shows_before_the_run(options, message):
    sim = qs.Simulator(time_unit="min")
    gate_model(sim)
    sim.key_figure("Stay", **options)
    with pytest.raises(qs.QuaysimError, match=message):
        sim.build()


def test_a_name_goes_with_its_items_until_they_meet_others():
    sim = qs.Simulator()
    network = sim.add_model(qs.Network())
    ships, trains = (network.arrivals(label, every=5).then_delay(f"{label} come", 1) for label in ("Ships", "Trains"))
    qs.join("Both", [ships, trains]).then_sink("Gone")
    sim.name_items("ship", at="Ships")
    sim.name_items("bus", at="Trains")
    names = [sim.describe().item_name(path).many for path in ("Ships come", "Trains come", "Gone")]
    assert names == ["ships", "buses", "items"]


def test_the_scenarios_warm_up_holds_unless_another_is_given():
    assert [gate().run(warmup=given).warmup for given in (None, 0, 100)] == [40, 0, 100]
    study = qs.Experiment(gate, replications=1).run(workers=1)
    assert "warm-up 40" in str(study)
    assert study.summary().filter(label="Gone", measure="left")["mean"].to_list() == [100]


def test_a_run_in_pieces_says_that_it_is_warming_up_and_ends_as_a_whole_one():
    sim = gate().start()
    for until in (25, 40):
        assert "warm-up has not been completed" in sim.run(until).warnings[0]
    sim.run(500)
    assert sim.run() == gate().run()


def test_a_run_that_is_stopped_in_a_given_warm_up_says_so():
    sim = gate().start()
    sim.at(60, sim.stop)
    with pytest.raises(qs.RunError, match="before its warm-up"):
        sim.run(warmup=100)
    assert "warm-up has not been completed" in sim.result().warnings[0]


def test_single_steps_also_leave_the_warm_up_out():
    sim = gate().start()
    while sim.now < 100:
        sim.step()
    assert sim.run() == gate().run()


def test_warnings_call_the_items_by_their_name_and_leave_labels_alone():
    sim = qs.Simulator()
    ships = sim.add_model(qs.Network()).arrivals("Ships", rate=1)
    ships.then_queue("The port's items").then_service("Berth", 2).then_sink("Sailed")
    sim.name_items("ship")
    assert """the number of ships in "The port's items" keeps growing""" in sim.run(2000).warnings[0]
