"""Boxes, the piles in which they stand, and the groups to which they belong.

A yard may hold millions of boxes, so they are chained to each other and no pile or group keeps a list.
"""

import math
from typing import Final, final

from mypy_extensions import i32, i64

# For `StoredBox.since`.
NOT_BROUGHT: Final[i64] = -3
NOT_SET_DOWN: Final[i64] = -2
BEFORE_THE_RUN: Final[i64] = -1
NO_BLOCK: Final[i32] = -1


@final
class StoredBox:
    def __init__(self, value: object, is_long: bool, leaves: float) -> None:
        self.value: Final = value
        self.leaves: Final = leaves
        self.since: i64 = NOT_BROUGHT
        self.pile: Pile | None = None
        self.below: StoredBox | None = None
        self.group: BoxGroup | None = None
        # Its neighbours among those of its group that are still to be booked.
        self.earlier: StoredBox | None = None
        self.later: StoredBox | None = None
        # The block in which it stands, or is to stand. It shares one word of memory with the flags.
        self.block: i32 = NO_BLOCK
        self.is_long: Final = is_long
        self.is_bookable = False
        # Somebody has come to retrieve it.
        self.is_wanted = False

    def teu(self) -> i64:
        return 2 if self.is_long else 1


@final
class BoxGroup:
    """Boxes that may stand on each other, such as those for one ship."""

    def __init__(self, name: object) -> None:
        self.name: Final = name
        self.members: i64 = 0
        self.latest: StoredBox | None = None

    def offer(self, box: StoredBox) -> None:
        box.is_bookable, box.earlier = True, self.latest
        if self.latest is not None:
            self.latest.later = box
        self.latest = box

    def withdraw(self, box: StoredBox) -> None:
        earlier, later = box.earlier, box.later
        if earlier is not None:
            earlier.later = later
        if later is None:
            self.latest = earlier
        else:
            later.earlier = earlier
        box.is_bookable, box.earlier, box.later = False, None, None


@final
class Pile:
    def __init__(self, bay: i64, number: i64) -> None:
        self.bay: Final = bay
        # Piles are numbered through their block, bay by bay.
        self.number: Final = number
        self.height: i64 = 0
        self.top: StoredBox | None = None
        # Whether a box that comes may be put on it.
        self.is_open = False

    def push(self, box: StoredBox) -> None:
        box.pile, box.below, self.top = self, self.top, box
        self.height += 1

    def pop(self) -> StoredBox:
        box = self.top
        assert box is not None
        self.top, box.pile, box.below = box.below, None, None
        self.height -= 1
        return box

    def first_leaves(self) -> float:
        first, box = math.inf, self.top
        while box is not None:
            first, box = min(first, box.leaves), box.below
        return first

    def boxes(self) -> list[object]:
        """The users' objects, from the ground up."""
        boxes: list[object] = []
        box = self.top
        while box is not None:
            boxes.append(box.value)
            box = box.below
        boxes.reverse()
        return boxes
