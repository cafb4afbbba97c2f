"""Experiments: a model, what to vary in it, and how often to run it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from quaysim.experiment.analysis.best import check_objective
from quaysim.experiment.analysis.frames import points_frame
from quaysim.experiment.analysis.study import Study
from quaysim.experiment.asked import Condition, Goal
from quaysim.experiment.configuration import Configuration
from quaysim.experiment.contents.packing import generators_in
from quaysim.experiment.execution import RunOptions, checked_inputs, checked_seconds, executing
from quaysim.experiment.measures import as_figure
from quaysim.experiment.outcomes import Failure, Figure
from quaysim.experiment.plan import ORDER, Plan
from quaysim.experiment.points import Shown, Vary, baselines, without
from quaysim.experiment.precision import Precision
from quaysim.experiment.setup import PostProcessor, Setup, name_configurations, name_scenarios
from quaysim.experiment.workers.dispatch import REACTIONS, Progress, Reaction
from quaysim.formats.output import FilePath
from quaysim.kernel.checks import check_function, check_kind, check_option, whole_number
from quaysim.kernel.errors import ModelError
from quaysim.kernel.randomness.outside import ModuleGenerators, reseed, restored
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.time.units import Duration, Moment
from quaysim.simulation.result import Result
from quaysim.simulation.scenario import Scenario, ScenarioFunction

if TYPE_CHECKING:
    import polars as pl

AnyScenario: TypeAlias = ScenarioFunction[...] | Scenario


class Experiment:
    """Runs a scenario at every point of `vary`, several times each. Replication k has the same streams everywhere.

    Args:
        scenario: A scenario function or a scenario, or a list of them, or a mapping from names to them.
        vary: A grid such as {"gates": [5, 6]}, a list of points such as [{"gates": 5, "places": 20}, ...], or a
            data frame with a row for each point.
        designs: Values for parameters by the name of each design, as `qs.read_designs` gives them. What is varied or
            fixed overrules them.
        replications: The number of independent runs of each point. With `precision`, the number to begin with.
        seed: The seed of all random streams.
        until: When each run ends, if not at the scenario's own `until`.
        warmup: The time to leave out at the start of each run, or "auto".
        fixed: Values for parameters that are not varied.
        configurations: Ways to run each scenario, each with extra models and event handlers.
        repeats: How often each replication is run with the same streams, for models that have other randomness.
        order: The order of the runs, with what changes slowest first. It never changes the results.
        precision: Add replications until the interval of `of` is within this share of its mean, at every point.
        of: A label and a measure, such as ("Departed", "time").
        max_replications: Where `precision` gives up.
        post_process: A function of a run's simulator and result that returns further numbers by label.
        on_error: "include", "abort" or "retry", or a function of the `Failure` that returns one of these.
        retries: How often a run is retried at most, before it is included as failed.
        time_limit: The time on the wall clock that one run may take. A bare number is in seconds.
        inputs: Files and folders that the model reads during a run, or through a library such as Polars. They are
            sent to a cluster, and a store refuses any change to them.
        show: Figures that the printed table always has.
        minimize: A parameter or a figure, as for `Study.best`. The study then opens with the best point, and a store
            keeps the question.
        maximize: The same, for the most of it.
        subject_to: The targets that the best point must meet.
    """

    def __init__(
        self,
        scenario: AnyScenario | Sequence[AnyScenario] | Mapping[str, AnyScenario],
        vary: "Vary | None" = None,
        *,
        designs: Mapping[str, Mapping[str, Any]] | None = None,
        replications: int = 10,
        seed: int | None = None,
        until: Moment | None = None,
        warmup: Moment | None = None,
        fixed: Mapping[str, Any] | None = None,
        configurations: Sequence[Configuration] | None = None,
        repeats: int = 1,
        order: Sequence[str] = ORDER,
        precision: float | None = None,
        of: Figure | None = None,
        max_replications: int = 1000,
        post_process: PostProcessor | None = None,
        on_error: Reaction | Callable[[Failure], Reaction] = "include",
        retries: int = 2,
        time_limit: Duration | None = None,
        inputs: FilePath | Iterable[FilePath] = (),
        show: Iterable[Figure] = (),
        minimize: str | Figure | None = None,
        maximize: str | Figure | None = None,
        subject_to: Iterable[Condition] = (),
    ) -> None:
        if post_process is not None:
            check_function("post_process", post_process)
        if not callable(on_error):
            check_option("on_error", on_error, REACTIONS)
        check_kind("fixed", fixed, Mapping | None, "a mapping such as {'gates': 6}")
        check_kind("show", show, Iterable, "a list of figures")
        RandomModel(seed)
        scenarios, configured = name_scenarios(scenario), name_configurations(configurations)
        setup = Setup(scenarios, configured, dict(fixed or {}), seed, until, warmup, post_process)
        self._plan = plan = Plan(setup, vary, replications, repeats, order, designs)
        self.points: list[dict[str, Shown]] = plan.shown_points
        """The values of what is varied, for each point."""
        self._time_limit, self._inputs = checked_seconds(time_limit), checked_inputs(inputs)
        if goal := Goal.of(minimize, maximize, subject_to):
            if callable(goal.objective):
                raise ModelError("A store cannot keep a function. Give it to study.best() once the runs are done.")
            check_objective(self.points, goal.objective)
        self._options = RunOptions(
            goal,
            [as_figure("show", figure) for figure in show],
            Precision.asked(precision, of, max_replications, plan.replications),
            on_error,
            whole_number("retries", retries),
        )

    def __len__(self) -> int:
        """The number of runs, without those that `precision` adds."""
        return len(self._plan.distinct) * self._plan.replications * self._plan.repeats

    def run(
        self,
        workers: int | None = None,
        executor: Any = None,
        store: FilePath | None = None,
        progress: Callable[[Progress], object] = lambda _: None,
    ) -> Study:
        """Do the runs, each in a process apart from this one.

        Args:
            workers: The number of processes on this machine. The default is one for each CPU.
            executor: A `concurrent.futures` executor or a Dask client to use instead. It is left running.
            store: A folder that keeps each run as it ends. Of the runs that it holds, one for each point is done
                again, to check that the model is the same.
            progress: Called at the start and after each run.
        """
        plan = self._plan
        with executing(plan.setup, workers, executor, store, progress, self._time_limit, self._inputs) as execution:
            return Study(*execution.run(plan, self._options))

    def dry_run(self, store: FilePath | None = None) -> "pl.DataFrame":
        """Check what `run` checks, and list the runs in order, with whether each is `stored`. It writes nothing."""
        import polars as pl

        with executing(self._plan.setup, store=store, time_limit=self._time_limit, inputs=self._inputs) as execution:
            stored = execution.stored_runs(self._plan, self._options)
        runs = self._plan.runs(range(self._plan.replications))
        columns = [
            *points_frame(self.points, [run.point for run in runs]),
            pl.Series("replication", [run.replication for run in runs]),
            *[pl.Series("repeat", [run.repeat for run in runs])] * (self._plan.repeats > 1),
            pl.Series("stored", [run in stored for run in runs]),
        ]
        return pl.DataFrame(columns)

    def run_alone(self, point: int, replication: int, repeat: int = 0) -> Result:
        """Do one run in this process, where a debugger can follow it. `point` is an index into `points`."""
        setup, index = self._plan.setup, whole_number("point", point, most=len(self._plan.points) - 1)
        chosen = self._plan.points[index]
        in_modules = ModuleGenerators()
        generators = in_modules.together_with([*generators_in(setup), *generators_in(chosen)])
        with restored(generators):
            reseed(generators, RandomModel(setup.seed, None, replication), whole_number("repeat", repeat))
            sim = setup.scenario(chosen).start(setup.seed, replication)
            result = sim.run(setup.until, setup.warmup)
            if setup.post_process:
                setup.post_process(sim, result)
        # As in a worker: the generators of a module that the run imported were not seeded.
        return self.run_alone(point, replication, repeat) if in_modules.discover() else result

    def _check_baseline(self, baseline: Mapping[str, Any]) -> None:
        baselines(without(self._plan.set_by_design, self.points), baseline)
