"""The solver `pyvrp`, for hard windows: the fewest vehicles first, and then the least distance."""

from collections.abc import Iterator

from quaysim.delivery.solvers.budget import Budget
from quaysim.delivery.solvers.snapshot import FleetSnapshot, Schedule


def solve_with_pyvrp(snapshot: FleetSnapshot, budget: Budget) -> Iterator[Schedule]:
    raise NotImplementedError
