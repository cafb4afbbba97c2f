"""The jobs of a service that can interrupt them."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.network.engine.link import Link


@final
class Job:
    def __init__(self, item: i64, key: object, length: i64, turn: i64) -> None:
        self.item: Final = item
        self.key: Final = key
        self.length: Final = length
        self.turn: Final = turn
        self.left: i64 = length
        self.was_paused = False
        # The number of the server that has it, or had it last.
        self.server: i64 = 0


@final
class JobOrder:
    """Jobs from the least urgent to the most, which has the lowest key and, among equals, came first."""

    def __init__(self, owner: Link) -> None:
        self.jobs: Final[list[Job]] = []
        self._owner: Final = owner

    def add(self, job: Job) -> None:
        self.jobs.insert(self._position(job), job)

    def remove(self, job: Job) -> None:
        position = self._position(job)
        if position == len(self.jobs) or self.jobs[position] is not job:  # a key has changed, or they have no order
            position = self.jobs.index(job)
        del self.jobs[position]

    def _position(self, job: Job) -> int:
        low, high = 0, len(self.jobs)
        while low < high:
            middle = (low + high) >> 1
            if self._precedes(job, self.jobs[middle]):
                low = middle + 1
            else:
                high = middle
        return low

    def _precedes(self, first: Job, second: Job) -> bool:
        if first.key is not second.key:
            if self._owner.is_lower(first.key, second.key):
                return True
            if self._owner.is_lower(second.key, first.key):
                return False
        return first.turn < second.turn
