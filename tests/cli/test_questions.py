"""The questions and the workbook from the command line.

In gate.py three trucks come a minute apart, so with a service of s >= 1 minutes their mean stay is 2s - 1.
"""

import json

import pytest
from xlsxwriter import Workbook

QUICK = ("--of", "Gone:time", "--replications", "2", "--workers", "1")


def answer(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_what_if_and_the_report_of_its_store(quaysim, tmp_path):
    found = answer(quaysim("what-if", "gate.py", *QUICK, "--step", "service=1", "--store", "store", "--json"))
    assert [(each["value"], each["mean"]) for each in found["changes"]] == [(3, 2), (1, -2)]
    assert quaysim("report", "store").returncode == 0
    assert "Lowering <b>service</b> from 2 to 1 cuts" in (tmp_path / "store.html").read_text(encoding="utf-8")


def test_limit(quaysim, tmp_path):
    done = quaysim(
        "limit", "gate.py", "service=1..9", "--where", "Gone:time<=6", *QUICK[2:], "--report", "r.html", "--json"
    )
    found = answer(done)
    assert [found[name] for name in ("value", "low", "high")] == pytest.approx([3.5] * 3, abs=0.005)
    assert "The target is met up to" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_validate_runs_a_model_or_takes_a_store(quaysim, write):
    write("seen.csv", "Stay\n" + "300\n360\n420\n" * 30)
    found = answer(quaysim("validate", "gate.py", "seen.csv", *QUICK, "--unit", "s", "--store", "store", "--json"))
    assert (found["verdict"], found["differences"][0]["difference"]) == ("differs", pytest.approx(-3))
    done = quaysim("validate", "store", "seen.csv", *QUICK[:2], "--unit", "s")
    assert "The mean is 3.00 min in the model and 6.00 min as observed" in " ".join(done.stdout.split())


def test_run_and_sweep_take_a_workbook_and_name_a_cell_that_the_model_refuses(quaysim, tmp_path):
    assert quaysim("workbook", "gate.py", "blank.xlsx", "--set", "service=3").returncode == 0
    assert answer(quaysim("run", "gate.py", "--workbook", "blank.xlsx", "--json"))["parameters"]["service"] == 3
    with Workbook(tmp_path / "plans.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Parameter", "Base", "Slow", "Wrong"])
        sheet.write_row(1, 0, ["service", 2, 4, -1])
    plans = ("gate.py", "--workbook", "plans.xlsx")
    study = answer(quaysim("sweep", *plans, "--design", "Base", "--design", "Slow", *QUICK[2:], "--json"))
    stays = [
        (row["design"], row["mean"]) for row in study["summary"] if (row["label"], row["measure"]) == ("Gone", "time")
    ]
    assert stays == [("Base", 3), ("Slow", 7)]
    assert "row 2, column 'Wrong': the model refuses service = -1" in quaysim("sweep", *plans, *QUICK[2:]).stderr
    assert "Choose one with --design" in quaysim("run", *plans).stderr
