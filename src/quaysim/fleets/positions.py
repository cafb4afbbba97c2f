"""`at=`, which is one position for all, or a list with one for each."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any

from quaysim.fleets.engine.choices import look_up
from quaysim.fleets.motion.controller import MotionController
from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import ModelError
from quaysim.resources.model import VaryingResource
from quaysim.resources.settings import greatest_count
from quaysim.roads.motion.legs import Place

MOST_OF_A_KIND = 100_000


class Positions:
    """Those of so many vehicles or chargers. `size` is the setting that gives their number, and `name` its name."""

    def __init__(self, at: Any, size: Any, name: str, noun: str) -> None:
        is_many = isinstance(at, Iterator) or (isinstance(at, Iterable) and isinstance(at, Sized))
        self.at, self._noun = at, noun
        self.listed = list(at) if is_many and not isinstance(at, str | bytes | tuple | Mapping) else None
        self.size = (1 if self.listed is None else len(self.listed)) if size is None else size
        # A level has no greatest value, so more join when it first asks for them.
        self.at_first = greatest_count(name, self.size, 1, MOST_OF_A_KIND) or 0
        self.most = MOST_OF_A_KIND if isinstance(size, VaryingResource) else self.at_first
        if self.listed is not None:
            self.most = min(self.most, len(self.listed))
            if self.at_first > self.most or not self.listed:
                raise ModelError(
                    f"it has {self.at_first} {noun}s, but at= lists {len(self.listed)} positions. Give one for"
                    " each, or a single position for all, with coordinates as a tuple."
                )

    def position(self, number: int) -> Any:
        return self.at if self.listed is None else self.listed[number]

    def place(self, controller: MotionController, what: str, number: int) -> Place:
        try:
            return look_up(controller, what, self.position(number))
        except ModelError as error:
            if isinstance(self.at, tuple) or (isinstance(self.at, list) and is_number(self.position(number))):
                advice = f"For at=, a tuple is one position, and a list has one for each {self._noun}."
                raise ModelError(f"{error} {advice}") from None
            raise
