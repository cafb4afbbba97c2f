"""Each part's main figure at a glance: as the caption of its box, and as a bar."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from quaysim.report.diagram.folding import DiagramBox
from quaysim.report.diagram.svg import Caption
from quaysim.report.text.busiest import Busiest
from quaysim.report.text.findings import summed_time
from quaysim.report.text.lanes import pooled
from quaysim.report.text.nouns import server_noun
from quaysim.report.text.rows import PartRow
from quaysim.report.text.spelling import count, number, percent, with_unit
from quaysim.report.text.wording import Wording
from quaysim.stats.estimate import Estimate, Reason
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait

MOST_BARS = 12
_MOST_SORTS = 3


class Bar(NamedTuple):
    """One row of a chart of bars."""

    name: str
    remark: str
    estimate: Estimate
    badge: str = ""
    """A word that singles it out."""

    @property
    def reach(self) -> float:
        return self.estimate.high or self.estimate.mean or 0


def caption(box: DiagramBox, figures: Mapping[str, Figures], wording: Wording, busiest: Busiest) -> Caption:
    lanes = [figures[path] for path in box.paths if path in figures]
    if not lanes:
        return Caption(box.kind)
    part, unit = wording.as_shown(lanes[0] if len(lanes) == 1 else pooled(lanes))
    hidden = () if box.is_frame else tuple(f"{path}/" for path in box.paths)
    badge = busiest.badge * any(path in box.paths or path.startswith(hidden) for path in busiest.paths)
    used, time = part.utilization.mean, part.time.mean
    if Trait.WAITS in part.traits and time is not None:
        text = f"wait {number(time)} {unit}"
    elif used is not None:
        text = f"{percent(used)}% of {_size_of(part)}" if _size_of(part) else f"{percent(used)}% in use"
    elif Trait.SHARED in part.traits and part.wait.mean is not None:
        text = f"wait {number(part.wait.mean)} {wording.time_unit}"
    elif part.value.mean is not None:
        text = f"mean {with_unit(number(part.value.mean), part.unit)}"
    elif time is not None and (time or Trait.ENDS not in part.traits):
        text = f"{number(time)} {unit}" + " from arrival" * (Trait.ENDS in part.traits)
    else:
        text = wording.items(part).counted(part.entered) if part.entered else part.kind
    return Caption(text, used, badge)


def _size_of(part: Figures) -> str:
    if part.servers:
        size, noun = part.servers, server_noun(part.traits)
    elif part.capacity:
        size, noun = part.capacity, "place" if Trait.STORES in part.traits else "unit"
    else:
        return ""
    return with_unit(count(size), part.unit or noun + "s" * (size != 1))


def utilization_bars(rows: Sequence[PartRow], busiest: Busiest) -> list[Bar]:
    bars = []
    for row in rows:
        part = row.figures
        if part.utilization.mean is not None and Trait.STOCKS | Trait.SHARED not in part.traits:
            of = _size_of(part) and _size_of(part) + " each" * (len(row.stands_for) > 1)
            is_marked = any(map(busiest.marks, row.stands_for))
            bars.append(Bar(part.path, of, part.utilization, busiest.badge * is_marked))
    return sorted(bars, key=lambda bar: (not bar.badge, -(bar.estimate.mean or 0)))


def time_bars(rows: Sequence[PartRow], wording: Wording) -> dict[str, list[Bar]]:
    """For each sort of item that has several steps, those that take the most time in all, in the model's order."""
    # A group's time is that of its steps, unless they handle other items, as a ship's crane work does boxes.
    groups = {(row.stands_for[0].group, wording.items(row.figures)) for row in rows}
    sorts: dict[str, list[Figures]] = defaultdict(list)
    for row in rows:
        part, items = row.figures, wording.items(row.figures)
        is_step = not part.traits & (Trait.ENDS | Trait.SUBSET | Trait.SHARED)
        if is_step and summed_time(part) and (row.stands_for[0].path, items) not in groups:
            sorts[items.many].append(part)
    shown = [(items, steps) for items, steps in sorts.items() if len(steps) > 1][:_MOST_SORTS]
    most = MOST_BARS if len(shown) == 1 else MOST_BARS // 2
    return {items: _longest(steps, most) for items, steps in shown}


def _longest(steps: Sequence[Figures], most: int) -> list[Bar]:
    kept = {part.path for part in sorted(steps, key=summed_time)[-most:]}
    return [Bar(part.path, _time_remark(part), part.time) for part in steps if part.path in kept]


def _time_remark(part: Figures) -> str:
    if Reason.GROWING in (part.time.reason, part.occupancy.reason):
        return "overloaded"
    return "" if part.kind in part.path.lower() else part.kind
