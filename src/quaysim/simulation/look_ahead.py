"""Copies of a running simulator, each with a future of its own.

Generators cannot be pickled, so a copy is a fork of this program. It sends back one value and ends.
"""

import gc
import hashlib
import os
import pickle
import random
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from itertools import compress
from typing import Any, NoReturn, TypeVar, cast

from numpy.random import BitGenerator

from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError, RunError
from quaysim.kernel.randomness.outside import reseed
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.randomness.variates import DrawnAhead

T = TypeVar("T")


def in_futures(clock: TimeModel, randomness: RandomModel, futures: int, work: Callable[[], T]) -> list[T]:
    """What `work()` gives in each of so many copies."""
    if not hasattr(os, "fork"):
        raise ModelError(
            "look_ahead copies the running program with os.fork, which this system does not have. On Windows, run the"
            " model under WSL."
        )
    generators, drawn_ahead = _all_randomness(clock.calendar.now)

    def in_copy(future: int) -> T:
        randomness.future = future
        for name, generator in generators:
            if isinstance(generator, BitGenerator):  # most are, and this takes a third of the time of `reseed`
                generator.__setstate__(type(generator)(randomness._seed_of(name)).__getstate__())  # type: ignore[attr-defined]
            else:
                reseed({name: generator}, randomness, 0)
        for block in drawn_ahead:
            block.forget()
        clock.calendar.redraw()
        return work()

    return [_forked(in_copy, future) for future in range(futures)]


def _all_randomness(now: int) -> tuple[list[tuple[str, Any]], list[DrawnAhead]]:
    """It searches all objects, as the model's own generators may be anywhere, such as in a closure.

    A generator is named by its state, which does not depend on the order in which they are found.
    """
    family: list[type] = [random.Random, BitGenerator, DrawnAhead]
    for kind in family:
        family += kind.__subclasses__()
    kinds = set(family) - {random.SystemRandom}
    everything = gc.get_objects()
    found = list(compress(everything, map(kinds.__contains__, map(type, everything))))
    states = [(_state_of(each), each) for each in found if not isinstance(each, DrawnAhead)]
    named = [(f"{hashlib.sha256(pickle.dumps(state)).hexdigest()} {now}", each) for state, each in states]
    return named, [each for each in found if isinstance(each, DrawnAhead)]


def _state_of(generator: Any) -> object:
    return generator.getstate() if isinstance(generator, random.Random) else generator.state


def _forked(work: Callable[[int], T], future: int) -> T:
    _flush()
    receiving, sending = os.pipe()
    with warnings.catch_warnings():
        # Python warns of any other thread, and NumPy keeps idle ones.
        warnings.simplefilter("ignore", DeprecationWarning)
        child = os.fork()
    if child == 0:
        _answer(work, future, sending)
    os.close(sending)
    try:
        with open(receiving, "rb") as pipe:
            sent = pipe.read()
    except BaseException:
        os.kill(child, signal.SIGKILL)
        raise
    finally:
        status = os.waitpid(child, 0)[1]
    if not sent:
        raise RunError(f"Future {future} of a look-ahead ended with the code {os.waitstatus_to_exitcode(status)}.")
    is_error, answer = pickle.loads(sent)
    if is_error:
        raise answer
    return cast(T, answer)


def _answer(work: Callable[[int], object], future: int, sending: int) -> NoReturn:
    """It never returns into the code that called it, and runs no clean-up of the original's."""
    try:
        gc.freeze()  # or the collector would make the system copy every page
        try:
            sent = _packed(work(future))
        except BaseException as error:
            sent = _packed_error(error, future)
        _flush()
        with open(sending, "wb") as pipe:
            pipe.write(sent)
    finally:
        os._exit(0)


def _packed(answer: object) -> bytes:
    try:
        return pickle.dumps((False, answer))
    except Exception as error:
        raise ModelError(
            f"look_ahead's function must return plain data, such as a number, not {answer!r:.200} ({error})."
        ) from None


def _packed_error(error: BaseException, future: int) -> bytes:
    text = "".join(traceback.format_exception(error))
    with suppress(Exception):
        error.add_note(f"In future {future} of a look-ahead:\n{text}")
        pickle.loads(sent := pickle.dumps((True, error)))
        return sent
    return pickle.dumps((True, RunError(f"Future {future} of a look-ahead failed:\n{text}")))


def _flush() -> None:
    """So that what was printed before is not printed again by a copy."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
