"""Each part's main figure at a glance: as the caption of its box, and as a bar."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from quaysim.report.diagram.folding import Box
from quaysim.report.diagram.svg import Caption
from quaysim.report.kinds import ROOM_KINDS, SHARED_KINDS, WAITING_KINDS, server_noun
from quaysim.report.text.findings import count_of_items, total_time
from quaysim.report.text.lanes import pooled
from quaysim.report.text.rows import Row
from quaysim.report.text.spelling import count, number, percent, with_unit
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures

MOST_BARS = 12


class Bar(NamedTuple):
    """One row of a chart of bars."""

    name: str
    remark: str
    estimate: Estimate
    is_bottleneck: bool = False


def caption(box: Box, figures: Mapping[str, Figures], unit: str, bottleneck: str) -> Caption:
    lanes = [figures[path] for path in box.paths if path in figures]
    if not lanes:
        return Caption(box.kind)
    part = lanes[0] if len(lanes) == 1 else pooled(lanes)
    hides_it = not box.is_frame and any(bottleneck.startswith(f"{path}/") for path in box.paths)
    badge = "bottleneck" * (hides_it or bottleneck in box.paths)
    used, time = part.utilization.mean, part.time.mean
    if part.kind in WAITING_KINDS and time is not None:
        text = f"wait {number(time)} {unit}"
    elif used is not None:
        text = f"{percent(used)}% of {_size_of(part)}" if _size_of(part) else f"{percent(used)}% in use"
    elif part.value.mean is not None:
        text = f"mean {with_unit(number(part.value.mean), part.unit)}"
    elif time is not None and (time or part.kind != "sink"):
        text = f"{number(time)} {unit}" + " from arrival" * (part.kind == "sink")
    else:
        text = count_of_items(part.entered) if part.entered else part.kind
    return Caption(text, used, badge)


def _size_of(part: Figures) -> str:
    if part.servers:
        size, noun = part.servers, server_noun(part.kind)
    elif part.capacity:
        size, noun = part.capacity, "place" if part.kind in ROOM_KINDS else "unit"
    else:
        return ""
    return with_unit(count(size), part.unit or noun + "s" * (size != 1))


def utilization_bars(rows: Sequence[Row], bottleneck: Figures | None) -> list[Bar]:
    bars = []
    for row in rows:
        part = row.figures
        if part.utilization.mean is not None and part.kind != "tokens":
            of = _size_of(part) and _size_of(part) + " each" * (len(row.stands_for) > 1)
            bars.append(Bar(part.path, of, part.utilization, any(lane is bottleneck for lane in row.stands_for)))
    return sorted(bars, key=lambda bar: (not bar.is_bottleneck, -(bar.estimate.mean or 0)))


def time_bars(rows: Sequence[Row]) -> list[Bar]:
    """The steps that take the most time in all, in the model's order. A sink's or a group's time is that of several."""
    groups = {row.stands_for[0].group for row in rows}
    parts = [row.figures for row in rows if row.stands_for[0].path not in groups]
    steps = [part for part in parts if part.kind not in ("sink", "share", *SHARED_KINDS)]
    longest = {part.path for part in sorted(filter(total_time, steps), key=total_time)[-MOST_BARS:]}
    return [
        Bar(part.path, "" if part.kind in part.path.lower() else part.kind, part.time)
        for part in steps
        if part.path in longest
    ]
