"""Compiles the engine with mypyc. Where there is no C compiler, the same source is installed uncompiled."""

import os
import re
import sys
import tempfile
from pathlib import Path

from setuptools import Distribution, Extension, setup
from setuptools.errors import BaseError, CCompilerError

PACKAGE = Path("src/quaysim")
COMPILED = """
    **/engine/**/[!_]* */motion/[!_]* fleets/traffic/[!_]*
    kernel/randomness/variates kernel/time/timescale
"""
ENGINE = sorted(path for pattern in COMPILED.split() for path in PACKAGE.glob(f"{pattern}.py"))
# The engine is one C file, so that calls between its modules can be inlined. This has all cores optimise it.
ON_ALL_CORES = ["-flto=auto"]
# Short methods that run several times for each item. mypyc's checks make them look too long to inline.
INLINED = """
    LevelMeter.change TimeMeter.record TimeMeter.record_zero Durations.next Times.draw Calendar.schedule
    Items.create Items.retire Items.give_token Items.add_token Items.drop_token Link.is_way_open Fifo.add
    Holder.admit Holder.depart Worker.begin Worker.finish_after Worker.may_leave
    AmountMeter.set Duty.work PoolCore.lend_units PoolCore.take_units_back QueueHead.may_go QueueHead.go
    ResourceCore.changed ResourceCore.count_grant ResourceCore.count_return
    TimerTable.add TimerTable.take TimerTable.drop_if_cancelled Work.has_loan Station._job_for Station._set_off
    FailureProcess._count_down WaitList.precedes Claim.set_turn ProcessClaim._introduce ProcessClaim._marks
    ProcessClaim._count_for ProcessGroup.note Process.sleep Scheduler._is_next Scheduler._advance Scheduler._await
    Station._has_server Station._dismiss LevelMeter._spend Admission._lend_units
"""
INLINED_HELPERS = "CPyList_GetItemInt64 CPyList_SetItemInt64 CPyTagged_FromFloat CPyInt64_Divide CPyInt64_Remainder"
SELDOM_CALLED = ["CPy_AddTraceback", "CPy_TypeErrorTraceback", "CPy_AttributeError", "_Py_Dealloc"]


def can_compile(flags: list[str]) -> bool:
    """Try a small extension first, so that either the whole engine is compiled or none of it."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return NULL; }\n")
        probe = Extension("probe", [str(source)], extra_compile_args=flags, extra_link_args=flags)
        command = Distribution({"ext_modules": [probe]}).get_command_obj("build_ext")
        command.build_lib = command.build_temp = folder
        command.ensure_finalized()
        try:
            command.run()
        except (BaseError, CCompilerError, OSError) as error:
            if not flags:
                print(f"quaysim will run uncompiled, as no extension could be built: {error}", file=sys.stderr)
            return False
    return True


def compiler_hints(engine: Extension) -> list[str]:
    """The flags that tell the C compiler what is hot and what is cold, which gains more than -O3 in far less time."""
    source = Path(engine.sources[0])
    code = source.read_text(encoding="utf-8")
    lines = ['#include "CPy.h"', *(f"__typeof__({name}) {name} __attribute__((cold));" for name in SELDOM_CALLED)]
    lines += [f"inline __typeof__({name}) {name} __attribute__((always_inline));" for name in INLINED_HELPERS.split()]
    for name in INLINED.split():
        definition = re.search(rf"^(\w[^(\n]*CPyDef_\w+___{name.replace('.', '___')}\(.*\)) {{$", code, re.MULTILINE)
        assert definition, f"INLINED names {name}, which is not compiled"
        lines.append(f"inline {definition[1]} __attribute__((always_inline));")
    # The code that imports the modules is a fifth of the C, and runs only once.
    for definition in re.findall(r"^char \w+_top_level__\(void\)", code, re.MULTILINE):
        lines.append(f'{definition} __attribute__((cold, optimize("O0")));')
    header = source.with_name("hints.h")
    header.write_text("\n".join(lines) + "\n", "utf-8")
    return ["-include", str(header)]


def extensions() -> list[Extension]:
    # In an editable install, a stale extension would hide every later edit. The other commands only list files.
    if {"editable_wheel", "sdist", "egg_info", "dist_info"} & set(sys.argv) or not can_compile([]):
        return []
    from mypyc.build import mypycify

    checks = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
    built = mypycify([*checks, *map(str, ENGINE)], group_name="quaysim.engine", opt_level="2", debug_level="0")
    for extension in built:
        # A newer compiler's new warning must not stop an install.
        extension.extra_compile_args = [flag for flag in extension.extra_compile_args if flag != "-Werror"]
    if os.name != "nt":
        # The others only load their module from the first.
        engine = built[0]
        # Fused multiply-adds would make results differ by processor.
        flags = ["-ffp-contract=off"]
        # In a file of this length, checking the indentation takes as long as compiling it.
        flags += ["-Wno-misleading-indentation", "-w"]
        # Paired fields would be read as one just after they were written singly, which stalls the processor.
        flags += ["-fno-tree-slp-vectorize"]
        flags += ["-fno-plt"] if sys.platform == "linux" else []
        flags += ON_ALL_CORES if can_compile(ON_ALL_CORES) else []
        engine.extra_compile_args += flags + compiler_hints(engine)
        engine.extra_link_args += flags
    return built


setup(ext_modules=extensions(), options={"build_ext": {"parallel": True}})
