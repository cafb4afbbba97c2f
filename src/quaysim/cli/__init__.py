"""The `quaysim` command. Each of its commands has a module."""

import io
import os
import signal
import sys

from quaysim.cli.failures import INTERRUPTED, describe, show_notices_plainly

_PIPE_CLOSED = 141


def main() -> int:
    """Run the command line, and return its exit code."""
    try:
        return _run_command()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes the output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except Exception as error:
        print(describe(error), file=sys.stderr)
        return 1
    finally:
        # From here on, Python would answer Ctrl-C with a traceback.
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _run_command() -> int:
    from quaysim.cli.app import app

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    show_notices_plainly()
    exit_code: int | None = app()
    sys.stdout.flush()
    return exit_code or 0
