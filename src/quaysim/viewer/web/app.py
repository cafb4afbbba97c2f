"""What the server answers. The page asks for each frame when it is ready for one, so nothing is ever queued for it."""

import asyncio
import gc
import json
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route

from quaysim.kernel.errors import InputError, QuaysimError
from quaysim.report.charts.plotting import plotly_script
from quaysim.simulation.scenario import ScenarioFunction
from quaysim.viewer.display.frames import as_json
from quaysim.viewer.display.layout import live_diagram
from quaysim.viewer.files import ASSETS, SHARED_STYLES
from quaysim.viewer.form import FieldError, Form
from quaysim.viewer.mailbox import BusyError
from quaysim.viewer.run import Explain, ViewedRun
from quaysim.viewer.web.guard import Guard
from quaysim.viewer.web.secret import new_secret

# Windows may be set up to call scripts plain text, which a browser then refuses to run.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}
_LARGEST_REQUEST = 1_000_000
_PATIENCE_SECONDS = 3


class Viewer:
    """A scenario's current run, and the web application that shows it."""

    def __init__(
        self,
        form: Form,
        explain: Explain,
        secret: str,
        reload: Callable[[], ScenarioFunction[...]] | None = None,
        may_be_framed: bool = False,
    ) -> None:
        """`reload` gives the scenario as its file has it now."""
        self._form, self._explain, self._reload = form, explain, reload
        self._identity = new_secret()
        self._is_closed = False
        self.run = ViewedRun(form.scenario, form.seed, form.until, explain, (self._identity, 1))
        files = {f"/assets/{path.name}": path for path in (*ASSETS.iterdir(), *SHARED_STYLES, plotly_script())}
        routes = [
            *(_file_route(address, path) for address, path in (files | {"/": ASSETS / "index.html"}).items()),
            self._route("GET", "settings", self._settings),
            self._route("GET", "frame", self._frame),
            self._route("GET", "map", self._map),
            self._route("POST", "diagram", self._diagram),
            self._route("POST", "figures", self._figures),
            self._route("POST", "command", self._command),
            self._route("POST", "restart", self._restart),
        ]
        self.app = Guard(Starlette(routes=[Mount(f"/{secret}", routes=routes)]), secret, may_be_framed)

    def work(self) -> None:
        """Carry out one run after another.

        They share the thread that loaded the model, as some objects, such as RoutingKit's and SQLite's, may be used
        and freed only on the thread that made them.
        """
        while not self._is_closed:
            self.run.work()
            gc.collect()

    def close(self) -> None:
        self._is_closed = True
        self.run.close()

    def _route(self, method: str, name: str, answer: Callable[[dict[str, Any]], Awaitable[bytes]]) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                body = await answer(await _body(request) if method == "POST" else dict(request.query_params))
            except (BusyError, TimeoutError, ClientDisconnect):
                body = as_json({"isBusy": True})
            # A mistake in a form is an answer like any other. With an error status, the console would fill up.
            except QuaysimError as error:
                body = as_json({"refusal": str(error), "fields": getattr(error, "fields", ())})
            except Exception as error:
                body = as_json({"refusal": self._explain(error)})
            return Response(body, media_type="application/json")

        return Route(f"/api/{name}", endpoint, methods=[method])

    async def _settings(self, _: object) -> bytes:
        return as_json(self._form.fields())

    async def _frame(self, asked: dict[str, Any]) -> bytes:
        return await _answer(self.run.frame(frozenset(asked[key] for key in ("hovered", "chosen") if key in asked)))

    async def _map(self, _: object) -> bytes:
        return as_json(self.run.frames.road_map)

    async def _diagram(self, asked: dict[str, Any]) -> bytes:
        folded, room = asked.get("folded"), asked.get("room")
        return as_json(await run_in_threadpool(live_diagram, self.run.description, folded, room))

    async def _figures(self, asked: dict[str, Any]) -> bytes:
        path = asked.get("path")
        return await _answer(self.run.figures(None if path is None else str(path), bool(asked.get("withLanes"))))

    async def _command(self, asked: dict[str, Any]) -> bytes:
        self._check_is_current(asked)
        return await _answer(self.run.command(asked.get("action"), asked.get("value")))

    async def _restart(self, asked: dict[str, Any]) -> bytes:
        """It waits for as long as the model takes to build."""
        return await asyncio.shield(asyncio.wrap_future(self.run.call(partial(self._replace_run, asked))))

    def _replace_run(self, asked: dict[str, Any]) -> bytes:
        """On the model's thread. The old run is given up only once the new one has been built."""
        self._check_is_current(asked)
        old, changed = self._form, {}
        try:
            function = self._reload() if self._reload else old.function
            form = old.filled_in(function, asked.get("parameters"), asked.get("seed"), asked.get("until"))
            changed = dict(form.texts().items() - old.texts().items())
            run = ViewedRun(form.scenario, form.seed, form.until, self._explain, (self._identity, self.run.number + 1))
            run.build()
        except FieldError:
            raise
        except (Exception, SystemExit) as error:
            settings = ", ".join(f"{name} = {text:.60}" for name, text in sorted(changed.items()))
            opening = f"The model cannot be built{f' with {settings}' * bool(settings)}."
            raise FieldError(f"{opening}\n{self.run.explained(error)}", *changed) from None
        self.run, self._form, before = run, form, self.run
        before.close()
        return b"{}"

    def _check_is_current(self, asked: dict[str, Any]) -> None:
        if asked.get("viewer", self._identity) != self._identity:
            raise InputError("This page showed a viewer that has been closed, so nothing was done.")


def _file_route(address: str, path: Path) -> Route:
    """Each file has a route of its own, so no part of a request ever becomes a path."""

    async def endpoint(_: Request) -> Response:
        return FileResponse(path, media_type=_MEDIA_TYPES.get(path.suffix))

    return Route(address, endpoint)


async def _body(request: Request) -> dict[str, Any]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_REQUEST:
            raise InputError(f"A request may have {_LARGEST_REQUEST:,} bytes at most.")
    try:
        asked = json.loads(body)
    except (ValueError, RecursionError):
        asked = None
    if not isinstance(asked, dict):
        raise InputError("A request must be a JSON object.")
    return asked


async def _answer(future: Future[bytes]) -> bytes:
    """Others may wait for the same answer, so giving up must not cancel it."""
    return await asyncio.wait_for(asyncio.shield(asyncio.wrap_future(future)), _PATIENCE_SECONDS)
