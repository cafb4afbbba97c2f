"""Confidence intervals as the cells of a table, and the marks that stand where there is none."""

from collections.abc import Callable, Iterator, Sequence, Set

from quaysim.stats.estimate import Estimate, Reason

MARGIN = "+/-"
_GROWS, _UNSURE, _FIXED, _NOT_WORKED_OUT, _DILUTED = "!", "?", "=", ".", "v"
_MARKS: dict[str, str] = {
    Reason.CORRELATED: _UNSURE,
    Reason.TOO_FEW: _UNSURE,
    Reason.TOO_RARE: _UNSURE,
    Reason.DILUTED: _DILUTED,
    Reason.CONSTANT: _FIXED,
    Reason.NOT_RANDOM: _FIXED,
}
_MEANINGS = {
    _GROWS: "Overloaded: the level keeps growing, so there is no long-run mean and no interval.",
    _UNSURE: "No interval: the run is too short, or saw too little. The mean may be far off.",
    _DILUTED: "Too low, as is the mean number inside: the run went on after its log had ended.",
    _FIXED: "No interval: it did not vary by chance.",
    _NOT_WORKED_OUT: "No interval is worked out for this figure, or for lanes that share a row.",
}


def margins(figures: Sequence[Sequence[Estimate]], spell: Callable[[float], str]) -> list[str]:
    """A cell for each estimate, which may be followed by the level that it depends on.

    All are blank if there is neither an interval nor a doubt among them.
    """
    cells = [_margin(spell, *estimates) for estimates in figures]
    return cells if set(cells) - {"", _FIXED, _NOT_WORKED_OUT} else [""] * len(cells)


def explanations(cells: Set[str]) -> Iterator[str]:
    if any(cells):
        yield f"{MARGIN} The 95% confidence interval reaches at most this far from the mean."
    yield from (f"{mark:<{len(MARGIN)}} {meaning}" for mark, meaning in _MEANINGS.items() if mark in cells)


def _margin(spell: Callable[[float], str], estimate: Estimate, *levels: Estimate) -> str:
    if any(each.reason is Reason.GROWING for each in (estimate, *levels)):
        return _GROWS
    if estimate.mean is None:
        return ""
    if estimate.low is None or estimate.high is None:
        return _MARKS.get(estimate.reason, _NOT_WORKED_OUT)
    # Intervals are lopsided where the figures are skewed. The longer side errs towards caution.
    return spell(max(estimate.high - estimate.mean, estimate.mean - estimate.low))
