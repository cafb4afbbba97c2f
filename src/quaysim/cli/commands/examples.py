"""`quaysim examples`."""

import os
import shlex
import shutil
from pathlib import Path

from quaysim.cli.shipped import first_line, shipped_examples
from quaysim.kernel.errors import InputError, UnknownNameError, suggest


def examples(name: str | None = None, destination: Path = Path(), /) -> None:
    """List the example models, or copy one to make it your own.

    Args:
        name: The example to copy.
        destination: The new file, or a folder to put it in. Nothing is overwritten.
    """
    shipped = shipped_examples()
    if name is None:
        from quaysim.report.tables.columns import lines_of_table, side_by_side

        print(*lines_of_table(side_by_side([shipped, map(first_line, shipped.values())], gap=2)), sep="\n")
        print("\nRun one with `quaysim run NAME`, or copy it with `quaysim examples NAME`.")
    elif name in shipped:
        copy = _copy(shipped[name], destination)
        print(f"Copied to {copy}. Run it with: quaysim run {shlex.quote(str(copy))}")
    else:
        raise UnknownNameError(f"There is no example {name!r}. {suggest(name, shipped)}")


def _copy(example: Path, destination: Path) -> Path:
    is_folder = destination.is_dir() or (example.is_file() and not destination.suffix and not destination.exists())
    copy = destination / example.name if is_folder else destination
    if os.path.lexists(copy):
        raise InputError(f"{copy} exists already. Give another name: quaysim examples {example.stem} NEW_NAME.py")
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        if example.is_dir():
            shutil.copytree(example, copy, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copyfile(example, copy)
    except OSError as error:
        raise InputError(f"{copy} cannot be written: {error.strerror}.") from None
    return copy
