"""What processes have in common: those with one label their figures, and those with one function too their draws."""

from typing import Any, Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

from quaysim.kernel.engine.backlog import zeros
from quaysim.kernel.engine.calendar import Calendar
from quaysim.kernel.randomness.variates import Answers
from quaysim.processes.generators import may_return_a_value
from quaysim.resources.engine.causes import CauseTotals
from quaysim.stats.engine.meters import LevelMeter, TimeMeter

# What processes have done with a part. One that is ever awaited does not count as ignored.
USED: Final[i64] = 1
IGNORED: Final[i64] = 2
AWAITED: Final[i64] = 3


@final
class ProcessGroup:
    """The processes with one label. Those with none are grouped by their function, and are not measured."""

    def __init__(self, calendar: Calendar, label: str, is_measured: bool) -> None:
        self.label: Final = label
        self.is_measured: Final = is_measured
        self.counts_causes = is_measured
        self.started: i64 = 0
        self.failed: i64 = 0
        self.level: Final = LevelMeter(calendar)
        self.times: Final = TimeMeter(calendar)
        self.causes: Final = CauseTotals(calendar)
        self.has_been_interrupted = False
        # The addresses of the parts that they have used.
        self.used: Final[list[int]] = []
        self._uses = vec[i64]()

    def note(self, address: i64, use: i64) -> None:
        if address >= len(self._uses):
            self._uses = extend(self._uses, zeros(address + 1))
        if self._uses[address] < use:
            if self._uses[address] == 0:
                self.used.append(address)
            self._uses[address] = use

    def ignored(self) -> list[int]:
        """The addresses of the resources that they claim, but have never waited for when they had to."""
        return [address for address in self.used if self._uses[address] == IGNORED]


@final
class ProcessKind:
    """The processes with one function and one label."""

    def __init__(self, code: Any, function: str, label: Any, group: ProcessGroup) -> None:
        self.code: Final = code
        self.returns_values: Final[bool] = may_return_a_value(code)
        self.function: Final = function
        self.label: Final = label
        self.group: Final = group
        self.durations: Answers | None = None
