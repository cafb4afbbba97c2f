"""How far a real-time clock was behind its schedule."""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from quaysim.kernel.checks import check_quantile

LOG_LENGTH = 100_000


class Late(NamedTuple):
    """What was due at the simulated `time` began this many wall-clock `seconds` late."""

    time: float
    seconds: float


class Lateness:
    """The latest 100,000 entries, oldest first. `count` and `max` cover the whole run. Any thread may read it."""

    def __init__(self) -> None:
        self._entries: deque[Late] = deque(maxlen=LOG_LENGTH)
        self.count = 0
        self.max = 0.0

    def add(self, time: float, seconds: float) -> None:
        self._entries.append(Late(time, seconds))
        self.count += 1
        self.max = max(self.max, seconds)

    def quantile(self, q: float) -> float:
        """The least lateness, in seconds, that a share `q` of the entries do not exceed. NaN if there are none."""
        check_quantile(q)
        ordered = sorted(entry.seconds for entry in self)
        return ordered[max(math.ceil(q * len(ordered)) - 1, 0)] if ordered else math.nan

    def __iter__(self) -> Iterator[Late]:
        return iter(self._entries.copy())

    def __len__(self) -> int:
        return len(self._entries)
