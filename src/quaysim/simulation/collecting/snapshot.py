"""A simulator's figures at one moment, from which a result is worked out as far as it is read."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

from quaysim.kernel.errors import ModelError
from quaysim.kernel.lazy import LAZY_WORK
from quaysim.kernel.model import Model
from quaysim.resources.model import Resources
from quaysim.scene.description import Description
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import ESTIMATES, Figures
from quaysim.stats.parts import Parts, Unread


class Snapshot:
    """Most models are read at once. One that only the clock can change is read later, at the latest by `finish`."""

    def __init__(
        self,
        models: Sequence[Model],
        own: Iterable[Figures],
        at_cut: Mapping[str, Figures],
        taken_labels: Iterable[str],
    ) -> None:
        self._reports: list[Iterable[Figures | Unread]] = [
            model._report_unread() if _can_wait(model) else list(model.report()) for model in cast(Any, models)
        ]
        self._own, self._at_cut, self._taken_labels = list(own), at_cut, set(taken_labels)

    def finish(self) -> None:
        with LAZY_WORK:
            self._as_reported.read_all()

    @cached_property
    def figures(self) -> Parts:
        """By path, and since the warm-up."""
        parts, at_cut = self._as_reported, self._at_cut
        if not at_cut:
            return parts
        return parts.amended(lambda part: _since(part, at_cut[part.path]) if part.path in at_cut else part)

    @cached_property
    def _as_reported(self) -> Parts:
        sources: dict[str, Figures | Unread] = {}
        for report in (*self._reports, self._own):
            for part in report:
                path = part.path
                if path in sources or path in self._taken_labels:
                    raise ModelError(f"Two parts report as {path!r}. Give one of them another label.")
                sources[path] = part
        return Parts(sources)


class Outline:
    """What models say of their make-up. That of a model which only the clock can change is fixed, so it can wait."""

    def __init__(self, models: Sequence[Model], declared: Description) -> None:
        self._pieces: list[Model | list[Any]] = [model if _rests(model) else list(model.describe()) for model in models]
        self.declared = declared
        # A slip in a user's describe() shows now, and not when the result is read.
        Description.of((piece for each in self._pieces if isinstance(each, list) for piece in each), dict)

    def description(self, figures: Callable[[], Mapping[str, Figures]]) -> Description:
        """`figures()` gives the figures by path, for links that end at parts which are not described."""
        pieces = (piece for each in self._pieces for piece in (each.describe() if isinstance(each, Model) else each))
        drawn = Description.of(pieces, figures)
        return replace(self.declared, parts=drawn.parts, links=drawn.links)


def _can_wait(model: Model) -> bool:
    return _rests(model) or isinstance(model, Resources)


def _rests(model: Model) -> bool:
    return bool(getattr(model, "_rests_between_runs", False))


def _since(part: Figures, cut: Figures) -> Figures:
    measures = dict(part.measures)
    for name, measure in part.measures.items():
        if measure.is_total and measure.value is not None and name in cut.measures:
            measures[name] = measure._replace(value=measure.value - (cut.measures[name].value or 0))
    gone = cut.left + cut.lost
    part = replace(part, **dict(_estimates_since(part, cut)))
    return replace(
        part, entered=part.entered - gone, left=part.left - cut.left, lost=part.lost - cut.lost, measures=measures
    )


def _estimates_since(part: Figures, cut: Figures) -> Iterator[tuple[str, Any]]:
    """Meters are empty at the cut. What holds values then is an `Estimate.of` a list that the user's model keeps."""
    for name in ESTIMATES:
        before, after = getattr(cut, name), getattr(part, name)
        if before.values and not before.series and all(type(weight) is int for weight in after.weights):
            early, every = (Counter(dict(zip(each.values, each.weights, strict=True))) for each in (before, after))
            # Only the times of items are sure to pile up. Other values that stay the same may describe a state.
            if early < every or (early == every and name in ("time", "blocked", "wait")):
                yield name, Estimate.of((every - early).elements())
