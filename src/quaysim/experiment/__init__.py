"""Many runs: replications, sweeps and comparisons, on one core or a cluster."""

from quaysim.experiment.analysis.best import Best
from quaysim.experiment.analysis.study import Study, StudyWarning
from quaysim.experiment.configuration import Configuration
from quaysim.experiment.evaluator import Evaluator
from quaysim.experiment.experiment import Experiment
from quaysim.experiment.outcomes import Failure
from quaysim.experiment.questions.loading import load_study
from quaysim.experiment.workers.dispatch import Progress

__all__ = [
    "Best",
    "Configuration",
    "Evaluator",
    "Experiment",
    "Failure",
    "Progress",
    "Study",
    "StudyWarning",
    "load_study",
]
