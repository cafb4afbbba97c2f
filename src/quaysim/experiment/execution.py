"""Carrying out a plan: checking it, opening the workers and the store, and getting its runs done."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

from quaysim.experiment.analysis.samples import samples_of
from quaysim.experiment.asked import Question
from quaysim.experiment.contents.fingerprint import fingerprint
from quaysim.experiment.contents.inputs import listed_files, portable_path
from quaysim.experiment.contents.packing import pack
from quaysim.experiment.outcomes import Failure, Figure, Outcome, Run
from quaysim.experiment.plan import Plan
from quaysim.experiment.points import shown
from quaysim.experiment.precision import Precision
from quaysim.experiment.replay import confirm
from quaysim.experiment.setup import Setup
from quaysim.experiment.stores.manifest import Manifest, PointRecord, current_versions
from quaysim.experiment.stores.store import open_store, stored_study
from quaysim.experiment.workers.dispatch import Progress, Reaction, Supervisor, failed_run
from quaysim.experiment.workers.executors import Backend, check_executor, elsewhere, this_machine, worker_count
from quaysim.experiment.workers.survey import Survey, resolved
from quaysim.formats.output import FilePath, as_path
from quaysim.kernel.checks import check_function, check_kind
from quaysim.kernel.compilation import warn_if_uncompiled
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.time.units import Duration, to_micros, unit_micros


@dataclass(frozen=True)
class Execution:
    """A setup with its workers and its store. It can carry out one plan after another."""

    local: Backend
    packed_setup: bytes
    workers: int
    executor: Any
    store: FilePath | None
    progress: Callable[[Progress], object]
    time_limit: float | None
    inputs: Sequence[FilePath]

    def run(self, plan: Plan, options: "RunOptions") -> tuple[Manifest, dict[Run, Outcome]]:
        packed_points = pack(*plan.points)
        survey, manifest = self._prepare(plan, packed_points, options)
        with ExitStack() as stack:
            backend = self.local
            if self.executor is not None:
                remote = elsewhere(self.executor, self.packed_setup, self.time_limit, survey.inputs.hashes)
                backend = stack.enter_context(remote)
            survey.inputs.check_unchanged()
            kept = None
            if self.store is not None:
                found = stored_study(as_path(self.store), manifest)
                confirmation = confirm(found, manifest, plan, backend)
                manifest = replace(manifest, notes=confirmation.notes)
                kept = stack.enter_context(open_store(found, manifest, confirmation.renewed))

            def keep(run: Run, outcome: Outcome) -> None:
                if not backend.reads_copies:
                    survey.inputs.check_unchanged()
                if kept:
                    kept.add(run, outcome)

            supervisor = Supervisor(
                backend,
                packed_points,
                plan.shown_points,
                plan.command,
                options.on_error,
                options.retries,
                self.progress,
                kept.finished if kept else {},
                keep,
            )
            manifest = _replicate(plan, options, supervisor, manifest)
            if kept:
                kept.describe(manifest)
        return manifest, plan.at_every_point(supervisor.outcomes)

    def stored_runs(self, plan: Plan, options: "RunOptions") -> Mapping[Run, Outcome]:
        """Check what `run` checks, and give the runs that it need not do. It writes nothing."""
        _, manifest = self._prepare(plan, pack(*plan.points), options)
        if self.store is None:
            return {}
        found = stored_study(as_path(self.store), manifest)
        confirm(found, manifest, plan, self.local)
        return found.finished(manifest)

    def survey(self, packed_points: Sequence[bytes], wants_figures: bool = False) -> Survey:
        """What building each point shows. Nothing is refused yet."""
        # Beside an executor, workers here would only sit idle afterwards.
        passing = this_machine(self.packed_setup, self.time_limit, self.workers)
        with nullcontext(self.local) if self.executor is None else passing as backend:
            return Survey(backend, packed_points, listed_files(self.inputs), wants_figures)

    def _prepare(self, plan: Plan, packed_points: Sequence[bytes], options: "RunOptions") -> tuple[Survey, Manifest]:
        setup, shown_points = plan.setup, plan.shown_points
        # A post-processor's labels are not known before it has run.
        checked = [] if setup.post_process else options.figures
        survey = self.survey(packed_points, bool(checked))
        survey.check_points(shown_points)
        if outcome := survey.common_failure:
            first = Run(0, 0)
            failure = Failure.of(shown_points[0], first, outcome._replace(command=plan.command(first)))
            raise failed_run(str(failure), failure.traceback)
        survey.check_figures(checked)
        names = {file: portable_path(file) for file in survey.inputs.hashes}
        points = [
            PointRecord(
                values,
                plan.replications,
                plan.hash_of(point),
                tuple((names[file], survey.inputs.hashes[file]) for file in files),
            )
            for values, point, files in zip(shown_points, plan.points, survey.files, strict=True)
        ]
        ends = {shown(subject.function.settings.until) for subject in setup.scenarios.values()}
        warmups = {shown(subject.function.settings.warmup) for subject in setup.scenarios.values()}
        return survey, Manifest(
            scenarios=list(setup.scenarios),
            model_hash=fingerprint([setup.scenarios, sorted(setup.fixed.items()), setup.post_process]),
            fixed={name: shown(value) for name, value in setup.fixed.items()},
            seed=RandomModel(setup.seed).seed,
            until=shown(setup.until),
            warmup=shown(setup.warmup),
            repeats=plan.repeats,
            time_unit=survey.time_unit,
            versions=current_versions(),
            points=points,
            show=[],
            notes=[],
            defaults=plan.defaults(),
            own_until=ends.pop() if len(ends) == 1 else None,
            own_warmup=warmups.pop() if len(warmups) == 1 else "each scenario's own",
            description=survey.description,
            described=shown_points[0],
            set_by_design=plan.set_by_design,
            question=options.question,
        )


@dataclass(frozen=True)
class RunOptions:
    """What is wanted of a plan's runs."""

    question: Question | None = None
    show: Sequence[Figure] = field(default_factory=list)
    precision: Precision | None = None
    on_error: Reaction | Callable[[Failure], Reaction] = "include"
    retries: int = 0

    @property
    def figures(self) -> list[Figure]:
        asked = self.question.figures if self.question else []
        return [*asked, *self.show, *([self.precision.figure] if self.precision else [])]


