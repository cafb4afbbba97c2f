"""Which charts the report of a run has, and what is said of each."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from quaysim.report.charts.own_charts import own_chart
from quaysim.report.charts.part_charts import Measured, histogram_chart, level_of, series_chart, spread_of
from quaysim.report.charts.pattern_charts import causes_chart, week_chart
from quaysim.report.pages.page import Panel
from quaysim.report.text.findings import summed_time
from quaysim.report.text.key_figures import OVERLOADED
from quaysim.report.text.lanes import fullest
from quaysim.report.text.nouns import is_unnamed
from quaysim.report.text.rows import PartRow
from quaysim.report.text.spelling import count, mean_of, with_unit
from quaysim.report.text.wording import Wording
from quaysim.stats.estimate import Reason
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait

_MOST_CHARTS = 6
_MOST_LINES = 2
_MOST_OF_PARTS = 24


def own_panels(parts: Sequence[Figures], time_unit: str) -> list[Panel]:
    """The charts that parts carry."""
    carried = [(f"{part.path}: {data.title}", data) for part in parts for data in part.charts if data.layers]
    return [Panel(title, data.caption, own_chart(data, time_unit)) for title, data in carried[:_MOST_OF_PARTS]]


def spread_panels(own: Sequence[Figures], parts: Sequence[Figures], wording: Wording) -> list[Panel]:
    def panels() -> Iterator[Panel]:
        # An item's time in a transport, with its fleet and at the sink may be one and the same.
        drawn = set()
        for given in [*own, *_by_interest(parts, wording)]:
            (part, unit), items = wording.as_shown(given), wording.items(given).many
            spread = spread_of(part, unit, items)
            if spread is None or len(spread.estimate.values) < 2:
                continue
            shape = spread.unit, spread.estimate.values, spread.estimate.weights
            if shape not in drawn and (chart := histogram_chart(part, unit, items)):
                drawn.add(shape)
                yield Panel(part.path, _in_words(spread), chart)

    return list(islice(panels(), _MOST_CHARTS))


def level_panels(own: Sequence[Figures], rows: Sequence[PartRow], wording: Wording, warmup: float) -> list[Panel]:
    panels = (
        Panel(part.path + " (the fullest lane)" * bool(part.lane_set), _in_words(level), chart)
        for part, _ in map(wording.as_shown, [*own, *_by_fullness(rows)])
        if (level := level_of(part, items := wording.items(part).many)) and any(level.estimate.series)
        if (chart := series_chart(part, wording.time_unit, warmup, items))
    )
    return list(islice(panels, _MOST_CHARTS))


def waiting_panels(parts: Sequence[Figures], every_part: Sequence[Figures], wording: Wording) -> list[Panel]:
    """For the longest lines: their causes if there are several, and their week if schedules repeat."""
    lines = wording.ranked(filter(wording.is_a_wait, parts), summed_time)
    panels = []
    for part in lines[:_MOST_LINES]:
        items = wording.items(part)
        if len(part.waited_for) > 1 and (chart := causes_chart(part, every_part, wording.time_unit, items.one)):
            panels.append(Panel(part.path, f"what the {items.many} waited for", chart))
        if chart := week_chart(part, items.many):
            panels.append(Panel(part.path, "the mean number waiting in each hour of the week", chart))
    return panels


def _by_interest(parts: Sequence[Figures], wording: Wording) -> list[Figures]:
    """Key figures, whole stays, waits, and the rest. The time of a delay is given by the model, so it comes last."""
    ranks = {
        Trait.SHARED: 6,
        Trait.ENDS: 0,
        Trait.WAITS: 1,
        Trait.MOVES: 2,
        Trait.SUBSET: 3,
        Trait.SERVES: 4,
        Trait.DELAYS: 5,
    }

    def order(part: Figures) -> tuple[bool, bool, int, float]:
        is_incidental = is_unnamed(part.path) or (Trait.ENDS in part.traits and bool(part.group))
        return not wording.is_key(part), is_incidental, _rank(part, ranks, 2), -summed_time(part)

    return sorted(parts, key=order)


def _by_fullness(rows: Sequence[PartRow]) -> list[Figures]:
    ranks = {Trait.MOVES: 0, Trait.SUBSET: 1, Trait.SERVES: 1, Trait.DELAYS: 2, Trait.STOCKS: 3}
    parts = [fullest(row.stands_for) for row in rows]
    return sorted(parts, key=lambda part: (_rank(part, ranks, 0), -(part.occupancy.mean or 0)))


def _rank(part: Figures, ranks: Mapping[Trait, int], otherwise: int) -> int:
    """That of the first trait in `ranks` that it has."""
    return next((rank for trait, rank in ranks.items() if trait in part.traits), otherwise)


def _in_words(quantity: Measured) -> str:
    estimate, _, unit, _ = quantity
    overload = f"; {OVERLOADED}" * (estimate.reason is Reason.GROWING)
    return f"{mean_of(estimate, unit)}; at most {with_unit(count(estimate.max), unit.removesuffix('items'))}{overload}"
