from datetime import date, timedelta
from enum import Enum
from pathlib import Path
from typing import Literal

import pytest

import quaysim as qs
from quaysim.simulation.settings import read_value
from quaysim.viewer.form import Form

HANDLING = qs.exponential(mean=2)


class Shift(Enum):
    DAY = 1
    NIGHT = 2


@qs.scenario(until="2d")
def port(
    sim,
    gates: int = 6,
    share: float = 0.1,
    is_open: bool = True,
    shift: Shift = Shift.DAY,
    rule: Literal["fifo", "lifo"] = "fifo",
    stay: timedelta = timedelta(minutes=90),
    lanes: tuple[int, ...] = (1, 2),
    log: Path | None = None,
    opens: date = date(2021, 3, 1),
    handling=HANDLING,
    anything=None,
):
    pass


@pytest.fixture
def form():
    return Form(port, {}, None, None)


def test_each_value_is_spelled_so_that_it_reads_back(form):
    fields = [field for field in form.fields()["parameters"] if not field["isFixed"]]
    values = {field["name"]: read_value(port, field["name"], field["text"]) for field in fields}
    assert values | {"handling": HANDLING} == port().parameters


def test_fields_with_few_values_offer_them(form):
    choices = {field["name"]: field["choices"] for field in form.fields()["parameters"] if field["choices"]}
    assert choices == {"is_open": ["True", "False"], "shift": ["DAY", "NIGHT"], "rule": ["fifo", "lifo"]}


def test_changes_add_up_and_the_rest_is_kept(form):
    changed = form.filled_in(port, {"gates": "7"}, "0", "2d").filled_in(port, {"shift": "NIGHT"}, "5", "3h")
    assert changed.scenario.parameters == port(gates=7, shift=Shift.NIGHT).parameters
    assert (changed.seed, changed.until) == (5, "3h")


def test_what_looks_like_code_stays_text(form, tmp_path):
    code = f"open({str(tmp_path / 'made')!r}, 'w')"
    assert form.filled_in(port, {"anything": code}, "0", "").scenario.parameters["anything"] == code
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("texts", "seed", "message"),
    [
        ({"gates": "many"}, "0", "gates: expected a whole number"),
        ({"gatez": "1"}, "0", "Did you mean 'gates'"),
        ({"handling": "3"}, "0", "handling has a type"),
        ({"gates": 7}, "0", "must be a text"),
        ({"anything": "1" * 5_000}, "0", "at most 2,000 characters"),
        ({}, "1.5", "seed must be a whole number"),
    ],
)
def test_a_bad_value_is_refused(form, texts, seed, message):
    with pytest.raises(qs.QuaysimError, match=message):
        form.filled_in(port, texts, seed, "")
