"""Reasons why a run's figures may mislead."""

from collections.abc import Iterable

from quaysim.kernel.errors import listing
from quaysim.stats.figures import Figures

_MANY_AS_A_SHARE = 0.05
_MANY_AS_A_COUNT = 10


def _is_in_flow(part: Figures) -> bool:
    """Whether the items inside are just passing through, as in a delay that holds about as many as it usually does."""
    is_steady = part.left > part.inside and part.inside <= 1.5 * (part.occupancy.mean or 0)
    return part.kind == "tokens" or (part.kind == "delay" and is_steady)


def cautions(parts: Iterable[Figures]) -> tuple[str, ...]:
    crowded = [
        part
        for part in parts
        if part.inside >= max(_MANY_AS_A_COUNT, _MANY_AS_A_SHARE * part.entered) and not _is_in_flow(part)
    ]
    if not crowded:
        return ()
    worst = max(crowded, key=lambda part: part.inside)
    others = [part.path for part in crowded if part is not worst]
    return (
        f"{worst.inside:,} of the {worst.entered:,} items that entered {worst.path!r} are still inside"
        + (f", and so are many in {listing(others)}" if others else "")
        + ". Times leave them out, so they may be too low. Run for longer; if the number keeps growing, more items"
        " come than can be handled.",
    )
