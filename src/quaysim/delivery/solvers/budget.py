"""How long a search may go on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from time import perf_counter

_DEFAULT_ITERATIONS = 2000


@dataclass(frozen=True)
class Budget:
    """A search ends at whichever limit comes first. Only one without `seconds` is reproducible."""

    seconds: float | None = None
    iterations: int | None = None

    def spend(self) -> Iterator[float]:
        """The share that is used up, before each iteration. The seconds count from this call."""
        return self._shares(perf_counter())

    def _shares(self, started: float) -> Iterator[float]:
        iterations = self.iterations or (None if self.seconds else _DEFAULT_ITERATIONS)
        for done in count():
            of_time = (perf_counter() - started) / self.seconds if self.seconds else 0.0
            share = max(of_time, done / iterations if iterations else 0.0)
            if share >= 1:
                return
            yield share
