"""Runs a script on the source as it is, to compare with the compiled engine."""

import json
import os
import subprocess
import sys
from pathlib import Path

FOLDERS = Path(__file__).parents[1] / "src", Path(__file__).parent


def printed_uncompiled(script, *arguments):
    """The JSON that the script prints."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, FOLDERS)), "PYTHONDONTWRITEBYTECODE": "1"}
    return json.loads(subprocess.check_output([sys.executable, script, *map(str, arguments)], env=environment))
