"""The few figures at the top of a report."""

from typing import NamedTuple

from quaysim.report.text.key_figures import key_remark, key_verdict, spelled_key_value
from quaysim.stats.estimate import Reason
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


def key_tile(key: KeyValue, part: str = "") -> Tile:
    is_alarming = key.is_met is False or key.reason is Reason.GROWING
    unit = "" if key.value is None else key.figure.unit
    return Tile(spelled_key_value(key), unit, key.figure.name, part, key_remark(key), key_verdict(key), is_alarming)
