"""How one model's parts are spoken of: in its own words and units."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import zip_longest

from quaysim.scene.description import Description
from quaysim.scene.item_names import ItemName
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait

_SHARE_THAT_MATTERS = 0.01


class Wording:
    def __init__(self, description: Description, time_unit: str) -> None:
        self.time_unit, self._description = time_unit, description
        self._first_lanes = {part.lane_set: part.path for part in reversed(description.parts) if part.lane_set}
        self._stocks = _stocks(description)
        timed = [key for key in reversed(description.key_figures) if key.measure.partition(".")[0] == "time"]
        self._units = {key.label: (key.unit, key.scale) for key in timed}

    def items(self, part: Figures) -> ItemName:
        return self._description.item_name(self._path(part))

    def is_key(self, part: Figures) -> bool:
        """Whether its time is a key figure."""
        return part.path in self._units

    def is_a_wait(self, part: Figures) -> bool:
        """Side items, such as boxes in a yard, lie in store until they are wanted. That is no wait."""
        return Trait.WAITS in part.traits and (self.is_key(part) or self._path(part) not in self._stocks)

    def watched_by(self, gate: Figures) -> list[str]:
        """The levels, stores and tides that decide whether it is open."""
        links = self._description.links if Trait.WAITS in gate.traits and Trait.QUEUES not in gate.traits else ()
        return [link.target for link in links if link.kind == "uses" and link.source == gate.path]

    def is_declared(self, part: Figures) -> bool:
        """Whether its value is a key figure, and so is said already."""
        return any((key.label, key.measure) == (part.path, "value") for key in self._description.key_figures)

    def ranked(self, parts: Iterable[Figures], size: Callable[[Figures], float]) -> list[Figures]:
        """The largest of each sort of item, then the second of each. Many boxes must not crowd out a few ships.

        What is slight beside the largest of its sort is left out.
        """
        sorts: dict[ItemName, list[Figures]] = defaultdict(list)
        for part in sorted((part for part in parts if size(part) > 0), key=size, reverse=True):
            same = sorts[self.items(part)]
            if not same or size(part) >= _SHARE_THAT_MATTERS * size(same[0]):
                same.append(part)
        return [part for rank in zip_longest(*sorts.values()) for part in rank if part is not None]

    def as_shown(self, part: Figures) -> tuple[Figures, str]:
        """The part with its `time` in the unit of its key figure, if it has one, and the unit that it is then in."""
        unit, scale = self._units.get(part.path, (self.time_unit, 1.0))
        traits = part.traits if self.is_a_wait(part) else part.traits & ~Trait.WAITS
        return replace(part, time=_scaled(part.time, scale), traits=traits), unit

    def _path(self, part: Figures) -> str:
        """Pooled lanes have a path that no part has."""
        return self._first_lanes.get(part.lane_set, part.path)


def _scaled(time: Estimate, scale: float) -> Estimate:
    if scale == 1:
        return time
    names = ("mean", "std", "min", "max", "low", "high")
    numbers = {name: value and value * scale for name in names for value in [getattr(time, name)]}
    return replace(time, values=tuple(value * scale for value in time.values), **numbers)


def _stocks(description: Description) -> set[str]:
    """The parts whose items are next taken as side items, perhaps by way of a fork."""
    traits = {part.path: part.traits for part in description.parts}
    before = defaultdict(list)
    for link in description.links:
        if link.kind == "pull" and not link.is_side:
            before[link.target].append(link.source)
    pending = [link.source for link in description.links if link.kind == "pull" and link.is_side]
    found = set(pending)
    for path in pending:
        if traits[path] & (Trait.PASSES | Trait.CONNECTS):
            new = set(before[path]) - found
            found |= new
            pending += new
    return found
