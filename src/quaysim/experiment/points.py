"""The points of a sweep, and how their values are shown in tables."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeAlias

from quaysim.experiment.contents.fingerprint import fingerprint
from quaysim.kernel.checks import check_kind
from quaysim.kernel.errors import ModelError, UnknownNameError, suggest
from quaysim.report.sweep import describe_point
from quaysim.report.text.settings import spelled_setting

if TYPE_CHECKING:
    from narwhals.typing import IntoDataFrame

Vary: TypeAlias = "Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]] | IntoDataFrame"
Shown: TypeAlias = bool | int | float | str | None

MOST_RUNS = 10_000_000
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_LONGEST_TEXT = 200


def expand(vary: "Vary | None") -> list[dict[str, Any]]:
    """Every combination of a grid, the last name changing fastest, or else the listed points or rows."""
    if vary is None:
        return [{}]
    if isinstance(vary, Mapping):
        axes = {name: _values(name, values) for name, values in vary.items()}
        check_run_count(math.prod(map(len, axes.values())))
        return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    points: list[Any] = list(itertools.islice(rows_of(vary), MOST_RUNS + 1))
    if not points or not all(isinstance(point, Mapping) for point in points):
        raise ModelError(
            'vary takes a grid such as {"gates": [5, 6]}, a list of points such as [{"gates": 5}], or a data frame'
            f" with a column for each parameter and a row for each point, not {vary!r:.200}."
        )
    for name in {name for point in points for name in point}:
        check_kind("The name of what is varied", name, str, "that of a parameter")
    return [dict(point) for point in points]


def check_run_count(runs: int) -> None:
    if runs > MOST_RUNS:
        raise ModelError(f"An experiment can have at most {MOST_RUNS:,} runs. Vary less, or take fewer replications.")


def shown(value: object) -> Shown:
    """A value as JSON and a table can hold it."""
    if isinstance(value, Enum):
        return value.name
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real) and math.isfinite(value):
        return float(value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(repr, value))) + "}"
    return _ADDRESS.sub("", str(getattr(value, "__name__", value)))[:_LONGEST_TEXT]


def show_points(points: Sequence[Mapping[str, Any]]) -> list[dict[str, Shown]]:
    """The points as they are shown. Values that differ but read alike, such as two lambdas, are numbered."""
    columns = {name: _distinctly([point[name] for point in points]) for name in points[0]}
    return [{name: column[index] for name, column in columns.items()} for index in range(len(points))]


def without(names: Sequence[str], points: Sequence[Mapping[str, Shown]]) -> list[dict[str, Shown]]:
    return [{name: value for name, value in point.items() if name not in names} for point in points]


def by_file_names(points: Sequence[Mapping[str, Shown]]) -> list[dict[str, Shown]]:
    """With a file's name in place of its path. Files that share a name are numbered."""
    short: dict[Shown, Shown] = {}
    seen: Counter[str] = Counter()
    for text in dict.fromkeys(value for point in points for value in point.values() if isinstance(value, str)):
        seen[name := spelled_setting(text)] += 1
        short[text] = f"{name} #{seen[name]}" if seen[name] > 1 else name
    return [{name: short.get(value, value) for name, value in point.items()} for point in points]


def first_occurrences(points: Sequence[Mapping[str, Shown]]) -> list[int]:
    """For each point, the index of the first that has its values. A sample may repeat some."""
    first: dict[frozenset[tuple[str, Shown]], int] = {}
    return [first.setdefault(frozenset(point.items()), index) for index, point in enumerate(points)]


def matching(points: Sequence[Mapping[str, Shown]], wanted: Mapping[str, Any]) -> list[int]:
    """The indices of the points that have these values."""
    if not (isinstance(wanted, Mapping) and wanted):
        raise ModelError(f'A baseline gives values of what is varied, such as {{"gates": 6}}, not {wanted!r}.')
    for name in wanted:
        if name not in points[0]:
            raise UnknownNameError(f"{name!r} is not varied. {suggest(name, points[0])}")
    values = {name: shown(value) for name, value in wanted.items()}
    found = [index for index, point in enumerate(points) if values.items() <= point.items()]
    if not found:
        raise ModelError(f"No point has {describe_point(values)}. Choose one such as {describe_point(points[0])}.")
    return found


def baselines(points: Sequence[Mapping[str, Shown]], baseline: Mapping[str, Any]) -> dict[int, int]:
    """For each other point, the one that has the baseline's values and is otherwise the same."""
    found = matching(points, baseline)
    rest = [tuple(value for name, value in point.items() if name not in baseline) for point in points]
    by_rest = {rest[index]: index for index in found}
    partners = {index: found[0] if len(by_rest) == 1 else by_rest.get(rest[index]) for index in range(len(points))}
    for index, partner in partners.items():
        if partner is None:
            raise ModelError(f"{describe_point(points[index])} has no baseline. Give a value for all that is varied.")
    return {i: partner for i, partner in partners.items() if partner is not None and points[partner] != points[i]}


def usual_baseline(points: Sequence[Mapping[str, Shown]]) -> Mapping[str, Shown] | None:
    """In a grid, the first value of the first parameter that varies. Otherwise the first point."""
    if (distinct := len(set(first_occurrences(points)))) == 1:
        return None
    sizes = {name: len({point[name] for point in points}) for name in points[0]}
    first = next(name for name, size in sizes.items() if size > 1)
    return {first: points[0][first]} if math.prod(sizes.values()) == distinct else points[0]


def rows_of(vary: Any) -> Iterable[Any]:
    """The rows of a data frame as mappings, or else the members of a collection."""
    if hasattr(type(vary), "columns"):
        import narwhals as nw

        frame = nw.from_native(vary, pass_through=True)
        return frame.iter_rows(named=True) if isinstance(frame, nw.DataFrame) else ()
    return vary if isinstance(vary, Iterable) else ()


def _values(name: str, values: object) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise ModelError(f"vary takes a list of values for {name!r}, not {values!r}. For one value, use fixed=.")
    if not (listed := list(itertools.islice(values, MOST_RUNS + 1))):
        raise ModelError(f"vary has no values for {name!r}. Give at least one.")
    return listed


def _distinctly(values: Sequence[object]) -> list[Shown]:
    alike: dict[str, list[str]] = {}
    by_id: dict[int, Shown] = {}
    for value in {id(value): value for value in values}.values():
        by_id[id(value)] = text = shown(value)
        if isinstance(text, str):
            known = alike.setdefault(text, [])
            if (digest := fingerprint(value)) not in known:
                known.append(digest)
            by_id[id(value)] = f"{text} #{place + 1}" if (place := known.index(digest)) else text
    return [by_id[id(value)] for value in values]