@contextmanager
def executing(
    setup: Setup,
    workers: int | None = None,
    executor: Any = None,
    store: FilePath | None = None,
    progress: Callable[[Progress], object] = lambda _: None,
    time_limit: Duration | None = None,
    inputs: FilePath | Iterable[FilePath] = (),
) -> Iterator[Execution]:
    """The workers on this machine stay until the block ends."""
    check_function("progress", progress)
    if executor is not None:
        if workers is not None:
            raise ModelError("An executor has its own workers. Give workers= or executor=, not both.")
        check_executor(executor)
    workers, seconds, files = worker_count(workers), checked_seconds(time_limit), checked_inputs(inputs)
    (packed_setup,) = pack(setup)
    # Workers keep quiet about an uncompiled engine, so that it is said once, here.
    warn_if_uncompiled()
    with this_machine(packed_setup, seconds, workers) as local:
        yield Execution(local, packed_setup, workers, executor, store, progress, seconds, files)


def checked_inputs(inputs: FilePath | Iterable[FilePath]) -> list[FilePath]:
    check_kind("inputs", inputs, Iterable | os.PathLike, "a list of files")
    return [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)


def checked_seconds(time_limit: Duration | None) -> float | None:
    if time_limit is None or time_limit == math.inf:
        return None
    with located("time_limit"):
        if not (micros := to_micros(time_limit, second := unit_micros("s"))):
            raise ModelError("it must be more than 0.")
    return min(micros / second, 1e9)


def _replicate(plan: Plan, options: RunOptions, supervisor: Supervisor, manifest: Manifest) -> Manifest:
    """Do the runs, in rounds if there is a precision to meet, and say in the manifest what came of that."""
    count, precision, notes = plan.replications, options.precision, []
    supervisor.complete(plan.runs(range(count)))
    # More runs would not make up for those that failed.
    while precision and not any(outcome.error for outcome in supervisor.outcomes.values()):
        samples = samples_of(plan.at_every_point(supervisor.outcomes), len(plan.points))
        if (more := precision.next_count(samples, count)) <= count:
            notes = precision.notes(samples, count)
            break
        supervisor.complete(plan.runs(range(count, more)))
        count = more
    layouts = {id(outcome.figures): outcome.figures for outcome in supervisor.outcomes.values()}
    show = resolved(options.figures, [figure for layout in layouts.values() for figure in layout])
    points = [replace(point, replications=count) for point in manifest.points]
    return replace(manifest, points=points, show=show, notes=[*manifest.notes, *notes])
