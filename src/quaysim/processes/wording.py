"""What is said about a process that is wrong."""

import inspect
from collections.abc import Generator

from quaysim.kernel.errors import ModelError
from quaysim.resources.model import Resource


def check_generator(generator: object) -> None:
    """It fails, with what is wrong."""
    if inspect.isgenerator(generator):
        raise ModelError(f"This {generator.__name__}() has been started already. Call the function again for another.")
    if inspect.isgeneratorfunction(generator):
        raise ModelError(f"A process is made by calling its function: sim.process({generator.__name__}(...)).")
    raise ModelError(f"A process is a call of a function that has `yield` in it, not {generator!r:.200}.")


def bad_yield(yielded: object, problem: str) -> str:
    """`problem` is why it is no duration."""
    if isinstance(yielded, Generator):
        fix = "Write `yield from` to go through its steps, or start it with sim.process."
    elif isinstance(yielded, list | tuple | set):
        fix = "Put the list into qs.any_of or qs.all_of."
    elif isinstance(yielded, Resource):
        fix = "Yield what one of its methods gives, such as claim()."
    elif isinstance(yielded, int | float | str) or hasattr(yielded, "draw_micros") or hasattr(yielded, "days"):
        return problem
    elif callable(yielded):
        fix = "Call it, and yield what it gives."
    else:
        fix = "Yield a duration, a distribution, a claim, a process, a qs.Trigger, qs.any_of or qs.all_of."
    return f"a process cannot wait for {yielded!r:.200}. {fix}"
