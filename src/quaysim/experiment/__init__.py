"""Many runs: replications, sweeps and comparisons, on one core or a cluster."""

from quaysim.experiment.best import Best
from quaysim.experiment.configuration import Configuration
from quaysim.experiment.dispatch import Progress
from quaysim.experiment.experiment import Experiment
from quaysim.experiment.outcomes import Failure
from quaysim.experiment.study import Study, StudyWarning, load_study

__all__ = ["Best", "Configuration", "Experiment", "Failure", "Progress", "Study", "StudyWarning", "load_study"]
