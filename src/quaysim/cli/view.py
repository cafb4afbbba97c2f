"""`quaysim view`."""

import threading
from contextlib import suppress
from functools import partial
from typing import Annotated

from cyclopts import Parameter

from quaysim.cli.failures import describe
from quaysim.cli.loading import load_function, read_settings
from quaysim.cli.options import WHOLE
from quaysim.simulation.settings import read_value


def view(
    model: str,
    /,
    *,
    settings: Annotated[list[str] | None, Parameter(name="--set", metavar="NAME=VALUE", json_list=False)] = None,
    until: Annotated[str | None, Parameter(metavar="TIME")] = None,
    seed: Annotated[int | None, WHOLE] = None,
    port: Annotated[int, WHOLE, Parameter(show_default=False)] = 0,
    no_browser: Annotated[bool, Parameter(show_default=False)] = False,
) -> int:
    """Watch a model run in the browser. Ctrl-C ends it.

    Args:
        model: A model file or the name of an example. FILE:NAME chooses among several scenarios.
        settings: Set one of the scenario's parameters, as in --set gates=7. Repeat it for more.
        until: When to stop: a number in the model's time unit, a duration such as 30d, or a date.
        seed: The seed of all random streams.
        port: The port on 127.0.0.1 to serve the page from. By default, any that is free.
        no_browser: Only print the page's address.
    """
    import webbrowser

    from quaysim.viewer import server
    from quaysim.viewer.app import Viewer
    from quaysim.viewer.form import Form

    with server.listen(port) as listener:
        function = load_function(model)
        read = partial(read_value, function, option="Parameter")
        viewer = Viewer(Form(function, read_settings(function, settings or ()), seed, until, read), describe)
        print(f"Watch {function.name} at {server.address(listener)} (Ctrl-C ends this)", flush=True)
        if not no_browser:
            # A browser that runs in the terminal does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(server.address(listener),), daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.serve(viewer, listener)
    return 0
