import re
from dataclasses import replace

import pytest

import quaysim as qs
from quaysim.report.tables.table import summary
from quaysim.report.text.spelling import number, percent
from quaysim.scene.description import Description


def level(shares):
    """A level that spends so many per cent of the time at each value."""
    return qs.Estimate.of(value for value, share in shares.items() for _ in range(share))


def service(label, busy, times=(1, 1), blocked=0, **more):
    return qs.Figures(
        label,
        "service",
        entered=len(times),
        left=len(times),
        time=qs.Estimate.of(times),
        occupancy=level({0: 100 - busy - blocked, 1: busy + blocked}),
        utilization=level({0: 100 - busy, 1: busy}),
        blocked=qs.Estimate.of([blocked / 100] * len(times)),
        servers=1,
        **more,
    )


def room(label, kind, full):
    return qs.Figures(label, kind, occupancy=level({1: 100 - full, 5: full}), capacity=5)


def table(*parts, warnings=(), fold=True):
    return summary("A run", list(parts), "min", warnings, fold, Description())


def cells(text, label):
    (line,) = (line.strip() for line in text.splitlines() if line.strip().startswith(f"{label}  "))
    return line.removeprefix(label).split()


def marked(text):
    return [re.split(" {2,}", line.strip())[0] for line in text.splitlines() if line.endswith("<<")]


def prose(text):
    return " ".join(text.split())


def test_a_row_has_counts_times_levels_and_utilization():
    text = table(service("Gate", 75, times=range(1, 101)))
    assert cells(text, "Gate") == ["100", "100", "50.5", "95.0", "100", "0.750", "1", "1", "75.0", "<<"]
    assert "Time (min)" in text


def test_a_missing_figure_is_blank_and_a_true_zero_is_not():
    text = table(qs.Figures("Unused", "queue"), qs.Figures("No wait", "queue", time=qs.Estimate.of([0, 0])))
    assert cells(text, "Unused") == ["0", "0"]
    assert cells(text, "No wait") == ["0", "0", "0", "0", "0"]


def test_lost_and_blocked_show_only_where_there_are_some():
    assert not re.search("lost|blocked", table(service("Gate", 75)))
    text = table(qs.Figures("Trucks", "arrivals", entered=9, left=2, lost=7), service("Gate", 40, blocked=25))
    assert cells(text, "Trucks") == ["9", "2", "7"]
    assert cells(text, "Gate")[5] == "0.250"
    assert "at work 40.0% of the time, and blocked for another 25.0%" in prose(text)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (None, ""),
        (0, "0"),
        (1.2345e-7, "1.23e-7"),
        (0.000615, "0.000615"),
        (1.46e8, "146,000,000"),
        (0.012345, "0.0123"),
        (9.996, "10.0"),
        (123456.7, "123,457"),
        (3.456e12, "3.46e12"),
    ],
)
def test_significant_digits(value, text):
    assert number(value) == text


def test_a_tiny_share_does_not_read_as_none_at_all():
    assert (percent(0), percent(1e-6)) == ("0", "<0.1")


def test_groups_are_indented_and_passing_parts_are_left_out():
    parts = [
        qs.Figures("Site", "subnetwork"),
        qs.Figures("Choose", "fork", group="Site"),
        qs.Figures("Gone", "sink"),
        qs.Figures("Block", "subnetwork", group="Site"),
        qs.Figures("Stack", "queue", group="Site/Block"),
    ]
    assert re.findall(r"^( *[A-Z]\w+) +0", table(*parts), re.M) == ["Site", "  Block", "    Stack", "Gone"]
    assert "\n  Choose" in table(*parts, fold=False)


def test_lanes_are_pooled_by_their_items():
    times = [[1] * 90, [10] * 6, [20] * 4, []]
    lanes = [service(f"Crane {i}", 20 + i, each, lane_set="cranes") for i, each in enumerate(times)]
    mean = (90 * 1 + 6 * 10 + 4 * 20) / 100
    expected = ["100", "100", f"{mean:.2f}", "10.0", "20.0", "0.215", "1", "1", "21.5"]
    assert cells(table(*lanes), "Crane 0-3 (4 lanes)") == expected
    assert "busiest:" not in table(*lanes)
    assert cells(table(*lanes, fold=False), "Crane 1")[:3] == ["6", "6", "10.0"]


