"""What pools and levels have in common: they belong to no node, and any node of their network can use them."""

from typing import TYPE_CHECKING

from quaysim.kernel.errors import ModelError
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait

if TYPE_CHECKING:
    from quaysim.network.builder.context import BuildContext


class Resource:
    _kind = ""
    _traits = Trait.NONE

    def __init__(self, label: str) -> None:
        if not isinstance(label, str) or not label.strip():
            raise ModelError(f"A {self._kind} needs a label as its first argument, such as 'Tugs', not {label!r}.")
        self.label = label
        self._site: BuildContext | None = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.label!r})"

    def _join(self, site: "BuildContext") -> None:
        """Become part of a run, unless it is already."""
        if self._site is site:
            return
        if self._site is not None:
            raise ModelError(
                f"The {self._kind} {self.label!r} is part of another network or run. Make it inside the scenario, and"
                " build the whole model on one Network."
            )
        if self.label in site.resources:
            raise ModelError(f"Two pools or levels are labelled {self.label!r}. Make it once, and share that one.")
        self._site, site.resources[self.label] = site, self
        self._build(site)

    def _build(self, site: "BuildContext") -> None:
        raise NotImplementedError

    def _figures(self) -> Figures:
        raise NotImplementedError
