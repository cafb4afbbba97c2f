"""Runs a script on the source as it is, to compare with the compiled engine."""

import json
import os
import subprocess
import sys
from pathlib import Path


def printed_uncompiled(script, *arguments):
    """The JSON that the script prints."""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1] / "src"), "PYTHONDONTWRITEBYTECODE": "1"}
    return json.loads(subprocess.check_output([sys.executable, script, *map(str, arguments)], env=environment))
