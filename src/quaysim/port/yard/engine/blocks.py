"""A block: its bays and piles, the room that is left in them, and digging.

Bays are 20 feet long. Where boxes of both lengths come, bays go in pairs, and a pair holds one length at a time: the
piles of its first bay then stand for the 40-foot boxes. A pair is given to a length when that needs room, and is free
again once it is empty.
"""

from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.backlog import zeros
from quaysim.kernel.engine.calendar import Calendar
from quaysim.port.yard.engine.piles import Pile, StoredBox
from quaysim.port.yard.engine.ranking import ABSENT, Ranking
from quaysim.port.yard.engine.stacking import StackingRule
from quaysim.stats.engine.meters import LevelMeter


@final
class Section:
    """The bays of a block that hold boxes of one length. Its counts are in boxes."""

    def __init__(self, rule: StackingRule, bays_of_a_pair: i64) -> None:
        self.rule: Final = rule
        self.bays_of_a_pair: Final = bays_of_a_pair
        self.slots: i64 = 0
        # Those that are neither filled nor promised to a box that waits for a crane.
        self.spare: i64 = 0
        # Boxes that have been told to come to this block, and are still on their way.
        self.expected: i64 = 0


@final
class BlockCore:
    def __init__(
        self,
        calendar: Calendar,
        number: i64,
        shape: tuple[int, int, int],
        is_mixed: bool,
        make_rule: Callable[[list[Pile]], StackingRule],
    ) -> None:
        self.calendar: Final = calendar
        self.number: Final = number
        self.bays: Final[i64] = shape[0]
        self.rows: Final[i64] = shape[1]
        self.tiers: Final[i64] = shape[2]
        # Digging out a box from the ground takes a free slot for each box above it.
        self.slots_of_a_bay: Final[i64] = self.rows * self.tiers - (self.tiers - 1)
        self.capacity: Final[i64] = self.bays * self.slots_of_a_bay
        self.piles: Final = [Pile(pile // self.rows, pile) for pile in range(self.bays * self.rows)]
        self.short: Final = Section(make_rule(self.piles), 2)
        self.long: Final = Section(make_rule(self.piles), 1) if is_mixed else self.short
        self.teu: Final = LevelMeter(calendar)
        # The TEU that are here, promised a slot or expected; and the moves that are asked for or expected.
        self.committed: i64 = 0
        self.moves: i64 = 0
        self.boxes: i64 = 0
        self.left: i64 = 0
        self.rehandles: i64 = 0
        # It rises whenever a pile changes.
        self.version: i64 = 0
        self._filled = zeros(self.bays)
        self._sections: Final[list[Section | None]] = [None] * self.bays
        self._pairs: Final[i64] = self.bays // 2 if is_mixed else 0
        self._free_pairs = self._pairs
        self._lowest_free: Final = Ranking(max(self._pairs, 1))
        for pair in range(self._pairs):
            self._lowest_free.set(pair, 0)
        for bay in range(2 * self._pairs, self.bays):
            self._give_bay(bay, self.short)

    def section(self, is_long: bool) -> Section:
        return self.long if is_long else self.short

    def room(self, is_long: bool) -> i64:
        """For how many more boxes of this length."""
        section = self.section(is_long)
        return section.spare + self._free_pairs * section.bays_of_a_pair * self.slots_of_a_bay

    def promise(self, box: StoredBox) -> None:
        """Keep a slot for a box. Which one is decided when its crane comes."""
        section = self.section(box.is_long)
        if self._free_pairs > 0 and self._wants_a_pair(section):
            pair = self._lowest_free.winner()
            self._lowest_free.set(pair, ABSENT)
            self._free_pairs -= 1
            for bay in range(2 * pair, 2 * pair + section.bays_of_a_pair):
                self._give_bay(bay, section)
        section.spare -= 1
        self.committed += box.teu()

    def forget(self, box: StoredBox) -> None:
        """Take a promise back."""
        self.section(box.is_long).spare += 1
        self.committed -= box.teu()

    def best_pile(self, box: StoredBox) -> Pile:
        return self.section(box.is_long).rule.best(box)

    def best_pile_within(self, box: StoredBox, first_bay: i64, last_bay: i64) -> Pile | None:
        section = self.section(box.is_long)
        piles: list[Pile] = []
        for bay in range(first_bay, last_bay + 1):
            if self._sections[bay] is section:
                for number in range(bay * self.rows, (bay + 1) * self.rows):
                    if self.piles[number].is_open:
                        piles.append(self.piles[number])
        return section.rule.best_of(box, piles) if piles else None

    def put(self, box: StoredBox, pile: Pile) -> None:
        rule = self.section(box.is_long).rule
        _close(pile, rule)
        pile.push(box)
        self._filled[pile.bay] += 1
        self.version += 1
        if self._filled[pile.bay] == self.slots_of_a_bay:
            self._close_bay(pile.bay, rule)
        else:
            self._open(pile, rule)

    def uncover(self, box: StoredBox) -> i64:
        """Move the boxes above this one to other piles of its bay, and return their number."""
        pile, rule = box.pile, self.section(box.is_long).rule
        assert pile is not None
        moved: i64 = 0
        while pile.top is not box:
            others: list[Pile] = []
            for number in range(pile.bay * self.rows, (pile.bay + 1) * self.rows):
                if number != pile.number and self.piles[number].height < self.tiers:
                    others.append(self.piles[number])
            assert pile.top is not None
            target = rule.best_of(pile.top, others)
            _close(pile, rule)
            _close(target, rule)
            target.push(pile.pop())
            self._open(target, rule)
            moved += 1
        self._open(pile, rule)
        self.rehandles += moved
        self.version += moved
        return moved

    def take(self, box: StoredBox) -> None:
        """Take a box off the top of its pile."""
        pile, section = box.pile, self.section(box.is_long)
        assert pile is not None
        assert pile.top is box
        _close(pile, section.rule)
        pile.pop()
        self._filled[pile.bay] -= 1
        self.version += 1
        self.forget(box)
        if self._filled[pile.bay] == self.slots_of_a_bay - 1:
            self._open_bay(pile.bay, section.rule)
        else:
            self._open(pile, section.rule)
        if self._filled[pile.bay] == 0 and pile.bay < 2 * self._pairs:
            self._free_if_empty(pile.bay // 2, section)

    def _wants_a_pair(self, section: Section) -> bool:
        """A length spreads out while there is plenty of ground, and leaves the last pair to whoever must have it."""
        if section.spare == 0:
            return True
        if self._free_pairs == 1 or section.rule.heights.lowest() == 0:
            return False
        return 2 * (section.slots - section.spare) * self._pairs >= (self._pairs - self._free_pairs) * section.slots

    def _give_bay(self, bay: i64, section: Section) -> None:
        self._sections[bay] = section
        section.slots += self.slots_of_a_bay
        section.spare += self.slots_of_a_bay
        self.version += 1
        self._open_bay(bay, section.rule)

    def _free_if_empty(self, pair: i64, section: Section) -> None:
        slots = section.bays_of_a_pair * self.slots_of_a_bay
        if self._filled[2 * pair] + self._filled[2 * pair + 1] == 0 and section.spare >= slots:
            for bay in range(2 * pair, 2 * pair + section.bays_of_a_pair):
                self._close_bay(bay, section.rule)
                self._sections[bay] = None
            section.slots -= slots
            section.spare -= slots
            self._lowest_free.set(pair, 0)
            self._free_pairs += 1

    def _open(self, pile: Pile, rule: StackingRule) -> None:
        if not pile.is_open and pile.height < self.tiers and self._filled[pile.bay] < self.slots_of_a_bay:
            pile.is_open = True
            rule.open(pile)

    def _open_bay(self, bay: i64, rule: StackingRule) -> None:
        for number in range(bay * self.rows, (bay + 1) * self.rows):
            self._open(self.piles[number], rule)

    def _close_bay(self, bay: i64, rule: StackingRule) -> None:
        for number in range(bay * self.rows, (bay + 1) * self.rows):
            _close(self.piles[number], rule)


def _close(pile: Pile, rule: StackingRule) -> None:
    if pile.is_open:
        pile.is_open = False
        rule.close(pile)
