"""The files that a model reads: finding them, hashing them, and noticing when they change."""

import functools
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from quaysim.experiment.contents.own_code import is_own_file, own_modules
from quaysim.kernel.errors import InputError

_SYSTEM_FOLDERS = ("/dev/", "/proc/", "/sys/", "/etc/", "/usr/share/zoneinfo/")
# Libraries such as Polars open these without Python's help, so only a parameter gives them away.
_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".arrow", ".feather", ".xlsx", ".xls", ".ods")
_listeners: list[list[tuple[str, bool]]] = []


@contextmanager
def files_read(parameters: Iterable[object]) -> Iterator[list[str]]:
    """When the block ends, the list holds the user's files that it read or imported, or that a parameter names."""
    _listen_for_open()
    opened = [(name, False) for name in map(_named_file, parameters) if name.lower().endswith(_TABLE_SUFFIXES)]
    found: list[str] = []
    imported_before = own_modules()
    _listeners.append(opened)
    try:
        yield found
    finally:
        _listeners.pop()
        for module in set(own_modules()).difference(imported_before):
            opened.append((os.path.abspath(str(module.__file__)), False))
            # The next model that imports it must be seen to do so.
            del sys.modules[module.__name__]
        written = {path for path, is_writing in opened if is_writing}
        found += sorted(filter(_is_input, {path for path, _ in opened} - written))


def _named_file(value: object) -> str:
    """The absolute path that a parameter's value would stand for, or ""."""
    return os.path.abspath(value) if isinstance(value, str | Path) else ""


def portable_path(file: str) -> str:
    """Relative to the working folder if the file is within it, so that a project can move with its store."""
    path = Path(file)
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


def listed_files(inputs: Iterable[str | os.PathLike[str]]) -> list[str]:
    """The files that the user lists, and all files in the folders among them."""
    files = []
    for path in map(Path, inputs):
        if not path.exists():
            raise InputError(f"inputs= names {path}, which does not exist.")
        files += [os.path.abspath(file) for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
    return files


class Inputs:
    """The hashes of some files, as they were when the experiment began."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._stamps = {path: _stamp(path) for path in paths}
        self.hashes = {path: _hash(path) for path in self._stamps}

    def check_unchanged(self) -> None:
        for path, stamp in self._stamps.items():
            if (now := _stamp(path)) != stamp:
                if now is None or _hash(path) != self.hashes[path]:
                    raise InputError(f"{path} changed while the experiment ran. Put it back, or use a new store.")
                self._stamps[path] = now


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size


def _hash(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_input(path: str) -> bool:
    is_incidental = path.startswith(_SYSTEM_FOLDERS) or path.endswith(".pyc")
    return not is_incidental and os.path.isfile(path) and is_own_file(path)


@functools.cache
def _listen_for_open() -> None:
    """An audit hook cannot be removed, so there is one, and only in workers."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and _listeners and not isinstance(arguments[0], int):
            path, _, flags = arguments
            _listeners[-1].append((os.path.abspath(os.fsdecode(path)), bool(flags & (os.O_WRONLY | os.O_RDWR))))

    sys.addaudithook(hook)
