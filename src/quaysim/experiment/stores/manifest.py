"""What a store says about the experiment that its runs belong to."""

import json
import platform
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from quaysim.experiment.asked import Question, question_as_dict, read_question
from quaysim.experiment.points import Shown, check_run_count
from quaysim.formats.results import read_description, read_warnings, storable
from quaysim.kernel.checks import check_kind
from quaysim.kernel.errors import InputError
from quaysim.scene.description import Description
from quaysim.stats.warnings import ResultWarning
from quaysim.version import __version__

FORMAT = "quaysim study"
FORMAT_VERSION = 2


@dataclass(frozen=True)
class PointRecord:
    values: dict[str, Shown]
    replications: int
    hash: str = ""
    """Of the values themselves, as `values` may hold no more than their names."""
    inputs: tuple[tuple[str, str], ...] = ()
    """The name and the hash of each file that it reads."""

    @property
    def key(self) -> frozenset[tuple[str, Shown]]:
        return frozenset(self.values.items())


@dataclass(frozen=True)
class Manifest:
    scenarios: list[str]
    model_hash: str
    fixed: dict[str, Shown]
    seed: int
    until: Shown
    warmup: Shown
    repeats: int
    time_unit: str
    versions: dict[str, str]
    points: list[PointRecord]
    show: list[tuple[str, str]]
    notes: list[ResultWarning]
    """Warnings about the experiment as a whole."""
    defaults: dict[str, Shown] = field(default_factory=dict)
    """The parameters that are neither varied nor fixed, and have the same value at every point."""
    own_until: Shown = None
    """The scenarios' own end, if they agree on one."""
    own_warmup: Shown = None
    description: Description = field(default_factory=Description)
    described: dict[str, Shown] = field(default_factory=dict)
    """The point that the description is of."""
    set_by_design: list[str] = field(default_factory=list)
    """The parameters whose values at a point follow from the name of its design."""
    question: Question | None = None

    def to_json(self) -> str:
        plain = vars(self) | {
            "points": [vars(point) for point in self.points],
            "description": storable(self.description),
            "note_details": [note.to_dict() for note in self.notes],
            "question": self.question and question_as_dict(self.question),
        }
        return json.dumps({"format": FORMAT, "format_version": FORMAT_VERSION} | plain, indent=1) + "\n"

    @classmethod
    def read(cls, file: Path) -> "Manifest":
        try:
            plain = json.loads(file.read_bytes())
            if plain.pop("format") != FORMAT:
                raise ValueError("it is of something else")
            if (found := plain.pop("format_version")) in range(1, FORMAT_VERSION + 1):
                check_types([plain["notes"]], list)
                plain["notes"] = list(read_warnings(plain["notes"], plain.pop("note_details", None)))
                points = [_point(**point) for point in plain.pop("points")]
                show = [(label, measure) for label, measure in plain.pop("show")]
                if "description" in plain:
                    plain["description"] = read_description(plain["description"])
                plain["question"] = read_question(plain.get("question"))
                return _checked(cls(**plain, points=points, show=show))
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{file} is not the manifest of a study ({error!r}). Give another folder.") from None
        raise InputError(f"{file} has format version {found}, but this quaysim reads {FORMAT_VERSION}. Upgrade it.")

    def difference_from(self, stored: "Manifest") -> str | None:
        """Why runs of this experiment must not be mixed with those of `stored`, if that is plain without doing any."""
        for (name, old), new in zip(stored._settings().items(), self._settings().values(), strict=True):
            if old != new:
                return f"it was made with {name} {old!r}, not {new!r}"
        known = {point.key: point for point in stored.points}
        hashes = {name: digest for point in stored.points for name, digest in point.inputs}
        for point in self.points:
            old_point = known.get(point.key, point)
            changed = [name for name, digest in point.inputs if hashes.get(name, digest) != digest]
            if changed or _contents(point) != _contents(old_point):
                names = changed or sorted({name for name, _ in set(point.inputs) ^ set(old_point.inputs)})
                return f"the input file {names[0]} has changed"
        return None

    def extended_by(self, new: "Manifest") -> "Manifest":
        """The stored points keep their places, as runs refer to them by index."""
        added = {point.key: point for point in new.points}
        points = [
            replace(added[old.key], replications=max(old.replications, added[old.key].replications))
            if old.key in added
            else old
            for old in self.points
        ]
        known = self.places()
        points += [point for key, point in added.items() if key not in known]
        return replace(new, points=points, question=new.question or self.question)

    def places(self) -> dict[frozenset[tuple[str, Shown]], int]:
        """The index of the first point with each key."""
        return {point.key: place for place, point in reversed(list(enumerate(self.points)))}

    def about(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("scenarios", "fixed", "seed", "until", "warmup", "time_unit")}

    def _settings(self) -> dict[str, Any]:
        return {
            "the scenarios": self.scenarios,
            "the varied parameters": sorted(self.points[0].values),
            "the fixed parameters": self.fixed,
            "seed": self.seed,
            "until": self.until,
            "warm-up": self.warmup,
            "repeats": self.repeats,
        }


def current_versions() -> dict[str, str]:
    """Of what decides a run's figures and a model's hash."""
    python = ".".join(platform.python_version_tuple()[:2])
    return {"quaysim": __version__, "python": python, "numpy": np.__version__}


def _checked(manifest: Manifest) -> Manifest:
    points = manifest.points
    if len({frozenset(point.values) for point in points}) != 1:
        raise ValueError("its points do not vary the same parameters")
    check_types([manifest.scenarios, manifest.set_by_design], list)
    check_types([manifest.time_unit, *manifest.scenarios, *chain(*manifest.show)], str)
    check_types([manifest.seed, manifest.repeats, *(point.replications for point in points)], int)
    check_run_count(manifest.repeats * max(point.replications for point in points))
    named: list[Mapping[str, Shown]] = [manifest.fixed, manifest.versions, manifest.defaults, manifest.described]
    for values in (*named, *(point.values for point in points)):
        check_types(values.values(), Shown)
    return manifest


def check_types(values: Iterable[object], kind: Any) -> None:
    for value in values:
        check_kind("a value", value, kind, "of another type")


def _point(inputs: list[list[str]], **plain: Any) -> PointRecord:
    return PointRecord(**plain, inputs=tuple((name, digest) for name, digest in inputs))


def _contents(point: PointRecord) -> list[str]:
    return sorted(digest for _, digest in point.inputs)
