"""The blocks among which a kind of box may go, the choice between them, and the wait for room in them."""

from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.calendar import Calendar
from quaysim.port.yard.engine.blocks import BlockCore
from quaysim.port.yard.engine.piles import StoredBox
from quaysim.port.yard.engine.ranking import Ranking
from quaysim.resources.engine.claims import Need, ResourceCore

# A block's score has three fields, of which the first counts most: how short of room it is, its moves, and its fill.
_HAS_ROOM: Final[i64] = 0
_IS_SPOKEN_FOR: Final[i64] = 1
_IS_FULL: Final[i64] = 2
_FILL_BITS: Final[i64] = 21
_MOST_FILL: Final[i64] = 2**21 - 1
_MOVES_BITS: Final[i64] = 16


@final
class Zone:
    """Some blocks, for boxes of one length."""

    def __init__(self, blocks: list[BlockCore], is_long: bool, counts_moves: bool) -> None:
        self.blocks: Final = blocks
        self.is_long: Final = is_long
        # A user's function of the box and the numbers of the blocks that have room.
        self.own_choice: Callable[[object, list[int]], int] | None = None
        # Made when the first box has to wait.
        self.slots: SlotLine | None = None
        self._most_moves: Final[i64] = 2**_MOVES_BITS - 1 if counts_moves else 0
        self._ranking: Final = Ranking(len(blocks))
        for place in range(len(blocks)):
            self.rank(place)

    def rank(self, place: i64) -> None:
        """The block at this place in its list has changed."""
        block = self.blocks[place]
        moves = min(block.moves, self._most_moves)
        fill = min((block.committed << (_FILL_BITS - 1)) // block.capacity, _MOST_FILL)
        self._ranking.set(place, (self._shortage(block) << _MOVES_BITS | moves) << _FILL_BITS | fill)
        if self.slots is not None:
            self.slots.changed()

    def has_room(self) -> bool:
        return self._least_shortage() != _IS_FULL

    def choose(self, box: StoredBox) -> BlockCore:
        """A block that has room, if any has."""
        if self.own_choice is None:
            return self.blocks[self._ranking.winner()]
        least = self._least_shortage()
        blocks = [block for block in self.blocks if self._shortage(block) == least]
        return blocks[self.own_choice(box.value, [block.number for block in blocks])]

    def _least_shortage(self) -> i64:
        return self._ranking.lowest() >> (_MOVES_BITS + _FILL_BITS)

    def _shortage(self, block: BlockCore) -> i64:
        room = block.room(self.is_long)
        return _IS_FULL if room == 0 else _IS_SPOKEN_FOR if room <= block.section(self.is_long).expected else _HAS_ROOM


@final
class SlotLine(ResourceCore):
    """The line of those who wait for room in a zone. Whoever is granted it has a block promise the slot."""

    def __init__(self, calendar: Calendar, label: str, zone: Zone) -> None:
        super().__init__(calendar, label, False)
        self._zone: Final = zone

    def room(self) -> i64:
        return i64(self._zone.has_room())

    def fits(self, need: Need) -> bool:
        return self._zone.has_room()

    def state(self) -> i64:
        return 2 * self.line.version + self.room()


@final
class Membership:
    """A block's place in a zone."""

    def __init__(self, zone: Zone, place: i64) -> None:
        self.zone: Final = zone
        self.place: Final = place