def test_the_label_of_a_fold_claims_no_lane_that_is_not_in_it():
    assert "Crane 1,3,4 (3 lanes)" in table(*(service(f"Crane {i}", 10, lane_set="x") for i in (1, 3, 4)))


def test_a_fold_does_not_hide_a_busy_lane():
    text = table(*(service(f"Crane {i}", 95 if i == 7 else 20, lane_set="x") for i in range(10)))
    assert cells(text, "- busiest: Crane 7")[-2] == "95.0"
    assert marked(text) == ["- busiest: Crane 7"]


def test_the_busiest_lane_is_named_without_the_groups_that_all_share():
    parts = [qs.Figures("Site", "subnetwork")]
    for i in range(10):
        parts.append(qs.Figures(f"Bay {i}", "subnetwork", "Site", lane_set="bays"))
        parts.append(replace(service("Crane", 95 if i == 7 else 20, lane_set="x"), group=f"Site/Bay {i}"))
    assert marked(table(*parts)) == ["- busiest: Bay 7/Crane"]


def test_lanes_that_are_groups_fold_with_their_contents():
    parts = []
    for i in range(3):
        parts += [qs.Figures(f"Block {i}", lane_set="b"), service("Crane", 10, group=f"Block {i}", lane_set="c")]
    assert re.findall(r"^(.*lanes\)) ", table(*parts), re.M) == ["Block 0-2 (3 lanes)", "  Crane (3 lanes)"]


@pytest.mark.parametrize(
    ("parts", "busiest"),
    [
        ([service("A", 60), service("B", 80)], ["B"]),
        ([service("A", 60, blocked=40), service("B", 80)], ["B"]),
        ([room("Site", "subnetwork", 99), service("Gate", 80)], ["Site"]),
        ([room("Site", "subnetwork", 99), service("Gate", 97)], ["Gate"]),
        ([room("Site", "subnetwork", 30), service("Gate", 80)], ["Gate"]),
        ([room("Road", "queue", 99), room("Site", "subnetwork", 95), service("Gate", 60)], ["Site"]),
        ([room("Buffer", "queue", 80), service("Gate", 30)], ["Buffer"]),
        ([room("Permits", "tokens", 90), service("Gate", 60)], ["Gate"]),
        ([service("A", 10), service("B", 20)], []),
    ],
)
def test_the_busiest_is_marked_and_named(parts, busiest):
    text = table(*parts)
    assert marked(text) == re.findall(r"(?:Busiest|Fullest): '(\w+)'", text) == busiest
    assert ("no service is busy for half of the time" in text) == (not busiest)


def test_warnings_come_last():
    assert table(service("Gate", 75), warnings=["Too short."]).endswith("\nWarning: Too short.")


def test_labels_cannot_restyle_or_shift_anything():
    text = table(*(service(label, 10) for label in ("abcdefghi", "[bold]x", "港口", "a\x1b[2J\nb")), warnings=["\x07"])
    assert "\x1b" not in text
    assert "\x07" not in text
    figures = next(line for line in text.splitlines() if line.startswith("abc"))[11:]
    for start in ("[bold]x    ", "港口       ", r"a\x1b[2J\nb"):
        assert start + figures in text.splitlines()


def test_every_column_and_a_long_label_fit_in_100_columns():
    many = {"entered": 45_000_000, "left": 44_000_000, "lost": 1_000_000}
    parts = [qs.Figures("Trucks", **many), service("Gate " * 12, 60, times=[12345] * 2, blocked=3)]
    text = table(*parts, warnings=["word " * 60])
    assert max(map(len, text.splitlines())) <= 100
    assert cells(text, "Trucks") == ["45,000,000", "1,000,000"]
    assert "Gate " * 12 in text


def test_a_run_without_parts():
    assert table() == "A run\n\nNothing was measured."
