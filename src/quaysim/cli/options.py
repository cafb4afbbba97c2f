"""Options that several commands read alike."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from quaysim.kernel.errors import ModelError

# Cyclopts would round 2.5 to a whole number.
WHOLE = Parameter(converter=lambda _, tokens: int(tokens[0].value))
RealTime = Annotated[list[float] | None, Parameter(consume_multiple=(0, 1), metavar="[FACTOR]")]
Settings = Annotated[list[str] | None, Parameter(name="--set", metavar="NAME=VALUE", json_list=False)]
Time = Annotated[str | None, Parameter(metavar="TIME")]
File = Annotated[Path | None, Parameter(metavar="FILE")]
Flag = Annotated[bool, Parameter(show_default=False)]
AsJson = Annotated[bool, Parameter(name="--json", show_default=False)]


def many(metavar: str, **more: Any) -> Parameter:
    """For an option that may be repeated."""
    return Parameter(metavar=metavar, json_list=False, **more)


def real_time_factor(given: list[float] | None) -> float | None:
    """What `--real-time [FACTOR]` asks for."""
    return None if given is None else [1.0, *given][-1]


def name_and_value(option: str, example: str, text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ModelError(f"{option} takes name=value, with an equals sign, as in {option} {example}, not {text!r}.")
    return name.strip(), value


def read_figure_or_name(text: str | None) -> tuple[str, str] | str | None:
    """LABEL:MEASURE, or else the name of a key figure."""
    return read_figure("--of", text) if text and ":" in text else text


def read_figure(option: str, text: str) -> tuple[str, str]:
    label, _, measure = text.rpartition(":")
    if not (label.strip() and measure.strip()):
        raise ModelError(f"{option} takes LABEL:MEASURE, as in Departed:time, not {text!r}.")
    return label.strip(), measure.strip()
