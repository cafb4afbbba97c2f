"""Which charts the report of a run has, and what is said of each."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from quaysim.report.charts.own_charts import own_chart
from quaysim.report.charts.part_charts import Quantity, histogram_chart, level_of, series_chart, spread_of
from quaysim.report.pages.page import Panel
from quaysim.report.text.findings import total_time
from quaysim.report.text.lanes import fullest
from quaysim.report.text.nouns import is_unnamed
from quaysim.report.text.rows import PartRow
from quaysim.report.text.spelling import count, mean_of, with_unit
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait

_MOST_CHARTS = 6
_MOST_OF_PARTS = 24


def own_panels(parts: Sequence[Figures], time_unit: str) -> list[Panel]:
    """The charts that parts carry."""
    carried = [(f"{part.path}: {data.title}", data) for part in parts for data in part.charts if data.layers]
    return [Panel(title, data.caption, own_chart(data, time_unit)) for title, data in carried[:_MOST_OF_PARTS]]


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


def level_panels(own: Sequence[Figures], rows: Sequence[PartRow], time_unit: str, warmup: float) -> list[Panel]:
    panels = (
        Panel(part.path + " (the fullest lane)" * bool(part.lane_set), _in_words(level), chart)
        for part in [*own, *_by_fullness(rows)]
        if (level := level_of(part)) and any(level.estimate.series) and (chart := series_chart(part, time_unit, warmup))
    )
    return list(islice(panels, _MOST_CHARTS))


def _by_interest(parts: Sequence[Figures]) -> list[Figures]:
    """Whole stays, then waits, then the rest. The time of a delay is what the model was given, so it comes last."""
    ranks = {
        Trait.SHARED: 6,
        Trait.ENDS: 0,
        Trait.WAITS: 1,
        Trait.MOVES: 2,
        Trait.SUBSET: 3,
        Trait.SERVES: 4,
        Trait.DELAYS: 5,
    }
    return sorted(parts, key=lambda part: (is_unnamed(part.path), _rank(part, ranks, 2), -total_time(part)))


def _by_fullness(rows: Sequence[PartRow]) -> list[Figures]:
    ranks = {Trait.MOVES: 0, Trait.SUBSET: 1, Trait.SERVES: 1, Trait.DELAYS: 2, Trait.STOCKS: 3}
    parts = [fullest(row.stands_for) for row in rows]
    return sorted(parts, key=lambda part: (_rank(part, ranks, 0), -(part.occupancy.mean or 0)))


def _rank(part: Figures, ranks: Mapping[Trait, int], otherwise: int) -> int:
    """That of the first trait in `ranks` that it has."""
    return next((rank for trait, rank in ranks.items() if trait in part.traits), otherwise)


def _in_words(quantity: Quantity) -> str:
    estimate, _, unit, _ = quantity
    return f"{mean_of(estimate, unit)}; at most {with_unit(count(estimate.max), unit.removesuffix('items'))}"
