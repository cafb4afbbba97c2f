"""Runs on disk. docs/store-format.md describes the files."""

import io
import json
import math
import os
from array import array
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatch
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from quaysim.experiment.outcomes import Outcome, OutcomeLayout, Run
from quaysim.experiment.stores.manifest import Manifest, check_types
from quaysim.formats.output import draft_folder, write_file, writing_to
from quaysim.formats.results import read_warnings
from quaysim.kernel.errors import InputError
from quaysim.kernel.interrupts import interrupts_between_events
from quaysim.stats.warnings import warnings_as_dict

MANIFEST, _RUNS, _JOURNAL, _LOCK = "manifest.json", "runs.parquet", "journal.jsonl", "lock"
_DRAFT = ".quaysim-*.partial"
_TEXTS = ("error", "traceback", "command")


class StoredStudy(NamedTuple):
    """What a store holds."""

    folder: Path
    manifest: Manifest
    outcomes: dict[Run, Outcome]

    def finished(self, manifest: Manifest) -> dict[Run, Outcome]:
        """The runs that an experiment need not do again, with its own numbers for the points."""
        indices = manifest.places()
        wanted = {place: indices[key] for key, place in self.manifest.places().items() if key in indices}
        good = ((run, outcome) for run, outcome in self.outcomes.items() if run.point in wanted and not outcome.error)
        return {run._replace(point=wanted[run.point]): outcome for run, outcome in good}


class RunStore:
    """A store that this process has locked. It numbers points as the experiment does, not as the files do."""

    def __init__(self, stored: StoredStudy, manifest: Manifest, renewed: Mapping[Run, Outcome]) -> None:
        self._folder, self._manifest, self._outcomes = stored.folder, stored.manifest, stored.outcomes | dict(renewed)
        self._layouts: dict[OutcomeLayout, int] = {}
        self.fold_journal()
        if renewed:
            _write_runs(self._folder, self._outcomes)
        self.describe(manifest)
        self.finished = StoredStudy(self._folder, self._manifest, self._outcomes).finished(manifest)

    def describe(self, manifest: Manifest) -> None:
        self._manifest = self._manifest.extended_by(manifest)
        places = self._manifest.places()
        self._places = [places[point.key] for point in manifest.points]
        _write_manifest(self._folder, self._manifest)

    def add(self, run: Run, outcome: Outcome) -> None:
        run = run._replace(point=self._places[run.point])
        line = run._asdict() | {name: getattr(outcome, name) for name in _TEXTS} | warnings_as_dict(outcome.warnings)
        layout = self._layouts.get((outcome.figures, outcome.units))
        if layout is None:
            layout = self._layouts[outcome.figures, outcome.units] = len(self._layouts)
            line |= {"figures": outcome.figures, "units": outcome.units}
        line |= {"layout": layout, "values": [None if math.isnan(value) else value for value in outcome.values]}
        with writing_to(self._folder), (self._folder / _JOURNAL).open("a", encoding="ascii") as journal:
            journal.write(json.dumps(line, separators=(",", ":")) + "\n")
        self._outcomes[run] = outcome

    def fold_journal(self) -> None:
        if (self._folder / _JOURNAL).exists():
            _write_runs(self._folder, self._outcomes)
            (self._folder / _JOURNAL).unlink()


def stored_study(folder: Path, manifest: Manifest) -> StoredStudy:
    """It is empty if there is no store yet. Anything else that is there is refused, and so are other settings."""
    if not _holds_study(folder):
        return StoredStudy(folder, replace(manifest, points=[]), {})
    stored = StoredStudy(folder, *read_store(folder))
    if difference := manifest.difference_from(stored.manifest):
        raise refusal(folder, difference)
    return stored


def refusal(folder: Path, reason: str) -> InputError:
    return InputError(f"The store {folder} belongs to another experiment: {reason}. Give a new folder.")


@contextmanager
def open_store(checked: StoredStudy, manifest: Manifest, renewed: Mapping[Run, Outcome]) -> Iterator[RunStore]:
    """Lock a store once it has been checked, so that one which is refused stays as it was."""
    with _locked(checked.folder):
        stored = stored_study(checked.folder, manifest)
        if (stored.manifest.model_hash, stored.outcomes.keys()) != (
            checked.manifest.model_hash,
            checked.outcomes.keys(),
        ):
            raise InputError(f"Another sweep has just written to {checked.folder}. Start again.")
        store = RunStore(stored, manifest, renewed)
        try:
            yield store
        finally:
            store.fold_journal()


def read_store(folder: Path) -> tuple[Manifest, dict[Run, Outcome]]:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a saved study or a store: it is not a folder with a {MANIFEST}.")
    # In this order, nothing is missed if a sweep moves its journal into the table meanwhile.
    recent = _read_journal(folder / _JOURNAL)
    outcomes = _read_runs(folder / _RUNS) | recent
    manifest = Manifest.read(folder / MANIFEST)
    if not all(0 <= run.point < len(manifest.points) for run in outcomes):
        raise InputError(f"{folder} has runs that its {MANIFEST} does not describe. Restore it, or use a new folder.")
    return manifest, outcomes


