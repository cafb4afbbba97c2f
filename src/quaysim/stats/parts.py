"""The figures of a model's parts, read only as far as they are looked up."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from quaysim.kernel.lazy import LAZY_WORK
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait


class Unread(NamedTuple):
    """A part whose figures will be the same later as they are now."""

    path: str
    traits: Trait
    most_held: Callable[[], float]
    """It gives a number that the items inside have never exceeded, at far less cost than `read`."""
    read: Callable[[], Figures]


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

    def may_have_held(self, count: int) -> list[Figures]:
        """All but those that are known never to have held so many items at once."""
        sources = self._sources.items()
        return [self[path] for path, each in sources if not isinstance(each, Unread) or each.most_held() >= count]


def _read_into(sources: dict[str, Figures | Unread], path: str) -> Figures:
    """From then on nothing is asked of the part, which is free to change."""
    figures = sources[path] = figures_of(sources[path])
    return figures


def figures_of(source: Figures | Unread) -> Figures:
    return source.read() if isinstance(source, Unread) else source
