"""Which parts get a row in the summary, and in what order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from quaysim.report.kinds import PASSING_KINDS
from quaysim.report.lanes import pooled, standing_out
from quaysim.report.text import printable
from quaysim.stats.figures import Figures


class Row(NamedTuple):
    label: str
    depth: int
    figures: Figures
    stands_for: Sequence[Figures]


def part_rows(parts: Sequence[Figures], fold: bool) -> list[Row]:
    """The rows in the order of the parts, with each node's shares and each group's contents one deeper under it."""
    shares = _shares_by_node(parts)
    sets: dict[tuple[bool, str], list[Figures]] = defaultdict(list)
    for part in parts:
        if part.path in shares and (
            not fold or part.kind not in PASSING_KINDS or part.inside or part.lost or shares[part.path]
        ):
            sets[(True, part.lane_set) if fold and part.lane_set else (False, part.path)].append(part)
    leaders = {lane.path: lanes[0].path for lanes in sets.values() for lane in lanes}
    contents: dict[str, list[list[Figures]]] = defaultdict(list)
    for lanes in sets.values():
        contents[leaders.get(lanes[0].group, "")].append(lanes)

    def rows_in(group: str, depth: int) -> Iterator[Row]:
        for lanes in contents.pop(group, ()):
            yield _row(lanes if group or len(lanes) > 1 else [replace(lanes[0], label=lanes[0].path)], depth, lanes)
            if len(lanes) > 1 and (busiest := standing_out(lanes)):
                name = busiest.label if all(lane.group == busiest.group for lane in lanes) else busiest.path
                yield Row(f"- busiest: {printable(name)}", depth, busiest, [busiest])
            yield from _share_rows(lanes, shares, depth + 1)
            yield from rows_in(lanes[0].path, depth + 1)

    return list(rows_in("", 0))


def _row(lanes: Sequence[Figures], depth: int, stands_for: Sequence[Figures]) -> Row:
    figures = lanes[0] if len(lanes) == 1 else pooled(lanes)
    return Row(printable(figures.label), depth, figures, stands_for)


def _shares_by_node(parts: Sequence[Figures]) -> dict[str, list[Figures]]:
    """Every part that is not a share, with the shares that follow it."""
    shares: dict[str, list[Figures]] = {}
    node = None
    for part in parts:
        if part.kind == "share" and node is not None:
            shares[node].append(part)
        else:
            node = part.path
            shares[node] = []
    return shares


def _share_rows(lanes: Sequence[Figures], shares: dict[str, list[Figures]], depth: int) -> Iterator[Row]:
    by_key: dict[str, list[Figures]] = defaultdict(list)
    for lane in lanes:
        for share in shares[lane.path]:
            by_key[share.label.removeprefix(lane.label)].append(share)
    return (_row(alike, depth, alike) for alike in by_key.values())
