"""Which parts get a row in the summary, and in what order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from quaysim.report.text.lanes import lane_sets, pooled, standing_out
from quaysim.report.text.spelling import printable
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait


class PartRow(NamedTuple):
    label: str
    depth: int
    figures: Figures
    stands_for: Sequence[Figures]


def part_rows(parts: Sequence[Figures], fold: bool) -> list[PartRow]:
    """The rows in the order of the parts, with each node's shares and each group's contents one deeper under it."""
    shares = _shares_by_node(parts)
    shown = (
        part
        for part in parts
        if part.path in shares
        and (not fold or Trait.PASSES not in part.traits or part.inside or part.lost or shares[part.path])
    )
    sets = lane_sets(shown, fold)
    leaders = {lane.path: lanes[0].path for lanes in sets for lane in lanes}
    contents: dict[str, list[list[Figures]]] = defaultdict(list)
    for lanes in sets:
        contents[leaders.get(lanes[0].group, "")].append(lanes)

    def rows_in(group: str, depth: int) -> Iterator[PartRow]:
        for lanes in contents.pop(group, ()):
            yield _row(lanes if group or len(lanes) > 1 else [replace(lanes[0], label=lanes[0].path)], depth, lanes)
            yield from _share_rows(lanes, shares, depth + 1)
            yield from rows_in(lanes[0].path, depth + 1)
            if len(lanes) > 1 and (busiest := standing_out(lanes)):
                yield PartRow(f"- busiest: {printable(_among(lanes, busiest))}", depth, busiest, [busiest])

    return list(rows_in("", 0))


def _row(lanes: Sequence[Figures], depth: int, stands_for: Sequence[Figures]) -> PartRow:
    figures = lanes[0] if len(lanes) == 1 else pooled(lanes)
    return PartRow(printable(figures.label), depth, figures, stands_for)


def _among(lanes: Sequence[Figures], lane: Figures) -> str:
    """Its path without the groups that all these lanes are in."""
    levels = zip(*(each.group.split("/") for each in lanes), strict=False)
    shared = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]
    return lane.path.removeprefix("/".join(shared) + "/")


def _shares_by_node(parts: Sequence[Figures]) -> dict[str, list[Figures]]:
    """Every part that is not a share, with the shares that follow it."""
    shares: dict[str, list[Figures]] = {}
    node = None
    for part in parts:
        if Trait.SUBSET in part.traits and node is not None:
            shares[node].append(part)
        else:
            node = part.path
            shares[node] = []
    return shares


def _share_rows(lanes: Sequence[Figures], shares: dict[str, list[Figures]], depth: int) -> Iterator[PartRow]:
    by_key: dict[str, list[Figures]] = defaultdict(list)
    for lane in lanes:
        for share in shares[lane.path]:
            by_key[share.label.removeprefix(lane.label)].append(share)
    return (_row(alike, depth, alike) for alike in by_key.values())
