"""Which boxes and wires a diagram has, once some of its subnetworks and lanes are folded."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass, field

from quaysim.report.text.lanes import common_label
from quaysim.scene.description import Description, Link, Part
from quaysim.stats.traits import Trait

_BOXES_AT_A_GLANCE = 40


@dataclass
class DiagramBox:
    """A card or, for an unfolded subnetwork, a frame round other boxes."""

    id: str
    label: str
    kind: str
    paths: list[str]
    """The parts whose figures it shows: one, or one in each lane."""
    frame: "DiagramBox | None" = None
    is_frame: bool = False
    fold: str = ""
    """The fold that opens or closes it, if it has one."""
    is_folded: bool = False
    traits: Trait = Trait.CONNECTS

    def is_within(self, other: "DiagramBox") -> bool:
        return self is other or (self.frame is not None and self.frame.is_within(other))


@dataclass
class Wire:
    """An arrow between two boxes, which stands for one or more links."""

    id: str
    source: DiagramBox
    target: DiagramBox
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
        return self.overview()

    def overview(self) -> frozenset[str]:
        """All lanes and subnetworks, but for one round most of the model, which would hide it all."""
        lanes = frozenset(self._bundles.values())
        shown = {self._shown_as(part, lanes) for part in self._parts.values()}
        sizes = Counter(group.path for part in shown for group in self._around(part))
        return lanes | {_group_fold(path) for path in self._groups if 2 * sizes[path] < len(shown)}

    def arrange(self, folded: Set[str], most: int, focus: str) -> tuple[list[DiagramBox], list[Wire]]:
        """The boxes, each after its frame, and the wires. Of more than `most`, those near the part `focus` are kept."""
        shown = {path: self._shown_as(part, folded) for path, part in self._parts.items()}
        order = list(dict.fromkeys(shown.values()))
        first, last = 0, len(order)
        if len(order) > most:
            middle = order.index(shown[focus]) if focus in shown else 0
            first = min(max(middle - most // 4, 0), len(order) - most // 2)
            last = first + most // 2
        boxes: dict[Part, DiagramBox] = {}
        for kept in order[first:last]:
            frame = None
            for part in [*(shown[group.path] for group in reversed(list(self._around(kept)))), kept]:
                if part not in boxes:
                    boxes[part] = self._box(f"b{len(boxes)}", part, frame, folded)
                if frame is not None:
                    frame.is_frame = True
                frame = boxes[part]
        earlier, later = DiagramBox("earlier", "", "rest", []), DiagramBox("later", "", "rest", [])
        places = dict.fromkeys(order[:first], earlier) | dict.fromkeys(order[last:], later) | boxes
        box_of = {path: places[part] for path, part in shown.items()}
        for rest in (earlier, later):
            if hidden := sum(box is rest for box in box_of.values()):
                rest.label = f"{hidden:,} {rest.id} part{'s' * (hidden > 1)}"
        return [*boxes.values(), *(rest for rest in (earlier, later) if rest.label)], self._wires(box_of)

    def _box(self, name: str, part: Part, frame: DiagramBox | None, folded: Set[str]) -> DiagramBox:
        bundle = self._bundles.get(part.lane_set, "")
        lanes = self._lanes[part.lane_set] if bundle in folded else [part]
        label = common_label([lane.label for lane in lanes]) if len(lanes) > 1 else part.label
        fold = _group_fold(part.path) if part.path in self._groups else bundle
        paths = [lane.path for lane in lanes]
        return DiagramBox(name, label, part.kind, paths, frame, fold=fold, is_folded=fold in folded, traits=part.traits)

    def _shown_as(self, part: Part, folded: Set[str]) -> Part:
        part = self._first_lane(part, folded)
        for group in self._around(part):
            if _group_fold(group.path) in folded:
                part = group
        return self._first_lane(part, folded)

    def _first_lane(self, part: Part, folded: Set[str]) -> Part:
        return self._lanes[part.lane_set][0] if self._bundles.get(part.lane_set) in folded else part

    def _around(self, part: Part) -> Iterator[Part]:
        while part.group in self._groups:
            part = self._parts[part.group]
            yield part

    def _find_bundles(self) -> dict[str, str]:
        """The fold of each lane set. Sets that follow each other in the same lanes fold together."""
        bundles = {name: f"lanes:{name}" for name in self._lanes}
        for link in self._description.links:
            source, target = (self._parts[path].lane_set for path in (link.source, link.target))
            if source and target and link.carries_items:
                bundles[target] = bundles[source]
        return bundles

    def _wires(self, box_of: dict[str, DiagramBox]) -> list[Wire]:
        channels = [link for link in self._description.links if link.carries_items]
        entrances = {link.source: link.target for link in channels if self._parts[link.target].group == link.source}
        # Items that leave from the group itself never enter its nodes, as a ship waits while its boxes are moved.
        for link in channels:
            if self._parts[link.target].group != link.source:
                entrances.pop(link.source, None)
        wires: dict[tuple[str, str, str, bool], Wire] = {}
        for link in self._description.links:
            end = link.target
            while box_of[end].is_frame and end in entrances and link.carries_items:
                end = entrances[end]
            source, target = box_of[link.source], box_of[end]
            is_loop = link.source == link.target and source.paths and not source.is_frame
            if is_loop or not (source.is_within(target) or target.is_within(source)):
                key = source.id, target.id, link.kind, link.is_side
                wires.setdefault(key, Wire(f"w{len(wires)}", source, target)).links.append(link)
        return list(wires.values())


def _group_fold(path: str) -> str:
    return f"group:{path}"
