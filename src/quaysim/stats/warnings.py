"""A reason why figures may mislead: text for the reader, and data for code."""

from collections.abc import Iterable
from enum import StrEnum, auto
from typing import Any, Self


class WarningCategory(StrEnum):
    """What a warning is about. Each equals its name in lower case, such as "overload"."""

    OVERLOAD = auto()
    """More items come than can be handled."""
    STUCK = auto()
    """Items or vehicles cannot go on."""
    UNFINISHED = auto()
    """A delivery problem did not come to its end."""
    STILL_INSIDE = auto()
    """Many items had not left at the end, and times leave them out."""
    TOO_SHORT = auto()
    """Little or nothing has finished."""
    LOG_ENDED = auto()
    """The run went on after its log had ended, which lowers utilizations."""
    NO_INTERVALS = auto()
    """One run gives no intervals, though replications would."""
    NOT_RANDOM = auto()
    """Nothing was drawn at random."""
    START_UP = auto()
    """The start of the run moves its means."""
    PRECISION = auto()
    """The precision that was asked for was not reached."""
    INTERRUPTED = auto()
    """A run or a sweep was stopped before its end."""
    INPUT = auto()
    """The model's data or settings do not suit the run."""
    FAILED_RUNS = auto()
    """Some runs of a study failed."""
    MISSING_FIGURES = auto()
    """Some runs of a study lack figures that others have."""
    OTHER = auto()
    """Anything else, such as plain text from a model of your own."""


class ResultWarning(str):
    """A reason why figures may mislead. It is the text that users see, with attributes for code to act on."""

    category: WarningCategory
    finding: str
    """What is the matter."""
    remedy: str
    """What the modeller can do about it, or ""."""
    parts: tuple[str, ...]
    """The paths of the parts that it is about, if it is not about the whole run."""
    scope: str
    """For a study: in which of its runs it was found."""

    def __new__(
        cls,
        finding: str,
        remedy: str = "",
        category: WarningCategory = WarningCategory.OTHER,
        parts: Iterable[str] = (),
        scope: str = "",
    ) -> Self:
        warning = super().__new__(cls, " ".join(filter(None, (finding, remedy, scope and f"({scope})"))))
        warning.finding, warning.remedy, warning.scope = finding, remedy, scope
        warning.category, warning.parts = WarningCategory(category), tuple(parts)
        return warning

    def __reduce__(self) -> tuple[Any, ...]:
        return ResultWarning, (self.finding, self.remedy, self.category, self.parts, self.scope)

    def to_dict(self) -> dict[str, Any]:
        """The attributes in a form that JSON can hold."""
        return vars(self) | {"category": self.category.value, "parts": list(self.parts)}


def as_warning(given: object) -> ResultWarning:
    """A user's model may give plain text."""
    return given if isinstance(given, ResultWarning) else ResultWarning(str(given))


def warnings_as_dict(warnings: Iterable[ResultWarning]) -> dict[str, list[Any]]:
    """As JSON holds them: the texts, and the attributes of each in a second list."""
    listed = list(warnings)
    return {"warnings": list(map(str, listed)), "warning_details": [warning.to_dict() for warning in listed]}
