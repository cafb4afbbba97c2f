import gc
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import quaysim as qs
from browser import browser, page  # noqa: F401


@pytest.fixture(scope="module", autouse=True)
def no_garbage_collection():
    """See `Watched`."""
    gc.collect()
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def launch(tmp_path):
    """Starts `quaysim view` on an example, or on a model given as source."""
    processes = []

    def launch(model, *options, env=None):
        if "\n" in model:
            (tmp_path / "model.py").write_text("import quaysim as qs\n" + textwrap.dedent(model))
            model = "model.py"
        env = os.environ | {"PYTHONPATH": str(Path(qs.__file__).parents[1]), "HOME": str(tmp_path)} | (env or {})
        command = [sys.executable, "-m", "quaysim", "view", model, *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes.append(subprocess.Popen(command, cwd=tmp_path, env=env, text=True, **pipes))
        return processes[-1]

    yield launch
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def view(launch):
    """Gives the address of a running viewer."""

    def view(model, *options):
        process = launch(model, *options, "--no-browser")
        address = re.search(r"http://127\.0\.0\.1:\d+/\w+/", process.stdout.readline())
        assert address, process.stderr.read()
        view.process = process
        return address[0]

    return view


@pytest.fixture
def show(page):  # noqa: F811
    """Opens a scenario from this process, which is quicker than starting another."""
    views = []

    def show(scenario, **options):
        views.append(qs.view(scenario, **options))
        page.goto(views[-1].address)
        page.wait_for_selector("#fields input")

    yield show
    page.goto("about:blank")
    for each in views:
        each.close()
