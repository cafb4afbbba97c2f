"""The report of a study."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from quaysim.formats.output import FilePath
from quaysim.report.charts.sweep_charts import MOST_DIFFERENCES, difference_chart, effect_caption, effect_chart
from quaysim.report.diagram.svg import draw_for_a_page
from quaysim.report.pages.assumptions import Assumptions
from quaysim.report.pages.page import Panel, write_page
from quaysim.report.sweep import DESIGN, Answer, DesignPoint, Interval, Outcomes, Sweep, capitalized, describe_point
from quaysim.report.text.spelling import number, percent
from quaysim.scene.description import Description
from quaysim.stats.warnings import ResultWarning

_MOST_ROWS = 200
_MOST_PARAMETERS = 6
_MOST_FIGURES_TOLD = 4
_MOST_DIFFERENCES_TOLD = 4
_MOST_PARTS_NAMED = 3


class Cell(NamedTuple):
    mean: str
    margin: str
    is_clear: bool = False


class Background(NamedTuple):
    """What the page of any study says about the model and its runs."""

    title: str
    lead: str
    warnings: Sequence[ResultWarning]
    description: Description
    drawn_for: str
    assumptions: Assumptions
    settings: Mapping[str, str]


class Exhibit(NamedTuple):
    """The charts and the table that bear an answer out."""

    panels: Sequence[Panel] = ()
    note: str = ""
    rows: Sequence[Sequence[str]] = ()
    """The first holds the headings."""


def write_answer_report(
    background: Background, answer: Answer, exhibit: Exhibit, names: Sequence[str], path: FilePath, overwrite: bool
) -> None:
    """A page that answers one question. `names` are set in bold where a sentence quotes them."""
    _write(
        "question.html", background, exhibit.panels, names, path, overwrite, answer=answer, exhibit=exhibit, findings=[]
    )


def write_study_report(
    background: Background,
    answer: Answer | None,
    about_targets: Sequence[str],
    sweep: Sweep,
    figures: Sequence[Outcomes],
    busiest: Mapping[int, Mapping[str, float]],
    baseline: str,
    path: FilePath,
    overwrite: bool,
) -> None:
    """`busiest` has each point's busiest parts, with their utilization."""
    effects = {
        name: [_effect_panel(sweep, outcomes, name) for outcomes in figures] for name in sweep.varied[:_MOST_PARAMETERS]
    }
    compared = [each for each in figures if any(difference.is_known for difference in each.differences.values())]
    differences = [
        Panel(each.quantity.heading, each.quantity.caption, difference_chart(sweep, each)) for each in compared
    ]
    ranges = [sentence for outcomes in figures[:_MOST_FIGURES_TOLD] for sentence in _range_of(sweep, outcomes)]
    changes = list(_changes(sweep, compared[0])) if compared else []
    names = [
        *sweep.points[0],
        *(str(point[DESIGN]) for point in sweep.points if DESIGN in point),
        *(each.quantity.heading for each in figures),
        *(p for at in busiest.values() for p in at),
    ]
    _write(
        "study.html",
        background,
        [*(panel for panels in effects.values() for panel in panels), *differences],
        names,
        path,
        overwrite,
        answer=answer,
        exhibit=Exhibit([panels[0] for panels in effects.values() if panels][:1]),
        sweep=sweep,
        figures=figures,
        baseline=baseline,
        findings=[*about_targets, *ranges[:1], *changes, *_about_busiest(sweep, busiest), *ranges[1:]],
        effects=effects,
        differences=differences,
        more_differences=len(sweep.baselines) - MOST_DIFFERENCES,
        means=_rows(sweep, [dict(enumerate(each.intervals)) for each in figures], are_differences=False),
        paired=_rows(sweep, [each.differences for each in figures], are_differences=True),
        more_rows=len(sweep.points) - _MOST_ROWS,
    )


def _write(
    template: str,
    background: Background,
    panels: Sequence[Panel],
    names: Sequence[str],
    path: FilePath,
    overwrite: bool,
    **content: Any,
) -> None:
    description = background.description
    known = [*(part.path for part in description.parts), *(each.name for each in description.key_figures), *names]
    diagram = draw_for_a_page(description)
    write_page(path, overwrite, template, panels, known, diagram=diagram, **background._asdict(), **content)


def _effect_panel(sweep: Sweep, outcomes: Outcomes, against: str) -> Panel:
    caption, drawn = effect_caption(sweep, outcomes, against), effect_chart(sweep, outcomes, against)
    return Panel(outcomes.quantity.heading, caption, drawn)


