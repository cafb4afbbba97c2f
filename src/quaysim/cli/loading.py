"""From a command's MODEL argument to a scenario."""

import importlib
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from quaysim.cli.options import name_and_value
from quaysim.cli.shipped import PACKAGE, shipped_examples
from quaysim.kernel.errors import InputError, UnknownNameError, listing, suggest
from quaysim.simulation.scenario import ScenarioFunction
from quaysim.simulation.settings import read_value


def read_settings(function: ScenarioFunction[...], settings: Iterable[str]) -> dict[str, Any]:
    """The parameters that `name=value` texts set. Of two for one name, the later counts."""
    pairs = (name_and_value("--set", "gates=7", setting) for setting in settings)
    return {name: read_value(function, name, text) for name, text in pairs}


def load_function(model: str) -> ScenarioFunction[...]:
    """The scenario function in a file, a package or a shipped example. `FILE:NAME` chooses among several."""
    source, _, name = model.rpartition(":")
    if not source or not name.isidentifier() or Path(model).is_file():
        source, name = model, ""
    module = _load_module(source)
    found = {key: value for key, value in vars(module).items() if isinstance(value, ScenarioFunction)}
    if not found:
        raise InputError(f"{source} has no scenario. Put @qs.scenario above the function that builds the model.")
    if name:
        if name not in found:
            raise UnknownNameError(f"{source} has no scenario {name!r}. {suggest(name, found)}")
        return found[name]
    own = {key: function for key, function in found.items() if function.__module__ == module.__name__} or found
    first = next(iter(own))
    if len(set(own.values())) > 1:
        raise InputError(f"{source} has several scenarios: {listing(own)}. Choose one, as in {source}:{first}")
    return own[first]


def _load_module(source: str) -> ModuleType:
    path, examples = Path(source), shipped_examples()
    if source in examples and not path.is_file():
        return importlib.import_module(f"{PACKAGE}.{source}")
    if not path.exists():
        nearby = [str(file) for file in sorted(path.parent.glob("*.py"))]
        raise InputError(f"There is no model file or example {source!r}. {suggest(source, [*examples, *nearby])}")
    if path.is_dir() and (path / "__init__.py").exists():
        path /= "__init__.py"
    try:
        code = path.read_bytes()
    except OSError as error:
        raise InputError(f"{source} cannot be read: {error.strerror}. A model is a Python file.") from None
    if b"\0" in code:
        raise InputError(f"{source} is not text in UTF-8. A model is a Python file.")
    return _execute(code, path.resolve())


def _execute(code: bytes, path: Path) -> ModuleType:
    """Run a file as a module that can import its siblings. No bytecode is cached, so no edit is missed."""
    # A model called queue.py must not take the place of the module that libraries mean by that name.
    is_package = path.name == "__init__.py"
    home = path.parent if is_package else path
    is_taken = home.stem in sys.modules or home.stem in sys.stdlib_module_names
    sys.path.insert(len(sys.path) if is_taken else 0, str(home.parent))
    module = ModuleType(f"{home.stem}_model" if is_taken else home.stem)
    module.__file__ = str(path)
    if is_package:
        module.__path__, module.__package__ = [str(home)], module.__name__
    sys.modules[module.__name__] = module
    exec(compile(code, path, "exec"), vars(module))
    return module
