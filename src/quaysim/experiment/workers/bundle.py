"""Input files on their way to a machine that does not share our disk, and may have another system."""

import builtins
import io
import ntpath
import os
import posixpath
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any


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
        mirror = Mirror(root, self.files, self.working_folder, self.import_folders)
        (working_folder := mirror.copy_of(self.working_folder)).mkdir(parents=True, exist_ok=True)
        for path, content in self.files.items():
            mirror.copy_of(path).parent.mkdir(parents=True, exist_ok=True)
            mirror.copy_of(path).write_bytes(content)
        if os.name != "nt":
            # Here C:/port/calls.csv is a relative path, which these links lead to the copy.
            for drive in {mirror.at_home(path).drive for path in self.files}:
                if drive.endswith(":"):
                    (working_folder / drive).symlink_to(mirror.copy_of(f"{drive}/"))
        return mirror


class Mirror:
    """Copies of the files, in a tree like the one at home."""

    def __init__(self, root: str, paths: Iterable[str], working_folder: str, import_folders: tuple[str, ...]) -> None:
        self._root, self._working_folder, self._import_folders = root, working_folder, import_folders
        self._is_from_windows = not working_folder.startswith("/")
        self._copies = {self.at_home(path): self.copy_of(path) for path in paths}

    def at_home(self, path: str) -> PurePath:
        """The absolute path that this stands for on the machine that made the bundle."""
        if self._is_from_windows:
            return PureWindowsPath(ntpath.normpath(ntpath.join(self._working_folder, path)))
        return PurePosixPath(posixpath.normpath(posixpath.join(self._working_folder, path)))

    def copy_of(self, path: str) -> Path:
        home = self.at_home(path)
        return Path(self._root, "".join(filter(str.isalnum, home.drive.lower())), *home.parts[1:])

    def redirected(self, value: Any) -> Any:
        """The copy, if `value` is the path of a bundled file."""
        if not isinstance(value, str | Path):
            return value
        # On Windows, a Path from another system has had its slashes turned.
        text = value if isinstance(value, str) else value.as_posix()
        # A relative path leads to the copy anyway, unless it is spelled as only Windows allows.
        copy = self._copies.get(self.at_home(text)) if self._is_from_windows or text.startswith("/") else None
        return value if copy is None else str(copy) if isinstance(value, str) else copy

    def enter(self) -> None:
        """Make this process, which does nothing but run the model, find the copies in place of the originals."""
        sys.path[:0] = [str(self.copy_of(folder)) for folder in self._import_folders]
        os.chdir(self.copy_of(self._working_folder))
        plain_open = io.open

        def open_copy(file: Any, *args: Any, **kwargs: Any) -> Any:
            return plain_open(self.redirected(file), *args, **kwargs)

        builtins.open = io.open = open_copy
