"""The examples that come with the package."""

import ast
import pkgutil
from pathlib import Path

# The examples import all of quaysim, so they are found by name and not imported from here.
PACKAGE = "quaysim.examples"
_FOLDER = Path(__file__).parents[1] / "examples"


def shipped_examples() -> dict[str, Path]:
    """The file or the folder of each example, by name."""
    found = pkgutil.iter_modules([str(_FOLDER)])
    return {module.name: _FOLDER / (module.name if module.ispkg else f"{module.name}.py") for module in found}


def first_line(example: Path) -> str:
    """The first line of an example's docstring."""
    source = example / "__init__.py" if example.is_dir() else example
    return (ast.get_docstring(ast.parse(source.read_bytes())) or "").partition("\n")[0]
