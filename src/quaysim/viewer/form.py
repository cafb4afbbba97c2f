"""The form that starts a scenario again. What is typed into it is read as data, and never run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, timedelta
from enum import Enum
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from quaysim.kernel.errors import ModelError, QuaysimError
from quaysim.kernel.randomness.streams import DEFAULT_SEED
from quaysim.kernel.time.units import Moment
from quaysim.report.text.spelling import shortened
from quaysim.simulation.scenario import Scenario, ScenarioFunction
from quaysim.simulation.settings import read_value

SEED, END = "Seed", "Ends at"
_LONGEST_TEXT = 2_000
_SPELLED = (bool, int, float, str, Path, date, timedelta, Enum, list, tuple, set, frozenset, dict, type(None))


class FieldError(ModelError):
    """A mistake in these fields of the form."""

    def __init__(self, message: str, *fields: str) -> None:
        super().__init__(message)
        self.fields = fields


@contextmanager
def in_field(name: str, opening: str = "") -> Iterator[None]:
    try:
        yield
    except QuaysimError as error:
        raise FieldError(f"{opening}{error}", name) from None


class Form:
    """The settings of the current run. What the user has not set follows the model, also if its file changes."""

    def __init__(
        self, function: ScenarioFunction[...], values: Mapping[str, Any], seed: int | None, until: Moment | None
    ) -> None:
        self.function = function
        self._values, self._given_until = dict(values), until
        self.scenario: Scenario = function(**values)
        self.seed = DEFAULT_SEED if seed is None else seed
        self.until = function.settings.until if until is None else until

    def fields(self) -> dict[str, Any]:
        return {
            "name": self.scenario.name,
            "parameters": [self._field(name, value) for name, value in self._parameters().items()],
            "seed": str(self.seed),
            "until": "" if self.until is None else _spelled(self.until),
        }

    def texts(self) -> dict[str, str]:
        return {name: _spelled(value) for name, value in self._parameters().items()}

    def filled_in(self, function: ScenarioFunction[...], texts: object, seed: object, until: object) -> "Form":
        """A field that is left as it was keeps its very value, whether or not text could give that."""
        if not isinstance(texts, dict) or not all(map(_is_text, (*texts.values(), seed, until))):
            raise FieldError(f"Each setting must be a text of at most {_LONGEST_TEXT:,} characters.")
        shown, values = self.texts(), dict(self._values)
        typed = {name: text for name, text in texts.items() if text != shown.get(name)}
        if function is not self.function:
            # The file has been read again, so its classes are new ones and parameters may be gone.
            gone = self.function.signature.parameters.keys() - function.signature.parameters.keys()
            typed = {
                name: text
                for name, text in ({each: shown[each] for each in values} | typed).items()
                if name not in gone
            }
            values = {}
        for name, text in typed.items():
            with in_field(name):
                values[name] = read_value(function, name, text, "Parameter")
        if not str(seed).strip().isdecimal():
            raise FieldError(f"The seed must be a whole number from 0, not {seed!r:.100}.", SEED)
        end = self._given_until if until == self.fields()["until"] else str(until).strip() or None
        return Form(function, values, int(str(seed)), end)

    def _parameters(self) -> dict[str, Any]:
        declared = self.function.signature.parameters
        named = {
            name: value
            for name, value in self.scenario.parameters.items()
            if declared[name].kind not in (declared[name].VAR_KEYWORD, declared[name].VAR_POSITIONAL)
        }
        return named | self._values

    def _field(self, name: str, value: object) -> dict[str, Any]:
        text = _spelled(value)
        if not self._can_be_typed(name, value, text):
            return {"name": name, "text": shortened(text, 80), "isFixed": True, "choices": []}
        declared = self.function.signature.parameters.get(name)
        choices = _choices(declared and declared.annotation, value)
        return {"name": name, "text": text, "isFixed": False, "choices": choices}

    def _can_be_typed(self, name: str, value: object, text: str) -> bool:
        if not (isinstance(value, _SPELLED) and _is_text(text)):
            return False
        try:
            read_value(self.function, name, text)
        except QuaysimError:
            return False
        return True


def _is_text(value: object) -> bool:
    return isinstance(value, str) and len(value) <= _LONGEST_TEXT


def _choices(annotation: object, value: object) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(map(_spelled, get_args(annotation)))
    if isinstance(value, Enum):
        return list(map(_spelled, type(value)))
    return ["True", "False"] if isinstance(value, bool) else []


def _spelled(value: object) -> str:
    """As it would be given to --set."""
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, timedelta):
        return f"{value.total_seconds():.15g}s"
    return str(list(value) if isinstance(value, tuple | set | frozenset) else value)
