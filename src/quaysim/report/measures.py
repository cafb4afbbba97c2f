"""The figures that only some kinds of part have."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from quaysim.report.text import count, printable
from quaysim.stats.figures import ESTIMATES, Figures


def has_only_totals(part: Figures) -> bool:
    """Whether it has measures but no times or levels, so that its row in the table would be mostly blank."""
    return bool(part.measures) and all(getattr(part, name).mean is None for name in ESTIMATES)


def measure_phrases(parts: Sequence[Figures]) -> list[tuple[str, list[str]]]:
    """The label of each part that has measures, and a phrase for each of them."""
    return [(printable(part.path) + ":", phrases) for part in parts if (phrases := _phrases(part))]


def measure_lines(parts: Sequence[Figures], width: int) -> Iterator[str]:
    """Each part's label and its measures, which run on under each other."""
    listed = measure_phrases(parts)
    indent = min(max((cell_len(label) for label, _ in listed), default=0), width // 3)
    for label, phrases in listed:
        line = label + " " * (indent - cell_len(label))
        for phrase in [f"{phrase};" for phrase in phrases[:-1]] + phrases[-1:]:
            if cell_len(f"{line} {phrase}") > width:
                yield line
                line = " " * indent
            line += f" {phrase}"
        yield line


def _phrases(part: Figures) -> list[str]:
    counts = ("entered", "left", "lost") if has_only_totals(part) else ()
    phrases = [f"{name} {count(getattr(part, name))}" for name in counts if getattr(part, name)]
    return phrases + [
        printable(f"{name.replace('_', ' ')} {count(measure.value)} {measure.unit}".rstrip())
        for name, measure in part.measures.items()
        if measure.value is not None
    ]
