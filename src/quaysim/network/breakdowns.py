"""How machines fail."""

from dataclasses import dataclass
from typing import Any, Literal

from quaysim.kernel.checks import check_option
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.kernel.randomness.variates import Durations
from quaysim.kernel.units import to_micros
from quaysim.network.builder.context import BuildContext
from quaysim.network.engine.link import Link
from quaysim.resources.engine.failures import FailureProcess, Machine


@dataclass(frozen=True, kw_only=True)
class Breakdowns:
    """Each server or vehicle fails on its own. Its job waits for the repair, and then goes on where it was.

    `every` is the time from a repair to the next failure, and `repair` the time that it is then down, each a constant
    or a distribution. `every` counts only time at work, unless `by` is "clock".
    """

    every: Any
    repair: Any
    by: Literal["busy", "clock"] = "busy"

    def __post_init__(self) -> None:
        with located("Breakdowns"):
            check_option("by", self.by, ("busy", "clock"))
        for name, time in (("every", self.every), ("repair", self.repair)):
            with located(f"Breakdowns, {name}"):
                if as_distribution(time) is None and to_micros(time, 1_000) == 0 and name == "every":
                    raise ModelError("it must be above zero.")

    def _wear(self, site: BuildContext, owner: Link, machine: Machine, number: int) -> FailureProcess:
        every, repair = (
            Durations(time, site.stream(owner.label, f"{purpose} {number}"), site.clock.scale)
            for purpose, time in (("failures", self.every), ("repairs", self.repair))
        )
        return FailureProcess(owner, machine, every, repair, self.by == "clock")
