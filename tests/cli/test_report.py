"""`quaysim report`, and `--report` on `run` and `sweep`."""

import pytest


def test_a_run_and_its_saved_result_give_the_same_report(quaysim, tmp_path):
    assert quaysim("run", "gate.py", "--save", "day.json", "--report", "direct.html").returncode == 0
    assert quaysim("report", "day.json").stdout == "Wrote day.html\n"
    assert (tmp_path / "day.html").read_bytes() == (tmp_path / "direct.html").read_bytes()
    assert 'data-kind="service"' in (tmp_path / "day.html").read_text(encoding="utf-8")
    assert "exists already" in quaysim("report", "day.json").stderr
    assert "are for a study" in quaysim("report", "day.json", "other.html", "--baseline", "service=2").stderr


def test_a_sweep_and_its_store_give_the_same_report(quaysim, tmp_path):
    baseline = "--baseline", "service=3"
    sweep = "sweep", "gate.py", "--vary", "service=2,3", "--replications", "2", "--workers", "1", "--store", "runs"
    assert quaysim(*sweep, *baseline, "--report", "direct.html").returncode == 0
    assert quaysim("report", "runs", *baseline).returncode == 0
    page = (tmp_path / "runs.html").read_text(encoding="utf-8")
    assert page == (tmp_path / "direct.html").read_text(encoding="utf-8")
    assert "Going from service=3 to service=2 lowers the mean time from arrival to <b>Gone</b> by 2.00 min." in page


@pytest.mark.parametrize("command", ["run", "sweep"])
def test_a_report_that_cannot_be_written_fails_before_the_model_is_read(quaysim, command):
    done = quaysim(command, "missing.py", "--report", "nowhere/report.html")
    assert done.returncode == 1
    assert "there is no folder" in done.stderr
