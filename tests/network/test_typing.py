"""Type checkers accept a user's model, except for exactly the lines that are marked as wrong."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

MODEL = (Path(__file__).parent / "typed" / "model.txt").read_text()
WRONG_LINES = {number for number, line in enumerate(MODEL.splitlines(), 1) if line.endswith("# wrong")}


@pytest.fixture
def check(tmp_path):
    (tmp_path / "model.py").write_text(MODEL)

    def run(*command):
        command = [sys.executable, "-m", *command, "model.py"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout

    return run


def test_mypy_rejects_wrong_item_types_and_channel_kinds(check):
    printed = check("mypy", "--strict", "--follow-imports=silent")
    assert {int(line) for line in re.findall(r"model.py:(\d+): error", printed)} == WRONG_LINES, printed


def test_pyright_rejects_wrong_item_types_and_channel_kinds(check, monkeypatch):
    monkeypatch.setenv("PYRIGHT_PYTHON_IGNORE_WARNINGS", "1")  # or it would look online for a newer release
    found = json.loads(check("pyright", "--outputjson", "--pythonpath", sys.executable))["generalDiagnostics"]
    assert {entry["range"]["start"]["line"] + 1 for entry in found} == WRONG_LINES, found
