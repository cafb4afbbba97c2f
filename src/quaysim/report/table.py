"""The summary of a run, as plain text."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len

from quaysim.report.bottleneck import find_bottleneck
from quaysim.report.lanes import pooled, standing_out
from quaysim.report.measures import has_only_totals, measure_lines
from quaysim.report.text import count, number, percent, printable
from quaysim.stats.figures import Figures

_WIDTH = 100
_ORDINARY_LABEL = 32
# The columns that give way, in this order, where the labels need their room.
_SPARE_COLUMNS = ("left", "limit")
_GAP, _TOPIC_GAP = "  ", "   "
_MARK = "<<"
_PASSING_KINDS = frozenset({"fork", "join", "map", "match", "split", "pump", "dead end"})


class _Row(NamedTuple):
    label: str
    figures: Figures
    stands_for: Sequence[Figures]


class _Column(NamedTuple):
    topic: str
    name: str
    cells: list[str]


def summary(heading: str, parts: list[Figures], time_unit: str, warnings: Sequence[str], fold: bool) -> str:
    """A table of the parts, then their measures, then the bottleneck, then the warnings.

    With `fold`, like lanes share a row, and parts that only pass items on have none.
    """
    groups = {part.group for part in parts}
    rows = list(_rows([part for part in parts if part.path in groups or not has_only_totals(part)], fold))
    measures = list(measure_lines(parts, _WIDTH))
    bottleneck, verdict = find_bottleneck(parts)
    # A lane with a row of its own comes after the row of its set, and takes the mark.
    marked = next((row for row in reversed(rows) if any(part is bottleneck for part in row.stands_for)), None)
    blocks = [
        _heading_lines(heading),
        [*_grid(rows, _columns(rows, time_unit), marked), *_notes(rows)] if rows else [],
        measures if rows or measures else ["Nothing was measured."],
        _wrapped(f"{_MARK} {verdict}" if marked else verdict),
        *(_wrapped(f"Warning: {warning}") for warning in warnings),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _heading_lines(heading: str) -> list[str]:
    """A long heading breaks between the scenario and the run."""
    scenario, colon, run = heading.rpartition(": ")
    return _wrapped(heading) if len(heading) <= _WIDTH else [*_wrapped(scenario + colon), *_wrapped(run)]


def _rows(parts: Sequence[Figures], fold: bool) -> Iterator[_Row]:
    """The rows in the order of the parts, with each group's contents indented under it."""
    sets: dict[tuple[bool, str], list[Figures]] = defaultdict(list)
    for part in parts:
        if not fold or part.kind not in _PASSING_KINDS or part.inside or part.lost:
            sets[(True, part.lane_set) if fold and part.lane_set else (False, part.path)].append(part)
    leaders = {lane.path: lanes[0].path for lanes in sets.values() for lane in lanes}
    contents: dict[str, list[list[Figures]]] = defaultdict(list)
    for lanes in sets.values():
        contents[leaders.get(lanes[0].group, "")].append(lanes)

    def rows_in(group: str, indent: str) -> Iterator[_Row]:
        for lanes in contents.pop(group, ()):
            first = lanes[0] if group else replace(lanes[0], label=lanes[0].path)
            figures = first if len(lanes) == 1 else pooled(lanes)
            yield _Row(indent + printable(figures.label), figures, lanes)
            if len(lanes) > 1 and (busiest := standing_out(lanes)):
                name = busiest.label if all(lane.group == busiest.group for lane in lanes) else busiest.path
                yield _Row(f"{indent}- busiest: {printable(name)}", busiest, [busiest])
            yield from rows_in(lanes[0].path, indent + "  ")

    return rows_in("", "")


def _columns(rows: Sequence[_Row], time_unit: str) -> list[_Column]:
    """The columns that have something to show, and fit."""
    parts = [row.figures for row in rows]
    time, inside = f"Time ({printable(time_unit)})", "Number inside"
    any_blocked = any(part.blocked.mean for part in parts)
    columns = [
        _Column("Items", "entered", [count(part.entered) for part in parts]),
        _Column("Items", "left", [count(part.left) for part in parts]),
        _Column("Items", "lost", [count(part.lost or None) for part in parts]),
        _Column(time, "mean", [number(part.time.mean) for part in parts]),
        _Column(time, "95%", [number(part.time.quantile(0.95)) for part in parts]),
        _Column(time, "max", [number(part.time.max) for part in parts]),
        _Column(time, "blocked", [number(part.blocked.mean) if any_blocked else "" for part in parts]),
        _Column(inside, "mean", [number(part.occupancy.mean) for part in parts]),
        _Column(inside, "max", [count(part.occupancy.max) for part in parts]),
        _Column(inside, "limit", [count(part.servers or part.capacity) for part in parts]),
        _Column("Util.", "(%)", [percent(part.utilization.mean) for part in parts]),
    ]
    columns = [column for column in columns if any(column.cells)]
    needed = min(max(cell_len(row.label) for row in rows), _ORDINARY_LABEL)
    for spare in _SPARE_COLUMNS:
        if _room_for_labels(_lines(columns)[0]) < needed:
            columns = [column for column in columns if column.name != spare]
    return columns


def _room_for_labels(line: str) -> int:
    return _WIDTH - len(f"{_GAP}{line} {_MARK}")


def _grid(rows: Sequence[_Row], columns: Sequence[_Column], marked: _Row | None) -> Iterator[str]:
    top, names, *lines = _lines(columns)
    room = _room_for_labels(names)
    widths = [cell_len(row.label) for row in rows]
    width = max((width for width in widths if width <= room), default=0)
    margin = " " * width + _GAP
    yield (margin + top).rstrip()
    yield margin + names
    yield "-" * len(margin + names)
    for row, label_width, line in zip(rows, widths, lines, strict=True):
        # A label is never cut short, as its end may be all that tells it from the next.
        start = f"{row.label}\n{margin}" if label_width > width else row.label + margin[label_width:]
        yield f"{start}{line} {_MARK}" if row is marked else (start + line).rstrip()
    yield "-" * len(margin + names)


def _lines(columns: Sequence[_Column]) -> list[str]:
    """Two lines of headings, then the figures of each row."""
    topics = [_topic_lines(topic, list(members)) for topic, members in groupby(columns, lambda column: column.topic)]
    return [_TOPIC_GAP.join(pieces) for pieces in zip(*topics, strict=True)]


def _topic_lines(topic: str, columns: Sequence[_Column]) -> list[str]:
    """The topic, the names of its columns and their cells, in lines of one width."""
    aligned = []
    for column in columns:
        width = max(map(len, [column.name, *column.cells]))
        aligned.append([text.rjust(width) for text in [column.name, *column.cells]])
    lines = [_GAP.join(cells).rjust(len(topic)) for cells in zip(*aligned, strict=True)]
    return [topic.center(len(lines[0])), *lines]


def _notes(rows: Sequence[_Row]) -> Iterator[str]:
    if any(len(row.stands_for) > 1 for row in rows):
        yield "In a row of lanes, the items are totals and the number inside is per lane."
    if sinks := [row.figures for row in rows if row.figures.kind == "sink" and row.figures.time.mean is not None]:
        where = repr(sinks[0].label) if len(sinks) == 1 else "a sink"
        yield from _wrapped(f"The time at {where} is the whole stay, from arrival.")


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(printable(text), _WIDTH, subsequent_indent="   ", break_long_words=False)
