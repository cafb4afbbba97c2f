"""The summary of a run, as plain text."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from rich.align import Align
from rich.cells import cell_len
from rich.table import Column as RichColumn
from rich.table import Table
from rich.text import Text

from quaysim.report.tables.columns import lines_of_table, side_by_side
from quaysim.report.tables.layout import INSIDE, ITEMS, MARK, NOTHING, UTILIZATION, PartGrid, TextColumn, lay_out, notes
from quaysim.report.tables.margins import MARGIN
from quaysim.report.text.causes import about_causes
from quaysim.report.text.key_figures import key_rows
from quaysim.report.text.measures import listed_measures
from quaysim.report.text.spelling import isolated, printable
from quaysim.report.text.wording import Wording
from quaysim.scene.description import Description
from quaysim.stats.figures import Figures

_WIDTH = 100
_ORDINARY_LABEL = 32
# The columns that give way, in this order, where the labels need their room.
_SPARE_COLUMNS = ((ITEMS, "left"), (UTILIZATION, MARGIN), (INSIDE, "limit"), (INSIDE, "max"))
_GAP, _TOPIC_GAP = 2, 3
_QUOTED = re.compile("'[^']*'")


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
        _wrapped(layout.about_busiest),
        [line for sentence in about_causes(parts, Wording(description, time_unit)) for line in _wrapped(sentence)],
        *(_wrapped(f"Warning: {warning}") for warning in warnings),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _key_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    table = Table.grid(
        RichColumn(overflow="fold"), RichColumn(justify="right"), RichColumn(), RichColumn(), padding=(0, 1)
    )
    for name, *cells in rows:
        table.add_row(*(Text(isolated(printable(cell))) for cell in (f"{name}:", *cells)))
    return lines_of_table(table, _WIDTH) if rows else []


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
        if _room_for_labels(columns) < needed:
            columns = [column for column in columns if (column.topic, column.name) != spare]
    return grid._replace(columns=columns)


def _room_for_labels(columns: Sequence[TextColumn]) -> int:
    widest = [column._replace(cells=[max(column.cells, key=len)]) for column in columns]
    return _WIDTH - _GAP - len(f"{_figure_lines(widest)[1]} {MARK}")


def _grid_lines(grid: PartGrid) -> Iterator[str]:
    room, labels = _room_for_labels(grid.columns), _labels(grid)
    beside = ["", "", *(isolated(label) if cell_len(label) <= room else "" for label in labels)]
    top, names, *lines = lines_of_table(side_by_side([beside, _figure_lines(grid.columns)], _GAP))
    rule = "-" * len(names)
    yield from (top, names, rule)
    marks = [MARK * (place in grid.marked) for place in range(len(lines))]
    _, *lines = lines_of_table(side_by_side([[names, *lines], ["", *marks]], 1))
    for label, line in zip(labels, lines, strict=True):
        # A label is never cut short, as its end may be all that tells it from the next.
        yield f"{label}\n{line}" if cell_len(label) > room else line
    yield rule


def _figure_lines(columns: Sequence[TextColumn]) -> list[str]:
    """Two lines of headings, then the figures of each row."""
    topics = {topic: list(members) for topic, members in groupby(columns, lambda column: column.topic)}
    table = Table.grid(padding=(0, _TOPIC_GAP))
    table.add_row(*(Text(topic, justify="center") for topic in topics))
    table.add_row(*(Align.right(_topic_table(members)) for members in topics.values()))
    return lines_of_table(table)


def _topic_table(columns: Sequence[TextColumn]) -> Table:
    return side_by_side(([column.name, *column.cells] for column in columns), _GAP, "right")


def _measure_lines(listed: Sequence[tuple[str, Mapping[str, str]]]) -> Iterator[str]:
    """Each part's label and its measures, which run on under each other."""
    indent = min(max((cell_len(f"{label}:") for label, _ in listed), default=0), _WIDTH // 3)
    for label, measures in listed:
        line = isolated(f"{label}:") + " " * (indent - cell_len(f"{label}:"))
        for place, (name, amount) in enumerate(measures.items(), 1):
            phrase = f" {name} {amount}" + ";" * (place < len(measures))
            if cell_len(line + phrase) > _WIDTH:
                yield line
                line = " " * indent
            line += phrase
        yield line


def _wrapped(text: str) -> list[str]:
    lines = textwrap.wrap(printable(text), _WIDTH, subsequent_indent="   ", break_long_words=False)
    return [_QUOTED.sub(lambda found: isolated(found[0]), line) for line in lines]
