"""The user's code and data, packed for a process that has never imported them. It is never written to disk."""

import functools
import io
import marshal
import pickle
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PosixPath, PurePath, WindowsPath
from types import CodeType
from typing import Any, NamedTuple

from quaysim.experiment.contents.own_code import is_own_module, own_modules
from quaysim.kernel.errors import ModelError
from quaysim.kernel.randomness.outside import GENERATORS, standard_generators

CACHED_FUNCTION: type = type(functools.cache(print))


class Unpacked(NamedTuple):
    thing: Any
    generators: list[Any]
    """The random generators anywhere within it, always in the same order."""


def pack(*things: object) -> list[bytes]:
    """A pickle of each thing, which holds the code of the user's functions and classes, not just their names."""
    with _own_code_by_value():
        return [_dump(thing)[0] for thing in things]


def pack_plain(thing: object) -> bytes:
    """As `pack`, but much quicker, for what holds none of the user's code and no generator."""
    return pickle.dumps(Unpacked(thing, []))


def unpack(packed: bytes) -> Unpacked:
    unpacked: Unpacked = pickle.loads(packed)
    return unpacked


def generators_in(thing: object) -> list[Any]:
    """The originals of the generators that a packed copy has."""
    with _own_code_by_value():
        return _dump(thing)[1]


def _dump(thing: object) -> tuple[bytes, list[Any]]:
    generators: list[Any] = []
    pickler = _pickler_class()(stream := io.BytesIO())
    pickler.generators = generators
    try:
        # The list is full by the time that its own turn comes.
        pickler.dump(Unpacked(thing, generators))
    except Exception as error:
        raise ModelError(
            f"The model cannot be sent to a worker: {error}. It uses a parameter or a variable from outside that"
            " cannot be copied, such as an open file, a generator or a simulator. Make that inside the scenario."
        ) from None
    return stream.getvalue(), generators


@functools.cache
def _pickler_class() -> Any:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        generators: list[Any]

        def reducer_override(self, thing: Any) -> Any:
            if isinstance(thing, GENERATORS):
                for name, standard in standard_generators().items():
                    if thing is standard:
                        return _standard_generator, (name,)
                self.generators.append(thing)
            elif isinstance(thing, CACHED_FUNCTION) and is_own_module(thing.__module__):
                cached: Any = thing
                return _cached, (cached.__wrapped__, cached.cache_parameters())
            elif isinstance(thing, CodeType):
                # Left to itself, cloudpickle drops the file's name, which a traceback needs.
                return marshal.loads, (marshal.dumps(thing),)
            elif type(thing) in (PosixPath, WindowsPath):
                # Neither class can be made on the other's system.
                return Path, (thing.as_posix(),)
            return super().reducer_override(thing)

    return Pickler


@contextmanager
def _own_code_by_value() -> Iterator[None]:
    import cloudpickle

    registered, modules = cloudpickle.list_registry_pickle_by_value(), own_modules()
    with ExitStack() as undo:
        for module in modules:
            if module.__name__ not in registered:
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        for module in (*modules, sys.modules["__main__"]):
            if file := getattr(module, "__file__", None):
                # With forward slashes, `Path(__file__).parent` is the model's folder on any system.
                module.__file__ = PurePath(file).as_posix()
                undo.callback(setattr, module, "__file__", file)
        yield


def _standard_generator(name: str) -> Any:
    return standard_generators()[name]


def _cached(function: Any, options: Any) -> Any:
    return functools.lru_cache(**options)(function)