def _range_of(sweep: Sweep, outcomes: Outcomes) -> Iterator[str]:
    known = {index: interval for index, interval in enumerate(outcomes.intervals) if interval.is_known}
    if not known:
        return
    subject, unit = capitalized(outcomes.quantity.subject), outcomes.quantity.unit
    least, most = min(known, key=lambda index: known[index].mean), max(known, key=lambda index: known[index].mean)

    def at(index: int) -> str:
        where = f" with {sweep.name_of(index)}" if sweep.varied else ""
        doubt = f", where runs {sweep.flaws[index]}" if index in sweep.flaws else ""
        return f"{known[index].spelled(unit)}{where}{doubt}"

    if len(known) == 1:
        yield f"{subject} is {at(least)}."
    elif least == most:
        yield f"{subject} is {known[least].spelled(unit)} wherever it was measured."
    else:
        # Intervals may overlap where the paired difference, which is the sharper test, is clear.
        paired = [outcomes.differences[a] for a, b in ((least, most), (most, least)) if sweep.baselines.get(a) == b]
        if known[least].high >= known[most].low and not any(each.leaves_out_zero for each in paired):
            yield f"{subject} lies between {at(least)} and {at(most)}. These intervals overlap."
        else:
            yield f"{subject} is lowest at {at(least)}. It is highest at {at(most)}."


def _changes(sweep: Sweep, outcomes: Outcomes) -> Iterator[str]:
    known = {index: change for index, change in outcomes.differences.items() if change.has_ends}
    subject, unit = outcomes.quantity.subject, outcomes.quantity.difference_unit
    if len(known) > _MOST_DIFFERENCES_TOLD:
        lower, higher = sum(each.high < 0 for each in known.values()), sum(each.low > 0 for each in known.values())
        counts = {
            "clearly lower": lower,
            "clearly higher": higher,
            "not clearly different": len(known) - lower - higher,
        }
        verdicts = ", and ".join(f"{verdict} in {many:,}" for verdict, many in counts.items() if many)
        yield f"Of {len(known):,} comparisons with the baseline, {subject} is {verdicts}."
        return
    for index, change in known.items():
        step = _step(sweep, sweep.points[sweep.baselines[index]], sweep.points[index])
        doubt = sweep.flaws.get(index) or sweep.flaws.get(sweep.baselines[index])
        end = f", though some of these runs {doubt}." if doubt else "."
        if change.leaves_out_zero:
            verb = "lowers" if change.mean < 0 else "raises"
            yield f"{step} {verb} {subject} by {change.size().spelled(unit)}{end}"
        elif change.low == change.high:
            yield f"{step} does not change {subject}{end}"
        else:
            by = change.spelled(unit)
            yield f"{step} changes {subject} by {by}, which these runs cannot tell from no change{end}"


def _step(sweep: Sweep, start: DesignPoint, end: DesignPoint) -> str:
    same = {name: start[name] for name in sweep.varied if start[name] == end[name]}
    before, after = ({name: point[name] for name in sweep.varied if name not in same} for point in (start, end))
    opening = f"With {describe_point(same)}, going" if same else "Going"
    return f"{opening} from {describe_point(before)} to {describe_point(after)}"


def _about_busiest(sweep: Sweep, busiest: Mapping[int, Mapping[str, float]]) -> Iterator[str]:
    where: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, parts in busiest.items():
        where[tuple(sorted(parts))].append(index)
    phrases = []
    for labels, indices in sorted(where.items(), key=lambda pair: -len(pair[1]))[:_MOST_FIGURES_TOLD]:
        shares = [share for index in indices for share in busiest[index].values()]
        span = " to ".join(dict.fromkeys(map(percent, (min(shares), max(shares)))))
        some = f" with {sweep.name_of(indices[0])}" if len(indices) == 1 else f" at {len(indices):,} points"
        named = " or ".join(map(repr, labels[:_MOST_PARTS_NAMED]))
        named += f" or one of {len(labels) - _MOST_PARTS_NAMED:,} more" * (len(labels) > _MOST_PARTS_NAMED)
        phrases.append(f"{named}{some * (len(where) > 1)} (at work {span}% of the time)")
    if phrases:
        ties = " The runs cannot rank the parts that are named together." * any(len(labels) > 1 for labels in where)
        yield f"The busiest part is {'; '.join(phrases)}.{ties}"


def _rows(sweep: Sweep, columns: Sequence[Mapping[int, Interval]], are_differences: bool) -> dict[int, list[Cell]]:
    indices = (
        [index for at, index in enumerate(columns[0]) if at < _MOST_ROWS or index in sweep.marks] if columns else []
    )
    return {index: [_cell(column[index], are_differences) for column in columns] for index in indices}


def _cell(interval: Interval, is_difference: bool) -> Cell:
    if not interval.is_known:
        return Cell("not known", "")
    sign = "+" if is_difference and interval.mean > 0 else ""
    return Cell(sign + number(interval.mean), interval.margin(2), is_difference and interval.leaves_out_zero)
