"""What a node needs to build its cores."""

from functools import partial
from typing import TypeVar

from quaysim.kernel.clock import TimeModel
from quaysim.kernel.randomness import RandomModel
from quaysim.kernel.variates import Stream
from quaysim.network.engine.items import Items
from quaysim.network.engine.link import Link

L = TypeVar("L", bound=Link)


class Site:
    def __init__(self, clock: TimeModel, randomness: RandomModel) -> None:
        self.clock = clock
        self.items = Items(clock.calendar)
        self.links: list[Link] = []
        self._randomness = randomness

    def add(self, link: L) -> L:
        self.clock.calendar.add(link)
        self.links.append(link)
        return link

    def stream(self, path: str, purpose: str) -> Stream:
        return Stream(partial(self._randomness.stream, f"network: {purpose} of {path}"))
