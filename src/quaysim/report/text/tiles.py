"""The few figures at the top of a report."""

from typing import NamedTuple

from quaysim.report.text.key_figures import key_remark, key_verdict, spelled_key_value
from quaysim.report.text.spelling import number
from quaysim.stats.estimate import Reason
from quaysim.stats.figures import is_a_time
from quaysim.stats.key_figures import KeyValue


class Tile(NamedTuple):
    """A key figure at the top of the page."""

    value: str
    unit: str
    name: str
    part: str = ""
    remark: str = ""
    """Its interval, or the doubt that stands in its place."""
    verdict: str = ""
    """Whether it meets its target."""
    is_alarming: bool = False


def declared_tile(key: KeyValue, time_unit: str) -> Tile:
    """A time in a unit of its own is also given in the model's, which the tables use."""
    is_converted = is_a_time(key.figure.measure) and key.figure.scale not in (0, 1)
    return key_tile(key, f"or {number(key.value / key.figure.scale)} {time_unit}" if is_converted and key.value else "")


def key_tile(key: KeyValue, part: str = "") -> Tile:
    is_alarming = key.is_met is False or key.reason is Reason.GROWING
    unit = "" if key.value is None else key.figure.unit
    return Tile(spelled_key_value(key), unit, key.figure.name, part, key_remark(key), key_verdict(key), is_alarming)
