"""Reasons why a run's figures may mislead."""

from collections.abc import Iterable

from quaysim.kernel.errors import listing
from quaysim.stats.figures import Figures

_MANY_AS_A_SHARE = 0.05
_MANY_AS_A_COUNT = 10


def cautions(parts: Iterable[Figures]) -> tuple[str, ...]:
    crowded = [
        part
        for part in parts
        if part.inside >= max(_MANY_AS_A_COUNT, _MANY_AS_A_SHARE * part.entered) and part.kind != "tokens"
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
