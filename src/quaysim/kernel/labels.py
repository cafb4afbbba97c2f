"""Finding a part by its path or its label."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from quaysim.kernel.errors import UnknownNameError, listing, suggest

T = TypeVar("T")


def has_label(paths: Iterable[str], label: object) -> bool:
    return any(path == label or path.endswith(f"/{label}") for path in paths)


def find_by_label(parts: Mapping[str, T], label: str) -> T:
    """The part with this path, such as "Site/Entry gate". The end of a path will do where it is unique."""
    if isinstance(label, str) and label in parts:
        return parts[label]
    paths = [path for path in parts if path.endswith(f"/{label}")]
    if len(paths) == 1:
        return parts[paths[0]]
    if paths:
        raise UnknownNameError(f"Several parts are labelled {label!r}. Use one of {listing(paths)}.")
    wants_path = "/" in str(label)
    known = dict.fromkeys(path if wants_path else path.rpartition("/")[2] for path in parts)
    raise UnknownNameError(f"Nothing is labelled {label!r}. {suggest(label, known)}")
