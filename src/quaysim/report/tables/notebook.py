"""The summary of a run, as HTML for a notebook."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from quaysim.report.tables.layout import MARK, NOTHING, PartGrid, lay_out, notes
from quaysim.report.text.causes import about_causes
from quaysim.report.text.key_figures import key_rows
from quaysim.report.text.measures import in_a_line, listed_measures
from quaysim.report.text.spelling import html_text
from quaysim.report.text.wording import Wording
from quaysim.scene.description import Description
from quaysim.stats.figures import Figures

# These classes keep MathJax 2 and 3 from taking a label with dollar signs for a formula.
_OPENING = '<div class="tex2jax_ignore mathjax_ignore">'


def html_summary(
    heading: str, parts: Sequence[Figures], time_unit: str, warnings: Sequence[str], description: Description
) -> str:
    """What `summary` prints, with no column left out for lack of room."""
    layout = lay_out(parts, time_unit, fold=True)
    tables = [html_table(grid) for grid in (layout.parts, layout.own) if grid.rows]
    measures = [f"{label}: {in_a_line(listed)}" for label, listed in listed_measures(parts)]
    blocks = [
        f"<p><b>{html_text(heading)}</b></p>",
        _paragraph([f"{name}: {' '.join(cells)}" for name, *cells in key_rows(description, parts)]),
        *tables,
        _paragraph(list(notes(layout.parts, layout.own))),
        _paragraph(measures if tables or measures else [NOTHING]),
        _paragraph([layout.about_busiest]),
        _paragraph(list(about_causes(parts, Wording(description, time_unit)))),
        *(f"<p><b>Warning:</b> {html_text(warning)}</p>" for warning in warnings),
    ]
    return "\n".join([_OPENING, *filter(None, blocks), "</div>"])


def html_table(grid: PartGrid) -> str:
    return "".join(_table(grid))


def _table(grid: PartGrid) -> Iterator[str]:
    yield "<table><thead><tr><th></th>"
    for topic, columns in groupby(grid.columns, lambda column: column.topic):
        yield f'<th colspan="{len(list(columns))}" style="text-align:center">{html_text(topic)}</th>'
    yield "</tr><tr><th></th>"
    yield from (f'<th scope="col">{html_text(column.name)}</th>' for column in grid.columns)
    yield "</tr></thead><tbody>"
    for index, row in enumerate(grid.rows):
        label = f"{row.label} {MARK}" if index in grid.marked else row.label
        yield f'\n<tr><th scope="row" style="text-align:left;padding-left:{0.5 + row.depth}em">{html_text(label)}</th>'
        yield from (f'<td style="text-align:right">{html_text(column.cells[index])}</td>' for column in grid.columns)
        yield "</tr>"
    yield "</tbody></table>"


def _paragraph(lines: Sequence[str]) -> str:
    return f"<p>{'<br>'.join(map(html_text, lines))}</p>" if any(lines) else ""
