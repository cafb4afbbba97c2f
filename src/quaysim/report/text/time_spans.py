"""Lengths of time in the unit that a person would use."""

from itertools import pairwise

from quaysim.kernel.time.units import unit_micros
from quaysim.report.text.spelling import count

_UNIT_NAMES = {"d": "days", "h": "hours", "min": "minutes", "s": "seconds", "ms": "milliseconds"}
_FEWEST_UNITS = 3


def readable_unit(span: float, time_unit: str) -> tuple[str, float]:
    """The largest unit of which `span` holds a few, and how many time units make one of it."""
    sizes = {name: unit_micros(symbol) / unit_micros(time_unit) for symbol, name in _UNIT_NAMES.items()}
    return next(((name, size) for name, size in sizes.items() if span >= _FEWEST_UNITS * size), (time_unit, 1.0))


def spelled_span(span: float, time_unit: str) -> str:
    """Such as "30 days" for 43,200 min."""
    unit, size = readable_unit(span, time_unit)
    return f"{count(round(span / size, 6))} {unit}"


def spelled_duration(span: float, time_unit: str) -> str:
    """In at most two units, such as "2 h 10 min". The rest is cut off, as a clock does."""
    micros = round(span * unit_micros(time_unit))
    for large, small in pairwise(("d", "h", "min", "s")):
        whole, rest = divmod(micros, unit_micros(large))
        if whole:
            parts = rest // unit_micros(small)
            return f"{whole:,} {large}" + f" {parts} {small}" * bool(parts)
    return f"{micros / 1e6:.3g} s"
