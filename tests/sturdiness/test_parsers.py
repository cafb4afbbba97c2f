"""Any text gives a result or a `QuaysimError`."""

import pytest

import quaysim as qs
from quaysim.cli.loading import read_settings
from quaysim.cli.sweep_arguments import read_grid
from sturdiness.fuzzing import PARSERS, escapes


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_text_gives_a_result_or_a_clear_error(name, tmp_path):
    assert list(escapes(name, 200, tmp_path)) == []


@qs.scenario
def model(sim, a: int = 1, b: int = 1, anything=None):
    pass


@pytest.mark.parametrize("texts", [["a=1..9000000,1..9000000"], ["a=1..9000000", "b=1,2"], ["a=1..1e99"]])
def test_too_many_values_are_refused_before_they_are_listed(texts):
    with pytest.raises(qs.ModelError, match="at most 10,000,000 runs"):
        read_grid(model, texts)


@pytest.mark.parametrize("text", ["1+" * 60_000 + "1", "-" * 120_000 + "1", "[" * 120_000, "1or"], ids=lambda t: t[:3])
def test_a_setting_that_python_cannot_read_stays_text(text):
    assert read_settings(model, [f"anything={text}"]) == {"anything": text}


def test_a_file_whose_name_starts_with_a_tilde_is_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~$calls.csv").write_text("at\n2021-03-01\n")
    assert len(qs.read_log("~$calls.csv", time="at")) == 1


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("{" * 100 + "a -> b[d=1]" + "}" * 100, "Line 1 is nested more than 100 braces deep"),
        ("a -> b" + "[" * 100_000, "Line 1 opens a quote or a bracket that is never closed"),
        ('"a"+' * 1_001 + '"a"', "Line 1 joins texts with"),
    ],
    ids=["braces", "brackets", "joins"],
)
def test_a_dot_file_past_a_limit_is_refused(tmp_path, body, message):
    (tmp_path / "a.dot").write_text("digraph {" + body + "}")
    with pytest.raises(qs.InputError, match=message):
        qs.read_graph(tmp_path / "a.dot")
