"""The site, in metres. The quay runs east from (0, 0), with the land to its south.

Vehicles go east on the quay road and west on the yard road. They reach a pair of blocks by the aisle between them, and
trucks come to the blocks' other sides from the south. Each stop has a lane in which vehicles queue clear of the roads.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import quaysim as qs

PITCH, BAY = 84, 6.5
QUAY_ROAD, YARD_ROAD, BLOCKS_BEGIN = -45, -105, -120
GATE_X = 500


def block_middle(number: int, bays: int) -> tuple[float, float]:
    aisle, side = divmod(number, 2)
    return PITCH * (aisle + 0.5) + (24 if side else -24), BLOCKS_BEGIN - BAY * bays / 2


class Site:
    """A block's stop is the node that has its name."""

    def __init__(self, quay_metres: float, blocks: Sequence[qs.Block]) -> None:
        roads = self.roads = qs.Graph()
        self._aisles = max(len(blocks) // 2, math.ceil(quay_metres / PITCH))
        self._depth = BAY * max(block.bays or 0 for block in blocks)
        self._bays_taken = [0] * self._aisles
        for aisle in range(-1, self._aisles + 1):
            x = PITCH * (aisle + 0.5)
            roads.add_node(f"Quay road {aisle}", x, QUAY_ROAD)
            roads.add_node(f"Into aisle {aisle}", x + 10, YARD_ROAD)
            roads.add_node(f"Out of aisle {aisle}", x - 10, YARD_ROAD)
            roads.add_path([f"Quay road {aisle}", f"Into aisle {aisle}", f"Out of aisle {aisle}", f"Quay road {aisle}"])
        self.crane_stops = [f"Crane stop {number}" for number in range(self._aisles + 1)]
        for stop, (west, east) in zip(self.crane_stops, pairwise(range(-1, self._aisles + 1)), strict=True):
            roads.add_edge(f"Quay road {west}", f"Quay road {east}")
            roads.add_edge(f"Out of aisle {east}", f"Into aisle {west}")
            roads.add_node(stop, PITCH * (east + 0.5) - 6, -20)
            roads.add_path([f"Quay road {west}", stop, f"Quay road {east}"])
        for number, block in enumerate(blocks):
            aisle, side = divmod(number, 2)
            roads.add_node(block.name, PITCH * (aisle + 0.5) + 20 * side - 10, block_middle(number, block.bays or 0)[1])
            roads.add_path([f"Into aisle {aisle}", block.name, f"Out of aisle {aisle}"])

    def bays(self, name: str, count: int) -> list[str]:
        """Places off the quay road for parking or charging, spread along it."""
        places = [f"{name} {number + 1}" for number in range(count)]
        for number, place in enumerate(places):
            aisle = (2 * number + 1) * self._aisles // (2 * count)
            row, column = divmod(self._bays_taken[aisle], 4)
            self._bays_taken[aisle] += 1
            self.roads.add_node(place, PITCH * (aisle + 0.5) + 24 + 12 * column, QUAY_ROAD - 18 - 10 * row)
            self.roads.add_edge(f"Quay road {aisle}", place, two_way=True)
        return places

    def areas(self) -> Iterator[qs.SiteArea | qs.SitePosition]:
        south = BLOCKS_BEGIN - self._depth - 35
        yield qs.SitePosition("Quay", (0, 0))
        yield qs.SiteArea("Truck road", [(0, south), (PITCH * self._aisles, south - 30)])
        yield qs.SiteArea("Gates", [(GATE_X - 70, south - 35), (GATE_X + 70, south - 75)], "building")
