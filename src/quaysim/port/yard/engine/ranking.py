"""Keeps track of which of many numbered things has the lowest score, in a tournament tree."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

_NUMBER_BITS: Final[i64] = 22
_NUMBER_MASK: Final[i64] = 2**22 - 1
ABSENT: Final[i64] = 2**39


@final
class Ranking:
    """Of equal scores, the lowest number wins. All start with the score `ABSENT`."""

    def __init__(self, count: i64) -> None:
        self._count: Final = count
        # Each node holds a score with its number in the low bits. The leaves are the second half.
        self._nodes = vec[i64]([ABSENT << _NUMBER_BITS] * (2 * count))

    def set(self, number: i64, score: i64) -> None:
        nodes = self._nodes
        place, entry = self._count + number, score << _NUMBER_BITS | number
        while nodes[place] != entry:
            nodes[place] = entry
            if place == 1:
                break
            entry = min(entry, nodes[place ^ 1])
            place >>= 1

    def winner(self) -> i64:
        return self._nodes[1] & _NUMBER_MASK

    def lowest(self) -> i64:
        return self._nodes[1] >> _NUMBER_BITS
