"""Spoils the programs in `programs.py` in every place, and runs each in a process that may safely die.

`python misuse.py N [PROGRAM...]` tries every Nth case, and prints what did not end in a result or a `QuaysimError`.
"""

import ast
import builtins
import json
import os
import signal
import sys
import tempfile
import traceback
import warnings
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

import quaysim as qs

SECONDS_TO_HANG = 5
WRONG_VALUES = [
    *(
        "None",
        "True",
        "'x'",
        "''",
        "b'x'",
        "object()",
        "int",
        "(lambda: None)",
        "[]",
        "[None]",
        "{'x': 1}",
        "(1, 2, 3)",
    ),
    *("-1", "0", "1.5", "1e-300", "1e299", "float('nan')", "float('inf')", "2**59", "2**63", "-2**63 - 1", "10**400"),
    *("np.array([1, 2])", "(1e308, 10**400)", "timedelta.max", "datetime.max", "'17000y'"),
]
# A model with ticks or shifts is right to run on until these.
_ENDS_THAT_NEVER_COME = ("None", "float('inf')", "datetime.max", "'17000y'")
INTRUSIONS = [
    *("1 / 0", "next(iter(()))", "sim.run(until=40)", "sim.step()", "sim.result()", "sim.live()", "sim.stop()"),
    *("sim.register(qs.TickListener())", "sim.add_model(qs.Network())", "sim.after(0, sim.result)"),
    *("level.set(0)", "level.add(1)", "network.stock('Late', 1)", "flow.node.items", "flow.node.on_enter(id)"),
    *("sim.unregister(mover)", "mover.drive_to(mover.position)", "sim.unregister(van)", "sim.unregister(box)"),
    *("sim.unregister(first)", "first.device.broadcast(1)", "self.output.offer(visit)", "self.input.pull()"),
]
_FILE = Path(__file__).with_name("programs.py")
_NAMES = {"timedelta": timedelta, "datetime": datetime, "np": np}
exec(compile(_FILE.read_text(), str(_FILE), "exec"), _NAMES)
PROGRAMS = {
    node.name.removeprefix("program_"): node
    for node in ast.parse(_FILE.read_text()).body
    if getattr(node, "name", "").startswith("program_")
}


def spoilings(program):
    """Each expression that the program hands to quaysim, with what to put in its place."""
    names = {node.id for node in ast.walk(program) if isinstance(node, ast.Name)} | {*_NAMES, *vars(builtins)}
    intrusions = [
        text for text in INTRUSIONS if all(n.id in names for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Name))
    ]
    for node in ast.walk(program):
        handed = []
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute | ast.Call):
            handed = [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg)]
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Attribute):
            handed = [] if isinstance(node.value, ast.Call) else [node.value]
        elif isinstance(node, ast.Subscript):
            handed = [node.slice]
        elif isinstance(node, ast.List | ast.Tuple) and isinstance(node.ctx, ast.Load):
            handed = node.elts[-1:]
        elif isinstance(node, ast.Dict):
            handed = node.values[-1:]
        elif isinstance(node, ast.Lambda):
            handed = [node.body]
            yield from ((node.body, f"({text}, {ast.unparse(node.body)})[1]") for text in intrusions)
        is_run = isinstance(node, ast.Call) and ast.unparse(node.func) == "sim.run"
        values = [value for value in WRONG_VALUES if not (is_run and value in _ENDS_THAT_NEVER_COME)]
        yield from ((expression, value) for expression in handed for value in values)


def _run(program, expression, replacement):
    """How it ended: "fine", "refused", "own" for an error in the program's own code, or the error."""
    lines = _FILE.read_text().splitlines(keepends=True)
    before = (
        "".join(lines[program.lineno - 1 : expression.lineno - 1])
        + lines[expression.lineno - 1][: expression.col_offset]
    )
    after = lines[expression.end_lineno - 1][expression.end_col_offset :] + "".join(
        lines[expression.end_lineno : program.end_lineno]
    )
    names = dict(_NAMES)
    exec(compile(f"{before}({replacement}){after}", "<program>", "exec"), names)
    try:
        names[program.name]()
    except qs.QuaysimError:
        return "refused"
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        if frames[-1].filename == "<program>" and not (isinstance(error, TypeError) and "expected" in str(error)):
            return "own"
        place = [frame for frame in frames if "quaysim/" in frame.filename][-1:] or frames[-1:]
        return f"{type(error).__name__} at {place[0].filename.split('quaysim/')[-1]}:{place[0].lineno}: {error}"[:170]
    return "fine"


def outcomes(program, cases):
    """How each case ended. A child process runs them in turn, and another takes over when it dies."""
    ended = []
    while len(ended) < len(cases):
        reader, writer = os.pipe()
        with tempfile.TemporaryDirectory() as folder:
            if not (child := os.fork()):
                _run_in_child(program, cases[len(ended) :], folder, writer)
            os.close(writer)
            with open(reader) as reports:
                ended += map(json.loads, reports)
            if code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
                ended.append("HANG" if code == -signal.SIGPROF else f"CRASH with code {code}")
    return ended


def _run_in_child(program, cases, folder, writer):
    import resource

    try:
        os.chdir(folder)
        warnings.simplefilter("ignore")
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
        for case in cases:
            # With no handler, this signal ends even a compiled loop.
            signal.setitimer(signal.ITIMER_PROF, SECONDS_TO_HANG)
            os.write(writer, json.dumps(_run(program, *case)).encode() + b"\n")
        os._exit(0)
    finally:
        os._exit(1)


def mishaps(name, every=1):
    """The place, the value and the outcome of every so-manyth case that did not end as it should."""
    program = PROGRAMS[name]
    unspoilt = program.body[-1].value.func
    cases = [(unspoilt, ast.unparse(unspoilt)), *list(spoilings(program))[::every]]
    ended = outcomes(program, cases)
    assert ended[0] == "fine", f"{name} is wrong in itself: {ended[0]}"
    for (expression, value), outcome in zip(cases, ended, strict=True):
        if outcome not in ("fine", "refused", "own"):
            yield f"{expression.lineno}: {ast.unparse(expression):.30}", value, outcome


if __name__ == "__main__":
    for name in sys.argv[2:] or PROGRAMS:
        for mishap in mishaps(name, int(sys.argv[1])):
            print(name, *mishap, sep="\t", flush=True)
