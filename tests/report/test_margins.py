from dataclasses import replace
from datetime import datetime
from xml.etree import ElementTree

import pytest

import quaysim as qs
from quaysim.examples.terminal import terminal
from quaysim.stats.estimate import Reason

STAYS = replace(qs.Estimate.of([5, 15]), low=9.5, high=11.25)


def result(*parts, **more):
    return qs.Result({part.path: part for part in parts}, 100, "min", datetime(2021, 3, 1), 7, **more)


def queue(label, reason="", kind="queue", **more):
    return qs.Figures(label, kind, time=replace(STAYS, low=None, high=None, reason=reason) if reason else STAYS, **more)


def cells(text, label):
    (line,) = (line for line in text.splitlines() if line.startswith(f"{label}  "))
    return line.removeprefix(label).split()


def test_the_longer_side_of_the_interval_stands_beside_the_mean():
    text = result(queue("Wait", utilization=qs.Estimate(0.5, low=0.47, high=0.52))).table()
    assert cells(text, "Wait") == ["0", "0", "10.0", "1.2", "15.0", "15.0", "50.0", "3.0"]
    assert "+/- The 95% confidence interval" in text
    assert "No interval" not in text


@pytest.mark.parametrize(
    ("reason", "mark", "meaning"),
    [
        (Reason.GROWING, "!", "Overloaded"),
        (Reason.CORRELATED, "?", "too short"),
        (Reason.TOO_FEW, "?", "too little"),
        (Reason.CONSTANT, "=", "vary"),
    ],
)
def test_a_missing_interval_is_marked_and_explained(reason, mark, meaning):
    text = result(queue("Fine"), queue("Wait", reason)).table()
    assert cells(text, "Wait")[3] == mark
    assert [meaning in line for line in text.splitlines() if line.startswith(mark)] == [True]


def test_an_overloaded_node_is_marked_even_if_nothing_has_left():
    assert "!" in cells(result(qs.Figures("Wait", occupancy=qs.Estimate(50, reason=Reason.GROWING))).table(), "Wait")


@pytest.mark.parametrize(("reason", "mark"), [("", "."), (Reason.GROWING, "!")])
def test_lanes_get_no_interval_but_keep_an_overload(reason, mark):
    lanes = [queue(f"Lane {i}", reason if i == 1 else "", lane_set="x") for i in range(3)]
    assert cells(result(queue("Fine"), *lanes).table(), "Lane 0-2 (3 lanes)")[2:4] == ["10.0", mark]


def test_shares_stand_under_their_node_and_are_not_marked():
    busy = qs.Estimate(0.99)
    parts = [
        qs.Figures("Site", "subnetwork"),
        qs.Figures("Site [a]", "share", utilization=busy, servers=1),
        qs.Figures("Choose", "fork", group="Site"),
        qs.Figures("Choose [a]", "share", group="Site"),
    ]
    for i in range(3):
        parts += [queue(f"Lane {i}", lane_set="x"), queue(f"Lane {i} [a]", kind="share", entered=2)]
    text = result(*parts).table()
    labels = ["Site", "  Site [a]", "  Choose", "    Choose [a]", "Lane 0-2 (3 lanes)", "  Lane 0-2 [a] (3 lanes)"]
    assert [line[: len(labels[-1])].rstrip() for line in text.splitlines()[5:11]] == labels
    assert cells(text, labels[-1])[0] == "6"
    assert "Busiest" not in text


def test_own_figures_have_a_section_with_units():
    cost = qs.Figures("Cost", "measure", value=qs.Estimate(12_345_678), unit="EUR")
    text = result(queue("Wait"), cost, qs.Figures("Late", "tally", value=STAYS, unit="h")).table()
    section = text.partition("Your own figures")[2]
    assert cells(section, "Cost (EUR)") == ["12,345,678"]
    assert cells(section, "Late (h)") == ["10.0", "1.2", "5.00", "15.0", "15.0"]
    assert text.count("Cost") == 1


def test_an_own_figure_that_is_unknown_is_blank():
    assert "\nCost\n" in result(qs.Figures("Cost", "measure")).table()


def test_the_heading_has_the_warm_up_and_the_replication():
    assert (
        result(warmup=20, replication=3).table().startswith("100 min after a warm-up of 20 min, seed 7, replication 3")
    )


def test_the_terminal_fits_in_100_columns_with_both_intervals():
    text = terminal().run("2d", warmup="2h").table()
    assert max(map(len, text.splitlines())) <= 100
    assert next(line for line in text.splitlines() if "entered" in line).count("+/-") == 2


def test_a_notebook_gets_tables_in_which_users_text_is_text():
    odd = "<script>&"
    parts = (
        queue(odd, measures={odd: qs.Measure(1, odd)}),
        qs.Figures("Fuel", "counter", value=qs.Estimate(4), unit=odd),
    )
    page = ElementTree.fromstring(result(*parts, name=odd, warnings=(odd,))._repr_html_())
    assert page.find(".//script") is None
    assert [[cell.text for cell in row] for row in page.iterfind("table/tbody/tr")] == [
        [odd, "0", "0", "10.0", "1.2", "15.0", "15.0"],
        [f"Fuel ({odd})", "4"],
    ]
    assert f"Warning: {odd}" in "".join(page.itertext())
