"""How many cranes each ship gets, and which ones, given that they cannot pass each other."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.kernel.engine.backlog import zeros
from quaysim.port.engine.cranes import QuayCrane, ShipJob

# Of cranes that stand at one place, a ship keeps those that it has.
_COST_OF_A_CHANGE: Final = 1e-3
_FAR: Final = 1e300


def share_cranes(jobs: list[ShipJob], cranes: i64) -> bool:
    """One for each ship in order, and the rest to the earliest. True if any ship's share has changed."""
    spare = max(cranes - len(jobs), 0)
    has_changed = False
    for job in jobs:
        more = min(job.most - 1, spare)
        share = i64(cranes > 0) + more
        cranes, spare = cranes - 1, spare - more
        has_changed = has_changed or share != job.share
        job.share = share
    return has_changed


def assign(cranes: list[QuayCrane], jobs: list[ShipJob], now: i64) -> None:
    """Give each ship its share as a row of neighbours, with the least travel in all. Both lists run along the quay.

    A plan is known by how many cranes it leaves unused before each ship, a number that never falls along the quay.
    """
    used: i64 = 0
    for job in jobs:
        used += job.share
    choices = len(cranes) - used + 1
    positions = vec[float]([0.0] * len(cranes))
    for number in range(len(cranes)):
        positions[number] = cranes[number].position_at(now)
    # The least travel for the ships so far, with at most so many unused; and how many each ship then leaves.
    least = vec[float]([0.0] * choices)
    chosen = zeros(choices * len(jobs))
    first: i64 = 0
    row: i64 = 0
    for job in jobs:
        middle, share = job.middle, job.share
        travel, lowest = 0.0, _FAR
        best: i64 = 0
        for number in range(first, first + share - 1):
            travel += abs(positions[number] - middle)
        for unused in range(choices if share > 0 else 0):
            low, high = first + unused, first + unused + share - 1
            travel += abs(positions[high] - middle)
            cost = least[unused] + travel
            if cost < lowest:
                cost += _COST_OF_A_CHANGE * float(
                    i64(cranes[low].target is not job) + i64(cranes[high].target is not job)
                )
                if cost < lowest:
                    lowest, best = cost, unused
            least[unused], chosen[row + unused] = lowest, best
            travel -= abs(positions[low] - middle)
        first, row = first + share, row + choices
    for crane in cranes:
        crane.target = None
    unused = choices - 1
    for job in reversed(jobs):
        first, row = first - job.share, row - choices
        if job.share > 0:
            unused = chosen[row + unused]
            for number in range(first + unused, first + unused + job.share):
                cranes[number].target = job


def send_off(cranes: list[QuayCrane], now: i64, micros_per_metre: float) -> None:
    """Have each crane go to its ship, as far as those let it that stand at one. Unused ones make way.

    The goals are in the order of the cranes, and all move at one speed, so none passes another.
    """
    goals = vec[float]([0.0] * len(cranes))
    standing = bound = -_FAR
    for number in range(len(cranes)):
        crane = cranes[number]
        target = crane.target
        if crane.job is not None:
            standing = bound = goals[number] = crane.goal
        elif target is not None:
            bound = goals[number] = max(target.middle, standing)
        else:
            goals[number] = max(crane.position_at(now), bound)
    bound = _FAR
    for number in range(len(cranes) - 1, -1, -1):
        crane = cranes[number]
        bound = crane.goal if crane.job is not None else min(goals[number], bound)
        crane.head_for(bound, now, micros_per_metre)
