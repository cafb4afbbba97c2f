"""Keeps other users away from the server, and other sites, which a browser would otherwise let reach it."""

import re
from hmac import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from quaysim.viewer.web.secret import new_secret

# Any port, so that an SSH tunnel works. A name that an attacker can point here is never one of these.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")
# Plotly sets styles inline.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; form-action 'none'"
)
_HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Every address begins with the secret."""

    def __init__(self, app: ASGIApp, secret: str, may_be_framed: bool) -> None:
        self._app, self._secret = app, secret
        self._headers = _HEADERS | {
            "Content-Security-Policy": _POLICY + "; frame-ancestors 'none'" * (not may_be_framed)
        }
        self._ticket = new_secret()

    @property
    def ticket(self) -> str:
        """Stands for the secret once. A browser is started with it, as other users can read its command line."""
        return self._ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        given, _, path = scope["path"].removeprefix("/").partition("/")
        answer = self._app
        if refusal := _refusal(scope, is_page=not path):
            answer = PlainTextResponse(refusal, 403)
        elif compare_digest(ascii(given), ascii(self._ticket)):
            answer, self._ticket = RedirectResponse(f"/{self._secret}/"), new_secret()
        elif not compare_digest(ascii(given), ascii(self._secret)):
            answer = PlainTextResponse("Open the whole address that quaysim view has printed, with its secret.", 403)
        await answer(scope, receive, send_with_headers)


def _refusal(scope: Scope, is_page: bool) -> str | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    if not _OWN_HOST.fullmatch(host):
        return "This server answers only to 127.0.0.1 and localhost."
    is_foreign = headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
    # A link from anywhere may open the page itself.
    if headers.get("origin", f"http://{host}") != f"http://{host}" or (is_foreign and not is_page):
        return "This server answers only to its own page."
    if scope["method"] == "POST" and headers.get("content-type") != "application/json":
        return "This server takes only JSON."
    return None
