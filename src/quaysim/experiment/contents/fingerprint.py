"""A hash of a model: its code and all that the code refers to, but not its comments or its place on disk.

It tells values apart that read alike, and says whether one stored run of a point can speak for the others.
"""

import copy
import copyreg
import dis
import functools
import hashlib
import re
import sys
from collections import ChainMap
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType, NoneType
from typing import Any, cast

from quaysim.experiment.contents.own_code import is_own_module
from quaysim.experiment.contents.packing import CACHED_FUNCTION
from quaysim.kernel.randomness.outside import GENERATORS
from quaysim.simulation.scenario import ScenarioFunction

_PLAIN = (NoneType, bool, int, float, complex, str)
# These say where something was written, or are caches that fill as a program runs.
_INCIDENTAL = re.compile(
    r"__(module|doc|dict|weakref|firstlineno|slotnames|annotat\w+|dataclass_\w+|orig_bases|parameters|builtins|cached"
    r"|file|loader|name|package|path|spec|warningregistry)__|_abc_impl|_value2member_map_"
)


def fingerprint(thing: object) -> str:
    """A hash that is the same in every process. That of a pickle is not, as it depends on addresses and set order."""
    return _digest(thing, ChainMap())


def _digest(root: object, seen: ChainMap[int, tuple[int, object]]) -> str:
    digest, waiting, visits = hashlib.sha256(), [root], 0
    while waiting:
        thing = waiting.pop()
        if type(thing) in _PLAIN:
            digest.update(f"{thing!a},".encode())
        elif isinstance(thing, bytes | bytearray):
            digest.update(b"%d:%b" % (len(thing), bytes(thing)))
        elif type(thing) in (tuple, list) and not thing:
            digest.update(b"empty")
        elif id(thing) in seen:
            digest.update(b"again %d" % seen[id(thing)][0])
        else:
            # Whether equal tuples are one object is up to the interpreter.
            if type(thing) not in (tuple, frozenset, CodeType):
                # Holding the thing keeps its id from being used again.
                seen[id(thing)] = (visits := visits + 1, thing)
            if isinstance(thing, set | frozenset):
                parts: list[Any] = sorted(_digest(member, seen.new_child()) for member in thing)
            else:
                parts = _parts(thing)
            digest.update(f"{type(thing).__name__} of {len(parts)}".encode())
            waiting += parts
    return digest.hexdigest()


def _parts(thing: Any) -> list[Any]:
    if type(thing) in (list, tuple):
        return list(thing)
    if type(thing) in (dict, MappingProxyType):
        return [*thing, *thing.values()]
    if isinstance(thing, CodeType):
        return [thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames, thing.co_exceptiontable]
    if isinstance(thing, FunctionType):
        return _function_parts(thing)
    if isinstance(thing, type):
        own = [thing.__bases__, _essential(vars(thing))] if is_own_module(thing.__module__) else []
        return [thing.__qualname__, *own]
    if isinstance(thing, ModuleType):
        return [_essential(vars(thing)) if is_own_module(thing.__name__) else thing.__name__]
    return _object_parts(thing)


def _function_parts(function: FunctionType) -> list[Any]:
    is_own = is_own_module(function.__module__) or function.__module__ not in sys.modules
    if not is_own and "<locals>" not in function.__qualname__:
        return [function.__module__, function.__qualname__, function.__code__]
    names = _global_names(function.__code__) if is_own else ()
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    return [function.__code__, function.__defaults__, function.__kwdefaults__, function.__closure__, _essential(used)]


def _object_parts(thing: Any) -> list[Any]:
    if isinstance(thing, CellType):
        return [] if thing == CellType() else [thing.cell_contents]
    if isinstance(thing, ScenarioFunction):
        settings = copy.copy(thing.settings)
        # The hashes in stores of format 1 were taken without these.
        for name in ("zone", "warmup"):
            if vars(settings).get(name) is None:
                vars(settings).pop(name, None)
        return [thing.build, settings]
    if isinstance(thing, GENERATORS):
        # Each run seeds it anew.
        return []
    if isinstance(thing, property):
        return [thing.fget, thing.fset]
    if isinstance(thing, functools.cached_property):
        return [thing.func]
    if isinstance(thing, CACHED_FUNCTION | staticmethod | classmethod):
        return [cast(Any, thing).__wrapped__]
    if isinstance(thing, PurePath):
        return [str(thing)]
    if type(thing).__module__ == "polars.dataframe.frame":
        # How a frame is cut into chunks, and so its pickle, depends on the threads that read it.
        return [repr(thing.schema), repr(thing.rows())]
    reduce = copyreg.dispatch_table.get(type(thing), lambda thing: thing.__reduce_ex__(4))
    try:
        recipe = reduce(thing)
    except TypeError:
        # Descriptors and other machinery of classes have no state of their own.
        return []
    parts = [recipe] if isinstance(recipe, str) else recipe
    return [list(part) if isinstance(part, Iterator) else part for part in parts]


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _essential(namespace: Mapping[str, Any]) -> dict[str, Any]:
    return {name: namespace[name] for name in sorted(namespace) if not _INCIDENTAL.fullmatch(name)}
