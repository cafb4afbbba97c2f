"""Which boxes and wires a diagram has, once some of its subnetworks and lanes are folded."""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass, field

from quaysim.report.lanes import common_label
from quaysim.stats.description import Description, Link, Part

MOST_BOXES = 150
"""Whatever comes after so many is drawn as one box. A larger diagram cannot be read, and is slow to lay out."""
_BOXES_AT_A_GLANCE = 40


@dataclass
class Box:
    """A card or, for an unfolded subnetwork, a frame round other boxes."""

    id: str
    label: str
    kind: str
    paths: list[str]
    """The parts whose figures it shows: one, or one in each lane."""
    frame: "Box | None" = None
    is_frame: bool = False
    fold: str = ""
    """The fold that opens or closes it, if it has one."""
    is_folded: bool = False


@dataclass
class Wire:
    """An arrow between two boxes, which stands for one or more links."""

    id: str
    source: Box
    target: Box
    links: list[Link] = field(default_factory=list)


class Folds:
    """What can be folded in a description: each subnetwork, and each bundle of like lanes."""

    def __init__(self, description: Description) -> None:
        self._description = description
        self._parts = {part.path: part for part in description.parts}
        self._groups = {part.group for part in description.parts} & self._parts.keys()
        self._lanes: dict[str, list[Part]] = defaultdict(list)
        for part in description.parts:
            if part.lane_set:
                self._lanes[part.lane_set].append(part)
        self._bundles = self._find_bundles()

    def usual(self) -> frozenset[str]:
        """All lanes, and the subnetworks too if the diagram would be large without that."""
        lanes = frozenset(self._bundles.values())
        if len({self._shown_as(part, lanes).path for part in self._parts.values()}) <= _BOXES_AT_A_GLANCE:
            return lanes
        # A subnetwork round most of the model would hide it all.
        sizes = self._group_sizes()
        return lanes | {_group_fold(path) for path in self._groups if 2 * sizes[path] < len(self._parts)}

    def arrange(self, folded: Set[str]) -> tuple[list[Box], list[Wire]]:
        """The boxes, each after its frame, and the wires."""
        boxes: dict[str, Box] = {}
        box_of: dict[str, Box] = {}
        rest = Box("rest", "", "rest", [])
        for path, part in self._parts.items():
            shown = self._shown_as(part, folded)
            if shown.path not in boxes and len(boxes) < MOST_BOXES:
                frame = box_of.get(shown.group)
                boxes[shown.path] = self._box(f"b{len(boxes)}", shown, frame, folded)
            box_of[path] = boxes.get(shown.path, rest)
        rest.label = f"{sum(box is rest for box in box_of.values()):,} more parts"
        every = [*boxes.values(), rest] if any(box is rest for box in box_of.values()) else list(boxes.values())
        for box in every:
            if box.frame is not None:
                box.frame.is_frame = True
        return every, self._wires(box_of)

    def _box(self, name: str, part: Part, frame: Box | None, folded: Set[str]) -> Box:
        bundle = self._bundles.get(part.lane_set, "")
        lanes = self._lanes[part.lane_set] if bundle in folded else [part]
        label = common_label([lane.label for lane in lanes]) if len(lanes) > 1 else part.label
        fold = _group_fold(part.path) if part.path in self._groups else bundle
        return Box(name, label, part.kind, [lane.path for lane in lanes], frame, fold=fold, is_folded=fold in folded)

    def _shown_as(self, part: Part, folded: Set[str]) -> Part:
        for group in self._around(part):
            if _group_fold(group.path) in folded:
                part = group
        return self._lanes[part.lane_set][0] if self._bundles.get(part.lane_set) in folded else part

    def _around(self, part: Part) -> Iterator[Part]:
        while part.group in self._groups:
            part = self._parts[part.group]
            yield part

    def _group_sizes(self) -> dict[str, int]:
        sizes = dict.fromkeys(self._groups, 0)
        for part in self._parts.values():
            for group in self._around(part):
                sizes[group.path] += 1
        return sizes

    def _find_bundles(self) -> dict[str, str]:
        """The fold of each lane set. Sets that follow each other in the same lanes fold together."""
        bundles = {name: f"lanes:{name}" for name in self._lanes}
        for link in self._description.links:
            source, target = (self._parts[path].lane_set for path in (link.source, link.target))
            if source and target and link.kind != "uses":
                bundles[target] = bundles[source]
        return bundles

    def _wires(self, box_of: dict[str, Box]) -> list[Wire]:
        entrances = {link.source: link.target for link in self._description.links if link.kind != "uses"}
        wires: dict[tuple[str, str, str, bool], Wire] = {}
        for link in self._description.links:
            source, end = box_of[link.source], link.target
            # Items that enter a frame are drawn on to the first box in it.
            while box_of[end].is_frame and end in entrances and self._parts[entrances[end]].group == end:
                end = entrances[end]
            target = box_of[end]
            is_hidden = source is target and link.source != link.target
            if not (is_hidden or source.is_frame or target.is_frame):
                key = source.id, target.id, link.kind, link.is_side
                wires.setdefault(key, Wire(f"w{len(wires)}", source, target)).links.append(link)
        return list(wires.values())


def _group_fold(path: str) -> str:
    return f"group:{path}"
