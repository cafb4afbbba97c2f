"""Telling the user's own code from Python and the installed packages."""

import functools
import os
import site
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

_QUAYSIM = Path(__file__).resolve().parents[2]


@functools.cache
def is_own_file(path: str) -> bool:
    """Whether a file is the user's, and no part of Python or of an installed package. The examples count as such."""
    real = os.path.join(os.path.realpath(path), "")
    installed = (*_installation_folders(), *(each for folder in sys.path for each in _installed_in(folder)))
    # Spack and Nix fill a site-packages with links to files that lie elsewhere.
    is_linked = any(_prefix(folder) in installed for folder in Path(os.path.abspath(path)).parents)
    return not (is_linked or real.startswith(installed)) or real.startswith(_prefix(_QUAYSIM / "examples"))


def is_own_module(name: str | None) -> bool:
    file = getattr(sys.modules.get(name or ""), "__dict__", {}).get("__file__")
    return name == "__main__" or (isinstance(file, str) and file.endswith(".py") and is_own_file(file))


def own_modules() -> list[ModuleType]:
    """The user's modules that have been imported, apart from the main one."""
    named = [(name, module) for name, module in list(sys.modules.items()) if isinstance(module, ModuleType)]
    return [module for name, module in named if name != "__main__" and is_own_module(name) and module.__name__ == name]


@functools.cache
def _installation_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), str(_QUAYSIM)]
    return tuple(map(_prefix, folders))


@functools.cache
def _installed_in(folder: str) -> tuple[str, ...]:
    """The packages in a folder on the import path, as a cluster's modules or `pip install --target` put them there."""
    if Path(folder).name in ("site-packages", "dist-packages"):
        return (_prefix(folder),)
    # The user's own files may lie among them. Each line of a RECORD begins with the path of an installed file.
    lines = (line for record in Path(folder).glob("*.dist-info/RECORD") for line in record.read_bytes().splitlines())
    names = {os.fsdecode(line.partition(b",")[0].partition(b"/")[0]) for line in lines}
    return tuple(_prefix(Path(folder, name)) for name in names - {"", ".", ".."})


def _prefix(path: str | Path) -> str:
    return os.path.join(os.path.realpath(path), "")
