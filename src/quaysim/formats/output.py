"""Files that are written in full or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from quaysim.kernel.errors import InputError

FilePath = str | os.PathLike[str]


def as_path(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"Give the name of a file, not {path!r:.200}.")
    # Path.expanduser fails on names such as "~$calls.xlsx".
    return Path(os.path.expanduser(path))


def check_output(path: FilePath, overwrite: bool) -> Path:
    """The file that `path` stands for, if it may and can be written."""
    file = as_path(path)
    with writing_to(file):
        if file.exists() and not file.is_file():
            raise InputError(f"{file} is a folder or a device. Give the name of a file.")
        if file.exists() and not overwrite:
            raise InputError(f"{file} exists already. Give another name, or replace it: overwrite=True, --overwrite.")
        # Through a link, it is the target that is replaced.
        target = file.resolve()
        if not target.parent.is_dir():
            raise InputError(f"{file} cannot be written, as there is no folder {target.parent}. Make it first.")
        _new_folder(target.parent).rmdir()
    return target


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    folder = _new_folder(parent)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def _new_folder(parent: Path) -> Path:
    # Not by tempfile: on Windows it takes "access denied" for a name that is in use, and tries two billion others.
    folder = parent / f".quaysim-{os.urandom(8).hex()}.partial"
    folder.mkdir()
    return folder


@contextmanager
def draft_of(path: FilePath, overwrite: bool) -> Iterator[Path]:
    """Where to write a file, in a folder of its own. It takes the place of `path` if the block ends well."""
    file = check_output(path, overwrite)
    with draft_folder(file.parent) as folder:
        draft = folder / file.name
        yield draft
        with writing_to(file):
            with draft.open("r+b") as stream:
                os.fsync(stream.fileno())
            # The name may have been taken meanwhile.
            draft.replace(check_output(file, overwrite))


def write_file(path: FilePath, content: bytes, overwrite: bool) -> None:
    with writing_to(path), draft_of(path, overwrite) as draft:
        draft.write_bytes(content)


@contextmanager
def writing_to(path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None
