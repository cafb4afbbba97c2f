"""Which charts the report of a run has, and what is said of each."""

from collections.abc import Iterator, Sequence
from itertools import islice

from quaysim.report.charts.part_charts import Quantity, histogram_chart, level_of, series_chart, spread_of
from quaysim.report.kinds import SHARED_KINDS, WAITING_KINDS, is_unnamed
from quaysim.report.pages.page import Panel
from quaysim.report.text.findings import mean_of, total_time
from quaysim.report.text.lanes import fullest
from quaysim.report.text.rows import Row
from quaysim.report.text.spelling import count, with_unit
from quaysim.stats.figures import Figures

_MOST_CHARTS = 6


def spread_panels(own: Sequence[Figures], parts: Sequence[Figures], time_unit: str) -> list[Panel]:
    def panels() -> Iterator[Panel]:
        # An item's time in a transport, with its fleet and at the sink may be one and the same.
        drawn = set()
        for part in [*own, *_by_interest(parts)]:
            spread = spread_of(part, time_unit)
            if spread is None or len(spread.estimate.values) < 2:
                continue
            shape = spread.unit, spread.estimate.values, spread.estimate.weights
            if shape not in drawn and (chart := histogram_chart(part, time_unit)):
                drawn.add(shape)
                yield Panel(part.path, _in_words(spread), chart)

    return list(islice(panels(), _MOST_CHARTS))


def level_panels(own: Sequence[Figures], rows: Sequence[Row], time_unit: str, warmup: float) -> list[Panel]:
    panels = (
        Panel(part.path + " (the fullest lane)" * bool(part.lane_set), _in_words(level), chart)
        for part in [*own, *_by_fullness(rows)]
        if (level := level_of(part)) and any(level.estimate.series) and (chart := series_chart(part, time_unit, warmup))
    )
    return list(islice(panels, _MOST_CHARTS))


def _by_interest(parts: Sequence[Figures]) -> list[Figures]:
    """Whole stays, then waits, then the rest. The time of a delay is what the model was given, so it comes last."""
    ranks = {"sink": 0, **dict.fromkeys(WAITING_KINDS, 1), "share": 3, "service": 4, "delay": 5}
    ranks |= dict.fromkeys(SHARED_KINDS, 6)
    return sorted(parts, key=lambda part: (is_unnamed(part.path), ranks.get(part.kind, 2), -total_time(part)))


def _by_fullness(rows: Sequence[Row]) -> list[Figures]:
    ranks = {"share": 1, "service": 1, "delay": 2, "tokens": 3}
    parts = [fullest(row.stands_for) for row in rows]
    return sorted(parts, key=lambda part: (ranks.get(part.kind, 0), -(part.occupancy.mean or 0)))


def _in_words(quantity: Quantity) -> str:
    estimate, _, unit, _ = quantity
    return f"{mean_of(estimate, unit)}; at most {with_unit(count(estimate.max), unit.removesuffix('items'))}"
