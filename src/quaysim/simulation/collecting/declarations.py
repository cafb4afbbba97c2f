"""What a model says matters: its key figures, the words for its items, and its own text and charts."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from quaysim.kernel.checks import check_kind, check_option, is_number
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.labels import find_by_label
from quaysim.kernel.time.units import to_micros, unit_micros
from quaysim.scene.description import Description
from quaysim.scene.item_names import ItemName, plural_of
from quaysim.scene.parameters import Parameter
from quaysim.stats.chart_recorder import ChartRecorder
from quaysim.stats.figures import COUNTS, ESTIMATES, SHARE_OF, TOTALS, WAITED_FOR, Figures, is_a_share, is_a_time
from quaysim.stats.key_figures import DETAILS, KeyFigure
from quaysim.stats.traits import Trait

_MEASURES = (*COUNTS, *TOTALS, *ESTIMATES, *(f"{name}.{detail}" for name in ESTIMATES for detail in DETAILS))
_FACTORS = {("m", "km"): 1e-3, ("km", "m"): 1e3, ("", "%"): 100.0}


class Request(NamedTuple):
    """A key figure as the user gave it, before its part is known."""

    label: str
    measure: str | None
    unit: str | None
    at_least: Any
    at_most: Any


class Declarations:
    def __init__(self) -> None:
        self.charts: dict[str, ChartRecorder] = {}
        self.parameters: Mapping[str, Parameter] = {}
        self._notes: dict[str, str] = {}
        self._requests: dict[str, Request] = {}
        self._key_figures: list[KeyFigure] = []
        self._names_by_label: dict[str, ItemName] = {}
        self._names_by_path: dict[str, ItemName] = {}

    @property
    def needs_parts(self) -> bool:
        """Whether there are labels for `find_parts` to look up."""
        return bool(self._requests or self._names_by_label)

    @property
    def labels(self) -> list[str]:
        """Those that `find_parts` has yet to look up."""
        return [*(request.label for request in self._requests.values()), *self._names_by_label]

    def add_key_figure(self, name: str, request: Request) -> None:
        _check_new("key figure", name, [*self._requests, *(figure.name for figure in self._key_figures)])
        check_kind(f"The key figure {name!r}: label", request.label, str, "the label of a part")
        for option in ("measure", "unit"):
            check_kind(f"The key figure {name!r}: {option}", getattr(request, option), str | None, "text")
        self._requests[name] = request

    def name_items(self, one: str, many: str | None, at: Any) -> None:
        for word in (one, one if many is None else many):
            if not isinstance(word, str) or not word.strip():
                raise ModelError(f'Items are named by a word, such as "truck", not by {word!r:.200}.')
        name = ItemName(one, many or plural_of(one))
        labels = [at] if isinstance(at, str) else at
        if not (isinstance(labels, list | tuple) and all(isinstance(label, str) for label in labels)):
            raise ModelError(f"at= takes a label or a list of labels, not {at!r:.200}.")
        self._names_by_label |= dict.fromkeys(labels, name)
        if not labels:
            self._names_by_path[""] = name

    def add_note(self, heading: str, text: str) -> None:
        _check_new("note", heading, self._notes)
        check_kind(f"The note {heading!r}", text, str, "text")
        self._notes[heading] = text

    def add_chart(self, title: str, recorder: ChartRecorder) -> ChartRecorder:
        _check_new("chart", title, self.charts)
        return self.charts.setdefault(title, recorder)

    def find_parts(self, parts: Mapping[str, Figures], time_unit: str) -> None:
        """Look up the labels given so far, so that a slip shows before the run and not after it."""
        requests, names, self._requests, self._names_by_label = self._requests, self._names_by_label, {}, {}
        for name, request in requests.items():
            with located(f"The key figure {name!r}"):
                self._key_figures.append(_key_figure(name, request, parts, time_unit))
        for label, word in names.items():
            with located(f"The items called {word.many!r}"):
                self._names_by_path[find_by_label(parts, label).path] = word

    def declared(self) -> Description:
        """A description that has no parts yet."""
        return Description(
            key_figures=tuple(self._key_figures),
            item_names=dict(self._names_by_path),
            notes=dict(self._notes),
            parameters=self.parameters,
        )


def _check_new(what: str, name: object, taken: Any) -> None:
    if not isinstance(name, str) or not name.strip():
        raise ModelError(f"A {what} needs a name as its first argument, not {name!r:.200}.")
    if name in taken:
        raise ModelError(f"There is a {what} named {name!r} already. Give each its own name.")


def _key_figure(name: str, request: Request, parts: Mapping[str, Figures], time_unit: str) -> KeyFigure:
    # The figures for one key of `split_by`, such as "Ashore [car]", come only with the first such item.
    label, bracket, key = (request.label, "", "") if request.label in parts else request.label.partition(" [")
    part = find_by_label(parts, label)
    measure = (request.measure or ("value" if Trait.VALUE in part.traits else "time")).removesuffix(".mean")
    if not measure.startswith((f"{WAITED_FOR}.", SHARE_OF)):
        check_option("measure", measure, (*_MEASURES, *part.measures))
    own_unit = _unit_of(part, measure, time_unit)
    unit = request.unit if request.unit is not None else "%" if is_a_share(measure) else own_unit
    at_least, at_most = (_target(end, unit) for end in (request.at_least, request.at_most))
    for end in (at_least, at_most) if request.unit is None and unit == "%" else ():
        if end is not None and 0 < end < 1:
            raise ModelError(f'its target is in per cent, so write {100 * end:g}. If {end:g}% is meant, give unit="%".')
    if at_least is not None and at_most is not None and at_least > at_most:
        raise ModelError(f"no value is at least {at_least:g} and at most {at_most:g}. Swap them.")
    return KeyFigure(name, part.path + bracket + key, measure, unit, _factor(own_unit, unit), at_least, at_most)


def _unit_of(part: Figures, measure: str, time_unit: str) -> str:
    if measure in part.measures:
        return part.measures[measure].unit
    return time_unit if is_a_time(measure) else part.unit if measure.startswith(("value", "occupancy")) else ""


def _factor(own_unit: str, unit: str) -> float:
    """What turns one unit into the other. A bare number may be given any."""
    if (own_unit, unit) in _FACTORS or own_unit in (unit, ""):
        return _FACTORS.get((own_unit, unit), 1.0)
    try:
        return unit_micros(own_unit) / unit_micros(unit)
    except ModelError:
        raise ModelError(
            f"{own_unit!r} cannot be turned into {unit!r}. Leave out unit=, or work the figure out with sim.measure."
        ) from None


def _target(given: Any, unit: str) -> float | None:
    if given is None or (is_number(given) and abs(given) < float("inf")):
        return None if given is None else float(given)
    try:
        return to_micros(given, unit_micros(unit)) / unit_micros(unit)
    except ModelError:
        raise ModelError(
            f'a target is a number in its unit or, for a time, a duration such as "45 min", not {given!r:.200}.'
        ) from None
