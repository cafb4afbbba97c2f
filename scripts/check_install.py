"""Installs the last commit in a fresh environment outside the checkout, and does a user's main jobs there.

    python scripts/check_install.py wheel
    python scripts/check_install.py archive --python python3.12
    python scripts/check_install.py git --python python3.13 --no-compiler

It needs the tools in requirements-dev.txt.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from contextlib import chdir
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urljoin

ROOT = Path(__file__).resolve().parents[1]
USERS_FILE = """\
from typing import assert_type

import quaysim as qs

ships = qs.Network().arrivals("Ships", every=1, item=lambda: "Alba")
assert_type(ships.then_queue("Anchorage"), qs.Flow[str, qs.Pull])
assert_type(qs.Simulator().run(), qs.Result)
"""


def run(*command, **options):
    print("$", *command, flush=True)
    return subprocess.run(list(map(str, command)), check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def expect(is_so, otherwise):
    if not is_so:
        sys.exit(f"Failed: {otherwise}")


def check_contents(names, clone):
    """The package has every file of the source: types and assets too."""
    held = {name[name.index("quaysim/") :] for name in names if "quaysim/" in name}
    source = run("git", "ls-files", "quaysim", cwd=clone / "src").splitlines()
    expect(held >= set(source), f"the package lacks {sorted(set(source) - held)}")


def package(route, clone, pip):
    """What to give to `pip install`."""
    if route == "git":
        return f"git+{clone.as_uri()}"
    if route == "archive":
        run(sys.executable, "-m", "build", "--quiet", "--sdist", "--outdir", "dist", clone)
        (archive,) = Path("dist").iterdir()
        with tarfile.open(archive) as opened:
            check_contents(opened.getnames(), clone)
        return archive
    run(*pip, "wheel", "--no-deps", "--wheel-dir", "dist", clone)
    (wheel,) = Path("dist").iterdir()
    with zipfile.ZipFile(wheel) as opened:
        check_contents(opened.namelist(), clone)
    return wheel


def oldest_libraries(clone):
    project = tomllib.loads((clone / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [requirement.replace(">=", "==") for requirement in project["dependencies"]]


def check_jobs(quaysim, is_compiled):
    version = run(quaysim, "--version")
    print(version, end="")
    expect(("uncompiled" not in version) == is_compiled, f"the engine is not as it should be: {version}")

    run(quaysim, "run", "terminal", "--report", "run.html")
    expect("Entry gate" in Path("run.html").read_text(encoding="utf-8"), "the report lacks the model's nodes")

    sweep = ["sweep", "terminal", "--vary", "gates=6,7", "--replications", "2", "--until", "1d", "--store", "runs"]
    study = json.loads(run(quaysim, *sweep, "--json", "--export", "study.xlsx", "--report", "study.html"))
    expect({row["gates"] for row in study["summary"]} == {6, 7}, "the sweep lacks a design")

    # One tractor brings its first box after 180 s, and another every 300 s, for ten hours.
    stacked = json.loads(run(quaysim, "run", "haul", "--json"))["nodes"]["Stacked"]["entered"]
    expect(stacked == 120, f"haul stacked {stacked} boxes")


def check_viewer(quaysim):
    with subprocess.Popen([quaysim, "view", "terminal", "--no-browser"], stdout=subprocess.PIPE, text=True) as viewer:
        try:
            address = re.search(r"http://([^/]+)(/\w+/)", viewer.stdout.readline())
            expect(address, "the viewer gave no address")
            # The page, what it links to, and what its scripts import.
            paths = [address[2]]
            for path in paths:
                named = re.findall(r'(?:src=|href=|from )"([\w./-]+\.(?:js|css|svg))"', fetch(address[1], path))
                paths += {urljoin(path, name) for name in named}.difference(paths)
        finally:
            viewer.terminate()


def fetch(host, path):
    print("GET", path, flush=True)
    connection = HTTPConnection(host, timeout=60)
    connection.request("GET", path)
    with connection.getresponse() as response:
        expect(response.status == 200, f"the viewer answered {path} with {response.status}")
        return response.read().decode()


def check_types(python):
    Path("user.py").write_text(USERS_FILE, encoding="utf-8")
    print(run(sys.executable, "-m", "mypy", "--strict", "--python-executable", python, "user.py"), end="")
    print(run(sys.executable, "-m", "pyright", "--pythonpath", python, "user.py"), end="")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("route", choices=["wheel", "archive", "git"])
    parser.add_argument("--python", default=sys.executable, help="the interpreter to install for")
    parser.add_argument("--no-compiler", action="store_true", help="hide the C compiler (not on Windows)")
    parser.add_argument("--oldest", action="store_true", help="take each library at its lower bound")
    options = parser.parse_args()

    os.environ.pop("PYTHONPATH", None)
    if options.no_compiler:
        os.environ["CC"] = "no-such-compiler"
    with tempfile.TemporaryDirectory(prefix="install-") as name, chdir(name):
        clone, programs = Path(name, "clone"), Path(name, "env", "Scripts" if os.name == "nt" else "bin")
        run("git", "clone", "--quiet", ROOT, clone)
        run(options.python, "-m", "venv", "env")
        pip = [programs / "python", "-m", "pip", "--quiet", "--disable-pip-version-check", "--no-input"]
        libraries = oldest_libraries(clone) if options.oldest else []
        run(*pip, "install", "--no-compile", package(options.route, clone, pip), *libraries)
        check_jobs(programs / "quaysim", is_compiled=not options.no_compiler)
        check_viewer(programs / "quaysim")
        check_types(programs / "python")
    print("All is well.")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.stdout}Failed: {error}")
