"""Serving the viewer to this machine alone."""

import errno
import socket
import threading

import uvicorn

from quaysim.kernel.errors import InputError
from quaysim.viewer.web.app import Viewer

_HOST = "127.0.0.1"
_SECONDS_TO_CLOSE = 1


def listen(port: int) -> socket.socket:
    """A socket on this port, or on any free one for 0."""
    if not 0 <= port <= 65_535:
        raise InputError(f"A port is a number from 1 to 65535, not {port}.")
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        problem = "is in use, perhaps by another viewer" if error.errno == errno.EADDRINUSE else "may not be used"
        raise InputError(f"Port {port} {problem}. Give another --port, or leave it out to get a free one.") from None
    # Otherwise each frame would wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket, secret: str) -> str:
    return f"http://{_HOST}:{listener.getsockname()[1]}/{secret}/"


def serve(viewer: Viewer, listener: socket.socket) -> None:
    """Answer the page on another thread, and run the model on this one, until Ctrl-C or until the viewer is closed."""
    config = uvicorn.Config(viewer.app, log_level="error", lifespan="off", ws="none", proxy_headers=False)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="quaysim server", daemon=True)
    thread.start()
    try:
        viewer.work()
    finally:
        server.should_exit = True
        thread.join(_SECONDS_TO_CLOSE)
