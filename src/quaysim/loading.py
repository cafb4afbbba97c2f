"""Opens whatever quaysim has saved."""

from quaysim.experiment import Study, load_study
from quaysim.formats.output import FilePath, as_path
from quaysim.formats.results import read_result
from quaysim.simulation.result import Result


def load(path: FilePath) -> Result | Study:
    """The `Result` saved in a file, or the `Study` saved or stored in a folder. Nothing in them is run as code."""
    return load_study(as_path(path)) if as_path(path).is_dir() else Result(**read_result(path))
