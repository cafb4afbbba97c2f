"""The `quaysim` command."""

# Until `main` runs, Ctrl-C would show a traceback, so this imports next to nothing that Python has not loaded already.
import io
import os
import sys

from quaysim.cli.exit_codes import INTERRUPTED, PIPE_CLOSED


def main() -> int:
    """Run the command line, and return its exit code."""
    try:
        return _run_command()
    except KeyboardInterrupt:
        return INTERRUPTED


def _run_command() -> int:
    import signal

    # Ctrl-C ends the process at once while modules load, as some would turn it into another error.
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_DFL)
    from quaysim.cli.app import app
    from quaysim.cli.failures import describe, show_notices_plainly

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    show_notices_plainly()
    try:
        signal.signal(signal.SIGINT, on_interrupt)
        exit_code: int | None = app()
        sys.stdout.flush()
        return exit_code or 0
    except BrokenPipeError:
        # Python flushes the output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except Exception as error:
        print(describe(error), file=sys.stderr)
        return 1
    finally:
        # From here on, Python would answer Ctrl-C with a traceback.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
