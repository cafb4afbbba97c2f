"""How evenly orders come in."""

from collections.abc import Iterable
from itertools import pairwise

from quaysim.delivery.problems.fields import above_zero, items
from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import ModelError


def dynamism(times: Iterable[float], length: float) -> float:
    """1 if the `times` are evenly spread over a period of this `length`, and 0 if they are all at once."""
    listed = items("times", times)
    if not all(map(is_number, listed)):
        raise ModelError(f"times must be plain numbers, not {listed!r:.200}.")
    ordered = sorted(listed)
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
