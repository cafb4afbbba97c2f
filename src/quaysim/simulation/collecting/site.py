"""Gathers the marks of a simulator's models, and of the user's own, into a site plan."""

from collections.abc import Iterable

from quaysim.kernel.errors import QuaysimError
from quaysim.kernel.registry import Registry
from quaysim.scene.images import read_backdrop
from quaysim.scene.live import RoadMap
from quaysim.scene.marks import Mark, SiteImage
from quaysim.scene.site import SitePlan, checked_mark
from quaysim.stats.warnings import ResultWarning, WarningCategory


class SiteCollector:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._own: list[Mark] = []

    def add(self, marks: Iterable[Mark]) -> None:
        """A mistake shows now, at the line that made it."""
        for mark in map(checked_mark, marks):
            if isinstance(mark, SiteImage):
                read_backdrop(mark)
            self._own.append(mark)

    def now(self) -> SitePlan:
        marks = [*self._own, *(mark for model in self._registry.models for mark in model.site_plan())]
        return SitePlan.of(marks, self._road_map()) if marks else SitePlan()

    def to_keep(self) -> tuple[SitePlan, list[ResultWarning]]:
        """For a result. A mistake in a picture must not cost the figures of a long run, so it is a warning."""
        try:
            plan = self.now()
        except QuaysimError as error:
            return SitePlan(), [ResultWarning("The site plan cannot be drawn.", str(error), WarningCategory.INPUT)]
        return plan.to_keep(self._road_map()) if plan else SitePlan(), []

    def _road_map(self) -> RoadMap | None:
        return next((model._road_map() for model in self._registry.models if hasattr(model, "_road_map")), None)
