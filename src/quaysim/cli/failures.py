"""Errors and notices, as the command line words them."""

import sys
import traceback
import warnings
from types import FrameType
from typing import Any

from quaysim.kernel.compilation import UNCOMPILED
from quaysim.kernel.errors import QuaysimError


def describe(error: Exception) -> str:
    """What to print about an error: the user's part in it, without the library's frames."""
    report = traceback.TracebackException.from_exception(error)
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    shown = [(frame, place) for frame, place in zip(frames, report.stack, strict=True) if not _is_library(frame)]
    notes = getattr(error, "__notes__", [])
    if isinstance(error, QuaysimError):
        places = [place for frame, place in shown if _package(frame) not in sys.stdlib_module_names]
        where = [f'  File "{place.filename}", line {place.lineno}\n    {place.line}' for place in places[-1:]]
        return "\n".join([f"Error: {error}", *notes, *where])
    # An error that nothing ties to the model is quaysim's own, and all its frames are needed to find it.
    if shown or notes or isinstance(error, SyntaxError):
        report.stack = traceback.StackSummary.from_list([place for _, place in shown])
    return "".join(report.format()).rstrip()


def show_notices_plainly() -> None:
    """Print the notice about an uncompiled engine as a line of text, without a file and a line of source."""
    show_warning = warnings.showwarning

    def show(message: Warning | str, *details: Any, **named: Any) -> None:
        if str(message).startswith(UNCOMPILED):
            print(message, file=sys.stderr)
        else:
            show_warning(message, *details, **named)

    warnings.showwarning = show


def _is_library(frame: FrameType) -> bool:
    is_example = frame.f_globals.get("__name__", "").startswith("quaysim.examples.")
    return _package(frame) in ("quaysim", "cyclopts", "importlib", "contextlib") and not is_example


def _package(frame: FrameType) -> str:
    # The frames of compiled code have no true file name, but they do know their module.
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]
