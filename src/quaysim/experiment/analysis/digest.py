"""The few figures of a study that are worth a first look, as text and as HTML."""

import html
import math
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from quaysim.experiment.analysis.evidence import Evidence
from quaysim.experiment.analysis.samples import Sample
from quaysim.experiment.outcomes import Figure
from quaysim.report.sweep import Answer, Interval, spelled_value
from quaysim.report.text.nouns import is_unnamed
from quaysim.report.text.spelling import isolated, number, printable, readable
from quaysim.stats.figures import COUNTS, ESTIMATES, TOTALS, is_a_time

_WIDTH = 100
_GAP = 3
_MOST_ROWS = 40
_DRIFTS = "!"
_DRIFT_EXPLAINED = f"{_DRIFTS} Runs were overloaded, so this depends on their length and has no interval."
_DIFFERENCE_THAT_MATTERS = 0.02


class PointGrid(NamedTuple):
    """Two rows of headings, then a row for each point."""

    rows: list[list[str]]
    parameters: int
    """How many columns, from the left, hold parameters."""
    hidden: int


def telling_figures(samples: Sequence[Sample], wanted: Sequence[Figure], most: int) -> list[Figure]:
    """The wanted figures, then a cost and other outcomes of the model, then the parts that differ most."""
    every = dict.fromkeys(figure for sample in samples[:_MOST_ROWS] for figure in sample.figures)
    means = {
        figure: [mean for sample in samples[:_MOST_ROWS] if math.isfinite(mean := sample.interval(figure).mean)]
        for figure in every
        if "." not in figure[1] or figure[1] == "time.p95"
    }
    known = [figure for figure in means if any(means[figure])]
    spread = {figure: float(np.ptp(means[figure])) for figure in known}
    differing = [f for f in known if spread[f] > _DIFFERENCE_THAT_MATTERS * max(map(abs, means[f]))]
    pool = differing or known

    def with_measure(*measures: str) -> list[Figure]:
        return [figure for figure in pool if figure[1] in measures]

    def largest(figures: list[Figure]) -> list[Figure]:
        return sorted(figures, key=lambda figure: -(spread[figure] or max(means[figure])))

    def is_end(label: str) -> bool:
        return (label, "time") in means and (label, "occupancy") not in means

    ends = [figure for figure in known if figure[1] in ("time", "time.p95") and is_end(figure[0])]
    ends.sort(key=lambda figure: is_unnamed(figure[0]))
    stays = [figure for figure in with_measure("time") if not is_end(figure[0])]
    # A node's own value, such as the size of its batches, is no outcome of the model. Where items end up is.
    ranked = [
        *[figure for figure in known if figure[1] == "cost"][:1],
        *[figure for figure in with_measure("value") if (figure[0], "time") not in means][:3],
        *ends[:2],
        *[figure for figure in with_measure("left") if is_end(figure[0]) and 2 * spread[figure] > max(means[figure])][
            :1
        ],
        *largest(with_measure("lost"))[:1],
        *largest(with_measure("utilization"))[:1],
        *largest(stays)[:2],
        *(figure for figure in pool if figure[1].partition(".")[0] not in (*COUNTS, *TOTALS, *ESTIMATES)),
    ]
    chosen = list(dict.fromkeys([*wanted, *ranked])) or pool
    return chosen[: max(most, len(wanted))]


