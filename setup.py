"""Compiles the engine with mypyc. Where there is no C compiler, the same source is installed uncompiled."""

import os
import sys
import tempfile
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.errors import BaseError, CCompilerError

PACKAGE = Path("src/quaysim")
COMPILED = """
    kernel/backlog kernel/calendar kernel/callbacks kernel/core kernel/ticks kernel/timers kernel/timescale
    kernel/randomness/variates stats/batches stats/meters stats/stays stats/timeline
    */engine/**/[!_]* */motion/[!_]* fleets/traffic/[!_]*
"""
ENGINE = sorted(path for pattern in COMPILED.split() for path in PACKAGE.glob(f"{pattern}.py"))


def can_compile() -> bool:
    """Try a small extension first, so that either the whole engine is compiled or none of it."""
    from setuptools import Extension

    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return NULL; }\n")
        command = Distribution({"ext_modules": [Extension("probe", [str(source)])]}).get_command_obj("build_ext")
        command.build_lib = command.build_temp = folder
        command.ensure_finalized()
        try:
            command.run()
        except (BaseError, CCompilerError, OSError) as error:
            print(f"quaysim will run uncompiled, as no extension could be built: {error}", file=sys.stderr)
            return False
    return True


def extensions() -> list:
    # In an editable install, a stale extension would hide every later edit. The other commands only list files.
    if {"editable_wheel", "sdist", "egg_info", "dist_info"} & set(sys.argv) or not can_compile():
        return []
    from mypyc.build import mypycify

    checks = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
    built = mypycify([*checks, *map(str, ENGINE)], group_name="quaysim.engine", debug_level="0")
    for extension in built:
        # A newer compiler's new warning must not stop an install.
        extension.extra_compile_args = [flag for flag in extension.extra_compile_args if flag != "-Werror"]
        if os.name != "nt":
            # Fused multiply-adds would make results differ by processor.
            extension.extra_compile_args.append("-ffp-contract=off")
    return built


setup(ext_modules=extensions())
