"""`quaysim view` for a notebook. It words errors as the command does."""

import threading

from quaysim.cli.failures import describe
from quaysim.kernel.checks import whole_number
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.units import Moment
from quaysim.simulation.scenario import Scenario
from quaysim.viewer.form import Form
from quaysim.viewer.web import server
from quaysim.viewer.web.app import Viewer
from quaysim.viewer.web.secret import new_secret

_SECONDS_TO_CLOSE = 5
_by_scenario: dict[str, "View"] = {}


class View:
    """A viewer on a thread of its own. As the last value of a cell, it shows in the notebook."""

    def __init__(self, form: Form, port: int, height: int) -> None:
        secret, listener = new_secret(), server.listen(port)
        self.address = server.address(listener, secret)
        """Where a browser on this machine finds it."""
        self._height = height
        self._viewer = Viewer(form, describe, secret, may_be_framed=True)

        def serve() -> None:
            with listener:
                server.serve(self._viewer, listener)

        self._thread = threading.Thread(target=serve, name="quaysim viewer", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """End the run and the server."""
        self._viewer.close()
        self._thread.join(_SECONDS_TO_CLOSE)

    def __repr__(self) -> str:
        return f"<viewer at {self.address}>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe src="{self.address}" title="Viewer" style="width:100%;height:{self._height}px;border:0"></iframe>'
        )


def view(
    scenario: Scenario, *, until: Moment | None = None, seed: int | None = None, port: int = 0, height: int = 720
) -> View:
    """Watch a scenario inside a notebook, which stays free. It closes an earlier view of the same scenario."""
    if not isinstance(scenario, Scenario):
        raise ModelError(f"view() takes a scenario with its parameters, as in port(gates=7), not {scenario!r:.100}.")
    values = dict(scenario.parameters)
    for name, declared in scenario.function.signature.parameters.items():
        if declared.kind is declared.VAR_KEYWORD:
            values |= values.pop(name)
    form = Form(scenario.function, values, seed, until)
    if earlier := _by_scenario.pop(scenario.name, None):
        earlier.close()
    _by_scenario[scenario.name] = View(form, whole_number("port", port), whole_number("height", height))
    return _by_scenario[scenario.name]
