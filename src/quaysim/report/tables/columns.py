"""Columns of plain text, which Rich lines up."""

from collections.abc import Iterable

from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

_UNLIMITED = 10_000


def side_by_side(columns: Iterable[Iterable[str]], gap: int, justify: JustifyMethod = "left") -> Table:
    # Rich takes long over each cell, so a whole column is one.
    table = Table.grid(padding=(0, gap))
    table.add_row(*(Text("\n".join(column), justify=justify) for column in columns))
    return table


def lines_of_table(table: Table, width: int = _UNLIMITED) -> list[str]:
    console = Console(width=width, color_system=None, force_jupyter=False, legacy_windows=False)
    return ["".join(piece.text for piece in line).rstrip() for line in console.render_lines(table, pad=False)]
