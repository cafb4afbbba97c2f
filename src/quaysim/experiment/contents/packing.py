"""The user's code and data, packed for a process that has never imported them. It is never written to disk."""

import functools
import io
import marshal
import os
import site
import sys
import sysconfig
from types import CodeType, ModuleType
from typing import Any

from quaysim.kernel.errors import ModelError

_QUAYSIM = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
CACHED_FUNCTION: type = type(functools.cache(print))


@functools.cache
def _installation_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), _QUAYSIM]
    return tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)


@functools.cache
def is_own_file(path: str) -> bool:
    """Whether a file is the user's, and no part of Python or of an installed package. The examples count as such."""
    real = os.path.realpath(path)
    return not real.startswith(_installation_folders()) or real.startswith(os.path.join(_QUAYSIM, "examples", ""))


def is_own_module(name: str | None) -> bool:
    file = getattr(sys.modules.get(name or ""), "__dict__", {}).get("__file__")
    return name == "__main__" or (isinstance(file, str) and file.endswith(".py") and is_own_file(file))


def own_modules() -> list[ModuleType]:
    """The user's modules that have been imported, apart from the main one."""
    named = [(name, module) for name, module in list(sys.modules.items()) if isinstance(module, ModuleType)]
    return [module for name, module in named if name != "__main__" and is_own_module(name) and module.__name__ == name]


def pack(*things: object) -> list[bytes]:
    """A pickle of each thing, which holds the code of the user's functions and classes, not just their names."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, thing: Any) -> Any:
            if isinstance(thing, CACHED_FUNCTION) and is_own_module(thing.__module__):
                cached: Any = thing
                return _cached, (cached.__wrapped__, cached.cache_parameters())
            if isinstance(thing, CodeType):
                # Left to itself, cloudpickle drops the file's name, which a traceback needs.
                return marshal.loads, (marshal.dumps(thing),)
            return super().reducer_override(thing)

    def dumps(thing: object) -> bytes:
        Pickler(stream := io.BytesIO()).dump(thing)
        return stream.getvalue()

    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [module for module in own_modules() if module.__name__ not in registered]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return [dumps(thing) for thing in things]
    except Exception as error:
        raise ModelError(
            f"The model cannot be sent to a worker: {error}. It uses a parameter or a variable from outside that"
            " cannot be copied, such as an open file, a generator or a simulator. Make that inside the scenario."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _cached(function: Any, options: Any) -> Any:
    return functools.lru_cache(**options)(function)
