"""The command, and what its server refuses."""

import json
import shlex
import signal
import socket
import sys
from contextlib import closing
from http.client import HTTPConnection
from itertools import product
from urllib.parse import urlsplit

import psutil

JSON = {"Content-Type": "application/json"}


def request(address, path, body=None, headers=None):
    """The status, the body and the headers. The path is sent just as it is."""
    with closing(HTTPConnection(urlsplit(address).netloc, timeout=60)) as connection:
        connection.request(
            "GET" if body is None else "POST", urlsplit(address).path.rstrip("/") + path, body, headers or {}
        )
        response = connection.getresponse()
        return response.status, response.read(), response.headers


def answer(address, name, body=None):
    return json.loads(request(address, f"/api/{name}", body and json.dumps(body), JSON)[1])


def test_the_options_set_the_first_run(view):
    address = view("mm1", "--set", "load=0.5", "--until", "2h", "--seed", "4")
    settings = answer(address, "settings")
    assert (settings["parameters"][0]["text"], settings["until"], settings["seed"]) == ("0.5", "2h", "4")


def test_it_listens_on_this_machine_alone_opens_the_page_and_ends_on_ctrl_c(launch):
    echo = shlex.join([sys.executable, "-c", "import sys; print('opened', sys.argv[1])", "%s"])
    process = launch("mm1", env={"BROWSER": echo})
    address = process.stdout.readline().split()[3]
    # Other users can read the browser's command line, so what stands there works only once.
    opened = process.stdout.readline().split()[1]
    assert request(opened, "/")[2]["Location"] == urlsplit(address).path != urlsplit(opened).path
    assert request(opened, "/")[0] == 403
    assert answer(address, "frame")["state"] == "paused"
    listening = [each for each in psutil.Process(process.pid).net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    assert "Traceback" not in process.stderr.read()


def test_a_port_in_use_is_explained(launch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        process = launch("mm1", "--port", str(port), "--no-browser")
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 1
    assert errors.startswith(f"Error: Port {port} is in use")


def test_other_hosts_and_origins_are_refused(view):
    address = view("mm1")
    own = urlsplit(address).netloc
    play = json.dumps({"action": "play"})
    for foreign in (
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test", "Origin": "http://127.0.0.1.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert request(address, "/api/frame", headers=foreign)[0] == 403
        assert request(address, "/api/command", play, JSON | foreign)[0] == 403
    assert request(address, "/", headers={"Host": "example.test"})[0] == 403
    assert request(address, "/api/command", play, {"Content-Type": "text/plain"})[0] == 403
    assert answer(address, "frame")["state"] == "paused"
    status, _, headers = request(address, "/", headers={"Origin": f"http://{own}"})
    assert status == 200
    assert "default-src 'self'" in headers["Content-Security-Policy"]


def test_only_its_own_assets_are_served(view, tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    address = view("mm1")
    assert request(address, "/assets/main.js")[0] == 200
    for path in ("/secret.txt", "/assets/../app.py", "/assets/%2e%2e/app.py", f"/assets/{tmp_path}/secret.txt"):
        assert request(address, path)[0] == 404


def test_a_malformed_request_is_refused_and_the_run_is_kept(view):
    address = view("mm1")
    bodies = ("", "[]", "{", "[" * 100_000, '{"parameters": 3, "room": [1], "action": []}')
    for name, body in product(("restart", "command", "diagram"), bodies):
        refusal = json.loads(request(address, f"/api/{name}", body, JSON)[1])["refusal"]
        assert "Traceback" not in refusal
    assert answer(address, "frame")["run"] == 1


def test_what_a_model_file_makes_once_serves_every_run(view):
    """A connection of SQLite's, like the routes of a large map, works only on the thread that made it."""
    address = view("""
        import sqlite3

        DATABASE = sqlite3.connect(":memory:")

        @qs.scenario(until=1)
        def reader(sim):
            DATABASE.execute("select 1")
    """)
    assert answer(address, "restart", {"parameters": {}, "seed": "1", "until": "2"}) == {}
    frame = answer(address, "frame")
    assert (frame["run"], frame["state"], frame["error"]) == (2, "paused", "")
