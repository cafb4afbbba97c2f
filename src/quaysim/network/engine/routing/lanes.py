"""Sets of lanes that may be available, and the policies that pick one. No built-in policy looks at every lane."""

from collections.abc import Callable
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.kernel.engine.backlog import NEVER, zeros
from quaysim.kernel.randomness.variates import Stream

NO_LANE: Final[i64] = -1


class Lanes:
    def __init__(self, count: i64) -> None:
        self.count: Final = count
        self.size: i64 = 0
        self.members = zeros(count)
        self._position = vec[i64]([NO_LANE] * count)

    def has(self, lane: i64) -> bool:
        return self._position[lane] != NO_LANE

    def add(self, lane: i64) -> None:
        if not self.has(lane) and self.is_usable(lane):
            self._position[lane] = self.size
            self.members[self.size] = lane
            self.size += 1
            self.changed(lane)

    def remove(self, lane: i64) -> None:
        """The last member takes its position."""
        position = self._position[lane]
        if position != NO_LANE:
            self.size -= 1
            last = self.members[self.size]
            self.members[position] = last
            self._position[last] = position
            self._position[lane] = NO_LANE
            self.changed(lane)

    def is_usable(self, lane: i64) -> bool:
        return True

    def changed(self, lane: i64) -> None:
        """A lane has been added or removed."""

    def pick(self) -> i64:
        """One of the members, of which there is at least one."""
        raise NotImplementedError

    def used(self, lane: i64) -> None:
        """An item has taken this lane."""


@final
class RandomLanes(Lanes):
    def __init__(self, count: i64, stream: Stream) -> None:
        super().__init__(count)
        self._stream: Final = stream

    def pick(self) -> i64:
        return self.members[self._stream.below(self.size)]


@final
class WeightedLanes(Lanes):
    """Picks in proportion to weights, by walking down a tree of sums."""

    def __init__(self, weights: list[float], stream: Stream) -> None:
        super().__init__(len(weights))
        self._stream: Final = stream
        self._weights: Final = vec[float](weights)
        self._sums: Final = vec[float]([0.0] * (2 * len(weights)))

    def is_usable(self, lane: i64) -> bool:
        return self._weights[lane] > 0.0

    def changed(self, lane: i64) -> None:
        sums = self._sums
        node = self.count + lane
        sums[node] = self._weights[lane] if self.has(lane) else 0.0
        while node > 1:
            node >>= 1
            sums[node] = sums[2 * node] + sums[2 * node + 1]

    def pick(self) -> i64:
        sums = self._sums
        point = self._stream.uniform() * sums[1]
        node: i64 = 1
        while node < self.count:
            node *= 2
            # Rounding must never lead into a part without members.
            if point >= sums[node] and sums[node + 1] > 0.0:
                point -= sums[node]
                node += 1
        return node - self.count


class RankedLanes(Lanes):
    """Picks the member with the lowest rank, and among equals the first, from a tree of winners."""

    def __init__(self, ranks: list[int]) -> None:
        super().__init__(len(ranks))
        self.ranks: Final = vec[i64](ranks)
        self._winners: Final = vec[i64]([NO_LANE] * (2 * len(ranks)))
        self._best: Final = vec[i64]([NEVER] * (2 * len(ranks)))

    def set_rank(self, lane: i64, rank: i64) -> None:
        if self.ranks[lane] != rank:
            self.ranks[lane] = rank
            if self.has(lane):
                self._replay(lane)

    def changed(self, lane: i64) -> None:
        self._replay(lane)

    def pick(self) -> i64:
        return self._winners[1]

    def _replay(self, lane: i64) -> None:
        winners, best = self._winners, self._best
        node = self.count + lane
        rank = self.ranks[lane] if self.has(lane) else NEVER
        while True:
            if winners[node] == lane and best[node] == rank:
                return
            winners[node] = lane
            best[node] = rank
            if node == 1:
                return
            rival = node ^ 1
            if best[rival] < rank or (best[rival] == rank and winners[rival] < lane):
                lane, rank = winners[rival], best[rival]
            node >>= 1


@final
class RoundRobinLanes(RankedLanes):
    """A lane's rank is the number of the turn at which it comes up next."""

    def __init__(self, count: i64) -> None:
        super().__init__([0] * count)
        self._turn: i64 = 0

    def changed(self, lane: i64) -> None:
        self.ranks[lane] = self._next_turn(lane)
        super().changed(lane)

    def used(self, lane: i64) -> None:
        self._turn = self._next_turn(lane) + 1
        self.set_rank(lane, self._turn - 1 + self.count)
        # A lane that took an item out of turn has passed others by.
        while self.size > 0 and self.ranks[self.pick()] < self._turn:
            self.set_rank(self.pick(), self._next_turn(self.pick()))

    def _next_turn(self, lane: i64) -> i64:
        return self._turn + (lane - self._turn) % self.count


@final
class TicketLanes(RankedLanes):
    """First come, first served. The fork or the join sets the ranks."""

    def __init__(self, count: i64) -> None:
        super().__init__([0] * count)


@final
class UserLanes(Lanes):
    """The fork or the join calls this function with the members."""

    def __init__(self, count: i64, function: Callable[..., Any]) -> None:
        super().__init__(count)
        self.function: Final = function

    def listed(self) -> list[int]:
        return sorted([int(self.members[i]) for i in range(self.size)])
