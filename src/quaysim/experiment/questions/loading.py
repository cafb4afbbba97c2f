"""A saved study, as the answer to the question that it was run for."""

from quaysim.experiment.analysis.study import Study
from quaysim.experiment.asked import LimitQuestion, StepQuestion
from quaysim.experiment.questions.limit import Limit
from quaysim.experiment.questions.what_if import WhatIf
from quaysim.experiment.stores.store import read_store
from quaysim.formats.output import FilePath, as_path


def load_study(path: FilePath) -> Study:
    """The study in a folder that `Study.save` or `store=` wrote, also if its sweep has not ended."""
    manifest, outcomes = read_store(as_path(path))
    kinds: dict[type, type[Study]] = {StepQuestion: WhatIf, LimitQuestion: Limit}
    return kinds.get(type(manifest.question), Study)(manifest, outcomes)