def write_store(folder: Path, manifest: Manifest, outcomes: Mapping[Run, Outcome], overwrite: bool) -> None:
    if _holds_study(folder):
        Manifest.read(folder / MANIFEST)
        if not overwrite:
            raise InputError(f"{folder} holds a study already. Give another folder, or pass overwrite=True.")
    with _locked(folder), writing_to(folder), draft_folder(folder) as drafts:
        _write_manifest(drafts, manifest)
        _write_runs(drafts, outcomes)
        with interrupts_between_events(lambda: None):
            # The old runs go first, so that a crash cannot leave them under the new manifest.
            for name in (_JOURNAL, _RUNS):
                (folder / name).unlink(missing_ok=True)
            for name in (MANIFEST, _RUNS):
                (drafts / name).replace(folder / name)


def _holds_study(folder: Path) -> bool:
    with writing_to(folder):
        names = set(os.listdir(folder)) if os.path.lexists(folder) else set()
    if MANIFEST not in names and any(name != _LOCK and not fnmatch(name, _DRAFT) for name in names):
        raise InputError(f"{folder} holds other files, so it is left alone. Give a new or empty folder.")
    return MANIFEST in names


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK)
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another sweep is using {folder}. Wait for it to end, or give another folder.") from None
    try:
        yield
    finally:
        lock.release()


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    write_file(folder / MANIFEST, manifest.to_json().encode(), overwrite=True)


def _write_runs(folder: Path, outcomes: Mapping[Run, Outcome]) -> None:
    import polars as pl

    runs = sorted(outcomes)
    listed = [outcomes[run] for run in runs]
    layouts: dict[OutcomeLayout, int] = {}
    places = [layouts.setdefault((outcome.figures, outcome.units), len(layouts)) for outcome in listed]
    warnings = [warnings_as_dict(outcome.warnings) for outcome in listed]
    detail = dict.fromkeys(("category", "finding", "remedy", "scope"), pl.String()) | {"parts": pl.List(pl.String)}
    columns = [
        *(pl.Series(name, [getattr(run, name) for run in runs], pl.Int64) for name in Run._fields),
        *(
            pl.Series(name, [[figure[part] for figure in each] for each, _ in layouts], pl.List(pl.String)).gather(
                places
            )
            for part, name in enumerate(("label", "measure"))
        ),
        pl.Series("unit", [list(units) for _, units in layouts], pl.List(pl.String)).gather(places),
        pl.Series("value", [list(outcome.values) for outcome in listed], pl.List(pl.Float64)),
        pl.Series("warnings", [each["warnings"] for each in warnings], pl.List(pl.String)),
        pl.Series("warning_details", [each["warning_details"] for each in warnings], pl.List(pl.Struct(detail))),
        *(pl.Series(name, [getattr(outcome, name) for outcome in listed], pl.String) for name in _TEXTS),
    ]
    table = pl.DataFrame(columns).with_columns(pl.col("value").list.eval(pl.element().fill_nan(None)))
    table.write_parquet(content := io.BytesIO())
    write_file(folder / _RUNS, content.getvalue(), overwrite=True)


def _read_runs(file: Path) -> dict[Run, Outcome]:
    import polars as pl

    if not file.exists():
        return {}
    outcomes = {}
    try:
        table = pl.read_parquet(file.read_bytes())
        table = table.with_columns(pl.col("value").list.eval(pl.element().fill_null(math.nan)))
        if "unit" not in table.columns:
            table = table.with_columns(unit=pl.lit([], pl.List(pl.String)))
        for alike in table.partition_by("label", "measure", "unit"):
            layout = tuple(zip(alike["label"][0], alike["measure"][0], strict=True)), tuple(alike["unit"][0])
            for row in alike.drop("label", "measure", "unit").iter_rows(named=True):
                outcomes[_run_of(row)] = _outcome_of(row, layout, row["value"])
    except (OSError, ValueError, KeyError, pl.exceptions.PolarsError) as error:
        raise InputError(
            f"{file} is damaged ({error}). Restore it, or delete it to have its runs done again."
        ) from None
    return outcomes


def _read_journal(file: Path) -> dict[Run, Outcome]:
    try:
        # What follows the last line break was cut short by a crash.
        lines = file.read_bytes().split(b"\n")[:-1]
    except FileNotFoundError:
        return {}
    layouts, outcomes = {}, {}
    for number, line in enumerate(lines, 1):
        try:
            row = json.loads(line)
            if "figures" in row:
                figures = tuple((label, measure) for label, measure in row["figures"])
                layouts[row["layout"]] = figures, tuple(row.get("units", ()))
                check_types(chain(*figures, row.get("units", ())), str)
            check_types(_run_of(row), int)
            check_types([*row["warnings"], *(row[name] for name in _TEXTS)], str)
            values = [math.nan if value is None else value for value in row["values"]]
            outcomes[_run_of(row)] = _outcome_of(row, layouts[row["layout"]], values)
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            raise InputError(f"{file} is damaged at line {number}. Delete that line and all after it.") from None
    return outcomes


def _run_of(row: Mapping[str, int]) -> Run:
    return Run(*(row[name] for name in Run._fields))


def _outcome_of(row: Mapping[str, str], layout: OutcomeLayout, values: list[float]) -> Outcome:
    figures, units = layout
    if len(values) != len(figures) or len(units) not in (0, len(figures)):
        raise ValueError("a run has more or fewer values or units than names")
    error, traceback, command = (row[name] for name in _TEXTS)
    warnings = read_warnings(row["warnings"], row.get("warning_details"))
    return Outcome(figures, array("d", values), warnings, error, traceback, command, units)
