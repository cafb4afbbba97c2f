"""The figures of a model's parts, read only as far as they are looked up."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from quaysim.kernel.lazy import LAZY_WORK
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait

Crowd: TypeAlias = tuple[float, float, float]
"""What can be told far more cheaply than figures: upper bounds on `inside`, the occupancy and `entered`."""
ANY_CROWD: Crowd = math.inf, math.inf, math.inf


class Unread(NamedTuple):
    """A part whose figures will be the same later as they are now."""

    path: str
    traits: Trait
    part: Any
    crowd_of: Callable[[Any], Crowd]
    figures_of: Callable[[Any], Figures]


class Parts(Mapping[str, Figures]):
    """Figures by path. Each is read when it is first looked up."""

    def __init__(self, sources: dict[str, Figures | Unread], read: Callable[[str], Figures] | None = None) -> None:
        self._sources = sources
        self._read = read or partial(_read_into, sources)
        self._known: dict[str, Figures] = {}

    def __getitem__(self, path: str) -> Figures:
        with LAZY_WORK:
            if path not in self._known:
                self._known[path] = self._read(path)
            return self._known[path]

    def __contains__(self, path: object) -> bool:
        return path in self._sources

    def __iter__(self) -> Iterator[str]:
        return iter(self._sources)

    def __len__(self) -> int:
        return len(self._sources)

    def read_all(self) -> dict[str, Figures]:
        return {path: self[path] for path in self._sources}

    def amended(self, amend: Callable[[Figures], Figures]) -> "Parts":
        return Parts(self._sources, lambda path: amend(self[path]))

    def traits_of(self, path: str) -> Trait:
        return self._sources[path].traits

    def having(self, trait: Trait) -> list[Figures]:
        return [self[path] for path, source in self._sources.items() if trait in source.traits]

    def screened(self, may_matter: Callable[[Trait, float, float, float], bool]) -> list[Figures]:
        """All but those unread ones whose traits and crowd fail the test."""
        return [
            self[path]
            for path, each in self._sources.items()
            if not isinstance(each, Unread) or may_matter(each.traits, *each.crowd_of(each.part))
        ]


def _read_into(sources: dict[str, Figures | Unread], path: str) -> Figures:
    """From then on nothing is asked of the part, which is free to change."""
    figures = sources[path] = figures_of(sources[path])
    return figures


def figures_of(source: Figures | Unread) -> Figures:
    return source.figures_of(source.part) if isinstance(source, Unread) else source
