import enum
import math
from datetime import date, timedelta
from pathlib import Path
from typing import Literal

import pytest

import quaysim as qs
from quaysim.cli.loading import read_settings


class Shift(enum.Enum):
    DAY = "d"
    NIGHT = "n"


@qs.scenario
def port(
    sim,
    gates: int = 1,
    load: float = 1,
    wet: bool = False,
    name: str = "",
    log: Path | None = None,
    places: "int | None" = 1,
    rule: Literal["fifo", 2] = "fifo",
    shift: Shift = Shift.DAY,
    shares: list[float] = (),
    berth: tuple[str, int] = ("", 0),
    stay: float | str | timedelta = 1,
    gap: timedelta = timedelta(0),
    day: date | None = None,
    sizes: dict[str, int] | None = None,
    handling: qs.Distribution[float] | None = None,
    draw: qs.Distribution[float] = None,
    unknown: "OnlyForTypeCheckers" = 1.5,  # noqa: F821
    rate=45,
    pause="6 min",
    lanes=(1, 2),
    anything=None,
): ...


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("gates=7", 7),
        ("gates=1e3", 1000),
        ("gates=9007199254740993", 2**53 + 1),
        ("gates=inf", math.inf),
        ("load=2", 2.0),
        ("wet=False", False),
        ("wet=yes", True),
        ("name=007=x", "007=x"),
        ("log=a/b.csv", Path("a/b.csv")),
        ("log=None", None),
        ("places=3", 3),
        ("rule=2", 2),
        ("shift=night", Shift.NIGHT),
        ("shift=n", Shift.NIGHT),
        ("shares=1,.5", [1.0, 0.5]),
        ("shares=[1, inf]", [1.0, math.inf]),
        ("shares=", []),
        ("berth=north,3", ("north", 3)),
        ("stay=6min", "6min"),
        ("stay=6", 6.0),
        ("gap=6min", timedelta(minutes=6)),
        ("day=2021-03-01", date(2021, 3, 1)),
        ("sizes={'a': 1}", {"a": 1}),
        ("unknown=2", 2.0),
        ("rate=47.5", 47.5),
        ("rate=50", 50),
        ("pause=1h", "1h"),
        ("lanes=3", (3,)),
        ("anything=2.5", 2.5),
        ("anything=print(1)", "print(1)"),
    ],
)
def test_a_value_takes_the_type_of_its_parameter(setting, value):
    assert repr(read_settings(port, [setting])) == repr({setting.partition("=")[0]: value})


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("gates=2.5", "gates: expected a whole number"),
        ("gates=None", "gates: expected a whole number"),
        ("gates=2*3", "gates: expected a whole number"),
        ("load=nan", "load: expected a number"),
        ("wet=maybe", "wet: expected true or false"),
        ("rule=lifo", "rule: expected fifo or 2"),
        ("shares=1,x", "shares: expected a list .*number"),
        ("berth=north", "berth: expected a list .*text, then a whole number"),
        ("gap=6", "gap: expected a duration"),
        ("draw=3", "draw has a type that --set cannot give"),
        ("gates", "takes name=value"),
    ],
)
def test_a_bad_value_names_the_parameter_and_the_type(setting, message):
    with pytest.raises(qs.ModelError, match=message):
        read_settings(port, [setting])
