"""A model's key figures and their targets, in words."""

from collections.abc import Sequence

from quaysim.report.text.spelling import count, number, with_unit
from quaysim.scene.description import Description
from quaysim.stats.estimate import Reason
from quaysim.stats.figures import Figures, is_a_time
from quaysim.stats.key_figures import KeyFigure, KeyValue

OVERLOADED = "overloaded: it depends on the length of the run"


def spelled_key_value(key: KeyValue) -> str:
    """Without its unit."""
    if key.value is None:
        return "unknown"
    return number(key.value) if key.low is not None or is_a_time(key.figure.measure) else count(key.value)


def key_remark(key: KeyValue) -> str:
    """Its interval, or the doubt that stands in its place."""
    if key.reason is Reason.GROWING:
        return OVERLOADED
    if key.reason in (Reason.CORRELATED, Reason.TOO_FEW):
        return "may be far off"
    return "" if key.low is None else f"{number(key.low)} to {number(key.high)}"


def spelled_target(figure: KeyFigure) -> str:
    """Such as "at most 45 min", or "" if it has none."""
    least, most = (None if end is None else f"{end:,.6g}" for end in (figure.at_least, figure.at_most))
    target = f"{least} to {most}" if least and most else f"at least {least}" if least else most and f"at most {most}"
    return with_unit(target, figure.unit) if target else ""


def key_verdict(key: KeyValue) -> str:
    """Whether it meets its target, or "" if it has none."""
    if not (target := spelled_target(key.figure)):
        return ""
    if key.is_met is None:
        return f"cannot tell if {target}"
    # Without an interval, another run may come out on the other side.
    is_sure = key.low is not None or key.reason in (Reason.GROWING, Reason.NOT_RANDOM, Reason.CONSTANT)
    return f"{'meets' if key.is_met else 'misses'} the target of {target}" + " in this run" * (not is_sure)


def key_rows(description: Description, parts: Sequence[Figures]) -> list[tuple[str, str, str, str]]:
    """For each key figure: its name, its value, its unit and all else that is said of it."""
    by_path = {part.path: part for part in parts}
    return [_cells(figure.read(by_path)) for figure in description.key_figures]


def _cells(key: KeyValue) -> tuple[str, str, str, str]:
    remark, verdict = key_remark(key), key_verdict(key)
    unit = "" if key.value is None else key.figure.unit
    return key.figure.name, spelled_key_value(key), unit, " ".join(filter(None, (remark and f"({remark})", verdict)))
