"""Experiments: a model, what to vary in it, and how often to run it."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from quaysim.experiment.analysis.frames import points_frame
from quaysim.experiment.analysis.measures import as_figure
from quaysim.experiment.analysis.samples import samples_of
from quaysim.experiment.analysis.study import Study
from quaysim.experiment.configuration import Configuration
from quaysim.experiment.contents.fingerprint import fingerprint
from quaysim.experiment.contents.inputs import listed_files, short_name
from quaysim.experiment.contents.packing import generators_in, pack
from quaysim.experiment.outcomes import Failure, Figure, Outcome, Run
from quaysim.experiment.plan import ORDER, Plan
from quaysim.experiment.points import Shown, Vary, shown
from quaysim.experiment.precision import Precision
from quaysim.experiment.replay import confirm
from quaysim.experiment.setup import PostProcessor, Setup, name_configurations, name_scenarios
from quaysim.experiment.stores.manifest import Manifest, PointRecord, current_versions
from quaysim.experiment.stores.store import open_store, stored_study
from quaysim.experiment.workers.dispatch import REACTIONS, Progress, Reaction, Supervisor, failed_run
from quaysim.experiment.workers.executors import Backend, check_executor, elsewhere, this_machine, worker_count
from quaysim.experiment.workers.survey import Survey, resolved
from quaysim.formats.output import FilePath, as_path
from quaysim.kernel.checks import check_function, check_kind, check_option, whole_number
from quaysim.kernel.compilation import warn_if_uncompiled
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.randomness.outside import ModuleGenerators, reseed, restored
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.units import Duration, Moment, to_micros, unit_micros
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
    """

    def __init__(
        self,
        scenario: AnyScenario | Sequence[AnyScenario] | Mapping[str, AnyScenario],
        vary: "Vary | None" = None,
        *,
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
    ) -> None:
        if post_process is not None:
            check_function("post_process", post_process)
        if not callable(on_error):
            check_option("on_error", on_error, REACTIONS)
        check_kind("fixed", fixed, Mapping | None, "a mapping such as {'gates': 6}")
        check_kind("inputs", inputs, Iterable | os.PathLike, "a list of files")
        check_kind("show", show, Iterable, "a list of figures")
        self._seed = RandomModel(seed).seed
        scenarios, configured = name_scenarios(scenario), name_configurations(configurations)
        setup = Setup(scenarios, configured, dict(fixed or {}), seed, until, warmup, post_process)
        self._plan = plan = Plan(setup, vary, replications, repeats, order)
        self.points: list[dict[str, Shown]] = plan.shown_points
        """The values of what is varied, for each point."""
        self._precision = Precision.asked(precision, of, max_replications, plan.replications)
        self._on_error, self._retries = on_error, whole_number("retries", retries)
        self._time_limit = _seconds(time_limit)
        self._inputs = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
        self._show = [as_figure("show", figure) for figure in show] + (
            [self._precision.figure] if self._precision else []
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
        check_function("progress", progress)
        if executor is not None:
            if workers is not None:
                raise ModelError("An executor has its own workers. Give workers= or executor=, not both.")
            check_executor(executor)
        workers = worker_count(workers)
        packed_setup, *packed_points = pack(self._plan.setup, *self._plan.points)
        with ExitStack() as stack:
            backend = stack.enter_context(this_machine(packed_setup, self._time_limit, workers))
            survey, manifest = self._prepare(backend, packed_points)
            if executor is not None:
                stack.close()
                backend = stack.enter_context(elsewhere(executor, packed_setup, self._time_limit, survey.inputs.hashes))
            survey.inputs.check_unchanged()
            kept = None
            if store is not None:
                found = stored_study(as_path(store), manifest)
                confirmation = confirm(found, manifest, self._plan, backend)
                manifest = replace(manifest, notes=confirmation.notes)
                kept = stack.enter_context(open_store(found, manifest, confirmation.renewed))

            def keep(run: Run, outcome: Outcome) -> None:
                if not backend.reads_copies:
                    survey.inputs.check_unchanged()
                if kept:
                    kept.add(run, outcome)

            stored = kept.finished if kept else {}
            supervisor = Supervisor(
                backend,
                packed_points,
                self.points,
                self._plan.command,
                self._on_error,
                self._retries,
                progress,
                stored,
                keep,
            )
            manifest = self._replicate(supervisor, manifest)
            if kept:
                kept.describe(manifest)
        return Study(manifest, self._plan.at_every_point(supervisor.outcomes))

    def dry_run(self, store: FilePath | None = None) -> "pl.DataFrame":
        """Check what `run` checks, and list the runs in order, with whether each is `stored`. It writes nothing."""
        import polars as pl

        packed_setup, *packed_points = pack(self._plan.setup, *self._plan.points)
        with this_machine(packed_setup, self._time_limit, worker_count(None)) as backend:
            _, manifest = self._prepare(backend, packed_points)
            stored: Mapping[Run, Outcome] = {}
            if store is not None:
                found = stored_study(as_path(store), manifest)
                confirm(found, manifest, self._plan, backend)
                stored = found.finished(manifest)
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

    def _prepare(self, backend: Backend, packed_points: Sequence[bytes]) -> tuple[Survey, Manifest]:
        setup = self._plan.setup
        # Workers keep quiet about an uncompiled engine, so that it is said once, here.
        warn_if_uncompiled()
        # A post-processor's labels are not known before it has run.
        checked = [] if setup.post_process else self._show
        survey = Survey(backend, packed_points, self.points, listed_files(self._inputs), bool(checked))
        if outcome := survey.common_failure:
            first = Run(0, 0)
            failure = Failure.of(self.points[0], first, outcome._replace(command=self._plan.command(first)))
            raise failed_run(str(failure), failure.traceback)
        survey.check_figures(checked)
        names = {file: short_name(file) for file in survey.inputs.hashes}
        points = [
            PointRecord(
                values,
                self._plan.replications,
                self._plan.hash_of(point),
                tuple((names[file], survey.inputs.hashes[file]) for file in files),
            )
            for values, point, files in zip(self.points, self._plan.points, survey.files, strict=True)
        ]
        ends = {shown(subject.function.settings.until) for subject in setup.scenarios.values()}
        warmups = {shown(subject.function.settings.warmup) for subject in setup.scenarios.values()}
        return survey, Manifest(
            scenarios=list(setup.scenarios),
            model_hash=fingerprint([setup.scenarios, sorted(setup.fixed.items()), setup.post_process]),
            fixed={name: shown(value) for name, value in setup.fixed.items()},
            seed=self._seed,
            until=shown(setup.until),
            warmup=shown(setup.warmup),
            repeats=self._plan.repeats,
            time_unit=survey.time_unit,
            versions=current_versions(),
            points=points,
            show=[],
            notes=[],
            defaults=self._plan.defaults(),
            own_until=ends.pop() if len(ends) == 1 else None,
            own_warmup=warmups.pop() if len(warmups) == 1 else "each scenario's own",
            description=survey.description,
            described=self.points[0],
        )

    def _replicate(self, supervisor: Supervisor, manifest: Manifest) -> Manifest:
        """Do the runs, in rounds if there is a precision to meet, and say in the manifest what came of that."""
        count, notes = self._plan.replications, []
        supervisor.complete(self._plan.runs(range(count)))
        # More runs would not make up for those that failed.
        while self._precision and not any(outcome.error for outcome in supervisor.outcomes.values()):
            samples = samples_of(self._plan.at_every_point(supervisor.outcomes), len(self._plan.points))
            if (more := self._precision.next_count(samples, count)) <= count:
                notes = self._precision.notes(samples, count)
                break
            supervisor.complete(self._plan.runs(range(count, more)))
            count = more
        layouts = {id(outcome.figures): outcome.figures for outcome in supervisor.outcomes.values()}
        show = resolved(self._show, [figure for layout in layouts.values() for figure in layout])
        points = [replace(point, replications=count) for point in manifest.points]
        return replace(manifest, points=points, show=show, notes=[*manifest.notes, *notes])


def _seconds(time_limit: Duration | None) -> float | None:
    if time_limit is None or time_limit == math.inf:
        return None
    with located("time_limit"):
        if not (micros := to_micros(time_limit, second := unit_micros("s"))):
            raise ModelError("it must be more than 0.")
    return min(micros / second, 1e9)
