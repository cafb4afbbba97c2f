"""Input files on their way to a machine that does not share our disk."""

import builtins
import io
import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from quaysim.experiment.contents.inputs import named_file


@dataclass(frozen=True)
class Bundle:
    files: Mapping[str, bytes]
    """The content of each file, by its absolute path at home."""
    working_folder: str
    import_folders: tuple[str, ...]

    @classmethod
    def of(cls, paths: Iterable[str]) -> "Bundle":
        files = {path: Path(path).read_bytes() for path in paths}
        return cls(files, os.getcwd(), tuple(map(os.path.abspath, sys.path)))

    def unpack(self, root: str) -> "Mirror":
        mirror = Mirror(root, frozenset(self.files), self.working_folder, self.import_folders)
        mirror.copy_of(self.working_folder).mkdir(parents=True, exist_ok=True)
        for path, content in self.files.items():
            mirror.copy_of(path).parent.mkdir(parents=True, exist_ok=True)
            mirror.copy_of(path).write_bytes(content)
        return mirror


@dataclass(frozen=True)
class Mirror:
    """Copies of the files, in a tree like the one at home."""

    root: str
    paths: frozenset[str]
    working_folder: str
    import_folders: tuple[str, ...]

    def copy_of(self, path: str) -> Path:
        return Path(self.root, *Path(path).parts[1:])

    def redirected(self, value: Any) -> Any:
        """The copy, if `value` is the absolute path of a bundled file. Relative paths lead to the copies anyway."""
        if not (path := named_file(value)) or path not in self.paths:
            return value
        return str(self.copy_of(path)) if isinstance(value, str) else self.copy_of(path)

    def enter(self) -> None:
        """Make this process, which does nothing but run the model, find the copies in place of the originals."""
        sys.path[:] = [*(str(self.copy_of(folder)) for folder in self.import_folders), *map(os.path.abspath, sys.path)]
        os.chdir(self.copy_of(self.working_folder))
        plain_open = io.open

        def open_copy(file: Any, *args: Any, **kwargs: Any) -> Any:
            return plain_open(self.redirected(file), *args, **kwargs)

        builtins.open = io.open = open_copy
