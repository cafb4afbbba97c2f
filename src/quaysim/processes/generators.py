"""What can be read off a generator."""

import dis
import inspect
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from types import CodeType
from typing import Any


def short_name(qualified_name: str) -> str:
    """Without the functions round it, so that moving a process into a helper leaves its draws as they were."""
    return qualified_name.rpartition("<locals>.")[2]


def delegation_chain(generator: Any) -> list[Any]:
    """This one, and those that it has turned to with `yield from`."""
    chain = [generator]
    while inspect.isgenerator(chain[-1].gi_yieldfrom):
        chain.append(chain[-1].gi_yieldfrom)
    return chain


def place_of(generator: Any) -> str:
    inner = delegation_chain(generator)[-1]
    line = inner.gi_frame.f_lineno if inner.gi_frame else inner.gi_code.co_firstlineno
    return f"line {line} of {Path(inner.gi_code.co_filename).name}"


@lru_cache(maxsize=1024)
def may_return_a_value(code: CodeType) -> bool:
    """False only if its every `return` plainly gives None."""
    for before, step in pairwise(dis.get_instructions(code)):
        if step.opname.startswith("RETURN_") and step.opname != "RETURN_GENERATOR":
            source = before if step.opname == "RETURN_VALUE" and not step.is_jump_target else step
            if source.opname not in ("LOAD_CONST", "RETURN_CONST") or source.argval is not None:
                return True
    return False
