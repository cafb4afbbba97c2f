"""How evenly orders come in."""

from collections.abc import Iterable
from itertools import pairwise

from quaysim.delivery.problems.fields import above_zero
from quaysim.kernel.errors import ModelError


def dynamism(times: Iterable[float], length: float) -> float:
    """1 if the `times` are evenly spread over a period of this `length`, and 0 if they are all at once."""
    ordered = sorted(times)
    if len(ordered) < 2:
        raise ModelError(f"Dynamism needs at least two times, not {len(ordered)}.")
    even_gap = above_zero("length", length) / len(ordered)
    deviation = total = most = 0.0
    for earlier, later in pairwise(ordered):
        shortfall = max(even_gap - (later - earlier), 0.0)
        carry = shortfall / even_gap * deviation
        deviation = shortfall + carry
        total += deviation
        most += even_gap + carry
    return 1 - total / most
