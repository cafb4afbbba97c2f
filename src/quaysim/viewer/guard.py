"""Keeps other sites away from the server, which a browser would otherwise let them reach."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, so that an SSH tunnel works. A name that an attacker can point here is never one of these.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")
_HEADERS = {
    # Plotly sets styles inline.
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none';"
        " frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = _refusal(scope)
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send_with_headers)


def _refusal(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    if not _OWN_HOST.fullmatch(host):
        return "This server answers only to 127.0.0.1 and localhost."
    is_foreign = headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
    # A link from anywhere may open the page itself.
    if headers.get("origin", f"http://{host}") != f"http://{host}" or (is_foreign and scope["path"] != "/"):
        return "This server answers only to its own page."
    if scope["method"] == "POST" and headers.get("content-type") != "application/json":
        return "This server takes only JSON."
    return None
