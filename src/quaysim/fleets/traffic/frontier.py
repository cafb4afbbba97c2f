"""The steps of a search, and which of them to take next."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from quaysim.fleets.traffic.plans import Lane, Opening, PlannedVehicle, TrafficNode

NONE: Final[i64] = -1


@final
class Step:
    """Getting into one opening at one node."""

    def __init__(self, index: i64, node: TrafficNode) -> None:
        self.index: Final = index
        self.parent: i64 = -1
        self.node = node
        self.opening: Opening = node
        self.lane: Lane | None = None
        # When the vehicle lets go of the node before, when it takes this one, and when it is on it.
        self.cleared = 0.0
        self.enter = 0.0
        self.ready = 0.0
        # What the way so far costs beyond its time.
        self.penalty = 0.0
        self.is_past_goal = False
        self.is_stop = False
        # The lane from here that has been tried ahead of the others, by its place in the graph's arrays.
        self.tried: i64 = NONE
        # The vehicle that would have to be moved from here first.
        self.blocker: PlannedVehicle | None = None


@final
class Frontier:
    """A binary heap. Its steps are used again by the next search."""

    def __init__(self) -> None:
        self.size: i64 = 0
        self._steps = vec[Step]()
        self._used: i64 = 0
        # Most steps are the best so far and are taken next, so that one is kept out of the heap.
        self._best: i64 = NONE
        self._best_key = 0.0
        self._in_heap: i64 = 0
        self._keys = vec[float]()
        self._indices = vec[i64]()

    def clear(self) -> None:
        self.size = self._used = self._in_heap = 0
        self._best = NONE

    def add(self, key: float, node: TrafficNode) -> Step:
        """A step for the caller to fill in."""
        index = self._used
        if index == len(self._steps):
            self._steps = append(self._steps, Step(index, node))
            self._keys = append(self._keys, 0.0)
            self._indices = append(self._indices, 0)
        self._used = index + 1
        self.push(key, index)
        step = self._steps[index]
        step.node, step.tried = node, NONE
        return step

    def push(self, key: float, index: i64) -> None:
        """Put a step on the heap that is not there."""
        self.size += 1
        if self._best == NONE:
            if self._in_heap == 0 or key < self._keys[0]:
                self._best, self._best_key = index, key
                return
        elif key < self._best_key:
            key, index, self._best_key, self._best = self._best_key, self._best, key, index
        keys, indices = self._keys, self._indices
        place = self._in_heap
        self._in_heap = place + 1
        while place > 0:
            above = (place - 1) >> 1
            if keys[above] <= key:
                break
            keys[place], indices[place] = keys[above], indices[above]
            place = above
        keys[place], indices[place] = key, index

    def pop(self) -> Step:
        self.size -= 1
        best, self._best = self._best, NONE
        if best != NONE:
            return self._steps[best]
        keys, indices = self._keys, self._indices
        best = indices[0]
        self._in_heap -= 1
        size = self._in_heap
        key, index = keys[size], indices[size]
        place: i64 = 0
        below: i64 = 1
        while below < size:
            if below + 1 < size and keys[below + 1] < keys[below]:
                below += 1
            if key <= keys[below]:
                break
            keys[place], indices[place] = keys[below], indices[below]
            place, below = below, 2 * below + 1
        keys[place], indices[place] = key, index
        return self._steps[best]

    def way_to(self, step: Step) -> list[Step]:
        way = [step]
        while step.parent >= 0:
            step = self._steps[step.parent]
            way.append(step)
        way.reverse()
        return way
