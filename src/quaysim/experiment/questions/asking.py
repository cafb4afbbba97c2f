"""What all questions have in common: one scenario, and a result that is a study with an answer."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from quaysim.experiment.analysis import digest
from quaysim.experiment.analysis.study import Study
from quaysim.experiment.contents.packing import pack
from quaysim.experiment.execution import Execution
from quaysim.experiment.outcomes import Figure
from quaysim.experiment.setup import DesignPoint, Setup, name_scenarios
from quaysim.experiment.workers.dispatch import failed_run
from quaysim.formats.output import FilePath
from quaysim.kernel.checks import check_kind
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.time.units import Moment
from quaysim.report.sweep import Answer
from quaysim.scene.description import Description
from quaysim.simulation.scenario import Scenario, ScenarioFunction

if TYPE_CHECKING:
    from quaysim.report.pages.study_page import Exhibit


def setup_of(scenario: object, seed: int | None, until: Moment | None, warmup: Moment | None) -> Setup:
    check_kind("What a question is about", scenario, ScenarioFunction | Scenario, "a function with @qs.scenario")
    return Setup(name_scenarios(scenario), {}, {}, RandomModel(seed).seed, until, warmup, None)


def point_of(setup: Setup, values: Mapping[str, Any]) -> DesignPoint:
    return DesignPoint(next(iter(setup.scenarios)), None, values)


def described(execution: Execution, setup: Setup, values: Mapping[str, Any]) -> Description:
    """What the model says of itself with these values. If it cannot be built, that is raised."""
    point = point_of(setup, values)
    setup.scenario(point)
    survey = execution.survey(pack(point))
    survey.check_points([{}])
    if failure := survey.common_failure:
        raise failed_run(f"The model cannot be built: {failure.error}", failure.traceback)
    return survey.description


def takes_whole_numbers(setup: Setup, name: str, *values: object) -> bool:
    """By the parameter's annotation, or else by its default and these values."""
    (subject,) = setup.scenarios.values()
    if kinds := subject.function.numeric_types(name):
        return kinds == {int}
    declared = subject.function.signature.parameters.get(name)
    return not any(isinstance(value, float) for value in (declared and declared.default, *values))


class Answered(Study):
    """A study whose points were chosen to answer one question."""

    @property
    def message(self) -> str:
        """The question, the answer and the reasons, each on a line."""
        return str(self._answer)

    def report(  # type: ignore[override]
        self, path: FilePath, *, title: str | None = None, overwrite: bool = False
    ) -> None:
        """Write the answer, its chart and the assumptions to one HTML file that works offline."""
        from quaysim.experiment.analysis.presentation import Presentation
        from quaysim.report.pages.study_page import write_answer_report

        background = Presentation(self._evidence).background(title, self._all_warnings(), self._assumed())
        write_answer_report(background, self._answer, self._exhibit(), list(self.points[0]), path, overwrite)

    def __repr__(self) -> str:
        return (
            f"{digest.answer_as_text(self._answer)}\n\n{digest.as_text(self._heading(), self._grid(), self._notes())}"
        )

    def _repr_html_(self) -> str:
        return digest.as_html(self._answer, self._heading(), self._grid(), self._notes())

    def _grid(self) -> digest.PointGrid:
        return digest.plain_grid(self._exhibit().rows)

    def _asked_figure(self, figure: Figure) -> Figure:
        """By its full path. A store may hold no run yet that has it."""
        return self._evidence.find(figure) if self._evidence.figures else figure

    @property
    def _answer(self) -> Answer:
        raise NotImplementedError

    def _exhibit(self) -> "Exhibit":
        raise NotImplementedError

    def _assumed(self) -> Mapping[str, Any]:
        """The values that the report gives for what was varied."""
        raise NotImplementedError
