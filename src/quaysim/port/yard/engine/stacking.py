"""The stacking rules. Each keeps an index of a block's open piles, so that a choice costs the same in any block."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from quaysim.port.yard.engine.piles import BoxGroup, Pile, StoredBox
from quaysim.port.yard.engine.ranking import ABSENT, Ranking


class StackingRule:
    """The lowest pile. A pile is closed before it changes, and opened again afterwards."""

    def __init__(self, piles: list[Pile]) -> None:
        self.piles: Final = piles
        self.heights: Final = Ranking(len(piles))

    def open(self, pile: Pile) -> None:
        self.heights.set(pile.number, pile.height)

    def close(self, pile: Pile) -> None:
        self.heights.set(pile.number, ABSENT)

    def best(self, box: StoredBox) -> Pile:
        """Of all open piles. There is one."""
        return self.piles[self.heights.winner()]

    def best_of(self, box: StoredBox, piles: list[Pile]) -> Pile:
        """Of some piles, in the order of their numbers."""
        best = piles[0]
        for pile in piles:
            if self.is_better(box, pile, best):
                best = pile
        return best

    def is_better(self, box: StoredBox, pile: Pile, other: Pile) -> bool:
        return pile.height < other.height


@final
class ByDeparture(StackingRule):
    def __init__(self, piles: list[Pile]) -> None:
        super().__init__(piles)
        # The open piles that are not empty, sorted by when their first box leaves and then by number.
        self._times: Final[list[float]] = []
        self._numbers: Final[list[int]] = []

    def open(self, pile: Pile) -> None:
        super().open(pile)
        if pile.height > 0:
            place = self._place(pile)
            self._times.insert(place, pile.first_leaves())
            self._numbers.insert(place, pile.number)

    def close(self, pile: Pile) -> None:
        super().close(pile)
        if pile.height > 0:
            place = self._place(pile)
            self._times.pop(place)
            self._numbers.pop(place)

    def best(self, box: StoredBox) -> Pile:
        place = bisect_right(self._times, box.leaves)
        if place == len(self._times):
            if self.heights.lowest() == 0:
                return super().best(box)
            place = bisect_left(self._times, self._times[-1])
        return self.piles[self._numbers[place]]

    def is_better(self, box: StoredBox, pile: Pile, other: Pile) -> bool:
        first, other_first = pile.first_leaves(), other.first_leaves()
        grade, other_grade = _grade(box, pile, first), _grade(box, other, other_first)
        if grade != other_grade:
            return grade < other_grade
        return first < other_first if grade == 0 else first > other_first

    def _place(self, pile: Pile) -> i64:
        time = pile.first_leaves()
        first = bisect_left(self._times, time)
        return bisect_left(self._numbers, pile.number, first, bisect_right(self._times, time, first))


def _grade(box: StoredBox, pile: Pile, first_leaves: float) -> i64:
    """0 if the box buries nothing that leaves before it, 1 for an empty pile, and else 2."""
    return 1 if pile.height == 0 else 0 if first_leaves > box.leaves else 2


@final
class ByGroup(StackingRule):
    def __init__(self, piles: list[Pile]) -> None:
        super().__init__(piles)
        # The numbers of the open piles, by the group of the box on top.
        self._topped_by: Final[dict[BoxGroup, list[int]]] = {}

    def open(self, pile: Pile) -> None:
        super().open(pile)
        group = _top_group(pile)
        if group is not None:
            numbers = self._topped_by.get(group)
            if numbers is None:
                self._topped_by[group] = [pile.number]
            else:
                insort(numbers, pile.number)

    def close(self, pile: Pile) -> None:
        super().close(pile)
        group = _top_group(pile)
        if group is not None:
            numbers = self._topped_by[group]
            if len(numbers) == 1:
                del self._topped_by[group]
            else:
                numbers.pop(bisect_left(numbers, pile.number))

    def best(self, box: StoredBox) -> Pile:
        numbers = None if box.group is None else self._topped_by.get(box.group)
        return super().best(box) if numbers is None else self.piles[numbers[0]]

    def is_better(self, box: StoredBox, pile: Pile, other: Pile) -> bool:
        if box.group is not None and _top_group(other) is box.group:
            return False
        return (box.group is not None and _top_group(pile) is box.group) or pile.height < other.height


def _top_group(pile: Pile) -> BoxGroup | None:
    return None if pile.top is None else pile.top.group


@final
class OwnRule(StackingRule):
    """Passes the choice on to a user's function."""

    def __init__(self, piles: list[Pile], choose: Callable[[object, list[Pile]], Pile]) -> None:
        super().__init__(piles)
        self._choose: Final = choose
        self._open: Final[set[int]] = set()

    def open(self, pile: Pile) -> None:
        super().open(pile)
        self._open.add(pile.number)

    def close(self, pile: Pile) -> None:
        super().close(pile)
        self._open.remove(pile.number)

    def best(self, box: StoredBox) -> Pile:
        return self.best_of(box, [self.piles[number] for number in sorted(self._open)])

    def best_of(self, box: StoredBox, piles: list[Pile]) -> Pile:
        return self._choose(box.value, piles)
