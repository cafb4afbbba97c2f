"""Reading a model again once its files have changed."""

import importlib
import sys
from contextlib import chdir
from pathlib import Path

from quaysim.cli.loading import load_function
from quaysim.experiment.contents.own_code import own_modules
from quaysim.simulation.scenario import ScenarioFunction


class ModelFiles:
    """A model's file, and the user's other modules that it imports."""

    def __init__(self, model: str) -> None:
        self._model, self._folder = model, Path.cwd()
        self._others = {module.__name__ for module in own_modules()}
        self._function = load_function(model)
        self._contents: dict[Path, bytes] | None = self._read()

    def latest(self) -> ScenarioFunction[...]:
        """The scenario as its files have it now. While they are unchanged, what they made once is kept."""
        if self._contents is None or any(map(self._has_changed, self._modules().values())):
            # Until it has loaded without an error, every call tries again.
            self._contents = None
            for name in self._modules():
                del sys.modules[name]
            importlib.invalidate_caches()
            # The model may have changed the working folder.
            with chdir(self._folder):
                self._function = load_function(self._model)
            self._contents = self._read()
        return self._function

    def _modules(self) -> dict[str, Path]:
        own = (module for module in own_modules() if module.__name__ not in self._others)
        return {module.__name__: Path(str(module.__file__)) for module in own}

    def _read(self) -> dict[Path, bytes]:
        return {file: file.read_bytes() for file in self._modules().values()}

    def _has_changed(self, file: Path) -> bool:
        """A module that was imported only as the model ran may have."""
        return not file.is_file() or file.read_bytes() != (self._contents or {}).get(file)
