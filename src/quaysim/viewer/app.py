"""What the server answers. The page asks for each frame when it is ready for one, so nothing is ever queued for it."""

import asyncio
import gc
import json
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NoReturn

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from quaysim import report
from quaysim.kernel.errors import InputError, QuaysimError
from quaysim.report.charts.plotting import plotly_script
from quaysim.viewer.form import Form
from quaysim.viewer.guard import Guard
from quaysim.viewer.layout import live_diagram
from quaysim.viewer.mailbox import BusyError
from quaysim.viewer.run import Explain, ViewedRun, as_json

_ASSETS = Path(__file__).parent / "assets"
_SHARED_STYLES = [Path(report.__file__).parent / "assets" / name for name in ("theme.css", "diagram.css")]
# Windows may be set up to call scripts plain text, which a browser then refuses to run.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}
_LARGEST_REQUEST = 1_000_000
_PATIENCE_SECONDS = 3


class Viewer:
    """A scenario's current run, and the web application that shows it."""

    def __init__(self, form: Form, explain: Explain) -> None:
        self._form, self._explain = form, explain
        self.run = ViewedRun(form.scenario, form.seed, form.until, explain)
        files = {f"/assets/{path.name}": path for path in (*_ASSETS.iterdir(), *_SHARED_STYLES, plotly_script())}
        routes = [
            *(_file_route(address, path) for address, path in (files | {"/": _ASSETS / "index.html"}).items()),
            self._route("GET", "settings", self._settings),
            self._route("GET", "frame", self._frame),
            self._route("GET", "map", self._map),
            self._route("POST", "diagram", self._diagram),
            self._route("POST", "figures", self._figures),
            self._route("POST", "command", self._command),
            self._route("POST", "restart", self._restart),
        ]
        self.app = Starlette(routes=routes, middleware=[Middleware(Guard)])

    def work(self) -> NoReturn:
        """Carry out one run after another.

        They share the thread that loaded the model, as some objects, such as RoutingKit's and SQLite's, may be used
        and freed only on the thread that made them.
        """
        while True:
            self.run.work()
            gc.collect()

    def _route(self, method: str, name: str, answer: Callable[[dict[str, Any]], Awaitable[bytes]]) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                body = await answer(await _body(request) if method == "POST" else {})
            except (BusyError, TimeoutError, ClientDisconnect):
                body = as_json({"isBusy": True})
            # A mistake in a form is an answer like any other. With an error status, the console would fill up.
            except QuaysimError as error:
                body = as_json({"refusal": str(error)})
            except Exception as error:
                body = as_json({"refusal": self._explain(error)})
            return Response(body, media_type="application/json")

        return Route(f"/api/{name}", endpoint, methods=[method])

    async def _settings(self, _: object) -> bytes:
        return as_json(self._form.fields())

    async def _frame(self, _: object) -> bytes:
        return await _answer(self.run.frame())

    async def _map(self, _: object) -> bytes:
        return as_json(self.run.frames.road_map)

    async def _diagram(self, asked: dict[str, Any]) -> bytes:
        folded, room = asked.get("folded"), asked.get("room")
        return as_json(await run_in_threadpool(live_diagram, self.run.description, folded, room))

    async def _figures(self, asked: dict[str, Any]) -> bytes:
        path = asked.get("path")
        return await _answer(self.run.figures(None if path is None else str(path), bool(asked.get("withLanes"))))

    async def _command(self, asked: dict[str, Any]) -> bytes:
        return await _answer(self.run.command(asked.get("action"), asked.get("value")))

    async def _restart(self, asked: dict[str, Any]) -> bytes:
        form = self._form = self._form.filled_in(asked.get("parameters"), asked.get("seed"), asked.get("until"))
        old, self.run = self.run, ViewedRun(form.scenario, form.seed, form.until, self._explain)
        old.close()
        return b"{}"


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
