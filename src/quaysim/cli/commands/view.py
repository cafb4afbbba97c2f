"""`quaysim view`."""

import threading
from contextlib import suppress
from typing import Annotated

from cyclopts import Parameter

from quaysim.cli.failures import describe
from quaysim.cli.loading import load_function, read_settings
from quaysim.cli.options import WHOLE, File, Flag, Settings, Time
from quaysim.cli.outputs import anchored
from quaysim.cli.progress import run_progress
from quaysim.kernel.errors import InputError


def view(
    model: str,
    /,
    *,
    settings: Settings = None,
    until: Time = None,
    seed: Annotated[int | None, WHOLE] = None,
    port: Annotated[int, WHOLE, Parameter(show_default=False)] = 0,
    no_browser: Flag = False,
    record: File = None,
    start: Annotated[str | None, Parameter(name="--from", metavar="TIME")] = None,
    overwrite: Flag = False,
) -> int:
    """Watch a model run in the browser. Ctrl-C ends it.

    Args:
        model: A model file or the name of an example. FILE:NAME chooses among several scenarios.
        settings: Set one of the scenario's parameters, as in --set gates=7. Repeat it for more.
        until: When to stop: a number in the model's time unit, a duration such as 30d, or a date.
        seed: The seed of all random streams.
        port: The port on 127.0.0.1 to serve the page from. By default, any that is free.
        no_browser: Only print the page's address.
        record: Serve nothing, but save the run as one HTML file that plays it offline.
        start: With --record, when the recording starts.
        overwrite: With --record, replace the file if it exists.
    """
    if record is None:
        if start is not None or overwrite:
            raise InputError("--from and --overwrite are about a recording. Add --record FILE.html, or leave them out.")
        _serve(model, settings or [], until, seed, port, no_browser)
    elif port:
        raise InputError("With --record nothing is served, so leave out --port.")
    else:
        from quaysim.viewer import recording

        file = anchored(record)
        function = load_function(model)
        sim = function(**read_settings(function, settings or ())).start(seed, real_time=False)
        with run_progress(sim, until):
            recording.write_recording(sim, file, start or 0, until, overwrite)
        print(f"Recorded {function.name} in {record} ({file.stat().st_size / 1e6:.1f} MB)")
    return 0


def _serve(model: str, settings: list[str], until: str | None, seed: int | None, port: int, no_browser: bool) -> None:
    import webbrowser

    from quaysim.cli.reloading import ModelFiles
    from quaysim.viewer.form import Form
    from quaysim.viewer.web import server
    from quaysim.viewer.web.app import Viewer
    from quaysim.viewer.web.secret import secret_for

    with server.listen(port) as listener:
        files, secret = ModelFiles(model), secret_for(listener.getsockname()[1])
        function = files.latest()
        form = Form(function, read_settings(function, settings), seed, until)
        viewer = Viewer(form, describe, secret, files.latest)
        print(f"Watch {function.name} at {server.address(listener, secret)} (Ctrl-C ends this)", flush=True)
        if not no_browser:
            # A browser that runs in the terminal does not return until it is closed.
            address = server.address(listener, viewer.app.ticket)
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.serve(viewer, listener)
