"""Generators that are not the simulator's, such as Python's `random` or one at the top of the user's file.

Each run of an experiment gets a copy of the model, so left alone they would draw the same numbers in every one.
"""

import pickle
import random
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from types import BuiltinMethodType, MethodType
from typing import Any

import numpy as np
from numpy.random import BitGenerator, Generator, RandomState

from quaysim.kernel.randomness.streams import RandomModel

GENERATORS = (random.Random, RandomState, BitGenerator)
"""What holds random state. NumPy's `Generator` keeps its own in a `BitGenerator`."""


def standard_generators() -> dict[str, Any]:
    """Those behind the functions of `random` and `numpy.random`."""
    return {"random": _generator_of(random.random), "numpy.random": _generator_of(np.random.random)}


class ModuleGenerators:
    """Finds the generators that the modules of this process hold in global variables."""

    def __init__(self) -> None:
        self._by_name = standard_generators()
        self._searched: dict[str, object] = {}
        self._module_count = 0

    def together_with(self, others: Iterable[Any]) -> dict[str, Any]:
        """All of them by name, and the others by their place."""
        self.discover()
        return self._by_name | {str(place): generator for place, generator in enumerate(others)}

    def discover(self) -> bool:
        """Search the modules that have been imported since the last call. True if they have further generators."""
        if len(sys.modules) == self._module_count:
            return False
        modules, before = dict(sys.modules), len(self._by_name)
        for name, module in modules.items():
            if name != "__main__" and self._searched.get(name) is not module:
                for variable, value in list(getattr(module, "__dict__", {}).items()):
                    if (generator := _generator_of(value)) is not None and generator not in self._by_name.values():
                        self._by_name[f"{name}.{variable}"] = generator
        self._searched, self._module_count = dict(modules), len(modules)
        return len(self._by_name) > before


def reseed(generators: Mapping[str, Any], streams: RandomModel, repeat: int) -> None:
    """Give each generator a state that depends only on its name, the seed, the replication and the repeat."""
    for name, generator in generators.items():
        words = streams.derive(f"outside: {name} {repeat}").bit_generator.random_raw(2).astype("<u8")
        if isinstance(generator, random.Random):
            generator.seed(words.tobytes())
        elif isinstance(generator, BitGenerator):
            generator.__setstate__(type(generator)(words).__getstate__())  # type: ignore[attr-defined]
        elif isinstance(bits := generator._bit_generator, np.random.MT19937):
            # Far quicker than making a new one, and `numpy.random` is seeded for every run.
            generator.seed(words.view("<u4"))
        else:
            generator.set_state(type(bits)(words).state)


def have_drawn(generators: Mapping[str, Any], streams: RandomModel, repeat: int) -> bool:
    """Whether any was used since `reseed` was called with these arguments. It is called again to find out."""
    used = pickle.dumps([generator.__getstate__() for generator in generators.values()])
    reseed(generators, streams, repeat)
    return used != pickle.dumps([generator.__getstate__() for generator in generators.values()])


@contextmanager
def restored(generators: Mapping[str, Any]) -> Iterator[None]:
    """When the block ends, each generator is as it was."""
    states = [(generator, generator.__getstate__()) for generator in generators.values()]
    try:
        yield
    finally:
        for generator, state in states:
            generator.__setstate__(state)


def _generator_of(value: Any) -> Any:
    # Not isinstance, which would wake lazy proxies in other people's modules.
    if type(value) in (MethodType, BuiltinMethodType):
        value = value.__self__
    if issubclass(type(value), Generator):
        return value._bit_generator
    return value if issubclass(type(value), GENERATORS) and not isinstance(value, random.SystemRandom) else None
