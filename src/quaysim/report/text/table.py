"""The summary of a run, as plain text."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from rich.cells import cell_len
from rich.console import Console
from rich.table import Column as RichColumn
from rich.table import Table
from rich.text import Text

from quaysim.report.text.causes import about_causes
from quaysim.report.text.key_figures import key_rows
from quaysim.report.text.layout import INSIDE, ITEMS, MARK, NOTHING, UTILIZATION, Column, PartGrid, lay_out, notes
from quaysim.report.text.margins import MARGIN
from quaysim.report.text.measures import listed_measures
from quaysim.report.text.spelling import printable
from quaysim.scene.description import Description
from quaysim.stats.figures import Figures

_WIDTH = 100
_ORDINARY_LABEL = 32
# The columns that give way, in this order, where the labels need their room.
_SPARE_COLUMNS = ((ITEMS, "left"), (UTILIZATION, MARGIN), (INSIDE, "limit"), (INSIDE, "max"))
_GAP, _TOPIC_GAP = "  ", "   "


def summary(
    heading: str, parts: list[Figures], time_unit: str, warnings: Sequence[str], fold: bool, description: Description
) -> str:
    """Key figures, tables of the parts and of the user's own figures, then measures, findings and warnings."""
    layout = lay_out(parts, time_unit, fold)
    grids = [_fitted(grid) for grid in (layout.parts, layout.own) if grid.rows]
    tables = [list(_grid_lines(grid)) for grid in grids]
    if tables:
        tables[-1] += [line for note in notes(*grids) for line in _wrapped(note)]
    measures = list(_measure_lines(listed_measures(parts, fold)))
    blocks = [
        _heading_lines(heading),
        _key_lines(key_rows(description, parts)),
        *tables,
        measures if tables or measures else [NOTHING],
        _wrapped(layout.verdict),
        [line for sentence in about_causes(parts, time_unit) for line in _wrapped(sentence)],
        *(_wrapped(f"Warning: {warning}") for warning in warnings),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _key_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    table = Table.grid(
        RichColumn(overflow="fold"), RichColumn(justify="right"), RichColumn(), RichColumn(), padding=(0, 1)
    )
    for name, *cells in rows:
        table.add_row(*(Text(printable(cell)) for cell in (f"{name}:", *cells)))
    return _drawn(table) if rows else []


def _drawn(table: Table) -> list[str]:
    console = Console(width=_WIDTH, color_system=None, force_jupyter=False, legacy_windows=False)
    return ["".join(piece.text for piece in line).rstrip() for line in console.render_lines(table, pad=False)]


def _heading_lines(heading: str) -> list[str]:
    """A long heading breaks between the scenario and the run."""
    scenario, colon, run = heading.rpartition(": ")
    return _wrapped(heading) if len(heading) <= _WIDTH else [*_wrapped(scenario + colon), *_wrapped(run)]


def _labels(grid: PartGrid) -> list[str]:
    return ["  " * row.depth + row.label for row in grid.rows]


def _fitted(grid: PartGrid) -> PartGrid:
    columns = grid.columns
    needed = min(max(map(cell_len, _labels(grid))), _ORDINARY_LABEL)
    for spare in _SPARE_COLUMNS:
        if _room_for_labels(_lines(columns)[0]) < needed:
            columns = [column for column in columns if (column.topic, column.name) != spare]
    return grid._replace(columns=columns)


def _room_for_labels(line: str) -> int:
    return _WIDTH - len(f"{_GAP}{line} {MARK}")


def _grid_lines(grid: PartGrid) -> Iterator[str]:
    top, names, *lines = _lines(grid.columns)
    room, labels = _room_for_labels(names), _labels(grid)
    width = max((width for width in map(cell_len, labels) if width <= room), default=0)
    margin = " " * width + _GAP
    yield (margin + top).rstrip()
    yield margin + names
    yield "-" * len(margin + names)
    for row, label, line in zip(grid.rows, labels, lines, strict=True):
        # A label is never cut short, as its end may be all that tells it from the next.
        start = f"{label}\n{margin}" if cell_len(label) > width else label + margin[cell_len(label) :]
        yield f"{start}{line} {MARK}" if row is grid.marked else (start + line).rstrip()
    yield "-" * len(margin + names)


def _lines(columns: Sequence[Column]) -> list[str]:
    """Two lines of headings, then the figures of each row."""
    topics = [_topic_lines(topic, list(members)) for topic, members in groupby(columns, lambda column: column.topic)]
    return [_TOPIC_GAP.join(pieces) for pieces in zip(*topics, strict=True)]


def _topic_lines(topic: str, columns: Sequence[Column]) -> list[str]:
    """The topic, the names of its columns and their cells, in lines of one width."""
    aligned = []
    for column in columns:
        width = max(map(len, [column.name, *column.cells]))
        aligned.append([text.rjust(width) for text in [column.name, *column.cells]])
    lines = [_GAP.join(cells).rjust(len(topic)) for cells in zip(*aligned, strict=True)]
    return [topic.center(len(lines[0])), *lines]


def _measure_lines(listed: Sequence[tuple[str, Mapping[str, str]]]) -> Iterator[str]:
    """Each part's label and its measures, which run on under each other."""
    indent = min(max((cell_len(f"{label}:") for label, _ in listed), default=0), _WIDTH // 3)
    for label, measures in listed:
        line = f"{label}:" + " " * (indent - cell_len(f"{label}:"))
        for place, (name, amount) in enumerate(measures.items(), 1):
            phrase = f" {name} {amount}" + ";" * (place < len(measures))
            if cell_len(line + phrase) > _WIDTH:
                yield line
                line = " " * indent
            line += phrase
        yield line


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(printable(text), _WIDTH, subsequent_indent="   ", break_long_words=False)
