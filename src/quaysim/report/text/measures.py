"""The figures that only some kinds of part have, as the tables, the report and the viewer spell them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from quaysim.report.text.lanes import lane_sets, pooled
from quaysim.report.text.spelling import count, printable, with_unit
from quaysim.stats.figures import ESTIMATES, Figures, Measure, is_a_share

# These get "mean" before their names, or they would be read as totals like the measures beside them.
_MEANS = frozenset({"wait_for_vehicle", "wait_for_pickup", "wait_after_window"})
_MANY_METRES = 100_000


def has_only_totals(part: Figures) -> bool:
    """Whether it has measures but no times or levels, so that its row in the table would be mostly blank."""
    return bool(part.measures) and all(getattr(part, name).mean is None for name in ESTIMATES)


def readable_measures(part: Figures) -> dict[str, Measure]:
    """The measures that are known, under their names in words."""
    known = {
        printable("mean " * (name in _MEANS) + name.replace("_", " ")): (
            measure._replace(value=100 * measure.value, unit="%") if is_a_share(name) and not measure.unit else measure
        )
        for name, measure in part.measures.items()
        if measure.value is not None
    }
    metres = {name: measure.value or 0 for name, measure in known.items() if measure.unit == "m"}
    if max(metres.values(), default=0) >= _MANY_METRES:
        known |= {name: known[name]._replace(value=value / 1000, unit="km") for name, value in metres.items()}
    return known


def spelled_measure(measure: Measure) -> str:
    return printable(with_unit(count(measure.value), measure.unit))


def in_a_line(measures: Mapping[str, str]) -> str:
    return "; ".join(f"{name} {amount}" for name, amount in measures.items())


def listed_measures(parts: Sequence[Figures], fold: bool = True) -> list[tuple[str, dict[str, str]]]:
    """The path and the measures of each part that has some to tell. With `fold`, like lanes are added up."""
    wholes = map(_in_all, lane_sets([part for part in parts if part.measures], fold))
    return [(printable(part.path), listed) for part in wholes if (listed := _listed(part))]


def _listed(part: Figures) -> dict[str, str]:
    known = readable_measures(part)
    if has_only_totals(part):
        counts = {name: Measure(getattr(part, name)) for name in ("entered", "left", "lost") if getattr(part, name)}
        known = counts | known
    elif not any(measure.value for measure in known.values()):
        return {}
    return {name: spelled_measure(measure) for name, measure in known.items()}


def _in_all(lanes: Sequence[Figures]) -> Figures:
    if len(lanes) == 1:
        return lanes[0]
    whole = pooled(lanes)
    return replace(whole, label=f"{whole.label}, in all")
