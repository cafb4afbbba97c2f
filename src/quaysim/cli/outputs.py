"""What commands print, and the files that they write."""

import json
from collections.abc import Callable
from pathlib import Path

from quaysim.formats.output import as_path
from quaysim.kernel.errors import InputError

Check = Callable[[Path, bool], object]


def anchored(path: Path) -> Path:
    """The path from the present working folder, which the model may change."""
    return as_path(path).absolute()


def checked_outputs(overwrite: bool, *outputs: tuple[Path | None, Check | None]) -> list[Path | None]:
    """Refuse, before anything runs, the files that could not be written. It gives each one anchored."""
    for path, check in outputs:
        if path and check:
            check(path, overwrite)
    files = [as_path(path).resolve() for path, _ in outputs if path]
    if twice := [file for file in files if files.count(file) > 1]:
        raise InputError(f"Two options would write to {twice[0]}. Give each a file of its own.")
    return [path and anchored(path) for path, _ in outputs]


def strict_json(data: object) -> str:
    """JSON with null for the NaN or infinity that a user's own model may report."""
    return json.dumps(json.loads(json.dumps(data), parse_constant=lambda _: None), indent=2)