def grid(evidence: Evidence, figures: Sequence[Figure], baselines: Mapping[int, int] | None = None) -> PointGrid:
    """The figures at each point, or else their differences from its baseline."""
    names, unit = list(evidence.points[0]), evidence.manifest.time_unit
    headings, scales = [], []
    for figure in figures:
        quantity, (label, measure) = evidence.quantity(figure), figure
        own = label, f"{measure} ({unit})" if unit and is_a_time(measure) else measure
        headings.append((quantity.title, quantity.unit and f"({quantity.unit})") if quantity.title else own)
        scales.append(quantity.scale if quantity.title else 1)
    rows = [[""] * len(names) + [first for first, _ in headings], names + [second for _, second in headings]]
    indices = list(range(len(evidence.points)) if baselines is None else baselines)
    for index in indices[:_MOST_ROWS]:
        sample, involved = evidence.samples[index], [index]
        if baselines is not None:
            sample, involved = sample.minus(evidence.samples[baselines[index]]), [index, baselines[index]]
        cells = [
            _cell(sample.interval(figure).times(scale), any(evidence.drifts(each, figure) for each in involved))
            for figure, scale in zip(figures, scales, strict=True)
        ]
        rows.append([*map(spelled_value, evidence.points[index].values()), *cells])
    return PointGrid([[printable(cell) for cell in row] for row in rows], len(names), max(len(indices) - _MOST_ROWS, 0))


def plain_grid(rows: Sequence[Sequence[str]]) -> PointGrid:
    """Of rows with one row of headings."""
    return PointGrid([[""] * len(rows[0]), *([printable(cell) for cell in row] for row in rows)], 1, 0)


def as_text(heading: str, table: PointGrid, notes: Sequence[str]) -> str:
    blocks = [wrapped(heading), *("\n".join(lines) for lines in _panels(table)), *map(wrapped, _notes(table, notes))]
    return "\n\n".join(blocks)


def answer_as_text(answer: Answer) -> str:
    return "\n".join(map(wrapped, [*answer.opening, *(f"- {reason}" for reason in answer.reasons)]))


def as_html(answer: Answer | None, heading: str, table: PointGrid, notes: Sequence[str]) -> str:
    def rows(listed: Sequence[Sequence[str]], tag: str) -> str:
        return "".join(f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in row)}</tr>" for row in listed)

    def paragraph(text: str) -> str:
        return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>'

    body = f"<table><thead>{rows(table.rows[:2], 'th')}</thead><tbody>{rows(table.rows[2:], 'td')}</tbody></table>"
    above = [str(answer), heading] if answer else [heading]
    return f"<div>{''.join(map(paragraph, above))}{body}{''.join(map(paragraph, _notes(table, notes)))}</div>"


def _notes(table: PointGrid, notes: Sequence[str]) -> list[str]:
    return [
        *[f"{table.hidden:,} more points are not shown. Export the study to see them."] * bool(table.hidden),
        *[_DRIFT_EXPLAINED] * any(cell.endswith(_DRIFTS) for row in table.rows[2:] for cell in row[table.parameters :]),
        *notes,
    ]


def _cell(interval: Interval, drifts: bool) -> str:
    if math.isnan(interval.mean):
        return "-"
    return f"{number(interval.mean)} {_DRIFTS if drifts else interval.margin()}".rstrip()


def _panels(table: PointGrid) -> Iterator[list[str]]:
    """The table in as many pieces as the width demands, each with the parameters."""
    from rich.cells import cell_len

    from quaysim.report.tables.columns import lines_of_table, side_by_side

    widths = [max(map(cell_len, column)) for column in zip(*table.rows, strict=True)]
    panels: list[list[int]] = []
    for column in range(table.parameters, len(widths)):
        if not panels or sum(widths[each] + _GAP for each in panels[-1]) + widths[column] > _WIDTH:
            panels.append(list(range(table.parameters)))
        panels[-1].append(column)
    for columns in panels:
        cells = ([isolated(row[column]) for row in table.rows] for column in columns)
        lines = lines_of_table(side_by_side(cells, _GAP, "right"))
        rule = "-" * (sum(widths[column] + _GAP for column in columns) - _GAP)
        yield [*filter(None, lines[:2]), rule, *lines[2:], rule]


def wrapped(text: str) -> str:
    # A command must stay on one line to be copied.
    first, *rest = re.split(r"\n(?=  Repeat it with: )", text)
    lines = textwrap.wrap(readable(first), _WIDTH, subsequent_indent="   ", break_long_words=False)
    return "\n".join([*lines, *map(printable, rest)])
