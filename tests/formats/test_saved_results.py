import errno
import json
import math
import os
import pickle
import tempfile
from dataclasses import fields
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from quaysim.examples.terminal import terminal

SAMPLE = Path(__file__).with_name("result-v1.json")

texts = st.text(st.characters(), max_size=5)
numbers = st.floats(allow_nan=False)
optional = st.none() | numbers
counts = st.integers(0, 2**70)


@st.composite
def estimates(draw):
    size = draw(st.integers(0, 2))
    columns = [draw(st.tuples(*[each] * size)) for each in (numbers, numbers, numbers, counts)]
    return qs.Estimate(*(draw(optional) for _ in range(6)), draw(texts), *columns)


def any_value(field):
    """By type, so that a field that the format lacks is found."""
    measures = st.dictionaries(texts, st.builds(qs.Measure, optional, texts, st.booleans()), max_size=2)
    known = {str: texts, int: counts, qs.Estimate: estimates(), float | None: optional, int | None: st.none() | counts}
    named = {"measures": measures, "table": st.dictionaries(texts, st.tuples(texts | counts), max_size=2)}
    named |= {"traits": st.from_type(qs.Trait), "waited_for": st.dictionaries(texts, st.floats(0, 1e9), max_size=2)}
    layers = st.tuples(st.builds(qs.ChartLayer, st.just("boxes"), texts, st.just((0, 1.5)), st.just((2, 3))))
    named |= {"charts": st.tuples(st.builds(qs.ChartData, texts, layers, texts, texts, texts, texts))}
    return named[field.name] if field.name in named else known[field.type]


@st.composite
def descriptions(draw):
    part = draw(st.builds(qs.Part, texts, texts, texts, texts))
    path = st.just(part.path)
    link = st.builds(qs.Link, path, path, st.sampled_from(["push", "pull", "uses"]), st.booleans(), counts)
    return qs.Description((part,), (draw(link),))


figures = st.builds(qs.Figures, **{field.name: any_value(field) for field in fields(qs.Figures)})
results = st.builds(
    qs.Result,
    nodes=st.dictionaries(texts, figures, max_size=2),
    duration=numbers,
    time_unit=texts,
    start=st.datetimes(),
    seed=counts,
    replication=counts,
    warmup=numbers,
    name=texts,
    parameters=st.dictionaries(texts, st.none() | counts | texts | st.lists(counts, max_size=2), max_size=2),
    warnings=st.tuples(texts),
    description=descriptions(),
)


@settings(max_examples=40)
@given(results)
def test_every_field_comes_back(result):
    with tempfile.TemporaryDirectory() as folder:
        result.save(Path(folder, "run.json"))
        assert vars(qs.load(Path(folder, "run.json"))) == vars(result)


def test_a_real_run_comes_back_equal_and_prints_alike(tmp_path):
    result = terminal(places=math.inf).run("1d", warmup="1h")
    result.save(str(tmp_path / "run.json"))
    loaded = qs.load(str(tmp_path / "run.json"))
    assert (loaded, repr(loaded)) == (result, repr(result))
    assert loaded != terminal(places=math.inf).run("1d", warmup="1h", seed=1)


def test_numbers_that_json_lacks_are_saved_as_strict_json(tmp_path):
    odd = qs.Figures("Odd", entered=np.int64(3), time=qs.Estimate(math.nan, np.float32(0.5), -math.inf))
    qs.Result({"Odd": odd}, 1, "s", datetime(2021, 3, 1), 0).save(tmp_path / "run.json")
    json.loads((tmp_path / "run.json").read_text(), parse_constant=pytest.fail)
    loaded = qs.load(tmp_path / "run.json")["Odd"]
    assert (loaded.entered, loaded.time.std, loaded.time.min) == (3, 0.5, -math.inf)
    assert math.isnan(loaded.time.mean)


def test_the_sample_of_version_1_opens():
    """Three trucks come at 1, 2 and 3 minutes, and take 2 minutes each at a gate that costs 10 a minute."""
    result = qs.load(SAMPLE)
    assert (result.name, result.parameters, result.duration, result.time_unit) == ("gate", {"service": 2}, 7, "min")
    assert (result["Queue"].time.mean, result["Queue"].time.max) == ((0 + 1 + 2) / 3, 2)
    assert result["Gate"].utilization.mean == pytest.approx(6 / 7)
    assert (result["Cost"].value.mean, result["Cost"].unit) == (60, "EUR")


def test_load_opens_a_store(tmp_path):
    study = qs.Experiment(terminal, vary={"per_hour": [5]}, replications=2, until="2d").run(workers=1, store=tmp_path)
    assert qs.load(tmp_path).runs().equals(study.runs())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda saved: saved.replace(b'"format_version":1', b'"format_version":3'), "version 3.*Upgrade"),
        (lambda saved: saved.replace(b'"format_version":1', b'"format_version":"x"'), "damaged"),
        (lambda saved: saved[:-100], "damaged.*cut short"),
        (lambda saved: saved.replace(b'"entered":3', b'"entered":"3"'), "damaged.*'Trucks': 'entered'"),
        (lambda saved: saved.replace(b'"seed"', b'"sead"'), "damaged.*'seed' is missing"),
        (lambda saved: saved.replace(b'"weights":[]', b'"weights":[1]'), "damaged.*differ in length"),
        (lambda saved: b"", "not a saved result"),
        (lambda saved: b'{"nodes": {}}', "not a saved result"),
        (lambda saved: b"[" * 100_000, "not a saved result"),
        (lambda saved: pickle.dumps([1]), "not a saved result"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, spoil, message):
    (tmp_path / "run.json").write_bytes(spoil(SAMPLE.read_bytes()))
    with pytest.raises(qs.InputError, match=f"run.json .*{message}"):
        qs.load(tmp_path / "run.json")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(qs.InputError, match=r"none\.json cannot be read"):
        qs.load(tmp_path / "none.json")


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "run.json").write_text("earlier")
    return tmp_path / "run.json"


def test_a_file_is_replaced_only_when_asked(earlier):
    with pytest.raises(qs.InputError, match="exists already"):
        qs.load(SAMPLE).save(earlier)
    assert earlier.read_text() == "earlier"
    qs.load(SAMPLE).save(earlier, overwrite=True)
    assert qs.load(earlier) == qs.load(SAMPLE)


@pytest.mark.parametrize(
    ("mishap", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), qs.InputError)]
)
def test_a_mishap_leaves_the_earlier_file_and_nothing_else(earlier, monkeypatch, mishap, raised):
    def fail(_):
        raise mishap

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        qs.load(SAMPLE).save(earlier, overwrite=True)
    assert [file.read_text() for file in earlier.parent.iterdir()] == ["earlier"]


@pytest.mark.parametrize(("name", "message"), [("", "is a folder"), ("none/run.json", "no folder")])
def test_a_wrong_place_is_refused(tmp_path, name, message):
    with pytest.raises(qs.InputError, match=message):
        qs.load(SAMPLE).save(tmp_path / name, overwrite=True)
