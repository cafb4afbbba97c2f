"""What a model is made of and how it is connected, as plain data."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from quaysim.kernel.errors import ModelError
from quaysim.scene.item_names import ItemName, passed_on
from quaysim.scene.parameters import Parameter
from quaysim.stats.figures import Figures
from quaysim.stats.key_figures import KeyFigure
from quaysim.stats.traits import Trait, declared_traits


@dataclass(frozen=True)
class Part:
    """Something to draw. It shows the `Figures` that have the same path."""

    label: str
    kind: str = ""
    group: str = ""
    """The path of the part that it is in, or "" if there is none."""
    lane_set: str = ""
    """Equal for parts that may be drawn as one, else ""."""
    traits: Trait = Trait.NONE
    """What it does. If none are given, a built-in `kind` such as "queue" brings its own."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "traits", declared_traits(self.traits, self.kind))

    @property
    def path(self) -> str:
        """Its label after those of its groups, as in "Site/Gate"."""
        return f"{self.group}/{self.label}" if self.group else self.label


@dataclass(frozen=True)
class Link:
    """A line from one part to another, by their paths."""

    source: str
    target: str
    kind: Literal["push", "pull", "uses"] = "push"
    """A channel that carries items is "push" or "pull". With "uses", the source needs or reads the target."""
    is_side: bool = False
    """Whether it carries side items, such as tokens, to or from the main flow."""
    output: int = 0
    """Which of the source's outputs it leaves from."""

    @property
    def carries_items(self) -> bool:
        return self.kind != "uses"


@dataclass(frozen=True)
class Description:
    """The parts of a simulator's models, the links between them, and what the model says matters."""

    parts: tuple[Part, ...] = ()
    links: tuple[Link, ...] = ()
    key_figures: tuple[KeyFigure, ...] = ()
    item_names: Mapping[str, ItemName] = field(default_factory=dict)
    """As declared, by the path from which each holds. The path "" is for the whole model."""
    notes: Mapping[str, str] = field(default_factory=dict)
    """The modeller's own texts, by their headings."""
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    """What the scenario says of each of its parameters."""

    def item_name(self, path: str = "") -> ItemName:
        """What the items in this part are called: as before it, or else as in the group around it."""
        path = path if path in self._names else path.partition(" [")[0]
        while path and path not in self._names:
            path = path.rpartition("/")[0]
        return self._names.get(path, ItemName())

    @cached_property
    def _names(self) -> dict[str, ItemName]:
        return passed_on(self.item_names, self.main_channels())

    def main_channels(self) -> list[tuple[str, str]]:
        """The source and the target of each channel that is not for side items."""
        return [(link.source, link.target) for link in self.links if link.carries_items and not link.is_side]

    @classmethod
    def of(cls, pieces: Iterable[object], figures: Callable[[], Mapping[str, Figures]]) -> "Description":
        """Gather what models say of themselves. A link may also end at something that only reports figures."""
        parts: dict[str, Part] = {}
        links: list[Link] = []
        for piece in pieces:
            if isinstance(piece, Part):
                parts[piece.path] = piece
            elif isinstance(piece, Link):
                links.append(piece)
            else:
                raise ModelError(f"A model's describe() must give qs.Part and qs.Link objects, not {piece!r:.200}.")
        if missing := [path for link in links for path in (link.source, link.target) if path not in parts]:
            reported = figures()
            for path in missing:
                known = reported.get(path) or Figures(path)
                parts[path] = Part(known.label, known.kind, known.group, known.lane_set, known.traits)
        return cls(tuple(parts.values()), tuple(links))
