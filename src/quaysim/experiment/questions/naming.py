"""A question may name a key figure in place of a label and a measure, or leave the choice to the model."""

from typing import Any

from quaysim.experiment.asked import Constraint, declared_targets
from quaysim.experiment.measures import as_figure
from quaysim.experiment.outcomes import Figure
from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import ModelError, UnknownNameError, suggest
from quaysim.scene.description import Description
from quaysim.stats.figures import is_a_share
from quaysim.stats.key_figures import KeyFigure


def named_figure(given: object, description: Description) -> Figure:
    """The default is the model's first key figure."""
    if given is None and not description.key_figures:
        raise ModelError(
            'The model declares no key figure, so say which figure is meant, as in of=("Departed", "time") or'
            " --of Departed:time."
        )
    if given is None or isinstance(given, str):
        key = description.key_figures[0] if given is None else _key_figure(given, description)
        return key.label, key.measure
    return as_figure("of", given)


def named_target(given: Any, description: Description) -> Constraint:
    """The default is the first target that the model declares. After a key figure's name, a limit is in its unit."""
    match given:
        case None | str():
            keys = description.key_figures if given is None else [_key_figure(given, description)]
            if targets := next(filter(None, map(declared_targets, keys)), None):
                if len(targets) == 1:
                    return targets[0]
                raise ModelError("The key figure's target has two ends. Say which is meant, in where= or --where.")
            raise ModelError(
                f"{'The model' if given is None else repr(given)} has no target, so give one, as in"
                ' where=("Departed", "time", "<=", 45) or --where \'Departed:time<=45\'.'
            )
        case (str(name), relation, limit) if is_number(limit):
            key = _key_figure(name, description)
            if key.unit == "%" and is_a_share(key.measure) and 0 < limit < 1:
                raise ModelError(
                    f"{name!r} is in per cent, so write {100 * limit:g}. If {limit:g}% is meant, give its label and its"
                    f" measure, with a limit of {limit / 100:g}."
                )
            return Constraint.of("where", (key.label, key.measure, relation, limit / key.scale))
    return Constraint.of("where", given)


def _key_figure(name: str, description: Description) -> KeyFigure:
    keys = {key.name: key for key in description.key_figures}
    if name not in keys:
        raise UnknownNameError(
            f"The model has no key figure {name!r}. {suggest(name, keys)} For any other figure, give its label and its"
            " measure."
        )
    return keys[name]
